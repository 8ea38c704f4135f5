//! Figures 4 and 5 as a command: the runs that they share, and the table of them for the report.
//!
//! The pictures show the first repetition. The others differ only in their random start, and are
//! trained for the report's intervals: by `figure all`, or when repetitions are asked for.

use std::path::PathBuf;
use std::time::Instant;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::figure5::Decay;
use super::{FigureError, Options, Summary, figure4, figure5, provenance};
use crate::compute::threads::run_jobs;
use crate::files::{FileError, prepare_folder, read_table, write_table};
use crate::sec6_experiments::Event;
use crate::sec6_experiments::planted::{Record, Settings};

/// The table with a row for each repetition.
pub(super) const SEEDS_TABLE: &str = "figure4_seeds.csv";
/// The repetitions that the report asks for, and those of the quick preset.
pub(super) const SEEDS: usize = 10;
const QUICK_SEEDS: usize = 3;
const QUICK_NOTE: &str = "Quick preset: fewer steps and quadrature points than the full run";

/// A row of [`SEEDS_TABLE`]: how one run ended, and how its KL fell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SeedRow {
    pub repetition: usize,
    pub steps: usize,
    pub diverged: bool,
    pub kl: f64,
    pub total_variation: f64,
    pub energy_offset: f64,
    pub share_off_teacher: f64,
    pub share_positive: f64,
    pub slope: f64,
    pub power_law_residual: f64,
    pub exponential_residual: f64,
    pub record: String,
}

/// Figure 4, Figure 5 or both, with their options.
pub(crate) struct Planted<'a> {
    numbers: Vec<u8>,
    options: &'a Options,
}

impl<'a> Planted<'a> {
    /// Those of the two figures that are among `numbers`, if any.
    pub fn of_figures(numbers: &[u8], options: &'a Options) -> Option<Self> {
        let numbers: Vec<u8> = [4, 5].into_iter().filter(|n| numbers.contains(n)).collect();
        (!numbers.is_empty()).then_some(Self { numbers, options })
    }

    /// How many runs are still to do, and how many there are.
    pub fn missing_and_total(
        &self,
        report: &(dyn Fn(Event) + Sync),
    ) -> Result<(usize, usize), FigureError> {
        Ok(count(&self.survey(report)?))
    }

    /// Trains what is missing. Unless this is a shard, it then writes the tables and pictures.
    pub fn make(&self, report: &(dyn Fn(Event) + Sync)) -> Result<Summary, FigureError> {
        let (started, options) = (Instant::now(), self.options);
        prepare_folder(&options.out)?;
        let work = self.survey(report)?;
        let (trained, runs) = count(&work);
        report(Event::Planned(trained as u64));
        let records = run_jobs(&work, |(settings, stored)| match stored {
            Some(record) => Ok(record.clone()),
            None => settings
                .run_and_store(&options.out)
                .inspect(|_| report(Event::Advanced(1))),
        })?;
        let mut summary = Summary {
            runs,
            trained,
            ..Summary::default()
        };
        if options.shard.is_some() {
            return Ok(summary);
        }

        // A lone figure leaves the table of an earlier `figure all` as it is.
        if self.repetitions().is_some() {
            let path = options.out.join(SEEDS_TABLE);
            let rows = work
                .iter()
                .zip(&records)
                .map(|((settings, _), run)| SeedRow::new(settings, run));
            write_table(&path, rows)?;
            summary.written.push(path);
        }
        for &number in &self.numbers {
            let write_tables = if number == 4 {
                figure4::write_tables
            } else {
                figure5::write_tables
            };
            summary
                .written
                .extend(write_tables(&options.out, &records[0])?);
            summary.written.push(provenance::write(
                &name(number),
                options,
                started,
                trained,
                runs,
            )?);
        }
        summary.written.extend(self.redraw()?);
        Ok(summary)
    }

    /// Draws the pictures from their tables.
    pub fn redraw(&self) -> Result<Vec<PathBuf>, FigureError> {
        let mut written = Vec::new();
        for &number in &self.numbers {
            let quick =
                provenance::was_quick(&name(number), self.options).unwrap_or(self.options.quick);
            let redraw = if number == 4 {
                figure4::redraw
            } else {
                figure5::redraw
            };
            written.extend(redraw(self.options, quick.then_some(QUICK_NOTE))?);
        }
        Ok(written)
    }

    /// The repetitions wanted for the report, if any are.
    fn repetitions(&self) -> Option<usize> {
        let usual = if self.options.quick {
            QUICK_SEEDS
        } else {
            SEEDS
        };
        self.options
            .repetitions
            .or((self.numbers.len() > 1).then_some(usual))
    }

    /// Each run, with its record if it has one. They all fall to the first shard.
    fn survey(&self, report: &(dyn Fn(Event) + Sync)) -> Result<Vec<Run>, FileError> {
        let Options {
            out,
            seed,
            quick,
            shard,
            ..
        } = self.options;
        if shard.is_some_and(|shard| shard.index != 1) {
            return Ok(Vec::new());
        }
        let runs = (0..self.repetitions().unwrap_or(1)).map(|r| Settings::new(*seed, r, *quick));
        runs.map(|run| run.stored(out, report).map(|stored| (run, stored)))
            .collect()
    }
}

type Run = (Settings, Option<Record>);

fn count(work: &[Run]) -> (usize, usize) {
    (
        work.iter().filter(|(_, stored)| stored.is_none()).count(),
        work.len(),
    )
}

fn name(number: u8) -> String {
    format!("figure{number}")
}

impl SeedRow {
    fn new(settings: &Settings, record: &Record) -> Self {
        let decay = Decay::of(
            record
                .checkpoints
                .iter()
                .map(|c| (c.iteration as f64, c.kl)),
        );
        Self {
            repetition: settings.repetition,
            steps: settings.steps,
            diverged: record.diverged,
            kl: record.metrics.kl,
            total_variation: record.metrics.total_variation,
            energy_offset: record.metrics.energy_offset,
            share_off_teacher: record.metrics.share_off_teacher,
            share_positive: record.metrics.share_positive,
            slope: decay.power_law.slope,
            power_law_residual: decay.power_law.residual,
            exponential_residual: decay.exponential.residual,
            record: settings.record_name(),
        }
    }
}

/// Reads a table that `figure` writes. It is never empty.
pub(super) fn read<Row: DeserializeOwned>(
    options: &Options,
    table: &str,
    figure: u8,
) -> Result<Vec<Row>, FigureError> {
    let path = options.out.join(table);
    if !path.exists() {
        return Err(FigureError::Missing {
            path,
            command: options.command_for(Some(figure)),
        });
    }
    Ok(read_table(&path)?)
}
