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

use super::law::Place;
use super::proposal::Proposal;
use super::weights::{pick, running_totals};
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::gibbs::{DiscreteGibbs, Energy, log_sum_exp};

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
        Self::labelled(f, q, points, |index, _| labels[index])
    }

    /// Chains at `points`, each given to a component in proportion to its density there.
    pub(super) fn at(f: &dyn Energy, q: &Proposal, points: Matrix, stream: &mut Stream) -> Self {
        Self::labelled(f, q, points, |_, terms| {
            let shares = DiscreteGibbs::from_log_masses(terms.to_vec()).probabilities();
            pick(&running_totals(shares), stream.uniform())
        })
    }

    fn labelled(
        f: &dyn Energy,
        q: &Proposal,
        points: Matrix,
        mut label: impl FnMut(usize, &[f64]) -> usize,
    ) -> Self {
        let (energies, mut states) = (f.energies(&points), Vec::with_capacity(points.len()));
        q.for_each_point(&points, |terms, excesses| {
            let (label, energy) = (label(states.len(), terms), energies[states.len()]);
            states.push(State {
                label,
                energy,
                gain: -energy - log_sum_exp(terms),
                excess: excesses[label],
            });
        });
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
        let (mut points, mut place) = (self.points.clone(), Place::default());
        for (index, (x, state)) in points.rows_mut().zip(&self.states).enumerate() {
            let step = step(index, state.label).min(1.0);
            (q.components[state.label].law).nudge(x, step, &mut place, stream);
        }
        let offers = Self::labelled(f, q, points, |index, _| self.states[index].label);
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
        let rows = self.points.rows_mut().zip(offers.points.rows());
        let pairs = self.states.iter_mut().zip(&offers.states).zip(rows);
        let accepted = pairs.map(|((state, offer), (x, y))| {
            let odds = log_ratio(offer) - log_ratio(state);
            let accepted = stream.uniform().ln() < odds && offer.energy.is_finite();
            if accepted {
                *state = *offer;
                x.copy_from_slice(y);
            }
            accepted
        });
        accepted.collect()
    }
}
