//! # Theorem 6: a wide network's gradient flow reaches the global minimum
//!
//! **Claim.** The particles move along −∇ δF/δμ = −m∇G. If their starting law separates a small
//! sphere of parameters from a large one, and the flow converges, then as m grows it ends at the
//! global minimum of (9). The paper cites this informally from Chizat and Bach (2018).
//!
//! **Verdict.** Illustrated only, for the likelihood. The ReLU is not differentiable, so the cited
//! theorem is a guide. The velocity printed in B.1 needs 2λ(w, θ) for λ(w, θ).
//!
//! **Oracle.** The convex problem on a grid of neurons, and finite differences of (10) as a plain sum.
//!
//! **Control.** A start with only positive weights, which can never change sign; too few neurons; and
//! the printed velocity.

use shallow_ebm::app_b_dynamics::Objective;

use crate::problems::*;
use crate::support::*;

#[test]
fn a_wide_start_of_both_signs_reaches_the_convex_minimum() {
    let mut random = Random::new("turn of the starting directions");
    for directions in [32, 64] {
        let end =
            Grids::three_points().end_of_particle_flow(&[1.0, -1.0], directions, random.angle());
        close(
            &format!("G with m = {}", 2 * directions),
            end,
            *CONVEX_MINIMUM,
            CHATTER,
        )
        .holds();
    }
}

#[test]
fn whatever_the_data_it_ends_no_higher_than_the_convex_problem_on_a_grid() {
    let against = |data: Several<Point, 1, 4>, weights: &[f64]| {
        let grids = Grids {
            domain: equispaced(90, 0.0),
            neurons: equispaced(32, 0.0),
            data: Rule::new(data.in_dimension(2).into_iter().map(|x| (x, 1.0))),
        };
        let (end, least) = (
            grids.end_of_particle_flow(weights, 32, 0.0),
            grids.f1_penalised_minimum(2.0 * LAMBDA),
        );
        at_most("G, less the convex minimum", end - least, CHATTER.size)
    };
    for_all(8, move |data| against(data, &[1.0, -1.0]));
    fails_for_some(8, move |data| against(data, &[1.0]));
}

#[test]
fn a_start_of_one_sign_or_of_few_neurons_stops_short() {
    close(
        "all weights positive",
        Grids::three_points().end_of_particle_flow(&[1.0], 64, 0.05),
        *CONVEX_MINIMUM,
        CHATTER,
    )
    .is_rejected();
    close(
        "m = 2",
        Grids::three_points().end_of_particle_flow(&[1.0, -1.0], 1, 0.05),
        *CONVEX_MINIMUM,
        CHATTER,
    )
    .is_rejected();
}

/// The library's velocity against −m∇G, less `shortfall` times the parameters.
fn velocity((grids, recipe): (AnyGrids, AnyNetwork), shortfall: f64) -> Comparison {
    let (dimension, grids) = (grids.0.0, Grids::random(&grids));
    let start = recipe.in_dimension(dimension);
    let width = start.neurons.len() as f64;
    let rows = start
        .neurons
        .iter()
        .map(|n| [&[n.weight], &n.direction[..]].concat());
    let parameters: Vec<f64> = rows.flatten().collect();
    // A difference must not straddle a kink, so each neuron keeps the points that it starts with.
    let objective_at = |z: &[f64]| {
        let neurons = || z.chunks(dimension + 1).zip(&start.neurons);
        let f = |x: &[f64]| {
            let active = neurons().filter(|(_, first)| first.input(x) > 0.0);
            active.map(|(z, _)| z[0] * dot(&z[1..], x)).sum::<f64>() / width
        };
        grids.cross_entropy(f) + LAMBDA * dot(z, z) / width
    };
    let expected = scaled(-width, &numerical_gradient(objective_at, &parameters));

    let (data, base) = (matrix_of(&grids.data.nodes), grids.domain.to_library());
    let objective = Objective::new(&data, &base, LAMBDA).unwrap();
    let mut moved = start.to_library();
    let value = close(
        "G",
        objective.particle_value(&moved),
        objective_at(&parameters),
        ROUNDING,
    );
    objective.particle_flow(&mut moved, 0.5, 1).unwrap();
    let rows = moved.weights().iter().zip(moved.directions());
    let after: Vec<f64> = rows
        .flat_map(|(w, theta)| [&[*w], theta].concat())
        .collect();
    let measured = scaled(2.0, &plus(&after, -1.0, &parameters));
    value.and(all_close(
        "velocity",
        &measured,
        &plus(&expected, shortfall, &parameters),
        FINITE_DIFFERENCE,
    ))
}

#[test]
fn the_velocity_is_minus_m_times_the_gradient_of_equation_10() {
    for_all(50, |case| velocity(case, 0.0));
}

#[test]
fn the_printed_velocity_has_half_of_the_penalty() {
    fails_for_some(10, |case| velocity(case, LAMBDA));
}

#[test]
fn the_flow_balances_the_two_layers_at_the_rate_four_lambda() {
    // The loss sees only the product of w and θ, so w² − |θ|² feels the penalty alone. A neuron that
    // starts balanced stays so and never changes sign, which is why a start needs both signs.
    for_all(10, |(grids, recipe): (AnyGrids, AnyNetwork)| {
        let (mut particles, grids) = (
            recipe.in_dimension(grids.0.0).to_library(),
            Grids::random(&grids),
        );
        let (data, base) = (matrix_of(&grids.data.nodes), grids.domain.to_library());
        let imbalance = |f: &shallow_ebm::Network| -> Vec<f64> {
            f.weights()
                .iter()
                .zip(f.directions())
                .map(|(w, theta)| w * w - dot(theta, theta))
                .collect()
        };
        let expected = scaled((-4.0 * LAMBDA * 0.5).exp(), &imbalance(&particles));
        Objective::new(&data, &base, LAMBDA)
            .unwrap()
            .particle_flow(&mut particles, 2.5e-4, 2000)
            .unwrap();
        all_close(
            "w² − |θ|² at time ½",
            &imbalance(&particles),
            &expected,
            Tolerance::new("Euler's step", 1e-2),
        )
    });
}
