//! A teacher with everything decided, and what is known of it so far.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::warnings::needs_biases;
use super::{ExperimentError, fingerprint};
use crate::compute::{Stream, norm};
use crate::sec3_setting::{Energy, Network, Points, RejectionSampler, SettingError};

/// Past this size, an energy has too few digits left for its differences, which are all that counts.
const LARGEST_OFFSET: f64 = 1e9;

/// An energy to draw data from. What takes work to find out about it is found out once.
pub(crate) struct Target {
    pub energy: Arc<dyn Energy + Send>,
    pub network: Option<Arc<Network>>,
    /// Tells this energy from others, whatever it is called.
    pub fingerprint: String,
    acceptance: OnceLock<Result<f64, SettingError>>,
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
        let (acceptance, needs_biases, references) = Default::default();
        Self {
            energy,
            network,
            fingerprint,
            acceptance,
            needs_biases,
            references,
        }
    }

    pub(super) fn of_network(network: Network) -> Result<Self, ExperimentError> {
        // A neuron that is always on adds a constant, which may cancel against another's.
        let constants = network
            .terms()
            .map(|(w, theta, b)| w.abs() * (b - norm(theta)).max(0.0));
        check_offset(
            constants.sum::<f64>() / network.neuron_count() as f64,
            "lower the `biases`",
        )?;
        let (fingerprint, network) = (network_fingerprint(&network), Arc::new(network));
        Ok(Self::new(network.clone(), Some(network), fingerprint))
    }

    /// Without an `identity`, an energy is known by its values at a thousand fixed points.
    pub(super) fn of_energy(
        energy: Arc<dyn Energy + Send>,
        identity: Option<String>,
    ) -> Result<Self, ExperimentError> {
        let probes = Points::uniform(
            1000,
            energy.dimension(),
            &mut Stream::new(0).child("probes"),
        );
        let values = energy.energies(&probes);
        if let Some((x, f)) = probes.rows().zip(&values).find(|(_, f)| !f.is_finite()) {
            let x = Vec::from_iter(x.iter().take(8).map(|x| format!("{x:.3}"))).join(", ");
            let problem = format!(
                "has no finite energy at x1, x2, … = {x}, where it gives {f}: it needs one on the whole sphere"
            );
            return Err(ExperimentError::setting("teacher", problem));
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

    /// The share of uniform proposals that its sampler accepts, unless it cannot be sampled.
    pub fn acceptance(&self) -> Result<f64, SettingError> {
        let find = || RejectionSampler::new(&*self.energy).map(|sampler| sampler.acceptance());
        self.acceptance.get_or_init(find).clone()
    }

    /// What a proposal costs, in random numbers. A hundred neurons cost about as much as its drawing.
    pub fn proposal_cost(&self) -> f64 {
        let neurons = self
            .network
            .as_ref()
            .map_or(1, |network| network.neuron_count());
        (self.energy.dimension() * (1 + neurons / 100)) as f64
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
            .get_or_init(|| needs_biases(&*self.energy))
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

fn check_offset(offset: f64, remedy: &str) -> Result<(), ExperimentError> {
    if offset.abs() <= LARGEST_OFFSET {
        return Ok(());
    }
    let problem = format!(
        "has an energy of about {offset:.1e}, beside which rounding swamps the differences that decide its law: {remedy}"
    );
    Err(ExperimentError::setting("teacher", problem))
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
