//! One draw of a cell: its samples, and the training of a model on them for any grid point.

use super::cell::Draw;
use super::tuning::Attempt;
use super::{Estimator, Selection, Settings, Solver};
use crate::compute::{Precision, Stream};
use crate::sec3_setting::{
    DiscreteGibbs, Energy, Network, Points, Quadrature, Rbf, RejectionSampler, Search,
    SettingError, f1_sd,
};
use crate::sec5_algorithms::{
    ConvexF2, Ending, F1SdLoss, GradientDescent, KsdLoss, Likelihood, Loss, SteinOptions, Stopping,
    Trained, train_with_stopping,
};

/// Uniform nodes for each validation sample, so that log Z adds little to the sample's own noise.
const NODES_PER_SAMPLE: usize = 5;

/// The data of one draw. No model trains on anything but `training`.
pub(super) struct Samples<'a> {
    settings: &'a Settings,
    stream: Stream,
    kernel: Rbf,
    training: Points,
    validation: Points,
    validation_nodes: Quadrature,
    /// The teacher on those nodes, for the control that selects by it.
    teacher: Option<DiscreteGibbs>,
    newton_nodes: Option<Quadrature>,
}

impl<'a> Samples<'a> {
    pub fn draw(
        settings: &'a Settings,
        teacher: &dyn Energy,
        draw: Draw,
    ) -> Result<Self, SettingError> {
        let recipe = &settings.recipe;
        let stream = settings.stream(draw).child(settings.n);
        let sampler = RejectionSampler::new(teacher)?;
        let nodes =
            |count, label| Quadrature::uniform(count, settings.dimension, &mut stream.child(label));
        let validation_nodes = nodes(
            (NODES_PER_SAMPLE * recipe.validation_samples).max(10_000),
            "validation nodes",
        );
        let needs_nodes = (recipe.solver, settings.estimator) == (Solver::Newton, Estimator::Mle);
        Ok(Self {
            settings,
            kernel: Rbf::new(recipe.bandwidth)?,
            training: sampler.sample(settings.n, &mut stream.child("training"))?,
            validation: sampler
                .sample(recipe.validation_samples, &mut stream.child("validation"))?,
            teacher: (recipe.selection == Selection::TeacherKl)
                .then(|| validation_nodes.gibbs(teacher)),
            validation_nodes,
            newton_nodes: needs_nodes.then(|| nodes(settings.newton_nodes(), "training nodes")),
            stream,
        })
    }

    /// Trains for one attempt after another. Every grid point has the same start and the
    /// same noise, except that Newton's method goes on from its last solution.
    pub fn trainer(&self) -> Box<dyn FnMut(Attempt) -> Trained + '_> {
        if self.settings.recipe.solver == Solver::Descent {
            return Box::new(|attempt| self.descend(attempt));
        }
        let mut problem = match &self.newton_nodes {
            Some(nodes) => ConvexF2::likelihood(self.start(), &self.training, nodes),
            None => ConvexF2::ksd(self.start(), &self.training, self.kernel),
        };
        Box::new(move |Attempt { lambda, .. }| {
            let (stopped_at, ending) = match problem.solve(lambda) {
                Some(steps) => (steps, Ending::Stopped(steps)),
                None => (0, Ending::Diverged(self.settings.recipe.steps)),
            };
            let network = problem.network().clone();
            Trained {
                validation: self.judge(&network),
                network,
                stopped_at,
                ending,
                curve: Vec::new(),
            }
        })
    }

    fn start(&self) -> Network {
        let Settings {
            space,
            neurons,
            dimension,
            ..
        } = *self.settings;
        space.initial_network(
            neurons,
            dimension,
            &mut self.stream.child("start").child(space),
        )
    }

    fn descend(&self, attempt: Attempt) -> Trained {
        let Attempt {
            step_size,
            lambda,
            hurdles,
        } = attempt;
        let recipe = &self.settings.recipe;
        let mut rule = GradientDescent {
            space: self.settings.space,
            step_size,
            decay: recipe.step_decay,
            direction_factor: recipe.direction_factor,
            lambda,
        };
        let stopping = Stopping {
            hurdles,
            ..recipe.stopping()
        };
        train_with_stopping(
            self.start(),
            &mut *self.loss(),
            &mut rule,
            &stopping,
            |_, network| self.judge(network),
        )
    }

    fn loss(&self) -> Box<dyn Loss + '_> {
        let (recipe, data) = (&self.settings.recipe, &self.training);
        let stream = self
            .stream
            .child(self.settings.estimator)
            .child(self.settings.space);
        let precision = Precision::Single;
        let options = SteinOptions {
            batch_size: Some(recipe.batch_size),
            boundary_window: recipe.boundary_window,
            precision,
        };
        match self.settings.estimator {
            Estimator::Mle => Box::new(
                Likelihood::by_chain(data, recipe.chain_samples, stream.child("chain"))
                    .with_batches(recipe.batch_size, stream.child("batches"))
                    .with_precision(precision),
            ),
            Estimator::Ksd => Box::new(KsdLoss::new(
                data,
                self.kernel,
                recipe.ksd_estimator,
                options,
                stream,
            )),
            Estimator::F1Sd => Box::new(F1SdLoss::new(data, options, stream)),
        }
    }

    /// The validation loss, by the recipe's rule.
    fn judge(&self, network: &Network) -> f64 {
        let (recipe, model) = (
            &self.settings.recipe,
            network.evaluated_in(Precision::Single),
        );
        if let Some(teacher) = &self.teacher {
            return teacher.kl(&self.validation_nodes.gibbs(&model));
        }
        match (recipe.selection, self.settings.estimator) {
            (Selection::TrainingLoss, Estimator::Ksd) => {
                self.kernel
                    .ksd(&self.validation, &model, recipe.ksd_estimator)
            }
            (Selection::TrainingLoss, Estimator::F1Sd) => f1_sd(
                &self.validation,
                &model,
                Search::default(),
                &mut self.stream.child("judge"),
            )
            .discrepancy(),
            _ => self
                .validation_nodes
                .cross_entropy(&self.validation, &model),
        }
    }
}
