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
//! # Ok::<(), shallow_ebm::app_d_duality::DualityError>(())
//! ```

mod barrier;
mod dual;
mod primal;
mod problem;

pub use problem::{EnergyClass, MomentProblem, Solution};

/// Why a problem of Appendix D could not be posed or solved.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DualityError {
    /// β is not a positive number.
    #[error("β must be positive and finite, not {0}")]
    Beta(f64),
    /// The three sets of points do not lie in one space of two or more dimensions.
    #[error("the domain, the neurons and the data must have one dimension, 2 or more, not {0:?}")]
    Dimensions([usize; 3]),
    /// A grid is too large for dense linear algebra.
    #[error("a grid has {0} nodes, and the solvers take at most {max}", max = MomentProblem::MOST_NODES)]
    TooManyNodes(usize),
    /// A set of points is empty, or has one that is weightless or not finite.
    #[error("the {0} must have at least one point, and every point finite and of positive weight")]
    Nodes(&'static str),
    /// The constraints of (31) cannot be met, and its duals are unbounded.
    #[error(
        "no measure on this domain has the data's moments; use a ball, fewer neurons or a finer domain"
    )]
    Infeasible,
    /// Newton's method could not reach the solution in double precision.
    #[error("the solver stalled short of the optimum; try a smaller β or fewer neurons")]
    Stalled,
}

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
        let refusal = |domain, beta| MomentProblem::new(domain, &good, &good, beta).unwrap_err();
        for beta in [0.0, -1.0, f64::INFINITY] {
            assert_eq!(refusal(&good, beta), DualityError::Beta(beta));
        }
        let flat = Quadrature::new(Matrix::zeros(4, 2));
        assert_eq!(refusal(&flat, 1.0), DualityError::Dimensions([2, 3, 3]));
        let large = spiral(4097);
        assert_eq!(refusal(&large, 1.0), DualityError::TooManyNodes(4097));
        let unsound = [
            spiral(0),
            Quadrature::new(Matrix::from_rows(3, [[f64::NAN, 0.0, 0.0]])),
            Quadrature::weighted(Matrix::zeros(2, 3), &[1.0, 0.0]).unwrap(),
        ];
        for domain in &unsound {
            assert_eq!(refusal(domain, 1.0), DualityError::Nodes("domain"));
        }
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
}
