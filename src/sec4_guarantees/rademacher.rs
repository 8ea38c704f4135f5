//! The Rademacher complexity of the unit ball of F1 (Lemma 4): how well it can fit random signs,
//!
//! ℛₙ = 𝔼 sup_f (1/n) Σᵢ εᵢ f(xᵢ) = 𝔼 sup_{|θ|=1} |(1/n) Σᵢ εᵢ σ(θ·xᵢ)|.
//!
//! The supremum sits at one signed neuron, an extreme point of the ball. As a function of θ, the
//! sum is itself a network, with the points for its directions and the signs for its weights.

use crate::compute::{Matrix, Stream, dot};
use crate::sec3_setting::{Energy, Network, Points, SettingError};

/// Starting directions. Half of them climb, and half descend.
const STARTS: usize = 64;
const MOVES: i32 = 50;
/// Moves shrink by this factor, from 1 to 0.002: the top is often a kink, where no fixed step rests.
const SHRINK: f64 = 0.88;

/// Lemma 4 as printed: ℛₙ ≤ R/√n for points no longer than R = `radius`, whatever their dimension.
///
/// The usual contraction argument proves 3/2 times this. No points are known that exceed it.
pub fn lemma_4(samples: usize, radius: f64) -> f64 {
    radius / (samples as f64).sqrt()
}

/// sup_{|θ|=1} |(1/n) Σᵢ εᵢ σ(θ·xᵢ)|, from below: it is not concave, and this is a local search.
///
/// # Errors
/// If there is no point, there is not one sign for each, a value is not finite, or the points have
/// fewer than two coordinates.
pub fn largest_correlation(
    points: &Matrix,
    signs: &[f64],
    stream: &mut Stream,
) -> Result<f64, SettingError> {
    let correlation = Network::new(signs.to_vec(), points.clone())?;
    let mut neurons = Points::uniform(STARTS, points.width(), stream);
    let mut largest = 0.0f64;
    for step in 0..MOVES {
        let mut gradients = correlation.gradients(&neurons);
        // The correlation is homogeneous in θ, so its gradient also gives its value.
        let values = neurons
            .rows()
            .zip(gradients.rows())
            .map(|(theta, g)| dot(theta, g).abs());
        largest = values.fold(largest, f64::max);
        gradients.scale_rows([1.0, -1.0].into_iter().cycle());
        neurons.move_along(gradients, SHRINK.powi(step));
    }
    Ok(largest)
}

/// One draw of [`largest_correlation`] with random signs. The mean of many is ℛₙ at these points.
///
/// ```
/// use shallow_ebm::sec4_guarantees::{lemma_4, rademacher_draw};
/// use shallow_ebm::{Points, Stream};
///
/// let mut stream = Stream::new(1);
/// let points = Points::uniform(100, 15, &mut stream);
/// let draws = (0..20).map(|_| rademacher_draw(&points, &mut stream));
/// let complexity = draws.sum::<Result<f64, _>>()? / 20.0;
/// assert!(complexity < lemma_4(100, 1.0));
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
///
/// # Errors
/// As for [`largest_correlation`].
pub fn rademacher_draw(points: &Matrix, stream: &mut Stream) -> Result<f64, SettingError> {
    let signs: Vec<f64> = points
        .rows()
        .map(|_| [1.0, -1.0][stream.below(2)])
        .collect();
    largest_correlation(points, &signs, stream)
}
