//! Tuning (§6): try each step size and λ of the grid, and keep the one of least validation loss.
//!
//! Grid points that lag far behind are abandoned, as in successive halving. A trial stops after
//! about an eighth of its steps if two thirds of the grid did better by then, and after half of
//! them if four ninths did. So at least four of a 3 × 3 grid, with two different step sizes, are
//! never abandoned. The rule is the same in both spaces.

use serde::{Deserialize, Serialize};

use crate::sec5_algorithms::{Ending, Recipe, Trained};

/// The share of the steps at each rung, and the ninths of the grid that pass it.
const RUNGS: [(f64, usize); 2] = [(0.125, 6), (0.5, 4)];

/// A grid point to train, and the losses that it must reach on the way.
pub(crate) struct Attempt {
    pub step_size: f64,
    pub lambda: f64,
    pub hurdles: Vec<(usize, f64)>,
}

/// The content of `tuning.json`: the grid points tried so far.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tuning {
    pub trials: Vec<Trial>,
}

/// A loss is `None` if no checkpoint had a finite one.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Trial {
    step_size: f64,
    lambda: f64,
    /// The least validation loss.
    validation: Option<f64>,
    /// The least up to each rung.
    at_rungs: [Option<f64>; 2],
    stopped_at: usize,
    ended_at: usize,
    diverged: bool,
}

/// The first checkpoint at or past each rung.
fn rung_steps(recipe: &Recipe) -> [usize; 2] {
    let checkpoints = recipe.stopping().checkpoints;
    RUNGS.map(|(share, _)| {
        checkpoints
            [checkpoints.partition_point(|&step| (step as f64) < share * recipe.steps as f64)]
    })
}

impl Tuning {
    /// A grid point, with the hurdles that the trials so far have set.
    pub fn attempt(&self, recipe: &Recipe, (step_size, lambda): (f64, f64)) -> Attempt {
        let hurdle = |(rung, step): (usize, usize)| {
            let mut rivals: Vec<f64> = self
                .trials
                .iter()
                .filter_map(|trial| trial.at_rungs[rung])
                .collect();
            rivals.sort_by(f64::total_cmp);
            let places = (RUNGS[rung].1 * recipe.grid().len()).div_ceil(9).max(2);
            rivals
                .get(places - 1)
                .filter(|_| recipe.halving)
                .map(|&loss| (step, loss))
        };
        let hurdles = rung_steps(recipe)
            .into_iter()
            .enumerate()
            .filter_map(hurdle)
            .collect();
        Attempt {
            step_size,
            lambda,
            hurdles,
        }
    }

    /// Notes how a grid point did.
    pub fn add(&mut self, recipe: &Recipe, (step_size, lambda): (f64, f64), trained: &Trained) {
        let least_by = |rung| {
            let losses = trained
                .curve
                .iter()
                .filter(|(step, loss)| *step <= rung && loss.is_finite());
            losses.map(|&(_, loss)| loss).min_by(f64::total_cmp)
        };
        self.trials.push(Trial {
            step_size,
            lambda,
            validation: Some(trained.validation).filter(|loss| loss.is_finite()),
            at_rungs: rung_steps(recipe).map(least_by),
            stopped_at: trained.stopped_at,
            ended_at: match trained.ending {
                Ending::Completed => recipe.steps,
                Ending::Stopped(step) | Ending::Diverged(step) => step,
            },
            diverged: matches!(trained.ending, Ending::Diverged(_)),
        });
    }

    fn best_place(&self) -> usize {
        let places = 0..self.trials.len();
        let best = places.min_by(|&a, &b| self.loss(a).total_cmp(&self.loss(b)));
        best.expect("a grid is never empty")
    }

    fn loss(&self, place: usize) -> f64 {
        self.trials[place].validation.unwrap_or(f64::INFINITY)
    }

    /// By how much the best grid point beats its neighbour, if it is at an end of the steps or of
    /// the λ. No λ lies beyond 0, so that is no end.
    pub fn lead_at_an_edge(&self, recipe: &Recipe) -> f64 {
        let (best, width) = (self.best_place(), recipe.lambdas.len());
        let lead = |index: usize, count: usize, stride: usize| match index {
            _ if count == 1 => 0.0,
            0 => self.loss(best + stride) - self.loss(best),
            _ if index + 1 == count => self.loss(best - stride) - self.loss(best),
            _ => 0.0,
        };
        let in_lambda = lead(
            best % width,
            if self.trials[best].lambda > 0.0 {
                width
            } else {
                1
            },
            1,
        );
        lead(best / width, recipe.step_sizes.len(), width).max(in_lambda)
    }

    /// The grid point of least validation loss, and the first of equals. It meets no hurdle.
    pub fn best(&self) -> Attempt {
        let best = &self.trials[self.best_place()];
        Attempt {
            step_size: best.step_size,
            lambda: best.lambda,
            hurdles: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Stream;
    use crate::sec5_algorithms::{Estimator, Space};

    /// Trials whose loss falls from 10 to these values at once, and by 1 more at the last step.
    fn tuning(recipe: &Recipe, losses: &[f64]) -> Tuning {
        let mut tuning = Tuning::default();
        for (&loss, point) in losses.iter().zip(recipe.grid()) {
            let trained = Trained {
                network: Space::F2.initial_network(1, 2, &mut Stream::new(0)),
                stopped_at: 1000,
                validation: loss - 1.0,
                ending: Ending::Completed,
                curve: vec![(0, 10.0), (1, loss), (1000, loss - 1.0)],
            };
            tuning.add(recipe, point, &trained);
        }
        tuning
    }

    #[test]
    fn hurdles_are_the_fourth_and_sixth_best_at_their_rungs() {
        let mut recipe = Recipe::paper(Estimator::Mle);
        let hurdles =
            |recipe: &Recipe, losses| tuning(recipe, losses).attempt(recipe, (1.0, 0.0)).hurdles;
        let losses = [5.0, 1.0, 7.0, 3.0, 2.0, 6.0, 4.0];
        assert_eq!(hurdles(&recipe, &losses[..3]), []);
        assert_eq!(hurdles(&recipe, &losses[..4]), [(523, 7.0)]);
        assert_eq!(hurdles(&recipe, &losses), [(143, 6.0), (523, 4.0)]);
        recipe.halving = false;
        assert_eq!(hurdles(&recipe, &losses), []);
    }

    #[test]
    fn only_an_end_of_the_grid_has_a_lead() {
        // Rows are steps, and columns are λ from 0.
        let recipe = Recipe::paper(Estimator::Mle);
        let lead = |best: usize| {
            let mut losses = [2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5, 6.0];
            losses[best] = 1.0;
            tuning(&recipe, &losses).lead_at_an_edge(&recipe)
        };
        assert_eq!(
            [0, 1, 2, 3, 4, 5, 6, 7, 8].map(lead),
            [2.5, 3.0, 3.5, 0.0, 0.0, 3.0, 2.5, 3.0, 4.5]
        );
    }

    #[test]
    fn the_best_trial_is_the_least_finite_one() {
        let recipe = Recipe::paper(Estimator::Mle);
        let best = tuning(&recipe, &[f64::NAN, 4.0, 2.0, 3.0]).best();
        assert_eq!((best.step_size, best.lambda), recipe.grid()[2]);
    }
}
