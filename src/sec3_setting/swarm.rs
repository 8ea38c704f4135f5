//! Annealed importance sampling with resampling, for spheres too large to cover with cells.
//!
//! Particles start as exact draws from a mixture q and pass through the measures
//! q^(1−β) e^(−βf), from β = 0 to 1. Each rise in β reweights them, and the mean weights multiply
//! to an estimate of Z (Neal 2001; Del Moral, Doucet and Jasra 2006). If q is already close to
//! the Gibbs measure, one rise is enough and this is plain importance sampling.

use super::mixture::Mixture;
use super::weights::{running_totals, systematic_picks};
use super::{DiscreteGibbs, Energy, Quadrature};
use crate::compute::{Matrix, Stream, add_scaled, dot, normalize};

/// β rises as far as leaves this share of the particles effective.
const EFFECTIVE_SHARE: f64 = 0.6;
/// After this many rises, β goes straight to 1 and the estimate is marked.
const MAX_RISES: usize = 200;
const MOVES_PER_RISE: usize = 3;
/// The share of Langevin moves that is best accepted (Roberts and Rosenthal 1998).
const BEST_ACCEPTANCE: f64 = 0.574;

/// Points, with all that a move needs to know of f and q there.
struct Particles {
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

impl Target<'_> {
    fn evaluate(&self, points: Matrix) -> Particles {
        let mut scores = self.energy.gradients(&points);
        scores.scale_rows(std::iter::repeat(-self.beta));
        let (mut log_proposals, mut variances, mut shares) = (Vec::new(), Vec::new(), Vec::new());
        for (x, score) in points.rows().zip(scores.rows_mut()) {
            log_proposals.push(self.proposal.log_density(x, &mut shares));
            let mut precision = x.len() as f64;
            for (share, law) in shares
                .iter()
                .zip(self.proposal.laws())
                .filter(|(share, _)| **share > 0.0)
            {
                precision += share * law.concentration();
                add_scaled(
                    score,
                    (1.0 - self.beta) * share * law.concentration(),
                    law.mean(),
                );
            }
            add_scaled(score, -dot(x, score), x);
            variances.push(precision.recip());
        }
        Particles {
            energies: self.energy.energies(&points),
            points,
            log_proposals,
            scores,
            variances,
        }
    }

    fn log_density(&self, particles: &Particles, index: usize) -> f64 {
        particles.log_proposals[index] + self.beta * particles.log_weight(index)
    }
}

impl Particles {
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
    fn log_transition(&self, index: usize, y: &[f64], stride: f64) -> f64 {
        let (x, variance) = (self.points.row(index), stride * self.variances[index]);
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
pub(crate) struct Swarm {
    points: Matrix,
    /// Their energies under the measure that they follow.
    energies: Vec<f64>,
    /// The variance of a Langevin move, in units of the local variance of q.
    stride: f64,
    stream: Stream,
}

/// What annealing found out on its way.
pub(super) struct Annealed {
    pub log_partition: f64,
    pub rises: usize,
    /// Whether every rise was as gentle as it should be.
    pub gentle: bool,
}

impl Swarm {
    /// Carries `count` draws from `proposal` to the Gibbs measure of `energy`. The last
    /// resampling leaves copies of some, which [`stir`](Self::stir) separates.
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
        let mut swarm = Self {
            points,
            energies,
            stride: 1.0,
            stream,
        };
        let mut found = Annealed {
            log_partition: 0.0,
            rises: 0,
            gentle: true,
        };
        let mut left = 1.0;
        loop {
            found.rises += 1;
            found.gentle = found.rises < MAX_RISES;
            let rise = if found.gentle {
                gentle_rise(&log_weights, left)
            } else {
                left
            };
            let weights =
                DiscreteGibbs::from_log_masses(log_weights.iter().map(|w| rise * w).collect());
            found.log_partition += weights.log_partition() - (count as f64).ln();
            swarm.resample(&weights);
            left -= rise;
            if left == 0.0 {
                return (swarm, found);
            }
            let particles = swarm.moved(
                Target {
                    energy,
                    proposal,
                    beta: 1.0 - left,
                },
                MOVES_PER_RISE,
            );
            log_weights = (0..count)
                .map(|index| particles.log_weight(index))
                .collect();
        }
    }

    /// One jump and `moves` Langevin moves for each particle. Both leave the Gibbs measure as it is.
    pub(crate) fn stir(&mut self, energy: &dyn Energy, proposal: &Mixture, moves: usize) {
        self.moved(
            Target {
                energy,
                proposal,
                beta: 1.0,
            },
            moves,
        );
    }

    /// Moves on to the Gibbs measure of a nearby `energy`.
    pub(crate) fn follow(&mut self, energy: &dyn Energy, proposal: &Mixture) {
        self.resample(&self.quadrature().gibbs(energy));
        self.stir(energy, proposal, 1);
    }

    /// The particles as nodes that stand for τ, up to a constant factor.
    pub(crate) fn quadrature(&self) -> Quadrature {
        Quadrature::from_log_ratios(self.points.clone(), self.energies.clone())
    }

    pub(super) fn into_points(self) -> Matrix {
        self.points
    }

    fn resample(&mut self, weights: &DiscreteGibbs) {
        let picks = systematic_picks(
            &running_totals(weights.probabilities()),
            self.points.len(),
            &mut self.stream,
        );
        self.energies = picks.iter().map(|&index| self.energies[index]).collect();
        self.points = self.points.select(picks);
    }

    fn moved(&mut self, target: Target, moves: usize) -> Particles {
        let mut particles = target.evaluate(self.points.clone());
        self.jump(&mut particles, target);
        (0..moves).for_each(|_| self.drift(&mut particles, target));
        self.points.clone_from(&particles.points);
        self.energies.clone_from(&particles.energies);
        particles
    }

    /// Metropolis–Hastings with a fresh draw from q, which can carry a particle to another mode.
    fn jump(&mut self, particles: &mut Particles, target: Target) {
        let offers = target.evaluate(
            target
                .proposal
                .draws(particles.points.len(), &mut self.stream),
        );
        for index in 0..offers.points.len() {
            if self.stream.uniform().ln()
                < target.beta * (offers.log_weight(index) - particles.log_weight(index))
            {
                particles.adopt(&offers, index);
            }
        }
    }

    /// A Metropolis-adjusted Langevin move. The stride then adapts to the share accepted.
    fn drift(&mut self, particles: &mut Particles, target: Target) {
        let mut points = particles.points.clone();
        let mut step = vec![0.0; points.width()];
        for ((x, score), variance) in points
            .rows_mut()
            .zip(particles.scores.rows())
            .zip(&particles.variances)
        {
            let variance = self.stride * variance;
            step.fill_with(|| variance.sqrt() * self.stream.normal());
            let radial = dot(&step, x);
            add_scaled(&mut step, -radial, x);
            add_scaled(&mut step, 0.5 * variance, score);
            add_scaled(x, 1.0, &step);
            normalize(x);
        }
        let offers = target.evaluate(points);
        let mut accepted = 0.0;
        for index in 0..offers.points.len() {
            let flow = |from: &Particles, to: &Particles| {
                target.log_density(from, index)
                    + from.log_transition(index, to.points.row(index), self.stride)
            };
            let log_odds = flow(&offers, particles) - flow(particles, &offers);
            if self.stream.uniform().ln() < log_odds {
                particles.adopt(&offers, index);
                accepted += 1.0;
            }
        }
        self.stride *= (2.0 * (accepted / offers.points.len() as f64 - BEST_ACCEPTANCE)).exp();
    }
}

/// The largest rise in β, up to `left`, that keeps enough particles effective.
fn gentle_rise(log_weights: &[f64], left: f64) -> f64 {
    let leading = log_weights
        .iter()
        .copied()
        .fold(f64::NEG_INFINITY, f64::max);
    let is_gentle = |rise: f64| {
        let weights = log_weights.iter().map(|w| (rise * (w - leading)).exp());
        let (sum, squares) =
            weights.fold((0.0, 0.0), |(sum, squares), w| (sum + w, squares + w * w));
        sum * sum >= EFFECTIVE_SHARE * squares * log_weights.len() as f64
    };
    let rises = std::iter::successors(Some(left), |rise| Some(0.7 * rise));
    rises
        .take(100)
        .find(|&rise| is_gentle(rise))
        .unwrap_or(left)
}
