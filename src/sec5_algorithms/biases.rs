//! Students with biases, as Corollary 1 has them.
//!
//! A bias is the weight of one more coordinate, which is always 1. A coordinate of x is only about
//! 1/√D, so x is stretched until all weigh the same:
//!
//! > σ(θ·x + b) = σ(u·z),  z = (√D·x, 1),  u = (θ/√D, b).
//!
//! Training, penalties and norms work in u, and a [`Network`] stores θ and b. Without biases, z is
//! x and u is θ. This module goes between the two forms.

use super::{Gradient, GradientDescent, Space, UpdateRule};
use crate::compute::{Matrix, Stream, dot, norm};
use crate::sec3_setting::Network;

/// The network (1/m) Σⱼ wⱼ σ(uⱼ·z). It has biases if the rows uⱼ are longer than D.
pub(super) fn network_of(weights: Vec<f64>, neurons: &Matrix, dimension: usize) -> Network {
    let network = if neurons.width() == dimension {
        Network::new(weights, neurons.clone())
    } else {
        let mut directions = Matrix::from_rows(dimension, neurons.rows().map(|u| &u[..dimension]));
        directions.scale((dimension as f64).sqrt());
        let biases: Vec<f64> = neurons.rows().map(|u| u[dimension]).collect();
        Network::new(weights, directions).and_then(|network| network.with_biases(&biases))
    };
    network.expect("finite neurons, on a sphere")
}

/// The rows uⱼ of a network.
pub(crate) fn lifted_neurons(network: &Network) -> Matrix {
    let (mut neurons, dimension) = (network.neurons().clone(), network.dimension());
    for u in neurons.rows_mut().filter(|_| network.has_biases()) {
        let thetas = u[..dimension].iter_mut();
        thetas.for_each(|theta| *theta /= (dimension as f64).sqrt());
    }
    neurons
}

impl Space {
    /// [`initial_network`](Self::initial_network), drawn in u if there are `biases`. F1's neurons
    /// are then divided by |z|, so that the first energies are as small as without.
    pub fn start(
        self,
        neurons: usize,
        dimension: usize,
        biases: bool,
        stream: &mut Stream,
    ) -> Network {
        let width = dimension + usize::from(biases);
        let drawn = self.initial_network(neurons, width, stream);
        let mut rows = drawn.neurons().clone();
        if biases && self == Self::F1 {
            rows.scale((width as f64).sqrt().recip());
        }
        network_of(drawn.weights().into(), &rows, dimension)
    }

    /// A trained network's norm in this space (§3.2). In F1 it is (1/m) Σⱼ |wⱼ||uⱼ|, an upper bound.
    /// In F2 it is the root mean square of the weights times the mean length of the uⱼ as they were
    /// drawn, which tends to the F2 norm as m grows.
    pub(crate) fn norm(self, network: &Network) -> f64 {
        let (weights, neurons) = (network.weights(), lifted_neurons(network));
        let m = weights.len() as f64;
        let sizes = (weights.iter().zip(neurons.rows())).map(|(w, u)| w.abs() * norm(u));
        match self {
            Self::F1 => sizes.sum::<f64>() / m,
            _ => (dot(weights, weights) / m * neurons.width() as f64).sqrt(),
        }
    }
}

/// Gradient descent in u. Since |z|² = D + 1, the neurons take steps that many times shorter. One
/// grid of step sizes then serves with biases and without.
pub(crate) struct WithBiases(pub GradientDescent);

impl UpdateRule for WithBiases {
    fn space(&self) -> Space {
        self.0.space
    }

    fn update(&mut self, network: &mut Network, gradient: &Gradient, step: usize) {
        let (dimension, mut gradient) = (network.dimension(), gradient.clone());
        // A step in u moves θ by D times the slope in θ.
        for slopes in gradient.neurons.iter_mut().flat_map(Matrix::rows_mut) {
            let in_theta = slopes[..dimension].iter_mut();
            in_theta.for_each(|slope| *slope *= dimension as f64);
        }
        let mut descent = self.0;
        descent.direction_factor /= (dimension + 1) as f64;
        descent.update(network, &gradient, step);
    }
}
