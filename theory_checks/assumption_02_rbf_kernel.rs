//! # Assumption 2: a bounded, smooth and strictly positive kernel
//!
//! **Claim.** The RBF kernel of bandwidth σ is strictly positive definite on the sphere, with
//! k ≤ C₂ = 1 and |∇ₓk| ≤ C₃ = 1/σ².
//!
//! **Verdict.** Holds, for the Riemannian gradient.
//!
//! **Oracle.** Finite differences of the library's kernel, and its eigenvalues on the circle, which
//! are Bessel functions.
//!
//! **Control.** The Euclidean gradient exceeds 1/σ² at σ = 2.

use std::f64::consts::PI;

use shallow_ebm::sec3_setting::Rbf;
use shallow_ebm::sec4_guarantees::bounds::KernelBounds;

use crate::support::*;

#[test]
fn the_kernel_and_its_gradient_are_within_the_stated_constants() {
    for_all(
        500,
        |(dimension, x, y, log_bandwidth): (Dimension<2, 16>, Point, Point, Between<-1, 2>)| {
            let (x, y) = (x.in_dimension(dimension.0), y.in_dimension(dimension.0));
            let bandwidth = log_bandwidth.0.exp();
            let (kernel, bounds) = (
                Rbf::new(bandwidth).unwrap(),
                KernelBounds::rbf(bandwidth * bandwidth),
            );
            let gradient = numerical_sphere_gradient(|x| kernel.kernel(x, &y), &x);
            close(
                "k",
                kernel.kernel(&x, &y),
                rbf(&x, &y, bandwidth * bandwidth),
                ROUNDING,
            )
            .and(close(
                "k(x, x) against C₂",
                kernel.kernel(&x, &x),
                bounds.value,
                ROUNDING,
            ))
            .and(at_most("k against C₂", kernel.kernel(&x, &y), bounds.value))
            .and(at_most("|∇k| against C₃", norm(&gradient), bounds.gradient))
        },
    );
}

#[test]
fn the_steepest_slope_at_unit_bandwidth_is_at_the_golden_ratio() {
    let along = |angle: f64| Rbf::default().kernel(&on_circle(angle), &on_circle(0.0));
    let (_, steepest) = maximize(|angle| -derivative(along, angle), 0.0, PI);
    let t = (5f64.sqrt() - 1.0) / 2.0;
    close(
        "sup |∇k|",
        steepest,
        t.sqrt() * (t - 1.0).exp(),
        FINITE_DIFFERENCE,
    )
    .holds();
}

#[test]
fn the_constant_is_for_the_riemannian_gradient_only() {
    let (x, y) = (on_circle(PI), on_circle(0.0));
    let euclidean = norm(&numerical_gradient(|x| rbf(x, &y, 4.0), &x));
    at_most(
        "the Euclidean |∇k| at σ = 2",
        euclidean,
        KernelBounds::rbf(4.0).gradient,
    )
    .is_rejected();
}

#[test]
fn every_eigenvalue_on_the_circle_is_a_positive_bessel_function() {
    for_all(100, |(order, rate): (Dimension<0, 6>, Between<1, 9>)| {
        let kernel = Rbf::new(rate.0.powf(-0.5)).unwrap();
        let integrand =
            |t: f64| kernel.kernel(&on_circle(t), &on_circle(0.0)) * (order.0 as f64 * t).cos();
        let exact = (-rate.0).exp() * bessel_i(order.0 as u32, rate.0);
        close(
            "an eigenvalue over e^(−γ)Iⱼ(γ)",
            circle_mean(integrand, &[PI]) / exact,
            1.0,
            QUADRATURE,
        )
    });
}

#[test]
fn in_any_dimension_the_constant_of_the_gradient_is_nearly_attained_by_a_wide_kernel() {
    for_all(
        100,
        |(Dimension(d), mirror, bandwidth): (Dimension<2, 16>, Point, Between<3, 30>)| {
            // At a right angle the slope is e^(−1/σ²)/σ².
            let [x, y] = [0, 1].map(|i| reflected(&axis(d, i), &mirror.in_dimension(d)));
            let kernel = Rbf::new(bandwidth.0).unwrap();
            let slope = norm(&numerical_sphere_gradient(|x| kernel.kernel(x, &y), &x));
            within_factor(
                "|∇k|",
                slope,
                KernelBounds::rbf(bandwidth.0.powi(2)).gradient,
                1.12,
            )
        },
    );
}

#[test]
fn in_any_dimension_its_quadratic_form_is_at_least_that_of_its_first_two_features() {
    // k = e^(−γ) Σⱼ γʲ(x·y)ʲ/j!, and each power is a positive kernel.
    type Case = (
        Dimension<2, 16>,
        Several<(Point, Between<-1, 1>), 1, 8>,
        Between<-1, 2>,
    );
    let against = |(Dimension(d), terms, log_bandwidth): Case, factor: f64| {
        let (kernel, rate) = (
            Rbf::new(log_bandwidth.0.exp()).unwrap(),
            (-2.0 * log_bandwidth.0).exp(),
        );
        let terms = Vec::from_iter(terms.0.iter().map(|(x, c)| (x.in_dimension(d), c.0)));
        let form = |k: &dyn Fn(&[f64], &[f64]) -> f64| -> f64 {
            let pairs = terms
                .iter()
                .flat_map(|(x, a)| terms.iter().map(move |(y, b)| a * b * k(x, y)));
            pairs.sum()
        };
        let floor = form(&|x, y| (-rate).exp() * (1.0 + rate * dot(x, y)));
        at_least(
            "Σ cᵢcⱼ k(xᵢ, xⱼ)",
            form(&|x, y| kernel.kernel(x, y)),
            factor * floor,
        )
    };
    for_all(300, move |case| against(case, 1.0));
    fails_for_some(300, move |case| against(case, 1.05));
}
