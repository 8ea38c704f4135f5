//! From a sweep to its files: run the engine, write the two tables, and draw from one of them.

use std::path::PathBuf;
use std::time::Instant;

use super::draw::{self, curves};
use super::names::distinct;
use super::{FigureError, Options, provenance};
use crate::files::{prepare_folder, read_table, write_table};
use crate::sec6_experiments::{
    Event, Experiment, ExperimentError, PAPER_NEURONS, Selection, SummaryRow, Sweep, Work,
};

/// What a picture of the quick preset says of itself.
const QUICK_NOTE: &str =
    "Quick preset: fewer neurons, steps, sizes and repetitions than the full run";

/// What a sweep gave.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The plotted points, as in `NAME.csv`.
    pub rows: Vec<SummaryRow>,
    /// The runs that the sweep consists of, those of tuning included.
    pub runs: usize,
    /// Those among them that were trained now, rather than found on disk.
    pub trained: usize,
    /// The tables and pictures written.
    pub written: Vec<PathBuf>,
}

/// Runs what is missing of an experiment, and writes `NAME.csv`, `NAME_runs.csv`, `NAME.png`,
/// `NAME.svg` and `NAME.json`. Every setting is checked before any work. It uses as many threads
/// as the current rayon pool has.
pub fn run_experiment(
    experiment: &Experiment,
    options: &Options,
    on_event: impl Fn(Event) + Sync,
) -> Result<Summary, FigureError> {
    make(
        &[Picture::of_experiment(experiment, options)?],
        options,
        &on_event,
    )
}

/// A sweep, and how it is laid out.
pub(crate) struct Picture {
    pub sweep: Sweep,
    pub title: String,
    pub columns: usize,
    /// Its number, if it is one of the paper's.
    pub figure: Option<u8>,
}

impl Picture {
    pub fn of_experiment(
        experiment: &Experiment,
        options: &Options,
    ) -> Result<Self, ExperimentError> {
        let sweep = experiment.sweep(options.scale())?;
        let columns = match distinct(sweep.cells().iter().map(|cell| cell.settings.estimator)).len()
        {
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

    fn path(&self, options: &Options, ending: &str) -> PathBuf {
        options.out.join(format!("{}{ending}", self.sweep.name))
    }

    /// Draws the picture from its CSV.
    pub fn redraw(&self, options: &Options) -> Result<Vec<PathBuf>, FigureError> {
        let path = self.path(options, ".csv");
        if !path.exists() {
            return Err(FigureError::Missing {
                path,
                command: options.command_for(self.figure),
            });
        }
        let rows: Vec<SummaryRow> = read_table(&path)?;
        let quick = match self.figure {
            Some(_) => rows.iter().any(|row| row.neurons != PAPER_NEURONS),
            None => provenance::was_quick(&self.sweep.name, options).unwrap_or(options.quick),
        };
        let layout = curves::Layout {
            title: self.title.clone(),
            note: quick.then(|| QUICK_NOTE.into()),
            columns: self.columns,
            x_axis: self.sweep.x_axis,
            stopped_on_likelihood: self
                .sweep
                .cells()
                .iter()
                .all(|cell| cell.settings.recipe.selection == Selection::Likelihood),
        };
        draw::save(
            &curves::render(&rows, &layout)?,
            &self.path(options, ".png"),
        )
    }
}

/// What the output folder holds of these pictures' cells, or of the shard's share of them.
pub(crate) fn survey(
    pictures: &[Picture],
    options: &Options,
    report: &(dyn Fn(Event) + Sync),
) -> Result<Work, FigureError> {
    let cells = pictures.iter().flat_map(|picture| picture.sweep.cells());
    Ok(Work::survey(cells, &options.out, options.shard, report)?)
}

/// Computes the pictures' cells, a shared one once. Unless this is a shard, it then writes their files.
pub(crate) fn make(
    pictures: &[Picture],
    options: &Options,
    report: &(dyn Fn(Event) + Sync),
) -> Result<Summary, FigureError> {
    let started = Instant::now();
    prepare_folder(&options.out)?;
    let mut work = survey(pictures, options, report)?;
    let (trained, runs) = work.missing_and_total();
    let mut summary = Summary {
        runs,
        trained,
        ..Summary::default()
    };
    work.complete(report)?;
    for picture in pictures {
        picture
            .sweep
            .warnings(&work)
            .into_iter()
            .map(Event::Warning)
            .for_each(report);
        if options.shard.is_some() {
            continue;
        }
        let mut rows = picture.sweep.summary_rows(&work);
        let tables = [
            picture.path(options, ".csv"),
            picture.path(options, "_runs.csv"),
        ];
        write_table(&tables[0], &rows)?;
        write_table(&tables[1], picture.sweep.run_rows(&work))?;
        summary.rows.append(&mut rows);
        summary.written.extend(tables);
        summary.written.push(provenance::write(
            &picture.sweep.name,
            options,
            started,
            trained,
            runs,
        )?);
        summary.written.extend(picture.redraw(options)?);
    }
    Ok(summary)
}
