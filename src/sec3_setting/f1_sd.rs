//! The F1 Stein discrepancy (§4.2): the supremum (2) over h with Σᵢ ‖hᵢ‖²_F1 ≤ 1.
//!
//! A linear functional on the F1 ball peaks at one signed neuron σ(θ·x). So the supremum splits
//! by coordinate, into SD² = Σᵢ sup_{|θ|=1} Sᵢ(θ)², where
//!
//! Sᵢ(θ) = 𝔼 1[θ·x > 0] ((aᵢ − xᵢ)(θ·x) + θᵢ).
//!
//! Here a is the Stein drift, and −xᵢ comes from projecting the neuron's gradient. Sᵢ is not
//! concave, so a search gives a lower bound.

use super::{Energy, Points, stein_drift};
use crate::compute::kernel::{self, Activation};
use crate::compute::{Matrix, Precision, Stream, dot};

/// A population of candidate neurons for each coordinate. One half of it climbs Sᵢ and the other −Sᵢ.
#[derive(Clone, Debug)]
pub struct Critic {
    populations: Vec<Points>,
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
        let dimension = sample.dimension();
        let mut diagonal = Matrix::zeros(dimension, dimension);
        for (i, row) in diagonal.rows_mut().enumerate() {
            row[i] = self.values[i] / sample.len() as f64;
        }
        let (b, v) = (
            precision.operand(&self.directions),
            precision.operand(&diagonal),
        );
        let mut derivative = kernel::sum(Activation::Ramp, sample, &b, &v);
        sample.project_on_tangents(&mut derivative);
        derivative
    }
}

impl Critic {
    /// `candidates` uniform neurons for each coordinate.
    pub fn new(dimension: usize, candidates: usize, stream: &mut Stream) -> Self {
        let population = |_| Points::uniform(candidates, dimension, stream);
        Self {
            populations: (0..dimension).map(population).collect(),
        }
    }

    /// Moves every candidate once for each of `moves`, that far along its normalised tangent
    /// gradient, and returns the best neurons seen on the way. The candidates stay where they end.
    pub fn ascend(
        &mut self,
        sample: &Points,
        model: &dyn Energy,
        moves: &[f64],
        precision: Precision,
    ) -> Witness {
        let (n, dimension) = (sample.len(), sample.dimension());
        let drift = stein_drift(model, sample);
        let points = precision.operand(sample);
        let mut witness = Witness {
            directions: Matrix::zeros(dimension, dimension),
            values: vec![0.0; dimension],
        };
        let mut integrand = Matrix::zeros(n, dimension);
        for (i, population) in self.populations.iter_mut().enumerate() {
            // n·Sᵢ(θ) = θ·Σ 1[θ·x > 0] v(x), for v = (aᵢ − xᵢ)x + eᵢ. That sum is also the gradient.
            for ((v, x), a) in integrand.rows_mut().zip(sample.rows()).zip(drift.rows()) {
                let factor = a[i] - x[i];
                v.iter_mut().zip(x).for_each(|(v, x)| *v = factor * x);
                v[i] += 1.0;
            }
            let v = precision.operand(&integrand);
            for round in 0..=moves.len() {
                let mut gradients = kernel::sum(Activation::Step, population, &points, &v);
                for (theta, gradient) in population.rows().zip(gradients.rows()) {
                    let value = dot(theta, gradient) / n as f64;
                    if value.abs() > witness.values[i].abs() || value.is_nan() {
                        witness.values[i] = value;
                        witness.directions.row_mut(i).copy_from_slice(theta);
                    }
                }
                if let Some(&length) = moves.get(round) {
                    gradients.scale_rows([1.0, -1.0].into_iter().cycle());
                    population.move_along(gradients, length);
                }
            }
        }
        witness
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
        Self {
            restarts: 48,
            steps: 30,
        }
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
    let moves: Vec<f64> = (0..search.steps)
        .map(|step| 0.02f64.powf(step as f64 / search.steps as f64))
        .collect();
    Critic::new(sample.dimension(), search.restarts, stream).ascend(
        sample,
        model,
        &moves,
        Precision::Double,
    )
}
