//! A model as a normalised density, and what that says of some points.
//!
//! An energy f gives a density against τ, the uniform probability measure. Against surface measure,
//! which is usual for directional data, the sphere's area comes in too:
//!
//! > log p(x) = −f(x) − log Z − log |𝕊ᵈ|.
//!
//! On the cube the number of corners takes the area's place, and p is the probability of a row of spins.

use std::marker::PhantomData;

use super::error::{MAX_ENERGY, OwnDataError, Result};
use crate::compute::{Matrix, Stream, norm, student_quantile};
use crate::model::Model;
use crate::sec3_setting::engine::mean;
use crate::sec3_setting::{Energy, GibbsMeasure, LogPartition, Network, Points, SettingError};

/// The most coordinates that one sample may have, over all its points: 2 GiB of them.
pub(super) const MAX_SAMPLE_VALUES: usize = 1 << 28;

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
///
/// `M` says whether the model is known to be a network.
pub struct Density<M = Network> {
    kind: PhantomData<fn() -> M>,
    model: Model,
    measure: GibbsMeasure<'static>,
    log_partition: LogPartition,
}

impl Density {
    /// Normalises a network. The seed matters only where that takes tempering: above 𝕊², with
    /// directions that span more than a plane.
    pub fn new(network: Network, seed: u64) -> Result<Self> {
        Self::normalised(network.into(), seed)
    }

    /// The network.
    pub fn network(&self) -> &Network {
        self.model.as_network().expect("made from a network")
    }
}

impl Density<Model> {
    /// Normalises a model of any kind, of dimension at most 1024.
    pub fn of(model: Model, seed: u64) -> Result<Self> {
        Self::normalised(model, seed)
    }
}

impl<M> Density<M> {
    fn normalised(model: Model, seed: u64) -> Result<Self> {
        OwnDataError::require_dimension(model.dimension())?;
        let network = model.neurons();
        let terms = network.into_iter().flat_map(Network::terms);
        let reach = terms.map(|(w, theta, b)| w.abs() * (norm(theta) + b.abs()));
        let reach = reach.sum::<f64>() / network.map_or(1, Network::neuron_count) as f64;
        if reach > MAX_ENERGY || reach.is_nan() {
            return Err(OwnDataError::EnergyTooLarge(reach));
        }
        let measure = model.measure(Stream::new(seed).child("normalise"));
        Ok(Self {
            log_partition: measure.log_partition().or(Err(OwnDataError::Unresolved))?,
            model,
            measure,
            kind: PhantomData,
        })
    }

    /// Itself, if the model's mass was found, so that it can be sampled.
    pub(super) fn drawable(self) -> Result<Self> {
        let cost = self.measure.draw_cost();
        cost.map(|_| self).or(Err(OwnDataError::Unresolved))
    }

    /// The model, as an energy against τ.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// log Z against τ, with its error and whether it can be trusted.
    pub fn log_partition(&self) -> LogPartition {
        self.log_partition
    }

    /// The log-density at each point, in nats against surface measure.
    pub fn log_densities(&self, points: &Points) -> Result<Vec<f64>> {
        OwnDataError::require_same_sphere(&self.model, points)?;
        let constant = self.log_partition.value + self.model.base().log_size(points.dimension());
        let energies = self.model.energies(points).into_iter();
        Ok(energies.map(|f| -f - constant).collect())
    }

    /// The log-densities with the log Z behind them, from which the NLL and its error follow.
    pub fn scores(&self, points: &Points) -> Result<Scores> {
        Ok(Scores {
            log_densities: self.log_densities(points)?,
            log_partition: self.log_partition,
        })
    }

    /// `count` independent draws, of at most 2²⁸ coordinates in all. They are exact but for about a
    /// thousandth of the mass.
    pub fn sample(&self, count: usize, seed: u64) -> Result<Points> {
        let (blocks, dimension) = (self.blocks(count, seed)?, self.model.dimension());
        let mut values = Vec::with_capacity(count * dimension);
        blocks.for_each(|block| values.extend(block.values()));
        Ok(Points::from_unit_rows(Matrix::new(dimension, values)))
    }

    /// The same draws, a block at a time.
    pub(super) fn blocks(&self, count: usize, seed: u64) -> Result<impl Iterator<Item = Points>> {
        let most = MAX_SAMPLE_VALUES / self.model.dimension();
        SettingError::within("count", count, 0..=most)?;
        let stream = Stream::new(seed).child("sample");
        let blocks = self.measure.blocks(count, stream);
        Ok((blocks.or(Err(OwnDataError::Unresolved))?).map(Points::from_unit_rows))
    }

    /// Draws to judge a user's points by. Those points may be this very model's sample, so these
    /// take a seed from 2⁶³ up, which a user is unlikely to have typed.
    pub(super) fn reference(&self, count: usize, mut from: Stream) -> Result<Points> {
        self.sample(count, from.below(1 << 31) as u64 | 1 << 63)
    }

    /// For each log-density, the probability that a draw from the model has one no higher.
    ///
    /// The points whose tail probability is at least α make up the highest-density region of mass
    /// 1 − α. Each value is a rank among 99,999 draws (fewer above D = 32), so it is never 0.
    ///
    /// ```
    /// use shallow_ebm::{Matrix, Network, Points, own_data::Density};
    ///
    /// // A single peak at angle 0, on a floor.
    /// let peak = Network::new(vec![-3.0], Matrix::from_rows(2, [[1.0, 0.0]]))?;
    /// let density = Density::new(peak, 0)?;
    /// let log_densities = density.log_densities(&Points::on_circle([0.0, 1.5]))?;
    /// let tails = density.tail_probabilities(&log_densities, 0)?;
    /// assert!(tails[0] == 1.0 && tails[1] < 0.2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tail_probabilities(&self, log_densities: &[f64], seed: u64) -> Result<Vec<f64>> {
        let count = (3_200_000 / self.model.dimension()).min(99_999);
        let draws = self.reference(count, Stream::new(seed).child("tails"))?;
        let mut drawn = self.log_densities(&draws)?;
        drawn.sort_by(f64::total_cmp);
        // Where the density is flat, rounding must not rank one point above another.
        let below = |value: &f64| drawn.partition_point(|&draw| draw <= value + 1e-9);
        let tail = |value| (1 + below(value)) as f64 / (1 + count) as f64;
        Ok(log_densities.iter().map(tail).collect())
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

impl Scores {
    /// The negative log-likelihood (NLL): minus the mean log-density.
    pub fn nll(&self) -> Estimate {
        let terms = self.log_densities.iter().map(|value| -value);
        Estimate::of(terms.collect(), self.log_partition.error)
    }

    /// This NLL less that of `other`, which scored the same points in the same order. It is
    /// negative if this model is the better one.
    ///
    /// The difference is taken point by point. A point that is unlikely under both models then
    /// cancels, and the interval is often far narrower than that of either NLL.
    pub fn nll_minus(&self, other: &Self) -> Result<Estimate> {
        let (ours, theirs) = (&self.log_densities, &other.log_densities);
        SettingError::require_count("log_densities", theirs.len(), ours.len())?;
        let terms = ours.iter().zip(theirs).map(|(ours, theirs)| theirs - ours);
        let shared_error = self.log_partition.error.hypot(other.log_partition.error);
        Ok(Estimate::of(terms.collect(), shared_error))
    }
}

/// A mean over independent points, in nats a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean.
    pub value: f64,
    /// Its standard error, from the scatter of the points and the error of log Z. It is NaN for
    /// fewer than two points, as are the ends of the interval.
    pub standard_error: f64,
    /// The lower end of Student's 95% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Estimate {
    /// The mean of `terms`, which also share one error that no number of points would reduce.
    fn of(terms: Vec<f64>, shared_error: f64) -> Self {
        let (value, n) = (mean(&terms), terms.len() as f64);
        let variance = terms.iter().map(|term| (term - value).powi(2)).sum::<f64>() / (n - 1.0);
        let standard_error = (variance / n + shared_error * shared_error).sqrt();
        let reach = standard_error * student_quantile(n - 1.0);
        Self {
            value,
            standard_error,
            low: value - reach,
            high: value + reach,
        }
    }
}

/// The log-density of `network` at each of `points`: [`Density::scores`] in one call.
pub fn score(network: &Network, points: &Points, seed: u64) -> Result<Scores> {
    Density::new(network.clone(), seed)?.scores(points)
}

/// `count` draws from `network`: [`Density::sample`] in one call.
pub fn sample(network: &Network, count: usize, seed: u64) -> Result<Points> {
    Density::new(network.clone(), seed)?.sample(count, seed)
}
