//! # Theorem 2: the error of the F1-SD estimator
//!
//! **Claim.** If the gradients of a class are bounded, then with test functions in F1 or F2 the
//! estimator (3) has a discrepancy of at most O(1/√n) + inf 𝔼_ν|s_f − s_ν|.
//!
//! **Rests on.** Theorem 4, Lemma 4, Lemma 5.
//!
//! **Verdict.** False as printed, for a class of unlimited size, and corrected as Theorem 4 is. For
//! a ball of F1 or F2 and a target with a Lipschitz log-density, the printed proof is incomplete,
//! and `stein_bounds_on_balls` restores the rate. The square that closes (22) must go, and (24) needs a tangent
//! projection. Test functions in F2 are not checked apart: their ball lies inside that of F1.
//!
//! **Oracle.** Score-difference integrals on the circle, the exact supremum over neurons, and the
//! estimators trained for Theorem 4.
//!
//! **Control.** (22) with its square is rejected, and so are the constant ½ in (24) and an
//! untrained estimate.

use shallow_ebm::sec4_guarantees::Sampling;
use shallow_ebm::sec4_guarantees::bounds::theorem_2;

use crate::counter_example_unbounded_class::{GRADIENT_BOUND, least_f1_sd};
use crate::support::*;
use crate::theorem_04_stein_bound::check_corrected;

/// A value of the paper's unnamed C₂ that serves on the circle.
const HALF_SPACE_CONSTANT: f64 = std::f64::consts::SQRT_2;

#[test]
fn as_printed_it_fails_on_a_large_class_whatever_the_universal_constant() {
    for (n, constant) in [(100_000, 13.0), (1_000_000_000, 1000.0)] {
        let bound = theorem_2(
            Sampling::new(n, 0.1).unwrap(),
            2,
            GRADIENT_BOUND,
            constant,
            0.0,
        );
        let what = format!("the error of every minimiser, for n = {n} and C₂ = {constant}");
        at_most(&what, least_f1_sd(), bound.total()).is_rejected();
    }
}

#[test]
fn corrected_it_holds_on_a_segment_of_energies() {
    check_corrected(|n| theorem_2(n, 2, RampProblem::BETA, HALF_SPACE_CONSTANT, 0.0));
}

#[test]
fn the_bound_matches_a_case_worked_by_hand() {
    // 4·3·(5 + 2·3 + 8)/30 + 2·(5 + 9)·√(9·8/1800) + 0.5.
    let bound = theorem_2(
        Sampling::new(900, 9.0 * (-8f64).exp()).unwrap(),
        9,
        5.0,
        2.0,
        0.5,
    );
    close("the bound", bound.total(), 13.7, ROUNDING).holds();
}

#[test]
fn the_discrepancy_is_at_most_the_mean_distance_between_scores() {
    for_all(15, |(target, model): (AnyNetwork, AnyNetwork)| {
        let [target, model] = [target, model].map(|f| CircleEnergy::of_network(&f.in_dimension(2)));
        at_most(
            "F1-SD against 𝔼|Δs|",
            target.f1_sd(&model),
            target.score_distance(&model, 1),
        )
    });
}

#[test]
fn equation_22_is_false_with_its_square() {
    let (target, model) = (CircleEnergy::flat(), CircleEnergy::wave(0.1, 1.0));
    let discrepancy = target.f1_sd(&model);
    at_most(
        "F1-SD against 𝔼|Δs|",
        discrepancy,
        target.score_distance(&model, 1),
    )
    .holds();
    at_most(
        "F1-SD against 𝔼|Δs|²",
        discrepancy,
        target.score_distance(&model, 2),
    )
    .is_rejected();
}

#[test]
fn the_projected_gradients_of_neurons_have_the_complexity_that_24_claims() {
    let mut random = Random::new("complexity of gradients");
    for n in [50, 800] {
        // Coordinate 0 of Pₓθ is t₀(t·θ), with t the tangent at x.
        let mut draw = || {
            let mut term = || {
                let angle = random.angle();
                let size = -angle.sin() * random.sign() / (n as f64).sqrt();
                (angle, [-size * angle.sin(), size * angle.cos()])
            };
            half_plane_supremum(&(0..n).map(|_| term()).collect::<Vec<_>>())
        };
        let estimate = Estimate::mean_of(&(0..100).map(|_| draw()).collect::<Vec<_>>());
        let what = format!("√n·ℛₙ of ∇₁σ(θ·x) for n = {n}");
        mean_at_most(&what, estimate, HALF_SPACE_CONSTANT * 2f64.sqrt()).holds();
        mean_at_most(&what, estimate, 0.5).is_rejected();
    }
}
