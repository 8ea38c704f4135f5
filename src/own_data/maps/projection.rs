//! Two equal-area views of 𝕊². On both, a region's share of the page times its density is its
//! share of the mass.

use std::f64::consts::SQRT_2;

use super::field::Place;
use crate::compute::{add_scaled, dot, normalize};

pub(super) type Vector = [f64; 3];

/// The point at a latitude and a longitude, in degrees.
pub(super) fn unit_vector(latitude: f64, longitude: f64) -> Vector {
    let (z, radius) = latitude.to_radians().sin_cos();
    let (sin, cos) = longitude.to_radians().sin_cos();
    [radius * cos, radius * sin, z]
}

/// The latitude and the longitude of a point, in degrees.
pub(super) fn degrees(x: &[f64]) -> [f64; 2] {
    [x[2].atan2(x[0].hypot(x[1])), x[1].atan2(x[0])].map(f64::to_degrees)
}

/// A map between the sphere and a frame, with east to the right and north up at its centre.
pub(super) trait Projection {
    /// Where a point lies, perhaps outside the frame.
    fn place(&self, x: &[f64]) -> Place;

    /// The point at a place, if the map [`covers`](Self::covers) it.
    fn point(&self, place: Place) -> Vector;

    fn covers(&self, place: Place) -> bool;

    /// The part in view of a short step between two points.
    fn segment(&self, from: &Vector, to: &Vector) -> Option<[Place; 2]>;

    /// The parts in view of a line through `points`.
    fn lines(&self, points: &[Vector]) -> Vec<Vec<Place>> {
        let mut lines: Vec<Vec<Place>> = Vec::new();
        for [from, to] in points
            .windows(2)
            .filter_map(|two| self.segment(&two[0], &two[1]))
        {
            match lines.last_mut().filter(|line| line.last() == Some(&from)) {
                Some(line) => line.push(to),
                None => lines.push(vec![from, to]),
            }
        }
        lines
    }
}

/// Lambert's azimuthal view, cut to a rectangle: a point lies as far from the centre as its chord
/// is long. Neither a pole nor the date line is special to it.
#[derive(Debug)]
pub(super) struct Region {
    /// The centre, east and north.
    axes: [Vector; 3],
    /// Half the width and half the height, as chords.
    pub half: (f64, f64),
}

impl Region {
    pub fn new(centre: Vector, half: (f64, f64)) -> Self {
        let [latitude, longitude] = degrees(&centre);
        let east = unit_vector(0.0, longitude + 90.0);
        let axes = [centre, east, unit_vector(latitude + 90.0, longitude)];
        Self { axes, half }
    }
}

impl Projection for Region {
    fn place(&self, x: &[f64]) -> Place {
        let [ahead, east, north] = self.axes.map(|axis| dot(&axis, x));
        // The antipode is the whole circle of chord 2.
        if ahead < -1.0 + 1e-12 {
            return (2.0 / self.half.0, 0.0);
        }
        let stretch = (2.0 / (1.0 + ahead)).sqrt();
        (stretch * east / self.half.0, stretch * north / self.half.1)
    }

    fn point(&self, (across, up): Place) -> Vector {
        let (east, north) = (across * self.half.0, up * self.half.1);
        let squared = east * east + north * north;
        let shrink = (1.0 - squared / 4.0).sqrt();
        let mut x = [0.0; 3];
        let parts = [1.0 - squared / 2.0, shrink * east, shrink * north];
        for (part, axis) in parts.into_iter().zip(&self.axes) {
            add_scaled(&mut x, part, axis);
        }
        x
    }

    fn covers(&self, (across, up): Place) -> bool {
        across.abs() <= 1.0 && up.abs() <= 1.0
    }

    /// Clipped after Liang and Barsky.
    fn segment(&self, from: &Vector, to: &Vector) -> Option<[Place; 2]> {
        let (a, b) = (self.place(from), self.place(to));
        let (mut enter, mut leave) = (0f64, 1f64);
        for (start, end) in [(a.0, b.0), (a.1, b.1)] {
            let [low, high] = [-1.0, 1.0].map(|edge| (edge - start) / (end - start));
            (enter, leave) = (enter.max(low.min(high)), leave.min(low.max(high)));
        }
        let along = |t: f64| ((1.0 - t) * a.0 + t * b.0, (1.0 - t) * a.1 + t * b.1);
        // Near the antipode, a short step may leap across the frame.
        (enter < leave && dot(from, &self.axes[0]) > -0.8).then(|| [enter, leave].map(along))
    }
}

/// Hammer's view of the whole sphere: halve each longitude, and take Lambert's view of the
/// hemisphere that results. It is meant to be drawn twice as wide as high.
pub(super) struct World;

impl World {
    const HEMISPHERE: Region = Region {
        axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        half: (SQRT_2, SQRT_2),
    };
}

impl Projection for World {
    fn place(&self, x: &[f64]) -> Place {
        let [latitude, longitude] = degrees(x);
        Self::HEMISPHERE.place(&unit_vector(latitude, longitude / 2.0))
    }

    fn point(&self, place: Place) -> Vector {
        // Squaring x + iy doubles the longitude.
        let [x, y, z] = Self::HEMISPHERE.point(place);
        let mut point = [x * x - y * y, 2.0 * x * y, z * x.hypot(y)];
        normalize(&mut point);
        point
    }

    fn covers(&self, (across, up): Place) -> bool {
        across * across + up * up <= 1.0 + 1e-9
    }

    fn segment(&self, from: &Vector, to: &Vector) -> Option<[Place; 2]> {
        let crosses_date_line = (degrees(from)[1] - degrees(to)[1]).abs() > 180.0;
        (!crosses_date_line).then(|| [self.place(from), self.place(to)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sec3_setting::Points;

    /// Each view, with the share of the sphere that it shows.
    fn views() -> [(Box<dyn Projection>, f64); 3] {
        [
            (Box::new(World), 1.0),
            (Box::new(Region::new([0.6, 0.0, -0.8], (1.0, 1.0))), 0.25),
            (Box::new(Region::new([0.0, 0.0, 1.0], (1.0, 1.0))), 0.25),
        ]
    }

    #[test]
    fn a_place_leads_back_to_its_point() {
        for (view, _) in views() {
            for x in Points::fibonacci(200).rows() {
                assert!(1.0 - dot(&view.point(view.place(x)), x) < 1e-12, "{x:?}");
            }
        }
    }

    #[test]
    fn equal_areas_of_the_page_hold_equal_areas_of_the_sphere() {
        let points = Points::fibonacci(100_000);
        for (view, share) in views() {
            for (left, low) in [(-0.2, -0.2), (0.3, 0.3), (-0.9, -0.1)] {
                let inside = |&(x, y): &(f64, f64)| {
                    (left..left + 0.4).contains(&x) && (low..low + 0.4).contains(&y)
                };
                let found = points.rows().map(|x| view.place(x)).filter(inside).count();
                let expected = 1e5 * share * 0.16 / std::f64::consts::PI;
                assert!(
                    (found as f64 / expected - 1.0).abs() < 0.02,
                    "{found} ≠ {expected}"
                );
            }
        }
    }

    #[test]
    fn east_is_right_and_north_is_up() {
        let (across, up) = World.place(&[0.8, 0.36, 0.48]);
        assert!(across > 0.0 && up > 0.0);
        let (across, up) = Region::new([0.0, 1.0, 0.0], (1.0, 1.0)).place(&[-0.36, 0.8, 0.48]);
        assert!(across > 0.0 && up > 0.0);
    }

    #[test]
    fn lines_stop_at_the_frame_and_at_the_date_line() {
        let equator = [170.0, 179.0, 181.0, 190.0].map(|lon| unit_vector(0.0, lon));
        assert_eq!(World.lines(&equator).len(), 2);
        let lines = Region::new(unit_vector(0.0, 180.0), (0.1, 0.1)).lines(&equator);
        let [line] = &lines[..] else {
            panic!("{lines:?}")
        };
        assert!((line[0].0 + 1.0).abs() < 1e-12 && (line[3].0 - 1.0).abs() < 1e-12);
        // Seen from the antipode, the same line would leap across the frame.
        assert!(
            Region::new(unit_vector(0.0, 0.0), (0.1, 0.1))
                .lines(&equator)
                .is_empty()
        );
    }
}
