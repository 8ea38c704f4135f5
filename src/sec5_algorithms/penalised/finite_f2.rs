//! F2 on m random features (§5.2).
//!
//! With the directions fixed, f = Σⱼ cⱼ σ(uⱼ·z) is linear in the coefficients c = w/m, and
//! equation (11) is smooth and strongly convex in them:
//!
//! > R(f) + λm Σⱼ cⱼ².
//!
//! The features are far from orthogonal, so plain descent crawls. Here L-BFGS starts from the
//! inverse of the Hessian, which makes its first step Newton's. The Hessian costs as much as dozens
//! of steps, so it is estimated again only when the steps have become many.

use std::ops::RangeInclusive;

use super::ksd_hessian::ksd_hessian;
use super::lbfgs::Lbfgs;
use super::packed_likelihood::PackedLikelihood;
use super::problem::{Penalised, SAMPLES_PER_HARMONIC, Solution, f2_end_of_pause, f2_lambdas};
use crate::compute::dense::Cholesky;
use crate::compute::{Matrix, Stream, add_scaled, dot};
use crate::sec3_setting::{KsdEstimator, Network, Points, Quadrature, Rbf};
use crate::sec4_guarantees::MOST_DEGREE;
use crate::sec4_guarantees::harmonics::multiplicity;
use crate::sec4_guarantees::spectrum::f2_eigenvalues;
use crate::sec5_algorithms::biases::lifted_neurons;
use crate::sec5_algorithms::cnce::Contrast;
use crate::sec5_algorithms::ksd::KsdLoss;
use crate::sec5_algorithms::scores::SteinOptions;
use crate::sec5_algorithms::{Loss, Space};

/// A round of L-BFGS with one Hessian, and the most rounds for one λ.
const ROUND: Lbfgs = Lbfgs::until(2e-6, 2).at_most(15);
const MOST_ROUNDS: usize = 20;
/// The draws that estimate the Hessian: this many, and more for each feature. Their error only
/// slows the descent, since the gradient uses every point.
const DRAWS: (usize, usize) = (2000, 16);

/// The F2 estimator over the directions of one network.
///
/// A [`Solution`]'s residual is 0, as there is nothing outside those directions to search.
pub struct FiniteF2<'a> {
    network: Network,
    neurons: Matrix,
    n: usize,
    risk: Risk<'a>,
    hessian: Matrix,
}

enum Risk<'a> {
    Packed(Box<PackedLikelihood<'a>>),
    /// The biased KSD is a quadratic in c. These are its value and its gradient at 0.
    Quadratic(f64, Vec<f64>),
}

impl<'a> FiniteF2<'a> {
    /// Maximum likelihood on `data`, with log Z over `nodes`.
    pub fn likelihood(start: Network, data: &Points, nodes: &Quadrature) -> Self {
        let loss = PackedLikelihood::new(data, nodes, start.has_biases());
        Self::packed(loss, start)
    }

    /// Noise contrast.
    pub fn conditional(start: Network, contrast: &'a Contrast) -> Self {
        let loss = PackedLikelihood::conditional(contrast, start.has_biases());
        Self::packed(loss, start)
    }

    fn packed(mut loss: PackedLikelihood<'a>, network: Network) -> Self {
        let neurons = lifted_neurons(&network);
        loss.at(&neurons, &vec![0.0; neurons.len()]);
        Self {
            network,
            n: loss.n,
            hessian: loss.hessian(&neurons, DRAWS.0 + DRAWS.1 * neurons.len()),
            risk: Risk::Packed(Box::new(loss)),
            neurons,
        }
    }

    /// The biased KSD (5) on `data`.
    ///
    /// # Panics
    /// If `start` has biases.
    pub fn ksd(mut start: Network, data: &Points, kernel: Rbf) -> Self {
        assert!(!start.has_biases(), "the KSD is solved without biases");
        start.parameters_mut().0.fill(0.0);
        let (biased, options) = (KsdEstimator::Biased, SteinOptions::default());
        let mut loss = KsdLoss::new(data, kernel, biased, options, Stream::new(0));
        let slopes = loss.gradient(&start, Space::F2).weights;
        Self {
            neurons: start.neurons().clone(),
            n: data.len(),
            risk: Risk::Quadratic(kernel.ksd(data, &start, biased), slopes),
            hessian: ksd_hessian(start.neurons(), data, kernel),
            network: start,
        }
    }

    /// R at the coefficients c, with its gradient written to `gradient`.
    fn loss(&mut self, c: &[f64], gradient: &mut [f64]) -> f64 {
        match &mut self.risk {
            Risk::Packed(loss) => {
                let sums = loss.at(&self.neurons, c);
                let neurons = self.neurons.rows().zip(sums.gradients.rows());
                (gradient.iter_mut().zip(neurons)).for_each(|(slope, (u, g))| *slope = dot(u, g));
                sums.value
            }
            Risk::Quadratic(at_zero, slopes) => {
                let rows = self.hessian.rows().zip(&*slopes);
                (gradient.iter_mut().zip(rows)).for_each(|(slope, (h, s))| *slope = s + dot(h, c));
                *at_zero + (dot(slopes, c) + dot(gradient, c)) / 2.0
            }
        }
    }
}

impl Penalised for FiniteF2<'_> {
    fn solve(&mut self, lambda: f64) -> Solution {
        let m = self.neurons.len() as f64;
        let mut c = Vec::from_iter(self.network.weights().iter().map(|w| w / m));
        let (mut iterations, mut converged, mut loss) = (0, false, f64::NAN);
        for _ in 0..MOST_ROUNDS {
            // The second term keeps it positive definite through rounding, at the least λ.
            let ridged = |entry: f64| entry + 2.0 * lambda * m + 1e-9 * entry;
            let Some(factor) = Cholesky::new(&self.hessian, ridged) else {
                break;
            };
            let descent = ROUND.minimise_with(&mut c, &|y| factor.solve(y), |c, gradient| {
                let loss = self.loss(c, gradient);
                add_scaled(gradient, 2.0 * lambda * m, c);
                loss + lambda * m * dot(c, c)
            });
            iterations += descent.iterations;
            loss = self.loss(&c, &mut vec![0.0; c.len()]);
            if descent.converged {
                converged = !matches!(&self.risk, Risk::Packed(loss) if !loss.is_resolved());
                break;
            }
            if let Risk::Packed(loss) = &self.risk {
                self.hessian = loss.hessian(&self.neurons, DRAWS.0 + DRAWS.1 * c.len());
            }
        }
        let weights = self.network.parameters_mut().0.iter_mut();
        weights.zip(c).for_each(|(w, c)| *w = m * c);
        Solution {
            model: self.network.clone().into(),
            lambda,
            loss,
            norm: Space::F2.norm(&self.network),
            iterations,
            residual: 0.0,
            converged,
        }
    }

    fn lambdas(&self) -> RangeInclusive<f64> {
        f2_lambdas(self.network.dimension(), self.network.has_biases(), self.n)
    }

    fn end_of_pause(&self, best: f64) -> f64 {
        let dimension = self.network.dimension();
        let eigenvalues = f2_eigenvalues(dimension, self.network.has_biases(), MOST_DEGREE);
        let most = (self.n / SAMPLES_PER_HARMONIC).min(self.neurons.len());
        let harmonics = |k| multiplicity(dimension, k);
        f2_end_of_pause(eigenvalues.into_iter(), harmonics, most, best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sec3_setting::RejectionSampler;

    const LAMBDA: f64 = 1e-4;

    fn problem(biases: bool) -> (Network, Points) {
        let teacher = Network::new(vec![-4.0], Matrix::from_rows(4, [[0.5; 4]])).unwrap();
        let data = RejectionSampler::new(&teacher)
            .unwrap()
            .sample(700, &mut Stream::new(1));
        (
            Space::F2.start(20, 4, biases, &mut Stream::new(2)),
            data.unwrap(),
        )
    }

    /// The solution is one that no move of a weight improves, judged by values alone. That for a larger λ is not.
    fn minimises(mut problem: FiniteF2, loss: impl Fn(&Network) -> f64) {
        let objective = |network: &Network| loss(network) + LAMBDA * network.penalty();
        let is_least = [30.0 * LAMBDA, LAMBDA].map(|lambda| {
            let solution = problem.solve(lambda);
            let network = solution.model.as_network().unwrap();
            assert!(solution.converged && (solution.loss - loss(network)).abs() < 1e-5);
            (0..2 * network.neuron_count()).all(|trial| {
                let mut moved = network.clone();
                moved.parameters_mut().0[trial / 2] += [0.05, -0.05][trial % 2];
                objective(&moved) > objective(network)
            })
        });
        assert_eq!(is_least, [false, true]);
    }

    #[test]
    fn the_likelihood_is_minimised() {
        let ((start, data), nodes) = (
            problem(false),
            Quadrature::uniform(5000, 4, &mut Stream::new(3)),
        );
        minimises(FiniteF2::likelihood(start, &data, &nodes), |f| {
            nodes.cross_entropy(&data, f)
        });
    }

    #[test]
    fn noise_contrast_is_minimised_with_biases() {
        let (start, data) = problem(true);
        let contrast = Contrast::new(&data, 0.3, 2, &mut Stream::new(3));
        minimises(FiniteF2::conditional(start, &contrast), |f| {
            contrast.loss(f)
        });
    }

    #[test]
    fn the_biased_ksd_is_minimised() {
        let ((start, data), kernel) = (problem(false), Rbf::new(0.8).unwrap());
        minimises(FiniteF2::ksd(start, &data, kernel), |f| {
            kernel.ksd(&data, f, KsdEstimator::Biased)
        });
    }
}
