//! The test metrics of §6, on points that neither training nor validation has seen.
//!
//! The KL divergence compares densities, and is the error that the theory bounds. The *Fisher
//! divergence* compares scores, and is what the local losses control (Lemma 6, Appendix A):
//!
//! > 𝔼_ν* |s_f(x) − s*(x)|².
//!
//! A model that gets each mode's shape right and its weight wrong has a large KL and a small Fisher
//! divergence.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::kl::TestKl;
use super::settings::{Draw, Settings};
use super::target::{Target, measure_of};
use crate::compute::{Stream, add_scaled, dot};
use crate::model::Model;
use crate::sec3_setting::engine::Effort;
use crate::sec3_setting::{GibbsMeasure, Network, SettingError};
use crate::sec5_algorithms::{Method, Metric};

/// The draws behind the Fisher divergence. They measure it to a few percent.
const FISHER_SAMPLES: usize = 4000;

/// How good a trained model is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Metrics {
    /// KL(teacher ‖ model), both restricted to the same nodes: 100,000 uniform points, unless one is sharp.
    pub kl: f64,
    /// What those points are worth to the more concentrated of the two measures.
    pub kl_effective_points: f64,
    /// The KL's standard error. The first release's records lack it.
    #[serde(default)]
    pub kl_error: Option<f64>,
    /// KL(teacher ‖ τ) on the same points: the score of a model that has learnt nothing.
    #[serde(default)]
    pub kl_uniform: Option<f64>,
    /// The Fisher divergence from the teacher, on 4000 of its draws. Records before version 0.2 lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fisher: Option<f64>,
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
        self.kl_effective_points < Self::FEW_POINTS
            || self
                .kl_error
                .is_some_and(|error| 2.0 * error > 0.05 * self.kl + 1e-9)
    }

    /// One metric, if it was measured.
    pub fn get(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::Kl => Some(self.kl),
            Metric::Ksd => self.ksd,
            Metric::F1Sd => self.f1sd,
            Metric::Of(_) => self.discrepancy,
        }
    }

    /// Tests the measure of the model that a repetition trained.
    pub(super) fn of(
        student: &GibbsMeasure,
        settings: &Settings,
        target: &Target,
        method: &dyn Method,
        repetition: usize,
    ) -> Result<Self, SettingError> {
        let (teacher, model) = (target.measure.energy(), student.energy());
        let stream = settings.stream(Draw::Repetition(repetition));
        let kl = TestKl::of(&target.measure, student, test_stream(settings, repetition))?;
        let draws = (target.measure).sample(FISHER_SAMPLES, &mut stream.child("fisher"))?;
        let mut gaps = model.scores(&draws).into_values();
        add_scaled(&mut gaps, -1.0, teacher.scores(&draws).values());
        let (mut own, mut teacher_reference) = (None, None);
        if let Some(discrepancy) = method.discrepancy() {
            let Settings {
                numerics,
                seed,
                estimator,
                ..
            } = settings;
            let (count, recipe) = (settings.recipe.test_samples, method.defaults());
            let sample = target.measure.sample(count, &mut stream.child("test"))?;
            let of = |energy| discrepancy(&sample, energy, &recipe, stream.child("test critic"));
            let key = format!("{numerics} {seed} {estimator} {count} {repetition}");
            let reference = target.reference(key, || of(teacher));
            (own, teacher_reference) = (Some(of(model)), Some(reference));
        }
        let metric = settings.estimator.own_metric();
        Ok(Self {
            kl: kl.value,
            kl_effective_points: kl.effective_points,
            kl_error: Some(kl.error),
            kl_uniform: Some(kl.of_uniform),
            fisher: Some(dot(&gaps, &gaps) / draws.len() as f64).filter(|mean| mean.is_finite()),
            ksd: own.filter(|_| metric == Metric::Ksd),
            f1sd: own.filter(|_| metric == Metric::F1Sd),
            discrepancy: own.filter(|_| matches!(metric, Metric::Of(_))),
            teacher_reference,
        })
    }
}

/// The Gibbs measure of the model that a repetition trained.
pub(super) fn measure_of_model(
    settings: &Settings,
    repetition: usize,
    model: &Model,
) -> GibbsMeasure<'static> {
    let stream = test_stream(settings, repetition).child("model");
    model.measure(stream).with_effort(Effort::FAIR)
}

/// The test KL of a stored repetition with these `metrics`.
pub(crate) fn measure_kl_again(
    (settings, repetition, metrics): (&Settings, usize, &Metrics),
    teacher: &Network,
    model: &Model,
) -> Option<f64> {
    let stream = test_stream(settings, repetition);
    // The first release, whose records have no error, used the same points for every teacher.
    if metrics.kl_error.is_none() {
        return Some(TestKl::on_uniform_nodes(teacher, 1.0, model, stream).value);
    }
    let teacher = measure_of(Arc::new(teacher.clone()), Some(teacher));
    let kl = TestKl::of(
        &teacher,
        &measure_of_model(settings, repetition, model),
        stream,
    );
    kl.ok().map(|kl| kl.value)
}

fn test_stream(settings: &Settings, repetition: usize) -> Stream {
    let stream = settings.stream(Draw::Repetition(repetition));
    stream.child("test nodes")
}
