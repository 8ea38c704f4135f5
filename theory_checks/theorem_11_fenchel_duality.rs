//! # Theorem 11: Fenchel duality
//!
//! **Claim.** For convex f and g and a bounded linear A, inf f(x) + g(Ax) equals
//! sup −f*(A*y) − g*(−y), if g is continuous somewhere on A dom f. The paper cites Borwein and Zhu (2005).
//!
//! **Verdict.** Cited; illustrated only, on the line. The two conjugates that the proofs of Theorems 8
//! and 9 feed into it are right.
//!
//! **Oracle.** Conjugates by line search, and one pair solved by hand.
//!
//! **Control.** g*(y) in place of g*(−y).

use shallow_ebm::app_d_duality::EnergyClass::{F1Ball, F2Ball};

use crate::problems::*;
use crate::support::*;

/// Far enough out to hold every optimum below.
const REACH: f64 = 100.0;

fn conjugate(f: impl Fn(f64) -> f64, slope: f64) -> f64 {
    maximize(|x| slope * x - f(x), -REACH, REACH).1
}

/// p* and d*, with g* taken at `sign`·y.
fn both_values(f: impl Fn(f64) -> f64, g: impl Fn(f64) -> f64, a: f64, sign: f64) -> [f64; 2] {
    let dual = |y: f64| -conjugate(&f, a * y) - conjugate(&g, sign * y);
    [
        minimize(|x| f(x) + g(a * x), -REACH, REACH).1,
        maximize(dual, -20.0, 20.0).1,
    ]
}

#[test]
fn two_parabolas_have_the_value_worked_by_hand() {
    let parabola = |x: f64| (x - 1.0).powi(2) / 2.0;
    all_close(
        "p* and d*",
        &both_values(parabola, parabola, 2.0, -1.0),
        &[0.1; 2],
        LINE_SEARCH,
    )
    .holds();
    close(
        "d* with g*(y)",
        both_values(parabola, parabola, 2.0, 1.0)[1],
        0.1,
        LINE_SEARCH,
    )
    .is_rejected();
}

#[test]
fn the_gap_closes_for_functions_with_corners() {
    for_all(
        50,
        |(a, centre, corner, slope): (
            Between<-2, 2>,
            Between<-2, 2>,
            Between<-2, 2>,
            Between<0, 3>,
        )| {
            let f = |x: f64| (x - centre.0).powi(2) + relu(x);
            let [primal, dual] = both_values(f, |y| slope.0 * (y - corner.0).abs(), a.0, -1.0);
            close("p* against d*", primal, dual, LINE_SEARCH)
        },
    );
}

#[test]
fn the_conjugates_of_the_entropy_and_of_the_penalties_are_as_the_proofs_say() {
    // Two nodes and one neuron, which is active on the first alone: Aν is that node's mass p.
    for_all(
        50,
        |(mu, beta, moment): (Between<-1, 1>, Between<1, 5>, Between<1, 9>)| {
            let on_nodes = |p: f64| Rule::new([(axis(2, 0), p), (axis(2, 1), 1.0 - p)]);
            let (moment, neurons) = (moment.0 / 10.0, Rule::new([(axis(2, 0), 1.0)]));
            let grids = Grids {
                domain: on_nodes(0.3),
                neurons,
                data: on_nodes(moment),
            };
            let f_star = maximize(
                |p| -mu.0 * p - on_nodes(p).kl(&grids.domain) / beta.0,
                0.0,
                1.0,
            )
            .1;
            let g_star = conjugate(|phi| (phi - moment).abs(), mu.0);
            let duals = [F1Ball, F2Ball].map(|class| grids.pose(beta.0).dual_value(class, &[mu.0]));
            all_close(
                "−f*(−A*μ) − g*(μ)",
                &duals,
                &[-f_star - g_star; 2],
                LINE_SEARCH,
            )
        },
    );
}
