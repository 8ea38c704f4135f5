//! Appendix B: training as a gradient flow, and why a wide network reaches the global minimum.
//!
//! Think of the m neurons as particles, and of the network as their empirical measure μ. The
//! objective (9) is far from convex in the particles, but it is convex in μ. Each particle slides
//! down one shared landscape, the first variation δF/δμ, which the particles themselves shape.
//! With enough of them, spread well enough, none of its valleys stays empty (Theorem 6).
//!
//! # In F1 (B.1)
//!
//! With R the cross-entropy and f = ∫ w σ(θ·x) dμ(w, θ), the objective and its first variation are
//!
//! > F(μ) = R(f) + λ ∫ (w² + |θ|²) dμ,  (9)
//! >
//! > δF/δμ (w, θ) = w e(θ) + λ (w² + |θ|²),  e(θ) = 𝔼_νₙ σ(θ·x) − 𝔼_ν_f σ(θ·x).
//!
//! The moment error e(θ) is how much more the data excite the neuron θ than the model does. A new
//! particle at a unit θ can lower F exactly when |e(θ)| > 2λ. So a flow that has come to rest is at
//! a global minimum if no direction has so large an error.
//!
//! # In F2 (B.2)
//!
//! The directions are drawn once, from a law with density q, and only the weights move:
//!
//! > dwᵢ/dt = −e(θᵢ) − 2λ wᵢ q(θᵢ).  (29)
//!
//! This problem is convex as it stands. For q = 1 and m → ∞, the weights become a density h over all
//! directions, the *mean field*:
//!
//! > dh(θ)/dt = −e(θ) − 2λ h(θ).  (30)
//!
//! Since e is a combination of the functions θ ↦ σ(θ·z), for z a data point or a node of the
//! quadrature, so is h. Then f is a sum of kernels k(z, ·), and the flow is exact in finitely many
//! coefficients. The nodes are needed as much as the data: log Z sees f everywhere, so the
//! representer theorem does not confine f to the data's kernels.
//!
//! # Following the flows
//!
//! | Flow | What moves | Method of [`Objective`] |
//! |---|---|---|
//! | m particles in F1 (B.1) | weights and directions | [`particle_flow`](Objective::particle_flow) |
//! | m random features (29) | weights | [`feature_flow`](Objective::feature_flow) |
//! | the mean field in F2 (30) | a density h on all directions | [`mean_field_flow`](Objective::mean_field_flow) |
//!
//! The first two are [`train`](crate::sec5_algorithms::train) with exact gradients: Euler's
//! method, in which `steps` steps of `step_size` cover the time `steps × step_size`.
//!
//! ```
//! use shallow_ebm::app_b_dynamics::Objective;
//! use shallow_ebm::sec3_setting::Quadrature;
//! use shallow_ebm::{Points, Stream, sec5_algorithms::Space};
//!
//! let data = Points::on_circle([0.3, 1.1, 2.0]);
//! let degrees = Points::on_circle((0..360).map(|j| f64::from(j).to_radians()));
//! let base = Quadrature::new(degrees.clone().into_matrix());
//! let objective = Objective::new(&data, &base, 0.05)?;
//!
//! let mut network = Space::F1.initial_network(200, 2, &mut Stream::new(1));
//! assert!(objective.steepest_moment(&network, &degrees) > 0.3);
//! objective.particle_flow(&mut network, 0.1, 2000)?;
//! // No new neuron would pay its way: no moment is off by much more than 2λ.
//! assert!(objective.steepest_moment(&network, &degrees) < 0.11);
//! # Ok::<(), shallow_ebm::app_b_dynamics::DynamicsError>(())
//! ```

mod features;
mod mean_field;
mod particles;

pub use features::RandomFeatures;
pub use particles::Objective;

/// Why a flow could not be set up or followed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DynamicsError {
    /// λ is negative or not finite.
    #[error("the penalty λ must be finite and not negative, not {0}")]
    Lambda(f64),
    /// The step is not a positive number.
    #[error("the step size must be positive and finite, not {0}")]
    StepSize(f64),
    /// A feature was drawn where its law has no density.
    #[error("the density q must be positive and finite at every feature, not {0}")]
    Density(f64),
    /// The data, the quadrature or the features have no point.
    #[error("the {0} must have at least one point")]
    Empty(&'static str),
    /// Points of two dimensions were mixed.
    #[error("the data have {expected} coordinates, but the {what} have {found}")]
    Dimension {
        /// The points at fault.
        what: &'static str,
        /// Their dimension.
        found: usize,
        /// That of the data.
        expected: usize,
    },
    /// Euler's method blew up.
    #[error("the flow diverged within {0} steps; use a smaller step size")]
    Diverged(usize),
}

fn check_step(step_size: f64) -> Result<(), DynamicsError> {
    let is_positive = step_size > 0.0 && step_size.is_finite();
    is_positive
        .then_some(())
        .ok_or(DynamicsError::StepSize(step_size))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Stream;
    use crate::sec3_setting::{Points, Quadrature};
    use crate::sec5_algorithms::Space;

    #[test]
    fn bad_settings_are_refused_with_their_cause() {
        let (circle, sphere, none) = (
            Points::on_circle([0.0, 2.0]),
            Points::fibonacci(5),
            Points::fibonacci(0),
        );
        let base = Quadrature::new(sphere.clone().into_matrix());
        let refusal = |data, lambda| Objective::new(data, &base, lambda).unwrap_err();
        assert_eq!(refusal(&sphere, -1.0), DynamicsError::Lambda(-1.0));
        assert_eq!(refusal(&none, 0.0), DynamicsError::Empty("data"));
        assert!(matches!(
            refusal(&circle, 0.0),
            DynamicsError::Dimension { .. }
        ));

        let features = |directions: &Points, q| RandomFeatures::new(directions.clone(), |_| q);
        assert_eq!(
            features(&sphere, 0.0).unwrap_err(),
            DynamicsError::Density(0.0)
        );
        assert_eq!(
            features(&none, 1.0).unwrap_err(),
            DynamicsError::Empty("features")
        );

        let objective = Objective::new(&sphere, &base, 1.0).unwrap();
        assert_eq!(
            objective.mean_field_flow(0.0, 1),
            Err(DynamicsError::StepSize(0.0))
        );
        let mut flat = Space::F1.initial_network(2, 2, &mut Stream::new(0));
        let mismatch = objective.particle_flow(&mut flat, 0.1, 1);
        assert!(matches!(mismatch, Err(DynamicsError::Dimension { .. })));
    }

    #[test]
    fn too_long_a_step_is_reported_and_leaves_the_weights_alone() {
        let (data, nodes) = (Points::fibonacci(2), Points::fibonacci(9));
        let base = Quadrature::new(nodes.clone().into_matrix());
        let objective = Objective::new(&data, &base, 1.0).unwrap();
        let features = RandomFeatures::new(nodes, |_| 1.0).unwrap();
        let mut weights = [1.0; 9];
        let ending = objective.feature_flow(&features, &mut weights, 10.0, 500);
        assert!(matches!(ending, Err(DynamicsError::Diverged(_))));
        assert_eq!(weights, [1.0; 9]);
        assert!(matches!(
            objective.mean_field_flow(10.0, 500),
            Err(DynamicsError::Diverged(_))
        ));
    }
}
