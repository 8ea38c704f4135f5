//! Proposals that are fitted to a cloud of points, with a law for each of its clusters.

use super::axes::fitted_law;
use super::mixture::{Mixture, best_by_doubling};
use super::proposal::{Component, Proposal, UNIFORM_SHARE};
use crate::compute::{Matrix, Stream, normalize};

const MOST_CLUSTERS: usize = 32;
/// A cluster with fewer points has no measurable shape.
const LEAST_MEMBERS: usize = 6;
/// The points that are fitted, at most.
const MOST_POINTS: usize = 8192;
/// Each blurred copy of a law is this much wider than the last.
const BLUR_RATIO: f64 = 1.7;

impl Proposal {
    /// A law for each cluster of `points`, with as many clusters as pay for their parameters.
    pub(super) fn around(points: &Matrix, stream: &mut Stream) -> Self {
        let (dimension, stride) = (points.width(), points.len().div_ceil(MOST_POINTS));
        // Copies of one point would pass for a cluster of no width.
        let mut rows = Vec::from_iter(points.rows().step_by(stride.max(1)));
        rows.sort_by(|x, y| x[0].total_cmp(&y[0]));
        rows.dedup();
        let points = Matrix::from_rows(dimension, rows);
        best_by_doubling(MOST_CLUSTERS, (0.0, Self::uniform(dimension)), |count| {
            let mut clusters = Mixture::clusters(&points, count, stream);
            clusters.retain(|cluster| cluster.len() >= LEAST_MEMBERS);
            let q = Self::mixed(clusters.iter().map(|c| (c.len() as f64, fitted_law(c))));
            // A needless parameter gains half a nat by chance, and is charged three times that.
            (q.merit(&points, 1.5), q)
        })
    }

    /// Laws around `data`, and a little of τ.
    pub(crate) fn near(data: &Matrix, stream: &mut Stream) -> Self {
        let (around, tau) = (Self::around(data, stream), Self::uniform(data.width()));
        Self::mixed([(1.0 - UNIFORM_SHARE, around), (UNIFORM_SHARE, tau)])
    }

    /// One proposal for every model that training on `data` may pass through, from τ to a close fit.
    ///
    /// It has laws around the data, a ladder of ever more blurred copies of each, and τ. The ladder
    /// covers a model's tails, so that training cannot hide mass there.
    pub(crate) fn covering(data: &Matrix, stream: &mut Stream) -> Self {
        let dimension = data.width();
        let mut laws = vec![(UNIFORM_SHARE, Self::uniform(dimension))];
        for Component { law, weight, .. } in Self::around(data, stream).components {
            let own = Self::of_law(law);
            let draws = own.draws((256 + 8 * dimension).min(2048), stream).0;
            let gaps = draws.rows().zip(draws.rows().skip(1));
            let gaps = gaps.flat_map(|(x, y)| x.iter().zip(y).map(|(x, y)| (x - y).powi(2)));
            let radius = (gaps.sum::<f64>() / (2 * draws.len()) as f64).sqrt();
            let first = (0.7 * radius).max(1e-9);
            let blurs = std::iter::successors(Some(first), |blur| Some(BLUR_RATIO * blur));
            for (rung, blur) in (0..).zip(blurs.take_while(|&blur| blur < 3.0)) {
                let mut blurred = draws.clone();
                for x in blurred.rows_mut() {
                    let deviation = blur / (dimension as f64).sqrt();
                    x.iter_mut().for_each(|x| *x += deviation * stream.normal());
                    normalize(x);
                }
                laws.push((0.2 * weight / f64::from(rung + 1), fitted_law(&blurred)));
            }
            laws.push((0.6 * weight, own));
        }
        Self::mixed(laws)
    }
}
