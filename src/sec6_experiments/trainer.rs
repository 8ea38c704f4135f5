//! One draw of a cell: its samples, and the training of a model on them by each solver.

use std::borrow::Cow;
use std::cell::RefCell;

use serde::{Deserialize, Serialize};

use super::dataset::Part;
use super::nodes::{TemperedNodes, are_effective, find_the_mass};
use super::settings::{Draw, Protocol, Settings};
use super::tuning::Attempt;
use super::validation::{FINALISTS, Validation};
use crate::compute::{Precision, Stream, threads};
use crate::sec3_setting::{Checked, Energy, GibbsMeasure, Network, Points, Quadrature, Rbf};
use crate::sec5_algorithms::biases::WithBiases;
use crate::sec5_algorithms::cnce::{self, Contrast, spread};
use crate::sec5_algorithms::penalised::{
    self, F1Likelihood, FiniteF2, InfiniteF2, Path, Penalised, WalshRidge,
};
use crate::sec5_algorithms::stopping::{Stopping, Trained, train_with_stopping};
use crate::sec5_algorithms::{
    Estimator, GradientDescent, Method, Recipe, Sampler, Space, UpdateRule,
};
use crate::sec5_algorithms::{Space::F1, Width::Infinite};

/// The steps at which a run that may be starved is judged, when it is given more.
const PROBE: [usize; 3] = [15, 30, 60];

/// A point of a run's curve: a checkpoint of Algorithm 1, or a solution on a path.
///
/// Its losses are those by which the run's `selection` chooses.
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

/// Is told how far a run has come, in a few words.
pub(crate) type Note<'a> = &'a dyn Fn(String);

/// The data of one draw. No model trains on anything but `training`.
pub(super) struct Samples<'a> {
    settings: &'a Settings,
    /// The cell's recipe, with what the teacher and the data decide filled in.
    pub recipe: Recipe,
    method: &'a dyn Method,
    stream: Stream,
    training: Points,
    pub validation: Validation<'a>,
    /// The nodes for log Z in training, where a solver needs them.
    nodes: Option<Cow<'static, Quadrature>>,
    note: Note<'a>,
    /// Tuning keeps no curves, and so spares their training losses.
    keeps_curve: bool,
}

impl<'a> Samples<'a> {
    /// Tempered nodes also cover the `missed` models.
    pub fn draw(
        cell: &'a Protocol,
        draw: Draw,
        missed: &[GibbsMeasure],
        note: Note<'a>,
    ) -> Checked<Self> {
        let (settings, method, target) = (&cell.settings, &*cell.method, &*cell.target);
        let stream = settings.stream(draw).child(settings.n);
        let mut recipe = settings.recipe.clone();
        note("drawing the data".into());
        let training = target.sample(Part::Training, settings.n, &mut stream.child("training"))?;
        let sound = match target.is_cold(recipe.solver)? {
            true => Sampler::Tempered,
            false => Sampler::Uniform,
        };
        let sampler = *recipe.sampler.get_or_insert(sound);
        if recipe.adapts("boundary_window") {
            recipe.boundary_window = Some(spread(&training));
        }
        // Losses at different steps cannot be compared, so training and validation share one.
        if settings.estimator == Estimator::Cnce {
            recipe.noise = cnce::step(&recipe, &training);
        }
        let (count, mut node_stream) = (settings.training_nodes(), stream.child("training nodes"));
        let cube = recipe.cube(settings.dimension);
        let nodes = || {
            Checked::Ok(match sampler {
                _ if count == 0 || settings.estimator != Estimator::Mle => None,
                _ if let Some(cube) = cube => Some(Cow::Borrowed(cube.quadrature())),
                Sampler::Uniform => {
                    let nodes = penalised::uniform_nodes(count, training.width(), &node_stream);
                    Some(Cow::Owned(nodes))
                }
                Sampler::Tempered => {
                    let nodes = TemperedNodes::new(&training, missed, &node_stream);
                    // About half of them go to the tails.
                    Some(Cow::Owned(nodes.draw(2 * count, &mut node_stream)?))
                }
            })
        };
        let validation = || Validation::draw(&recipe, method, target, missed, &stream);
        let (nodes, validation) = threads::both(nodes, validation);
        Ok(Self {
            nodes: nodes?,
            validation: validation?,
            settings,
            recipe,
            method,
            training,
            stream,
            note,
            keeps_curve: matches!(draw, Draw::Repetition(_)),
        })
    }

    /// The penalised estimator along a path of λ.
    pub fn solve(&self) -> Checked<(Path, Vec<CurvePoint>)> {
        let (data, recipe, biases) = (&self.training, &self.recipe, self.recipe.biases);
        let pairs = self.settings.training_nodes() / (2 * data.len());
        let (search, cube) = (self.stream.child("search"), recipe.cube(data.dimension()));
        let copies = || Contrast::of(data, recipe.noise, pairs, &mut self.stream.child("copies"));
        let contrast = (self.settings.estimator == Estimator::Cnce).then(copies);
        let kernel = Rbf::new(recipe.bandwidth)?;
        let (space, width) = (self.settings.space, self.settings.neurons);
        let f1 = |problem| Box::new(F1Likelihood::with_width(problem, width));
        let mut problem: Box<dyn Penalised> = match (&self.nodes, &contrast, space, width) {
            (Some(nodes), _, F1, _) => f1(F1Likelihood::new(data, nodes, biases, search)),
            (_, Some(copies), F1, _) => f1(F1Likelihood::conditional(copies, biases, search)),
            (.., Space::Pairwise, _) | (.., Infinite) if let Some(cube) = cube => {
                Box::new(WalshRidge::new(cube, space, data, contrast.as_ref()))
            }
            (Some(nodes), .., Infinite) => Box::new(InfiniteF2::likelihood(data, nodes, biases)),
            (_, Some(copies), _, Infinite) => {
                Box::new(InfiniteF2::conditional(data, copies, biases))
            }
            (.., Infinite) => Box::new(InfiniteF2::ksd(data, kernel)),
            (Some(nodes), ..) => Box::new(FiniteF2::likelihood(self.start(), data, nodes)),
            (_, Some(copies), ..) => Box::new(FiniteF2::conditional(self.start(), copies)),
            _ => Box::new(FiniteF2::ksd(self.start(), data, kernel)),
        };
        let curve = RefCell::new(Vec::<CurvePoint>::new());
        let mut path = penalised::follow(&mut *problem, &recipe.lambdas, &|lambda, model| {
            let (point, mut curve) = (self.judge(0, lambda, model), curve.borrow_mut());
            curve.pop_if(|unfinished| unfinished.lambda == lambda);
            curve.push(point);
            (self.note)(format!("solved for {} values of λ", curve.len()));
            point.validation
        });
        if !recipe.adapts("lambdas") {
            path.choose_among(&recipe.lambdas);
        }
        let (mut curve, mut steps) = (curve.into_inner(), 0);
        for (judged, point) in curve.iter_mut().zip(&path.points) {
            steps += point.solution.iterations;
            judged.step = steps;
        }
        Ok((path, curve))
    }

    /// Whether the nodes of training and of validation both cover `model`. Only tempered nodes are
    /// checked here: for uniform ones, it is the teacher that decides.
    pub fn cover(&self, model: &GibbsMeasure) -> Checked<bool> {
        let is_uniform = self.recipe.sampler == Some(Sampler::Uniform);
        if is_uniform || self.settings.estimator != Estimator::Mle {
            return Ok(true);
        }
        let in_training = self.nodes.iter().all(|nodes| are_effective(nodes, model));
        let in_validation = |nodes| find_the_mass(nodes, model);
        Ok(in_training && self.validation.nodes().map_or(Ok(true), in_validation)?)
    }

    fn start(&self) -> Network {
        let (of, biases) = (self.settings, self.recipe.biases);
        let stream = &mut self.stream.child("start").child(of.space);
        (of.space).start(of.neurons.into(), of.dimension, biases, stream)
    }

    /// Algorithm 1, with the best of its checkpoints. Every attempt has the same start and the same noise.
    pub fn descend(&self, attempt: &Attempt) -> (Trained, Vec<CurvePoint>) {
        let recipe = attempt.stretched(&self.recipe);
        let mut stopping = recipe.stopping();
        stopping.hurdles.clone_from(&attempt.hurdles);
        let (mut curve, mut finalists) = (Vec::new(), Vec::<(CurvePoint, Network)>::new());
        let judge = |step, network: &Network| {
            let point = self.judge(step, attempt.lambda, &in_single(network));
            curve.push(point);
            (self.note)(format!("step {step} of {}", attempt.steps));
            if recipe.final_samples > 0 && point.validation.is_finite() {
                let place = finalists.partition_point(|one| one.0.validation <= point.validation);
                finalists.insert(place, (point, network.clone()));
                finalists.truncate(FINALISTS);
            }
            point.validation
        };
        let mut trained = self.train(self.start(), &recipe, attempt, &stopping, judge);
        let models = finalists.iter().map(|finalist| in_single(&finalist.1));
        if let Some((best, loss)) = self.validation.final_among(&Vec::from_iter(models)) {
            let (point, network) = &finalists[best];
            (trained.network, trained.stopped_at, trained.validation) =
                (network.clone(), point.step, loss);
        }
        (trained, curve)
    }

    /// The least validation loss that a few more steps from `network` reach, by the method's own
    /// settings. It is ∞ if the run was not held back, and then its own curve tells more.
    ///
    /// A run with few steps, tiny steps, a fast decay or very noisy gradients has a flat curve wherever it ends. So its
    /// curve cannot show whether anything was left to gain, and only going on can.
    pub fn loss_after_more_steps(&self, network: &Network, run: &Attempt) -> f64 {
        let (given, usual) = (&self.recipe, self.method.defaults());
        // The sum of the step sizes, from the largest first one.
        let reach = |recipe: &Recipe| {
            let steps = (0..recipe.steps).map(|t| (1.0 + recipe.step_decay * t as f64).recip());
            steps.sum::<f64>() * recipe.step_sizes.iter().copied().fold(0.0, f64::max)
        };
        let is_held_back = reach(given) < reach(&usual) / 2.0
            || given.batch_size < usual.batch_size.min(self.settings.n) / 4
            || given.chain_samples < usual.chain_samples / 4
            || given.direction_factor < usual.direction_factor
            || (1..usual.patience).contains(&given.patience);
        let mut recipe = given.clone();
        recipe.reset(Recipe::DESCENT_KEYS, &usual);
        // The two largest usual steps, and the run's own if it is larger still.
        let mut sizes = Vec::from_iter(usual.step_sizes.iter().copied().rev().take(2));
        sizes.extend(Some(run.step_size).filter(|&own| own > sizes[0]));
        let (mut attempt, stopping) = (run.clone(), Stopping::at(PROBE));
        let judge = |_, network: &Network| self.validation.losses(&in_single(network), None).1;
        let losses = sizes.into_iter().filter(|_| is_held_back).map(|step_size| {
            attempt.step_size = step_size;
            let probe = self.train(network.clone(), &recipe, &attempt, &stopping, judge);
            probe.validation
        });
        losses.fold(f64::INFINITY, f64::min)
    }

    /// Whether a run in F1 closed under three quarters of the gap to the teacher's training loss.
    ///
    /// F1 can hold the teacher, so it should fit its data at least as well. If it cannot, descent has
    /// stuck in a local minimum or the neurons are too few. In F2 that much may be the space's own error.
    pub fn is_far_from_fitting(&self, curve: &[CurvePoint]) -> bool {
        let start = curve.first().filter(|_| self.settings.space == F1);
        let Some((start, teacher)) = start.zip(self.validation.teacher) else {
            return false;
        };
        let goal = self.validation.losses(teacher, Some(&self.training)).0;
        let is_far =
            |point: &CurvePoint| point.training - goal > 0.25 * (start.training - goal).abs();
        curve.iter().all(is_far)
    }

    fn train(
        &self,
        start: Network,
        recipe: &Recipe,
        attempt: &Attempt,
        stopping: &Stopping,
        judge: impl FnMut(usize, &Network) -> f64,
    ) -> Trained {
        let (estimator, space) = (self.settings.estimator, self.settings.space);
        let descent = GradientDescent {
            space,
            step_size: attempt.step_size,
            decay: recipe.step_decay,
            direction_factor: recipe.direction_factor,
            lambda: attempt.lambda,
        };
        let mut rule: Box<dyn UpdateRule> = match recipe.biases {
            true => Box::new(WithBiases(descent)),
            false => Box::new(descent),
        };
        let stream = self.stream.child(estimator).child(space);
        let mut loss = self.method.loss(&self.training, recipe, stream);
        train_with_stopping(start, &mut *loss, &mut *rule, stopping, judge)
    }

    fn judge(&self, step: usize, lambda: f64, model: &dyn Energy) -> CurvePoint {
        let shown = self.keeps_curve.then_some(&self.training);
        let (training, validation) = self.validation.losses(model, shown);
        CurvePoint {
            step,
            lambda,
            training,
            validation,
        }
    }
}

/// A network as validation evaluates it.
fn in_single(network: &Network) -> impl Energy {
    network.evaluated_in(Precision::Single)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sec6_experiments::tests::{cell, samples};

    #[test]
    fn only_a_run_that_its_settings_held_back_is_given_more_steps() {
        for (keys, is_held_back) in [
            ("steps = 1000", false),
            // The steps add up to a multiple of log(1 + t/200), which is halved at t = 290.
            ("steps = 300", false),
            ("steps = 280", true),
            ("step_sizes = [0.01, 0.26]", false),
            ("step_sizes = [0.01, 0.24]", true),
            ("batch_size = 50", false),
            ("batch_size = 49", true),
            ("chain_samples = 75", false),
            ("chain_samples = 74", true),
            ("direction_factor = 99", true),
            ("patience = 0", false),
            ("patience = 1", true),
            ("patience = 5", true),
        ] {
            let cell = cell(&format!("{keys}; validation_samples = 50; neurons = 4"));
            let start = Space::F1.initial_network(4, 3, &mut Stream::new(1));
            let loss = samples(&cell).loss_after_more_steps(&start, &Attempt::default());
            assert_eq!(loss.is_finite(), is_held_back, "{keys}");
        }
    }

    #[test]
    fn a_run_in_f1_is_stuck_if_it_closes_under_three_quarters_of_the_gap_to_the_teacher() {
        let is_stuck = |(space, left): (&str, f64)| {
            let cell = cell(&format!(
                "steps = 9; validation_samples = 50; spaces = ['{space}']"
            ));
            let (samples, teacher) = (samples(&cell), cell.target.measure().unwrap().energy());
            let stream = cell.settings.stream(Draw::Repetition(0)).child(200);
            let data = cell
                .target
                .measure()
                .unwrap()
                .sample(200, &mut stream.child("training"))
                .unwrap();
            let goal = samples
                .validation
                .nodes()
                .unwrap()
                .cross_entropy(&data, teacher);
            let point = |gap: f64| CurvePoint {
                step: 0,
                lambda: 0.0,
                training: goal + gap,
                validation: 0.0,
            };
            samples.is_far_from_fitting(&[2.0, 2.0 * left, 1.0].map(point))
        };
        assert_eq!(
            [("f1", 0.26), ("f1", 0.24), ("f2", 0.9)].map(is_stuck),
            [true, false, false]
        );
    }
}
