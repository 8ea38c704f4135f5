//! The axes of a [`Law`], chosen from a cloud of points.
//!
//! An ellipsoid shows in the second moments 𝔼 xxᵀ, whose widest direction is its centre. A ring shows
//! in the covariance, whose thinnest direction is its axis. Both are tried, and the likelier is kept.

use super::law::{Law, Place};
use crate::compute::dense::product;
use crate::compute::{Matrix, add_scaled, dot, normalize, take_out};

/// How many rings, one within another, a fit looks for.
const MOST_RINGS: usize = 2;
/// Principal directions take this many points for each coordinate, and up to this many coordinates.
const POINTS_PER_COORDINATE: usize = 2;
pub(super) const MOST_COORDINATES: usize = 256;

/// The law that suits `points`, with as many axes as they can show.
pub(super) fn fitted_law(points: &Matrix) -> Law {
    fitted_beyond(points, Vec::new())
}

/// The likeliest law whose first axes are `rings`.
fn fitted_beyond(points: &Matrix, rings: Vec<Vec<f64>>) -> Law {
    let survey = Survey::of(points, &rings);
    let mut axes = [rings.clone(), survey.outlying_axes()].concat();
    axes.extend(mean_direction(points, &axes));
    let plain = Law::along(points, axes);
    let Some(ring) = survey.thin_axis().filter(|_| rings.len() < MOST_RINGS) else {
        return plain;
    };
    let ringed = fitted_beyond(points, [rings, vec![ring]].concat());
    let merit = |law: &Law| {
        let mut place = Place::default();
        let likelihoods = points.rows().map(|x| law.log_density(x, &mut place).0);
        likelihoods.sum::<f64>() - law.parameters()
    };
    if merit(&ringed) > merit(&plain) {
        ringed
    } else {
        plain
    }
}

/// The shape of a cloud of points on the sphere orthogonal to some axes.
struct Survey {
    /// The principal directions of 𝔼 xxᵀ and of the covariance, if the points can show them. The
    /// thinnest come first, each with its eigenvalue over the median one.
    spectra: [Vec<(f64, Vec<f64>)>; 2],
    /// The coordinates of that sphere, and the points.
    free: usize,
    count: usize,
}

impl Survey {
    fn of(points: &Matrix, taken: &[Vec<f64>]) -> Self {
        let (count, dimension) = (points.len(), points.width());
        let (free, mut spectra) = (dimension - taken.len(), [Vec::new(), Vec::new()]);
        if count >= POINTS_PER_COORDINATE * dimension + 4
            && dimension <= MOST_COORDINATES
            && free >= 2
        {
            let (mut rows, mean) = orthogonal_parts(points, taken);
            let uncentred = spectrum(&rows, taken);
            rows.rows_mut().for_each(|x| add_scaled(x, -1.0, &mean));
            spectra = [uncentred, spectrum(&rows, taken)];
        }
        Self {
            spectra,
            free,
            count,
        }
    }

    /// The directions that are thinner or wider than chance would make them (Marchenko and Pastur 1967).
    fn outlying_axes(&self) -> Vec<Vec<f64>> {
        let chance = 0.03 + 1.2 * (self.free as f64 / self.count as f64).sqrt();
        let outlying = self.spectra[0]
            .iter()
            .filter(|(ratio, _)| (ratio.sqrt() - 1.0).abs() > chance);
        outlying.map(|(_, axis)| axis.clone()).collect()
    }

    /// The direction in which the points hardly vary, as they do along the axis of a ring.
    fn thin_axis(&self) -> Option<Vec<f64>> {
        let (ratio, axis) = self.spectra[1].first()?;
        (*ratio < 0.25).then(|| axis.clone())
    }
}

/// Where the points lean on the sphere orthogonal to `taken`, if they lean more than by chance.
fn mean_direction(points: &Matrix, taken: &[Vec<f64>]) -> Option<Vec<f64>> {
    let (free, mut mean) = (
        points.width() - taken.len(),
        orthogonal_parts(points, taken).1,
    );
    let leans = points.len() as f64 * dot(&mean, &mean) > 3.0 + 10.0 / free as f64;
    normalize(&mut mean);
    (leans && free >= 2).then_some(mean)
}

/// The points on the sphere orthogonal to `axes`, and their mean.
fn orthogonal_parts(points: &Matrix, axes: &[Vec<f64>]) -> (Matrix, Vec<f64>) {
    let (mut rows, mut mean) = (points.clone(), vec![0.0; points.width()]);
    for x in rows.rows_mut() {
        for axis in axes {
            take_out(x, axis);
        }
        normalize(x);
        add_scaled(&mut mean, 1.0 / points.len() as f64, x);
    }
    // Rounding leaves a trace of the axes in a part that was tiny.
    for axis in axes {
        take_out(&mut mean, axis);
    }
    (rows, mean)
}

/// The eigenvectors of Σ xxᵀ that are orthogonal to `taken`, each with its eigenvalue over the median one.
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
