//! The test problems of the checks on function classes, dynamics and duality.
//!
//! Each problem is plain data with its own plain formulas, which are the oracle, and has a
//! method that poses the same problem to the library.

mod coin;
mod cold;
mod moments;
mod polynomials;
mod smoothing;
mod solved;

pub use coin::*;
pub use cold::*;
pub use moments::*;
pub use polynomials::*;
pub use smoothing::*;
pub use solved::*;

use crate::support::{dot, plus};

/// A⁻¹b for a positive definite A, given by rows, by Gauss–Jordan elimination.
pub fn solve_linear(mut rows: Vec<Vec<f64>>, mut b: Vec<f64>) -> Vec<f64> {
    for i in 0..b.len() {
        for j in (0..rows.len()).filter(|&j| j != i) {
            let factor = rows[j][i] / rows[i][i];
            rows[j] = plus(&rows[j], -factor, &rows[i]);
            b[j] -= factor * b[i];
        }
    }
    (0..b.len()).map(|i| b[i] / rows[i][i]).collect()
}

/// bᵀA⁻¹b.
pub fn inverse_quadratic_form(rows: Vec<Vec<f64>>, b: Vec<f64>) -> f64 {
    dot(&b, &solve_linear(rows, b.clone()))
}

/// The largest absolute value. A NaN among the values makes it NaN.
pub fn sup(values: impl IntoIterator<Item = f64>) -> f64 {
    let sizes = values.into_iter().map(f64::abs);
    sizes.max_by(f64::total_cmp).expect("a value")
}
