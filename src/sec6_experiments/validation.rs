//! Validation: the samples that choose among checkpoints, grid points or values of λ.
//!
//! N samples measure a difference δ in KL to about √(2δ/N), and the differences that matter fall
//! like 1/n. So 2000 samples, which follow a run well enough, cannot pick its best model once n is
//! large. They only name the *finalists*, which a sample that grows with n then judges.

use super::nodes::TemperedNodes;
use super::settings::Settings;
use super::target::Target;
use crate::compute::Stream;
use crate::sec3_setting::{DiscreteGibbs, Energy, GibbsMeasure, Points, Quadrature, SettingError};
use crate::sec5_algorithms::penalised::uniform_nodes;
use crate::sec5_algorithms::{Discrepancy, Method, Sampler, Selection, Solver};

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
fn affordable(wanted: usize, target: &Target) -> Result<usize, SettingError> {
    let most = MOST_DRAWS / target.draw_cost()?;
    Ok(wanted.min(most.max(SHOWN as f64) as usize))
}

/// The validation samples of one draw.
pub(super) struct Validation<'a> {
    settings: &'a Settings,
    stream: Stream,
    sample: Points,
    pub nodes: Quadrature,
    rule: Rule,
    /// The samples and nodes of each round of the final, if there is one.
    rounds: Vec<(Points, Quadrature)>,
}

enum Rule {
    Likelihood,
    Discrepancy(Discrepancy),
    /// The teacher on the nodes, and its own cross-entropy there.
    Teacher(DiscreteGibbs, f64),
}

impl<'a> Validation<'a> {
    pub fn draw(
        settings: &'a Settings,
        method: &dyn Method,
        target: &Target,
        missed: &[GibbsMeasure],
        stream: &Stream,
    ) -> Result<Self, SettingError> {
        let (recipe, dimension) = (&settings.recipe, settings.dimension);
        let count = match recipe.solver {
            Solver::Converged => affordable(recipe.validation_samples, target)?,
            _ => recipe.validation_samples,
        };
        let sample = target
            .measure
            .sample(count, &mut stream.child("validation"))?;
        let mut node_stream = stream.child("validation nodes");
        let is_tempered =
            target.is_cold(recipe.solver)? || recipe.sampler == Some(Sampler::Tempered);
        // A sample of their own places the nodes, since the validation sample may be tiny.
        let shown = || target.measure.sample(SHOWN, &mut stream.child("shape"));
        let shape = is_tempered.then(shown).transpose()?;
        let tempered = shape.map(|points| TemperedNodes::new(&points, missed, &node_stream));
        let nodes_from = |count, stream: &mut Stream| match &tempered {
            Some(tempered) => tempered.draw(count, stream),
            None if recipe.solver == Solver::Converged => {
                Ok(uniform_nodes(count, dimension, stream))
            }
            None => Ok(Quadrature::uniform(count, dimension, stream)),
        };
        let node_count = match recipe.solver {
            Solver::Converged if is_tempered => (2 * sample.len()).max(20_000),
            Solver::Converged => sample.len().max(10_000),
            // Naming the finalists takes less precision than choosing among them.
            _ if recipe.final_samples > 0 => 2 * sample.len().max(SHOWN),
            _ => (NODES_PER_SAMPLE * sample.len()).max(10_000),
        };
        let nodes = nodes_from(node_count, &mut node_stream)?;
        let rule = match (recipe.selection, method.discrepancy()) {
            (Selection::TrainingLoss, Some(discrepancy)) => Rule::Discrepancy(discrepancy),
            (Selection::TeacherKl, _) => {
                let on_nodes = nodes.gibbs(target.measure.energy());
                let entropy =
                    -on_nodes.kl(&DiscreteGibbs::from_log_masses(nodes.log_weights().into()));
                Rule::Teacher(on_nodes, entropy)
            }
            _ => Rule::Likelihood,
        };
        let (mut rounds, size) = (Vec::new(), affordable(recipe.final_samples, target)?);
        for (round, (_, share)) in ROUNDS.iter().enumerate().filter(|_| size > 0) {
            let count = (share * size as f64).ceil() as usize;
            let mut stream = stream.child("final").child(round);
            let nodes = nodes_from(3 * count / 2, &mut stream)?;
            rounds.push((target.measure.sample(count, &mut stream)?, nodes));
        }
        Ok(Self {
            settings,
            stream: stream.child("judge"),
            sample,
            nodes,
            rule,
            rounds,
        })
    }

    /// The loss by the recipe's rule: on the first of the training points, if they are given, and
    /// on the validation sample.
    pub fn losses(&self, model: &dyn Energy, training: Option<&Points>) -> (f64, f64) {
        let training = training.map(|points| points.select(0..points.len().min(SHOWN)));
        let on_training = |loss: &dyn Fn(&Points) -> f64| training.as_ref().map_or(f64::NAN, loss);
        if let Rule::Discrepancy(discrepancy) = self.rule {
            let on = |points: &Points| {
                discrepancy(points, model, &self.settings.recipe, self.stream.clone())
            };
            return (on_training(&on), on(&self.sample));
        }
        let gibbs = self.nodes.gibbs(model);
        let on = |points: &Points| {
            model.energies(points).iter().sum::<f64>() / points.len() as f64 + gibbs.log_partition()
        };
        match &self.rule {
            Rule::Teacher(teacher, entropy) => (on_training(&on), entropy + teacher.kl(&gibbs)),
            _ => (on_training(&on), on(&self.sample)),
        }
    }

    /// The least difference between two models' losses that is neither noise nor slight, beside a
    /// model whose KL is `kl` and whose loss has fallen by `gain`.
    pub fn clear_difference(&self, kl: f64, gain: f64) -> f64 {
        let in_final: usize = self.rounds.iter().map(|(sample, _)| sample.len()).sum();
        match self.rule {
            // Three standard errors: δ > 3√(2δ/N).
            Rule::Likelihood => (SLIGHT * kl).max(18.0 / in_final.max(self.sample.len()) as f64),
            Rule::Teacher(..) => SLIGHT * kl,
            Rule::Discrepancy(_) => SLIGHT * gain,
        }
    }

    /// The same for two checkpoints near the end of one run, whose noise is mostly shared.
    pub fn clear_fall(&self, kl: f64, gain: f64) -> f64 {
        match self.rule {
            Rule::Discrepancy(_) => SLIGHT * gain,
            _ => (SLIGHT * kl).max(8.0 / self.sample.len() as f64),
        }
    }

    /// The place of the best of some models, and its cross-entropy on all the samples of the final.
    /// The worse ones drop out after each round. `None` if there is no final, or no model.
    pub fn final_among(&self, models: &[impl Energy]) -> Option<(usize, f64)> {
        let mut standing: Vec<(usize, f64)> = (0..models.len()).map(|place| (place, 0.0)).collect();
        for ((sample, nodes), (entrants, share)) in self.rounds.iter().zip(ROUNDS) {
            standing.truncate(entrants);
            for (place, loss) in &mut standing {
                // NaN counts as the worst.
                *loss += share
                    * nodes
                        .cross_entropy(sample, &models[*place])
                        .min(f64::INFINITY);
            }
            standing.sort_by(|a, b| a.1.total_cmp(&b.1));
        }
        standing
            .first()
            .copied()
            .filter(|_| !self.rounds.is_empty())
    }
}
