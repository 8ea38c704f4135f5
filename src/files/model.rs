//! Model files: a network as JSON that can be written by hand.
//!
//! ```json
//! {"version": 1, "dimension": 3, "weights": [-2.5, 4.0], "directions": [[1, 0, 0], [0, 0.6, 0.8]], "biases": [0, 0]}
//! ```

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{FileError, read_versioned_json, write_json};
use crate::compute::Matrix;
use crate::sec3_setting::{Network, SettingError};

const VERSION: u64 = 1;

/// A network as it is stored, alone or inside a record.
// An unknown key is refused because a misspelt `biases` would silently give another model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ModelFile {
    version: u64,
    dimension: usize,
    weights: Vec<f64>,
    directions: Vec<Vec<f64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    biases: Option<Vec<f64>>,
    /// How the model was fitted. It has no effect on the density.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit: Option<serde_json::Value>,
}

impl From<&Network> for ModelFile {
    fn from(network: &Network) -> Self {
        Self {
            version: VERSION,
            dimension: network.dimension(),
            weights: network.weights().to_vec(),
            directions: network.directions().map(<[f64]>::to_vec).collect(),
            biases: network.has_biases().then(|| network.biases().collect()),
            fit: None,
        }
    }
}

impl ModelFile {
    /// The network, or what is wrong with the file's numbers.
    pub fn to_network(&self) -> Result<Network, String> {
        let dimension = self.dimension;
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
                "entry {number} of `directions` has {length} coordinates, but `dimension` is {dimension}"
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
        network.map_err(|error| error.to_string())
    }
}

/// Reads a model file. Its `biases` are optional.
pub fn read_model(path: impl AsRef<Path>) -> Result<Network, FileError> {
    let path = path.as_ref();
    let file: ModelFile = read_versioned_json(path, VERSION)?;
    file.to_network()
        .map_err(|problem| FileError::invalid(path, problem))
}

/// Writes a model file, from which [`read_model`] gives back the very same numbers.
pub fn write_model(path: impl AsRef<Path>, network: &Network) -> Result<(), FileError> {
    write_json(path.as_ref(), &ModelFile::from(network))
}
