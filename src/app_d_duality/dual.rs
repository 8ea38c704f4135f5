//! The likelihood problems (32), (33), (35) and (37), solved in the neurons' masses μ.

use faer::Mat;

use super::barrier::{Program, log_barrier, minimize};
use super::problem::apply;
use super::{DualityError, EnergyClass, MomentProblem, Solution};

impl MomentProblem {
    /// A measure μ* of greatest likelihood. Its value is low by at most about 10⁻¹⁰ a node.
    pub fn solve_dual(&self, class: EnergyClass) -> Result<Solution, DualityError> {
        let dual = Dual {
            problem: self,
            class,
        };
        let (x, converged) = minimize(&dual);
        let masses = dual.masses(&x);
        let value = self.dual_value(class, &masses);
        // No measure is further from τ than a point mass on its lightest node.
        let lightest = self.domain_weights.iter().copied().fold(1.0, f64::min);
        if class == EnergyClass::Unconstrained && value > -lightest.ln() / self.beta {
            Err(DualityError::Infeasible)
        } else if converged {
            Ok(Solution { masses, value })
        } else {
            Err(DualityError::Stalled)
        }
    }
}

/// The unknowns are μ itself, except in the F1 ball.
///
/// That ball is the image of a simplex: μ = μ₊ − μ₋, with positive parts of total mass 1. The F2
/// ball has the barrier −ε log(1 − ‖h‖²). Without a ball, ε‖h‖²/2 picks the least of the solutions.
struct Dual<'a> {
    problem: &'a MomentProblem,
    class: EnergyClass,
}

impl Dual<'_> {
    fn neurons(&self) -> usize {
        self.problem.neuron_weights.len()
    }

    fn masses(&self, x: &[f64]) -> Vec<f64> {
        let (positive, negative) = x.split_at(self.neurons());
        let mass = |j: usize| positive[j] - negative.get(j).unwrap_or(&0.0);
        (0..self.neurons()).map(mass).collect()
    }

    /// The gradient and Hessian in μ of minus the objective: −e, and β times the features' covariance.
    fn likelihood_derivatives(&self, mu: &[f64]) -> (Vec<f64>, Mat<f64>) {
        let (features, gibbs) = (&self.problem.features, self.problem.gibbs(mu));
        let means = apply(features.as_ref(), &gibbs);
        let scales: Vec<f64> = gibbs
            .iter()
            .map(|p| (self.problem.beta * p).sqrt())
            .collect();
        let centred = Mat::from_fn(mu.len(), gibbs.len(), |j, i| {
            (features[(j, i)] - means[j]) * scales[i]
        });
        let errors = self.problem.moment_errors(&gibbs);
        let gradient = errors.iter().map(|e| -e).collect();
        (gradient, &centred * centred.transpose())
    }
}

impl Program for Dual<'_> {
    fn start(&self) -> Vec<f64> {
        match self.conserved() {
            0 => vec![0.0; self.neurons()],
            parts => vec![1.0 / parts as f64; parts],
        }
    }

    fn conserved(&self) -> usize {
        match self.class {
            EnergyClass::F1Ball => 2 * self.neurons(),
            EnergyClass::F2Ball | EnergyClass::Unconstrained => 0,
        }
    }

    fn value(&self, x: &[f64], smoothing: f64) -> f64 {
        let mu = self.masses(x);
        let squared_norm = self.problem.mean_square(&self.problem.density(&mu));
        let restraint = match self.class {
            EnergyClass::Unconstrained => squared_norm / 2.0,
            EnergyClass::F1Ball => log_barrier(x),
            EnergyClass::F2Ball => log_barrier(&[1.0 - squared_norm]),
        };
        smoothing * restraint - self.problem.dual_value(EnergyClass::Unconstrained, &mu)
    }

    fn derivatives(&self, x: &[f64], smoothing: f64) -> (Vec<f64>, Mat<f64>) {
        let (mu, count) = (self.masses(x), self.neurons());
        let (slopes, curvatures) = self.likelihood_derivatives(&mu);
        let sign = |i: usize| if i < count { 1.0 } else { -1.0 };
        let mut gradient: Vec<f64> = (0..x.len()).map(|i| sign(i) * slopes[i % count]).collect();
        let mut hessian = Mat::from_fn(x.len(), x.len(), |i, j| {
            sign(i) * sign(j) * curvatures[(i % count, j % count)]
        });

        if self.class == EnergyClass::F1Ball {
            for (i, part) in x.iter().enumerate() {
                gradient[i] -= smoothing / part;
                hessian[(i, i)] += smoothing / (part * part);
            }
            return (gradient, hessian);
        }
        // The other two restraints are functions of ‖h‖²/2, with these first and second derivatives.
        let h = self.problem.density(&mu);
        let (pull, stiffening) = if self.class == EnergyClass::F2Ball {
            let pull = 2.0 / (1.0 - self.problem.mean_square(&h));
            (smoothing * pull, smoothing * pull * pull)
        } else {
            (smoothing, 0.0)
        };
        for j in 0..count {
            gradient[j] += pull * h[j];
            hessian[(j, j)] += pull / self.problem.neuron_weights[j];
            for i in 0..count {
                hessian[(i, j)] += stiffening * h[i] * h[j];
            }
        }
        (gradient, hessian)
    }
}
