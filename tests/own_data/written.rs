//! The ways in which real files round their points.

use shallow_ebm::files::Coordinates;
use shallow_ebm::{Matrix, Points};

/// What is written for a coordinate, given its row.
type Rule = fn(f64, usize) -> f64;

/// A name, the coordinates that are written, and the rule.
pub struct Written(pub &'static str, pub Coordinates, Rule);

fn round(x: f64, step: f64) -> f64 {
    (x / step).round() * step
}

pub const WAYS: [Written; 14] = {
    use Coordinates::{Angle, Cartesian, LatLon};
    [
        Written("whole degrees", Angle, |x, _| x.round()),
        Written("16 sectors in whole degrees", Angle, |x, _| {
            round(x, 22.5).round()
        }),
        Written("32 sectors to 0.1°", Angle, |x, _| {
            round(round(x, 11.25), 0.1)
        }),
        Written("16 sectors to 10°", Angle, |x, _| {
            round(round(x, 22.5), 10.0)
        }),
        Written("10° with a fifth to 1°", Angle, |x, row| {
            round(x, if row % 5 == 0 { 1.0 } else { 10.0 })
        }),
        Written("1° and 5° and 10°", Angle, |x, row| {
            round(x, [1.0, 5.0, 10.0][row % 3])
        }),
        Written("10° in radians to 0.001", Angle, |x, _| {
            round(round(x, 10.0).to_radians(), 0.001).to_degrees()
        }),
        Written("radians to 0.01", Angle, |x, _| {
            round(x.to_radians(), 0.01).to_degrees()
        }),
        Written("places to 5°", LatLon, |x, _| round(x, 5.0)),
        Written("places to 2.5° in float32 radians", LatLon, |x, _| {
            f64::from(round(x, 2.5).to_radians() as f32).to_degrees()
        }),
        Written("half of the places to 5°", LatLon, |x, row| {
            round(x, [1e-4, 5.0][row % 2])
        }),
        Written("places in radians to 0.1", LatLon, |x, _| {
            round(x.to_radians(), 0.1).to_degrees()
        }),
        Written("vectors to 0.01", Cartesian, |x, _| round(x, 0.01)),
        Written("exact", Cartesian, |x, _| x),
    ]
};

impl Written {
    /// The dimension to try it in.
    pub fn dimension(&self) -> usize {
        self.1.dimension().unwrap_or(2)
    }

    pub fn apply(&self, points: &Points) -> Points {
        let mut rows = self.1.of(points).unwrap();
        if self.1 == Coordinates::LatLon {
            // A tenth of a radian would round the rare point by a pole past it.
            rows.rows_mut().for_each(|x| x[0] = x[0].clamp(-88.0, 88.0));
        }
        let each = rows.values().iter().enumerate();
        let values = each.map(|(k, &x)| self.2(x, k / rows.width()));
        self.1
            .to_points(Matrix::new(rows.width(), values.collect()))
            .unwrap()
    }
}
