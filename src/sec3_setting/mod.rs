//! §3: energies on the sphere, their Gibbs measures, and three ways to compare measures.
//!
//! Points lie on 𝕊ᵈ ⊂ ℝᴰ with D = d + 1, and τ is the uniform probability measure. Throughout
//! the crate `dimension` means D. An [`Energy`] f defines the measure dν/dτ = e^(−f)/Z.
//!
//! | To compare ν with | Equation | Use |
//! |---|---|---|
//! | a measure or a sample, by likelihood | (1) | [`Quadrature::kl`], [`Quadrature::cross_entropy`] |
//! | a sample, by the kernelised Stein discrepancy | (4)–(6) | [`Rbf::ksd`] |
//! | a sample, by the F1 Stein discrepancy | (2), (3) | [`f1_sd`] |
//!
//! Functions here trust their arguments' shapes, and panic if dimensions disagree. Values from
//! outside become [`Points`] and [`Network`]s through constructors that check them.

mod annealing;
mod cell;
mod cells;
mod energy;
mod error;
mod f1_sd;
mod gibbs;
mod ksd;
mod lifted;
mod metropolis;
mod mixture;
mod network;
mod normalized;
mod norms;
mod rejection;
mod span;
mod sphere;
mod stein;
mod swarm;
mod von_mises_fisher;
mod weights;
mod wells;

pub(crate) use annealing::Annealer;
pub(crate) use cells::Cells;
pub use energy::Energy;
pub use error::SettingError;
pub use f1_sd::{Critic, Search, Witness, f1_sd};
pub use gibbs::{DiscreteGibbs, Quadrature, log_sum_exp};
pub use ksd::{KsdEstimator, Rbf};
pub use lifted::Lifted;
pub use metropolis::{Chain, Visits};
pub(crate) use mixture::Mixture;
pub use network::Network;
pub use normalized::LogPartition;
pub(crate) use normalized::Normalized;
pub use norms::{KernelSum, f1_norm, f2_kernel, path_norm};
pub use rejection::RejectionSampler;
pub use sphere::{Points, log_surface_area};
pub use stein::{stein_drift, stein_operator};
pub(crate) use swarm::Swarm;
pub(crate) use von_mises_fisher::VonMisesFisher;
