//! A law with exact draws and an exact density, which can take the shape of a blob, a ring or an ellipsoid.
//!
//! On a globe, a point is a latitude and a position on the equator. The same works on any sphere. Given
//! an axis a, a point x has the *latitude* s with a·x = tanh s, and a position on the smaller sphere
//! orthogonal to a. That sphere can be split again by a second axis, and so on (compare the nested
//! spheres of Jung, Dryden and Marron 2012).
//!
//! A [`Law`] makes the first few latitudes independent and normal, and leaves the last position uniform.
//!
//! | Axes | Shape |
//! |---|---|
//! | none | τ |
//! | one, with a latitude near its pole | a blob |
//! | one, with a narrow latitude elsewhere | a ring |
//! | one for each principal direction | an ellipsoid |

use std::f64::consts::TAU;

use crate::compute::combination::{LANES, add_rows};
use crate::compute::{Matrix, Stream, dot, normalize};
use crate::sec3_setting::sphere::log_surface_area;

/// Now and then a latitude is drawn this many times wider, which keeps the tails heavier than the target's.
const WIDENING: f64 = 2.5;
/// Rounding would move the draws of a thinner ring or a smaller blob, and their density would be wrong.
const LEAST_WIDTH: f64 = 1e-12;
const LEAST_RADIUS: f64 = 1e-10;

/// The mean and the standard deviation of the latitude about an axis.
#[derive(Clone, Debug)]
struct Level {
    mean: f64,
    deviation: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Law {
    levels: Vec<Level>,
    /// The axes twice, for speed: as rows, and as columns padded with zeros to whole vectors.
    axes: [Matrix; 2],
    /// The part of the log-density that is the same at every point.
    log_constant: f64,
}

/// A point in the coordinates of a law. Callers keep one from call to call, to spare allocations.
#[derive(Default)]
pub(super) struct Place {
    /// Each latitude, in standard deviations from its mean.
    latitudes: Vec<f64>,
    /// The part of the point that is orthogonal to every axis, at any length.
    rest: Vec<f64>,
    heights: Vec<f64>,
}

impl Law {
    pub fn uniform(dimension: usize) -> Self {
        Self::along(&Matrix::zeros(0, dimension), Vec::new())
    }

    fn new(axes: [Matrix; 2], levels: Vec<Level>) -> Self {
        let dimension = axes[0].width();
        let normal = |level: &Level| (level.deviation * TAU.sqrt()).ln();
        let areas = log_surface_area(dimension) - log_surface_area(dimension - levels.len());
        Self {
            log_constant: areas - levels.iter().map(normal).sum::<f64>(),
            levels,
            axes,
        }
    }

    /// The law on these orthonormal axes that has the moments of the points' latitudes.
    pub fn along(points: &Matrix, axes: Vec<Vec<f64>>) -> Self {
        let standard = Level {
            mean: 0.0,
            deviation: 1.0,
        };
        let padded = axes.len().max(1).next_multiple_of(LANES);
        let entry = |i, k: usize| axes.get(k).map_or(0.0, |axis| axis[i]);
        let columns = Matrix::from_fn(points.width(), padded, entry);
        let levels = vec![standard; axes.len()];
        let raw = Self::new([Matrix::from_rows(points.width(), axes), columns], levels);
        let (mut place, mut latitudes) = (Place::default(), Vec::new());
        for x in points.rows() {
            raw.locate(x, &mut place);
            latitudes.extend_from_slice(&place.latitudes);
        }
        let (mut levels, count) = (raw.levels, points.len() as f64);
        let (stride, mut radius) = (levels.len(), 1.0);
        for (index, level) in levels.iter_mut().enumerate() {
            let own = || latitudes[index..].iter().step_by(stride);
            let furthest = (radius / LEAST_RADIUS).max(1.0).acosh();
            level.mean = (own().sum::<f64>() / count).clamp(-furthest, furthest);
            radius /= level.mean.cosh();
            let squares: f64 = own().map(|s| (s - level.mean).powi(2)).sum();
            level.deviation = (squares / count).sqrt().max(LEAST_WIDTH / radius);
        }
        Self::new(raw.axes, levels)
    }

    /// The same law with a wider spread in the radius of its blob, so that moves in its shape can swell
    /// a cloud that is much too small. Near a pole, a latitude is minus the logarithm of that radius.
    pub fn loosened(mut self) -> Self {
        let as_radius = |level: &Level| level.mean.abs() * level.deviation;
        let radius = (self.levels.iter_mut()).max_by(|a, b| as_radius(a).total_cmp(&as_radius(b)));
        (radius.into_iter())
            .for_each(|level| level.deviation = (2.0 * level.deviation).clamp(0.4, 1.5));
        Self::new(self.axes, self.levels)
    }

    pub fn dimension(&self) -> usize {
        self.axes[0].width()
    }

    /// How many numbers were fitted.
    pub fn parameters(&self) -> f64 {
        let axes = self.levels.len() as f64;
        1.0 + axes * (self.dimension() as f64 + 2.0 - axes / 2.0)
    }

    /// About how many nanoseconds a density takes.
    pub fn cost(&self) -> f64 {
        ((self.levels.len() + 2) * (self.dimension() / 8 + 50)) as f64
    }

    /// Two log-densities at `x`, against τ: that of the law, and that of the law without its wide tails.
    pub fn log_density(&self, x: &[f64], place: &mut Place) -> (f64, f64) {
        if self.levels.is_empty() {
            return (0.0, 0.0);
        }
        let common = self.log_constant - self.locate(x, place);
        let half_square = 0.5 * dot(&place.latitudes, &place.latitudes);
        let (share, wide) = (self.wide_share(), WIDENING.powi(-2));
        let factor =
            |z: &f64| share / WIDENING + (1.0 - share) * (0.5 * (wide - 1.0) * z * z).exp();
        let log_product = |some: &[f64]| some.iter().map(factor).product::<f64>().ln();
        let factors: f64 = place.latitudes.chunks(64).map(log_product).sum();
        (common - wide * half_square + factors, common - half_square)
    }

    /// Overwrites `x` with an exact draw.
    pub fn draw(&self, x: &mut [f64], place: &mut Place, stream: &mut Stream) {
        let share = self.wide_share();
        let latitude = |_| {
            let (z, is_wide) = (stream.normal(), stream.uniform() < share);
            if is_wide { z * WIDENING } else { z }
        };
        place.latitudes.clear();
        place.latitudes.extend(self.levels.iter().map(latitude));
        place.rest.clear();
        place.rest.resize_with(self.dimension(), || stream.normal());
        self.assemble(x, place);
    }

    /// Moves `x` by z ← √(1 − ε²)·z + ε·noise in every coordinate, for a `step` ε in (0, 1].
    ///
    /// That leaves the law without its wide tails as it is, so a target near the law accepts long
    /// steps in any dimension (Cotter, Roberts, Stuart and White 2013).
    pub fn nudge(&self, x: &mut [f64], step: f64, place: &mut Place, stream: &mut Stream) {
        self.locate(x, place);
        let kept = (1.0 - step * step).sqrt();
        for z in &mut place.latitudes {
            *z = kept * *z + step * stream.normal();
        }
        normalize(&mut place.rest);
        let sideways = step / ((self.dimension() - self.levels.len()) as f64).sqrt();
        for y in &mut place.rest {
            *y = kept * *y + sideways * stream.normal();
        }
        self.assemble(x, place);
    }

    /// How often a latitude is drawn wide. With many latitudes it must be rarer, or nearly every draw
    /// would have one and miss the target.
    fn wide_share(&self) -> f64 {
        0.1 / (self.levels.len() as f64).sqrt()
    }

    /// Writes the coordinates of `x` to `place`. Returns the log-density that τ gives those latitudes, up
    /// to a constant.
    fn locate(&self, x: &[f64], place: &mut Place) -> f64 {
        let (latitudes, rest) = (&mut place.latitudes, &mut place.rest);
        rest.clear();
        rest.extend_from_slice(x);
        self.take_out(rest, latitudes);
        // From the inside out, so that a small radius is never a difference of large ones.
        let (mut inner, mut radii) = (dot(rest, rest).sqrt().max(1e-150), 1.0);
        let mut log_density = (self.dimension() - self.levels.len() - 1) as f64 * inner.ln();
        for (z, level) in latitudes.iter_mut().zip(&self.levels).rev() {
            let outer = (inner * inner + *z * *z).sqrt();
            // A product spares most of the logarithms.
            radii *= inner;
            if radii < 1e-150 {
                (log_density, radii) = (log_density + radii.ln(), 1.0);
            }
            let latitude = ((z.abs() + outer) / inner).ln().copysign(-*z);
            (*z, inner) = ((latitude - level.mean) / level.deviation, outer);
        }
        log_density + radii.ln()
    }

    /// The inverse of [`locate`](Self::locate).
    fn assemble(&self, x: &mut [f64], place: &mut Place) {
        let (latitudes, rest) = (&mut place.latitudes, &mut place.rest);
        self.take_out(rest, &mut place.heights);
        let mut radius = 1.0;
        for (z, level) in latitudes.iter_mut().zip(&self.levels) {
            let latitude = level.mean + level.deviation * *z;
            let up = latitude.clamp(-100.0, 100.0).exp();
            // The tanh and the sech of the latitude.
            *z = radius * (up * up - 1.0) / (up * up + 1.0);
            radius *= 2.0 * up / (up * up + 1.0);
        }
        let scale = radius / dot(rest, rest).sqrt();
        x.iter_mut().zip(rest).for_each(|(x, y)| *x = scale * *y);
        add_rows(x, latitudes, &self.axes[0]);
        normalize(x);
    }

    /// Removes the part of `x` along each axis a, and leaves −a·x in `heights`.
    fn take_out(&self, x: &mut [f64], heights: &mut Vec<f64>) {
        heights.clear();
        if !self.levels.is_empty() {
            heights.resize(self.axes[1].width(), 0.0);
            add_rows(heights, x, &self.axes[1]);
            heights.truncate(self.levels.len());
            heights.iter_mut().for_each(|height| *height = -*height);
            add_rows(x, heights, &self.axes[0]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sec3_setting::sphere::Points;

    /// Half of the draws come from τ, so the mean of dτ/dq is 1 only if the law's draws follow its density.
    #[test]
    fn draws_follow_the_density_even_of_a_law_fitted_to_one_point() {
        let (mut stream, mut place) = (Stream::new(1), Place::default());
        let one = Points::uniform(1, 4, &mut stream).into_matrix();
        let axes =
            Vec::from_iter((0..3).map(|k| Vec::from_iter((0..4).map(|i| f64::from(i == k)))));
        let few = Points::uniform(6, 4, &mut stream).into_matrix();
        for law in [
            Law::along(&one, vec![one.row(0).to_vec()]),
            Law::along(&one, axes.clone()),
            Law::along(&few, axes),
        ] {
            let mut points = Points::uniform(40_000, 4, &mut stream).into_matrix();
            (points.rows_mut().step_by(2)).for_each(|x| law.draw(x, &mut place, &mut stream));
            let ratios = points
                .rows()
                .map(|x| 2.0 / (1.0 + law.log_density(x, &mut place).0.exp()));
            let mean = ratios.sum::<f64>() / 4e4;
            assert!((mean - 1.0).abs() < 0.015, "{mean} for {law:?}");
        }
    }
}
