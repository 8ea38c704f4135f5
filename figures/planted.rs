//! The runs that Figures 4 and 5 share, and the table of them for the report.
//!
//! The pictures show the first repetition. The others differ only in their random start, and are
//! trained for the report's intervals: by `figure all`, or when repetitions are asked for.

use super::report::planted::{SEEDS, SEEDS_TABLE, SeedRow};
use crate::files::FileError;
use crate::runner::{Computation, Options, Output, Store, Table, Tables, Task};
use crate::sec3_setting::SettingError;
use crate::sec6_experiments::planted::{PlantedOutcome, PlantedRun};

const QUICK_SEEDS: usize = 3;

/// What a picture of the quick preset says of itself.
pub(super) fn note(tables: &Tables) -> Option<&'static str> {
    tables
        .quick()
        .then_some("Quick preset: fewer steps and quadrature points than the full run")
}

impl Computation for PlantedRun {
    const FOLDER: &str = "planted";
    type Outcome = PlantedOutcome;

    fn cost(&self) -> f64 {
        30.0 * self.steps as f64 * (self.nodes * self.neurons) as f64
    }

    fn compute(&self) -> Result<PlantedOutcome, SettingError> {
        Ok(self.run())
    }
}

pub(super) struct PlantedRuns {
    runs: Vec<PlantedRun>,
    /// A lone figure leaves the table of an earlier `figure all` as it is.
    lists_seeds: bool,
}

impl PlantedRuns {
    pub fn new(options: &Options, both_figures: bool, first_figure: bool) -> Self {
        let usual = if options.quick { QUICK_SEEDS } else { SEEDS };
        let repetitions = options.repetitions.or(both_figures.then_some(usual));
        let run = |repetition| PlantedRun::new(options.seed, repetition, options.quick);
        Self {
            runs: (0..repetitions.unwrap_or(1)).map(run).collect(),
            lists_seeds: first_figure && repetitions.is_some(),
        }
    }

    pub fn tasks(&self) -> Vec<&dyn Task> {
        self.runs.iter().map(|run| run as _).collect()
    }

    /// The table of seeds, if it is wanted.
    pub fn table(&self) -> Option<Table> {
        self.lists_seeds.then(|| Table::of::<SeedRow>(SEEDS_TABLE))
    }

    /// The run that the pictures show, and the table of seeds if it is wanted.
    pub fn results(&self, store: Store) -> Result<(PlantedOutcome, Vec<Output>), FileError> {
        let row = |run: &PlantedRun| Ok(SeedRow::new(run, &run.stored(store)?, run.record()));
        let mut tables = Vec::new();
        if self.lists_seeds {
            let rows: Result<Vec<_>, FileError> = self.runs.iter().map(row).collect();
            tables.push(Output::table(SEEDS_TABLE, rows?));
        }
        Ok((self.runs[0].stored(store)?, tables))
    }
}
