//! An experiment of your own: which teachers, sizes and settings to compare.

use std::path::PathBuf;
use std::sync::Arc;

use super::limits::check_recipe;
use super::{PAPER_NEURONS, Teacher, XAxis};
use crate::sec3_setting::{KsdEstimator, SettingError};
use crate::sec5_algorithms::{Estimator, Method, Recipe, Solver, Space, Training};

type Named = (Estimator, Arc<dyn Method>);

/// A sweep of your own, as an experiment file describes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Experiment {
    /// The title of its picture, and the stem of its files.
    pub name: String,
    /// What its curves run along.
    pub x_axis: XAxis,
    /// The settings compared. Variants with one label form one curve for each space.
    pub variants: Vec<Variant>,
    pub(crate) teacher_files: Vec<PathBuf>,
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
    /// m, or [`INFINITE`](Self::INFINITE).
    pub neurons: usize,
    /// The repetitions of each cell.
    pub repetitions: usize,
    /// Changes to the paper's recipe.
    pub training: Training,
    pub(crate) methods: Vec<Arc<dyn Method>>,
}

impl Variant {
    /// As `neurons`, under the converged solver: F2 at infinite width, and F1 with as many neurons
    /// as it needs.
    pub const INFINITE: usize = 0;

    /// The paper's recipe on this teacher: both spaces, 500 neurons and 10 repetitions.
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
            neurons: PAPER_NEURONS,
            repetitions: 10,
            training: Training::default(),
            methods: Vec::new(),
        }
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
    pub(crate) fn named_methods(&self) -> Result<Vec<Named>, SettingError> {
        let refusal = |problem| SettingError::setting("estimators", problem);
        let built_in = self.estimators.iter().map(|&name| match name.method() {
            Some(method) => Ok((name, method)),
            None => {
                let known =
                    Vec::from_iter(Estimator::built_in().map(|name| name.to_string())).join(", ");
                Err(refusal(format!(
                    "holds \"{name}\", but must be among {known}"
                )))
            }
        });
        let own = self
            .methods
            .iter()
            .map(|method| match method.name().parse() {
                Ok(name @ Estimator::Outside(_)) => Ok((name, method.clone())),
                Ok(name) => Err(refusal(format!(
                    "has a method of its own called {name}, as is a built-in one: rename it"
                ))),
                Err(problem) => Err(refusal(format!("has a method of its own, but {problem}"))),
            });
        built_in.chain(own).collect()
    }

    /// The method's defaults, with this variant's changes and those of the quick preset.
    pub(crate) fn recipe(&self, method: &dyn Method, quick: bool) -> Result<Recipe, SettingError> {
        let mut recipe = method.defaults();
        if self.training.solver == Some(Solver::Newton) {
            // As many points as the 3 × 3 grid has.
            recipe.lambdas = vec![1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6, 3e-7, 1e-7];
            recipe.ksd_estimator = KsdEstimator::Biased;
        }
        let converged = self.training.solver == Some(Solver::Converged);
        if converged {
            (recipe.lambdas, recipe.ksd_estimator) = (Vec::new(), KsdEstimator::Biased);
        }
        self.training.apply_to(&mut recipe);
        // A path goes as near to 0 as validation asks.
        recipe.lambdas.retain(|&lambda| !converged || lambda != 0.0);
        check_recipe(&recipe)?;
        if quick {
            recipe.steps = recipe.steps.min(300);
            recipe.batch_size = recipe.batch_size.min(250);
            recipe.test_samples = recipe.test_samples.min(1000);
        }
        Ok(recipe)
    }

    /// The error that matters falls like 1/n, so the sample that picks a model grows with n, until
    /// it or the models that it picks from would take much memory.
    pub(crate) fn final_samples(
        &self,
        n: usize,
        dimension: usize,
        neurons: usize,
        quick: bool,
    ) -> usize {
        let is_automatic =
            self.training.validation_samples.is_none() && neurons * dimension <= 1_000_000;
        let automatic =
            is_automatic.then(|| (3 * n + 4000).min(200_000).min(3_000_000 / dimension));
        let wanted = self.training.final_samples.or(automatic).unwrap_or(0);
        if quick { wanted.min(4000) } else { wanted }
    }
}

impl Experiment {
    /// An experiment whose curves run along n.
    pub fn new(name: impl Into<String>, variants: Vec<Variant>) -> Self {
        Self {
            name: name.into(),
            x_axis: XAxis::N,
            variants,
            teacher_files: Vec::new(),
        }
    }
}
