//! Quantiles, of a sample and of Student's law.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The value that has this `share` of the `values` below it. An empty list has none.
pub(crate) fn quantile(values: &[f64], share: f64) -> Option<f64> {
    let index = (share * values.len().checked_sub(1)? as f64).round() as usize;
    let mut values = values.to_vec();
    Some(*values.select_nth_unstable_by(index, f64::total_cmp).1)
}

/// How many standard errors a 95% interval reaches to each side of a mean, with these degrees of
/// `freedom`. It is NaN if there are none.
pub(crate) fn student_quantile(freedom: f64) -> f64 {
    // Past 10,000 degrees of freedom, the quantile is the normal law's to four digits.
    let law = StudentsT::new(0.0, 1.0, freedom.clamp(0.0, 1e4));
    law.map_or(f64::NAN, |law| law.inverse_cdf(0.975))
}
