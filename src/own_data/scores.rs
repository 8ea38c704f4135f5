//! What log-densities say of a model: its NLL, its lead over another, and how rare each point is.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::density::reference_seed;
use super::{Density, OwnDataError, Scores};
use crate::compute::Stream;
use crate::sec3_setting::Energy;

/// The draws behind a tail probability, unless they would have more coordinates than the next.
const TAIL_DRAWS: usize = 99_999;
const TAIL_VALUES: usize = 3_200_000;

/// A mean over independent points, in nats a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean.
    pub value: f64,
    /// Its standard error, from the scatter of the points and the error of log Z. It is NaN for
    /// fewer than two points, as are the ends of the interval.
    pub standard_error: f64,
    /// The lower end of Student's 95% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Estimate {
    /// The mean of `terms`, which also share one error that no number of points would reduce.
    fn of(terms: impl ExactSizeIterator<Item = f64> + Clone, shared_error: f64) -> Self {
        let n = terms.len() as f64;
        let value = terms.clone().sum::<f64>() / n;
        let variance = terms.map(|term| (term - value).powi(2)).sum::<f64>() / (n - 1.0);
        let standard_error = (variance / n + shared_error * shared_error).sqrt();
        // Past 10,000 degrees of freedom the quantile is the normal law's, to four digits.
        let student = StudentsT::new(0.0, 1.0, (n - 1.0).min(1e4));
        let reach = standard_error * student.map_or(f64::NAN, |law| law.inverse_cdf(0.975));
        Self {
            value,
            standard_error,
            low: value - reach,
            high: value + reach,
        }
    }
}

impl Scores {
    /// The negative log-likelihood: minus the mean log-density.
    pub fn nll(&self) -> Estimate {
        let terms = self.log_densities.iter().map(|value| -value);
        Estimate::of(terms, self.log_partition.error)
    }

    /// This NLL less that of `other`, which scored the same points in the same order. It is
    /// negative if this model is the better one.
    ///
    /// The difference is taken point by point. A point that is unlikely under both models then
    /// cancels, and the interval is often far narrower than that of either NLL.
    pub fn nll_minus(&self, other: &Self) -> Result<Estimate, OwnDataError> {
        let (ours, theirs) = (&self.log_densities, &other.log_densities);
        OwnDataError::require_within("the number of points", theirs.len(), ours.len(), ours.len())?;
        let terms = ours.iter().zip(theirs).map(|(ours, theirs)| theirs - ours);
        let shared_error = self.log_partition.error.hypot(other.log_partition.error);
        Ok(Estimate::of(terms, shared_error))
    }
}

impl<M: Energy> Density<M> {
    /// For each log-density, the probability that a draw from the model has one no higher.
    ///
    /// The points whose tail probability is at least α make up the highest-density region of mass
    /// 1 − α. Each value is a rank among 99,999 draws (fewer above D = 32), so it is never 0.
    ///
    /// ```
    /// use shallow_ebm::{Matrix, Network, Points, own_data::Density};
    ///
    /// // A single peak at angle 0, on a floor.
    /// let peak = Network::new(vec![-3.0], Matrix::from_rows(2, [[1.0, 0.0]]))?;
    /// let density = Density::new(peak, 0)?;
    /// let log_densities = density.log_densities(&Points::on_circle([0.0, 1.5]))?;
    /// let tails = density.tail_probabilities(&log_densities, 0)?;
    /// assert!(tails[0] == 1.0 && tails[1] < 0.2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tail_probabilities(
        &self,
        log_densities: &[f64],
        seed: u64,
    ) -> Result<Vec<f64>, OwnDataError> {
        let count = TAIL_DRAWS.min(TAIL_VALUES / self.model().dimension());
        let draws = self.sample(count, reference_seed(&mut Stream::new(seed).child("tails")))?;
        let mut drawn = self.log_densities(&draws)?;
        drawn.sort_by(f64::total_cmp);
        let tail = |&value: &f64| {
            // Where the density is flat, rounding must not rank one point above another.
            let level = value + 1e-9;
            (1 + drawn.partition_point(|&draw| draw <= level)) as f64 / (1 + count) as f64
        };
        Ok(log_densities.iter().map(tail).collect())
    }
}
