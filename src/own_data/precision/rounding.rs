//! How points were rounded, as wind directions and places mostly are.
//!
//! Rounded points tie, and a continuous law never does. So whatever compares them with a model at
//! a fine scale, a narrow kernel or a narrow bar, must know the cell that each point stands for.

use super::grid::{Column, Grid};
use crate::compute::Matrix;
use crate::files::Coordinates;
use crate::sec3_setting::Points;

const SAME_SPHERE: &str = "the points are finite, and on the sphere of the rounding";

/// The rounding of some points, row by row.
pub(crate) enum Rounding {
    /// Unit vectors, with each coordinate rounded to this step before they were normalised again.
    Vectors(Points, f64),
    /// An angle, or a latitude and a longitude.
    Angles(Coordinates, Vec<Column>),
}

impl Rounding {
    /// How these points were rounded, unless they show no sign of it.
    pub fn of(points: &Points) -> Option<Self> {
        let holds = |&step: &f64| points.rows().all(|x| is_rounded_vector(x, step));
        if let Some(step) = [1e-2, 1e-3, 1e-4, 1e-5].into_iter().find(holds) {
            return Some(Self::Vectors(points.clone(), step));
        }
        let coordinates = *[Coordinates::Angle, Coordinates::LatLon].get(points.dimension() - 2)?;
        let degrees = coordinates.of(points).ok()?;
        let column = |k| degrees.rows().map(|row| row[k]).collect();
        let values: Vec<Vec<f64>> = (0..degrees.width()).map(column).collect();
        let grids = values.iter().zip(Grid::exact(&values));
        let columns = Vec::from_iter(grids.map(|(values, grid)| Column::new(values, grid)));
        let is_rounded = columns.iter().any(|column| column.grid.step > 0.0);
        is_rounded.then_some(Self::Angles(coordinates, columns))
    }

    /// The coarsest grid of each angle. Vectors have none.
    pub fn grids(&self) -> Vec<Grid> {
        match self {
            Self::Vectors(..) => Vec::new(),
            Self::Angles(_, columns) => columns.iter().map(|column| column.grid).collect(),
        }
    }

    /// The longest side of this row's cell, in radians.
    pub fn step(&self, row: usize) -> f64 {
        match self {
            Self::Vectors(_, step) => *step,
            Self::Angles(_, columns) => {
                let steps = columns.iter().map(|column| column.cells[row].step);
                steps.fold(0.0, f64::max).to_radians()
            }
        }
    }

    /// The longest side of any cell, in radians.
    pub fn coarsest(&self) -> f64 {
        let steps = self.grids().into_iter().map(|grid| grid.step.to_radians());
        steps.fold(self.step(0), f64::max)
    }

    /// The points, with each coordinate moved from the centre of its cell by `steps()` steps.
    pub fn scattered(&self, mut steps: impl FnMut() -> f64) -> Points {
        match self {
            Self::Vectors(points, step) => vectors(points, |x| x + step * steps()),
            Self::Angles(coordinates, columns) => {
                let rows = 0..columns[0].cells.len();
                let cells = rows.flat_map(|row| columns.iter().map(move |c| c.cells[row]));
                let moved = cells.map(|cell| cell.centre + cell.step * steps());
                angles(*coordinates, moved.collect())
            }
        }
    }

    /// Rounds other points of the same sphere to the coarsest grid.
    pub fn apply(&self, points: &Points) -> Points {
        match self {
            Self::Vectors(_, step) => vectors(points, |x| (x / step).round() * step),
            Self::Angles(coordinates, columns) => {
                let degrees = coordinates.of(points).expect(SAME_SPHERE);
                let each = degrees.values().iter().zip(columns.iter().cycle());
                let rounded = each.map(|(x, column)| column.grid.nearest(*x));
                angles(*coordinates, rounded.collect())
            }
        }
    }
}

/// Whether `x` could be a vector that was rounded to multiples of `step` and then normalised. Its
/// largest coordinate was then a whole number of steps, and the five nearest such numbers are tried.
fn is_rounded_vector(x: &[f64], step: f64) -> bool {
    let largest = x.iter().fold(0.0, |largest, x| x.abs().max(largest));
    (-2..=2).any(|offset| {
        let scale = ((largest / step).round() + f64::from(offset)) / largest;
        let mut scaled = x.iter().map(|x| x * scale);
        scaled.all(|x| (x - x.round()).abs() < 1e-8)
    })
}

fn vectors(points: &Points, change: impl FnMut(f64) -> f64) -> Points {
    let values = points.values().iter().copied().map(change).collect();
    Points::normalized(Matrix::new(points.dimension(), values)).expect(SAME_SPHERE)
}

/// The points at these angles. A latitude past a pole is folded back.
fn angles(coordinates: Coordinates, degrees: Vec<f64>) -> Points {
    let width = coordinates.dimension().map_or(1, |dimension| dimension - 1);
    let mut degrees = Matrix::new(width, degrees);
    for row in degrees.rows_mut() {
        if let [latitude, _] = row {
            *latitude = 2.0 * latitude.clamp(-90.0, 90.0) - *latitude;
        }
    }
    coordinates.to_points(degrees).expect(SAME_SPHERE)
}
