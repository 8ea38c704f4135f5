//! Spherical harmonics, the basis in which a ReLU layer is diagonal (App. A).
//!
//! A function on 𝕊ᵈ ⊂ ℝᴰ splits into orthogonal parts of degree k = 0, 1, 2, …, as a function
//! on the circle splits into frequencies. The part of degree k lives in a space of dimension Nₖ,
//! which the functions x ↦ Pₖ(e·x) span as the pole e moves over the sphere.
//!
//! Averaging against a ReLU keeps the degrees apart. By the Funk–Hecke formula it multiplies
//! any harmonic Y of degree k by one number:
//!
//! > ∫ σ(θ·x) Y(θ) dτ(θ) = λₖ Y(x).
//!
//! Much of the paper's approximation theory can be read off these numbers. They vanish for odd
//! k ≥ 3, so every function of F1 or F2 on the sphere is an even function plus a linear one. The
//! others fall like k^(−(d+3)/2), so F2 pays dearly for fine detail.
//!
//! ```
//! use shallow_ebm::sec4_guarantees::harmonics::{legendre, multiplicity, relu_coefficients};
//!
//! // σ(t) = Σₖ λₖ Nₖ Pₖ(t), here on 𝕊² at t = 0.6.
//! let terms = relu_coefficients(3).zip(legendre(3, 0.6)).enumerate().take(400);
//! let sum: f64 = terms.map(|(k, (lambda, p))| lambda * multiplicity(3, k) * p).sum();
//! assert!((sum - 0.6).abs() < 1e-4);
//! ```
//!
//! Every function here takes the ambient dimension D = d + 1, and panics if it is below 2.

use std::{f64::consts::PI, iter};

use statrs::function::gamma::ln_gamma;

fn ambient(dimension: usize) -> f64 {
    assert!(dimension >= 2, "a sphere needs D ≥ 2, not {dimension}");
    dimension as f64
}

/// P₀(t), P₁(t), … without end: the Legendre polynomials of dimension D, scaled to Pₖ(1) = 1.
///
/// They are cos(k arccos t) on the circle and the classical Legendre polynomials on 𝕊². The
/// recurrence (k + D − 2) Pₖ₊₁ = (2k + D − 2) t Pₖ − k Pₖ₋₁ is stable for |t| ≤ 1.
pub fn legendre(dimension: usize, t: f64) -> impl Iterator<Item = f64> {
    let shift = ambient(dimension) - 2.0;
    let advance = move |&(k, lower, upper): &(f64, f64, f64)| {
        let pull = k / (k + shift);
        Some((k + 1.0, upper, (1.0 + pull) * t * upper - pull * lower))
    };
    iter::successors(Some((1.0, 1.0, t)), advance).map(|(_, lower, _)| lower)
}

/// P₀′(t), P₁′(t), …. Each is a Legendre polynomial of one degree less and two dimensions more.
pub(super) fn legendre_slopes(dimension: usize, t: f64) -> impl Iterator<Item = f64> {
    let d = ambient(dimension) - 1.0;
    let slope = move |(p, k): (f64, u32)| f64::from(k) * (f64::from(k) + d - 1.0) / d * p;
    iter::once(0.0).chain(legendre(dimension + 2, t).zip(1..).map(slope))
}

/// Nₖ, the number of independent harmonics of degree k: 2 on the circle, 2k + 1 on 𝕊².
///
/// It grows like k^(D−2), past every integer type, so it is a float.
pub fn multiplicity(dimension: usize, degree: usize) -> f64 {
    let (shift, k) = (ambient(dimension) - 2.0, degree as f64);
    if degree == 0 {
        return 1.0;
    }
    let binomial = (1..dimension - 1).fold(1.0, |b, j| b * (k - 1.0 + j as f64) / j as f64);
    (binomial * (2.0 * k + shift) / k).round()
}

/// λ₀, λ₁, … without end: the Funk–Hecke coefficients λₖ = 𝔼_τ σ(x₁) Pₖ(x₁) of the ReLU.
///
/// λ₀ = Γ(D/2) / (2√π Γ((D+1)/2)), λ₁ = 1/(2D), and λₖ₊₂ = λₖ (1 − k)/(k + D + 1).
pub fn relu_coefficients(dimension: usize) -> impl Iterator<Item = f64> {
    let size = ambient(dimension);
    let mean = (ln_gamma(size / 2.0) - ln_gamma((size + 1.0) / 2.0)).exp() / (2.0 * PI.sqrt());
    let advance = move |&(k, lower, upper): &(f64, f64, f64)| {
        Some((k + 1.0, upper, lower * (1.0 - k) / (k + size + 1.0)))
    };
    iter::successors(Some((0.0, mean, 0.5 / size)), advance).map(|(_, lower, _)| lower)
}

/// The least L²(τ) error with which any m functions can approximate the whole unit ball of F2.
///
/// The ball is an ellipsoid with Nₖ semi-axes of length |λₖ|, so this is the (m + 1)-th longest
/// of them. It falls like m^(−(d+3)/(2d)), and no choice of random features in App. B.2 does better.
pub fn kolmogorov_width(dimension: usize, features: usize) -> f64 {
    let mut spanned = 0.0;
    let mut axes = relu_coefficients(dimension).enumerate();
    let first_left_out = axes.find(|&(degree, _)| {
        if is_representable(degree) {
            spanned += multiplicity(dimension, degree);
        }
        spanned > features as f64
    });
    first_left_out.map_or(0.0, |(_, lambda)| lambda.abs())
}

/// Whether a network without biases can produce harmonics of this degree: whether λₖ ≠ 0.
pub(super) fn is_representable(degree: usize) -> bool {
    degree == 1 || degree.is_multiple_of(2)
}

/// A rule for the law of x₁ under τ: `count` heights t, each with its mass.
///
/// In the angle α = arccos t, that law has the density sin^(D−2) α, and the nodes are evenly spaced.
/// For even D the density is a polynomial in t. For odd D one factor sin α is left over, and Fejér's
/// weights stand for it. Either way the rule is exact for polynomials of degree below `count` − D.
pub(super) fn height_rule(dimension: usize, count: usize) -> Vec<(f64, f64)> {
    let fejer = |t: f64| {
        let waves = (1..=count / 2).zip(legendre(2, 2.0 * t * t - 1.0).skip(1));
        let terms = waves.map(|(j, wave)| wave / (4 * j * j - 1) as f64);
        1.0 - 2.0 * terms.sum::<f64>()
    };
    let even_power = (ambient(dimension) as i32 - 2) / 2 * 2;
    let node = |i: usize| {
        let (sine, t) = (PI * (i as f64 + 0.5) / count as f64).sin_cos();
        let odd_factor = if dimension % 2 == 1 { fejer(t) } else { 1.0 };
        (t, sine.powi(even_power) * odd_factor)
    };
    let nodes: Vec<(f64, f64)> = (0..count).map(node).collect();
    let total: f64 = nodes.iter().map(|(_, mass)| mass).sum();
    nodes.iter().map(|&(t, mass)| (t, mass / total)).collect()
}

/// 𝔼_τ g(x₁) Pₖ(x₁) for each degree k up to `top`, by a [`height_rule`].
pub(super) fn project(
    rule: &[(f64, f64)],
    dimension: usize,
    top: usize,
    g: impl Fn(f64) -> f64,
) -> Vec<f64> {
    let mut sums = vec![0.0; top + 1];
    for &(t, mass) in rule {
        let weighted = mass * g(t);
        (sums.iter_mut().zip(legendre(dimension, t))).for_each(|(sum, p)| *sum += weighted * p);
    }
    sums
}
