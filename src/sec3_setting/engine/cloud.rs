//! A cloud of chains that spreads from one point through its mode.
//!
//! The chains move in the shape of a law that is fitted to them again and again. So the law learns
//! the mode's shape, and the moves get longer as it does.

use super::axes::{MOST_COORDINATES, fitted_law};
use super::law::Law;
use super::proposal::Proposal;
use super::swarm::Swarm;
use super::valleys::spin;
use super::weights::{mean, quantile};
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::gibbs::Energy;

const MOST_ROUNDS: usize = 60;
/// A proposal fits well if nine in ten gains lie within this many nats of each other.
const GOOD_FIT: f64 = 2.5;

/// Copies of `walker`, spread until the mass that they cover has stopped growing, and a rough
/// proposal for them. One of the `axes` may be that of a ring on which the walker stands.
pub(super) fn swollen(
    f: &dyn Energy,
    walker: &[f64],
    axes: &Matrix,
    stream: &mut Stream,
) -> (Swarm, Proposal) {
    let dimension = f.dimension();
    let count = 128 + 3 * dimension.min(MOST_COORDINATES);
    let alone = |law: Law| Proposal::of_laws(dimension, [(1.0, law)]);
    let mut points = Matrix::from_rows(dimension, vec![walker; count]);
    if let Some(law) = spin(f, walker, axes, stream) {
        points = mixed(f, points, alone(law), 0.1, stream).0.points;
    }
    // The copies are typical already, and need only part.
    let (mut cloud, mut step) = (Swarm::walked(f, points, 200, stream), 0.5);
    let (noise, mut masses) = (0.05 + (dimension as f64 / count as f64).sqrt(), Vec::new());
    while masses.len() < MOST_ROUNDS
        && !matches!(masses[..], [.., before, _, _, last] if last < before + noise)
    {
        let law = fitted_law(&cloud.points);
        masses.push(mean(&gains(&alone(law.clone()), &cloud)));
        let (moved, tuned) = mixed(f, cloud.points, alone(law.loosened()), step, stream);
        (cloud, step) = (moved, tuned.components[0].step);
    }
    let mut rough = alone(fitted_law(&cloud.points));
    rough.components[0].step = step;
    (Swarm::at(f, &rough, cloud.points, stream), rough)
}

/// A proposal for the mode that `points` fill. They double until it fits well, since finer shapes
/// take more points to see.
pub(super) fn fitted(
    f: &dyn Energy,
    points: Matrix,
    step: f64,
    stream: &mut Stream,
) -> (Swarm, Proposal) {
    let (count, proposal) = (points.len(), Proposal::around(&points, stream));
    let is_full = count >= 1024 + 16 * f.dimension().min(MOST_COORDINATES);
    let copies = (0..if is_full { count } else { 2 * count }).map(|index| index % count);
    let (cloud, proposal) = mixed(f, points.select(copies), proposal, step, stream);
    let gains = cloud.gains();
    if is_full || quantile(&gains, 0.95) - quantile(&gains, 0.05) < GOOD_FIT {
        return (cloud, proposal);
    }
    fitted(f, cloud.points, proposal.components[0].step, stream)
}

/// The gains of the swarm's points under another proposal.
pub(super) fn gains(proposal: &Proposal, swarm: &Swarm) -> Vec<f64> {
    let pairs = swarm
        .states
        .iter()
        .zip(proposal.log_densities(&swarm.points));
    pairs.map(|(state, log_q)| -state.energy - log_q).collect()
}

/// The points after enough moves to forget where they were, and `proposal` with its steps tuned from `step`.
fn mixed(
    f: &dyn Energy,
    points: Matrix,
    mut proposal: Proposal,
    step: f64,
    stream: &mut Stream,
) -> (Swarm, Proposal) {
    (proposal.components.iter_mut()).for_each(|each| each.step = step);
    let mut cloud = Swarm::at(f, &proposal, points, stream);
    for _ in 0..(8.0 / (step * step)).min(40.0) as usize {
        cloud.step_and_tune(f, &mut proposal, stream);
    }
    (cloud, proposal)
}
