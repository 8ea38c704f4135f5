//! F2 at infinite width: kernel ridge regression of the energy on the spherical harmonics.
//!
//! As m grows, the random features tend to a kernel. Its eigenfunctions are the harmonics, with one
//! eigenvalue κₖ for each degree k. So with fₖ the part of f of degree k, equation (11) becomes
//!
//! > minimise R(f) + λ Σₖ ‖fₖ‖²/κₖ.
//!
//! The κₖ fall fast, so the penalty all but removes the high degrees. If h is the curvature of R, it
//! leaves about this share of degree k, its *shrinkage*:
//!
//! > sₖ = hκₖ/(hκₖ + 2λ).
//!
//! So only a few degrees need be computed. One enters as λ falls, once its sₖ reaches 0.03. A degree
//! that is left out could have removed no more than about twice that share of its own error.

use std::iter::zip;
use std::ops::RangeInclusive;

use super::lbfgs::Lbfgs;
use super::problem::{
    Penalised, SAMPLES_PER_HARMONIC, Solution, f2_end_of_pause, f2_lambdas, nodes_suffice,
};
use crate::compute::products::Products;
use crate::compute::{Matrix, Precision, add_scaled, dot};
use crate::model::Model;
use crate::sec3_setting::stein::drift_of_gradients;
use crate::sec3_setting::{KsdEstimator, Points, Quadrature, Rbf};
use crate::sec4_guarantees::harmonics::multiplicity;
use crate::sec4_guarantees::spectrum::{f2_eigenvalues, ksd_curvatures};
use crate::sec4_guarantees::{HarmonicSeries, MOST_DEGREE, basis};
use crate::sec5_algorithms::cnce::Contrast;

/// The shrinkage at which a degree enters.
const WORTH_KEEPING: f64 = 0.03;
/// The shrinkage of a degree that is left out, up to which a solution counts as converged.
const TOLERANCE: f64 = 0.05;
/// The most harmonics up to the top degree: degree 4 to D = 20, and degree 2 to D = 150.
const MOST_HARMONICS: f64 = 12_000.0;
/// Half the width of the central difference that transposes the gradient. Its error is about 10⁻¹⁰.
const DIFFERENCE: f64 = 1e-6;

/// The F2 estimator with infinitely many neurons. Its model is a [`HarmonicSeries`].
///
/// It holds at most 12,000 harmonics, and no degree above 100. A [`Solution`]'s residual is the
/// largest shrinkage sₖ of a degree left out; up to 0.05 counts as converged.
pub struct InfiniteF2<'a> {
    data: &'a Points,
    loss: Loss<'a>,
    biases: bool,
    /// κₖ.
    eigenvalues: Vec<f64>,
    /// The curvature of R in each degree, at f = 0.
    curvatures: Vec<f64>,
    /// 𝔼_τ p² of the latest model: by how much its mass crowds, and raises the curvature where it lies.
    concentration: f64,
    degrees: Vec<usize>,
    basis: Products,
    coefficients: Vec<f64>,
    /// The data's moments under the likelihood, and ∇R at f = 0 under the KSD.
    linear_term: Vec<f64>,
    /// The latest evaluation. Each λ starts where the last ended, and so needs no pass of its own there.
    latest: Evaluation,
}

/// R and its gradient at some coefficients, and under the likelihood the probability of each node.
#[derive(Default)]
struct Evaluation {
    coefficients: Vec<f64>,
    loss: f64,
    gradient: Vec<f64>,
    masses: Vec<f64>,
}

enum Loss<'a> {
    /// The nodes, and the probability of each data point.
    Likelihood(&'a Quadrature, Vec<f64>),
    Contrast(&'a Contrast),
    /// The kernel, and the loss at f = 0.
    Ksd(Rbf, f64),
}

impl<'a> InfiniteF2<'a> {
    /// Maximum likelihood on `data`, with log Z over `nodes`. With `biases` every degree can be learnt.
    pub fn likelihood(data: &'a Points, nodes: &'a Quadrature, biases: bool) -> Self {
        assert_eq!(nodes.nodes().width(), data.width(), "the dimensions differ");
        let shares = vec![(data.len() as f64).recip(); data.len()];
        let curvatures = vec![1.0; MOST_DEGREE + 3];
        Self::new(data, Loss::Likelihood(nodes, shares), biases, curvatures)
    }

    /// Noise contrast on `data`, of which `contrast` holds the copies.
    pub fn conditional(data: &'a Points, contrast: &'a Contrast, biases: bool) -> Self {
        // A step changes a harmonic in proportion to its Laplacian, until the two values are unrelated.
        let (d, drop) = (data.dimension() as f64 - 1.0, contrast.square_step / 2.0);
        let curvature = |k: f64| -(-drop * k * (k + d - 1.0) / d).exp_m1() / drop;
        let curvatures = (0..MOST_DEGREE + 3).map(|k| curvature(k as f64)).collect();
        Self::new(data, Loss::Contrast(contrast), biases, curvatures)
    }

    /// The biased KSD (5) on `data`, without biases. Each iteration sums over all pairs.
    pub fn ksd(data: &'a Points, kernel: Rbf) -> Self {
        let dimension = data.dimension();
        let curvatures = ksd_curvatures(dimension, kernel, MOST_DEGREE + 3);
        let uniform = HarmonicSeries::new(dimension, vec![vec![0.0; dimension]]).expect("a sphere");
        let at_zero = kernel.ksd(data, &uniform, KsdEstimator::Biased);
        Self::new(data, Loss::Ksd(kernel, at_zero), false, curvatures)
    }

    fn new(data: &'a Points, loss: Loss<'a>, biases: bool, curvatures: Vec<f64>) -> Self {
        Self {
            data,
            loss,
            biases,
            eigenvalues: f2_eigenvalues(data.dimension(), biases, MOST_DEGREE + 2),
            curvatures,
            concentration: 1.0,
            degrees: Vec::new(),
            basis: basis(data.dimension(), &[1]),
            coefficients: Vec::new(),
            linear_term: Vec::new(),
            latest: Evaluation::default(),
        }
    }

    /// Gives each data point its own probability, in place of 1/n.
    ///
    /// # Panics
    /// If there is not one for each point, or the loss is not the likelihood.
    pub fn with_probabilities(mut self, probabilities: Vec<f64>) -> Self {
        assert_eq!(probabilities.len(), self.data.len(), "one for each point");
        let Loss::Likelihood(_, shares) = &mut self.loss else {
            panic!("only the likelihood takes probabilities");
        };
        *shares = probabilities;
        self.degrees.clear();
        self
    }

    /// hκₖ.
    fn strength(&self, k: usize) -> f64 {
        self.concentration * self.curvatures[k] * self.eigenvalues[k]
    }

    fn shrinkage(&self, k: usize, lambda: f64) -> f64 {
        self.strength(k) / (self.strength(k) + 2.0 * lambda)
    }

    /// Takes the degrees that matter at `lambda` and fit. Returns whether they changed.
    fn choose_degrees(&mut self, lambda: f64, at_least: usize) -> bool {
        let dimension = self.data.dimension();
        let (mut top, mut harmonics) = (at_least, 0.0);
        for k in 1..=MOST_DEGREE {
            harmonics += multiplicity(dimension, k);
            if harmonics > MOST_HARMONICS {
                break;
            }
            if self.shrinkage(k, lambda) >= WORTH_KEEPING {
                top = top.max(k);
            }
        }
        if self.degrees.last() == Some(&top) {
            return false;
        }
        self.degrees = (1..=top).filter(|&k| self.eigenvalues[k] > 0.0).collect();
        self.basis = basis(dimension, &self.degrees);
        self.coefficients.resize(self.basis.count, 0.0);
        self.latest = Evaluation::default();
        self.linear_term = match &self.loss {
            Loss::Likelihood(_, shares) => self.basis.moments(shares, self.data, Precision::Double),
            Loss::Contrast(_) => vec![0.0; self.basis.count],
            Loss::Ksd(kernel, _) => self.ksd_gradient(kernel, &vec![0.0; self.basis.count]),
        };
        true
    }

    /// A value for each coefficient, from its degree.
    fn by_degree(&self, value: impl Fn(usize) -> f64) -> Vec<f64> {
        let repeated = |&k: &usize| vec![value(k); multiplicity(self.data.dimension(), k) as usize];
        self.degrees.iter().flat_map(repeated).collect()
    }

    /// The probability of each node, and log Z.
    fn gibbs(&self, nodes: &Quadrature, coefficients: &[f64]) -> (Vec<f64>, f64) {
        let mut masses = (self.basis).values(coefficients, nodes.nodes(), Precision::Single);
        zip(&mut masses, nodes.log_weights()).for_each(|(f, w)| *f = w - *f);
        let largest = masses.iter().copied().fold(f64::MIN, f64::max);
        // The floor keeps products in `f32` from being subnormal, and slow.
        (masses.iter_mut()).for_each(|mass| *mass = (*mass - largest).clamp(-40.0, 0.0).exp());
        let total: f64 = masses.iter().sum();
        masses.iter_mut().for_each(|mass| *mass /= total);
        (masses, largest + total.ln())
    }

    fn ksd_gradient(&self, kernel: &Rbf, coefficients: &[f64]) -> Vec<f64> {
        let (data, dimension) = (self.data, self.data.dimension());
        let gradients = data.rows().map(|x| self.basis.gradient(coefficients, x));
        let drift = drift_of_gradients(Matrix::from_rows(dimension, gradients), data);
        let derivative =
            kernel.score_derivative(data, &drift, KsdEstimator::Biased, Precision::Double);
        // −Σₓ V(x)·∇Y(x) for every harmonic at once, as the change in its moments when x moves along V.
        let step = DIFFERENCE * data.len() as f64;
        let (mut gradient, ones) = (vec![0.0; self.basis.count], vec![1.0; data.len()]);
        for side in [step, -step] {
            let mut moved = Matrix::clone(data);
            add_scaled(moved.values_mut(), side, derivative.values());
            let moments = self.basis.moments(&ones, &moved, Precision::Double);
            add_scaled(&mut gradient, -0.5 / side, &moments);
        }
        gradient
    }

    fn at(&mut self, coefficients: &[f64]) -> &Evaluation {
        if self.latest.coefficients == coefficients {
            return &self.latest;
        }
        let (linear, single) = (dot(coefficients, &self.linear_term), Precision::Single);
        let (loss, gradient, masses) = match &self.loss {
            Loss::Likelihood(nodes, _) => {
                let (masses, log_partition) = self.gibbs(nodes, coefficients);
                let mut gradient = self.linear_term.clone();
                let moments = self.basis.moments(&masses, nodes.nodes(), single);
                add_scaled(&mut gradient, -1.0, &moments);
                (linear + log_partition, gradient, masses)
            }
            Loss::Contrast(contrast) => {
                let points = &contrast.points;
                let (loss, slopes) = contrast.at(&self.basis.values(coefficients, points, single));
                (loss, self.basis.moments(&slopes, points, single), vec![])
            }
            Loss::Ksd(kernel, at_zero) => {
                let gradient = self.ksd_gradient(kernel, coefficients);
                // The trapezoid rule is exact for a quadratic.
                let rise = (linear + dot(coefficients, &gradient)) / 2.0;
                (at_zero + rise, gradient, vec![])
            }
        };
        self.latest = Evaluation {
            coefficients: coefficients.to_vec(),
            loss,
            gradient,
            masses,
        };
        &self.latest
    }

    /// Notes how the model's mass crowds, and says whether the nodes resolve it.
    fn inspect(&mut self) -> bool {
        let Loss::Likelihood(nodes, _) = self.loss else {
            return true;
        };
        self.at(&self.coefficients.clone());
        let masses = &self.latest.masses;
        let densities = zip(masses, nodes.log_weights()).filter(|(_, w)| w.is_finite());
        self.concentration = densities.map(|(p, w)| p * p / w.exp()).sum();
        nodes_suffice(dot(masses, masses).recip(), masses.len(), self.data.len())
    }

    fn model(&self) -> Model {
        let dimension = self.data.dimension();
        let mut lists = vec![Vec::new(); self.degrees[self.degrees.len() - 1]];
        let mut rest = self.coefficients.iter().copied();
        for &k in &self.degrees {
            lists[k - 1].extend(rest.by_ref().take(multiplicity(dimension, k) as usize));
        }
        let series = HarmonicSeries::new(dimension, lists);
        series.expect("finite coefficients").into()
    }
}

impl Penalised for InfiniteF2<'_> {
    fn solve(&mut self, lambda: f64) -> Solution {
        let lbfgs = Lbfgs::until((0.1 / self.data.len() as f64).min(1e-5), 3);
        let mut iterations = 0;
        self.choose_degrees(lambda, 1);
        loop {
            let inverses = self.by_degree(|k| self.eigenvalues[k].recip());
            let curvature = |k: usize| self.curvatures[k] + 2.0 * lambda / self.eigenvalues[k];
            let scales = self.by_degree(|k| curvature(k).recip());
            let squared_norm = |c: &[f64]| zip(c, &inverses).map(|(c, w)| c * c * w).sum::<f64>();
            let mut coefficients = self.coefficients.clone();
            let descent = lbfgs.minimise(&mut coefficients, &scales, |c, gradient| {
                let at = self.at(c);
                for i in 0..c.len() {
                    gradient[i] = at.gradient[i] + 2.0 * lambda * c[i] * inverses[i];
                }
                at.loss + lambda * squared_norm(c)
            });
            iterations += descent.iterations;
            let penalty = squared_norm(&coefficients);
            self.coefficients = coefficients;
            let resolved = self.inspect();
            let top = self.degrees[self.degrees.len() - 1];
            // The model may have turned out sharp enough for a further degree to matter.
            let left_out = |above| self.shrinkage(top + above, lambda);
            let residual = left_out(1).max(left_out(2));
            if residual <= TOLERANCE || !self.choose_degrees(lambda, top) {
                let width = self.data.dimension() + usize::from(self.biases);
                return Solution {
                    model: self.model(),
                    lambda,
                    loss: descent.value - lambda * penalty,
                    norm: (width as f64 * penalty).sqrt(),
                    iterations,
                    residual,
                    converged: descent.converged && resolved && residual <= TOLERANCE,
                };
            }
        }
    }

    fn lambdas(&self) -> RangeInclusive<f64> {
        f2_lambdas(self.data.dimension(), self.biases, self.data.len())
    }

    fn end_of_pause(&self, best: f64) -> f64 {
        let strengths = (0..=MOST_DEGREE).map(|k| self.strength(k));
        // A degree that cannot be held cannot end a pause either.
        let most = (self.data.len() / SAMPLES_PER_HARMONIC).min(MOST_HARMONICS as usize);
        let harmonics = |k| multiplicity(self.data.dimension(), k);
        f2_end_of_pause(strengths, harmonics, most, best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Stream;
    use crate::tests::{Zonal, near};

    #[test]
    fn each_degrees_curvature_is_the_second_difference_of_the_loss_at_the_uniform_law() {
        let data = Points::fibonacci(600);
        let nodes = Quadrature::new(Points::fibonacci(3000).into_matrix());
        let contrast = Contrast::new(&data, 0.15, 10, &mut Stream::new(1));
        for (mut problem, slack) in [
            (InfiniteF2::likelihood(&data, &nodes, true), 0.01),
            // Its formula is only an approximation, and its copies are random.
            (InfiniteF2::conditional(&data, &contrast, true), 0.12),
            (InfiniteF2::ksd(&data, Rbf::new(0.6).unwrap()), 0.01),
        ] {
            problem.choose_degrees(1.0, 4);
            let degrees = problem.by_degree(|k| k as f64);
            for k in [1, 2, 4] {
                let [behind, here, ahead] = [-0.02, 0.0, 0.02].map(|step| {
                    let own = degrees
                        .iter()
                        .map(|&degree| step * f64::from(degree == k as f64));
                    problem.at(&Vec::from_iter(own)).loss
                });
                let curvature = (behind - 2.0 * here + ahead) / (4e-4 * (2 * k + 1) as f64);
                near(problem.curvatures[k] / curvature, 1.0, slack);
            }
        }
    }

    #[test]
    fn a_solution_has_the_degrees_that_matter_and_knows_how_its_mass_crowds() {
        let (law, points) = (Zonal::blob(3, 3.0), Points::fibonacci(2000));
        let nodes = Quadrature::new(points.clone().into_matrix());
        let shares = nodes.gibbs(&law.energy()).probabilities();
        let mut problem = InfiniteF2::likelihood(&points, &nodes, false).with_probabilities(shares);
        let solution = problem.solve(1e-4);
        near(
            problem.concentration,
            law.mean(|t| law.log_density(t).exp()),
            0.03,
        );
        // On 𝕊², the eigenvalue of degree k is 3(½∫₀¹ t Pₖ(t) dt)². Degree 6 has 1/256, and 4 has 1/96.
        let shrinkage =
            |mean: f64| 1.0 / (1.0 + 2e-4 / (problem.concentration * 3.0 * mean * mean));
        let top = problem.degrees[problem.degrees.len() - 1];
        near(problem.shrinkage(4, 1e-4), shrinkage(1.0 / 96.0), 1e-6);
        near(problem.shrinkage(6, 1e-4), shrinkage(1.0 / 256.0), 1e-6);
        near(solution.residual, problem.shrinkage(top + 2, 1e-4), 0.0);
        assert!(
            solution.converged && (0.01..=0.05).contains(&solution.residual),
            "{solution:?}"
        );
    }
}
