//! The estimator over all of F1, equation (9):
//!
//! > minimise R(f) + 2λ‖f‖_F1.
//!
//! The problem is convex in f, and a few dozen neurons solve it. With unit directions,
//! f = Σⱼ wⱼ σ(θⱼ·z) has the penalty 2λ Σⱼ |wⱼ|.
//!
//! A new neuron pays for its penalty if the loss falls along it faster than 2λ. That slope is the
//! neuron's *moment error*. So f is optimal when no unit neuron has a moment error above 2λ, and those
//! in use have exactly that. Each round adds the neurons that a search finds to break this
//! condition, and then improves all that it has.

use std::ops::RangeInclusive;

use super::lbfgs::Lbfgs;
use super::neurons::Neurons;
use super::packed_likelihood::PackedLikelihood;
use super::path::RATIO;
use super::problem::{Penalised, Solution};
use super::search::{Candidate, search};
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::{Points, Quadrature};
use crate::sec5_algorithms::Width;
use crate::sec5_algorithms::cnce::Contrast;

/// By what share a moment error may differ from 2λ.
const TOLERANCE: f64 = 0.05;
/// Rounds of descent and search for one λ, and for a model that the nodes cannot resolve.
const MOST_ROUNDS: usize = 60;
const UNRESOLVED_ROUNDS: usize = 6;
const DEFAULT_MOST_NEURONS: usize = 1000;
/// The rounding of the objective, which is summed in `f32` within a block of points.
const ROUNDING: f64 = 3e-8;

/// The F1 estimator under maximum likelihood or noise contrast, with as many neurons as it needs.
///
/// A [`Solution`]'s residual is the largest moment error found, over 2λ, less 1; up to 0.05 counts
/// as converged. The search is not concave, so that is evidence of optimality and not proof.
pub struct F1Likelihood<'a> {
    likelihood: PackedLikelihood<'a>,
    most_neurons: usize,
    neurons: Neurons,
    candidates: Vec<Candidate>,
    stream: Stream,
    /// The least λ at which f = 0 is the solution.
    largest_lambda: f64,
    /// The λ of the latest solution.
    lambda: f64,
}

impl<'a> F1Likelihood<'a> {
    /// The problem on `data`, with log Z over `nodes`. `stream` starts the searches.
    ///
    /// # Panics
    /// If there is no point or no node, or their dimensions differ.
    pub fn new(data: &Points, nodes: &Quadrature, biases: bool, stream: Stream) -> Self {
        Self::of(PackedLikelihood::new(data, nodes, biases), stream)
    }

    /// The problem of noise contrast, which is the likelihood of telling each point from its copies.
    pub fn conditional(contrast: &'a Contrast, biases: bool, stream: Stream) -> Self {
        Self::of(PackedLikelihood::conditional(contrast, biases), stream)
    }

    fn of(likelihood: PackedLikelihood<'a>, stream: Stream) -> Self {
        let problem = Self {
            most_neurons: DEFAULT_MOST_NEURONS,
            neurons: Neurons::none(likelihood.dimension + usize::from(likelihood.biases)),
            likelihood,
            candidates: Vec::new(),
            stream,
            largest_lambda: 0.0,
            lambda: 0.0,
        };
        problem.restarted()
    }

    /// Limits the neurons, which at infinite width may be 1000. A solution that needs more is not converged.
    pub fn with_width(mut self, width: Width) -> Self {
        if let Width::Finite(count) = width {
            self.most_neurons = count;
        }
        self
    }

    /// Gives each data point its own probability, in place of 1/n.
    ///
    /// # Panics
    /// If there is not one for each point, or the loss is noise contrast.
    pub fn with_probabilities(mut self, probabilities: Vec<f64>) -> Self {
        self.likelihood.set_probabilities(probabilities);
        self.restarted()
    }

    fn restarted(mut self) -> Self {
        self.neurons = Neurons::none(self.neurons.directions.width());
        self.likelihood.at(&self.neurons.directions, &[]);
        self.search();
        self.largest_lambda = (self.candidates[0].error.abs() / 2.0).max(ROUNDING);
        self.lambda = self.largest_lambda;
        self
    }

    /// Searches against the model that the likelihood last saw.
    fn search(&mut self) {
        let errors = |trials: &Matrix| self.likelihood.moment_gradients(trials);
        let neurons = &self.neurons.directions;
        self.candidates = search(&self.candidates, neurons, &mut self.stream, errors);
    }

    fn solve_near(&mut self, lambda: f64, is_lost: &dyn Fn(&Solution) -> bool) -> Solution {
        self.lambda = lambda.min(self.largest_lambda);
        self.neurons.merge();
        // The sample's own noise in the objective is of order 1/n for each parameter.
        let negligible = (0.5 / self.likelihood.n as f64).clamp(ROUNDING, 1e-3);
        let lbfgs = Lbfgs::until(negligible, 4).at_most(15);
        let (mut iterations, mut round) = (0, 0);
        loop {
            round += 1;
            let room = self.most_neurons.saturating_sub(self.neurons.len());
            let worthwhile = |candidate: &&Candidate| candidate.error.abs() > 2.0 * lambda;
            for new in self.candidates.iter().filter(worthwhile).take(room) {
                self.neurons.push(&new.direction, -new.error.signum());
            }
            iterations += self.neurons.reweigh(&mut self.likelihood, lambda, 1).1;
            let descent = self.neurons.descend(&mut self.likelihood, lambda, lbfgs);
            let (weighed, steps) = self.neurons.reweigh(&mut self.likelihood, lambda, 6);
            iterations += descent.iterations + steps;
            self.search();

            let excess = self.candidates[0].error.abs() / (2.0 * lambda) - 1.0;
            let residual = weighed.residual.max(excess);
            let optimal = descent.converged && residual <= TOLERANCE;
            let resolved = self.likelihood.is_resolved();
            let is_full = self.neurons.len() >= self.most_neurons && descent.converged;
            let is_spent = round >= MOST_ROUNDS || !resolved && round >= UNRESOLVED_ROUNDS;
            let solution = Solution {
                model: self.neurons.network(self.likelihood.dimension).into(),
                lambda,
                loss: weighed.loss,
                norm: self.neurons.norm(),
                iterations,
                residual,
                converged: optimal && resolved,
            };
            if optimal || is_full || is_spent || is_lost(&solution) {
                return solution;
            }
        }
    }
}

impl Penalised for F1Likelihood<'_> {
    fn solve(&mut self, lambda: f64) -> Solution {
        self.solve_unless(lambda, &|_| false)
    }

    fn solve_unless(&mut self, lambda: f64, is_lost: &dyn Fn(&Solution) -> bool) -> Solution {
        // From far above, most neurons would be added only to be dropped again.
        let mut on_the_way = 0;
        while self.lambda > lambda.max(ROUNDING) * RATIO.powi(3) {
            let between = self.solve_near(self.lambda / RATIO.powi(2), &|_| false);
            on_the_way += between.iterations;
        }
        if lambda >= self.largest_lambda {
            self.neurons = Neurons::none(self.neurons.directions.width());
            self.candidates.clear();
        }
        let mut solution = self.solve_near(lambda, is_lost);
        solution.iterations += on_the_way;
        solution
    }

    fn lambdas(&self) -> RangeInclusive<f64> {
        // There 2λ is about two standard errors of a moment.
        let noise_level = self.likelihood.standard_error();
        noise_level.min(self.largest_lambda)..=self.largest_lambda
    }

    fn least_lambda(&self) -> f64 {
        // The penalty then moves a moment by a tenth of one sample, or by as little as `f32` can show.
        f64::from(self.likelihood.is_on_cube) * (0.05 / self.likelihood.n as f64).max(1e-5)
    }
}
