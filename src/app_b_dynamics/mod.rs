//! Appendix B: training as a gradient flow, and why a wide network reaches the global minimum.
//!
//! Think of the m neurons as particles, and of the network as their empirical measure μ. The
//! objective (9) is far from convex in the particles, but it is convex in μ. Each particle slides
//! down one shared landscape, the first variation δF/δμ, which the particles themselves shape.
//! With enough of them, spread well enough, none of its valleys stays empty (Theorem 6).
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
