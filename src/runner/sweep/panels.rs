//! A sweep: panels of cells, and the two tables that their results become.

use std::collections::BTreeSet;

use statrs::statistics::Statistics;

use super::cell::Cell;
use crate::compute::threads::run_jobs;
use crate::files::FileError;
use crate::plot::names::groups;
use crate::runner::store::Store;
use crate::sec5_algorithms::Metric;
use crate::sec6_experiments::{Curve, Outcome, RunRow, SummaryRow, XAxis};

/// One plot: a metric of some cells.
pub(crate) struct Panel {
    pub metric: Metric,
    pub cells: Vec<Cell>,
}

/// A figure or an experiment, ready to run.
#[derive(Default)]
pub(crate) struct Sweep(pub Vec<Panel>);

/// A run, with its cell.
type Run<'a> = (&'a Cell, Outcome);

/// What tells the cells of a sweep apart.
fn identity(cell: &Cell) -> impl PartialEq {
    let settings = &cell.protocol.settings;
    (cell.position, &cell.label, &cell.teacher, settings)
}

impl Sweep {
    /// Its cells in order of appearance. A cell that is in several panels is listed once.
    pub fn cells(&self) -> Vec<&Cell> {
        let all = self.0.iter().flat_map(|panel| &panel.cells);
        let copies = groups(all, |&cell| identity(cell));
        copies.into_iter().map(|copies| copies[0]).collect()
    }

    /// What its curves run along.
    pub fn x_axis(&self) -> XAxis {
        self.0[0].cells[0].position.0
    }

    /// The rows of `NAME_runs.csv` and of `NAME.csv`, from the records of all its runs. The user is
    /// told of their warnings.
    pub fn rows(
        &self,
        name: &str,
        store: Store,
        with_remedies: bool,
    ) -> Result<(Vec<RunRow>, Vec<SummaryRow>), FileError> {
        let cells = self.cells().into_iter();
        let runs = cells.flat_map(|cell| (0..cell.repetitions).map(move |index| (cell, index)));
        let runs = run_jobs(&Vec::from_iter(runs), |&(cell, index)| {
            cell.outcome(index, store).map(|outcome| (cell, outcome))
        })?;
        let rows = Vec::from_iter(runs.iter().map(run_row));
        for warning in warnings(name, &rows, with_remedies) {
            store.warn(format!("{name}: {warning}"));
        }
        Ok((rows, self.summary_rows(&runs)))
    }

    /// The rows of `NAME.csv`. A panel of a method's own metric also has the teacher's own value
    /// of it, which the spaces share.
    fn summary_rows(&self, runs: &[Run]) -> Vec<SummaryRow> {
        let mut rows = Vec::new();
        for (letter, Panel { metric, cells }) in ('a'..).zip(&self.0) {
            let trained = (cells.iter()).map(|cell| (cell, cell.protocol.settings.space.into()));
            let shared = groups(cells, |&cell| (&cell.label, cell.position)).into_iter();
            let teachers = shared.map(|spaces| (spaces[0], Curve::Teacher));
            let has_line = !metric.is_main() && cells[0].metric() == Metric::Kl;
            for (cell, space) in trained.chain(teachers.filter(|_| has_line)) {
                let own = runs.iter().filter(|run| identity(run.0) == identity(cell));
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
}

/// What is doubtful in the runs. `with_remedies`, each kind of warning has a line that says what to
/// change. Without, one line counts them all.
fn warnings(name: &str, runs: &[RunRow], with_remedies: bool) -> Vec<String> {
    let (mut lines, all) = (Vec::new(), runs.len());
    let diverged = Vec::from_iter(runs.iter().filter(|run| run.diverged));
    if let (count, Some(RunRow { record, .. })) = (diverged.len(), diverged.first()) {
        lines.push(format!(
            "{count} run(s) diverged, and count with their best earlier checkpoint (the first is {record})"
        ));
    }
    let mut kinds = groups(runs.iter().flat_map(|run| &run.warnings), |&kind| kind);
    kinds.sort();
    let counted = kinds.iter().map(|same| (same[0], same.len()));
    if with_remedies {
        for (kind, count) in counted {
            let advice = kind.advice();
            lines.push(format!("{kind} in {count} of {all} runs: {advice}"));
        }
        for (first, second) in twins(runs) {
            lines.push(format!(
                "variants {first:?} and {second:?} are the very same runs: what they differ in has no effect on these estimators, or --quick has capped it"
            ));
        }
    } else if !kinds.is_empty() {
        let list = Vec::from_iter(counted.map(|(kind, n)| format!("{n} {kind}"))).join(", ");
        lines.push(format!("of {all} runs, {list}: see {name}_runs.csv"));
    }
    lines
}

/// The labels of each two variants that have all their records in common.
fn twins(runs: &[RunRow]) -> Vec<(&str, &str)> {
    let variants = groups(runs, |&run| &run.variant).into_iter().map(|own| {
        let records = BTreeSet::from_iter(own.iter().map(|run| &run.record));
        (own[0].variant.as_str(), records)
    });
    let variants = Vec::from_iter(variants);
    let alike = groups(variants.iter(), |&(_, records)| records);
    let pairs = (alike.iter()).flat_map(|all| all[1..].iter().map(|twin| (all[0].0, twin.0)));
    pairs.collect()
}

fn run_row((cell, outcome): &Run) -> RunRow {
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
        nll: outcome.metrics.nll,
        x: Some(cell.position.1),
    }
}
