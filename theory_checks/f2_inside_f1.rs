//! # §3.2: F2 ⊂ F1, and their balls likewise
//!
//! **Claim.** If f = ∫ σ(θ·x) h(θ) dτ(θ) with h square-integrable, then f is in F1, and
//! ‖f‖_F1 ≤ ‖f‖_F2.
//!
//! **Verdict.** Holds, and the constant 1 is sharp. Both norms are infima over the many densities
//! that give one function, so the checks also confirm that the library finds those infima.
//!
//! **Oracle.** Gauss–Legendre integrals over θ of the definitions, in dimensions 2 to 16, with
//! Legendre polynomials from their explicit sum.
//!
//! **Control.** The reversed inequality; and, on either side, the norm of a density that is not
//! the least one.

use std::f64::consts::{PI, SQRT_2};

use shallow_ebm::sec3_setting::{KernelSum, f1_norm, path_norm};
use shallow_ebm::{Energy, Network};

use crate::problems::*;
use crate::support::*;

type Case = (Dimension<2, 16>, AnyPolynomial);

/// The network that puts the mass h(θ) dτ on each node θ of a rule.
fn discretised(rule: &Rule, h: impl Fn(&[f64]) -> f64) -> Network {
    let width = rule.nodes.len() as f64;
    let nodes = rule.nodes.iter().zip(&rule.weights);
    PlainNetwork::new(nodes.map(|(theta, w)| (width * w * h(theta), theta.clone()))).to_library()
}

/// ∫ |h| for the least density of the function that a random density gives, and its F2 norm.
fn both_norms((dimension, recipe): Case) -> (f64, f64) {
    let h = Polynomial::planar(&recipe, dimension.0);
    let f2_norm = h.expansion().through_relu().f2_norm();
    let least = h.even_plus_linear();
    (
        plane_rule(dimension.0, &[]).mean(|theta| least.value(theta).abs()),
        f2_norm,
    )
}

#[test]
fn the_total_variation_of_the_least_density_is_at_most_the_f2_norm() {
    for_all(200, |case: Case| {
        let (variation, f2_norm) = both_norms(case);
        at_most("∫|h| ≤ ‖f‖_F2", variation, f2_norm)
    });
    fails_for_some(50, |case: Case| {
        let (variation, f2_norm) = both_norms(case);
        at_least("reversed", variation, f2_norm)
    });
}

#[test]
fn the_f1_norm_is_at_most_the_f2_norm_whichever_density_built_the_function() {
    // Both rules are symmetric under θ → −θ and integrate h² to rounding.
    let norms = |dimension: usize, recipe: &AnyPolynomial| {
        let rule = match dimension {
            2 => equispaced(128, 0.1),
            _ => Rule::sphere(&[PI], 24),
        };
        let h = Polynomial::anywhere(recipe, dimension);
        let network = discretised(&rule, |theta| h.value(theta));
        (network, h.expansion().through_relu().f2_norm())
    };
    for (dimension, cases) in [(2, 200), (3, 10)] {
        for_all(cases, move |recipe: AnyPolynomial| {
            let (network, f2_norm) = norms(dimension, &recipe);
            at_most("‖f‖_F1 ≤ ‖f‖_F2", f1_norm(&network).unwrap(), f2_norm)
        });
    }
    fails_for_some(200, move |recipe: AnyPolynomial| {
        let (network, f2_norm) = norms(2, &recipe);
        at_most(
            "the given density's ∫|h| ≤ ‖f‖_F2",
            path_norm(&network),
            f2_norm,
        )
    });
}

#[test]
fn a_density_gives_the_function_that_its_harmonics_predict() {
    for_all(100, |((dimension, recipe), x): (Case, Point)| {
        let (h, x) = (
            Polynomial::anywhere(&recipe, dimension.0),
            x.in_dimension(dimension.0),
        );
        let integral = |(a, k, pole): &(f64, usize, Vec<f64>)| {
            a * overlap(relu, &x, |t| plain_legendre(dimension.0, *k, t), pole)
        };
        let predicted = h.expansion().through_relu().value(&x);
        close(
            "∫σ(θ·x)h(θ)",
            predicted,
            h.0.iter().map(integral).sum(),
            QUADRATURE,
        )
    });
}

#[test]
fn every_even_plus_linear_polynomial_is_rebuilt_from_its_density() {
    let rebuilt = |f: Polynomial, x: Vec<f64>| {
        let h = f.expansion().density();
        let rule = plane_rule(x.len(), std::slice::from_ref(&x));
        let integral = rule.mean(|theta| relu(dot(theta, &x)) * h.value(theta));
        close("f(x) from its density", integral, f.value(&x), QUADRATURE)
    };
    for_all(
        50,
        move |(dimension, recipe, x): (Dimension<2, 8>, AnyPolynomial, Point)| {
            let f = Polynomial::planar(&recipe, dimension.0).even_plus_linear();
            rebuilt(f, in_plane(x, dimension.0))
        },
    );
    rebuilt(Polynomial::wave(3), axis(2, 0)).is_rejected();
    assert_eq!(Polynomial::wave(3).expansion().f2_norm(), f64::INFINITY);
}

#[test]
fn the_f2_norm_is_the_l2_norm_of_the_least_density() {
    let against = |h: &Polynomial, rival: &Polynomial| {
        let rule = plane_rule(h.0[0].2.len(), &[]);
        let f2_norm = h.expansion().through_relu().f2_norm();
        close(
            "‖f‖²_F2",
            f2_norm.powi(2),
            rule.mean(|t| rival.value(t).powi(2)),
            QUADRATURE,
        )
    };
    for_all(100, move |(dimension, recipe): Case| {
        let h = Polynomial::planar(&recipe, dimension.0);
        against(&h, &h.clone().even_plus_linear())
    });
    fails_for_some(100, move |(dimension, recipe): Case| {
        let h = Polynomial::planar(&recipe, dimension.0);
        against(&h, &h)
    });
}

#[test]
fn sums_of_kernels_obey_the_inclusion_too() {
    for_all(
        40,
        |(dimension, terms): (Dimension<2, 16>, Several<(Between<-2, 2>, Point), 1, 4>)| {
            let parts = terms
                .0
                .iter()
                .map(|(a, z)| (a.0, in_plane(*z, dimension.0)));
            let (coefficients, centres): (Vec<_>, Vec<_>) = parts.unzip();
            let f = KernelSum::new(coefficients, matrix_of(&centres)).unwrap();
            let rule = plane_rule(dimension.0, &centres);
            let square = rule.mean(|theta| f.density(theta).powi(2));
            close("∫h² = ‖f‖²_F2", square, f.f2_norm().powi(2), QUADRATURE).and(at_most(
                "∫|h| ≤ ‖f‖_F2",
                rule.mean(|theta| f.density(theta).abs()),
                f.f2_norm(),
            ))
        },
    );
}

#[test]
fn random_neurons_weighted_by_the_density_converge_to_the_function() {
    let mut random = Random::new("random neurons");
    let [x, pole] = [axis(10, 0), padded(&[0.8, 0.6], 10)];
    let h = Polynomial(vec![(3.0, 1, pole.clone()), (20.0, 2, pole)]);
    let mut draw = || {
        let rule = Rule::new((0..100).map(|_| (random.unit_vector(10), 1.0)));
        discretised(&rule, |theta| h.value(theta)).energies(&matrix_of(std::slice::from_ref(&x)))[0]
    };
    let estimate = Estimate::mean_of(&(0..400).map(|_| draw()).collect::<Vec<_>>());
    let f = h.expansion().through_relu();
    consistent_with("network at x", estimate, f.value(&x)).holds();
    let linear_part = f.filtered(|k| f64::from(k == 1)).value(&x);
    consistent_with("without degree 2", estimate, linear_part).is_rejected();
}

#[test]
fn a_constant_has_equal_norms_so_the_inclusion_is_sharp() {
    for_all(30, |dimension: Dimension<2, 16>| {
        // Averaging f = 1 over x shows that no γ of less variation than 1/𝔼σ can give it.
        let least_variation = zonal_mean(dimension.0, relu).recip();
        let one = Polynomial(vec![(1.0, 0, axis(dimension.0, 0))]).expansion();
        close(
            "‖1‖_F2 = ‖1‖_F1",
            one.f2_norm(),
            least_variation,
            QUADRATURE,
        )
    });
}

#[test]
fn a_wave_has_the_norms_worked_by_hand() {
    // cos 2φ has the density 3π cos 2θ.
    let wave = Polynomial::wave(2).expansion();
    close("‖cos 2φ‖_F2", wave.f2_norm(), 3.0 * PI / SQRT_2, ROUNDING).holds();
    let (h, kinks) = (wave.density(), [1.0, 3.0, 5.0, 7.0].map(|j| j * PI / 4.0));
    let network = discretised(&Rule::circle(&kinks), |theta| h.value(theta));
    close("‖cos 2φ‖_F1", f1_norm(&network).unwrap(), 6.0, QUADRATURE).holds();
}

#[test]
fn on_the_sphere_every_function_of_f1_is_even_plus_linear() {
    let odd_part_is_additive = |f: PlainNetwork, x: Vec<f64>, y: Vec<f64>| {
        let odd = |v: &[f64]| {
            let unit = normalized(v);
            norm(v) * (f.value(&unit) - f.value(&scaled(-1.0, &unit)))
        };
        close(
            "odd part at 2x + y",
            odd(&plus(&y, 2.0, &x)),
            2.0 * odd(&x) + odd(&y),
            ROUNDING,
        )
    };
    type Pair = (Dimension<2, 16>, AnyNetwork, Point, Point);
    for_all(200, move |(Dimension(d), f, x, y): Pair| {
        odd_part_is_additive(f.in_dimension(d), x.in_dimension(d), y.in_dimension(d))
    });
    fails_for_some(200, move |(Dimension(d), f, x, y): Pair| {
        odd_part_is_additive(f.with_biases(d), x.in_dimension(d), y.in_dimension(d))
    });
}
