//! What the runner can run.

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
    /// So many trials of a grid. All tuning ends before any run starts.
    Tuning { trials: usize },
    /// The run of this number.
    Run(usize),
}

/// Runs that belong together, such as a cell of a sweep. A shard takes whole tasks.
pub(crate) trait Task: Sync {
    /// Where its records are. Tasks with one key are the same work, and differ at most in length.
    fn key(&self) -> String;

    /// Its row in a dry run, as headings with their values.
    fn describe(&self) -> Vec<(&'static str, String)>;

    /// Its runs, those of tuning included.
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

/// The simplest task: settings that decide one stored result. Other settings, or other numerical
/// code, give another file, so no record is ever replaced by a different one.
pub(crate) trait Computation: Serialize + Sync + Sized {
    /// Its folder under `records/`.
    const FOLDER: &str;

    /// JSON has no NaN or infinity, so this must hold none.
    type Outcome: Serialize + DeserializeOwned;

    /// About how many multiply-adds it takes.
    fn cost(&self) -> f64;

    fn compute(&self) -> Result<Self::Outcome, SettingError>;

    /// The path of its record under the output folder.
    fn record(&self) -> String {
        format!(
            "records/{}/{}.json",
            Self::FOLDER,
            fingerprint(&(NUMERICS, self))
        )
    }

    fn stored(&self, store: Store) -> Result<Self::Outcome, FileError> {
        store
            .load(&self.record(), self)
            .map(|Wrapped { outcome }| outcome)
    }
}

/// Gives an outcome of any shape a key in its record.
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
