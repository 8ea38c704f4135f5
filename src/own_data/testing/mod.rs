//! Whether points come from a model.

mod combined;
mod fitted_points;
mod goodness_of_fit;
mod independence;
mod statistics;

pub(super) use combined::test_by;
pub use combined::{CombinedOutcome, CombinedTest, Component, Statistic, combined_test};
pub(super) use fitted_points::{digest, fitted_among};
pub(super) use goodness_of_fit::test_statistic;
pub use goodness_of_fit::{MIN_TEST_POINTS, TestOutcome, TestSettings, test};
pub(super) use independence::serial_correlation;
