//! L-BFGS, with a preconditioner and a line search that copes with kinks.
//!
//! The search brackets a step that meets the weak Wolfe conditions. The strong ones ask for a
//! small slope, which a piecewise smooth function need not have anywhere.

use std::collections::VecDeque;

use crate::compute::{add_scaled, dot};

/// Pairs of a move and its change of gradient that are kept. They cost little beside a pass over the data.
const MEMORY: usize = 30;
const SUFFICIENT_DECREASE: f64 = 1e-4;
const CURVATURE: f64 = 0.9;
const MOST_TRIALS: usize = 12;

type Preconditioner<'a> = dyn Fn(&[f64]) -> Vec<f64> + 'a;

/// When to stop. A gradient need not vanish at a kink, so it is the gain that is watched.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lbfgs {
    /// The most iterations.
    pub iterations: usize,
    /// It has converged once this many iterations in a row have gained less than `tolerance` together.
    pub window: usize,
    pub tolerance: f64,
}

/// Where a descent ended.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Descent {
    pub value: f64,
    pub iterations: usize,
    /// False if it ran out of iterations, or the start had no finite value.
    pub converged: bool,
}

impl Lbfgs {
    /// Goes on until a `window` of iterations gains less than `tolerance`, for at most 500.
    pub const fn until(tolerance: f64, window: usize) -> Self {
        Self {
            iterations: 500,
            window,
            tolerance,
        }
    }

    /// The same with another limit.
    pub const fn at_most(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// Moves `x` downhill. `objective` returns the value and writes the gradient; it may return ∞.
    /// `scales` are rough inverses of the curvature in each coordinate.
    pub fn minimise(
        &self,
        x: &mut [f64],
        scales: &[f64],
        objective: impl FnMut(&[f64], &mut [f64]) -> f64,
    ) -> Descent {
        let scaled = |y: &[f64]| y.iter().zip(scales).map(|(y, scale)| y * scale).collect();
        self.minimise_with(x, &scaled, objective)
    }

    /// [`minimise`](Self::minimise), where `precondition` multiplies by a rough inverse of the Hessian.
    pub fn minimise_with(
        &self,
        x: &mut [f64],
        precondition: &Preconditioner,
        mut objective: impl FnMut(&[f64], &mut [f64]) -> f64,
    ) -> Descent {
        let mut gradient = vec![0.0; x.len()];
        let mut values = vec![objective(x, &mut gradient)];
        let mut pairs = VecDeque::new();
        let converged = loop {
            let (done, value) = (values.len() - 1, values[values.len() - 1]);
            if done >= self.window && values[done - self.window] - value < self.tolerance {
                break true;
            }
            if done == self.iterations || !value.is_finite() {
                break false;
            }
            let direction = direction(&gradient, precondition, &pairs);
            let slope = dot(&gradient, &direction);
            // The quadratic model promises −slope/2. Below this, a search would see only rounding.
            if -slope < self.tolerance / (5 * self.window) as f64 {
                break true;
            }
            let found = line_search(x, &direction, value, slope, &mut objective);
            let Some((end, end_gradient, end_value)) = found else {
                if pairs.is_empty() {
                    break true;
                }
                pairs.clear();
                continue;
            };
            let (mut moved, mut change) = (end.clone(), end_gradient.clone());
            add_scaled(&mut moved, -1.0, x);
            add_scaled(&mut change, -1.0, &gradient);
            if dot(&moved, &change) > 0.0 {
                pairs.truncate(MEMORY - 1);
                pairs.push_front((moved, change));
            }
            x.copy_from_slice(&end);
            gradient = end_gradient;
            values.push(end_value);
        };
        Descent {
            value: values[values.len() - 1],
            iterations: values.len() - 1,
            converged,
        }
    }
}

/// The latest moves, each with the change in the gradient that it made.
type Pairs = VecDeque<(Vec<f64>, Vec<f64>)>;

/// −H⁻¹·gradient by the two-loop recursion, over pairs from the newest to the oldest.
fn direction(gradient: &[f64], precondition: &Preconditioner, pairs: &Pairs) -> Vec<f64> {
    let mut direction: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
    let mut shares = Vec::with_capacity(pairs.len());
    for (s, y) in pairs {
        let curvature = dot(s, y);
        let share = dot(s, &direction) / curvature;
        add_scaled(&mut direction, -share, y);
        shares.push((share, curvature));
    }
    let newest = pairs.front();
    let size = newest.map_or(1.0, |(s, y)| dot(s, y) / dot(y, &precondition(y)));
    direction = precondition(&direction).iter().map(|d| size * d).collect();
    for ((s, y), (share, curvature)) in pairs.iter().zip(shares).rev() {
        let correction = share - dot(y, &direction) / curvature;
        add_scaled(&mut direction, correction, s);
    }
    direction
}

/// A point, with the gradient and the value there.
type Trial = (Vec<f64>, Vec<f64>, f64);

/// A lower point along `direction`, or `None` if a kink or rounding hides any.
fn line_search(
    start: &[f64],
    direction: &[f64],
    value: f64,
    slope: f64,
    objective: &mut impl FnMut(&[f64], &mut [f64]) -> f64,
) -> Option<Trial> {
    let (mut low, mut step, mut high) = (0.0, 1.0, f64::INFINITY);
    let mut best = None;
    for _ in 0..MOST_TRIALS {
        let (mut x, mut gradient) = (start.to_vec(), vec![0.0; start.len()]);
        add_scaled(&mut x, step, direction);
        let found = objective(&x, &mut gradient);
        if found <= value + SUFFICIENT_DECREASE * step * slope {
            let flattened = dot(&gradient, direction) >= CURVATURE * slope;
            best = Some((x, gradient, found));
            if flattened {
                break;
            }
            low = step;
        } else {
            high = step;
        }
        step = if high.is_infinite() {
            4.0 * step
        } else if low > 0.0 {
            (low + high) / 2.0
        } else {
            // The minimum of the parabola through what is known, which NaN leaves at a tenth.
            let share = -slope * step / (2.0 * (found - value - slope * step));
            step * if share > 0.1 { share.min(0.5) } else { 0.1 }
        };
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::near;

    /// The steps that a search tries along a function of one variable, and the one that it takes.
    fn tried(f: impl Fn(f64) -> (f64, f64)) -> (Vec<f64>, Option<f64>) {
        let (mut steps, (value, slope)) = (Vec::new(), f(0.0));
        let end = line_search(&[0.0], &[1.0], value, slope, &mut |x, gradient| {
            steps.push((1e6 * x[0]).round() / 1e6);
            gradient[0] = f(x[0]).1;
            f(x[0]).0
        });
        (steps, end.map(|(x, ..)| x[0]))
    }

    #[test]
    fn the_line_search_lengthens_interpolates_and_bisects_to_a_wolfe_point() {
        let parabola = |best: f64| tried(|t| (5.0 + (t - best).powi(2), 2.0 * (t - best))).0;
        assert_eq!(parabola(1.5), [1.0]);
        assert_eq!(parabola(100.0), [1.0, 4.0, 16.0]);
        assert_eq!(parabola(0.3), [1.0, 0.3]);
        assert_eq!(parabola(0.002), [1.0, 0.1, 0.01, 0.002]);
        // A gain of a hundred-thousandth of what the slope promises is too little.
        assert_eq!(parabola(0.500_005), [1.0, 0.5]);
        let kink = |t: f64| {
            if t < 2.0 {
                (-t, -1.0)
            } else {
                (9.0 * t - 20.0, 9.0)
            }
        };
        assert_eq!(tried(kink), (vec![1.0, 4.0, 2.5, 1.75, 2.125], Some(2.125)));
        let cliff = |t: f64| {
            (
                if t > 0.5 { f64::NAN } else { (t - 0.2).powi(2) },
                2.0 * t - 0.4,
            )
        };
        assert_eq!(tried(cliff).0, [1.0, 0.1]);
        assert_eq!(tried(|t| (t, -1.0)).1, None);
    }

    #[test]
    fn the_direction_is_that_of_the_dense_bfgs_update() {
        let pairs = [
            ([1.0, 0.5, -0.2], [2.0, 0.1, 0.3]),
            ([0.3, -1.0, 0.4], [0.2, -3.0, 1.0]),
        ];
        let (scales, gradient) = ([0.5, 2.0, 3.0], [0.7, -0.2, 1.1]);
        let scaled = |y: &[f64]| Vec::from_iter((0..3).map(|i| scales[i] * y[i]));
        let (s, y) = pairs[0];
        let size = dot(&s, &y) / dot(&y, &scaled(&y));
        let mut h = [0, 1, 2].map(|i| [0, 1, 2].map(|j| f64::from(i == j) * size * scales[i]));
        for (s, y) in pairs.iter().rev() {
            let (hy, sy) = (h.map(|row| dot(&row, y)), dot(s, y));
            let change = |i: usize, j: usize| {
                (1.0 + dot(y, &hy) / sy) * s[i] * s[j] - hy[i] * s[j] - s[i] * hy[j]
            };
            h = [0, 1, 2].map(|i| [0, 1, 2].map(|j| h[i][j] + change(i, j) / sy));
        }
        let found = direction(
            &gradient,
            &scaled,
            &pairs.map(|(s, y)| (s.into(), y.into())).into(),
        );
        (0..3).for_each(|i| near(found[i], -dot(&h[i], &gradient), 1e-12));
    }

    #[test]
    fn a_descent_crosses_rosenbrocks_valley_and_says_why_it_ended() {
        let solve = |start: [f64; 2], iterations, tolerance| {
            let (mut x, window) = (start, 3);
            let descent = Lbfgs {
                iterations,
                window,
                tolerance,
            }
            .minimise(&mut x, &[1.0; 2], |x, slope| {
                let (a, b) = (1.0 - x[0], x[1] - x[0] * x[0]);
                slope.copy_from_slice(&[-2.0 * a - 400.0 * x[0] * b, 200.0 * b]);
                a * a + 100.0 * b * b
            });
            (descent, x)
        };
        // The textbook count from this start is about 35.
        let (descent, x) = solve([-1.2, 1.0], 45, 1e-14);
        assert!(descent.converged && descent.value < 1e-13, "{descent:?}");
        x.into_iter().for_each(|x| near(x, 1.0, 1e-6));
        let ending = |(descent, _): (Descent, _)| (descent.iterations, descent.converged);
        assert_eq!(ending(solve([-1.2, 1.0], 5, 1e-14)), (5, false));
        assert_eq!(ending(solve([f64::NAN, 1.0], 5, 1e-14)), (0, false));
        assert_eq!(ending(solve([1.0, 1.0], 5, 1e-14)), (0, true));
    }

    #[test]
    fn a_descent_ends_once_a_window_or_the_next_step_gains_too_little() {
        let ending = |gain: f64, slope: f64| {
            let lbfgs = Lbfgs {
                iterations: 9,
                window: 4,
                tolerance: 1.0,
            };
            let (mut value, mut sign) = (0.0, 1.0);
            let descent = lbfgs.minimise(&mut [0.0], &[1.0], |_, gradient| {
                (value, sign) = (value - gain, -sign);
                gradient[0] = sign * slope;
                value
            });
            (descent.iterations, descent.converged)
        };
        assert_eq!(
            [ending(0.26, 30.0), ending(0.24, 30.0)],
            [(9, false), (4, true)]
        );
        // The first step promises the square of the slope, and a fifth of a step's share is too little.
        assert_eq!(
            [ending(1.0, 0.22), ending(1.0, 0.23)],
            [(0, true), (1, true)]
        );
        assert_eq!(ending(-1.0, 30.0), (0, true));
    }
}
