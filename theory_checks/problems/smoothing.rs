//! What the checks of Lemmas 3 and 7 share: their rate, and where to look for the largest error.

use std::f64::consts::FRAC_PI_2;

use shallow_ebm::sec4_guarantees::{Expansion, approximate_in_f2};

use crate::support::{Comparison, all, at_most};

/// A degree at which the gentlest damping, 0.99ᵏ, is down to 3e-4.
pub const FINE_DEGREE: usize = 800;

/// s^(−2/(d+1)) log s, for the sphere of ℝᴰ. The lemmas take s = δ/η, or Rδ/η.
pub fn lemma_rate(dimension: usize, s: f64) -> f64 {
    s.powf(-2.0 / dimension as f64) * s.ln()
}

/// Three approximants of g with their budgets δ, chosen to give 1 − r = 0.1, 0.03 and 0.01.
pub fn approximants(g: &Expansion) -> [(f64, Expansion); 3] {
    [0.9, 0.97, 0.99].map(|r: f64| {
        let delta = g.filtered(|k| r.powi(k as i32)).density().l2_norm();
        (delta, approximate_in_f2(g, delta).unwrap().function)
    })
}

/// The point at this height on the meridian through the first axis.
pub fn at_height(dimension: usize, height: f64) -> Vec<f64> {
    let mut point = vec![0.0; dimension];
    (point[0], point[dimension - 1]) = ((1.0 - height * height).sqrt(), height);
    point
}

/// Points from the pole to the equator, one a degree.
pub fn meridian(dimension: usize) -> impl Iterator<Item = Vec<f64>> {
    (0..=90).map(move |j| at_height(dimension, (f64::from(j) / 90.0 * FRAC_PI_2).cos()))
}

/// No ratio of error to rate exceeds the first. The lemmas give no value for their constant C(d),
/// so this is what can be asked: that the constant found at the smallest δ serves the larger ones.
pub fn first_constant_serves(what: &str, ratios: &[f64]) -> Comparison {
    all(ratios[1..]
        .iter()
        .map(|&ratio| at_most(what, ratio, ratios[0])))
}
