//! Climbing a function on the sphere, from many starts at once.
//!
//! Each climber moves along its *unit* tangent gradient. The functions here have kinks, at which the
//! size of the gradient says nothing about the distance to the top, so [`Steps`] sets the lengths.
//! The functions are not concave either, so the best value found is only a lower bound.

use super::sphere::Points;
use crate::compute::{Matrix, dot};

/// The lengths of a climb's moves. A length is the tangent of the angle moved.
#[derive(Clone, Copy)]
pub(crate) enum Steps<'a> {
    /// One move of each length, taken even if it loses height. Such moves slide along a kink, where
    /// careful ones stall. The paper climbs in this way, and its figures depend on it.
    Fixed(&'a [f64]),
    /// `count` tries. Each climber has a length of its own, from `first`, which grows after a gain.
    /// A try that would lose is not taken and shortens it, so a climber never leaves its hill.
    Adaptive { first: f64, count: usize },
}

/// Climbs from each of `points`, which are left where they end. Returns the best place that each
/// has been, and the value there.
///
/// `survey` gives a value and a direction of ascent in ℝᴰ at each point. `merit` turns a value into
/// the height that is compared: it may negate it, or drop its sign.
pub(crate) fn climb(
    points: &mut Points,
    steps: Steps,
    merit: impl Fn(f64) -> f64,
    mut survey: impl FnMut(&Points) -> (Vec<f64>, Matrix),
) -> (Points, Vec<f64>) {
    let (count, first) = match steps {
        Steps::Fixed(lengths) => (lengths.len(), 0.0),
        Steps::Adaptive { first, count } => (count, first),
    };
    let (mut values, mut uphill) = survey(points);
    let (mut best, mut lengths) = (points.clone().into_matrix(), vec![first; points.len()]);
    for step in 0..count * points.len().min(1) {
        if let Steps::Fixed(fixed) = steps {
            lengths.fill(fixed[step]);
        }
        points.move_each(uphill.clone(), lengths.iter().copied());
        let (found, slopes) = survey(points);
        for (i, found) in found.into_iter().enumerate() {
            if merit(found) > merit(values[i]) {
                best.row_mut(i).copy_from_slice(points.row(i));
                uphill.row_mut(i).copy_from_slice(slopes.row(i));
                (values[i], lengths[i]) = (found, (1.6 * lengths[i]).min(1.0));
            } else {
                lengths[i] *= 0.3;
            }
        }
        match steps {
            Steps::Fixed(_) => uphill = slopes,
            Steps::Adaptive { .. } => *points = Points::from_unit_rows(best.clone()),
        }
    }
    (Points::from_unit_rows(best), values)
}

/// The suprema of `count` linear functionals over the unit ball of F1.
///
/// Such a supremum is reached at one signed neuron. So it is the largest |S(θ)| over unit θ, where
/// S(θ) is the functional's value at σ(θ·x). Row r of `neurons` belongs to functional r mod `count`.
/// Half of each one's rows move up S and half down, by each length in `moves`.
///
/// `gradients` gives ∇S in ℝᴰ at each row. S is 1-homogeneous, so that also gives S = θ·∇S.
/// Returns each functional's best θ, and S there with its sign.
pub(crate) fn best_neurons(
    neurons: &mut Points,
    count: usize,
    moves: &[f64],
    mut gradients: impl FnMut(&Points) -> Matrix,
) -> (Matrix, Vec<f64>) {
    // A NaN counts as the largest, so that it is not lost.
    let size = |s: f64| if s.is_nan() { f64::INFINITY } else { s.abs() };
    let (best, values) = climb(neurons, Steps::Fixed(moves), size, |neurons| {
        let mut slopes = gradients(neurons);
        let pairs = neurons.rows().zip(slopes.rows());
        let values = pairs.map(|(theta, slope)| dot(theta, slope)).collect();
        slopes.scale_rows((0..).map(|row: usize| [1.0, -1.0][row / count % 2]));
        (values, slopes)
    });
    let (mut directions, mut suprema) = (Matrix::zeros(count, best.width()), vec![0.0; count]);
    for ((theta, value), i) in best.rows().zip(values).zip((0..count).cycle()) {
        if size(value) > size(suprema[i]) {
            suprema[i] = value;
            directions.row_mut(i).copy_from_slice(theta);
        }
    }
    (directions, suprema)
}
