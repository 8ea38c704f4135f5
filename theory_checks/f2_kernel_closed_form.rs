//! # §3.2: the kernel of F2
//!
//! **Claim.** F2 is the reproducing kernel Hilbert space of k(x, y) = ∫ σ(θ·x) σ(θ·y) dτ(θ), which
//! has a closed form (App. B.2, citing Cho and Saul).
//!
//! **Verdict.** Holds, with k = (sin α + (π − α) cos α)/(2πD) at the angle α.
//!
//! **Oracle.** Reference values, and the defining integral by quadrature in dimensions 2 to 16.
//!
//! **Control.** Cho and Saul's own normalisation, which is 2D times larger.

use shallow_ebm::Energy;
use shallow_ebm::sec3_setting::{KernelSum, f2_kernel};
use shallow_ebm::sec4_guarantees::harmonics::{legendre, multiplicity, relu_coefficients};

use crate::problems::*;
use crate::support::*;

type Pair = (Dimension<2, 16>, Point, Point);

#[test]
fn the_closed_form_matches_the_reference_values() {
    all(reference_table("f2_kernel").iter().map(|row| {
        let dimension = row["D"] as usize;
        let y = padded(&on_circle(row["angle_degrees"].to_radians()), dimension);
        close("k", f2_kernel(&axis(dimension, 0), &y), row["k"], ROUNDING)
    }))
    .holds();
}

#[test]
fn the_closed_form_is_the_defining_integral_at_any_lengths() {
    let against_integral = |factor: f64, (Dimension(d), x, y): Pair, length: f64| {
        let (x, y) = (x.in_dimension(d), y.in_dimension(d));
        let integral = overlap(|t| relu(length * t), &x, relu, &y);
        close(
            "k(x, y)",
            factor * f2_kernel(&scaled(length, &x), &y),
            integral,
            QUADRATURE,
        )
    };
    for_all(100, move |(pair, length): (Pair, Between<0, 3>)| {
        against_integral(1.0, pair, length.0)
    });
    fails_for_some(20, move |pair: Pair| {
        against_integral(2.0 * pair.0.0 as f64, pair, 1.0)
    });
    assert_eq!(f2_kernel(&[0.0, 0.0], &[1.0, 0.0]), 0.0);
}

#[test]
fn the_kernel_has_the_squared_funk_hecke_coefficients_for_eigenvalues() {
    for_all(100, |(Dimension(d), x, y): Pair| {
        let (x, y) = (x.in_dimension(d), y.in_dimension(d));
        let terms = relu_coefficients(d)
            .zip(legendre(d, dot(&x, &y)))
            .enumerate()
            .take(1000);
        let series = terms.map(|(k, (lambda, p))| lambda * lambda * multiplicity(d, k) * p);
        let tail = Tolerance::new("the series beyond degree 1000", 1e-8);
        close("Σ λₖ² Nₖ Pₖ", series.sum(), f2_kernel(&x, &y), tail)
    });
}

#[test]
fn the_f2_norm_bounds_every_value_as_a_reproducing_kernel_demands() {
    for_all(
        200,
        |(Dimension(d), recipe, x): (Dimension<2, 16>, AnyPolynomial, Point)| {
            let (f, x) = (
                Polynomial::anywhere(&recipe, d).even_plus_linear(),
                x.in_dimension(d),
            );
            let bound = f.expansion().f2_norm() * f2_kernel(&x, &x).sqrt();
            at_most("|f(x)| ≤ ‖f‖_F2 √k(x, x)", f.value(&x).abs(), bound)
        },
    );
}

#[test]
fn a_sum_of_kernels_has_the_gradient_of_its_values() {
    for_all(
        100,
        |((Dimension(d), x, y), z, a): (Pair, Point, Between<-2, 2>)| {
            let centres = [scaled(2.0, &y.in_dimension(d)), z.in_dimension(d)];
            let f = KernelSum::new(vec![a.0, 1.0], matrix_of(&centres)).unwrap();
            let x = scaled(1.5, &x.in_dimension(d));
            let expected = numerical_gradient(|x| f.energies(&matrix_of(&[x.to_vec()]))[0], &x);
            assert_eq!(f.dimension(), d);
            all_close(
                "∇f",
                f.gradients(&matrix_of(&[x])).row(0),
                &expected,
                FINITE_DIFFERENCE,
            )
        },
    );
}
