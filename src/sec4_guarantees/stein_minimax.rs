//! Theorem 2 needs a dependence on the dimension, whatever the estimator.
//!
//! §4.2 leaves this open. [`stein_dimension`](super::stein_dimension) shows that the theorem's proof
//! needs one. This page bounds the error SD(ν, ν̂) itself from below.
//!
//! # Statement
//!
//! Let ν_A have the energy xᵀAx, with A symmetric and of trace 0. These matrices form a space of
//! N = N₂ dimensions, and |A| is the Frobenius norm. Take any measurable estimator ν̂ from n draws, whose
//! energies share a Lipschitz constant, however large. With d = D − 1, for the F1 critic and any ρ > 0,
//!
//! > sup over |A| ≤ ρ of 𝔼 SD(ν_A, ν̂)² ≥ d²/(4nd/D + 4(πN/ρ + 1)²).
//!
//! For the F2 critic, divide by D. As n → ∞, n times the bound tends to dD/4, or to d/4.
//!
//! xᵀAx has an F2 norm of at most 4√D·|A|. So for ρ = β/(4√D) these targets lie in the balls of radius
//! β of both spaces, and the approximation term of Theorem 2 is 0. Thus its statistical terms cannot
//! both fall like 1/√n and be free of D. Once n is of order D⁵/β², they must be at least of order D/√n
//! for the F1 critic, and √(D/n) for the F2 critic. For the F1 critic and β = O(√D),
//! [`on_balls`](super::on_balls) has the same order from above. There, as n → ∞, the exponent of D is
//! exactly 1, where the paper has 3/2.
//!
//! # Proof
//!
//! A language model wrote this, and nobody has refereed it. The theory check `stein_lower_bound` tries
//! each step. It follows van Trees's inequality. Write X = xxᵀ − I/D, so that |X|² = d/D and the
//! energy is ⟨A, X⟩. Let C be the mean of X under ν_A. Then the gradient in A of log dν_A/dτ is C − X.
//!
//! **1. Linear test functions suffice.** Let ŝ be the score of ν̂. Its Stein operator takes h(x) = Ux
//! to ⟨U, u(x)⟩, where u = (ŝ − d·x)xᵀ + I − xxᵀ = ŝxᵀ − D·X. Let G be the mean of u under ν_A, for
//! the given sample. The function v·x has a norm of at most 2|v| in F1, and of 2√D·|v| in F2. So
//! SD ≥ |G|/2 for the F1 critic, and SD ≥ |G|/(2√D) for the F2 critic.
//!
//! **2. No estimate can keep G from moving with A.** A score is tangent to the sphere, so ŝᵀXx = 0.
//! Hence ⟨u, X⟩ = −d at every point, whatever ŝ is. Hold the sample fixed, and let E run over an
//! orthonormal basis of the space of A. C − X lies in that space, although G need not. So
//!
//! > div G = Σ ⟨E, ∂G/∂E⟩ = 𝔼⟨u, C − X⟩ = d + ⟨G, C⟩.
//!
//! **3. Average over A.** Draw its N coordinates independently, each with a density proportional to
//! cos²(πa/2r) on |a| ≤ r = ρ/√N. Then |A| ≤ ρ. The joint density w is 0 on the boundary, and
//! 𝔼|∇log w|² = Nπ²/r² = (πN/ρ)². For a fixed sample, ŝ is bounded and does not depend on A, so G is
//! smooth in A. Take the mean of step 2 over A and the sample, and integrate by parts in A:
//!
//! > d = −𝔼⟨G, W⟩, where W = C + ∇log w + Σᵢ (C − Xᵢ).
//!
//! Given A, the n terms of the sum are independent, of mean 0, and of mean square at most d/D. And
//! |C| ≤ 1. So 𝔼|W|² ≤ nd/D + (πN/ρ + 1)². By Cauchy–Schwarz, 𝔼|G|² ≥ d²/𝔼|W|². The worst A is at
//! least as bad as the average. ∎
//!
//! # What it does not show
//!
//! - It does not rule out a bound that is free of D and falls more slowly, such as n^(−1/4).
//! - It bounds a mean square. So it speaks of a bound that holds for every δ with the theorem's
//!   √log(1/δ), and not of one δ alone.
//! - Whether the term β√D/√n is needed, and the exponent for the F2 critic between ½ and 1, stay open.
//!
//! ```
//! use shallow_ebm::sec4_guarantees::stein_minimax::least_mean_square;
//!
//! // In the paper's D = 10, no estimator keeps the root mean square of √n·SD below 4.7 on all these targets.
//! assert!((1e7 * least_mean_square(10, 10_000_000, 1.0)).sqrt() > 4.7);
//! ```

use std::f64::consts::PI;

use super::harmonics::multiplicity;

/// The bound for the F1 critic, with n = `samples` and ρ = `reach`.
pub fn least_mean_square(dimension: usize, samples: usize, reach: f64) -> f64 {
    let (d, prior) = (dimension as f64 - 1.0, multiplicity(dimension, 2) / reach);
    let information = samples as f64 * d / (d + 1.0) + (PI * prior + 1.0).powi(2);
    d * d / (4.0 * information)
}
