//! A cell: one teacher, estimator, space and sample size, with its recipe.

use serde::{Deserialize, Serialize};

use super::teacher::Target;
use super::{Estimator, NUMERICS, Recipe, Selection, Solver, fingerprint};
use crate::compute::Stream;
use crate::sec5_algorithms::Space;

/// All that a cell's results depend on. Names and labels are no part of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// A fingerprint of the numerical code.
    pub numerics: String,
    /// The seed.
    pub seed: u64,
    /// A fingerprint of the teacher's energy.
    pub teacher: String,
    /// D.
    pub dimension: usize,
    /// m.
    pub neurons: usize,
    /// The training loss.
    pub estimator: Estimator,
    /// The regime.
    pub space: Space,
    /// The number of training samples.
    pub n: usize,
    /// The training, tuning and testing.
    pub recipe: Recipe,
}

/// A cell as a sweep asks for it.
#[derive(Clone)]
pub(crate) struct Cell {
    pub label: String,
    pub target: Target,
    pub settings: Settings,
    pub repetitions: usize,
}

/// Which data a run trains on.
#[derive(Clone, Copy, Debug)]
pub(super) enum Draw {
    Tuning,
    Repetition(usize),
}

impl Settings {
    pub(super) fn new(
        seed: u64,
        target: &Target,
        neurons: usize,
        estimator: Estimator,
        space: Space,
        n: usize,
        recipe: Recipe,
    ) -> Self {
        Self {
            numerics: NUMERICS.into(),
            seed,
            teacher: target.fingerprint.clone(),
            dimension: target.energy.dimension(),
            neurons,
            estimator,
            space,
            n,
            recipe: recipe.simplified(estimator, space == Space::F1, n),
        }
    }

    /// The folder of the cell's records, under the output folder.
    pub(crate) fn folder(&self) -> String {
        let Self {
            estimator,
            space,
            dimension,
            n,
            ..
        } = self;
        format!(
            "records/{estimator}-{space}-d{dimension}-n{n}-{}",
            fingerprint(self)
        )
    }

    /// The randomness of one draw. It leaves out the estimator, the space and the recipe, so that
    /// rivals meet on the same data and their differences are paired.
    pub(super) fn stream(&self, draw: Draw) -> Stream {
        let teacher = Stream::new(self.seed).child(&self.teacher);
        match draw {
            Draw::Tuning => teacher.child("tuning"),
            Draw::Repetition(index) => teacher.child("repetition").child(index),
        }
    }

    /// About how many multiply-adds a run takes. It orders the work, shares it out and bounds it.
    pub(crate) fn cost(&self) -> f64 {
        let recipe = &self.recipe;
        let [d, m, n, batch, chain] = [
            self.dimension,
            self.neurons,
            self.n,
            recipe.batch_size,
            recipe.chain_samples,
        ]
        .map(|count| count as f64);
        // A pass of the kernel has some overhead however small D is.
        let pass = d + 3.0;
        let passes_a_point = if recipe.boundary_window.is_some() {
            8.0
        } else {
            4.0
        };
        let scores = passes_a_point * batch * m * pass;
        let step = match (self.estimator, self.space) {
            (Estimator::Mle, Space::F1) => (4.0 * chain + 2.0 * batch) * m * pass,
            (Estimator::Mle, Space::F2) => 4.0 * chain * m * pass,
            (Estimator::Ksd, _) => scores + 4.0 * batch * batch * pass,
            (Estimator::F1Sd, _) => scores + 200.0 * d * batch * pass,
        };
        let training = match (recipe.solver, self.estimator) {
            (Solver::Descent, _) => recipe.steps as f64 * step,
            (Solver::Newton, Estimator::Mle) => {
                20.0 * self.newton_nodes() as f64 * m * pass + 600.0 * m.powi(3)
            }
            (Solver::Newton, _) => 6.0 * n * n * m + 10.0 * n * m * m + m.powi(3),
        };
        let discrepancy = |samples: usize| match self.estimator {
            Estimator::Mle => 0.0,
            Estimator::Ksd => 10.0 * (samples as f64).powi(2),
            Estimator::F1Sd => 6000.0 * d * samples as f64,
        };
        let mut tests = discrepancy(recipe.test_samples);
        if recipe.selection == Selection::TrainingLoss {
            tests += 30.0 * discrepancy(recipe.validation_samples);
        }
        let passes = 180.0 * recipe.validation_samples as f64 + 2e5 + n;
        training + (passes * m + tests + 2000.0 * n) * pass
    }

    /// The uniform nodes behind log Z in Newton's method: enough that their noise is small beside the data's.
    pub(super) fn newton_nodes(&self) -> usize {
        (10 * self.n).clamp(100_000, 2_000_000)
    }
}
