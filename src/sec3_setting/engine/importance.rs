//! From weighted proposals to log Z and to draws.
//!
//! If proposals come with weights w that make them follow a Gibbs measure, then Z = 𝔼 w. Keeping each
//! with probability w/W gives independent draws, which are exact but for the weight above W. The
//! same proposals that give log Z show how much that is, and W is set to leave a thousandth.

use std::convert::Infallible;
use std::ops::Range;

use super::annealing::Annealer;
use super::log_partition::LogPartition;
use crate::compute::threads::run_jobs;
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::gibbs::{DiscreteGibbs, Energy, Quadrature};
use crate::sec3_setting::networks::Network;

/// The share of the mass that may lie above the ceiling.
const CLIPPED: f64 = 1e-3;
/// If one proposal's share of Z is more than this many times the error wanted, heavier ones may have been missed.
const HEAVIEST_SHARE: f64 = 5.0;
/// A weight this many nats above what the typical ones foretell is a surprise.
const SURPRISE: f64 = 5.0;
/// The most weights that are kept, and so the most proposals.
const MOST_PROPOSALS: f64 = 4e6;

/// How hard to work. Time is counted in operations and never read from a clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    /// The standard error of log Z that is small enough.
    pub(super) error: f64,
    /// About how long one core may weigh proposals.
    pub(super) seconds: f64,
    /// The most modes that get a law of their own.
    pub(super) modes: usize,
    /// A proposal answers for gains up to this far above nine in ten of its own.
    pub(super) reach: f64,
    /// How often the search may be taken up again, from a point that tempering stumbled on.
    pub(super) retries: usize,
}

impl Effort {
    /// For a log Z that is reported, and for data.
    pub(crate) const FULL: Self = Self {
        error: 1e-3,
        seconds: 40.0,
        modes: 512,
        reach: 3.0,
        retries: 3,
    };
    /// For nodes.
    pub(crate) const FAIR: Self = Self {
        error: 0.01,
        seconds: 10.0,
        modes: 64,
        retries: 2,
        ..Self::FULL
    };
    /// To choose among models in training.
    pub(crate) const ROUGH: Self = Self {
        error: 0.02,
        seconds: 0.5,
        modes: 8,
        reach: 6.0,
        retries: 1,
    };
}

type Draws = dyn Fn(usize, &mut Stream) -> Matrix + Send + Sync;

/// An energy f − log q, for a law q with exact draws. Its proposals come from q, with weights e^(−f).
pub(crate) struct Tilted {
    pub base: Box<Draws>,
    /// f, unless it is zero.
    pub tilt: Option<Network>,
}

/// Where weighted proposals come from.
pub(super) enum Source {
    Annealer(Annealer),
    Base(std::sync::Arc<Tilted>),
}

impl Source {
    fn proposals(&self, f: &dyn Energy, count: usize, stream: &mut Stream) -> (Matrix, Vec<f64>) {
        match self {
            Self::Annealer(annealer) => {
                let (swarm, log_weights) = annealer.runs(f, count, stream);
                (swarm.points, log_weights)
            }
            Self::Base(tilted) => {
                let points = (tilted.base)(count, stream);
                let energies = tilted.tilt.as_ref().map(|tilt| tilt.energies(&points));
                let energies = energies.unwrap_or_else(|| vec![0.0; count]);
                (points, energies.into_iter().map(|f| -f).collect())
            }
        }
    }
}

/// A source, and what its weights have shown.
pub(super) struct Weighed {
    source: Source,
    /// About how many nanoseconds a proposal takes.
    cost: f64,
    pub log_partition: LogPartition,
    /// log W, if the proposals found all the mass that is known of.
    ceiling: Option<f64>,
    /// A proposal far heavier than any that was foreseen. It lies in a mode that the search missed.
    pub surprise: Option<Vec<f64>>,
}

impl Weighed {
    /// Adds proposals until log Z is good enough, or the effort is spent. They have found the mass
    /// if none is very heavy, and one has come near the log-weight that is `needed`. A surprise
    /// ends the work at once if the caller `can_retry`.
    pub fn new(
        f: &dyn Energy,
        (source, cost): (Source, f64),
        needed: f64,
        (effort, can_retry): (Effort, bool),
        stream: &Stream,
    ) -> Self {
        let mut weighed = Self {
            source,
            cost,
            log_partition: LogPartition::new(f64::NAN, f64::NAN, false),
            ceiling: None,
            surprise: None,
        };
        let (mut log_weights, mut batches) = (Vec::new(), 0..4);
        let (mut largest, mut heaviest_point) = (f64::MIN, Vec::new());
        loop {
            let whole = |points: Matrix, weights: Vec<f64>, _: &mut Stream| {
                vec![(heaviest_of(&points, &weights), weights)]
            };
            for ((weight, point), weights) in weighed.in_batches(f, batches.clone(), stream, whole)
            {
                log_weights.extend(weights);
                if weight > largest {
                    (largest, heaviest_point) = (weight, point);
                }
            }
            batches = batches.end..batches.end + 2 * batches.end.div_ceil(4);

            let (count, weights) = (log_weights.len() as f64, log_weights.clone());
            let weights = DiscreteGibbs::from_log_masses(weights);
            let error = (1.0 / weights.effective_points() - 1.0 / count)
                .abs()
                .sqrt();
            let heaviest = (largest - weights.log_partition()).exp();
            let found = heaviest <= HEAVIEST_SHARE * effort.error && needed <= largest + 1.0;
            let value = weights.log_partition() - count.ln();
            let is_surprised = can_retry
                && heaviest > CLIPPED
                && largest > value + 2.0 * (needed - value).max(0.0) + SURPRISE;
            let spent = (1e-9 * count * cost / effort.seconds).max(count / MOST_PROPOSALS);
            // The longer it takes, the nearer the trusted error may be.
            let enough = effort
                .error
                .max(LogPartition::MAX_TRUSTED_ERROR * (2.0 * spent - 0.1).min(1.0));
            if (found && error <= enough) || is_surprised || spent >= 1.0 || error.is_nan() {
                weighed.surprise = is_surprised.then_some(heaviest_point);
                weighed.log_partition = LogPartition::new(value, error, found);
                weighed.ceiling = found.then(|| ceiling(&weights, needed - value) + value);
                return weighed;
            }
        }
    }

    /// Proposals in a batch: a hundredth of a second's worth, within reason.
    fn batch(&self) -> usize {
        ((1e7 / self.cost) as usize).clamp(128, 4096)
    }

    /// What `keep` makes of each of these batches, in order. Each has a stream of its own.
    fn in_batches<T: Send>(
        &self,
        f: &dyn Energy,
        batches: Range<usize>,
        stream: &Stream,
        keep: impl Fn(Matrix, Vec<f64>, &mut Stream) -> Vec<T> + Sync,
    ) -> impl Iterator<Item = T> {
        let Ok(kept) = run_jobs(&Vec::from_iter(batches), |label| {
            let mut stream = stream.child(label);
            let (points, log_weights) = self.source.proposals(f, self.batch(), &mut stream);
            Ok::<_, Infallible>(keep(points, log_weights, &mut stream))
        });
        kept.into_iter().flatten()
    }

    /// The share of proposals that become draws.
    fn acceptance(&self) -> Option<f64> {
        Some((self.log_partition.value - self.ceiling?).exp())
    }

    /// About how many nanoseconds a draw takes, if there can be any.
    pub fn draw_cost(&self) -> Option<f64> {
        Some(self.cost / self.acceptance()?)
    }

    /// `count` independent draws, a block at a time.
    pub fn draws<'a>(
        &'a self,
        f: &'a dyn Energy,
        count: usize,
        stream: Stream,
    ) -> Option<impl Iterator<Item = Matrix> + 'a> {
        let (ceiling, dimension) = (self.ceiling?, f.dimension());
        let per_batch = self.batch() as f64 * self.acceptance()?;
        let keep = move |points: Matrix, log_weights: Vec<f64>, stream: &mut Stream| {
            let is_kept = |row: &usize| stream.uniform() < (log_weights[*row] - ceiling).exp();
            points
                .select((0..points.len()).filter(is_kept))
                .into_values()
        };
        let (mut missing, mut first) = (count, 0);
        Some(std::iter::from_fn(move || {
            (missing > 0).then_some(())?;
            let end = first + ((missing as f64 / per_batch).ceil() as usize).clamp(1, 32);
            let values = self.in_batches(f, first..end, &stream, keep);
            let block = Matrix::new(dimension, values.take(missing * dimension).collect());
            (missing, first) = (missing - block.len(), end);
            Some(block)
        }))
    }

    /// About `count` proposals, or as many as `seconds` allow, weighted so that they stand for τ.
    pub fn nodes(&self, f: &dyn Energy, count: usize, seconds: f64, stream: &Stream) -> Quadrature {
        let batches = count
            .min((1e9 * seconds / self.cost) as usize)
            .div_ceil(self.batch());
        let with_ratios = |points: Matrix, log_weights: Vec<f64>, _: &mut Stream| {
            let ratios = f.energies(&points).into_iter().zip(log_weights);
            vec![(Vec::from_iter(ratios.map(|(f, w)| w + f)), points)]
        };
        let (mut values, mut log_ratios) = (Vec::new(), Vec::new());
        for (ratios, points) in self.in_batches(f, 0..batches.max(1), stream, with_ratios) {
            values.extend(points.into_values());
            log_ratios.extend(ratios);
        }
        Quadrature::from_log_ratios(Matrix::new(f.dimension(), values), log_ratios)
    }
}

/// The largest log-weight, and its point.
fn heaviest_of(points: &Matrix, log_weights: &[f64]) -> (f64, Vec<f64>) {
    let pairs = log_weights.iter().zip(points.rows());
    let (weight, x) = pairs
        .max_by(|a, b| a.0.total_cmp(b.0))
        .expect("a batch is not empty");
    (*weight, x.to_vec())
}

/// log(W/Z) for the least W that clips little enough, or what is `needed` if that is more.
fn ceiling(weights: &DiscreteGibbs, needed: f64) -> f64 {
    let mut shares = weights.probabilities();
    shares.sort_by(|a, b| b.total_cmp(a));
    let (mut above, count) = (0.0, shares.len() as f64);
    let allowed = (0..).zip(&shares).take_while(|&(rank, share)| {
        let clipped = above - f64::from(rank) * share;
        above += share;
        clipped <= CLIPPED
    });
    let least = allowed.last().map_or(shares[0], |(_, share)| *share);
    (count * least).ln().max(needed)
}
