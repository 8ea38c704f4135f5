//! # Lemma 3: approximating a Lipschitz function from a ball of F2
//!
//! **Claim.** For δ above a constant, an f on the ball of radius R in ℝᵈ with |f| ≤ η and slope at
//! most η/R is within C(d) η (Rδ/η)^(−2/(d+1)) log(Rδ/η) of some h with ‖h‖_F2 ≤ δ. The paper
//! cites this from Bach (2017).
//!
//! **Verdict.** Holds once corrected: it is Rδ/η that must be large, rather than δ. Illustrated only,
//! since C(d) has no stated value.
//!
//! **Oracle.** The function itself, against the approximant that the library constructs.
//!
//! **Control.** Twice the exponent, which waves of rising frequency reject.

use shallow_ebm::sec3_setting::f2_kernel;
use shallow_ebm::sec4_guarantees::{Expansion, approximate_in_f2, lift_to_sphere};

use crate::problems::*;
use crate::support::*;

#[test]
fn as_printed_it_promises_no_error_where_error_is_unavoidable() {
    for_all(
        50,
        |(Dimension(d), log_delta, radius): (Dimension<2, 16>, Between<0, 20>, Between<1, 5>)| {
            // However large δ is, f may be the constant η = Rδ. No h of norm δ gets that high at the centre.
            let (delta, centre) = (log_delta.0.exp(), scaled(radius.0, &axis(d, d - 1)));
            let eta = radius.0 * delta;
            let least_error = eta - delta * f2_kernel(&centre, &centre).sqrt();
            let promised = eta * lemma_rate(d, radius.0 * delta / eta);
            at_least(
                "least error, less the promised one",
                least_error - promised,
                eta / 2.0,
            )
        },
    );
}

#[test]
fn with_the_threshold_on_the_ratio_a_ring_of_kinks_is_met_at_the_rate() {
    let (eta, radius) = (3.0, 2.0);
    let f = move |x: &[f64]| eta * (norm(x) / radius - 0.5).abs();
    for dimension in 2..=4 {
        let lifted = lift_to_sphere(f, radius);
        let g = Expansion::zonal(dimension, FINE_DEGREE, |t| lifted(&at_height(dimension, t)));
        let ratios = approximants(&g).map(|(delta, h)| {
            let error = sup((0..=40).map(|j| {
                let x = scaled(radius * f64::from(j) / 40.0, &axis(dimension - 1, 0));
                h.homogeneous_value(&[&x[..], &[radius]].concat()) - f(&x)
            }));
            error / (eta * lemma_rate(dimension, radius * delta / eta))
        });
        first_constant_serves(&format!("error/rate for d = {}", dimension - 1), &ratios).holds();
    }
}

#[test]
fn waves_of_rising_frequency_show_that_the_exponent_cannot_be_doubled() {
    // cos(kφ)/k has slope 1. With half of its F2 norm, half of its amplitude is the best there is.
    let measured = [8, 32, 128].map(|k| {
        let g = Polynomial(vec![(1.0 / k as f64, k, axis(2, 0))]).expansion();
        let delta = g.f2_norm() / 2.0;
        let h = approximate_in_f2(&g, delta).unwrap().function;
        let error = 1.0 / k as f64 - h.value(&axis(2, 0));
        close("error", error, 0.5 / k as f64, ROUNDING).holds();
        (delta, error)
    });
    let against = |power| measured.map(|(delta, error)| error / (delta.powi(power) * delta.ln()));
    first_constant_serves("error/(δ⁻¹ log δ)", &against(-1)).holds();
    first_constant_serves("error/(δ⁻² log δ)", &against(-2)).is_rejected();
}

#[test]
fn the_lift_is_even_and_gives_back_the_function_on_the_ball() {
    type Case = (
        Dimension<2, 15>,
        AnyTestFunction,
        Point,
        Between<0, 3>,
        Between<1, 5>,
    );
    for_all(
        200,
        |(Dimension(d), recipe, direction, reach, radius): Case| {
            let f = TestFunction::new(recipe, d);
            let g = lift_to_sphere(|x| f.value(x), radius.0);
            let direction = direction.in_dimension(d);
            let y = [scaled(reach.0 * radius.0, &direction), vec![radius.0]].concat();
            // Beyond the ball the lift holds the value at the rim.
            let expected = f.value(&scaled(reach.0.min(1.0) * radius.0, &direction));
            let [above, below] = [1.0, -1.0].map(|side| norm(&y) * g(&scaled(side / norm(&y), &y)));
            all_close("|y| g(±y/|y|)", &[above, below], &[expected; 2], ROUNDING)
        },
    );
}

#[test]
fn the_approximant_spends_its_budget_and_no_more() {
    for_all(
        50,
        |(Dimension(d), recipe, share): (Dimension<2, 8>, AnyPolynomial, Between<0, 2>)| {
            let g = Polynomial::planar(&recipe, d)
                .even_plus_linear()
                .expansion();
            let rule = plane_rule(d, &[]);
            let floor = rule.mean(|x| g.value(x)).abs() / zonal_mean(d, relu) + 1e-9;
            assert!(
                approximate_in_f2(&g, floor - 2e-9).is_none(),
                "the mean alone costs {floor}"
            );
            let delta = floor + share.0 * g.f2_norm();
            let h = approximate_in_f2(&g, delta).unwrap().function.density();
            let spent = rule.mean(|theta| h.value(theta).powi(2)).sqrt();
            close("‖h‖_F2", spent, delta.min(g.f2_norm()), QUADRATURE)
        },
    );
}
