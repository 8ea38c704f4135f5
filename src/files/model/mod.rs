//! Model files. A network is always written as version 1, and any other model as version 2.
//! [`read_model`] and [`read_any_model`] have the formats.

mod network;
mod tagged;

use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use super::{FileError, OutputKind, json_line, parse_versioned_json, read_text, write_atomically};
use crate::model::Model;
use crate::sec3_setting::Network;
use network::NetworkFile;
use tagged::{KINDS, TaggedFile};

const EXAMPLE: &str =
    r#"{"version": 1, "dimension": 2, "weights": [-3], "directions": [[0.6, 0.8]]}"#;

/// A model as it is stored, alone or inside a record.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum ModelFile {
    Network(NetworkFile),
    Tagged(Box<TaggedFile>),
}

impl<'de> Deserialize<'de> for ModelFile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        fill(&value, &value).map_err(de::Error::custom)
    }
}

impl From<&Network> for ModelFile {
    fn from(network: &Network) -> Self {
        Self::Network(network.into())
    }
}

impl From<&Model> for ModelFile {
    fn from(model: &Model) -> Self {
        match model {
            Model::Network(network) => network.into(),
            other => Self::Tagged(TaggedFile::of(other).into()),
        }
    }
}

/// Reads a `source` by the version and the kind in its `value`, so that a fault is described in the
/// format that was meant.
fn fill<'de, D: Deserializer<'de>>(value: &Value, source: D) -> Result<ModelFile, D::Error> {
    let is_known = KINDS.iter().any(|kind| value["kind"] == *kind);
    match value["version"] == network::VERSION as f64 {
        true => Deserialize::deserialize(source).map(ModelFile::Network),
        false if is_known => Deserialize::deserialize(source).map(ModelFile::Tagged),
        false => Err(de::Error::custom(format!(
            "in format version 2, `kind` must be `{}`; a plain network is version 1, and for a \
             later release's model, upgrade shallow-ebm",
            KINDS.join("` or `")
        ))),
    }
}

impl ModelFile {
    /// The account of how the model was fitted, if the file has one.
    pub fn fit_mut(&mut self) -> &mut Option<Value> {
        match self {
            Self::Network(file) => &mut file.fit,
            Self::Tagged(file) => &mut file.fit,
        }
    }

    /// The model, or what is wrong with the file's numbers.
    pub fn to_model(&self) -> Result<Model, String> {
        match self {
            Self::Network(file) => file.to_network().map(Model::Network),
            Self::Tagged(file) => file.to_model(),
        }
    }

    /// The same, where only a plain network will do.
    pub fn to_network(&self) -> Result<Network, String> {
        match self {
            Self::Network(file) => file.to_network(),
            Self::Tagged(file) => refuse!(
                "the model is of the kind `{}` (format version 2), and not a plain network; \
                 `read_any_model` reads every kind",
                file.kind
            ),
        }
    }

    /// Reads a model file, or the trained model in a sweep's record, and checks it.
    pub fn read(path: &Path) -> Result<(Self, Model), FileError> {
        let file = Self::load(path)?;
        let model = file.to_model().map_err(|e| FileError::invalid(path, e))?;
        Ok((file, model))
    }

    fn load(path: &Path) -> Result<Self, FileError> {
        let text = read_text(path)?;
        let value = parse_versioned_json(path, &text, tagged::VERSION);
        let value = value.map_err(|error| match error {
            FileError::Invalid { problem, .. } => FileError::invalid(path, with_example(problem)),
            other => other,
        })?;
        let is_model = value.get("weights").is_some() || value["kind"].is_string();
        let file = if value.get("checksum").is_some() && !is_model {
            let model = value.get("model").ok_or(de::Error::missing_field("model"));
            let model = model.and_then(Self::deserialize);
            model.map_err(|error| format!("this record holds no trained model: {error}"))
        } else {
            // The text is read again, since only it gives a fault its line.
            let file = fill(&value, &mut serde_json::Deserializer::from_str(&text));
            file.map_err(|error| match value["version"] == network::VERSION as f64 {
                true => with_example(error),
                false => error.to_string(),
            })
        };
        let checked = file.and_then(|file| file.check().map(|()| file));
        checked.map_err(|problem| FileError::invalid(path, problem))
    }

    /// The model as a marked file of its own, unless its reader would refuse it.
    pub fn to_json(&self, path: &Path) -> Result<Vec<u8>, FileError> {
        self.check().map_err(|e| FileError::invalid(path, e))?;
        Ok(OutputKind::Model.marked(json_line(path, self)?))
    }

    fn check(&self) -> Result<(), String> {
        let network = match self {
            Self::Network(file) => Some(file),
            Self::Tagged(file) => file.tilt.as_ref().or(file.network.as_ref()),
        };
        network.map_or(Ok(()), NetworkFile::check)
    }
}

fn with_example(problem: impl std::fmt::Display) -> String {
    format!("{problem}; a model is JSON, with no NaN, comment or comma too many, such as {EXAMPLE}")
}

/// Reads a network: the energy f(x) = (1/m) Σⱼ wⱼ max(0, θⱼ·x + bⱼ), as JSON.
///
/// ```json
/// {"version": 1, "dimension": 3, "weights": [-2.5, 4.0], "directions": [[1, 0, 0], [0, 0.6, 0.8]], "biases": [0, 0]}
/// ```
///
/// `biases` is optional, and no number may exceed 10¹⁵ in size. Other keys, such as a `comment`,
/// are ignored, except one that could be `biases` misspelt: numbers under a name like it, or any
/// list of numbers in a model without biases.
///
/// A sweep's record gives the network that was trained. Any other kind of model is refused.
pub fn read_model(path: impl AsRef<Path>) -> Result<Network, FileError> {
    let path = path.as_ref();
    let network = ModelFile::load(path)?.to_network();
    network.map_err(|problem| FileError::invalid(path, problem))
}

/// Writes a model file, from which [`read_model`] gives back the very same numbers.
pub fn write_model(path: impl AsRef<Path>, network: &Network) -> Result<(), FileError> {
    write_any_model(path, &network.clone().into())
}

/// Reads a model of any kind, from its own file or from a sweep's record.
///
/// A file of version 1 is a network, as under [`read_model`]. One of version 2 names its `kind`:
///
/// ```json
/// {"version": 2, "kind": "tilted-kernels", "dimension": 2, "centres": [[1, 0], [0, 1]], "counts": [3, 1],
///  "uniform": 0.1, "layers": [{"weight": 0.9, "concentrations": [40, 8]}],
///  "tilt": {"version": 1, "dimension": 2, "weights": [-1], "directions": [[0.6, 0.8]]}}
/// ```
///
/// This is a [`KernelEstimate`](crate::model::KernelEstimate) and the network that tilts it.
/// `counts` and `tilt` are optional. In any kind, the only other keys allowed are `fit` and `comment`.
pub fn read_any_model(path: impl AsRef<Path>) -> Result<Model, FileError> {
    ModelFile::read(path.as_ref()).map(|(_, model)| model)
}

/// Writes a model file, from which [`read_any_model`] gives back the very same numbers.
pub fn write_any_model(path: impl AsRef<Path>, model: &Model) -> Result<(), FileError> {
    let path = path.as_ref();
    write_atomically(path, &ModelFile::from(model).to_json(path)?)
}
