//! Version 2 of the model format: the models that are no plain network, each under its `kind`.
//!
//! Unknown keys are refused, since a misspelt or misplaced `tilt` would change the model unseen.
//! `fit` and `comment` have no effect on the density.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::network::{NetworkFile, vectors, whole_number};
use crate::model::{KernelEstimate, Layer, Model, TiltedKernels};
use crate::sec3_setting::{Cube, OnSpins, SettingError, WalshSeries};
use crate::sec4_guarantees::HarmonicSeries;

pub(super) const VERSION: u64 = 2;
const KERNELS: &str = "tilted-kernels";
const HARMONICS: &str = "harmonics";
const SPINS: &str = "spin-network";
const WALSH: &str = "walsh";
pub(super) const KINDS: [&str; 4] = [KERNELS, HARMONICS, SPINS, WALSH];

/// A model as it is stored. A series has `coefficients`, a network on spins has `network`, and tilted
/// kernels have the keys after that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TaggedFile {
    #[serde(deserialize_with = "whole_number")]
    version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<Value>,
    pub kind: String,
    #[serde(deserialize_with = "whole_number")]
    dimension: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    coefficients: Option<Vec<Vec<f64>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<NetworkFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    centres: Option<Vec<Vec<f64>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counts: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uniform: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layers: Option<Vec<Layer>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tilt: Option<NetworkFile>,
}

impl TaggedFile {
    pub fn of(model: &Model) -> Self {
        let mut file = Self {
            version: VERSION,
            dimension: model.dimension() as u64,
            ..Self::default()
        };
        let network = model.neurons().map(NetworkFile::from);
        let kind = match model {
            Model::Network(_) => unreachable!("a plain network is version 1"),
            Model::Harmonics(series) => {
                file.coefficients = Some(series.coefficients().to_vec());
                HARMONICS
            }
            Model::Walsh(series) => {
                file.coefficients = Some(series.coefficients());
                WALSH
            }
            Model::Spins(_) => {
                file.network = network;
                SPINS
            }
            Model::Tilted(tilted) => {
                let (base, is_counted) = (tilted.base(), |n: &f64| *n != 1.0);
                file.centres = Some(base.centres().rows().map(<[f64]>::to_vec).collect());
                file.counts = Some(base.counts.clone()).filter(|all| all.iter().any(is_counted));
                (file.uniform, file.layers) = (Some(base.uniform), Some(base.layers.clone()));
                file.tilt = network;
                KERNELS
            }
        };
        file.kind = kind.into();
        file
    }

    pub fn to_model(&self) -> Result<Model, String> {
        let (dimension, kind) = (self.dimension as usize, &*self.kind);
        let series = if kind == WALSH { WALSH } else { HARMONICS };
        let keys = [
            ("coefficients", series, self.coefficients.is_some()),
            ("network", SPINS, self.network.is_some()),
            ("centres", KERNELS, self.centres.is_some()),
            ("counts", KERNELS, self.counts.is_some()),
            ("uniform", KERNELS, self.uniform.is_some()),
            ("layers", KERNELS, self.layers.is_some()),
            ("tilt", KERNELS, self.tilt.is_some()),
        ];
        if let Some((key, ..)) = keys.iter().find(|&&(_, of, is_set)| is_set && of != kind) {
            refuse!("the kind `{kind}` has no key `{key}`; delete it");
        }
        let missing = |key| format!("the kind `{kind}` needs the key `{key}`");
        let network = |key, file: &NetworkFile| {
            let network = file.to_network().map_err(|e| format!("`{key}`: {e}"))?;
            match network.dimension() {
                found if found == dimension => Ok::<_, String>(network),
                found => refuse!("`{key}` has {found} coordinates, but `dimension` is {dimension}"),
            }
        };
        if kind == series {
            let coefficients = self.coefficients.clone().ok_or(missing("coefficients"))?;
            let model = match kind {
                WALSH => WalshSeries::new(dimension, &coefficients).map(Model::Walsh),
                _ => HarmonicSeries::new(dimension, coefficients).map(Model::Harmonics),
            };
            return model.map_err(|error| error.to_string());
        } else if kind == SPINS {
            Cube::new(dimension).map_err(|error| error.to_string())?;
            let file = self.network.as_ref().ok_or(missing("network"))?;
            return Ok(Model::Spins(OnSpins(network("network", file)?)));
        }

        let centres = self.centres.as_ref().ok_or(missing("centres"))?;
        let rows = vectors("centres", centres, dimension)?;
        let counts = self.counts.clone().unwrap_or(vec![1.0; centres.len()]);
        let uniform = self.uniform.ok_or(missing("uniform"))?;
        let layers = self.layers.clone().ok_or(missing("layers"))?;
        let base = KernelEstimate::new(rows, counts, uniform, layers);
        let base = base.map_err(|error| match error {
            SettingError::NotUnit { .. } => format!("`centres`: {error}"),
            SettingError::Count { .. } => format!("{error}: one for each of the `centres`"),
            _ => error.to_string(),
        })?;
        let tilt = self.tilt.as_ref().map(|file| network("tilt", file));
        Ok(Model::Tilted(TiltedKernels::new(base, tilt.transpose()?)))
    }
}
