//! How fast a curve falls: the slope of log KL against log x, with its 95% interval.

use super::runs::Runs;
use super::statistics::Estimate;
use crate::sec5_algorithms::{Estimator, Space};
use crate::sec6_experiments::{RunRow, XAxis, as_text};

/// The axis that the slopes of a sweep are taken along, which is its own. The theory's rates are in
/// n, so a sweep along D or m whose curves have several sizes takes them along n.
pub(crate) fn along(axis: XAxis, runs: &Runs) -> XAxis {
    let has_sizes = |curve: &Runs| curve.iter().any(|run| run.n != curve.head().n);
    let by_size = runs.split(|run| (&run.variant, run.dimension, run.neurons));
    match !axis.is_of_teacher() && by_size.iter().any(has_sizes) {
        true => XAxis::N,
        false => axis,
    }
}

table_row! {
    /// A row of `NAME_slopes.csv`. A curve has no slope unless it has several positions, all positive
    /// and finite. One repetition gives no interval.
    pub(crate) struct SlopeRow {
        #[serde(with = "as_text")]
        variant: String,
        #[serde(with = "as_text")]
        teacher: String,
        dimension: usize,
        neurons: usize,
        estimator: Estimator,
        space: Space,
        slope: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
        /// The size, unless the curve runs along it.
        n: Option<usize>,
    }
}

/// The slope of one curve: the mean of those of its repetitions.
pub(crate) fn slope(curve: &Runs, along: XAxis) -> Estimate {
    curve.kl_along(along).exponents().mean()
}

/// A row for each curve.
pub(crate) fn slope_rows(runs: &[RunRow], axis: XAxis) -> Vec<SlopeRow> {
    let runs = Runs::new(runs);
    let along = along(axis, &runs);
    let row = |curve: &Runs| {
        let (head, [slope, low, high]) = (curve.head(), slope(curve, along).cells());
        SlopeRow {
            variant: head.variant.clone(),
            teacher: head.teacher.clone(),
            dimension: head.dimension,
            neurons: head.neurons,
            estimator: head.estimator,
            space: head.space,
            slope,
            low,
            high,
            n: (along != XAxis::N).then_some(head.n),
        }
    };
    runs.curves(along).iter().map(row).collect()
}
