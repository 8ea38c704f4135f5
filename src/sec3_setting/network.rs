//! Shallow ReLU networks (§3.2): f(x) = (1/m) Σⱼ wⱼ σ(θⱼ·x + bⱼ), with σ(t) = max(t, 0).
//!
//! A bias is one more coordinate: the neuron (θ, b) acts on the lifted point (x, 1), which is
//! the paper's domain K₀ × {R}. The figures use no biases.

use std::borrow::Cow;

use super::{Energy, Points, SettingError};
use crate::compute::kernel::{self, Activation};
use crate::compute::{Matrix, Precision, dot, norm};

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
        if dimension < 2 {
            return Err(SettingError::Dimension(dimension));
        }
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
        SettingError::require_count("biases", biases.len(), self.width())?;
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
    pub fn width(&self) -> usize {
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
        self.neurons
            .rows()
            .map(|neuron| neuron.get(self.dimension).copied().unwrap_or(0.0))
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
        (dot(&self.weights, &self.weights) + first_layer) / self.width() as f64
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

    /// Σⱼ g(θⱼ·x + bⱼ) (wⱼ/m) vⱼ at each point x.
    fn sum_over_neurons(
        &self,
        g: Activation,
        points: &Matrix,
        mut v: Matrix,
        precision: Precision,
    ) -> Matrix {
        v.scale_rows(self.weights.iter().map(|w| w / self.width() as f64));
        let (neurons, v) = (precision.operand(&self.neurons), precision.operand(&v));
        kernel::sum(g, &self.lift(points, 1.0), &neurons, &v)
    }

    /// Σₓ g(θⱼ·x + bⱼ) v(x) for each neuron j.
    pub(crate) fn sum_over_points(
        &self,
        g: Activation,
        points: &Matrix,
        v: &Matrix,
        precision: Precision,
    ) -> Matrix {
        let points = self.lift(points, 1.0);
        kernel::sum(
            g,
            &self.neurons,
            &precision.operand(&points),
            &precision.operand(v),
        )
    }
}

struct Evaluated<'a>(&'a Network, Precision);

impl Energy for Evaluated<'_> {
    fn dimension(&self) -> usize {
        self.0.dimension
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        let ones = Matrix::new(1, vec![1.0; self.0.width()]);
        self.0
            .sum_over_neurons(Activation::Ramp, points, ones, self.1)
            .into_values()
    }

    /// (1/m) Σⱼ wⱼ 1[θⱼ·x + bⱼ > 0] θⱼ.
    fn gradients(&self, points: &Matrix) -> Matrix {
        let directions = Matrix::from_rows(self.0.dimension, self.0.directions());
        self.0
            .sum_over_neurons(Activation::Step, points, directions, self.1)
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

    /// Where each of the 256 steepest neurons is lowest.
    fn suspected_wells(&self) -> Option<Points> {
        let downhill = self.weights.iter().zip(self.directions());
        let downhill = downhill.map(|(w, theta)| theta.iter().map(|t| -w * t).collect::<Vec<_>>());
        let mut downhill: Vec<_> = downhill.filter(|v| norm(v).is_normal()).collect();
        downhill.sort_by(|a, b| norm(b).total_cmp(&norm(a)));
        downhill.truncate(256);
        Points::normalized(Matrix::from_rows(self.dimension, downhill)).ok()
    }
}
