//! A neuron with a bias, seen as a bump on a spherical cap: h·σ((c·x − 1)/g + 1).
//!
//! It is zero outside the cap with unit centre c and depth g = 1 − cos(radius), and reaches its
//! height h at the centre. In the usual parameters, θ = c, b = g − 1 and w/m = h/g. A cap of one
//! degree then has a w in the thousands and a b within 10⁻⁴ of −1, which no one step size suits.
//! In (c, log g, h), caps of every size look alike.

use crate::compute::{Matrix, dot};
use crate::sec3_setting::Network;

/// The depth of a cap of radius 10⁻⁵, which is 64 m on the Earth.
pub(super) const LEAST_DEPTH: f64 = 5e-11;
/// The depth of a cap that covers the sphere, on which the neuron is linear.
pub(super) const FULL_DEPTH: f64 = 2.0;

#[derive(Clone, Debug)]
pub(super) struct Cap {
    pub centre: Vec<f64>,
    pub depth: f64,
    /// The energy at the centre, so a cap that adds density has a negative height.
    pub height: f64,
    /// Its share of the optimiser's step.
    pub pace: f64,
}

impl Cap {
    pub fn new(centre: Vec<f64>, depth: f64, height: f64) -> Self {
        Self {
            centre,
            depth: depth.clamp(LEAST_DEPTH, FULL_DEPTH),
            height,
            pace: 1.0,
        }
    }

    pub fn energy(&self, x: &[f64]) -> f64 {
        self.height * ((dot(&self.centre, x) - 1.0) / self.depth + 1.0).max(0.0)
    }
}

/// The plain network whose neurons are these caps.
pub(super) fn network_of(caps: &[Cap]) -> Network {
    let directions = Matrix::from_rows(caps[0].centre.len(), caps.iter().map(|cap| &cap.centre));
    let weights = caps
        .iter()
        .map(|cap| caps.len() as f64 * cap.height / cap.depth)
        .collect();
    let biases: Vec<f64> = caps.iter().map(|cap| cap.depth - 1.0).collect();
    Network::new(weights, directions)
        .and_then(|network| network.with_biases(&biases))
        .expect("caps are finite")
}
