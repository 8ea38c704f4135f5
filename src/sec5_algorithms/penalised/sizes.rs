//! The sizes of F1's neurons, when their directions and signs are held fixed.
//!
//! The objective is then smooth and convex, with one constraint:
//!
//! > R(Σⱼ sⱼ aⱼ σ(θⱼ·z)) + 2λ Σⱼ aⱼ,  aⱼ ≥ 0.
//!
//! Newton's method settles it. Each step minimises Newton's quadratic over a ≥ 0, so a neuron that is
//! not needed gets a size of exactly 0.

use super::packed_likelihood::PackedLikelihood;
use crate::compute::newton::{self, Problem, Quadratic};
use crate::compute::{Matrix, add_scaled, dot};

/// The residual at which the sizes are settled: well within the solver's tolerance.
const SETTLED: f64 = 0.015;
/// The draws that estimate the Hessian: this many, and more for each neuron. Their error only slows
/// Newton's method.
const DRAWS: (usize, usize) = (1000, 12);
/// Sweeps of coordinate descent on Newton's quadratic.
const SWEEPS: usize = 100;

/// Some sizes, and what the loss is like there.
pub(super) struct Sizes {
    pub sizes: Vec<f64>,
    pub loss: f64,
    /// The largest share by which a neuron's moment error differs from 2λ.
    pub residual: f64,
    slopes: Vec<f64>,
}

pub(super) struct SizeProblem<'a, 'b> {
    pub likelihood: &'a mut PackedLikelihood<'b>,
    pub directions: &'a Matrix,
    pub signs: &'a [f64],
    pub lambda: f64,
    /// It changes so little over a few steps that it is estimated once.
    pub hessian: Option<Matrix>,
}

impl SizeProblem<'_, '_> {
    /// The sizes after up to `most` steps from `start`, and the steps taken. The likelihood is left there.
    pub fn settle(mut self, start: Vec<f64>, most: usize) -> (Sizes, usize) {
        let mut at = self.at(start);
        let (steps, is_solved) = newton::minimise(&mut self, &mut at, most);
        // The likelihood was last evaluated at a trial that failed.
        if !is_solved && steps < most {
            at = self.at(at.sizes);
        }
        (at, steps)
    }

    fn at(&mut self, sizes: Vec<f64>) -> Sizes {
        let weights = Vec::from_iter(sizes.iter().zip(self.signs).map(|(a, s)| a * s));
        let sums = self.likelihood.at(self.directions, &weights);
        let neurons = self.directions.rows().zip(sums.gradients.rows());
        let slope = |((theta, g), sign): (_, &f64)| sign * dot(theta, g) + 2.0 * self.lambda;
        let slopes = Vec::from_iter(neurons.zip(self.signs).map(slope));
        // At a size of 0, only a downward slope is a fault.
        let fault = |(&slope, &size): (&f64, &f64)| if size > 0.0 { slope.abs() } else { -slope };
        let worst = slopes.iter().zip(&sizes).map(fault).fold(0.0, f64::max);
        Sizes {
            sizes,
            loss: sums.value,
            residual: worst / (2.0 * self.lambda),
            slopes,
        }
    }
}

impl Problem for SizeProblem<'_, '_> {
    type Point = Sizes;
    const DAMPING: f64 = 0.1;
    const HALVINGS: i32 = 0;
    /// The loss is summed in `f32` within a block of points.
    const ROUNDING: f64 = 1e-7;

    fn value(&self, at: &Sizes) -> f64 {
        at.loss + 2.0 * self.lambda * at.sizes.iter().sum::<f64>()
    }

    fn derivatives(&mut self, at: &Sizes) -> (Vec<f64>, Matrix) {
        let (m, signs) = (self.signs.len(), self.signs);
        let hessian = self.hessian.get_or_insert_with(|| {
            let unsigned = (self.likelihood).hessian(self.directions, DRAWS.0 + DRAWS.1 * m);
            Matrix::from_fn(m, m, |j, k| signs[j] * signs[k] * unsigned.row(j)[k])
        });
        (at.slopes.clone(), hessian.clone())
    }

    fn moved(&mut self, from: &Sizes, length: f64, step: &[f64]) -> Sizes {
        let sizes = from.sizes.iter().zip(step);
        self.at(sizes.map(|(a, change)| a + length * change).collect())
    }

    fn is_solved(&self, at: &Sizes, _: f64) -> bool {
        at.residual <= SETTLED
    }

    /// Coordinate descent. Damping also adds a ridge, for the directions that the draws missed.
    fn step(&self, from: &Sizes, model: &Quadratic) -> Option<(Vec<f64>, f64)> {
        let (mut step, mut slopes) = (vec![0.0; from.sizes.len()], model.gradient.clone());
        let damping = model.damping.max(Self::DAMPING);
        let ridge = damping * damping * 0.01 * self.likelihood.curvature;
        for _ in 0..SWEEPS {
            for (j, row) in model.hessian.rows().enumerate() {
                let wanted = step[j] - slopes[j] / ((1.0 + damping) * row[j] + ridge);
                let change = wanted.max(-from.sizes[j]) - step[j];
                step[j] = wanted.max(-from.sizes[j]);
                add_scaled(&mut slopes, (1.0 + damping) * change, row);
                slopes[j] += ridge * change;
            }
        }
        Some(model.with_decrement(step))
    }
}
