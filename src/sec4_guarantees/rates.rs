//! Corollaries 1 and 2: the rate n^(−1/(k+3)), whose exponent does not see the dimension.
//!
//! Let the target's energy be a [`RidgeSum`], Σⱼ φⱼ(Uⱼx), whose J terms each see k directions and have
//! size η. A Markov random field with local potentials is an example. The argument has three steps.
//!
//! 1. [Approximate](super::approximation) each φⱼ by a network of k inputs, with norm β/J.
//! 2. Turn each of its neurons θ into Uⱼᵀθ. That is a unit vector of the full space, so the F1 norm
//!    stays as it is. F2 cannot take this step: the new neurons fill no volume, and so have no
//!    density. The sum has norm at most β, and by (17) it errs by about
//!    Jη (β/(Jη))^(−2/(k+1)).
//! 3. Put that into the [bound](super::bounds) (8), beside the statistical error β/√n, and choose β by
//!    [`TradeOff::balance`].
//!
//! The corollaries hold up to logarithms and constants that depend on k, so these functions give
//! orders of magnitude. Their ratios mean something; their values are not bounds.

use super::Sampling;
use crate::sec3_setting::SettingError;

/// A target energy Σⱼ φⱼ(Uⱼx) whose J terms each see only k directions (Assumptions 1 and 3).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RidgeSum {
    terms: f64,
    k: f64,
    eta: f64,
}

impl RidgeSum {
    /// J = `terms` functions of k = `directions` coordinates, with size and slope at most `eta`.
    ///
    /// # Errors
    /// If any of the three is not positive and finite.
    pub fn new(terms: usize, directions: usize, eta: f64) -> Result<Self, SettingError> {
        let (terms, k) = (terms as f64, directions as f64);
        SettingError::require_positive("terms", &[terms])?;
        SettingError::require_positive("directions", &[k])?;
        SettingError::require_positive("eta", &[eta])?;
        Ok(Self { terms, k, eta })
    }

    /// x^(1/(k+3)): every factor of the corollaries enters through this root.
    fn root(&self, x: f64) -> f64 {
        x.powf(1.0 / (self.k + 3.0))
    }
}

/// The radius β that minimises aβ + bβ^(−p): statistical error against approximation error.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TradeOff {
    /// The best radius, (pb/a)^(1/(p+1)).
    pub beta: f64,
    /// The sum of the two errors there.
    pub error: f64,
}

impl TradeOff {
    /// For a = `statistical`, b = `approximation` and p = `exponent`, all positive.
    ///
    /// Both corollaries have a ∝ 1/√n and p = 2/(k+1), which is where their rate comes from.
    pub fn balance(statistical: f64, approximation: f64, exponent: f64) -> Self {
        let beta = (exponent * approximation / statistical).powf(1.0 / (exponent + 1.0));
        let error = statistical * beta + approximation * beta.powf(-exponent);
        Self { beta, error }
    }
}

/// Corollary 1, corrected: KL(ν ‖ ν̂) is of order (1 + √log(1/δ))·Jη·n^(−1/(k+3)).
///
/// The paper has a further factor R^(−2/(k+3)). But R is only a unit of length, and cancels.
///
/// ```
/// use shallow_ebm::sec4_guarantees::{RidgeSum, Sampling, corollary_1};
///
/// // For ridge functions of one direction, 16 times the data halves the error.
/// let target = RidgeSum::new(2, 1, 5.0)?;
/// let few = corollary_1(Sampling::new(1000, 0.1)?, target);
/// let many = corollary_1(Sampling::new(16_000, 0.1)?, target);
/// assert!((few / many - 2.0).abs() < 1e-12);
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
pub fn corollary_1(sampling: Sampling, target: RidgeSum) -> f64 {
    confidence_factor(sampling) * target.terms * target.eta / target.root(sampling.n)
}

/// Corollary 2(i) as printed, for terms whose gradients are L-Lipschitz on 𝕊ᵈ, d = `dimension` − 1:
///
/// the F1-SD is of order (1 + √log(1/δ))·J(L + η)·(ηJ)^(2/(k+1))·(d/n)^(1/(k+3)).
pub fn corollary_2_f1sd(
    sampling: Sampling,
    target: RidgeSum,
    lipschitz: f64,
    dimension: usize,
) -> f64 {
    let RidgeSum { terms, k, eta } = target;
    let prefactor = terms * (lipschitz + eta) * (eta * terms).powf(2.0 / (k + 1.0));
    confidence_factor(sampling) * prefactor * target.root((dimension as f64 - 1.0) / sampling.n)
}

/// Corollary 2(ii) as printed, for terms whose gradients are L-Lipschitz:
///
/// the KSD is of order (J(L + η))^(2(k+1)/(k+3))·(ηJ)^(4/(k+3))·(δn)^(−1/(k+3)).
pub fn corollary_2_ksd(sampling: Sampling, target: RidgeSum, lipschitz: f64) -> f64 {
    let RidgeSum { terms, k, eta } = target;
    let smoothness = target.root(terms * (lipschitz + eta)).powf(2.0 * (k + 1.0));
    smoothness * target.root((eta * terms).powi(4) / (sampling.delta * sampling.n))
}

/// 1 + √log(1/δ).
fn confidence_factor(sampling: Sampling) -> f64 {
    1.0 + (-sampling.delta.ln()).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rates_match_values_worked_by_hand() {
        // √log(1/δ) = 2, n^(1/4) = 10, ηJ = 6, J(L + η) = 10 and d^(1/4) = 2.
        let sampling = Sampling::new(10_000, (-4.0f64).exp()).unwrap();
        let target = RidgeSum::new(2, 1, 3.0).unwrap();
        for (rate, by_hand) in [
            (corollary_1(sampling, target), 1.8),
            (corollary_2_f1sd(sampling, target, 2.0, 17), 36.0),
            (corollary_2_ksd(sampling, target, 2.0), 6.0 * 1f64.exp()),
        ] {
            assert!((rate - by_hand).abs() < 1e-12, "{rate} against {by_hand}");
        }
    }

    #[test]
    fn a_ridge_sum_needs_positive_finite_constants() {
        for (terms, k, eta) in [
            (0, 1, 1.0),
            (1, 0, 1.0),
            (1, 1, f64::INFINITY),
            (1, 1, f64::NAN),
        ] {
            assert!(RidgeSum::new(terms, k, eta).is_err());
        }
    }
}
