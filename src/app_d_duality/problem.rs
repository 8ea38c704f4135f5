//! The objectives of Appendix D on finite grids, and the Lagrangian of Appendix E that links them.

use crate::compute::{Matrix, add_scaled, dot};
use crate::sec3_setting::{DiscreteGibbs, Network, Quadrature, SettingError};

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
    /// σ(θⱼ·xᵢ), a row for each node xᵢ: the operator A in the proof of Theorem 8.
    pub(super) features: Matrix,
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
    ) -> Result<Self, SettingError> {
        SettingError::require_positive("beta", &[beta])?;
        let (dimension, directions) = (data.nodes().width(), neurons.nodes().clone());
        SettingError::require_sphere(dimension)?;
        for (what, grid) in [("domain", domain), ("neurons", neurons)] {
            SettingError::require_dimension(what, grid.nodes().width(), dimension)?;
            let (what, count) = ("the number of nodes in a grid", grid.nodes().len() as f64);
            let fits = |count| count <= Self::MOST_NODES as f64;
            SettingError::require_range(what, &[count], "at most 4096", fits)?;
        }
        let data_masses = masses_of(data, "data")?;
        let neuron_weights = masses_of(neurons, "neurons")?;
        let features_at = |points: &Matrix| {
            Matrix::from_fn(points.len(), directions.len(), |i, j| {
                dot(directions.row(j), points.row(i)).max(0.0)
            })
        };
        Ok(Self {
            features: features_at(domain.nodes()),
            data_moments: features_at(data.nodes()).weighted_sum(&data_masses),
            domain_weights: masses_of(domain, "domain")?,
            neuron_weights,
            beta,
            directions,
        })
    }

    /// e(θ) = ∫ σ(θ·x) d(ν − νₙ), at each neuron.
    pub fn moment_errors(&self, nu: &[f64]) -> Vec<f64> {
        let mut errors = self.features.weighted_sum(nu);
        add_scaled(&mut errors, -1.0, &self.data_moments);
        errors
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
        let f = self.features.dots(mu);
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
        let f = self.features.dots(mu);
        let nodes = self.domain_weights.iter().zip(f);
        DiscreteGibbs::from_log_masses(nodes.map(|(base, f)| base.ln() - self.beta * f).collect())
    }
}

/// The weights as a probability vector, if the rule is fit for use.
fn masses_of(rule: &Quadrature, what: &'static str) -> Result<Vec<f64>, SettingError> {
    let masses = DiscreteGibbs::from_log_masses(rule.log_weights().to_vec()).probabilities();
    SettingError::require_points(what, rule.nodes().len())?;
    SettingError::require_finite(what, rule.nodes().values())?;
    SettingError::require_positive("the weight of a node", &masses)?;
    Ok(masses)
}
