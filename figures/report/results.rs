//! The results that the report judges, read from the tables of repetitions.

use std::collections::BTreeSet;
use std::path::Path;

use super::planted::{SEEDS_TABLE, SeedRow};
use crate::files::{TableRow, read_table};
use crate::plot::names::{PAPER, distinct};
use crate::report::cells::CellRuns;
use crate::runner::FigureError;
use crate::sec5_algorithms::Estimator;
use crate::sec5_algorithms::Space;
use crate::sec6_experiments::RunRow;

/// The figures that are sweeps.
pub(super) const SWEEPS: [u8; 5] = [1, 2, 3, 6, 7];
/// The figure whose command makes the table of seeds.
pub(super) const PLANTED: u8 = 4;

/// The figures that must be made before a question can be answered.
pub(super) type Missing = BTreeSet<u8>;
/// One of the paper's curves: teacher, estimator and space.
pub(super) type CurveName<'a> = (&'a str, Estimator, Space);

/// Whatever there is of the paper's seven figures.
pub(super) struct Results {
    pub cells: Vec<CellRuns>,
    pub seeds: Vec<SeedRow>,
}

impl Results {
    pub fn read(out: &Path) -> Result<Self, FigureError> {
        let mut rows: Vec<RunRow> = Vec::new();
        for figure in SWEEPS {
            rows.extend(read_if_there(
                &out.join(format!("figure{figure}_runs.csv")),
            )?);
        }
        rows.retain(|row| row.variant == PAPER);
        Ok(Self {
            cells: CellRuns::group(rows),
            seeds: read_if_there(&out.join(SEEDS_TABLE))?,
        })
    }

    /// The curves that there are results for.
    pub fn curves(&self) -> Vec<CurveName<'_>> {
        distinct(self.cells.iter().map(name))
    }

    /// The cells of a curve, by rising n.
    pub fn curve(&self, curve: CurveName) -> Vec<&CellRuns> {
        let mut cells: Vec<&CellRuns> = self
            .cells
            .iter()
            .filter(|cell| name(cell) == curve)
            .collect();
        cells.sort_by_key(|cell| cell.head().n);
        cells
    }

    /// The cell of a curve at `n`.
    pub fn cell(&self, curve: CurveName, n: usize) -> Option<&CellRuns> {
        self.curve(curve)
            .into_iter()
            .find(|cell| cell.head().n == n)
    }

    /// The cell of each curve at the largest n that all of them reach.
    pub fn at_largest_n<const N: usize>(
        &self,
        curves: [CurveName; N],
    ) -> Result<[&CellRuns; N], Missing> {
        let shared = self.curve(curves[0]).into_iter().rev().find_map(|first| {
            let cells: Vec<&CellRuns> = curves
                .iter()
                .filter_map(|&c| self.cell(c, first.head().n))
                .collect();
            cells.try_into().ok()
        });
        shared.ok_or_else(|| {
            let absent: Missing = curves
                .into_iter()
                .filter(|&c| self.curve(c).is_empty())
                .map(figure)
                .collect();
            // Curves that are all there yet share no n were made at different sizes.
            if absent.is_empty() {
                curves.map(figure).into()
            } else {
                absent
            }
        })
    }
}

fn name(cell: &CellRuns) -> CurveName<'_> {
    let head = cell.head();
    (&head.teacher, head.estimator, head.space)
}

/// The figure that has a curve.
fn figure((teacher, estimator, _): CurveName) -> u8 {
    match (teacher, estimator) {
        ("one_2", _) | ("one_10", Estimator::Mle) => 1,
        ("two_-5", _) | ("two_-2.5", Estimator::Mle) => 2,
        ("one_10", _) => 6,
        ("two_-2.5", _) => 7,
        _ => 3,
    }
}

fn read_if_there<Row: TableRow>(path: &Path) -> Result<Vec<Row>, FigureError> {
    Ok(if path.exists() {
        read_table(path)?
    } else {
        Vec::new()
    })
}
