//! The record of one repetition, with everything needed to check it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{FileError, ModelFile};
use crate::model::Model;
use crate::runner::store::Sealed;
use crate::sec3_setting::Network;
use crate::sec6_experiments::{Outcome, Settings, measure_kl_again};

/// One repetition, as read from the file that the `record` column names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// What was run.
    pub settings: Settings,
    /// What came of it.
    pub outcome: Outcome,
    /// The teacher, if it is a network.
    pub teacher: Option<Network>,
    /// The trained model.
    pub model: Model,
}

impl Record {
    /// Reads a record of this or any earlier release.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let sealed: Sealed<Settings, Repetition> = Sealed::read(path.as_ref())?;
        let (run, invalid) = (sealed.content, |why| FileError::invalid(path.as_ref(), why));
        let teacher = run.teacher.map(|file| file.to_network()).transpose();
        Ok(Self {
            settings: sealed.settings,
            outcome: run.outcome,
            teacher: teacher.map_err(invalid)?,
            model: run.model.to_model().map_err(invalid)?,
        })
    }

    /// The same as [`read`](Self::read).
    pub fn read_any(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::read(path)
    }

    /// The test KL, measured again from the stored teacher and model on the same test points. There
    /// is none if the teacher is not a network, since the record then does not hold it.
    pub fn recompute_kl(&self) -> Option<f64> {
        let (teacher, outcome) = (self.teacher.as_ref()?, &self.outcome);
        let run = (&self.settings, outcome.repetition, &outcome.metrics);
        let fits = [teacher.dimension(), self.model.dimension()] == [self.settings.dimension; 2];
        fits.then(|| measure_kl_again(run, teacher, &self.model))?
    }
}

/// The content of `N.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct Repetition {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub teacher: Option<ModelFile>,
    pub model: ModelFile,
}
