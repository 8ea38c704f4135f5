//! From the statistics of 1000 samples, the user's among them, to a p-value.

use std::fmt;

use super::statistics::{Statistics, Values};
use crate::sec3_setting::engine::mean;

/// The samples that are ranked. The least p-value is one over this.
pub(super) const RANKED: usize = 1000;

/// One of the statistics that [`CombinedTest`](super::CombinedTest) combines.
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
        let own = "the model's own draws";
        write!(f, "p = {:.3} for the ", self.p_value)?;
        match self.statistic {
            Statistic::MeanEnergy => write!(f, "NLL: {value:.4}, against {expected:.4} for {own}"),
            Statistic::MeanPosition => write!(f, "mean position"),
            Statistic::Ksd { bandwidth } => {
                let decimals = (1.0 - bandwidth.log10().floor()) as usize;
                write!(f, "KSD at σ = {bandwidth:.decimals$}")
            }
        }
    }
}

/// The result of [`combined_test`](super::combined_test).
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

/// The result of [`test`](super::test()).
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

/// The p-value of the first of the `samples`, and what each statistic says of it. The last
/// `simulated` samples hold none of the user's points, and `constant` turns an energy into an NLL.
pub(super) fn ranked(
    samples: &[Values],
    simulated: usize,
    statistics: &Statistics,
    constant: f64,
) -> (f64, Vec<Component>) {
    let (mut rankings, mut components) = (Vec::new(), Vec::new());
    let mut add = |statistic, of: &dyn Fn(&Values) -> f64| {
        let ranking = Ranking::new(samples.iter().map(of).collect());
        components.push(Component {
            statistic,
            value: ranking.values[0],
            expected: mean(&ranking.values[RANKED - simulated..]),
            p_value: ranking.p_value(),
        });
        rankings.push(ranking);
    };
    if let [bandwidth] = statistics.bandwidths[..] {
        add(Statistic::Ksd { bandwidth }, &|values| values.ksd[0]);
        return (components[0].p_value, components);
    }
    add(Statistic::MeanEnergy, &|values| values.energy + constant);
    add(Statistic::MeanPosition, &|values| values.offset);
    for (scale, &bandwidth) in statistics.bandwidths.iter().enumerate() {
        add(Statistic::Ksd { bandwidth }, &|values| values.ksd[scale]);
    }
    // Points can also be too likely, so the mean energy is ranked both ways.
    let low = Ranking::new(samples.iter().map(|values| -values.energy).collect());
    components[0].p_value = (2.0 * components[0].p_value.min(low.p_value())).min(1.0);
    rankings.push(low);
    let extremity = |k| rankings.iter().map(|r| r.extremity(k)).fold(0.0, f64::max);
    let joint = Ranking::new((0..RANKED).map(extremity).collect());
    (joint.p_value(), components)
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

    /// How extreme a sample is: its rank, plus a fraction to break ties between statistics.
    ///
    /// Every statistic has some sample at its top rank. The fraction grows with a sample's lead over
    /// the 90th percentile, so that one far beyond all the others wins over those.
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
