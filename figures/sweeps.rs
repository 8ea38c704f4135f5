//! The picture of a sweep, be it one of the paper's figures or an experiment of your own.

use crate::plot::curves::{self, Layout};
use crate::plot::names::{PAPER, distinct};
use crate::report::slopes::slope_rows;
use crate::runner::{
    self, Event, Experiment, FigureError, Options, Output, Picture, Summary, Sweep, Tables, Variant,
};
use crate::sec3_setting::Checked;
use crate::sec5_algorithms::{Estimator, Metric, Selection};
use crate::sec6_experiments::{PAPER_NEURONS, SummaryRow, Teacher, paper_sizes};

const QUICK_NOTE: &str =
    "Quick preset: fewer neurons, steps, sizes and repetitions than the full run";

/// Runs what is missing of an experiment, and writes `NAME.csv`, `NAME_runs.csv`, `NAME_slopes.csv`,
/// `NAME.png`, `NAME.svg` and `NAME.json`. Every setting is checked before any work. It uses as
/// many threads as the current rayon pool has.
pub fn run_experiment(
    experiment: &Experiment,
    options: &Options,
    on_event: impl Fn(Event) + Sync,
) -> Result<Summary, FigureError> {
    runner::make(&[of_experiment(experiment, options)?], options, &on_event)
}

/// The picture of an experiment of your own.
pub(crate) fn of_experiment(experiment: &Experiment, options: &Options) -> Checked<Picture> {
    let sweep = experiment.sweep(options)?;
    let title = experiment.title.as_ref().unwrap_or(&experiment.name);
    Ok(declare(experiment.name.clone(), sweep, title.clone(), None))
}

/// One of Figures 1, 2, 3, 6 and 7. Each of its panels is the paper's recipe on one teacher.
pub(super) struct SweepFigure {
    pub number: u8,
    pub subject: &'static str,
    /// The teacher, training loss and test metric of each panel, in reading order.
    pub panels: &'static [(&'static str, Estimator, Metric)],
}

impl SweepFigure {
    pub fn name(&self) -> String {
        format!("figure{}", self.number)
    }

    pub fn declare(&self, options: &Options) -> Checked<Picture> {
        let mut sweep = Sweep::default();
        for &(teacher, estimator, metric) in self.panels {
            let sizes = paper_sizes(estimator).to_vec();
            let variant = Variant::new(PAPER, Teacher::paper(teacher)?, sizes, vec![estimator]);
            sweep.add(metric, &[variant.under_paper_protocol()], options)?;
        }
        let title = format!("Figure {}: {}", self.number, self.subject);
        Ok(declare(self.name(), sweep, title, Some(self.number)))
    }
}

/// Gives a picture a sweep to train, and the three tables of one: its means, its runs and its slopes.
pub(super) fn with_curves(picture: Picture, sweep: Sweep) -> Picture {
    let [points, slopes] = ["", "_slopes"].map(|suffix| format!("{}{suffix}.csv", picture.name));
    let axis = sweep.x_axis();
    let picture = picture.table(&points, |found| Ok(found.points.clone()));
    let picture = picture.training(sweep);
    picture.table(&slopes, move |found| Ok(slope_rows(&found.runs, axis)))
}

/// `figure` is the sweep's number, if it is one of the paper's.
fn declare(name: String, sweep: Sweep, title: String, figure: Option<u8>) -> Picture {
    let cells = sweep.cells();
    // A column for each estimator, or up to three for a single one.
    let columns = match distinct(cells.iter().map(|cell| cell.protocol.settings.estimator)).len() {
        1 if sweep.0.len() == 4 => 2,
        1 => sweep.0.len().min(3),
        estimators => estimators,
    };
    let mut recipes = cells.iter().map(|cell| &cell.protocol.settings.recipe);
    let layout = Layout {
        columns,
        x_axis: sweep.x_axis(),
        selected_on_likelihood: recipes.all(|recipe| recipe.selection == Selection::Likelihood),
    };
    let stem = name.clone();
    let draw = move |tables: &Tables| {
        let rows: Vec<SummaryRow> = tables.read(&format!("{name}.csv"))?;
        // The paper's figures show its protocol as it is, so their warnings stay in the table.
        let runs = match format!("{name}_runs.csv") {
            table if figure.is_none() && tables.has(&table) => tables.read(&table)?,
            _ => Vec::new(),
        };
        let quick = match figure {
            Some(_) => rows.iter().any(|row| row.neurons != PAPER_NEURONS),
            None => tables.quick(),
        };
        // The experiment file may have been edited since, so the layout stored with the tables wins.
        let layout = tables.layout().unwrap_or_else(|| layout.fitted_to(&rows));
        let mut panels = curves::panels(&rows, &runs, layout);
        (panels.title, panels.note) = (title.clone(), quick.then_some(QUICK_NOTE));
        Output::picture(&name, panels.svg())
    };
    let command = figure.map_or("run EXPERIMENT.toml".into(), |n| format!("figure {n}"));
    let mut picture = with_curves(Picture::new(&stem, &command, draw), sweep);
    picture.layout = serde_json::json!(layout);
    picture
}
