//! Version 2 of the model format: the models that are no plain network, each under its `kind`.
//!
//! Unknown keys are refused, since a misspelt or misplaced `tilt` would change the model unseen.
//! `fit` and `comment` have no effect on the density.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::network::{NetworkFile, whole_number};
use crate::compute::Matrix;
use crate::model::{KernelEstimate, Layer, TiltedKernels};
use crate::sec3_setting::{Energy, SettingError};
use crate::sec4_guarantees::HarmonicSeries;

pub(super) const VERSION: u64 = 2;
pub(super) const KERNELS: &str = "tilted-kernels";
pub(super) const HARMONICS: &str = "harmonics";

/// A series of harmonics as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HarmonicsFile {
    #[serde(deserialize_with = "whole_number")]
    version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<Value>,
    kind: String,
    #[serde(deserialize_with = "whole_number")]
    dimension: u64,
    coefficients: Vec<Vec<f64>>,
}

/// Tilted kernels as they are stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct KernelsFile {
    #[serde(deserialize_with = "whole_number")]
    version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<Value>,
    kind: String,
    #[serde(deserialize_with = "whole_number")]
    dimension: u64,
    centres: Vec<Vec<f64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    counts: Option<Vec<f64>>,
    uniform: f64,
    layers: Vec<LayerFile>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) tilt: Option<NetworkFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LayerFile {
    weight: f64,
    concentrations: Vec<f64>,
}

impl From<&HarmonicSeries> for HarmonicsFile {
    fn from(series: &HarmonicSeries) -> Self {
        Self {
            version: VERSION,
            fit: None,
            comment: None,
            kind: HARMONICS.into(),
            dimension: series.dimension() as u64,
            coefficients: series.coefficients().to_vec(),
        }
    }
}

impl HarmonicsFile {
    pub(super) fn to_model(&self) -> Result<HarmonicSeries, String> {
        let series = HarmonicSeries::new(self.dimension as usize, self.coefficients.clone());
        series.map_err(|error| error.to_string())
    }
}

impl From<&TiltedKernels> for KernelsFile {
    fn from(model: &TiltedKernels) -> Self {
        let base = model.base();
        let layer = |layer: &Layer| LayerFile {
            weight: layer.weight,
            concentrations: layer.concentrations.clone(),
        };
        let repeats = base.counts().iter().any(|&count| count != 1.0);
        Self {
            version: VERSION,
            fit: None,
            comment: None,
            kind: KERNELS.into(),
            dimension: base.centres().dimension() as u64,
            centres: base.centres().rows().map(<[f64]>::to_vec).collect(),
            counts: repeats.then(|| base.counts().to_vec()),
            uniform: base.uniform(),
            layers: base.layers().iter().map(layer).collect(),
            tilt: model.tilt().map(NetworkFile::from),
        }
    }
}

impl KernelsFile {
    pub(super) fn to_model(&self) -> Result<TiltedKernels, String> {
        let dimension = self.dimension as usize;
        if dimension < 2 {
            return Err(SettingError::Dimension(dimension).to_string());
        }
        if self.centres.is_empty() {
            return Err("`centres` is empty: give at least one point".into());
        }
        let mismatch = |what: String, found: usize| {
            Err(format!(
                "{what} has {found} coordinates, but `dimension` is {dimension}"
            ))
        };
        if let Some(index) = self.centres.iter().position(|c| c.len() != dimension) {
            let what = format!("entry {} of `centres`", index + 1);
            return mismatch(what, self.centres[index].len());
        }
        let tilt = self.tilt.as_ref().map(NetworkFile::to_network).transpose();
        let tilt = tilt.map_err(|problem| format!("`tilt`: {problem}"))?;
        if let Some(tilt) = tilt.as_ref().filter(|tilt| tilt.dimension() != dimension) {
            return mismatch("`tilt`".into(), tilt.dimension());
        }
        let layer = |file: &LayerFile| Layer {
            weight: file.weight,
            concentrations: file.concentrations.clone(),
        };
        let once_each = || vec![1.0; self.centres.len()];
        let base = KernelEstimate::new(
            Matrix::from_rows(dimension, &self.centres),
            self.counts.clone().unwrap_or_else(once_each),
            self.uniform,
            self.layers.iter().map(layer).collect(),
        );
        let base = base.map_err(|error| match error {
            SettingError::NotUnit { .. } => format!("`centres`: {error}"),
            SettingError::Count { .. } => format!("{error}: one for each of the `centres`"),
            _ => error.to_string(),
        })?;
        Ok(TiltedKernels::new(base, tilt))
    }
}
