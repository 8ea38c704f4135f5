//! Two ways to draw from a Gibbs measure, as in §6. Both propose uniform points and need no Z.
//!
//! **Rejection** makes the teacher's data. Given a floor that lies below f everywhere, a
//! [`RejectionSampler`](super::RejectionSampler) proposes x from τ and accepts it with probability
//!
//! > e^(floor − f(x)).
//!
//! The accepted points are exact, independent draws. As in the paper, the floor is found by descent
//! from many starts, among them the wells that the energy itself suspects. Should a proposal ever
//! fall below it, the floor is lowered and the sample is begun again.
//!
//! **Metropolis–Hastings** serves training, where the energy changes at every step and a floor would
//! have to be found again each time. A [`Chain`] goes from x to a proposal x′ ~ τ with probability
//!
//! > min(1, e^(f(x) − f(x′))),
//!
//! and otherwise stays. Its samples are dependent, and follow the measure in the long run. The
//! proposals do not depend on the state, so they are all scored at once and then scanned.
//!
//! # Why a chain fails to mix
//!
//! A chain at x leaves with probability at most 1/p(x) a proposal, where p = e^(−f)/Z is the density
//! against τ. At a typical point log p is about K = KL(ν_f ‖ τ), so the chain waits about e^K
//! proposals between moves. The paper's teachers have a K below 1, and 600 proposals a step are
//! plenty. At K = 7 all the samples of a step are one point. The gradient then says that the model's
//! whole mass is there, so training pushes that mode down and lets the others grow unseen.
//!
//! ```
//! use shallow_ebm::{Matrix, Network, Stream, sec3_setting::Chain};
//!
//! let distinct_samples = |weight| {
//!     let well = Network::new(vec![weight], Matrix::from_rows(10, [[0.1f64.sqrt(); 10]])).unwrap();
//!     let mut chain = Chain::new(10, Stream::new(1));
//!     chain.advance(&well, 10_000);
//!     chain.advance(&well, 300).points.len()
//! };
//! assert!(distinct_samples(-2.0) > 200 && distinct_samples(-50.0) < 5);
//! ```
//!
//! Small local moves would be accepted, but would cross a barrier of height B between two modes only
//! once in about e^B tries, and so get their weights wrong. This is the cost of maximum likelihood that
//! §5.3 warns of, and that the [Stein](super::stein) discrepancies avoid. It suggests tempering,
//! which is what the [engine](super::engine) does.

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
            shares: Vec::from_iter(stays().map(|stay| stay.len() as f64 / samples as f64)),
        }
    }
}
