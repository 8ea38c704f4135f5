//! A *proposal*: a mixture of [`Law`]s, q = Σₖ πₖ qₖ, that is close to some measure.
//!
//! Unlike a Gibbs measure, it has exact draws and a known density. Weighting its draws by e^(−f)/q
//! turns them into draws of the measure, and the closer q is, the more even the weights are.

use super::axes::fitted_law;
use super::law::{Law, Place};
use super::mixture::Mixture;
use super::nodes::Cover;
use super::weights::{pick, running_totals};
use crate::compute::{Matrix, Stream, normalize};
use crate::sec3_setting::gibbs::{Quadrature, log_sum_exp};

const MOST_CLUSTERS: usize = 32;
/// A cluster with fewer points has no measurable shape.
const LEAST_MEMBERS: usize = 6;
/// The points that are fitted, at most.
const MOST_POINTS: usize = 8192;
/// Each blurred copy of a law is this much wider than the last.
const BLUR_RATIO: f64 = 1.7;
/// The share of τ in a proposal. It bounds the weights wherever the other laws have no mass.
pub(super) const UNIFORM_SHARE: f64 = 0.05;

#[derive(Clone, Debug)]
pub(super) struct Component {
    pub law: Law,
    pub weight: f64,
    /// The step of [`Law::nudge`], tuned so that about three moves in ten are accepted.
    pub step: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Proposal {
    pub(super) components: Vec<Component>,
}

impl Proposal {
    pub(crate) fn uniform(dimension: usize) -> Self {
        Self::of_law(Law::uniform(dimension))
    }

    pub(super) fn of_law(law: Law) -> Self {
        Self::of_laws([(1.0, law)])
    }

    fn of_laws(laws: impl IntoIterator<Item = (f64, Law)>) -> Self {
        let step = 0.5;
        Self::of_components(
            laws.into_iter()
                .map(|(weight, law)| Component { law, weight, step }),
        )
    }

    fn of_components(components: impl Iterator<Item = Component>) -> Self {
        let components = components.collect();
        let mut proposal = Self { components };
        proposal.reweigh(|_, weight| weight);
        proposal
    }

    /// The mixture of `parts`, in proportion to their shares.
    pub(super) fn mixed(parts: impl IntoIterator<Item = (f64, Self)>) -> Self {
        Self::of_components(parts.into_iter().flat_map(|(share, mut part)| {
            (part.components.iter_mut()).for_each(|each| each.weight *= share);
            part.components
        }))
    }

    /// Sets each component's weight to `weigh(index, old weight)`, and scales them all to sum to 1.
    pub(super) fn reweigh(&mut self, weigh: impl Fn(usize, f64) -> f64) {
        for (index, component) in self.components.iter_mut().enumerate() {
            component.weight = weigh(index, component.weight);
        }
        let total: f64 = self.components.iter().map(|each| each.weight).sum();
        (self.components.iter_mut()).for_each(|each| each.weight /= total);
    }

    /// A law for each cluster of `points`, with as many clusters as pay for their parameters.
    ///
    /// [`Mixture::fitted`] doubles its components in the same way, but stops one clustering sooner. One
    /// loop for both would change the random numbers of every tempered run.
    pub(super) fn around(points: &Matrix, stream: &mut Stream) -> Self {
        let (dimension, stride) = (points.width(), points.len().div_ceil(MOST_POINTS));
        // Copies of one point would pass for a cluster of no width.
        let mut rows = Vec::from_iter(points.rows().step_by(stride.max(1)));
        rows.sort_by(|x, y| x[0].total_cmp(&y[0]));
        rows.dedup();
        let points = Matrix::from_rows(dimension, rows);
        let (mut best, mut failures) = ((0.0, Self::uniform(dimension)), 0);
        for count in (0..).map(|doublings| 1 << doublings) {
            let mut clusters = Mixture::clusters(&points, count, stream);
            clusters.retain(|cluster| cluster.len() >= LEAST_MEMBERS);
            if clusters.is_empty() || count > MOST_CLUSTERS || failures == 2 {
                break;
            }
            let law = |cluster: &Matrix| (cluster.len() as f64, fitted_law(cluster));
            let q = Self::of_laws(clusters.iter().map(law));
            // A needless parameter gains half a nat by chance, and is charged three times that.
            let parameters: f64 = q.components.iter().map(|each| each.law.parameters()).sum();
            let merit = q.log_densities(&points).iter().sum::<f64>() - 1.5 * parameters;
            failures += 1;
            if merit > best.0 {
                (best, failures) = ((merit, q), 0);
            }
        }
        best.1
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
        let mut laws = vec![(UNIFORM_SHARE, Law::uniform(dimension))];
        for Component { law, weight, .. } in Self::around(data, stream).components {
            let own = Self::of_law(law.clone());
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
            laws.push((0.6 * weight, law));
        }
        Self::of_laws(laws)
    }

    /// About how many nanoseconds a density takes.
    pub(super) fn cost(&self) -> f64 {
        self.components.iter().map(|each| each.law.cost()).sum()
    }

    /// `count` independent draws, and the component that each came from.
    pub(super) fn draws(&self, count: usize, stream: &mut Stream) -> (Matrix, Vec<usize>) {
        let running = running_totals(self.components.iter().map(|each| each.weight));
        let mut points = Matrix::zeros(count, self.components[0].law.dimension());
        let mut place = Place::default();
        let labels = points.rows_mut().map(|x| {
            let label = pick(&running, stream.uniform());
            self.components[label].law.draw(x, &mut place, stream);
            label
        });
        let labels = labels.collect();
        (points, labels)
    }

    /// `count` draws, weighted so that they stand for τ.
    pub(crate) fn cover(&self, count: usize, stream: &mut Stream) -> Cover<'_> {
        let points = self.draws(count, stream).0;
        let log_ratios = self.log_densities(&points).iter().map(|q| -q).collect();
        Cover {
            nodes: Quadrature::from_log_ratios(points, log_ratios),
            log_densities: Box::new(|points| self.log_densities(points)),
        }
    }

    /// log q at each point, against τ.
    pub(crate) fn log_densities(&self, points: &Matrix) -> Vec<f64> {
        let mut densities = Vec::with_capacity(points.len());
        self.for_each_point(points, |terms, _| densities.push(log_sum_exp(terms)));
        densities
    }

    /// Calls `visit` at each point in turn, with two numbers for each component: log πₖqₖ, and its
    /// *excess*, the first value of [`Law::log_density`] less the second.
    pub(super) fn for_each_point(&self, points: &Matrix, mut visit: impl FnMut(&[f64], &[f64])) {
        let log_weights = Vec::from_iter(self.components.iter().map(|each| each.weight.ln()));
        let (mut terms, mut excesses) = (log_weights.clone(), log_weights.clone());
        let mut place = Place::default();
        for x in points.rows() {
            for (k, component) in self.components.iter().enumerate() {
                let (whole, preserved) = component.law.log_density(x, &mut place);
                (terms[k], excesses[k]) = (log_weights[k] + whole, whole - preserved);
            }
            visit(&terms, &excesses);
        }
    }
}
