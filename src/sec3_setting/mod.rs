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

mod energy;
mod error;
mod f1_sd;
mod gibbs;
mod ksd;
mod metropolis;
mod network;
mod rejection;
mod sphere;
mod stein;

pub use energy::Energy;
pub use error::SettingError;
pub use f1_sd::{Critic, Search, Witness, f1_sd};
pub use gibbs::{DiscreteGibbs, Quadrature, log_sum_exp};
pub use ksd::{KsdEstimator, Rbf};
pub use metropolis::{Chain, Visits};
pub use network::Network;
pub use rejection::RejectionSampler;
pub use sphere::{Points, log_surface_area};
pub use stein::{stein_drift, stein_operator};
