//! The test metrics of §6, on points that neither training nor validation has seen.
//!
//! The KL divergence compares densities, and is the error that the theory bounds. The *Fisher
//! divergence* compares scores, and is what the local losses control (Lemma 6, Appendix A):
//!
//! > 𝔼_ν* |s_f(x) − s*(x)|².
//!
//! A model that gets each mode's shape right and its weight wrong has a large KL and a small Fisher
//! divergence.
//!
//! Both need a teacher. On a file of data, the NLL of its test rows takes their place.

use serde::{Deserialize, Serialize};

use super::dataset::Part;
use super::kl::TestKl;
use super::settings::{Draw, Protocol, Settings};
use super::tables::nan_as_empty;
use super::target::measure_of;
use crate::compute::{Stream, add_scaled, dot};
use crate::model::Model;
use crate::sec3_setting::engine::{Effort, mean};
use crate::sec3_setting::{Checked, GibbsMeasure, Network};
use crate::sec5_algorithms::Metric;

/// The draws behind the Fisher divergence. They measure it to a few percent.
const FISHER_SAMPLES: usize = 4000;

/// How good a trained model is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Metrics {
    /// KL(teacher ‖ model), both restricted to the same nodes: 100,000 uniform points, unless one is sharp.
    /// Without a teacher it is NaN, and null in the record.
    #[serde(with = "nan_as_empty")]
    pub kl: f64,
    /// What those points are worth to the more concentrated of the two measures.
    #[serde(with = "nan_as_empty")]
    pub kl_effective_points: f64,
    /// The KL's standard error. The first release's records lack it.
    pub kl_error: Option<f64>,
    /// KL(teacher ‖ τ) on the same points: the score of a model that has learnt nothing.
    pub kl_uniform: Option<f64>,
    /// The Fisher divergence from the teacher, on 4000 of its draws. Records before version 0.2 lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fisher: Option<f64>,
    /// On data, the NLL of the test rows: in nats against surface measure, or of their probabilities on the cube.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nll: Option<f64>,
    /// Under KSD training, the unbiased KSD on test samples, with σ = 1. It can be negative.
    pub ksd: Option<f64>,
    /// Under F1-SD training, the F1-SD on test samples, from below.
    pub f1sd: Option<f64>,
    /// Under any other method, its own discrepancy on test samples, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub discrepancy: Option<f64>,
    /// Whichever of the last three was measured, for the teacher on the same samples.
    pub teacher_reference: Option<f64>,
}

impl Metrics {
    /// Below this many effective points, the KL's relative error passes about 5%.
    const FEW_POINTS: f64 = 1000.0;

    /// Whether the KL may be more than 5% off: by two standard errors, or for want of points.
    pub fn kl_is_doubtful(&self) -> bool {
        let is_noisy = |error: f64| 2.0 * error > 0.05 * self.kl + 1e-9;
        let is_exact = self.kl_error == Some(0.0) && self.kl_effective_points > 0.0;
        !is_exact && self.kl_effective_points < Self::FEW_POINTS
            || self.kl_error.is_some_and(is_noisy)
    }

    /// One metric, if it was measured.
    pub fn get(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::Kl => Some(self.kl).filter(|kl| !kl.is_nan()),
            Metric::Nll => self.nll,
            Metric::Ksd => self.ksd,
            Metric::F1Sd => self.f1sd,
            Metric::Of(_) => self.discrepancy,
        }
    }

    /// Tests the measure of the model that a repetition trained.
    pub(super) fn of(student: &GibbsMeasure, cell: &Protocol, repetition: usize) -> Checked<Self> {
        let (settings, target, method) = (&cell.settings, &cell.target, &cell.method);
        let (model, base) = (student.energy(), settings.recipe.base);
        let stream = settings.stream(Draw::Repetition(repetition));
        let draw = |count, name| target.sample(Part::Test, count, &mut stream.child(name));
        let mut metrics = Self::default();
        (metrics.kl, metrics.kl_effective_points) = (f64::NAN, f64::NAN);
        if let Some(data) = target.data() {
            let constant = student.log_partition()?.value + base.log_size(settings.dimension);
            metrics.nll = Some(mean(&model.energies(data.part(Part::Test))) + constant);
        }
        if let Some(teacher) = target.measure() {
            let kl = TestKl::of(teacher, student, settings.test_stream(repetition))?;
            (metrics.kl, metrics.kl_effective_points) = (kl.value, kl.effective_points);
            (metrics.kl_error, metrics.kl_uniform) = (Some(kl.error), Some(kl.of_uniform));
            if base.is_sphere() {
                let draws = draw(FISHER_SAMPLES, "fisher")?;
                let mut gaps = model.scores(&draws).into_values();
                add_scaled(&mut gaps, -1.0, teacher.energy().scores(&draws).values());
                metrics.fisher =
                    Some(dot(&gaps, &gaps) / draws.len() as f64).filter(|x| x.is_finite());
            }
        }
        if let Some(discrepancy) = method.discrepancy() {
            let (count, recipe) = (settings.recipe.test_samples, method.defaults());
            let (sample, estimator) = (draw(count, "test")?, settings.estimator);
            let of = |energy| discrepancy(&sample, energy, &recipe, stream.child("test critic"));
            let Settings { numerics, seed, .. } = settings;
            let key = format!("{numerics} {seed} {estimator} {count} {repetition}");
            metrics.teacher_reference =
                (target.measure()).map(|teacher| target.reference(key, || of(teacher.energy())));
            *match estimator.own_metric() {
                Metric::Ksd => &mut metrics.ksd,
                Metric::F1Sd => &mut metrics.f1sd,
                _ => &mut metrics.discrepancy,
            } = Some(of(model));
        }
        Ok(metrics)
    }

    /// The test KL of the stored repetition that has these metrics, measured again.
    pub(crate) fn kl_again(
        &self,
        (settings, repetition): (&Settings, usize),
        teacher: &Network,
        model: &Model,
    ) -> Option<f64> {
        let stream = settings.test_stream(repetition);
        // The first release, whose records have no error, used the same points for every teacher.
        if self.kl_error.is_none() {
            return Some(TestKl::on_uniform_nodes(teacher, 1.0, model, stream).value);
        }
        let teacher = measure_of(teacher.clone(), settings.recipe.base);
        let student = settings.measure(repetition, model);
        Some(TestKl::of(&teacher, &student, stream).ok()?.value)
    }
}

impl Settings {
    /// The Gibbs measure of the model that a repetition trained.
    pub(super) fn measure(&self, repetition: usize, model: &Model) -> GibbsMeasure<'static> {
        let stream = self.test_stream(repetition).child("model");
        // An NLL carries the error of log Z whole. A KL only takes its nodes from this measure.
        let effort = (self.held_out.as_ref()).map_or(Effort::FAIR, |_| Effort::FULL);
        model.measure(stream).with_effort(effort)
    }

    fn test_stream(&self, repetition: usize) -> Stream {
        let stream = self.stream(Draw::Repetition(repetition));
        stream.child("test nodes")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kl_is_doubtful_on_under_a_thousand_points_or_with_two_errors_past_five_percent() {
        let doubts = |(points, error): (f64, f64)| {
            let json =
                serde_json::json!({"kl": 2.0, "kl_effective_points": points, "kl_error": error});
            serde_json::from_value::<Metrics>(json)
                .unwrap()
                .kl_is_doubtful()
        };
        assert_eq!(
            [(1001.0, 0.049), (999.0, 1e-6), (1e5, 0.051)].map(doubts),
            [false, true, true]
        );
    }
}
