//! Algorithm 1 for students with biases, as Corollary 1 has them.
//!
//! A neuron u sees z = (√D·x, 1), so that a coordinate weighs as much as the bias, and the penalty
//! is on u. A [`Network`] stores θ = √D·u₁…u_D and b = u_{D+1}.

use super::{Gradient, GradientDescent, Space, UpdateRule};
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::Network;

/// Gradient descent in u. As |z|² = D + 1, the neurons take steps so many times shorter, and one
/// grid of step sizes serves with biases and without.
pub(crate) struct WithBiases(pub GradientDescent);

impl WithBiases {
    /// The usual start in D + 1 coordinates. In F1 it is divided by |z|, for the same reason.
    pub fn start(space: Space, neurons: usize, dimension: usize, stream: &mut Stream) -> Network {
        let (lifted, size) = (
            space.initial_network(neurons, dimension + 1, stream),
            dimension as f64,
        );
        let scale = if space == Space::F1 {
            (size + 1.0).sqrt().recip()
        } else {
            1.0
        };
        let mut directions =
            Matrix::from_rows(dimension, lifted.directions().map(|u| &u[..dimension]));
        directions.scale_rows(std::iter::repeat(scale * size.sqrt()));
        let biases = Vec::from_iter(lifted.directions().map(|u| scale * u[dimension]));
        let network = Network::new(lifted.weights().into(), directions);
        network
            .and_then(|network| network.with_biases(&biases))
            .expect("finite neurons")
    }
}

impl UpdateRule for WithBiases {
    fn space(&self) -> Space {
        self.0.space
    }

    fn update(&mut self, network: &mut Network, gradient: &Gradient, step: usize) {
        let (dimension, mut gradient) = (network.dimension(), gradient.clone());
        // A step in u moves θ by D times the slope in θ.
        for slopes in gradient.neurons.iter_mut().flat_map(Matrix::rows_mut) {
            slopes[..dimension]
                .iter_mut()
                .for_each(|slope| *slope *= dimension as f64);
        }
        let direction_factor = self.0.direction_factor / (dimension + 1) as f64;
        GradientDescent {
            direction_factor,
            ..self.0
        }
        .update(network, &gradient, step);
    }
}
