//! Figure 1: one neuron of positive weight, which empties half of the sphere.
//!
//! The bottom left panel raises its weight from 2 to 10.

use super::sweeps::SweepFigure;
use crate::sec5_algorithms::{Estimator, Metric};

pub(super) const FIGURE: SweepFigure = SweepFigure {
    number: 1,
    subject: "a teacher with one positive neuron",
    panels: &[
        ("one_2", Estimator::Mle, Metric::Kl),
        ("one_2", Estimator::Ksd, Metric::Kl),
        ("one_2", Estimator::F1Sd, Metric::Kl),
        ("one_10", Estimator::Mle, Metric::Kl),
        ("one_2", Estimator::Ksd, Metric::Ksd),
        ("one_2", Estimator::F1Sd, Metric::F1Sd),
    ],
};
