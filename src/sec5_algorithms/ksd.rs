//! Training by the kernelised Stein discrepancy (§5.1 iii), which needs neither Z nor a sample from
//! the model:
//!
//! > R(f) = the mean of u(xᵢ, xⱼ) over pairs of data points,
//!
//! over all pairs in equation (5), or over distinct ones in (6). The Stein kernel u is quadratic
//! in the model's scores, so in F2 equation (5) is a convex quadratic in the weights. A step costs
//! the square of its batch. Descent never builds that quadratic, which for n = 10000 costs as much
//! as ten runs. [`Rbf`] has the formula of u.

use super::scores::{ScoreDerivative, SteinLoss, SteinOptions, step_cost};
use super::{Cost, Discrepancy, Loss, Method, Recipe, Space};
use crate::compute::{Matrix, Precision, Stream};
use crate::sec3_setting::{KsdEstimator, Points, Rbf};

/// The kernelised Stein discrepancy as a loss: equation (5) or (6).
pub type KsdLoss<'a> = SteinLoss<'a, (Rbf, KsdEstimator)>;

impl<'a> KsdLoss<'a> {
    /// The loss on `data`. `stream` picks the minibatches, which need two points under (6).
    pub fn new(
        data: &'a Points,
        kernel: Rbf,
        estimator: KsdEstimator,
        options: SteinOptions,
        stream: Stream,
    ) -> Self {
        Self::against((kernel, estimator), data, options, stream)
    }
}

impl ScoreDerivative for (Rbf, KsdEstimator) {
    fn derivative(&mut self, batch: &Points, drift: &Matrix, precision: Precision) -> Matrix {
        self.0.score_derivative(batch, drift, self.1, precision)
    }
}

pub(super) struct KernelStein;

fn kernel(recipe: &Recipe) -> Rbf {
    Rbf::new(recipe.bandwidth).expect("a bandwidth from 0.001 to 1000")
}

impl Method for KernelStein {
    fn name(&self) -> &str {
        "ksd"
    }

    fn loss<'a>(&self, data: &'a Points, recipe: &Recipe, stream: Stream) -> Box<dyn Loss + 'a> {
        let (estimator, options) = (recipe.ksd_estimator, SteinOptions::of(recipe));
        let loss = KsdLoss::new(data, kernel(recipe), estimator, options, stream);
        Box::new(loss)
    }

    fn defaults(&self) -> Recipe {
        Recipe {
            batch_size: 500,
            test_samples: 5000,
            ..Recipe::stein([0.05, 0.2, 0.5], [0.0, 2.5e-7, 2.5e-5])
        }
    }

    fn discrepancy(&self) -> Option<Discrepancy> {
        Some(|sample, model, recipe, _| kernel(recipe).ksd(sample, model, recipe.ksd_estimator))
    }

    fn own_keys(&self) -> &[&str] {
        &[
            "bandwidth",
            "ksd_estimator",
            "boundary_window",
            "test_samples",
        ]
    }

    fn cost(&self, recipe: &Recipe, _: Space, neurons: usize, _: usize) -> Cost {
        Cost {
            per_pair: 10.0,
            ..step_cost(recipe, neurons, 4 * recipe.batch_size)
        }
    }
}
