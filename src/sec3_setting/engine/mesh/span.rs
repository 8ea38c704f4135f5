//! A network sees a point only through the span of its directions.
//!
//! If that span has dimension r, write x = (y, z), with y ∈ ℝʳ inside the span and z outside it. The
//! energy depends on y alone. The point (y, ±|z|) lies on the unit sphere of ℝᵏ, k = r + 1, which we
//! call the *small sphere*. There τ has a density proportional to |z|^(D − k). So an integral over a
//! sphere of any dimension becomes one over the small sphere.

use std::f64::consts::LN_2;

use crate::compute::{Matrix, Stream, add_scaled, norm, normalize, take_out};
use crate::sec3_setting::{Network, log_surface_area};

/// The most coordinates of a small sphere: beyond 𝕊², a mesh has too many patches.
pub(super) const MAX_COORDINATES: usize = 3;
/// What is left of a direction outside the span, relative to its length, if that is only rounding.
const ROUNDING: f64 = 1e-13;

/// A network restated on the circle or on 𝕊².
pub(super) struct Span {
    /// Orthonormal rows of ℝᴰ: one for each coordinate of the small sphere but |z|.
    basis: Matrix,
    /// The same energies, from the coordinates of the small sphere.
    pub network: Network,
}

impl Span {
    /// `None` if even the small sphere would have more than three coordinates.
    pub fn of(network: &Network) -> Option<Self> {
        let dimension = network.dimension();
        let axis = |index| (0..dimension).map(|i| f64::from(i == index)).collect();
        let mut basis: Vec<Vec<f64>> = Vec::new();
        for (_, direction, _) in network.terms().filter(|(w, ..)| *w != 0.0) {
            let mut rest = direction.to_vec();
            remove_span(&mut rest, basis.iter().map(Vec::as_slice));
            if norm(&rest) > ROUNDING * norm(direction) && basis.len() < MAX_COORDINATES {
                normalize(&mut rest);
                basis.push(rest);
            }
        }
        if basis.is_empty() {
            basis.push(axis(0));
        }
        let coordinates = dimension.min(basis.len() + 1);
        if coordinates > MAX_COORDINATES {
            return None;
        }
        if coordinates == dimension {
            basis = (0..dimension).map(axis).collect();
        }
        let basis = Matrix::from_rows(dimension, basis);
        let mut directions = Matrix::zeros(network.neuron_count(), coordinates);
        for (small, direction) in directions.rows_mut().zip(network.directions()) {
            small[..basis.len()].copy_from_slice(&basis.dots(direction));
        }
        let biases: Vec<f64> = network.biases().collect();
        let network = Network::new(network.weights().to_vec(), directions).ok()?;
        let network = network.with_biases(&biases).ok()?;
        Some(Self { basis, network })
    }

    /// D − k, the power of the last coordinate in the density of τ.
    pub fn hidden_dimensions(&self) -> usize {
        self.basis.width() - self.network.dimension()
    }

    /// The logarithm of the constant in the density of τ: half the area of the sphere that z
    /// turns on, over the area of the whole.
    pub fn log_constant(&self) -> f64 {
        log_surface_area(self.hidden_dimensions() + 1) - LN_2 - log_surface_area(self.basis.width())
    }

    /// Points of the full sphere above `points` of the small one, with z in a uniform direction.
    pub fn lift(&self, points: Matrix, stream: &mut Stream) -> Matrix {
        if self.hidden_dimensions() == 0 {
            return points;
        }
        let mut lifted = Matrix::zeros(points.len(), self.basis.width());
        for (x, small) in lifted.rows_mut().zip(points.rows()) {
            x.fill_with(|| stream.normal());
            remove_span(x, self.basis.rows());
            let scale = small[self.basis.len()] / norm(x);
            x.iter_mut().for_each(|x| *x *= scale);
            for (axis, y) in self.basis.rows().zip(small) {
                add_scaled(x, *y, axis);
            }
        }
        lifted
    }
}

/// Gram–Schmidt, twice over, so that what is left is orthogonal even when it is small.
fn remove_span<'a>(x: &mut [f64], basis: impl Iterator<Item = &'a [f64]> + Clone) {
    (basis.clone().chain(basis)).for_each(|axis| take_out(x, axis));
}
