//! Where training starts: a few tall caps for the coarse shape, and many flat ones for the detail.

use rayon::prelude::*;

use super::caps::{Cap, FULL_DEPTH, LEAST_DEPTH};
use crate::compute::{Matrix, Stream, add_scaled, dot, normalize};
use crate::sec3_setting::{Mixture, VonMisesFisher};

/// The log-density against τ that a mixture's caps leave outside them: 1% of the mass.
const BACKGROUND: f64 = -4.6;

/// The von Mises–Fisher law of `points`, which is one cap over the whole sphere.
pub(super) fn linear(points: &Matrix) -> Cap {
    let mut sum = vec![0.0; points.width()];
    points.rows().for_each(|x| add_scaled(&mut sum, 1.0, x));
    let law = VonMisesFisher::fitted(&sum, points.len() as f64);
    Cap {
        centre: law.mean().to_vec(),
        depth: FULL_DEPTH,
        height: -FULL_DEPTH * law.concentration(),
    }
}

/// One cap for each component of `mixture`, with its slope κ. From the widest to the sharpest,
/// each is as tall as brings the density at its centre up to the mixture's. That is exact for
/// clusters far apart, and a first guess for the rest.
pub(super) fn clusters(mixture: &Mixture) -> Vec<Cap> {
    let mut laws: Vec<_> = mixture.laws().collect();
    laws.sort_by(|a, b| a.concentration().total_cmp(&b.concentration()));
    let mut caps: Vec<Cap> = Vec::new();
    for law in laws {
        let energy: f64 = caps
            .iter()
            .map(|cap| cap.energy(dot(&cap.centre, law.mean())))
            .sum();
        let missing = mixture.log_density(law.mean(), &mut Vec::new()) - (BACKGROUND - energy);
        if missing > 0.0 {
            let depth = (missing / law.concentration()).clamp(LEAST_DEPTH, FULL_DEPTH);
            caps.push(Cap {
                centre: law.mean().to_vec(),
                depth,
                height: -missing,
            });
        }
    }
    caps
}

/// `count` caps of height 0, each around the k nearest neighbours of one of the distinct
/// `points`, which are in random order. With k log-uniform, they cover the data at every scale.
pub(super) fn flat(points: &Matrix, count: usize, stream: &Stream) -> Vec<Cap> {
    let (n, dimension) = (points.len() as f64, points.width() as f64);
    let fewest = (2.0 * (dimension + 1.0)).min(n / 2.0).max(1.0);
    let most = (n * 0.5).max(fewest);
    let (mean, power) = (1.0, 1.0);
    let cap = |index: usize| {
        let k = (fewest * (most / fewest).powf(stream.child(index).uniform().powf(power))) as usize;
        let nearest = |centre: &[f64]| {
            let mut gaps: Vec<_> = points.rows().map(|x| (1.0 - dot(centre, x), x)).collect();
            let k = k.min(gaps.len() - 1);
            gaps.select_nth_unstable_by(k, |a, b| a.0.total_cmp(&b.0));
            gaps.truncate(k + 1);
            gaps
        };
        // In high dimension a point is far from all others, and a cap on it would learn it alone.
        let mut centre = points.row(index % points.len()).to_vec();
        nearest(&centre)
            .iter()
            .for_each(|(_, x)| add_scaled(&mut centre, mean, x));
        normalize(&mut centre);
        let depth = nearest(&centre)
            .last()
            .map_or(FULL_DEPTH, |farthest| farthest.0);
        Cap {
            centre,
            depth: depth.clamp(LEAST_DEPTH, FULL_DEPTH),
            height: 0.0,
        }
    };
    (0..count).into_par_iter().map(cap).collect()
}
