//! The von Mises–Fisher law: the Gibbs measure of a linear energy.
//!
//! With f(x) = −κ μ·x the partition function is a Bessel function and draws are exact, in any
//! dimension and at any concentration κ. That makes it the building block of mixtures
//! and of kernel estimates.

use std::f64::consts::TAU;

use rand_distr::Gamma;
use statrs::function::gamma::ln_gamma;

use crate::compute::{Stream, add_scaled, dot, norm, take_out};

/// The law with density exp(κ μ·x) / Z against τ. At κ = 0 it is τ itself.
#[derive(Clone, Debug)]
pub(crate) struct VonMisesFisher {
    mean: Vec<f64>,
    concentration: f64,
    log_peak: f64,
}

impl VonMisesFisher {
    /// At this concentration a draw is a microradian from the mean, and 1 − μ·x has four digits left.
    pub(crate) const MAX_CONCENTRATION: f64 = 1e12;

    /// The law around `direction`, which may have any length. With none, it is uniform.
    pub(crate) fn new(direction: &[f64], concentration: f64) -> Self {
        let length = norm(direction);
        if !length.is_normal() {
            return Self::uniform(direction.len());
        }
        let concentration = concentration.min(Self::MAX_CONCENTRATION);
        Self {
            mean: direction.iter().map(|x| x / length).collect(),
            concentration,
            log_peak: Self::log_peak(direction.len(), concentration),
        }
    }

    pub(crate) fn uniform(dimension: usize) -> Self {
        let mut mean = vec![0.0; dimension];
        mean[0] = 1.0;
        Self {
            mean,
            concentration: 0.0,
            log_peak: 0.0,
        }
    }

    /// The law fitted to `count` points that add up to `sum`.
    ///
    /// Even uniform points have a mean of squared length about 1/count, so that much is taken off.
    /// The rest is turned into κ by the approximation of Banerjee et al. (2005).
    pub(crate) fn fitted(sum: &[f64], count: f64) -> Self {
        let squared = ((dot(sum, sum) - count) / (count * (count - 1.0))).clamp(0.0, 1.0);
        let kappa = squared.sqrt() * (sum.len() as f64 - squared) / (1.0 - squared);
        Self::new(sum, kappa)
    }

    /// μ.
    pub(crate) fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// κ.
    pub(crate) fn concentration(&self) -> f64 {
        self.concentration
    }

    /// The log-density at `x`, against τ.
    pub(crate) fn log_density(&self, x: &[f64]) -> f64 {
        self.log_peak + self.concentration * (dot(&self.mean, x) - 1.0)
    }

    /// Overwrites `x` with an exact draw.
    pub(crate) fn draw(&self, x: &mut [f64], stream: &mut Stream) {
        let drop = self.draw_drop(stream);
        x.fill_with(|| stream.normal());
        take_out(x, &self.mean);
        let sideways = (drop * (2.0 - drop) / dot(x, x)).sqrt();
        x.iter_mut().for_each(|x| *x *= sideways);
        add_scaled(x, 1.0 - drop, &self.mean);
    }

    /// A draw of 1 − μ·x by Wood's (1994) rejection scheme, arranged so that nothing cancels at large κ.
    fn draw_drop(&self, stream: &mut Stream) -> f64 {
        let (d, kappa) = (self.mean.len() as f64 - 1.0, self.concentration);
        let b = d / (2.0 * kappa + (2.0 * kappa).hypot(d));
        let likeliest = 2.0 * b / (1.0 + b);
        let gamma = Gamma::new(d / 2.0, 1.0).expect("a sphere has a dimension");
        loop {
            let (near, far): (f64, f64) = (stream.draw(gamma), stream.draw(gamma));
            let drop = 2.0 * b * near / (far + b * near);
            let spread = (likeliest + drop * (1.0 - likeliest)) / (likeliest * (2.0 - likeliest));
            if kappa * (likeliest - drop) + d * spread.ln() >= stream.uniform().ln() {
                return drop;
            }
        }
    }

    /// The log-density at μ: κ − log Z, where Z = 𝔼_τ exp(κ μ·x) = Γ(ν + 1) (2/κ)^ν I_ν(κ) and ν = D/2 − 1.
    pub(crate) fn log_peak(dimension: usize, kappa: f64) -> f64 {
        /// From here on the first term left out of Debye's expansion is below 10⁻⁷.
        const ASYMPTOTIC: f64 = 40.0;
        let order = dimension as f64 / 2.0 - 1.0;
        let size = order.hypot(kappa);
        if size < ASYMPTOTIC {
            let terms = (1..100).scan(1.0, |term, k| {
                *term *= kappa * kappa / (4.0 * f64::from(k) * (order + f64::from(k)));
                Some(*term)
            });
            return kappa - terms.sum::<f64>().ln_1p();
        }
        let p = (order / size).powi(2);
        let first = (3.0 - 5.0 * p) / 24.0;
        let second = (81.0 - p * (462.0 - 385.0 * p)) / 1152.0;
        let third = (30375.0 - p * (369_603.0 - p * (765_765.0 - 425_425.0 * p))) / 414_720.0;
        let correction = (first + (second + third / size) / size) / size;
        order * ((order + size) / 2.0).ln() - ln_gamma(order + 1.0) - order * order / (size + kappa)
            + 0.5 * (TAU * size).ln()
            - correction.ln_1p()
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    /// log 𝔼_τ exp(κ (t − 1)) and the mean of 1 − t under the law, by the midpoint rule in the angle.
    fn by_quadrature(dimension: usize, kappa: f64) -> (f64, f64) {
        let (mut area, mut mass, mut drop) = (0.0, 0.0, 0.0);
        for node in 0..100_000 {
            let angle = PI * (f64::from(node) + 0.5) / 1e5;
            let ring = angle.sin().powi(dimension as i32 - 2);
            let density = ring * (kappa * (angle.cos() - 1.0)).exp();
            area += ring;
            mass += density;
            drop += density * (1.0 - angle.cos());
        }
        ((mass / area).ln(), drop / mass)
    }

    #[test]
    fn density_and_draws_match_quadrature_on_both_sides_of_the_expansion() {
        let mut stream = Stream::new(1);
        for dimension in [2, 3, 8, 32, 100] {
            for kappa in [0.0, 0.5, 12.0, 39.0, 41.0, 2000.0] {
                let law = VonMisesFisher::new(&vec![1.0; dimension], kappa);
                let (log_mass, drop) = by_quadrature(dimension, kappa);
                let error = law.log_density(law.mean()) + log_mass;
                assert!(
                    error.abs() < 1e-6,
                    "D = {dimension}, κ = {kappa}: off by {error}"
                );

                let mut x = vec![0.0; dimension];
                let total: f64 = (0..4000)
                    .map(|_| {
                        law.draw(&mut x, &mut stream);
                        assert!((dot(&x, &x) - 1.0).abs() < 1e-9);
                        1.0 - dot(&x, law.mean())
                    })
                    .sum();
                // 1 − t has a relative spread of at most √(3/d), so this is over four standard errors.
                let tolerance = 4.5 * (3.0 / (4000.0 * (dimension as f64 - 1.0))).sqrt();
                assert!(
                    (total / 4000.0 / drop - 1.0).abs() < tolerance,
                    "D = {dimension}, κ = {kappa}"
                );
            }
        }
    }
}
