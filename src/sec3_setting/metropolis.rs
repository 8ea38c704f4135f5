//! Metropolis–Hastings with uniform proposals (§6): go from x to x′ ~ τ with probability
//! min(1, e^(f(x) − f(x′))).
//!
//! The proposals do not depend on the state, so they are all scored at once and then scanned.

use super::{Energy, Points};
use crate::compute::{Matrix, Stream};

/// Proposals between one kept sample and the next.
const THINNING: usize = 2;

/// A chain that keeps its state from call to call, so that it needs no new burn-in while the
/// energy changes slowly.
#[derive(Clone, Debug)]
pub struct Chain {
    state: Points,
    stream: Stream,
}

/// The samples of a chain, with repeats merged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Visits {
    /// The distinct samples, in order.
    pub points: Points,
    /// The share of all samples that each stands for.
    pub shares: Vec<f64>,
}

impl Chain {
    /// Starts at a uniform point.
    pub fn new(dimension: usize, mut stream: Stream) -> Self {
        let state = Points::uniform(1, dimension, &mut stream);
        Self { state, stream }
    }

    /// Takes `samples` samples, one at every second proposal.
    pub fn advance(&mut self, energy: &dyn Energy, samples: usize) -> Visits {
        let dimension = self.state.dimension();
        // Row 0 holds the state, whose energy may have changed since the last call.
        let mut candidates: Matrix =
            Points::uniform(1 + THINNING * samples, dimension, &mut self.stream).into_matrix();
        candidates.row_mut(0).copy_from_slice(self.state.row(0));
        let energies = energy.energies(&candidates);
        let candidates = Points::from_unit_rows(candidates);

        let mut current = 0;
        let mut kept = Vec::with_capacity(samples);
        for proposal in 1..energies.len() {
            // A NaN compares false, and so is a rejection.
            let slack: f64 = self.stream.draw(rand_distr::Exp1);
            if energies[proposal] - energies[current] < slack {
                current = proposal;
            }
            if proposal % THINNING == 0 {
                kept.push(current);
            }
        }
        self.state = candidates.select([current]);
        let stays = || kept.chunk_by(|a, b| a == b);
        Visits {
            points: candidates.select(stays().map(|stay| stay[0])),
            shares: stays()
                .map(|stay| stay.len() as f64 / samples as f64)
                .collect(),
        }
    }
}
