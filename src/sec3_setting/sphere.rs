//! The domain: the unit sphere 𝕊ᵈ ⊂ ℝᴰ, with D = d + 1 (§3).
//!
//! Data and neurons both live on it. Its uniform probability measure τ is the law of a Gaussian
//! vector divided by its length. Every density in this crate is taken against τ, so the uniform law
//! has density 1. Subtract [`log_surface_area`] to turn a log-density into one per unit of area.
//!
//! A function on the sphere can only change along it. So its *Riemannian gradient*, the paper's ∇, is
//! the gradient of any extension to ℝᴰ with the radial part removed:
//!
//! > ∇f(x) = Pₓ ∂f(x),  Pₓ = I − xxᵀ.
//!
//! In high dimension two random directions are nearly orthogonal: 𝔼 (θ·x)² = 1/D. A random neuron
//! therefore sees almost nothing of any one direction, which is the root of the gap between
//! [F1 and F2](super::norms).
//!
//! ```
//! use shallow_ebm::{Points, Stream};
//!
//! let points = Points::uniform(2000, 50, &mut Stream::new(1));
//! let mean_square = points.rows().map(|x| x[0] * x[0]).sum::<f64>() / 2000.0;
//! assert!((50.0 * mean_square - 1.0).abs() < 0.15);
//! ```

use std::f64::consts::{GOLDEN_RATIO, LN_2, PI, TAU};
use std::ops::Deref;

use statrs::function::gamma::ln_gamma;

use super::SettingError;
use crate::compute::{Matrix, Stream, add_scaled, norm, normalize, take_out};

/// How far from 1 the length of a point may be: the rounding of a vector kept in `f32`.
const UNIT_TOLERANCE: f64 = 1e-6;

/// Unit vectors of ℝᴰ, D ≥ 2. They read as a [`Matrix`] with one point in each row.
///
/// ```
/// use shallow_ebm::{Matrix, Points};
///
/// let points = Points::new(Matrix::from_rows(2, [[1.0, 0.0], [0.6, 0.8]]))?;
/// assert_eq!((points.len(), points.dimension()), (2, 2));
/// assert!(Points::new(Matrix::from_rows(2, [[3.0, 4.0]])).is_err());
/// # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Points(Matrix);

impl Points {
    /// Takes rows whose length is within 10⁻⁶ of 1, and makes it 1.
    pub fn new(rows: Matrix) -> Result<Self, SettingError> {
        Self::checked(rows, |length| (length - 1.0).abs() <= UNIT_TOLERANCE)
    }

    /// Takes the direction of each row, which must be finite and not zero.
    pub fn normalized(rows: Matrix) -> Result<Self, SettingError> {
        Self::checked(rows, f64::is_normal)
    }

    fn checked(mut rows: Matrix, accept: impl Fn(f64) -> bool) -> Result<Self, SettingError> {
        SettingError::require_sphere(rows.width())?;
        for (index, row) in rows.rows_mut().enumerate() {
            let length = norm(row);
            if !accept(length) {
                return Err(SettingError::NotUnit { index, length });
            }
            normalize(row);
        }
        Ok(Self(rows))
    }

    /// Rows that are unit vectors by construction.
    pub(crate) fn from_unit_rows(rows: Matrix) -> Self {
        Self(rows)
    }

    /// Independent draws from τ.
    ///
    /// # Panics
    /// If `dimension` is below 2.
    pub fn uniform(count: usize, dimension: usize, stream: &mut Stream) -> Self {
        assert!(dimension >= 2, "{}", SettingError::Dimension(dimension));
        let normals = (0..count * dimension).map(|_| stream.normal());
        let mut rows = Matrix::new(dimension, normals.collect());
        rows.rows_mut().for_each(normalize);
        Self(rows)
    }

    /// The Fibonacci spiral on 𝕊²: evenly spread points, each standing for the same area.
    pub fn fibonacci(count: usize) -> Self {
        let point = |index: usize| {
            let z = 1.0 - (2 * index + 1) as f64 / count as f64;
            let (sin, cos) = (TAU * (index as f64 / GOLDEN_RATIO).fract()).sin_cos();
            let radius = (1.0 - z * z).sqrt();
            [radius * cos, radius * sin, z]
        };
        Self(Matrix::from_rows(3, (0..count).map(point)))
    }

    /// The points (cos φ, sin φ) of the circle, for finite angles φ in radians.
    pub fn on_circle(angles: impl IntoIterator<Item = f64>) -> Self {
        let rows = angles.into_iter().map(|phi| [phi.cos(), phi.sin()]);
        Self(Matrix::from_rows(2, rows))
    }

    /// D, the number of coordinates.
    pub fn dimension(&self) -> usize {
        self.0.width()
    }

    /// The points at `indices`, in that order.
    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        Self(self.0.select(indices))
    }

    /// The coordinates, without a copy.
    pub fn into_matrix(self) -> Matrix {
        self.0
    }

    /// Replaces the vector at each point x by its tangent part, Pₓv = v − (x·v)x.
    pub fn project_on_tangents(&self, vectors: &mut Matrix) {
        for (v, x) in vectors.rows_mut().zip(self.rows()) {
            take_out(v, x);
        }
    }

    /// Moves each point in the direction of its vector, by the angle arctan(`length`).
    pub(crate) fn move_along(&mut self, vectors: Matrix, length: f64) {
        self.move_each(vectors, std::iter::repeat(length));
    }

    /// The same, with a length for each point.
    pub(crate) fn move_each(&mut self, mut vectors: Matrix, lengths: impl Iterator<Item = f64>) {
        self.project_on_tangents(&mut vectors);
        for ((x, tangent), length) in self.0.rows_mut().zip(vectors.rows()).zip(lengths) {
            let size = norm(tangent);
            if size.is_normal() {
                add_scaled(x, length / size, tangent);
                normalize(x);
            }
        }
    }
}

impl Deref for Points {
    type Target = Matrix;

    fn deref(&self) -> &Matrix {
        &self.0
    }
}

/// The logarithm of the sphere's area, log |𝕊ᵈ| = log(2π^(D/2)/Γ(D/2)).
///
/// Subtract it from a log-density against τ to get one per unit of area.
pub fn log_surface_area(dimension: usize) -> f64 {
    let half = dimension as f64 / 2.0;
    LN_2 + half * PI.ln() - ln_gamma(half)
}
