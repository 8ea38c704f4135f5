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
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```

mod features;
mod mean_field;
mod particles;

pub use features::RandomFeatures;
pub use particles::Objective;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Stream;
    use crate::sec3_setting::{Points, Quadrature, SettingError};
    use crate::sec5_algorithms::Space;

    #[test]
    fn bad_settings_are_refused_with_their_cause() {
        let (circle, sphere, none) = (
            Points::on_circle([0.0, 2.0]),
            Points::fibonacci(5),
            Points::fibonacci(0),
        );
        let base = Quadrature::new(sphere.clone().into_matrix());
        let says = |refusal: SettingError, cause: &str| {
            assert!(refusal.to_string().contains(cause), "{refusal}");
        };
        let refusal = |data, lambda| Objective::new(data, &base, lambda).unwrap_err();
        says(refusal(&sphere, -1.0), "`lambda` holds -1");
        says(refusal(&none, 0.0), "`data` is empty");
        says(refusal(&circle, 0.0), "`quadrature` has points of 3");

        let features = |directions: &Points, q| RandomFeatures::new(directions.clone(), |_| q);
        says(features(&sphere, 0.0).unwrap_err(), "`density` holds 0");
        says(features(&none, 1.0).unwrap_err(), "`features` is empty");

        let objective = Objective::new(&sphere, &base, 1.0).unwrap();
        says(objective.mean_field_flow(0.0, 1).unwrap_err(), "step_size");
        let mut flat = Space::F1.initial_network(2, 2, &mut Stream::new(0));
        let mismatch = objective.particle_flow(&mut flat, 0.1, 1);
        says(mismatch.unwrap_err(), "`neurons` has points of 2");
    }

    #[test]
    fn too_long_a_step_is_reported_and_leaves_the_weights_alone() {
        let (data, nodes) = (Points::fibonacci(2), Points::fibonacci(9));
        let base = Quadrature::new(nodes.clone().into_matrix());
        let objective = Objective::new(&data, &base, 1.0).unwrap();
        let features = RandomFeatures::new(nodes, |_| 1.0).unwrap();
        let mut weights = [1.0; 9];
        let ending = objective.feature_flow(&features, &mut weights, 10.0, 500);
        assert!(matches!(ending, Err(SettingError::Diverged(_))));
        assert_eq!(weights, [1.0; 9]);
        assert!(matches!(
            objective.mean_field_flow(10.0, 500),
            Err(SettingError::Diverged(_))
        ));
    }
}
