//! Networks on 𝕊², as values to draw.

use crate::compute::norm;
use crate::files::ModelFile;
use crate::plot::sphere::Vector;
use crate::runner::FigureError;
use crate::sec3_setting::{Network, Points, Quadrature, SettingError};

/// The points of the surface table, about 3° apart.
const SURFACE_POINTS: usize = 4000;

/// Points of the sphere, each with a number: a function's value there, or a neuron's weight.
pub(super) type Field = Vec<(Vector, f64)>;

pub(super) fn surface() -> Quadrature {
    Quadrature::new(Points::fibonacci(SURFACE_POINTS).into_matrix())
}

/// dν/dτ at each node of `surface`.
pub(super) fn densities(network: &Network, surface: &Quadrature) -> Vec<f64> {
    let shares = surface.gibbs(network).probabilities();
    Vec::from_iter(shares.iter().map(|share| share * shares.len() as f64))
}

/// Each neuron's unit direction and weight. Since σ(ct) = c·σ(t), the length of a direction can
/// move into its weight.
pub(super) fn neurons(network: &Network) -> Field {
    let neuron = |(weight, theta): (&f64, &[f64])| {
        let length = norm(theta);
        (vector(theta).map(|entry| entry / length), weight * length)
    };
    let weights = network.weights().iter();
    weights.zip(network.directions()).map(neuron).collect()
}

pub(super) fn values(field: &Field) -> impl Iterator<Item = f64> {
    field.iter().map(|&(_, value)| value)
}

pub(super) fn network(stored: &ModelFile) -> Result<Network, FigureError> {
    let unusable = |problem| SettingError::setting("model", problem).into();
    stored.to_network().map_err(unusable)
}

pub(super) fn vector(row: &[f64]) -> Vector {
    [row[0], row[1], row[2]]
}
