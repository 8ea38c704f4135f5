//! From weighted proposals to log Z and to draws.
//!
//! A *weighted proposal* is a random point x with a weight w, such that 𝔼 w·g(x) = ∫ g e^(−f) dτ for
//! every function g. Tempering, the mesh and a tilted law all make such points. Then
//!
//! > Z = 𝔼 w.
//!
//! For draws, choose a *ceiling* W and keep each proposal with probability w/W. Those that are kept
//! are independent, and would be exact if no weight passed W. The mesh knows a W that none can pass.
//! Otherwise the proposals that gave log Z show how much weight lies above each W, and W is set so that
//! a thousandth does.

use std::convert::Infallible;
use std::ops::Range;

use rand_distr::Exp1;

use super::annealing::Annealer;
use super::log_partition::LogPartition;
use super::mesh::Mesh;
use super::weights::{pick, running_totals};
use crate::compute::threads::run_jobs;
use crate::compute::{Matrix, Stream, add_scaled};
use crate::sec3_setting::{Checked, DiscreteGibbs, Energy, Network, Quadrature, SettingError};

/// The share of the mass that may lie above the ceiling.
const CLIPPED: f64 = 1e-3;
/// One proposal's share of Z may be this many times the error wanted. A heavier one suggests that
/// others like it were missed.
const HEAVIEST_SHARE: f64 = 5.0;
/// A weight is a *surprise* if it is this many nats above the largest that was expected.
const SURPRISE: f64 = 5.0;
/// The most weights that are kept, and so the most proposals.
const MOST_PROPOSALS: f64 = 4e6;

/// How hard to work. Time is estimated by counting operations, so that no result depends on a clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    /// The standard error of log Z that is small enough.
    pub(super) error: f64,
    /// About how long one core may weigh proposals.
    pub(super) seconds: f64,
    /// The most modes that get a law of their own.
    pub(super) modes: usize,
    /// A mode's law is taken to cover a point whose gain is at most this many nats above its usual one.
    pub(super) reach: f64,
    /// How often the search for modes may start again, from a surprise that tempering has met.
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

/// The measure q·e^(−f)/Z: a law q with exact draws, tilted by a network f. Draws of q are its
/// proposals, with the weights e^(−f).
pub(crate) struct Tilted {
    /// Draws from q.
    pub base: Box<Draws>,
    /// f, unless it is zero.
    pub tilt: Option<Network>,
}

/// Where weighted proposals come from.
pub(super) enum Source {
    Annealer(Annealer),
    Base(std::sync::Arc<Tilted>),
    Mesh(Box<Mesh>),
    /// The corners of a cube, the measure on them, and its running totals. Its proposals are draws.
    Corners(&'static Quadrature, DiscreteGibbs, Vec<f64>),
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
            Self::Mesh(mesh) => mesh.proposals(count, stream),
            Self::Corners(rule, measure, totals) => {
                let picks = (0..count).map(|_| pick(totals, stream.uniform()));
                let log_weights = vec![measure.log_partition(); count];
                (rule.nodes().select(picks), log_weights)
            }
        }
    }
}

/// A source of proposals, and what their weights have shown.
pub(super) struct Weighed {
    pub source: Source,
    /// About how many nanoseconds a proposal takes.
    cost: f64,
    pub log_partition: LogPartition,
    /// log W. It is `None`, and there can be no draws, unless the proposals reach all known mass.
    pub ceiling: Option<f64>,
}

impl Weighed {
    /// A source that is yet to be [weighed](Self::weigh).
    pub fn new(source: Source, cost: f64) -> Self {
        Self {
            source,
            cost,
            log_partition: LogPartition::new(f64::NAN, f64::NAN, false),
            ceiling: None,
        }
    }

    /// A mesh, which needs no weighing: it has its own log Z and a certain ceiling.
    pub fn of_mesh((mesh, log_partition): (Mesh, LogPartition), cost: f64) -> Self {
        Self {
            ceiling: log_partition.trusted.then_some(mesh.log_envelope),
            log_partition,
            ..Self::new(Source::Mesh(Box::new(mesh)), cost)
        }
    }

    /// The corners of a cube, which need no weighing either.
    pub fn of_corners(rule: &'static Quadrature, f: &dyn Energy) -> Checked<Self> {
        let measure = rule.gibbs(f);
        let log_z = measure.log_partition();
        let totals = running_totals(measure.probabilities());
        SettingError::require_finite("the energy", &[log_z])?;
        Ok(Self {
            ceiling: Some(log_z),
            log_partition: LogPartition::new(log_z, 0.0, true),
            ..Self::new(Source::Corners(rule, measure, totals), 200.0)
        })
    }

    /// Draws ever more proposals, until log Z is good enough or the effort is spent.
    ///
    /// The proposals have found the mass if none is very heavy, and if one has come within a nat of
    /// `needed`, the log-weight that typical points of the hardest mode are known to have.
    ///
    /// A far heavier proposal lies in a mode that the search missed. If the caller `can_retry`, the
    /// work stops there, and that point is returned.
    pub fn weigh(
        &mut self,
        f: &dyn Energy,
        needed: f64,
        (effort, can_retry): (Effort, bool),
        stream: &Stream,
    ) -> Checked<Option<Vec<f64>>> {
        let (mut log_weights, mut batches) = (Vec::new(), 0..4);
        let (mut largest, mut heaviest_point) = (f64::MIN, Vec::new());
        let with_heaviest = |points: Matrix, weights: Vec<f64>, _: &mut Stream| {
            let row = (0..weights.len()).max_by(|&a, &b| weights[a].total_cmp(&weights[b]));
            let row = row.expect("a batch is not empty");
            (weights[row], points.row(row).to_vec(), weights)
        };
        loop {
            for (weight, x, weights) in self.in_batches(f, batches.clone(), stream, with_heaviest) {
                log_weights.extend(weights);
                if weight > largest {
                    (largest, heaviest_point) = (weight, x);
                }
            }
            batches = batches.end..batches.end + 2 * batches.end.div_ceil(4);

            let count = log_weights.len() as f64;
            let weights = DiscreteGibbs::from_log_masses(log_weights.clone());
            let value = weights.log_partition() - count.ln();
            SettingError::require_finite("the energy", &[value])?;
            let variance = 1.0 / weights.effective_points() - 1.0 / count;
            let error = variance.abs().sqrt();
            let heaviest = (largest - weights.log_partition()).exp();
            let found = heaviest <= HEAVIEST_SHARE * effort.error && needed <= largest + 1.0;
            let expected = value + 2.0 * (needed - value).max(0.0);
            let is_surprised = can_retry && heaviest > CLIPPED && largest > expected + SURPRISE;
            // As the effort is spent, we settle for an error nearer the largest that is trusted.
            let spent = (1e-9 * count * self.cost / effort.seconds).max(count / MOST_PROPOSALS);
            let tolerable = LogPartition::MAX_TRUSTED_ERROR * (2.0 * spent - 0.1).min(1.0);
            if (found && error <= effort.error.max(tolerable)) || is_surprised || spent >= 1.0 {
                self.log_partition = LogPartition::new(value, error, found);
                self.ceiling = found.then(|| ceiling(&weights, needed - value) + value);
                return Ok(is_surprised.then_some(heaviest_point));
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
        keep: impl Fn(Matrix, Vec<f64>, &mut Stream) -> T + Sync,
    ) -> Vec<T> {
        let Ok(kept) = run_jobs(&Vec::from_iter(batches), |label| {
            let mut stream = stream.child(label);
            let (points, log_weights) = self.source.proposals(f, self.batch(), &mut stream);
            Ok::<_, Infallible>(keep(points, log_weights, &mut stream))
        });
        kept
    }

    /// About how many nanoseconds a draw takes, if there can be any.
    pub fn draw_cost(&self) -> Option<f64> {
        Some(self.cost * (self.ceiling? - self.log_partition.value).exp())
    }

    /// `count` independent draws, a block at a time.
    pub fn draws<'a>(
        &'a self,
        f: &'a dyn Energy,
        count: usize,
        stream: Stream,
    ) -> Option<impl Iterator<Item = Matrix> + 'a> {
        let (ceiling, dimension) = (self.ceiling?, f.dimension());
        let per_batch = self.batch() as f64 * (self.log_partition.value - ceiling).exp();
        let keep = move |points: Matrix, log_weights: Vec<f64>, stream: &mut Stream| {
            let is_kept = |row: &usize| stream.draw::<f64>(Exp1) > ceiling - log_weights[*row];
            points.select((0..points.len()).filter(is_kept))
        };
        // A block holds about 32 MB at most. Its size does not change the draws.
        let most = ((1 << 22) / (self.batch() * dimension)).clamp(2, 32);
        let (mut missing, mut first) = (count, 0);
        Some(std::iter::from_fn(move || {
            (missing > 0).then_some(())?;
            let end = first + ((missing as f64 / per_batch).ceil() as usize).clamp(1, most);
            let kept = self.in_batches(f, first..end, &stream, keep);
            let rows = kept.iter().flat_map(Matrix::rows).take(missing);
            let block = Matrix::from_rows(dimension, rows);
            (missing, first) = (missing - block.len(), end);
            Some(block)
        }))
    }

    /// About `count` proposals, weighted so that they stand for τ. There are fewer if they are slow.
    pub fn nodes(&self, f: &dyn Energy, count: usize, stream: &mut Stream) -> Quadrature {
        match &self.source {
            Source::Mesh(mesh) => return mesh.quadrature(count, stream),
            Source::Corners(rule, ..) => return Quadrature::clone(rule),
            _ => {}
        }
        let affordable = (1e9 * Effort::FAIR.seconds / self.cost) as usize;
        let batches = 0..count.min(affordable).div_ceil(self.batch()).max(1);
        let with_ratios = |points: Matrix, mut log_weights: Vec<f64>, _: &mut Stream| {
            add_scaled(&mut log_weights, 1.0, &f.energies(&points));
            (points.into_values(), log_weights)
        };
        let parts = self.in_batches(f, batches, &stream.fork(), with_ratios);
        let (values, ratios): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        Quadrature::from_log_ratios(Matrix::new(f.dimension(), values.concat()), ratios.concat())
    }
}

/// log(W/Z) for the least W above which only the share [`CLIPPED`] of the weight lies, or `needed` if
/// that is more.
fn ceiling(weights: &DiscreteGibbs, needed: f64) -> f64 {
    let mut shares = weights.probabilities();
    shares.sort_unstable_by(|a, b| b.total_cmp(a));
    let (mut above, count) = (0.0, shares.len() as f64);
    let allowed = (0..).zip(&shares).take_while(|&(rank, share)| {
        let clipped = above - f64::from(rank) * share;
        above += share;
        clipped <= CLIPPED
    });
    let least = allowed.last().map_or(shares[0], |(_, share)| *share);
    (count * least).ln().max(needed)
}
