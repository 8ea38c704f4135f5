//! §4 and Appendix A: how far an estimator can be from the law that it was fitted to.
//!
//! Every guarantee of the paper adds two errors, for a class of energies of radius β.
//!
//! - The *statistical* error comes from having only n samples. A larger class can fit more of their
//!   noise, so this error grows with β: for maximum likelihood over a ball of F1, like β/√n.
//! - The *approximation* error comes from the target lying outside the class, and falls as β grows.
//!   For a Lipschitz function of k directions, F1 makes it about β^(−2/(k+1)).
//!
//! Neither depends on the dimension of the data. The theorems bound the sum for a given β, and the
//! corollaries choose the β that balances it:
//!
//! > min over β of β/√n + β^(−2/(k+1)) is of order n^(−1/(k+3)).
//!
//! That is the paper's promise. F1 finds the k directions that matter, so the exponent has k where
//! an unstructured target would put the dimension d.
//!
//! ```
//! use shallow_ebm::sec4_guarantees::TradeOff;
//!
//! // How many times more data halves the error, for a target of k directions?
//! let best = |n: f64, k: f64| TradeOff::balance(1.0 / n.sqrt(), 1.0, 2.0 / (k + 1.0)).error;
//! assert!((best(16e3, 1.0) / best(1e3, 1.0) - 0.5).abs() < 1e-12); // 2⁴ times for k = 1
//! assert!((best(131_072e3, 14.0) / best(1e3, 14.0) - 0.5).abs() < 1e-12); // 2¹⁷ for k = 14
//! ```
//!
//! # Reading order
//!
//! | Page | Paper | Explains |
//! |---|---|---|
//! | [`bounds`] | Theorems 1 to 5 | the two errors, for each estimator |
//! | [`rademacher`] | Lemma 4 | why the statistical error of F1 does not see the dimension |
//! | [`harmonics`] | App. A | the basis in which a ReLU layer is diagonal |
//! | [`expansion`] | §3.2, App. A | what a function costs in F2, degree by degree |
//! | [`approximation`] | Lemmas 3 and 7 | how fast the approximation error falls |
//! | [`rates`] | Corollaries 1 and 2 | the balance of the two |
//!
//! Some statements need a correction. Each function says whether it follows the print or the
//! correction, and `docs/errata.md` gives the reasons.
//!
//! # The mathematics of our studies
//!
//! These pages are not in the paper. They hold what `docs/studies.md` and `docs/stein-on-balls.md` rest on.
//!
//! | Page | Starts from | Explains |
//! |---|---|---|
//! | [`on_balls`] | Theorems 2 and 3 | the Stein estimators' errors on a ball, where those theorems have a gap |
//! | [`stein_dimension`] | Theorem 2 | why its proof depends on the dimension |
//! | [`stein_minimax`] | Theorem 2 | why every estimator's error does |
//! | [`ridge_targets`] | Assumption 1 | targets on which to measure the rate of Corollary 1 |
//! | [`separation`] | §7 | why no ball of F2 of polynomial radius takes the KL from one neuron to 0 |
//! | [`memorising`] | §7 | why no polynomial number of samples does so for F2's estimator |
//! | [`ksd_blindness`] | §6, Figure 1 | why a polynomial radius is enough under the KSD |
//! | [`spectrum`] | App. A | how an energy's variance divides among the degrees of harmonics |
//! | [`HarmonicSeries`] | App. A | F2 at infinite width, in an orthonormal basis |
//! | [`predictions`] | §6 | the error to expect of each space in an experiment |

pub mod approximation;
pub mod bounds;
pub mod expansion;
mod harmonic_series;
pub mod harmonics;
pub mod ksd_blindness;
pub mod memorising;
pub mod on_balls;
pub mod predictions;
mod projection;
pub mod rademacher;
pub mod rates;
pub mod ridge_targets;
pub mod separation;
pub mod spectrum;
pub mod stein_dimension;
pub mod stein_minimax;
#[cfg(test)]
mod tests;

pub use approximation::{Approximant, approximate_in_f2, lift_to_sphere};
pub use bounds::{
    Bound, CriticBounds, KernelBounds, Sampling, lemma_1, theorem_1, theorem_2, theorem_3,
    theorem_4, theorem_5,
};
pub use expansion::Expansion;
pub use harmonic_series::HarmonicSeries;
pub(crate) use harmonic_series::{MOST_DEGREE, basis};
pub use rademacher::{lemma_4, rademacher_draw};
pub use rates::{RidgeSum, TradeOff, corollary_1, corollary_2_f1sd, corollary_2_ksd};
