//! # App. B.2: the flows (29) and (30) in F2
//!
//! **Claim.** (29) is the gradient flow of the convex G, and for q = 1 the m-particle form of (30).
//! (30) reaches the minimiser h* at a linear rate, and the limits t → ∞ and m → ∞ both lead to F(h*).
//!
//! **Verdict.** Holds once (29) is given the minus sign that (30) has, which may be a slip of our OCR copy.
//!
//! **Oracle.** Finite differences of G as a plain sum, and its minimum by proximal gradient descent.
//!
//! **Control.** The printed sign, along which G rises; and a faster rate than strong convexity gives.

use shallow_ebm::app_b_dynamics::{Objective, RandomFeatures};

use crate::problems::*;
use crate::support::*;

const RIDGE: f64 = 0.01;

/// The library's velocity (29) for unevenly drawn features, and m∇G.
fn velocity_and_gradient((grids, weights): (AnyGrids, AnyMasses)) -> (Vec<f64>, Vec<f64>) {
    let (grids, weights) = (Grids::random(&grids), masses(&weights));
    let q = |theta: &[f64]| 1.0 + 0.5 * theta[1];
    let plain = |w: &[f64]| {
        let penalty: f64 = w
            .iter()
            .zip(&grids.neurons.nodes)
            .map(|(w, theta)| w * w * q(theta))
            .sum();
        grids.cross_entropy(|x| grids.energy(w, x) / 9.0) + LAMBDA * penalty / 9.0
    };
    let (data, base) = (matrix_of(&grids.data.nodes), grids.domain.to_library());
    let objective = Objective::new(&data, &base, LAMBDA).unwrap();
    let features = RandomFeatures::new(points_of(&grids.neurons.nodes), q).unwrap();
    assert!((objective.feature_value(&features, &weights) - plain(&weights)).abs() < ROUNDING.size);
    let mut moved = weights.clone();
    objective
        .feature_flow(&features, &mut moved, 0.5, 1)
        .unwrap();
    (
        scaled(2.0, &plus(&moved, -1.0, &weights)),
        scaled(9.0, &numerical_gradient(plain, &weights)),
    )
}

#[test]
fn with_a_minus_sign_equation_29_descends_the_objective() {
    for_all(50, |case| {
        let (velocity, gradient) = velocity_and_gradient(case);
        all_close(
            "dw/dt",
            &velocity,
            &scaled(-1.0, &gradient),
            FINITE_DIFFERENCE,
        )
    });
}

#[test]
fn as_printed_equation_29_climbs() {
    let grids = Grids::three_points();
    let objective =
        |w: &[f64]| grids.cross_entropy(|x| grids.energy(w, x) / 72.0) + RIDGE * dot(w, w) / 72.0;
    // At w = 0 the printed velocity is ⟨dR, σ⟩: the data's moment less that of τ.
    let neurons = grids.neurons.nodes.iter();
    let printed: Vec<f64> = neurons
        .map(|theta| -grids.moment_error(&grids.domain, theta))
        .collect();
    at_most("G after a printed step", objective(&printed), 0.0).is_rejected();
    at_most(
        "G after the opposite step",
        objective(&scaled(-1.0, &printed)),
        0.0,
    )
    .holds();
}

/// F(h*) on equally spaced neurons, by the oracle's own descent.
fn least_objective(grids: &Grids) -> f64 {
    let strength = RIDGE * grids.neurons.nodes.len() as f64;
    let mu = grids.minimize_penalised(120, |mass, step| mass / (1.0 + 2.0 * step * strength));
    grids.cross_entropy(|x| grids.energy(&mu, x)) + strength * dot(&mu, &mu)
}

#[test]
fn the_excess_falls_at_the_linear_rate_that_strong_convexity_gives() {
    let grids = Grids::three_points();
    let (data, base) = (matrix_of(&grids.data.nodes), grids.domain.to_library());
    let objective = Objective::new(&data, &base, RIDGE).unwrap();
    let features = RandomFeatures::new(points_of(&grids.neurons.nodes), |_| 1.0).unwrap();
    let (least, mut weights) = (least_objective(&grids), vec![0.0; 72]);
    let excesses: Vec<f64> = (0..5)
        .map(|_| {
            let excess = objective.feature_value(&features, &weights) - least;
            objective
                .feature_flow(&features, &mut weights, 1.0, 50)
                .unwrap();
            excess
        })
        .collect();
    // In continuous time the excess falls at least as fast as e^(−4λt).
    let falls_like = |rate: f64| {
        all(excesses.windows(2).map(|pair| {
            at_most(
                "excess kept over time 50",
                pair[1] / pair[0],
                (-50.0 * rate).exp(),
            )
        }))
    };
    falls_like(4.0 * RIDGE).holds();
    falls_like(8.0 * RIDGE).is_rejected();
    at_least("the last excess", excesses[4], 0.0).holds();
}

#[test]
fn the_features_follow_the_mean_field_at_every_time_as_they_grow_in_number() {
    let grids = Grids::three_points();
    let (data, base) = (matrix_of(&grids.data.nodes), grids.domain.to_library());
    let objective = Objective::new(&data, &base, RIDGE).unwrap();
    // The error of equally spaced features falls like 1/m².
    let spacing = Tolerance::new("500 directions", 1e-4);
    for steps in [1, 10, 100] {
        let limit = objective.mean_field_flow(5.0, steps).unwrap();
        let with = |width: usize| {
            let ring = equispaced(width, 0.1).nodes;
            let features = RandomFeatures::new(points_of(&ring), |_| 1.0).unwrap();
            let mut weights = vec![0.0; width];
            objective
                .feature_flow(&features, &mut weights, 5.0, steps)
                .unwrap();
            let h: Vec<f64> = ring.iter().map(|theta| limit.density(theta)).collect();
            close(
                "G against F(h)",
                objective.feature_value(&features, &weights),
                objective.mean_field_value(&limit),
                spacing,
            )
            .and(close(
                "distance from h",
                features.norm(&plus(&weights, -1.0, &h)),
                0.0,
                spacing,
            ))
        };
        with(500).holds();
        with(5).is_rejected();
    }
}

#[test]
fn the_limits_in_time_and_in_width_commute() {
    let mut grids = Grids::three_points();
    let (data, base) = (matrix_of(&grids.data.nodes), grids.domain.to_library());
    let objective = Objective::new(&data, &base, RIDGE).unwrap();
    let width_first = objective.mean_field_value(&objective.mean_field_flow(8.0, 150).unwrap());
    for (width, error) in [(50, 1e-2), (500, 1e-4)] {
        grids.neurons = equispaced(width, 0.1);
        close(
            "min G against F(h*)",
            least_objective(&grids),
            width_first,
            Tolerance::new("the directions' spacing", error),
        )
        .holds();
    }
}
