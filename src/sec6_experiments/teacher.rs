//! Teachers (§6): the energies that an experiment's data are drawn from.
//!
//! In the paper a teacher is a small network,
//!
//! > f*(x) = (1/J) Σⱼ wⱼ σ(θⱼ·x),
//!
//! but any energy will do, and so will a file of data. On the cube, an energy is given the spins.
//! A [`Teacher`] only describes one. It is checked, and becomes a
//! [`Target`] to draw from, when an experiment needs it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::dataset::{DataFiles, Dataset};
use super::formula::{Formula, is_free_name};
use super::target::{Scaled, Target};
use super::{fingerprint, paper_directions};
use crate::compute::{Matrix, Stream};
use crate::files::ModelFile;
use crate::model::Model;
use crate::sec3_setting::{Base, Checked, Cube, Energy, Network, Points, SettingError};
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
    pub(crate) name: String,
    /// Only the paper's teachers may leave it open.
    pub(crate) dimension: Option<usize>,
    pub(crate) scale: f64,
    pub(crate) parameters: BTreeMap<String, f64>,
    /// The files that it was read from, which no result may replace.
    pub(crate) files: Vec<PathBuf>,
    /// The only base that it makes sense on, if there is only one.
    pub(crate) base: Option<Base>,
    kind: Arc<Kind>,
    /// The targets made so far. Its copies share them, as a large one takes long to prepare.
    targets: Arc<Mutex<BTreeMap<String, Arc<Target>>>>,
}

pub(crate) enum Kind {
    /// These weights, with the authors' directions.
    Paper(&'static [f64]),
    /// These weights, with directions drawn from the seed.
    Drawn(Vec<f64>),
    Network(Network),
    Formula(String),
    /// With its fingerprint, if it has a better one than its values.
    Other(Arc<dyn Energy + Send>, Option<String>),
    Data(DataFiles),
}

impl Teacher {
    pub(crate) fn new(name: impl Into<String>, dimension: Option<usize>, kind: Kind) -> Self {
        Self {
            name: name.into(),
            dimension,
            scale: 1.0,
            parameters: BTreeMap::new(),
            files: Vec::new(),
            base: None,
            kind: Arc::new(kind),
            targets: Arc::default(),
        }
    }

    /// One of the paper's: `one_2`, `one_10`, `two_-2.5`, `two_-5` or `four_7.5`, with the authors'
    /// directions. As there, D is 10 under the F1-SD and 15 otherwise.
    pub fn paper(name: &str) -> Result<Self, SettingError> {
        let known = PAPER.map(|(name, _)| name).join(", ");
        let problem = format!("is {name:?}, but must be one of {known}");
        let found = PAPER.iter().find(|one| one.0.eq_ignore_ascii_case(name));
        let &(name, weights) = found.ok_or(SettingError::setting("teacher.paper", problem))?;
        Ok(Self::new(name, None, Kind::Paper(weights)))
    }

    /// A network with these weights, and uniform unit directions drawn from the experiment's seed.
    pub fn with_random_directions(
        name: impl Into<String>,
        weights: Vec<f64>,
        dimension: usize,
    ) -> Self {
        Self::new(name, Some(dimension), Kind::Drawn(weights))
    }

    /// This very network.
    pub fn from_network(name: impl Into<String>, network: Network) -> Self {
        Self::new(name, Some(network.dimension()), Kind::Network(network))
    }

    /// An energy that need not be a network. Its records cannot hold it, so they know it by its
    /// values at a thousand fixed points.
    pub fn from_energy(name: impl Into<String>, energy: impl Energy + Send + 'static) -> Self {
        let dimension = Some(energy.dimension());
        Self::new(name, dimension, Kind::Other(Arc::new(energy), None))
    }

    /// The energy that `text` gives in `x1` … `xD` and `D`, such as `sin(2*sqrt(D)*x1)`. A fault in
    /// it is reported when the experiment is run.
    pub fn from_formula(
        name: impl Into<String>,
        text: impl Into<String>,
        dimension: usize,
    ) -> Self {
        Self::new(name, Some(dimension), Kind::Formula(text.into()))
    }

    pub(crate) fn from_model(name: &str, model: Model) -> Self {
        if let Model::Network(network) = model {
            return Self::from_network(name, network);
        }
        let (dimension, base) = (model.dimension(), model.base());
        let identity = Some(fingerprint(&ModelFile::from(&model)));
        let kind = Kind::Other(Arc::new(model), identity);
        Self {
            base: Some(base),
            ..Self::new(name, Some(dimension), kind)
        }
    }

    /// The energy times `scale`, which is an inverse temperature: above 1, the mass gathers in the wells.
    #[must_use]
    pub fn with_scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    /// Gives a value to a name in its formula.
    #[must_use]
    pub fn with_parameter(mut self, name: impl Into<String>, value: f64) -> Self {
        self.parameters.insert(name.into(), value);
        self
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is a formula that has this name in it.
    pub(crate) fn reads(&self, name: &str) -> bool {
        let parts = |c: char| !c.is_alphanumeric() && c != '_';
        matches!(&*self.kind, Kind::Formula(text) if text.split(parts).any(|word| word == name))
    }

    /// Whether it is a file of data, and no energy.
    pub(crate) fn is_data(&self) -> bool {
        matches!(*self.kind, Kind::Data(_))
    }

    /// The energy with everything decided, for the cells of this estimator on this base.
    pub(super) fn target(&self, base: Base, loss: Estimator, seed: u64) -> Checked<Arc<Target>> {
        let usual = if loss == Estimator::F1Sd { 10 } else { 15 };
        let dimension = self.dimension.unwrap_or(usual);
        let (scale, parameters) = (self.scale, &self.parameters);
        let key = format!("{base} {seed} {dimension} {scale} {parameters:?}");
        let mut targets = self.targets.lock().expect("nothing here panics");
        if !targets.contains_key(&key) {
            self.check(base, dimension)?;
            targets.insert(key.clone(), Arc::new(self.build(base, dimension, seed)?));
        }
        Ok(targets[&key].clone())
    }

    fn check(&self, base: Base, dimension: usize) -> Checked {
        let refuse = |key, problem| Err(SettingError::setting(key, problem));
        if self.dimension.is_none() && !matches!(*self.kind, Kind::Paper(_)) {
            let problem = "is missing: give the number of coordinates";
            return refuse("dimension", problem.into());
        }
        if let Some(own) = self.base.filter(|&own| own != base) {
            let problem = format!(
                "is \"{base}\", but the teacher lives on the {own}: set `base = \"{own}\"`"
            );
            return refuse("base", problem);
        } else if base == Base::Cube {
            Cube::new(dimension)?;
        }
        SettingError::within("dimension", dimension, 2..=1000)?;
        SettingError::within("teacher.scale", self.scale, -1e9..=1e9)?;
        for (name, &value) in &self.parameters {
            SettingError::require_finite("teacher.parameters", &[value])?;
            let is_axis = ["n", "dimension", "neurons", "scale"].contains(&&*name.to_lowercase());
            if is_axis || !is_free_name(name) {
                let problem = format!(
                    "has one called {name:?}: use a letter, then any letters, digits and _, and no name that a formula or `x_axis` has already"
                );
                return refuse("teacher.parameters", problem);
            }
        }
        let (neurons, own) = match &*self.kind {
            Kind::Drawn(weights) => (weights.len(), dimension),
            Kind::Network(network) => (network.neuron_count(), network.dimension()),
            Kind::Other(energy, _) => (0, energy.dimension()),
            Kind::Data(files) => (0, files.file.dimension()),
            _ => (0, dimension),
        };
        let most = (1_000_000 / dimension).min(100_000);
        if own != dimension {
            let has = match self.is_data() {
                true => "the data have",
                false => "the teacher's model has",
            };
            let problem = format!("is {dimension}, but {has} {own}: leave it out");
            return refuse("dimension", problem);
        } else if neurons > most {
            let problem =
                format!("has {neurons} entries, but {most} is the limit in this `dimension`");
            return refuse("teacher.weights", problem);
        }
        Ok(())
    }

    fn build(&self, base: Base, dimension: usize, seed: u64) -> Checked<Target> {
        // At scale 1 an energy keeps its fingerprint, and so its records and its random streams.
        let scaled = |identity: &String| match self.scale == 1.0 {
            true => identity.clone(),
            false => fingerprint(&(identity, self.scale)),
        };
        let mut network = match &*self.kind {
            Kind::Paper(weights) => {
                let directions = paper_directions::directions(weights.len(), dimension)?;
                Network::new(weights.to_vec(), Matrix::new(dimension, directions.into()))?
            }
            Kind::Drawn(weights) => {
                let stream = &mut Stream::new(seed).child("teacher");
                let directions = Points::uniform(weights.len(), dimension, stream);
                Network::new(weights.clone(), directions.into_matrix())?
            }
            Kind::Network(network) => network.clone(),
            Kind::Formula(text) => {
                let (formula, spelling) = Formula::parse(text, dimension, &self.parameters)
                    .map_err(|problem| SettingError::setting("teacher.formula", problem))?;
                let identity = scaled(&fingerprint(&(dimension, spelling)));
                return Target::of_energy(formula.scaled(self.scale), Some(identity), base);
            }
            Kind::Other(energy, identity) => {
                let energy = Scaled(energy.clone(), self.scale);
                return Target::of_energy(energy, identity.as_ref().map(scaled), base);
            }
            Kind::Data(files) => {
                return Ok(Target::of_data(Dataset::split(files, base, seed)?, base));
            }
        };
        (network.parameters_mut().0.iter_mut()).for_each(|weight| *weight *= self.scale);
        Target::of_network(network, base)
    }
}

impl fmt::Debug for Teacher {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Teacher").field(&self.name).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{Plain, near};

    #[test]
    fn a_papers_teacher_has_the_papers_dimension_and_any_teacher_is_scaled_whole() {
        let dimension = |loss| {
            Teacher::paper("one_2")
                .unwrap()
                .target(Base::Sphere, loss, 0)
                .unwrap()
                .measure()
                .unwrap()
                .energy()
                .dimension()
        };
        assert_eq!([Estimator::Mle, Estimator::F1Sd].map(dimension), [15, 10]);
        let fits = |neurons| {
            Teacher::with_random_directions("t", vec![0.0; neurons], 1000)
                .target(Base::Sphere, Estimator::Mle, 0)
                .is_ok()
        };
        assert_eq!([1000, 1001].map(fits), [true, false]);

        let teacher = Teacher::from_energy("t", Plain(2, |x| 2.0 * x[0])).with_scale(-3.0);
        let (target, x) = (
            teacher.target(Base::Sphere, Estimator::Mle, 0).unwrap(),
            Points::on_circle([0.0]),
        );
        let f = target.measure().unwrap().energy();
        near(f.gradients(&x).row(0)[0], -6.0, 1e-9);
        assert_eq!(
            (f.energies(&x)[0], f.suspected_wells().unwrap().len()),
            (-6.0, 2)
        );
        let references = [("a", 1.0), ("b", 2.0), ("a", 3.0)]
            .map(|(key, value)| target.reference(key.into(), || value));
        assert_eq!(references, [1.0, 2.0, 1.0]);
    }
}
