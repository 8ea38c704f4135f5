//! The protocol of one cell: tune the grid on one draw of data, then repeat on fresh ones.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::metrics::{self, Metrics};
use super::settings::{Draw, Settings};
use super::target::Target;
use super::trainer::{CurvePoint, Samples};
use super::tuning::Tuning;
use super::warnings::Warning;
use crate::model::Model;
use crate::sec3_setting::engine::Effort;
use crate::sec3_setting::{GibbsMeasure, Network, SettingError};
use crate::sec5_algorithms::penalised::Estimate;
use crate::sec5_algorithms::{Cost, Ending, Estimator, Method, Sampler, Selection, Solver, Space};

/// How often a path may be solved again, on nodes that cover what the last solution found.
const REDRAWS: usize = 2;

/// What came of one repetition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The repetition, counted from 0.
    pub repetition: usize,
    /// The step size that tuning chose, or 0 under the solver that has none.
    pub step_size: f64,
    /// The λ that validation chose.
    pub lambda: f64,
    /// The iteration of the checkpoint that was kept.
    pub stopped_at: usize,
    /// The iteration at which training later diverged, if it did.
    pub diverged_at: Option<usize>,
    /// Under the converged solver, how far the model may be from optimal: see
    /// [`Solution::residual`](crate::sec5_algorithms::penalised::Solution::residual).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub residual: Option<f64>,
    /// The kept model's test metrics.
    pub metrics: Metrics,
    /// The reasons to distrust the run.
    #[serde(default)]
    pub warnings: Vec<Warning>,
    /// The training and validation losses on the way. The first release's records have none.
    #[serde(default)]
    pub curve: Vec<CurvePoint>,
}

impl Outcome {
    fn warn_if(&mut self, condition: bool, warning: Warning) {
        self.warnings.extend(condition.then_some(warning));
    }
}

/// A cell's settings, with the teacher and the method that they name.
#[derive(Clone)]
pub(crate) struct Protocol {
    pub settings: Settings,
    pub target: Arc<Target>,
    pub method: Arc<dyn Method>,
}

impl Protocol {
    /// The runs that tuning takes.
    pub fn trials(&self) -> usize {
        self.settings.recipe.grid().len()
    }

    /// Tries the grid points that `tuning` lacks, and passes it to `save` after each.
    pub fn tune<E: From<SettingError>>(
        &self,
        mut tuning: Tuning,
        save: &dyn Fn(&Tuning) -> Result<(), E>,
    ) -> Result<(), E> {
        let recipe = &self.settings.recipe;
        let samples = self.samples(Draw::Tuning, &[])?;
        let mut train = samples.trainer();
        for (index, point) in recipe.grid().into_iter().enumerate() {
            let attempt = tuning.attempt(recipe, point);
            if index >= tuning.trials.len() {
                tuning.add(recipe, point, &train(attempt).0);
                save(&tuning)?;
            } else if recipe.solver == Solver::Newton {
                // The path must be retraced for the later solves to start where they would have.
                train(attempt);
            }
        }
        Ok(())
    }

    /// Trains one repetition, at the tuned grid point if there is a grid, and tests it.
    pub fn repeat(
        &self,
        repetition: usize,
        tuning: &Tuning,
    ) -> Result<(Outcome, Model), SettingError> {
        let (mut outcome, model) = match self.settings.recipe.solver {
            Solver::Converged => self.solved(repetition)?,
            _ => self.trained(repetition, tuning)?,
        };
        let misspecified = !self.settings.recipe.biases && self.target.needs_biases()?;
        let is_uniform = self.settings.recipe.sampler == Some(Sampler::Uniform);
        outcome.warn_if(
            is_uniform && self.target.is_cold(Solver::Descent)?,
            Warning::NotMixed,
        );
        outcome.warn_if(misspecified, Warning::Misspecified);
        outcome.warn_if(outcome.metrics.kl_is_doubtful(), Warning::KlUnreliable);
        Ok((outcome, model))
    }

    fn trained(
        &self,
        repetition: usize,
        tuning: &Tuning,
    ) -> Result<(Outcome, Model), SettingError> {
        let samples = self.samples(Draw::Repetition(repetition), &[])?;
        let (recipe, best) = (&self.settings.recipe, tuning.best());
        let (step_size, lambda) = (best.step_size, best.lambda);
        let (trained, curve) = samples.trainer()(best);
        let model = Model::Network(shortened(trained.network));
        let mut outcome = Outcome {
            step_size,
            stopped_at: trained.stopped_at,
            diverged_at: match trained.ending {
                Ending::Diverged(step) => Some(step),
                _ => None,
            },
            ..self.tested(&model, repetition, lambda, curve)?
        };
        // The least loss so far, since one noisy checkpoint would make a fall of nothing.
        let loss_by = |step| {
            let so_far = outcome.curve.iter().filter(|point| point.step <= step);
            so_far
                .map(|point| point.validation)
                .fold(f64::NAN, f64::min)
        };
        let [start, halfway, end] = [0, recipe.steps / 2, outcome.stopped_at].map(loss_by);
        let (kl, judge, descends) = (
            outcome.metrics.kl,
            &samples.validation,
            recipe.solver == Solver::Descent,
        );
        let at_the_edge = tuning.lead_at_an_edge(recipe) > judge.clear_difference(kl, start - end);
        // Steps that are far too small gain little, but gain it steadily.
        let barely_begun = outcome
            .metrics
            .kl_uniform
            .is_some_and(|uniform| kl > 0.9 * uniform)
            && halfway - end > 0.1 * (start - end);
        let falling = outcome.stopped_at == recipe.steps
            && (barely_begun || halfway - end > judge.clear_fall(kl, start - end));
        outcome.warn_if(descends && outcome.stopped_at == 0, Warning::Untrained);
        if self.settings.estimator == Estimator::Mle {
            let is_covered = samples.cover(&self.measure_of(&model, repetition))?;
            outcome.warn_if(!is_covered, Warning::NotMixed);
        }
        outcome.warn_if(at_the_edge, Warning::GridEdge);
        outcome.warn_if(descends && falling, Warning::StillImproving);
        outcome.warn_if(
            !descends && outcome.diverged_at.is_some(),
            Warning::NotConverged,
        );
        Ok((outcome, model))
    }

    fn solved(&self, repetition: usize) -> Result<(Outcome, Model), SettingError> {
        let (draw, mut missed) = (Draw::Repetition(repetition), Vec::new());
        let (path, curve, model, is_covered) = loop {
            let samples = self.samples(draw, &missed)?;
            let (path, curve) = samples.solve();
            let model = match path.choice().solution.model.clone() {
                Estimate::Network(network) => Model::Network(shortened(network)),
                Estimate::Series(series) => series.into(),
            };
            let measure = self.measure_of(&model, repetition);
            let is_covered = samples.cover(&measure)?;
            if is_covered || missed.len() == REDRAWS {
                break (path, curve, model, is_covered);
            }
            missed.push(measure);
        };
        let solution = &path.choice().solution;
        let steps = path.points[..=path.chosen]
            .iter()
            .map(|point| point.solution.iterations);
        let mut outcome = Outcome {
            stopped_at: steps.sum(),
            residual: Some(solution.residual).filter(|residual| residual.is_finite()),
            ..self.tested(&model, repetition, solution.lambda, curve)?
        };
        outcome.warn_if(!is_covered, Warning::NotMixed);
        outcome.warn_if(path.at_end, Warning::GridEdge);
        outcome.warn_if(!solution.converged, Warning::NotConverged);
        Ok((outcome, model))
    }

    fn measure_of(&self, model: &Model, repetition: usize) -> GibbsMeasure<'static> {
        let stream = self.settings.stream(Draw::Repetition(repetition));
        model
            .measure(stream.child("solution"))
            .with_effort(Effort::FAIR)
    }

    /// What every solver's outcome has.
    fn tested(
        &self,
        model: &Model,
        repetition: usize,
        lambda: f64,
        mut curve: Vec<CurvePoint>,
    ) -> Result<Outcome, SettingError> {
        curve.retain(|point| point.training.is_finite() && point.validation.is_finite());
        let metrics = metrics::measure(
            &self.settings,
            &self.target,
            &*self.method,
            repetition,
            model,
        )?;
        // A formula may fail on a set too small for its probes to have met.
        SettingError::require_finite("the energy at some test point", &[metrics.kl])?;
        Ok(Outcome {
            repetition,
            step_size: 0.0,
            lambda,
            stopped_at: 0,
            diverged_at: None,
            residual: None,
            metrics,
            warnings: Vec::new(),
            curve,
        })
    }

    fn samples(&self, draw: Draw, missed: &[GibbsMeasure]) -> Result<Samples<'_>, SettingError> {
        Samples::draw(&self.settings, &*self.method, &self.target, draw, missed)
    }

    pub fn method_cost(&self) -> Cost {
        let of = &self.settings;
        self.method
            .cost(&of.recipe, of.space, of.neurons, of.dimension)
    }

    /// About how many multiply-adds a run takes.
    pub fn cost(&self) -> f64 {
        let (settings, recipe, cost) = (&self.settings, &self.settings.recipe, self.method_cost());
        let [d, m, n] =
            [settings.dimension, settings.neurons, settings.n].map(|count| count as f64);
        // An inner product has some overhead however small D is.
        let product = d + 3.0;
        let nodes = settings.training_nodes() as f64;
        let solves = if recipe.solver == Solver::Converged {
            10.0
        } else {
            1.0
        };
        let training = match (recipe.solver, settings.estimator) {
            (Solver::Descent, _) => recipe.steps as f64 * cost.step * product,
            // At infinite width, a few hundred neurons or harmonics, and as many passes.
            (Solver::Converged, Estimator::Mle)
                if settings.neurons == 0 || settings.space == Space::F1 =>
            {
                1e5 * nodes * product
            }
            (Solver::Converged, _) if settings.neurons == 0 => 300.0 * n * n * product,
            (_, Estimator::Mle) => solves * (20.0 * nodes * m * product + 600.0 * m.powi(3)),
            _ => 6.0 * n * n * m + 10.0 * n * m * m + solves * m.powi(3),
        };
        let discrepancy =
            |samples: usize| samples as f64 * (cost.per_point + cost.per_pair * samples as f64);
        let mut tests = discrepancy(recipe.test_samples);
        if recipe.selection == Selection::TrainingLoss {
            tests += 30.0 * discrepancy(recipe.validation_samples);
        }
        let passes =
            180.0 * recipe.validation_samples as f64 + 10.0 * recipe.final_samples as f64 + 2e5 + n;
        training + (passes * m + tests + 2000.0 * n) * product
    }
}

/// Rounds a trained network to the digits that `f32` training gave it, which halves its record.
/// The metrics are measured afterwards, so they are exactly those of the stored model.
fn shortened(mut network: Network) -> Network {
    let (weights, neurons) = network.parameters_mut();
    for value in weights.iter_mut().chain(neurons) {
        *value = format!("{:e}", *value as f32)
            .parse()
            .expect("a float reads back");
    }
    network
}
