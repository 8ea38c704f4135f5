//! Whether points come from a model.
//!
//! The `combined` test measures some `statistics` on the points and on samples of the model, and
//! its `outcome` is their rank. That is valid only for points that show `independence`, and are
//! not the model's own `fitted_points`.

mod combined;
pub(super) mod fitted_points;
pub(super) mod independence;
mod outcome;
mod statistics;

pub(super) use combined::test_by;
pub use combined::{CombinedTest, TestSettings, combined_test, test};
pub use outcome::{CombinedOutcome, Component, Statistic, TestOutcome};
pub(super) use statistics::ksd;
