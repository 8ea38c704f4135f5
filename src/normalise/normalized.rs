//! One entry to both methods: the cheapest that resolves the measure.

use super::annealing::Annealer;
use super::log_partition::LogPartition;
use super::mesh::Mesh;
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::Network;

/// Ever finer meshes: their splits, and the error that is not worth the cost of the next.
const MESHES: [(usize, f64); 3] = [(4_000, 1e-4), (32_000, 2e-3), (256_000, 0.0)];

/// A network's Gibbs measure, explored well enough to normalise and to sample.
pub(crate) struct Normalized {
    method: Method,
    pub(crate) log_partition: LogPartition,
}

enum Method {
    Mesh(Mesh),
    Annealing(Annealer),
}

impl Normalized {
    pub(crate) fn new(network: &Network, stream: &Stream) -> Self {
        let mut finest = None;
        for (splits, enough) in MESHES {
            let Some(mesh) = Mesh::new(network, splits) else {
                break;
            };
            let log_partition = mesh.log_partition();
            finest = Some(Self {
                method: Method::Mesh(mesh),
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

    /// `count` unit rows, a block at a time, or `None` if the measure was not resolved well enough to give them.
    pub(crate) fn draws(
        &self,
        count: usize,
        stream: Stream,
    ) -> Option<Box<dyn Iterator<Item = Matrix> + '_>> {
        /// Runs of annealing that disagree on Z by more than this also disagree on the weights of the modes.
        const MAX_ANNEALING_ERROR: f64 = 0.25;
        match &self.method {
            Method::Mesh(mesh) => self
                .log_partition
                .trusted
                .then(|| Box::new(mesh.draws(count, stream)) as _),
            Method::Annealing(annealer) => (self.log_partition.error <= MAX_ANNEALING_ERROR)
                .then(|| Box::new(annealer.draws(count, stream)) as _),
        }
    }
}
