//! How fast a curve falls: the slope of log KL against log n, with its 95% interval.

use serde::{Deserialize, Serialize};

use super::runs::Runs;
use super::statistics::Estimate;
use crate::files::TableRow;
use crate::sec5_algorithms::{Estimator, Space};
use crate::sec6_experiments::{RunRow, XAxis, as_text};

/// The theory gives rates in n, so slopes are taken along it whatever axis the picture has.
pub(crate) const ALONG: XAxis = XAxis::N;

/// A row of `NAME_slopes.csv`. A curve of one size has no slope, and one repetition no interval.
#[derive(Clone, Serialize, Deserialize)]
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
}

impl TableRow for SlopeRow {
    const HEADER: &str = "variant,teacher,dimension,neurons,estimator,space,slope,low,high";
}

/// The slope of one curve: the mean of those of its repetitions.
pub(crate) fn slope(curve: &Runs) -> Estimate {
    curve.kl_along(ALONG).exponents().mean()
}

/// A row for each curve.
pub(crate) fn slope_rows(runs: &[RunRow]) -> Vec<SlopeRow> {
    let row = |curve: &Runs| {
        let (head, [slope, low, high]) = (curve.head(), slope(curve).cells());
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
        }
    };
    Runs::new(runs).curves(ALONG).iter().map(row).collect()
}
