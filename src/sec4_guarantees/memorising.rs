//! As D grows, no polynomial number of samples takes the KL of F2's estimator to 0.
//!
//! [`separation`](super::separation) shows that a small ball of F2 cannot approximate one neuron. §7
//! asks about the estimator, which is free to take a large ball. But a large ball memorises.
//!
//! # Statement
//!
//! Let ν have the energy a√D·σ(θ·x), with a > 0, and fix an even K ≥ 2. Let q_R be the maximum
//! likelihood estimate from n draws, over the F2 ball of radius R. If D → ∞ with n = o(Dᴷ/log²D),
//! then with probability tending to 1,
//!
//! > inf over all R of KL(ν ‖ q_R) ≥ min(ε, ½) − o(1).
//!
//! Here ε > 0 is that of step 3 of [`separation`](super::separation), and depends only on a and K. The
//! penalised estimate is the q_R of its own norm, so no rule for λ helps. In the F1 ball of radius
//! a√D, Theorem 1 gives a KL of O(a√(D/n)) in probability.
//!
//! # Proof
//!
//! A language model wrote this, and nobody has refereed it. The theory check `study_radius` tries each
//! inequality. Write q for q_R, and νₙ for the sample x₁ … xₙ. MMD(μ, μ′) is the largest difference
//! between the means of a function of F2's unit ball. TV(μ, μ′) is the largest between the masses of
//! a set. ν's energy is 0 on half of the sphere, so dν/dτ ≤ 2. Constants may depend on a and K.
//!
//! **1. In a large ball, q is near the sample.** The ball is compact in the supremum norm, so q
//! exists. By Theorem 9 it is the one law μ that minimises KL(μ ‖ τ) + R·MMD(μ, νₙ).
//! For R ≥ 1, try the μ that spreads each xᵢ evenly over the points within 1/R of it.
//!
//! - By comparing volumes, at most (3R)ᴰ such caps cover the sphere. So dμ/dτ ≤ (3R)ᴰ, and
//!   KL(μ ‖ τ) ≤ D log 3R.
//! - σ is 1-Lipschitz, so σ(ω·x) − σ(ω·y) has a root mean square over ω of at most |x − y|/√D. So
//!   MMD(μ, νₙ) ≤ 1/(R√D).
//!
//! Hence R·MMD(q, νₙ) ≤ D log 3R + 1/√D, which is [`smoothing_bound`].
//!
//! **2. Any law near ν is far from the sample.** The [`Witness`] is h(x) = Σᵢ (xᵢ·x)²ᵖ, with p = 2K + 1.
//! It is an even polynomial, so it lies in F2.
//!
//! - *Its mean over the sample is at least 1*, since h(xᵢ) ≥ 1.
//! - *Its mean under ν is o(1)*: at most 2n·𝔼_τ t²ᵖ ≤ 2n(2p − 1)!!/Dᵖ, where t is one coordinate.
//! - *Its supremum is 1 + o(1).* (x·y)ᵖ is the inner product of two unit tensors. So h is at most the
//!   top eigenvalue of the matrix (xᵢ·xⱼ)ᵖ, and so at most maxᵢ Σⱼ |xᵢ·xⱼ|ᵖ. For i ≠ j, the chance that
//!   |xᵢ·xⱼ| > s is at most 4e^(−Ds²/2). Take s² = (4K + 2)·log D/D. Then with probability tending to 1
//!   no pair exceeds s, and nsᵖ → 0.
//! - *Its squared norm has the mean O(nD).* Write t²ᵖ = Σₖ bₖPₖ(t), over the even k ≤ 2p. The bₖ are
//!   not negative, and sum to 1. With the λₖ and Nₖ of [`harmonics`](super::harmonics),
//!
//!   > ‖h‖² = Σᵢⱼ Σₖ bₖ² Pₖ(xᵢ·xⱼ)/(Nₖλₖ²).
//!
//!   For each even k, D·Nₖλₖ² has a positive limit. So each of the n terms with i = j is O(D). For
//!   i ≠ j, the mean of Pₖ(xᵢ·xⱼ) is the squared L² norm of degree k of dν/dτ, over Nₖ. That is at most
//!   2/Nₖ, and Σₖ bₖ²/Nₖ = 𝔼_τ t⁴ᵖ = O(D⁻²ᵖ). So all those terms together have the mean O(n²D¹⁻²ᵖ) = o(nD).
//!
//! As h ≥ 0, its mean under q exceeds that under ν by at most TV(ν, q)·sup h. Hence
//!
//! > MMD(q, νₙ) ≥ (1 − TV(ν, q) − o(1))/‖h‖.
//!
//! **3. One of the two fails.** Put M = (Dᴷ/(n log²D))^½, which tends to ∞. By Markov's inequality,
//! ‖h‖² ≤ MnD with probability tending to 1. None of these events depends on R. On all of them:
//!
//! - If TV(ν, q) ≥ ½, then KL(ν ‖ q) ≥ 2·TV² ≥ ½, by Pinsker's inequality.
//! - If not, then R < 1, or steps 1 and 2 give R ≤ 3‖h‖(D log 3R + 1). As D‖h‖ is at most a power of D,
//!   R = O(√(MnD)·D log D) = o(D^((K+3)/2)). And N_{K+2} is of order Dᴷ⁺². So step 3 of
//!   [`separation`](super::separation) gives KL(ν ‖ q) ≥ ε − √2·R/√(D·N_{K+2}) = ε − o(1). ∎
//!
//! # What it does not show
//!
//! - **That a fixed KL takes more than polynomially many samples.** ε shrinks as K grows. We expect
//!   that each fixed KL costs some power of D.
//! - **Anything at a given D**, such as the paper's 15. The study `radius` measures that.
//! - **The right power.** We conjecture that the statement holds up to n = o(N_{K+2}), which is D² more,
//!   and that about N_{K+2} samples take the KL below the staircase's step of degree K.
//! - Anything about biases, Stein losses, finitely many features, or descent that is stopped early.
//!
//! We know of no earlier statement of it, but made no survey.
//!
//! ```
//! use shallow_ebm::sec4_guarantees::memorising::{Witness, smoothing_bound};
//! use shallow_ebm::{Points, Stream};
//!
//! // Whatever law drew these points, if its density is at most 2, the estimate in a ball of radius
//! // 10⁹ is further than ½ from it in total variation.
//! let sample = Points::uniform(200, 100, &mut Stream::new(1));
//! assert!(1e9 * Witness::new(&sample, 5).least_mmd(0.5) > smoothing_bound(100, 1e9));
//! ```

use super::harmonics::{height_rule, legendre, multiplicity, project, relu_coefficients};
use crate::compute::dot;
use crate::sec3_setting::Points;

/// Step 1: the most that R·MMD(q, νₙ) can be, for the estimate q in a ball of radius R ≥ 1.
pub fn smoothing_bound(dimension: usize, radius: f64) -> f64 {
    let size = dimension as f64;
    size * (3.0 * radius).ln() + size.sqrt().recip()
}

/// What step 2 needs to know of h(x) = Σᵢ (xᵢ·x)²ᵖ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Witness {
    /// ‖h‖ in F2.
    pub norm: f64,
    /// No value of h is larger.
    pub ceiling: f64,
    /// Nor is its mean larger than this, under any law whose density is at most 2.
    pub mean: f64,
}

impl Witness {
    /// The witness of a sample, for p = `power`. Time is quadratic in the sample.
    pub fn new(sample: &Points, power: u8) -> Self {
        let (dimension, top, p) = (sample.dimension(), 2 * usize::from(power), power.into());
        let rule = height_rule(dimension, dimension + 2 * top + 2);
        // These are bₖ/Nₖ.
        let shares = project(&rule, dimension, top, |t| t.powi(2 * p));
        let degrees = shares.iter().zip(relu_coefficients(dimension)).enumerate();
        let cost = |(k, (share, lambda)): (usize, (&f64, f64))| {
            multiplicity(dimension, k) * (share / lambda).powi(2)
        };
        let costs = Vec::from_iter(degrees.step_by(2).map(cost));
        let (mut square, mut ceiling) = (0.0, 0f64);
        for x in sample.rows() {
            let cosines = Vec::from_iter(sample.rows().map(|y| dot(x, y)));
            ceiling = ceiling.max(cosines.iter().map(|t| t.abs().powi(p)).sum());
            for t in cosines {
                let terms = legendre(dimension, t).step_by(2).zip(&costs);
                square += terms.map(|(value, cost)| value * cost).sum::<f64>();
            }
        }
        let moment = (1..=p).map(|j| f64::from(2 * j - 1) / dimension as f64);
        Self {
            norm: f64::sqrt(square),
            ceiling,
            mean: 2.0 * sample.len() as f64 * moment.product::<f64>(),
        }
    }

    /// The least MMD from the sample to a law that is within `total_variation` of ν.
    pub fn least_mmd(&self, total_variation: f64) -> f64 {
        (1.0 - self.mean - total_variation * self.ceiling) / self.norm
    }
}
