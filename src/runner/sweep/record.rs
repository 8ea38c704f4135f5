//! The record of one repetition, with everything needed to check it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{FileError, ModelFile};
use crate::model::Model;
use crate::runner::store::Sealed;
use crate::sec3_setting::{Energy, Network};
use crate::sec6_experiments::{Outcome, Settings, measure_kl_again};

/// One repetition, as read from the file that the `record` column names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record<M = Network> {
    /// What was run.
    pub settings: Settings,
    /// What came of it.
    pub outcome: Outcome,
    /// The teacher, if it is a network.
    pub teacher: Option<Network>,
    /// The trained model.
    pub model: M,
}

impl Record {
    /// Reads a record of this or any earlier release, whose model is a network. For F2 at infinite
    /// width, use [`read_any`](Record::read_any).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::read_with(path.as_ref(), ModelFile::to_network)
    }
}

impl Record<Model> {
    /// Reads a record whose model is of any kind.
    pub fn read_any(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::read_with(path.as_ref(), ModelFile::to_model)
    }
}

impl<M: Energy + Clone + Into<Model>> Record<M> {
    fn read_with(
        path: &Path,
        convert: fn(&ModelFile) -> Result<M, String>,
    ) -> Result<Self, FileError> {
        let Sealed {
            settings, content, ..
        } = Sealed::read(path)?;
        let Repetition {
            outcome,
            teacher,
            model,
        } = content;
        let invalid = |problem| FileError::invalid(path, problem);
        Ok(Self {
            settings,
            outcome,
            teacher: teacher
                .map(|file| file.to_network())
                .transpose()
                .map_err(invalid)?,
            model: convert(&model).map_err(invalid)?,
        })
    }

    /// The test KL, measured again from the stored teacher and model on the same test points.
    pub fn recompute_kl(&self) -> Option<f64> {
        let teacher = self.teacher.as_ref().filter(|teacher| {
            [teacher.dimension(), self.model.dimension()] == [self.settings.dimension; 2]
        })?;
        let run = (
            &self.settings,
            self.outcome.repetition,
            &self.outcome.metrics,
        );
        measure_kl_again(run, teacher, &self.model.clone().into())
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
