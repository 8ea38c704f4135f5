//! # §6, Figure 1: under the KSD, a polynomial radius is enough
//!
//! **Claim.** Ours, on the paper's remark that the test KSD does not tell the spaces apart. The quadratic
//! whose score is nearest to a neuron's, of weight a√D, has a KSD of at most a²/(D + 2) and an R/w of
//! order D. Its KL stays.
//!
//! **Verdict.** Holds, up to D = 1000.
//!
//! **Oracle.** The KSD as the mean of k(x, x′) times the product of two differences of scores, by
//! quadrature in three variables. It knows no harmonics.
//!
//! **Control.** The linear fit, or τ, in place of the quadratic; and each bound with a higher power of D.

use std::f64::consts::{FRAC_PI_2, PI};

use shallow_ebm::sec4_guarantees::ksd_blindness::Quadratic;
use shallow_ebm::sec4_guarantees::separation::OneNeuron;

use crate::problems::*;
use crate::support::*;

const COARSE: Tolerance = Tolerance::new("a coarse rule in three variables", 1e-6);

type Case = (Dimension<3, 16>, Between<1, 12>);

/// The law of one coordinate under τ.
fn heights(dimension: usize) -> Rule {
    let angles = piecewise(&gauss_legendre(24), &[0.0, FRAC_PI_2, PI]);
    Rule::new(
        angles
            .into_iter()
            .map(|(a, w)| (vec![a.cos()], w * a.sin().powi(dimension as i32 - 2))),
    )
}

/// The law of t under ν, and r(t) for the energy with these coefficients.
fn residual((dimension, w): Case, [c1, c2]: [f64; 2]) -> (Rule, impl Fn(f64) -> f64) {
    let nu = heights(dimension.0).gibbs(|t| w.0 * relu(t[0]));
    (nu, move |t| w.0 * f64::from(t > 0.0) - c1 - 2.0 * c2 * t)
}

fn plain_ksd(case: Case, coefficients: [f64; 2]) -> f64 {
    let ((nu, r), across) = (residual(case, coefficients), heights(case.0.0 - 1));
    let pair = |s: f64, t: f64| {
        r(s) * r(t)
            * across.mean(|u| {
                let cosine = s * t + ((1.0 - s * s) * (1.0 - t * t)).sqrt() * u[0];
                (cosine - 1.0).exp() * (1.0 - s * s - t * t + s * t * cosine)
            })
    };
    nu.mean(|s| nu.mean(|t| pair(s[0], t[0])))
}

fn fit((dimension, w): Case) -> Quadratic {
    Quadratic::of_neuron(dimension.0, w.0).unwrap()
}

#[test]
fn the_computed_values_are_those_of_the_definitions() {
    let agrees = |share: f64, case: Case| {
        let (found, dimension, tau) = (fit(case), case.0.0, heights(case.0.0));
        let [c1, c2] = [found.coefficients[0], share * found.coefficients[1]];
        let (nu, f) = (residual(case, [c1, c2]).0, |t: f64| (c1 + c2 * t) * t);
        let cost = |k: usize| {
            let part = |g: &dyn Fn(f64) -> f64| {
                zonal_mean(dimension, |t| g(t) * plain_legendre(dimension, k, t))
            };
            plain_multiplicity(dimension, k).sqrt() * part(&f) / part(&relu)
        };
        all([
            close("KSD", found.ksd / plain_ksd(case, [c1, c2]), 1.0, COARSE),
            close(
                "KSD of τ",
                found.ksd_of_uniform,
                plain_ksd(case, [0.0; 2]),
                COARSE,
            ),
            close("KL", found.kl, nu.kl(&tau.gibbs(|t| f(t[0]))), COARSE),
            close(
                "R/w",
                found.ratio,
                cost(1).hypot(cost(2)) / case.1.0,
                COARSE,
            ),
        ])
    };
    for_all(20, move |case| agrees(1.0, case));
    fails_for_some(20, move |case| agrees(0.99, case));
    assert!(Quadratic::of_neuron(1, 1.0).is_err() && Quadratic::of_neuron(3, f64::NAN).is_err());
}

#[test]
fn step_1_the_difference_of_the_scores_has_no_degree_0_or_1() {
    let moments = |share: f64, case: Case| {
        let [c1, c2] = fit(case).coefficients;
        let (nu, r) = residual(case, [c1, share * c2]);
        // V along θ, and its products with t and with a coordinate across θ.
        let parts = |t: &[f64]| scaled(r(t[0]) * (1.0 - t[0] * t[0]), &[1.0, t[0]]);
        all_close(
            "𝔼V and 𝔼Vxᵀ along θ",
            &nu.vector_mean(parts),
            &[0.0; 2],
            COARSE,
        )
    };
    for_all(50, move |case| moments(1.0, case));
    fails_for_some(50, move |case| moments(0.0, case));
}

#[test]
fn step_2_the_kernel_is_weak_from_degree_2() {
    let weak =
        |from: usize,
         (dimension, beyond, rate): (Dimension<2, 40>, Dimension<0, 4>, Between<0, 3>)| {
            let (k, size) = (from + beyond.0, dimension.0 as f64);
            let mu = zonal_mean(dimension.0, |t| {
                (rate.0 * (t - 1.0)).exp() * plain_legendre(dimension.0, k, t)
            });
            at_most("μₖ", mu, rate.0 * rate.0 / (size * (size + 2.0)))
        };
    for_all(200, move |case| weak(2, case));
    fails_for_some(200, move |case| weak(1, case));
}

#[test]
fn step_3_the_difference_is_no_larger_than_the_weight() {
    let size = |sign: f64, case: Case| {
        let (nu, r) = residual(case, fit(case).coefficients.map(|c| sign * c));
        let z = zonal_mean(case.0.0, |t| (-case.1.0 * relu(t)).exp());
        let density = |t: f64| (-case.1.0 * relu(t)).exp() / z;
        let square = nu.mean(|t| density(t[0]) * r(t[0]).powi(2) * (1.0 - t[0] * t[0]));
        at_most("‖V‖²/w²", square / case.1.0.powi(2), 1.0)
    };
    for_all(50, move |case| size(1.0, case));
    fails_for_some(50, move |case| size(-1.0, case));
}

#[test]
fn the_ksd_falls_like_one_over_d_at_a_radius_of_order_d() {
    let bounded =
        |of_ksd: f64, of_radius: f64, (dimension, a): (Dimension<2, 1000>, Between<1, 5>)| {
            let size = dimension.0 as f64;
            let found = Quadratic::of_neuron(dimension.0, a.0 * size.sqrt()).unwrap();
            at_most("KSD", found.ksd, a.0 * a.0 / (size + 2.0).powf(of_ksd)).and(at_most(
                "R/w",
                found.ratio,
                2.0 * size.powf(of_radius),
            ))
        };
    for_all(40, move |case| bounded(1.0, 1.0, case));
    fails_for_some(40, move |case| bounded(2.0, 1.0, case));
    fails_for_some(40, move |case| bounded(1.0, 0.8, case));
}

/// It prints the table of `docs/studies.md`.
#[test]
fn no_energy_of_that_ball_has_a_small_kl() {
    println!("  Figure 1: {:.6?}", Quadratic::of_neuron(15, 2.0).unwrap());
    let found = [15, 50, 500].map(|dimension| {
        let target = OneNeuron::new(dimension, 0.282).unwrap();
        let fit = Quadratic::of_neuron(dimension, target.weight()).unwrap();
        let floor = target.least_kl_in_f2(&[fit.ratio]).unwrap()[0].lower_bound;
        println!("  D = {dimension}: {fit:.6?}");
        at_most("the least KL in the ball", floor, fit.kl).holds();
        (floor, fit.ksd)
    });
    at_least(
        "the least KL at D = 500, against 15",
        found[2].0,
        found[0].0,
    )
    .holds();
    at_least(
        "the KSD at D = 500, against a tenth of that at 15",
        found[2].1,
        found[0].1 / 10.0,
    )
    .is_rejected();
}
