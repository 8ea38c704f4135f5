//! Where training starts: a few tall caps for the coarse shape, and many flat ones for the detail.
//!
//! A step of Adam moves a height by hundredths of a nat, while a sharp cluster in high dimension
//! stands a hundred nats tall. So the coarse shape comes from a classical law, written as caps.

use rayon::prelude::*;

use super::caps::{Cap, FULL_DEPTH};
use crate::compute::{Matrix, Stream, add_scaled, dot, normalize};
use crate::sec3_setting::engine::{Mixture, VonMisesFisher};

/// Outside its caps a model has a flat background. A mixture is tried over each of these, as densities
/// against τ. The higher one makes smaller caps, which suit clusters that overlap.
const BACKGROUNDS: [f64; 2] = [0.01, 0.2];
/// Principal axes take two neurons each, and above this dimension that would slow every step.
const MAX_AXES: usize = 64;

/// Coarse shapes for the data, from the simplest: uniform, von Mises–Fisher, Bingham, a mixture.
/// `some` is a subset of `points`, and `mixture` was fitted to it.
pub(super) fn shapes(points: &Matrix, some: &Matrix, mixture: &Mixture) -> Vec<Vec<Cap>> {
    let law = von_mises_fisher(points);
    let linear = |slope: f64| Cap::new(law.mean().to_vec(), FULL_DEPTH, -FULL_DEPTH * slope);
    let simple = [0.0, law.concentration()].map(|slope| vec![linear(slope)]);
    let mixtures = BACKGROUNDS.map(|background| clusters(mixture, background));
    let others = axes(some).into_iter().chain(mixtures.into_iter().flatten());
    simple.into_iter().chain(others).collect()
}

/// The one von Mises–Fisher law that suits the points.
pub(super) fn von_mises_fisher(points: &Matrix) -> VonMisesFisher {
    VonMisesFisher::fitted(&points.sum_of_rows(1.0), points.len() as f64)
}

/// Bingham's law, for girdles, ellipses and antipodal pairs: a parabola along each principal axis.
fn axes(points: &Matrix) -> Option<Vec<Cap>> {
    /// Under the standard normal law, u²/2 is close to a constant plus 1.5 σ(|u| − 0.7).
    const PARABOLA: (f64, f64) = (1.5, 0.7);
    let (n, dimension) = (points.len() as f64, points.width());
    if dimension > MAX_AXES || points.len() < 4 * dimension {
        return None;
    }
    let moments = Matrix::from_fn(dimension, dimension, |i, j| {
        points.rows().map(|x| x[i] * x[j]).sum::<f64>() / n
    });
    let (variances, axes) = moments.eigen()?;
    let axis = |index, sign: f64| Vec::from_iter(axes.row(index).iter().map(|x| sign * x));
    let (longest, widest) = (dimension - 1, variances[dimension - 1]);

    let mut caps = Vec::new();
    for (index, &variance) in variances[..longest].iter().enumerate() {
        // Points exactly on a great circle would ask for a ridge of no width.
        let widened = variance.max(0.0) + 1e-4 * (1.0 - widest);
        let deviation = widened.max(1e-12).sqrt();
        let slope = PARABOLA.0 * (deviation.recip() - deviation / widest);
        let depth = 1.0 - PARABOLA.1 * deviation;
        caps.extend([1.0, -1.0].map(|sign| Cap::new(axis(index, sign), depth, slope * depth)));
    }
    // Bingham's law is even. One more cap gives each end of the longest axis its share.
    let forwards = axis(longest, 1.0);
    let ahead = points.rows().filter(|x| dot(x, &forwards) > 0.0).count() as f64;
    let log_odds = ((ahead + 0.01) / (n - ahead + 0.01)).ln();
    let emptier = axis(longest, -log_odds.signum());
    caps.push(Cap::new(emptier, 1.0, log_odds.abs() / widest.sqrt()));
    Some(caps)
}

/// One cap for each component of `mixture`, with its slope κ. From the widest to the sharpest,
/// each is as tall as brings the density at its centre up to the mixture's. That is exact for
/// clusters far apart, and a first guess for the rest.
fn clusters(mixture: &Mixture, background: f64) -> Option<Vec<Cap>> {
    let mut laws: Vec<_> = mixture.laws().collect();
    laws.sort_by(|a, b| a.concentration().total_cmp(&b.concentration()));
    let mut caps: Vec<Cap> = Vec::new();
    for law in laws {
        let energy: f64 = caps.iter().map(|cap| cap.energy(law.mean())).sum();
        let missing = mixture.log_density(law.mean(), &mut Vec::new()) - (background.ln() - energy);
        if missing > 0.0 {
            let depth = (missing / law.concentration()).min(FULL_DEPTH);
            let height = -depth * law.concentration();
            caps.push(Cap::new(law.mean().to_vec(), depth, height));
        }
    }
    (caps.len() > 1).then_some(caps)
}

/// `count` caps of height 0, each around the k nearest neighbours of one of the distinct
/// `points`, which are in random order. With k log-uniform, they cover the data at every scale.
pub(super) fn flat(points: &Matrix, count: usize, stream: &Stream) -> Vec<Cap> {
    let (n, dimension) = (points.len() as f64, points.width() as f64);
    let fewest = (2.0 * (dimension + 1.0)).min(n / 2.0);
    let log_range = (n / 4.0 / fewest).ln().max(1.0);
    let cap = |index: usize| {
        let k = fewest * (log_range * stream.child(index).uniform()).exp();
        let nearest = |centre: &[f64]| {
            let mut gaps: Vec<_> = points.rows().map(|x| (1.0 - dot(centre, x), x)).collect();
            let rank = (k as usize).min(gaps.len() - 1);
            gaps.select_nth_unstable_by(rank, |a, b| a.0.total_cmp(&b.0));
            gaps.truncate(rank + 1);
            gaps
        };
        // In high dimension a point is far from all others, and a cap on it would learn it alone.
        // The neighbours weigh a little less than 1, so that they never cancel it.
        let mut centre = points.row(index % points.len()).to_vec();
        for (_, x) in nearest(&centre) {
            add_scaled(&mut centre, 0.99, x);
        }
        normalize(&mut centre);
        let depth = nearest(&centre).last().map_or(FULL_DEPTH, |gap| gap.0);
        // Caps of one size that lie on top of each other move together, so each moves less.
        let stacked = count as f64 * k / (n * log_range);
        Cap {
            pace: stacked.max(1.0).sqrt().recip(),
            ..Cap::new(centre, depth, 0.0)
        }
    };
    (0..count).into_par_iter().map(cap).collect()
}
