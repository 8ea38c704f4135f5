//! # Observation 2: multipliers can stand for the constraints of a probability measure
//!
//! **Claim.** The minimum of f over probability measures equals that of f(ν) − ∫ g dν + λ(∫ dν − 1),
//! and equals the minimum over all signed ν of the supremum of this over λ and g ≥ 0.
//!
//! **Verdict.** The outer equality holds, and is the one that the proofs use. A positive g lowers
//! the middle expression by ∫ g dν, so there g must be 0 or be maximised over.
//!
//! **Oracle.** Exhaustive search over a grid of signed measures on three points, for an f that need
//! not be convex.
//!
//! **Control.** g ≡ 1 in the middle expression, and the supremum without g.

use crate::problems::*;
use crate::support::*;

/// Multipliers this large outweigh any gain from leaving the simplex by one step of the grid.
const LARGE: f64 = 1e4;

type Coefficients = Several<Between<-3, 3>, 6, 6>;

/// The least `cost` among measures on three points with masses in sixths from −1 to 2.
fn least(cost: impl Fn(&[f64]) -> f64) -> f64 {
    let mass = |index: u32| f64::from(index % 19) / 6.0 - 1.0;
    let measures = (0..19u32.pow(3)).map(|i| [mass(i), mass(i / 19), mass(i / 361)]);
    measures.map(|nu| cost(&nu)).fold(f64::INFINITY, f64::min)
}

fn least_over_probabilities(f: impl Fn(&[f64]) -> f64) -> f64 {
    let is_probability =
        |nu: &[f64]| nu.iter().all(|&m| m >= 0.0) && (nu.iter().sum::<f64>() - 1.0).abs() < 1e-9;
    least(|nu| {
        if is_probability(nu) {
            f(nu)
        } else {
            f64::INFINITY
        }
    })
}

/// The outer equality, with g between 0 and `largest_g`. A linear function peaks at a corner of its
/// box.
fn outer_equality(c: Coefficients, largest_g: f64) -> Comparison {
    let f = |nu: &[f64]| -> f64 {
        (0..3)
            .map(|i| c.0[i].0 * nu[i] + c.0[i + 3].0 * nu[i] * nu[i])
            .sum()
    };
    let supremum = |nu: &[f64]| {
        let over_g: f64 = nu.iter().map(|mass| relu(-largest_g * mass)).sum();
        f(nu) + over_g + sup([LARGE * (nu.iter().sum::<f64>() - 1.0)])
    };
    close(
        "min sup",
        least(supremum),
        least_over_probabilities(f),
        QUADRATURE,
    )
}

#[test]
fn the_supremum_over_multipliers_enforces_both_constraints() {
    for_all(50, |c| outer_equality(c, LARGE));
    fails_for_some(50, |c| outer_equality(c, 0.0));
}

#[test]
fn the_middle_expression_holds_for_zero_g_only() {
    let with = |g: f64| {
        let middle =
            |nu: &[f64]| dot(nu, nu) - dot(&[g; 3], nu) + 5.0 * (nu.iter().sum::<f64>() - 1.0);
        close(
            "middle expression",
            least_over_probabilities(middle),
            1.0 / 3.0,
            ROUNDING,
        )
    };
    with(0.0).holds();
    with(1.0).is_rejected();
}
