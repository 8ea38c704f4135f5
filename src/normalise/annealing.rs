//! log Z and draws in any dimension, by annealing from a proposal that has learnt the measure.
//!
//! The proposal mixes three things: von Mises–Fisher laws fitted to earlier particles, a law on
//! each well that the neurons point to, and a little of τ. Independent runs then anneal from
//! it. The mean of their estimates of Z is the answer, and their scatter is its error.

use rayon::prelude::*;

use super::log_partition::LogPartition;
use super::mixture::Mixture;
use super::particles::{Annealed, Particles};
use super::von_mises_fisher::VonMisesFisher;
use super::wells::wells;
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::{DiscreteGibbs, Network};

const MAX_WELLS: usize = 512;
/// The particles of one run.
const PARTICLES: usize = 2048;
const RUNS_AT_ONCE: usize = 16;
/// Runs are added until the standard error of log Z is this small, or the work is spent.
const TARGET_ERROR: f64 = 0.002;
/// Particles × steps × the cost of a particle, in multiply-adds of the kernel: some seconds.
const MAX_WORK: usize = 6_000_000_000;
/// Rounds of one independence move and two Langevin moves, which part the copies that resampling leaves.
const REJUVENATIONS: usize = 4;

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
                (PARTICLES * 64 / network.dimension()).clamp(PARTICLES / 8, PARTICLES)
            } else {
                PARTICLES
            };
            let run = |index: usize| {
                let annealer = &annealers[index % annealers.len()];
                let particles = annealer.particles(count, stream.child(index));
                particles.into_points().into_values()
            };
            let runs: Vec<_> = (0..2).into_par_iter().map(run).collect();
            let points = Matrix::new(network.dimension(), runs.concat());
            let guess = Mixture::fitted(&points, &mut stream);
            annealers = vec![Self::guided(network, &guess, MAX_WELLS, &mut stream)];
        }
        annealers.remove(0)
    }

    pub(crate) fn proposal(&self) -> &Mixture {
        &self.proposal
    }

    /// `count` particles that follow the Gibbs measure, nearly independent.
    pub(crate) fn particles(&self, count: usize, stream: Stream) -> Particles {
        let (mut particles, _) = Particles::anneal(&self.network, &self.proposal, count, stream);
        (0..REJUVENATIONS).for_each(|_| particles.rejuvenate(&self.network, &self.proposal, 2));
        particles
    }

    /// log Z from a few small runs: good to some hundredths of a nat.
    pub(crate) fn rough_log_partition(&self, stream: &Stream) -> LogPartition {
        combined(&self.runs(0..6, PARTICLES / 4, stream))
    }

    pub(super) fn log_partition(&self, stream: &Stream) -> LogPartition {
        // Outside the kernel, a component of the proposal costs about as much as eight neurons.
        let cost = (self.network.dimension() + 8)
            * (self.network.neuron_count() + 8 * (self.proposal.laws().count() + 8));
        let mut runs = Vec::new();
        loop {
            runs.extend(self.runs(runs.len()..runs.len() + RUNS_AT_ONCE, PARTICLES, stream));
            let estimate = combined(&runs);
            let work = runs.iter().map(|run| run.steps).sum::<usize>() * PARTICLES * cost;
            if estimate.error <= TARGET_ERROR || work >= MAX_WORK {
                return estimate;
            }
        }
    }

    fn runs(&self, labels: std::ops::Range<usize>, count: usize, stream: &Stream) -> Vec<Annealed> {
        let run =
            |label| Particles::anneal(&self.network, &self.proposal, count, stream.child(label)).1;
        labels.into_par_iter().map(run).collect()
    }

    /// `count` nearly independent draws, a block at a time.
    pub(super) fn draws(&self, count: usize, stream: Stream) -> impl Iterator<Item = Matrix> {
        let batch = move |label: usize| {
            let points = self.particles(PARTICLES, stream.child(label)).into_points();
            // Resampling leaves relatives side by side.
            let mut order: Vec<usize> = (0..PARTICLES).collect();
            let mut shuffler = stream.child(label).child("order");
            shuffler.shuffle_front(&mut order, PARTICLES);
            order.truncate(count - label * PARTICLES);
            Matrix::select(&points, order)
        };
        let (total, at_once) = (count.div_ceil(PARTICLES), 4 * rayon::current_num_threads());
        (0..total).step_by(at_once).flat_map(move |first| {
            let labels = first..total.min(first + at_once);
            labels.into_par_iter().map(&batch).collect::<Vec<_>>()
        })
    }
}

/// The logarithm of the runs' mean Z, and its standard error.
fn combined(runs: &[Annealed]) -> LogPartition {
    let count = runs.len() as f64;
    let estimates =
        DiscreteGibbs::from_log_masses(runs.iter().map(|run| run.log_partition).collect());
    let shares = estimates.probabilities();
    let squares: f64 = shares.iter().map(|p| (count * p - 1.0).powi(2)).sum();
    let error = (squares / (count * (count - 1.0))).sqrt();
    let value = estimates.log_partition() - count.ln();
    LogPartition::new(value, error, runs.iter().all(Annealed::is_gradual))
}
