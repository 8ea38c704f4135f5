//! A model as a normalised density: log p(x) = −f(x) − log Z − log |𝕊ᵈ|.

use super::{LogPartition, OwnDataError};
use crate::compute::Stream;
use crate::sec3_setting::{Energy, Network, Normalized, Points, log_surface_area};

/// The most coordinates, over all its points, that one sample may have: 2 GiB of them.
pub const MAX_SAMPLE_VALUES: usize = 1 << 28;

/// A network with its log Z, which is the costly part: keep it to score or sample more than once.
///
/// ```
/// use shallow_ebm::{Matrix, Network, own_data::Density};
///
/// // On 𝕊², f = −300σ(x₁) has Z = ½ + (e³⁰⁰ − 1)/600.
/// let network = Network::new(vec![-300.0], Matrix::from_rows(3, [[1.0, 0.0, 0.0]]))?;
/// let log_z = Density::new(network, 0)?.log_partition();
/// assert!(log_z.trusted && (log_z.value - (300.0 - 600f64.ln())).abs() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Density {
    network: Network,
    measure: Normalized,
}

impl Density {
    /// Normalises `network`. The seed matters only where that takes annealing: above 𝕊², with
    /// directions that span more than a plane.
    pub fn new(network: Network, seed: u64) -> Result<Self, OwnDataError> {
        OwnDataError::require_usable(&network)?;
        let measure = Normalized::new(&network, &Stream::new(seed).child("normalise"));
        Ok(Self { network, measure })
    }

    /// The network.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// log Z against τ, with its error and whether it can be trusted.
    pub fn log_partition(&self) -> LogPartition {
        self.measure.log_partition
    }

    /// The log-density at each point, in nats against surface measure.
    pub fn log_densities(&self, points: &Points) -> Result<Vec<f64>, OwnDataError> {
        OwnDataError::require_same_sphere(&self.network, points)?;
        let constant = self.log_partition().value + log_surface_area(points.dimension());
        Ok(self
            .network
            .energies(points)
            .into_iter()
            .map(|f| -f - constant)
            .collect())
    }

    /// `count` draws: exact and independent where log Z comes from quadrature, and nearly so
    /// where it comes from annealing.
    pub fn sample(&self, count: usize, seed: u64) -> Result<Points, OwnDataError> {
        require_count(&self.network, count)?;
        self.measure
            .sample(count, &mut Stream::new(seed).child("sample"))
            .ok_or(OwnDataError::Unresolved)
    }
}

/// The result of [`score`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// The log-density at each point, in nats against surface measure.
    pub log_densities: Vec<f64>,
    /// The normaliser behind them. Its error is common to them all.
    pub log_partition: LogPartition,
}

/// The log-density of `network` at each of `points`: [`Density::log_densities`] in one call.
pub fn score(network: &Network, points: &Points, seed: u64) -> Result<Scores, OwnDataError> {
    OwnDataError::require_same_sphere(network, points)?;
    let density = Density::new(network.clone(), seed)?;
    Ok(Scores {
        log_densities: density.log_densities(points)?,
        log_partition: density.log_partition(),
    })
}

/// `count` draws from `network`: [`Density::sample`] in one call.
pub fn sample(network: &Network, count: usize, seed: u64) -> Result<Points, OwnDataError> {
    require_count(network, count)?;
    Density::new(network.clone(), seed)?.sample(count, seed)
}

fn require_count(network: &Network, count: usize) -> Result<(), OwnDataError> {
    OwnDataError::require_within(
        "the number of draws",
        count,
        0,
        MAX_SAMPLE_VALUES / network.dimension(),
    )
}
