//! The three test metrics of §6, on points that neither training nor validation has seen.

use std::collections::HashMap;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::cell::Draw;
use super::{Estimator, Metric, Settings};
use crate::sec3_setting::{
    DiscreteGibbs, Energy, KsdEstimator, Points, Rbf, RejectionSampler, Search, SettingError, f1_sd,
};

/// The test KL restricts both measures to this many blocks of this many uniform points.
const KL_BLOCKS: usize = 50;
const KL_BLOCK: usize = 2000;

/// How good a trained model is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Metrics {
    /// KL(teacher ‖ model), both restricted to 100,000 uniform points.
    pub kl: f64,
    /// What those points are worth to the more concentrated of the two measures.
    pub kl_effective_points: f64,
    /// Under KSD training, the unbiased KSD on test samples, with σ = 1. It can be negative.
    pub ksd: Option<f64>,
    /// Under F1-SD training, the F1-SD on test samples, from below.
    pub f1sd: Option<f64>,
    /// Whichever of the last two was measured, for the teacher on the same samples.
    pub teacher_reference: Option<f64>,
}

impl Metrics {
    /// Below this many effective points, the KL's relative error passes about 5%.
    pub(crate) const FEW_POINTS: f64 = 1000.0;

    /// Whether the KL rests on too few effective points to be trusted.
    pub fn kl_is_doubtful(&self) -> bool {
        self.kl_effective_points < Self::FEW_POINTS
    }

    /// One metric, if it was measured.
    pub fn get(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::Kl => Some(self.kl),
            Metric::Ksd => self.ksd,
            Metric::F1Sd => self.f1sd,
        }
    }
}

/// Measures models. It remembers the teacher's own discrepancy, which a repetition shares across
/// spaces and sample sizes.
#[derive(Default)]
pub(super) struct Examiner {
    references: Mutex<HashMap<String, f64>>,
}

impl Examiner {
    pub fn measure(
        &self,
        settings: &Settings,
        repetition: usize,
        teacher: &dyn Energy,
        model: &dyn Energy,
    ) -> Result<Metrics, SettingError> {
        let (kl, kl_effective_points) = test_kl(settings, repetition, teacher, model);
        let mut metrics = Metrics {
            kl,
            kl_effective_points,
            ksd: None,
            f1sd: None,
            teacher_reference: None,
        };
        if settings.estimator == Estimator::Mle {
            return Ok(metrics);
        }
        let stream = settings.stream(Draw::Repetition(repetition));
        let count = settings.recipe.test_samples;
        let sample = RejectionSampler::new(teacher)?.sample(count, &mut stream.child("test"))?;
        let by_ksd = settings.estimator == Estimator::Ksd;
        let discrepancy = |energy| match by_ksd {
            true => Rbf::default().ksd(&sample, energy, KsdEstimator::Unbiased),
            false => f1_sd(
                &sample,
                energy,
                Search::default(),
                &mut stream.child("test critic"),
            )
            .discrepancy(),
        };
        *if by_ksd {
            &mut metrics.ksd
        } else {
            &mut metrics.f1sd
        } = Some(discrepancy(model));

        let key = format!(
            "{} {} {} {count} {repetition}",
            settings.seed, settings.teacher, settings.estimator
        );
        let references = || self.references.lock().expect("no run panics");
        let known = references().get(&key).copied();
        let reference = known.unwrap_or_else(|| discrepancy(teacher));
        references().insert(key, reference);
        metrics.teacher_reference = Some(reference);
        Ok(metrics)
    }
}

/// The test KL of a repetition, and its effective points.
pub(super) fn test_kl(
    settings: &Settings,
    repetition: usize,
    teacher: &dyn Energy,
    model: &dyn Energy,
) -> (f64, f64) {
    let mut stream = settings
        .stream(Draw::Repetition(repetition))
        .child("test nodes");
    let mut log_masses = [Vec::new(), Vec::new()];
    // In blocks, so that memory does not grow with D.
    for _ in 0..KL_BLOCKS {
        let nodes = Points::uniform(KL_BLOCK, settings.dimension, &mut stream);
        for (masses, energy) in log_masses.iter_mut().zip([teacher, model]) {
            masses.extend(energy.energies(&nodes).iter().map(|f| -f));
        }
    }
    let [teacher, model] = log_masses.map(DiscreteGibbs::from_log_masses);
    (
        teacher.kl(&model),
        teacher.effective_points().min(model.effective_points()),
    )
}
