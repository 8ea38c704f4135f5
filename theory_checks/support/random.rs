//! The suite's seed, and the oracles' own source of randomness.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sha2::{Digest, Sha256};

use super::normalized;

/// The whole number in an environment variable, if it is set.
pub(super) fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    let number = text.trim().parse();
    Some(number.unwrap_or_else(|_| panic!("{name} must be a whole number, not {text:?}")))
}

/// The seed of this run: `SHALLOW_EBM_SEED`, or 0.
pub fn suite_seed() -> u64 {
    setting("SHALLOW_EBM_SEED").unwrap_or(0)
}

/// A seed for one unit of work, which depends on its label and on the suite's seed alone.
pub fn seed_for(label: &str) -> u64 {
    let digest = Sha256::digest(format!("{}/{label}", suite_seed()));
    u64::from_le_bytes(std::array::from_fn(|i| digest[i]))
}

/// A stream of random numbers.
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// The stream of the unit of work with this label.
    pub fn new(label: &str) -> Self {
        Self::from_seed(seed_for(label))
    }

    /// The stream with this seed.
    pub fn from_seed(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Uniform on [low, high).
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.random::<f64>()
    }

    /// Uniform on 0, …, count − 1.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    /// ±1 with equal odds.
    pub fn sign(&mut self) -> f64 {
        if self.0.random() { 1.0 } else { -1.0 }
    }

    /// A uniform angle in [0, 2π).
    pub fn angle(&mut self) -> f64 {
        self.between(0.0, TAU)
    }

    /// A standard normal number.
    pub fn normal(&mut self) -> f64 {
        self.0.sample(rand_distr::StandardNormal)
    }

    /// The share of `count` independent draws that falls on each atom of a law with these masses.
    /// It takes no longer for a billion draws than for a few.
    pub fn shares(&mut self, count: usize, masses: &[f64]) -> Vec<f64> {
        let (mut draws_left, mut mass_left) = (count as u64, masses.iter().sum::<f64>());
        let share = |(index, mass): (usize, &f64)| {
            let is_last = index + 1 == masses.len();
            let chance = if is_last { 1.0 } else { mass / mass_left };
            let law = rand_distr::Binomial::new(draws_left, chance.min(1.0)).expect("a chance");
            let draws = self.0.sample(law);
            (draws_left, mass_left) = (draws_left - draws, mass_left - mass);
            draws as f64 / count as f64
        };
        masses.iter().enumerate().map(share).collect()
    }

    /// A uniform point on the unit sphere of ℝᴰ.
    pub fn unit_vector(&mut self, dimension: usize) -> Vec<f64> {
        let gaussian: Vec<f64> = (0..dimension).map(|_| self.normal()).collect();
        normalized(&gaussian)
    }
}

#[test]
fn shares_scatter_as_those_of_independent_draws_do() {
    use super::{Estimate, consistent_with};
    let (mut random, count) = (Random::new("shares"), 1_000_000_000);
    let squared_error = |_| (random.shares(count, &[0.5, 0.2, 0.3])[1] - 0.2).powi(2) * 1e9;
    let variance = Estimate::mean_of(&(0..4000).map(squared_error).collect::<Vec<_>>());
    consistent_with("n times the variance of a share", variance, 0.2 * 0.8).holds();
    consistent_with("the same against Poisson's", variance, 0.2).is_rejected();
}
