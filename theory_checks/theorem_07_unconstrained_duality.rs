//! # Theorem 7: maximum entropy with exact moments is dual to maximum likelihood
//!
//! **Claim.** The least β⁻¹ KL(ν‖τ) among the ν that have the data's ReLU moments (31) equals the
//! greatest scaled log-likelihood over F1 (32) and over F2 (33).
//!
//! **Rests on.** Theorem 10, Lemma 9, Lemma 10, Observation 2.
//!
//! **Verdict.** Holds. For an empirical measure it reads ∞ = ∞: the moments force ν onto the data
//! points and their antipodes, and the likelihood is unbounded. Both sides can be finite for a law
//! with a density. On finitely many neurons (32) and (33) are one problem, so one check serves
//! both.
//!
//! **Oracle.** Both objectives as plain sums, and a KL divergence by quadrature.
//!
//! **Control.** The data's own KL divergence, which is higher when the neurons cannot express their
//! energy.

use std::f64::consts::{FRAC_PI_2, PI};

use shallow_ebm::app_d_duality::EnergyClass::Unconstrained;
use shallow_ebm::sec3_setting::SettingError;

use crate::problems::*;
use crate::support::*;

type Case = (AnyGrids, AnyTestFunction, Between<1, 8>);

/// Random grids whose data have a density.
fn with_density((grids, energy, _): &Case) -> Grids {
    let (energy, mut grids) = (TestFunction::new(*energy, grids.0.0), Grids::random(grids));
    grids.data = grids.domain.gibbs(|x| energy.value(x));
    grids
}

#[test]
fn the_gap_closes_when_the_data_have_a_density() {
    for_all(40, |case: Case| {
        let (grids, beta) = (with_density(&case), case.2.0);
        let nu = grids.pose(beta).solve_primal(Unconstrained).unwrap().masses;
        let feasible = close(
            "largest moment error",
            grids.worst_error(&grids.measure(&nu)),
            0.0,
            BARRIER,
        );
        grids.strong_duality(Unconstrained, beta).and(feasible)
    });
    fails_for_some(20, |case: Case| {
        let grids = with_density(&case);
        let value = grids.pose(1.0).solve_dual(Unconstrained).unwrap().value;
        close(
            "against the data's own KL",
            value,
            grids.data.kl(&grids.domain),
            BARRIER,
        )
    });
}

#[test]
fn for_a_target_among_the_neurons_the_value_is_its_divergence_from_uniform() {
    let domain = Rule::circle(&[FRAC_PI_2, -FRAC_PI_2]);
    for weight in [2.0, -5.0] {
        let data = domain.gibbs(|x| weight * relu(x[0]));
        let problem = Grids {
            domain: domain.clone(),
            neurons: equispaced(5, 0.0),
            data,
        }
        .pose(2.0);
        let values = [
            problem.solve_primal(Unconstrained),
            problem.solve_dual(Unconstrained),
        ];
        let expected = CircleEnergy::neuron(weight, 0.0).kl(&CircleEnergy::flat()) / 2.0;
        all_close(
            "primal and dual",
            &values.map(|s| s.unwrap().value),
            &[expected; 2],
            BARRIER,
        )
        .holds();
    }
}

#[test]
fn for_one_data_point_the_dual_grows_without_bound() {
    // On 𝕊², along f = −wσ(y·x) with y the data point, the dual is log 2w up to terms in e^(−w).
    let angles = piecewise(&gauss_legendre(48), &[0.0, 0.1, FRAC_PI_2, PI]);
    let domain = Rule::new(
        angles
            .iter()
            .map(|&(a, w)| (padded(&on_circle(a), 3), w * a.sin())),
    );
    let point = Rule::new([(axis(3, 0), 1.0)]);
    let problem = Grids {
        domain,
        neurons: point.clone(),
        data: point,
    }
    .pose(1.0);
    for w in [50f64, 500.0, 5000.0] {
        close(
            "dual",
            problem.dual_value(Unconstrained, &[-w]),
            (2.0 * w).ln(),
            QUADRATURE,
        )
        .holds();
    }
}

#[test]
fn no_measure_away_from_the_data_points_has_their_moments() {
    let grids = Grids {
        domain: equispaced(60, 0.0),
        neurons: equispaced(24, 0.0),
        ..Grids::three_points()
    };
    let problem = grids.pose(1.0);
    assert_eq!(
        problem.solve_primal(Unconstrained).unwrap_err(),
        SettingError::Infeasible
    );
    assert_eq!(
        problem.solve_dual(Unconstrained).unwrap_err(),
        SettingError::Infeasible
    );
}
