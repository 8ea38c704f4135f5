//! Algorithm 1: estimate the gradient, move every neuron, repeat.

use std::fmt;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::Gradient;
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::Network;

/// The two regimes of §3.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Space {
    /// Feature learning (§5.1): weights and directions both move.
    F1,
    /// The kernel regime (§5.2): only the weights move, over random directions.
    F2,
}

impl Space {
    /// Where the experiments start. In F1 every parameter is normal with variance 0.1. In F2 the
    /// weights are 0 and the directions standard normal: uniform in angle, and about √D long.
    ///
    /// # Panics
    /// If there is no neuron, or `dimension` is below 2.
    pub fn initial_network(self, neurons: usize, dimension: usize, stream: &mut Stream) -> Network {
        let mut normals =
            |count, sd: f64| (0..count).map(|_| sd * stream.normal()).collect::<Vec<_>>();
        let (directions, weights) = match self {
            Self::F1 => (
                normals(neurons * dimension, 0.1f64.sqrt()),
                normals(neurons, 0.1f64.sqrt()),
            ),
            Self::F2 => (normals(neurons * dimension, 1.0), vec![0.0; neurons]),
        };
        Network::new(weights, Matrix::new(dimension, directions)).expect("a neuron, on a sphere")
    }
}

impl fmt::Display for Space {
    /// The spelling in files: `f1` or `f2`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::F1 => "f1",
            Self::F2 => "f2",
        })
    }
}

/// A loss R(f), known through estimates of its gradient. It owns its data and its randomness.
pub trait Loss {
    /// An estimate of m·∇R in the parameters that move in `space`.
    fn gradient(&mut self, network: &Network, space: Space) -> Gradient;
}

/// How a gradient becomes a move.
pub trait UpdateRule {
    /// The parameters that this rule moves.
    fn space(&self) -> Space;

    /// Makes move number `step`, counted from 0.
    fn update(&mut self, network: &mut Network, gradient: &Gradient, step: usize);
}

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Every step was taken.
    Completed,
    /// The observer asked to stop after this many steps.
    Stopped(usize),
    /// After this many steps the parameters were NaN, or so large that energies would overflow.
    Diverged(usize),
}

/// Past this mean square of the parameters, a step in `f32` can overflow.
const DIVERGED_PENALTY: f64 = 1e30;

/// Runs Algorithm 1 for `steps` steps.
///
/// `observe` sees the network at the start and after each step, with the number of steps taken.
/// It never sees one that has diverged.
pub fn train(
    network: &mut Network,
    loss: &mut dyn Loss,
    rule: &mut dyn UpdateRule,
    steps: usize,
    mut observe: impl FnMut(usize, &Network) -> ControlFlow<()>,
) -> Ending {
    for step in 0..steps {
        if observe(step, network).is_break() {
            return Ending::Stopped(step);
        }
        let gradient = loss.gradient(network, rule.space());
        rule.update(network, &gradient, step);
        if !(..DIVERGED_PENALTY).contains(&network.penalty()) {
            return Ending::Diverged(step + 1);
        }
    }
    let _nothing_left_to_stop = observe(steps, network);
    Ending::Completed
}
