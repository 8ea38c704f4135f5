//! A cloud of chains that spreads from one point through its mode.
//!
//! A chain moves fastest with steps in the shape of its mode, but that shape is not yet known. So the
//! two are learnt together. A law is fitted to the cloud, the chains move in its shape and spread
//! further, and the law is fitted again.
//!
//! The mean [gain](super::swarm) of the cloud under its own law estimates the log-mass that it covers.
//! When that stops growing, the cloud has filled the mode.

use super::axes::{MOST_COORDINATES, fitted_law};
use super::proposal::Proposal;
use super::swarm::Swarm;
use super::valleys::spin;
use super::weights::{mean, quantile};
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::gibbs::Energy;

const MOST_ROUNDS: usize = 60;
/// A proposal fits well if nine in ten gains lie within this many nats of each other.
const GOOD_FIT: f64 = 2.5;

/// Chains in one mode, and the proposal in whose shape they move.
pub(super) type Cloud = (Swarm, Proposal);

/// Spreads copies of `walker` through its mode, under a rough proposal of one law.
///
/// If the walker stands on a ring about one of the `axes`, the copies are first spun around it.
pub(super) fn swollen(f: &dyn Energy, walker: &[f64], axes: &Matrix, stream: &mut Stream) -> Cloud {
    let dimension = f.dimension();
    let count = 128 + 3 * dimension.min(MOST_COORDINATES);
    let mut points = Matrix::from_rows(dimension, vec![walker; count]);
    if let Some(ring) = spin(f, walker, axes, stream) {
        points = mixed(f, points, ring, 0.1, stream).0.points;
    }
    // The walker is a typical point already, so a short walk will do to part its copies.
    let (mut cloud, mut step) = (Swarm::walked(f, points, 200, stream), 0.5);
    let (noise, mut masses) = (0.05 + (dimension as f64 / count as f64).sqrt(), Vec::new());
    while masses.len() < MOST_ROUNDS
        && !matches!(masses[..], [.., before, _, _, last] if last < before + noise)
    {
        let mut q = fitted_law(&cloud.points);
        masses.push(mean(&gains(&q, &cloud)));
        q.components[0].law.loosen();
        (cloud, q) = mixed(f, cloud.points, q, step, stream);
        step = q.components[0].step;
    }
    let mut rough = fitted_law(&cloud.points);
    rough.components[0].step = step;
    (Swarm::at(f, &rough, cloud.points, stream), rough)
}

/// The same mode under a finer proposal. The cloud is doubled until the proposal fits well, since finer
/// shapes take more points to see.
pub(super) fn fitted(f: &dyn Energy, (rough, q): Cloud, stream: &mut Stream) -> Cloud {
    let (count, points, step) = (rough.points.len(), rough.points, q.components[0].step);
    let is_full = count >= 1024 + 16 * f.dimension().min(MOST_COORDINATES);
    let copies = (0..if is_full { count } else { 2 * count }).map(|index| index % count);
    let finer = Proposal::around(&points, stream);
    let cloud = mixed(f, points.select(copies), finer, step, stream);
    let gains = cloud.0.gains();
    if is_full || quantile(&gains, 0.95) - quantile(&gains, 0.05) < GOOD_FIT {
        return cloud;
    }
    fitted(f, cloud, stream)
}

/// The gains of the swarm's points under another proposal.
pub(super) fn gains(proposal: &Proposal, swarm: &Swarm) -> Vec<f64> {
    let pairs = (swarm.states.iter()).zip(proposal.log_densities(&swarm.points));
    pairs.map(|(state, log_q)| -state.energy - log_q).collect()
}

/// Moves the points until they have forgotten where they were. The proposal's steps start at `step`,
/// and are tuned on the way.
fn mixed(f: &dyn Energy, points: Matrix, mut q: Proposal, step: f64, stream: &mut Stream) -> Cloud {
    (q.components.iter_mut()).for_each(|each| each.step = step);
    let mut cloud = Swarm::at(f, &q, points, stream);
    for _ in 0..(8.0 / (step * step)).min(40.0) as usize {
        cloud.step_and_tune(f, &mut q, stream);
    }
    (cloud, q)
}
