//! The KSD goodness-of-fit test, with the sphere's Stein operator (§3.1).
//!
//! The statistic is equation (6), the mean of u(x, x′) over pairs of distinct points. If the
//! points come from the model, u has mean zero in each argument, so flipping the sign of all the
//! terms that involve a point hardly changes the statistic's law. Random flips therefore give
//! its null distribution, with no need for Z: the wild bootstrap. Points are flipped in groups,
//! which leaves only a small table of sums to keep, however many points there are.
//!
//! A small sample may miss the rare points where the score is steep, and flips then reject too
//! often. Its null distribution comes from samples of the model itself, which makes the test exact.
//! So does that of a larger sample, if the flips come near to rejecting a model with such a wall.

use std::ops::Range;

use rayon::prelude::*;

use super::density::reference_seed;
use super::{Density, OwnDataError};
use crate::compute::{Matrix, Stream, dot};
use crate::model::Model;
use crate::sec3_setting::{Energy, KsdEstimator, Network, Points, Rbf, stein_drift};

/// The fewest points that [`test()`] takes.
pub const MIN_TEST_POINTS: usize = 5;
/// The least p-value is 1/(1 + this).
const RESAMPLES: usize = 999;
/// With fewer points than this, the null distribution is simulated from the model.
const FEW: usize = 200;
/// Up to this many it can be, in seconds, where the flips are not to be trusted.
const MOST_SIMULATED: usize = 2000;
/// The flips need at least this many points' worth of the model's steepest scores.
const STEEP_POINTS: f64 = 10.0;
const GROUPS: usize = 128;
/// Up to this many points, the statistic takes every pair.
const ALL_PAIRS: usize = 16_384;
/// The fewest points in a block, once pairs are only taken within blocks.
const LEAST_BLOCK: usize = 512;

/// The settings of [`test()`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TestSettings {
    /// The seed of the bootstrap. The default is 0.
    pub seed: u64,
    /// σ in the kernel exp(−|x − x′|²/(2σ²)), from 0.001 to 1000. The default is the paper's, 1.
    pub bandwidth: f64,
}

impl Default for TestSettings {
    fn default() -> Self {
        Self {
            seed: 0,
            bandwidth: 1.0,
        }
    }
}

/// The result of [`test()`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TestOutcome {
    /// The number of points.
    pub n: usize,
    /// The unbiased estimate of the (squared) KSD. Under a true model it is often negative.
    pub ksd: f64,
    /// How often the model itself would give a `ksd` this large: from 0.001 to 1.
    pub p_value: f64,
    /// False if `p_value` may be far too small: it comes from sign flips where they are known to
    /// reject too often, and samples of the model could not replace them.
    pub trusted: bool,
}

/// Tests whether `points` are independent draws from `network`, which must not have been fitted
/// to them, by the KSD at one bandwidth. That can miss even gross faults of a model much narrower
/// than the bandwidth, which [`combined_test`](super::combined_test()) finds.
///
/// Past 16,384 points, they are dealt at random into blocks and paired only within those. The
/// estimate stays unbiased, and the time grows no faster than the number of points.
pub fn test(
    network: &Network,
    points: &Points,
    settings: &TestSettings,
) -> Result<TestOutcome, OwnDataError> {
    test_model(&network.clone().into(), points, settings)
}

/// The `ksd` of [`test()`], for any model and without the cost of its p-value.
pub(crate) fn test_statistic(
    model: &Model,
    points: &Points,
    settings: &TestSettings,
) -> Result<f64, OwnDataError> {
    let (table, _) = sums_by_group(model, points, settings)?;
    Ok(table.values().iter().sum())
}

/// The table that sums to the statistic, and the stream as dealing the points left it.
fn sums_by_group(
    model: &Model,
    points: &Points,
    settings: &TestSettings,
) -> Result<(Matrix, Stream), OwnDataError> {
    OwnDataError::require_same_sphere(model, points)?;
    OwnDataError::require_points("test", points, MIN_TEST_POINTS)?;
    OwnDataError::require_usable_model(model)?;
    let kernel = Rbf::new(settings.bandwidth)?;
    let (n, mut stream) = (points.len(), Stream::new(settings.seed).child("test"));

    let mut order: Vec<usize> = (0..n).collect();
    if n > ALL_PAIRS {
        stream.shuffle_front(&mut order, n);
    }
    let table = Pairs::new(kernel, model, &points.select(order)).by_group();
    Ok((table, stream))
}

/// [`test()`] for a model of any kind.
pub(crate) fn test_model(
    model: &Model,
    points: &Points,
    settings: &TestSettings,
) -> Result<TestOutcome, OwnDataError> {
    let (table, mut stream) = sums_by_group(model, points, settings)?;
    let (n, kernel) = (points.len(), Rbf::new(settings.bandwidth)?);
    let ksd: f64 = table.values().iter().sum();
    let p_value = |null: Vec<f64>| {
        let reached = null.iter().filter(|&&value| value >= ksd).count();
        (1 + reached) as f64 / (1 + RESAMPLES) as f64
    };
    let mut signs = stream.clone();
    let by_flips = p_value(
        (0..RESAMPLES)
            .map(|_| flipped(&table, &mut signs))
            .collect(),
    );
    let doubtful = n < FEW || (by_flips <= 0.1 && may_have_rare_wall(model, n));
    let null = (doubtful && n <= MOST_SIMULATED)
        .then(|| simulated(kernel, model, n, &mut stream))
        .flatten();
    Ok(TestOutcome {
        n,
        ksd,
        trusted: !doubtful || null.is_some(),
        p_value: null.map_or(by_flips, p_value),
    })
}

/// Whether few of `n` points from the model would carry most of the sum of |s|², or if the
/// model cannot be sampled to find out.
fn may_have_rare_wall(model: &Model, n: usize) -> bool {
    let is_uniform = |network: &Network| network.weights().iter().all(|&weight| weight == 0.0);
    if model.as_network().is_some_and(is_uniform) {
        return false;
    }
    sample(model, 20_000, 0).is_none_or(|draws| {
        let squares: Vec<f64> = model.scores(&draws).rows().map(|s| dot(s, s)).collect();
        let share =
            squares.iter().sum::<f64>().powi(2) / dot(&squares, &squares) / squares.len() as f64;
        // NaN: no draw at all met a slope, so the wall is rarer still.
        share.is_nan() || share * (n as f64) < STEEP_POINTS
    })
}

/// The statistic on samples of `n` points from the model itself, if it can be sampled.
fn simulated(kernel: Rbf, model: &Model, n: usize, stream: &mut Stream) -> Option<Vec<f64>> {
    let draws = sample(model, RESAMPLES * n, reference_seed(stream))?;
    let ksd = |k: usize| {
        kernel.ksd(
            &draws.select(k * n..(k + 1) * n),
            model,
            KsdEstimator::Unbiased,
        )
    };
    Some((0..RESAMPLES).into_par_iter().map(ksd).collect())
}

fn sample(model: &Model, count: usize, seed: u64) -> Option<Points> {
    let density = Density::of(model.clone(), seed).ok()?;
    density.sample(count, seed).ok()
}

/// Points with their Stein drifts, which is all that u needs.
struct Pairs<'a> {
    kernel: Rbf,
    points: &'a Points,
    drifts: Matrix,
}

impl<'a> Pairs<'a> {
    fn new(kernel: Rbf, model: &Model, points: &'a Points) -> Self {
        Self {
            kernel,
            points,
            drifts: stein_drift(model, points),
        }
    }

    /// The sum of u(xᵢ, xⱼ) over i < j in these ranges, and the number of its terms.
    fn sum(&self, first: Range<usize>, second: Range<usize>) -> (f64, usize) {
        let (mut sum, mut count) = (0.0, 0);
        for i in first {
            let (x, drift) = (self.points.row(i), self.drifts.row(i));
            for j in second.start.max(i + 1)..second.end {
                sum += self
                    .kernel
                    .stein_kernel(x, drift, self.points.row(j), self.drifts.row(j));
                count += 1;
            }
        }
        (sum, count)
    }

    /// What each pair of groups g ≤ h adds to the statistic.
    fn by_group(&self) -> Matrix {
        let n = self.points.len();
        let groups = n.min(GROUPS);
        let blocks = n.div_ceil((ALL_PAIRS * ALL_PAIRS / n).max(LEAST_BLOCK));
        // Each block is a run of points, cut into one run for each group.
        let run = |block: usize, group: usize| {
            let start = |index: usize| index * n / (blocks * groups);
            start(block * groups + group)..start(block * groups + group + 1)
        };
        let row = |g: usize| {
            let (mut sums, mut pairs) = (vec![0.0; groups], 0);
            for (block, h) in (0..blocks).flat_map(|block| (g..groups).map(move |h| (block, h))) {
                let (sum, count) = self.sum(run(block, g), run(block, h));
                sums[h] += sum;
                pairs += count;
            }
            (sums, pairs)
        };
        let (rows, pairs): (Vec<_>, Vec<usize>) = (0..groups).into_par_iter().map(row).unzip();
        let mut table = Matrix::from_rows(groups, rows);
        table.scale_rows(std::iter::repeat(
            (pairs.iter().sum::<usize>() as f64).recip(),
        ));
        table
    }
}

/// The statistic after a random sign for each group. The sum within a group takes a sign of its
/// own, since the square of the group's would leave it as it is.
fn flipped(table: &Matrix, stream: &mut Stream) -> f64 {
    let mut sign = || if stream.uniform() < 0.5 { -1.0 } else { 1.0 };
    let signs: Vec<f64> = (0..table.len()).map(|_| sign()).collect();
    let rows = table.rows().enumerate();
    rows.map(|(g, row)| sign() * row[g] + signs[g] * dot(&row[g + 1..], &signs[g + 1..]))
        .sum()
}
