//! Model files: a network as JSON that can be written by hand. [`read_model`] has the format.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use super::{FileError, read_versioned_json, write_json};
use crate::compute::Matrix;
use crate::sec3_setting::{Network, SettingError};

const VERSION: u64 = 1;

/// A weight times a coordinate then stays within `f32`, and the KSD's products within `f64`.
const LARGEST: f64 = 1e15;

const EXAMPLE: &str =
    r#"{"version": 1, "dimension": 2, "weights": [-3], "directions": [[0.6, 0.8]]}"#;

/// A network as it is stored, alone or inside a record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelFile {
    #[serde(deserialize_with = "whole_number")]
    version: u64,
    #[serde(deserialize_with = "whole_number")]
    dimension: u64,
    weights: Vec<f64>,
    directions: Vec<Vec<f64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    biases: Option<Vec<f64>>,
    /// How the model was fitted. It has no effect on the density.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit: Option<Value>,
    /// The owner's own keys, such as `comment`.
    #[serde(flatten)]
    annotations: BTreeMap<String, Value>,
}

/// Takes `3.0` as well as `3`: many programs write every number with a point.
fn whole_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let number = f64::deserialize(deserializer)?;
    if number < 0.0 || number.fract() != 0.0 {
        let found = de::Unexpected::Float(number);
        return Err(de::Error::invalid_value(found, &"a whole number"));
    }
    Ok(number as u64)
}

impl From<&Network> for ModelFile {
    fn from(network: &Network) -> Self {
        Self {
            version: VERSION,
            dimension: network.dimension() as u64,
            weights: network.weights().to_vec(),
            directions: network.directions().map(<[f64]>::to_vec).collect(),
            biases: network.has_biases().then(|| network.biases().collect()),
            fit: None,
            annotations: BTreeMap::new(),
        }
    }
}

impl ModelFile {
    /// The network, or what is wrong with the file's numbers.
    pub fn to_network(&self) -> Result<Network, String> {
        let dimension = self.dimension as usize;
        if dimension < 2 {
            return Err(SettingError::Dimension(dimension).to_string());
        }
        if let Some(index) = self
            .directions
            .iter()
            .position(|theta| theta.len() != dimension)
        {
            let (number, length) = (index + 1, self.directions[index].len());
            return Err(format!(
                "entry {number} of `directions` has {length} coordinates, but `dimension` is \
                 {dimension}; the dimension counts coordinates, so it is 3 for the ordinary sphere"
            ));
        }
        let network = Network::new(
            self.weights.clone(),
            Matrix::from_rows(dimension, &self.directions),
        );
        let network = match &self.biases {
            Some(biases) => network.and_then(|network| network.with_biases(biases)),
            None => network,
        };
        network.map_err(|error| match error {
            SettingError::Count { .. } => format!("{error}: one for each of the `weights`"),
            _ => error.to_string(),
        })
    }

    /// Reads a model that is a file of its own, and checks it.
    pub fn read(path: &Path) -> Result<(Self, Network), FileError> {
        let file: Self = read_versioned_json(path, VERSION).map_err(|error| match error {
            FileError::Invalid { problem, .. } => {
                let problem = problem
                    .replace(
                        "expected value",
                        "found what JSON does not allow (NaN, a comment, a comma too many?)",
                    )
                    .replace("expected f64", "expected a number")
                    .replace("expected a sequence", "expected a list in [ ]");
                FileError::invalid(
                    path,
                    format!("{problem}; a model is JSON such as {EXAMPLE}"),
                )
            }
            other => other,
        })?;
        let checked = file.check_annotations().and_then(|()| file.check_sizes());
        match checked.and_then(|()| file.to_network()) {
            Ok(network) => Ok((file, network)),
            Err(problem) => Err(FileError::invalid(path, problem)),
        }
    }

    /// Writes the model as a file of its own, unless [`read_model`] would refuse it.
    pub fn write(&self, path: &Path) -> Result<(), FileError> {
        self.check_sizes()
            .map_err(|problem| FileError::invalid(path, problem))?;
        write_json(path, self)
    }

    fn check_sizes(&self) -> Result<(), String> {
        let directions = self.directions.iter().map(|theta| ("directions", theta));
        let biases = self.biases.iter().map(|biases| ("biases", biases));
        let lists = [("weights", &self.weights)].into_iter();
        for (key, list) in lists.chain(directions).chain(biases) {
            if let Some(value) = list.iter().find(|x| x.is_nan() || x.abs() > LARGEST) {
                return Err(format!(
                    "`{key}` holds {value:e}, and a model's numbers may reach ±{LARGEST:e}; scale it down"
                ));
            }
        }
        Ok(())
    }

    /// Every other key is required, so only a misspelt `biases` could change the model unseen.
    fn check_annotations(&self) -> Result<(), String> {
        let could_be_biases = |(key, value): &(&String, &Value)| {
            let key = key.trim().to_lowercase();
            let named_alike = key == "b" || key.starts_with("bia");
            match value {
                Value::Array(list) => {
                    named_alike || (self.biases.is_none() && list.iter().any(Value::is_number))
                }
                Value::Number(_) => named_alike,
                _ => key == "bias" || key == "biases",
            }
        };
        match self.annotations.iter().find(could_be_biases) {
            Some((key, _)) => Err(format!(
                "the key `{}` is unknown and looks like the biases; rename it `biases`, with a \
                 number for each weight, or, if it is a note, move it under a key `notes`",
                key.escape_debug()
            )),
            None => Ok(()),
        }
    }
}

/// Reads a model file: the energy f(x) = (1/m) Σⱼ wⱼ max(0, θⱼ·x + bⱼ), as JSON.
///
/// ```json
/// {"version": 1, "dimension": 3, "weights": [-2.5, 4.0], "directions": [[1, 0, 0], [0, 0.6, 0.8]], "biases": [0, 0]}
/// ```
///
/// `biases` is optional, and no number may exceed 10¹⁵ in size. Other keys, such as a `comment`,
/// are ignored, except one that could be `biases` misspelt: numbers under a name like it, or any
/// list of numbers in a model without biases.
pub fn read_model(path: impl AsRef<Path>) -> Result<Network, FileError> {
    ModelFile::read(path.as_ref()).map(|(_, network)| network)
}

/// Writes a model file, from which [`read_model`] gives back the very same numbers.
pub fn write_model(path: impl AsRef<Path>, network: &Network) -> Result<(), FileError> {
    ModelFile::from(network).write(path.as_ref())
}
