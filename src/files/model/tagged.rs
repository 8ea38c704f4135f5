//! Version 2 of the model format: the models that are no plain network, each under its `kind`.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::network::{NetworkFile, whole_number};
use crate::compute::Matrix;
use crate::model::{KernelEstimate, Layer, Model, TiltedKernels};
use crate::sec3_setting::SettingError;
use crate::sec4_guarantees::HarmonicSeries;

pub(super) const VERSION: u64 = 2;
/// The values of `kind`.
pub(super) const KINDS: [&str; 2] = ["tilted-kernels", "harmonics"];

/// A model of version 2 as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TaggedFile {
    #[serde(deserialize_with = "whole_number")]
    version: u64,
    /// How the model was fitted. It has no effect on the density, and nor has a `comment`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    comment: Option<Value>,
    #[serde(flatten)]
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(super) enum Kind {
    TiltedKernels(Box<KernelsFile>),
    Harmonics(HarmonicSeries),
}

/// Unknown keys are refused, since a misspelt `tilt` or `counts` would change the model unseen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct KernelsFile {
    #[serde(deserialize_with = "whole_number")]
    dimension: u64,
    centres: Vec<Vec<f64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    counts: Option<Vec<f64>>,
    uniform: f64,
    layers: Vec<LayerFile>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tilt: Option<NetworkFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LayerFile {
    weight: f64,
    concentrations: Vec<f64>,
}

impl From<Kind> for TaggedFile {
    fn from(kind: Kind) -> Self {
        Self {
            version: VERSION,
            fit: None,
            comment: None,
            kind,
        }
    }
}

impl From<&TiltedKernels> for Kind {
    fn from(model: &TiltedKernels) -> Self {
        let base = model.base();
        let layer = |layer: &Layer| LayerFile {
            weight: layer.weight,
            concentrations: layer.concentrations.clone(),
        };
        let repeats = base.counts().iter().any(|&count| count != 1.0);
        Self::TiltedKernels(Box::new(KernelsFile {
            dimension: base.centres().dimension() as u64,
            centres: base.centres().rows().map(<[f64]>::to_vec).collect(),
            counts: repeats.then(|| base.counts().to_vec()),
            uniform: base.uniform(),
            layers: base.layers().iter().map(layer).collect(),
            tilt: model.tilt().map(NetworkFile::from),
        }))
    }
}

impl TaggedFile {
    /// The value of `kind`.
    pub(super) fn kind(&self) -> &'static str {
        match self.kind {
            Kind::TiltedKernels(_) => KINDS[0],
            Kind::Harmonics(_) => KINDS[1],
        }
    }

    /// The network that the file holds beside its other parts, if any.
    pub(super) fn network(&self) -> Option<&NetworkFile> {
        match &self.kind {
            Kind::TiltedKernels(file) => file.tilt.as_ref(),
            Kind::Harmonics(_) => None,
        }
    }

    pub(super) fn to_model(&self) -> Result<Model, String> {
        match &self.kind {
            Kind::TiltedKernels(file) => file.to_model().map(Model::Tilted),
            Kind::Harmonics(series) => Ok(series.clone().into()),
        }
    }
}

impl KernelsFile {
    fn to_model(&self) -> Result<TiltedKernels, String> {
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
