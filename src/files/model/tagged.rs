//! Version 2 of the model format: the models that are no plain network, each under its `kind`.
//!
//! Unknown keys are refused, since a misspelt or misplaced `tilt` would change the model unseen.
//! `fit` and `comment` have no effect on the density.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::network::{NetworkFile, vectors, whole_number};
use crate::model::{KernelEstimate, Layer, Model, TiltedKernels};
use crate::sec3_setting::{Energy, SettingError};
use crate::sec4_guarantees::HarmonicSeries;

pub(super) const VERSION: u64 = 2;
pub(super) const KERNELS: &str = "tilted-kernels";
pub(super) const HARMONICS: &str = "harmonics";

/// A model as it is stored. Harmonics have `coefficients`, and tilted kernels the keys after it.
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
    pub fn of_harmonics(series: &HarmonicSeries) -> Self {
        Self {
            version: VERSION,
            kind: HARMONICS.into(),
            dimension: series.dimension() as u64,
            coefficients: Some(series.coefficients().to_vec()),
            ..Self::default()
        }
    }

    pub fn of_kernels(model: &TiltedKernels) -> Self {
        let base = model.base();
        Self {
            version: VERSION,
            kind: KERNELS.into(),
            dimension: base.dimension() as u64,
            centres: Some(base.centres().rows().map(<[f64]>::to_vec).collect()),
            counts: Some(base.counts.clone()).filter(|counts| counts.iter().any(|&n| n != 1.0)),
            uniform: Some(base.uniform),
            layers: Some(base.layers.clone()),
            tilt: model.tilt().map(NetworkFile::from),
            ..Self::default()
        }
    }

    pub fn to_model(&self) -> Result<Model, String> {
        let (dimension, kind) = (self.dimension as usize, &*self.kind);
        let keys = [
            ("coefficients", HARMONICS, self.coefficients.is_some()),
            ("centres", KERNELS, self.centres.is_some()),
            ("counts", KERNELS, self.counts.is_some()),
            ("uniform", KERNELS, self.uniform.is_some()),
            ("layers", KERNELS, self.layers.is_some()),
            ("tilt", KERNELS, self.tilt.is_some()),
        ];
        if let Some((key, ..)) = keys
            .iter()
            .find(|&&(_, of, is_there)| is_there && of != kind)
        {
            return Err(format!("the kind `{kind}` has no key `{key}`; delete it"));
        }
        let missing = |key| format!("the kind `{kind}` needs the key `{key}`");
        if kind == HARMONICS {
            let coefficients = self.coefficients.clone().ok_or(missing("coefficients"))?;
            let series = HarmonicSeries::new(dimension, coefficients);
            return Ok(series.map_err(|error| error.to_string())?.into());
        }

        let centres = self.centres.as_ref().ok_or(missing("centres"))?;
        let base = KernelEstimate::new(
            vectors("centres", centres, dimension)?,
            self.counts.clone().unwrap_or(vec![1.0; centres.len()]),
            self.uniform.ok_or(missing("uniform"))?,
            self.layers.clone().ok_or(missing("layers"))?,
        );
        let base = base.map_err(|error| match error {
            SettingError::NotUnit { .. } => format!("`centres`: {error}"),
            SettingError::Count { .. } => format!("{error}: one for each of the `centres`"),
            _ => error.to_string(),
        })?;
        let tilt = self.tilt.as_ref().map(NetworkFile::to_network).transpose();
        match tilt.map_err(|problem| format!("`tilt`: {problem}"))? {
            Some(tilt) if tilt.dimension() != dimension => Err(format!(
                "`tilt` has {} coordinates, but `dimension` is {dimension}",
                tilt.dimension()
            )),
            tilt => Ok(Model::Tilted(TiltedKernels::new(base, tilt))),
        }
    }
}
