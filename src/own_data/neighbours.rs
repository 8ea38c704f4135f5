//! The distinct points, and how far apart they lie.

use rayon::prelude::*;

use crate::compute::{Matrix, dot};

/// Neighbours are looked for within patches of at most this many points, so time stays linear.
const PATCH: usize = 256;
/// A point's spacing is the distance to this neighbour.
const RANK: usize = 4;
/// Coordinates this close differ by rounding alone, as a pole does at two longitudes.
pub(super) const SAME_POINT: f64 = 1e-9;

/// The distinct rows of some data.
pub(super) struct Distinct {
    pub points: Matrix,
    /// For each row of the data, its row in `points`.
    pub places: Vec<usize>,
}

impl Distinct {
    pub fn of(data: &Matrix) -> Self {
        let key = |index: usize| {
            data.row(index)
                .iter()
                .map(|x| (x / SAME_POINT).round_ties_even() as i64)
        };
        let mut order: Vec<usize> = (0..data.len()).collect();
        order.par_sort_by(|&a, &b| key(a).cmp(key(b)));
        let (mut firsts, mut places) = (Vec::new(), vec![0; data.len()]);
        for copies in order.chunk_by(|&a, &b| key(a).eq(key(b))) {
            copies
                .iter()
                .for_each(|&index| places[index] = firsts.len());
            firsts.push(copies[0]);
        }
        Self {
            points: data.select(firsts),
            places,
        }
    }

    /// For each row of the data, about how far it is to its nearest few distinct neighbours.
    pub fn spacings(&self) -> Vec<f64> {
        let mut spaced: Vec<(usize, f64)> =
            (0..self.points.len()).map(|index| (index, 0.0)).collect();
        self.measure(&mut spaced);
        spaced.sort_unstable_by_key(|(index, _)| *index);
        self.places.iter().map(|&place| spaced[place].1).collect()
    }

    /// Halves the points across their widest coordinate, as a k-d tree does, until they are few.
    fn measure(&self, spaced: &mut [(usize, f64)]) {
        let row = |index: usize| self.points.row(index);
        if spaced.len() <= PATCH {
            let rank = RANK.min(spaced.len() / 2);
            let mut gaps = Vec::new();
            for place in 0..spaced.len() {
                gaps.clear();
                gaps.extend(
                    spaced
                        .iter()
                        .map(|other| 1.0 - dot(row(spaced[place].0), row(other.0))),
                );
                spaced[place].1 =
                    (2.0 * gaps.select_nth_unstable_by(rank, f64::total_cmp).1.max(0.0)).sqrt();
            }
            return;
        }
        let variance = |axis: usize| {
            let values = || {
                spaced
                    .iter()
                    .step_by(spaced.len() / PATCH)
                    .map(|(index, _)| row(*index)[axis])
            };
            let mean = values().sum::<f64>() / values().len() as f64;
            values().map(|x| (x - mean).powi(2)).sum::<f64>()
        };
        let variances = (0..self.points.width()).map(|axis| (axis, variance(axis)));
        let axis = variances
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0, |widest| widest.0);
        let middle = spaced.len() / 2;
        spaced.select_nth_unstable_by(middle, |a, b| row(a.0)[axis].total_cmp(&row(b.0)[axis]));
        let (low, high) = spaced.split_at_mut(middle);
        rayon::join(|| self.measure(low), || self.measure(high));
    }
}
