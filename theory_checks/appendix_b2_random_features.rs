//! # App. B.2: random features
//!
//! **Claim.** Directions drawn with density q give a kernel k_m that approximates k, whose space H_m
//! has the norm ((1/m) Σ wᵢ² q(θᵢ))^½. With a good q, H_m comes within
//! O((m/log m)^(−(d+3)/2)) of every function of the unit ball of F2, in L².
//!
//! **Verdict.** The kernel and the norm hold. The exponent should be −(d+3)/(2d), which may be a slip
//! of our OCR copy. The two agree on the circle, and beyond it no m functions at all achieve the
//! printed one. The constraint ‖w‖₂ ≤ 1 in (11) is stray: it would shrink the class to {0} as m grows.
//!
//! **Oracle.** The kernel's closed form; the least norm that interpolates; the eigenvalues of a Gram matrix.
//!
//! **Control.** Features from q, treated as if they were uniform; and the printed exponent.

use shallow_ebm::app_b_dynamics::RandomFeatures;
use shallow_ebm::sec3_setting::f2_kernel;
use shallow_ebm::sec4_guarantees::harmonics::kolmogorov_width;
use shallow_ebm::{Energy, Points};

use crate::problems::*;
use crate::support::*;

/// A density against τ in any dimension.
fn tilted(theta: &[f64]) -> f64 {
    1.0 + 0.8 * theta[0]
}

#[test]
fn the_sampled_kernel_is_unbiased() {
    let mut random = Random::new("sampled kernel");
    for dimension in [2, 5] {
        let mut draw = || {
            // Of θ and −θ, keep each in proportion to its density.
            let theta = random.unit_vector(dimension);
            scaled(
                if random.between(0.0, 2.0) < tilted(&theta) {
                    1.0
                } else {
                    -1.0
                },
                &theta,
            )
        };
        let sets: Vec<Points> = (0..500)
            .map(|_| points_of(&(0..40).map(|_| draw()).collect::<Vec<_>>()))
            .collect();
        let (x, y) = (axis(dimension, 0), padded(&[0.8, 0.6], dimension));
        let mean_with = |q: fn(&[f64]) -> f64| {
            let kernel = |set: &Points| RandomFeatures::new(set.clone(), q).unwrap().kernel(&x, &y);
            let estimate = Estimate::mean_of(&sets.iter().map(kernel).collect::<Vec<_>>());
            consistent_with("k_m(x, y)", estimate, f2_kernel(&x, &y))
        };
        mean_with(tilted).holds();
        mean_with(|_| 1.0).is_rejected();
    }
}

#[test]
fn the_norm_of_the_sampled_kernels_space_is_as_printed() {
    for_all(50, |(weights, offset): (AnyMasses, Between<0, 7>)| {
        // An odd number of equally spaced features is independent, and their values there fix them.
        let ring = equispaced(9, offset.0).nodes;
        let features = RandomFeatures::new(points_of(&ring), tilted).unwrap();
        let values = features
            .network(&masses(&weights))
            .energies(&matrix_of(&ring));
        let gram = ring
            .iter()
            .map(|x| ring.iter().map(|y| features.kernel(x, y)).collect());
        let interpolated = inverse_quadratic_form(gram.collect(), values);
        close(
            "‖f‖² in H_m",
            features.norm(&masses(&weights)).powi(2),
            interpolated,
            QUADRATURE,
        )
    });
}

#[test]
fn the_constraint_in_equation_11_would_shrink_the_class_to_zero() {
    let mut random = Random::new("constrained weights");
    for width in [10, 1000] {
        let directions: Vec<_> = (0..width).map(|_| random.unit_vector(3)).collect();
        // Among unit vectors w, this one makes f largest at the first axis.
        let mut best: Vec<f64> = directions.iter().map(|theta| relu(theta[0])).collect();
        best = scaled(norm(&best).max(1e-9).recip(), &best);
        let f = RandomFeatures::new(points_of(&directions), |_| 1.0)
            .unwrap()
            .network(&best);
        at_most(
            "largest f(x) ≤ 1/√m",
            f.energies(&matrix_of(&[axis(3, 0)]))[0],
            f64::from(width).powf(-0.5),
        )
        .holds();
    }
}

#[test]
fn the_widths_of_the_ball_are_the_roots_of_the_kernels_eigenvalues() {
    let nodes = Points::fibonacci(300);
    let gram = faer::Mat::from_fn(300, 300, |i, j| {
        f2_kernel(nodes.row(i), nodes.row(j)) / 300.0
    });
    let rising = gram.self_adjoint_eigenvalues(faer::Side::Lower).unwrap();
    let ratios = rising
        .iter()
        .rev()
        .take(31)
        .enumerate()
        .map(|(m, value)| value.sqrt() / kolmogorov_width(3, m));
    all_close(
        "√eigenvalue/width",
        &ratios.collect::<Vec<_>>(),
        &[1.0; 31],
        Tolerance::new("300 nodes", 0.05),
    )
    .holds();
}

/// The slope of log width against log m, while the degree grows a thousandfold.
fn exponent(d: usize) -> f64 {
    let (few, many) = (100usize.pow(d as u32), 100_000usize.pow(d as u32));
    let fall = kolmogorov_width(d + 1, many) / kolmogorov_width(d + 1, few);
    fall.ln() / (many as f64 / few as f64).ln()
}

const FINITE_DEGREE: Tolerance = Tolerance::new("a finite degree", 0.01);

#[test]
fn no_features_achieve_the_printed_exponent_beyond_the_circle() {
    let printed = |d: usize| {
        close(
            "exponent",
            exponent(d),
            -(d as f64 + 3.0) / 2.0,
            FINITE_DEGREE,
        )
    };
    printed(1).holds();
    printed(2).is_rejected();
    printed(3).is_rejected();
}

#[test]
fn the_best_exponent_is_the_printed_one_over_d() {
    for d in 1..=3 {
        close(
            "exponent",
            exponent(d),
            -(d as f64 + 3.0) / (2.0 * d as f64),
            FINITE_DEGREE,
        )
        .holds();
    }
}
