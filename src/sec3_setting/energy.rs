//! Energies f, and the score s = ∇ log(dν/dτ) = −Pₓ∇f of their Gibbs measures (§3.1).

use super::Points;
use crate::compute::Matrix;

/// A function on the sphere with a gradient almost everywhere.
///
/// Gibbs measures, samplers and metrics ask no more than this, so a target need not be a network.
///
/// ```
/// use shallow_ebm::{Energy, Matrix, Points};
///
/// /// f(x) = −3x₁, whose Gibbs measure is a von Mises–Fisher law.
/// struct Tilt;
///
/// impl Energy for Tilt {
///     fn dimension(&self) -> usize {
///         2
///     }
///     fn energies(&self, points: &Matrix) -> Vec<f64> {
///         points.rows().map(|x| -3.0 * x[0]).collect()
///     }
///     fn gradients(&self, points: &Matrix) -> Matrix {
///         Matrix::from_rows(2, points.rows().map(|_| [-3.0, 0.0]))
///     }
/// }
///
/// // At the mode the score vanishes: all of the gradient is radial.
/// assert_eq!(Tilt.scores(&Points::on_circle([0.0])).row(0), [0.0, 0.0]);
/// ```
pub trait Energy: Sync {
    /// D, the number of coordinates of a point.
    fn dimension(&self) -> usize;

    /// f at each row.
    fn energies(&self, points: &Matrix) -> Vec<f64>;

    /// The gradient in ℝᴰ at each row. Any extension of f off the sphere will do.
    fn gradients(&self, points: &Matrix) -> Matrix;

    /// Points near which f may have a well too narrow for random starts to find. Samplers look there.
    fn suspected_wells(&self) -> Option<Points> {
        None
    }

    /// The score s(x) = −Pₓ∇f(x) at each point.
    fn scores(&self, points: &Points) -> Matrix {
        let mut scores = self.gradients(points);
        points.project_on_tangents(&mut scores);
        scores.values_mut().iter_mut().for_each(|s| *s = -*s);
        scores
    }
}
