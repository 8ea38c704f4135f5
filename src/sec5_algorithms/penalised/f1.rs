//! Maximum likelihood over all of F1, equation (9): minimise R(f) + 2λ‖f‖_F1.
//!
//! The problem is convex in f, and a few dozen neurons solve it. With unit directions, f = Σⱼ wⱼ σ(θⱼ·z)
//! has the penalty 2λ Σⱼ |wⱼ|. It is optimal when no unit neuron has a moment error above
//! 2λ, and those in use have exactly that. So each round adds the neurons that a search finds
//! to break the condition, and improves all that it has.

use std::ops::RangeInclusive;

use super::lbfgs::Lbfgs;
use super::neurons::Neurons;
use super::packed_likelihood::PackedLikelihood;
use super::path::RATIO;
use super::problem::{Estimate, Penalised, Solution, nodes_suffice};
use super::search::{Candidate, search};
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::{Points, Quadrature};

/// By what share a moment error may differ from 2λ.
const TOLERANCE: f64 = 0.05;
/// Rounds of descent and search for one λ, and for a model that the nodes cannot resolve.
const MOST_ROUNDS: usize = 60;
const UNRESOLVED_ROUNDS: usize = 6;
const DEFAULT_MOST_NEURONS: usize = 1000;
/// The rounding of the objective, which is summed in `f32` within a block of points.
const ROUNDING: f64 = 3e-8;

/// The F1 estimator under maximum likelihood, with as many neurons as it needs.
///
/// A [`Solution`]'s residual is the largest moment error found, over 2λ, less 1; up to 0.05 counts
/// as converged. The search is not concave, so that is evidence of optimality and not proof.
pub struct F1Likelihood {
    likelihood: PackedLikelihood,
    dimension: usize,
    most_neurons: usize,
    neurons: Neurons,
    candidates: Vec<Candidate>,
    stream: Stream,
    /// The least λ at which f = 0 is the solution, and the λ of the current one.
    largest_lambda: f64,
    lambda: f64,
}

impl F1Likelihood {
    /// The problem on `data`, with log Z over `nodes`. `stream` starts the searches.
    ///
    /// # Panics
    /// If there is no point or no node, or their dimensions differ.
    pub fn new(data: &Points, nodes: &Quadrature, biases: bool, stream: Stream) -> Self {
        let dimension = data.dimension();
        assert!(!data.is_empty() && !nodes.nodes().is_empty(), "no points");
        assert_eq!(nodes.nodes().width(), dimension, "the dimensions differ");
        let problem = Self {
            likelihood: PackedLikelihood::new(data, nodes, biases),
            dimension,
            most_neurons: DEFAULT_MOST_NEURONS,
            neurons: Neurons::none(dimension + usize::from(biases)),
            candidates: Vec::new(),
            stream,
            largest_lambda: 0.0,
            lambda: 0.0,
        };
        problem.restarted()
    }

    /// Allows `count` neurons, in place of 1000. A solution that needs more is not converged.
    pub fn with_most_neurons(mut self, count: usize) -> Self {
        self.most_neurons = count;
        self
    }

    /// Gives each data point its own probability, in place of 1/n.
    ///
    /// # Panics
    /// If there is not one for each point.
    pub fn with_probabilities(mut self, probabilities: Vec<f64>) -> Self {
        self.likelihood.set_probabilities(probabilities);
        self.restarted()
    }

    fn restarted(mut self) -> Self {
        self.neurons = Neurons::none(self.neurons.directions().width());
        self.likelihood.at(self.neurons.directions(), &[]);
        self.search();
        self.largest_lambda = (self.candidates[0].error.abs() / 2.0).max(ROUNDING);
        self.lambda = self.largest_lambda;
        self
    }

    /// Searches against the model that the likelihood last saw, and returns its effective nodes.
    fn search(&mut self) -> f64 {
        let masses = self.likelihood.masses();
        let errors = |trials: &Matrix| self.likelihood.moment_gradients(trials, &masses);
        self.candidates = search(
            &self.candidates,
            self.neurons.directions(),
            &mut self.stream,
            errors,
        );
        masses
            .iter()
            .map(|&p| f64::from(p).powi(2))
            .sum::<f64>()
            .recip()
    }

    fn solve_near(&mut self, lambda: f64) -> Solution {
        self.lambda = lambda.min(self.largest_lambda);
        self.neurons.merge();
        // The sample's own noise in the objective is of order 1/n for each parameter.
        let negligible = (0.5 / self.likelihood.n as f64).clamp(ROUNDING, 1e-3);
        let lbfgs = Lbfgs {
            iterations: 15,
            window: 4,
            tolerance: negligible,
        };
        let (mut iterations, mut round) = (0, 0);
        loop {
            round += 1;
            let room = self.most_neurons.saturating_sub(self.neurons.len());
            for candidate in self
                .candidates
                .iter()
                .filter(|c| c.error.abs() > 2.0 * lambda)
                .take(room)
            {
                self.neurons
                    .push(&candidate.direction, -candidate.error.signum());
            }
            iterations += self.neurons.reweigh(&mut self.likelihood, lambda, 1).steps;
            let descent = self.neurons.descend(&mut self.likelihood, lambda, lbfgs);
            let weighed = self.neurons.reweigh(&mut self.likelihood, lambda, 6);
            iterations += descent.iterations + weighed.steps;
            let effective = self.search();

            let residual = weighed
                .residual
                .max(self.candidates[0].error.abs() / (2.0 * lambda) - 1.0);
            let optimal = descent.converged && residual <= TOLERANCE;
            let resolved = nodes_suffice(effective, self.likelihood.nodes_count, self.likelihood.n);
            let is_full = self.neurons.len() >= self.most_neurons && descent.converged;
            if optimal
                || is_full
                || round
                    >= if resolved {
                        MOST_ROUNDS
                    } else {
                        UNRESOLVED_ROUNDS
                    }
            {
                return Solution {
                    model: Estimate::Network(self.neurons.network(self.dimension)),
                    lambda,
                    loss: weighed.loss,
                    norm: self.neurons.norm(),
                    iterations,
                    residual,
                    converged: optimal && resolved,
                };
            }
        }
    }
}

impl Penalised for F1Likelihood {
    fn solve(&mut self, lambda: f64) -> Solution {
        // From far above, most neurons would be added only to be dropped again.
        let mut on_the_way = 0;
        while self.lambda > lambda.max(ROUNDING) * RATIO.powi(3) {
            on_the_way += self.solve_near(self.lambda / RATIO.powi(2)).iterations;
        }
        if lambda >= self.largest_lambda {
            self.neurons = Neurons::none(self.neurons.directions().width());
            self.candidates.clear();
        }
        let mut solution = self.solve_near(lambda);
        solution.iterations += on_the_way;
        solution
    }

    fn lambdas(&self) -> RangeInclusive<f64> {
        // There 2λ is about two standard errors of a moment.
        let noise_level = (self.likelihood.curvature / self.likelihood.n as f64).sqrt();
        noise_level.min(self.largest_lambda)..=self.largest_lambda
    }
}
