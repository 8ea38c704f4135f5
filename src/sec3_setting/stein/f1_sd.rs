//! The F1 Stein discrepancy, by a search over neurons. The parent module derives the Sᵢ that it climbs.

use crate::compute::kernel::{self, Activation, Factors};
use crate::compute::{Matrix, Precision, Stream, add_scaled, dot};
use crate::sec3_setting::climb::best_neurons;
use crate::sec3_setting::{Energy, Points, stein_drift};

/// The search for the best test function. For each coordinate i it keeps some candidate neurons, of
/// which half climb Sᵢ and half climb −Sᵢ.
#[derive(Clone, Debug)]
pub struct Critic {
    /// Row r belongs to coordinate r mod D.
    neurons: Points,
}

/// The best test function found: hᵢ(x) = Sᵢ σ(θᵢ·x)/SD.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Witness {
    /// θᵢ, in row i.
    pub directions: Matrix,
    /// Sᵢ(θᵢ), with its sign.
    pub values: Vec<f64>,
}

impl Witness {
    /// SD = (Σᵢ Sᵢ²)^½.
    pub fn discrepancy(&self) -> f64 {
        dot(&self.values, &self.values).sqrt()
    }

    /// The derivative of ½SD² in the score at each point x: Pₓ(Sᵢ σ(θᵢ·x))ᵢ/n.
    pub(crate) fn score_derivative(&self, sample: &Points, precision: Precision) -> Matrix {
        let (n, dimension) = (sample.len() as f64, sample.dimension());
        let entry = |i: usize, j| if i == j { self.values[i] / n } else { 0.0 };
        let diagonal = Matrix::from_fn(dimension, dimension, entry);
        let mut derivative = precision.sum(Activation::Ramp, sample, &self.directions, &diagonal);
        sample.project_on_tangents(&mut derivative);
        derivative
    }
}

impl Critic {
    /// `candidates` uniform neurons for each coordinate.
    pub fn new(dimension: usize, candidates: usize, stream: &mut Stream) -> Self {
        let drawn = Points::uniform(dimension * candidates, dimension, stream);
        let order = (0..drawn.len()).map(|row| row % dimension * candidates + row / dimension);
        Self {
            neurons: drawn.select(order),
        }
    }

    /// Moves every candidate uphill by each length in `moves`, and returns the best neurons seen on the
    /// way. The candidates stay where they end, so that the next call goes on from there.
    ///
    /// `drift` is the model's [`stein_drift`] at each point of the sample.
    pub fn ascend_against(
        &mut self,
        sample: &Points,
        drift: &Matrix,
        moves: &[f64],
        precision: Precision,
    ) -> Witness {
        let (n, dimension) = (sample.len(), sample.dimension());
        // n·Sᵢ(θ) = θ·Σ 1[θ·x > 0] v(x), for v = (aᵢ − xᵢ)x + eᵢ. That sum is also the gradient.
        let mut factors = drift.clone();
        add_scaled(factors.values_mut(), -1.0, sample.values());
        let (points, factors) = (precision.operand(sample), Factors::new(precision, &factors));
        let gradients = |neurons: &Points| {
            let (mut sums, counts) = kernel::sum_with_factors(neurons, &points, &factors);
            for ((sum, count), i) in sums.rows_mut().zip(counts).zip((0..dimension).cycle()) {
                sum[i] += count;
            }
            sums
        };
        let (directions, mut values) = best_neurons(&mut self.neurons, dimension, moves, gradients);
        values.iter_mut().for_each(|value| *value /= n as f64);
        Witness { directions, values }
    }
}

/// The effort spent on the supremum in [`f1_sd`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Search {
    /// Starting neurons for each coordinate.
    pub restarts: usize,
    /// Moves of each, which shrink geometrically from 1 to 0.02.
    pub steps: usize,
}

impl Default for Search {
    /// Enough that doubling both moves the value by about 1% at the sizes of §6.
    fn default() -> Self {
        let (restarts, steps) = (48, 30);
        Self { restarts, steps }
    }
}

/// The F1 Stein discrepancy between a sample and a model, from below.
///
/// ```
/// use shallow_ebm::sec3_setting::{Search, f1_sd};
/// use shallow_ebm::{Matrix, Network, Points, Stream};
///
/// let sample = Points::uniform(2000, 3, &mut Stream::new(1));
/// let sd = |weight| {
///     let model = Network::new(vec![weight], Matrix::from_rows(3, [[1.0, 0.0, 0.0]])).unwrap();
///     f1_sd(&sample, &model, Search::default(), &mut Stream::new(2)).discrepancy()
/// };
/// assert!(sd(4.0) > 5.0 * sd(0.0));
/// ```
pub fn f1_sd(sample: &Points, model: &dyn Energy, search: Search, stream: &mut Stream) -> Witness {
    let length = |step| 0.02f64.powf(step as f64 / search.steps as f64);
    let moves = Vec::from_iter((0..search.steps).map(length));
    let mut critic = Critic::new(sample.dimension(), search.restarts, stream);
    let drift = stein_drift(model, sample);
    critic.ascend_against(sample, &drift, &moves, Precision::Double)
}
