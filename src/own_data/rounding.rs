//! The grid of degrees to which points were rounded, as wind directions and places mostly are.
//!
//! Rounded points tie, and a continuous law never does. So whatever compares them with a model at
//! a fine scale, a narrow kernel or a narrow bar, must know the grid.

use crate::files::Coordinates;
use crate::sec3_setting::Points;

/// Steps are whole numbers of these, which covers five decimals of a degree and three of a second.
const UNITS_PER_DEGREE: f64 = 3.6e6;
const TURN: u64 = 360 * UNITS_PER_DEGREE as u64;
/// Eight points of the compass. Anything coarser is the shape of the data, and no rounding.
const COARSEST: f64 = 45.0;
/// Fewer distinct values lie on some coarse grid by chance.
const FEWEST_VALUES: usize = 4;

/// Evenly spaced values of one coordinate, in degrees.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    /// One of the values: not always 0, since sectors may go by their centres.
    pub origin: f64,
    /// It divides 360.
    pub step: f64,
}

impl Grid {
    /// The coarsest grid that holds all the values.
    fn of(mut degrees: impl Iterator<Item = f64>) -> Option<Self> {
        let origin = degrees.next()?;
        let (mut step, mut distinct) = (TURN, vec![0]);
        for value in degrees {
            let units = (value - origin).rem_euclid(360.0) * UNITS_PER_DEGREE;
            ((units - units.round()).abs() < 1e-4).then_some(())?;
            let mut rest = units.round() as u64 % TURN;
            if distinct.len() < FEWEST_VALUES && !distinct.contains(&rest) {
                distinct.push(rest);
            }
            while rest > 0 {
                (step, rest) = (rest, step % rest);
            }
        }
        let step = step as f64 / UNITS_PER_DEGREE;
        (distinct.len() == FEWEST_VALUES && step <= COARSEST).then_some(Self { origin, step })
    }

    fn nearest(self, degrees: f64) -> f64 {
        self.origin + ((degrees - self.origin) / self.step).round() * self.step
    }
}

/// The grid of an angle, or those of a latitude and a longitude.
#[derive(Clone, Debug)]
pub(crate) struct Rounding {
    coordinates: Coordinates,
    pub grids: Vec<Grid>,
}

impl Rounding {
    pub fn of(points: &Points) -> Option<Self> {
        let coordinates = [Coordinates::Angle, Coordinates::LatLon]
            .into_iter()
            .find(|coordinates| coordinates.dimension() == Some(points.dimension()))?;
        let degrees = coordinates.of(points).ok()?;
        let grids = (0..degrees.width()).map(|k| Grid::of(degrees.rows().map(|row| row[k])));
        Some(Self {
            coordinates,
            grids: grids.collect::<Option<_>>()?,
        })
    }

    /// Rounds other points of the same sphere likewise.
    pub fn apply(&self, points: &Points) -> Points {
        let same_sphere = "the points are finite, and on the sphere of the grid";
        let mut degrees = self.coordinates.of(points).expect(same_sphere);
        for row in degrees.rows_mut() {
            for (value, grid) in row.iter_mut().zip(&self.grids) {
                *value = grid.nearest(*value);
            }
            if let [latitude, _] = row {
                *latitude = latitude.clamp(-90.0, 90.0);
            }
        }
        self.coordinates.to_points(degrees).expect(same_sphere)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_is_found_only_where_the_values_show_one() {
        let step = |degrees: &[f64]| {
            let points = Points::on_circle(degrees.iter().map(|x| x.to_radians()));
            Some(Rounding::of(&points)?.grids[0].step)
        };
        assert_eq!(step(&[337.5, 0.0, 45.0, 90.0]), Some(22.5));
        assert_eq!(step(&[355.0, 5.0, 25.0, 55.0]), Some(10.0));
        assert_eq!(step(&[0.1, 200.2, 0.4, 359.9]), Some(0.1));
        assert_eq!(step(&[0.0, 90.0, 180.0, 270.0]), None);
        assert_eq!(step(&[10.0, 20.0, 10.0, 20.0, 10.0]), None);
        assert_eq!(step(&[1.0, 2.0, 3.0, 4.0, 2f64.sqrt()]), None);
    }
}
