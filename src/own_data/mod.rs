//! The paper's estimator on your own points: [`fit`], [`score`], [`sample`] and [`test()`].
//!
//! Without biases, a ReLU network on the sphere is an even function plus a linear one, which real
//! data seldom are. So [`fit`] works on the paper's other domain, K₀ × {R}: the same network with
//! a bias, and with as many neurons as the data call for. [`fit_with_auto_base`] may also take a
//! [`kernel_estimate`] as the base measure. [`Density::of`] scores and samples a model of any kind.
//!
//! Densities here are against **surface measure**, as is usual for directional data: the uniform
//! log-density on 𝕊² is −log 4π = −2.531. Elsewhere in the crate they are against τ.
//!
//! ```
//! use shallow_ebm::own_data::{self, FitSettings, TestSettings};
//! use shallow_ebm::{Matrix, Network};
//!
//! let truth = Network::new(vec![-6.0], Matrix::from_rows(2, [[1.0, 0.0]]))?;
//! let (seen, unseen) = (own_data::sample(&truth, 300, 1)?, own_data::sample(&truth, 200, 2)?);
//!
//! let fit = own_data::fit(&seen, &FitSettings::default(), |_| ())?;
//! assert!(fit.validation_nll < fit.uniform_nll - 0.5);
//!
//! let log_densities = own_data::score(&fit.network, &unseen, 0)?.log_densities;
//! assert!(log_densities.iter().sum::<f64>() / 200.0 > -0.8);
//! assert!(own_data::test(&truth, &unseen, &TestSettings::default())?.p_value > 0.001);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Network`]: crate::Network

pub(crate) mod commands;
mod density;
mod error;
mod fitting;
mod maps;
mod precision;
mod scores;
mod testing;

pub use crate::sec3_setting::engine::LogPartition;
pub use density::{Density, MAX_SAMPLE_VALUES, Scores, sample, score};
pub use error::{MAX_DIMENSION, OwnDataError};
pub use fitting::*;
pub use scores::Estimate;
pub use testing::*;
