//! The protocol of one cell: tune the grid on one draw of data, then repeat on fresh ones.

use serde::{Deserialize, Serialize};

use super::metrics::Metrics;
use super::settings::{Draw, Protocol};
use super::trainer::{CurvePoint, Note, Samples};
use super::tuning::Tuning;
use super::warnings::Warning;
use crate::model::Model;
use crate::sec3_setting::{Base, Checked, GibbsMeasure, Network, OnSpins, SettingError};
use crate::sec5_algorithms::biases::lifted_neurons;
use crate::sec5_algorithms::{Ending, Metric, Sampler, Solver};

/// How often a path may be solved again, on nodes that cover what the last solution found.
const REDRAWS: usize = 2;

/// What came of one repetition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// Under noise contrast, the step that was used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<f64>,
    /// The window of the boundary term, if there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub boundary_window: Option<f64>,
    /// The kept model's norm in its own space (§3.2). Records before version 0.2 lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub norm: Option<f64>,
    /// Its neurons whose weight is not 0. F2 at infinite width has no such number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub neurons_used: Option<usize>,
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
        let is_new = condition && !self.warnings.contains(&warning);
        self.warnings.extend(is_new.then_some(warning));
    }
}

/// A trained model as its record holds it, and its measure.
type Student = (Model, GibbsMeasure<'static>);

/// What a repetition found, and the model that it kept.
type Repeated = (Outcome, Model);

impl Protocol {
    /// The runs of the grid. Tuning may add a few.
    pub fn trials(&self) -> usize {
        self.settings.recipe.grid().len()
    }

    /// Makes the trials that `tuning` lacks, and passes it to `save` after each.
    pub fn tune<E: From<SettingError>>(
        &self,
        mut tuning: Tuning,
        save: &dyn Fn(&Tuning) -> Result<(), E>,
        note: Note,
    ) -> Result<(), E> {
        let recipe = &self.settings.recipe;
        let samples = Samples::draw(self, Draw::Tuning, &[], note)?;
        while let Some(attempt) = tuning.next(recipe) {
            let (trained, _) = samples.descend(&attempt);
            tuning.add(recipe, attempt, &trained);
            save(&tuning)?;
        }
        Ok(())
    }

    /// Trains one repetition, at the tuned grid point if there is a grid, and tests it.
    pub fn repeat(&self, repetition: usize, tuning: &Tuning, note: Note) -> Checked<Repeated> {
        let recipe = &self.settings.recipe;
        let (mut outcome, model) = match recipe.solver {
            Solver::Descent => self.trained(repetition, tuning, note)?,
            _ => self.solved(repetition, note)?,
        };
        let is_uniform = recipe.sampler == Some(Sampler::Uniform);
        let is_defeated = is_uniform && self.target.is_cold(Solver::Descent)?;
        outcome.warn_if(is_defeated, Warning::NotMixed);
        let misspecified = !recipe.biases && self.target.needs_biases()?;
        outcome.warn_if(misspecified, Warning::Misspecified);
        outcome.warn_if(outcome.metrics.kl_is_doubtful(), Warning::KlUnreliable);
        Ok((outcome, model))
    }

    fn trained(&self, repetition: usize, tuning: &Tuning, note: Note) -> Checked<Repeated> {
        let samples = Samples::draw(self, Draw::Repetition(repetition), &[], note)?;
        let (mut best, mut longer_may_help) = (tuning.best(), true);
        let (mut trained, mut curve) = samples.descend(&best);
        while longer_may_help && let Some(longer) = best.longer(&self.settings.recipe, &trained) {
            let again = samples.descend(&longer);
            longer_may_help = again.0.validation < trained.validation;
            if longer_may_help {
                (best, (trained, curve)) = (longer, again);
            }
        }
        let student = self.student(trained.network.clone().into(), repetition);
        let mut outcome = self.tested(&student, repetition, &samples, curve)?;
        (outcome.step_size, outcome.lambda) = (best.step_size, best.lambda);
        outcome.stopped_at = trained.stopped_at;
        outcome.norm = Some(self.settings.space.norm(&trained.network));
        if let Ending::Diverged(step) = trained.ending {
            outcome.diverged_at = Some(step);
        }
        let [start, halfway, end] = trained.progress(best.steps);
        // On data the error that is left is unknown, so a tenth of the whole fall stands for it.
        let kl = (outcome.metrics.get(Metric::Kl)).unwrap_or(0.1 * (start - end));
        let kl_uniform = outcome.metrics.kl_uniform;
        let (within_run, between_runs) = samples.validation.clear_falls(kl, start, end);
        // Steps that are far too small gain little, but gain it steadily.
        let barely_begun = kl_uniform.is_some_and(|uniform| kl > 0.9 * uniform)
            && halfway - end > 0.1 * (start - end);
        let is_falling = longer_may_help
            && trained.stopped_at == best.steps
            && (barely_begun || halfway - end > within_run);
        let is_starved =
            is_falling || end - samples.loss_after_more_steps(&trained.network, &best) > within_run;
        let has_moved = trained.stopped_at > 0;
        outcome.warn_if(!has_moved, Warning::Untrained);
        outcome.warn_if(!samples.cover(&student.1)?, Warning::NotMixed);
        outcome.warn_if(tuning.lead_at_an_edge() > between_runs, Warning::GridEdge);
        outcome.warn_if(is_starved && has_moved, Warning::StillImproving);
        let is_stuck = tuning.wanted_less_penalty(&self.settings.recipe)
            && samples.is_far_from_fitting(&outcome.curve);
        outcome.warn_if(is_stuck && !is_starved, Warning::NotConverged);
        Ok((outcome, student.0))
    }

    fn solved(&self, repetition: usize, note: Note) -> Checked<Repeated> {
        let mut missed = Vec::new();
        loop {
            let samples = Samples::draw(self, Draw::Repetition(repetition), &missed, note)?;
            let (path, curve) = samples.solve()?;
            let solution = &path.choice().solution;
            let student = self.student(solution.model.clone(), repetition);
            let is_covered = samples.cover(&student.1)?;
            if !is_covered && missed.len() < REDRAWS {
                missed.push(student.1);
                continue;
            }
            let stopped_at = curve[path.chosen].step;
            let mut outcome = self.tested(&student, repetition, &samples, curve)?;
            (outcome.lambda, outcome.stopped_at) = (solution.lambda, stopped_at);
            outcome.residual = Some(solution.residual).filter(|residual| residual.is_finite());
            outcome.norm = Some(solution.norm);
            outcome.warn_if(!is_covered, Warning::NotMixed);
            outcome.warn_if(path.at_end, Warning::GridEdge);
            outcome.warn_if(!solution.converged, Warning::NotConverged);
            return Ok((outcome, student.0));
        }
    }

    fn student(&self, model: Model, repetition: usize) -> Student {
        let model = as_stored(model, self.settings.recipe.base);
        let measure = self.settings.measure(repetition, &model);
        (model, measure)
    }

    /// What every solver's outcome has.
    fn tested(
        &self,
        (model, measure): &Student,
        repetition: usize,
        samples: &Samples,
        mut curve: Vec<CurvePoint>,
    ) -> Checked<Outcome> {
        curve.retain(|point| point.training.is_finite() && point.validation.is_finite());
        let metrics = Metrics::of(measure, self, repetition)?;
        // A formula may fail on a set too small for its probes to have met.
        let error = metrics.nll.unwrap_or(metrics.kl);
        SettingError::require_finite("the energy at some test point", &[error])?;
        let is_doubtful = metrics.nll.is_some() && !measure.log_partition()?.trusted;
        let active = |network: &Network| network.weights().iter().filter(|&&w| w != 0.0).count();
        Ok(Outcome {
            repetition,
            noise: samples.recipe.noise,
            boundary_window: samples.recipe.boundary_window,
            neurons_used: model.neurons().map(active),
            metrics,
            warnings: Vec::from_iter(is_doubtful.then_some(Warning::KlUnreliable)),
            curve,
            ..Outcome::default()
        })
    }
}

/// A trained model as its record holds it: on the cube in terms of the spins, and rounded to the digits of
/// `f32`, which halves the record. The metrics are measured afterwards, so they are exactly this model's.
fn as_stored(mut model: Model, base: Base) -> Model {
    if let (Model::Network(network), Base::Cube) = (&model, base) {
        let mut on_spins = network.clone();
        (on_spins.parameters_mut().1).copy_from_slice(lifted_neurons(network).values());
        model = Model::Spins(OnSpins(on_spins));
    }
    let (weights, neurons) = match &mut model {
        Model::Network(network) | Model::Spins(OnSpins(network)) => network.parameters_mut(),
        Model::Walsh(series) => (&mut series.by_set[..], &mut [][..]),
        _ => return model,
    };
    for value in weights.iter_mut().chain(neurons) {
        let digits = format!("{:e}", *value as f32);
        *value = digits.parse().expect("a float reads back");
    }
    model
}
