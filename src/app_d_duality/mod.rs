//! Appendices D and E: maximum likelihood is the dual of maximum entropy.
//!
//! Ask for the measure ν of greatest entropy whose ReLU moments are those of the data. With
//! e(θ) = ∫ σ(θ·x) d(ν − νₙ) the error in the moment θ, the appendix poses this in three ways.
//! Each has a dual over signed measures μ of neurons, and each dual maximises
//!
//! > −𝔼_νₙ f − β⁻¹ log ∫ e^(−βf) dτ,  f(x) = ∫ σ(θ·x) dμ(θ),
//!
//! which is the log-likelihood of the energy βf, over β.
//!
//! | [`EnergyClass`] | Primal: minimise β⁻¹ KL(ν‖τ) … | Dual: over μ with … | |
//! |---|---|---|---|
//! | `Unconstrained` | subject to e = 0 (31) | no limit (32), (33) | Theorem 7 |
//! | `F1Ball` | plus the largest \|e(θ)\| (34) | total variation ≤ 1 (35) | Theorem 8 |
//! | `F2Ball` | plus the L² norm of e (36) | a density of L² norm ≤ 1 (37) | Theorem 9 |
//!
//! So F1 minds the worst moment, and F2 only the average one: a direction that matters to few
//! neurons is visible to the first and nearly invisible to the second.
//!
//! # Why they are dual
//!
//! Each penalty on e is the largest ∫ e dμ over a class of μ: a norm is a supremum over the dual
//! norm's ball. So each primal is a game,
//!
//! > min over ν of max over μ of β⁻¹ KL(ν‖τ) + 𝔼_ν f − 𝔼_νₙ f.
//!
//! It is convex in ν and linear in μ, so the two may be exchanged (Theorems 10 and 11). For a fixed
//! μ the best ν is the Gibbs measure of βf, at which the first two terms come to −β⁻¹ log Z. What is
//! left is the likelihood. The neurons' weights are thus the Lagrange multipliers of the moments.
//!
//! # Solving both sides
//!
//! A [`MomentProblem`] puts x and θ on finite grids. Its two solvers know nothing of each other's
//! answer. No dual value can exceed a primal value, so the gap between them bounds both errors.
//!
//! ```
//! use shallow_ebm::app_d_duality::{EnergyClass, MomentProblem};
//! use shallow_ebm::{Points, sec3_setting::Quadrature};
//!
//! let spiral = |count| Quadrature::new(Points::fibonacci(count).into_matrix());
//! let (domain, neurons, data) = (spiral(80), spiral(30), spiral(3));
//! let problem = MomentProblem::new(&domain, &neurons, &data, 4.0)?;
//!
//! let entropy = problem.solve_primal(EnergyClass::F1Ball)?;
//! let likelihood = problem.solve_dual(EnergyClass::F1Ball)?;
//! assert!((entropy.value - likelihood.value).abs() < 1e-7);
//!
//! // Theorem 8: the measure of greatest entropy is the Gibbs measure of the likeliest network.
//! let gibbs = problem.gibbs(&likelihood.masses);
//! assert!(entropy.masses.iter().zip(gibbs).all(|(p, q)| (p - q).abs() < 1e-5));
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```

mod barrier;
mod dual;
mod primal;
pub mod problem;

pub use problem::{EnergyClass, MomentProblem};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Matrix;
    use crate::sec3_setting::{Points, Quadrature};

    fn spiral(count: usize) -> Quadrature {
        Quadrature::new(Points::fibonacci(count).into_matrix())
    }

    #[test]
    fn an_ill_posed_problem_is_refused_with_its_cause() {
        let good = spiral(4);
        let refuses = |domain: &Quadrature, beta, cause: &str| {
            let refusal = MomentProblem::new(domain, &good, &good, beta).unwrap_err();
            assert!(refusal.to_string().contains(cause), "{refusal}");
        };
        for beta in [0.0, -1.0, f64::INFINITY] {
            refuses(&good, beta, "`beta`");
        }
        let flat = Quadrature::new(Matrix::zeros(4, 2));
        refuses(&flat, 1.0, "`domain` has points of 2 coordinates");
        refuses(&spiral(4097), 1.0, "4097, but must be at most 4096");
        refuses(&spiral(0), 1.0, "`domain` is empty");
        let lost = Quadrature::new(Matrix::from_rows(3, [[f64::NAN, 0.0, 0.0]]));
        refuses(&lost, 1.0, "`domain` holds NaN");
        let weightless = Quadrature::weighted(Matrix::zeros(2, 3), &[1.0, 0.0]).unwrap();
        refuses(&weightless, 1.0, "weight of a node");
    }

    #[test]
    fn the_gap_closes_at_extreme_temperatures_and_off_the_sphere() {
        let segment = |count: u32| {
            let lifted = (0..count).map(|i| [4.0 * f64::from(i) / f64::from(count), 4.0]);
            Quadrature::new(Matrix::from_rows(2, lifted))
        };
        let ring = Quadrature::new(Points::on_circle((0..20).map(f64::from)).into_matrix());
        for [domain, neurons, data] in [
            [spiral(60), spiral(25), spiral(2)],
            [segment(40), ring, segment(3)],
        ] {
            for beta in [1e-2, 1e3] {
                let problem = MomentProblem::new(&domain, &neurons, &data, beta).unwrap();
                for class in [EnergyClass::F1Ball, EnergyClass::F2Ball] {
                    let gap = problem.solve_primal(class).unwrap().value
                        - problem.solve_dual(class).unwrap().value;
                    assert!(
                        (-1e-12..1e-7).contains(&gap),
                        "{class:?} at β = {beta}: {gap}"
                    );
                }
            }
        }
    }

    #[test]
    fn each_smoothed_program_has_the_derivatives_of_its_value() {
        let rule = |angles: &[f64]| {
            let nodes = Points::on_circle(angles.to_vec()).into_matrix();
            Quadrature::weighted(nodes, &[0.5, 0.2, 0.3][..angles.len()]).unwrap()
        };
        let problem = MomentProblem::new(
            &rule(&[0.1, 1.0, 2.5]),
            &rule(&[0.3, 1.4]),
            &rule(&[0.6]),
            3.0,
        )
        .unwrap();
        let check = |program: &dyn barrier::Program, x: &[f64]| {
            crate::tests::assert_derivatives(
                |x| program.value(x, 0.3),
                |x| program.derivatives(x, 0.3),
                x,
            );
        };
        for (class, unknowns) in [
            (EnergyClass::Unconstrained, 2),
            (EnergyClass::F1Ball, 4),
            (EnergyClass::F2Ball, 2),
        ] {
            check(&primal::Primal(&problem, class), &[0.25, 0.35, 0.4, 0.9]);
            check(
                &dual::Dual(&problem, class),
                &[0.4, 0.15, 0.2, 0.25][..unknowns],
            );
        }
        // The Lagrangian is for any signed measure, so its multiplier λ weighs the mass beyond 1.
        let at = |lambda| problem.lagrangian(&[0.5, 0.5, 0.25], &[0.4, 0.1], &[0.0; 3], lambda);
        crate::tests::near(at(3.0) - at(1.0), 0.5, 1e-12);
    }

    #[test]
    fn moments_are_infeasible_at_any_temperature_only_if_no_measure_has_them() {
        let rule = |angles: &[f64], weights: &[f64]| {
            Quadrature::weighted(Points::on_circle(angles.to_vec()).into_matrix(), weights).unwrap()
        };
        let (domain, neuron) = (rule(&[0.5, 1.2], &[0.1, 0.9]), rule(&[0.0], &[1.0]));
        for beta in [0.05, 20.0] {
            let solve = |data| {
                let problem = MomentProblem::new(&domain, &neuron, &data, beta).unwrap();
                problem
                    .solve_dual(EnergyClass::Unconstrained)
                    .map(|solution| beta * solution.value)
            };
            // One moment decides a measure on two nodes, and the value is its KL from τ, over β.
            let kl = 0.99 * (0.99f64 / 0.1).ln() + 0.01 * (0.01f64 / 0.9).ln();
            crate::tests::near(solve(rule(&[0.5, 1.2], &[0.99, 0.01])).unwrap(), kl, 1e-6);
            let beyond = solve(rule(&[0.3], &[1.0]));
            assert!(matches!(
                beyond,
                Err(crate::sec3_setting::SettingError::Infeasible)
            ));
        }
    }
}
