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

// An iterator's adapter would lose the vector instructions.
#![allow(clippy::needless_range_loop)]

use std::f64::consts::TAU;

use pulp::{Scalar, Simd};

use super::weights;
use crate::compute::Matrix;
use crate::compute::arithmetic::{Lanes, Vectors};
use crate::sec3_setting::sphere::log_surface_area;

/// Now and then a latitude is drawn this many times wider, which keeps the tails heavier than the target's.
pub(super) const WIDENING: f64 = 2.5;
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
    pub axes: Matrix,
    /// The part of the log-density that is the same at every point.
    log_constant: f64,
}

/// A point in each lane. In a law's coordinates, the vector is its part orthogonal to every axis, at any
/// length, and the numbers are its latitudes, in standard deviations from their means.
pub(super) type Place<S> = (Vectors<S>, Vec<Lanes<S>>);

/// Room for a [`Place`] in any law of this dimension.
pub(super) fn room<S: Simd>(zero: Lanes<S>, dimension: usize) -> Place<S> {
    (Vectors(vec![zero; dimension]), vec![zero; dimension])
}

impl Law {
    /// The law on these orthonormal axes that has the moments of the points' latitudes.
    pub fn along(points: &Matrix, axes: Vec<Vec<f64>>) -> Self {
        let (dimension, count, zero) = (points.width(), axes.len(), Lanes::new(Scalar, 0.0));
        let (mean, deviation) = (0.0, 1.0);
        let mut law = Self {
            levels: vec![Level { mean, deviation }; count],
            axes: Matrix::from_rows(dimension, axes),
            log_constant: log_surface_area(dimension) - log_surface_area(dimension - count),
        };
        let (mut latitudes, mut place) = (vec![Vec::new(); count], room(zero, dimension));
        for some in points.values().chunks(zero.len() * dimension) {
            (some.chunks(dimension).enumerate()).for_each(|(lane, x)| place.0.put(lane, x));
            law.locate(&mut place);
            for (own, found) in latitudes.iter_mut().zip(&place.1) {
                own.extend_from_slice(&found[..some.len() / dimension]);
            }
        }
        let mut radius = 1.0;
        for (level, own) in law.levels.iter_mut().zip(latitudes) {
            let furthest = (radius / LEAST_RADIUS).max(1.0).acosh();
            level.mean = weights::mean(&own).clamp(-furthest, furthest);
            radius /= level.mean.cosh();
            let squares = Vec::from_iter(own.iter().map(|s| (s - level.mean).powi(2)));
            level.deviation = weights::mean(&squares).sqrt().max(LEAST_WIDTH / radius);
            law.log_constant -= (level.deviation * TAU.sqrt()).ln();
        }
        law
    }

    /// Widens the spread in the radius of its blob, so that moves in its shape can swell a cloud that is
    /// much too small. Near a pole, a latitude is minus the logarithm of that radius.
    pub fn loosen(&mut self) {
        let as_radius = |level: &Level| level.mean.abs() * level.deviation;
        let radius = (self.levels.iter_mut()).max_by(|a, b| as_radius(a).total_cmp(&as_radius(b)));
        if let Some(level) = radius {
            let wider = (2.0 * level.deviation).clamp(0.4, 1.5);
            self.log_constant -= (wider / level.deviation).ln();
            level.deviation = wider;
        }
    }

    /// How many numbers were fitted.
    pub fn parameters(&self) -> f64 {
        let axes = self.levels.len() as f64;
        1.0 + axes * (self.axes.width() as f64 + 2.0 - axes / 2.0)
    }

    /// What a density is charged against an [`Effort`](super::Effort), in nanoseconds.
    pub fn cost(&self) -> f64 {
        ((self.levels.len() + 2) * (self.axes.width() / 8 + 50)) as f64
    }

    /// How often a latitude is drawn wide. With many latitudes it must be rarer, or nearly every draw
    /// would have one and miss the target.
    pub fn wide_share(&self) -> f64 {
        0.1 / (self.levels.len() as f64).sqrt()
    }

    /// The log-density against τ, and its *excess* over that of the law without its wide tails. The points
    /// are left as their coordinates.
    #[inline(always)]
    pub fn log_density<S: Simd>(&self, place: &mut Place<S>) -> (Lanes<S>, Lanes<S>) {
        let (zero, one) = (place.1[0].all(0.0), place.1[0].all(1.0));
        if self.levels.is_empty() {
            return (zero, zero);
        }
        let common = one.all(self.log_constant) - self.locate(place);
        let (share, wide) = (self.wide_share(), WIDENING.powi(-2));
        let (mut squares, mut factors, mut log_factors) = (zero, one, zero);
        for k in (0..self.levels.len()).rev() {
            let square = place.1[k] * place.1[k];
            let narrow = (square * one.all(0.5 * (wide - 1.0))).exp();
            squares = squares + square;
            factors = factors * narrow.mul_add(one.all(1.0 - share), one.all(share / WIDENING));
            if k % 64 == 0 {
                (log_factors, factors) = (log_factors + factors.ln_over(one), one);
            }
        }
        let excess = squares.mul_add(one.all(0.5 - 0.5 * wide), log_factors);
        (common + log_factors - squares * one.all(0.5 * wide), excess)
    }

    /// Turns `noise`, a normal vector, into an exact draw. Its latitudes come holding their widths.
    ///
    /// Given a point x and a step ε in (0, 1], it turns into a *nudge* of x instead, by
    /// z ← √(1 − ε²)·z + ε·noise in every coordinate. That leaves the law without its wide tails as it is,
    /// so a target near the law accepts long steps in any dimension (Cotter, Roberts, Stuart and White 2013).
    #[inline(always)]
    pub fn shape<S: Simd>(&self, noise: &mut Place<S>, from: Option<(&mut Place<S>, Lanes<S>)>) {
        let (rest, latitudes) = noise;
        // The parts of a normal vector along the axes and across them are independent and normal.
        for k in 0..self.levels.len() {
            latitudes[k] = latitudes[k] * rest.take_out(self.axes.row(k));
        }
        if let Some((x, step)) = from {
            self.locate(x);
            let kept = (step.all(1.0) - step * step).sqrt();
            for k in 0..self.levels.len() {
                latitudes[k] = step.mul_add(latitudes[k], kept * x.1[k]);
            }
            x.0.set_length(kept);
            let free = (self.axes.width() - self.levels.len()) as f64;
            let sideways = step * step.all(free.sqrt().recip());
            for i in 0..rest.0.len() {
                rest.0[i] = sideways.mul_add(rest.0[i], x.0.0[i]);
            }
        }
        self.assemble(noise);
    }

    /// Turns points into their coordinates. Returns the log-density that τ gives those latitudes, up
    /// to a constant.
    #[inline(always)]
    fn locate<S: Simd>(&self, (rest, latitudes): &mut Place<S>) -> Lanes<S> {
        for k in 0..self.levels.len() {
            latitudes[k] = rest.take_out(self.axes.row(k));
        }
        // From the inside out, so that a small radius is never a difference of large ones.
        let (mut square, one) = (rest.square(), rest.0[0].all(1.0));
        let (mut inner, mut radii) = (square.sqrt(), one);
        let free = (self.axes.width() - self.levels.len() - 1) as f64;
        let mut log_density = inner.ln_over(one) * one.all(free);
        for k in (0..self.levels.len()).rev() {
            let (height, level) = (latitudes[k], &self.levels[k]);
            square = height.mul_add(height, square);
            let outer = square.sqrt();
            let size = (height.times_sign(height) + outer).ln_over(inner);
            let gap = size.times_sign(height) - one.all(level.mean);
            latitudes[k] = gap * one.all(level.deviation.recip());
            // A product spares most of the logarithms.
            (radii, inner) = (radii * inner, outer);
            if k % 8 == 0 {
                (log_density, radii) = (log_density + radii.ln_over(one), one);
            }
        }
        log_density
    }

    /// The inverse of [`locate`](Self::locate).
    #[inline(always)]
    fn assemble<S: Simd>(&self, (rest, latitudes): &mut Place<S>) {
        let [one, mut radius] = [rest.0[0].all(1.0); 2];
        for k in 0..self.levels.len() {
            let Level { mean, deviation } = self.levels[k];
            let latitude = latitudes[k].mul_add(one.all(deviation), one.all(mean));
            let down = (latitude.times_sign(latitude) * one.all(-1.0)).exp();
            // The tanh and the sech of the latitude.
            let scale = radius / down.mul_add(down, one);
            latitudes[k] = (scale * (one - down * down)).times_sign(latitude);
            radius = scale * (down + down);
        }
        rest.set_length(radius);
        for k in 0..self.levels.len() {
            rest.add_scaled(latitudes[k], self.axes.row(k));
        }
        rest.set_length(one);
    }
}
