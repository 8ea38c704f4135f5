//! Equally weighted points that follow a Gibbs measure while its energy changes, as in training.
//!
//! When the energy changes, the points are resampled in proportion to e^(f_old − f_new). That shifts
//! them from the modes that lost mass to those that gained it, but leaves some as copies of each other.
//! A jump and a local move then part the copies (Del Moral, Doucet and Jasra 2006).

use super::proposal::Proposal;
use super::swarm::Swarm;
use super::weights::{running_totals, systematic_picks};
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::gibbs::{DiscreteGibbs, Energy};

/// Rounds of moves after a new proposal, which bring in the modes that only it covers.
const BURN_IN: usize = 12;

pub(crate) struct Particles {
    count: usize,
    swarm: Option<Swarm>,
    proposal: Proposal,
    is_new: bool,
    stream: Stream,
}

impl Particles {
    pub(crate) fn new(proposal: Proposal, count: usize, stream: Stream) -> Self {
        Self {
            count,
            swarm: None,
            proposal,
            is_new: true,
            stream,
        }
    }

    /// Goes on with another proposal.
    pub(crate) fn guide(&mut self, proposal: Proposal) {
        (self.proposal, self.is_new) = (proposal, true);
    }

    /// Moves on to the measure of `f`, which should be near the last. Gives the points and their energies.
    pub(crate) fn follow(&mut self, f: &dyn Energy) -> (&Matrix, Vec<f64>) {
        let (q, stream) = (&mut self.proposal, &mut self.stream);
        let mut swarm = match self.swarm.take() {
            None => Swarm::drawn(f, q, self.count, stream),
            Some(old) if self.is_new => Swarm::at(f, q, old.points, stream),
            Some(old) => resampled(old, f, stream),
        };
        let is_new = std::mem::take(&mut self.is_new);
        for _ in 0..if is_new { BURN_IN } else { 1 } {
            swarm.jump(f, q, stream);
            swarm.step_and_tune(f, q, stream);
        }
        let energies = swarm.states.iter().map(|state| state.energy).collect();
        (&self.swarm.insert(swarm).points, energies)
    }
}

fn resampled(Swarm { points, mut states }: Swarm, f: &dyn Energy, stream: &mut Stream) -> Swarm {
    let pairs = states.iter_mut().zip(f.energies(&points));
    let changes = pairs.map(|(state, new)| {
        let change = state.energy - new;
        (state.energy, state.gain) = (new, state.gain + change);
        change
    });
    let weights = DiscreteGibbs::from_log_masses(changes.collect()).probabilities();
    let picks = systematic_picks(&running_totals(weights), states.len(), stream);
    Swarm {
        states: picks.iter().map(|&index| states[index]).collect(),
        points: points.select(picks),
    }
}
