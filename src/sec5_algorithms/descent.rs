//! The update of Algorithm 1: z ← z − sₜ·m∇G for each neuron z = (w, θ), with G from equation (10).
//!
//! The factor m is the mean-field time scale, on which a step does not depend on the width.

use super::{Gradient, Space, UpdateRule};
use crate::sec3_setting::Network;

/// Gradient descent with the step sₜ = s/(1 + decay·t).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GradientDescent {
    /// The parameters that move.
    pub space: Space,
    /// The first step, s.
    pub step_size: f64,
    /// How fast the step shrinks.
    pub decay: f64,
    /// How many times faster than the weights the directions move.
    pub direction_factor: f64,
    /// The penalty λ of equations (10) and (11).
    pub lambda: f64,
}

impl GradientDescent {
    /// One constant step for both layers, and no penalty.
    pub fn new(space: Space, step_size: f64) -> Self {
        Self {
            space,
            step_size,
            decay: 0.0,
            direction_factor: 1.0,
            lambda: 0.0,
        }
    }

    fn descend(&self, parameters: &mut [f64], gradient: &[f64], step: f64) {
        for (z, slope) in parameters.iter_mut().zip(gradient) {
            *z -= step * (slope + 2.0 * self.lambda * *z);
        }
    }
}

impl UpdateRule for GradientDescent {
    fn space(&self) -> Space {
        self.space
    }

    fn update(&mut self, network: &mut Network, gradient: &Gradient, step: usize) {
        let size = self.step_size / (1.0 + self.decay * step as f64);
        let (weights, neurons) = network.parameters_mut();
        self.descend(weights, &gradient.weights, size);
        if let (Space::F1, Some(slopes)) = (self.space, &gradient.neurons) {
            self.descend(neurons, slopes.values(), size * self.direction_factor);
        }
    }
}
