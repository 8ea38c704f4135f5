//! A model as a normalised density: log p(x) = −f(x) − log Z − log |𝕊ᵈ|.

use super::{LogPartition, OwnDataError};
use crate::compute::{Matrix, Stream};
use crate::model::Model;
use crate::sec3_setting::{Energy, GibbsMeasure, Network, Points, log_surface_area};

/// The most coordinates, over all its points, that one sample may have: 2 GiB of them.
pub const MAX_SAMPLE_VALUES: usize = 1 << 28;

/// A model with its log Z, which is the costly part: keep it to score or sample more than once.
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
pub struct Density<M = Network> {
    model: M,
    measure: GibbsMeasure<'static>,
    log_partition: LogPartition,
}

impl Density {
    /// Normalises `network`. The seed matters only where that takes tempering: above 𝕊², with
    /// directions that span more than a plane.
    pub fn new(network: Network, seed: u64) -> Result<Self, OwnDataError> {
        OwnDataError::require_usable(&network)?;
        let stream = Stream::new(seed).child("normalise");
        Self::with(GibbsMeasure::of_network(network.clone(), stream), network)
    }

    /// The network.
    pub fn network(&self) -> &Network {
        &self.model
    }
}

impl Density<Model> {
    /// Normalises a model of any kind. A network gives the same numbers as under [`Density::new`].
    pub fn of(model: Model, seed: u64) -> Result<Self, OwnDataError> {
        OwnDataError::require_usable_model(&model)?;
        Self::with(model.measure(Stream::new(seed).child("normalise")), model)
    }
}

impl<M: Energy> Density<M> {
    fn with(measure: GibbsMeasure<'static>, model: M) -> Result<Self, OwnDataError> {
        Ok(Self {
            log_partition: measure.log_partition().or(Err(OwnDataError::Unresolved))?,
            model,
            measure,
        })
    }

    /// Itself, if the model's mass was found, so that it can be sampled.
    pub(super) fn drawable(self) -> Result<Self, OwnDataError> {
        let cost = self.measure.draw_cost();
        cost.map(|_| self).or(Err(OwnDataError::Unresolved))
    }

    /// The model, as an energy against τ.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// log Z against τ, with its error and whether it can be trusted.
    pub fn log_partition(&self) -> LogPartition {
        self.log_partition
    }

    /// The log-densities with the log Z behind them, from which the NLL and its error follow.
    pub fn scores(&self, points: &Points) -> Result<Scores, OwnDataError> {
        Ok(Scores {
            log_densities: self.log_densities(points)?,
            log_partition: self.log_partition(),
        })
    }

    /// The log-density at each point, in nats against surface measure.
    pub fn log_densities(&self, points: &Points) -> Result<Vec<f64>, OwnDataError> {
        OwnDataError::require_same_sphere(&self.model, points)?;
        let constant = self.log_partition().value + log_surface_area(points.dimension());
        Ok(self
            .model
            .energies(points)
            .into_iter()
            .map(|f| -f - constant)
            .collect())
    }

    /// `count` draws: independent, and exact but for about a thousandth of the mass.
    pub fn sample(&self, count: usize, seed: u64) -> Result<Points, OwnDataError> {
        let (blocks, dimension) = (self.sample_in_blocks(count, seed)?, self.model.dimension());
        let mut values = Vec::with_capacity(count * dimension);
        blocks.for_each(|block| values.extend(block.values()));
        Ok(Points::from_unit_rows(Matrix::new(dimension, values)))
    }

    /// The same draws, a block at a time.
    pub(crate) fn sample_in_blocks(
        &self,
        count: usize,
        seed: u64,
    ) -> Result<impl Iterator<Item = Points>, OwnDataError> {
        require_count(&self.model, count)?;
        let blocks = self
            .measure
            .blocks(count, Stream::new(seed).child("sample"));
        Ok(blocks
            .or(Err(OwnDataError::Unresolved))?
            .map(Points::from_unit_rows))
    }
}

/// The result of [`score`] and [`Density::scores`].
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
    Density::new(network.clone(), seed)?.scores(points)
}

/// `count` draws from `network`: [`Density::sample`] in one call.
pub fn sample(network: &Network, count: usize, seed: u64) -> Result<Points, OwnDataError> {
    require_count(network, count)?;
    Density::new(network.clone(), seed)?.sample(count, seed)
}

/// A seed for draws that a user's points are judged by. It must not be the user's own, since those
/// points may be this very model's sample.
pub(super) fn reference_seed(stream: &mut Stream) -> u64 {
    stream.below(1 << 31) as u64 | 1 << 63
}

fn require_count(model: &dyn Energy, count: usize) -> Result<(), OwnDataError> {
    OwnDataError::require_within(
        "the number of draws",
        count,
        0,
        MAX_SAMPLE_VALUES / model.dimension(),
    )
}
