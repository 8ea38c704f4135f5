//! Mixtures of von Mises–Fisher laws, which find the clusters in a cloud of points.

use super::von_mises_fisher::VonMisesFisher;
use super::weights::{pick, running_totals, systematic_picks};
use crate::compute::{Matrix, Stream, add_scaled};

/// A component this many nats below the leading one adds a billionth to a density, and is skipped.
const NEGLIGIBLE: f64 = 21.0;
const MAX_COMPONENTS: usize = 64;
const EM_ROUNDS: usize = 8;
/// A component with fewer points than this has no measurable width.
const MIN_MEMBERS: f64 = 4.0;

/// q = Σₖ πₖ vMF(μₖ, κₖ).
#[derive(Clone, Debug)]
pub(crate) struct Mixture {
    /// Each law with its log πₖ.
    components: Vec<(f64, VonMisesFisher)>,
    /// log(πₖ vMFₖ(x)) = offsetₖ + Σᵢ xᵢ slopes\[i\]\[k\]. In this layout all k are summed side by side.
    offsets: Vec<f64>,
    slopes: Matrix,
}

impl Mixture {
    /// The mixture of these laws, in proportion to their weights.
    pub(crate) fn new(weighted: impl IntoIterator<Item = (f64, VonMisesFisher)>) -> Self {
        let (weights, laws): (Vec<f64>, Vec<_>) = weighted.into_iter().unzip();
        let (total, origin) = (weights.iter().sum::<f64>(), vec![0.0; laws[0].mean().len()]);
        let slope = |i, k: usize| laws[k].concentration() * laws[k].mean()[i];
        let slopes = Matrix::from_fn(origin.len(), laws.len(), slope);
        let log_weights = Vec::from_iter(weights.iter().map(|w| (w / total).ln()));
        let offset = |k: usize| log_weights[k] + laws[k].log_density(&origin);
        Self {
            offsets: (0..laws.len()).map(offset).collect(),
            components: log_weights.into_iter().zip(laws).collect(),
            slopes,
        }
    }

    pub(crate) fn uniform(dimension: usize) -> Self {
        Self::new([(1.0, VonMisesFisher::uniform(dimension))])
    }

    /// Fits `points` by expectation–maximisation, with as many components as pay for their parameters.
    pub(crate) fn fitted(points: &Matrix, stream: &mut Stream) -> Self {
        // A needless parameter gains half a nat by chance, and is charged three times that.
        let price = 1.5 * (points.width() + 1) as f64;
        let none = (f64::NEG_INFINITY, Self::uniform(points.width()));
        best_by_doubling(MAX_COMPONENTS, none, |count| {
            let (mixture, mut shares) = (Self::of_size(points, count, stream), Vec::new());
            let log_densities = points.rows().map(|x| mixture.log_density(x, &mut shares));
            let merit = log_densities.sum::<f64>() - price * mixture.components.len() as f64;
            (merit, mixture)
        })
    }

    fn of_size(points: &Matrix, count: usize, stream: &mut Stream) -> Self {
        let seeded = Self::seeded(points, count, stream);
        (0..EM_ROUNDS).fold(seeded, |mixture, _| mixture.refitted(points))
    }

    /// Splits the points into up to `count` clusters. Each goes to the component that is densest at it.
    pub(super) fn clusters(points: &Matrix, count: usize, stream: &mut Stream) -> Vec<Matrix> {
        let mixture = Self::of_size(points, count, stream);
        let (mut members, mut shares) = (vec![Vec::new(); count], Vec::new());
        for (index, x) in points.rows().enumerate() {
            mixture.log_density(x, &mut shares);
            let densest = (0..shares.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b]));
            members[densest.unwrap_or(0)].push(index);
        }
        Vec::from_iter(members.into_iter().map(|rows| points.select(rows)))
    }

    /// Equal components on points that are far apart, as in greedy k-means++. A point's *gap* is
    /// 1 − cos of its angle to the nearest centre so far.
    fn seeded(points: &Matrix, count: usize, stream: &mut Stream) -> Self {
        let mut gaps = vec![2.0; points.len()];
        let mut centres = Vec::new();
        while centres.len() < count && gaps.iter().any(|&gap| gap > 0.0) {
            let with_centre = |index: usize| {
                let cosines = points.dots(points.row(index)).into_iter().zip(&gaps);
                let closer = Vec::from_iter(cosines.map(|(t, gap)| (1.0 - t).clamp(0.0, *gap)));
                (closer.iter().sum::<f64>(), points.row(index), closer)
            };
            let picks = systematic_picks(&running_totals(gaps.iter().copied()), 4, stream);
            let candidates = picks.into_iter().map(with_centre);
            let best = candidates.min_by(|a, b| a.0.total_cmp(&b.0));
            let (_, centre, closer) = best.expect("there are four candidates");
            centres.push(centre);
            gaps = closer;
        }
        let mean_gap = gaps.iter().sum::<f64>() / gaps.len() as f64;
        let concentration = points.width() as f64 / mean_gap;
        let law = |centre| (1.0, VonMisesFisher::new(centre, concentration));
        Self::new(centres.into_iter().map(law))
    }

    /// One round of expectation–maximisation.
    fn refitted(&self, points: &Matrix) -> Self {
        let mut totals = vec![(0.0, vec![0.0; points.width()]); self.components.len()];
        let mut shares = Vec::new();
        for x in points.rows() {
            self.log_density(x, &mut shares);
            let components = shares.iter().zip(&mut totals);
            for (share, (count, sum)) in components.filter(|(share, _)| **share > 0.0) {
                *count += share;
                add_scaled(sum, *share, x);
            }
        }
        totals.retain(|(count, _)| *count >= MIN_MEMBERS);
        if totals.is_empty() {
            return Self::uniform(points.width());
        }
        let law = |(count, sum): (f64, Vec<f64>)| (count, VonMisesFisher::fitted(&sum, count));
        Self::new(totals.into_iter().map(law))
    }

    /// Each law with its weight, the weights adding up to `total`.
    pub(crate) fn weighted(&self, total: f64) -> impl Iterator<Item = (f64, VonMisesFisher)> {
        (self.components.iter()).map(move |(log, law)| (total * log.exp(), law.clone()))
    }

    pub(crate) fn laws(&self) -> impl Iterator<Item = &VonMisesFisher> {
        self.components.iter().map(|(_, law)| law)
    }

    /// log q(x) against τ. `shares` is left holding each component's share of q(x).
    pub(crate) fn log_density(&self, x: &[f64], shares: &mut Vec<f64>) -> f64 {
        shares.clone_from(&self.offsets);
        for (x, slopes) in x.iter().zip(self.slopes.rows()) {
            add_scaled(shares, *x, slopes);
        }
        let leading = shares.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let weight = |gap: f64| if gap > -NEGLIGIBLE { gap.exp() } else { 0.0 };
        (shares.iter_mut()).for_each(|share| *share = weight(*share - leading));
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        leading + total.ln()
    }

    /// `count` independent draws.
    pub(crate) fn draws(&self, count: usize, stream: &mut Stream) -> Matrix {
        let running = running_totals(self.components.iter().map(|(log, _)| log.exp()));
        let mut points = Matrix::zeros(count, self.slopes.len());
        for x in points.rows_mut() {
            let (_, law) = &self.components[pick(&running, stream.uniform())];
            law.draw(x, stream);
        }
        points
    }
}

/// Fits 1, 2, 4, … up to `most` components, until two fits in a row have no more merit than the `best`.
pub(super) fn best_by_doubling<T>(
    most: usize,
    mut best: (f64, T),
    fit: impl FnMut(usize) -> (f64, T),
) -> T {
    let mut failures = 0;
    for found in (0..=most.ilog2()).map(|doublings| 1 << doublings).map(fit) {
        failures += 1;
        if found.0 > best.0 {
            (best, failures) = (found, 0);
        } else if failures == 2 {
            break;
        }
    }
    best.1
}
