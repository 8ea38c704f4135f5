//! # App. A: spherical harmonics, and what a ReLU does to them
//!
//! **Claim.** A function splits into parts gₖ(x) = Nₖ ∫ g(y) Pₖ(x·y) dτ(y), and a ReLU layer
//! multiplies the part of degree k by a number λₖ. The proof of Lemma 7 takes both from Bach (2017).
//!
//! **Verdict.** Holds. The λₖ vanish at odd k ≥ 3, and otherwise fall like k^(−(d+3)/2).
//!
//! **Oracle.** Reference values, the explicit sum for Pₖ, and Gauss–Legendre integrals.
//!
//! **Control.** The coefficients of the next dimension up: d mistaken for D.

use shallow_ebm::sec4_guarantees::Expansion;
use shallow_ebm::sec4_guarantees::harmonics::{legendre, multiplicity, relu_coefficients};

use crate::problems::*;
use crate::support::*;

type Case = (Dimension<2, 16>, Dimension<0, 12>);

fn lambda(dimension: usize, degree: usize) -> f64 {
    relu_coefficients(dimension).nth(degree).unwrap()
}

#[test]
fn the_coefficients_and_multiplicities_match_the_reference_values() {
    all(reference_table("relu_funk_hecke").iter().map(|row| {
        let (dimension, k) = (row["D"] as usize, row["k"] as usize);
        assert_eq!(multiplicity(dimension, k), row["multiplicity"]);
        close("λₖ", lambda(dimension, k), row["lambda"], ROUNDING)
    }))
    .holds();
}

#[test]
fn the_recurrence_gives_the_legendre_polynomials() {
    for_all(
        300,
        |((Dimension(d), Dimension(k)), t): (Case, Between<-1, 1>)| {
            close(
                "Pₖ(t)",
                legendre(d, t.0).nth(k).unwrap(),
                plain_legendre(d, k, t.0),
                ROUNDING,
            )
            .and(close(
                "Nₖ",
                multiplicity(d, k),
                plain_multiplicity(d, k),
                QUADRATURE,
            ))
        },
    );
}

#[test]
fn a_coefficient_is_the_mean_of_the_relu_against_its_polynomial() {
    let against_integral = |(Dimension(d), Dimension(k)): Case, shift: usize| {
        let integral = zonal_mean(d, |t| relu(t) * plain_legendre(d, k, t));
        close("λₖ", lambda(d + shift, k), integral, ROUNDING)
    };
    for_all(200, move |case: Case| against_integral(case, 0));
    fails_for_some(100, move |case: Case| against_integral(case, 1));
}

#[test]
fn the_even_coefficients_fall_at_the_cited_rate() {
    for_all(30, |Dimension(dimension): Dimension<2, 16>| {
        let slope = (lambda(dimension, 40_000) / lambda(dimension, 20_000))
            .abs()
            .log2();
        let expected = -(dimension as f64 + 2.0) / 2.0;
        close(
            "slope of log |λₖ|",
            slope,
            expected,
            Tolerance::new("a finite degree", 1e-3),
        )
    });
}

#[test]
fn a_zonal_polynomial_is_recovered_from_its_profile() {
    for_all(
        100,
        |(Dimension(d), recipe, x): (Dimension<2, 16>, AnyPolynomial, Point)| {
            let mut g = Polynomial::anywhere(&recipe, d);
            g.0.iter_mut().for_each(|term| term.2 = axis(d, d - 1));
            let expansion = Expansion::zonal(d, TOP_DEGREE, |t| g.value(&at_height(d, t)));
            let x = x.in_dimension(d);
            close("g(x)", expansion.value(&x), g.value(&x), QUADRATURE)
        },
    );
}

#[test]
fn projection_finds_each_part_of_a_polynomial() {
    for_all(
        30,
        |(Dimension(d), recipe, Dimension(k), x): (
            Dimension<2, 3>,
            AnyPolynomial,
            Degree,
            Point,
        )| {
            let rule = match d {
                2 => equispaced(16, 0.0),
                _ => Rule::sphere(&[3.0], 24),
            };
            let (mut g, x) = (Polynomial::anywhere(&recipe, d), x.in_dimension(d));
            let whole =
                Expansion::project(&points_of(&rule.nodes), &rule.weights, TOP_DEGREE, |y| {
                    g.value(y)
                });
            g.0.retain(|term| term.1 == k);
            close(
                "gₖ(x)",
                whole.filtered(|j| f64::from(j == k)).value(&x),
                g.value(&x),
                QUADRATURE,
            )
        },
    );
}
