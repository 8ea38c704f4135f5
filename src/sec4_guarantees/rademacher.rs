//! Why F1 does not overfit in high dimension: its Rademacher complexity (Lemma 4).
//!
//! Give each point a random sign εᵢ = ±1, and ask how well a class can correlate with this noise. A
//! class that cannot do so cannot be misled by a sample either: the largest gap between a sample mean
//! and a true mean is on average at most 2ℛₙ. For the unit ball of F1,
//!
//! > ℛₙ = 𝔼 sup_f (1/n) Σᵢ εᵢ f(xᵢ) = 𝔼 sup_{|θ|=1} |(1/n) Σᵢ εᵢ σ(θ·xᵢ)|.
//!
//! The supremum sits at one signed neuron, an extreme point of the ball, so a wide network is no more
//! complex than one neuron. The ReLU is 1-Lipschitz, so a neuron is no more complex than a linear
//! function θ·x, up to a constant. The best of those gains |Σᵢ εᵢ xᵢ|/n, which is about 1/√n for unit
//! vectors in any dimension.
//!
//! [`rademacher_draw`] measures ℛₙ. As a function of θ, the sum is itself a network, with the points
//! for its directions and the signs for its weights.

use crate::compute::{Matrix, Stream};
use crate::sec3_setting::climb::best_neurons;
use crate::sec3_setting::{Checked, Energy, Network, Points};

/// Starting directions. Half of them climb, and half descend.
const STARTS: usize = 64;
const MOVES: i32 = 49;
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
pub fn largest_correlation(points: &Matrix, signs: &[f64], stream: &mut Stream) -> Checked<f64> {
    let correlation = Network::new(signs.to_vec(), points.clone())?;
    let mut neurons = Points::uniform(STARTS, points.width(), stream);
    let moves = Vec::from_iter((0..MOVES).map(|step| SHRINK.powi(step)));
    let (_, found) = best_neurons(&mut neurons, 1, &moves, |at| correlation.gradients(at));
    Ok(found[0].abs())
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
pub fn rademacher_draw(points: &Matrix, stream: &mut Stream) -> Checked<f64> {
    let signs = Vec::from_iter(points.rows().map(|_| [1.0, -1.0][stream.below(2)]));
    largest_correlation(points, &signs, stream)
}
