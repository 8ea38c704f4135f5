//! Adam (Kingma and Ba 2015) as an update rule of Algorithm 1, in the parameters of caps.

use super::caps::{Cap, FULL_DEPTH, LEAST_DEPTH, network_of};
use crate::compute::{add_scaled, dot, normalize};
use crate::sec3_setting::Network;
use crate::sec5_algorithms::{Gradient, Space, UpdateRule};

/// How much of the running means of the gradient and of its square each step keeps.
const MEMORY: (f64, f64) = (0.9, 0.99);
/// The step rises over this many steps, while the running means are still one noisy gradient.
const WARM_UP: f64 = 30.0;
/// The step falls to zero over this share of the run.
const COOL_DOWN: f64 = 0.75;
/// A cap keeps this share of its first depth, or it could shrink onto a single point.
const LEAST_SHRINKAGE: f64 = 0.1;

/// How boldly caps are moved.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    /// The longest step, in nats.
    pub rate: f64,
    /// The precision of a normal prior on each height, around where it started.
    pub prior: f64,
}

/// The running means for a vector of parameters. They share one scale, so that a step does not
/// depend on the axes.
struct Moments {
    mean: Vec<f64>,
    square: f64,
}

impl Moments {
    fn new(length: usize) -> Self {
        Self {
            mean: vec![0.0; length],
            square: 0.0,
        }
    }

    /// Takes in a gradient, and moves `parameters` downhill by at most about `size`.
    fn descend(&mut self, parameters: &mut [f64], gradient: &[f64], size: f64) {
        for (mean, slope) in self.mean.iter_mut().zip(gradient) {
            *mean += (1.0 - MEMORY.0) * (slope - *mean);
        }
        self.square += (1.0 - MEMORY.1) * (dot(gradient, gradient) - self.square);
        add_scaled(parameters, -size / (self.square.sqrt() + 1e-12), &self.mean);
    }
}

/// What the rule remembers of one cap.
struct State {
    first_height: f64,
    least_depth: f64,
    height: Moments,
    log_depth: Moments,
    centre: Moments,
}

/// Moves caps, and keeps the network equal to them.
pub(super) struct Adam {
    caps: Vec<Cap>,
    states: Vec<State>,
    rate: f64,
    steps: usize,
    /// The height of a cap that changes the energy of its typical point by half a nat. As the
    /// dimension grows, more and more of a cap lies near its rim.
    unit_height: f64,
    /// The prior's pull on the mean loss, which more data outweigh.
    ridge: f64,
}

impl Adam {
    /// A rule for `steps` steps from `network_of(caps)`, on a likelihood of this many `points`.
    pub fn new(caps: &[Cap], tuning: Tuning, steps: usize, points: usize) -> Self {
        let dimension = caps[0].centre.len();
        let state = |cap: &Cap| State {
            first_height: cap.height,
            least_depth: (cap.depth * LEAST_SHRINKAGE).max(LEAST_DEPTH),
            height: Moments::new(1),
            log_depth: Moments::new(1),
            centre: Moments::new(dimension),
        };
        let unit_height = (dimension as f64 + 1.0).sqrt() / 2.0;
        let ridge = tuning.prior / (points as f64 * unit_height.powi(2));
        Self {
            caps: caps.to_vec(),
            states: caps.iter().map(state).collect(),
            rate: tuning.rate,
            steps,
            unit_height,
            ridge,
        }
    }

    /// The size of move number `step`, with Adam's correction for means that started at zero.
    fn size(&self, step: usize) -> f64 {
        let taken = step as f64 + 1.0;
        let correction = (1.0 - MEMORY.1.powf(taken)).sqrt() / (1.0 - MEMORY.0.powf(taken));
        let left = 1.0 - step as f64 / self.steps as f64;
        self.rate * correction * (taken / WARM_UP).min(left / COOL_DOWN).min(1.0)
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
        let (width, dimension, size) = (
            network.neuron_count() as f64,
            network.dimension(),
            self.size(step),
        );
        let mut by_centre = vec![0.0; dimension];
        let slopes = gradient.weights.iter().zip(neurons.rows());
        for ((cap, state), (by_weight, by_neuron)) in
            self.caps.iter_mut().zip(&mut self.states).zip(slopes)
        {
            // The chain rule through w = mh/g, θ = c and b = g − 1, from a gradient that is m·∇R.
            // The centre moves in units of the radius.
            let by_height = by_weight / cap.depth;
            let by_log_depth = cap.depth * by_neuron[dimension] / width - cap.height * by_height;
            let radius = cap.radius();
            by_centre
                .iter_mut()
                .zip(by_neuron)
                .for_each(|(by, slope)| *by = slope * radius / width);
            let radial = dot(&by_centre, &cap.centre);
            add_scaled(&mut by_centre, -radial, &cap.centre);

            // A tall cap changes the energy more for the same change of shape, so it takes less.
            let size = size * cap.pace;
            let shape_size = size / (cap.height.abs() / 2.0).max(1.0);
            state.centre.descend(
                &mut cap.centre,
                &by_centre,
                shape_size * radius / 2.0 * self.unit_height,
            );
            normalize(&mut cap.centre);
            let mut log_depth = [cap.depth.ln()];
            state
                .log_depth
                .descend(&mut log_depth, &[by_log_depth], shape_size);
            cap.depth = log_depth[0].exp().clamp(state.least_depth, FULL_DEPTH);
            let pull = self.ridge * (cap.height - state.first_height);
            state.height.descend(
                std::slice::from_mut(&mut cap.height),
                &[by_height + pull],
                size * self.unit_height,
            );
        }
        *network = network_of(&self.caps);
    }
}
