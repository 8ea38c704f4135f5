//! A teacher with everything decided, and what is known of it so far.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::fingerprint;
use super::jumps::{Jump, find_jump, place};
use super::warnings::needs_biases;
use crate::compute::{Stream, norm};
use crate::sec3_setting::{Energy, GibbsMeasure, Network, Points, SettingError};
use crate::sec5_algorithms::Solver;
use crate::sec5_algorithms::penalised::SHARP;

/// Past this size, an energy has too few digits left for its differences, which are all that counts.
const LARGEST_OFFSET: f64 = 1e9;

/// Past this 𝔼_τ p², the 600 uniform proposals of a step are worth fewer than 20 draws.
const MOST_CONCENTRATION: f64 = 30.0;

/// An energy to draw data from. What takes work to find out about it is found out once.
pub(crate) struct Target {
    pub measure: GibbsMeasure<'static>,
    pub network: Option<Arc<Network>>,
    /// Tells this energy from others, whatever it is called.
    pub fingerprint: String,
    jump: OnceLock<Result<Option<Jump>, SettingError>>,
    needs_biases: OnceLock<Result<bool, SettingError>>,
    /// Its own discrepancies, which cells share across spaces and sample sizes.
    references: Mutex<BTreeMap<String, f64>>,
}

impl Target {
    fn new(
        energy: Arc<dyn Energy + Send>,
        network: Option<Arc<Network>>,
        fingerprint: String,
    ) -> Self {
        let (jump, needs_biases, references) = Default::default();
        Self {
            measure: measure_of(energy, network.as_deref()),
            network,
            fingerprint,
            jump,
            needs_biases,
            references,
        }
    }

    pub(super) fn of_network(network: Network) -> Result<Self, SettingError> {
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
        Ok(Self::new(network.clone(), Some(network), fingerprint))
    }

    /// Without an `identity`, an energy is known by its values at a thousand fixed points.
    pub(super) fn of_energy(
        energy: Arc<dyn Energy + Send>,
        identity: Option<String>,
    ) -> Result<Self, SettingError> {
        let probes = Points::uniform(
            1000,
            energy.dimension(),
            &mut Stream::new(0).child("probes"),
        );
        let values = energy.energies(&probes);
        if let Some((x, f)) = probes.rows().zip(&values).find(|(_, f)| !f.is_finite()) {
            let x = place(x);
            let problem = format!(
                "has no finite energy at {x}, where it gives {f}: it needs one on the whole sphere"
            );
            return Err(SettingError::setting("teacher", problem));
        }
        check_offset(
            values.iter().copied().fold(f64::INFINITY, f64::min),
            "subtract its constant part",
        )?;
        // Rounded, so that machines which differ in the last bit still share records.
        let values = Vec::from_iter(values.iter().map(|&f| f as f32));
        let fingerprint = identity.unwrap_or_else(|| fingerprint(&(energy.dimension(), values)));
        Ok(Self::new(energy, None, fingerprint))
    }

    /// Whether uniform proposals would fail to train or to validate its students. The converged
    /// solver's nodes are few and fixed, so they gain from tempering sooner.
    pub(super) fn is_cold(&self, solver: Solver) -> Result<bool, SettingError> {
        let most = if solver == Solver::Converged {
            SHARP
        } else {
            MOST_CONCENTRATION
        };
        let mild = self.measure.mild()?;
        Ok(mild.is_none_or(|search| search.concentration > most))
    }

    /// What a draw costs, in random numbers, unless there can be none.
    pub fn draw_cost(&self) -> Result<f64, SettingError> {
        /// About how many nanoseconds a random number takes.
        const RANDOM_NUMBER: f64 = 5.0;
        let Some(search) = self.measure.mild()? else {
            return Ok(self.measure.draw_cost()? / RANDOM_NUMBER);
        };
        // A hundred neurons cost about as much as drawing the proposal.
        let neurons = self.network.as_deref().map_or(1, Network::neuron_count);
        Ok((self.measure.energy().dimension() * (1 + neurons / 100)) as f64 / search.acceptance)
    }

    /// A place where the energy is not continuous, if one is found. A network has none.
    pub fn jump(&self) -> Result<Option<Jump>, SettingError> {
        let find = || match self.network {
            Some(_) => Ok(None),
            None => find_jump(&self.measure),
        };
        self.jump.get_or_init(find).clone()
    }

    pub(super) fn needs_biases(&self) -> Result<bool, SettingError> {
        if self
            .network
            .as_ref()
            .is_some_and(|network| !network.has_biases())
        {
            return Ok(false);
        }
        self.needs_biases
            .get_or_init(|| needs_biases(&self.measure))
            .clone()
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
) -> GibbsMeasure<'static> {
    let stream = Stream::new(0).child("teacher's measure");
    match network {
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
