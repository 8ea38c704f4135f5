//! Functions on the sphere as sums of harmonics, and their F2 norm (§3.2, App. A).
//!
//! If f = ∫ σ(θ·x) h(θ) dτ(θ), then degree by degree fₖ = λₖ hₖ. The degrees with λₖ = 0 do not
//! reach f, so the smallest density leaves them out, and the infimum that defines the norm is
//!
//! > ‖f‖²_F2 = Σₖ ‖fₖ‖² / λₖ².
//!
//! The λₖ shrink fast with the degree and with the dimension, and each degree is charged by its own.
//! A neuron has ‖fₖ‖² = λₖ² Nₖ, so it pays Nₖ for each degree that it has, and the sum diverges.
//!
//! ```
//! use shallow_ebm::sec4_guarantees::Expansion;
//!
//! // On the circle 2x₂² − 1 is one wave of frequency 2, and λ₂ = 1/(3π).
//! let wave = Expansion::zonal(2, 2, |t| 2.0 * t * t - 1.0);
//! let expected = 3.0 * std::f64::consts::PI / 2f64.sqrt();
//! assert!((wave.f2_norm() - expected).abs() < 1e-12);
//! ```

use super::harmonics::{
    height_rule, is_representable, legendre, legendre_slopes, multiplicity, project,
    relu_coefficients,
};
use crate::compute::{Matrix, dot, norm, normalize};
use crate::sec3_setting::{Energy, Points};

/// g(x) = Σᵢ Σₖ aᵢₖ Pₖ(eᵢ·x), for poles eᵢ and degrees k up to a limit.
///
/// Every polynomial on the sphere has this form. As an [`Energy`] it has a Gibbs measure, scores
/// and samplers like any network.
#[derive(Clone, Debug)]
pub struct Expansion {
    dimension: usize,
    degree: usize,
    /// Each pole eᵢ with its aᵢ₀, aᵢ₁, ….
    terms: Vec<(Vec<f64>, Vec<f64>)>,
}

impl Expansion {
    /// The expansion whose aᵢₖ is `coefficient(i, k)`.
    pub fn new(poles: &Points, degree: usize, coefficient: impl Fn(usize, usize) -> f64) -> Self {
        let row = |i| (0..=degree).map(|k| coefficient(i, k)).collect();
        let terms = poles.rows().enumerate();
        Self {
            dimension: poles.width(),
            degree,
            terms: terms.map(|(i, pole)| (pole.to_vec(), row(i))).collect(),
        }
    }

    /// The harmonics up to `degree` of x ↦ profile(x_D), a function of the last coordinate.
    ///
    /// Exact for a polynomial of that degree. A kink leaves an error of order degree⁻² in each
    /// 𝔼_τ g·Pₖ, which Nₖ magnifies in high dimension.
    ///
    /// # Panics
    /// If `dimension` is below 2.
    pub fn zonal(dimension: usize, degree: usize, profile: impl Fn(f64) -> f64) -> Self {
        let rule = height_rule(dimension, 4 * (degree + dimension));
        let means = project(&rule, dimension, degree, profile);
        let pole = Matrix::from_fn(1, dimension, |_, i| f64::from(i + 1 == dimension));
        let coefficient = |_, k: usize| means[k] * multiplicity(dimension, k);
        Self::new(&Points::from_unit_rows(pole), degree, coefficient)
    }

    /// The harmonics up to `degree` of any function: gₖ(x) = Nₖ ∫ g(y) Pₖ(x·y) dτ(y).
    ///
    /// It is as accurate as `nodes` and `weights` are for those integrals.
    /// Each node becomes a pole, so a value costs nodes × degree operations, and a norm nodes² × degree.
    pub fn project(
        nodes: &Points,
        weights: &[f64],
        degree: usize,
        function: impl Fn(&[f64]) -> f64,
    ) -> Self {
        let weighted = nodes.rows().zip(weights);
        let masses: Vec<f64> = weighted.map(|(y, weight)| weight * function(y)).collect();
        let coefficient = |i: usize, k| masses[i] * multiplicity(nodes.width(), k);
        Self::new(nodes, degree, coefficient)
    }

    /// Σₖ gₖ(x), with each gₖ read as a homogeneous polynomial of degree k.
    ///
    /// On the sphere this is g. Inside, it is the harmonic extension that Lemmas 7 and 8 use.
    pub fn value(&self, x: &[f64]) -> f64 {
        let radius = norm(x);
        let term = |(pole, coefficients): &(Vec<f64>, Vec<f64>)| {
            let harmonics = legendre(self.dimension, cosine(pole, x, radius));
            power_series(coefficients, harmonics, radius)
        };
        self.terms.iter().map(term).sum()
    }

    /// ∂g of Lemma 7: the gradient of [`value`](Self::value) in ℝᴰ.
    ///
    /// On the sphere its tangent part is the Riemannian gradient ∇g.
    pub fn gradient(&self, x: &[f64]) -> Vec<f64> {
        let radius = norm(x);
        let mut gradient = vec![0.0; self.dimension];
        for (pole, coefficients) in &self.terms {
            // ∂[|x|ᵏ Pₖ(t)] = |x|ᵏ⁻¹ (Pₖ′ e + (k Pₖ − t Pₖ′) x/|x|), and degree 0 gives nothing.
            let t = cosine(pole, x, radius);
            let slopes = legendre_slopes(self.dimension, t).skip(1);
            let growths = legendre(self.dimension, t).enumerate().skip(1);
            let along_pole = power_series(&coefficients[1..], slopes, radius);
            let growths = growths.map(|(k, p)| k as f64 * p);
            let outward = power_series(&coefficients[1..], growths, radius) - t * along_pole;
            let along_x = if radius > 0.0 { outward / radius } else { 0.0 };
            for ((slot, e), x) in gradient.iter_mut().zip(pole).zip(x) {
                *slot += along_pole * e + along_x * x;
            }
        }
        gradient
    }

    /// |y| g(y/|y|): the extension that scales as a ReLU network does.
    pub fn homogeneous_value(&self, y: &[f64]) -> f64 {
        let mut unit = y.to_vec();
        normalize(&mut unit);
        norm(y) * self.value(&unit)
    }

    /// Σₖ factor(k)·gₖ: one degree picked out, for instance, or all of them damped.
    pub fn filtered(&self, factor: impl Fn(usize) -> f64) -> Self {
        let mut filtered = self.clone();
        for (_, coefficients) in &mut filtered.terms {
            for (k, a) in coefficients.iter_mut().enumerate() {
                *a *= factor(k);
            }
        }
        filtered
    }

    /// The function ∫ σ(θ·x) h(θ) dτ(θ) that has this one as its density h.
    pub fn through_relu(&self) -> Self {
        let lambdas = self.lambdas();
        self.filtered(|k| lambdas[k])
    }

    /// The density h of least L² norm that gives this function. Odd harmonics of degree 3 and up are
    /// left out, since no density gives them.
    pub fn density(&self) -> Self {
        let lambdas = self.lambdas();
        self.filtered(|k| match is_representable(k) {
            true => 1.0 / lambdas[k],
            false => 0.0,
        })
    }

    /// ‖g₀‖², ‖g₁‖², … in L²(τ), from ∫ Pₖ(e·x) Pₖ(e′·x) dτ = Pₖ(e·e′)/Nₖ.
    pub fn spectrum(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.degree + 1];
        for (pole, row) in &self.terms {
            for (other_pole, other_row) in &self.terms {
                let overlaps = legendre(self.dimension, cosine(pole, other_pole, 1.0));
                for (k, (sum, overlap)) in sums.iter_mut().zip(overlaps).enumerate() {
                    *sum += row[k] * other_row[k] * overlap;
                }
            }
        }
        // Poles that cancel can leave a sum just below zero.
        let power = |(k, sum): (usize, &f64)| sum.abs() / multiplicity(self.dimension, k);
        sums.iter().enumerate().map(power).collect()
    }

    /// The norm in L²(τ).
    pub fn l2_norm(&self) -> f64 {
        self.spectrum().iter().sum::<f64>().sqrt()
    }

    /// ‖g‖_F2. It is infinite if g has any odd harmonic of degree 3 or more, even one left by
    /// rounding; `density().l2_norm()` is the norm of the rest.
    pub fn f2_norm(&self) -> f64 {
        let parts = self.spectrum().into_iter().zip(self.lambdas());
        let present = parts.filter(|&(power, _)| power != 0.0);
        let costs = present.map(|(power, lambda)| power / (lambda * lambda));
        costs.sum::<f64>().abs().sqrt()
    }

    fn lambdas(&self) -> Vec<f64> {
        let lambdas = relu_coefficients(self.dimension);
        lambdas.take(self.degree + 1).collect()
    }
}

/// The cosine between a pole and a point of length `radius`. At the origin any value serves.
fn cosine(pole: &[f64], x: &[f64], radius: f64) -> f64 {
    (dot(pole, x) / radius.max(f64::MIN_POSITIVE)).clamp(-1.0, 1.0)
}

/// Σₖ aₖ bₖ radiusᵏ.
fn power_series(a: &[f64], b: impl Iterator<Item = f64>, radius: f64) -> f64 {
    let add = |(sum, power): (f64, f64), (a, b): (&f64, f64)| (sum + a * b * power, power * radius);
    a.iter().zip(b).fold((0.0, 1.0), add).0
}

impl Energy for Expansion {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        points.rows().map(|x| self.value(x)).collect()
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        let entries = points.rows().flat_map(|x| self.gradient(x));
        Matrix::new(self.dimension, entries.collect())
    }
}
