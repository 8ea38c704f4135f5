//! A mixture of [`Law`]s, q = Σₖ πₖ qₖ, that stands in for a measure.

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
/// The share of τ in a proposal, which keeps watch on the whole sphere.
pub(super) const UNIFORM_SHARE: f64 = 0.05;

#[derive(Clone, Debug)]
pub(super) struct Component {
    pub law: Law,
    pub weight: f64,
    /// The step at which a good share of the law's moves is accepted.
    pub step: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Proposal {
    pub(super) components: Vec<Component>,
    dimension: usize,
}

impl Proposal {
    pub(crate) fn uniform(dimension: usize) -> Self {
        Self::of_laws(dimension, [(1.0, Law::uniform(dimension))])
    }

    pub(super) fn of_laws(dimension: usize, laws: impl IntoIterator<Item = (f64, Law)>) -> Self {
        let step = 0.5;
        let component = |(weight, law)| Component { law, weight, step };
        let mut proposal = Self {
            components: laws.into_iter().map(component).collect(),
            dimension,
        };
        proposal.reweigh(|_, weight| weight);
        proposal
    }

    /// The mixture of `parts`, in proportion to their weights.
    pub(super) fn mixed<'a>(parts: impl IntoIterator<Item = (f64, &'a Self)>) -> Self {
        let (mut components, mut dimension) = (Vec::new(), 0);
        for (share, part) in parts {
            dimension = part.dimension;
            components.extend(part.components.iter().map(|component| Component {
                weight: share * component.weight,
                ..component.clone()
            }));
        }
        let mut proposal = Self {
            components,
            dimension,
        };
        proposal.reweigh(|_, weight| weight);
        proposal
    }

    /// Gives each component a weight in proportion to `weigh` of its place and its old weight.
    pub(super) fn reweigh(&mut self, weigh: impl Fn(usize, f64) -> f64) {
        for (index, component) in self.components.iter_mut().enumerate() {
            component.weight = weigh(index, component.weight);
        }
        let total: f64 = self.components.iter().map(|each| each.weight).sum();
        (self.components.iter_mut()).for_each(|each| each.weight /= total);
    }

    /// A law for each cluster of `points`. The clusters double for as long as that pays for their parameters.
    pub(super) fn around(points: &Matrix, stream: &mut Stream) -> Self {
        let (dimension, stride) = (points.width(), points.len().div_ceil(MOST_POINTS));
        // Copies of one point would pass for a cluster of no width.
        let mut rows = Vec::from_iter(points.rows().step_by(stride.max(1)));
        rows.sort_by(|x, y| x[0].total_cmp(&y[0]));
        rows.dedup();
        let points = Matrix::from_rows(dimension, rows);
        let (mut best, mut failures) = ((0.0, Self::uniform(dimension)), 0);
        for count in std::iter::successors(Some(1), |count| Some(2 * count)) {
            let mut clusters = Mixture::clusters(&points, count, stream);
            clusters.retain(|cluster| cluster.len() >= LEAST_MEMBERS);
            if clusters.is_empty() || count > MOST_CLUSTERS || failures == 2 {
                break;
            }
            let law = |cluster: &Matrix| (cluster.len() as f64, fitted_law(cluster));
            let proposal = Self::of_laws(dimension, clusters.iter().map(law));
            // Three times the gain that a needless parameter gets from chance.
            let prices = proposal.components.iter().map(|each| each.law.parameters());
            let merit =
                proposal.log_densities(&points).iter().sum::<f64>() - 1.5 * prices.sum::<f64>();
            if merit > best.0 {
                (best, failures) = ((merit, proposal), 0);
            } else {
                failures += 1;
            }
        }
        best.1
    }

    /// Laws around `data`, and a little of τ.
    pub(crate) fn near(data: &Matrix, stream: &mut Stream) -> Self {
        let (around, tau) = (Self::around(data, stream), Self::uniform(data.width()));
        Self::mixed([(1.0 - UNIFORM_SHARE, &around), (UNIFORM_SHARE, &tau)])
    }

    /// A proposal for every model of `data`, from the uniform law to a close fit: laws around the
    /// data, a ladder of ever more blurred copies of each, and τ. The ladder covers a model's tails,
    /// so that training cannot hide mass there.
    pub(crate) fn covering(data: &Matrix, stream: &mut Stream) -> Self {
        let dimension = data.width();
        let mut laws = vec![(UNIFORM_SHARE, Law::uniform(dimension))];
        for Component { law, weight, .. } in Self::around(data, stream).components {
            let own = Self::of_laws(dimension, [(1.0, law.clone())]);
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
        Self::of_laws(dimension, laws)
    }

    /// About how many nanoseconds a density takes.
    pub(super) fn cost(&self) -> f64 {
        self.components.iter().map(|each| each.law.cost()).sum()
    }

    /// `count` independent draws, and the component that each came from.
    pub(super) fn draws(&self, count: usize, stream: &mut Stream) -> (Matrix, Vec<usize>) {
        let running = running_totals(self.components.iter().map(|each| each.weight));
        let (mut points, mut place) = (Matrix::zeros(count, self.dimension), Place::default());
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

    /// Passes to `visit`, for each point in turn, every log πₖqₖ, and every law's log-density
    /// less that of the law which its moves preserve.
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
