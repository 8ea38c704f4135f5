//! Tuning (§6): try each step size and λ of the grid, and keep the one of least validation loss.
//!
//! **Halving.** Grid points that lag far behind are abandoned. A trial stops after about an eighth of
//! its steps if two thirds of the grid did better by then, and after half of them if four ninths did.
//! So at least four of a 3 × 3 grid, with two different step sizes, are never abandoned.
//!
//! **Widening.** If the best trial is at an edge of the grid, a better one may lie beyond. So tuning
//! goes on past that edge, one trial at a time, until the best has a worse neighbour on each side. It
//! also goes on to smaller steps while the smallest diverges.
//!
//! **Lengthening.** A repetition that is still improving at its end is made again, with three times
//! the steps. Neither rule changes anything that the user set.
//!
//! The rules are the same in both spaces.

use serde::{Deserialize, Serialize};

use crate::sec5_algorithms::stopping::Trained;
use crate::sec5_algorithms::{Ending, Recipe};

/// The share of the steps at each rung, and the ninths of the grid that pass it.
const RUNGS: [(f64, usize); 2] = [(0.125, 6), (0.5, 4)];
/// The trials that may widen a grid, and the factor by which each goes beyond it in step size or in λ.
const MOST_WIDER: usize = 6;
const WIDER: (f64, f64) = (3.0, 10.0);
/// A run may be made this many times longer, twice.
const LONGER: usize = 3;
/// A run is still improving if its second half gained this much, or this share of its whole gain.
const STILL_GAINING: f64 = 0.002;

/// One of the two coordinates of the grid.
type Coordinate = fn(&Attempt) -> f64;
const STEP: Coordinate = |attempt| attempt.step_size;
const LAMBDA: Coordinate = |attempt| attempt.lambda;

/// A run of Algorithm 1 to make.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub step_size: f64,
    pub lambda: f64,
    pub steps: usize,
    /// The losses that it must have reached by certain steps, or be abandoned.
    #[serde(skip)]
    pub hurdles: Vec<(usize, f64)>,
}

impl Attempt {
    /// The same with more steps, if `trained` was still improving and the budget allows.
    pub fn longer(&self, recipe: &Recipe, trained: &Trained) -> Option<Self> {
        let [start, halfway, end] = trained.progress(self.steps);
        let is_late = 4 * trained.stopped_at >= 3 * self.steps;
        let is_gaining = halfway - end > STILL_GAINING * (start - end).min(1.0);
        let steps = LONGER * self.steps;
        let has_room = recipe.adapts("steps") && steps <= LONGER.pow(2) * recipe.steps;
        (is_late && is_gaining && has_room).then(|| Self {
            steps,
            ..self.clone()
        })
    }

    /// `recipe` at this length. A longer run's step decays more slowly, or it would hardly get further.
    pub fn stretched(&self, recipe: &Recipe) -> Recipe {
        let mut stretched = recipe.clone();
        stretched.steps = self.steps;
        if recipe.adapts("step_decay") {
            stretched.step_decay *= recipe.steps as f64 / self.steps as f64;
        }
        stretched
    }
}

/// The content of `tuning.json`: the trials so far.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tuning {
    pub trials: Vec<Trial>,
}

/// A loss is `None` if no checkpoint had a finite one.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Trial {
    #[serde(flatten)]
    attempt: Attempt,
    /// The least validation loss.
    validation: Option<f64>,
    /// The least up to each rung.
    at_rungs: [Option<f64>; 2],
    stopped_at: usize,
    ended_at: usize,
    diverged: bool,
}

impl Trial {
    fn loss(&self) -> f64 {
        self.validation.unwrap_or(f64::INFINITY)
    }
}

/// The first checkpoint at or past each rung.
fn rung_steps(recipe: &Recipe) -> [usize; 2] {
    let checkpoints = recipe.stopping().checkpoints;
    RUNGS.map(|(share, _)| {
        let is_early = |&step: &usize| (step as f64) < share * recipe.steps as f64;
        checkpoints[checkpoints.partition_point(is_early)]
    })
}

impl Tuning {
    /// The trial to make next, unless tuning is done.
    pub fn next(&self, recipe: &Recipe) -> Option<Attempt> {
        let grid = recipe.grid();
        if let Some(&(step_size, lambda)) = grid.get(self.trials.len()) {
            let hurdle = |(rung, step): (usize, usize)| {
                let losses = self.trials.iter().filter_map(|trial| trial.at_rungs[rung]);
                let mut rivals = Vec::from_iter(losses.filter(|_| recipe.halving));
                rivals.sort_by(f64::total_cmp);
                let places = (RUNGS[rung].1 * grid.len()).div_ceil(9).max(2);
                Some((step, *rivals.get(places - 1)?))
            };
            let rungs = rung_steps(recipe).into_iter().enumerate();
            return Some(Attempt {
                step_size,
                lambda,
                steps: recipe.steps,
                hurdles: rungs.filter_map(hurdle).collect(),
            });
        }
        let has_room = self.trials.len() < grid.len() + MOST_WIDER;
        let best = self.best_trial().filter(|_| has_room)?;
        let mut next = best.attempt.clone();
        let [(least_step, most_step), (_, most_lambda)] = [STEP, LAMBDA].map(|of| self.range(of));
        // If even the least step diverges, it is chance which trial got furthest before it did.
        let is_stable = |trial: &Trial| trial.attempt.step_size == least_step && !trial.diverged;
        let are_too_large = best.stopped_at == 0 || !self.trials.iter().any(is_stable);
        if recipe.adapts("step_sizes") && (are_too_large || next.step_size == least_step) {
            next.step_size = least_step / WIDER.0;
        } else if recipe.adapts("step_sizes") && next.step_size == most_step {
            next.step_size *= WIDER.0;
        } else if recipe.adapts("lambdas") && next.lambda == most_lambda && most_lambda > 0.0 {
            next.lambda *= WIDER.1;
        } else {
            return None;
        }
        Some(next)
    }

    /// The least and the greatest value tried.
    fn range(&self, of: Coordinate) -> (f64, f64) {
        let values = self.trials.iter().map(|trial| of(&trial.attempt));
        let least = values.clone().fold(f64::INFINITY, f64::min);
        (least, values.fold(0.0, f64::max))
    }

    /// Notes how a trial did.
    pub fn add(&mut self, recipe: &Recipe, mut attempt: Attempt, trained: &Trained) {
        let finite = |loss: f64| loss.is_finite().then_some(loss);
        attempt.hurdles.clear();
        self.trials.push(Trial {
            validation: finite(trained.validation),
            at_rungs: rung_steps(recipe).map(|rung| finite(trained.least_by(rung))),
            stopped_at: trained.stopped_at,
            ended_at: match trained.ending {
                Ending::Completed => attempt.steps,
                Ending::Stopped(step) | Ending::Diverged(step) => step,
            },
            diverged: matches!(trained.ending, Ending::Diverged(_)),
            attempt,
        });
    }

    /// The trial of least validation loss, and the first of equals.
    fn best_trial(&self) -> Option<&Trial> {
        (self.trials.iter()).min_by(|a, b| a.loss().total_cmp(&b.loss()))
    }

    /// What the repetitions train by.
    pub fn best(&self) -> Attempt {
        let best = self.best_trial().expect("a grid is never empty");
        best.attempt.clone()
    }

    /// Whether tuning chose λ freely, and found a larger one worse. The penalty then holds no run back much.
    pub fn wanted_less_penalty(&self, recipe: &Recipe) -> bool {
        recipe.adapts("lambdas") && self.best().lambda < self.range(LAMBDA).1
    }

    /// By how much the best trial beats its neighbour, if it is at an end of the step sizes or of the
    /// λ. No λ lies beyond 0, so that is no end.
    pub fn lead_at_an_edge(&self) -> f64 {
        let best = self.best_trial().expect("a grid is never empty");
        let lead = |along: Coordinate, across: Coordinate| {
            let (own, (least, most)) = (along(&best.attempt), self.range(along));
            let gap = |trial: &Trial| (along(&trial.attempt) - own).abs();
            let is_in_line = |trial: &&Trial| across(&trial.attempt) == across(&best.attempt);
            let others = (self.trials.iter().filter(is_in_line)).filter(|trial| gap(trial) > 0.0);
            let nearest = others.min_by(|a, b| gap(a).total_cmp(&gap(b)));
            let at_an_end = own > 0.0 && (own == least || own == most);
            (nearest.filter(|_| at_an_end)).map_or(0.0, |trial| trial.loss() - best.loss())
        };
        lead(STEP, LAMBDA).max(lead(LAMBDA, STEP))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Stream;
    use crate::sec5_algorithms::recipe::Protocol;
    use crate::sec5_algorithms::{Estimator, Space, Training};

    /// A run whose loss falls from 10 to `loss` at once, and by `late` more at the last step.
    fn trained(steps: usize, loss: f64, late: f64) -> Trained {
        Trained {
            network: Space::F2.initial_network(1, 2, &mut Stream::new(0)),
            stopped_at: if late > 0.0 { steps } else { 1 },
            validation: loss - late,
            ending: Ending::Completed,
            curve: vec![(0, 10.0), (1, loss), (steps, loss - late)],
        }
    }

    fn tuning(recipe: &Recipe, losses: &[f64]) -> Tuning {
        let mut tuning = Tuning::default();
        for &loss in losses {
            let attempt = tuning.next(recipe).unwrap();
            tuning.add(recipe, attempt, &trained(1000, loss, 1.0));
        }
        tuning
    }

    /// The whole of tuning, on a loss that is least at this step size and λ.
    fn tuned(training: Training, (step, lambda): (f64, f64), late: f64) -> Tuning {
        let recipe = training.recipe(&*Estimator::Mle.method().unwrap(), false);
        let mut tuning = Tuning::default();
        while let Some(attempt) = tuning.next(&recipe) {
            let off = (attempt.step_size / step).ln().abs()
                + ((attempt.lambda + 1e-9) / lambda).ln().abs();
            let run = trained(attempt.steps, 0.1 * off, late * attempt.steps as f64);
            tuning.add(&recipe, attempt, &run);
        }
        tuning
    }

    #[test]
    fn the_grid_widens_until_the_best_is_inside_it() {
        for (step, lambda, trials) in [(0.05, 2.5e-6, 9), (4.5, 1e-9, 12), (0.005 / 3.0, 0.025, 13)]
        {
            let tuning = tuned(Training::default(), (step, lambda), 0.0);
            let best = tuning.best();
            assert!((best.step_size / step - 1.0).abs() + (best.lambda - lambda).abs() < 1e-8);
            assert_eq!(
                (tuning.trials.len(), tuning.lead_at_an_edge()),
                (trials, 0.0)
            );
        }
    }

    #[test]
    fn a_grid_whose_steps_all_diverge_widens_downwards_whichever_got_furthest() {
        let recipe = Training::default().recipe(&*Estimator::Mle.method().unwrap(), false);
        for luckiest in recipe.step_sizes.clone() {
            let mut tuning = Tuning::default();
            while let Some(attempt) = tuning.next(&recipe) {
                let mut run = trained(1000, attempt.step_size, 0.0);
                if attempt.step_size > 0.001 {
                    run = trained(1000, 9.0 - f64::from(attempt.step_size == luckiest), 0.0);
                    run.ending = Ending::Diverged(5);
                }
                tuning.add(&recipe, attempt, &run);
            }
            assert!(tuning.best().step_size < 0.001, "{luckiest}");
        }
    }

    #[test]
    fn widening_keeps_to_its_budget_and_to_what_was_set() {
        let spent = tuned(Training::default(), (1e9, 1e-9), 1e-4);
        assert_eq!((spent.trials.len(), spent.best().steps), (9 + 6, 1000));
        assert!(spent.lead_at_an_edge() > 0.0);
        let set = Training {
            steps: Some(1000),
            step_sizes: Some(vec![0.1, 1.0]),
            ..Training::default()
        };
        assert_eq!(tuned(set, (1e9, 1e-9), 1e-4).trials.len(), 6);
        let paper = Training {
            protocol: Some(Protocol::Paper),
            ..Training::default()
        };
        assert_eq!(tuned(paper, (1e9, 1.0), 1e-4).trials.len(), 9);
    }

    #[test]
    fn a_run_is_lengthened_twice_at_most_and_only_while_it_improves() {
        let lengths = |training: Training, late| {
            let recipe = training.recipe(&*Estimator::Mle.method().unwrap(), false);
            let longer = |run: &Attempt| run.longer(&recipe, &trained(run.steps, 5.0, late));
            let runs = std::iter::successors(Tuning::default().next(&recipe), longer);
            Vec::from_iter(
                runs.map(|run| (run.steps, (run.stretched(&recipe).step_decay * 9e3).round())),
            )
        };
        assert_eq!(
            lengths(Training::default(), 0.01),
            [(1000, 45.0), (3000, 15.0), (9000, 5.0)]
        );
        assert_eq!(lengths(Training::default(), 0.001), [(1000, 45.0)]);
        let mut set = Training::default();
        (set.step_decay, set.lambdas) = (Some(0.005), Some(vec![0.0]));
        assert_eq!(lengths(set.clone(), 0.01)[2], (9000, 45.0));
        set.steps = Some(1000);
        assert_eq!(lengths(set, 0.01).len(), 1);
    }

    #[test]
    fn hurdles_are_the_fourth_and_sixth_best_at_their_rungs() {
        let mut recipe = Estimator::Mle.method().unwrap().defaults();
        let hurdles =
            |recipe: &Recipe, losses| tuning(recipe, losses).next(recipe).unwrap().hurdles;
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
        let recipe = Estimator::Mle.method().unwrap().defaults();
        let lead = |best: usize| {
            let mut losses = [2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5, 6.0];
            losses[best] = 1.0;
            tuning(&recipe, &losses).lead_at_an_edge()
        };
        assert_eq!(
            [0, 1, 2, 3, 4, 5, 6, 7, 8].map(lead),
            [2.5, 3.0, 3.5, 0.0, 0.0, 3.0, 2.5, 3.0, 4.5]
        );
    }

    #[test]
    fn the_best_trial_is_the_least_finite_one() {
        let recipe = Estimator::Mle.method().unwrap().defaults();
        let best = tuning(&recipe, &[f64::NAN, 4.0, 2.0, 3.0]).best();
        assert_eq!((best.step_size, best.lambda), recipe.grid()[2]);
    }

    #[test]
    fn a_repetition_runs_to_its_end_whatever_hurdles_its_trial_had() {
        let recipe = Estimator::Mle.method().unwrap().defaults();
        let tuning = tuning(&recipe, &[9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0]);
        assert!(
            !tuning.next(&recipe).unwrap().hurdles.is_empty() && tuning.best().hurdles.is_empty()
        );
    }
}
