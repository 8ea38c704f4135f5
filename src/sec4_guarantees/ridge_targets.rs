//! Targets of Assumption 1 that are no networks, on which to try Corollary 1.
//!
//! Each is a sum of J Lipschitz functions of k directions. They are written in z = √D·x, whose
//! coordinates have variance 1 under τ, so that a target looks alike in every dimension.
//!
//! | Target | Energy | k | J |
//! |---|---|---|---|
//! | [`wave`](RidgeTarget::wave) | a·sin 2z₁ | 1 | 1 |
//! | [`ring`](RidgeTarget::ring) | a·\| \|(z₁, z₂)\| − 1.697 \| | 2 | 1 |
//! | [`rough`](RidgeTarget::rough) | a·Σⱼ 0.45ʲ·dist(2ʲ(z₁/π + ¼), ℤ) | 1 | 1 |
//! | [`chain`](RidgeTarget::chain) | a·Σⱼ cos(zⱼ − zⱼ₊₁) | 1 | any |
//!
//! The wave and the chain are smooth. With biases they lie in F1, where Theorem 1 already gives n^(−1/2).
//! The corollary is about targets like the other two, which no ball holds.
//!
//! The slope in x is of order √D, and so is the η of the corollary. Its constant therefore
//! grows with D on these targets, and only its exponent −1/(k+3) is free of the dimension.
//!
//! ```
//! use shallow_ebm::sec3_setting::Quadrature;
//! use shallow_ebm::sec4_guarantees::ridge_targets::RidgeTarget;
//! use shallow_ebm::{Network, Points, Stream};
//!
//! let ring = RidgeTarget::ring(16, 0.2)?;
//! let uniform = Network::new(vec![0.0], Points::uniform(1, 16, &mut Stream::new(1)).into_matrix())?;
//! let nodes = Quadrature::uniform(50_000, 16, &mut Stream::new(2));
//! assert!((nodes.kl(&ring, &uniform) - 0.2).abs() < 0.01);
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```

use std::f64::consts::PI;

use super::projection::Projection;
use crate::compute::Matrix;
use crate::sec3_setting::{Energy, SettingError};

/// The ring's radius in z. At D = 8 it is 0.6 in x, as in `examples/ridge_target.rs`.
const RING_RADIUS: f64 = 1.2 * std::f64::consts::SQRT_2;
/// Enough for five digits of the ring's KL, although its kink lies between nodes, and three of the rough target's.
const NODES: usize = 1000;
/// Each saw of the rough target is half as wide as the last, and this share of its height.
const SAW_HEIGHT: f64 = 0.45;
/// Further saws would add under 10⁻⁸ to its profile.
const SAWS: usize = 24;

/// An energy of Assumption 1 on the unit sphere of ℝᴰ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RidgeTarget {
    dimension: usize,
    shape: Shape,
    strength: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Wave,
    Ring,
    Rough,
    Chain { potentials: usize },
}

impl RidgeTarget {
    /// a·sin 2z₁, with the a that makes KL(ν ‖ τ) = `kl_from_uniform`. It is odd, so it needs biases.
    ///
    /// # Errors
    /// Unless D is from 3 to 1000, and the KL from 0.001 to 0.6.
    pub fn wave(dimension: usize, kl_from_uniform: f64) -> Result<Self, SettingError> {
        Self::scaled(dimension, Shape::Wave, 1, kl_from_uniform)
    }

    /// a times the distance of (z₁, z₂) from a circle, with a chosen as for [`wave`](Self::wave).
    /// Its kink follows a curve, where a neuron's follows a line.
    ///
    /// # Errors
    /// As for [`wave`](Self::wave).
    pub fn ring(dimension: usize, kl_from_uniform: f64) -> Result<Self, SettingError> {
        Self::scaled(dimension, Shape::Ring, 2, kl_from_uniform)
    }

    /// A sum of ever finer saws, the first with the wave's period, and with a chosen as for
    /// [`wave`](Self::wave). Their slopes fall like 0.9ʲ, so the sum is Lipschitz. Their kinks cost
    /// 1.8ʲ in F1, so its norm grows without bound with their number.
    ///
    /// # Errors
    /// As for [`wave`](Self::wave).
    pub fn rough(dimension: usize, kl_from_uniform: f64) -> Result<Self, SettingError> {
        Self::scaled(dimension, Shape::Rough, 1, kl_from_uniform)
    }

    /// A Markov chain of J = `potentials` local terms, each of size a = `strength` whatever J is.
    ///
    /// # Errors
    /// Unless J is from 1 to D − 1, and the strength is finite.
    pub fn chain(dimension: usize, potentials: usize, strength: f64) -> Result<Self, SettingError> {
        SettingError::within("potentials", potentials, 1..=dimension.saturating_sub(1))?;
        SettingError::require_finite("strength", &[strength])?;
        Ok(Self {
            dimension,
            shape: Shape::Chain { potentials },
            strength,
        })
    }

    fn scaled(dimension: usize, shape: Shape, k: usize, kl: f64) -> Result<Self, SettingError> {
        SettingError::within("dimension", dimension, 3..=1000)?;
        let unit = Self {
            dimension,
            shape,
            strength: 1.0,
        };
        let rule = Projection::new(dimension, k, NODES);
        let strength = rule.strength_for(kl, |t| unit.value(&[t, 0.0]))?;
        Ok(Self { strength, ..unit })
    }

    fn value(&self, x: &[f64]) -> f64 {
        let root = (self.dimension as f64).sqrt();
        let potential = |j: usize| (root * (x[j] - x[j + 1])).cos();
        let profile = match self.shape {
            Shape::Wave => (2.0 * root * x[0]).sin(),
            Shape::Ring => (root * x[0].hypot(x[1]) - RING_RADIUS).abs(),
            Shape::Rough => saws(root * x[0]).0,
            Shape::Chain { potentials } => (0..potentials).map(potential).sum(),
        };
        self.strength * profile
    }
}

/// The rough profile at z, and its slope. Each saw is the last one folded in half.
fn saws(z: f64) -> (f64, f64) {
    let (u, mut slope) = (z / PI + 0.25, PI.recip());
    let (mut offset, mut height, mut sums) = (u - u.round(), 1.0, (0.0, 0.0));
    for _ in 0..SAWS {
        slope *= 1f64.copysign(offset);
        sums = (sums.0 + height * offset.abs(), sums.1 + height * slope);
        // The next saw is ½ − |2·saw − ½|, which is twice the lesser of saw and ½ − saw.
        slope *= 2f64.copysign(0.25 - offset.abs());
        (offset, height) = (0.5 - (2.0 * offset.abs() - 0.5).abs(), height * SAW_HEIGHT);
    }
    sums
}

impl Energy for RidgeTarget {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        points.rows().map(|x| self.value(x)).collect()
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        let root = (self.dimension as f64).sqrt();
        let slope = self.strength * root;
        let mut gradients = Matrix::zeros(points.len(), self.dimension);
        for (gradient, x) in gradients.rows_mut().zip(points.rows()) {
            match self.shape {
                Shape::Wave => gradient[0] = 2.0 * slope * (2.0 * root * x[0]).cos(),
                Shape::Rough => gradient[0] = slope * saws(root * x[0]).1,
                Shape::Ring => {
                    let outwards = slope.copysign(root * x[0].hypot(x[1]) - RING_RADIUS);
                    let (sin, cos) = x[1].atan2(x[0]).sin_cos();
                    gradient[..2].copy_from_slice(&[outwards * cos, outwards * sin]);
                }
                Shape::Chain { potentials } => {
                    for j in 0..potentials {
                        let pull = slope * (root * (x[j] - x[j + 1])).sin();
                        gradient[j] -= pull;
                        gradient[j + 1] += pull;
                    }
                }
            }
        }
        gradients
    }
}
