//! A sweep: panels of cells, and the two tables that their results become.

use std::collections::BTreeSet;

use statrs::statistics::Statistics;

use super::cell::Cell;
use crate::compute::threads::run_jobs;
use crate::files::FileError;
use crate::plot::names::groups;
use crate::runner::store::Store;
use crate::runner::task::Task;
use crate::sec5_algorithms::Metric;
use crate::sec6_experiments::{Curve, Outcome, RunRow, SummaryRow, XAxis};

/// One plot: a metric of some cells.
pub(crate) struct Panel {
    pub metric: Metric,
    pub cells: Vec<Cell>,
}

/// A figure or an experiment, ready to run.
pub(crate) struct Sweep {
    /// The stem of its files.
    pub name: String,
    pub x_axis: XAxis,
    pub panels: Vec<Panel>,
}

/// A sweep with the outcomes of its cells.
pub(crate) struct Results<'a> {
    sweep: &'a Sweep,
    runs: Vec<(&'a Cell, Outcome)>,
}

/// What tells the cells of a sweep apart.
fn identity(cell: &Cell) -> impl PartialEq {
    let settings = &cell.protocol.settings;
    (cell.position, &cell.label, &cell.teacher, settings)
}

impl Sweep {
    /// Its cells in order of appearance. A cell that is in several panels is listed once.
    pub fn cells(&self) -> Vec<&Cell> {
        let all = self.panels.iter().flat_map(|panel| &panel.cells);
        let copies = groups(all, |&cell| identity(cell));
        copies.into_iter().map(|copies| copies[0]).collect()
    }

    pub fn tasks(&self) -> Vec<&dyn Task> {
        self.cells().into_iter().map(|cell| cell as _).collect()
    }

    /// Reads the outcome of every run.
    pub fn results(&self, store: Store) -> Result<Results<'_>, FileError> {
        let cells = self.cells().into_iter();
        let runs = cells.flat_map(|cell| (0..cell.repetitions).map(move |index| (cell, index)));
        let runs = run_jobs(&Vec::from_iter(runs), |&(cell, index)| {
            cell.outcome(index, store).map(|outcome| (cell, outcome))
        })?;
        Ok(Results { sweep: self, runs })
    }
}

impl Results<'_> {
    /// The rows of `NAME_runs.csv`.
    pub fn run_rows(&self) -> Vec<RunRow> {
        let row = |(cell, outcome): &(&Cell, Outcome)| {
            let settings = &cell.protocol.settings;
            RunRow {
                variant: cell.label.clone(),
                teacher: cell.teacher.clone(),
                dimension: settings.dimension,
                neurons: settings.neurons.into(),
                estimator: settings.estimator,
                space: settings.space,
                n: settings.n,
                repetition: outcome.repetition,
                step_size: outcome.step_size,
                lambda: outcome.lambda,
                stopped_at: outcome.stopped_at,
                diverged: outcome.diverged_at.is_some(),
                kl: outcome.metrics.kl,
                ksd: outcome.metrics.ksd,
                f1sd: outcome.metrics.f1sd,
                record: cell.record(outcome.repetition),
                kl_uniform: outcome.metrics.kl_uniform,
                warnings: outcome.warnings.clone(),
                norm: outcome.norm,
                neurons_used: outcome.neurons_used,
                fisher: outcome.metrics.fisher,
                x: Some(cell.position.1),
            }
        };
        self.runs.iter().map(row).collect()
    }

    /// The rows of `NAME.csv`. A panel of a method's own metric also has the teacher's own value
    /// of it, which the spaces share.
    pub fn summary_rows(&self) -> Vec<SummaryRow> {
        let mut rows = Vec::new();
        for (letter, Panel { metric, cells }) in ('a'..).zip(&self.sweep.panels) {
            let trained = (cells.iter()).map(|cell| (cell, cell.protocol.settings.space.into()));
            let shared = groups(cells, |&cell| (&cell.label, cell.position)).into_iter();
            let teachers = shared.map(|spaces| (spaces[0], Curve::Teacher));
            for (cell, space) in trained.chain(teachers.filter(|_| *metric != Metric::Kl)) {
                let own = (self.runs.iter()).filter(|run| identity(run.0) == identity(cell));
                let values = Vec::from_iter(own.filter_map(|(_, run)| match space {
                    Curve::Teacher => run.metrics.teacher_reference,
                    _ => run.metrics.get(*metric),
                }));
                let settings = &cell.protocol.settings;
                rows.push(SummaryRow {
                    panel: letter.into(),
                    variant: cell.label.clone(),
                    teacher: cell.teacher.clone(),
                    dimension: settings.dimension,
                    neurons: settings.neurons.into(),
                    estimator: settings.estimator,
                    space,
                    metric: *metric,
                    n: settings.n,
                    mean: values.iter().mean(),
                    sd: values.iter().std_dev(),
                    repetitions: values.len(),
                    x: Some(cell.position.1),
                });
            }
        }
        rows
    }

    /// What a reader should know of the runs. `with_remedies`, each warning has a line that says
    /// what to change. Without, one line counts them all.
    pub fn warnings(&self, with_remedies: bool) -> Vec<String> {
        let (name, all, mut lines) = (&self.sweep.name, self.runs.len(), Vec::new());
        let mut diverged = (self.runs.iter()).filter(|(_, run)| run.diverged_at.is_some());
        if let Some((cell, run)) = diverged.next() {
            let (runs, first) = (1 + diverged.count(), cell.record(run.repetition));
            lines.push(format!("{name}: {runs} run(s) diverged, and count with their best earlier checkpoint (the first is {first})"));
        }
        let mut kinds = groups(self.runs.iter().flat_map(|(_, run)| &run.warnings), |&w| w);
        kinds.sort();
        let counted = kinds.iter().map(|same| (same[0], same.len()));
        if with_remedies {
            lines.extend(counted.map(|(kind, runs)| {
                format!("{name}: {kind} in {runs} of {all} runs: {}", kind.advice())
            }));
            lines.extend(self.twins().into_iter().map(|(first, second)| {
                format!("{name}: variants {first:?} and {second:?} are the very same runs: what they differ in has no effect on these estimators, or --quick has capped it")
            }));
        } else if !kinds.is_empty() {
            let list = Vec::from_iter(counted.map(|(kind, runs)| format!("{runs} {kind}")));
            let list = list.join(", ");
            lines.push(format!(
                "{name}: of {all} runs, {list}: see {name}_runs.csv"
            ));
        }
        lines
    }

    /// The labels of each two variants that have the same runs in every cell.
    fn twins(&self) -> Vec<(&str, &str)> {
        let variants = groups(self.sweep.cells(), |&cell| &cell.label).into_iter();
        let variants = variants.map(|cells| {
            let runs = cells.iter().map(|cell| (cell.key(), cell.repetitions));
            (cells[0].label.as_str(), BTreeSet::from_iter(runs))
        });
        let alike = groups(variants, |(_, runs)| runs.clone());
        let pairs = (alike.iter()).flat_map(|all| all[1..].iter().map(|twin| (all[0].0, twin.0)));
        pairs.collect()
    }
}
