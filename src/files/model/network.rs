//! Version 1 of the model format: a network, as JSON that can be written by hand.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::compute::Matrix;
use crate::sec3_setting::{Network, SettingError};

pub(super) const VERSION: u64 = 1;

/// The largest number in a model. A weight times a coordinate then stays within `f32`, and the
/// products in a KSD within `f64`.
const LARGEST: f64 = 1e15;

/// A network as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct NetworkFile {
    #[serde(deserialize_with = "whole_number")]
    version: u64,
    #[serde(deserialize_with = "whole_number")]
    dimension: u64,
    weights: Vec<f64>,
    directions: Vec<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    biases: Option<Vec<f64>>,
    /// How the model was fitted. It has no effect on the density.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<Value>,
    /// The owner's own keys, such as `comment`.
    #[serde(flatten)]
    annotations: BTreeMap<String, Value>,
}

/// Takes `3.0` as well as `3`: many programs write every number with a point.
pub(super) fn whole_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let number = f64::deserialize(deserializer)?;
    if number < 0.0 || number.fract() != 0.0 {
        let found = de::Unexpected::Float(number);
        return Err(de::Error::invalid_value(found, &"a whole number"));
    }
    Ok(number as u64)
}

/// The vectors under a `key`, each of which must have the file's `dimension`.
pub(super) fn vectors(key: &str, rows: &[Vec<f64>], dimension: usize) -> Result<Matrix, String> {
    SettingError::require_sphere(dimension).map_err(|error| error.to_string())?;
    match (1..).zip(rows).find(|(_, row)| row.len() != dimension) {
        Some((number, row)) => refuse!(
            "entry {number} of `{key}` has {} coordinates, but `dimension` is {dimension}; \
             the dimension counts coordinates, so it is 3 for the ordinary sphere",
            row.len()
        ),
        None => Ok(Matrix::from_rows(dimension, rows)),
    }
}

impl From<&Network> for NetworkFile {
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

impl NetworkFile {
    /// The network, or what is wrong with the file's numbers.
    pub fn to_network(&self) -> Result<Network, String> {
        let directions = vectors("directions", &self.directions, self.dimension as usize)?;
        let network = Network::new(self.weights.clone(), directions);
        let network = match &self.biases {
            Some(biases) => network.and_then(|network| network.with_biases(biases)),
            None => network,
        };
        network.map_err(|error| match error {
            SettingError::Count { .. } => format!("{error}: one for each of the `weights`"),
            _ => error.to_string(),
        })
    }

    /// Refuses a misspelt `biases`, which alone could change the model unseen, and a number too large.
    pub(super) fn check(&self) -> Result<(), String> {
        let is_bare = self.biases.is_none();
        for (key, value) in &self.annotations {
            let (name, key) = (key.trim().to_lowercase(), key.escape_debug());
            let is_alike = name == "b" || name.starts_with("bia");
            let could_be_biases = match value {
                Value::Array(list) if list.iter().any(Value::is_number) => is_alike || is_bare,
                Value::Array(_) | Value::Number(_) => is_alike,
                _ => name == "bias" || name == "biases",
            };
            if could_be_biases {
                refuse!(
                    "the key `{key}` is unknown and looks like the biases; rename it `biases`, with a \
                     number for each weight, or, if it is a note, move it under a key `notes`"
                );
            }
        }
        let directions = self.directions.iter().map(|theta| ("directions", theta));
        let biases = self.biases.iter().map(|biases| ("biases", biases));
        let lists = [("weights", &self.weights)].into_iter();
        for (key, list) in lists.chain(directions).chain(biases) {
            if let Some(value) = list.iter().find(|x| x.is_nan() || x.abs() > LARGEST) {
                let limit = format!("a model's numbers may reach ±{LARGEST:e}");
                refuse!("`{key}` holds {value:e}, and {limit}; scale it down");
            }
        }
        Ok(())
    }
}
