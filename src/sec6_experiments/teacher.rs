//! Teachers (§6): f*(x) = (1/J) Σⱼ wⱼ σ(θⱼ·x), or any other energy, from which the data are drawn.

use std::fmt;
use std::sync::Arc;

use super::{Estimator, ExperimentError, fingerprint, limits, paper_directions};
use crate::compute::{Matrix, Stream};

use crate::sec3_setting::{Energy, Network, Points};

/// The names and weights of the paper's five teachers.
const PAPER: [(&str, &[f64]); 5] = [
    ("one_2", &[2.0]),
    ("one_10", &[10.0]),
    ("two_-2.5", &[-2.5, -2.5]),
    ("two_-5", &[-5.0, -5.0]),
    ("four_7.5", &[-7.5, -7.5, 7.5, 7.5]),
];

/// The energy that an experiment's data come from, and its name in tables and pictures.
#[derive(Clone)]
pub struct Teacher {
    name: String,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    Paper {
        weights: &'static [f64],
        dimension: Option<usize>,
    },
    Drawn {
        weights: Vec<f64>,
        dimension: usize,
    },
    Network(Network),
    Other(Arc<dyn Energy + Send>),
}

/// A teacher with everything decided.
#[derive(Clone)]
pub(crate) struct Target {
    pub name: String,
    pub energy: Arc<dyn Energy + Send>,
    pub network: Option<Network>,
    /// Tells this energy from others, whatever it is called.
    pub fingerprint: String,
}

impl Teacher {
    /// One of the paper's: `one_2`, `one_10`, `two_-2.5`, `two_-5` or `four_7.5`, with the authors'
    /// directions. As there, D is 10 under the F1-SD and 15 otherwise.
    pub fn paper(name: &str) -> Result<Self, ExperimentError> {
        Self::paper_in(name, None)
    }

    pub(super) fn paper_in(name: &str, dimension: Option<usize>) -> Result<Self, ExperimentError> {
        let Some(&(name, weights)) = PAPER
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
        else {
            let known = PAPER.map(|(name, _)| name).join(", ");
            return Err(ExperimentError::setting(
                "teacher.paper",
                format!("is {name:?}, but must be one of {known}"),
            ));
        };
        Ok(Self {
            name: name.into(),
            kind: Kind::Paper { weights, dimension },
        })
    }

    /// A network with these weights, and uniform unit directions drawn from the experiment's seed.
    pub fn with_random_directions(
        name: impl Into<String>,
        weights: Vec<f64>,
        dimension: usize,
    ) -> Self {
        Self {
            name: name.into(),
            kind: Kind::Drawn { weights, dimension },
        }
    }

    /// This very network.
    pub fn from_network(name: impl Into<String>, network: Network) -> Self {
        Self {
            name: name.into(),
            kind: Kind::Network(network),
        }
    }

    /// An energy that need not be a network. Its records hold no teacher model, and know it by its
    /// values at a thousand fixed points.
    pub fn from_energy(name: impl Into<String>, energy: impl Energy + Send + 'static) -> Self {
        Self {
            name: name.into(),
            kind: Kind::Other(Arc::new(energy)),
        }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn renamed(self, name: String) -> Self {
        Self { name, ..self }
    }

    pub(crate) fn target(
        &self,
        estimator: Estimator,
        seed: u64,
    ) -> Result<Target, ExperimentError> {
        let name = self.name.clone();
        let network = match &self.kind {
            Kind::Paper { weights, dimension } => {
                let dimension =
                    dimension.unwrap_or(if estimator == Estimator::F1Sd { 10 } else { 15 });
                let directions = paper_directions::directions(weights.len(), dimension).ok_or_else(|| {
                    let problem = format!(
                        "is {dimension}, but the paper's teachers exist for 10 and 15 only: give `weights` in place of `paper`"
                    );
                    ExperimentError::setting("dimension", problem)
                })?;
                Network::new(
                    weights.to_vec(),
                    Matrix::new(dimension, directions.to_vec()),
                )?
            }
            Kind::Drawn { weights, dimension } => {
                limits::check_teacher(*dimension, weights.len())?;
                let directions = Points::uniform(
                    weights.len(),
                    *dimension,
                    &mut Stream::new(seed).child("teacher"),
                );
                Network::new(weights.clone(), directions.into_matrix())?
            }
            Kind::Network(network) => {
                limits::check_teacher(network.dimension(), network.width())?;
                network.clone()
            }
            Kind::Other(energy) => {
                limits::check_teacher(energy.dimension(), 1)?;
                let probes = Points::uniform(
                    1000,
                    energy.dimension(),
                    &mut Stream::new(0).child("probes"),
                );
                // Rounded, so that machines which differ in the last bit still share records.
                let values: Vec<f32> = energy.energies(&probes).iter().map(|&f| f as f32).collect();
                let fingerprint = fingerprint(&(energy.dimension(), values));
                return Ok(Target {
                    name,
                    energy: energy.clone(),
                    network: None,
                    fingerprint,
                });
            }
        };
        let fingerprint = network_fingerprint(&network);
        Ok(Target {
            name,
            energy: Arc::new(network.clone()),
            network: Some(network),
            fingerprint,
        })
    }
}

/// It names the teacher's random streams, so its recipe must never change, even if the model format does.
fn network_fingerprint(network: &Network) -> String {
    #[derive(serde::Serialize)]
    struct Identity<'a> {
        version: u8,
        dimension: usize,
        weights: &'a [f64],
        directions: Vec<&'a [f64]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        biases: Option<Vec<f64>>,
    }
    fingerprint(&Identity {
        version: 1,
        dimension: network.dimension(),
        weights: network.weights(),
        directions: network.directions().collect(),
        biases: network.has_biases().then(|| network.biases().collect()),
    })
}

impl fmt::Debug for Teacher {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Teacher")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
