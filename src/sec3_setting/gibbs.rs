//! Energies, their Gibbs measures, and maximum likelihood (§3.1).
//!
//! An [`Energy`] f defines the probability measure
//!
//! > dν_f/dτ = e^(−f)/Z,  Z = ∫ e^(−f) dτ.
//!
//! Z is the *partition function*. Adding a constant to f changes Z and leaves ν_f as it is. The
//! *score* s = ∇ log(dν_f/dτ) = −∇f points towards likelier places, and does not involve Z.
//!
//! Maximum likelihood chooses the energy of least *cross-entropy* with the sample's empirical
//! measure νₙ:
//!
//! > H(νₙ, ν_f) = (1/n) Σᵢ f(xᵢ) + log Z.  (1)
//!
//! The first term pulls the energy down at the data, and the second keeps it from falling everywhere.
//! Their sum is convex in f. For the true law ν in place of νₙ, it exceeds its least possible value
//! by the *Kullback–Leibler divergence*, which is the paper's measure of error:
//!
//! > KL(ν ‖ ν_f) = ∫ log(dν/dν_f) dν = H(ν, ν_f) − H(ν, ν).
//!
//! # Computing them
//!
//! A [`Quadrature`] replaces τ by weighted nodes, and so every integral by a sum. The sums are taken
//! in logarithms, so that no energy overflows. Two measures restricted to the same nodes are both
//! probability vectors, so their KL divergence is never negative: this is the test KL of §6.
//!
//! Uniform nodes serve while the energy spans a few nats. A sharper measure rests on few of them,
//! which [`DiscreteGibbs::effective_points`] reveals. The [engine](super::engine) places nodes for
//! such a measure.

use super::{Points, SettingError};
use crate::compute::{Matrix, Stream};

/// A function on the sphere with a gradient almost everywhere.
///
/// Gibbs measures, samplers and metrics ask no more than this, so a target need not be a network.
///
/// ```
/// use shallow_ebm::{Energy, Matrix, Points};
///
/// /// f(x) = −3x₁, whose Gibbs measure is a von Mises–Fisher law.
/// struct Tilt;
///
/// impl Energy for Tilt {
///     fn dimension(&self) -> usize {
///         2
///     }
///     fn energies(&self, points: &Matrix) -> Vec<f64> {
///         points.rows().map(|x| -3.0 * x[0]).collect()
///     }
///     fn gradients(&self, points: &Matrix) -> Matrix {
///         Matrix::from_rows(2, points.rows().map(|_| [-3.0, 0.0]))
///     }
/// }
///
/// // At the mode the score vanishes: all of the gradient is radial.
/// assert_eq!(Tilt.scores(&Points::on_circle([0.0])).row(0), [0.0, 0.0]);
/// ```
pub trait Energy: Sync {
    /// D, the number of coordinates of a point.
    fn dimension(&self) -> usize;

    /// f at each row.
    fn energies(&self, points: &Matrix) -> Vec<f64>;

    /// The gradient in ℝᴰ at each row. Any extension of f off the sphere will do.
    fn gradients(&self, points: &Matrix) -> Matrix;

    /// Points near which f may have a well too narrow for random starts to find. The
    /// [engine](super::engine) descends from each, so one point anywhere on a well's slope will do.
    fn suspected_wells(&self) -> Option<Points> {
        None
    }

    /// The score s(x) = −Pₓ∇f(x) at each point.
    fn scores(&self, points: &Points) -> Matrix {
        let mut scores = self.gradients(points);
        points.project_on_tangents(&mut scores);
        scores.values_mut().iter_mut().for_each(|s| *s = -*s);
        scores
    }
}

impl<E: Energy + ?Sized> Energy for &E {
    fn dimension(&self) -> usize {
        E::dimension(self)
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        E::energies(self, points)
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        E::gradients(self, points)
    }

    fn suspected_wells(&self) -> Option<Points> {
        E::suspected_wells(self)
    }

    fn scores(&self, points: &Points) -> Matrix {
        E::scores(self, points)
    }
}

/// Nodes and weights that stand for the base measure τ.
///
/// ```
/// use shallow_ebm::{Matrix, Network, Points, sec3_setting::Quadrature};
///
/// // On 𝕊², x₁ is uniform on [−1, 1], so f = 2σ(x₁) has Z = ½ + (1 − e⁻²)/4.
/// let energy = Network::new(vec![2.0], Matrix::from_rows(3, [[1.0, 0.0, 0.0]]))?;
/// let log_z = Quadrature::new(Points::fibonacci(20_000).into_matrix()).log_partition(&energy);
/// assert!((log_z.exp() - (0.75 - (-2.0f64).exp() / 4.0)).abs() < 1e-5);
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Quadrature {
    nodes: Matrix,
    log_weights: Vec<f64>,
    /// Whether it is τ itself, so that no measure is too sharp for it.
    pub(crate) is_exact: bool,
}

impl Quadrature {
    /// Nodes of equal weight.
    pub fn new(nodes: Matrix) -> Self {
        let log_weights = vec![-(nodes.len() as f64).ln(); nodes.len()];
        Self::from_log_weights(nodes, log_weights)
    }

    /// Nodes with these weights, taken as they are: they should sum to about 1.
    pub fn weighted(nodes: Matrix, weights: &[f64]) -> Result<Self, SettingError> {
        SettingError::require_count("weights", weights.len(), nodes.len())?;
        SettingError::require_not_negative("weights", weights)?;
        let log_weights = weights.iter().map(|weight| weight.ln()).collect();
        Ok(Self::from_log_weights(nodes, log_weights))
    }

    /// Monte Carlo nodes: `count` independent draws from τ.
    pub fn uniform(count: usize, dimension: usize, stream: &mut Stream) -> Self {
        Self::new(Points::uniform(count, dimension, stream).into_matrix())
    }

    /// Importance sampling: draws from some law q, given log dτ/dq at each.
    pub(crate) fn from_log_ratios(nodes: Matrix, mut log_weights: Vec<f64>) -> Self {
        let log_count = (nodes.len() as f64).ln();
        log_weights.iter_mut().for_each(|ratio| *ratio -= log_count);
        Self::from_log_weights(nodes, log_weights)
    }

    pub(crate) fn from_log_weights(nodes: Matrix, log_weights: Vec<f64>) -> Self {
        Self {
            nodes,
            log_weights,
            is_exact: false,
        }
    }

    /// The nodes, one in each row.
    pub fn nodes(&self) -> &Matrix {
        &self.nodes
    }

    /// The logarithm of each node's weight.
    pub fn log_weights(&self) -> &[f64] {
        &self.log_weights
    }

    /// The Gibbs measure of `energy`, restricted to the nodes.
    pub fn gibbs(&self, energy: &dyn Energy) -> DiscreteGibbs {
        DiscreteGibbs::tilted(&self.log_weights, energy.energies(&self.nodes))
    }

    /// log Z.
    pub fn log_partition(&self, energy: &dyn Energy) -> f64 {
        self.gibbs(energy).log_partition()
    }

    /// KL(ν_target ‖ ν_model).
    pub fn kl(&self, target: &dyn Energy, model: &dyn Energy) -> f64 {
        self.gibbs(target).kl(&self.gibbs(model))
    }

    /// H(νₙ, ν_f) = (1/n) Σᵢ f(xᵢ) + log Z, which maximum likelihood minimises: equation (1).
    pub fn cross_entropy(&self, data: &Matrix, model: &dyn Energy) -> f64 {
        let total: f64 = model.energies(data).iter().sum();
        total / data.len() as f64 + self.log_partition(model)
    }
}

/// A Gibbs measure restricted to finitely many nodes.
#[derive(Clone, Debug)]
pub struct DiscreteGibbs {
    log_probabilities: Vec<f64>,
    log_partition: f64,
}

impl DiscreteGibbs {
    /// The measure on nodes that have these weights, given as logarithms, and these energies.
    pub(crate) fn tilted(log_weights: &[f64], energies: impl IntoIterator<Item = f64>) -> Self {
        let log_masses = log_weights.iter().zip(energies).map(|(w, f)| w - f);
        Self::from_log_masses(log_masses.collect())
    }

    /// Normalises the masses e^(−f(x)) τ(x), given as logarithms.
    pub(crate) fn from_log_masses(log_masses: Vec<f64>) -> Self {
        let log_partition = log_sum_exp(&log_masses);
        Self {
            log_probabilities: log_masses.into_iter().map(|m| m - log_partition).collect(),
            log_partition,
        }
    }

    /// log Z.
    pub fn log_partition(&self) -> f64 {
        self.log_partition
    }

    /// The probability of each node.
    pub fn probabilities(&self) -> Vec<f64> {
        self.log_probabilities.iter().map(|p| p.exp()).collect()
    }

    /// 1/Σp²: how many nodes of equal weight would be as informative. If it is small, distrust
    /// every sum over them.
    pub fn effective_points(&self) -> f64 {
        let squares = self.log_probabilities.iter().map(|p| (2.0 * p).exp());
        squares.sum::<f64>().recip()
    }

    /// KL(self ‖ other) = Σ p log(p/q), for a measure on the same nodes.
    pub fn kl(&self, other: &Self) -> f64 {
        let (p, q) = (&self.log_probabilities, &other.log_probabilities);
        assert_eq!(p.len(), q.len(), "the measures are on different nodes");
        let terms = p.iter().zip(q).filter(|(p, _)| **p != f64::NEG_INFINITY);
        let kl: f64 = terms.map(|(p, q)| p.exp() * (p - q)).sum();
        // Only rounding can make it negative. `max` would hide a NaN.
        if kl < 0.0 { 0.0 } else { kl }
    }
}

/// log Σ eˣ, without overflow.
pub fn log_sum_exp(values: &[f64]) -> f64 {
    let largest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let shift = if largest.is_finite() { largest } else { 0.0 };
    shift + values.iter().map(|x| (x - shift).exp()).sum::<f64>().ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn importance_weights_are_the_ratios_over_the_number_of_draws() {
        let ratios = vec![0.5f64.ln(), 1.5f64.ln()];
        let rule = Quadrature::from_log_ratios(Matrix::zeros(2, 2), ratios);
        let weights: Vec<f64> = rule.log_weights().iter().map(|w| w.exp()).collect();
        assert!((weights[0] - 0.25).abs() < 1e-15 && (weights[1] - 0.75).abs() < 1e-15);

        let measure = DiscreteGibbs::from_log_masses(rule.log_weights().to_vec());
        assert!((measure.effective_points() - 1.6).abs() < 1e-14);
    }

    #[test]
    fn rounding_never_makes_a_kl_negative() {
        let stream = &mut Stream::new(1);
        for _ in 0..100 {
            let logs = Vec::from_iter((0..5).map(|_| stream.normal()));
            let shifted =
                DiscreteGibbs::from_log_masses(logs.iter().map(|log| log + 3.3).collect());
            assert!((0.0..1e-14).contains(&DiscreteGibbs::from_log_masses(logs).kl(&shifted)));
        }
    }
}
