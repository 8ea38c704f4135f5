//! The likelihood problems (32), (33), (35) and (37), solved in the neurons' masses μ.

use super::barrier::{Program, log_barrier, minimise};
use super::problem::{EnergyClass, MomentProblem, Solution};
use crate::compute::{Matrix, add_scaled};
use crate::sec3_setting::SettingError;

impl MomentProblem {
    /// A measure μ* of greatest likelihood. Its value is low by at most about 10⁻¹⁰ a node.
    pub fn solve_dual(&self, class: EnergyClass) -> Result<Solution, SettingError> {
        let (dual, neurons) = (Dual(self, class), self.neuron_weights.len());
        let (mut x, conserved) = match class {
            EnergyClass::F1Ball => (vec![0.5 / neurons as f64; 2 * neurons], 2 * neurons),
            _ => (vec![0.0; neurons], 0),
        };
        let converged = minimise(&dual, &mut x, conserved);
        let masses = dual.masses(&x);
        let value = self.dual_value(class, &masses);
        // No measure is further from τ than a point mass on its lightest node.
        let lightest = self.domain_weights.iter().copied().fold(1.0, f64::min);
        if class == EnergyClass::Unconstrained && value > -lightest.ln() / self.beta {
            Err(SettingError::Infeasible)
        } else if converged {
            Ok(Solution { masses, value })
        } else {
            Err(SettingError::Stalled)
        }
    }
}

/// Minus the likelihood, plus ε times a *restraint* that depends on the class.
///
/// - In the F1 ball, write μ = μ₊ − μ₋ with positive parts of total mass 1. Those parts are the
///   unknowns, and the restraint is the barrier that keeps them positive.
/// - In the F2 ball the unknown is μ, and the restraint is the barrier −log(1 − ‖h‖²).
/// - Without a ball it is ‖h‖²/2, which picks the least of the solutions if there are many.
pub(super) struct Dual<'a>(pub &'a MomentProblem, pub EnergyClass);

impl Dual<'_> {
    fn masses(&self, x: &[f64]) -> Vec<f64> {
        let (positive, negative) = x.split_at(self.0.neuron_weights.len());
        let mass = |j: usize| positive[j] - negative.get(j).unwrap_or(&0.0);
        (0..positive.len()).map(mass).collect()
    }
}

impl Program for Dual<'_> {
    fn value(&self, x: &[f64], smoothing: f64) -> f64 {
        let (Self(problem, class), mu) = (self, self.masses(x));
        let squared_norm = problem.mean_square(&problem.density(&mu));
        let restraint = match class {
            EnergyClass::Unconstrained => squared_norm / 2.0,
            EnergyClass::F1Ball => log_barrier(x),
            EnergyClass::F2Ball => log_barrier(&[1.0 - squared_norm]),
        };
        smoothing * restraint - problem.dual_value(EnergyClass::Unconstrained, &mu)
    }

    fn derivatives(&self, x: &[f64], smoothing: f64) -> (Vec<f64>, Matrix) {
        let (&Self(problem, class), mu) = (self, self.masses(x));
        // In μ, minus the likelihood has the gradient −e, and β times the features' covariance for Hessian.
        let (count, gibbs) = (mu.len(), problem.gibbs(&mu));
        let errors = problem.moment_errors(&gibbs);
        let covariance = problem.features.covariance(&gibbs);
        let sign = |i: usize| if i < count { 1.0 } else { -1.0 };
        let mut gradient = Vec::from_iter((0..x.len()).map(|i| -sign(i) * errors[i % count]));
        let mut hessian = Matrix::from_fn(x.len(), x.len(), |i, j| {
            sign(i) * sign(j) * problem.beta * covariance.row(i % count)[j % count]
        });

        // Outside F1 the restraint is a function of ‖h‖²/2, with these first and second derivatives.
        let h = problem.density(&mu);
        let steepness = 2.0 / (1.0 - problem.mean_square(&h));
        let (pull, stiffening) = match class {
            EnergyClass::F2Ball => (smoothing * steepness, smoothing * steepness * steepness),
            _ => (smoothing, 0.0),
        };
        for (i, row) in hessian.rows_mut().enumerate() {
            if class == EnergyClass::F1Ball {
                gradient[i] -= smoothing / x[i];
                row[i] += smoothing / (x[i] * x[i]);
            } else {
                gradient[i] += pull * h[i];
                row[i] += pull / problem.neuron_weights[i];
                add_scaled(row, stiffening * h[i], &h);
            }
        }
        (gradient, hessian)
    }
}
