//! A sweep: panels of cells, and the two tables that their results become.

use statrs::statistics::Statistics;

use super::{Cell, Curve, Metric, Metrics, Outcome, RunRow, Settings, SummaryRow, Work, XAxis};

/// What a command line may change about any sweep.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub seed: u64,
    pub quick: bool,
    pub repetitions: Option<usize>,
}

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

impl XAxis {
    pub(crate) fn of(self, settings: &Settings) -> usize {
        match self {
            Self::N => settings.n,
            Self::Dimension => settings.dimension,
            Self::Neurons => settings.neurons,
        }
    }
}

impl Sweep {
    /// Its cells in order of appearance, each once, though a cell may be in several panels.
    pub fn cells(&self) -> Vec<&Cell> {
        let mut cells: Vec<&Cell> = Vec::new();
        for cell in self.panels.iter().flat_map(|panel| &panel.cells) {
            let same = |seen: &&Cell| {
                (&seen.label, &seen.target.name, &seen.settings)
                    == (&cell.label, &cell.target.name, &cell.settings)
            };
            if !cells.iter().any(same) {
                cells.push(cell);
            }
        }
        cells
    }

    pub fn run_rows(&self, work: &Work) -> Vec<RunRow> {
        let mut rows = Vec::new();
        for cell in self.cells() {
            let Settings {
                dimension,
                neurons,
                estimator,
                space,
                n,
                ..
            } = cell.settings;
            rows.extend(work.results(cell).map(|(outcome, record)| RunRow {
                variant: cell.label.clone(),
                teacher: cell.target.name.clone(),
                dimension,
                neurons,
                estimator,
                space,
                n,
                repetition: outcome.repetition,
                step_size: outcome.step_size,
                lambda: outcome.lambda,
                stopped_at: outcome.stopped_at,
                diverged: outcome.diverged_at.is_some(),
                kl: outcome.metrics.kl,
                ksd: outcome.metrics.ksd,
                f1sd: outcome.metrics.f1sd,
                record,
            }));
        }
        rows
    }

    pub fn summary_rows(&self, work: &Work) -> Vec<SummaryRow> {
        let mut rows = Vec::new();
        for (letter, panel) in ('a'..).zip(&self.panels) {
            let point = |cell: &Cell, space: Curve, value: &dyn Fn(&Metrics) -> Option<f64>| {
                let values: Vec<f64> = work
                    .results(cell)
                    .filter_map(|(outcome, _)| value(&outcome.metrics))
                    .collect();
                SummaryRow {
                    panel: letter.into(),
                    variant: cell.label.clone(),
                    teacher: cell.target.name.clone(),
                    dimension: cell.settings.dimension,
                    neurons: cell.settings.neurons,
                    estimator: cell.settings.estimator,
                    space,
                    metric: panel.metric,
                    n: cell.settings.n,
                    mean: values.iter().mean(),
                    sd: if values.len() > 1 {
                        values.iter().std_dev()
                    } else {
                        0.0
                    },
                    repetitions: values.len(),
                }
            };
            let mut references = Vec::new();
            let mut places = Vec::new();
            for cell in &panel.cells {
                rows.push(point(cell, cell.settings.space.into(), &|metrics| {
                    metrics.get(panel.metric)
                }));
                let place = (&cell.label, self.x_axis.of(&cell.settings));
                if panel.metric != Metric::Kl && !places.contains(&place) {
                    places.push(place);
                    references.push(point(cell, Curve::Teacher, &|metrics| {
                        metrics.teacher_reference
                    }));
                }
            }
            rows.append(&mut references);
        }
        rows
    }

    /// What a reader of the results should know: runs that diverged, and KL values to distrust.
    pub fn warnings(&self, work: &Work) -> Vec<String> {
        let count = |flagged: fn(&Outcome) -> bool| {
            let cells = self.cells();
            let mut records = cells
                .iter()
                .flat_map(|cell| work.results(cell))
                .filter(|(outcome, _)| flagged(outcome));
            records
                .next()
                .map(|(_, first)| (1 + records.count(), first))
        };
        let name = &self.name;
        let diverged = count(|outcome| outcome.diverged_at.is_some()).map(|(runs, first)| {
            format!("{name}: {runs} run(s) diverged, and count with their best earlier checkpoint (the first is {first})")
        });
        let doubtful = count(|outcome| outcome.metrics.kl_is_doubtful()).map(|(runs, first)| {
            format!(
                "{name}: in {runs} run(s) the KL rests on fewer than {} effective points, since the teacher or the model is \
                 very concentrated: do not trust it (the first is {first})",
                Metrics::FEW_POINTS
            )
        });
        diverged.into_iter().chain(doubtful).collect()
    }
}
