//! # Lemma 7: approximating a function and its gradient from a ball of F2
//!
//! **Claim.** For δ above a constant, an even g with |g|, |∇g| ≤ η and an L-Lipschitz gradient has
//! a ĝ with ‖ĝ‖_F2 ≤ δ whose value and gradient both err by at most a multiple of
//! (δ/η)^(−2/(d+1)) log(δ/η): equation (25).
//!
//! **Rests on.** Lemma 8.
//!
//! **Verdict.** Holds once corrected: it is δ/η that must be large. Step (26) of the proof fails,
//! since the Laplacian of ∂g − (∂g·x)x does not vanish inside the sphere, so smoothing does not
//! commute with ∇. It does commute with the rotations Lᵢⱼ = xᵢ∂ⱼ − xⱼ∂ᵢ, and |∇g|² = Σ_{i<j}
//! (Lᵢⱼg)². The scalar estimate, applied to each Lᵢⱼg, then gives (25).
//!
//! **Oracle.** Poisson integrals by quadrature, and gradients by hand or by finite differences.
//!
//! **Control.** The rate without its logarithm, and an odd g.

use shallow_ebm::Energy;
use shallow_ebm::sec3_setting::f2_kernel;
use shallow_ebm::sec4_guarantees::{Expansion, approximate_in_f2};

use crate::problems::*;
use crate::support::*;

/// The harmonic extension at y of a function of the first two coordinates, for y in their plane.
fn poisson_integral(g: impl Fn(&[f64]) -> f64, y: &[f64]) -> f64 {
    let kernel = |x: &[f64]| (1.0 - dot(y, y)) / norm(&plus(x, -1.0, y)).powi(y.len() as i32);
    // The kernel has no kink. Cutting the rule only gives it more nodes.
    plane_rule(y.len(), &[axis(2, 0), axis(2, 1)]).mean(|x| kernel(x) * g(x))
}

/// Errors in value and in gradient for g = u|u|/4 with u = 2x_D² − 1, whose second derivative
/// jumps, beside each budget δ. This g has η = 1.
fn errors_on_a_crease(dimension: usize) -> [(f64, f64, f64); 3] {
    let u = |t: f64| 2.0 * t * t - 1.0;
    let profile = |t: f64| u(t) * u(t).abs() / 4.0;
    let pole = axis(dimension, dimension - 1);
    let places: Vec<_> = meridian(dimension).collect();
    approximants(&Expansion::zonal(dimension, FINE_DEGREE, profile)).map(|(delta, smooth)| {
        let (values, scores) = (
            smooth.energies(&matrix_of(&places)),
            smooth.scores(&points_of(&places)),
        );
        let in_value = places
            .iter()
            .zip(values)
            .map(|(x, value)| value - profile(dot(x, &pole)));
        let in_gradient = places.iter().zip(scores.rows()).map(|(x, score)| {
            let t = dot(x, &pole);
            norm(&plus(score, 2.0 * t * u(t).abs(), &tangent(x, &pole)))
        });
        (delta, sup(in_value), sup(in_gradient))
    })
}

#[test]
fn as_printed_it_promises_no_error_where_error_is_unavoidable() {
    for dimension in [2, 3, 15] {
        // However large δ is, g may be the constant η = δ.
        let (delta, x) = (1e6, axis(dimension, 0));
        let least_error = delta - delta * f2_kernel(&x, &x).sqrt();
        at_most(
            "least error ≤ (25)",
            least_error,
            delta * lemma_rate(dimension, 1.0),
        )
        .is_rejected();
        assert!(approximate_in_f2(&Expansion::zonal(dimension, 0, |_| delta), delta).is_none());
    }
}

#[test]
fn with_the_threshold_on_the_ratio_values_and_gradients_converge_at_the_rate() {
    for dimension in 2..=4 {
        let errors = errors_on_a_crease(dimension);
        let values = errors.map(|(delta, error, _)| error / lemma_rate(dimension, delta));
        let gradients = errors.map(|(delta, _, error)| error / lemma_rate(dimension, delta));
        first_constant_serves(&format!("value error/rate, D = {dimension}"), &values).holds();
        first_constant_serves(&format!("gradient error/rate, D = {dimension}"), &gradients).holds();
    }
}

#[test]
fn the_gradient_error_in_terms_of_the_damping_needs_its_logarithm() {
    // On the circle g″ jumps by 4. Poisson's kernel turns a kink of that size in g′ into an error of
    // (4/π)(1 − r) log(1/(1 − r)) + O(1 − r).
    let [_, (_, _, coarse), (_, _, fine)] = errors_on_a_crease(2);
    let growth = (fine / 0.01 - coarse / 0.03) / 3f64.ln();
    let next_order = Tolerance::new("the next order in 1 − r", 0.05);
    close(
        "coefficient of the logarithm",
        growth,
        4.0 / std::f64::consts::PI,
        next_order,
    )
    .holds();
    close("no logarithm", growth, 0.0, next_order).is_rejected();
}

#[test]
fn equation_26_fails_for_a_product_of_two_coordinates() {
    // g = x₁x₂ on the circle, and the first coordinate of the gradient at y = (0, ½).
    let g = Polynomial(vec![(0.5, 2, normalized(&[1.0, 1.0]))]).expansion();
    let y = [0.0, 0.5];
    let extension = poisson_integral(|x| x[1] - 2.0 * x[0] * x[0] * x[1], &y);
    close(
        "harmonic extension of ∇₁g",
        extension,
        5.0 / 16.0,
        QUADRATURE,
    )
    .holds();
    close(
        "(26)",
        tangent(&y, &g.gradient(&y))[0],
        extension,
        QUADRATURE,
    )
    .is_rejected();
}

#[test]
fn smoothing_is_a_poisson_average_and_commutes_with_rotations() {
    type Case = (Dimension<2, 6>, AnyPolynomial, Point, Between<0, 1>);
    for_all(15, |(Dimension(d), recipe, x, twice_r): Case| {
        let (g, x, r) = (
            Polynomial::planar(&recipe, d),
            in_plane(x, d),
            twice_r.0 / 2.0,
        );
        let spin = |y: &[f64]| padded(&[-y[1], y[0]], d);
        let rotated = |y: &[f64]| derivative(|t| g.value(&plus(y, t, &spin(y))), 0.0);
        let (smooth, y) = (g.expansion().filtered(|k| r.powi(k as i32)), scaled(r, &x));
        let of_smooth = dot(&smooth.gradient(&x), &spin(&x));
        close(
            "ĝ(x)",
            smooth.value(&x),
            poisson_integral(|y| g.value(y), &y),
            QUADRATURE,
        )
        .and(close(
            "L₁₂ĝ(x)",
            of_smooth,
            poisson_integral(rotated, &y),
            FINITE_DIFFERENCE,
        ))
    });
}

#[test]
fn the_rotations_add_up_to_the_gradient() {
    for_all(
        100,
        |(Dimension(d), recipe, x): (Dimension<2, 16>, AnyPolynomial, Point)| {
            let (g, x) = (Polynomial::anywhere(&recipe, d), x.in_dimension(d));
            let partial = g.expansion().gradient(&x);
            let pairs = (0..d).flat_map(|j| (0..j).map(move |i| (i, j)));
            let squares = pairs.map(|(i, j)| (x[i] * partial[j] - x[j] * partial[i]).powi(2));
            let expected = norm(&numerical_sphere_gradient(|y| g.value(y), &x));
            close(
                "(Σ (Lᵢⱼg)²)^½",
                squares.sum::<f64>().sqrt(),
                expected,
                FINITE_DIFFERENCE,
            )
        },
    );
}

#[test]
fn evenness_is_needed() {
    let value_at_a_crest = |frequency| {
        let approximant = approximate_in_f2(&Polynomial::wave(frequency).expansion(), 1e6).unwrap();
        close(
            "ĝ at a crest",
            approximant.function.value(&axis(2, 0)),
            1.0,
            ROUNDING,
        )
    };
    value_at_a_crest(4).holds();
    value_at_a_crest(3).is_rejected();
}
