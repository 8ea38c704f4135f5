//! # Corollary 1, by simulation
//!
//! **Claim.** On a target of Assumption 1 with k = 1, the KL of the F1 estimator with biases falls
//! at least like n^(−1/4).
//!
//! **Verdict.** Illustrated only, as the corollary bounds the KL up to an unknown constant. On a
//! wave, 16 times the data does more than halve the KL, at D = 3 and at D = 20.
//!
//! **Oracle.** The KL from its definition, on a Gauss–Legendre rule for 𝕊² and on uniform nodes
//! beyond. The targets' own KL and
//! gradients are checked by quadrature and by finite differences.
//!
//! **Control.** Without biases the same solver cannot follow an odd wave, and must miss the rate.
//! At D = 20 so must F2, which does not adapt.

use std::f64::consts::FRAC_PI_2;

use shallow_ebm::Energy;
use shallow_ebm::sec4_guarantees::ridge_targets::RidgeTarget;
use shallow_ebm::sec5_algorithms::Space;

use crate::problems::*;
use crate::support::*;

const KL_FROM_UNIFORM: f64 = 0.177;
const KINK: Tolerance = Tolerance::new("a kink between nodes", 1e-4);

fn at(energy: &dyn Energy, x: &[f64]) -> f64 {
    energy.energies(&matrix_of(&[x.to_vec()]))[0]
}

/// τ in ℝᴰ, for an energy that sees only the length of the first k coordinates, or x₁ if k = 1.
fn radial_rule(dimension: usize, k: i32) -> Rule {
    let from = if k == 1 { -FRAC_PI_2 } else { 0.0 };
    let breaks =
        Vec::from_iter((0..=160).map(|i| from + (FRAC_PI_2 - from) * f64::from(i) / 160.0));
    Rule::new(
        piecewise(&gauss_legendre(4), &breaks)
            .into_iter()
            .map(|(angle, w)| {
                let (radius, rest) = angle.sin_cos();
                let area = radius.powi(k - 1) * rest.powi(dimension as i32 - k - 1);
                (padded(&[radius, 0.0, rest], dimension), w * area)
            }),
    )
}

#[test]
fn the_targets_are_as_far_from_uniform_in_every_dimension() {
    for dimension in [4, 8, 32] {
        let wave = RidgeTarget::wave(dimension, KL_FROM_UNIFORM).unwrap();
        let ring = RidgeTarget::ring(dimension, KL_FROM_UNIFORM).unwrap();
        for (target, k) in [(wave, 1), (ring, 2)] {
            let tau = radial_rule(dimension, k);
            let kl = tau.gibbs(|x| at(&target, x)).kl(&tau);
            close("KL(ν ‖ τ)", kl, KL_FROM_UNIFORM, KINK).holds();
        }
    }
    assert!(
        RidgeTarget::ring(2, KL_FROM_UNIFORM).is_err() && RidgeTarget::chain(4, 4, 1.0).is_err()
    );
}

#[test]
fn the_targets_have_the_gradients_of_their_energies() {
    let x = normalized(&[0.3, -0.5, 0.2, 0.7, -0.4]);
    for target in [
        RidgeTarget::wave(5, 0.2),
        RidgeTarget::ring(5, 0.2),
        RidgeTarget::chain(5, 4, 0.7),
    ] {
        let target = target.unwrap();
        let gradient = target.gradients(&matrix_of(std::slice::from_ref(&x)));
        let expected = numerical_gradient(|y| at(&target, y), &x);
        all_close("∇f", gradient.values(), &expected, FINITE_DIFFERENCE).holds();
    }
}

#[test]
fn the_ring_of_the_example_is_mostly_of_degree_four() {
    // By symmetry the best energy of degree 2 is a multiple of r², and degree 4 adds one of r⁴.
    let (ring, tau) = (
        RidgeTarget::ring(8, KL_FROM_UNIFORM).unwrap(),
        radial_rule(8, 2),
    );
    let nu = tau.gibbs(|x| at(&ring, x));
    let kl = |a: f64, b: f64| nu.kl(&tau.gibbs(|x| a * x[0].powi(2) + b * x[0].powi(4)));
    let best_with = |b: f64| minimize(|a| kl(a, b), -40.0, 40.0).1;
    close(
        "least KL of degree 2",
        best_with(0.0),
        0.133,
        Tolerance::decimals(3),
    )
    .holds();
    close(
        "least KL of degree 4",
        minimize(best_with, 0.0, 40.0).1,
        0.009,
        Tolerance::decimals(3),
    )
    .holds();
}

#[test]
fn with_biases_sixteen_times_the_data_at_least_halves_the_kl() {
    let (wave, tau) = (
        RidgeTarget::wave(3, KL_FROM_UNIFORM).unwrap(),
        Rule::sphere(&[1.0, 2.0, 3.0, 4.0, 5.0], 16),
    );
    let nu = tau.gibbs(|x| at(&wave, x));
    let mean_kl = |n, biases| {
        let kl = |draw| {
            let model = solved_on(&wave, n, Space::F1, biases, &format!("rate {draw}"));
            nu.kl(&tau.gibbs(|x| at(&model, x)))
        };
        (kl(0) + kl(1)) / 2.0
    };
    let rate = |biases| {
        at_most(
            "KL at n = 3200",
            mean_kl(3200, biases),
            mean_kl(200, biases) / 2.0,
        )
    };
    rate(true).holds();
    rate(false).is_rejected();
}

#[test]
fn in_twenty_dimensions_f1_keeps_that_rate_and_f2_does_not() {
    let wave = RidgeTarget::wave(20, KL_FROM_UNIFORM).unwrap();
    let mut random = Random::new("nodes in twenty dimensions");
    let nodes = Vec::from_iter((0..10_000).map(|_| random.unit_vector(20)));
    let law_of = |f: &dyn Energy| {
        let densities = f
            .energies(&matrix_of(&nodes))
            .into_iter()
            .map(|f| (-f).exp());
        Rule::new(nodes.iter().cloned().zip(densities))
    };
    let kl = |n, space| law_of(&wave).kl(&law_of(&solved_on(&wave, n, space, true, "adaptivity")));
    let rate = |space| at_most("KL at n = 4000", kl(4000, space), kl(250, space) / 2.0);
    rate(Space::F1).holds();
    rate(Space::F2).is_rejected();
}
