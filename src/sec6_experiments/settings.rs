//! The settings of a cell: one teacher, estimator, space and sample size, with its recipe.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::HeldOut;
use super::target::Target;
use crate::compute::Stream;
use crate::sec3_setting::Base;
use crate::sec5_algorithms::penalised::node_count;
use crate::sec5_algorithms::{Estimator, Method, Recipe, Selection, Solver, Space, Width};

/// m in Figures 1, 2, 3, 6 and 7.
pub(crate) const PAPER_NEURONS: usize = 500;

/// The sample sizes that the paper plots for an estimator.
pub(crate) fn paper_sizes(estimator: Estimator) -> &'static [usize] {
    const SIZES: [usize; 6] = [100, 300, 1000, 3000, 10_000, 30_000];
    match estimator {
        Estimator::Ksd => &SIZES[..5],
        Estimator::F1Sd => &SIZES[..4],
        _ => &SIZES,
    }
}

/// All that a cell's results depend on. Names and labels are no part of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// The version of the numerical code, with a fingerprint of the method if it is an outside one.
    pub numerics: String,
    /// The seed.
    pub seed: u64,
    /// A fingerprint of the teacher's energy, or of the rows to train on.
    pub teacher: String,
    /// With data in place of a teacher, their other rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_out: Option<HeldOut>,
    /// D.
    pub dimension: usize,
    /// m.
    pub neurons: Width,
    /// The training loss.
    pub estimator: Estimator,
    /// The regime.
    pub space: Space,
    /// The number of training samples.
    pub n: usize,
    /// The training, tuning and testing.
    pub recipe: Recipe,
}

/// A cell's settings, with the teacher and the method that they name.
#[derive(Clone)]
pub(crate) struct Protocol {
    pub settings: Settings,
    pub target: Arc<Target>,
    pub method: Arc<dyn Method>,
}

/// Which data a run trains on.
#[derive(Clone, Copy, Debug)]
pub(super) enum Draw {
    Tuning,
    Repetition(usize),
}

impl Settings {
    /// Resets what has no effect on this cell, so that cells which train alike share their records.
    pub(crate) fn simplified(mut self, method: &dyn Method) -> Self {
        let (recipe, defaults) = (&mut self.recipe, method.defaults());
        let mut unread = Recipe::OWN_KEYS.to_vec();
        unread.retain(|key| !method.own_keys().contains(key));
        if self.space == Space::F2 {
            unread.extend(["boundary_window", "direction_factor"]);
        }
        recipe.reset(&unread, &defaults);
        if self.estimator == Estimator::Mle && recipe.selection == Selection::TrainingLoss {
            recipe.selection = Selection::Likelihood;
        }
        recipe.batch_size = recipe.batch_size.min(self.n);
        // Large steps learn soonest, so trying them first lets halving drop the most.
        recipe.step_sizes.sort_by(|a, b| b.total_cmp(a));
        recipe.lambdas.sort_by(f64::total_cmp);
        if recipe.solver == Solver::Converged {
            recipe.reset(Recipe::DESCENT_KEYS, &defaults);
            (recipe.step_sizes, recipe.boundary_window) = Default::default();
        }
        // A path has few enough points to judge them all on every sample, and data have no fresh rows for a final.
        if recipe.solver == Solver::Converged || self.held_out.is_some() {
            recipe.validation_samples += std::mem::take(&mut recipe.final_samples);
        }
        if let Some(rows) = &self.held_out {
            recipe.validation_samples = recipe.validation_samples.min(rows.validation);
            recipe.test_samples = recipe.test_samples.min(rows.test);
        }
        self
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

    /// The points that a solver sets against the data: nodes for log Z, or noisy copies. There are
    /// enough that their noise is small beside the data's.
    pub(crate) fn training_nodes(&self) -> usize {
        match (self.recipe.solver, self.estimator, self.recipe.base) {
            (Solver::Descent, ..) => 0,
            (_, Estimator::Mle, Base::Sphere) => node_count(self.n),
            (_, Estimator::Mle, Base::Cube) => 1 << self.dimension,
            (_, Estimator::Cnce, Base::Sphere) => 2 * self.n * (10_000 / self.n).clamp(3, 30),
            (_, Estimator::Cnce, Base::Cube) => self.n * self.dimension,
            _ => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::sec6_experiments::tests::cell;

    #[test]
    fn cells_share_their_records_exactly_when_they_train_alike() {
        for (one, other, are_alike) in [
            (
                "steps = 9; batch_size = 200",
                "steps = 9; batch_size = 'full'",
                true,
            ),
            (
                "steps = 9; batch_size = 199",
                "steps = 9; batch_size = 'full'",
                false,
            ),
            (
                "step_sizes = [1, 2]; lambdas = [1, 2]",
                "step_sizes = [2, 1]; lambdas = [2, 1]",
                true,
            ),
            ("", "bandwidth = 0.5; noise = 0.1; test_samples = 9", true),
            ("", "selection = 'training-loss'", true),
            (
                "",
                "solver = 'converged'; steps = 9; step_sizes = [3]",
                true,
            ),
            ("steps = 9", "steps = 9; direction_factor = 3", false),
            (
                "steps = 9; spaces = ['f2']",
                "steps = 9; spaces = ['f2']; direction_factor = 3",
                true,
            ),
        ] {
            assert_eq!(
                cell(one).settings == cell(other).settings,
                are_alike,
                "{other}"
            );
        }
    }
}
