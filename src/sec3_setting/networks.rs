//! Shallow ReLU networks, the energies of the paper (§3.2).
//!
//! A neuron σ(θ·x), with σ(t) = max(t, 0), is zero on half of the sphere and rises towards θ on the
//! other half. A [`Network`] is the mean of m of them:
//!
//! > f(x) = (1/m) Σⱼ wⱼ σ(θⱼ·x + bⱼ).
//!
//! A negative weight digs a well around θⱼ, which attracts mass. A positive weight builds a hill.
//!
//! The factor 1/m makes f an integral against the empirical measure of its neurons. So it has a limit
//! as m grows, f(x) = ∫ σ(θ·x) dγ(θ) for a signed measure γ, and the [norms](super::norms) F1 and F2
//! are two ways to measure γ.
//!
//! # Biases
//!
//! The paper has two domains. On the sphere, its networks have no biases, and neither have those of
//! its figures. Since σ(t) = |t|/2 + t/2, such a network is an even function plus a linear one,
//! however wide it is.
//!
//! The other domain is K = K₀ × {R}, for K₀ within the ball of radius R (Corollary 1). A neuron without
//! a bias acts on the point (x, R) as σ(θ·x + θ′R), where θ′ is its last coordinate. So the constant
//! coordinate supplies the bias, and networks can approximate any continuous function on K₀.
//! [`Lifted`] appends that coordinate. Likelihoods by quadrature take the lifted rows as they are.

use std::borrow::Cow;

use super::{Energy, Points, SettingError};
use crate::compute::kernel::Activation;
use crate::compute::mask::Mask;
use crate::compute::{Matrix, Precision, Stream, add_scaled, dot, norm};

/// A shallow ReLU network. Its directions may have any length.
///
/// ```
/// use shallow_ebm::{Energy, Matrix, Network, Points};
///
/// let network = Network::new(vec![6.0, -2.0], Matrix::from_rows(2, [[1.0, 0.0], [0.0, 1.0]]))?;
/// // Only the first neuron is active at (1, 0), and m = 2.
/// assert_eq!(network.energies(&Points::on_circle([0.0])), [3.0]);
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    dimension: usize,
    weights: Vec<f64>,
    neurons: Matrix,
}

impl Network {
    /// A network without biases, from its weights wⱼ and its directions θⱼ, one in each row.
    pub fn new(weights: Vec<f64>, directions: Matrix) -> Result<Self, SettingError> {
        let dimension = directions.width();
        SettingError::require_sphere(dimension)?;
        if weights.is_empty() {
            return Err(SettingError::NoNeurons);
        }
        SettingError::require_count("directions", directions.len(), weights.len())?;
        SettingError::require_finite("weights", &weights)?;
        SettingError::require_finite("directions", directions.values())?;
        Ok(Self {
            dimension,
            weights,
            neurons: directions,
        })
    }

    /// The same network with these biases bⱼ.
    pub fn with_biases(mut self, biases: &[f64]) -> Result<Self, SettingError> {
        SettingError::require_count("biases", biases.len(), self.neuron_count())?;
        SettingError::require_finite("biases", biases)?;
        if !self.has_biases() {
            self.neurons = self.neurons.with_column(0.0);
        }
        for (neuron, &bias) in self.neurons.rows_mut().zip(biases) {
            neuron[self.dimension] = bias;
        }
        Ok(self)
    }

    /// D, the number of coordinates of a point.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// m, the number of neurons.
    pub fn neuron_count(&self) -> usize {
        self.weights.len()
    }

    /// The weights wⱼ, before division by m.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The directions θⱼ.
    pub fn directions(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.neurons.rows().map(|neuron| &neuron[..self.dimension])
    }

    /// The biases bⱼ, which are 0 in a network without any.
    pub fn biases(&self) -> impl ExactSizeIterator<Item = f64> {
        (self.neurons.rows()).map(|neuron| neuron.get(self.dimension).copied().unwrap_or(0.0))
    }

    /// (wⱼ, θⱼ, bⱼ) for each neuron.
    pub(crate) fn terms(&self) -> impl Iterator<Item = (f64, &[f64], f64)> {
        let terms = (self.weights.iter().zip(self.directions())).zip(self.biases());
        terms.map(|((&w, theta), b)| (w, theta, b))
    }

    /// Whether the biases are parameters.
    pub fn has_biases(&self) -> bool {
        self.neurons.width() > self.dimension
    }

    /// The first layer: θⱼ in row j, followed by bⱼ if the network has biases.
    pub fn neurons(&self) -> &Matrix {
        &self.neurons
    }

    /// The weights, and the values of [`neurons`](Self::neurons), for an update rule to change.
    pub fn parameters_mut(&mut self) -> (&mut [f64], &mut [f64]) {
        (&mut self.weights, self.neurons.values_mut())
    }

    /// (1/m) Σⱼ (wⱼ² + |θⱼ|² + bⱼ²), which λ multiplies in equation (10).
    pub fn penalty(&self) -> f64 {
        let first_layer: f64 = self.neurons.rows().map(|neuron| dot(neuron, neuron)).sum();
        (dot(&self.weights, &self.weights) + first_layer) / self.neuron_count() as f64
    }

    /// This network as an energy computed in `precision`. By itself it uses `f64`.
    pub fn evaluated_in(&self, precision: Precision) -> impl Energy + '_ {
        Evaluated(self, precision)
    }

    /// Rows as the first layer sees them: followed by `last` if the network has biases.
    pub(crate) fn lift<'a>(&self, rows: &'a Matrix, last: f64) -> Cow<'a, Matrix> {
        if self.has_biases() {
            Cow::Owned(rows.with_column(last))
        } else {
            Cow::Borrowed(rows)
        }
    }

    /// Row j of `v` times wⱼ/m.
    fn weighed(&self, mut v: Matrix) -> Matrix {
        v.scale_rows(self.weights.iter().map(|w| w / self.neuron_count() as f64));
        v
    }

    /// (wⱼ/m) θⱼ in row j: the gradient of that neuron's term where it is active.
    fn slopes(&self) -> Matrix {
        self.weighed(Matrix::from_rows(self.dimension, self.directions()))
    }

    /// Which neurons are active at each point.
    pub(crate) fn mask(&self, points: &Matrix, precision: Precision) -> Mask {
        Mask::new(&self.lift(points, 1.0), &precision.operand(&self.neurons))
    }

    /// The gradient at each point of a [`mask`](Self::mask).
    pub(crate) fn gradients_under(&self, mask: &Mask, precision: Precision) -> Matrix {
        mask.times(&precision.operand(&self.slopes()))
    }

    /// Σₓ g(θⱼ·x + bⱼ) v(x) for each neuron j.
    pub(crate) fn sum_over_points(
        &self,
        g: Activation,
        points: &Matrix,
        v: &Matrix,
        precision: Precision,
    ) -> Matrix {
        precision.sum(g, &self.neurons, &self.lift(points, 1.0), v)
    }
}

struct Evaluated<'a>(&'a Network, Precision);

impl Evaluated<'_> {
    /// Σⱼ g(θⱼ·x + bⱼ) vⱼ at each point x.
    fn sum(&self, g: Activation, points: &Matrix, v: &Matrix) -> Matrix {
        (self.1).sum(g, &self.0.lift(points, 1.0), &self.0.neurons, v)
    }
}

impl Energy for Evaluated<'_> {
    fn dimension(&self) -> usize {
        self.0.dimension
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        let weights = (self.0).weighed(Matrix::new(1, vec![1.0; self.0.neuron_count()]));
        self.sum(Activation::Ramp, points, &weights).into_values()
    }

    /// (1/m) Σⱼ wⱼ 1[θⱼ·x + bⱼ > 0] θⱼ.
    fn gradients(&self, points: &Matrix) -> Matrix {
        self.sum(Activation::Step, points, &self.0.slopes())
    }

    fn suspected_wells(&self) -> Option<Points> {
        self.0.suspected_wells()
    }
}

impl Energy for Network {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        Evaluated(self, Precision::Double).energies(points)
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        Evaluated(self, Precision::Double).gradients(points)
    }

    /// Where each of the 2048 steepest neurons is lowest, and a point on its kink.
    fn suspected_wells(&self) -> Option<Points> {
        let steepness = |(w, theta, _): &(f64, &[f64], f64)| w.abs() * norm(theta);
        let mut terms = Vec::from_iter(self.terms().filter(|term| steepness(term).is_normal()));
        terms.sort_by(|a, b| steepness(b).total_cmp(&steepness(a)));
        let (mut suspects, mut stream) = (Vec::new(), Stream::new(0).child("kinks"));
        for (w, theta, b) in terms.into_iter().take(2048) {
            let length = norm(theta);
            suspects.extend(theta.iter().map(|t| -w.signum() * t / length));
            if b.abs() < length {
                let mut x = Vec::from_iter(theta.iter().map(|_| stream.normal()));
                let along = dot(&x, theta) / (length * length);
                add_scaled(&mut x, -along, theta);
                let (height, scale) = (-b / length, norm(&x).recip());
                let radius = scale * (1.0 - height * height).sqrt();
                let on_kink = |(x, t): (&f64, &f64)| radius * x + height * t / length;
                suspects.extend(x.iter().zip(theta).map(on_kink));
            }
        }
        Points::normalized(Matrix::new(self.dimension, suspects)).ok()
    }
}

/// How far past R a point may lie, relative to R: the rounding of a vector kept in `f32`.
const RADIUS_TOLERANCE: f64 = 1e-6;

/// The domain K₀ × {R}.
///
/// ```
/// use shallow_ebm::{Energy, Matrix, Network, sec3_setting::Lifted};
///
/// let domain = Lifted::new(10.0)?;
/// let points = Matrix::from_rows(2, [[3.0, 4.0]]);
/// let network = Network::new(vec![1.0], Matrix::from_rows(2, [[1.0, 0.0]]))?.with_biases(&[5.0])?;
///
/// let lifted = domain.lift(&points)?;
/// assert_eq!(lifted.row(0), [3.0, 4.0, 10.0]);
/// assert_eq!(domain.absorb_biases(&network)?.energies(&lifted), network.energies(&points));
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lifted {
    radius: f64,
}

impl Lifted {
    /// The domain for this R, which must be positive and finite.
    pub fn new(radius: f64) -> Result<Self, SettingError> {
        SettingError::require_positive("radius", &[radius])?;
        Ok(Self { radius })
    }

    /// √2·R, the greatest length of a point of K. It bounds |f| on the unit ball of F1, and is the
    /// radius that Lemma 4 asks for.
    pub fn reach(&self) -> f64 {
        std::f64::consts::SQRT_2 * self.radius
    }

    /// (x, R) for each row x. Fails if a row is longer than R.
    pub fn lift(&self, points: &Matrix) -> Result<Matrix, SettingError> {
        let lengths: Vec<f64> = points.rows().map(norm).collect();
        let fits = |length| length <= self.radius * (1.0 + RADIUS_TOLERANCE);
        let what = "the length of a point";
        SettingError::require_range(what, &lengths, "at most the radius R", fits)?;
        Ok(points.with_column(self.radius))
    }

    /// Independent draws from τ when K₀ is the whole ball of ℝᵈ, already lifted.
    ///
    /// # Panics
    /// If `d` is 0.
    pub fn uniform(&self, count: usize, d: usize, stream: &mut Stream) -> Matrix {
        // Dropping two coordinates of a uniform point on a sphere leaves a uniform point in a ball.
        let sphere = Points::uniform(count, d + 2, stream);
        let mut ball = Matrix::from_rows(d, sphere.rows().map(|x| &x[..d]));
        ball.scale(self.radius);
        ball.with_column(self.radius)
    }

    /// The network without biases that equals `network` on the lifted points: (θ, b) becomes
    /// (θ, b/R). Fails only if that quotient overflows.
    pub fn absorb_biases(&self, network: &Network) -> Result<Network, SettingError> {
        let terms = network.terms();
        let rows = terms.map(|(_, theta, bias)| [theta, &[bias / self.radius]].concat());
        let directions = Matrix::from_rows(network.dimension() + 1, rows);
        Network::new(network.weights().to_vec(), directions)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_radius_and_a_point_outside_the_ball_are_refused() {
        for radius in [0.0, -1.0, f64::INFINITY, f64::NAN] {
            assert!(Lifted::new(radius).is_err(), "R = {radius}");
        }
        let lift = |x| {
            Lifted::new(5.0)
                .unwrap()
                .lift(&Matrix::from_rows(2, [[x, 4.0]]))
        };
        assert!(lift(3.0).is_ok() && lift(3.01).is_err() && lift(f64::NAN).is_err());
    }
}
