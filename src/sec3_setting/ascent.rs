//! The supremum of a linear functional over the unit ball of F1.
//!
//! It is reached at one signed neuron, so it is the largest |S(θ)| over unit θ, where S(θ) is the
//! functional's value at σ(θ·x). S is not concave, so this search gives a lower bound.

use super::Points;
use crate::compute::{Matrix, dot};

/// Climbs `count` functionals at once: row r of `neurons` belongs to number r mod `count`. Of each
/// one's neurons, half move up S and half down, once for each length in `moves`. They stay where they end.
///
/// Returns, for each functional, the direction of the largest |S| on the way, and S there with its sign.
/// `gradients` gives ∇S in ℝᴰ at each row. S is 1-homogeneous, so that also gives S = θ·∇S.
/// A NaN counts as the largest, so that it is not lost.
pub(crate) fn ascend_signed(
    neurons: &mut Points,
    count: usize,
    moves: impl IntoIterator<Item = f64>,
    mut gradients: impl FnMut(&Points) -> Matrix,
) -> (Matrix, Vec<f64>) {
    let (mut directions, mut values) = (
        Matrix::zeros(count, neurons.dimension()),
        vec![0.0f64; count],
    );
    for length in moves.into_iter().map(Some).chain([None]) {
        let mut slopes = gradients(neurons);
        for ((theta, slope), i) in neurons.rows().zip(slopes.rows()).zip((0..count).cycle()) {
            let value = dot(theta, slope);
            if value.abs() > values[i].abs() || value.is_nan() {
                values[i] = value;
                directions.row_mut(i).copy_from_slice(theta);
            }
        }
        if let Some(length) = length {
            let signs = [1.0, -1.0].into_iter().cycle();
            slopes.scale_rows(signs.flat_map(|sign| std::iter::repeat_n(sign, count)));
            neurons.move_along(slopes, length);
        }
    }
    (directions, values)
}
