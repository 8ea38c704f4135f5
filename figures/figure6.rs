//! Figure 6 (Appendix C): the Stein estimators on the heavier teacher of Figure 1.

use super::sweeps::SweepFigure;
use crate::sec5_algorithms::{Estimator, Metric};

pub(super) const FIGURE: SweepFigure = SweepFigure {
    number: 6,
    subject: "Stein training on one neuron of weight 10",
    panels: &[
        ("one_10", Estimator::Ksd, Metric::Kl),
        ("one_10", Estimator::F1Sd, Metric::Kl),
        ("one_10", Estimator::Ksd, Metric::Ksd),
        ("one_10", Estimator::F1Sd, Metric::F1Sd),
    ],
};
