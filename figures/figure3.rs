//! Figure 3: four neurons, two of each sign.

use super::sweeps::SweepFigure;
use crate::sec5_algorithms::{Estimator, Metric};

pub(super) const FIGURE: SweepFigure = SweepFigure {
    number: 3,
    subject: "a teacher with four neurons",
    panels: &[
        ("four_7.5", Estimator::Mle, Metric::Kl),
        ("four_7.5", Estimator::Ksd, Metric::Kl),
        ("four_7.5", Estimator::F1Sd, Metric::Kl),
        ("four_7.5", Estimator::Ksd, Metric::Ksd),
        ("four_7.5", Estimator::F1Sd, Metric::F1Sd),
    ],
};
