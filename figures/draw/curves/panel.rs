//! One panel of a sweep: its headings, its axes and its curves.

use super::key::Key;
use crate::figures::draw::style::{Font, Look};
use crate::figures::draw::{Axis, Canvas, Chart, Rect, text};
use crate::figures::names::{self, distinct};
use crate::sec6_experiments::{Curve, Estimator, Metric, SummaryRow, XAxis};

/// Up to this many swept values each get a tick of their own.
const MOST_OWN_TICKS: usize = 9;
/// A logarithmic axis follows a band down to this share of its mean, and clips it below.
const DEEPEST_BAND: f64 = 0.4;

pub(super) struct Panel<'a> {
    name: &'a str,
    /// Never empty.
    rows: Vec<&'a SummaryRow>,
    along: XAxis,
    x: Axis,
    y: Axis,
}

/// The room that all panels leave for headings and ticks, so that their frames line up.
#[derive(Clone, Copy)]
pub(super) struct Margins {
    left: f64,
    top: f64,
}

impl Margins {
    const RIGHT: f64 = 18.0;
    const BOTTOM: f64 = 58.0;

    pub fn shared_by(panels: &[Panel], cell_width: f64) -> Self {
        let left = panels
            .iter()
            .map(|panel| Chart::left_margin(&panel.y))
            .fold(0.0, f64::max);
        let lines = panels
            .iter()
            .map(|panel| panel.subheading(cell_width - left).len());
        let subheadings = lines.max().unwrap_or(0) as f64 * Font::SMALL.leading();
        Self {
            left,
            top: Font::HEADING.leading() + subheadings + 8.0,
        }
    }
}

impl<'a> Panel<'a> {
    /// The panel called `name`, which some row of `all` must be in.
    pub fn new(name: &'a str, all: &'a [SummaryRow], along: XAxis) -> Self {
        let rows: Vec<&SummaryRow> = all.iter().filter(|row| row.panel == name).collect();
        let (x, y) = (x_axis(&rows, along), y_axis(&rows, all));
        Self {
            name,
            rows,
            along,
            x,
            y,
        }
    }

    pub fn estimator(&self) -> Estimator {
        self.rows[0].estimator
    }

    pub fn draw(&self, canvas: &mut Canvas, cell: Rect, margins: Margins, key: &Key) {
        let frame = cell.inset(margins.left, margins.top, Margins::RIGHT, Margins::BOTTOM);
        let room = cell.width - margins.left;
        let heading = text::wrap(&self.heading(), Font::HEADING, room, 1);
        let below = canvas.paragraph(&heading, (frame.left, cell.top), Font::HEADING);
        canvas.paragraph(&self.subheading(room), (frame.left, below), Font::SMALL);

        let chart = Chart {
            frame,
            x: self.x.clone(),
            y: self.y.clone(),
        };
        let x_name = match self.along {
            XAxis::N => "training samples n",
            XAxis::Dimension => "dimension D",
            XAxis::Neurons => "neurons m",
        };
        chart.axes(canvas, x_name, names::metric(self.rows[0].metric));

        let curves = self.curves(key);
        for (_, look, points) in curves.iter().filter(|(space, ..)| *space != Curve::Teacher) {
            chart.band(canvas, points, look.pen.colour);
        }
        // F₁ goes on last, so that it shows where the curves coincide.
        for (_, look, points) in curves.iter().rev() {
            let means: Vec<(f64, f64)> = points.iter().map(|&(x, mean, _)| (x, mean)).collect();
            match (look.marker, &means[..]) {
                // A lone value with no marker would be invisible.
                (None, &[only]) => {
                    if let Some((_, y)) = chart.place(only) {
                        canvas.line(&[(frame.left, y), (frame.right(), y)], look.pen);
                    }
                }
                _ => chart.curve(canvas, &means, *look),
            }
        }
    }

    /// Each (variant, space) with its look and its points (x, mean, sd) from left to right.
    fn curves(&self, key: &Key) -> Vec<(Curve, Look, Points)> {
        let curve = |(variant, space): (&str, Curve)| {
            let own = self
                .rows
                .iter()
                .filter(|row| row.variant == variant && row.space == space);
            let mut points: Points = own
                .map(|row| (row.x(self.along) as f64, row.mean, row.sd))
                .collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            (space, key.look(variant, space), points)
        };
        let curves = distinct(
            self.rows
                .iter()
                .map(|row| (row.variant.as_str(), row.space)),
        );
        curves.into_iter().map(curve).collect()
    }

    fn heading(&self) -> String {
        let estimators = distinct(self.rows.iter().map(|row| names::estimator(row.estimator)));
        let dimension = names::range(self.rows.iter().map(|row| row.dimension));
        format!(
            "({}) Trained by {}, D = {dimension}",
            self.name,
            estimators.join(", ")
        )
    }

    fn subheading(&self, room: f64) -> Vec<String> {
        let teachers = distinct(self.rows.iter().map(|row| names::teacher(&row.teacher)));
        let samples = match self.along {
            XAxis::N => String::new(),
            _ => format!("n = {}. ", names::range(self.rows.iter().map(|row| row.n))),
        };
        let plural = if teachers.len() > 1 { "s" } else { "" };
        let words = format!("{samples}Teacher{plural}: {}", teachers.join("; "));
        text::wrap(&words, Font::SMALL, room - Margins::RIGHT, 2)
    }
}

type Points = Vec<(f64, f64, f64)>;

/// Whether the axes of its panel can show a row at all.
pub(super) fn has_a_place(row: &SummaryRow, along: XAxis) -> bool {
    row.x(along) > 0 && row.mean.is_finite() && (row.metric != Metric::Kl || row.mean > 0.0)
}

fn x_axis(rows: &[&SummaryRow], along: XAxis) -> Axis {
    let mut values = distinct(rows.iter().map(|row| row.x(along)));
    values.sort_unstable();
    let axis = Axis::log(values.iter().map(|&value| value as f64));
    if values.len() > MOST_OWN_TICKS {
        return axis;
    }
    axis.with_ticks(values.into_iter().map(|value| match value {
        ..1_000_000 => (value as f64, value.to_string()),
        _ => (value as f64, text::scientific(value as f64, 2)),
    }))
}

/// KL panels on the same teacher share one axis, so that the eye can compare their estimators.
fn y_axis(rows: &[&SummaryRow], all: &[SummaryRow]) -> Axis {
    let spread = |row: &SummaryRow| {
        if row.space == Curve::Teacher {
            0.0
        } else {
            row.sd
        }
    };
    if rows[0].metric != Metric::Kl {
        let ends = |row: &&SummaryRow| [row.mean - spread(row), row.mean, row.mean + spread(row)];
        return Axis::linear(rows.iter().flat_map(ends));
    }
    let teachers = distinct(rows.iter().map(|row| &row.teacher));
    let sharing = all
        .iter()
        .filter(|row| row.metric == Metric::Kl && teachers.contains(&&row.teacher));
    Axis::log(sharing.flat_map(|row| {
        [
            (row.mean - spread(row)).max(DEEPEST_BAND * row.mean),
            row.mean,
            row.mean + spread(row),
        ]
    }))
}
