//! Recognising the points that a model was fitted to, on which it does too well.
//!
//! Every fit stores one hash of all its points, which tells nothing of any one of them. A kernel
//! base holds the points themselves, so there a part of them can be recognised too.

use sha2::{Digest, Sha256};
use statrs::function::gamma::gamma_lr;

use crate::model::{KernelEstimate, Model, Tree};
use crate::own_data::precision::{Distinct, EFFORT, Rounding, SAME_POINT};
use crate::sec3_setting::Points;

/// A hash of the points in any order. It leaves out their last digits, in which one machine's sine
/// differs from another's.
pub(crate) fn digest(points: &Points) -> String {
    let whole = |x: &f64| (x * f64::from(1 << 24)).round() as i32;
    let values: Vec<i32> = points.values().iter().map(whole).collect();
    let mut rows: Vec<&[i32]> = values.chunks(points.dimension()).collect();
    rows.sort_unstable();
    hash(rows.into_iter().flatten().map(|x| x.to_le_bytes()))
}

fn hash(parts: impl Iterator<Item = impl AsRef<[u8]>>) -> String {
    let hash = parts.fold(Sha256::new(), Sha256::chain_update);
    format!("{:x}", hash.finalize())
}

/// How many of the `points` the model is known to have been fitted to, given the digest it stores.
pub(crate) fn fitted_among(points: &Points, model: &Model, stored: Option<&str>) -> usize {
    // Model files of release 0.1.0 hold a hash of the points in their order.
    let in_order = || hash(points.values().iter().map(|x| x.to_le_bytes()));
    let is_all = |stored: &str| stored == digest(points) || stored == in_order();
    match model {
        _ if stored.is_some_and(is_all) => points.len(),
        Model::Tilted(tilted) => on_centres(points, tilted.base()),
        _ => 0,
    }
}

/// How many of the points are centres of kernels. It is 0 if new points could hit so many centres by
/// chance, as they do on a coarse grid.
fn on_centres(points: &Points, base: &KernelEstimate) -> usize {
    let (distinct, tree) = (Distinct::of(points), Tree::new(base.centres()));
    let step = Rounding::of(points).map_or(0.0, |rounding| rounding.coarsest());
    let (mut rows, mut places, mut by_rounding) = (0.0, 0.0, 0.0);
    for (x, count) in distinct.points.rows().zip(&distinct.counts) {
        let gaps = tree.nearest(x, 2, EFFORT);
        if gaps[0] < SAME_POINT {
            (rows, places) = (rows + count, places + 1.0);
        }
        // About the chance that a centre falls in this cell, judging by how far away the others are.
        let gap = gaps.into_iter().find(|&gap| gap >= SAME_POINT);
        by_rounding += gap.map_or(1.0, |gap| (step / gap).powi(x.len() as i32 - 1).min(1.0));
    }
    // A new point falls on a centre about as often as the fitted ones fell on each other.
    let repeated: f64 = base.counts.iter().filter(|&&count| count > 1.0).sum();
    let share = (repeated + 3.0 * repeated.sqrt()) / base.counts.iter().sum::<f64>();
    let expected = (share * points.len() as f64).max(by_rounding).max(1e-9);
    match places > 0.0 && gamma_lr(places, expected) < 1e-4 {
        true => rows as usize,
        false => 0,
    }
}
