//! B.2: F2 on m random features, and the flow (29) of their weights.

use super::Objective;
use crate::compute::dot;
use crate::sec3_setting::{Network, Points, SettingError};
use crate::sec5_algorithms::{GradientDescent, Loss, Space};

/// Directions θᵢ drawn from a law with density q against τ. They span the space H_m of the
/// functions (1/m) Σᵢ wᵢ σ(θᵢ·x).
///
/// ```
/// use shallow_ebm::{Points, Stream, app_b_dynamics::RandomFeatures, sec3_setting::f2_kernel};
///
/// let directions = Points::uniform(100_000, 3, &mut Stream::new(1));
/// let features = RandomFeatures::new(directions, |_| 1.0)?;
/// let (x, y) = ([1.0, 0.0, 0.0], [0.6, 0.8, 0.0]);
/// assert!((features.kernel(&x, &y) - f2_kernel(&x, &y)).abs() < 0.005);
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
#[derive(Clone, Debug)]
pub struct RandomFeatures {
    directions: Points,
    densities: Vec<f64>,
}

impl RandomFeatures {
    /// From the draws, and the density q that they were drawn from.
    pub fn new(directions: Points, density: impl Fn(&[f64]) -> f64) -> Result<Self, SettingError> {
        SettingError::require_points("features", directions.len())?;
        let densities: Vec<f64> = directions.rows().map(density).collect();
        SettingError::require_positive("density", &densities)?;
        Ok(Self {
            directions,
            densities,
        })
    }

    /// k_m(x, y) = (1/m) Σᵢ σ(θᵢ·x) σ(θᵢ·y)/q(θᵢ), an unbiased estimate of the kernel of F2.
    pub fn kernel(&self, x: &[f64], y: &[f64]) -> f64 {
        let term = |(theta, q)| dot(theta, x).max(0.0) * dot(theta, y).max(0.0) / q;
        let total: f64 = self.directions.rows().zip(&self.densities).map(term).sum();
        total / self.densities.len() as f64
    }

    /// ((1/m) Σᵢ wᵢ² q(θᵢ))^½: the norm in H_m, or a bound on it if the features are dependent.
    pub fn norm(&self, weights: &[f64]) -> f64 {
        let terms = weights.iter().zip(&self.densities).map(|(w, q)| w * w * q);
        (terms.sum::<f64>() / self.densities.len() as f64).sqrt()
    }

    /// The function with these weights.
    ///
    /// # Panics
    /// Unless there is one finite weight for each feature.
    pub fn network(&self, weights: &[f64]) -> Network {
        let directions = self.directions.clone().into_matrix();
        Network::new(weights.to_vec(), directions).expect("a finite weight for each feature")
    }
}

impl Objective<'_> {
    /// G(w) = R(f) + λ‖f‖²_Hm, which for q = 1 is the objective of (11).
    pub fn feature_value(&self, features: &RandomFeatures, weights: &[f64]) -> f64 {
        let penalty = self.lambda * features.norm(weights).powi(2);
        (self.base).cross_entropy(self.data, &features.network(weights)) + penalty
    }

    /// Moves the weights along dwᵢ/dt = −⟨dR, σ(θᵢ·x)⟩ − 2λ wᵢ q(θᵢ).
    ///
    /// This is (29) with the minus sign that the print lacks. G is strongly convex, so for small
    /// enough steps its excess falls by a fixed factor at each. On an error the weights are unchanged.
    pub fn feature_flow(
        &self,
        features: &RandomFeatures,
        weights: &mut [f64],
        step_size: f64,
        steps: usize,
    ) -> Result<(), SettingError> {
        SettingError::require_positive("step_size", &[step_size])?;
        let mut network = features.network(weights);
        let mut likelihood = self.likelihood();
        // The likelihood plus λ‖f‖²_Hm. Gradient descent's own penalty would weigh every feature alike.
        let mut loss = |network: &Network, space| {
            let mut gradient = likelihood.gradient(network, space);
            let weighted = network.weights().iter().zip(&features.densities);
            for (slope, (w, q)) in gradient.weights.iter_mut().zip(weighted) {
                *slope += 2.0 * self.lambda * w * q;
            }
            gradient
        };
        let mut rule = GradientDescent::new(Space::F2, step_size);
        self.follow(&mut network, &mut loss, &mut rule, steps)?;
        weights.copy_from_slice(network.weights());
        Ok(())
    }
}
