//! Records: each finished run as one JSON file, with everything needed to check it.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::metrics::test_kl;
use super::{Metrics, Settings, fingerprint};
use crate::files::{FileError, ModelFile, read_versioned_json, write_json};
use crate::sec3_setting::Network;

const VERSION: u64 = 1;

/// What came of one repetition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The repetition, counted from 0.
    pub repetition: usize,
    /// The step size that tuning chose.
    pub step_size: f64,
    /// The λ that tuning chose.
    pub lambda: f64,
    /// The iteration of the checkpoint that was kept.
    pub stopped_at: usize,
    /// The iteration at which training later diverged, if it did.
    pub diverged_at: Option<usize>,
    /// The kept model's test metrics.
    pub metrics: Metrics,
}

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
    pub model: Network,
}

impl Record {
    /// Reads a record of this or any earlier release.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let Sealed {
            settings,
            content:
                Repetition {
                    outcome,
                    teacher,
                    model,
                },
            ..
        } = read_versioned_json(path, VERSION)?;
        let network = |file: ModelFile| {
            file.to_network()
                .map_err(|problem| FileError::invalid(path, problem))
        };
        Ok(Self {
            settings,
            outcome,
            teacher: teacher.map(network).transpose()?,
            model: network(model)?,
        })
    }

    /// The test KL, measured again from the two stored networks on the same test points.
    pub fn recompute_kl(&self) -> Option<f64> {
        let teacher = self.teacher.as_ref().filter(|teacher| {
            [teacher.dimension(), self.model.dimension()] == [self.settings.dimension; 2]
        })?;
        Some(
            test_kl(
                &self.settings,
                self.outcome.repetition,
                teacher,
                &self.model,
            )
            .0,
        )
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

/// A file's content with its settings, and a checksum that shows damage even to a single digit.
#[derive(Serialize, Deserialize)]
struct Sealed<S, T> {
    version: u64,
    checksum: String,
    settings: S,
    #[serde(flatten)]
    content: T,
}

pub(super) fn save<S: Serialize, T: Serialize>(
    path: &Path,
    settings: &S,
    content: &T,
) -> Result<(), FileError> {
    let checksum = fingerprint(&(settings, content));
    write_json(
        path,
        &Sealed {
            version: VERSION,
            checksum,
            settings,
            content,
        },
    )
}

/// What [`save`] stored for these settings, or `None` if there is no file.
pub(super) fn load<S: Serialize + DeserializeOwned + PartialEq, T: Serialize + DeserializeOwned>(
    path: &Path,
    settings: &S,
) -> Result<Option<T>, FileError> {
    if !path.exists() {
        return Ok(None);
    }
    let sealed: Sealed<S, T> = read_versioned_json(path, VERSION)?;
    if sealed.settings != *settings || sealed.checksum != fingerprint(&(settings, &sealed.content))
    {
        return Err(FileError::invalid(path, "its checksum does not match"));
    }
    Ok(Some(sealed.content))
}

/// Rounds a trained network to the digits that `f32` training gave it, which halves its record.
/// The metrics are measured afterwards, so they are exactly those of the stored model.
pub(super) fn shorten(network: &mut Network) {
    let (weights, neurons) = network.parameters_mut();
    for value in weights.iter_mut().chain(neurons) {
        *value = format!("{:e}", *value as f32)
            .parse()
            .expect("a float reads back");
    }
}
