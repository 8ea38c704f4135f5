//! # Theorem 9: the likelihood over a ball of F2 is dual to entropy with an L² penalty
//!
//! **Claim.** The minimum of β⁻¹ KL(ν‖τ) plus the L² norm of the moment errors (36) equals the maximum
//! of the scaled log-likelihood over densities h of L² norm at most 1 (37). The optimal ν* is the
//! Gibbs measure of βf for the optimal h*.
//!
//! **Rests on.** Theorem 10, Theorem 11, Lemma 9.
//!
//! **Verdict.** Holds. Its two equation numbers are swapped, for (36) is the problem over ν and
//! (37) that over h. Just above it, "(35)" should read "(37)".
//!
//! **Oracle.** Both objectives as plain sums, at solutions that two separate solvers found; and the
//! closed form of the kernel.
//!
//! **Control.** The L^∞ penalty of Theorem 8 in place of the L² one, and an h outside the ball.

use shallow_ebm::app_d_duality::EnergyClass::{F1Ball, F2Ball};
use shallow_ebm::sec3_setting::KernelSum;

use crate::problems::*;
use crate::support::*;

type Case = (AnyGrids, Between<-1, 4>);

#[test]
fn the_gap_closes_and_the_optimum_is_the_gibbs_measure() {
    for_all(60, |(grids, log_beta): Case| {
        Grids::random(&grids).strong_duality(F2Ball, log_beta.0.exp())
    });
}

#[test]
fn on_a_fine_grid_it_closes_for_the_l2_penalty_only() {
    let grids = Grids::three_points();
    grids.strong_duality(F2Ball, 2.0).holds();
    let dual = grids.pose(2.0).solve_dual(F2Ball).unwrap();
    close("the value", dual.value, 0.211061, Tolerance::decimals(6)).holds();
    let mismatched = grids.primal(F1Ball, 2.0, &grids.gibbs(2.0, &dual.masses));
    close("with the L^∞ penalty", mismatched, dual.value, BARRIER).is_rejected();
}

#[test]
fn no_dual_value_exceeds_a_primal_value() {
    for_all(
        200,
        |((grids, log_beta), h, radius): (Case, AnyMasses, Between<0, 1>)| {
            Grids::random(&grids).weak_duality(F2Ball, log_beta.0.exp(), &h, radius.0)
        },
    );
    fails_for_some(200, |(grids, h): (AnyGrids, AnyMasses)| {
        Grids::random(&grids).weak_duality(F2Ball, 0.1, &h, 20.0)
    });
}

#[test]
fn the_f2_ball_fits_no_better_than_the_f1_ball_that_contains_it() {
    for_all(30, |(grids, log_beta): Case| {
        let problem = Grids::random(&grids).pose(log_beta.0.exp());
        let [f1, f2] = [F1Ball, F2Ball].map(|class| problem.solve_dual(class).unwrap());
        assert_eq!(problem.dual_value(F2Ball, &axis(9, 0)), f64::NEG_INFINITY);
        close(
            "h* as a member of the F1 ball",
            problem.dual_value(F1Ball, &f2.masses),
            problem.dual_value(F2Ball, &f2.masses),
            ROUNDING,
        )
        .and(at_most(
            "likelihood over F2",
            f2.value,
            f1.value + BARRIER.size,
        ))
    });
}

#[test]
fn the_penalty_is_the_distance_between_kernel_means() {
    for_all(20, |data: Several<Point, 1, 4>| {
        let data = Rule::new(data.0.iter().map(|x| (x.in_dimension(2), 1.0)));
        let domain = equispaced(5, 0.3);
        let centres = [&domain.nodes[..], &data.nodes].concat();
        let signed = [domain.weights.clone(), scaled(-1.0, &data.weights)].concat();
        let distance = KernelSum::new(signed, matrix_of(&centres))
            .unwrap()
            .f2_norm();
        // These neurons integrate the squared error exactly, and at ν = τ the penalty is all there is.
        let grids = Grids {
            domain,
            neurons: plane_rule(2, &centres),
            data,
        };
        close(
            "(36) at τ",
            grids.pose(1.0).primal_value(F2Ball, &grids.domain.weights),
            distance,
            QUADRATURE,
        )
    });
}
