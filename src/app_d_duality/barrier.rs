//! The barrier method: Newton's method on ever sharper smoothings of a convex program.

use faer::{Mat, Side, linalg::solvers::Solve};

use crate::compute::dot;

/// The smoothing ε runs over 1, 10⁻¹, …, 10⁻¹⁰. Each barrier term then biases the value by at most
/// 10⁻¹⁰, and the Hessians stay well within double precision.
const STAGES: i32 = 11;

/// A stage takes five to ten steps. One that takes this many is going nowhere.
const MOST_STEPS: usize = 100;

/// A convex minimisation whose constraints and corners are smoothed by an amount ε.
pub(super) trait Program {
    /// A point well inside the constraints.
    fn start(&self) -> Vec<f64>;

    /// How many of the leading coordinates must keep their sum.
    fn conserved(&self) -> usize;

    /// The smoothed objective. Outside the constraints it is infinite or NaN.
    fn value(&self, x: &[f64], smoothing: f64) -> f64;

    /// Its gradient and Hessian.
    fn derivatives(&self, x: &[f64], smoothing: f64) -> (Vec<f64>, Mat<f64>);
}

/// The last point reached, and whether it is the optimum.
pub(super) fn minimize(program: &dyn Program) -> (Vec<f64>, bool) {
    let mut x = program.start();
    let converged = (0..STAGES).all(|stage| settle(program, &mut x, 0.1f64.powi(stage)).is_some());
    (x, converged)
}

/// Moves x to the minimum at one smoothing, or gives up.
fn settle(program: &dyn Program, x: &mut Vec<f64>, smoothing: f64) -> Option<()> {
    for _ in 0..MOST_STEPS {
        let (step, promised) = newton_step(program, x, smoothing)?;
        let here = program.value(x, smoothing);
        let rounding = 16.0 * f64::EPSILON * here.abs().max(1.0);
        *x = (0..50)
            .map(|halvings| 0.5f64.powi(halvings))
            .find_map(|length| {
                let next: Vec<f64> = x.iter().zip(&step).map(|(x, s)| x + length * s).collect();
                let enough = here - 0.1 * length * promised + rounding;
                (program.value(&next, smoothing) <= enough).then_some(next)
            })?;
        if promised < 1e-2 * smoothing {
            return Some(());
        }
    }
    None
}

/// The Newton step that keeps the conserved sum, and the rate at which it lowers the objective.
fn newton_step(program: &dyn Program, x: &[f64], smoothing: f64) -> Option<(Vec<f64>, f64)> {
    let (gradient, hessian) = program.derivatives(x, smoothing);
    let conserved = program.conserved();
    let sides = Mat::from_fn(x.len(), 2, |i, side| match side {
        0 => -gradient[i],
        _ => f64::from(i < conserved),
    });
    let solved = hessian.llt(Side::Lower).ok()?.solve(&sides);
    let (free, correction) = (solved.col_as_slice(0), solved.col_as_slice(1));
    let drift = |step: &[f64]| step[..conserved].iter().sum::<f64>();
    let multiplier = match conserved {
        0 => 0.0,
        _ => drift(free) / drift(correction),
    };
    let corrected = free.iter().zip(correction);
    let step: Vec<f64> = corrected.map(|(f, c)| f - multiplier * c).collect();
    let promised = -dot(&gradient, &step) - multiplier * drift(&step);
    Some((step, promised))
}

/// −Σ log xᵢ, the barrier that keeps every xᵢ positive.
pub(super) fn log_barrier(x: &[f64]) -> f64 {
    -x.iter().map(|x| x.ln()).sum::<f64>()
}
