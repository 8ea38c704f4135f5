//! Theorems 1 to 5: the error of each estimator, as a function of the theorem's constants.
//!
//! An estimator minimises a loss Lₙ on the sample, and is judged by the same loss L on the target ν.
//! If the two differ by at most Δ for *every* energy of the class, then the minimiser f̂ and any rival
//! f obey
//!
//! > L(f̂) ≤ Lₙ(f̂) + Δ ≤ Lₙ(f) + Δ ≤ L(f) + 2Δ.
//!
//! So each theorem is a bound on Δ. For the likelihood, log Z is the same on both sides and cancels,
//! and Δ is the largest error in the sample mean of an energy (14). It is about twice the class's
//! [Rademacher complexity](super::rademacher), and exceeds that only by the bad luck that δ allows for:
//!
//! > KL(ν ‖ ν̂) ≤ 4βC/√n + β√(8 log(1/δ)/n) + inf KL(ν ‖ ν_f).  (7)
//!
//! These are the three terms of a [`Bound`].
//!
//! | Estimator | Error | Theorem | Its general form |
//! |---|---|---|---|
//! | maximum likelihood (1) | KL | [`theorem_1`] | |
//! | Stein discrepancy (3) | F1-SD | [`theorem_2`] | [`theorem_4`] |
//! | kernel Stein discrepancy (6) | KSD | [`theorem_3`] | [`theorem_5`] |
//!
//! The printed proofs of Theorems 2 to 5 bound the difference for one energy at a time, and not for
//! all at once. So they need a limit on the size of the class, which each function states. For the
//! balls of F1 and F2, see [`on_balls`](super::on_balls).
//!
//! ```
//! use shallow_ebm::sec4_guarantees::{Sampling, theorem_1};
//!
//! // A target inside the ball of radius 4, seen through 1000 samples, nine times in ten.
//! let bound = theorem_1(Sampling::new(1000, 0.1)?, 4.0, 1.0, 0.0);
//! assert!((bound.total() - 1.049).abs() < 1e-3);
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```
//!
//! They are worst cases, and lie far above the errors that one sees. `dimension` is always
//! D = d + 1, for the sphere 𝕊ᵈ ⊂ ℝᴰ.

use crate::sec3_setting::SettingError;

/// "With n samples, and probability at least 1 − δ".
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    pub(super) n: f64,
    pub(super) delta: f64,
}

impl Sampling {
    /// For `samples` independent draws, and a bound that may fail with probability `delta`.
    ///
    /// # Errors
    /// If there is no sample, or δ is not strictly between 0 and 1.
    pub fn new(samples: usize, delta: f64) -> Result<Self, SettingError> {
        let (n, is_proper) = (samples as f64, |delta| delta > 0.0 && delta < 1.0);
        SettingError::require_positive("samples", &[n])?;
        SettingError::require_range("delta", &[delta], "strictly between 0 and 1", is_proper)?;
        Ok(Self { n, delta })
    }
}

/// The right-hand side of a theorem, term by term.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bound {
    /// The statistical error to be expected, from a Rademacher complexity.
    /// Theorems 3 and 5 have no such term.
    pub complexity: f64,
    /// The statistical error of an unlucky sample: the term that holds δ.
    pub deviation: f64,
    /// The error of the best energy in the class, which no amount of data removes.
    pub approximation: f64,
}

impl Bound {
    /// The sum of the three terms.
    pub fn total(&self) -> f64 {
        self.complexity + self.deviation + self.approximation
    }
}

/// Theorem 1, equation (7): KL(ν ‖ ν̂) ≤ 4βC/√n + β√(8 log(1/δ)/n) + inf KL(ν ‖ ν_f).
///
/// The energies of the class are at most `beta` in size, and its Rademacher complexity is at most
/// βC/√n with C = `rademacher_constant`. For equation (8), take `least_kl` from [`lemma_1`].
pub fn theorem_1(sampling: Sampling, beta: f64, rademacher_constant: f64, least_kl: f64) -> Bound {
    let Sampling { n, delta } = sampling;
    Bound {
        complexity: 4.0 * beta * rademacher_constant / n.sqrt(),
        deviation: beta * (-8.0 * delta.ln() / n).sqrt(),
        approximation: least_kl,
    }
}

/// Lemma 1: KL(ν_g ‖ ν_f) ≤ 2‖f − g‖∞. No smaller constant will do.
pub fn lemma_1(sup_distance: f64) -> f64 {
    2.0 * sup_distance
}

/// What Theorem 4 needs to know of the unit ball of test functions h.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CriticBounds {
    /// C₂: the Rademacher complexity of the h is at most C₂/√n.
    pub value_complexity: f64,
    /// C₃: that of each partial derivative ∇ᵢh is at most C₃/√n.
    pub gradient_complexity: f64,
    /// M: a bound on |h| and on every |∇ᵢh|.
    pub size: f64,
}

/// Theorem 4 as printed, with R = 1 and G = βC₁ = `gradient_bound` on every |∇ᵢf|:
///
/// SD(ν, ν̂) ≤ 4√D((G + d)C₂ + C₃)/√n + 2M(G + D)√(D log(D/δ)/(2n)) + inf SD(ν, ν_f).
///
/// **This is no guarantee for an arbitrary class**: the proof controls one energy at a time. It is
/// one for a class within the convex hull of N energies that meet the gradient bound, once δ is
/// divided by N and [`Bound::deviation`] is doubled.
pub fn theorem_4(
    sampling: Sampling,
    dimension: usize,
    gradient_bound: f64,
    critics: CriticBounds,
    least_discrepancy: f64,
) -> Bound {
    let Sampling { n, delta } = sampling;
    let ambient = dimension as f64;
    let drift = gradient_bound + (ambient - 1.0);
    let per_coordinate = drift * critics.value_complexity + critics.gradient_complexity;
    let summand = critics.size * (drift + 1.0);
    Bound {
        complexity: 4.0 * per_coordinate * (ambient / n).sqrt(),
        deviation: 2.0 * summand * (ambient * (ambient / delta).ln() / (2.0 * n)).sqrt(),
        approximation: least_discrepancy,
    }
}

/// Theorem 2 as printed: [`theorem_4`] for test functions in F1 or F2, with the same caveat. The
/// target's log-density must be Lipschitz.
///
/// SD(ν, ν̂) ≤ 4√D(G + C₂√D + d)/√n + 2(G + D)√(D log(D/δ)/(2n)) + inf 𝔼_ν|s_f − s_ν|.
///
/// The paper gives no value for the universal C₂ = `half_space_constant`, which makes C₂√(D/n) a
/// bound on the Rademacher complexity of half-spaces.
pub fn theorem_2(
    sampling: Sampling,
    dimension: usize,
    gradient_bound: f64,
    half_space_constant: f64,
    least_score_distance: f64,
) -> Bound {
    let neurons = CriticBounds {
        value_complexity: 1.0,
        gradient_complexity: half_space_constant * (dimension as f64).sqrt(),
        size: 1.0,
    };
    let least = least_score_distance;
    theorem_4(sampling, dimension, gradient_bound, neurons, least)
}

/// The constants of Assumption 2.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KernelBounds {
    /// C₂: a bound on k(x, x′).
    pub value: f64,
    /// C₃: a bound on the length of the Riemannian gradient ∇ₓk(x, x′).
    pub gradient: f64,
}

impl KernelBounds {
    /// For k(x, x′) = exp(−|x − x′|²/(2σ²)) with σ² = `variance`: C₂ = 1 and C₃ = 1/σ².
    pub fn rbf(variance: f64) -> Self {
        let (value, gradient) = (1.0, 1.0 / variance);
        Self { value, gradient }
    }

    /// A bound on |ũ(x, x′)| for energies with |∇f| ≤ G: (G + d)²C₂ + 2C₃(G + d).
    pub fn stein_kernel(&self, dimension: usize, gradient_bound: f64) -> f64 {
        let drift = gradient_bound + (dimension as f64 - 1.0);
        drift * drift * self.value + 2.0 * self.gradient * drift
    }
}

/// Theorem 5 as printed: KSD(ν, ν̂) ≤ 2√ζ₁/√(δn) + √(𝔼k²)·inf 𝔼_ν|s_f − s_ν|².
///
/// `spread` is the largest √ζ₁ over the class, with ζ₁ = Varₓ 𝔼ₓ′ ũ(x, x′), and `kernel_size` is
/// √(𝔼k²). The last factor is the Fisher divergence, whose printed form has a wrong sign.
///
/// **This is no guarantee for an arbitrary class**: the proof controls one energy at a time, and
/// takes ζ₁/n for the variance of (6). It is one for N energies and a target with a Lipschitz
/// log-density, once δ is divided by N and ζ₁ is replaced by n times [`u_statistic_variance`].
pub fn theorem_5(sampling: Sampling, spread: f64, kernel_size: f64, least_fisher: f64) -> Bound {
    Bound {
        complexity: 0.0,
        deviation: 2.0 * spread / (sampling.delta * sampling.n).sqrt(),
        approximation: kernel_size * least_fisher,
    }
}

/// Theorem 3 as printed: [`theorem_5`] under Assumption 2, for energies with |∇f| ≤ G.
///
/// KSD(ν, ν̂) ≤ 2((G + d)²C₂ + 2C₃(G + d))/√(δn) + C₂·inf 𝔼_ν|s_f − s_ν|².
///
/// **This is no guarantee for an arbitrary class.** It is one for N energies and a target with a
/// Lipschitz log-density, once δ is divided by 2N.
pub fn theorem_3(
    sampling: Sampling,
    dimension: usize,
    gradient_bound: f64,
    kernel: KernelBounds,
    least_fisher: f64,
) -> Bound {
    let spread = kernel.stein_kernel(dimension, gradient_bound);
    theorem_5(sampling, spread, kernel.value, least_fisher)
}

/// The variance of the mean of a symmetric u over all pairs of n ≥ 2 samples, such as (6):
///
/// (4(n − 2)ζ₁ + 2ζ₂)/(n(n − 1)), with ζ₁ = Varₓ 𝔼ₓ′ u(x, x′) and ζ₂ = Var u(x, x′).
pub fn u_statistic_variance(samples: usize, zeta_1: f64, zeta_2: f64) -> f64 {
    let n = samples as f64;
    (4.0 * (n - 2.0) * zeta_1 + 2.0 * zeta_2) / (n * (n - 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sampling_needs_a_sample_and_a_proper_probability() {
        assert!(Sampling::new(1, 0.5).is_ok());
        assert!(Sampling::new(0, 0.5).is_err());
        for delta in [0.0, 1.0, -0.1, f64::NAN] {
            assert!(Sampling::new(10, delta).is_err(), "δ = {delta}");
        }
    }
}
