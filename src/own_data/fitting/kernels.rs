//! The classical rival of the network: kernel estimates of many widths, stacked.
//!
//! A kernel estimate puts a von Mises–Fisher law on each point. No one width suits both a town and
//! an ocean, so sixteen estimates are mixed. In ten of them, each kernel's width is a multiple of
//! the distance from its point to the k-th neighbour. Five have one width everywhere, and the last
//! is the uniform law. Their weights are those that suit held-out points best, which is called
//! *stacking* (Smyth and Wolpert 1999).

use rayon::prelude::*;

use super::blur::{Blurred, Centre};
use crate::compute::{Matrix, Stream, add_scaled, dot};
use crate::model::{KernelEstimate, Layer, Tree};
use crate::own_data::precision::Tie;

/// The values of k, and the multiples. A kernel of width w has the standard deviation w/√d in each
/// direction.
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

/// The most points that carry kernels. Above 𝕊² the tree prunes little, so there must be fewer.
pub(crate) fn most_points(dimension: usize) -> usize {
    match dimension {
        ..=3 => 1 << 17,
        _ => ((1 << 19) / dimension).clamp(2048, 8192),
    }
}

/// The weights of the layers, and last that of the uniform law.
pub(super) struct Stack(Vec<f64>);

impl Stack {
    /// Finds the weights by expectation–maximisation, on folds of the `centres` held out in turn.
    ///
    /// Copies of a row are held out together, or they would reward a spike on each. Where a point
    /// repeats for another reason, such as rounding, only one of its rows is held out.
    pub fn fitted(all: &Blurred, centres: &[Centre], stream: &mut Stream) -> Self {
        let size = RANKS.len() * MULTIPLES.len() + QUANTILES.len() + 1;
        let even = Self(vec![1.0 / size as f64; size]);
        let mut centres = centres.to_vec();
        stream.shuffle_front(&mut centres, usize::MAX);

        let (mut shares, mut counts) = (Vec::new(), Vec::new());
        for fold in 0..FOLDS {
            let (mut held, mut rest) = (Vec::new(), centres.clone());
            for centre in rest.iter_mut().skip(fold).step_by(FOLDS) {
                held.push(*centre);
                let is_copied = centre.tie == Tie::Copy;
                centre.count -= if is_copied { centre.count } else { 1.0 };
            }
            held.truncate(HELD_OUT);
            rest.retain(|centre| centre.count > 0.0);
            if held.is_empty() || rest.is_empty() || counts.len() >= HELD_OUT {
                break;
            }
            shares.extend(even.on(all, &rest).shares(&all.at(&held)).into_values());
            counts.extend(held.iter().map(|centre| centre.count));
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

    /// The estimate with these weights, and with kernels on the `centres`.
    pub fn on(&self, all: &Blurred, centres: &[Centre]) -> KernelEstimate {
        let points = all.at(centres);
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
        // A site keeps the width of its rounding, and no other kernel is narrower than that.
        let concentration = |(centre, width): (&Centre, f64)| {
            let width = if centre.tie == Tie::Site { 0.0 } else { width };
            let deviation = (width / d.sqrt()).max(centre.deviation).max(NARROWEST);
            // Whole numbers take a third of the space in the file.
            deviation.powi(-2).ceil()
        };
        let layer = |(widths, &weight): (Vec<f64>, &f64)| Layer {
            weight,
            concentrations: centres.iter().zip(widths).map(concentration).collect(),
        };
        let counts = centres.iter().map(|centre| centre.count).collect();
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
