//! A quadrature rule for energies that depend on one number, which is as cheap in any dimension.

use std::f64::consts::FRAC_PI_4;

use super::harmonics::height_rule;
use crate::sec3_setting::{DiscreteGibbs, SettingError, log_sum_exp};

/// The law under τ of t = ±|(x₁, …, xₖ)|, with either sign as likely. For k = 1 it is that of x₁.
///
/// The nodes cover all of [−1, 1], and their masses are kept as logarithms. Near the poles they are
/// far below the least float, but an energy can be deep enough there to make up for it.
pub(super) struct Projection {
    pub heights: Vec<f64>,
    pub log_masses: Vec<f64>,
}

impl Projection {
    /// Fejér's rule in the angle arccos t, with `count` nodes on each side of 0, where a ReLU has
    /// its kink. D must exceed k.
    pub fn new(dimension: usize, k: usize, count: usize) -> Self {
        let powers = ((k - 1) as f64, (dimension - k - 1) as f64);
        // On 𝕊² the height is uniform, so its rule is one for an interval.
        let sides = height_rule(3, count).into_iter().flat_map(|(u, mass)| {
            let (sine, t) = (FRAC_PI_4 * (1.0 + u)).sin_cos();
            let log_mass = mass.ln() + powers.0 * t.ln() + powers.1 * sine.ln();
            [(t, log_mass), (-t, log_mass)]
        });
        let (heights, mut log_masses): (Vec<f64>, Vec<f64>) = sides.unzip();
        let total = log_sum_exp(&log_masses);
        log_masses.iter_mut().for_each(|mass| *mass -= total);
        Self {
            heights,
            log_masses,
        }
    }

    /// The Gibbs measure with these energies at the nodes.
    pub fn gibbs(&self, energies: impl Iterator<Item = f64>) -> DiscreteGibbs {
        DiscreteGibbs::tilted(&self.log_masses, energies)
    }

    pub fn uniform(&self) -> DiscreteGibbs {
        DiscreteGibbs::from_log_masses(self.log_masses.clone())
    }

    /// The strength a > 0 at which the energy a·profile(t) has this KL from τ. The KL rises with a, so
    /// bisection finds it.
    pub fn strength_for(&self, kl: f64, profile: impl Fn(f64) -> f64) -> Result<f64, SettingError> {
        // A positive neuron never gets beyond log 2. At D = 1000 it takes a weight of 1000 to reach 0.6.
        SettingError::within("kl_from_uniform", kl, 0.001..=0.6)?;
        let (uniform, heights) = (self.uniform(), || self.heights.iter());
        let measure = |a: f64| self.gibbs(heights().map(|&t| a * profile(t)));
        Ok(bisect(1e4, |a| measure(a).kl(&uniform) < kl))
    }
}

/// The point between 0 and `high` up to which a condition `holds`, and beyond which it does not.
pub(super) fn bisect(mut high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    let mut low = 0.0;
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        *(if holds(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}
