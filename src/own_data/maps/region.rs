//! The part of the sphere that a map should show.

use std::array::from_fn;

use super::field::Place;
use super::projection::{Vector, View};
use crate::compute::{Matrix, norm, normalize, quantile};

/// The share of the points on each side that may be strays, and so does not size the frame.
const STRAYS: f64 = 0.03;
/// Beyond this half-width or half-height, as chords, the whole world is the better map.
const LARGEST: (f64, f64) = (1.25, 0.95);
/// The least half-width: some six metres of the Earth.
const SMALLEST: f64 = 1e-6;

/// A frame around the bulk of `points`, and around whatever of them and of `others` lies near
/// that. There is none if they are spread over much of the sphere.
pub(super) fn around(points: &Matrix, others: &Matrix) -> Option<View> {
    // The median, which a stray row cannot pull away from the others.
    let coordinate = |axis| Vec::from_iter(points.rows().map(|x| x[axis]));
    let mut centre: Vector = from_fn(|axis| quantile(&coordinate(axis), 0.5).unwrap_or(0.0));
    if norm(&centre) == 0.0 {
        return None;
    }
    normalize(&mut centre);

    let view = |centre| View::region(centre, (1.0, 1.0));
    let first = view(centre);
    let (middle, half) = bounds(points.rows().map(|x| first.place(x)), STRAYS)?;
    let reach = half.0.max(half.1);
    if half.0 > LARGEST.0 || half.1 > LARGEST.1 {
        return None;
    }
    let is_near = |x: &&[f64]| {
        let (across, up) = first.place(x);
        (across - middle.0).abs() <= half.0 + 1.5 * reach + SMALLEST
            && (up - middle.1).abs() <= half.1 + 1.5 * reach + SMALLEST
    };
    let near: Vec<&[f64]> = points.rows().chain(others.rows()).filter(is_near).collect();
    let around = |centre| {
        let view = view(centre);
        bounds(near.iter().map(|x| view.place(x)), 0.0)
    };
    centre = first.point(around(centre)?.0);
    // Points around a pole get the usual polar map, with the prime meridian upright.
    let (_, half) = around(centre)?;
    if norm(&centre[..2]) < 0.4 * half.0.min(half.1).max(SMALLEST) {
        centre = [0.0, 0.0, centre[2].signum()];
    }
    let (middle, half) = around(centre)?;
    let padded = |middle: f64, half: f64| (1.08 * (middle.abs() + half)).max(SMALLEST);
    let (across, up) = (padded(middle.0, half.0), padded(middle.1, half.1));
    // No narrower than a square, and no wider than two.
    let half = (across.max(up), up.max(across / 2.0));
    (half.0 <= LARGEST.0 && half.1 <= LARGEST.1).then(|| View::region(centre, half))
}

/// The middle and the half-sides of the upright box that leaves out a `share` of some places on each side.
fn bounds(places: impl Iterator<Item = Place>, share: f64) -> Option<(Place, (f64, f64))> {
    let (across, up): (Vec<f64>, Vec<f64>) = places.unzip();
    let ends = |values| Some((quantile(values, share)?, quantile(values, 1.0 - share)?));
    let ((left, right), (bottom, top)) = (ends(&across)?, ends(&up)?);
    let middle = ((left + right) / 2.0, (bottom + top) / 2.0);
    Some((middle, ((right - left) / 2.0, (top - bottom) / 2.0)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{degrees, unit_vector};
    use crate::sec3_setting::Points;

    /// 11 × 11 places over these ranges of latitude and longitude.
    fn patch(south: f64, north: f64, west: f64, east: f64) -> Vec<Vector> {
        let along = |from: f64, to: f64, step: i32| from + (to - from) * f64::from(step) / 10.0;
        let place = |k| unit_vector(along(south, north, k / 11), along(west, east, k % 11));
        (0..121).map(place).collect()
    }

    fn frame(points: &[Vector]) -> Option<View> {
        around(&Matrix::from_rows(3, points), &Matrix::zeros(0, 3))
    }

    #[test]
    fn a_frame_holds_regional_points_closely_wherever_they_are() {
        for points in [
            patch(35.0, 60.0, -10.0, 30.0),
            patch(-25.0, -10.0, 170.0, 195.0),
            patch(70.0, 85.0, -180.0, 144.0),
            patch(-89.0, -80.0, 10.0, 100.0),
            patch(51.50, 51.51, -0.13, -0.12),
        ] {
            let region = frame(&points).unwrap();
            let places = points.iter().map(|x| region.place(x));
            let furthest = places.fold(0f64, |most, (x, y)| most.max(x.abs()).max(y.abs()));
            assert!((0.9..1.0).contains(&furthest), "{region:?}: {furthest}");
        }
    }

    #[test]
    fn a_stray_row_does_not_widen_the_frame() {
        let mut points = patch(40.0, 44.0, 10.0, 16.0);
        points.extend([unit_vector(0.0, 0.0), unit_vector(-42.0, -167.0)]);
        let region = frame(&points).unwrap();
        let [latitude, longitude] = degrees(&region.point((0.0, 0.0)));
        assert!((latitude - 42.0).abs() < 0.2 && (longitude - 13.0).abs() < 0.2);
        assert!(region.half.0 < 0.05, "{region:?}");
    }

    #[test]
    fn scattered_or_opposite_points_get_the_world() {
        assert!(around(&Points::fibonacci(500), &Matrix::zeros(0, 3)).is_none());
        let opposite = [patch(1.0, 2.0, 1.0, 2.0), patch(-2.0, -1.0, 181.0, 182.0)];
        assert!(frame(&opposite.concat()).is_none() && frame(&[]).is_none());
    }
}
