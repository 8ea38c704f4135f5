//! A teacher with everything decided, or the data in its place, and what is known of it so far.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::dataset::{Dataset, Part};
use super::fingerprint;
use super::jumps::{Jump, find_jump, place};
use super::warnings::needs_biases;
use crate::compute::{Matrix, Stream, norm};
use crate::sec3_setting::cube::spins_of;
use crate::sec3_setting::engine::Proposal;
use crate::sec3_setting::{
    Base, Cube, Energy, GibbsMeasure, Network, OnSpins, Points, SettingError,
};
use crate::sec5_algorithms::Solver;
use crate::sec5_algorithms::penalised::{SHARP, concentration};

/// Past this size, an energy has too few digits left for its differences, which are all that counts.
const LARGEST_OFFSET: f64 = 1e9;

/// Past this 𝔼_τ p², the 600 uniform proposals of a step are worth fewer than 20 draws.
const MOST_CONCENTRATION: f64 = 30.0;

enum Law {
    Known(Box<GibbsMeasure<'static>>),
    /// With an estimate of its 𝔼_τ p².
    Observed(Dataset, OnceLock<f64>),
}

/// A law to draw data from. What takes work to find out about it is found out once.
pub(crate) struct Target {
    law: Law,
    base: Base,
    pub network: Option<Arc<Network>>,
    /// Tells this energy from others, whatever it is called.
    pub fingerprint: String,
    jump: OnceLock<Result<Option<Jump>, SettingError>>,
    needs_biases: OnceLock<Result<bool, SettingError>>,
    /// Its own discrepancies, which cells share across spaces and sample sizes.
    references: Mutex<BTreeMap<String, f64>>,
}

impl Target {
    fn new(law: Law, base: Base, network: Option<Arc<Network>>, identity: String) -> Self {
        let (jump, needs_biases, references) = Default::default();
        Self {
            law,
            base,
            network,
            fingerprint: match base {
                Base::Sphere => identity,
                Base::Cube => fingerprint(&(base, identity)),
            },
            jump,
            needs_biases,
            references,
        }
    }

    /// The training rows alone name its streams, so that no other row can change a model's data.
    pub(super) fn of_data(data: Dataset, base: Base) -> Self {
        let rows = data.part(Part::Training);
        let identity = fingerprint(&(rows.dimension(), rows.values()));
        Self::new(Law::Observed(data, OnceLock::new()), base, None, identity)
    }

    pub(super) fn of_network(network: Network, base: Base) -> Result<Self, SettingError> {
        // A neuron that is always on adds a constant, which may cancel against another's.
        let constants = network
            .terms()
            .map(|(w, theta, b)| w.abs() * (b - norm(theta)).max(0.0));
        check_offset(
            constants.sum::<f64>() / network.neuron_count() as f64,
            "lower the `biases`",
        )?;
        let depths = network
            .terms()
            .map(|(w, theta, b)| w.min(0.0) * (b + norm(theta)).max(0.0));
        check_offset(
            depths.sum::<f64>() / network.neuron_count() as f64,
            "use smaller `weights`",
        )?;
        let (fingerprint, network) = (network_fingerprint(&network), Arc::new(network));
        let law = Law::Known(measure_of(network.clone(), Some(&network), base).into());
        Ok(Self::new(law, base, Some(network), fingerprint))
    }

    /// Without an `identity`, an energy is known by its values at a thousand fixed points, or at every corner.
    pub(super) fn of_energy(
        energy: Arc<dyn Energy + Send>,
        identity: Option<String>,
        base: Base,
    ) -> Result<Self, SettingError> {
        let (dimension, stream) = (energy.dimension(), &mut Stream::new(0).child("probes"));
        let probes = match base {
            Base::Sphere => Points::uniform(1000, dimension, stream).into_matrix(),
            Base::Cube => spins_of(
                Cube::new(dimension)?.quadrature().nodes().values(),
                dimension,
            ),
        };
        let values = energy.energies(&probes);
        if let Some((x, f)) = probes.rows().zip(&values).find(|(_, f)| !f.is_finite()) {
            let x = place(x);
            let problem = format!(
                "has no finite energy at {x}, where it gives {f}: it needs one on the whole {base}"
            );
            return Err(SettingError::setting("teacher", problem));
        }
        check_offset(
            values.iter().copied().fold(f64::INFINITY, f64::min),
            "subtract its constant part",
        )?;
        // Rounded, so that machines which differ in the last bit still share records.
        let values = Vec::from_iter(values.iter().map(|&f| f as f32));
        let fingerprint = identity.unwrap_or_else(|| fingerprint(&(dimension, values)));
        let law = Law::Known(measure_of(energy, None, base).into());
        Ok(Self::new(law, base, None, fingerprint))
    }

    /// Its measure, unless it is known only by its data.
    pub fn measure(&self) -> Option<&GibbsMeasure<'static>> {
        match &self.law {
            Law::Known(measure) => Some(measure),
            Law::Observed(..) => None,
        }
    }

    pub fn data(&self) -> Option<&Dataset> {
        match &self.law {
            Law::Known(_) => None,
            Law::Observed(data, _) => Some(data),
        }
    }

    /// Tells it from every other target. Data with other test rows are another, since their NLLs do not compare.
    pub fn family(&self) -> String {
        let held_out = self.data().map(|data| &*data.held_out.fingerprint);
        format!("{}{}", self.fingerprint, held_out.unwrap_or_default())
    }

    pub fn dimension(&self) -> usize {
        match &self.law {
            Law::Known(measure) => measure.energy().dimension(),
            Law::Observed(data, _) => data.part(Part::Training).dimension(),
        }
    }

    /// `count` fresh draws, or as many rows as that `part` of the data can give.
    pub(super) fn sample(
        &self,
        part: Part,
        count: usize,
        stream: &mut Stream,
    ) -> Result<Points, SettingError> {
        match &self.law {
            Law::Known(measure) => measure.sample(count, stream),
            Law::Observed(data, _) => Ok(data.subsample(part, count, stream)),
        }
    }

    /// Whether uniform proposals would fail to train or to validate its students. The converged
    /// solver's nodes are few and fixed, so they gain from tempering sooner.
    pub(super) fn is_cold(&self, solver: Solver) -> Result<bool, SettingError> {
        let most = if solver == Solver::Converged {
            SHARP
        } else {
            MOST_CONCENTRATION
        };
        let estimate = |data: &Dataset| {
            let stream = &mut Stream::new(0).child("concentration");
            let rows = data.subsample(Part::Training, 10_000, stream);
            concentration(&Proposal::covering(&rows, stream), &rows)
        };
        Ok(match &self.law {
            _ if self.base == Base::Cube => false,
            Law::Known(measure) => {
                (measure.mild()?).is_none_or(|search| search.concentration > most)
            }
            Law::Observed(data, known) => *known.get_or_init(|| estimate(data)) > most,
        })
    }

    /// What a draw costs, in random numbers, unless there can be none.
    pub fn draw_cost(&self) -> Result<f64, SettingError> {
        /// About how many nanoseconds a random number takes.
        const RANDOM_NUMBER: f64 = 5.0;
        let Some(measure) = self.measure() else {
            return Ok(1.0);
        };
        let Some(search) = measure.mild()? else {
            return Ok(measure.draw_cost()? / RANDOM_NUMBER);
        };
        // A hundred neurons cost about as much as drawing the proposal.
        let neurons = self.network.as_deref().map_or(1, Network::neuron_count);
        Ok((self.dimension() * (1 + neurons / 100)) as f64 / search.acceptance)
    }

    /// A place where the energy is not continuous, if one is found. A network has none.
    pub fn jump(&self) -> Result<Option<Jump>, SettingError> {
        let opaque = self.measure().filter(|_| self.network.is_none());
        let find = || opaque.map_or(Ok(None), find_jump);
        self.jump.get_or_init(find).clone()
    }

    pub(super) fn needs_biases(&self) -> Result<bool, SettingError> {
        let may_be_odd = self.network.as_deref().is_none_or(Network::has_biases);
        let find = || (self.measure().filter(|_| may_be_odd)).map_or(Ok(false), needs_biases);
        self.needs_biases.get_or_init(find).clone()
    }

    pub(super) fn reference(&self, key: String, measure: impl FnOnce() -> f64) -> f64 {
        let references = || self.references.lock().expect("no run panics");
        let known = references().get(&key).copied();
        let reference = known.unwrap_or_else(measure);
        references().insert(key, reference);
        reference
    }
}

/// A teacher's measure is a property of its energy, so it takes no seed.
pub(crate) fn measure_of(
    energy: Arc<dyn Energy + Send>,
    network: Option<&Network>,
    base: Base,
) -> GibbsMeasure<'static> {
    let stream = Stream::new(0).child("teacher's measure");
    match network {
        _ if base == Base::Cube => GibbsMeasure::on_cube(OnSpins(Scaled(energy, 1.0))),
        Some(network) => GibbsMeasure::of_network(network.clone(), stream),
        None => GibbsMeasure::shared(energy, stream),
    }
}

fn check_offset(offset: f64, remedy: &str) -> Result<(), SettingError> {
    if offset.abs() <= LARGEST_OFFSET {
        return Ok(());
    }
    let problem = format!(
        "has an energy of about {offset:.1e}, beside which rounding swamps the differences that decide its law: {remedy}"
    );
    Err(SettingError::setting("teacher", problem))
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

/// An energy times a number.
pub(super) struct Scaled(pub Arc<dyn Energy + Send>, pub f64);

impl Energy for Scaled {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        self.0.energies(points).iter().map(|f| self.1 * f).collect()
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        let mut gradients = self.0.gradients(points);
        gradients.scale_rows(std::iter::repeat(self.1));
        gradients
    }

    fn suspected_wells(&self) -> Option<Points> {
        self.0.suspected_wells()
    }
}
