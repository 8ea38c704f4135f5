//! Gradients in a network's parameters (§5.1).

use super::Space;
use crate::compute::kernel::Activation;
use crate::compute::{Matrix, Precision, add_scaled, dot, norm};
use crate::sec3_setting::{Network, Points};

/// m·∇R, the gradient of a loss in a network's parameters, on the mean-field scale.
///
/// A loss sees the network through its values or through its scores at some points. Either way
/// the chain rule leaves one sum for each neuron, Fⱼ = Σₓ 1[θⱼ·x > 0] v(x), and then
///
/// > m ∂R/∂wⱼ = θⱼ·Fⱼ, m ∂R/∂θⱼ = wⱼ Fⱼ.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gradient {
    /// In the weights.
    pub weights: Vec<f64>,
    /// In the first layer, laid out as [`Network::neurons`]. There is none in F2.
    pub neurons: Option<Matrix>,
}

impl Gradient {
    /// A gradient from its parts, for a loss of your own.
    pub fn new(weights: Vec<f64>, neurons: Option<Matrix>) -> Self {
        Self { weights, neurons }
    }

    /// The gradient of Σᵢ cᵢ f(xᵢ), with a coefficient cᵢ for each row of `points`.
    pub fn of_energies(
        network: &Network,
        points: &Matrix,
        coefficients: &[f64],
        space: Space,
        precision: Precision,
    ) -> Self {
        assert_eq!(points.len(), coefficients.len(), "one for each point");
        if space == Space::F2 {
            // The features σ(θⱼ·x) are enough, at half the cost.
            let v = Matrix::new(1, coefficients.to_vec());
            let sums = network.sum_over_points(Activation::Ramp, points, &v, precision);
            return Self::new(sums.into_values(), None);
        }
        let mut v = network.lift(points, 1.0).into_owned();
        v.scale_rows(coefficients.iter().copied());
        let sums = network.sum_over_points(Activation::Step, points, &v, precision);
        Self::from_sums(network, sums, space)
    }

    /// The gradient of a loss whose derivative in the score s(x) is the tangent vector
    /// `derivative(x)`, one in each row. It holds almost everywhere: until a point crosses a
    /// neuron's kink.
    pub fn of_scores(
        network: &Network,
        points: &Points,
        derivative: &Matrix,
        space: Space,
        precision: Precision,
    ) -> Self {
        let v = network.lift(derivative, 0.0);
        let sums = network.sum_over_points(Activation::Step, points, &v, precision);
        Self::from_score_sums(network, sums, space)
    }

    /// [`of_scores`](Self::of_scores), given the sum of the derivative over the points where each neuron is active.
    pub(super) fn from_score_sums(network: &Network, mut sums: Matrix, space: Space) -> Self {
        // The score points down the energy.
        sums.scale(-1.0);
        Self::from_sums(network, sums, space)
    }

    /// Adds what [`of_scores`](Self::of_scores) misses in the mean: −wⱼ Σₓ δ(θⱼ·x)(θⱼ·V(x)) x,
    /// for V the derivative in the score.
    ///
    /// δ(θ·x)(θ·V) is the derivative of the step 1[θ·x > 0] as x moves along V. A central
    /// difference over ±`window` in that direction makes it two more sums of the same kernel.
    pub(crate) fn add_boundary_term(
        &mut self,
        network: &Network,
        points: &Points,
        derivative: &Matrix,
        window: f64,
        precision: Precision,
    ) {
        let Some(neurons) = &mut self.neurons else {
            return;
        };
        let lengths: Vec<f64> = derivative.rows().map(norm).collect();
        let mut v = network.lift(points, 1.0).into_owned();
        v.scale_rows(lengths.iter().map(|length| length / (2.0 * window)));
        for side in [1.0, -1.0] {
            let mut shifted = derivative.clone();
            let to_window = |length: &f64| side * window / length.max(f64::MIN_POSITIVE);
            shifted.scale_rows(lengths.iter().map(to_window));
            add_scaled(shifted.values_mut(), 1.0, points.values());
            let mut sums = network.sum_over_points(Activation::Step, &shifted, &v, precision);
            sums.scale_rows(network.weights().iter().copied());
            add_scaled(neurons.values_mut(), -side, sums.values());
        }
    }

    /// The gradient of the sum of two losses.
    #[must_use]
    pub fn plus(mut self, other: &Self) -> Self {
        add_scaled(&mut self.weights, 1.0, &other.weights);
        if let (Some(neurons), Some(others)) = (&mut self.neurons, &other.neurons) {
            add_scaled(neurons.values_mut(), 1.0, others.values());
        }
        self
    }

    fn from_sums(network: &Network, mut sums: Matrix, space: Space) -> Self {
        let each = network.neurons().rows().zip(sums.rows());
        let weights = each.map(|(theta, sum)| dot(theta, sum)).collect();
        let neurons = (space == Space::F1).then(|| {
            sums.scale_rows(network.weights().iter().copied());
            sums
        });
        Self { weights, neurons }
    }
}
