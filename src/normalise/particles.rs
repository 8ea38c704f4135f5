//! Annealed importance sampling with resampling, for spheres too large to cover with a mesh.
//!
//! States start as exact draws from a mixture q and pass through the measures
//! q^(1−β) e^(−βf), from β = 0 to 1. Each step in β reweights them, and the mean weights multiply
//! to an estimate of Z (Neal 2001; Del Moral, Doucet and Jasra 2006). If q is already close to
//! the Gibbs measure, one step is enough and this is plain importance sampling.

use super::mixture::Mixture;
use super::weights::{running_totals, systematic_picks};
use crate::compute::{Matrix, Stream, add_scaled, dot, normalize};
use crate::sec3_setting::{DiscreteGibbs, Energy, Quadrature};

/// β steps as far as leaves this share of the particles effective.
const EFFECTIVE_SHARE: f64 = 0.6;
/// After this many steps, β goes straight to 1 and the estimate is marked.
const MAX_STEPS: usize = 200;
const MOVES_PER_STEP: usize = 3;
/// The share of Langevin moves that is best accepted (Roberts and Rosenthal 1998).
const BEST_ACCEPTANCE: f64 = 0.574;

/// Points, with all that a move needs to know of f and q there.
struct States {
    points: Matrix,
    energies: Vec<f64>,
    log_proposals: Vec<f64>,
    /// The gradient of the logarithm of the annealed density, along the sphere.
    scores: Matrix,
    /// The variance of q in one direction, locally: it scales the moves to each mode's width.
    variances: Vec<f64>,
}

/// An annealed measure q^(1−β) e^(−βf).
#[derive(Clone, Copy)]
struct Target<'a> {
    energy: &'a dyn Energy,
    proposal: &'a Mixture,
    beta: f64,
}

impl<'a> Target<'a> {
    fn new(energy: &'a dyn Energy, proposal: &'a Mixture, beta: f64) -> Self {
        Self {
            energy,
            proposal,
            beta,
        }
    }

    fn evaluate(&self, points: Matrix) -> States {
        let mut scores = self.energy.gradients(&points);
        scores.scale_rows(std::iter::repeat(-self.beta));
        let (mut log_proposals, mut variances, mut shares) = (Vec::new(), Vec::new(), Vec::new());
        for (x, score) in points.rows().zip(scores.rows_mut()) {
            log_proposals.push(self.proposal.log_density(x, &mut shares));
            let mut precision = x.len() as f64;
            let laws = shares.iter().zip(self.proposal.laws());
            for (share, law) in laws.filter(|(share, _)| **share > 0.0) {
                precision += share * law.concentration();
                let pull = (1.0 - self.beta) * share * law.concentration();
                add_scaled(score, pull, law.mean());
            }
            add_scaled(score, -dot(x, score), x);
            variances.push(precision.recip());
        }
        States {
            energies: self.energy.energies(&points),
            points,
            log_proposals,
            scores,
            variances,
        }
    }

    fn log_density(&self, states: &States, index: usize) -> f64 {
        states.log_proposals[index] + self.beta * states.log_weight(index)
    }
}

impl States {
    /// log(e^(−f)/q).
    fn log_weight(&self, index: usize) -> f64 {
        -self.energies[index] - self.log_proposals[index]
    }

    fn adopt(&mut self, other: &Self, index: usize) {
        self.points
            .row_mut(index)
            .copy_from_slice(other.points.row(index));
        self.scores
            .row_mut(index)
            .copy_from_slice(other.scores.row(index));
        self.energies[index] = other.energies[index];
        self.log_proposals[index] = other.log_proposals[index];
        self.variances[index] = other.variances[index];
    }

    /// The log-density of a Langevin proposal from particle `index` to `y`, up to a factor that is
    /// the same in both directions. It steps in the tangent plane and projects on the sphere.
    fn log_transition(&self, index: usize, y: &[f64], step_size: f64) -> f64 {
        let (x, variance) = (self.points.row(index), step_size * self.variances[index]);
        let stretch = dot(x, y).recip();
        let noise = x
            .iter()
            .zip(y)
            .zip(self.scores.row(index))
            .map(|((x, y), s)| stretch * y - x - 0.5 * variance * s);
        -0.5 * (noise.map(|z| z * z).sum::<f64>() / variance + (x.len() - 1) as f64 * variance.ln())
    }
}

/// Equally weighted particles that follow a Gibbs measure.
pub(crate) struct Particles {
    points: Matrix,
    /// Their energies under the measure that they follow.
    energies: Vec<f64>,
    /// The variance of a Langevin move, in units of the local variance of q.
    step_size: f64,
    stream: Stream,
}

/// What annealing found out on its way.
#[derive(Default)]
pub(super) struct Annealed {
    pub log_partition: f64,
    pub steps: usize,
}

impl Annealed {
    /// Whether every step kept enough particles effective.
    pub fn is_gradual(&self) -> bool {
        self.steps < MAX_STEPS
    }
}

impl Particles {
    /// Carries `count` draws from `proposal` to the Gibbs measure of `energy`. The last
    /// resampling leaves copies of some, which [`rejuvenate`](Self::rejuvenate) separates.
    pub(super) fn anneal(
        energy: &dyn Energy,
        proposal: &Mixture,
        count: usize,
        mut stream: Stream,
    ) -> (Self, Annealed) {
        let points = proposal.draws(count, &mut stream);
        let mut shares = Vec::new();
        let energies = energy.energies(&points);
        let mut log_weights: Vec<f64> = points
            .rows()
            .zip(&energies)
            .map(|(x, f)| -f - proposal.log_density(x, &mut shares))
            .collect();
        let mut particles = Self {
            points,
            energies,
            step_size: 1.0,
            stream,
        };
        let (mut found, mut left) = (Annealed::default(), 1.0);
        loop {
            found.steps += 1;
            let step = match found.is_gradual() {
                true => longest_step(&log_weights, left),
                false => left,
            };
            let weights = tempered(&log_weights, step);
            found.log_partition += weights.log_partition() - (count as f64).ln();
            particles.resample(&weights);
            left -= step;
            if left == 0.0 {
                return (particles, found);
            }
            let target = Target::new(energy, proposal, 1.0 - left);
            let states = particles.moved(target, MOVES_PER_STEP);
            log_weights = (0..count).map(|index| states.log_weight(index)).collect();
        }
    }

    /// One independence move and `moves` Langevin moves for each particle. Both leave the Gibbs
    /// measure as it is.
    pub(crate) fn rejuvenate(&mut self, energy: &dyn Energy, proposal: &Mixture, moves: usize) {
        self.moved(Target::new(energy, proposal, 1.0), moves);
    }

    /// Moves on to the Gibbs measure of a nearby `energy`.
    pub(crate) fn follow(&mut self, energy: &dyn Energy, proposal: &Mixture) {
        self.resample(&self.quadrature().gibbs(energy));
        self.rejuvenate(energy, proposal, 1);
    }

    /// The particles as nodes that stand for τ, up to a constant factor.
    pub(crate) fn quadrature(&self) -> Quadrature {
        Quadrature::from_log_ratios(self.points.clone(), self.energies.clone())
    }

    pub(super) fn into_points(self) -> Matrix {
        self.points
    }

    fn resample(&mut self, weights: &DiscreteGibbs) {
        let running = running_totals(weights.probabilities());
        let picks = systematic_picks(&running, self.points.len(), &mut self.stream);
        self.energies = picks.iter().map(|&index| self.energies[index]).collect();
        self.points = self.points.select(picks);
    }

    fn moved(&mut self, target: Target, moves: usize) -> States {
        let mut states = target.evaluate(self.points.clone());
        self.independence_move(&mut states, target);
        (0..moves).for_each(|_| self.langevin_move(&mut states, target));
        self.points.clone_from(&states.points);
        self.energies.clone_from(&states.energies);
        states
    }

    /// Metropolis–Hastings with a fresh draw from q, which can carry a particle to another mode.
    fn independence_move(&mut self, states: &mut States, target: Target) {
        let count = states.points.len();
        let offers = target.evaluate(target.proposal.draws(count, &mut self.stream));
        for index in 0..offers.points.len() {
            let log_odds = target.beta * (offers.log_weight(index) - states.log_weight(index));
            if self.stream.uniform().ln() < log_odds {
                states.adopt(&offers, index);
            }
        }
    }

    /// A Metropolis-adjusted Langevin move. Its step size then adapts to the share accepted.
    fn langevin_move(&mut self, states: &mut States, target: Target) {
        let mut points = states.points.clone();
        let mut step = vec![0.0; points.width()];
        for (index, x) in points.rows_mut().enumerate() {
            let variance = self.step_size * states.variances[index];
            step.fill_with(|| variance.sqrt() * self.stream.normal());
            let radial = dot(&step, x);
            add_scaled(&mut step, -radial, x);
            add_scaled(&mut step, 0.5 * variance, states.scores.row(index));
            add_scaled(x, 1.0, &step);
            normalize(x);
        }
        let offers = target.evaluate(points);
        let mut accepted = 0.0;
        for index in 0..offers.points.len() {
            let flow = |from: &States, to: &States| {
                target.log_density(from, index)
                    + from.log_transition(index, to.points.row(index), self.step_size)
            };
            let log_odds = flow(&offers, states) - flow(states, &offers);
            if self.stream.uniform().ln() < log_odds {
                states.adopt(&offers, index);
                accepted += 1.0;
            }
        }
        self.step_size *= (2.0 * (accepted / offers.points.len() as f64 - BEST_ACCEPTANCE)).exp();
    }
}

/// The particles' weights after this `step` in β.
fn tempered(log_weights: &[f64], step: f64) -> DiscreteGibbs {
    DiscreteGibbs::from_log_masses(log_weights.iter().map(|w| step * w).collect())
}

/// The longest step in β, up to `left`, that keeps enough particles effective.
fn longest_step(log_weights: &[f64], left: f64) -> f64 {
    let enough = EFFECTIVE_SHARE * log_weights.len() as f64;
    let mut steps = std::iter::successors(Some(left), |step| Some(0.7 * step)).take(100);
    let longest = steps.find(|&step| tempered(log_weights, step).effective_points() >= enough);
    longest.unwrap_or(left)
}
