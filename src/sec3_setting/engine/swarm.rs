//! Many Markov chains at once, on the way from a proposal q to a Gibbs measure.
//!
//! The *gain* of a point is u = log(e^(−f)/q): the log-weight that it would have as a draw from q. If q
//! were the Gibbs measure itself, every gain would be log Z.
//!
//! Each chain belongs to one component qₖ of the proposal, and moves in that law's shape. At the inverse
//! temperature β its target is qₖ·e^(βu). At β = 0 that is qₖ. At β = 1 it is e^(−f)·qₖ/q, which is
//! the component's share of the Gibbs measure.
//!
//! The chains are never resampled, so they do not compete. A mode that shows its true weight only near
//! β = 1 therefore keeps its chains all the way.

use rand_distr::Exp1;

use super::proposal::{Densities, Moves, Proposal};
use crate::compute::instructions::chosen;
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::gibbs::Energy;

/// Moves that use no gradient mix fastest when about this share of them is accepted.
const BEST_ACCEPTANCE: f64 = 0.3;

/// What is known of one chain at its current point.
#[derive(Clone, Copy)]
pub(super) struct State {
    /// The component of the proposal.
    pub label: usize,
    pub energy: f64,
    pub gain: f64,
    /// A move preserves the component's law without its wide tails. This is the log-ratio of the whole
    /// law to that one, which the test for acceptance must make up for.
    excess: f64,
}

pub(super) struct Swarm {
    pub(super) points: Matrix,
    pub(super) states: Vec<State>,
}

impl Swarm {
    /// Independent draws from the proposal.
    pub(super) fn drawn(f: &dyn Energy, q: &Proposal, count: usize, stream: &mut Stream) -> Self {
        let (points, labels) = q.draws(count, stream);
        Self::labelled((f, q), points, labels, None)
    }

    /// Chains at `points`, each given to a component in proportion to its density there.
    pub(super) fn at(f: &dyn Energy, q: &Proposal, points: Matrix, stream: &mut Stream) -> Self {
        let labels = vec![0; points.len()];
        Self::labelled((f, q), points, labels, Some(stream))
    }

    /// Given a stream, it draws the labels afresh.
    fn labelled(
        (f, q): (&dyn Energy, &Proposal),
        points: Matrix,
        mut labels: Vec<usize>,
        stream: Option<&mut Stream>,
    ) -> Self {
        let (log_q, excesses) = chosen().dispatch(Densities(q, &points, &mut labels, stream));
        let energies = f.energies(&points);
        let state = |index: usize| State {
            label: labels[index],
            energy: energies[index],
            gain: -energies[index] - log_q[index],
            excess: excesses[index],
        };
        let states = (0..points.len()).map(state).collect();
        Self { points, states }
    }

    pub(super) fn gains(&self) -> Vec<f64> {
        self.states.iter().map(|state| state.gain).collect()
    }

    /// One Metropolis–Hastings move of each chain, of the size `step(index, label)`. Says which
    /// were accepted.
    pub(super) fn step(
        &mut self,
        (f, q): (&dyn Energy, &Proposal),
        beta: f64,
        step: impl Fn(usize, usize) -> f64,
        stream: &mut Stream,
    ) -> Vec<bool> {
        let labels = Vec::from_iter(self.states.iter().map(|state| state.label));
        let steps = Vec::from_iter((0..labels.len()).map(|index| step(index, labels[index])));
        let mut points = self.points.clone();
        chosen().dispatch(Moves(q, &mut points, &labels, Some(&steps), stream));
        let offers = Self::labelled((f, q), points, labels, None);
        self.accept(&offers, |state| beta * state.gain + state.excess, stream)
    }

    /// One move at β = 1. Each component's step then grows if many of its moves were accepted, and
    /// shrinks if few were.
    pub(super) fn step_and_tune(&mut self, f: &dyn Energy, q: &mut Proposal, stream: &mut Stream) {
        let accepted = self.step((f, q), 1.0, |_, label| q.components[label].step, stream);
        let mut tallies = vec![(0.0, 0.0); q.components.len()];
        for (state, accepted) in self.states.iter().zip(accepted) {
            tallies[state.label].0 += f64::from(accepted) - BEST_ACCEPTANCE;
            tallies[state.label].1 += 1.0;
        }
        for (component, (surplus, moves)) in q.components.iter_mut().zip(tallies) {
            component.step = (component.step * (2.0 * surplus / (moves + 10.0)).exp()).min(1.0);
        }
    }

    /// Walks at random from each of `points`, until the chain is a typical point of its mode. Each tunes
    /// a step of its own, and walks for about as long as it takes to cross a round mode.
    pub(super) fn settled(f: &dyn Energy, points: Matrix, stream: &mut Stream) -> Self {
        Self::walked(f, points, 1000, stream)
    }

    /// The same walk, cut off after `most` moves.
    pub(super) fn walked(f: &dyn Energy, points: Matrix, most: usize, stream: &mut Stream) -> Self {
        let tau = Proposal::uniform(f.dimension());
        let mut walkers = Self::at(f, &tau, points, stream);
        let mut steps = vec![1e-4f64; walkers.states.len()];
        for _ in 0..(80 + 3 * f.dimension()).min(most) * steps.len().min(1) {
            let accepted = walkers.step((f, &tau), 1.0, |index, _| steps[index], stream);
            for (step, accepted) in steps.iter_mut().zip(accepted) {
                *step = (*step * (0.5 * (f64::from(accepted) - BEST_ACCEPTANCE)).exp()).min(1.0);
            }
        }
        walkers
    }

    /// Offers each chain a fresh draw from q, which can carry it to another mode.
    pub(super) fn jump(&mut self, f: &dyn Energy, q: &Proposal, stream: &mut Stream) {
        let offers = Self::drawn(f, q, self.states.len(), stream);
        self.accept(&offers, |state| state.gain, stream);
    }

    /// The Metropolis test of each offer. `log_ratio` is that of the target to the law which the offers preserve.
    fn accept(
        &mut self,
        offers: &Self,
        log_ratio: impl Fn(&State) -> f64,
        stream: &mut Stream,
    ) -> Vec<bool> {
        let accepted = (0..offers.states.len()).map(|index| {
            let offer = offers.states[index];
            let loss = log_ratio(&self.states[index]) - log_ratio(&offer);
            let accepted = stream.draw::<f64>(Exp1) > loss && offer.energy.is_finite();
            if accepted {
                self.states[index] = offer;
                (self.points.row_mut(index)).copy_from_slice(offers.points.row(index));
            }
            accepted
        });
        accepted.collect()
    }
}
