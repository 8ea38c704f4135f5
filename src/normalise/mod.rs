//! log Z and draws for any network, however sharp.
//!
//! The uniform points of §6 serve the paper's teachers, whose energies span a few nats. A fitted
//! or hand-written model can put all its mass where no uniform point will land. If the network
//! lives on the circle or on 𝕊², or its directions span no more than a plane, an adaptive mesh finds
//! that mass for certain. Otherwise annealing looks for it.

mod annealing;
mod log_partition;
mod mesh;
mod mixture;
mod normalized;
mod particles;
mod patch;
mod span;
mod von_mises_fisher;
mod weights;
mod wells;

pub(crate) use annealing::Annealer;
pub use log_partition::LogPartition;
pub(crate) use mesh::Mesh;
pub(crate) use mixture::Mixture;
pub(crate) use normalized::Normalized;
pub(crate) use particles::Particles;
pub(crate) use von_mises_fisher::VonMisesFisher;
pub(crate) use weights::{pick, running_totals};
