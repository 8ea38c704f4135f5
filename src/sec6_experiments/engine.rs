//! The sweep engine: find what is already on disk, tune each cell, then train its repetitions.
//!
//! A run depends on its settings alone and is saved the moment it ends. So the work can be
//! interrupted, shared out among machines or even done twice, and the results are the same bytes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::cell::Draw;
use super::metrics::Examiner;
use super::record::{self, Repetition};
use super::trainer::Samples;
use super::tuning::{Attempt, Tuning};
use super::{Cell, ExperimentError, Outcome, Solver};
use crate::compute::threads::run_jobs;
use crate::files::{FileError, ModelFile, prepare_folder};
use crate::sec5_algorithms::Ending;

/// News from a running sweep. It may come from any thread.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Training begins, with this much work to do, in arbitrary units.
    Planned(u64),
    /// This much more of that work is done.
    Advanced(u64),
    /// Something that the user should know.
    Warning(String),
}

/// The `index`-th of `count` shares of the cells, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

/// The cells of one or more sweeps, each once and the costliest first, with what is known of them.
pub(crate) struct Work {
    out: PathBuf,
    cells: Vec<CellWork>,
}

pub(crate) struct CellWork {
    pub cell: Cell,
    folder: String,
    tuning: Tuning,
    outcomes: Vec<Option<Outcome>>,
}

impl CellWork {
    /// The runs of this cell, those of tuning included.
    pub fn runs(&self) -> usize {
        self.cell.settings.recipe.grid().len() + self.cell.repetitions
    }

    /// The runs that are still to do.
    pub fn missing(&self) -> usize {
        self.missing_trials()
            + self
                .outcomes
                .iter()
                .filter(|outcome| outcome.is_none())
                .count()
    }

    fn missing_trials(&self) -> usize {
        // Once every repetition is in, nothing needs the tuning any more.
        match self.outcomes.contains(&None) {
            true => self.cell.settings.recipe.grid().len() - self.tuning.trials.len(),
            false => 0,
        }
    }

    /// The work of one run, in millions of multiply-adds.
    fn units(&self) -> u64 {
        (self.cell.settings.cost() / 1e6).ceil() as u64
    }
}

impl Work {
    /// Reads what `out` holds of these cells. A damaged file is reported, and counts as missing.
    pub fn survey<'a>(
        cells: impl IntoIterator<Item = &'a Cell>,
        out: &Path,
        shard: Option<Shard>,
        report: &(dyn Fn(Event) + Sync),
    ) -> Result<Self, FileError> {
        let mut distinct = BTreeMap::<String, &Cell>::new();
        for cell in cells {
            let kept = distinct.entry(cell.settings.folder()).or_insert(cell);
            if cell.repetitions > kept.repetitions {
                *kept = cell;
            }
        }
        let mut cells: Vec<_> = distinct.into_iter().collect();
        let cost = |cell: &Cell| {
            cell.settings.cost() * (cell.settings.recipe.grid().len() + cell.repetitions) as f64
        };
        cells.sort_by(|(_, a), (_, b)| cost(b).total_cmp(&cost(a)));
        if let Some(shard) = shard {
            // Each cell goes to the share with least work so far. Every shard works out the same split.
            let mut loads = vec![0.0f64; shard.count.min(cells.len())];
            cells.retain(|(_, cell)| {
                let lightest = (0..loads.len())
                    .min_by(|&a, &b| loads[a].total_cmp(&loads[b]))
                    .unwrap_or(0);
                loads[lightest] += cost(cell);
                lightest + 1 == shard.index
            });
        }
        let cells = run_jobs(&cells, |(folder, cell)| {
            let (path, settings) = (out.join(folder), &cell.settings);
            let tuning = unless_damaged(record::load(&path.join(TUNING), settings), report)?;
            let outcome = |index| {
                let path = path.join(record_name(index));
                let stored =
                    record::load::<_, Repetition>(&path, settings).and_then(
                        |stored| match stored {
                            Some(stored) if stored.outcome.repetition != index => {
                                Err(FileError::invalid(&path, "it holds another repetition"))
                            }
                            stored => Ok(stored.map(|stored| stored.outcome)),
                        },
                    );
                unless_damaged(stored, report)
            };
            let outcomes = (0..cell.repetitions)
                .map(outcome)
                .collect::<Result<_, _>>()?;
            Ok(CellWork {
                cell: (*cell).clone(),
                folder: folder.clone(),
                tuning: tuning.unwrap_or_default(),
                outcomes,
            })
        })?;
        Ok(Self {
            out: out.into(),
            cells,
        })
    }

    pub fn cells(&self) -> &[CellWork] {
        &self.cells
    }

    /// The runs that are still to do, and all runs.
    pub fn missing_and_total(&self) -> (usize, usize) {
        let total = |count: fn(&CellWork) -> usize| self.cells.iter().map(count).sum();
        (total(CellWork::missing), total(CellWork::runs))
    }

    /// A cell's finished repetitions, each with the path of its record under the output folder.
    pub fn results<'a>(&'a self, cell: &'a Cell) -> impl Iterator<Item = (&'a Outcome, String)> {
        let same = self
            .cells
            .iter()
            .filter(|work| work.cell.settings == cell.settings);
        same.flat_map(|work| {
            let outcomes = work.outcomes.iter().take(cell.repetitions).flatten();
            outcomes.map(|outcome| {
                (
                    outcome,
                    format!("{}/{}", work.folder, record_name(outcome.repetition)),
                )
            })
        })
    }

    /// Does every missing run.
    pub fn complete(&mut self, report: &(dyn Fn(Event) + Sync)) -> Result<(), ExperimentError> {
        for work in self.cells.iter().filter(|work| work.missing() > 0) {
            prepare_folder(&self.out.join(&work.folder))?;
        }
        report(Event::Planned(
            self.cells
                .iter()
                .map(|work| work.missing() as u64 * work.units())
                .sum(),
        ));

        let untuned: Vec<usize> = (0..self.cells.len())
            .filter(|&cell| self.cells[cell].missing_trials() > 0)
            .collect();
        let tunings = run_jobs(&untuned, |&cell| self.tune(&self.cells[cell], report))?;
        for (cell, tuning) in untuned.into_iter().zip(tunings) {
            self.cells[cell].tuning = tuning;
        }

        let mut runs = Vec::new();
        for (cell, work) in self.cells.iter().enumerate() {
            runs.extend(
                (0..work.outcomes.len())
                    .filter(|&index| work.outcomes[index].is_none())
                    .map(|index| (cell, index)),
            );
        }
        let examiner = Examiner::default();
        let outcomes = run_jobs(&runs, |&(cell, index)| {
            let outcome = self.repeat(&self.cells[cell], index, &examiner);
            report(Event::Advanced(self.cells[cell].units()));
            outcome
        })?;
        for ((cell, index), outcome) in runs.into_iter().zip(outcomes) {
            self.cells[cell].outcomes[index] = Some(outcome);
        }
        Ok(())
    }

    /// Tries the rest of a cell's grid, all on one draw of data.
    fn tune(
        &self,
        work: &CellWork,
        report: &(dyn Fn(Event) + Sync),
    ) -> Result<Tuning, ExperimentError> {
        let Cell {
            settings, target, ..
        } = &work.cell;
        let samples = Samples::draw(settings, &*target.energy, Draw::Tuning)?;
        let mut train = samples.trainer();
        let mut tuning = work.tuning.clone();
        for (index, point) in settings.recipe.grid().into_iter().enumerate() {
            let attempt = tuning.attempt(&settings.recipe, point);
            if index < tuning.trials.len() {
                if settings.recipe.solver == Solver::Newton {
                    // The path must be retraced for the later solves to start where they would have.
                    train(attempt);
                }
                continue;
            }
            tuning.add(&settings.recipe, point, &train(attempt));
            record::save(&self.out.join(&work.folder).join(TUNING), settings, &tuning)?;
            report(Event::Advanced(work.units()));
        }
        Ok(tuning)
    }

    /// Trains one repetition at the tuned grid point, tests it and saves it.
    fn repeat(
        &self,
        work: &CellWork,
        repetition: usize,
        examiner: &Examiner,
    ) -> Result<Outcome, ExperimentError> {
        let Cell {
            settings, target, ..
        } = &work.cell;
        let best = work.tuning.best();
        let Attempt {
            step_size, lambda, ..
        } = best;
        let mut trained =
            Samples::draw(settings, &*target.energy, Draw::Repetition(repetition))?.trainer()(best);
        record::shorten(&mut trained.network);
        let stored = Repetition {
            outcome: Outcome {
                repetition,
                step_size,
                lambda,
                stopped_at: trained.stopped_at,
                diverged_at: match trained.ending {
                    Ending::Diverged(step) => Some(step),
                    _ => None,
                },
                metrics: examiner.measure(
                    settings,
                    repetition,
                    &*target.energy,
                    &trained.network,
                )?,
            },
            teacher: target.network.as_ref().map(ModelFile::from),
            model: ModelFile::from(&trained.network),
        };
        record::save(
            &self.out.join(&work.folder).join(record_name(repetition)),
            settings,
            &stored,
        )?;
        Ok(stored.outcome)
    }
}

const TUNING: &str = "tuning.json";

fn record_name(repetition: usize) -> String {
    format!("{repetition}.json")
}

/// Turns damage into a warning. A later release's file is not damaged, and must not be replaced.
pub(super) fn unless_damaged<T>(
    loaded: Result<Option<T>, FileError>,
    report: &(dyn Fn(Event) + Sync),
) -> Result<Option<T>, FileError> {
    match loaded {
        Err(error) if !matches!(error, FileError::Newer { .. }) => {
            report(Event::Warning(format!(
                "a damaged record will be recomputed: {error}"
            )));
            Ok(None)
        }
        loaded => loaded,
    }
}
