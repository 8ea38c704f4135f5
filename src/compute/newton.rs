//! Newton's method, for every smooth minimisation in the crate.
//!
//! Near a point, an objective with gradient g and Hessian H is close to a quadratic. Newton's step
//! goes to the bottom of that quadratic:
//!
//! > s = −H⁻¹g.
//!
//! The *decrement* −g·s is twice the fall that the quadratic promises, so it also tells how much is
//! left to gain. Far from the minimum the promise may be false, and there are two remedies. *Halving*
//! shortens the step. *Damping* multiplies the diagonal of H by 1 + μ, which shortens the step, turns it
//! downhill, and mends an H that is not quite positive definite (Levenberg and Marquardt).

use super::dense::Cholesky;
use super::matrix::{Matrix, dot};

/// The dampings that one step may try, each eight times the last.
const DAMPINGS: usize = 6;
/// The damping that is tried when none at all has failed. It only makes up for rounding.
const SLIGHT: f64 = 1e-13;

/// An objective to [`minimise`].
pub(crate) trait Problem {
    /// The unknowns, with anything that is worth computing only once for them.
    type Point;

    /// The damping of the first step. It falls after a success, to as little as 10⁻⁵ of this.
    const DAMPING: f64 = 0.0;
    /// A step is taken if it gains this share of what its slope promises (Armijo's rule).
    const ENOUGH: f64 = 0.1;
    /// How often a step is halved before more damping is tried.
    const HALVINGS: i32 = 50;
    /// The rounding error of a value, as a share of it or of 1. A rise this small is no failure.
    const ROUNDING: f64 = 16.0 * f64::EPSILON;

    /// The objective. Outside its domain it is infinite or NaN.
    fn value(&self, at: &Self::Point) -> f64;

    /// The gradient, and the Hessian or an estimate of it.
    fn derivatives(&mut self, at: &Self::Point) -> (Vec<f64>, Matrix);

    /// The point `length` times `step` away.
    fn moved(&mut self, from: &Self::Point, length: f64, step: &[f64]) -> Self::Point;

    /// Whether to stop, given the decrement of the step that led here. At the start that is infinite.
    fn is_solved(&self, at: &Self::Point, decrement: f64) -> bool;

    /// The step and its decrement, or `None` if the damped Hessian is not positive definite. A
    /// problem with constraints gives the best step that keeps them.
    fn step(&self, _from: &Self::Point, model: &Quadratic) -> Option<(Vec<f64>, f64)> {
        let mut step = model.factored()?.solve(&model.gradient);
        step.iter_mut().for_each(|s| *s = -*s);
        Some(model.with_decrement(step))
    }
}

/// What Newton's method knows of the objective near a point.
pub(crate) struct Quadratic {
    pub gradient: Vec<f64>,
    pub hessian: Matrix,
    /// μ, which is not yet in `hessian`.
    pub damping: f64,
}

impl Quadratic {
    /// The damped Hessian, factored.
    pub fn factored(&self) -> Option<Cholesky> {
        Cholesky::new(&self.hessian, |entry| entry * (1.0 + self.damping))
    }

    /// `step`, and its decrement.
    pub fn with_decrement(&self, step: Vec<f64>) -> (Vec<f64>, f64) {
        let decrement = -dot(&self.gradient, &step);
        (step, decrement)
    }
}

/// Moves `x` towards the minimum. Returns the steps that it took, and whether it got there.
pub(crate) fn minimise<P: Problem>(
    problem: &mut P,
    x: &mut P::Point,
    most: usize,
) -> (usize, bool) {
    let (mut damping, mut decrement, mut steps) = (P::DAMPING, f64::INFINITY, 0);
    while !problem.is_solved(x, decrement) {
        let found = (steps < most).then(|| improved(problem, x, damping));
        let Some(Some(found)) = found else {
            return (steps, false);
        };
        (*x, decrement, damping) = found;
        (damping, steps) = ((damping / 4.0).max(1e-5 * P::DAMPING), steps + 1);
    }
    (steps, true)
}

/// The point reached, the decrement of the step to it, and the damping that it took.
type Stepped<P> = (<P as Problem>::Point, f64, f64);

/// The first trial that gains enough, with the decrement and the damping of its step.
fn improved<P: Problem>(problem: &mut P, x: &P::Point, damping: f64) -> Option<Stepped<P>> {
    let ((gradient, hessian), here) = (problem.derivatives(x), problem.value(x));
    let ceiling = here + P::ROUNDING * here.abs().max(1.0);
    let mut model = Quadratic {
        gradient,
        hessian,
        damping,
    };
    for _ in 0..DAMPINGS {
        if let Some((step, decrement)) = problem.step(x, &model) {
            for length in (0..=P::HALVINGS).map(|halvings| 0.5f64.powi(halvings)) {
                let trial = problem.moved(x, length, &step);
                if problem.value(&trial) <= ceiling - P::ENOUGH * length * decrement {
                    return Some((trial, decrement, model.damping));
                }
            }
        }
        model.damping = (8.0 * model.damping).max(SLIGHT);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// √(1 + (x + y)²), whose Hessian is singular. Whole Newton steps diverge from |x + y| > 1.
    struct Trough<const HALVED: bool>;

    impl<const HALVED: bool> Problem for Trough<HALVED> {
        type Point = [f64; 2];
        const DAMPING: f64 = if HALVED { 0.0 } else { 0.1 };
        const HALVINGS: i32 = if HALVED { 50 } else { 0 };

        fn value(&self, [x, y]: &[f64; 2]) -> f64 {
            (x + y).hypot(1.0)
        }
        fn derivatives(&mut self, at: &[f64; 2]) -> (Vec<f64>, Matrix) {
            let value = self.value(at);
            let hessian = Matrix::new(2, vec![value.powi(-3); 4]);
            (vec![(at[0] + at[1]) / value; 2], hessian)
        }
        fn moved(&mut self, from: &[f64; 2], length: f64, step: &[f64]) -> [f64; 2] {
            [0, 1].map(|i| from[i] + length * step[i])
        }
        fn is_solved(&self, _: &[f64; 2], decrement: f64) -> bool {
            decrement < 1e-14
        }
    }

    #[test]
    fn halving_and_damping_each_reach_a_minimum_that_whole_steps_miss() {
        let (mut halved, mut damped) = ([3.0, 4.0], [3.0, 4.0]);
        assert!(minimise(&mut Trough::<true>, &mut halved, 30).1);
        assert!(minimise(&mut Trough::<false>, &mut damped, 30).1);
        assert!([halved, damped].iter().all(|[x, y]| (x + y).abs() < 1e-7));
    }

    #[test]
    fn running_out_of_steps_and_a_nan_are_not_solutions() {
        let solve = |mut x| minimise(&mut Trough::<true>, &mut x, 1);
        assert_eq!(solve([3.0, 4.0]), (1, false));
        assert_eq!(solve([f64::NAN, 0.0]), (0, false));
    }
}
