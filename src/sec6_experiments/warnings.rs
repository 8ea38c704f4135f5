//! Reasons to distrust a run, and what to do about each.

use crate::compute::{Stream, add_scaled, dot};
use crate::sec3_setting::{Checked, GibbsMeasure};
use crate::sec5_algorithms::cnce::logistic;
use crate::sec5_algorithms::penalised::lbfgs::Lbfgs;

spelled! {
    /// A reason to think that a run shows something other than its estimator's error.
    Warning {
        /// The start was kept, because training diverged or only made it worse.
        Untrained = "untrained",
        /// The chosen step or λ is at an end of its grid, and clearly better than its neighbour.
        GridEdge = "grid-edge",
        /// The validation loss was still falling at the end, or falls when the run is given more steps.
        StillImproving = "still-improving",
        /// A solver stopped short of its tolerance, or descent in F1 stuck far above the teacher's loss.
        NotConverged = "not-converged",
        /// No student of this kind, however wide, can approximate the target.
        Misspecified = "misspecified",
        /// The test KL may be more than 5% off, or the NLL more than 0.01.
        KlUnreliable = "kl-unreliable",
        /// The model's draws or nodes in training did not cover its mass.
        NotMixed = "not-mixed",
    }
}

impl Warning {
    /// What happened, and the way out.
    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Untrained => {
                "the start was kept, because training diverged or only made it worse; try smaller `step_sizes`, unless the data are too few to learn from"
            }
            Self::GridEdge => {
                "the best step or λ is at an end of its grid, so a better one may lie beyond; widen `step_sizes` or `lambdas` on that side, or under MLE and CNCE set `solver = \"converged\"`"
            }
            Self::StillImproving => {
                "descent ended while there was still loss to gain; raise `steps`, `step_sizes`, `batch_size` or `chain_samples`, lower `step_decay`, or under MLE and CNCE set `solver = \"converged\"`"
            }
            Self::NotConverged => {
                "the solver stopped short of its tolerance, or descent stuck, so the model may not be the minimiser; see the record's `residual` and `curve`, and try more `neurons` or a milder teacher"
            }
            Self::Misspecified => {
                "the teacher has an odd part that is not linear, which no student without biases can approximate; under MLE and CNCE, set `biases = true`"
            }
            Self::KlUnreliable => {
                "the test KL may be more than 5% off, or an NLL more than 0.01, since too few effective points fall where the teacher or the model has its mass; use a milder teacher"
            }
            Self::NotMixed => {
                "the model's draws in training did not cover its mass, so the likelihood that was minimised is not the true one; leave `sampler` out, or if it is, use more points or a milder teacher"
            }
        }
    }
}

/// A least KL below this is no obstacle at any size that can be run.
const NEGLIGIBLE_KL: f64 = 1e-4;

/// Whether every network without biases is at a KL from `teacher` that matters.
///
/// Such a network is any even function plus a linear one, a·x. Its even part can give each pair
/// {x, −x} the teacher's mass, and a·x alone decides how a pair shares it. So the least KL is that
/// of a logistic regression on the teacher's own log-odds, f(−x) − f(x).
pub(super) fn needs_biases(measure: &GibbsMeasure) -> Checked<bool> {
    let teacher = measure.energy();
    let dimension = teacher.dimension();
    let count = 2000 + 4 * dimension;
    let points = measure.sample(count, &mut Stream::new(0).child("odd part"))?;
    let mut opposite = points.clone().into_matrix();
    opposite.scale(-1.0);
    let energies = std::iter::zip(teacher.energies(&opposite), teacher.energies(&points));
    let log_odds = Vec::from_iter(energies.map(|(there, here)| (there - here).min(500.0)));
    let mean_kl = |a: &[f64], gradient: &mut [f64]| {
        gradient.fill(0.0);
        let kls = points.rows().zip(&log_odds).map(|(x, &truth)| {
            let guess = dot(a, x);
            let [(loss, chance), (true_loss, true_chance)] = [guess, truth].map(logistic);
            add_scaled(gradient, (chance - true_chance) / count as f64, x);
            loss - true_loss - true_chance * (guess - truth)
        });
        kls.sum::<f64>() / count as f64
    };
    let solver = Lbfgs::until(1e-3 * NEGLIGIBLE_KL, 10);
    let scales = vec![4.0 * dimension as f64; dimension];
    let least = solver.minimise(&mut vec![0.0; dimension], &scales, mean_kl);
    Ok(least.value > NEGLIGIBLE_KL)
}
