//! As D grows, F2 takes the KSD from one neuron to 0 at a polynomial radius, where the KL stays.
//!
//! §6 remarks that in Figure 1 the KL tells the spaces apart and the test KSD does not, and suggests
//! that the KSD is too weak. For one neuron, a version of that can be proved for approximation.
//!
//! # Statement
//!
//! Let ν have the energy w·σ(t), with t = θ·x and w = a√D > 0. Let f = c₁t + c₂t² have the least Fisher
//! divergence 𝔼_ν|s_f − s_ν|² among such energies. For the RBF kernel with γ = 1/σ²,
//!
//! > KSD(ν, ν_f) ≤ γ²a²/(D + 2).
//!
//! f lies in an F2 ball with R/w = O(D). As D → ∞, with a and γ fixed, every energy
//! of that ball keeps a KL of at least ε − o(1), by step 3 of [`separation`](super::separation) with K = 2.
//!
//! # Proof
//!
//! A language model wrote this, and nobody has refereed it. The theory check `ksd_blindness` tries each
//! step. Let p = dν/dτ, and let r(t) be the slope of the neuron less that of f. The scores differ by
//! r(t)·(θ − tx). Call p times that V. The kernel multiplies harmonics of degree k by some μₖ. So by
//! Lemma 6, KSD = Σₖ μₖ‖Vₖ‖², where Vₖ holds the parts of degree k of V's coordinates.
//!
//! 1. **V has no degree 0 or 1.** The normal equations of f are 𝔼_ν r(1 − t²) = 𝔼_ν rt(1 − t²) = 0. By
//!    symmetry 𝔼_τ V is a multiple of θ, and the first equation makes it 0. Likewise 𝔼_τ Vxᵀ combines
//!    θθᵀ and I. The second equation makes its entry along θθᵀ 0, and its trace is 0 as V is tangent.
//! 2. **The kernel is weak from degree 2.** μₖ is a multiple of the Bessel function I_{k+D/2−1}(γ), so it
//!    falls with k. By Rodrigues's formula, μ₂ is γ²/(D(D + 2)) times the kernel's mean in dimension
//!    D + 4, which is at most 1.
//! 3. **V is no larger than w.** p ≤ 2, and f does at least as well as 0. The neuron is flat on a half of
//!    the sphere that has at least half of the mass. So ‖V‖² ≤ 2·𝔼_ν|s_ν|² ≤ w². With 1 and 2,
//!    KSD ≤ μ₂w².
//! 4. **The radius.** f fits the slope w·1\[z > 0\] by c₁ + 2c₂z/√D, where z = √D·t, in least squares with
//!    the weight 1 − z²/D. That tends to 1, and the moments of z under ν tend to those of a law with a
//!    density. So c₁ = O(w) and c₂ = O(w√D), with constants that depend on a. The functions t and t² have
//!    F2 norms of order √D. ∎
//!
//! # What it does not show
//!
//! The paper's remark is about models trained by the KSD, at D = 15 and finite n. Nothing here says that
//! such training finds f. Nor are the spaces compared at equal radii: F2's is still about D times F1's.
//!
//! ```
//! use shallow_ebm::sec4_guarantees::ksd_blindness::Quadratic;
//!
//! // The paper's teacher of weight 10. The quadratic leaves under a thousandth of the uniform law's KSD.
//! let fit = Quadratic::of_neuron(15, 10.0)?;
//! assert!(fit.ksd < 1e-3 * fit.ksd_of_uniform && fit.kl > 0.02);
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```

use super::harmonics::{legendre_slopes, multiplicity, relu_coefficients};
use super::projection::Projection;
use super::spectrum::ksd_curvatures;
use crate::sec3_setting::{Rbf, SettingError};

/// Nodes on each side of the kink.
const NODES: usize = 400;
/// Beyond this degree the kernel's eigenvalues are lost in rounding.
const TOP_DEGREE: usize = 16;

/// The energy f = c₁t + c₂t² whose score is nearest to a neuron's. Each KSD has the paper's σ = 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quadratic {
    /// c₁ and c₂.
    pub coefficients: [f64; 2],
    /// R/w: the F2 norm of f less its mean, which changes no law, over the neuron's weight.
    pub ratio: f64,
    /// KL(ν ‖ ν_f).
    pub kl: f64,
    /// KSD(ν, ν_f).
    pub ksd: f64,
    /// KSD(ν, τ).
    pub ksd_of_uniform: f64,
}

impl Quadratic {
    /// The fit to the energy w·σ(t), for w = `weight`.
    ///
    /// # Errors
    /// Unless D is from 2 to 1000, and the weight from 0.001 to 1000.
    pub fn of_neuron(dimension: usize, weight: f64) -> Result<Self, SettingError> {
        SettingError::within("dimension", dimension, 2..=1000)?;
        SettingError::within("weight", weight, 1e-3..=1e3)?;
        let (rule, size) = (Projection::new(dimension, 1, NODES), dimension as f64);
        let law = |energy: &dyn Fn(f64) -> f64| rule.gibbs(rule.heights.iter().map(|&t| energy(t)));
        let target = law(&|t| weight * t.max(0.0));
        let slope = |t| weight * f64::from(t > 0.0);
        let masses = target.probabilities();
        // The inner product of two gradients is that of their slopes in t, times 1 − t².
        let mean = |g: &dyn Fn(f64) -> f64| -> f64 {
            let nodes = rule.heights.iter().zip(&masses);
            nodes.map(|(&t, mass)| mass * (1.0 - t * t) * g(t)).sum()
        };
        let centre = mean(&|t| t) / mean(&|_| 1.0);
        let c2 = mean(&|t| slope(t) * (t - centre)) / mean(&|t| 2.0 * (t - centre).powi(2));
        let c1 = mean(&slope) / mean(&|_| 1.0) - 2.0 * c2 * centre;
        // V is the gradient of a function of t, and the KSD is diagonal in that function's harmonics.
        let curvatures = ksd_curvatures(dimension, Rbf::default(), TOP_DEGREE + 1);
        let ksd = |r: &dyn Fn(f64) -> f64| -> f64 {
            let of_degree = |k: usize| {
                let harmonic = |t| legendre_slopes(dimension, t).nth(k).expect("it has no end");
                let part = mean(&|t| r(t) * harmonic(t)) / (k * (k + dimension - 2)) as f64;
                multiplicity(dimension, k) * part * part * curvatures[k] / 2.0
            };
            (1..=TOP_DEGREE).map(of_degree).sum()
        };
        let lambdas = Vec::from_iter(relu_coefficients(dimension).take(3));
        let cost = |k: usize, b: f64| b / (lambdas[k] * multiplicity(dimension, k).sqrt());
        Ok(Self {
            coefficients: [c1, c2],
            ratio: cost(1, c1).hypot(cost(2, c2 * (1.0 - 1.0 / size))) / weight,
            kl: target.kl(&law(&|t| (c1 + c2 * t) * t)),
            ksd: ksd(&|t| slope(t) - c1 - 2.0 * c2 * t),
            ksd_of_uniform: ksd(&slope),
        })
    }
}
