//! The objectives of Appendix D on finite grids, and the Lagrangian of Appendix E that links them.

use faer::{ColRef, Mat, MatRef};

use super::DualityError;
use crate::compute::{Matrix, dot};
use crate::sec3_setting::{DiscreteGibbs, Network, Quadrature};

/// How far a moment may be off, or a ball overstepped, and still count as within the constraint.
const SLACK: f64 = 1e-7;

/// The class over which the likelihood is maximised, which sets the primal's penalty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EnergyClass {
    /// All of F1 or F2, (31)–(33). On finitely many neurons the two are one space.
    Unconstrained,
    /// The ball of radius β in F1, (34) and (35).
    F1Ball,
    /// The ball of radius β in F2, (36) and (37).
    F2Ball,
}

/// An optimum of a primal or of a dual problem.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// ν*, a mass for each node of the domain; or μ*, a signed mass for each neuron.
    pub masses: Vec<f64>,
    /// The objective there.
    pub value: f64,
}

/// The data's ReLU moments, and the grids on which they are to be matched.
///
/// A measure ν is a slice with a mass for each node of the domain, and a measure μ has one for
/// each neuron. The density h of (33) and (37) is μ over the neurons' weights. The methods panic
/// on a slice of the wrong length.
#[derive(Clone, Debug)]
pub struct MomentProblem {
    /// σ(θⱼ·xᵢ), a row for each neuron: the operator A of the proof of Theorem 8.
    pub(super) features: Mat<f64>,
    /// τ.
    pub(super) domain_weights: Vec<f64>,
    /// τ̃.
    pub(super) neuron_weights: Vec<f64>,
    pub(super) beta: f64,
    directions: Matrix,
    data_moments: Vec<f64>,
}

impl MomentProblem {
    /// The most nodes in either grid. A Newton step costs the cube of their number.
    pub const MOST_NODES: usize = 4096;

    /// The problem with `domain` for τ, `neurons` for τ̃ and `data` for νₙ.
    ///
    /// The data carry weights too, so they may stand for a measure with a density. Each set of
    /// weights is scaled to sum to 1. The domain need not be a sphere.
    pub fn new(
        domain: &Quadrature,
        neurons: &Quadrature,
        data: &Quadrature,
        beta: f64,
    ) -> Result<Self, DualityError> {
        if !(beta > 0.0 && beta.is_finite()) {
            return Err(DualityError::Beta(beta));
        }
        let dimensions = [domain, neurons, data].map(|rule| rule.nodes().width());
        if dimensions != [dimensions[0].max(2); 3] {
            return Err(DualityError::Dimensions(dimensions));
        }
        let nodes = domain.nodes().len().max(neurons.nodes().len());
        if nodes > Self::MOST_NODES {
            return Err(DualityError::TooManyNodes(nodes));
        }
        let directions = neurons.nodes().clone();
        let features_at = |points: &Matrix| {
            Mat::from_fn(directions.len(), points.len(), |j, i| {
                dot(directions.row(j), points.row(i)).max(0.0)
            })
        };
        let data_masses = masses_of(data, "data")?;
        Ok(Self {
            features: features_at(domain.nodes()),
            data_moments: apply(features_at(data.nodes()).as_ref(), &data_masses),
            domain_weights: masses_of(domain, "domain")?,
            neuron_weights: masses_of(neurons, "neurons")?,
            beta,
            directions,
        })
    }

    /// e(θ) = ∫ σ(θ·x) d(ν − νₙ), at each neuron.
    pub fn moment_errors(&self, nu: &[f64]) -> Vec<f64> {
        let moments = apply(self.features.as_ref(), nu);
        let pairs = moments.iter().zip(&self.data_moments);
        pairs.map(|(model, data)| model - data).collect()
    }

    /// (31), (34) or (36) at a probability measure ν. (31) is infinite if a moment is off by 10⁻⁷.
    pub fn primal_value(&self, class: EnergyClass, nu: &[f64]) -> f64 {
        let errors = self.moment_errors(nu);
        let worst = errors.iter().fold(0.0, |worst, e| e.abs().max(worst));
        let penalty = match class {
            EnergyClass::Unconstrained if worst <= SLACK => 0.0,
            EnergyClass::Unconstrained => f64::INFINITY,
            EnergyClass::F1Ball => worst,
            EnergyClass::F2Ball => self.mean_square(&errors).sqrt(),
        };
        self.divergence(nu) / self.beta + penalty
    }

    /// (32), (35) or (37) at μ: minus infinity if μ is more than 10⁻⁷ outside the unit ball.
    pub fn dual_value(&self, class: EnergyClass, mu: &[f64]) -> f64 {
        let norm = match class {
            EnergyClass::Unconstrained => 0.0,
            EnergyClass::F1Ball => mu.iter().map(|mass| mass.abs()).sum(),
            EnergyClass::F2Ball => self.mean_square(&self.density(mu)).sqrt(),
        };
        if norm > 1.0 + SLACK {
            return f64::NEG_INFINITY;
        }
        -dot(mu, &self.data_moments) - self.tilted(mu).log_partition() / self.beta
    }

    /// The measure with density e^(−βf)/Z, which at μ* is the ν* of Theorems 8 and 9.
    pub fn gibbs(&self, mu: &[f64]) -> Vec<f64> {
        self.tilted(mu).probabilities()
    }

    /// The energy βf of μ as a network. At μ* it is the maximum likelihood estimator (1).
    pub fn network(&self, mu: &[f64]) -> Network {
        let scale = self.beta * mu.len() as f64;
        let weights = mu.iter().map(|mass| scale * mass).collect();
        Network::new(weights, self.directions.clone()).expect("a finite mass for each neuron")
    }

    /// L₁ = β⁻¹ KL(ν‖τ) + ∫ e dμ − ∫ g dν + λ (∫ dν − 1), for any signed ν.
    ///
    /// The multiplier g ≥ 0, given at each node, stands for ν ≥ 0, and λ for its unit mass.
    pub fn lagrangian(&self, nu: &[f64], mu: &[f64], g: &[f64], lambda: f64) -> f64 {
        let excess_mass = nu.iter().sum::<f64>() - 1.0;
        let constraints = dot(&self.moment_errors(nu), mu) - dot(g, nu) + lambda * excess_mass;
        self.divergence(nu) / self.beta + constraints
    }

    /// (38), the least [`lagrangian`](Self::lagrangian) over ν:
    /// −β⁻¹ ∫ exp(−β (f − g + λ) − 1) dτ − 𝔼_νₙ f − λ.
    ///
    /// The paper prints g − λ in the exponent. Its result (32) is unaffected.
    pub fn lagrange_dual(&self, mu: &[f64], g: &[f64], lambda: f64) -> f64 {
        let f = apply(self.features.transpose(), mu);
        let density = |(f, g): (&f64, &f64)| (-self.beta * (f - g + lambda) - 1.0).exp();
        let densities: Vec<f64> = f.iter().zip(g).map(density).collect();
        -dot(&densities, &self.domain_weights) / self.beta - dot(mu, &self.data_moments) - lambda
    }

    /// ∫ log(dν/dτ) dν, which is infinite if ν has a negative part.
    pub(super) fn divergence(&self, nu: &[f64]) -> f64 {
        let term = |(&mass, base): (&f64, &f64)| match mass {
            0.0 => 0.0,
            ..0.0 => f64::INFINITY,
            _ => mass * (mass / base).ln(),
        };
        nu.iter().zip(&self.domain_weights).map(term).sum()
    }

    /// ∫ v² dτ̃.
    pub(super) fn mean_square(&self, values: &[f64]) -> f64 {
        let weighted = values.iter().zip(&self.neuron_weights);
        weighted.map(|(v, weight)| weight * v * v).sum()
    }

    /// h = dμ/dτ̃.
    pub(super) fn density(&self, mu: &[f64]) -> Vec<f64> {
        let weighted = mu.iter().zip(&self.neuron_weights);
        weighted.map(|(mass, weight)| mass / weight).collect()
    }

    /// The Gibbs measure of βf.
    fn tilted(&self, mu: &[f64]) -> DiscreteGibbs {
        let f = apply(self.features.transpose(), mu);
        let nodes = self.domain_weights.iter().zip(f);
        DiscreteGibbs::from_log_masses(nodes.map(|(base, f)| base.ln() - self.beta * f).collect())
    }
}

/// The weights as a probability vector, if the rule is fit for use.
fn masses_of(rule: &Quadrature, what: &'static str) -> Result<Vec<f64>, DualityError> {
    let masses = DiscreteGibbs::from_log_masses(rule.log_weights().to_vec()).probabilities();
    let is_sound = !masses.is_empty()
        && masses.iter().all(|&mass| mass > 0.0)
        && rule.nodes().values().iter().all(|x| x.is_finite());
    is_sound.then_some(masses).ok_or(DualityError::Nodes(what))
}

/// A matrix times a vector.
pub(super) fn apply(matrix: MatRef<'_, f64>, vector: &[f64]) -> Vec<f64> {
    let product = matrix * ColRef::from_slice(vector);
    product.iter().copied().collect()
}
