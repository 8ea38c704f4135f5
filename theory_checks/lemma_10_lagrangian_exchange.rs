//! # Lemma 10: for fixed neurons, the multipliers and the measure can be optimised in either order
//!
//! **Claim.** For every μ, sup over (λ, g ≥ 0) of inf over ν of the Lagrangian L₁ equals the min over ν
//! of that sup. Both are the objective of (32).
//!
//! **Rests on.** Observation 2.
//!
//! **Verdict.** Holds: it is the Gibbs variational principle. On the way, (38) and (39) print g − λ
//! in an exponent where λ − g belongs. The result is unaffected.
//!
//! **Oracle.** Line searches over each mass of ν and over λ, and (32) as a plain sum.
//!
//! **Control.** (38) with its printed signs, which is not the infimum.

use crate::problems::*;
use crate::support::*;

type Case = (AnyGrids, AnyMasses, Between<1, 3>);

/// (38) as the library has it, at `sign`·g and `sign`·λ in the exponent, against a search over ν.
fn against_search(
    ((grids, mu, beta), g, lambda): (Case, Between<0, 1>, Between<-1, 1>),
    sign: f64,
) -> Comparison {
    let (grids, mu) = (Grids::random(&grids), scaled(0.3, &masses(&mu)));
    let problem = grids.pose(beta.0);
    let g: Vec<f64> = grids
        .domain
        .nodes
        .iter()
        .map(|x| g.0 * x[0] * x[0])
        .collect();
    // L₁ is a sum of one term for each mass, so one sweep finds its minimum.
    let mut nu = grids.domain.weights.clone();
    for i in 0..nu.len() {
        let with_mass = |log: f64| {
            let changed = [&nu[..i], &[log.exp()], &nu[i + 1..]].concat();
            problem.lagrangian(&changed, &mu, &g, lambda.0)
        };
        nu[i] = minimize(with_mass, -18.0, 12.0).0.exp();
    }
    let formula =
        problem.lagrange_dual(&mu, &scaled(sign, &g), sign * lambda.0) + (sign - 1.0) * lambda.0;
    close(
        "inf over ν of L₁",
        formula,
        problem.lagrangian(&nu, &mu, &g, lambda.0),
        LINE_SEARCH,
    )
}

#[test]
fn with_its_signs_corrected_equation_38_is_the_infimum_over_measures() {
    for_all(20, |case| against_search(case, 1.0));
}

#[test]
fn as_printed_equation_38_is_not_the_infimum() {
    let even = Several(vec![(Point::Axis(0), Between(1.0)); 41]);
    let grids = (Dimension(2), even, Several(vec![Point::Axis(0)]));
    let case = (grids, Several(vec![Between(0.5); 9]), Between(1.0));
    against_search((case.clone(), Between(0.5), Between(0.0)), -1.0).is_rejected();
    against_search((case, Between(0.0), Between(-1.0)), -1.0).is_rejected();
}

#[test]
fn both_orders_give_the_objective_of_equation_32() {
    for_all(100, |((grids, mu, beta), rival): (Case, AnyMasses)| {
        let (grids, mu, beta) = (Grids::random(&grids), masses(&mu), beta.0);
        let (problem, zero) = (grids.pose(beta), [0.0; 32]);
        let expected = grids.dual(beta, &mu);
        let best_with =
            |g: &[f64]| maximize(|lambda| problem.lagrange_dual(&mu, g, lambda), -12.0, 12.0).1;
        // On a probability measure the multipliers can add nothing: Observation 2.
        let at = |mu_of_nu: &[f64]| {
            problem.lagrangian(&grids.gibbs(beta, mu_of_nu).weights, &mu, &zero, 0.0)
        };
        all([
            close("sup inf", best_with(&zero), expected, LINE_SEARCH),
            at_most("sup inf with some g ≥ 0", best_with(&axis(32, 0)), expected),
            close(
                "min sup, at the Gibbs measure",
                at(&mu),
                expected,
                QUADRATURE,
            ),
            at_least("min sup, at another", at(&masses(&rival)), expected),
        ])
    });
}
