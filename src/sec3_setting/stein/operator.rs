//! The Stein operator on 𝕊ᵈ (Lemma 5).

use crate::compute::{Matrix, add_scaled};
use crate::sec3_setting::{Energy, Points};

/// The drift a(x) = s(x) − d·x at each point.
///
/// The term d·x is the sphere's mean curvature, left over from integrating by parts. Its d is
/// the dimension of the sphere, one less than the number of coordinates.
pub fn stein_drift(energy: &dyn Energy, points: &Points) -> Matrix {
    drift_of_scores(energy.scores(points), points)
}

/// [`stein_drift`], given the gradient in ℝᴰ of the energy at each point.
pub(crate) fn drift_of_gradients(mut gradients: Matrix, points: &Points) -> Matrix {
    points.project_on_tangents(&mut gradients);
    gradients.scale(-1.0);
    drift_of_scores(gradients, points)
}

fn drift_of_scores(mut scores: Matrix, points: &Points) -> Matrix {
    let d = (points.dimension() - 1) as f64;
    add_scaled(scores.values_mut(), -d, points.values());
    scores
}

/// a(x) h(x) + ∇h(x) at each point, for a scalar test function h: one column of 𝒜_ν.
///
/// The trace in equation (2) is the sum over i of coordinate i of the column for hᵢ.
///
/// ```
/// use shallow_ebm::{Matrix, Network, Points, sec3_setting::stein_operator};
///
/// let uniform = Network::new(vec![0.0], Matrix::from_rows(3, [[1.0, 0.0, 0.0]]))?;
/// let h = Network::new(vec![1.0], Matrix::from_rows(3, [[0.6, 0.0, 0.8]]))?;
/// let points = Points::fibonacci(50_000);
/// let total: f64 = stein_operator(&uniform, &h, &points).rows().map(|column| column[0]).sum();
/// assert!((total / 50_000.0).abs() < 1e-3);
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
pub fn stein_operator(energy: &dyn Energy, h: &dyn Energy, points: &Points) -> Matrix {
    let mut columns = stein_drift(energy, points);
    columns.scale_rows(h.energies(points));
    // The Riemannian gradient of h is minus its "score".
    add_scaled(columns.values_mut(), -1.0, h.scores(points).values());
    columns
}
