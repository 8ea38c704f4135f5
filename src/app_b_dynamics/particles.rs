//! B.1: the penalised likelihood F(μ), its first variation, and the flow of m particles.

use std::ops::ControlFlow;

use crate::compute::{Matrix, dot};
use crate::sec3_setting::{Checked, Network, Points, Quadrature, SettingError};
use crate::sec5_algorithms::{Ending, GradientDescent, Likelihood, Loss, Space, UpdateRule, train};

/// The cross-entropy R of §5.1 (i), with τ replaced by a quadrature, and a penalty λ.
#[derive(Clone, Copy, Debug)]
pub struct Objective<'a> {
    pub(super) data: &'a Matrix,
    pub(super) base: &'a Quadrature,
    pub(super) lambda: f64,
}

impl<'a> Objective<'a> {
    /// For the sample `data`, with `base` standing for τ.
    pub fn new(data: &'a Matrix, base: &'a Quadrature, lambda: f64) -> Checked<Self> {
        SettingError::require_not_negative("lambda", &[lambda])?;
        SettingError::require_points("data", data.len())?;
        SettingError::require_points("quadrature", base.nodes().len())?;
        SettingError::require_dimension("quadrature", base.nodes().width(), data.width())?;
        Ok(Self { data, base, lambda })
    }

    /// G of equation (10), which is F at the empirical measure of the network's neurons.
    pub fn particle_value(&self, network: &Network) -> f64 {
        self.base.cross_entropy(self.data, network) + self.lambda * network.penalty()
    }

    /// δF/δμ (w, θ) = w (𝔼_νₙ σ(θ·x) − 𝔼_ν_f σ(θ·x)) + λ (w² + |θ|²), at each neuron of `probes`.
    ///
    /// It is what F gains, per unit of mass, from a new particle there. A particle's velocity is
    /// minus its gradient, in which the penalty gives 2λ(w, θ); B.1 prints λ(w, θ).
    pub fn first_variation(&self, network: &Network, probes: &Network) -> Vec<f64> {
        let neurons = probes.weights().iter().zip(probes.neurons().rows());
        let variation = |((w, theta), error): ((&f64, &[f64]), f64)| {
            w * error + self.lambda * (w * w + dot(theta, theta))
        };
        let errors = self.moment_errors(network, probes.neurons());
        neurons.zip(errors).map(variation).collect()
    }

    /// The largest |𝔼_νₙ σ(θ·x) − 𝔼_ν_f σ(θ·x)| among `directions`.
    ///
    /// The first variation is nowhere negative exactly when this is at most 2λ over the whole
    /// sphere. A flow that has come to rest with that is at a global minimum.
    pub fn steepest_moment(&self, network: &Network, directions: &Points) -> f64 {
        let errors = self.moment_errors(network, directions);
        errors.iter().fold(0.0, |worst, e| e.abs().max(worst))
    }

    /// Moves the neurons along d(w, θ)/dt = −∇ δF/δμ = −m∇G.
    pub fn particle_flow(&self, network: &mut Network, step_size: f64, steps: usize) -> Checked {
        SettingError::require_positive("step_size", &[step_size])?;
        let mut rule = GradientDescent::new(Space::F1, step_size);
        rule.lambda = self.lambda;
        self.follow(network, &mut self.likelihood(), &mut rule, steps)
    }

    pub(super) fn likelihood(&self) -> Likelihood<'a> {
        Likelihood::by_quadrature(self.data, self.base)
    }

    pub(super) fn follow(
        &self,
        network: &mut Network,
        loss: &mut dyn Loss,
        rule: &mut dyn UpdateRule,
        steps: usize,
    ) -> Checked {
        SettingError::require_dimension("neurons", network.dimension(), self.data.width())?;
        match train(network, loss, rule, steps, |_, _| ControlFlow::Continue(())) {
            Ending::Diverged(step) => Err(SettingError::Diverged(step)),
            _ => Ok(()),
        }
    }

    /// Data minus model, for the neuron in each row. A further column is a bias.
    fn moment_errors(&self, network: &Network, neurons: &Matrix) -> Vec<f64> {
        let model = self.base.gibbs(network).probabilities();
        let error = |neuron: &[f64]| {
            let bias = neuron.get(self.data.width()).unwrap_or(&0.0);
            let feature = |x: &[f64]| (dot(neuron, x) + bias).max(0.0);
            let at_nodes: Vec<f64> = self.base.nodes().rows().map(feature).collect();
            let at_data: f64 = self.data.rows().map(feature).sum();
            at_data / self.data.len() as f64 - dot(&at_nodes, &model)
        };
        neurons.rows().map(error).collect()
    }
}
