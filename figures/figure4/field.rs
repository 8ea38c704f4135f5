//! Functions on 𝕊², sampled for drawing.

use crate::files::ModelFile;
use crate::plot::sphere::Vector;
use crate::runner::FigureError;
use crate::sec3_setting::{Network, Points, Quadrature, SettingError};

/// The points of the surface table, about 3° apart.
const SURFACE_POINTS: usize = 4000;

/// A function on the sphere, known at the points of the surface table.
pub(super) type Field = Vec<(Vector, f64)>;

pub(super) fn surface() -> Quadrature {
    Quadrature::new(Points::fibonacci(SURFACE_POINTS).into_matrix())
}

/// dν/dτ at each node of `surface`.
pub(super) fn densities(network: &Network, surface: &Quadrature) -> Vec<f64> {
    let probabilities = surface.gibbs(network).probabilities();
    probabilities
        .iter()
        .map(|share| share * probabilities.len() as f64)
        .collect()
}

pub(super) fn values(field: &Field) -> impl Iterator<Item = f64> {
    field.iter().map(|&(_, value)| value)
}

pub(super) fn network(stored: &ModelFile) -> Result<Network, FigureError> {
    Ok(stored
        .to_network()
        .map_err(|problem| SettingError::setting("model", problem))?)
}

pub(super) fn vector(row: &[f64]) -> Vector {
    [row[0], row[1], row[2]]
}
