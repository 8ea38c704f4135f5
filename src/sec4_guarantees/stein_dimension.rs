//! Does Theorem 2 need its dependence on the dimension? The paper asks this in §4.2.
//!
//! The theorem's statistical terms come from one quantity: SD(νₙ, ν), the Stein discrepancy between
//! a law and n of its own draws. The proof bounds its mean by about D^(3/2)/√n. It does grow with D,
//! and how fast can be worked out. With the score s of ν and d = D − 1, put
//!
//! > V = dD + 𝔼_ν|s|².
//!
//! The Stein operator has mean zero, so the square of its mean over n draws has expectation 1/n
//! times that of one draw. At one point the drift is a = s − d·x, with |a|² = |s|² + d².
//!
//! - **The F2 critic.** SD² is the mean over θ of |𝔼ₙ aσ(θ·x) + 1\[θ·x > 0\] Pₓθ|². At one point the
//!   two terms are uncorrelated, with mean squares |a|²/(2D) and d/(2D). So n·𝔼 SD² = V/(2D).
//! - **The F1 critic.** u·x = σ(u·x) − σ(−u·x) has F1 norm at most 2|u|. So the ball holds every
//!   h(x) = Ux with a Frobenius norm |U| ≤ ½, and SD ≥ ½|𝔼ₙ axᵀ + Pₓ|. So n·𝔼 SD² ≥ V/4.
//!
//! The root mean square of √n·SD is thus about √(D/2) for F2, and at least about D/2 for F1, even
//! for the uniform law. For an energy of F1 norm β, the proof behind [`on_balls`](super::on_balls)
//! bounds it from above by O(β√D + D). So if β = O(√D), the F1 critic's exponent in D is exactly 1. The
//! study `stein-dimension` measures both.
//!
//! So no proof that goes through SD(νₙ, ν) can be free of the dimension. That is no lower bound on
//! the estimator's own error SD(ν, ν̂): a class that holds ν alone has none, in any dimension. On a
//! ball there is one, in [`stein_minimax`](super::stein_minimax).
//!
//! ```
//! use shallow_ebm::sec4_guarantees::stein_dimension::sampling_noise;
//!
//! // The uniform law has no score.
//! let noise = sampling_noise(9, 0.0);
//! assert_eq!(noise.f2, 2.0);
//! assert!(noise.f1_at_least > 4.0);
//! ```

use super::bounds::{Sampling, theorem_2};

/// How far a law seems to be from n of its own draws: (n·𝔼 SD(νₙ, ν)²)^½, for each critic of Theorem 2.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SamplingNoise {
    /// For the F2 ball, exactly.
    pub f2: f64,
    /// For the F1 ball, from below.
    pub f1_at_least: f64,
}

/// The noise for a law on the unit sphere of ℝᴰ whose energy is Lipschitz, with 𝔼_ν|s|² =
/// `mean_squared_score`. Neither value depends on n.
pub fn sampling_noise(dimension: usize, mean_squared_score: f64) -> SamplingNoise {
    let size = dimension as f64;
    let variance = (size - 1.0) * size + mean_squared_score;
    SamplingNoise {
        f2: (variance / (2.0 * size)).sqrt(),
        f1_at_least: variance.sqrt() / 2.0,
    }
}

/// What the proof of Theorem 2 allows for √n·𝔼 SD(νₙ, ν), if every |∇ᵢf| ≤ G = `gradient_bound`.
///
/// It is half of the theorem's first term, 2√D(G + d), with the unknown C₂ at its most favourable, 0.
pub fn printed_bound(dimension: usize, gradient_bound: f64) -> f64 {
    let one_draw = Sampling { n: 1.0, delta: 0.5 };
    theorem_2(one_draw, dimension, gradient_bound, 0.0, 0.0).complexity / 2.0
}
