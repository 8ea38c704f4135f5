//! Tests of fit that are calibrated on the model's own draws. [`CombinedTest`] explains the method,
//! and [`test()`] is the same method with a single statistic.

use rayon::prelude::*;

use super::independence::{at_sites, in_clumps};
use super::outcome::{CombinedOutcome, RANKED, TestOutcome, ranked};
use super::statistics::{Statistics, Values, ksd};
use crate::compute::Stream;
use crate::own_data::{Density, OwnDataError, error::Result, precision::Rounding};
use crate::sec3_setting::{Network, Points, Rbf, SettingError, log_surface_area};

const MIN_POINTS: usize = 5;
/// The draws that set the bandwidths and the model's mean.
const PILOT_DRAWS: usize = 2000;
/// The most samples of the model whose clumps are compared with the user's.
const COMPARED: usize = 8;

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
        let (seed, bandwidth) = (0, 1.0);
        Self { seed, bandwidth }
    }
}

/// Tests whether 5 `points` or more are independent draws from `network`, by the KSD at one bandwidth.
/// The network must not have been fitted to them.
///
/// One KSD can miss even gross faults of a model that is much narrower than its bandwidth.
/// [`combined_test`] finds those, and treats rounded points and copies in the same way.
pub fn test(network: &Network, points: &Points, settings: &TestSettings) -> Result<TestOutcome> {
    let TestSettings { seed, bandwidth } = *settings;
    Rbf::new(bandwidth)?;
    let density = Density::new(network.clone(), seed)?;
    Ok(TestOutcome {
        n: points.len(),
        p_value: test_by(Some(bandwidth), &density, points, seed)?.p_value,
        ksd: ksd(network, points, bandwidth, seed),
    })
}

/// Tests whether `points` are independent draws from a model that was not fitted to them:
/// [`CombinedTest`] in one call. If the points are rounded, it takes them and the model's draws
/// to the coarsest grid among them, so that rounding alone rejects no model. Where no p-value would
/// be valid, the error is [`OwnDataError::Clumped`] or [`OwnDataError::Unresolved`].
///
/// ```
/// use shallow_ebm::own_data::{Density, combined_test};
/// use shallow_ebm::{Matrix, Network};
///
/// // A cluster about a degree wide, and one twice as wide.
/// let cluster = |weight| Network::new(vec![weight], Matrix::from_rows(3, [[1.0, 0.0, 0.0]]));
/// let model = Density::new(cluster(-4000.0)?, 0)?;
/// let wider = Density::new(cluster(-1000.0)?, 0)?;
/// assert!(combined_test(&model, &model.sample(50, 1)?, 0)?.p_value > 0.001);
/// assert!(combined_test(&model, &wider.sample(50, 1)?, 0)?.p_value < 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn combined_test<M>(
    density: &Density<M>,
    points: &Points,
    seed: u64,
) -> Result<CombinedOutcome> {
    test_by(None, density, points, seed)
}

/// [`combined_test`], or with a `bandwidth` the test by that KSD alone.
pub(crate) fn test_by<M>(
    bandwidth: Option<f64>,
    density: &Density<M>,
    points: &Points,
    seed: u64,
) -> Result<CombinedOutcome> {
    OwnDataError::require_same_sphere(density.model(), points)?;
    let sizes = Sizes::new(points.len(), points.dimension(), bandwidth.is_some())?;
    CombinedTest::prepare(density, sizes, bandwidth, Rounding::of(points), seed)?.run(points)
}

/// A goodness-of-fit test with no bandwidth to choose, prepared for samples of one size.
///
/// A KSD sees little that is much finer or coarser than its bandwidth, and cannot weigh modes that
/// lie far apart. So this test takes the KSD at four bandwidths, set by the distances between the
/// model's own draws, with the mean energy and the mean position. A sample is as extreme as its
/// highest rank, among 1000 samples, in any one of them. The p-value is the share of the 1000 that
/// are as extreme as the user's, which allows for the number of statistics and their dependence.
/// This joint calibration follows Schrab, Guedj and Gretton, *KSD Aggregated Goodness-of-fit Test*
/// (arXiv:2202.00824).
///
/// The other 999 come from the model. To spare draws and pairs, samples are drawn in *couples*,
/// and each couple yields several more by swapping groups of points at random. The user's sample takes
/// the place of one that was drawn. If it comes from the model, nothing sets it apart from the
/// rest, so the level is exact for any model and any number of points, up to the sampler's error.
///
/// Preparing is most of the work: keep the value to test many samples. Their p-values then share
/// the model's draws, so they are not quite independent. Those draws are not rounded, so
/// points that tie are refused: for rounded points, call [`combined_test`].
pub struct CombinedTest<'a, M = Network> {
    density: &'a Density<M>,
    sizes: Sizes,
    rounding: Option<Rounding>,
    statistics: Statistics,
    stream: Stream,
    /// The draws with which the user's points are swapped.
    partner: Points,
    /// A few samples of the model, not rounded, as large as the part of the user's that is paired.
    compared: Vec<Points>,
    /// The statistics of the samples that owe nothing to the user's points.
    simulated: Vec<Values>,
}

impl<'a, M> CombinedTest<'a, M> {
    /// Simulates the model's side, for samples of `n` points.
    pub fn new(density: &'a Density<M>, n: usize, seed: u64) -> Result<Self> {
        let sizes = Sizes::new(n, density.model().dimension(), false)?;
        Self::prepare(density, sizes, None, None, seed)
    }

    fn prepare(
        density: &'a Density<M>,
        sizes: Sizes,
        bandwidth: Option<f64>,
        rounding: Option<Rounding>,
        seed: u64,
    ) -> Result<Self> {
        if !density.model().base().is_sphere() {
            let problem = "is on the cube, which has no scores for this test: compare NLLs instead";
            return Err(SettingError::setting("model", problem).into());
        }
        let stream = Stream::new(seed).child("combined test");
        let count = PILOT_DRAWS + (2 * sizes.couples - 1) * sizes.used;
        let draws = density.reference(count, stream.child("draws"))?;
        let drawn = |k: usize, size| draws.select((PILOT_DRAWS + k * sizes.used..).take(size));
        let sample = |k, rounding: &Option<Rounding>| match rounding {
            Some(rounding) => rounding.apply(&drawn(k, sizes.used)),
            None => drawn(k, sizes.used),
        };
        let statistics = Statistics::new(&draws.first(PILOT_DRAWS), sizes.paired, bandwidth);
        let compared = (0..COMPARED.min(2 * sizes.couples - 1)).map(|k| drawn(k, sizes.paired));
        let mut test = Self {
            density,
            sizes,
            partner: sample(0, &rounding),
            rounding,
            statistics,
            stream,
            compared: compared.collect(),
            simulated: Vec::new(),
        };
        let sample = |k| sample(k, &test.rounding);
        let couple = |k: usize| test.swapped(k, [&sample(2 * k - 1), &sample(2 * k)]);
        let simulated: Vec<_> = (1..sizes.couples).into_par_iter().map(couple).collect();
        test.simulated = simulated.concat();
        Ok(test)
    }

    /// Tests a sample, of the size given to [`new`](Self::new).
    pub fn run(&self, points: &Points) -> Result<CombinedOutcome> {
        OwnDataError::require_same_sphere(self.density.model(), points)?;
        let Sizes { n, used, .. } = self.sizes;
        SettingError::require_count("points", points.len(), n)?;
        let chosen = self.comparable(points)?;
        let mut samples = self.swapped(0, [&chosen, &self.partner]);
        samples.extend(&self.simulated);

        let constant = self.density.log_partition().value + log_surface_area(points.dimension());
        let (p_value, components) =
            ranked(&samples, self.simulated.len(), &self.statistics, constant);
        let grids = self.rounding.iter().flat_map(Rounding::grids);
        Ok(CombinedOutcome {
            p_value,
            components,
            points_in_means: used,
            points_in_ksds: self.sizes.paired,
            rounded_to: grids.map(|grid| grid.step).collect(),
        })
    }

    /// The points made comparable with the model's samples: as many, in random order, and rounded
    /// alike. Fails if they lie in clumps, which no sample of the model would.
    fn comparable(&self, points: &Points) -> Result<Points> {
        let (used, paired) = (self.sizes.used, self.sizes.paired);
        let mut order = Vec::from_iter(0..points.len());
        self.stream.child("order").shuffle_front(&mut order, used);
        let first = |points: &Points, count| points.select(order[..count].iter().copied());

        // Spread over their cells, points keep only the ties that rounding does not explain.
        let (rounding, mut stream) = (self.rounding.as_ref(), self.stream.child("cells"));
        let spread = rounding.map(|rounding| rounding.scattered(|| stream.uniform() - 0.5));
        let spread = spread.as_ref().unwrap_or(points);
        // Angles go from there to the coarsest grid, so that one on the border of two coarse cells is
        // as likely to fall in either. Vectors have only one grid, and lie on it.
        let of_angles = rounding.filter(|rounding| matches!(rounding, Rounding::Angles(..)));
        let rounded = of_angles.map(|rounding| rounding.apply(spread));
        let rounded = rounded.as_ref().unwrap_or(points);
        let round = |draws: &Points| rounding.map_or_else(|| draws.clone(), |r| r.apply(draws));
        let step = rounding.map_or(0.0, Rounding::coarsest);
        let (compared, among) = (&self.compared, paired);
        let clumped = at_sites(&first(rounded, paired), compared.iter().map(round), step);
        match clumped.or_else(|| in_clumps(&first(spread, paired), compared)) {
            Some(clumped) => Err(OwnDataError::Clumped { clumped, among }),
            None => Ok(first(rounded, used)),
        }
    }

    /// The statistics of the first sample of a couple, and then of random swaps with the second.
    fn swapped(&self, couple: usize, samples: [&Points; 2]) -> Vec<Values> {
        let (mut stream, groups) = (self.stream.child(couple), self.statistics.groups());
        let mut mixtures = vec![vec![0; groups]];
        mixtures.resize_with(RANKED / self.sizes.couples, || {
            (0..groups).map(|_| stream.below(2)).collect()
        });
        (self.statistics).of_mixtures(self.density.model(), samples, &mixtures)
    }
}

/// How much of a sample is used, and how much is drawn. These decide the time and the power, but
/// not the level.
#[derive(Clone, Copy)]
struct Sizes {
    /// The points in a sample.
    n: usize,
    /// The points that enter the means.
    used: usize,
    /// The points that enter the KSDs.
    paired: usize,
    /// The couples of samples, the user's and its partner included. It divides [`RANKED`].
    couples: usize,
}

impl Sizes {
    /// The most points, draws and pairs that a few seconds allow on 𝕊².
    const USED: f64 = 100_000.0;
    const PAIRED: f64 = 16_384.0;
    const DRAWS: f64 = 50_000.0;
    const PAIRS: f64 = 2e8;

    fn new(n: usize, dimension: usize, is_single: bool) -> Result<Self> {
        OwnDataError::require_points("test", n, MIN_POINTS)?;
        // The time that a pair takes, against that on 𝕊².
        let cost = (dimension.max(3) + 13) as f64 / 16.0;
        let used = n.min((Self::USED / cost.sqrt()) as usize);
        let paired = n.min((Self::PAIRED / cost.sqrt()) as usize);
        // A single statistic needs fewer draws, since no joint tail is sought.
        let draws = Self::DRAWS / if is_single { 10.0 } else { 1.0 };
        let by_draws = draws / (2 * used) as f64;
        let by_pairs = Self::PAIRS / (2 * paired * paired) as f64;
        let affordable = 2..=(by_draws.min(by_pairs) / cost) as usize;
        let couples = affordable.filter(|&count| RANKED.is_multiple_of(count));
        Ok(Self {
            n,
            used,
            paired,
            couples: couples.max().unwrap_or(2),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Matrix;

    /// The sizes of a very large sample, in miniature: two couples, and subsamples.
    #[test]
    fn the_level_holds_with_the_fewest_draws_and_sorted_points() {
        let wall = Network::new(vec![30.0], Matrix::from_rows(2, [[1.0, 0.0]])).unwrap();
        let density = Density::new(wall, 0).unwrap();
        let sizes = Sizes {
            n: 60,
            used: 30,
            paired: 12,
            couples: 2,
        };
        let rejects = |&seed: &u64| {
            let points = density.sample(60, seed).unwrap();
            let mut order: Vec<usize> = (0..60).collect();
            order.sort_by(|&i, &j| points.row(i)[1].total_cmp(&points.row(j)[1]));
            let test = CombinedTest::prepare(&density, sizes, None, None, seed).unwrap();
            test.run(&points.select(order)).unwrap().p_value <= 0.05
        };
        // Of 400 runs at 5%, chance rejects under 5 or over 39 less than once in 10,000.
        let rejected = (0..400).into_par_iter().filter(rejects).count();
        assert!((5..=39).contains(&rejected), "{rejected}");
    }
}
