//! # Equation (9): weight decay is an F1 penalty
//!
//! **Claim.** Minimising R + λ ∫ (w² + |θ|²) dμ over measures of neurons is the same as minimising
//! R(f) + λ‖f‖_F1.
//!
//! **Verdict.** Holds once corrected: the second penalty is 2λ‖f‖_F1, as the paper's own inequality
//! w² + |θ|² ≥ 2|w||θ| shows. This only rescales λ.
//!
//! **Oracle.** The convex problem on a grid of neurons, by proximal gradient descent.
//!
//! **Control.** The printed factor λ, whose minimum is far lower.

use shallow_ebm::sec3_setting::{f1_norm, path_norm};

use crate::problems::*;
use crate::support::*;

type Case = (Dimension<2, 16>, AnyNetwork, Between<-1, 1>);

/// The same function, with the length `length(|w||θ|)` given to each direction.
fn rescaled(f: &PlainNetwork, length: impl Fn(f64) -> f64) -> PlainNetwork {
    PlainNetwork::new(f.neurons.iter().map(|n| {
        let factor = length(n.weight.abs() * norm(&n.direction)).max(1e-30) / norm(&n.direction);
        (n.weight / factor, scaled(factor, &n.direction))
    }))
}

#[test]
fn weight_decay_is_at_least_twice_the_f1_norm() {
    for_all(200, |(dimension, recipe, log_length): Case| {
        let f = rescaled(&recipe.in_dimension(dimension.0), |_| log_length.0.exp()).to_library();
        at_most("2‖f‖_F1 ≤ penalty", 2.0 * f1_norm(&f).unwrap(), f.penalty())
    });
}

#[test]
fn balancing_the_layers_keeps_the_function_and_attains_the_bound() {
    for_all(
        200,
        |(dimension, recipe, x): (Dimension<2, 16>, AnyNetwork, Point)| {
            let (f, x) = (
                recipe.in_dimension(dimension.0),
                x.in_dimension(dimension.0),
            );
            let balanced = rescaled(&f, f64::sqrt);
            let (penalty, variation) =
                (balanced.to_library().penalty(), path_norm(&f.to_library()));
            close("f(x)", balanced.value(&x), f.value(&x), ROUNDING).and(close(
                "penalty",
                penalty,
                2.0 * variation,
                ROUNDING,
            ))
        },
    );
}

#[test]
fn the_two_problems_have_one_minimum_at_twice_lambda_and_not_at_lambda() {
    let trained = Grids::three_points().end_of_particle_flow(&[1.0, -1.0], 32, 0.05);
    close("(9) against R + 2λ‖f‖", trained, *CONVEX_MINIMUM, CHATTER).holds();
    let printed = Grids::three_points().f1_penalised_minimum(LAMBDA);
    close("(9) against R + λ‖f‖", trained, printed, CHATTER).is_rejected();
}
