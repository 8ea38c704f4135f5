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
//! estimators trained for Theorem 4. In any dimension, its two points and linear test functions.
//!
//! **Control.** (22) with its square is rejected, and so are the constant ½ in (24) and an
//! untrained estimate.

use shallow_ebm::sec3_setting::stein_operator;
use shallow_ebm::sec4_guarantees::Sampling;
use shallow_ebm::sec4_guarantees::bounds::theorem_2;

use crate::counter_example_unbounded_class::{GRADIENT_BOUND, least_f1_sd};
use crate::stein_bounds_on_balls::linear_noise;
use crate::support::*;
use crate::theorem_04_stein_bound::{check_corrected, check_corrected_on_coins};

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
fn corrected_it_holds_on_two_points_in_any_dimension() {
    check_corrected_on_coins(|sampling, d, slope| {
        theorem_2(sampling, d, slope, HALF_SPACE_CONSTANT, 0.0)
    });
}

#[test]
fn its_first_term_is_root_d_times_the_noise_of_linear_test_functions() {
    let against = |(Dimension(d), x): (Dimension<2, 200>, Point), power: f64| {
        let term = theorem_2(
            Sampling::new(1, 0.5).unwrap(),
            d,
            0.0,
            HALF_SPACE_CONSTANT,
            0.0,
        )
        .complexity;
        // The term is 8√D times the noise in the limit, and 17√D times on the circle.
        within_factor(
            "8Dᵖ times the noise",
            8.0 * (d as f64).powf(power) * linear_noise(d, x),
            term,
            2.2,
        )
    };
    for_all(40, move |case| against(case, 0.5));
    fails_for_some(10, move |case| against(case, 0.0));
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
fn in_any_dimension_that_bound_is_nearly_attained_where_the_target_is_narrow() {
    type Case = (
        Dimension<2, 16>,
        AnyNetwork,
        AnyNetwork,
        Point,
        Between<0, 40>,
    );
    let against = |(Dimension(d), target, model, theta, pull): Case, share: f64| {
        // A well about θ, which the two energies share, holds the mass where σ(θ·x) is nearly 1.
        let theta = theta.in_dimension(2);
        let well = PlainNetwork::new([(-2.0 * pull.0, theta.clone())]);
        let [target, model] =
            [target, model].map(|f| f.in_dimension(2).mixed_with(&well, 0.5).padded(d));
        let rule = Rule::through_plane(d, &[target.kinks(), model.kinks()].concat(), 30);
        let law = rule.gibbs(|x| target.value(x));
        let h = PlainNetwork::new([(1.0, theta)]).padded(d).to_library();
        let gains = law.mean_of_rows(&stein_operator(
            &model.to_library(),
            &h,
            &points_of(&law.nodes),
        ));
        let distance = law.mean(|x| norm(&plus(&model.score(x), -1.0, &target.score(x))));
        at_most(
            "a neuron's gain against 𝔼|Δs|",
            norm(&gains),
            share * distance + 1e-6,
        )
    };
    for_all(30, move |case| against(case, 1.0));
    fails_for_some(100, move |case| against(case, 0.7));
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
