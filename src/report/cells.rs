//! The rows of a table of runs, gathered by their setting.

use super::statistics::{Estimate, Sample, paired_log_ratio, unpaired_log_ratio};
use crate::plot::names::distinct;
use crate::sec6_experiments::{RunRow, Warning};

/// The repetitions of one setting. There is at least one, and diverged ones count like any other.
pub(crate) struct CellRuns {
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
