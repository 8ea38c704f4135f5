//! # Lemma 8: differentiating a function's harmonics
//!
//! **Claim.** The harmonics of a partial derivative are the derivatives of the harmonics:
//! (∂ᵢg)ₖ = ∂ᵢ(gₖ), with ∂ taken on the harmonic extension.
//!
//! **Verdict.** Holds once corrected: (∂ᵢg)ₖ = ∂ᵢ(gₖ₊₁). A derivative of a harmonic of degree k + 1
//! has degree k, and the proof uses just that.
//!
//! **Oracle.** The projection Nₖ ∫ ∂ᵢg(y) Pₖ(x·y) dτ(y), by quadrature.
//!
//! **Control.** The printed index, on g = x₁x₂.

use crate::problems::*;
use crate::support::*;

/// (∂₁g)ₖ against ∂₁(gⱼ), at x.
fn compare(g: &Polynomial, k: usize, j: usize, x: &[f64]) -> Comparison {
    let (g, dimension) = (g.expansion(), x.len());
    let weighted = |y: &[f64]| g.gradient(y)[0] * plain_legendre(dimension, k, dot(x, y));
    let projection = plain_multiplicity(dimension, k) * plane_rule(dimension, &[]).mean(weighted);
    let of_harmonic = g.filtered(|degree| f64::from(degree == j)).gradient(x)[0];
    close(
        &format!("(∂₁g)_{k} against ∂₁(g_{j})"),
        projection,
        of_harmonic,
        QUADRATURE,
    )
}

#[test]
fn as_printed_it_fails_for_a_product_of_two_coordinates() {
    let product = Polynomial(vec![(0.5, 2, normalized(&[1.0, 1.0]))]);
    compare(&product, 2, 2, &axis(2, 1)).is_rejected();
    compare(&product, 1, 2, &axis(2, 1)).holds();
}

#[test]
fn differentiation_lowers_each_degree_by_one() {
    for_all(
        80,
        |(Dimension(d), recipe, x): (Dimension<2, 8>, AnyPolynomial, Point)| {
            let g = Polynomial::planar(&recipe, d);
            let k = g.0[0].1.saturating_sub(1);
            compare(&g, k, k + 1, &in_plane(x, d))
        },
    );
}

#[test]
fn the_partial_derivatives_are_those_of_the_extension_by_homogeneous_polynomials() {
    for_all(
        100,
        |(Dimension(d), recipe, x, radius): (
            Dimension<2, 16>,
            AnyPolynomial,
            Point,
            Between<0, 1>,
        )| {
            let g = Polynomial::anywhere(&recipe, d);
            let extension = |y: &[f64]| -> f64 {
                let term = |(a, k, e): &(f64, usize, Vec<f64>)| {
                    a * norm(y).powi(*k as i32)
                        * plain_legendre(d, *k, dot(e, y) / norm(y).max(1e-300))
                };
                g.0.iter().map(term).sum()
            };
            all([0.0, radius.0].map(|radius| {
                let (y, library) = (scaled(radius, &x.in_dimension(d)), g.expansion());
                all_close(
                    "∂g",
                    &library.gradient(&y),
                    &numerical_gradient(extension, &y),
                    FINITE_DIFFERENCE,
                )
                .and(close("g", library.value(&y), extension(&y), ROUNDING))
            }))
        },
    );
}
