//! Two equal-area views of 𝕊². On both, a region's share of the page times its density is its
//! share of the mass.
//!
//! Lambert's azimuthal view puts a point as far from the centre as its chord is long. Neither a pole
//! nor the date line is special to it, so it suits any region. Hammer's view of the whole world
//! halves each longitude, and takes Lambert's view of the hemisphere that results.

use std::f64::consts::SQRT_2;

use super::field::Place;
use crate::compute::{dot, normalize};
use crate::files::{degrees, unit_vector};

pub(super) type Vector = [f64; 3];

/// A map between the sphere and a frame, with east to the right and north up at its centre.
#[derive(Clone, Copy, Debug)]
pub(super) struct View {
    /// The centre, east and north.
    axes: [Vector; 3],
    /// Half the width and half the height, as chords.
    pub half: (f64, f64),
    pub is_world: bool,
}

impl View {
    /// Hammer's view. It is meant to be drawn twice as wide as high.
    pub const WORLD: Self = Self {
        axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        half: (SQRT_2, SQRT_2),
        is_world: true,
    };

    /// Lambert's view, cut to a rectangle.
    pub fn region(centre: Vector, half: (f64, f64)) -> Self {
        let [latitude, longitude] = degrees(&centre);
        let east = unit_vector(0.0, longitude + 90.0);
        Self {
            axes: [centre, east, unit_vector(latitude + 90.0, longitude)],
            half,
            is_world: false,
        }
    }

    /// Where a point lies, perhaps outside the frame.
    pub fn place(&self, x: &[f64]) -> Place {
        let halved = |[latitude, longitude]: [f64; 2]| unit_vector(latitude, longitude / 2.0);
        let halved = self.is_world.then(|| halved(degrees(x)));
        let x = halved.as_ref().map_or(x, |halved| halved);
        let [ahead, east, north] = self.axes.map(|axis| dot(&axis, x));
        // The antipode is the whole circle of chord 2.
        if ahead < -1.0 + 1e-12 {
            return (2.0 / self.half.0, 0.0);
        }
        let stretch = (2.0 / (1.0 + ahead)).sqrt();
        (stretch * east / self.half.0, stretch * north / self.half.1)
    }

    /// The point at a place that the map [`covers`](Self::covers).
    pub fn point(&self, (across, up): Place) -> Vector {
        let (east, north) = (across * self.half.0, up * self.half.1);
        let squared = east * east + north * north;
        let shrink = (1.0 - squared / 4.0).sqrt();
        let parts = [1.0 - squared / 2.0, shrink * east, shrink * north];
        let mut point = [0, 1, 2].map(|k| dot(&parts, &self.axes.map(|axis| axis[k])));
        if self.is_world {
            // Squaring x + iy doubles the longitude.
            let [x, y, z] = point;
            point = [x * x - y * y, 2.0 * x * y, z * x.hypot(y)];
            normalize(&mut point);
        }
        point
    }

    /// Whether a place is on the map: within an ellipse for the world, and a rectangle for a region.
    pub fn covers(&self, (across, up): Place) -> bool {
        match self.is_world {
            true => across * across + up * up <= 1.0 + 1e-9,
            false => across.abs() <= 1.0 && up.abs() <= 1.0,
        }
    }

    /// The parts in view of a line through `points`.
    pub fn lines(&self, points: &[Vector]) -> Vec<Vec<Place>> {
        let mut lines: Vec<Vec<Place>> = Vec::new();
        for [from, to] in points.array_windows().filter_map(|two| self.segment(two)) {
            match lines.last_mut().filter(|line| line.last() == Some(&from)) {
                Some(line) => line.push(to),
                None => lines.push(vec![from, to]),
            }
        }
        lines
    }

    /// The part in view of a short step between two points. A region clips it after Liang and Barsky.
    fn segment(&self, [from, to]: &[Vector; 2]) -> Option<[Place; 2]> {
        let (a, b) = (self.place(from), self.place(to));
        if self.is_world {
            let crosses_date_line = (degrees(from)[1] - degrees(to)[1]).abs() > 180.0;
            return (!crosses_date_line).then_some([a, b]);
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sec3_setting::Points;

    /// Each view, with the share of the sphere that it shows.
    fn views() -> [(View, f64); 3] {
        [
            (View::WORLD, 1.0),
            (View::region([0.6, 0.0, -0.8], (1.0, 1.0)), 0.25),
            (View::region([0.0, 0.0, 1.0], (1.0, 1.0)), 0.25),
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
        let (across, up) = View::WORLD.place(&[0.8, 0.36, 0.48]);
        assert!(across > 0.0 && up > 0.0);
        let (across, up) = View::region([0.0, 1.0, 0.0], (1.0, 1.0)).place(&[-0.36, 0.8, 0.48]);
        assert!(across > 0.0 && up > 0.0);
    }

    #[test]
    fn lines_stop_at_the_frame_and_at_the_date_line() {
        let equator = [170.0, 179.0, 181.0, 190.0].map(|lon| unit_vector(0.0, lon));
        assert_eq!(View::WORLD.lines(&equator).len(), 2);
        let lines = View::region(unit_vector(0.0, 180.0), (0.1, 0.1)).lines(&equator);
        let [line] = &lines[..] else {
            panic!("{lines:?}")
        };
        assert!((line[0].0 + 1.0).abs() < 1e-12 && (line[3].0 - 1.0).abs() < 1e-12);
        // Seen from the antipode, the same line would leap across the frame.
        assert!(
            View::region(unit_vector(0.0, 0.0), (0.1, 0.1))
                .lines(&equator)
                .is_empty()
        );
    }
}
