//! The distinct points, and how far apart they lie.

use rayon::prelude::*;

use crate::compute::{Matrix, Stream, normalize};
use crate::model::Tree;

/// Coordinates this close differ by rounding alone, as a pole does at two longitudes.
pub(super) const SAME_POINT: f64 = 1e-9;
/// The points that a search for neighbours may look at.
const EFFORT: usize = 256;

/// The distinct rows of some data.
pub(super) struct Distinct {
    pub points: Matrix,
    /// How often each comes up.
    pub counts: Vec<f64>,
}

impl Distinct {
    pub fn of(data: &Matrix) -> Self {
        Self::with_places(data).0
    }

    /// Also gives, for each row of the data, its row in `points`.
    fn with_places(data: &Matrix) -> (Self, Vec<usize>) {
        let key = |index: usize| {
            data.row(index)
                .iter()
                .map(|x| (x / SAME_POINT).round_ties_even() as i64)
        };
        let mut order: Vec<usize> = (0..data.len()).collect();
        order.par_sort_by(|&a, &b| key(a).cmp(key(b)));
        let (mut firsts, mut counts, mut places) = (Vec::new(), Vec::new(), vec![0; data.len()]);
        for copies in order.chunk_by(|&a, &b| key(a).eq(key(b))) {
            copies
                .iter()
                .for_each(|&index| places[index] = firsts.len());
            firsts.push(copies[0]);
            counts.push(copies.len() as f64);
        }
        let points = data.select(firsts);
        (Self { points, counts }, places)
    }

    pub fn select(&self, rows: impl Iterator<Item = usize> + Clone) -> Self {
        Self {
            points: self.points.select(rows.clone()),
            counts: rows.map(|row| self.counts[row]).collect(),
        }
    }
}

/// For each row of some data, the size of detail that is mere chance or rounding there. Blurred by
/// that much, repeated points grow no spikes.
pub(super) struct Blur {
    /// The deviation in each direction.
    deviations: Vec<f64>,
    repeated: Vec<bool>,
}

impl Blur {
    /// The blur of `data`, and its distinct points.
    pub fn of(data: &Matrix) -> (Self, Distinct) {
        let (distinct, places) = Distinct::with_places(data);
        // The neighbour that is one step away on a grid, and the share of that step. In high
        // dimension neighbours are as far apart as a cluster is wide, so the blur fades.
        let (rank, share) = match data.width() {
            2 => (2, 0.5),
            dimension => (4, 0.75 / (dimension - 1) as f64),
        };
        let (tree, rank) = (
            Tree::new(&distinct.points),
            rank.min(distinct.points.len() / 2),
        );
        let rows = distinct.points.values().par_chunks(data.width());
        let deviation = |x| share * tree.nearest(x, rank + 1, EFFORT)[rank];
        let deviations: Vec<f64> = rows.map(deviation).collect();
        let blur = Self {
            deviations: places.iter().map(|&place| deviations[place]).collect(),
            repeated: places.iter().map(|&at| distinct.counts[at] > 1.0).collect(),
        };
        (blur, distinct)
    }

    /// Whether this row of the data has a copy.
    pub fn is_repeated(&self, row: usize) -> bool {
        self.repeated[row]
    }

    /// Moves `x`, which is this row of the data, at random.
    pub fn apply(&self, row: usize, x: &mut [f64], stream: &mut Stream) {
        x.iter_mut()
            .for_each(|x| *x += self.deviations[row] * stream.normal());
        normalize(x);
    }
}
