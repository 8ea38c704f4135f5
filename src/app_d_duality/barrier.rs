//! The barrier method: Newton's method on ever sharper smoothings of a convex program.
//!
//! A constraint c(x) > 0 is replaced by the term −ε log c(x), a wall that steepens as ε falls. Each
//! smoothed problem starts from the solution of the last, which is close to its own.

use crate::compute::newton::{self, Problem, Quadratic};
use crate::compute::{Matrix, add_scaled};

/// The smoothing ε runs over 1, 10⁻¹, …, 10⁻¹⁰. Each barrier term then biases the value by at most
/// 10⁻¹⁰, and the Hessians stay well within double precision.
const STAGES: i32 = 11;

/// A stage takes five to ten steps. One that takes this many is going nowhere.
const MOST_STEPS: usize = 100;

/// A convex minimisation whose constraints and corners are smoothed by an amount ε.
pub(super) trait Program {
    /// The smoothed objective. Outside the constraints it is infinite or NaN.
    fn value(&self, x: &[f64], smoothing: f64) -> f64;

    /// Its gradient and Hessian.
    fn derivatives(&self, x: &[f64], smoothing: f64) -> (Vec<f64>, Matrix);
}

/// Moves `x` from well inside the constraints to the optimum, and says whether it got there. Its
/// first `conserved` coordinates keep their sum.
pub(super) fn minimise(program: &dyn Program, x: &mut Vec<f64>, conserved: usize) -> bool {
    (0..STAGES).all(|stage| {
        let mut stage = Stage {
            program,
            conserved,
            smoothing: 0.1f64.powi(stage),
        };
        newton::minimise(&mut stage, x, MOST_STEPS).1
    })
}

struct Stage<'a> {
    program: &'a dyn Program,
    conserved: usize,
    smoothing: f64,
}

impl Problem for Stage<'_> {
    type Point = Vec<f64>;

    fn value(&self, x: &Vec<f64>) -> f64 {
        self.program.value(x, self.smoothing)
    }

    fn derivatives(&mut self, x: &Vec<f64>) -> (Vec<f64>, Matrix) {
        self.program.derivatives(x, self.smoothing)
    }

    fn moved(&mut self, x: &Vec<f64>, length: f64, step: &[f64]) -> Vec<f64> {
        x.iter().zip(step).map(|(x, s)| x + length * s).collect()
    }

    fn is_solved(&self, _: &Vec<f64>, decrement: f64) -> bool {
        decrement < 1e-2 * self.smoothing
    }

    /// The free step, less the multiple of H⁻¹(1, …, 1, 0, …) that restores the conserved sum.
    fn step(&self, x: &Vec<f64>, model: &Quadratic) -> Option<(Vec<f64>, f64)> {
        let (hessian, conserved) = (model.factored()?, self.conserved);
        let mut step = hessian.solve(&Vec::from_iter(model.gradient.iter().map(|g| -g)));
        let ones = Vec::from_iter((0..x.len()).map(|i| f64::from(i < conserved)));
        let correction = hessian.solve(&ones);
        let drift = |step: &[f64]| step[..conserved].iter().sum::<f64>();
        // The free step can be as long as 1/ε, so rounding leaves a drift that a second pass removes.
        for _ in 0..2 {
            let multiplier = drift(&step) / drift(&correction).max(f64::MIN_POSITIVE);
            add_scaled(&mut step, -multiplier, &correction);
        }
        Some(model.with_decrement(step))
    }
}

/// −Σ log xᵢ, the barrier that keeps every xᵢ positive.
pub(super) fn log_barrier(x: &[f64]) -> f64 {
    -x.iter().map(|x| x.ln()).sum::<f64>()
}
