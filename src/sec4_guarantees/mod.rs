//! §4 and Appendix A: how far an estimator can be from the law that it was fitted to.
//!
//! Every guarantee of the paper adds two errors. The *statistical* error comes from having only n
//! samples, and grows with the radius β of the class of energies. The *approximation* error comes
//! from the target lying outside that class, and falls as β grows. The theorems bound the sum for
//! a given β, and the corollaries choose β.
//!
//! | Estimator | Error | For a given class | For the best ball of F1 |
//! |---|---|---|---|
//! | maximum likelihood (1) | KL | [`theorem_1`] | [`corollary_1`] |
//! | Stein discrepancy (3) | F1-SD | [`theorem_2`], from [`theorem_4`] | [`corollary_2_f1sd`] |
//! | kernel Stein discrepancy (6) | KSD | [`theorem_3`], from [`theorem_5`] | [`corollary_2_ksd`] |
//!
//! ```
//! use shallow_ebm::sec4_guarantees::{Sampling, theorem_1};
//!
//! // A target inside the ball of radius 4, seen through 1000 samples, nine times in ten.
//! let sampling = Sampling::new(1000, 0.1)?;
//! let bound = theorem_1(sampling, 4.0, 1.0, 0.0);
//! assert!((bound.total() - 1.049).abs() < 1e-3);
//! # Ok::<(), shallow_ebm::sec4_guarantees::GuaranteeError>(())
//! ```
//!
//! Some statements need a correction. Each function says whether it follows the print or the
//! correction, and `docs/errata.md` gives the reasons.

mod approximation;
mod bounds;
mod expansion;
pub mod harmonics;
mod rademacher;
mod rates;

pub use approximation::{Approximant, approximate_in_f2, lift_to_sphere};
pub use bounds::{
    Bound, CriticBounds, KernelBounds, Sampling, lemma_1, theorem_1, theorem_2, theorem_3,
    theorem_4, theorem_5, u_statistic_variance,
};
pub use expansion::Expansion;
pub use rademacher::{largest_correlation, lemma_4, rademacher_draw};
pub use rates::{RidgeSum, TradeOff, corollary_1, corollary_2_f1sd, corollary_2_ksd};

/// A quantity outside the range in which a guarantee says anything.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GuaranteeError {
    /// A probability of failure that is not strictly between 0 and 1.
    #[error("the probability of failure δ must lie strictly between 0 and 1, not at {0}")]
    FailureProbability(f64),
    /// A size, count or constant that is not positive and finite.
    #[error("{name} must be positive and finite, not {value}")]
    NotPositive {
        /// What the number stands for.
        name: &'static str,
        /// The number.
        value: f64,
    },
}

/// The value, if it is positive and finite.
fn positive(name: &'static str, value: f64) -> Result<f64, GuaranteeError> {
    if value > 0.0 && value.is_finite() {
        Ok(value)
    } else {
        Err(GuaranteeError::NotPositive { name, value })
    }
}
