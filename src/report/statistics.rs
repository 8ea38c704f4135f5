//! Effects with their 95% intervals, and straight-line fits.
//!
//! In each repetition, F1 and F2 train on the same data. Lucky data help both, so a comparison takes
//! their difference within each repetition first, and the luck cancels. Cells with different data
//! cannot be paired in this way, and get Welch's interval.

use std::collections::BTreeMap;

use statrs::distribution::{ContinuousCDF, FisherSnedecor};
use statrs::statistics::Statistics;

use crate::compute::student_quantile;

/// One measurement for each repetition, by its number.
#[derive(Clone, Debug)]
pub(crate) struct Sample(BTreeMap<usize, f64>);

impl FromIterator<(usize, f64)> for Sample {
    fn from_iter<I: IntoIterator<Item = (usize, f64)>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

impl Sample {
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> {
        self.0.iter().map(|(&r, &value)| (r, value))
    }

    pub fn get(&self, repetition: usize) -> Option<f64> {
        self.0.get(&repetition).copied()
    }

    /// The natural logarithms.
    pub fn ln(&self) -> Self {
        self.iter().map(|(r, value)| (r, value.ln())).collect()
    }

    /// The differences, over the repetitions that both samples have.
    pub fn minus(&self, other: &Self) -> Self {
        let difference = |(r, value)| Some((r, value - other.get(r)?));
        self.iter().filter_map(difference).collect()
    }

    /// The standard deviation, with n − 1 in the denominator.
    pub fn sd(&self) -> f64 {
        self.0.values().std_dev()
    }

    /// The mean with Student's interval. A value that is not finite is never dropped: it leaves
    /// the mean without an interval.
    pub fn mean(&self) -> Estimate {
        let half_width = student_quantile(self.count() - 1.0) * self.sd() / self.count().sqrt();
        Estimate::around(self.0.values().mean(), half_width)
    }

    fn count(&self) -> f64 {
        self.0.len() as f64
    }
}

/// The greatest of some values. Unlike `f64::max`, it does not hide a NaN among them.
pub(crate) fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    let greater = |a: f64, b: f64| if a.is_nan() || a > b { a } else { b };
    values.into_iter().reduce(greater).unwrap_or(f64::NAN)
}

/// An effect, and its 95% interval if there are repetitions enough for one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub effect: f64,
    pub interval: Option<(f64, f64)>,
}

impl Estimate {
    /// An effect with the ends of its interval, which it keeps only if both are finite.
    pub fn new(effect: f64, low: f64, high: f64) -> Self {
        let interval = (low.is_finite() && high.is_finite()).then_some((low, high));
        Self { effect, interval }
    }

    fn around(effect: f64, half_width: f64) -> Self {
        Self::new(effect, effect - half_width, effect + half_width)
    }

    /// A value that has no sampling error.
    pub fn exact(effect: f64) -> Self {
        Self::new(effect, effect, effect)
    }

    /// The effect and the ends of its interval, for a CSV. What is not finite is left empty.
    pub fn cells(self) -> [Option<f64>; 3] {
        let (low, high) = self.interval.unzip();
        [Some(self.effect), low, high].map(|cell| cell.filter(|value| value.is_finite()))
    }

    /// A log ratio as a ratio.
    pub fn exp(self) -> Self {
        let interval = self.interval.map(|(low, high)| (low.exp(), high.exp()));
        let effect = self.effect.exp();
        Self { effect, interval }
    }
}

/// The difference of the means of two independent samples, with Welch's interval.
pub(crate) fn unpaired_difference(first: &Sample, second: &Sample) -> Estimate {
    // The variances of the two means.
    let [a, b] = [first, second].map(|sample| sample.sd().powi(2) / sample.count());
    let [free_a, free_b] = [first, second].map(|sample| sample.count() - 1.0);
    let freedom = (a + b).powi(2) / (a * a / free_a + b * b / free_b);
    let effect = first.mean().effect - second.mean().effect;
    Estimate::around(effect, student_quantile(freedom) * (a + b).sqrt())
}

/// The log of the ratio of two independent samples' standard deviations. Its interval comes from
/// Fisher's F law, which the ratio of their variances follows if the samples are normal.
pub(crate) fn log_sd_ratio(numerator: &Sample, denominator: &Sample) -> Estimate {
    let effect = (numerator.sd() / denominator.sd()).ln();
    let law = FisherSnedecor::new(numerator.count() - 1.0, denominator.count() - 1.0);
    let end = |p| law.map_or(f64::NAN, |law| effect - law.inverse_cdf(p).ln() / 2.0);
    Estimate::new(effect, end(0.975), end(1.0 - 0.975))
}

/// The least-squares line y = intercept + slope · x. With fewer than two different x, it is all NaN.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub slope: f64,
    pub intercept: f64,
    /// The root mean square of what the line leaves unexplained.
    pub residual: f64,
}

impl Line {
    pub fn fit(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let (xs, ys): (Vec<f64>, Vec<f64>) = points.into_iter().unzip();
        let slope = xs.iter().covariance(ys.iter()) / xs.iter().variance();
        let intercept = ys.iter().mean() - slope * xs.iter().mean();
        let misses = xs.iter().zip(&ys).map(|(x, y)| y - intercept - slope * x);
        Self {
            slope,
            intercept,
            residual: misses.quadratic_mean(),
        }
    }

    pub fn at(self, x: f64) -> f64 {
        self.intercept + self.slope * x
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_greatest_value_hides_no_nan() {
        assert_eq!(greatest([1.0, 3.0, 2.0]), 3.0);
        assert!(greatest([f64::NAN, 1.0]).is_nan() && greatest([1.0, f64::NAN, 2.0]).is_nan());
    }

    fn sample(values: &[f64]) -> Sample {
        values.iter().copied().enumerate().collect()
    }

    fn paired_log_ratio(numerator: &Sample, denominator: &Sample) -> Estimate {
        numerator.ln().minus(&denominator.ln()).mean()
    }

    fn assert_interval(estimate: Estimate, expected: (f64, f64)) {
        let (low, high) = estimate.interval.unwrap();
        assert!(
            (low - expected.0).abs() < 1e-3 && (high - expected.1).abs() < 1e-3,
            "{estimate:?}"
        );
    }

    #[test]
    fn the_interval_is_students_on_his_own_sleep_data() {
        let first = sample(&[0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]);
        let second = sample(&[1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]);
        // The differences have mean 1.58 and sd 1.230, and t(9) is 2.262. Unpaired, 0 is inside.
        assert_interval(second.minus(&first).mean(), (0.700, 2.460));
    }

    #[test]
    fn pairs_are_found_by_repetition_and_not_by_position() {
        let numerator: Sample = [(3, 8.0), (1, 2.0), (7, 100.0)].into_iter().collect();
        let denominator = sample(&[50.0, 1.0, 50.0, 4.0]);
        assert_interval(paired_log_ratio(&numerator, &denominator).exp(), (2.0, 2.0));
    }

    #[test]
    fn one_value_or_a_bad_one_leaves_no_interval() {
        for values in [&[][..], &[1.0], &[1.0, 2.0, f64::NAN], &[1.0, 2.0, 0.0]] {
            let ones = sample(&[1.0; 3]);
            assert_eq!(
                paired_log_ratio(&sample(values), &ones).interval,
                None,
                "{values:?}"
            );
            assert_eq!(
                log_sd_ratio(&sample(values).ln(), &ones).interval,
                None,
                "{values:?}"
            );
        }
    }

    #[test]
    fn the_ratio_of_spreads_has_the_f_interval() {
        // F(2, 2) has the distribution function x / (1 + x), so its 97.5% point is 39.
        let ratio = log_sd_ratio(&sample(&[0.0, 3.0, 6.0]), &sample(&[1.0, 2.0, 3.0])).exp();
        assert_interval(ratio, (3.0 / 39f64.sqrt(), 3.0 * 39f64.sqrt()));
    }

    #[test]
    fn a_line_through_three_points() {
        let line = Line::fit([(0.0, 0.0), (1.0, 3.0), (2.0, 0.0)]);
        assert!(line.slope.abs() < 1e-12 && (line.at(5.0) - 1.0).abs() < 1e-12);
        assert!((line.residual - 2f64.sqrt()).abs() < 1e-12);
    }
}
