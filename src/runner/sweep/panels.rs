//! A sweep: panels of cells, and the two tables that their results become.

use std::collections::BTreeSet;

use statrs::statistics::Statistics;

use super::cell::Cell;
use crate::compute::threads::run_jobs;
use crate::files::FileError;
use crate::plot::names::distinct;
use crate::runner::store::Store;
use crate::runner::task::Task;
use crate::sec5_algorithms::Metric;
use crate::sec6_experiments::{Curve, Metrics, Outcome, RunRow, SummaryRow, XAxis};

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
    cells: Vec<(&'a Cell, Vec<Outcome>)>,
}

fn same(a: &Cell, b: &Cell) -> bool {
    (&a.label, &a.teacher, &a.protocol.settings) == (&b.label, &b.teacher, &b.protocol.settings)
}

impl Sweep {
    /// Its cells in order of appearance, each once, though a cell may be in several panels.
    pub fn cells(&self) -> Vec<&Cell> {
        let mut cells: Vec<&Cell> = Vec::new();
        for cell in self.panels.iter().flat_map(|panel| &panel.cells) {
            if !cells.iter().any(|seen| same(seen, cell)) {
                cells.push(cell);
            }
        }
        cells
    }

    /// The labels of variants that repeat an earlier one in every cell, each after that one's.
    fn twins(&self) -> Vec<(&str, &str)> {
        let cells = self.cells();
        let runs_of = |label: &str| {
            let own = cells.iter().filter(|cell| cell.label == label);
            BTreeSet::from_iter(own.map(|cell| (cell.key(), cell.repetitions)))
        };
        let labels = distinct(cells.iter().map(|cell| cell.label.as_str()));
        let variants = Vec::from_iter(labels.into_iter().map(|label| (label, runs_of(label))));
        let twin = |(label, runs): &(_, _)| {
            let first = variants.iter().find(|other| other.1 == *runs)?.0;
            (first != *label).then_some((first, *label))
        };
        variants.iter().filter_map(twin).collect()
    }

    pub fn tasks(&self) -> Vec<&dyn Task> {
        self.cells().into_iter().map(|cell| cell as _).collect()
    }

    pub fn results(&self, store: Store) -> Result<Results<'_>, FileError> {
        let cells = run_jobs(&self.cells(), |&cell| {
            cell.outcomes(store).map(|all| (cell, all))
        })?;
        Ok(Results { sweep: self, cells })
    }
}

impl Results<'_> {
    fn runs(&self) -> impl Iterator<Item = (&Cell, &Outcome)> {
        self.cells
            .iter()
            .flat_map(|(cell, outcomes)| outcomes.iter().map(|outcome| (*cell, outcome)))
    }

    pub fn run_rows(&self) -> Vec<RunRow> {
        let row = |(cell, outcome): (&Cell, &Outcome)| {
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
            }
        };
        self.runs().map(row).collect()
    }

    pub fn summary_rows(&self) -> Vec<SummaryRow> {
        let mut rows = Vec::new();
        for (letter, panel) in ('a'..).zip(&self.sweep.panels) {
            let point = |cell: &Cell, space: Curve, value: &dyn Fn(&Metrics) -> Option<f64>| {
                let own = self.cells.iter().filter(|(known, _)| same(known, cell));
                let outcomes = own.flat_map(|(_, outcomes)| outcomes);
                let values: Vec<f64> = outcomes.filter_map(|run| value(&run.metrics)).collect();
                let settings = &cell.protocol.settings;
                SummaryRow {
                    panel: letter.into(),
                    variant: cell.label.clone(),
                    teacher: cell.teacher.clone(),
                    dimension: settings.dimension,
                    neurons: settings.neurons.into(),
                    estimator: settings.estimator,
                    space,
                    metric: panel.metric,
                    n: settings.n,
                    mean: values.iter().mean(),
                    sd: values.iter().std_dev(),
                    repetitions: values.len(),
                }
            };
            let (mut references, mut places) = (Vec::new(), Vec::new());
            for cell in &panel.cells {
                let settings = &cell.protocol.settings;
                rows.push(point(cell, settings.space.into(), &|all| {
                    all.get(panel.metric)
                }));
                let place = (&cell.label, self.sweep.x_axis.of(settings));
                if panel.metric != Metric::Kl && !places.contains(&place) {
                    places.push(place);
                    references.push(point(cell, Curve::Teacher, &|all| all.teacher_reference));
                }
            }
            rows.append(&mut references);
        }
        rows
    }

    /// What a reader should know of the runs: a line for divergence, and one for each warning,
    /// with its remedy. Where the settings are the paper's, one line names the warnings.
    pub fn warnings(&self, with_remedies: bool) -> Vec<String> {
        let (name, all) = (&self.sweep.name, self.runs().count());
        let count = |flagged: &dyn Fn(&Outcome) -> bool| {
            let mut runs = self.runs().filter(|(_, outcome)| flagged(outcome));
            let (cell, first) = runs.next()?;
            Some((1 + runs.count(), cell.record(first.repetition)))
        };
        let mut lines = Vec::from_iter(count(&|run| run.diverged_at.is_some()).map(|(runs, first)| {
            format!("{name}: {runs} run(s) diverged, and count with their best earlier checkpoint (the first is {first})")
        }));
        let kinds = BTreeSet::from_iter(self.runs().flat_map(|(_, run)| &run.warnings));
        let counted = kinds
            .into_iter()
            .filter_map(|kind| Some((kind, count(&|run| run.warnings.contains(kind))?.0)));
        if with_remedies {
            lines.extend(counted.map(|(kind, runs)| {
                format!("{name}: {kind} in {runs} of {all} runs: {}", kind.advice())
            }));
            lines.extend(self.sweep.twins().into_iter().map(|(first, second)| {
                format!("{name}: variants {first:?} and {second:?} are the very same runs: what they differ in has no effect on these estimators, or --quick has capped it")
            }));
        } else if let Some(list) = counted
            .map(|(kind, runs)| format!("{runs} {kind}"))
            .reduce(|a, b| format!("{a}, {b}"))
        {
            lines.push(format!(
                "{name}: of {all} runs, {list}: see {name}_runs.csv"
            ));
        }
        lines
    }
}
