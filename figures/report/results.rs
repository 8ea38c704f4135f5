//! The results of the paper's figures, as the claims ask for them.

use std::collections::BTreeSet;
use std::path::Path;

use crate::figures::paper::SWEEPS;
use crate::figures::planted::SeedRow;
use crate::files::{FileError, TableRow, read_table};
use crate::plot::names::PAPER;
use crate::report::Runs;
use crate::sec5_algorithms::{Estimator, Space};
use crate::sec6_experiments::RunRow;

/// The figure whose command makes the table of seeds.
pub(super) const PLANTED: u8 = 4;

/// The figures that must be made before a question can be answered.
pub(super) type Missing = BTreeSet<u8>;
/// One of the paper's curves: its teacher, estimator and space.
pub(super) type CurveName<'a> = (&'a str, Estimator, Space);

/// Whatever the folder holds of the paper's seven figures.
pub(super) struct Results<'a> {
    pub runs: Runs<'a>,
    pub seeds: Vec<SeedRow>,
}

/// The runs of the five sweeps, as far as the folder holds them.
pub(super) fn read_runs(out: &Path) -> Result<Vec<RunRow>, FileError> {
    let mut rows: Vec<RunRow> = Vec::new();
    for figure in SWEEPS {
        rows.extend(read_if_there(out, &format!("{}_runs.csv", figure.name()))?);
    }
    rows.retain(|row| row.variant == PAPER);
    Ok(rows)
}

pub(super) fn read_if_there<Row: TableRow>(out: &Path, table: &str) -> Result<Vec<Row>, FileError> {
    match out.join(table) {
        path if path.exists() => read_table(&path),
        _ => Ok(Vec::new()),
    }
}

impl<'a> Results<'a> {
    pub fn curve(&self, name: CurveName) -> Runs<'a> {
        (self.runs).only(|run| (&*run.teacher, run.estimator, run.space) == name)
    }

    /// The cell of each curve at the largest n that all of them reach.
    pub fn at_largest_n<const N: usize>(
        &self,
        names: [CurveName; N],
    ) -> Result<[Runs<'a>; N], Missing> {
        let curves = names.map(|name| self.curve(name));
        let is_shared = |&n: &usize| curves.iter().all(|of| of.iter().any(|run| run.n == n));
        if let Some(n) = curves[0].iter().map(|run| run.n).filter(is_shared).max() {
            return Ok(curves.map(|curve| curve.only(|run| run.n == n)));
        }
        // Curves that are all there, yet share no n, were made at different sizes: all are wanted again.
        let all_there = curves.iter().all(|curve| !curve.is_empty());
        let is_wanted = |&name: &CurveName| all_there || self.curve(name).is_empty();
        let wanted = names.into_iter().filter(is_wanted);
        Err(wanted.flat_map(figure).collect())
    }
}

/// The figure that has a curve.
fn figure((teacher, estimator, _): CurveName) -> Option<u8> {
    let has_it = |panel: &(&str, Estimator, _)| (panel.0, panel.1) == (teacher, estimator);
    let mut figures = SWEEPS.iter();
    Some(figures.find(|of| of.panels.iter().any(has_it))?.number)
}
