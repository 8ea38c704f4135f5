//! What a run will cost, before it is made.
//!
//! The work orders the cells, shares them among shards and bounds them, so it depends on the settings
//! alone. The forecast of a dry run also asks the teacher, since a cold one is slower to draw from and
//! to fit. The constants come from timed runs in 4 to 40 dimensions, with 1000 to 100,000 samples.

use super::Protocol;
use super::validation::affordable;
use crate::sec5_algorithms::{Cost, Estimator, Selection, Solver, Space, Width};

/// About how many multiply-adds a core does in a second, with vector instructions.
pub(crate) const MULTIPLY_ADDS_A_SECOND: f64 = 9e10;
/// A random number takes as long as this many.
const RANDOM_NUMBER: f64 = 400.0;
/// The checkpoints of a run, or the points of a path.
const JUDGED: f64 = 30.0;

impl Protocol {
    /// D, m and n. At infinite width a few hundred neurons or harmonics do the work.
    fn sizes(&self) -> [f64; 3] {
        let m = match self.settings.neurons {
            Width::Finite(m) => m,
            Width::Infinite => 100,
        };
        [self.settings.dimension, m, self.settings.n].map(|count| count as f64)
    }

    fn method_cost(&self) -> Cost {
        let (of, m) = (&self.settings, self.sizes()[1] as usize);
        self.method.cost(&of.recipe, of.space, m, of.dimension)
    }

    /// The multiply-adds of training.
    fn training(&self) -> f64 {
        let (settings, recipe, [d, m, n]) = (&self.settings, &self.settings.recipe, self.sizes());
        // An inner product has some overhead however small D is.
        let (product, points) = (d + 3.0, n + settings.training_nodes() as f64);
        let passes = 1.0 + f64::from(settings.estimator == Estimator::Cnce);
        let (estimator, space) = (settings.estimator, settings.space);
        match (recipe.solver, estimator, space, settings.neurons) {
            (Solver::Descent, ..) => recipe.steps as f64 * self.method_cost().step * product,
            (_, Estimator::Ksd, _, Width::Infinite) => 3000.0 * n * n * product,
            (_, Estimator::Ksd, ..) => 6.0 * n * n * m + 10.0 * n * m * m + JUDGED * m.powi(3),
            (.., Space::Pairwise, _) => 1e6 * points,
            (.., Space::F1, _) => 1.8e5 * passes * points * product,
            (.., Width::Infinite) => 2.7e6 * points,
            _ => 800.0 * passes * points * m * product + 1000.0 * m.powi(3),
        }
    }

    /// About how many multiply-adds a run takes, with its validation and its tests.
    pub fn cost(&self) -> f64 {
        let (recipe, cost, [d, m, n]) = (&self.settings.recipe, self.method_cost(), self.sizes());
        let validation = recipe.validation_samples as f64;
        let (in_final, test) = (recipe.final_samples as f64, recipe.test_samples as f64);
        let discrepancy = |samples: f64| samples * (cost.per_point + cost.per_pair * samples);
        let own = JUDGED * discrepancy(validation) + 14.0 * discrepancy(0.3 * in_final);
        let own = own * f64::from(recipe.selection == Selection::TrainingLoss);
        let evaluated = 6.0 * JUDGED * validation + 10.0 * in_final + 2e5 + n;
        self.training() + (evaluated * m + own + discrepancy(test) + 2000.0 * n) * (d + 3.0)
    }

    /// About the most bytes that a run holds.
    pub fn memory(&self) -> f64 {
        let (settings, recipe, [d, m, n]) = (&self.settings, &self.settings.recipe, self.sizes());
        // Each validation sample brings its nodes, or the copies that a judge makes of it.
        let rows = 7 * recipe.batch_size
            + 4 * recipe.chain_samples
            + 4 * (recipe.validation_samples + recipe.test_samples)
            + 3 * recipe.final_samples
            + 20_000;
        let finalists = 10.0 * f64::from(recipe.final_samples > 0);
        let hessians = 5.0 * m * m * f64::from(settings.space == Space::F2);
        let solver = match (recipe.solver, settings.estimator) {
            (Solver::Descent, _) => d * self.method_cost().vectors_held,
            (_, Estimator::Ksd) => hessians + 2.0 * n * (m + 256.0),
            _ => hessians + 3.0 * d * settings.training_nodes() as f64,
        };
        // The corners, the vectors of L-BFGS over them, and the flips of the validation sample.
        let flips = recipe.validation_samples * usize::from(settings.estimator == Estimator::Cnce);
        let cube = recipe.cube(settings.dimension);
        let cube = cube.map_or(0.0, |_| (d + 100.0) * d.exp2() + d * d * flips as f64);
        8.0 * (d * (1.5 * n + (9.0 + finalists) * m + rows as f64) + 3.0 * n + solver + cube)
    }

    /// The multiply-adds and the bytes of an average run on this teacher, in a cell of so many repetitions.
    pub fn forecast(&self, repetitions: usize) -> (f64, f64) {
        let (recipe, [d, _, n]) = (&self.settings.recipe, self.sizes());
        let runs = (repetitions + self.trials()) as f64;
        let validation = recipe.validation_samples + recipe.final_samples;
        // The tests take about 5000 draws. All the trials of tuning share one set of samples.
        let draws = n + affordable(validation, &self.target).unwrap_or(0) as f64 + 5000.0;
        let sets = (repetitions + self.trials().min(1)) as f64 / runs;
        let drawing = sets * draws * RANDOM_NUMBER * self.target.draw_cost().unwrap_or(0.0);
        let is_cold = f64::from(self.target.is_cold(Solver::Descent).unwrap_or(false));
        // A cold problem takes a solver more nodes and more steps, and the engine about a second.
        let share = repetitions as f64 / runs;
        let more_training = match (recipe.solver, self.settings.space) {
            // A repetition may be lengthened to 13 times its steps, and often is not at all.
            (Solver::Descent, _) => 2.5 * share * f64::from(recipe.adapts("steps")),
            (_, Space::F1) => 6.0 * is_cold,
            _ if self.settings.estimator == Estimator::Cnce => 0.5 * is_cold,
            _ => 3.0 * is_cold,
        };
        let more = more_training * self.training() + is_cold * share * MULTIPLY_ADDS_A_SECOND;
        let bytes = self.memory() + is_cold * 3e6 * d.min(80.0);
        (self.cost() + drawing + more, bytes)
    }
}
