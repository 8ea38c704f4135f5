//! What the runner can run.
//!
//! A *task* is work that leaves records: a cell of a sweep, or one computation of a study. It can
//! say which of its records are missing, and compute one of them. That is all the runner needs in
//! order to resume work, or to share it out.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::FigureError;
use super::store::Store;
use crate::files::FileError;
use crate::sec3_setting::SettingError;
use crate::sec6_experiments::{NUMERICS, fingerprint};

/// A piece of a task that one thread does.
#[derive(Clone, Copy)]
pub(crate) enum Job {
    /// The trials of a grid that are still to do. All tuning ends before any run starts.
    Tuning { trials: usize },
    /// The repetition with this number.
    Run(usize),
}

/// Runs that belong together, such as a cell of a sweep. A shard takes whole tasks.
pub(crate) trait Task: Sync {
    /// Where its records are. Tasks with one key are the same work, though one may ask for more repetitions.
    fn key(&self) -> String;

    /// Its row in a dry run, as headings with their values.
    fn describe(&self) -> Vec<(&'static str, String)>;

    /// What the user should hear of its inputs.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// The number of its runs, those of tuning included.
    fn runs(&self) -> usize;

    /// About how many multiply-adds a run takes.
    fn cost(&self) -> f64;

    /// The same, as well as can be foreseen at some expense, and the bytes that a run holds.
    fn forecast(&self) -> (f64, f64) {
        (self.cost(), 3e7)
    }

    /// The jobs whose records are not in `store`.
    fn missing(&self, store: Store) -> Result<Vec<Job>, FileError>;

    /// Does a job, stores its record, and calls `advance` after each of its runs.
    fn run(&self, job: Job, store: Store, advance: &dyn Fn()) -> Result<(), FigureError>;
}

/// The simplest task: some settings, which decide one result.
///
/// The record is named by a hash of those settings and of the version of the numerical code. So a
/// change to either gives a new record, and a stale one is never reused.
pub(crate) trait Computation: Serialize + Sync + Sized {
    /// Its folder under `records/`.
    const FOLDER: &str;

    /// The result. It must hold no NaN or infinity, since JSON has none.
    type Outcome: Serialize + DeserializeOwned;

    /// About how many multiply-adds it takes.
    fn cost(&self) -> f64;

    fn compute(&self) -> Result<Self::Outcome, SettingError>;

    /// The path of its record under the output folder.
    fn record(&self) -> String {
        let name = fingerprint(&(NUMERICS, self));
        format!("records/{}/{name}.json", Self::FOLDER)
    }

    /// Its result, from its record.
    fn stored(&self, store: Store) -> Result<Self::Outcome, FileError> {
        let Wrapped { outcome } = store.load(&self.record(), self)?;
        Ok(outcome)
    }
}

/// A record is a JSON object, so an outcome that may be a list or a number needs a key in it.
#[derive(Serialize, serde::Deserialize)]
struct Wrapped<T> {
    outcome: T,
}

impl<C: Computation> Task for C {
    fn key(&self) -> String {
        self.record()
    }

    fn describe(&self) -> Vec<(&'static str, String)> {
        vec![("record", self.record())]
    }

    fn runs(&self) -> usize {
        1
    }

    fn cost(&self) -> f64 {
        Computation::cost(self)
    }

    fn missing(&self, store: Store) -> Result<Vec<Job>, FileError> {
        let found = store.find(&self.record(), || self.stored(store))?;
        Ok(Vec::from_iter(found.is_none().then_some(Job::Run(0))))
    }

    fn run(&self, _: Job, store: Store, advance: &dyn Fn()) -> Result<(), FigureError> {
        let outcome = self.compute()?;
        advance();
        Ok(store.save(&self.record(), self, &Wrapped { outcome })?)
    }
}
