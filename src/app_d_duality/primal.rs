//! The entropy problems (31), (34) and (36), solved in the measure ν itself.
//!
//! Nothing here assumes that the answer is a Gibbs measure: that is what the theorems predict.

use faer::Mat;

use super::barrier::{Program, log_barrier, minimize};
use super::problem::apply;
use super::{DualityError, EnergyClass, MomentProblem, Solution};
use crate::compute::norm;

impl MomentProblem {
    /// The measure ν* of greatest penalised entropy. Its value is high by at most about 10⁻¹⁰ a node.
    pub fn solve_primal(&self, class: EnergyClass) -> Result<Solution, DualityError> {
        let (mut masses, converged) = minimize(&Primal {
            problem: self,
            class,
        });
        masses.pop();
        let value = self.primal_value(class, &masses);
        match (value.is_finite(), converged) {
            (false, _) => Err(DualityError::Infeasible),
            (true, false) => Err(DualityError::Stalled),
            (true, true) => Ok(Solution { masses, value }),
        }
    }
}

/// The unknowns are ν and then a ceiling t on the norm of the moment errors e.
///
/// Minimising t, behind a barrier that holds it above the norm, replaces the norm's corners. The
/// equalities of (31) get the penalty ‖e‖²/(2ε), and their t is idle.
struct Primal<'a> {
    problem: &'a MomentProblem,
    class: EnergyClass,
}

impl Primal<'_> {
    fn penalty(&self, e: &[f64], t: f64, smoothing: f64) -> f64 {
        let mean_square = self.problem.mean_square(e);
        match self.class {
            EnergyClass::Unconstrained => (mean_square / smoothing + t * t) / 2.0,
            EnergyClass::F1Ball => {
                let margins: Vec<f64> = e.iter().flat_map(|e| [t - e, t + e]).collect();
                t + smoothing * log_barrier(&margins)
            }
            EnergyClass::F2Ball => {
                let size = mean_square.sqrt();
                t + smoothing * log_barrier(&[t - size, t + size])
            }
        }
    }

    /// The gradient and Hessian of the penalty in (e, t).
    fn penalty_derivatives(&self, e: &[f64], t: f64, smoothing: f64) -> (Vec<f64>, Mat<f64>) {
        let (last, weights) = (e.len(), &self.problem.neuron_weights);
        let mut gradient = vec![0.0; last + 1];
        let mut hessian = Mat::zeros(last + 1, last + 1);
        match self.class {
            EnergyClass::Unconstrained => {
                for j in 0..last {
                    gradient[j] = weights[j] * e[j] / smoothing;
                    hessian[(j, j)] = weights[j] / smoothing;
                }
                (gradient[last], hessian[(last, last)]) = (t, 1.0);
            }
            EnergyClass::F1Ball => {
                gradient[last] = 1.0;
                for (j, sign) in (0..last).flat_map(|j| [(j, 1.0), (j, -1.0)]) {
                    let margin = t + sign * e[j];
                    let (force, stiffness) = (smoothing / margin, smoothing / (margin * margin));
                    gradient[j] -= sign * force;
                    gradient[last] -= force;
                    hessian[(j, j)] += stiffness;
                    hessian[(last, last)] += stiffness;
                    hessian[(j, last)] += sign * stiffness;
                    hessian[(last, j)] += sign * stiffness;
                }
            }
            EnergyClass::F2Ball => {
                // The barrier is −ε log(margin), with margin = t² − ‖e‖² = Σ signature·z² at z = (e, t).
                let margin = t * t - self.problem.mean_square(e);
                let signature = |j: usize| weights.get(j).map_or(1.0, |weight| -weight);
                let slope = |j: usize| 2.0 * signature(j) * e.get(j).unwrap_or(&t) / margin;
                hessian = Mat::from_fn(last + 1, last + 1, |i, j| smoothing * slope(i) * slope(j));
                for j in 0..=last {
                    gradient[j] = f64::from(j == last) - smoothing * slope(j);
                    hessian[(j, j)] -= 2.0 * smoothing * signature(j) / margin;
                }
            }
        }
        (gradient, hessian)
    }
}

impl Program for Primal<'_> {
    fn start(&self) -> Vec<f64> {
        let uniform = &self.problem.domain_weights[..];
        let ceiling = 1.0 + norm(&self.problem.moment_errors(uniform));
        [uniform, &[ceiling]].concat()
    }

    fn conserved(&self) -> usize {
        self.problem.domain_weights.len()
    }

    fn value(&self, x: &[f64], smoothing: f64) -> f64 {
        let (nu, t) = (&x[..x.len() - 1], x[x.len() - 1]);
        let entropy_term = self.problem.divergence(nu) / self.problem.beta;
        let penalty = self.penalty(&self.problem.moment_errors(nu), t, smoothing);
        entropy_term + penalty + smoothing * log_barrier(nu)
    }

    fn derivatives(&self, x: &[f64], smoothing: f64) -> (Vec<f64>, Mat<f64>) {
        let (nu, t) = (&x[..x.len() - 1], x[x.len() - 1]);
        let (features, beta) = (&self.problem.features, self.problem.beta);
        let e = self.problem.moment_errors(nu);
        let (slopes, curvatures) = self.penalty_derivatives(&e, t, smoothing);

        let jacobian = Mat::from_fn(e.len() + 1, x.len(), |j, i| {
            match (j < e.len(), i < nu.len()) {
                (true, true) => features[(j, i)],
                (false, false) => 1.0,
                _ => 0.0,
            }
        });
        let mut gradient = apply(jacobian.transpose(), &slopes);
        let mut hessian = jacobian.transpose() * (curvatures * &jacobian);
        for (i, (mass, base)) in nu.iter().zip(&self.problem.domain_weights).enumerate() {
            gradient[i] += ((mass / base).ln() + 1.0) / beta - smoothing / mass;
            hessian[(i, i)] += 1.0 / (beta * mass) + smoothing / (mass * mass);
        }
        (gradient, hessian)
    }
}
