//! The paper's other domain, K = K₀ × {R} (§3.2, Corollary 1), for K₀ within the ball of radius R.
//!
//! A neuron without a bias acts on the lifted point (x, R) as σ(θ·x + θ′R), where θ′ is its last
//! coordinate. So the constant coordinate is the bias, and nothing else has to change: likelihoods
//! and quadratures take the lifted rows as they are.

use super::{Network, Points, SettingError};
use crate::compute::{Matrix, Stream, norm};

/// How far past R a point may lie, relative to R: the rounding of a vector kept in `f32`.
const RADIUS_TOLERANCE: f64 = 1e-6;

/// The domain K₀ × {R}.
///
/// ```
/// use shallow_ebm::{Energy, Matrix, Network, sec3_setting::Lifted};
///
/// let domain = Lifted::new(10.0)?;
/// let points = Matrix::from_rows(2, [[3.0, 4.0]]);
/// let network = Network::new(vec![1.0], Matrix::from_rows(2, [[1.0, 0.0]]))?.with_biases(&[5.0])?;
///
/// let lifted = domain.lift(&points)?;
/// assert_eq!(lifted.row(0), [3.0, 4.0, 10.0]);
/// assert_eq!(domain.absorb_biases(&network)?.energies(&lifted), network.energies(&points));
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lifted {
    radius: f64,
}

impl Lifted {
    /// The domain for this R, which must be positive and finite.
    pub fn new(radius: f64) -> Result<Self, SettingError> {
        if radius > 0.0 && radius.is_finite() {
            return Ok(Self { radius });
        }
        Err(SettingError::OutOfRange {
            what: "radius",
            value: radius,
            range: "positive and finite",
        })
    }

    /// √2·R, the greatest length of a point of K. It bounds |f| on the unit ball of F1, and is the
    /// radius that Lemma 4 asks for.
    pub fn reach(&self) -> f64 {
        std::f64::consts::SQRT_2 * self.radius
    }

    /// (x, R) for each row x. Fails if a row is longer than R.
    pub fn lift(&self, points: &Matrix) -> Result<Matrix, SettingError> {
        let inside = 0.0..=self.radius * (1.0 + RADIUS_TOLERANCE);
        match points
            .rows()
            .map(norm)
            .find(|length| !inside.contains(length))
        {
            None => Ok(points.with_column(self.radius)),
            Some(value) => Err(SettingError::OutOfRange {
                what: "the length of a point",
                value,
                range: "at most the radius R",
            }),
        }
    }

    /// Independent draws from τ when K₀ is the whole ball of ℝᵈ, already lifted.
    ///
    /// # Panics
    /// If `d` is 0.
    pub fn uniform(&self, count: usize, d: usize, stream: &mut Stream) -> Matrix {
        // Dropping two coordinates of a uniform point on a sphere leaves a uniform point in a ball.
        let sphere = Points::uniform(count, d + 2, stream);
        let mut ball = Matrix::from_rows(d, sphere.rows().map(|x| &x[..d]));
        ball.scale_rows(std::iter::repeat(self.radius));
        ball.with_column(self.radius)
    }

    /// The network without biases that equals `network` on the lifted points: (θ, b) becomes
    /// (θ, b/R). Fails only if that quotient overflows.
    pub fn absorb_biases(&self, network: &Network) -> Result<Network, SettingError> {
        let neurons = network.directions().zip(network.biases());
        let rows = neurons.map(|(theta, bias)| [theta, &[bias / self.radius]].concat());
        let directions = Matrix::from_rows(network.dimension() + 1, rows);
        Network::new(network.weights().to_vec(), directions)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_radius_and_a_point_outside_the_ball_are_refused() {
        for radius in [0.0, -1.0, f64::INFINITY, f64::NAN] {
            assert!(Lifted::new(radius).is_err(), "R = {radius}");
        }
        let lift = |x| {
            Lifted::new(5.0)
                .unwrap()
                .lift(&Matrix::from_rows(2, [[x, 4.0]]))
        };
        assert!(lift(3.0).is_ok() && lift(3.01).is_err() && lift(f64::NAN).is_err());
    }
}
