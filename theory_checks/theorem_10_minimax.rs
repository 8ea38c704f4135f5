//! # Theorem 10: the minimax theorem
//!
//! **Claim.** sup inf = inf max for a function that is concave and upper semicontinuous on a compact
//! convex set in one argument, and convex on a convex set in the other. The paper cites Kneser (1952).
//!
//! **Verdict.** Cited; illustrated only, on matrix games, on a saddle with one side unbounded, and
//! on the library's Lagrangian, to which Theorems 7 to 9 apply it.
//!
//! **Oracle.** Nested line searches in each order, and one game solved by hand.
//!
//! **Control.** Pure strategies, which do not form a convex set: in a game, and for the neurons.

use shallow_ebm::app_d_duality::EnergyClass::F1Ball;

use crate::problems::*;
use crate::support::*;

/// sup over x in [0, 1] of inf over y in `range`, and the same in the other order.
fn both_orders(f: impl Fn(f64, f64) -> f64, (low, high): (f64, f64)) -> [f64; 2] {
    [
        maximize(|x| minimize(|y| f(x, y), low, high).1, 0.0, 1.0).1,
        minimize(|y| maximize(|x| f(x, y), 0.0, 1.0).1, low, high).1,
    ]
}

/// The payoff when the first row is played with probability x, and the first column with y.
fn payoff(game: [f64; 4], x: f64, y: f64) -> f64 {
    dot(
        &game,
        &[x * y, x * (1.0 - y), (1.0 - x) * y, (1.0 - x) * (1.0 - y)],
    )
}

#[test]
fn the_order_of_play_matters_for_pure_strategies_only() {
    let game = |x, y| payoff([3.0, -1.0, -2.0, 1.0], x, y);
    all_close(
        "mixed",
        &both_orders(game, (0.0, 1.0)),
        &[1.0 / 7.0; 2],
        LINE_SEARCH,
    )
    .holds();
    let [first, second] = [0.0, 1.0].map(|x| game(x, 0.0).min(game(x, 1.0)));
    let [left, right] = [0.0, 1.0].map(|y| game(0.0, y).max(game(1.0, y)));
    close("pure", first.max(second), left.min(right), LINE_SEARCH).is_rejected();
}

#[test]
fn every_matrix_game_has_a_value() {
    for_all(100, |entries: Several<Between<-5, 5>, 4, 4>| {
        let game = std::array::from_fn(|i| entries.0[i].0);
        let [lower, upper] = both_orders(|x, y| payoff(game, x, y), (0.0, 1.0));
        close("sup inf against inf sup", lower, upper, LINE_SEARCH)
    });
}

#[test]
fn only_one_side_need_be_compact() {
    // The shape of (41): an entropy on the simplex, coupled to a free multiplier. The best y is
    // within ±3, so the search range stands for the whole line.
    for_all(20, |(moment, beta): (Between<1, 9>, Between<1, 4>)| {
        let entropy = |x: f64| -(x * x.ln() + (1.0 - x) * (1.0 - x).ln()) / beta.0;
        let moment = moment.0 / 10.0;
        let values = both_orders(|x, y| entropy(x) + y * (x - moment), (-10.0, 10.0));
        all_close("both orders", &values, &[entropy(moment); 2], LINE_SEARCH)
    });
}

#[test]
fn both_orders_of_the_lagrangian_give_the_value_that_the_solver_finds() {
    // Two nodes and one neuron: ν is the first node's mass p, and μ a weight in [−1, 1].
    type Case = (
        Dimension<2, 16>,
        AnyLaw<2, 2>,
        Point,
        Several<Point, 1, 4>,
        Between<-1, 3>,
    );
    let pose = |(Dimension(d), domain, neuron, data, log_beta): Case| {
        let grids = Grids {
            domain: domain.in_dimension(d),
            neurons: Rule::new([(neuron.in_dimension(d), 1.0)]),
            data: Rule::new(data.in_dimension(d).into_iter().map(|x| (x, 1.0))),
        };
        let problem = grids.pose(log_beta.0.exp());
        let value = problem.solve_dual(F1Ball).unwrap().value;
        (value, move |mu: f64, p: f64| {
            problem.lagrangian(&[p, 1.0 - p], &[mu], &[0.0; 2], 0.0)
        })
    };
    for_all(40, move |case| {
        let (value, saddle) = pose(case);
        let orders = both_orders(|x, p| saddle(2.0 * x - 1.0, p), (0.0, 1.0));
        all_close("both orders", &orders, &[value; 2], BARRIER)
    });
    fails_for_some(200, move |case| {
        let (value, saddle) = pose(case);
        let [minus, plus] = [-1.0, 1.0].map(|mu| minimize(|p| saddle(mu, p), 0.0, 1.0).1);
        close("sup inf over μ = ±1", minus.max(plus), value, BARRIER)
    });
}

#[test]
fn the_two_solvers_find_a_saddle_point_of_the_lagrangian() {
    for_all(
        40,
        |(grids, log_beta, rival): (AnyGrids, Between<-1, 3>, AnyMasses)| {
            let (grids, beta) = (Grids::random(&grids), log_beta.0.exp());
            let problem = grids.pose(beta);
            let (nu, best) = (
                problem.solve_primal(F1Ball).unwrap(),
                problem.solve_dual(F1Ball).unwrap(),
            );
            let saddle = |nu: &[f64], mu: &[f64]| problem.lagrangian(nu, mu, &[0.0; 32], 0.0);
            // A μ a tenth of the way to another point of the ball, and its Gibbs measure.
            let rival = plus(&scaled(0.9, &best.masses), 0.1 / 9.0, &masses(&rival));
            let other = grids.gibbs(beta, &rival).weights;
            all([
                close(
                    "at the saddle",
                    saddle(&nu.masses, &best.masses),
                    best.value,
                    BARRIER,
                ),
                at_most(
                    "with another μ",
                    saddle(&nu.masses, &rival),
                    best.value + BARRIER.size,
                ),
                at_least(
                    "with another ν",
                    saddle(&other, &best.masses),
                    best.value - BARRIER.size,
                ),
            ])
        },
    );
}
