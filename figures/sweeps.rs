//! The picture of a sweep, be it one of the paper's figures or an experiment of your own.

use crate::plot::curves;
use crate::plot::names::distinct;
use crate::report::slopes::{SlopeRow, slope_rows};
use crate::runner::sweep::Sweep;
use crate::runner::{
    self, Event, Experiment, FigureError, Options, Output, Picture, Store, Summary, Table, Tables,
    Task,
};
use crate::sec3_setting::SettingError;
use crate::sec5_algorithms::Selection;
use crate::sec6_experiments::{Curve, PAPER_NEURONS, RunRow, SummaryRow, XAxis};

/// What a picture of the quick preset says of itself.
const QUICK_NOTE: &str =
    "Quick preset: fewer neurons, steps, sizes and repetitions than the full run";

/// Runs what is missing of an experiment, and writes `NAME.csv`, `NAME_runs.csv`, `NAME_slopes.csv`, `NAME.png`,
/// `NAME.svg` and `NAME.json`. Every setting is checked before any work. It uses as many threads
/// as the current rayon pool has.
pub fn run_experiment(
    experiment: &Experiment,
    options: &Options,
    on_event: impl Fn(Event) + Sync,
) -> Result<Summary, FigureError> {
    let picture = SweepPicture::of_experiment(experiment, options)?;
    runner::make(&[&picture], options, &on_event)
}

/// A sweep, and how it is laid out.
pub(crate) struct SweepPicture {
    pub sweep: Sweep,
    pub title: String,
    pub columns: usize,
    /// Its number, if it is one of the paper's.
    pub figure: Option<u8>,
}

/// What the picture of a sweep says that its tables do not.
#[derive(serde::Serialize, serde::Deserialize)]
struct StoredLayout {
    columns: usize,
    x_axis: XAxis,
    selected_on_likelihood: bool,
}

impl StoredLayout {
    /// For tables stored without a layout: with an axis along which no curve has two points at one x.
    fn fitted_to(self, rows: &[SummaryRow]) -> Self {
        let fits = |axis: &XAxis| {
            let places = rows
                .iter()
                .map(|row| (&row.panel, &row.variant, row.space, row.x(*axis)));
            distinct(places).len() == rows.len()
        };
        let axes = [self.x_axis, XAxis::N, XAxis::Dimension, XAxis::Neurons];
        let x_axis = axes.into_iter().find(fits).unwrap_or(self.x_axis);
        Self { x_axis, ..self }
    }
}

impl SweepPicture {
    pub fn of_experiment(experiment: &Experiment, options: &Options) -> Result<Self, SettingError> {
        let sweep = experiment.sweep(options)?;
        let estimators = sweep
            .cells()
            .into_iter()
            .map(|cell| cell.protocol.settings.estimator);
        let columns = match distinct(estimators).len() {
            1 if sweep.panels.len() == 4 => 2,
            1 => sweep.panels.len().min(3),
            estimators => estimators,
        };
        Ok(Self {
            sweep,
            title: experiment.name.clone(),
            columns,
            figure: None,
        })
    }

    /// The points that have a run with a warning, and that warning. The paper's own figures show
    /// its protocol as it is, and carry theirs in the table alone.
    fn flagged(
        &self,
        rows: &[SummaryRow],
        tables: &Tables,
    ) -> Result<Vec<(usize, String)>, FigureError> {
        let table = format!("{}_runs.csv", self.name());
        if self.figure.is_some() || !tables.has(&table) {
            return Ok(Vec::new());
        }
        let mut flagged = Vec::new();
        for run in tables
            .read::<RunRow>(&table)?
            .iter()
            .filter(|run| !run.warnings.is_empty())
        {
            let place = (
                run.n,
                run.dimension,
                run.neurons,
                run.estimator,
                Curve::from(run.space),
                &run.variant,
                &run.teacher,
            );
            for (index, row) in rows.iter().enumerate() {
                if (
                    row.n,
                    row.dimension,
                    row.neurons,
                    row.estimator,
                    row.space,
                    &row.variant,
                    &row.teacher,
                ) == place
                {
                    flagged.extend(
                        run.warnings
                            .iter()
                            .map(|warning| (index, warning.to_string())),
                    );
                }
            }
        }
        flagged.sort();
        flagged.dedup();
        Ok(flagged)
    }

    fn own_layout(&self) -> StoredLayout {
        let cells = self.sweep.cells();
        let mut recipes = cells.iter().map(|cell| &cell.protocol.settings.recipe);
        StoredLayout {
            columns: self.columns,
            x_axis: self.sweep.x_axis,
            selected_on_likelihood: recipes.all(|recipe| recipe.selection == Selection::Likelihood),
        }
    }
}

impl Picture for SweepPicture {
    fn name(&self) -> String {
        self.sweep.name.clone()
    }

    fn command(&self) -> String {
        self.figure.map_or("run EXPERIMENT.toml".into(), |number| {
            format!("figure {number}")
        })
    }

    fn tasks(&self) -> Vec<&dyn Task> {
        self.sweep.tasks()
    }

    fn tables(&self) -> Vec<Table> {
        let name = self.name();
        vec![
            Table::of::<SummaryRow>(format!("{name}.csv")),
            Table::of::<RunRow>(format!("{name}_runs.csv")),
            Table::of::<SlopeRow>(format!("{name}_slopes.csv")),
        ]
    }

    fn layout(&self) -> serde_json::Value {
        serde_json::json!(self.own_layout())
    }

    fn tabulate(&self, store: Store) -> Result<Vec<Output>, FigureError> {
        let (name, results) = (self.name(), self.sweep.results(store)?);
        results
            .warnings(self.figure.is_none())
            .into_iter()
            .for_each(|warning| store.warn(warning));
        let runs = results.run_rows();
        Ok(vec![
            Output::table(format!("{name}.csv"), results.summary_rows()),
            Output::table(format!("{name}_runs.csv"), runs.clone()),
            Output::table(format!("{name}_slopes.csv"), slope_rows(&runs)),
        ])
    }

    fn draw(&self, tables: &Tables) -> Result<Vec<Output>, FigureError> {
        let rows: Vec<SummaryRow> = tables.read(&format!("{}.csv", self.name()))?;
        let quick = match self.figure {
            Some(_) => rows.iter().any(|row| row.neurons != PAPER_NEURONS),
            None => tables.quick(),
        };
        // The experiment file may have been edited since the tables were made.
        let stored = tables
            .layout()
            .unwrap_or_else(|| self.own_layout().fitted_to(&rows));
        let layout = curves::Layout {
            title: self.title.clone(),
            note: quick.then(|| QUICK_NOTE.into()),
            columns: stored.columns.clamp(1, rows.len()),
            x_axis: stored.x_axis,
            flagged: self.flagged(&rows, tables)?,
            selected_on_likelihood: stored.selected_on_likelihood,
        };
        Output::picture(&self.name(), curves::render(&rows, &layout))
    }
}
