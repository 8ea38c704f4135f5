//! From points to a model.
//!
//! The points are first blurred by their own rounding (`blur`). `training` then builds a network
//! out of `caps` in three stages: a classical law to `start` from, `growth` of a few caps by
//! noise `contrast`, and many small caps trained by `adam` on the likelihood. Held-out points
//! decide how much of that to keep, and whether `kernels` make a better base.
//!
//! # Why two trainers, and neither from §5
//!
//! Growth finds the few neurons of a smooth law, which Adam's many only approximate: on one sample of
//! `storms.json` the KL is 0.005 with growth, and 0.11 without. Adam reaches detail that growth cannot
//! afford: on real floods the NLL is about 0.5 with Adam, and 1.1 without. §5's solver charges the F1
//! norm, under which a narrow cap costs far more than a wide one of the same height: its KL on
//! `storms.json` is about 0.07.

mod adam;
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

pub(super) use fit::MAX_NEURONS;
pub use fit::{Fit, FitSettings, FitWarning, fit, fit_with_auto_base, kernel_estimate};
pub(super) use kernels::most_points;
pub use training::FitProgress;
