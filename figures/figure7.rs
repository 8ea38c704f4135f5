//! Figure 7 (Appendix C): the Stein estimators on the lighter teacher of Figure 2.

use super::sweeps::SweepFigure;
use crate::sec5_algorithms::{Estimator, Metric};

pub(super) const FIGURE: SweepFigure = SweepFigure {
    number: 7,
    subject: "Stein training on two neurons of weight −2.5",
    panels: &[
        ("two_-2.5", Estimator::Ksd, Metric::Kl),
        ("two_-2.5", Estimator::F1Sd, Metric::Kl),
        ("two_-2.5", Estimator::Ksd, Metric::Ksd),
        ("two_-2.5", Estimator::F1Sd, Metric::F1Sd),
    ],
};
