//! The distinct points, and how far apart they lie.

use rayon::prelude::*;

use crate::compute::{Matrix, quantile};
use crate::model::Tree;

/// Coordinates this close differ by rounding alone, as a pole does at two longitudes.
pub(crate) const SAME_POINT: f64 = 1e-9;
/// The points that a search for neighbours may look at.
pub(crate) const EFFORT: usize = 512;
/// Rounding explains a tie only if another point lies within this many steps.
const NEARBY: f64 = 4.0;
/// A point that comes up this often is a site, since a row is seldom entered so many times by mistake.
pub(crate) const OFTEN: f64 = 5.0;

/// The distinct rows of some data.
pub(crate) struct Distinct {
    pub points: Matrix,
    /// How often each comes up.
    pub counts: Vec<f64>,
    /// For each row of the data, its row in `points`.
    pub places: Vec<usize>,
}

/// Why a point comes up as often as it does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tie {
    /// It comes up once, or as rounding makes the points around it repeat.
    Chance,
    /// Its row was entered a few times.
    Copy,
    /// It is a place to which the data return again and again, such as a city.
    Site,
}

impl Distinct {
    pub fn of(data: &Matrix) -> Self {
        let whole = |x: &f64| (x / SAME_POINT).round_ties_even() as i64;
        let key = |index: usize| data.row(index).iter().map(whole);
        let mut order: Vec<usize> = (0..data.len()).collect();
        order.par_sort_by(|&a, &b| key(a).cmp(key(b)));
        let (mut firsts, mut counts, mut places) = (Vec::new(), Vec::new(), vec![0; data.len()]);
        for copies in order.chunk_by(|&a, &b| key(a).eq(key(b))) {
            copies.iter().for_each(|&row| places[row] = firsts.len());
            firsts.push(copies[0]);
            counts.push(copies.len() as f64);
        }
        Self {
            points: data.select(firsts),
            counts,
            places,
        }
    }

    /// What each point's count means, if the points are rounded to this `step` in radians.
    pub fn ties(&self, step: f64) -> Vec<Tie> {
        let tree = Tree::new(&self.points);
        let often = (self.places.len() as f64 / 20.0).clamp(3.0, OFTEN);
        let tie = |(place, &count): (usize, &f64)| {
            let nearest = || tree.nearest(self.points.row(place), 2, EFFORT);
            if count == 1.0 || nearest().get(1).is_some_and(|&gap| gap <= NEARBY * step) {
                Tie::Chance
            } else if count < often {
                Tie::Copy
            } else {
                Tie::Site
            }
        };
        let mut ties: Vec<Tie> = self.counts.par_iter().enumerate().map(tie).collect();
        // Among data that mostly lie at sites, a few copies are a lesser site.
        let at_sites = self.places.iter().filter(|&&at| ties[at] == Tie::Site);
        if 2 * at_sites.count() > self.places.len() {
            let copies = ties.iter_mut().filter(|tie| **tie == Tie::Copy);
            copies.for_each(|tie| *tie = Tie::Site);
        }
        ties
    }

    /// The step of a grid of no known kind, such as that of a map projection. It shows in the
    /// repeated points, whose neighbours are far more evenly spaced than chance would have them.
    pub fn lattice_step(&self) -> Option<f64> {
        // On a lattice, the nearest neighbour is at least `ratio` times as far as that of this `rank`.
        let (rank, ratio, d) = match self.points.width() {
            2 => (4, 0.35f64, 1),
            3 => (8, 0.43, 2),
            _ => return None,
        };
        let tree = Tree::new(&self.points);
        let repeated = (0..self.counts.len()).filter(|&place| self.counts[place] > 1.0);
        let gaps = repeated.map(|place| tree.nearest(self.points.row(place), rank + 1, EFFORT));
        let gaps: Vec<_> = gaps.filter(|gaps| gaps.len() > rank).collect();
        let even = gaps.iter().filter(|gaps| gaps[1] > ratio * gaps[rank]);
        let steps: Vec<f64> = even.map(|gaps| gaps[d as usize + 1]).collect();
        let all = gaps.len() as f64;
        let chance = (1.0 - ratio.powi(d)).powi(rank as i32 - 1);
        let by_chance = all * chance + 4.0 * (all * chance * (1.0 - chance)).sqrt();
        quantile(&steps, 0.5).filter(|_| steps.len() as f64 > by_chance.max(all / 2.0))
    }
}
