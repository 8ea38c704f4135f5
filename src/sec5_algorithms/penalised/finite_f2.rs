//! F2 on m random features, equation (11), as a [`Penalised`] problem.

use std::ops::RangeInclusive;

use super::problem::{
    Estimate, Penalised, SAMPLES_PER_HARMONIC, Solution, f2_end_of_pause, f2_lambdas, network_of,
    nodes_suffice,
};
use crate::compute::{Precision, Stream, dot};
use crate::sec3_setting::{KsdEstimator, Network, Points, Quadrature, Rbf};
use crate::sec4_guarantees::MOST_DEGREE;
use crate::sec4_guarantees::spectrum::f2_eigenvalues;
use crate::sec5_algorithms::newton::{ConvexF2, NEWTON_STEPS};
use crate::sec5_algorithms::space::Space;

/// The F2 estimator over the directions of one network, by Newton's method.
///
/// A [`Solution`]'s residual is 0, as there is nothing outside those directions to search. Its
/// norm is that of the weights, which tends to the F2 norm as m grows.
pub struct FiniteF2<'a> {
    convex: ConvexF2<'a>,
    data: &'a Points,
    loss: Loss<'a>,
}

enum Loss<'a> {
    Likelihood(&'a Quadrature),
    Ksd(Rbf),
}

impl<'a> FiniteF2<'a> {
    /// Weights of 0 on standard normal directions, which see (√D·x, 1) if there are `biases`.
    ///
    /// # Panics
    /// If there is no neuron, or `dimension` is below 2.
    pub fn start(neurons: usize, dimension: usize, biases: bool, stream: &mut Stream) -> Network {
        let drawn = Space::F2.initial_network(neurons, dimension + usize::from(biases), stream);
        network_of(drawn.weights().to_vec(), drawn.neurons(), dimension)
    }

    /// Maximum likelihood on `data`, with log Z over `nodes`.
    pub fn likelihood(start: Network, data: &'a Points, nodes: &'a Quadrature) -> Self {
        let convex = ConvexF2::likelihood(start, data, nodes);
        Self {
            convex,
            data,
            loss: Loss::Likelihood(nodes),
        }
    }

    /// The biased KSD (5) on `data`.
    ///
    /// # Panics
    /// If `start` has biases.
    pub fn ksd(start: Network, data: &'a Points, kernel: Rbf) -> Self {
        assert!(!start.has_biases(), "the KSD is solved without biases");
        let convex = ConvexF2::ksd(start, data, kernel);
        Self {
            convex,
            data,
            loss: Loss::Ksd(kernel),
        }
    }
}

impl Penalised for FiniteF2<'_> {
    fn solve(&mut self, lambda: f64) -> Solution {
        let steps = self.convex.solve(lambda);
        let network = self.convex.network();
        let (loss, resolved) = match self.loss {
            Loss::Likelihood(nodes) => {
                let energy = network.evaluated_in(Precision::Single);
                let (n, gibbs) = (self.data.len(), nodes.gibbs(&energy));
                let total: f64 = crate::sec3_setting::Energy::energies(&energy, self.data)
                    .iter()
                    .sum();
                let resolved = nodes_suffice(gibbs.effective_points(), nodes.nodes().len(), n);
                (total / n as f64 + gibbs.log_partition(), resolved)
            }
            Loss::Ksd(kernel) => (kernel.ksd(self.data, network, KsdEstimator::Biased), true),
        };
        let weights = network.weights();
        let mean_square = dot(weights, weights) / weights.len() as f64;
        Solution {
            model: Estimate::Network(network.clone()),
            lambda,
            loss,
            norm: (mean_square * network.neurons().width() as f64).sqrt(),
            iterations: steps.unwrap_or(NEWTON_STEPS),
            residual: 0.0,
            converged: steps.is_some() && resolved,
        }
    }

    fn lambdas(&self) -> RangeInclusive<f64> {
        f2_lambdas(
            self.data.dimension(),
            self.convex.network().has_biases(),
            self.data.len(),
        )
    }

    fn end_of_pause(&self, best: f64) -> f64 {
        let (network, dimension) = (self.convex.network(), self.data.dimension());
        let eigenvalues = f2_eigenvalues(dimension, network.has_biases(), MOST_DEGREE);
        let most = (self.data.len() / SAMPLES_PER_HARMONIC).min(network.neuron_count());
        f2_end_of_pause(eigenvalues.into_iter(), dimension, most, best)
    }
}
