//! # The F1-SD does not separate measures
//!
//! **Claim.** Two different measures can be at F1-SD zero from each other. The paper does not say
//! otherwise, but this limits what Theorem 2 and Corollary 2(i) mean.
//!
//! **Verdict.** Holds. On the sphere a function of F1 is even plus linear, so test functions see no
//! odd degree above 1. The gradient of a harmonic of degree k has only the degrees k ± 1. So from τ
//! the F1-SD is blind to every even harmonic of degree 4 or more, in any dimension. For cos 4φ on
//! the circle it is 0 in the other direction too.
//!
//! **Oracle.** Score-difference integrals on the circle, beside the library's search; Bessel
//! functions for KL; and quadrature in higher dimensions.
//!
//! **Control.** The F1-SD does see the degrees 2 and 3.

use std::f64::consts::FRAC_PI_2;

use shallow_ebm::sec3_setting::stein_operator;
use shallow_ebm::sec4_guarantees::Expansion;

use crate::equation_02_f1_stein_discrepancy::{NOISELESS_SEARCH, searched_f1_sd};
use crate::lemma_06_ksd_closed_form::u_form;
use crate::support::*;

#[test]
fn the_f1_sd_between_the_uniform_law_and_cos_4_phi_is_zero_both_ways() {
    let (flat, wave) = (CircleEnergy::flat(), CircleEnergy::wave(1.0, 4.0));
    for (what, target, model) in [("F1-SD(τ, ν)", &flat, &wave), ("F1-SD(ν, τ)", &wave, &flat)]
    {
        close(what, target.f1_sd(model), 0.0, QUADRATURE).holds();
        close(what, searched_f1_sd(target, model), 0.0, NOISELESS_SEARCH).holds();
    }
}

#[test]
fn kl_and_the_ksd_tell_the_two_apart() {
    let (flat, wave) = (CircleEnergy::flat(), CircleEnergy::wave(1.0, 4.0));
    let rule = Rule::circle(&wave.kinks);
    let kl = rule.to_library().kl(&flat.to_library(), &wave.to_library());
    close(
        "KL(τ ‖ ν) against log I₀(1)",
        kl,
        bessel_i(0, 1.0).ln(),
        QUADRATURE,
    )
    .holds();
    let exact = 4.0 * (bessel_i(3, 1.0) + bessel_i(5, 1.0)) / std::f64::consts::E;
    close(
        "KSD(τ, ν) against 4(I₃ + I₅)/e",
        u_form(&rule, &wave.to_library(), 1.0),
        exact,
        QUADRATURE,
    )
    .holds();
}

#[test]
fn the_f1_sd_does_see_lower_frequencies() {
    for frequency in [2.0, 3.0] {
        let (flat, wave) = (CircleEnergy::flat(), CircleEnergy::wave(1.0, frequency));
        let (what, found) = (
            format!("F1-SD(τ, cos {frequency}φ)"),
            searched_f1_sd(&flat, &wave),
        );
        close(&what, found, flat.f1_sd(&wave), NOISELESS_SEARCH).holds();
        close(&what, found, 0.0, NOISELESS_SEARCH).is_rejected();
    }
}

/// 𝔼_τ 𝒜h against 0, for a zonal harmonic as the energy and a neuron at some angle to its pole.
fn seen_from_uniform(dimension: usize, degree: usize, angle: f64) -> Comparison {
    let pole = points_of(&[axis(dimension, 0)]);
    let harmonic = Expansion::new(&pole, degree, |_, k| f64::from(k == degree));
    let neuron = PlainNetwork::new([(1.0, on_circle(angle))]).padded(dimension);
    let rule = Rule::through_plane(dimension, &[angle - FRAC_PI_2, angle + FRAC_PI_2], 32);
    let columns = stein_operator(&harmonic, &neuron.to_library(), &points_of(&rule.nodes));
    let what = format!("|𝔼_τ 𝒜h| for degree {degree} in D = {dimension}");
    close(&what, norm(&rule.mean_of_rows(&columns)), 0.0, QUADRATURE)
}

#[test]
fn from_the_uniform_law_no_neuron_sees_an_even_harmonic_of_degree_four_or_more() {
    type Case = (Dimension<2, 8>, Dimension<2, 4>, Between<0, 3>);
    for_all(20, |(dimension, half, angle): Case| {
        seen_from_uniform(dimension.0, 2 * half.0, angle.0)
    });
    for degree in [2, 3] {
        seen_from_uniform(5, degree, 0.3).is_rejected();
    }
}
