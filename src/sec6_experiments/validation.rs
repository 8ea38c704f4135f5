//! Validation: the samples that choose among checkpoints, grid points or values of λ.
//!
//! N samples measure a difference δ in KL to about √(2δ/N), and the differences that matter fall
//! like 1/n. So 2000 samples, which follow a run well enough, cannot pick its best model once n is
//! large. They only name ten *finalists*. A sample that grows with n then judges these, in three
//! rounds, and the worse ones drop out after each.

use std::borrow::Cow;

use super::dataset::Part;
use super::nodes::TemperedNodes;
use super::target::Target;
use crate::compute::Stream;
use crate::sec3_setting::{Checked, DiscreteGibbs, Energy, GibbsMeasure, Points, Quadrature};
use crate::sec5_algorithms::penalised::uniform_nodes;
use crate::sec5_algorithms::{Discrepancy, Method, Recipe, Sampler, Selection, Solver};

/// Uniform nodes for each validation sample, so that log Z adds little to the sample's own noise.
const NODES_PER_SAMPLE: usize = 5;
/// The rounds of the final: how many models enter each, and its share of the samples.
const ROUNDS: [(usize, f64); 3] = [(FINALISTS, 0.2), (4, 0.3), (2, 0.5)];
pub(super) const FINALISTS: usize = 10;
/// A difference below this share of the error is slight.
const SLIGHT: f64 = 0.1;
/// Training points enough to show a training loss in a curve.
const SHOWN: usize = 2000;

/// Random numbers that a large validation sample may take: a few seconds' worth.
const MOST_DRAWS: f64 = 3e8;

/// `wanted` samples, or fewer from a teacher that is slow to sample.
pub(super) fn affordable(wanted: usize, target: &Target) -> Checked<usize> {
    let most = MOST_DRAWS / target.draw_cost()?;
    Ok(wanted.min(most.max(SHOWN as f64) as usize))
}

/// The validation samples of one draw.
pub(super) struct Validation<'a> {
    recipe: Recipe,
    pub teacher: Option<&'a dyn Energy>,
    stream: Stream,
    sample: Points,
    rule: Rule,
    /// The sample and the rule of each round of the final, if there is one.
    rounds: Vec<(Points, Rule)>,
}

/// What a model's loss on a sample is.
enum Rule {
    /// The cross-entropy, with log Z over these nodes.
    Likelihood(Cow<'static, Quadrature>),
    /// The method's own loss, which needs no Z.
    Own(Discrepancy),
}

impl<'a> Validation<'a> {
    /// Tempered nodes also cover the `missed` models.
    pub fn draw(
        recipe: &Recipe,
        method: &dyn Method,
        target: &'a Target,
        missed: &[GibbsMeasure],
        stream: &Stream,
    ) -> Checked<Self> {
        let (dimension, is_solved) = (target.dimension(), recipe.solver == Solver::Converged);
        let count = match is_solved {
            true => affordable(recipe.validation_samples, target)?,
            false => recipe.validation_samples,
        };
        let own = (method.held_out_loss()).filter(|_| recipe.selection == Selection::TrainingLoss);
        let mut node_stream = stream.child("validation nodes");
        let is_cold = target.is_cold(recipe.solver)? || recipe.sampler == Some(Sampler::Tempered);
        // A sample of their own places the nodes, since the validation sample may be tiny.
        let shown = || target.sample(Part::Training, SHOWN, &mut stream.child("shape"));
        let shape = (is_cold && own.is_none()).then(shown).transpose()?;
        let tempered = shape.map(|points| TemperedNodes::new(&points, missed, &node_stream));
        let rule = |nodes, stream: &mut Stream| -> Checked<Rule> {
            Ok(Rule::Likelihood(match (own, &tempered) {
                (Some(loss), _) => return Ok(Rule::Own(loss)),
                _ if let Some(cube) = recipe.cube(dimension) => Cow::Borrowed(cube.quadrature()),
                (_, Some(tempered)) => Cow::Owned(tempered.draw(nodes, stream)?),
                _ if is_solved => Cow::Owned(uniform_nodes(nodes, dimension, stream)),
                _ => Cow::Owned(Quadrature::uniform(nodes, dimension, stream)),
            }))
        };
        let nodes = match is_solved {
            true if is_cold => (2 * count).max(20_000),
            true => count.max(10_000),
            // Naming the finalists takes less precision than choosing among them.
            false if recipe.final_samples > 0 => 2 * count.max(SHOWN),
            false => (NODES_PER_SAMPLE * count).max(10_000),
        };
        let (mut rounds, size) = (Vec::new(), affordable(recipe.final_samples, target)?);
        for (round, (_, share)) in ROUNDS.iter().enumerate().filter(|_| size > 0) {
            let count = ((share * size as f64).ceil() as usize).max(2);
            let mut stream = stream.child("final").child(round);
            let rule = rule(3 * count / 2, &mut stream)?;
            rounds.push((target.sample(Part::Validation, count, &mut stream)?, rule));
        }
        Ok(Self {
            recipe: recipe.clone(),
            teacher: target.measure().map(GibbsMeasure::energy),
            stream: stream.child("judge"),
            sample: target.sample(Part::Validation, count, &mut stream.child("validation"))?,
            rule: rule(nodes, &mut node_stream)?,
            rounds,
        })
    }

    /// The nodes behind log Z, if the rule needs it.
    pub fn nodes(&self) -> Option<&Quadrature> {
        match &self.rule {
            Rule::Likelihood(nodes) => Some(nodes),
            Rule::Own(_) => None,
        }
    }

    /// A model's loss on any sample, under `rule`.
    fn judge<'b>(&'b self, rule: &'b Rule, model: &'b dyn Energy) -> impl Fn(&Points) -> f64 + 'b {
        let log_z = match rule {
            Rule::Likelihood(nodes) => nodes.log_partition(model),
            Rule::Own(_) => 0.0,
        };
        move |points| match rule {
            Rule::Own(loss) => loss(points, model, &self.recipe, self.stream.clone()),
            _ => model.energies(points).iter().sum::<f64>() / points.len() as f64 + log_z,
        }
    }

    /// The loss on the first of the training points, or NaN if they are not given, and then the loss
    /// on the validation sample.
    pub fn losses(&self, model: &dyn Energy, training: Option<&Points>) -> (f64, f64) {
        let loss = self.judge(&self.rule, model);
        let first = training.map(|points| points.select(0..points.len().min(SHOWN)));
        let validation = match (self.recipe.selection, self.nodes().zip(self.teacher)) {
            // The cross-entropy with the teacher itself in place of a sample.
            (Selection::TeacherKl, Some((nodes, teacher))) => {
                let base = DiscreteGibbs::from_log_masses(nodes.log_weights().into());
                let teacher = nodes.gibbs(teacher);
                teacher.kl(&nodes.gibbs(model)) - teacher.kl(&base)
            }
            _ => loss(&self.sample),
        };
        (first.as_ref().map_or(f64::NAN, loss), validation)
    }

    /// The least falls in the loss that deserve a warning: between two checkpoints of one run, and
    /// between two grid points. Each must be more than noise, and not slight beside the loss that is
    /// left above the teacher's.
    ///
    /// The kept model's test KL is `kl`, and its loss has fallen from `start` to `end`.
    pub fn clear_falls(&self, kl: f64, start: f64, end: f64) -> (f64, f64) {
        if let Rule::Own(_) = self.rule {
            // A KL that the samples could not tell from 0 leaves nothing to warn of.
            if kl < 2.0 / self.sample.len() as f64 {
                return (f64::INFINITY, f64::INFINITY);
            }
            // The noise of this loss is not known, so a hundredth of the whole fall stands for it.
            let left = (self.teacher).map_or(0.0, |teacher| end - self.losses(teacher, None).1);
            let clear = SLIGHT * left.max(SLIGHT * (start - end));
            return (clear, clear);
        }
        let in_final: usize = self.rounds.iter().map(|(sample, _)| sample.len()).sum();
        let samples = match self.recipe.selection {
            Selection::TeacherKl => f64::INFINITY,
            _ => in_final.max(self.sample.len()) as f64,
        };
        // Two standard errors within a run, whose noise is mostly shared, and three between runs.
        let (within, between) = (8.0 / self.sample.len() as f64, 18.0 / samples);
        (within.max(SLIGHT * kl), between.max(SLIGHT * kl))
    }

    /// The place of the best of some models, and its loss on all the samples of the final. It is
    /// `None` if there is no final, or no model.
    pub fn final_among(&self, models: &[impl Energy]) -> Option<(usize, f64)> {
        let mut standing: Vec<(usize, f64)> = (0..models.len()).map(|place| (place, 0.0)).collect();
        for ((sample, rule), (entrants, share)) in self.rounds.iter().zip(ROUNDS) {
            standing.truncate(entrants);
            for (place, loss) in &mut standing {
                // NaN counts as the worst.
                *loss += share * self.judge(rule, &models[*place])(sample).min(f64::INFINITY);
            }
            standing.sort_by(|a, b| a.1.total_cmp(&b.1));
        }
        self.rounds.first().and(standing.first().copied())
    }
}

#[cfg(test)]
mod tests {
    use crate::sec6_experiments::tests::{cell, samples};
    use crate::tests::{Plain, Zonal, near};

    #[test]
    fn a_fall_is_clear_if_it_passes_both_the_noise_and_a_tenth_of_what_is_left() {
        let falls = |keys, kl| samples(&cell(keys)).validation.clear_falls(kl, 0.0, 0.0);
        assert_eq!(
            falls("steps = 9; validation_samples = 100", 0.0),
            (0.08, 0.18)
        );
        assert_eq!(
            falls("steps = 9; validation_samples = 100", 5.0),
            (0.5, 0.5)
        );
        assert_eq!(
            falls(
                "steps = 9; validation_samples = 100; final_samples = 1800",
                0.0
            ),
            (0.08, 0.01)
        );
        assert_eq!(
            falls(
                "steps = 9; validation_samples = 100; selection = 'teacher-kl'",
                0.0
            ),
            (0.08, 0.0)
        );
        let stein = cell("estimators = ['ksd']; validation_samples = 100");
        let validation = samples(&stein).validation;
        let floor = validation
            .losses(stein.target.measure().unwrap().energy(), None)
            .1;
        near(
            validation.clear_falls(0.021, floor + 4.0, floor + 3.0).0,
            0.3,
            1e-9,
        );
        near(
            validation.clear_falls(0.021, floor + 4.0, floor).1,
            0.04,
            1e-9,
        );
        assert_eq!(validation.clear_falls(0.019, 4.0, 3.0).0, f64::INFINITY);
    }

    #[test]
    fn selection_by_the_teachers_kl_judges_by_the_exact_cross_entropy() {
        let cell = cell("steps = 9; selection = 'teacher-kl'");
        let law = Zonal::new(3, |t| -3.0 * t.max(0.0));
        let validation = samples(&cell).validation;
        near(validation.losses(&Plain(3, |_| 7.0), None).1, 0.0, 1e-12);
        let own = validation
            .losses(cell.target.network.as_ref().unwrap(), None)
            .1;
        near(own, -law.mean(|t| law.log_density(t)), 0.03);
    }

    #[test]
    fn the_final_picks_the_teacher_and_gives_its_cross_entropy() {
        let (cell, law) = (cell("steps = 9"), Zonal::new(3, |t| -3.0 * t.max(0.0)));
        let teacher = cell.target.network.as_ref().unwrap();
        let models = [0.2, f64::NAN, 2.0, 1.4, 1.0, 0.6].map(|scale| {
            let mut model = teacher.clone();
            model.parameters_mut().0[0] *= scale;
            model
        });
        let (best, loss) = samples(&cell).validation.final_among(&models).unwrap();
        assert_eq!(best, 4);
        near(loss, -law.mean(|t| law.log_density(t)), 0.08);
    }
}
