//! Figure 2: two neurons of negative weight, which make two modes.
//!
//! The bottom left panel halves their weights.

use super::sweeps::SweepFigure;
use crate::sec5_algorithms::{Estimator, Metric};

pub(super) const FIGURE: SweepFigure = SweepFigure {
    number: 2,
    subject: "a teacher with two negative neurons",
    panels: &[
        ("two_-5", Estimator::Mle, Metric::Kl),
        ("two_-5", Estimator::Ksd, Metric::Kl),
        ("two_-5", Estimator::F1Sd, Metric::Kl),
        ("two_-2.5", Estimator::Mle, Metric::Kl),
        ("two_-5", Estimator::Ksd, Metric::Ksd),
        ("two_-5", Estimator::F1Sd, Metric::F1Sd),
    ],
};
