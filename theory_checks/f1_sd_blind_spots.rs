//! # The F1-SD does not separate measures
//!
//! **Claim.** Two different measures can be at F1-SD zero from each other. The paper does not say
//! otherwise, but this limits what Theorem 2 and Corollary 2(i) mean.
//!
//! **Verdict.** Holds. On the sphere a function of F1 is even plus linear, so test functions see no
//! odd frequency above 1. The score of cos 4φ has only the frequencies 3 and 5.
//!
//! **Oracle.** Score-difference integrals on the circle, beside the library's search; and Bessel
//! functions for KL.
//!
//! **Control.** The F1-SD does see cos 2φ and cos 3φ.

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
