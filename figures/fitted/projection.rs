//! Two equal-area views of 𝕊², each drawn within the unit disc. On both, a region's share of the
//! page times its density is its share of the mass.

use crate::compute::{add_scaled, dot, normalize};

pub(super) type Vector = [f64; 3];

/// A map between the sphere and the unit disc, with east to the right and north up.
pub(super) trait Projection {
    /// Where a point lies. Beyond the disc, it is out of view.
    fn place(&self, x: &[f64]) -> (f64, f64);

    /// The point at a place in the disc.
    fn point(&self, place: (f64, f64)) -> Vector;
}

/// Lambert's azimuthal view of a cap: a point lies as far from the middle as its chord is long.
pub(super) struct CloseUp {
    /// The centre, east and north.
    frame: [Vector; 3],
    /// The chord from the centre to the rim.
    pub chord: f64,
}

impl CloseUp {
    pub fn new(centre: Vector, chord: f64) -> Self {
        let (sin, cos) = centre[1].atan2(centre[0]).sin_cos();
        let north = [
            -centre[2] * cos,
            -centre[2] * sin,
            centre[0].hypot(centre[1]),
        ];
        Self {
            frame: [centre, [-sin, cos, 0.0], north],
            chord,
        }
    }
}

impl Projection for CloseUp {
    fn place(&self, x: &[f64]) -> (f64, f64) {
        let [ahead, east, north] = self.frame.map(|axis| dot(&axis, x));
        let stretch = (2.0 / (1.0 + ahead)).sqrt() / self.chord;
        (stretch * east, stretch * north)
    }

    fn point(&self, (across, up): (f64, f64)) -> Vector {
        let squared = (across * across + up * up) * self.chord * self.chord;
        let shrink = (1.0 - squared / 4.0).sqrt() * self.chord;
        let mut x = [0.0; 3];
        let parts = [1.0 - squared / 2.0, shrink * across, shrink * up];
        for (part, axis) in parts.into_iter().zip(&self.frame) {
            add_scaled(&mut x, part, axis);
        }
        x
    }
}

/// Hammer's view of the whole sphere: halve each longitude, and take Lambert's view of the
/// hemisphere that results. It is meant to be drawn twice as wide as high.
pub(super) struct World;

impl World {
    const HEMISPHERE: CloseUp = CloseUp {
        frame: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        chord: std::f64::consts::SQRT_2,
    };

    /// Where a latitude and a longitude lie, in radians. The longitudes ±π are the two edges.
    pub fn place_angles(latitude: f64, longitude: f64) -> (f64, f64) {
        let ((z, radius), (sin, cos)) = (latitude.sin_cos(), (longitude / 2.0).sin_cos());
        Self::HEMISPHERE.place(&[radius * cos, radius * sin, z])
    }
}

impl Projection for World {
    fn place(&self, x: &[f64]) -> (f64, f64) {
        Self::place_angles(x[2].atan2(x[0].hypot(x[1])), x[1].atan2(x[0]))
    }

    fn point(&self, place: (f64, f64)) -> Vector {
        // Squaring x + iy doubles the longitude.
        let [x, y, z] = Self::HEMISPHERE.point(place);
        let mut point = [x * x - y * y, 2.0 * x * y, z * x.hypot(y)];
        normalize(&mut point);
        point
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
            (Box::new(CloseUp::new([0.6, 0.0, -0.8], 1.0)), 0.25),
            (Box::new(CloseUp::new([0.0, 0.0, 1.0], 1.0)), 0.25),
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
        let (across, up) = CloseUp::new([0.0, 1.0, 0.0], 1.0).place(&[-0.36, 0.8, 0.48]);
        assert!(across > 0.0 && up > 0.0);
    }
}
