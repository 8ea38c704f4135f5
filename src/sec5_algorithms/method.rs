//! A method: all that an experiment must know of a way to train.

use std::fmt;

use super::{Loss, Recipe, Selection, Solver, Space, Training};
use crate::compute::Stream;
use crate::sec3_setting::{Energy, KsdEstimator, Points};

/// How far a sample is from a model, in a method's own terms. The recipe gives its settings, such
/// as a bandwidth, and the stream any randomness that it needs.
pub type Discrepancy = fn(&Points, &dyn Energy, &Recipe, Stream) -> f64;

/// A way to train an energy: a loss, with its name, its defaults and its test metric.
///
/// Only the name and the loss must be given. A method of your own joins an experiment through
/// [`Variant::with_method`](crate::runner::Variant::with_method), and is then tuned, recorded and
/// drawn like the built-in ones. `examples/own_loss.rs` shows one.
pub trait Method: Send + Sync {
    /// Its spelling in files: up to 24 small letters, digits, `-` and `_`, the first a letter.
    fn name(&self) -> &str;

    /// The loss on `data`. All of its randomness must come from `stream`.
    fn loss<'a>(&self, data: &'a Points, recipe: &Recipe, stream: Stream) -> Box<dyn Loss + 'a>;

    /// The steps and the grid where an experiment sets none: those of MLE, unless overridden.
    fn defaults(&self) -> Recipe {
        Recipe::likelihood()
    }

    /// Its own test metric, if it has one beside the KL. It is measured under the
    /// [`defaults`](Self::defaults), and gets a panel in the picture.
    fn discrepancy(&self) -> Option<Discrepancy> {
        None
    }

    /// Its loss on validation data, which chooses among its models. Without one, the likelihood does.
    fn held_out_loss(&self) -> Option<Discrepancy> {
        self.discrepancy()
    }

    /// Which of the [`Recipe::OWN_KEYS`] its loss reads. Changing one of the others retrains nothing.
    fn own_keys(&self) -> &[&str] {
        Recipe::OWN_KEYS
    }

    /// What it costs with `neurons` neurons in `dimension` coordinates.
    fn cost(&self, recipe: &Recipe, _space: Space, neurons: usize, _dimension: usize) -> Cost {
        Cost::of_step(4.0 * recipe.batch_size as f64 * neurons as f64)
    }
}

impl Training {
    /// The recipe of `method` under these changes. `is_solvable` says whether the converged solver
    /// takes its loss in both spaces.
    pub(crate) fn recipe(&self, method: &dyn Method, is_solvable: bool) -> Recipe {
        let mut recipe = method.defaults();
        // Without a penalty there may be no minimiser, so only descent can try λ = 0.
        let sets_descent = Recipe::DESCENT_KEYS.iter().any(|key| self.sets(key))
            || self.lambdas.iter().flatten().any(|&lambda| lambda == 0.0);
        let is_solved = match self.solver {
            Some(solver) => solver != Solver::Descent,
            None => is_solvable && !sets_descent && !self.is_paper(),
        };
        if is_solved {
            (recipe.lambdas, recipe.ksd_estimator) = (Vec::new(), KsdEstimator::Biased);
        }
        if !self.is_paper() {
            let keys = [
                "steps",
                "step_sizes",
                "lambdas",
                "step_decay",
                "boundary_window",
            ];
            let unset = keys.into_iter().filter(|key| !self.sets(key));
            recipe.automatic = unset.map(String::from).collect();
            if method.held_out_loss().is_some() {
                recipe.selection = Selection::TrainingLoss;
            }
        }
        self.apply_to(&mut recipe);
        recipe.boundary_window.take_if(|window| *window == 0.0);
        if is_solved {
            recipe.solver = Solver::Converged;
            // A path goes as near to 0 as validation asks.
            recipe.lambdas.retain(|&lambda| lambda != 0.0);
            // Only under its own name does this solver choose beyond the λ that it is given.
            let goes_beyond = self.solver == Some(Solver::Converged) && !recipe.lambdas.is_empty();
            recipe.automatic = Vec::from_iter(goes_beyond.then(|| "lambdas".into()));
        }
        recipe
    }
}

impl fmt::Debug for dyn Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A rough cost, counted in inner products of two points. It orders the work, shares it out and
/// bounds it, and never changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cost {
    /// Of one step of Algorithm 1.
    pub step: f64,
    /// Of the discrepancy, for each point of its sample.
    pub per_point: f64,
    /// Of the discrepancy, for each pair of points.
    pub per_pair: f64,
    /// The vectors of D numbers that the loss holds, beside its batch.
    pub vectors_held: f64,
}

impl Cost {
    /// So many inner products a step, and nothing else.
    pub fn of_step(step: f64) -> Self {
        Self {
            step,
            ..Self::default()
        }
    }
}
