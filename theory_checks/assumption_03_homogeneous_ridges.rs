//! # Assumption 3: a sum of smooth, 1-homogeneous functions of few coordinates
//!
//! **Claim.** The target's energy is Σⱼ φⱼ(Uⱼx), with each φⱼ 1-homogeneous on the unit ball of ℝᵏ
//! and ∇φⱼ Lipschitz there.
//!
//! **Verdict.** A hypothesis, whose smoothness is to be read on the unit sphere of ℝᵏ alone, as the
//! proof of Corollary 2 uses it. Read on the whole ball it admits only linear φⱼ: the gradient of a
//! 1-homogeneous function is constant along each ray, so it is Lipschitz near the origin only if it
//! is constant. Corollary 2 also needs the φⱼ to be even plus linear.
//!
//! **Oracle.** Finite differences.
//!
//! **Control.** A linear φ, which must not be flagged.

use std::f64::consts::FRAC_PI_2;

use crate::problems::*;
use crate::support::*;

/// |∇φ(y) − ∇φ(z)|/|y − z|, for the 1-homogeneous extension φ of g.
fn quotient(g: &Polynomial, y: &[f64], z: &[f64]) -> f64 {
    let g = g.expansion();
    let [at_y, at_z] = [y, z].map(|at| numerical_gradient(|y| g.homogeneous_value(y), at));
    norm(&plus(&at_y, -1.0, &at_z)) / norm(&plus(y, -1.0, z))
}

#[test]
fn as_printed_it_excludes_the_simplest_function_that_is_not_linear() {
    // Frequency 2 gives φ(y) = (y₁² − y₂²)/|y|, and frequency 1 gives φ(y) = y₁.
    for radius in [1.0, 0.1, 0.01, 0.001] {
        let across_the_origin = |frequency| {
            let measured = quotient(
                &Polynomial::wave(frequency),
                &[radius, 0.0],
                &[-radius, 0.0],
            );
            close(
                "Lipschitz quotient of ∇φ",
                measured,
                1.0 / radius,
                FINITE_DIFFERENCE,
            )
        };
        across_the_origin(2).holds();
        across_the_origin(1).is_rejected();
    }
}

#[test]
fn every_lipschitz_quotient_doubles_at_half_the_radius() {
    for_all(
        100,
        |(Dimension(k), recipe, y): (Dimension<2, 6>, AnyPolynomial, Point)| {
            let (g, y) = (Polynomial::anywhere(&recipe, k), y.in_dimension(k));
            let at = |radius: f64| quotient(&g, &scaled(radius, &y), &scaled(-radius, &y));
            close(
                "quotient at radius ½",
                at(0.5),
                2.0 * at(1.0),
                FINITE_DIFFERENCE,
            )
        },
    );
}

#[test]
fn with_smoothness_asked_on_the_sphere_only_every_wave_qualifies() {
    for_all(
        200,
        |(Dimension(frequency), angle, gap): (Dimension<2, 8>, Between<0, 7>, Between<-4, 1>)| {
            // Along the circle ∇φ changes at the rate |g + g″|, and an arc is at most π/2 chords long.
            let lipschitz = (frequency * frequency - 1) as f64 * FRAC_PI_2;
            let [y, z] = [angle.0, angle.0 + gap.0.exp()].map(on_circle);
            at_most(
                "quotient on the circle",
                quotient(&Polynomial::wave(frequency), &y, &z),
                lipschitz,
            )
        },
    );
}
