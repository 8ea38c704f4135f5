//! A goodness-of-fit test that combines several statistics, calibrated on the model's own draws.
//! [`CombinedTest`] explains it.

use std::fmt;

use rayon::prelude::*;

use super::independence::{at_sites, in_clumps};
use super::statistics::{SCALES, Statistics, Values};
use crate::compute::Stream;
use crate::own_data::density::reference_seed;
use crate::own_data::precision::Rounding;
use crate::own_data::{Density, MIN_TEST_POINTS, OwnDataError};
use crate::sec3_setting::{Energy, Points, log_surface_area};

/// The samples that are ranked, the user's among them. The least p-value is one over this.
const RANKED: usize = 1000;
/// The draws that set the bandwidths and the model's mean.
const PILOT_DRAWS: usize = 2000;
/// The most samples of the model whose clumps are compared with the user's.
const COMPARED: usize = 8;

/// One of the statistics that [`CombinedTest`] combines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Statistic {
    /// The mean energy, given as the NLL against surface measure. Too high and too low both count.
    MeanEnergy,
    /// The distance in ℝᴰ from the mean of the points to that of the model.
    MeanPosition,
    /// The unbiased KSD of equation (6).
    Ksd {
        /// σ in the kernel exp(−|x − x′|²/(2σ²)).
        bandwidth: f64,
    },
}

/// What one statistic says by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Component {
    /// Which statistic.
    pub statistic: Statistic,
    /// Its value on the points.
    pub value: f64,
    /// Its mean over samples of the model.
    pub expected: f64,
    /// Its own p-value, with no allowance for the other statistics.
    pub p_value: f64,
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (value, expected) = (self.value, self.expected);
        write!(f, "p = {:.3} for the ", self.p_value)?;
        match self.statistic {
            Statistic::MeanEnergy => {
                write!(
                    f,
                    "NLL: {value:.4}, against {expected:.4} for the model's own draws"
                )
            }
            Statistic::MeanPosition => write!(f, "mean position"),
            Statistic::Ksd { bandwidth } => {
                let decimals = (1.0 - bandwidth.log10().floor()) as usize;
                write!(f, "KSD at σ = {bandwidth:.decimals$}")
            }
        }
    }
}

/// The result of [`combined_test`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CombinedOutcome {
    /// How often the model itself would give a sample this extreme: from 0.001 to 1.
    pub p_value: f64,
    /// The statistics one by one, which tell how the points differ from the model.
    pub components: Vec<Component>,
    /// The number of points behind the two means: all of them, or a random subsample.
    pub points_in_means: usize,
    /// The number of points behind the KSDs.
    pub points_in_ksds: usize,
    /// The step in degrees to which the model's draws were rounded, because the points are: one on
    /// the circle, or those of the latitude and the longitude. Otherwise empty.
    pub rounded_to: Vec<f64>,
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
pub fn combined_test<M: Energy>(
    density: &Density<M>,
    points: &Points,
    seed: u64,
) -> Result<CombinedOutcome, OwnDataError> {
    test_by(None, density, points, seed)
}

/// [`combined_test`], or with a `bandwidth` the test by that KSD alone.
pub(crate) fn test_by<M: Energy>(
    bandwidth: Option<f64>,
    density: &Density<M>,
    points: &Points,
    seed: u64,
) -> Result<CombinedOutcome, OwnDataError> {
    OwnDataError::require_same_sphere(density.model(), points)?;
    let sizes = Sizes::new(points.len(), points.dimension(), bandwidth)?;
    CombinedTest::prepare(density, sizes, Rounding::of(points), seed)?.run(points)
}

/// A goodness-of-fit test with no bandwidth to choose, prepared for samples of one size.
///
/// A KSD sees little that is much finer or coarser than its bandwidth, and cannot weigh modes that
/// lie far apart. So this test takes the KSD at four bandwidths, set by the distances between the
/// model's own draws, with the mean energy and the mean position. A sample is as extreme as its
/// highest rank, among 1000 samples, in any one of them. The p-value is the share of the 1000 that
/// are as extreme as the user's, which allows for the number of statistics and their dependence.
///
/// The other 999 come from the model. To spare draws and pairs, samples are drawn two at a time,
/// and each two yield several more by swapping groups of points at random. The user's sample takes
/// the place of one that was drawn. If it comes from the model, nothing sets it apart from the
/// rest, so the level is exact for any model and any number of points, up to the sampler's error.
///
/// Preparing is most of the work: keep the value to test many samples. Their p-values then share
/// the model's draws, so they are not quite independent. Those draws are not rounded, so
/// points that tie are refused: for rounded points, call [`combined_test`].
pub struct CombinedTest<'a, M> {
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

impl<'a, M: Energy> CombinedTest<'a, M> {
    /// Simulates the model's side, for samples of `n` points.
    pub fn new(density: &'a Density<M>, n: usize, seed: u64) -> Result<Self, OwnDataError> {
        let sizes = Sizes::new(n, density.model().dimension(), None)?;
        Self::prepare(density, sizes, None, seed)
    }

    fn prepare(
        density: &'a Density<M>,
        sizes: Sizes,
        rounding: Option<Rounding>,
        seed: u64,
    ) -> Result<Self, OwnDataError> {
        let stream = Stream::new(seed).child("combined test");
        let count = PILOT_DRAWS + (2 * sizes.couples - 1) * sizes.used;
        let draws = density.sample(count, reference_seed(&mut stream.child("draws")))?;
        let drawn = |k: usize, size| draws.select((PILOT_DRAWS + k * sizes.used..).take(size));
        let sample = |k, rounding: &Option<Rounding>| match rounding {
            Some(rounding) => rounding.apply(&drawn(k, sizes.used)),
            None => drawn(k, sizes.used),
        };
        let mut statistics =
            Statistics::new(&draws.select(0..PILOT_DRAWS), sizes.used, sizes.paired);
        if let Some(bandwidth) = sizes.bandwidth {
            statistics.bandwidths.fill(bandwidth);
        }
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
    pub fn run(&self, points: &Points) -> Result<CombinedOutcome, OwnDataError> {
        OwnDataError::require_same_sphere(self.density.model(), points)?;
        let Sizes { n, used, .. } = self.sizes;
        OwnDataError::require_within("the number of points", points.len(), n, n)?;
        let chosen = self.comparable(points)?;
        let mut samples = self.swapped(0, [&chosen, &self.partner]);
        samples.extend(&self.simulated);

        let constant = self.density.log_partition().value + log_surface_area(points.dimension());
        let rank = |of: &dyn Fn(&Values) -> f64| Ranking::new(samples.iter().map(of).collect());
        let (high, low) = (rank(&|v| v.energy + constant), rank(&|v| -v.energy));
        let offset = rank(&|v| v.offset);
        let ksds: [Ranking; SCALES] = std::array::from_fn(|scale| rank(&|v| v.ksd[scale]));

        let component = |statistic, ranking: &Ranking, p_value| {
            let simulated = &ranking.values[RANKED - self.simulated.len()..];
            Component {
                statistic,
                value: ranking.values[0],
                expected: simulated.iter().sum::<f64>() / simulated.len() as f64,
                p_value,
            }
        };
        let two_sided = (2.0 * high.p_value().min(low.p_value())).min(1.0);
        let mut components = vec![
            component(Statistic::MeanEnergy, &high, two_sided),
            component(Statistic::MeanPosition, &offset, offset.p_value()),
        ];
        for (ksd, bandwidth) in ksds.iter().zip(self.statistics.bandwidths) {
            components.push(component(Statistic::Ksd { bandwidth }, ksd, ksd.p_value()));
        }

        let extremity = |sample: usize| {
            let rankings = [&high, &low, &offset].into_iter().chain(&ksds);
            let each = rankings.map(|ranking| ranking.extremity(sample));
            each.fold(f64::NEG_INFINITY, f64::max)
        };
        let p_value = match self.sizes.bandwidth {
            None => Ranking::new((0..RANKED).map(extremity).collect()).p_value(),
            Some(_) => ksds[0].p_value(),
        };
        let grids = self.rounding.iter().flat_map(Rounding::grids);
        Ok(CombinedOutcome {
            p_value,
            components,
            points_in_means: used,
            points_in_ksds: self.sizes.paired,
            rounded_to: grids.map(|grid| grid.step).collect(),
        })
    }

    /// The points as the model's draws are: as many, in random order, and rounded alike.
    fn comparable(&self, points: &Points) -> Result<Points, OwnDataError> {
        let Sizes {
            n, used, paired, ..
        } = self.sizes;
        let mut order: Vec<usize> = (0..n).collect();
        self.stream.child("order").shuffle_front(&mut order, used);
        let first = |points: &Points, count| points.select(order[..count].iter().copied());

        // Spread over their cells, points keep only the ties that rounding does not explain.
        let (rounding, mut stream) = (self.rounding.as_ref(), self.stream.child("cells"));
        let spread = rounding.map(|rounding| rounding.scattered(|| stream.uniform() - 0.5));
        let spread = spread.as_ref().unwrap_or(points);
        let rounded = rounding.map(|rounding| rounding.coarsened(spread));
        let rounded = rounded.as_ref().unwrap_or(points);
        let round = |draws: &Points| rounding.map_or_else(|| draws.clone(), |r| r.apply(draws));
        let step = rounding.map_or(0.0, Rounding::coarsest);
        let clumped = at_sites(
            &first(rounded, paired),
            self.compared.iter().map(round),
            step,
        )
        .or_else(|| in_clumps(&first(spread, paired), &self.compared));
        match clumped {
            Some(clumped) => Err(OwnDataError::Clumped {
                clumped,
                among: paired,
            }),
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
    /// That of the one KSD to test by, if the statistics are not combined.
    bandwidth: Option<f64>,
}

impl Sizes {
    /// The limits on 𝕊², for a few seconds of work.
    const USED: f64 = 100_000.0;
    const PAIRED: f64 = 16_384.0;
    const DRAWS: f64 = 50_000.0;
    const PAIRS: f64 = 2e8;

    fn new(n: usize, dimension: usize, bandwidth: Option<f64>) -> Result<Self, OwnDataError> {
        if n < MIN_TEST_POINTS {
            return Err(OwnDataError::TooFewPoints {
                verb: "test",
                found: n,
                needed: MIN_TEST_POINTS,
            });
        }
        // The time that a pair takes, against that on 𝕊².
        let cost = (dimension.max(3) + 13) as f64 / 16.0;
        let used = n.min((Self::USED / cost.sqrt()) as usize);
        let paired = n.min((Self::PAIRED / cost.sqrt()) as usize);
        // A single statistic needs fewer draws, since no joint tail is sought.
        let draws = Self::DRAWS / if bandwidth.is_some() { 10.0 } else { 1.0 };
        let by_draws = draws / (2 * used) as f64;
        let by_pairs = Self::PAIRS / (2 * paired * paired) as f64;
        let affordable = 2..=(by_draws.min(by_pairs) / cost) as usize;
        let couples = affordable.filter(|&count| RANKED.is_multiple_of(count));
        Ok(Self {
            n,
            used,
            paired,
            couples: couples.max().unwrap_or(2),
            bandwidth,
        })
    }
}

/// One statistic on every sample, the user's first. Large values are the extreme ones.
struct Ranking {
    values: Vec<f64>,
    sorted: Vec<f64>,
}

impl Ranking {
    fn new(values: Vec<f64>) -> Self {
        let mut sorted = values.clone();
        sorted.sort_by(f64::total_cmp);
        Self { values, sorted }
    }

    fn below(&self, sample: usize) -> usize {
        (self.sorted).partition_point(|&value| value < self.values[sample])
    }

    /// The share of the samples that reach the user's.
    fn p_value(&self) -> f64 {
        (RANKED - self.below(0)) as f64 / RANKED as f64
    }

    /// The rank, plus a fraction that grows with the lead over the 90th percentile. Each statistic
    /// has a sample at the top, and without the fraction those would all tie.
    fn extremity(&self, sample: usize) -> f64 {
        let [least, high] = [0, RANKED * 9 / 10].map(|rank| self.sorted[rank]);
        let value = self.values[sample];
        let lead = match value > high {
            true => (value - high) / (value - least),
            false => 0.0,
        };
        self.below(sample) as f64 + lead / 2.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Matrix;
    use crate::sec3_setting::Network;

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
            bandwidth: None,
        };
        let rejects = |&seed: &u64| {
            let points = density.sample(60, seed).unwrap();
            let mut order: Vec<usize> = (0..60).collect();
            order.sort_by(|&i, &j| points.row(i)[1].total_cmp(&points.row(j)[1]));
            let test = CombinedTest::prepare(&density, sizes, None, seed).unwrap();
            test.run(&points.select(order)).unwrap().p_value <= 0.05
        };
        // Of 400 runs at 5%, chance rejects under 5 or over 39 less than once in 10,000.
        let rejected = (0..400).into_par_iter().filter(rejects).count();
        assert!((5..=39).contains(&rejected), "{rejected}");
    }
}
