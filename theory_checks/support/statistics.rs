//! The one statistical assertion, and its false-alarm budget.
//!
//! If the code and the claims are right, a run of the whole suite with a fresh seed goes red
//! with probability at most [`FALSE_ALARM_BUDGET`], as far as means of many draws are normal.
//! The budget is split evenly among [`MOST_COMPARISONS`], which puts each threshold near 4.9
//! standard errors. A red test is to be investigated, never reseeded.

use std::sync::atomic::{AtomicUsize, Ordering};

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Comparison, comparison::shown};

/// The chance that a correct suite fails.
pub const FALSE_ALARM_BUDGET: f64 = 1e-3;

/// How many statistical comparisons share the budget. One more is an error.
pub const MOST_COMPARISONS: usize = 1000;

static COMPARISONS_MADE: AtomicUsize = AtomicUsize::new(0);

/// The mean of independent draws, with its standard error.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The sample mean.
    pub mean: f64,
    /// Its estimated standard deviation.
    pub standard_error: f64,
    draws: usize,
}

impl Estimate {
    /// From independent draws of one law.
    pub fn mean_of(draws: &[f64]) -> Self {
        let count = draws.len() as f64;
        let mean = draws.iter().sum::<f64>() / count;
        let squares: f64 = draws.iter().map(|draw| (draw - mean).powi(2)).sum();
        Self {
            mean,
            standard_error: (squares / (count * (count - 1.0))).sqrt(),
            draws: draws.len(),
        }
    }

    /// Judges an excess by Student's t, at this comparison's share of the budget.
    fn judge(self, what: &str, relation: &str, target: f64, excess: f64) -> Comparison {
        let made = COMPARISONS_MADE.fetch_add(1, Ordering::Relaxed);
        assert!(made < MOST_COMPARISONS, "the false-alarm budget is spent");
        let tail = FALSE_ALARM_BUDGET / MOST_COMPARISONS as f64 / 2.0;
        let student = StudentsT::new(0.0, 1.0, self.draws as f64 - 1.0).expect("two draws or more");
        let allowed = -student.inverse_cdf(tail);
        let errors = if excess == 0.0 {
            0.0
        } else {
            excess / self.standard_error
        };
        let text = format!(
            "{what}: {} ± {:.1e} {relation} {}, out by {errors:.1} standard errors with {allowed:.1} allowed",
            shown(self.mean),
            self.standard_error,
            shown(target),
        );
        Comparison::new(text, errors / allowed)
    }
}

/// The draws' expectation is `expected`. Not for use inside a property, whose cases are unbounded.
pub fn consistent_with(what: &str, estimate: Estimate, expected: f64) -> Comparison {
    estimate.judge(what, "against", expected, (estimate.mean - expected).abs())
}

/// The draws' expectation is at most `bound`.
pub fn mean_at_most(what: &str, estimate: Estimate, bound: f64) -> Comparison {
    estimate.judge(what, "≤", bound, estimate.mean - bound)
}

/// The least of the values with at least this share of them at or below it.
pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(share * values.len() as f64).ceil() as usize - 1]
}

#[test]
fn the_threshold_lies_near_five_standard_errors() {
    let signs: Vec<f64> = (0..10_000).map(|i| f64::from(i % 2) * 2.0 - 1.0).collect();
    let estimate = Estimate::mean_of(&signs);
    consistent_with("4.8 errors away", estimate, 0.048).holds();
    consistent_with("5.0 errors away", estimate, 0.050).is_rejected();
    mean_at_most("5.0 errors above", estimate, -0.050).is_rejected();
}
