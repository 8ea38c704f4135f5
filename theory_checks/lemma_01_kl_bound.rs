//! # Lemma 1: close energies have close measures
//!
//! **Claim.** KL(ν_g ‖ ν_f) ≤ 2‖f − g‖∞.
//!
//! **Rests on.** Lemma 2.
//!
//! **Verdict.** Holds, and no constant below 2 will do. For ‖f − g‖∞ < 4, Hoeffding's lemma gives
//! the smaller bound ½‖f − g‖∞².
//!
//! **Oracle.** The library's KL meets distances taken neuron by neuron, integrals over the circle,
//! and a two-valued example with a closed form. The lemma holds for any base measure, so the nodes
//! of a quadrature are an exact instance of it and not an approximation.
//!
//! **Control.** The constant 1 is rejected, and so is ¼ in Hoeffding's bound.

use std::f64::consts::PI;

use shallow_ebm::sec3_setting::Quadrature;
use shallow_ebm::sec4_guarantees::bounds::lemma_1;

use crate::support::*;

/// A dimension, two networks, an inverse temperature that multiplies both, and a base measure.
type Pair = (
    Dimension<2, 16>,
    AnyNetwork,
    AnyNetwork,
    Between<-2, 2>,
    AnyLaw<2, 64>,
);

/// The library's KL and the sup distance, for two energies on the nodes of that measure.
fn kl_and_distance((dimension, g, f, log_scale, base): Pair) -> (f64, f64) {
    let [g, f] = [g, f].map(|network| {
        let mut network = network.with_biases(dimension.0);
        network
            .neurons
            .iter_mut()
            .for_each(|n| n.weight *= 10f64.powf(log_scale.0));
        network
    });
    let base = base.in_dimension(dimension.0);
    let gaps = base.nodes.iter().map(|x| (f.value(x) - g.value(x)).abs());
    let kl = base.to_library().kl(&g.to_library(), &f.to_library());
    (kl, gaps.fold(0.0, f64::max))
}

#[test]
fn kl_is_at_most_twice_the_sup_distance() {
    for_all(1000, |pair: Pair| {
        let (kl, distance) = kl_and_distance(pair);
        at_most("KL against 2‖f − g‖∞", kl, lemma_1(distance))
    });
    fails_for_some(1000, |pair: Pair| {
        let (kl, distance) = kl_and_distance(pair);
        at_most("KL against ‖f − g‖∞", kl, distance)
    });
}

#[test]
fn equation_15_splits_kl_into_two_halves_that_the_distance_bounds() {
    for_all(200, |(g, f): (AnyNetwork, AnyNetwork)| {
        let (g, f) = (g.with_biases(2), f.with_biases(2));
        let rule = Rule::circle(&[g.kinks(), f.kinks()].concat());
        let gap = |x: &[f64]| f.value(x) - g.value(x);
        let distance = rule.nodes.iter().map(|x| gap(x).abs()).fold(0.0, f64::max);
        let mean_gap = rule.gibbs(|x| g.value(x)).mean(gap);
        let log_ratio = rule.log_partition(|x| f.value(x)) - rule.log_partition(|x| g.value(x));
        let kl = rule.to_library().kl(&g.to_library(), &f.to_library());
        close("KL by (15)", kl, mean_gap + log_ratio, QUADRATURE)
            .and(at_most("𝔼(f − g) against ‖f − g‖∞", mean_gap, distance))
            .and(at_most(
                "log(Z_f/Z_g) against ‖f − g‖∞",
                log_ratio,
                distance,
            ))
    });
}

#[test]
fn the_constant_two_is_sharp() {
    // g = 0. On a set of small mass f = −M, which takes over Z_f; elsewhere f = M.
    let ratio = |size: f64| {
        let rare = 1.0 / (2.0 * size);
        let rule = Rule::new([(axis(2, 0), rare), (axis(2, 1), 1.0 - rare)]);
        let f = PlainNetwork::new([(-2.0 * size, axis(2, 0)), (2.0 * size, axis(2, 1))]);
        let kl = rule
            .to_library()
            .kl(&RampProblem::network(0.0), &f.to_library());
        let exact = 2.0 * size - 1.0 + (rare + (1.0 - rare) * (-2.0 * size).exp()).ln();
        close(&format!("KL at M = {size}"), kl, exact, ROUNDING).holds();
        kl / lemma_1(size)
    };
    let ratios = [10.0, 100.0, 1000.0].map(ratio);
    let expected = [0.8002, 0.9685, 0.9957];
    all_close(
        "share of the bound",
        &ratios,
        &expected,
        Tolerance::decimals(4),
    )
    .holds();
}

#[test]
fn the_constant_one_fails_for_a_single_neuron() {
    // f = 25 − 50σ(x₁) on 𝕊² runs from −25 to 25, and the constant does not change ν_f.
    let rule = Rule::sphere(&CircleEnergy::flat().kinks, 32).to_library();
    let neuron = |w| PlainNetwork::new([(w, axis(3, 0))]).to_library();
    let kl = rule.kl(&neuron(0.0), &neuron(-50.0));
    at_most("KL against 2‖f − g‖∞", kl, lemma_1(25.0)).holds();
    at_most("KL against ‖f − g‖∞", kl, 25.0).is_rejected();
}

#[test]
fn kl_is_also_at_most_half_the_squared_distance() {
    for_all(1000, |pair: Pair| {
        let (kl, distance) = kl_and_distance(pair);
        at_most("KL against ½‖f − g‖∞²", kl, distance * distance / 2.0)
    });

    // An energy of ±0.1 on two halves of the domain all but attains it.
    let halves = Quadrature::new(matrix_of(&[axis(2, 0), axis(2, 1)]));
    let f = PlainNetwork::new([(0.2, axis(2, 0)), (-0.2, axis(2, 1))]);
    let kl = halves.kl(&RampProblem::network(0.0), &f.to_library());
    at_most("KL against ¼‖f − g‖∞²", kl, 0.25 * 0.01).is_rejected();
}

/// §7 says that energies can differ in "low energy regions" at little cost in KL. They can wherever
/// there is little mass: on a hill, or in a well that is narrow enough.
#[test]
fn energies_can_differ_freely_wherever_there_is_little_mass() {
    // Both are 0 on half of the circle, and their difference reaches 500 on the other half.
    let kl = |w: f64| {
        let nodes =
            Rule::new((0..3600).map(|i| (on_circle(f64::from(i + i + 1) * PI / 3600.0), 1.0)));
        nodes
            .to_library()
            .kl(&RampProblem::network(w), &RampProblem::network(2.0 * w))
    };
    at_most("KL between two hills", kl(500.0), 0.01).holds();
    at_most("KL between two wells", kl(-500.0), 0.01).is_rejected();
    // A flat energy against a well of depth 20 on a set of this mass.
    let well = |mass: f64| {
        let nodes = Rule::new([(axis(2, 0), mass), (axis(2, 1), 1.0 - mass)]);
        let [flat, deep] = [0.0, -20.0].map(|w| PlainNetwork::new([(w, axis(2, 0))]).to_library());
        at_most("KL to a well", nodes.to_library().kl(&flat, &deep), 1e-4)
    };
    well(1e-13).holds();
    well(1e-9).is_rejected();
}
