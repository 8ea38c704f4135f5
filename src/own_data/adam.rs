//! Adam (Kingma and Ba 2015) as an update rule of Algorithm 1, in the parameters of caps.

use super::caps::{Cap, FULL_DEPTH, LEAST_DEPTH, network_of};
use crate::compute::{add_scaled, dot, normalize};
use crate::sec3_setting::Network;
use crate::sec5_algorithms::{Gradient, Space, UpdateRule};

/// How much of the running means of the gradient and of its square each step keeps.
const MEMORY: (f64, f64) = (0.9, 0.99);

/// The running means for a vector of parameters. They share one scale, so that a step does not
/// depend on the axes.
struct Moments<V> {
    mean: V,
    square: f64,
}

impl<V: AsMut<[f64]>> Moments<V> {
    /// Takes in a gradient, and returns the direction of the step: at most about 1 long.
    fn direction(&mut self, gradient: &[f64], unbias: f64) -> (f64, &[f64]) {
        let mean = self.mean.as_mut();
        mean.iter_mut()
            .zip(gradient)
            .for_each(|(mean, slope)| *mean += (1.0 - MEMORY.0) * (slope - *mean));
        self.square += (1.0 - MEMORY.1) * (dot(gradient, gradient) - self.square);
        (-unbias / (self.square.sqrt() + 1e-12), mean)
    }

    fn scalar_direction(&mut self, gradient: f64, unbias: f64) -> f64 {
        let (scale, mean) = self.direction(&[gradient], unbias);
        scale * mean[0]
    }
}

struct State {
    first_height: f64,
    least_depth: f64,
    height: Moments<[f64; 1]>,
    log_depth: Moments<[f64; 1]>,
    centre: Moments<Vec<f64>>,
}

/// Moves caps, and keeps the network equal to them.
pub(super) struct Adam {
    caps: Vec<Cap>,
    states: Vec<State>,
    steps: usize,
    ridge: f64,
    rate: f64,
    shape: f64,
    hold: f64,
}

impl Adam {
    /// A rule for a run of `steps` steps on `points` points, from `network_of(&caps)`.
    pub fn new(caps: Vec<Cap>, steps: usize, points: usize) -> Self {
        let state = |cap: &Cap| State {
            first_height: cap.height,
            least_depth: (cap.depth * 0.1).max(LEAST_DEPTH),
            height: Moments {
                mean: [0.0],
                square: 0.0,
            },
            log_depth: Moments {
                mean: [0.0],
                square: 0.0,
            },
            centre: Moments {
                mean: vec![0.0; cap.centre.len()],
                square: 0.0,
            },
        };
        let states = caps.iter().map(state).collect();
        Self {
            caps,
            states,
            steps,
            ridge: 1.0 / points as f64,
            rate: 0.02,
            shape: 1.0,
            hold: 0.5,
        }
    }
}

impl UpdateRule for Adam {
    fn space(&self) -> Space {
        Space::F1
    }

    fn update(&mut self, network: &mut Network, gradient: &Gradient, step: usize) {
        let neurons = gradient
            .neurons
            .as_ref()
            .expect("a gradient in F1 has a first layer");
        let (width, dimension) = (network.width() as f64, network.dimension());
        let taken = step as i32 + 1;
        let unbias = (1.0 - MEMORY.1.powi(taken)).sqrt() / (1.0 - MEMORY.0.powi(taken));
        let rate = self.rate
            * ((1.0 - step as f64 / self.steps as f64) / (1.0 - self.hold)).min(1.0)
            * (taken as f64 / 30.0).min(1.0);
        let mut by_centre = vec![0.0; dimension];
        let slopes = gradient.weights.iter().zip(neurons.rows());
        for ((cap, state), (by_slope, by_neuron)) in
            self.caps.iter_mut().zip(&mut self.states).zip(slopes)
        {
            // The chain rule through w = mh/g, θ = c and b = g − 1, from a gradient that is m·∇R.
            let by_height = by_slope / cap.depth;
            let by_log_depth = cap.depth * by_neuron[dimension] / width - cap.height * by_height;
            let radius = (2.0 * cap.depth).sqrt();
            by_centre
                .iter_mut()
                .zip(by_neuron)
                .for_each(|(by, slope)| *by = slope * radius / width);
            let radial = dot(&by_centre, &cap.centre);
            add_scaled(&mut by_centre, -radial, &cap.centre);

            // A tall cap changes the energy more for the same change of shape, so it takes less.
            let shape_rate = self.shape * rate / (cap.height.abs() / 2.0).max(1.0);
            let (scale, direction) = state.centre.direction(&by_centre, unbias);
            add_scaled(
                &mut cap.centre,
                shape_rate * radius / 2.0 * scale,
                direction,
            );
            normalize(&mut cap.centre);
            let growth =
                (shape_rate * state.log_depth.scalar_direction(by_log_depth, unbias)).exp();
            cap.depth = (cap.depth * growth).clamp(state.least_depth, FULL_DEPTH);
            let pull = self.ridge * (cap.height - state.first_height);
            cap.height += rate * state.height.scalar_direction(by_height + pull, unbias);
        }
        *network = network_of(&self.caps);
    }
}
