//! # Theorem 8: the likelihood over a ball of F1 is dual to entropy with an L^∞ penalty
//!
//! **Claim.** The minimum of β⁻¹ KL(ν‖τ) plus the largest moment error (34) equals the maximum of the
//! scaled log-likelihood over measures μ of total variation at most 1 (35). The optimal ν* is the
//! Gibbs measure of βf for the optimal μ*.
//!
//! **Rests on.** Theorem 10, Theorem 11, Lemma 9.
//!
//! **Verdict.** Holds. The statement exchanges two labels: ν* solves (34), and μ* solves (35).
//!
//! **Oracle.** Both objectives as plain sums, at solutions that two separate solvers found. Weak
//! duality makes a closed gap a certificate for both.
//!
//! **Control.** The density e^(+βf), and a μ outside the ball.

use shallow_ebm::app_d_duality::EnergyClass::F1Ball;
use shallow_ebm::sec3_setting::path_norm;

use crate::problems::*;
use crate::support::*;

type Case = (AnyGrids, Between<-1, 4>);

#[test]
fn the_gap_closes_and_the_optimum_is_the_gibbs_measure() {
    for_all(60, |(grids, log_beta): Case| {
        Grids::random(&grids).strong_duality(F1Ball, log_beta.0.exp())
    });
}

#[test]
fn on_a_fine_grid_it_closes_for_the_right_sign_of_the_energy_only() {
    let grids = Grids::three_points();
    grids.strong_duality(F1Ball, 2.0).holds();
    let dual = grids.pose(2.0).solve_dual(F1Ball).unwrap();
    close("the value", dual.value, 0.282869, Tolerance::decimals(6)).holds();
    let reversed = grids.primal(F1Ball, 2.0, &grids.gibbs(-2.0, &dual.masses));
    close("with e^(+βf)", reversed, dual.value, BARRIER).is_rejected();
}

#[test]
fn it_closes_for_a_neuron_that_is_off_on_the_whole_domain() {
    // The likelihood is then linear in μ, and only the barrier curves it.
    for_all(20, |(angle, log_beta): (Between<0, 1>, Between<-1, 4>)| {
        let grids = Grids {
            domain: Rule::new([2.0, 3.0].map(|angle| (on_circle(angle), 1.0))),
            neurons: Rule::new([(axis(2, 0), 1.0)]),
            data: Rule::new([(on_circle(angle.0), 1.0)]),
        };
        grids.strong_duality(F1Ball, log_beta.0.exp())
    });
}

#[test]
fn no_dual_value_exceeds_a_primal_value() {
    for_all(
        200,
        |((grids, log_beta), mu, radius): (Case, AnyMasses, Between<0, 1>)| {
            Grids::random(&grids).weak_duality(F1Ball, log_beta.0.exp(), &mu, radius.0)
        },
    );
    fails_for_some(200, |(grids, mu): (AnyGrids, AnyMasses)| {
        Grids::random(&grids).weak_duality(F1Ball, 0.1, &mu, 20.0)
    });
}

#[test]
fn the_dual_is_maximum_likelihood_over_the_ball_of_radius_beta() {
    for_all(30, |((grids, log_beta), rival): (Case, AnyMasses)| {
        let (grids, beta) = (Grids::random(&grids), log_beta.0.exp());
        let problem = grids.pose(beta);
        let best = problem.solve_dual(F1Ball).unwrap();
        let estimator = problem.network(&best.masses);
        let loss = grids
            .domain
            .to_library()
            .cross_entropy(&matrix_of(&grids.data.nodes), &estimator);
        // A rival a little way from the optimum, inside the ball.
        let rival = plus(&scaled(0.99, &best.masses), 0.001, &masses(&rival));
        assert_eq!(problem.dual_value(F1Ball, &[0.12; 9]), f64::NEG_INFINITY);
        all([
            close("cross-entropy (1)", loss, -beta * best.value, QUADRATURE),
            at_most("its F1 norm", path_norm(&estimator), beta),
            at_most(
                "a rival's likelihood",
                problem.dual_value(F1Ball, &rival),
                best.value + BARRIER.size,
            ),
        ])
    });
}

#[test]
fn the_optimal_neurons_sit_where_the_moment_error_is_worst() {
    for_all(30, |(grids, log_beta): Case| {
        let grids = Grids::random(&grids);
        let problem = grids.pose(log_beta.0.exp());
        let nu = grids.measure(&problem.solve_primal(F1Ball).unwrap().masses);
        let errors: Vec<f64> = grids
            .neurons
            .nodes
            .iter()
            .map(|theta| grids.moment_error(&nu, theta))
            .collect();
        let mu = problem.solve_dual(F1Ball).unwrap().masses;
        close(
            "∫e dμ* against max |e|",
            dot(&errors, &mu),
            grids.worst_error(&nu),
            BARRIER,
        )
    });
}
