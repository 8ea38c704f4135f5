//! Where a network's mass may hide.
//!
//! A well can hold most of the mass and yet be too narrow for any uniform point to fall in, with
//! a flat energy all around it. But a network says where to look: at the centre of each neuron
//! of negative weight. A von Mises–Fisher law with parameter η = κμ starts there and relaxes
//! towards η = −𝔼∇f, its own mean gradient, which is exact wherever f is linear.

use super::von_mises_fisher::VonMisesFisher;
use crate::compute::{Matrix, Stream, add_scaled, dot, norm, normalize};
use crate::sec3_setting::{Energy, Network};

/// The deepest neurons are tried, up to this many.
const MAX_STARTS: usize = 2048;
const ROUNDS: usize = 6;
const DRAWS: usize = 8;
/// A well that seems this many nats lighter than the heaviest is left out.
const TOO_LIGHT: f64 = 15.0;

/// A law for each well found, the heaviest first, and at `most` so many.
pub(super) fn wells(network: &Network, most: usize, stream: &mut Stream) -> Vec<VonMisesFisher> {
    let at_centre = |(w, theta, b): (f64, _, f64)| (w * (norm(theta) + b).max(0.0), theta);
    let mut starts: Vec<_> = network.terms().map(at_centre).collect();
    starts.retain(|(energy, _)| *energy < 0.0);
    starts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let deepest = starts.iter().take(MAX_STARTS).map(|start| start.1);
    let mut centres = Matrix::from_rows(network.dimension(), deepest);
    centres.rows_mut().for_each(normalize);

    let mut parameters = network.gradients(&centres);
    parameters.scale_rows(std::iter::repeat(-1.0));
    for _ in 0..ROUNDS {
        let gradients = network.gradients(&draws(&parameters, stream).1);
        parameters.scale_rows(std::iter::repeat(0.5));
        for (index, gradient) in gradients.rows().enumerate() {
            let eta = parameters.row_mut(index / DRAWS);
            add_scaled(eta, -0.5 / DRAWS as f64, gradient);
        }
    }

    // 𝔼 log(e^(−f)/q) is a lower bound on the logarithm of the mass that a law q covers.
    let (laws, points) = draws(&parameters, stream);
    let mut weighed: Vec<_> = laws.into_iter().map(|law| (0.0, law)).collect();
    for (index, (x, f)) in points.rows().zip(network.energies(&points)).enumerate() {
        let (log_mass, law) = &mut weighed[index / DRAWS];
        *log_mass -= (f + law.log_density(x)) / DRAWS as f64;
    }
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = weighed
        .first()
        .map_or(0.0, |heaviest| heaviest.0 - TOO_LIGHT);
    let mut wells: Vec<VonMisesFisher> = Vec::new();
    for (log_mass, law) in weighed {
        if log_mass >= least
            && wells.len() < most
            && !wells.iter().any(|well| are_alike(well, &law))
        {
            wells.push(law);
        }
    }
    wells
}

/// The law of each row of `parameters`, and some draws from each in turn.
fn draws(parameters: &Matrix, stream: &mut Stream) -> (Vec<VonMisesFisher>, Matrix) {
    let laws: Vec<_> = parameters
        .rows()
        .map(|eta| VonMisesFisher::new(eta, norm(eta)))
        .collect();
    let mut points = Matrix::zeros(DRAWS * laws.len(), parameters.width());
    for (index, x) in points.rows_mut().enumerate() {
        laws[index / DRAWS].draw(x, stream);
    }
    (laws, points)
}

/// Whether two laws are about as wide, and closer together than their width.
fn are_alike(a: &VonMisesFisher, b: &VonMisesFisher) -> bool {
    let dimension = a.mean().len() as f64;
    let (first, second) = (a.concentration(), b.concentration());
    let (blunt, sharp) = (first.min(second), first.max(second));
    sharp + dimension < 2.0 * (blunt + dimension)
        && blunt * (1.0 - dot(a.mean(), b.mean())) < 1.0 + dimension / 8.0
}
