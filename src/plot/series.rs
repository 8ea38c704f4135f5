//! One curve of a chart, with its band.

use super::style::Pen;
use super::{Axis, Canvas, Chart, Look, Point};

const BAND_OPACITY: f64 = 0.16;
/// A band may reach down to 0, which a logarithmic axis cannot follow. The axis makes room for it
/// down to this share of the point's height, and clips the rest.
const DEEPEST_BAND: f64 = 0.4;

/// Points drawn in one look. A point that the axes cannot show leaves a gap in the line.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    /// What the legend says. If empty, the series is left out of it.
    pub label: String,
    pub look: Look,
    points: Vec<(f64, f64)>,
    band: Vec<(f64, f64)>,
    /// Whether it is a straight line across the whole frame. Its only point then has one coordinate,
    /// and NaN for the other.
    crosses: bool,
}

impl Series {
    pub fn new(
        label: impl Into<String>,
        look: Look,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        Self {
            label: label.into(),
            look,
            points: points.into_iter().collect(),
            band: Vec::new(),
            crosses: false,
        }
    }

    /// A line across the frame at the height `y`.
    pub fn level(label: impl Into<String>, look: Look, y: f64) -> Self {
        Self::new(label, look, [(f64::NAN, y)]).crossing()
    }

    /// A line up the frame at `x`.
    pub fn upright(label: impl Into<String>, look: Look, x: f64) -> Self {
        Self::new(label, look, [(x, f64::NAN)]).crossing()
    }

    fn crossing(mut self) -> Self {
        self.crosses = true;
        self
    }

    /// The series with an interval (low, high) about each point. NaN stands for none.
    pub fn band(mut self, intervals: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.band = intervals.into_iter().collect();
        self
    }

    /// The axes with room for the series.
    pub(super) fn widen(&self, (x, y): (Axis, Axis)) -> (Axis, Axis) {
        let (across, up): (Vec<f64>, Vec<f64>) = self.points.iter().copied().unzip();
        let logarithmic = y.logarithmic;
        let ends = (up.iter().zip(&self.band)).flat_map(|(at, &(low, high))| match logarithmic {
            true if low < DEEPEST_BAND * at => [DEEPEST_BAND * at, high],
            _ => [low, high],
        });
        (x.including(across), y.including(ends).including(up))
    }

    /// Draws the band, clipped to the frame. Points that no line joins each get a bar.
    pub(super) fn draw_band(&self, canvas: &mut Canvas, chart: &Chart) {
        let bar = |(&point, &(low, high)): (&(f64, f64), &(f64, f64))| {
            let (x, _) = chart.place(point).filter(|_| low <= high)?;
            Some([low, high].map(|y| (x, chart.frame.at((0.0, chart.y.clipped(y))).1)))
        };
        let bars: Vec<_> = self.points.iter().zip(&self.band).map(bar).collect();
        let Pen { colour, width, .. } = self.look.pen;
        for piece in bars.chunk_by(|a, b| a.is_some() && b.is_some() && width > 0.0) {
            let edge = |side: usize| piece.iter().flatten().map(move |bar| bar[side]);
            let outline: Vec<Point> = edge(0).chain(edge(1).rev()).collect();
            match outline.len() {
                0..=2 => canvas.line(&outline, Pen::solid(colour, 1.1)),
                _ => canvas.polygon(&outline, colour, BAND_OPACITY),
            }
        }
    }

    /// Draws the line and the markers.
    pub(crate) fn draw(&self, canvas: &mut Canvas, chart: &Chart) {
        let mut places: Vec<_> = self.points.iter().map(|&at| chart.place(at)).collect();
        if let (true, &[(x, y)]) = (self.crosses, &self.points[..]) {
            let (x, y) = (chart.x.fraction(x), chart.y.fraction(y));
            let end = |edge| x.or(y).map(|_| (x.unwrap_or(edge), y.unwrap_or(edge)));
            places = Vec::from([0.0, 1.0].map(|edge| end(edge).map(|at| chart.frame.at(at))));
        }
        for piece in places.split(Option::is_none) {
            let piece: Vec<Point> = piece.iter().flatten().copied().collect();
            canvas.line(&piece, self.look.pen);
            piece.iter().for_each(|&at| canvas.marker(at, self.look));
        }
    }
}
