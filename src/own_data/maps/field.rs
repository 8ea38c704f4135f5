//! A function known on a grid over a frame, and its contours.

use contour::ContourBuilder;

/// A place in a frame: so far across and so far up from its centre, each from −1 to 1.
pub(super) type Place = (f64, f64);

pub(super) struct Field {
    pub columns: usize,
    /// At the centre of each cell, row by row from the top. NaN where there is no sphere.
    pub values: Vec<f64>,
}

impl Field {
    /// The centres of the cells of a grid, in the order of [`Field::values`].
    pub fn places(columns: usize, rows: usize) -> impl Iterator<Item = Place> + Clone {
        let middle = |index: usize, count: usize| (2 * index + 1) as f64 / count as f64 - 1.0;
        (0..columns * rows).map(move |k| (middle(k % columns, columns), -middle(k / columns, rows)))
    }

    fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    /// The index of the cell that holds a place, if it is in the frame.
    pub fn cell(&self, (across, up): Place) -> Option<usize> {
        let index = |along: f64, count: usize| {
            let index = ((along + 1.0) / 2.0 * count as f64) as usize;
            (along.abs() <= 1.0).then_some(index.min(count - 1))
        };
        Some(index(-up, self.rows())? * self.columns + index(across, self.columns)?)
    }

    /// The value in the cell that holds a place, or NaN.
    pub fn at(&self, place: Place) -> f64 {
        self.cell(place).map_or(f64::NAN, |cell| self.values[cell])
    }

    /// The lines along which the function is `level`.
    pub fn contour(&self, level: f64) -> Vec<Vec<Place>> {
        let (across, down) = (2.0 / self.columns as f64, 2.0 / self.rows() as f64);
        let finite: Vec<f64> = self.values.iter().map(|value| value.max(-1e300)).collect();
        let rings = ContourBuilder::new(self.columns, self.rows(), true).lines(&finite, &[level]);
        let rings = rings.expect("the values fill the grid");
        // The library closes each ring along the edge of the field, which is no contour.
        let at_edge = |&(x, y): &Place| {
            let beside = [(across, 0.0), (-across, 0.0), (0.0, down), (0.0, -down)];
            (beside.iter()).any(|(dx, dy)| self.at((x + 0.6 * dx, y + 0.6 * dy)).is_nan())
        };
        let place = |x: f64, y: f64| (x * across - 1.0, 1.0 - y * down);
        let mut lines = Vec::new();
        for ring in rings[0].geometry() {
            let ring = Vec::from_iter(ring.coords().map(|at| place(at.x, at.y)));
            let pieces = ring.split(at_edge).filter(|piece| piece.len() > 1);
            lines.extend(pieces.map(Vec::from));
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_contour_follows_its_level_and_not_the_edge_of_the_frame() {
        // Circles about a place near the right edge, which cuts them.
        let distance = |(x, y): Place| (x - 0.8f64).hypot(y - 0.2);
        let values = Field::places(120, 80).map(|at| -distance(at)).collect();
        let lines = Field {
            columns: 120,
            values,
        }
        .contour(-0.5);
        let places = lines.concat();
        assert!(places.iter().all(|&at| (distance(at) - 0.5).abs() < 1e-3));
        let steps = lines.iter().flat_map(|line| line.windows(2));
        let length: f64 = steps
            .map(|s| (s[0].0 - s[1].0).hypot(s[0].1 - s[1].1))
            .sum();
        let arc = std::f64::consts::PI - 0.4f64.acos();
        assert!((length - arc).abs() < 0.06, "{length} ≠ {arc}");
    }
}
