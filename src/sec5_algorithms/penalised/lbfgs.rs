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
            let Some(end) = line_search(x, &direction, value, slope, &mut objective) else {
                if pairs.is_empty() {
                    break true;
                }
                pairs.clear();
                continue;
            };
            let (mut moved, mut change) = (end.x.clone(), end.gradient.clone());
            add_scaled(&mut moved, -1.0, x);
            add_scaled(&mut change, -1.0, &gradient);
            if dot(&moved, &change) > 0.0 {
                pairs.truncate(MEMORY - 1);
                pairs.push_front((moved, change));
            }
            x.copy_from_slice(&end.x);
            gradient = end.gradient;
            values.push(end.value);
        };
        Descent {
            value: values[values.len() - 1],
            iterations: values.len() - 1,
            converged,
        }
    }
}

/// −H⁻¹·gradient by the two-loop recursion, over pairs from the newest to the oldest.
fn direction(
    gradient: &[f64],
    precondition: &Preconditioner,
    pairs: &VecDeque<(Vec<f64>, Vec<f64>)>,
) -> Vec<f64> {
    let mut direction: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
    let mut shares = Vec::with_capacity(pairs.len());
    for (s, y) in pairs {
        let curvature = dot(s, y);
        let share = dot(s, &direction) / curvature;
        add_scaled(&mut direction, -share, y);
        shares.push((share, curvature));
    }
    let size = pairs
        .front()
        .map_or(1.0, |(s, y)| dot(s, y) / dot(y, &precondition(y)));
    direction = precondition(&direction).iter().map(|d| size * d).collect();
    for ((s, y), (share, curvature)) in pairs.iter().zip(shares).rev() {
        let correction = share - dot(y, &direction) / curvature;
        add_scaled(&mut direction, correction, s);
    }
    direction
}

struct Trial {
    x: Vec<f64>,
    gradient: Vec<f64>,
    value: f64,
}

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
            best = Some(Trial {
                x,
                gradient,
                value: found,
            });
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
