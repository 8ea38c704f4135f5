//! Stein discrepancies: how to judge a model against a sample without knowing Z (§3.1, §4.2).
//!
//! Integration by parts gives every Gibbs measure ν a family of functions whose mean under ν is zero.
//! For a Lipschitz test function h: 𝕊ᵈ → ℝᴰ, the *Stein operator* of Lemma 5 is
//!
//! > 𝒜_ν h(x) = a(x) h(x)ᵀ + ∇h(x),  a(x) = s(x) − d·x,  and 𝔼_ν 𝒜_ν h = 0.
//!
//! The *drift* a holds the score s = −∇f, which is all that the operator knows of ν, and a term d·x
//! from the sphere's curvature. A sample on which the mean is far from zero did not come from ν. The
//! *Stein discrepancy* is the largest such mean over a class ℋ of test functions:
//!
//! > SD(ν₁, ν₂) = sup_{h ∈ ℋ} 𝔼_ν₁ Tr 𝒜_ν₂ h.  (2)
//!
//! If ν₁ has a score too, this is sup 𝔼_ν₁ (s₂ − s₁)·h: how much of the difference between the scores
//! a test function can see. The estimator (3) minimises SD(νₙ, ν_f) over f. The paper uses two classes.
//!
//! # Networks as test functions: the F1-SD
//!
//! Take Σᵢ ‖hᵢ‖²_F1 ≤ 1. A linear functional on the F1 ball peaks at one signed neuron σ(θ·x). So the
//! supremum splits by coordinate, into
//!
//! > SD² = Σᵢ sup_{|θ|=1} Sᵢ(θ)²,  Sᵢ(θ) = 𝔼 1[θ·x > 0] ((aᵢ − xᵢ)(θ·x) + θᵢ).
//!
//! The term −xᵢ comes from projecting the neuron's gradient on the sphere. Sᵢ is not concave, so
//! [`f1_sd()`] searches from many starts, and its result is a lower bound.
//!
//! # A kernel's ball as test functions: the KSD
//!
//! Over the unit ball of a kernel k's Hilbert space, the supremum has a closed form (Lemma 6). The
//! *kernelised Stein discrepancy* is its **square**:
//!
//! > KSD(ν₁, ν₂) = 𝔼 u(x, x′) over independent x, x′ ~ ν₁.  (4)
//!
//! On the sphere the [`Rbf`] kernel is k = e^(γ(t − 1)), with t = x·x′ and γ = 1/σ². With a the drift
//! of ν₂, its Riemannian derivatives give
//!
//! > u/k = a·a′ + γ a·(x − tx′) + γ a′·(x′ − tx) + γ²(t³ − t) + γ(d − 1 + t²).
//!
//! The last two terms are the trace, which the paper's ũ leaves out as it does not depend on ν₂.
//! Here it is always included, so that the discrepancy of a measure from itself is zero. A
//! [`KsdEstimator`] averages u over all pairs of a sample (5), or over pairs of distinct points (6).
//!
//! # What they miss
//!
//! Both are weaker than the KL divergence: they look at the scores through smooth test functions, and
//! so see little of fine detail. The F1-SD can even be zero between different measures, since a
//! network without biases has no odd part beyond a linear one.

mod f1_sd;
mod ksd;
mod operator;
pub(crate) mod pairs;

pub use f1_sd::{Critic, Search, Witness, f1_sd};
pub use ksd::{KsdEstimator, Rbf};
pub(crate) use operator::drift_of_gradients;
pub use operator::{stein_drift, stein_operator};
