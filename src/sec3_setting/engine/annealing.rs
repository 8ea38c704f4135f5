//! Annealed importance sampling (Neal 2001), from a proposal that has a law on every mode.
//!
//! A *run* starts with an exact draw x₀ from the proposal q. It then makes one Markov move at each
//! inverse temperature 0 < β₁ < … < 1, where its target is q^(1−β) e^(−βf). With the *gain*
//! u = log(e^(−f)/q), the run's weight is
//!
//! > w = exp Σₜ (βₜ₊₁ − βₜ)·u(xₜ).
//!
//! This has mean Z, and makes the end point a weighted draw from the Gibbs measure. That holds however
//! few the moves are: with none, it is plain importance sampling. More moves make the weights more even.
//!
//! Even weights do not prove that all is well, since a mode that no run reaches leaves no trace in
//! them. So the path is also run backwards, from typical points of every mode (Grosse, Ghahramani and
//! Adams 2015). The backward runs show what weight a forward run has when it does end in that mode.
//! Moves are added until such weights are common.

use super::proposal::Proposal;
use super::swarm::Swarm;
use super::weights::{pick, quantile, running_totals};
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::gibbs::{DiscreteGibbs, Energy};

/// The numbers of moves in a run that are tried.
const MOVES: [usize; 6] = [0, 8, 24, 72, 216, 648];
/// The forward runs that try each number.
const PILOT: usize = 1024;
/// The *gap* is how far the log-weights of typical points lie above log Z. Once it is this narrow, more
/// moves would cost more than they save.
const NARROW_GAP: f64 = 1.8;
/// The share of the proposal that is dealt evenly among its components, in case one was underrated.
const EVEN_SHARE: f64 = 0.1;

/// A proposal, and the number of moves that a run from it makes.
#[derive(Debug)]
pub(super) struct Annealer {
    pub proposal: Proposal,
    pub moves: usize,
    /// The log-weight of typical points in the mode that is hardest to reach. Forward runs must attain it.
    pub needed: f64,
}

impl Annealer {
    pub fn new(proposal: Proposal, moves: usize) -> Self {
        Self {
            proposal,
            moves,
            needed: f64::NEG_INFINITY,
        }
    }

    /// Tunes `proposal`, and finds the cheapest number of moves with which runs reach each of the
    /// `groups` of points.
    ///
    /// `affords` says whether there is time for so many moves from a proposal. After `failures`
    /// earlier attempts, that many of the shortest runs are not tried again.
    pub fn tuned(
        f: &dyn Energy,
        (mut proposal, groups): (Proposal, Vec<Matrix>),
        failures: usize,
        affords: impl Fn(&Proposal, usize) -> bool,
        stream: &mut Stream,
    ) -> Self {
        let mut tried: Vec<(f64, Self)> = Vec::new();
        for moves in MOVES.into_iter().skip(failures) {
            // If the last two tries both cost more than the one before, moves do not help.
            let is_futile = matches!(tried[..], [.., (a, _), (b, _), (c, _)] if a < b.min(c));
            if !tried.is_empty() && (is_futile || !affords(&proposal, moves)) {
                break;
            }
            let mut annealer = Self::new(proposal, moves);
            let (log_z, heavy) = annealer.tune(f, stream);
            annealer.needed = annealer.needed_by(f, &groups, stream).max(heavy);
            let gap = annealer.needed - log_z;
            proposal = annealer.proposal.clone();
            // The logarithm of the cost of a draw. The heaviest weights set it, and lie about three gaps out.
            tried.push((3.0 * gap + ((moves + 1) as f64).ln(), annealer));
            if gap <= NARROW_GAP || gap.is_nan() {
                break;
            }
        }
        let cheapest = tried.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        cheapest.expect("the first number of moves is tried").1
    }

    /// `count` independent runs: where they end, and their log-weights.
    pub fn runs(&self, f: &dyn Energy, count: usize, stream: &mut Stream) -> (Swarm, Vec<f64>) {
        let mut swarm = Swarm::drawn(f, &self.proposal, count, stream);
        let log_weights = self.anneal(f, &mut swarm, false, stream);
        (swarm, log_weights)
    }

    /// Takes the swarm from β = 0 to 1, or `back`, and returns its log-weights.
    fn anneal(
        &self,
        f: &dyn Energy,
        swarm: &mut Swarm,
        back: bool,
        stream: &mut Stream,
    ) -> Vec<f64> {
        // The steps in β are shorter at first, because that is where a wall in f makes the gains most uneven.
        let last = self.moves + 1;
        let beta = |t| (if back { last - t } else { t } as f64 / last as f64).powf(1.5);
        let betas = Vec::from_iter((0..=last).map(beta));
        let (q, mut log_weights) = (&self.proposal, vec![0.0; swarm.states.len()]);
        for (index, pair) in betas.windows(2).enumerate() {
            if index > 0 {
                // The warmer the measure, the nearer it is to q, and the longer the step may be. Every
                // third step is shorter, to free the chains whose gain is so high that long steps fail.
                let scale = if index % 3 == 0 { 0.4 } else { 1.0 };
                let step =
                    |_, label: usize| scale * (q.components[label].step / pair[0].sqrt()).min(1.0);
                swarm.step((f, q), pair[0], step, stream);
            }
            for (log_weight, state) in log_weights.iter_mut().zip(&swarm.states) {
                *log_weight += (pair[1] - pair[0]).abs() * state.gain;
            }
        }
        log_weights
    }

    /// Makes some pilot runs. Each component of the proposal then gets about the share of Z that its
    /// runs found, and its step is tuned.
    ///
    /// Returns a rough log Z, and a log-weight such that the lighter runs carry nine tenths of Z.
    fn tune(&mut self, f: &dyn Energy, stream: &mut Stream) -> (f64, f64) {
        let count = self.proposal.components.len();
        let (mut swarm, log_weights) = self.runs(f, PILOT + 16 * count, stream);
        let weights = DiscreteGibbs::from_log_masses(log_weights);
        let mut shares = vec![0.0; count];
        for (state, share) in swarm.states.iter().zip(weights.probabilities()) {
            shares[state.label] += share;
        }
        for _ in 0..self.moves.min(4) {
            swarm.step_and_tune(f, &mut self.proposal, stream);
        }
        if weights.log_partition().is_finite() {
            let even = EVEN_SHARE / count as f64;
            (self.proposal).reweigh(|label, old| 0.7 * shares[label] + 0.2 * old + even);
        }
        let mut sorted = weights.probabilities();
        sorted.sort_by(f64::total_cmp);
        let heavy = sorted[pick(&running_totals(sorted.clone()), 0.9)];
        let log_sum = weights.log_partition();
        (log_sum - (sorted.len() as f64).ln(), log_sum + heavy.ln())
    }

    /// Runs backwards from each group, and takes the 90% quantile of its log-weights. Returns the largest.
    fn needed_by(&self, f: &dyn Energy, groups: &[Matrix], stream: &mut Stream) -> f64 {
        let points = Matrix::from_rows(f.dimension(), groups.iter().flat_map(Matrix::rows));
        let mut swarm = Swarm::at(f, &self.proposal, points, stream);
        let mut log_weights = self.anneal(f, &mut swarm, true, stream).into_iter();
        let own = |group: &Matrix| Vec::from_iter(log_weights.by_ref().take(group.len()));
        let needs = groups.iter().map(own).map(|own| quantile(&own, 0.9));
        needs.fold(f64::NEG_INFINITY, f64::max)
    }
}
