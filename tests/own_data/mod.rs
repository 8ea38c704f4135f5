//! The four verbs on one's own points, against truths that share no code with them.
//!
//! Statistical assertions allow 4.5 standard errors, which chance exceeds once in 150,000.

mod base;
mod combined_test;
mod density;
mod fitting;
mod goodness_of_fit;
mod laws;
mod models;
mod right_size;
mod rounding;
mod scores;
mod spots;
mod truths;
mod written;

const STANDARD_ERRORS: f64 = 4.5;

/// Asserts that independent `values` have this mean, give or take the oracle's own `slack`.
#[track_caller]
fn assert_mean(values: impl IntoIterator<Item = f64>, expected: f64, slack: f64, what: &str) {
    let (mean, error) = truths::mean_and_error(&values.into_iter().collect::<Vec<_>>());
    assert!(
        (mean - expected).abs() <= STANDARD_ERRORS * error + slack,
        "{what}: {mean} ± {error}, expected {expected}"
    );
}
