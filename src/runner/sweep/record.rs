//! The record of one repetition, with everything needed to check it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{FileError, ModelFile, Result};
use crate::model::Model;
use crate::runner::store::Sealed;
use crate::sec3_setting::{Energy, Network};
use crate::sec6_experiments::{Outcome, Settings};

/// One repetition, as read from the file that the `record` column names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record<M = Network> {
    /// What was run.
    pub settings: Settings,
    /// What came of it.
    pub outcome: Outcome,
    /// The teacher, if it is a network. On the cube its neurons see the spins.
    pub teacher: Option<Network>,
    /// The trained model.
    pub model: M,
}

impl Record {
    /// Reads a record of this or any earlier release, whose model is a network. For F2 at infinite
    /// width, or on the cube, use [`read_any`](Record::read_any).
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path.as_ref(), ModelFile::to_network)
    }
}

impl Record<Model> {
    /// Reads a record whose model is of any kind.
    pub fn read_any(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path.as_ref(), ModelFile::to_model)
    }
}

impl<M: Energy + Clone + Into<Model>> Record<M> {
    fn read_with(path: &Path, model: fn(&ModelFile) -> Result<M, String>) -> Result<Self> {
        let sealed: Sealed<Settings, Repetition> = Sealed::read(path)?;
        let (run, invalid) = (sealed.content, |why| FileError::invalid(path, why));
        let teacher = run.teacher.map(|file| file.to_network()).transpose();
        Ok(Self {
            settings: sealed.settings,
            outcome: run.outcome,
            teacher: teacher.map_err(invalid)?,
            model: model(&run.model).map_err(invalid)?,
        })
    }

    /// The test KL, measured again from the stored teacher and model on the same test points. There
    /// is none if the teacher is not a network, since the record then does not hold it.
    pub fn recompute_kl(&self) -> Option<f64> {
        let (teacher, outcome) = (self.teacher.as_ref()?, &self.outcome);
        let run = (&self.settings, outcome.repetition);
        let fits = [teacher.dimension(), self.model.dimension()] == [self.settings.dimension; 2];
        fits.then(|| (outcome.metrics).kl_again(run, teacher, &self.model.clone().into()))?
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
