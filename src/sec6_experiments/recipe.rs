//! How a cell is trained and tuned: the paper's recipe (§6), its gaps filled from the authors'
//! code, and the changes that an experiment may make to it.

use serde::{Deserialize, Serialize};

use super::{Estimator, Selection, Solver};
use crate::sec3_setting::KsdEstimator;
use crate::sec5_algorithms::{NEWTON_STEPS, Stopping};

/// m in Figures 1, 2, 3, 6 and 7.
pub(crate) const PAPER_NEURONS: usize = 500;

/// Changes to the paper's recipe. What is left `None` keeps the paper's value for each estimator;
/// [`Recipe`] says what each means.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Training {
    /// See [`Recipe::steps`].
    pub steps: Option<usize>,
    /// See [`Recipe::step_sizes`].
    pub step_sizes: Option<Vec<f64>>,
    /// See [`Recipe::lambdas`].
    pub lambdas: Option<Vec<f64>>,
    /// See [`Recipe::step_decay`].
    pub step_decay: Option<f64>,
    /// See [`Recipe::direction_factor`].
    pub direction_factor: Option<f64>,
    /// See [`Recipe::batch_size`]. Any size from n up is the full batch.
    pub batch_size: Option<usize>,
    /// See [`Recipe::chain_samples`].
    pub chain_samples: Option<usize>,
    /// See [`Recipe::bandwidth`].
    pub bandwidth: Option<f64>,
    /// See [`Recipe::ksd_estimator`].
    pub ksd_estimator: Option<KsdEstimator>,
    /// See [`Recipe::boundary_window`].
    pub boundary_window: Option<f64>,
    /// See [`Recipe::solver`].
    pub solver: Option<Solver>,
    /// See [`Recipe::selection`].
    pub selection: Option<Selection>,
    /// See [`Recipe::patience`].
    pub patience: Option<usize>,
    /// See [`Recipe::halving`].
    pub halving: Option<bool>,
    /// See [`Recipe::validation_samples`].
    pub validation_samples: Option<usize>,
    /// See [`Recipe::test_samples`].
    pub test_samples: Option<usize>,
}

/// Everything that decides how one cell is trained, tuned and tested.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recipe {
    /// The steps of Algorithm 1.
    pub steps: usize,
    /// The first step sizes s to try.
    pub step_sizes: Vec<f64>,
    /// The penalties λ of equation (10) to try with each.
    pub lambdas: Vec<f64>,
    /// Step t has size s/(1 + decay·t).
    pub step_decay: f64,
    /// How many times faster than the weights the directions move, in F1.
    pub direction_factor: f64,
    /// The data points used in a step.
    pub batch_size: usize,
    /// Under MLE, the Metropolis–Hastings samples of a step.
    pub chain_samples: usize,
    /// Under the KSD, the training kernel's σ. The test KSD always has σ = 1.
    pub bandwidth: f64,
    /// Under the KSD, equation (5) or (6).
    pub ksd_estimator: KsdEstimator,
    /// Under a Stein loss in F1, the window of the gradient's boundary term, if it is included.
    pub boundary_window: Option<f64>,
    /// Algorithm 1, or Newton's method.
    pub solver: Solver,
    /// What picks the grid point and the stopping iteration.
    pub selection: Selection,
    /// A run ends once its validation loss has risen at this many checkpoints in a row; 0 means never.
    pub patience: usize,
    /// Whether tuning abandons the grid points that lag far behind the others.
    pub halving: bool,
    /// The size of the validation sample.
    pub validation_samples: usize,
    /// The size of the sample behind the test KSD or F1-SD.
    pub test_samples: usize,
}

impl Recipe {
    /// The paper's recipe for an estimator.
    pub fn paper(estimator: Estimator) -> Self {
        let likelihood = Self {
            steps: 1000,
            step_sizes: vec![0.005, 0.05, 0.5],
            lambdas: vec![0.0, 2.5e-6, 2.5e-3],
            step_decay: 0.005,
            direction_factor: 100.0,
            batch_size: 1000,
            chain_samples: 300,
            bandwidth: 1.0,
            ksd_estimator: KsdEstimator::Unbiased,
            boundary_window: None,
            solver: Solver::Descent,
            selection: Selection::Likelihood,
            patience: 6,
            halving: true,
            validation_samples: 2000,
            test_samples: 2000,
        };
        let stein = Self {
            step_decay: 0.01,
            direction_factor: 25.0,
            ..likelihood.clone()
        };
        match estimator {
            Estimator::Mle => likelihood,
            Estimator::Ksd => Self {
                step_sizes: vec![0.05, 0.2, 0.5],
                lambdas: vec![0.0, 2.5e-7, 2.5e-5],
                batch_size: 500,
                test_samples: 5000,
                ..stein
            },
            Estimator::F1Sd => Self {
                step_sizes: vec![0.1, 0.5, 2.5],
                lambdas: vec![2.5e-8, 2.5e-6, 2.5e-4],
                ..stein
            },
        }
    }

    /// The sample sizes that the paper plots for an estimator.
    pub(crate) fn paper_sizes(estimator: Estimator) -> &'static [usize] {
        const SIZES: [usize; 6] = [100, 300, 1000, 3000, 10_000, 30_000];
        match estimator {
            Estimator::Mle => &SIZES,
            Estimator::Ksd => &SIZES[..5],
            Estimator::F1Sd => &SIZES[..4],
        }
    }

    /// The paper's recipe with these changes.
    pub(crate) fn changed(estimator: Estimator, changes: &Training) -> Self {
        let mut paper = Self::paper(estimator);
        let changes = changes.clone();
        if changes.solver == Some(Solver::Newton) {
            // As many points as the 3 × 3 grid has.
            paper.lambdas = vec![1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6, 3e-7, 1e-7];
            paper.ksd_estimator = KsdEstimator::Biased;
        }
        Self {
            steps: changes.steps.unwrap_or(paper.steps),
            step_sizes: changes.step_sizes.unwrap_or(paper.step_sizes),
            lambdas: changes.lambdas.unwrap_or(paper.lambdas),
            step_decay: changes.step_decay.unwrap_or(paper.step_decay),
            direction_factor: changes.direction_factor.unwrap_or(paper.direction_factor),
            batch_size: changes.batch_size.unwrap_or(paper.batch_size),
            chain_samples: changes.chain_samples.unwrap_or(paper.chain_samples),
            bandwidth: changes.bandwidth.unwrap_or(paper.bandwidth),
            ksd_estimator: changes.ksd_estimator.unwrap_or(paper.ksd_estimator),
            boundary_window: changes.boundary_window,
            solver: changes.solver.unwrap_or(paper.solver),
            selection: changes.selection.unwrap_or(paper.selection),
            halving: changes.halving.unwrap_or(paper.halving),
            patience: changes.patience.unwrap_or(paper.patience),
            validation_samples: changes
                .validation_samples
                .unwrap_or(paper.validation_samples),
            test_samples: changes.test_samples.unwrap_or(paper.test_samples),
        }
    }

    /// Resets what has no effect on this cell, so that cells which train alike share their records.
    pub(crate) fn simplified(
        mut self,
        estimator: Estimator,
        directions_move: bool,
        n: usize,
    ) -> Self {
        let paper = Self::paper(estimator);
        self.batch_size = self.batch_size.min(n);
        if estimator != Estimator::Ksd {
            (self.bandwidth, self.ksd_estimator) = (paper.bandwidth, paper.ksd_estimator);
        }
        if estimator == Estimator::Mle {
            (self.boundary_window, self.test_samples) = (None, paper.test_samples);
            if self.selection == Selection::TrainingLoss {
                self.selection = Selection::Likelihood;
            }
        } else {
            self.chain_samples = paper.chain_samples;
        }
        if !directions_move {
            (self.boundary_window, self.direction_factor) = (None, paper.direction_factor);
        }
        // Large steps learn soonest, so trying them first lets halving drop the most.
        self.step_sizes.sort_by(|a, b| b.total_cmp(a));
        self.lambdas.sort_by(f64::total_cmp);
        if self.solver == Solver::Newton {
            (self.steps, self.step_sizes, self.batch_size) = (NEWTON_STEPS, vec![1.0], n);
            // The path runs from the easiest problem down.
            self.lambdas.reverse();
        }
        self
    }

    /// The checkpoints of a run, and its patience.
    pub(crate) fn stopping(&self) -> Stopping {
        // The first few of the 32 coincide, which leaves about thirty.
        let mut stopping = Stopping::log_spaced(self.steps, 32);
        stopping.patience = Some(self.patience).filter(|&patience| patience > 0);
        stopping
    }

    /// Every pair of step size and λ, in the order tried.
    pub(crate) fn grid(&self) -> Vec<(f64, f64)> {
        let with_lambdas = |&step| self.lambdas.iter().map(move |&lambda| (step, lambda));
        self.step_sizes.iter().flat_map(with_lambdas).collect()
    }
}
