//! §6: experiments.

mod names;
pub(crate) mod planted;
mod tables;

pub use names::{Curve, Estimator, Metric, Selection, Solver, XAxis};
pub use tables::{RunRow, SummaryRow};

/// The version of the numerical code. A stored run is reused only under the same one.
pub(crate) const NUMERICS: &str = "1";
