//! The runs that Figures 4 and 5 share, and the table of them that the report judges.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::FigureError;
use super::figure5::Decay;
use crate::compute::threads::run_jobs;
use crate::files::{read_table, write_table};
use crate::sec6_experiments::planted::{Record, Settings};

/// The table with a row for each seed.
pub(crate) const SEEDS_TABLE: &str = "figure4_seeds.csv";

/// The runs to make. The first is drawn; all go into the report's intervals.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub seed: u64,
    pub quick: bool,
    pub repetitions: usize,
}

/// A row of [`SEEDS_TABLE`]: how one run ended, and how its KL fell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SeedRow {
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

impl Plan {
    pub fn settings(self) -> Vec<Settings> {
        (0..self.repetitions.max(1))
            .map(|r| Settings::new(self.seed, r, self.quick))
            .collect()
    }

    /// Loads the runs that are stored and trains the others. `warn` hears of damaged records.
    pub fn records(
        self,
        out: &Path,
        warn: &(dyn Fn(&str) + Sync),
    ) -> Result<Vec<Record>, FigureError> {
        let records = run_jobs(&self.settings(), |settings| {
            let stored = settings.stored(out).unwrap_or_else(|damage| {
                warn(&format!("damaged record, computing it again: {damage}"));
                None
            });
            stored.map_or_else(|| settings.run_and_store(out), Ok)
        });
        Ok(records?)
    }
}

/// Writes [`SEEDS_TABLE`].
pub(crate) fn write_seeds(out: &Path, records: &[Record]) -> Result<PathBuf, FigureError> {
    let rows = records.iter().map(|record| {
        let decay = Decay::of(
            record
                .checkpoints
                .iter()
                .map(|c| (c.iteration as f64, c.kl)),
        );
        SeedRow {
            repetition: record.settings.repetition,
            steps: record.settings.steps,
            diverged: record.diverged,
            kl: record.metrics.kl,
            total_variation: record.metrics.total_variation,
            energy_offset: record.metrics.energy_offset,
            share_off_teacher: record.metrics.share_off_teacher,
            share_positive: record.metrics.share_positive,
            slope: decay.power_law.slope,
            power_law_residual: decay.power_law.residual,
            exponential_residual: decay.exponential.residual,
            record: record.settings.record_name(),
        }
    });
    let path = out.join(SEEDS_TABLE);
    write_table(&path, rows)?;
    Ok(path)
}

/// Reads a table that `figure` writes. It is never empty.
pub(super) fn read<Row: DeserializeOwned>(
    out: &Path,
    name: &str,
    figure: u8,
) -> Result<Vec<Row>, FigureError> {
    let path = out.join(name);
    if !path.exists() {
        return Err(FigureError::Missing {
            path,
            command: format!("shallow-ebm figure {figure}"),
        });
    }
    Ok(read_table(&path)?)
}
