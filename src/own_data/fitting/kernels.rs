//! The classical rival of the network: kernel estimates of many widths, stacked.
//!
//! A kernel estimate puts a von Mises–Fisher law on each point. An adaptive one makes it as wide as
//! a multiple of the distance to the point's k-th neighbour. No one width suits both a town and an
//! ocean, so ten adaptive estimates, five of fixed width and the uniform law are mixed, with weights
//! that suit held-out points: stacking (Smyth and Wolpert 1999).

use rayon::prelude::*;

use crate::compute::{Matrix, Stream, add_scaled, dot};
use crate::model::{KernelEstimate, Layer, Tree};
use crate::own_data::precision::Tie;

/// Each k, and each multiple. A kernel's deviation in each direction is the distance times the
/// multiple, over √d.
const RANKS: [usize; 5] = [1, 3, 10, 30, 100];
const MULTIPLES: [f64; 2] = [0.5, 1.2];
/// The fixed widths are these quantiles of the distance to the nearest neighbour, over √d. They
/// serve where even a lone point tends to have a close companion, as a fire does in the next pixel.
const QUANTILES: [f64; 5] = [0.03, 0.1, 0.25, 0.5, 0.75];
/// The least deviation, in radians: 64 m on the Earth, as for a cap.
const NARROWEST: f64 = 1e-5;
/// The points that a search for neighbours may look at.
const EFFORT: usize = 4096;
/// Folds are held out in turn, until this many points have been.
const FOLDS: usize = 5;
const HELD_OUT: usize = 2000;
const EM_ROUNDS: usize = 200;
/// A layer with less weight is not worth its time and its space in the file.
const LEAST_WEIGHT: f64 = 0.003;

/// The most points that carry kernels. Above 𝕊², each sum takes nearly all of them.
pub(crate) fn most_points(dimension: usize) -> usize {
    match dimension {
        ..=3 => 1 << 17,
        _ => ((1 << 19) / dimension).clamp(2048, 8192),
    }
}

/// Distinct points that carry kernels.
pub(super) struct Centres {
    pub points: Matrix,
    pub counts: Vec<f64>,
    /// How far rounding may have moved each. No kernel on it is narrower.
    pub deviations: Vec<f64>,
    /// Why each repeats. No kernel on a site is wider than its deviation.
    pub ties: Vec<Tie>,
}

impl Centres {
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            points: self.points.select(rows.iter().copied()),
            counts: rows.iter().map(|&row| self.counts[row]).collect(),
            deviations: rows.iter().map(|&row| self.deviations[row]).collect(),
            ties: rows.iter().map(|&row| self.ties[row]).collect(),
        }
    }
}

/// The weights of the layers, and last that of the uniform law.
pub(super) struct Stack(Vec<f64>);

impl Stack {
    /// Finds the weights by expectation–maximisation on held-out folds of the points. Copies of a
    /// point stay in one fold, or they would reward a spike on each. Of other ties, one row leaves.
    pub fn fitted(distinct: &Centres, stream: &mut Stream) -> Self {
        let size = RANKS.len() * MULTIPLES.len() + QUANTILES.len() + 1;
        let even = Self(vec![1.0 / size as f64; size]);
        let mut order: Vec<usize> = (0..distinct.points.len()).collect();
        stream.shuffle_front(&mut order, distinct.points.len());

        let (mut shares, mut counts) = (Vec::new(), Vec::new());
        for fold in 0..FOLDS {
            let held = Vec::from_iter(order.iter().copied().skip(fold).step_by(FOLDS));
            let mut rest = distinct.select(&order);
            let rows = rest.counts.iter_mut().zip(&rest.ties);
            for (count, &tie) in rows.skip(fold).step_by(FOLDS) {
                *count = if tie == Tie::Copy { 0.0 } else { *count - 1.0 };
            }
            let kept = Vec::from_iter((0..order.len()).filter(|&row| rest.counts[row] > 0.0));
            if held.is_empty() || kept.is_empty() || counts.len() >= HELD_OUT {
                break;
            }
            let held = distinct.select(&held[..held.len().min(HELD_OUT)]);
            let estimate = even.on(rest.select(&kept));
            shares.extend(estimate.shares(&held.points).into_values());
            counts.extend(held.counts);
        }

        let (shares, mut weights) = (Matrix::new(size, shares), even.0);
        for _ in 0..EM_ROUNDS {
            let mut totals = vec![0.0; size];
            for (shares, count) in shares.rows().zip(&counts) {
                add_scaled(&mut totals, count / dot(shares, &weights), shares);
            }
            weights.iter_mut().zip(totals).for_each(|(w, t)| *w *= t);
            // One imagined stray point, so that a real one is never impossible.
            weights[size - 1] += 1.0;
            weights = normalised(weights);
        }
        let light = weights[..size - 1].iter_mut();
        light.filter(|w| **w < LEAST_WEIGHT).for_each(|w| *w = 0.0);
        Self(normalised(weights))
    }

    /// The estimate with these weights and a kernel on each of the `distinct` points.
    pub fn on(&self, distinct: Centres) -> KernelEstimate {
        let Centres {
            points,
            counts,
            deviations,
            ties,
        } = distinct;
        let (tree, d) = (Tree::new(&points), (points.width() - 1) as f64);
        let distances = |x| {
            let nearest = tree.nearest(x, RANKS[RANKS.len() - 1] + 1, EFFORT);
            RANKS.map(|rank| nearest[rank.min(nearest.len() - 1)])
        };
        let rows = points.values().par_chunks(points.width());
        let distances: Vec<_> = rows.map(distances).collect();
        let mut nearest: Vec<f64> = distances.iter().map(|to| to[0]).collect();
        nearest.sort_unstable_by(f64::total_cmp);

        let adaptive = (0..RANKS.len()).flat_map(|rank| {
            MULTIPLES.map(|multiple| distances.iter().map(|to| multiple * to[rank]).collect())
        });
        let quantile = |share: f64| nearest[(share * nearest.len() as f64) as usize];
        let fixed = QUANTILES.map(|share| vec![quantile(share); nearest.len()]);
        // Whole numbers take a third of the space in the file.
        let concentration = |(row, width): (usize, f64)| {
            let deviation = if ties[row] == Tie::Site {
                0.0
            } else {
                width / d.sqrt()
            };
            deviation
                .max(deviations[row])
                .max(NARROWEST)
                .powi(-2)
                .ceil()
        };
        let layer = |(widths, &weight): (Vec<f64>, &f64)| Layer {
            weight,
            concentrations: widths.into_iter().enumerate().map(concentration).collect(),
        };
        let weighted = adaptive.chain(fixed).zip(&self.0);
        let layers = weighted.filter(|(_, w)| **w > 0.0).map(layer).collect();
        KernelEstimate::new(points, counts, self.0[self.0.len() - 1], layers)
            .expect("the weights add up to 1, and the widths are in range")
    }
}

fn normalised(weights: Vec<f64>) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}
