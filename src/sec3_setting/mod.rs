//! §3: energies on the sphere, their Gibbs measures, and three ways to compare measures.
//!
//! An *energy* is a function f that is low where data are likely. It defines the *Gibbs measure*
//!
//! > dν_f/dτ = e^(−f)/Z,  Z = ∫ e^(−f) dτ,
//!
//! where τ is the uniform probability measure on the sphere 𝕊ᵈ ⊂ ℝᴰ, D = d + 1. Throughout the crate
//! `dimension` means D. To learn is to choose f from a class, so that ν_f is close to the law of a
//! sample. The paper asks which class to use, and what "close" should mean.
//!
//! **The class** is a ball of wide ReLU networks, in one of two norms. F1 charges for the total weight
//! of the neurons, so it can put all its weight on the few directions that matter. F2 charges for the
//! squared density of that weight, so it must spread it over all directions.
//!
//! **Closeness** is measured in one of three ways. The first needs Z, which is hard to compute. The
//! other two need only the gradient of f at the sample.
//!
//! | Measure | Equations | Computed by |
//! |---|---|---|
//! | cross-entropy and KL divergence | (1) | [`Quadrature::cross_entropy`], [`Quadrature::kl`] |
//! | the F1 Stein discrepancy, or F1-SD | (2), (3) | [`f1_sd`] |
//! | the kernelised Stein discrepancy, or KSD | (4)–(6) | [`Rbf::ksd`] |
//!
//! All three prefer the energy that made the data to a flat one:
//!
//! ```
//! use shallow_ebm::sec3_setting::{KsdEstimator, Quadrature, Rbf, RejectionSampler, Search, f1_sd};
//! use shallow_ebm::{Matrix, Network, Points, Stream};
//!
//! let neuron = |weight| Network::new(vec![weight], Matrix::from_rows(3, [[1.0, 0.0, 0.0]]));
//! let (truth, flat) = (neuron(-3.0)?, neuron(0.0)?);
//! let data = RejectionSampler::new(&truth)?.sample(1000, &mut Stream::new(1))?;
//!
//! let tau = Quadrature::new(Points::fibonacci(2000).into_matrix());
//! assert!(tau.cross_entropy(&data, &truth) < tau.cross_entropy(&data, &flat));
//!
//! let sd = |f| f1_sd(&data, f, Search::default(), &mut Stream::new(2)).discrepancy();
//! assert!(sd(&truth) < sd(&flat));
//!
//! let ksd = |f| Rbf::default().ksd(&data, f, KsdEstimator::Unbiased);
//! assert!(ksd(&truth) < ksd(&flat));
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```
//!
//! # Reading order
//!
//! | Page | Paper | Explains |
//! |---|---|---|
//! | [`sphere`] | §3 | the domain, its uniform measure and its gradients |
//! | [`gibbs`] | §3.1 | energies, Z, KL and maximum likelihood |
//! | [`stein`] | §3.1, §4.2 | how to judge a model without Z |
//! | [`networks`] | §3.2 | shallow networks, with and without biases |
//! | [`norms`] | §3.2 | the spaces F1 and F2, and why one neuron is hard for F2 |
//! | [`samplers`] | §5.3, §6 | how the paper draws from a Gibbs measure, and why a chain fails to mix |
//! | [`engine`] | §5.3 | draws, log Z and nodes at any temperature |
//! | [`cube`] | §1 | spins in place of the sphere, where all is exact |
//!
//! Their main items can be imported from here. Functions trust their arguments' shapes, and panic if
//! dimensions disagree. Values from outside become [`Points`] and [`Network`]s through constructors
//! that check them.

pub(crate) mod climb;
pub mod cube;
pub mod engine;
mod error;
pub mod gibbs;
pub mod networks;
pub mod norms;
pub mod samplers;
pub mod sphere;
pub mod stein;
#[cfg(test)]
mod tests;

pub use cube::{Base, Cube, OnSpins, WalshSeries};
pub(crate) use engine::LogPartition;
pub use engine::{GibbsMeasure, RejectionSampler};
pub(crate) use error::Checked;
pub use error::SettingError;
pub(crate) use gibbs::DiscreteGibbs;
pub use gibbs::{Energy, Quadrature, log_sum_exp};
pub use networks::{Lifted, Network};
pub use norms::{KernelSum, f1_norm, f2_kernel, path_norm};
pub use samplers::Chain;
pub use sphere::{Points, log_surface_area};
pub(crate) use stein::{Critic, Witness};
pub use stein::{KsdEstimator, Rbf, Search, f1_sd, stein_drift, stein_operator};
