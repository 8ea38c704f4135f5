//! Algorithm 1: estimate the gradient, move every neuron, repeat.

use std::ops::ControlFlow;

use super::{Gradient, Space};
use crate::sec3_setting::Network;

/// A loss R(f), known through estimates of its gradient. It owns its data and its randomness.
pub trait Loss {
    /// An estimate of m·∇R in the parameters that move in `space`.
    fn gradient(&mut self, network: &Network, space: Space) -> Gradient;
}

/// A function that gives the gradient is a loss.
impl<F: FnMut(&Network, Space) -> Gradient> Loss for F {
    fn gradient(&mut self, network: &Network, space: Space) -> Gradient {
        self(network, space)
    }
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
