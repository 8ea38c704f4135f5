//! The results that the report judges, read from the tables of repetitions.

use std::collections::BTreeSet;
use std::path::Path;

use super::planted::{SEEDS_TABLE, SeedRow};
use crate::files::{TableRow, read_table};
use crate::plot::names::{PAPER, distinct};
use crate::report::statistics::{Estimate, Sample, paired_log_ratio, unpaired_log_ratio};
use crate::runner::FigureError;
use crate::sec5_algorithms::Estimator;
use crate::sec5_algorithms::Space;
use crate::sec6_experiments::{RunRow, Warning};

/// The figures that are sweeps.
pub(super) const SWEEPS: [u8; 5] = [1, 2, 3, 6, 7];
/// The figure whose command makes the table of seeds.
pub(super) const PLANTED: u8 = 4;

/// The figures that must be made before a question can be answered.
pub(super) type Missing = BTreeSet<u8>;
/// One of the paper's curves: teacher, estimator and space.
pub(super) type CurveName<'a> = (&'a str, Estimator, Space);

/// The repetitions of one setting. There is at least one, and diverged ones count like any other.
pub(super) struct CellRuns {
    pub runs: Vec<RunRow>,
}

impl CellRuns {
    /// Groups rows into cells, in order of first appearance. A run listed twice counts once.
    pub fn group(rows: impl IntoIterator<Item = RunRow>) -> Vec<Self> {
        let mut cells: Vec<Self> = Vec::new();
        for row in rows {
            let same = |cell: &&mut Self| cell.head().space == row.space && cell.is_twin_of(&row);
            match cells.iter_mut().find(same) {
                Some(cell) if cell.runs.iter().any(|run| run.repetition == row.repetition) => {}
                Some(cell) => cell.runs.push(row),
                None => cells.push(Self { runs: vec![row] }),
            }
        }
        cells
    }

    /// A run that stands for the setting.
    pub fn head(&self) -> &RunRow {
        &self.runs[0]
    }

    /// Whether `row` has this cell's setting, in either space.
    pub fn is_twin_of(&self, row: &RunRow) -> bool {
        let head = self.head();
        (
            head.n,
            head.dimension,
            head.neurons,
            head.estimator,
            &head.teacher,
            &head.variant,
        ) == (
            row.n,
            row.dimension,
            row.neurons,
            row.estimator,
            &row.teacher,
            &row.variant,
        )
    }

    pub fn sample(&self, measure: impl Fn(&RunRow) -> f64) -> Sample {
        self.runs
            .iter()
            .map(|run| (run.repetition, measure(run)))
            .collect()
    }

    pub fn kl(&self) -> Sample {
        self.sample(|run| run.kl)
    }

    /// Whether the two cells trained on the same data.
    pub fn is_paired_with(&self, other: &Self) -> bool {
        let (a, b) = (self.head(), other.head());
        (&a.teacher, a.dimension, a.n) == (&b.teacher, b.dimension, b.n)
    }

    /// log(this cell's KL / the other's), paired by repetition if they share their data.
    pub fn kl_against(&self, other: &Self) -> Estimate {
        match self.is_paired_with(other) {
            true => paired_log_ratio(&self.kl(), &other.kl()),
            false => unpaired_log_ratio(&self.kl(), &other.kl()),
        }
    }

    /// As in "2 diverged, 10 grid-edge".
    pub fn notes(&self) -> String {
        let notes = self.runs.iter().flat_map(|run| {
            let diverged = run.diverged.then(|| "diverged".to_owned());
            diverged
                .into_iter()
                .chain(run.warnings.iter().map(Warning::to_string))
        });
        let count = |note: String| {
            format!(
                "{} {note}",
                notes.clone().filter(|other| *other == note).count()
            )
        };
        Vec::from_iter(distinct(notes.clone()).into_iter().map(count)).join(", ")
    }
}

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
