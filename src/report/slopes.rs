//! How fast a curve falls: the slope of log KL against log n, with its 95% interval.

use serde::{Deserialize, Serialize};

use super::cells::CellRuns;
use super::statistics::{Estimate, Line, Sample};
use crate::files::TableRow;
use crate::plot::names::distinct;
use crate::sec5_algorithms::{Estimator, Space};
use crate::sec6_experiments::{RunRow, as_text};

/// A row of `NAME_slopes.csv`. A curve of one size has no slope, and one repetition no interval.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SlopeRow {
    #[serde(with = "as_text")]
    pub variant: String,
    #[serde(with = "as_text")]
    pub teacher: String,
    pub dimension: usize,
    pub neurons: usize,
    pub estimator: Estimator,
    pub space: Space,
    pub slope: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl TableRow for SlopeRow {
    const HEADER: &str = "variant,teacher,dimension,neurons,estimator,space,slope,low,high";
}

/// A row for each curve along n.
pub(crate) fn slope_rows(runs: &[RunRow]) -> Vec<SlopeRow> {
    let row = |curve: Vec<&CellRuns>| {
        let (head, slope) = (curve[0].head(), slope(&curve));
        let (low, high) = slope.interval.unzip();
        SlopeRow {
            variant: head.variant.clone(),
            teacher: head.teacher.clone(),
            dimension: head.dimension,
            neurons: head.neurons,
            estimator: head.estimator,
            space: head.space,
            slope: Some(slope.effect).filter(|slope| slope.is_finite()),
            low,
            high,
        }
    };
    curves(&CellRuns::group(runs.to_vec()))
        .into_iter()
        .map(row)
        .collect()
}

/// The cells that differ in n alone, in order of first appearance.
pub(crate) fn curves(cells: &[CellRuns]) -> Vec<Vec<&CellRuns>> {
    fn curve(cell: &CellRuns) -> impl PartialEq {
        let of = cell.head();
        (
            of.dimension,
            of.neurons,
            of.estimator,
            of.space,
            &of.variant,
            &of.teacher,
        )
    }
    let on = |name| cells.iter().filter(|cell| curve(cell) == name).collect();
    distinct(cells.iter().map(curve))
        .into_iter()
        .map(on)
        .collect()
}

/// The mean of the slopes fitted to each repetition that every cell has.
pub(crate) fn slope(cells: &[&CellRuns]) -> Estimate {
    let samples = Vec::from_iter(
        cells
            .iter()
            .map(|cell| ((cell.head().n as f64).ln(), cell.kl().ln())),
    );
    let fit = |run: &RunRow| {
        let points = samples
            .iter()
            .map(|(log_n, sample)| Some((*log_n, sample.get(run.repetition)?)));
        Some((
            run.repetition,
            Line::fit(points.collect::<Option<Vec<_>>>()?).slope,
        ))
    };
    cells[0]
        .runs
        .iter()
        .filter_map(fit)
        .collect::<Sample>()
        .mean()
}
