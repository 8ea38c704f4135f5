//! One draw of a cell: its samples, and the training of a model on them by each solver.

use serde::{Deserialize, Serialize};

use super::nodes::{TemperedNodes, are_effective, find_the_mass};
use super::settings::{Draw, Settings};
use super::target::Target;
use super::tuning::Attempt;
use super::validation::{FINALISTS, Validation};
use crate::compute::{Precision, Stream};
use crate::sec3_setting::{Energy, GibbsMeasure, Network, Points, Quadrature, Rbf, SettingError};
use crate::sec5_algorithms::penalised::{
    self, F1Likelihood, FiniteF2, InfiniteF2, Path, Penalised,
};
use crate::sec5_algorithms::{
    ConvexF2, Ending, GradientDescent, Method, Recipe, Sampler, Solver, Space, Stopping, Trained,
    UpdateRule, WithBiases, train_with_stopping,
};

/// A point of a run's curve: a checkpoint of Algorithm 1, or a solution on a path.
///
/// Its losses are by the rule that selects, which is the cross-entropy unless `selection` says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The steps of the optimiser so far.
    pub step: usize,
    /// The penalty's factor.
    pub lambda: f64,
    /// The loss on the first 2000 training points.
    pub training: f64,
    /// The loss on the validation sample.
    pub validation: f64,
}

/// The data of one draw. No model trains on anything but `training`.
pub(super) struct Samples<'a> {
    settings: &'a Settings,
    method: &'a dyn Method,
    /// The one that was set, or else the one that is sound.
    sampler: Sampler,
    stream: Stream,
    kernel: Rbf,
    training: Points,
    pub validation: Validation<'a>,
    /// The nodes for log Z in training, where a solver needs them.
    nodes: Option<Quadrature>,
    /// Tuning keeps no curves, and so spares their training losses.
    keeps_curve: bool,
}

impl<'a> Samples<'a> {
    /// Tempered nodes also cover the `missed` models.
    pub fn draw(
        settings: &'a Settings,
        method: &'a dyn Method,
        target: &Target,
        draw: Draw,
        missed: &[GibbsMeasure],
    ) -> Result<Self, SettingError> {
        let stream = settings.stream(draw).child(settings.n);
        let training = (target.measure).sample(settings.n, &mut stream.child("training"))?;
        let sampler = match settings.recipe.sampler {
            Some(sampler) => sampler,
            None if target.is_cold(settings.recipe.solver)? => Sampler::Tempered,
            None => Sampler::Uniform,
        };
        let (count, mut node_stream) = (settings.training_nodes(), stream.child("training nodes"));
        let nodes = match (sampler, settings.recipe.solver) {
            _ if count == 0 => None,
            // About half of them go to the tails.
            (Sampler::Tempered, _) => Some(
                TemperedNodes::new(&training, missed, &node_stream)
                    .draw(2 * count, &mut node_stream)?,
            ),
            (_, Solver::Converged) => Some(penalised::uniform_nodes(
                count,
                settings.dimension,
                &node_stream,
            )),
            _ => Some(Quadrature::uniform(
                count,
                settings.dimension,
                &mut node_stream,
            )),
        };
        Ok(Self {
            settings,
            method,
            kernel: Rbf::new(settings.recipe.bandwidth)?,
            validation: Validation::draw(settings, method, target, missed, &stream)?,
            sampler,
            training,
            nodes,
            stream,
            keeps_curve: matches!(draw, Draw::Repetition(_)),
        })
    }

    /// Trains for one attempt after another. Every grid point has the same start and the
    /// same noise, except that Newton's method goes on from its last solution.
    pub fn trainer(&self) -> Box<dyn FnMut(Attempt) -> (Trained, Vec<CurvePoint>) + '_> {
        if self.settings.recipe.solver == Solver::Descent {
            return Box::new(|attempt| self.descend(attempt));
        }
        let mut problem = match &self.nodes {
            Some(nodes) => ConvexF2::likelihood(self.start(), &self.training, nodes),
            None => ConvexF2::ksd(self.start(), &self.training, self.kernel),
        };
        Box::new(move |Attempt { lambda, .. }| {
            let single = Precision::Single;
            let start = self.judge(0, lambda, &problem.network().evaluated_in(single));
            let (stopped_at, ending) = match problem.solve(lambda) {
                Some(steps) => (steps, Ending::Stopped(steps)),
                None => (0, Ending::Diverged(self.settings.recipe.steps)),
            };
            let model = [problem.network().evaluated_in(single)];
            let end = self.judge(stopped_at, lambda, &model[0]);
            let trained = Trained {
                validation: self
                    .validation
                    .final_among(&model)
                    .map_or(end.validation, |best| best.1),
                network: problem.network().clone(),
                stopped_at,
                ending,
                curve: Vec::new(),
            };
            (trained, vec![start, end])
        })
    }

    /// The penalised estimator along a path of λ.
    pub fn solve(&self) -> (Path, Vec<CurvePoint>) {
        let Settings {
            space,
            neurons,
            ref recipe,
            ..
        } = *self.settings;
        let (data, biases) = (&self.training, recipe.biases);
        let mut problem: Box<dyn Penalised> = match (&self.nodes, space, neurons) {
            (Some(nodes), Space::F1, _) => {
                let problem = F1Likelihood::new(data, nodes, biases, self.stream.child("search"));
                Box::new(if neurons == 0 {
                    problem
                } else {
                    problem.with_most_neurons(neurons)
                })
            }
            (Some(nodes), Space::F2, 0) => Box::new(InfiniteF2::likelihood(data, nodes, biases)),
            (Some(nodes), Space::F2, _) => {
                Box::new(FiniteF2::likelihood(self.start(), data, nodes))
            }
            (None, _, 0) => Box::new(InfiniteF2::ksd(data, self.kernel)),
            (None, _, _) => Box::new(FiniteF2::ksd(self.start(), data, self.kernel)),
        };
        // A path may grow at either end, so its training losses are matched up by the validation loss.
        let judged = std::cell::RefCell::new(Vec::new());
        let path = penalised::follow_path(&mut *problem, &recipe.lambdas, &|model| {
            let point = self.judge(0, 0.0, model);
            judged.borrow_mut().push(point);
            point.validation
        });
        let (judged, mut step) = (judged.into_inner(), 0);
        let curve = path.points.iter().filter_map(|point| {
            step += point.solution.iterations;
            let same = judged
                .iter()
                .find(|judged| judged.validation == point.validation)?;
            Some(CurvePoint {
                step,
                lambda: point.solution.lambda,
                ..*same
            })
        });
        let curve = curve.collect();
        (path, curve)
    }

    /// Whether the nodes of training and of validation both cover `model`. Uniform ones are judged by the teacher instead.
    pub fn cover(&self, model: &GibbsMeasure) -> Result<bool, SettingError> {
        if self.sampler == Sampler::Uniform {
            return Ok(true);
        }
        let in_training = self.nodes.iter().all(|nodes| are_effective(nodes, model));
        Ok(in_training && find_the_mass(&self.validation.nodes, model)?)
    }

    fn start(&self) -> Network {
        let Settings {
            space,
            neurons,
            dimension,
            ..
        } = *self.settings;
        let stream = &mut self.stream.child("start").child(space);
        match self.settings.recipe.biases {
            true => WithBiases::start(space, neurons, dimension, stream),
            false => space.initial_network(neurons, dimension, stream),
        }
    }

    fn descend(&self, attempt: Attempt) -> (Trained, Vec<CurvePoint>) {
        let Attempt {
            step_size,
            lambda,
            hurdles,
        } = attempt;
        let Settings {
            estimator,
            space,
            ref recipe,
            ..
        } = *self.settings;
        let descent = GradientDescent {
            space,
            step_size,
            decay: recipe.step_decay,
            direction_factor: recipe.direction_factor,
            lambda,
        };
        let mut rule: Box<dyn UpdateRule> = match recipe.biases {
            true => Box::new(WithBiases(descent)),
            false => Box::new(descent),
        };
        let stopping = Stopping {
            hurdles,
            ..recipe.stopping()
        };
        let mut loss = self.method.loss(
            &self.training,
            &Recipe {
                sampler: Some(self.sampler),
                ..recipe.clone()
            },
            self.stream.child(estimator).child(space),
        );
        let (mut curve, mut finalists) = (Vec::new(), Vec::<(CurvePoint, Network)>::new());
        let mut trained = train_with_stopping(
            self.start(),
            &mut *loss,
            &mut *rule,
            &stopping,
            |step, network| {
                let point = self.judge(step, lambda, &network.evaluated_in(Precision::Single));
                curve.push(point);
                if recipe.final_samples > 0 && point.validation.is_finite() {
                    let place = finalists
                        .partition_point(|(rival, _)| rival.validation <= point.validation);
                    finalists.insert(place, (point, network.clone()));
                    finalists.truncate(FINALISTS);
                }
                point.validation
            },
        );
        let models = Vec::from_iter(
            finalists
                .iter()
                .map(|(_, network)| network.evaluated_in(Precision::Single)),
        );
        if let Some((best, loss)) = self.validation.final_among(&models) {
            let (point, network) = &finalists[best];
            (trained.network, trained.stopped_at, trained.validation) =
                (network.clone(), point.step, loss);
        }
        (trained, curve)
    }

    fn judge(&self, step: usize, lambda: f64, model: &dyn Energy) -> CurvePoint {
        let (training, validation) = self
            .validation
            .losses(model, self.keeps_curve.then_some(&self.training));
        CurvePoint {
            step,
            lambda,
            training,
            validation,
        }
    }
}
