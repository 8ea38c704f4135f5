//! The goodness-of-fit test by one KSD, with the sphere's Stein operator (§3.1).
//!
//! The statistic is equation (6), the mean of u(x, x′) over pairs of distinct points. It is ranked
//! among samples of the model itself, as each statistic of the combined test is.

use rayon::prelude::*;

use super::test_by;
use crate::compute::Stream;
use crate::own_data::{Density, OwnDataError};
use crate::sec3_setting::{Energy, Network, Points, Rbf, stein_drift};

/// The fewest points that [`test()`] takes.
pub const MIN_TEST_POINTS: usize = 5;
/// Up to this many points, the statistic takes every pair.
const ALL_PAIRS: usize = 16_384;
/// The fewest points in a block, once pairs are only taken within blocks.
const LEAST_BLOCK: usize = 512;

/// The settings of [`test()`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TestSettings {
    /// The seed of the model's draws. The default is 0.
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
}

/// Tests whether `points` are independent draws from `network`, which must not have been fitted
/// to them, by the KSD at one bandwidth. That can miss even gross faults of a model much narrower
/// than the bandwidth, which [`combined_test`](super::combined_test()) finds.
///
/// It treats rounded points and copies as that test does.
pub fn test(
    network: &Network,
    points: &Points,
    settings: &TestSettings,
) -> Result<TestOutcome, OwnDataError> {
    let density = Density::new(network.clone(), settings.seed)?;
    Ok(TestOutcome {
        n: points.len(),
        ksd: test_statistic(network, points, settings)?,
        p_value: test_by(Some(settings.bandwidth), &density, points, settings.seed)?.p_value,
    })
}

/// The `ksd` of [`test()`]. Past 16,384 points, they are dealt at random into blocks and paired only
/// within those. The estimate stays unbiased, and the time grows no faster than the number of points.
pub(crate) fn test_statistic(
    model: &dyn Energy,
    points: &Points,
    settings: &TestSettings,
) -> Result<f64, OwnDataError> {
    OwnDataError::require_same_sphere(model, points)?;
    OwnDataError::require_points("test", points, MIN_TEST_POINTS)?;
    let (kernel, n) = (Rbf::new(settings.bandwidth)?, points.len());
    let mut order: Vec<usize> = (0..n).collect();
    if n > ALL_PAIRS {
        (Stream::new(settings.seed).child("test")).shuffle_front(&mut order, n);
    }
    let points = points.select(order);
    let drifts = stein_drift(model, &points);
    let block = (ALL_PAIRS * ALL_PAIRS / n).max(LEAST_BLOCK);
    let with_earlier = |i: usize| {
        let (x, drift) = (points.row(i), drifts.row(i));
        let u = |j| kernel.stein_kernel(x, drift, points.row(j), drifts.row(j));
        (i - i % block..i).map(u).sum()
    };
    let sums: Vec<f64> = (0..n).into_par_iter().map(with_earlier).collect();
    Ok(sums.iter().sum::<f64>() / (0..n).map(|i| i % block).sum::<usize>() as f64)
}
