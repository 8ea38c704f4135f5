//! Adam (Kingma and Ba 2015) as an update rule of Algorithm 1, in the parameters of caps.
//!
//! Adam keeps running means of the gradient and of its square, and steps by the first over the root
//! of the second. So every cap moves at about the same pace, however few points it holds.

use super::caps::{Cap, FULL_DEPTH, LEAST_DEPTH, network_of};
use crate::compute::{add_scaled, dot, normalize, take_out};
use crate::sec3_setting::{Network, engine::Mesh};
use crate::sec5_algorithms::{Gradient, Space, UpdateRule};

/// How much of the running means of the gradient and of its square each step keeps.
const MEMORY: (f64, f64) = (0.9, 0.99);
/// The step rises over this many steps, while the running means are still one noisy gradient.
const WARM_UP: f64 = 30.0;
/// The step falls to zero over this share of the run.
const COOL_DOWN: f64 = 0.75;
/// A cap keeps this share of its first depth, or it could shrink onto a single point.
const LEAST_SHRINKAGE: f64 = 0.1;

/// The running means for a vector of parameters. Its entries share one scale, so that a step does
/// not depend on the choice of axes.
#[derive(Clone, Default)]
struct Moments {
    mean: Vec<f64>,
    square: f64,
}

impl Moments {
    /// Takes in a gradient, and moves `parameters` downhill by at most about `size`.
    fn descend(&mut self, parameters: &mut [f64], gradient: &[f64], size: f64) {
        self.mean.resize(gradient.len(), 0.0);
        for (mean, slope) in self.mean.iter_mut().zip(gradient) {
            *mean += (1.0 - MEMORY.0) * (slope - *mean);
        }
        self.square += (1.0 - MEMORY.1) * (dot(gradient, gradient) - self.square);
        add_scaled(parameters, -size / (self.square.sqrt() + 1e-12), &self.mean);
    }
}

/// Moves caps, and keeps the network equal to them.
pub(super) struct Adam<'a> {
    start: &'a [Cap],
    caps: Vec<Cap>,
    /// For each cap: those of its centre, of the logarithm of its depth, and of its height.
    moments: Vec<[Moments; 3]>,
    /// The longest step, in nats.
    rate: f64,
    /// The precision of a normal prior on each height around its start, over the number of points.
    prior: f64,
}

impl<'a> Adam<'a> {
    /// A rule that starts from these caps, for a likelihood of this many `points`. `pace` multiplies
    /// the usual rate.
    pub fn new(start: &'a [Cap], pace: f64, points: usize) -> Self {
        // On the circle and on 𝕊², caps are local and a mesh gives an accurate gradient. Above,
        // caps overlap and particles lag behind the model, so training is more careful.
        let (rate, prior) = match start[0].centre.len() {
            ..=Mesh::MAX_DIMENSION => (0.08, 0.5),
            _ => (0.015, 3.0),
        };
        Self {
            start,
            caps: start.to_vec(),
            moments: vec![Default::default(); start.len()],
            rate: pace * rate,
            prior: prior / points as f64,
        }
    }

    /// The length of a run. Above dimension 32 each step costs more, so fewer are taken.
    pub fn steps(dimension: usize) -> usize {
        (1600 * 32 / dimension).clamp(128, 1600)
    }
}

impl UpdateRule for Adam<'_> {
    fn space(&self) -> Space {
        Space::F1
    }

    fn update(&mut self, network: &mut Network, gradient: &Gradient, step: usize) {
        let by_neurons = gradient.neurons.as_ref().expect("F1 trains both layers");
        let (width, dimension) = (self.caps.len() as f64, network.dimension());
        // The running means start at zero, and this corrects for that.
        let taken = step as f64 + 1.0;
        let correction = (1.0 - MEMORY.1.powf(taken)).sqrt() / (1.0 - MEMORY.0.powf(taken));
        let left = 1.0 - step as f64 / Self::steps(dimension) as f64;
        let size = self.rate * correction * (taken / WARM_UP).min(left / COOL_DOWN).min(1.0);
        // A cap of this height changes the energy of its typical point by half a nat. It grows with
        // the dimension, since more and more of a cap then lies near its rim.
        let unit_height = (dimension as f64 + 1.0).sqrt() / 2.0;

        for (j, cap) in self.caps.iter_mut().enumerate() {
            // The chain rule through w = mh/g, θ = c and b = g − 1, from a gradient that is m·∇R.
            // The centre moves in units of the radius.
            let (by_theta, by_bias) = by_neurons.row(j).split_at(dimension);
            let (by_height, radius) = (gradient.weights[j] / cap.depth, cap.radius());
            let by_log_depth = cap.depth * by_bias[0] / width - cap.height * by_height;
            let mut by_centre = Vec::from_iter(by_theta.iter().map(|slope| slope * radius / width));
            take_out(&mut by_centre, &cap.centre);
            let pull = self.prior / unit_height.powi(2) * (cap.height - self.start[j].height);

            // The same change of shape does more to a tall cap's energy, so it takes shorter steps.
            let size = size * cap.pace;
            let shape_size = size / (cap.height.abs() / 2.0).max(1.0);
            let turn = shape_size * radius / 2.0 * unit_height;
            let [of_centre, of_depth, of_height] = &mut self.moments[j];
            let (mut log_depth, mut height) = ([cap.depth.ln()], [cap.height]);
            of_centre.descend(&mut cap.centre, &by_centre, turn);
            of_depth.descend(&mut log_depth, &[by_log_depth], shape_size);
            of_height.descend(&mut height, &[by_height + pull], size * unit_height);
            normalize(&mut cap.centre);
            let least = (self.start[j].depth * LEAST_SHRINKAGE).max(LEAST_DEPTH);
            (cap.depth, cap.height) = (log_depth[0].exp().clamp(least, FULL_DEPTH), height[0]);
        }
        *network = network_of(&self.caps);
    }
}
