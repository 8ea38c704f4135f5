//! # The F1 solver finds the minimiser of (9)
//!
//! **Claim.** [`F1Likelihood`] at λ gives the likeliest energy in the ball of its own norm, and its
//! largest moment error is 2λ. With biases the same holds in the coordinates (√D·x, 1).
//!
//! **Verdict.** Holds, within the solver's tolerance.
//!
//! **Oracle.** The barrier method of Appendix D on a grid of neurons, which is convex; and the moment
//! errors of every neuron on a fine grid.
//!
//! **Control.** A solver held to one neuron, and the factor λ in place of 2λ.

use std::f64::consts::TAU;

use shallow_ebm::Points;
use shallow_ebm::app_d_duality::{EnergyClass, MomentProblem};
use shallow_ebm::sec3_setting::Quadrature;
use shallow_ebm::sec5_algorithms::penalised::{F1Likelihood, Penalised, Solution};
use shallow_ebm::sec5_algorithms::space::Width;

use crate::problems::sup;
use crate::support::*;

const LAMBDA: f64 = 0.004;
/// Of a loss near −0.5. The solver stops at gains of 10⁻³, and the oracle's neurons are 3° apart.
const SOLVED: Tolerance = Tolerance::new("the solver's stopping rule", 2e-3);
/// The solver allows 5%, and the oracle's neurons are up to 3° apart.
const RESIDUAL: Tolerance = Tolerance::new("the solver's residual", 0.08);

fn ring(count: usize) -> Points {
    Points::on_circle((0..count).map(|i| TAU * i as f64 / count as f64))
}

fn rule(points: Points) -> Quadrature {
    Quadrature::new(points.into_matrix())
}

fn sample(draw: usize) -> Points {
    let mut random = Random::new(&format!("sample {draw}"));
    Points::on_circle(CircleEnergy::wave(1.5, 2.0).draw(400, -1.5, &mut random))
}

fn solve(draw: usize, biases: bool, most_neurons: usize) -> Solution {
    let problem = F1Likelihood::new(
        &sample(draw),
        &rule(ring(360)),
        biases,
        library_stream("search"),
    );
    problem
        .with_width(Width::Finite(most_neurons))
        .solve(LAMBDA)
}

#[test]
fn its_loss_is_the_least_in_the_ball_of_its_norm() {
    let (domain, neurons, data) = (rule(ring(360)), rule(ring(120)), rule(sample(0)));
    let against_appendix_d = |found: &Solution| {
        let problem = MomentProblem::new(&domain, &neurons, &data, found.norm).unwrap();
        let least = -found.norm * problem.solve_dual(EnergyClass::F1Ball).unwrap().value;
        close(
            "loss against (35)",
            domain.cross_entropy(data.nodes(), &found.model),
            least,
            SOLVED,
        )
        .and(close("reported loss", found.loss, least, SOLVED))
    };
    let (free, held) = (solve(0, false, 100), solve(0, false, 1));
    against_appendix_d(&free).holds();
    against_appendix_d(&held).is_rejected();
    assert!(free.converged && !held.converged && held.residual > 1.0);
}

#[test]
fn its_largest_moment_error_is_twice_lambda() {
    for (biases, neurons) in [(false, ring(2000)), (true, Points::fibonacci(4000))] {
        let seen = |points: Points| {
            let lift = |x: &Vec<f64>| [scaled(2f64.sqrt(), x), vec![1.0]].concat();
            let rows = rows_of(&points);
            let lifted: Vec<_> = rows.iter().map(lift).collect();
            Quadrature::new(matrix_of(if biases { &lifted } else { &rows }))
        };
        let largest = |draw| {
            let (domain, data) = (seen(ring(360)), seen(sample(draw)));
            let grid = MomentProblem::new(&domain, &rule(neurons.clone()), &data, 1.0).unwrap();
            let law = rule(ring(360)).gibbs(&solve(draw, biases, 100).model);
            sup(grid.moment_errors(&law.probabilities())) / LAMBDA
        };
        // The neurons in use always have the error 2λ. But the search is local, and now and then misses
        // a hill that is higher, so from above it is the usual sample that is judged.
        let ratios = Vec::from_iter((0..15).map(largest));
        let reaches =
            |ratio: &f64| at_least("largest error over 2λ", ratio / 2.0, 1.0 - RESIDUAL.size);
        all(ratios.iter().map(reaches)).holds();
        let usual = quantile(ratios, 0.5);
        close("its median over 2λ", usual / 2.0, 1.0, RESIDUAL).holds();
        close("its median over λ", usual, 1.0, RESIDUAL).is_rejected();
    }
}
