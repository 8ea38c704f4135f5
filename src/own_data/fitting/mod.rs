//! From points to a model.

mod adam;
mod base;
mod blur;
mod caps;
mod contrast;
mod fit;
mod growth;
mod kernels;
mod objective;
mod search;
mod start;
mod training;
mod validation;

pub use base::{AutoFit, fit_with_auto_base, kernel_estimate};
pub use fit::{Fit, FitSettings, FitWarning, MAX_NEURONS, MIN_FIT_POINTS, fit};
pub(super) use kernels::most_points;
pub use training::FitProgress;
