//! The entropy problems (31), (34) and (36), solved in the measure ν itself.
//!
//! Nothing here assumes that the answer is a Gibbs measure: that is what the theorems predict.

use super::barrier::{Program, log_barrier, minimise};
use super::problem::{EnergyClass, MomentProblem, Solution};
use crate::compute::dense::product;
use crate::compute::{Matrix, norm};
use crate::sec3_setting::SettingError;

impl MomentProblem {
    /// The measure ν* of greatest penalised entropy. Its value is high by at most about 10⁻¹⁰ a node.
    pub fn solve_primal(&self, class: EnergyClass) -> Result<Solution, SettingError> {
        let mut masses = self.domain_weights.clone();
        masses.push(1.0 + norm(&self.moment_errors(&masses)));
        let converged = minimise(&Primal(self, class), &mut masses, self.domain_weights.len());
        masses.pop();
        let value = self.primal_value(class, &masses);
        match (value.is_finite(), converged) {
            (false, _) => Err(SettingError::Infeasible),
            (true, false) => Err(SettingError::Stalled),
            (true, true) => Ok(Solution { masses, value }),
        }
    }
}

/// The unknowns are ν and then a ceiling t on the norm of the moment errors e.
///
/// A norm has corners, which Newton's method cannot handle. So it minimises t instead, behind a smooth
/// barrier that holds t above the norm. The equalities of (31) need no t: they get the penalty
/// ‖e‖²/(2ε), and t just falls to 0.
pub(super) struct Primal<'a>(pub &'a MomentProblem, pub EnergyClass);

impl Primal<'_> {
    /// The gradient and Hessian of the penalty in z = (e, t).
    fn penalty_derivatives(&self, z: &[f64], smoothing: f64) -> (Vec<f64>, Matrix) {
        let (last, weights) = (z.len() - 1, &self.0.neuron_weights);
        let (mut gradient, mut hessian) = (vec![0.0; z.len()], Matrix::zeros(z.len(), z.len()));
        match self.1 {
            EnergyClass::Unconstrained => {
                for (j, row) in hessian.rows_mut().enumerate() {
                    row[j] = weights.get(j).map_or(1.0, |weight| weight / smoothing);
                    gradient[j] = row[j] * z[j];
                }
            }
            EnergyClass::F1Ball => {
                gradient[last] = 1.0;
                for (j, sign) in (0..last).flat_map(|j| [(j, 1.0), (j, -1.0)]) {
                    let margin = z[last] + sign * z[j];
                    let (force, stiffness) = (smoothing / margin, smoothing / (margin * margin));
                    for (i, slope) in [(j, sign), (last, 1.0)] {
                        gradient[i] -= slope * force;
                        hessian.row_mut(i)[j] += slope * sign * stiffness;
                        hessian.row_mut(i)[last] += slope * stiffness;
                    }
                }
            }
            EnergyClass::F2Ball => {
                // The barrier is −ε log(margin), with margin = t² − ‖e‖² = Σ signature·z².
                let margin = z[last] * z[last] - self.0.mean_square(&z[..last]);
                let signature = |j: usize| weights.get(j).map_or(1.0, |weight| -weight);
                let slope = |j: usize| 2.0 * signature(j) * z[j] / margin;
                hessian = Matrix::from_fn(z.len(), z.len(), |i, j| smoothing * slope(i) * slope(j));
                for (j, row) in hessian.rows_mut().enumerate() {
                    gradient[j] = f64::from(j == last) - smoothing * slope(j);
                    row[j] -= 2.0 * smoothing * signature(j) / margin;
                }
            }
        }
        (gradient, hessian)
    }
}

impl Program for Primal<'_> {
    fn value(&self, x: &[f64], smoothing: f64) -> f64 {
        let (Self(problem, class), nu, t) = (self, &x[..x.len() - 1], x[x.len() - 1]);
        let e = problem.moment_errors(nu);
        let ceiling_over = |size: &f64| smoothing * log_barrier(&[t - size, t + size]);
        let penalty = match class {
            EnergyClass::Unconstrained => (problem.mean_square(&e) / smoothing + t * t) / 2.0,
            EnergyClass::F1Ball => t + e.iter().map(ceiling_over).sum::<f64>(),
            EnergyClass::F2Ball => t + ceiling_over(&problem.mean_square(&e).sqrt()),
        };
        problem.divergence(nu) / problem.beta + penalty + smoothing * log_barrier(nu)
    }

    fn derivatives(&self, x: &[f64], smoothing: f64) -> (Vec<f64>, Matrix) {
        let (problem, (nu, t)) = (self.0, x.split_at(x.len() - 1));
        let z = [&problem.moment_errors(nu), t].concat();
        let (slopes, curvatures) = self.penalty_derivatives(&z, smoothing);

        // Row i is the derivative of z in unknown i.
        let jacobian = Matrix::from_fn(x.len(), z.len(), |i, j| {
            match (i < nu.len(), j + 1 < z.len()) {
                (true, true) => problem.features.row(i)[j],
                (is_mass, is_error) => f64::from(!is_mass && !is_error),
            }
        });
        let (mut gradient, beta) = (jacobian.dots(&slopes), problem.beta);
        let half = product(curvatures.view(), jacobian.view().transpose());
        let mut hessian = product(jacobian.view(), half.view());
        for (i, (mass, base)) in nu.iter().zip(&problem.domain_weights).enumerate() {
            gradient[i] += ((mass / base).ln() + 1.0) / beta - smoothing / mass;
            hessian.row_mut(i)[i] += 1.0 / (beta * mass) + smoothing / (mass * mass);
        }
        (gradient, hessian)
    }
}
