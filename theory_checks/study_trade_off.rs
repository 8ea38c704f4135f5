//! # Theorem 1, along the path of the F1 estimator
//!
//! **Claim.** At each norm β, the estimator's KL is the least KL of that ball plus an estimation
//! error, which is not negative and is at most 4βℛₙ + βρ√(8 log(1/δ)/n).
//!
//! **Verdict.** Holds, with the measured ℛₙ, on the circle.
//!
//! **Oracle.** For the least KL, the likelihood problem (35) over a grid of neurons with biases,
//! which has neither a path nor a search.
//!
//! **Control.** An estimator that was given a sample of the opposite energy must break the bound,
//! and a ball 30% larger must miss the least KL.

use shallow_ebm::app_d_duality::EnergyClass;
use shallow_ebm::sec3_setting::RejectionSampler;
use shallow_ebm::sec4_guarantees::Sampling;
use shallow_ebm::sec6_experiments::trade_off::*;
use shallow_ebm::{Energy, Points};

use crate::problems::*;
use crate::support::*;

const RADIUS: f64 = 2.0;
const SAMPLES: usize = 4000;
/// The grid's neurons lie some 12° apart, and the best neurons between them.
const GRID: Tolerance = Tolerance::new("a grid of neurons", 0.03);

/// A smooth energy, and so no network.
fn energy(x: &[f64]) -> f64 {
    x[0] + 2.0 * x[1].powi(3) - 2.0 * x[0] * x[1]
}

fn target(sign: f64) -> impl Energy {
    let gradient = move |x: &[f64]| scaled(sign, &numerical_gradient(energy, x));
    Formula::new(2, move |x| sign * energy(x), gradient)
}

#[test]
fn the_approximation_error_is_the_least_kl_of_the_ball() {
    let (tau, target) = (equispaced(200, 0.0), target(1.0));
    let nodes = tau.to_library();
    let path =
        Balls::new(&target, &nodes, RADIUS).without_a_sample(&nodes, library_stream("search"));

    let lift = |x: &Vec<f64>| vec![2f64.sqrt() * x[0], 2f64.sqrt() * x[1], 1.0];
    let lifted = |rule: &Rule| Rule::new(rule.nodes.iter().map(lift).zip(rule.weights.clone()));
    let grids = Grids {
        domain: lifted(&tau),
        neurons: Rule::new(
            rows_of(&Points::fibonacci(300))
                .into_iter()
                .map(|theta| (theta, 1.0)),
        ),
        data: lifted(&tau.gibbs(energy)),
    };
    let solution = grids.pose(1.5).solve_dual(EnergyClass::F1Ball).unwrap();
    let least = grids.data.kl(&grids.gibbs(1.5, &solution.masses));
    let agrees = |beta| {
        close(
            "A(β) over the oracle's",
            approximation_error(&path, beta).unwrap() / least,
            1.0,
            GRID,
        )
    };
    agrees(1.5).holds();
    agrees(1.3 * 1.5).is_rejected();
}

#[test]
fn the_estimation_error_lies_between_zero_and_the_bound() {
    let (nodes, truth) = (equispaced(400, 0.0).to_library(), target(1.0));
    let balls = Balls::new(&truth, &nodes, RADIUS);
    let population = balls.without_a_sample(&nodes, library_stream("search"));
    let sampling = Sampling::new(SAMPLES, 1e-3).unwrap();
    let within_bounds = |sign: f64| {
        let (source, mut stream) = (target(sign), library_stream("trade-off"));
        let data = RejectionSampler::new(&source)
            .unwrap()
            .sample(SAMPLES, &mut stream)
            .unwrap();
        let rademacher = rademacher_complexity(&data, &mut stream).unwrap();
        let path = balls.with_a_sample(&data, &nodes, stream);
        all(path
            .iter()
            .filter(|ball| ball.beta > 0.0 && ball.beta < RADIUS)
            .map(|ball| {
                let least = approximation_error(&population, ball.beta).unwrap();
                let bound = least + estimation_bound(sampling, 2, ball.beta, rademacher);
                at_most("KL", ball.kl, bound).and(at_least("KL, within 1%", 1.01 * ball.kl, least))
            }))
    };
    within_bounds(1.0).holds();
    within_bounds(-1.0).is_rejected();
}
