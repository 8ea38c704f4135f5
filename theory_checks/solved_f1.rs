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

use crate::support::*;

const LAMBDA: f64 = 0.004;
/// Of a loss near −0.5. The solver stops at gains of 10⁻³, and the oracle's neurons are 3° apart.
const SOLVED: Tolerance = Tolerance::new("the solver's stopping rule", 2e-3);
/// The solver allows 5%, and its search is not exhaustive.
const RESIDUAL: Tolerance = Tolerance::new("the solver's residual", 0.08);

fn ring(count: usize) -> Points {
    Points::on_circle((0..count).map(|i| TAU * i as f64 / count as f64))
}

fn rule(points: Points) -> Quadrature {
    Quadrature::new(points.into_matrix())
}

fn sample() -> Points {
    Points::on_circle(CircleEnergy::wave(1.5, 2.0).draw(400, -1.5, &mut Random::new("sample")))
}

fn solve(biases: bool, most_neurons: usize) -> Solution {
    let problem = F1Likelihood::new(
        &sample(),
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
    let (domain, neurons, data) = (rule(ring(360)), rule(ring(120)), rule(sample()));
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
    let (free, held) = (solve(false, 100), solve(false, 1));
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
        let grid =
            MomentProblem::new(&seen(ring(360)), &rule(neurons), &seen(sample()), 1.0).unwrap();
        let masses = rule(ring(360))
            .gibbs(&solve(biases, 100).model)
            .probabilities();
        let largest = grid
            .moment_errors(&masses)
            .iter()
            .fold(0.0, |most, e| e.abs().max(most));
        close(
            "largest error over 2λ",
            largest / (2.0 * LAMBDA),
            1.0,
            RESIDUAL,
        )
        .holds();
        close("largest error over λ", largest / LAMBDA, 1.0, RESIDUAL).is_rejected();
    }
}
