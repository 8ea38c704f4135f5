//! The paper's model on your own points: [`fit`], [`score`], [`sample`] and [`test()`].
//!
//! Without biases, a ReLU network on the sphere is an even function plus a linear one, which real
//! data seldom are. So [`fit`] gives each neuron a bias, as on the paper's other domain K₀ × {R}.
//! It does not use the paper's estimator. It grows a small network by noise-contrastive estimation,
//! with a price for each neuron in place of the F1 norm, and trains a large one on the likelihood
//! only if the data call for that. [`fit_with_auto_base`] may also take a [`kernel_estimate`] as the
//! base measure. [`Density::of`] scores and samples a model of any kind.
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

pub(crate) mod commands;
mod density;
mod error;
pub mod fitting;
mod maps;
mod precision;
pub mod testing;

pub use density::{Density, Estimate, Scores, sample, score};
pub use error::OwnDataError;
pub use fitting::{FitSettings, fit, fit_with_auto_base, kernel_estimate};
pub use testing::{CombinedTest, TestSettings, combined_test, test};
