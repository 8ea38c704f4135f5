//! # Equations (5) and (6): two estimators of the KSD
//!
//! **Claim.** The mean over all pairs, (5), is convex in the energy but biased. The mean over
//! distinct pairs, (6), is unbiased but not convex.
//!
//! **Verdict.** Holds, with the trace term put back: it does not depend on the energy. The bias of
//! (5) is (𝔼u(x, x) − KSD)/n.
//!
//! **Oracle.** The score-difference form of the KSD, u(x, x) = |s|² + d² + d/σ², and a sample of
//! two points worked by hand.
//!
//! **Control.** Each property fails for the other estimator.

use shallow_ebm::Points;
use shallow_ebm::sec3_setting::KsdEstimator::{self, Biased, Unbiased};
use shallow_ebm::sec3_setting::Rbf;

use crate::support::*;

#[test]
fn only_6_is_unbiased() {
    const SAMPLES: usize = 10;
    let (target, model) = (RampProblem::target(), CircleEnergy::wave(2.0, 1.0));
    let ksd = target.ksd(&model, 1.0);
    let diagonal = target.mean(|t| model.slope(t).powi(2) + 2.0, &[]);
    let mut random = Random::new("bias");
    let samples: Vec<Points> = (0..4000)
        .map(|_| RampProblem::sample(SAMPLES, &mut random).1)
        .collect();
    let [biased, unbiased] = [Biased, Unbiased].map(|estimator| {
        let estimate = |sample| Rbf::default().ksd(sample, &model.to_library(), estimator);
        Estimate::mean_of(&samples.iter().map(estimate).collect::<Vec<_>>())
    });
    consistent_with("the mean of (6) against the KSD", unbiased, ksd).holds();
    consistent_with("the mean of (5) against the KSD", biased, ksd).is_rejected();
    consistent_with(
        "the mean of (5) against the KSD plus its bias",
        biased,
        ksd + (diagonal - ksd) / SAMPLES as f64,
    )
    .holds();
}

type Chord = (
    Dimension<2, 8>,
    AnyNetwork,
    AnyNetwork,
    Between<0, 1>,
    Several<Point, 2, 5>,
);

fn under_its_chord(estimator: KsdEstimator, (dimension, f, g, alpha, sample): Chord) -> Comparison {
    let (f, g) = (f.with_biases(dimension.0), g.with_biases(dimension.0));
    let sample = points_of(
        &sample
            .0
            .iter()
            .map(|x| x.in_dimension(dimension.0))
            .collect::<Vec<_>>(),
    );
    let loss =
        |alpha| Rbf::default().ksd(&sample, &f.mixed_with(&g, alpha).to_library(), estimator);
    let chord = loss(0.0) + alpha.0 * (loss(1.0) - loss(0.0));
    at_most(
        &format!("the {estimator:?} estimate against its chord"),
        loss(alpha.0),
        chord,
    )
}

#[test]
fn only_5_is_convex() {
    for_all(300, |chord| under_its_chord(Biased, chord));
    fails_for_some(300, |chord| under_its_chord(Unbiased, chord));
}

#[test]
fn on_two_points_6_is_concave_in_a_weight() {
    let sample = Points::on_circle([-0.5, 0.5]);
    // The two scores are w·sin ½ times opposite tangents, which meet at the angle 1.
    let (own, crossed) = (
        0.5f64.sin().powi(2),
        -(1f64.cos()) * (1f64.cos() - 1.0).exp(),
    );
    for (estimator, exact) in [
        (Biased, own * (1.0 + crossed)),
        (Unbiased, 2.0 * own * crossed),
    ] {
        let loss = |w| Rbf::default().ksd(&sample, &RampProblem::network(w), estimator);
        let what = format!("the curvature of the {estimator:?} estimate");
        close(
            &what,
            loss(1.0) + loss(-1.0) - 2.0 * loss(0.0),
            exact,
            ROUNDING,
        )
        .holds();
    }
}
