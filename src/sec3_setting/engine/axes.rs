//! The axes of a [`Law`], chosen from a cloud of points.
//!
//! Two matrices reveal the shape of a cloud. The eigenvectors of its second moments 𝔼 xxᵀ are the axes
//! of an ellipsoid, and the widest points at its centre. The thinnest direction of its covariance is the
//! axis of a ring, if it is one. A law is fitted for each reading, and the likelier is kept.

use super::law::Law;
use super::proposal::Proposal;
use crate::compute::dense::product;
use crate::compute::{Matrix, add_scaled, dot, normalize, take_out};

/// How many rings, one within another, a fit looks for.
const MOST_RINGS: usize = 2;
/// Principal directions are sought only with this many points for each coordinate,
const POINTS_PER_COORDINATE: usize = 2;
/// and only up to this dimension.
pub(super) const MOST_COORDINATES: usize = 256;

/// The one law that suits `points`, with as many axes as they can show.
pub(super) fn fitted_law(points: &Matrix) -> Proposal {
    fitted_beyond(points, Vec::new())
}

/// The likeliest law whose first axes are `rings`.
fn fitted_beyond(points: &Matrix, rings: Vec<Vec<f64>>) -> Proposal {
    let (count, dimension) = (points.len(), points.width());
    let free = dimension - rings.len();
    let is_enough = count >= POINTS_PER_COORDINATE * dimension + 4;
    let (mut axes, mut ring) = (rings.clone(), None);
    if is_enough && dimension <= MOST_COORDINATES && free >= 2 {
        // An axis is a direction that is thinner or wider than chance would make it (Marchenko and Pastur 1967).
        let (mut rows, mean) = orthogonal_parts(points, &rings);
        let chance = 0.03 + 1.2 * (free as f64 / count as f64).sqrt();
        let mut outlying = spectrum(&rows, &rings);
        outlying.retain(|(ratio, _)| (ratio.sqrt() - 1.0).abs() > chance);
        axes.extend(outlying.into_iter().map(|(_, axis)| axis));
        // Along the axis of a ring the points hardly vary.
        rows.rows_mut().for_each(|x| add_scaled(x, -1.0, &mean));
        let thinnest = spectrum(&rows, &rings).into_iter().next();
        ring = thinnest.filter(|(ratio, _)| *ratio < 0.25 && rings.len() < MOST_RINGS);
    }
    axes.extend(mean_direction(points, &axes));
    let plain = Proposal::of_law(Law::along(points, axes));
    let Some((_, ring)) = ring else { return plain };
    let ringed = fitted_beyond(points, [rings, vec![ring]].concat());
    let is_ring = ringed.merit(points, 1.0) > plain.merit(points, 1.0);
    if is_ring { ringed } else { plain }
}

/// The mean direction of the points on the sphere orthogonal to `taken`, unless chance explains it.
fn mean_direction(points: &Matrix, taken: &[Vec<f64>]) -> Option<Vec<f64>> {
    let free = points.width() - taken.len();
    let (_, mut mean) = orthogonal_parts(points, taken);
    let leans = points.len() as f64 * dot(&mean, &mean) > 3.0 + 10.0 / free as f64;
    normalize(&mut mean);
    (leans && free >= 2).then_some(mean)
}

/// The points on the sphere orthogonal to `axes`, and their mean.
fn orthogonal_parts(points: &Matrix, axes: &[Vec<f64>]) -> (Matrix, Vec<f64>) {
    let mut rows = points.clone();
    for x in rows.rows_mut() {
        axes.iter().for_each(|axis| take_out(x, axis));
        normalize(x);
    }
    let mut mean = rows.sum_of_rows(1.0 / points.len() as f64);
    // Rounding leaves a trace of the axes in a part that was tiny.
    axes.iter().for_each(|axis| take_out(&mut mean, axis));
    (rows, mean)
}

/// The eigenvectors of Σ xxᵀ that are orthogonal to `taken`, the thinnest first. Each comes with the
/// ratio of its eigenvalue to the median one.
fn spectrum(rows: &Matrix, taken: &[Vec<f64>]) -> Vec<(f64, Vec<f64>)> {
    let mut sums = product(rows.view().transpose(), rows.view());
    // A large eigenvalue for each taken axis puts those last.
    let large = 2.0 * dot(rows.values(), rows.values());
    for axis in taken {
        (sums.rows_mut().zip(axis)).for_each(|(row, a)| add_scaled(row, large * a, axis));
    }
    let free = rows.width() - taken.len();
    sums.eigen().map_or(Vec::new(), |(values, axes)| {
        // Anything less is rounding.
        let value = |index: usize| values[index].max(1e-17 * large + f64::MIN_POSITIVE);
        let pair = |index| (value(index) / value(free / 2), axes.row(index).to_vec());
        (0..free).map(pair).collect()
    })
}
