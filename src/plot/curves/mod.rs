//! The picture of a sweep: panels of mean ± sd curves, drawn from the rows of its tables.
//!
//! It knows the horizontal axis only through [`XAxis`], which gives its title and each row's position.

#[cfg(test)]
mod tests;

use super::axis::count_tick;
use super::names::{self, PAPER, distinct, groups};
use super::{Axis, Look, Panel, Panels, Series};
use crate::sec5_algorithms::{Estimator, Metric};
use crate::sec6_experiments::{Curve, ONLY_VARIANT, RunRow, SummaryRow, XAxis};

/// What the picture must know that its tables do not say. It is stored in `NAME.json`.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Layout {
    pub columns: usize,
    pub x_axis: XAxis,
    /// Whether validation likelihood chose every checkpoint or λ.
    pub selected_on_likelihood: bool,
}

impl Layout {
    /// The layout for tables that were stored without one. It keeps its axis unless a curve would
    /// then have two points at one position.
    pub fn fitted_to(self, rows: &[SummaryRow]) -> Self {
        let fits = |&axis: &XAxis| {
            let points =
                (rows.iter()).map(|row| (&row.panel, &row.variant, row.space, row.place().x(axis)));
            distinct(points).len() == rows.len()
        };
        let mut axes = XAxis::COUNTS.into_iter().chain([self.x_axis]).rev();
        let x_axis = axes.find(fits).unwrap_or(self.x_axis);
        Self { x_axis, ..self }
    }
}

/// The panels of a sweep, in order of first appearance, with their footnote. A point gets a ring
/// if one of its `runs` has a warning.
pub(crate) fn panels(rows: &[SummaryRow], runs: &[RunRow], layout: Layout) -> Panels {
    let sweep = Sweep { rows, layout };
    let (groups, flagged) = (groups(rows, |row| &row.panel), flagged(rows, runs));
    let columns = layout.columns.min(groups.len()).max(1);
    let estimators = Vec::from_iter(groups.iter().map(|own| own[0].estimator));
    let mut panels = Vec::new();
    for (own, cell) in groups.iter().zip(cells(&estimators, columns)) {
        panels.resize_with(cell, Panel::default);
        panels.push(sweep.panel(own, &flagged));
    }
    Panels {
        footnote: sweep.footnote(),
        columns,
        panels,
        ..Panels::default()
    }
}

/// Each point with each warning of the runs behind it.
fn flagged<'a>(rows: &'a [SummaryRow], runs: &[RunRow]) -> Vec<(&'a SummaryRow, String)> {
    let warned = Vec::from_iter(runs.iter().filter(|run| !run.warnings.is_empty()));
    let flags = |row: &'a SummaryRow| {
        let is_behind =
            |run: &&&RunRow| run.place() == row.place() && row.space == run.space.into();
        let warnings = (warned.iter().filter(is_behind)).flat_map(|run| &run.warnings);
        let words = std::collections::BTreeSet::from_iter(warnings.map(ToString::to_string));
        words.into_iter().map(move |word| (row, word))
    };
    rows.iter().flat_map(flags).collect()
}

/// The cell of the grid for each panel, given the panels' estimators. A column keeps to the
/// estimator at its top, by skipping cells. If that would need an extra row, no cell is skipped.
fn cells(estimators: &[Estimator], columns: usize) -> Vec<usize> {
    let mut free = 0..estimators.len().next_multiple_of(columns);
    let under = |&own| free.find(|cell| estimators[cell % columns] == own);
    let aligned: Option<_> = estimators.iter().map(under).collect();
    aligned.unwrap_or_else(|| (0..estimators.len()).collect())
}

struct Sweep<'a> {
    rows: &'a [SummaryRow],
    layout: Layout,
}

impl Sweep<'_> {
    /// The panel of some rows, of which there is at least one.
    fn panel(&self, own: &[&SummaryRow], flagged: &[(&SummaryRow, String)]) -> Panel {
        let name = &own[0].panel;
        let estimators = distinct(own.iter().map(|row| row.estimator.title())).join(", ");
        let dimension = names::range(own.iter().map(|row| row.dimension));
        let teachers = distinct(own.iter().map(|row| names::teacher(&row.teacher)));
        let is_data = |row: &SummaryRow| row.metric == Metric::Nll && row.teacher == own[0].teacher;
        let source = match teachers.len() {
            _ if self.rows.iter().any(is_data) => "Data",
            1 => "Teacher",
            _ => "Teachers",
        };
        let samples = match self.layout.x_axis == XAxis::N {
            true => String::new(),
            false => format!("n = {}. ", names::range(own.iter().map(|row| row.n))),
        };
        let warnings = distinct(flagged.iter().map(|flag| flag.1.as_str())).join(", ");
        let ringed = flagged.iter().filter(|flag| flag.0.panel == *name);
        let ringed = distinct(ringed.map(|flag| self.point(flag.0)));
        let label = format!("a run has a warning: {warnings}");
        let rings = (!ringed.is_empty()).then(|| Series::new(label, Look::FLAG, ringed));
        let curves = groups(own.iter().copied(), |row| (&row.variant, row.space));
        let curves = curves.into_iter().map(|curve| self.series(curve));
        Panel {
            heading: format!("({name}) Trained by {estimators}, D = {dimension}"),
            subheading: format!("{samples}{source}: {}", teachers.join("; ")),
            x: self.x_axis(own),
            y: self.y_axis(own),
            series: rings.into_iter().chain(curves).collect(),
        }
    }

    /// The curve of one variant and space. Colour tells the space, and dashes the variant.
    fn series(&self, mut own: Vec<&SummaryRow>) -> Series {
        own.sort_by(|a, b| self.point(a).0.total_cmp(&self.point(b).0));
        let points = own.iter().map(|row| self.point(row));
        let teacher = "the teacher’s own value";
        let is_finite = own.iter().any(|row| row.neurons > 0);
        let (look, space, meaning) = match (own[0].space, own.len()) {
            (Curve::F1, _) => (Look::F1, "F₁", "both layers trained"),
            (Curve::F2, _) if !is_finite => (Look::F2, "F₂", "the kernel, at infinite width"),
            (Curve::F2, _) => (Look::F2, "F₂", "random features"),
            (Curve::Pairwise, _) => (Look::nth(0), "Pairwise", "the Ising model"),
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
        let index = variants.iter().position(|&other| other == variant);
        let band = own.iter().map(|row| match row.repetitions {
            1 => (f64::NAN, f64::NAN),
            _ => (row.mean - row.sd, row.mean + row.sd),
        });
        Series::new(label, look.variant(index.unwrap_or(0)), points).band(band)
    }

    fn x(&self, row: &SummaryRow) -> f64 {
        row.place().x(self.layout.x_axis)
    }

    /// The finite positions of all rows, from low to high.
    fn positions(&self) -> Vec<f64> {
        let positions = self.rows.iter().map(|row| self.x(row));
        let mut finite = distinct(positions.filter(|x| x.is_finite()));
        finite.sort_by(f64::total_cmp);
        finite
    }

    /// Where ∞ is drawn: well beyond every finite position.
    fn infinity(&self) -> f64 {
        5.0 * self.positions().pop().unwrap_or(1.0)
    }

    fn point(&self, row: &SummaryRow) -> (f64, f64) {
        let finite = Some(self.x(row)).filter(|x| x.is_finite());
        (finite.unwrap_or_else(|| self.infinity()), row.mean)
    }

    /// The axis is logarithmic unless some position is 0 or negative.
    fn x_axis(&self, own: &[&SummaryRow]) -> Axis {
        let (title, positions) = (self.layout.x_axis.title(), self.positions());
        if positions.iter().any(|&x| x <= 0.0) {
            Axis::linear(title)
        } else if own.iter().all(|row| self.x(row).is_finite()) {
            Axis::log(title).ticks_at(own.iter().map(|row| self.x(row)))
        } else {
            let finite = positions.into_iter().map(count_tick);
            Axis::log(title).ticks(finite.chain([(self.infinity(), "∞".to_owned())]))
        }
    }

    /// Panels of the KL or the NLL on one teacher share an axis, so that the eye can compare their estimators.
    fn y_axis(&self, own: &[&SummaryRow]) -> Axis {
        let (metric, name) = (own[0].metric, names::metric(own[0].metric));
        let axis = match metric {
            Metric::Kl => Axis::log(name),
            Metric::Nll => Axis::linear(name),
            _ => return Axis::linear(name),
        };
        let same_teacher = |row: &SummaryRow| own.iter().any(|mine| mine.teacher == row.teacher);
        let sharing = (self.rows.iter()).filter(|row| row.metric == metric && same_teacher(row));
        let axes = (Axis::default(), axis);
        (sharing.fold(axes, |axes, row| self.series(vec![row]).widen(axes))).1
    }

    fn footnote(&self) -> String {
        let rows = self.rows;
        let trained = rows.iter().filter(|row| row.space != Curve::Teacher);
        let widths = trained.clone().map(|row| row.place().x(XAxis::Neurons));
        let (finite, infinite): (Vec<f64>, Vec<f64>) = widths.partition(|m| m.is_finite());
        let mut words = String::new();
        if self.layout.x_axis != XAxis::Neurons {
            let kinds = [&finite, &infinite].into_iter().filter(|m| !m.is_empty());
            let widths = Vec::from_iter(kinds.map(names::range)).join(" or ");
            words += &format!("Models have m = {widths} neurons. ");
        }
        if !infinite.is_empty() {
            words += "m = ∞ is F₂ at infinite width, and F₁ with as many neurons as it needs. ";
        }
        words += &match names::range(trained.map(|row| row.repetitions)).as_str() {
            "1" => "Each point is 1 repetition, so there are no bands.".to_owned(),
            count => format!(
                "Points are means over {count} repetitions; bands span ± one standard deviation, \
                 clipped to the axes."
            ),
        };
        if rows.iter().any(|row| row.metric == Metric::Nll) {
            words += " Repetitions draw from one file and share its test rows, so the bands leave out the file’s own luck.";
        }
        if self.layout.selected_on_likelihood && rows.iter().any(|r| r.estimator != Estimator::Mle)
        {
            words += " All models were selected on validation likelihood, which helps the KL of \
                      those trained on another loss.";
        }
        let is_hidden = |row: &&SummaryRow| {
            !row.mean.is_finite() || (row.metric == Metric::Kl && row.mean <= 0.0)
        };
        let (hidden, all) = (rows.iter().filter(is_hidden).count(), rows.len());
        if hidden > 0 {
            words += &format!(
                " Not drawn: {hidden} of {all} points (not finite, or not positive on a log axis)."
            );
        }
        words
    }
}
