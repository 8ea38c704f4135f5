//! log Z and draws for any network, however sharp.
//!
//! The uniform points of §6 serve the paper's teachers, whose energies span a few nats. A fitted
//! or hand-written model can put all its mass where no uniform point will land. If the network
//! lives on the circle or on 𝕊², or its directions span no more than a plane, adaptive cells find
//! that mass for certain. Otherwise annealing looks for it.

use super::annealing::Annealer;
use super::cells::Cells;
use super::{Network, Points};
use crate::compute::Stream;

/// Ever finer partitions: their splits, and the error that is not worth the cost of the next.
const PARTITIONS: [(usize, f64); 3] = [(4_000, 1e-4), (32_000, 2e-3), (256_000, 0.0)];

/// log Z = log ∫ e^(−f) dτ, as estimated.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LogPartition {
    /// The estimate, in nats. τ is a probability measure, so a zero energy has log Z = 0.
    pub value: f64,
    /// Its error: the disagreement of two quadrature rules, or the standard error of annealing.
    pub error: f64,
    /// Whether the method resolved the measure, with an error of at most
    /// [`MAX_TRUSTED_ERROR`](Self::MAX_TRUSTED_ERROR). If not, `error` may be far too small.
    pub trusted: bool,
}

impl LogPartition {
    /// The largest error that is still trusted: densities are then right to about 1%.
    pub const MAX_TRUSTED_ERROR: f64 = 0.01;

    pub(super) fn new(value: f64, error: f64, resolved: bool) -> Self {
        // No value is known better than it can be written down.
        let error = if error.is_nan() {
            error
        } else {
            error.max(value.abs() * f64::EPSILON)
        };
        let trusted = resolved && value.is_finite() && error <= Self::MAX_TRUSTED_ERROR;
        Self {
            value,
            error,
            trusted,
        }
    }
}

/// A network's Gibbs measure, explored well enough to normalise and to sample.
pub(crate) struct Normalized {
    method: Method,
    pub(crate) log_partition: LogPartition,
}

enum Method {
    Cells(Cells),
    Annealing(Annealer),
}

impl Normalized {
    pub(crate) fn new(network: &Network, stream: &Stream) -> Self {
        let mut finest = None;
        for (splits, enough) in PARTITIONS {
            let Some(cells) = Cells::new(network, splits) else {
                break;
            };
            let log_partition = cells.log_partition();
            finest = Some(Self {
                method: Method::Cells(cells),
                log_partition,
            });
            if log_partition.trusted && log_partition.error <= enough {
                break;
            }
        }
        finest.unwrap_or_else(|| {
            let annealer = Annealer::new(network, &stream.child("proposal"));
            let log_partition = annealer.log_partition(&stream.child("log Z"));
            Self {
                method: Method::Annealing(annealer),
                log_partition,
            }
        })
    }

    /// `count` draws, or `None` if the measure was not resolved well enough to give them.
    pub(crate) fn sample(&self, count: usize, stream: &mut Stream) -> Option<Points> {
        /// Swarms that disagree on Z by more than this also disagree on the weights of the modes.
        const MAX_ANNEALING_ERROR: f64 = 0.25;
        let rows = match &self.method {
            Method::Cells(cells) => self
                .log_partition
                .trusted
                .then(|| cells.sample(count, stream)),
            Method::Annealing(annealer) => (self.log_partition.error <= MAX_ANNEALING_ERROR)
                .then(|| annealer.sample(count, stream)),
        };
        rows.map(Points::from_unit_rows)
    }
}
