//! log Z and draws in any dimension, by annealing from a proposal that has learnt the measure.
//!
//! The proposal mixes three things: von Mises–Fisher laws fitted to earlier particles, a law on
//! each well that the neurons point to, and a little of τ. Independent swarms then anneal from
//! it. The mean of their estimates of Z is the answer, and their scatter is its error.

use rayon::prelude::*;

use super::mixture::Mixture;
use super::swarm::{Annealed, Swarm};
use super::von_mises_fisher::VonMisesFisher;
use super::wells::wells;
use super::{DiscreteGibbs, LogPartition, Network};
use crate::compute::{Matrix, Stream};

const MAX_WELLS: usize = 512;
const SWARM: usize = 2048;
const SWARMS_AT_ONCE: usize = 16;
/// Swarms are added until the standard error of log Z is this small, or the work is spent.
const TARGET_ERROR: f64 = 0.002;
/// Particles × rises × the cost of a particle, in multiply-adds of the kernel: some seconds.
const MAX_WORK: usize = 6_000_000_000;
/// Rounds of one jump and two Langevin moves, which part the copies that resampling leaves.
const STIRS: usize = 4;

/// A network with a proposal for its Gibbs measure.
pub(crate) struct Annealer {
    network: Network,
    proposal: Mixture,
}

impl Annealer {
    /// Takes `guess` for the bulk of the measure, and adds τ and the heaviest wells.
    pub(crate) fn guided(
        network: &Network,
        guess: &Mixture,
        most_wells: usize,
        stream: &mut Stream,
    ) -> Self {
        let wells = wells(network, most_wells, stream);
        let share = 0.15 / wells.len() as f64;
        let uniform = (0.05, VonMisesFisher::uniform(network.dimension()));
        let laws = guess
            .weighted(0.8)
            .chain(wells.into_iter().map(|well| (share, well)))
            .chain([uniform]);
        Self {
            network: network.clone(),
            proposal: Mixture::new(laws),
        }
    }

    /// Learns the bulk of the measure from nothing, in two rounds of annealing.
    pub(super) fn new(network: &Network, stream: &Stream) -> Self {
        let uniform = Mixture::uniform(network.dimension());
        // Particles from the wells can crowd out those on a slow way down to a broader mode, so
        // the first round also anneals from τ alone.
        let mut annealers = vec![
            Self::guided(network, &uniform, MAX_WELLS, &mut stream.child("wells")),
            Self {
                network: network.clone(),
                proposal: uniform,
            },
        ];
        for round in 0..2 {
            let mut stream = stream.child(round);
            // The way from τ grows with the dimension, so fewer particles can afford to take it.
            let count = if round == 0 {
                (SWARM * 64 / network.dimension()).clamp(SWARM / 8, SWARM)
            } else {
                SWARM
            };
            let cloud = |index: usize| {
                annealers[index % annealers.len()]
                    .swarm(count, stream.child(index))
                    .into_points()
                    .into_values()
            };
            let clouds: Vec<_> = (0..2).into_par_iter().map(cloud).collect();
            let guess = Mixture::fitted(
                &Matrix::new(network.dimension(), clouds.concat()),
                &mut stream,
            );
            annealers = vec![Self::guided(network, &guess, MAX_WELLS, &mut stream)];
        }
        annealers.remove(0)
    }

    pub(crate) fn proposal(&self) -> &Mixture {
        &self.proposal
    }

    /// `count` particles that follow the Gibbs measure, nearly independent.
    pub(crate) fn swarm(&self, count: usize, stream: Stream) -> Swarm {
        let (mut swarm, _) = Swarm::anneal(&self.network, &self.proposal, count, stream);
        (0..STIRS).for_each(|_| swarm.stir(&self.network, &self.proposal, 2));
        swarm
    }

    /// log Z from a few small swarms: good to some hundredths of a nat.
    pub(crate) fn rough_log_partition(&self, stream: &Stream) -> LogPartition {
        combined(&self.runs(0..6, SWARM / 4, stream))
    }

    pub(super) fn log_partition(&self, stream: &Stream) -> LogPartition {
        // Outside the kernel, a component of the proposal costs about as much as eight neurons.
        let cost = (self.network.dimension() + 8)
            * (self.network.width() + 8 * (self.proposal.laws().count() + 8));
        let mut runs = Vec::new();
        loop {
            runs.extend(self.runs(runs.len()..runs.len() + SWARMS_AT_ONCE, SWARM, stream));
            let estimate = combined(&runs);
            let work = runs.iter().map(|run| run.rises).sum::<usize>() * SWARM * cost;
            if estimate.error <= TARGET_ERROR || work >= MAX_WORK {
                return estimate;
            }
        }
    }

    fn runs(&self, labels: std::ops::Range<usize>, count: usize, stream: &Stream) -> Vec<Annealed> {
        let run =
            |label| Swarm::anneal(&self.network, &self.proposal, count, stream.child(label)).1;
        labels.into_par_iter().map(run).collect()
    }

    /// `count` nearly independent draws.
    pub(super) fn sample(&self, count: usize, stream: &Stream) -> Matrix {
        let batch = |label: usize| {
            let points = self.swarm(SWARM, stream.child(label)).into_points();
            // Resampling leaves relatives side by side.
            let mut order: Vec<usize> = (0..SWARM).collect();
            stream
                .child(label)
                .child("order")
                .shuffle_front(&mut order, SWARM);
            points
                .select(order.into_iter().take(count - label * SWARM))
                .into_values()
        };
        let batches: Vec<_> = (0..count.div_ceil(SWARM))
            .into_par_iter()
            .map(batch)
            .collect();
        Matrix::new(self.network.dimension(), batches.concat())
    }
}

/// The logarithm of the runs' mean Z, and its standard error.
fn combined(runs: &[Annealed]) -> LogPartition {
    let count = runs.len() as f64;
    let estimates =
        DiscreteGibbs::from_log_masses(runs.iter().map(|run| run.log_partition).collect());
    let squares: f64 = estimates
        .probabilities()
        .iter()
        .map(|share| (count * share - 1.0).powi(2))
        .sum();
    let error = (squares / (count * (count - 1.0))).sqrt();
    LogPartition::new(
        estimates.log_partition() - count.ln(),
        error,
        runs.iter().all(|run| run.gentle),
    )
}
