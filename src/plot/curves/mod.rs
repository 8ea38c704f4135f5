//! The picture of a sweep: panels of mean ± sd curves, drawn from the rows of its summary CSV.

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use super::axis::count_tick;
use super::names::{self, PAPER, distinct};
use super::{Axis, Look, Panel, Panels, Series};
use crate::sec5_algorithms::{Estimator, Metric};
use crate::sec6_experiments::{Curve, ONLY_VARIANT, SummaryRow, XAxis};

/// What a picture needs to know beyond its rows.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub title: String,
    /// A notice beneath the title, such as the label of a quick preset.
    pub note: Option<String>,
    pub columns: usize,
    pub x_axis: XAxis,
    /// Whether validation likelihood chose every checkpoint or λ, which the table does not say.
    pub selected_on_likelihood: bool,
    /// The index of a row and the words of a warning, for each warning of a run behind that row.
    pub flagged: Vec<(usize, String)>,
}

/// The SVG of a sweep, which has at least one row. Panels fill the grid in order of first appearance.
pub(crate) fn render(rows: &[SummaryRow], layout: &Layout) -> String {
    let sweep = Sweep { rows, layout };
    let in_panel = |name| Vec::from_iter(rows.iter().filter(|row| &row.panel == name));
    let names = distinct(rows.iter().map(|row| &row.panel));
    let groups: Vec<_> = names.into_iter().map(in_panel).collect();
    let columns = layout.columns.clamp(1, groups.len());
    let estimators: Vec<_> = groups.iter().map(|own| own[0].estimator).collect();
    let mut panels = Vec::new();
    for (own, cell) in groups.iter().zip(cells(&estimators, columns)) {
        panels.resize_with(cell, Panel::default);
        panels.push(sweep.panel(own));
    }
    let picture = Panels {
        title: layout.title.clone(),
        note: layout.note.clone(),
        footnote: sweep.footnote(),
        columns,
        panels,
        legend_per_panel: false,
    };
    picture.svg()
}

/// The cell of each panel. In order, each goes under its estimator in the top row, unless that
/// would need an extra row.
fn cells(estimators: &[Estimator], columns: usize) -> Vec<usize> {
    let mut free = 0..estimators.len().next_multiple_of(columns);
    let under = |&own| free.find(|cell| estimators[cell % columns] == own);
    let aligned: Option<_> = estimators.iter().map(under).collect();
    aligned.unwrap_or_else(|| (0..estimators.len()).collect())
}

struct Sweep<'a> {
    rows: &'a [SummaryRow],
    layout: &'a Layout,
}

impl Sweep<'_> {
    /// The panel of some rows, of which there is at least one.
    fn panel(&self, own: &[&SummaryRow]) -> Panel {
        let estimators = distinct(own.iter().map(|row| row.estimator.title())).join(", ");
        let dimension = names::range(own.iter().map(|row| row.dimension));
        let teachers = distinct(own.iter().map(|row| names::teacher(&row.teacher)));
        let plural = if teachers.len() > 1 { "s" } else { "" };
        let samples = match self.layout.x_axis {
            XAxis::N => String::new(),
            _ => format!("n = {}. ", names::range(own.iter().map(|row| row.n))),
        };
        let curves = distinct(own.iter().map(|row| (&row.variant, row.space)));
        let curves = curves.into_iter().map(|curve| {
            let on_curve = own.iter().filter(|row| (&row.variant, row.space) == curve);
            self.series(on_curve.copied().collect())
        });
        let name = &own[0].panel;
        Panel {
            heading: format!("({name}) Trained by {estimators}, D = {dimension}"),
            subheading: format!("{samples}Teacher{plural}: {}", teachers.join("; ")),
            x: self.x_axis(own),
            y: self.y_axis(own),
            series: self.flags(name).into_iter().chain(curves).collect(),
        }
    }

    /// The curve of one variant and space. Colour tells the space, and dashes the variant.
    fn series(&self, mut own: Vec<&SummaryRow>) -> Series {
        own.sort_by(|a, b| self.point(a).0.total_cmp(&self.point(b).0));
        let points = own.iter().map(|row| self.point(row));
        let teacher = "the teacher’s own value";
        let (look, space, meaning) = match (own[0].space, own.len()) {
            (Curve::F1, _) => (Look::F1, "F₁", "both layers trained"),
            (Curve::F2, _) => (Look::F2, "F₂", "random features"),
            (Curve::Teacher, 1) => return Series::level(teacher, Look::PREDICTION, own[0].mean),
            (Curve::Teacher, _) => return Series::new(teacher, Look::PREDICTION, points),
        };
        let variant = own[0].variant.as_str();
        let variants = distinct(self.rows.iter().map(|row| row.variant.as_str()));
        let label = match variants[..] {
            [PAPER | ONLY_VARIANT] => format!("{space}: {meaning}"),
            [_] => format!("{space}: {meaning} ({variant})"),
            _ => format!("{space}, {variant}"),
        };
        let index = variants
            .iter()
            .take_while(|&&other| other != variant)
            .count();
        let band = own.iter().map(|row| match row.repetitions {
            1 => (f64::NAN, f64::NAN),
            _ => (row.mean - row.sd, row.mean + row.sd),
        });
        Series::new(label, look.variant(index), points).band(band)
    }

    /// Rings around the points of a panel that have a warning, if any has.
    fn flags(&self, panel: &str) -> Option<Series> {
        let flagged = &self.layout.flagged;
        let warnings = distinct(flagged.iter().map(|flag| flag.1.as_str())).join(", ");
        let rows = flagged.iter().filter_map(|flag| self.rows.get(flag.0));
        let points = distinct(
            rows.filter(|row| row.panel == panel)
                .map(|row| self.point(row)),
        );
        let label = format!("a run has a warning: {warnings}");
        (!points.is_empty()).then(|| Series::new(label, Look::FLAG, points))
    }

    fn point(&self, row: &SummaryRow) -> (f64, f64) {
        match (self.layout.x_axis, row.neurons) {
            (XAxis::Neurons, 0) => (self.infinity(), row.mean),
            (along, _) => (row.x(along) as f64, row.mean),
        }
    }

    /// Where infinite width, which is `neurons` 0, stands on an axis: well beyond all the others.
    fn infinity(&self) -> f64 {
        let widest = self.rows.iter().map(|row| row.neurons).max();
        5.0 * widest.unwrap_or(0).max(1) as f64
    }

    fn x_axis(&self, own: &[&SummaryRow]) -> Axis {
        let places = own.iter().map(|row| self.point(row).0);
        match self.layout.x_axis {
            XAxis::N => Axis::log("training samples n").ticks_at(places),
            XAxis::Dimension => Axis::log("dimension D").ticks_at(places),
            _ if own.iter().all(|row| row.neurons > 0) => Axis::log("neurons m").ticks_at(places),
            XAxis::Neurons => {
                let widths = BTreeSet::from_iter(self.rows.iter().map(|row| row.neurons));
                let finite = widths.range(1..).map(|&width| count_tick(width as f64));
                Axis::log("neurons m").ticks(finite.chain([(self.infinity(), "∞".to_owned())]))
            }
        }
    }

    /// KL panels on the same teacher share one axis, so that the eye can compare their estimators.
    fn y_axis(&self, own: &[&SummaryRow]) -> Axis {
        let name = names::metric(own[0].metric);
        if own[0].metric != Metric::Kl {
            return Axis::linear(name);
        }
        let same_teacher = |row: &SummaryRow| own.iter().any(|mine| mine.teacher == row.teacher);
        let sharing =
            (self.rows.iter()).filter(|row| row.metric == Metric::Kl && same_teacher(row));
        let axes = (Axis::default(), Axis::log(name));
        (sharing.fold(axes, |axes, row| self.series(vec![row]).widen(axes))).1
    }

    fn footnote(&self) -> String {
        let rows = self.rows;
        let trained = rows.iter().filter(|row| row.space != Curve::Teacher);
        let finite = trained.clone().map(|row| row.neurons).filter(|&m| m > 0);
        let infinite = trained.clone().any(|row| row.neurons == 0);
        let infinity = "m = ∞ is F₂ at infinite width, and F₁ with as many neurons as it needs. ";
        let mut words = String::new();
        if self.layout.x_axis != XAxis::Neurons {
            let widths = finite.clone().next().map(|_| names::range(finite));
            let widths = Vec::from_iter(widths.into_iter().chain(infinite.then(|| "∞".into())));
            words += &format!("Models have m = {} neurons. ", widths.join(" or "));
        }
        words += if infinite { infinity } else { "" };
        words += &match names::range(trained.map(|row| row.repetitions)).as_str() {
            "1" => "Each point is 1 repetition, so there are no bands.".to_owned(),
            count => format!(
                "Points are means over {count} repetitions; bands span ± one standard deviation, \
                 clipped to the axes."
            ),
        };
        if self.layout.selected_on_likelihood && rows.iter().any(|r| r.estimator != Estimator::Mle)
        {
            words += " All models were selected on validation likelihood, which helps the KL of \
                      those trained on another loss.";
        }
        let shows = |row: &&SummaryRow| {
            self.point(row).0 > 0.0
                && row.mean.is_finite()
                && (row.metric != Metric::Kl || row.mean > 0.0)
        };
        let (hidden, all) = (rows.len() - rows.iter().filter(shows).count(), rows.len());
        if hidden > 0 {
            words += &format!(
                " Not drawn: {hidden} of {all} points (not finite, or not positive on a log axis)."
            );
        }
        words
    }
}
