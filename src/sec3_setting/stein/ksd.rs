//! The kernelised Stein discrepancy, equations (4) to (6). The parent module derives its closed form.

use serde::{Deserialize, Serialize};

use crate::compute::kernel::Activation;
use crate::compute::{Matrix, Precision, add_scaled, dot};
use crate::sec3_setting::{Energy, Points, SettingError, stein_drift};

/// Which pairs of a sample estimate the KSD.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum KsdEstimator {
    /// Equation (5), all n² pairs: convex in the energy and never negative, but biased.
    Biased,
    /// Equation (6), the n(n − 1) pairs of distinct points: unbiased, so it can be negative.
    #[default]
    Unbiased,
}

impl KsdEstimator {
    fn pairs(self, n: usize) -> f64 {
        let n = n as f64;
        match self {
            Self::Biased => n * n,
            Self::Unbiased => n * (n - 1.0),
        }
    }
}

/// The kernel k(x, x′) = exp(−|x − x′|²/(2σ²)). The default is the paper's, σ = 1.
///
/// ```
/// use shallow_ebm::sec3_setting::{KsdEstimator, Rbf};
/// use shallow_ebm::{Matrix, Network, Points, Stream};
///
/// let sample = Points::uniform(1000, 3, &mut Stream::new(1));
/// let ksd = |weight| {
///     let model = Network::new(vec![weight], Matrix::from_rows(3, [[1.0, 0.0, 0.0]])).unwrap();
///     Rbf::default().ksd(&sample, &model, KsdEstimator::Unbiased)
/// };
/// assert!(ksd(0.0).abs() < 0.02 && ksd(4.0) > 0.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rbf {
    /// γ = 1/σ².
    rate: f64,
}

impl Default for Rbf {
    fn default() -> Self {
        Self { rate: 1.0 }
    }
}

impl Rbf {
    /// The kernel of bandwidth σ, from 10⁻³ to 10³. Outside, rounding would swamp the sums.
    pub fn new(bandwidth: f64) -> Result<Self, SettingError> {
        let is_safe = |sigma| (1e-3..=1e3).contains(&sigma);
        SettingError::require_range("bandwidth", &[bandwidth], "from 0.001 to 1000", is_safe)?;
        let rate = bandwidth.powi(-2);
        Ok(Self { rate })
    }

    /// k(x, x′), for unit vectors.
    pub fn kernel(&self, x: &[f64], y: &[f64]) -> f64 {
        self.at_inner_product(dot(x, y))
    }

    pub(crate) fn at_inner_product(&self, t: f64) -> f64 {
        (self.rate * (t - 1.0)).exp()
    }

    /// u(x, x′) for one pair, given the [`stein_drift`] at each of the two points.
    pub fn stein_kernel(&self, x: &[f64], drift_x: &[f64], y: &[f64], drift_y: &[f64]) -> f64 {
        let t = dot(x, y);
        let crossed = self.rate * t * (dot(drift_x, y) + dot(drift_y, x));
        let cubic = self.score_free_cubic(x.len());
        let rest = cubic.iter().rfold(0.0, |sum, c| sum * t + c);
        self.at_inner_product(t) * (dot(drift_x, drift_y) - crossed + rest)
    }

    /// The part of u/k that does not involve the scores: a cubic in t, by rising power. It is the trace,
    /// plus the −2γd that comes from a·x = −d.
    fn score_free_cubic(&self, dimension: usize) -> [f64; 4] {
        let (gamma, d) = (self.rate, (dimension - 1) as f64);
        let constant = gamma * (d - 1.0) - 2.0 * gamma * d;
        [constant, -gamma * gamma, gamma, gamma * gamma]
    }

    /// The KSD between a sample and a model, by equation (5) or (6), which needs two points.
    ///
    /// Time is quadratic in the sample and memory linear.
    pub fn ksd(&self, sample: &Points, model: &dyn Energy, estimator: KsdEstimator) -> f64 {
        let precision = Precision::Double;
        let drift = stein_drift(model, sample);
        // Over all pairs, the two crossed terms of u have the same sum.
        let sums = self.drift_sums(sample, &drift, 2.0, precision);
        let with_scores = dot(drift.values(), sums.values());
        let g = Activation::ExpCubic {
            rate: self.rate,
            cubic: self.score_free_cubic(sample.dimension()),
        };
        let ones = Matrix::new(1, vec![1.0; sample.len()]);
        let score_free = precision.sum(g, sample, sample, &ones);
        let mut total = with_scores + score_free.values().iter().sum::<f64>();
        if estimator == KsdEstimator::Unbiased {
            let points = sample.rows().zip(drift.rows());
            let diagonal = points.map(|(x, a)| self.stein_kernel(x, a, x, a));
            total -= diagonal.sum::<f64>();
        }
        total / estimator.pairs(sample.len())
    }

    /// The derivative of [`ksd`](Self::ksd) in the score at each point x: 2Pₓ Σ k (a′ − γt x′),
    /// over the number of pairs.
    pub(crate) fn score_derivative(
        &self,
        sample: &Points,
        drift: &Matrix,
        estimator: KsdEstimator,
        precision: Precision,
    ) -> Matrix {
        let mut derivative = self.drift_sums(sample, drift, 1.0, precision);
        if estimator == KsdEstimator::Unbiased {
            // The pair (x, x) gave a − γx, and the projection removes the second term.
            add_scaled(derivative.values_mut(), -1.0, drift.values());
        }
        sample.project_on_tangents(&mut derivative);
        derivative.scale(2.0 / estimator.pairs(sample.len()));
        derivative
    }

    /// Σ k(x, x′) (a′ − crossings·γt x′) over x′, for each x.
    fn drift_sums(
        &self,
        sample: &Points,
        drift: &Matrix,
        crossings: f64,
        precision: Precision,
    ) -> Matrix {
        let mut v = Matrix::zeros(2 * sample.len(), sample.dimension());
        for (index, (x, a)) in sample.rows().zip(drift.rows()).enumerate() {
            v.row_mut(2 * index).copy_from_slice(a);
            add_scaled(v.row_mut(2 * index + 1), -crossings * self.rate, x);
        }
        let g = Activation::ExpPair { rate: self.rate };
        precision.sum(g, sample, sample, &v)
    }
}
