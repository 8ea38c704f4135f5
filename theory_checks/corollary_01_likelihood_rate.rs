//! # Corollary 1: a rate that does not see the dimension
//!
//! **Claim.** Under Assumption 1 on K₀ × {R}, some ball of F1 makes the KL of maximum likelihood
//! of order (1 + √log(1/δ))·Jη·R^(−2/(k+3))·n^(−1/(k+3)).
//!
//! **Rests on.** Theorem 1, Lemma 3, Lemma 4, Assumption 1.
//!
//! **Verdict.** Holds once corrected: it is not uniform in R, so the factor in R must go. R is a
//! unit of length, and changing it changes neither the estimator nor its error. (For a fixed R the
//! printed bound does hold once n is large.) The proof also takes |f| ≤ β on the ball, where it
//! should take √2Rβ.
//!
//! **Oracle.** The same estimator trained in two units; and a line search over β in the bound of
//! Theorem 1, which checks the algebra of the rate and not the statistics.
//!
//! **Control.** The printed factor predicts an error 32 times smaller at R = 1024 than at R = 1.

use shallow_ebm::sec3_setting::{Lifted, Quadrature};
use shallow_ebm::sec4_guarantees::bounds::lemma_1;
use shallow_ebm::sec4_guarantees::{RidgeSum, Sampling, TradeOff, corollary_1, theorem_1};
use shallow_ebm::sec5_algorithms::{GradientDescent, Likelihood, Space};
use shallow_ebm::{Energy, Matrix};

use crate::support::*;

/// Fits the ridge 3σ(x₁/R − 0.2) on the disc of radius R. Returns the KL, and R times the norm.
fn fit_in_units(radius: f64) -> (f64, f64) {
    let domain = Lifted::new(radius).unwrap();
    let disc = |count, label| domain.uniform(count, 2, &mut library_stream(label));
    let mut ridge = PlainNetwork::new([(3.0 / radius, axis(2, 0))]);
    ridge.neurons[0].bias = -0.2 * radius;
    let target = domain.absorb_biases(&ridge.to_library()).unwrap();

    let (proposals, mut random) = (disc(400, "proposals"), Random::new("acceptance"));
    let energies = target.energies(&proposals);
    let data =
        proposals.select((0..400).filter(|&i| random.between(0.0, 1.0) < (-energies[i]).exp()));

    // Both layers share the factor 1/R, and the step and the penalty follow.
    let mut start = Space::F1.initial_network(16, 3, &mut library_stream("start"));
    let (weights, neurons) = start.parameters_mut();
    weights
        .iter_mut()
        .chain(neurons)
        .for_each(|z| *z /= radius.sqrt());
    let mut rule = GradientDescent::new(Space::F1, 1.0 / radius);
    rule.lambda = 2e-3 * radius;
    let nodes = Quadrature::new(disc(2000, "nodes"));
    let fitted = trained(
        start,
        &mut Likelihood::by_quadrature(&data, &nodes),
        &mut rule,
        400,
    );

    let kl = Quadrature::new(disc(5000, "test")).kl(&target, &fitted);
    (kl, radius * PlainNetwork::from_library(&fitted).path_norm())
}

#[test]
fn as_printed_the_error_would_vanish_with_a_change_of_units() {
    let [(small, small_norm), (large, large_norm)] = [1.0, 1024.0].map(fit_in_units);
    close("Rβ at R = 1024 and R = 1", large_norm, small_norm, ROUNDING).holds();
    close(
        "KL at R = 1024 over KL at R = 1",
        large / small,
        1.0,
        ROUNDING,
    )
    .holds();
    at_most(
        "that ratio against R^(−2/(k+3))",
        large / small,
        1024f64.powf(-0.5),
    )
    .is_rejected();
}

/// The least over β of equation (8), with Lemmas 3 and 4 put in and the logarithm left out.
fn best_bound(sampling: Sampling, terms: usize, k: usize, eta: f64, radius: f64) -> f64 {
    let (reach, size) = (Lifted::new(radius).unwrap().reach(), terms as f64 * eta);
    let bound = |log_beta: f64| {
        let beta = log_beta.exp();
        let distance = size * (radius * beta / size).powf(-2.0 / (k as f64 + 1.0));
        theorem_1(sampling, reach * beta, 1.5, lemma_1(distance)).total()
    };
    minimize(bound, -30.0, 30.0).1
}

#[test]
fn without_the_factor_the_rate_is_that_of_the_best_ball() {
    type Case = (
        Dimension<1, 6>,
        Dimension<1, 9>,
        Between<1, 9>,
        Between<-3, 3>,
        Between<2, 8>,
    );
    for_all(200, |(k, terms, eta, log_radius, log_n): Case| {
        let over_rate = |n: usize, terms: usize, eta: f64, radius: f64| {
            let sampling = Sampling::new(n, 0.1).unwrap();
            let rate = corollary_1(sampling, RidgeSum::new(terms, k.0, eta).unwrap());
            best_bound(sampling, terms, k.0, eta, radius) / rate
        };
        let ratio = over_rate(
            10f64.powf(log_n.0) as usize,
            terms.0,
            eta.0,
            10f64.powf(log_radius.0),
        );
        close(
            "the best bound over the rate, against J = η = R = 1",
            ratio,
            over_rate(100, 1, 1.0, 1.0),
            LINE_SEARCH,
        )
    });
}

#[test]
fn the_best_radius_has_the_closed_form_of_the_proof() {
    for_all(
        200,
        |(a, b, k): (Between<1, 9>, Between<1, 9>, Dimension<1, 9>)| {
            let exponent = 2.0 / (k.0 as f64 + 1.0);
            let (beta, error) =
                minimize(|beta| a.0 * beta + b.0 * beta.powf(-exponent), 1e-3, 20.0);
            let best = TradeOff::balance(a.0, b.0, exponent);
            close("the least error", best.error, error, LINE_SEARCH).and(close(
                "the best β",
                best.beta,
                beta,
                FINITE_DIFFERENCE,
            ))
        },
    );
}

#[test]
fn a_neuron_of_the_unit_ball_reaches_root_two_times_r() {
    let domain = Lifted::new(3.0).unwrap();
    let edge = domain.lift(&Matrix::from_rows(2, [[3.0, 0.0]])).unwrap();
    let value = PlainNetwork::new([(1.0, normalized(edge.row(0)))])
        .to_library()
        .energies(&edge)[0];
    close("sup |f| against √2R", value, domain.reach(), ROUNDING).holds();
    at_most("sup |f| against β", value, 1.0).is_rejected();
}

#[test]
fn hoeffding_s_bound_in_place_of_lemma_1_would_give_a_faster_rate() {
    for_all(20, |k: Dimension<1, 9>| {
        let k = k.0 as f64;
        // The approximation term is now the square of Lemma 3's distance.
        let least = |n: f64| {
            minimize(
                |b| b.exp() / n.sqrt() + (-4.0 * b / (k + 1.0)).exp(),
                -30.0,
                30.0,
            )
            .1
        };
        let exponent = (least(1e6) / least(1e4)).log10() / 2.0;
        close("the exponent of n", exponent, -2.0 / (k + 5.0), LINE_SEARCH)
    });
}
