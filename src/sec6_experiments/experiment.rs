//! An experiment of your own: which teachers, sizes and settings to compare.

use std::sync::Arc;

use super::limits::check_recipe;
use super::target::Target;
use super::{PAPER_NEURONS, Teacher, XAxis};
use crate::sec3_setting::{Base, Checked, SettingError};
use crate::sec5_algorithms::recipe::Protocol;
use crate::sec5_algorithms::{
    Estimator, Method, Recipe, Selection, Solver, Space, Training, Width,
};

type Named = (Estimator, Arc<dyn Method>);

/// A sweep of your own, as an experiment file describes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Experiment {
    /// The stem of its files.
    pub name: String,
    /// The title of its picture, if that is not its name.
    pub title: Option<String>,
    /// What its curves run along.
    pub x_axis: XAxis,
    /// The settings compared. Variants with one label form one curve for each space.
    pub variants: Vec<Variant>,
}

/// One set of cells: every estimator in every space at every size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variant {
    /// Its name in tables and legends.
    pub label: String,
    /// Where the data come from.
    pub teacher: Teacher,
    /// The numbers of training samples.
    pub sizes: Vec<usize>,
    /// The training losses.
    pub estimators: Vec<Estimator>,
    /// The regimes.
    pub spaces: Vec<Space>,
    /// m, or [`INFINITE`](Self::INFINITE), or [`AUTOMATIC`](Self::AUTOMATIC).
    pub neurons: usize,
    /// The repetitions of each cell.
    pub repetitions: usize,
    /// Changes to the default recipe.
    pub training: Training,
    pub(crate) methods: Vec<Arc<dyn Method>>,
}

impl Variant {
    /// As `neurons`, under the converged solver: F2 at infinite width, and F1 with as many neurons
    /// as it needs.
    pub const INFINITE: usize = 0;

    /// As `neurons`: infinite where the estimator is solved, and the paper's 500 where it is not.
    pub const AUTOMATIC: usize = usize::MAX;

    /// Ten repetitions in both spaces, with nothing else set.
    pub fn new(
        label: impl Into<String>,
        teacher: Teacher,
        sizes: Vec<usize>,
        estimators: Vec<Estimator>,
    ) -> Self {
        Self {
            label: label.into(),
            teacher,
            sizes,
            estimators,
            spaces: vec![Space::F1, Space::F2],
            neurons: Self::AUTOMATIC,
            repetitions: 10,
            training: Training::default(),
            methods: Vec::new(),
        }
    }

    /// The same under the paper's protocol.
    pub(crate) fn under_paper_protocol(mut self) -> Self {
        self.training.protocol = Some(Protocol::Paper);
        self
    }

    /// Also trains by a method of your own, beside the [`estimators`](Self::estimators).
    ///
    /// Its records are reused while its name, its recipe and its first few gradients on a fixed small problem
    /// stay the same.
    #[must_use]
    pub fn with_method(mut self, method: impl Method + 'static) -> Self {
        self.methods.push(Arc::new(method));
        self
    }

    /// Every method, under the name that files know it by.
    pub(crate) fn named_methods(&self) -> Checked<Vec<Named>> {
        let built_in = self.estimators.iter().map(|&name| {
            let known = Vec::from_iter(Estimator::built_in().map(String::from)).join(", ");
            let unknown = format!("holds \"{name}\", but must be among {known}");
            Ok((name, name.method().ok_or(unknown)?))
        });
        let own = |method: &Arc<dyn Method>| match method.name().parse() {
            Ok(name @ Estimator::Outside(_)) => Ok((name, method.clone())),
            Ok(name) => Err(format!(
                "has a method of its own called {name}, as is a built-in one: rename it"
            )),
            Err(problem) => Err(format!("has a method of its own, but {problem}")),
        };
        let all: Result<_, String> = built_in.chain(self.methods.iter().map(own)).collect();
        all.map_err(|problem| SettingError::setting("estimators", problem))
    }

    /// What its teacher is on its base, for the cells of this loss.
    pub(crate) fn target(&self, loss: Estimator, seed: u64) -> Checked<Arc<Target>> {
        (self.teacher).target(self.training.base.unwrap_or_default(), loss, seed)
    }

    /// The recipe and the width of one cell: the defaults, with this variant's changes and those of
    /// the quick preset. The preset narrows the network only if `narrows`.
    pub(crate) fn recipe(
        &self,
        (estimator, method): &Named,
        (space, n): (Space, usize),
        dimension: usize,
        (quick, narrows): (bool, bool),
    ) -> Checked<(Recipe, Width)> {
        let (training, is_paper) = (&self.training, self.training.is_paper());
        let mut recipe = training.recipe(&**method, estimator.sees_values());
        // Neither spins nor real data have any reason to be even but for a linear part.
        let is_general = recipe.base == Base::Cube || self.teacher.is_data();
        let usual = recipe.biases || is_general && estimator.sees_values();
        recipe.biases = training.biases.unwrap_or(usual);
        let is_solved = recipe.solver == Solver::Converged;
        let is_unlimited = is_solved && !is_paper && training.solver != Some(Solver::Newton);
        let neurons = match self.neurons {
            Self::AUTOMATIC if is_unlimited => Self::INFINITE,
            Self::AUTOMATIC => PAPER_NEURONS,
            set => set,
        };
        SettingError::within("neurons", neurons.max(1), 1..=100_000)?;
        let neurons = if narrows { neurons.min(100) } else { neurons };
        // The error that matters falls like 1/n, so the sample that picks a model grows with n. It
        // stops where it, or the models that it picks from, would take much memory or time.
        let most = match (recipe.selection, method.discrepancy()) {
            (Selection::TeacherKl, _) => 0,
            (Selection::TrainingLoss, Some(_)) if is_paper => 0,
            (Selection::TrainingLoss, Some(_)) => 10_000,
            _ => 200_000,
        };
        let given = training.final_samples.or(training.validation_samples);
        if most == 0 {
            recipe.final_samples = 0;
        } else if given.is_none() && neurons * dimension <= 1_000_000 {
            recipe.final_samples = (3 * n + 4000).min(most).min(3_000_000 / dimension);
        }
        check_recipe(&recipe)?;
        // The Ising model has no neurons for Algorithm 1 to move, so descent's grid does not apply.
        if space == Space::Pairwise && !is_solved {
            (recipe.solver, recipe.lambdas, recipe.automatic) = (Solver::Converged, vec![], vec![]);
        }
        if quick {
            recipe.steps = recipe.steps.min(300);
            recipe.batch_size = recipe.batch_size.min(250);
            recipe.test_samples = recipe.test_samples.min(1000);
            recipe.final_samples = recipe.final_samples.min(4000);
            recipe.automatic.retain(|key| key != "steps");
        }
        Ok((recipe, neurons.into()))
    }
}

impl Experiment {
    /// An experiment whose curves run along n.
    pub fn new(name: impl Into<String>, variants: Vec<Variant>) -> Self {
        Self {
            name: name.into(),
            title: None,
            x_axis: XAxis::N,
            variants,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::runner::Options;
    use crate::sec6_experiments::Settings;
    use crate::sec6_experiments::tests::{cell, cell_under};

    #[test]
    fn the_final_grows_with_the_sample_up_to_its_limits() {
        for (keys, count) in [
            ("steps = 9", 4600),
            ("steps = 9; sizes = [70000]", 200_000),
            ("steps = 9; sizes = [70000]; dimension = 30", 100_000),
            ("steps = 9; dimension = 100; neurons = 10000", 4600),
            ("steps = 9; dimension = 100; neurons = 10001", 0),
            ("steps = 9; validation_samples = 50", 0),
            ("steps = 9; final_samples = 70", 70),
            ("steps = 9; final_samples = 70; selection = 'teacher-kl'", 0),
            ("estimators = ['ksd']; sizes = [3000]", 10_000),
            (
                "estimators = ['ksd']; sizes = [3000]; protocol = 'paper'",
                13_000,
            ),
            (
                "estimators = ['ksd']; protocol = 'paper'; selection = 'training-loss'",
                0,
            ),
        ] {
            assert_eq!(cell(keys).settings.recipe.final_samples, count, "{keys}");
        }
        let solved = cell("").settings.recipe;
        assert_eq!((solved.validation_samples, solved.final_samples), (6600, 0));
    }

    #[test]
    fn the_quick_preset_caps_every_size() {
        let mut options = Options::new("");
        options.quick = true;
        let Settings {
            recipe, neurons, ..
        } = cell_under(&options, "estimators = ['ksd']; sizes = [900]")
            .unwrap()
            .settings;
        let sizes = [
            neurons.into(),
            recipe.steps,
            recipe.batch_size,
            recipe.test_samples,
            recipe.final_samples,
        ];
        assert_eq!(sizes, [100, 300, 250, 1000, 4000]);
        assert!(recipe.adapts("lambdas") && !recipe.adapts("steps"));
    }
}
