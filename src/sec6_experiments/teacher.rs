//! Teachers (§6): f*(x) = (1/J) Σⱼ wⱼ σ(θⱼ·x), or any other energy, from which the data are drawn.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fmt;
use std::sync::{Arc, Mutex};

use super::formula::Formula;
use super::target::Target;
use super::{fingerprint, paper_directions};
use crate::compute::{Matrix, Stream};
use crate::files::ModelFile;
use crate::model::Model;
use crate::sec3_setting::{Energy, Network, Points, SettingError};
use crate::sec5_algorithms::Estimator;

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
    kind: Arc<Kind>,
    /// What it has become so far. Its copies share them, as a large one takes long to prepare.
    targets: Arc<Mutex<Targets>>,
}

/// By seed, and for one of the paper's teachers by its usual dimension.
type Targets = BTreeMap<(u64, Option<usize>), Arc<Target>>;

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
    Formula {
        text: String,
        dimension: usize,
    },
    /// With its fingerprint, if it has a better one than its values.
    Other(Arc<dyn Energy + Send>, Option<String>),
}

impl Teacher {
    fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self {
            name: name.into(),
            kind: Arc::new(kind),
            targets: Arc::default(),
        }
    }

    /// One of the paper's: `one_2`, `one_10`, `two_-2.5`, `two_-5` or `four_7.5`, with the authors'
    /// directions. As there, D is 10 under the F1-SD and 15 otherwise.
    pub fn paper(name: &str) -> Result<Self, SettingError> {
        Self::paper_in(name, None)
    }

    pub(crate) fn paper_in(name: &str, dimension: Option<usize>) -> Result<Self, SettingError> {
        let Some(&(name, weights)) = PAPER
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
        else {
            let known = PAPER.map(|(name, _)| name).join(", ");
            return Err(SettingError::setting(
                "teacher.paper",
                format!("is {name:?}, but must be one of {known}"),
            ));
        };
        Ok(Self::new(name, Kind::Paper { weights, dimension }))
    }

    /// A network with these weights, and uniform unit directions drawn from the experiment's seed.
    pub fn with_random_directions(
        name: impl Into<String>,
        weights: Vec<f64>,
        dimension: usize,
    ) -> Self {
        Self::new(name, Kind::Drawn { weights, dimension })
    }

    /// This very network.
    pub fn from_network(name: impl Into<String>, network: Network) -> Self {
        Self::new(name, Kind::Network(network))
    }

    /// An energy that need not be a network. Its records hold no teacher model, and know it by its
    /// values at a thousand fixed points.
    pub fn from_energy(name: impl Into<String>, energy: impl Energy + Send + 'static) -> Self {
        Self::new(name, Kind::Other(Arc::new(energy), None))
    }

    /// The energy that `formula` gives in `x1` … `xD` and `D`, such as `sin(2*sqrt(D)*x1)`. It is
    /// read when the experiment is checked.
    pub fn from_formula(
        name: impl Into<String>,
        formula: impl Into<String>,
        dimension: usize,
    ) -> Self {
        Self::new(
            name,
            Kind::Formula {
                text: formula.into(),
                dimension,
            },
        )
    }

    pub(crate) fn from_model(name: &str, model: Model) -> Self {
        match model {
            Model::Network(network) => Self::from_network(name, network),
            other => {
                let identity = fingerprint(&ModelFile::from(&other));
                Self::new(name, Kind::Other(Arc::new(other), Some(identity)))
            }
        }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn renamed(self, name: String) -> Self {
        Self { name, ..self }
    }

    pub(crate) fn target(
        &self,
        estimator: Estimator,
        seed: u64,
    ) -> Result<Arc<Target>, SettingError> {
        let usual = if estimator == Estimator::F1Sd { 10 } else { 15 };
        let key = (
            seed,
            matches!(*self.kind, Kind::Paper { .. }).then_some(usual),
        );
        let mut targets = self.targets.lock().expect("nothing here panics");
        if let Entry::Vacant(entry) = targets.entry(key) {
            entry.insert(Arc::new(self.kind.target(usual, seed)?));
        }
        Ok(targets[&key].clone())
    }
}

impl Kind {
    fn target(&self, usual_dimension: usize, seed: u64) -> Result<Target, SettingError> {
        match self {
            Self::Paper { weights, dimension } => {
                let dimension = dimension.unwrap_or(usual_dimension);
                let directions = paper_directions::directions(weights.len(), dimension).ok_or_else(|| {
                    let problem = format!(
                        "is {dimension}, but the paper's teachers exist for 10 and 15 only: give `weights` in place of `paper`"
                    );
                    SettingError::setting("dimension", problem)
                })?;
                let directions = Matrix::new(dimension, directions.to_vec());
                Target::of_network(Network::new(weights.to_vec(), directions)?)
            }
            Self::Drawn { weights, dimension } => {
                check_size(*dimension, weights.len())?;
                let stream = &mut Stream::new(seed).child("teacher");
                let directions = Points::uniform(weights.len(), *dimension, stream);
                Target::of_network(Network::new(weights.clone(), directions.into_matrix())?)
            }
            Self::Network(network) => {
                check_size(network.dimension(), network.neuron_count())?;
                Target::of_network(network.clone())
            }
            Self::Formula { text, dimension } => {
                check_size(*dimension, 1)?;
                let formula = Formula::parse(text, *dimension)
                    .map_err(|problem| SettingError::setting("teacher.formula", problem))?;
                let identity = fingerprint(&(dimension, formula.spelling()));
                Target::of_energy(Arc::new(formula), Some(identity))
            }
            Self::Other(energy, identity) => {
                check_size(energy.dimension(), 1)?;
                Target::of_energy(energy.clone(), identity.clone())
            }
        }
    }
}

fn check_size(dimension: usize, neurons: usize) -> Result<(), SettingError> {
    SettingError::within("dimension", dimension, 2..=1000)?;
    let most = (1_000_000 / dimension).min(100_000);
    if neurons > most {
        let problem = format!("has {neurons} entries, but {most} is the limit in this `dimension`");
        return Err(SettingError::setting("teacher.weights", problem));
    }
    Ok(())
}

impl fmt::Debug for Teacher {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Teacher")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
