//! The two Stein losses (§5.1 ii and iii). Neither needs Z, or a sample from the model.
//!
//! Both see the network only through its scores at the data. A ReLU's score jumps at its kink, so
//! the usual gradient in θ, though exact between jumps, is a biased estimate of the population
//! gradient. [`SteinOptions::boundary_window`] adds the missing term.

use std::borrow::Cow;

use super::batches::Batches;
use super::{Gradient, Loss, Space};
use crate::compute::{Matrix, Precision, Stream};
use crate::sec3_setting::{Critic, KsdEstimator, Network, Points, Rbf, Witness, stein_drift};

/// What the two Stein losses share. The default is the full batch and the usual gradient, in `f64`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SteinOptions {
    /// The data points used in a step, or `None` for all.
    pub batch_size: Option<usize>,
    /// Adds the boundary term, estimated from the points within about this distance of a kink.
    /// A narrower window has less bias and more variance.
    pub boundary_window: Option<f64>,
    /// What the kernel computes in.
    pub precision: Precision,
}

/// The step from a derivative in the scores to a gradient in the parameters.
struct ScoreChainRule<'a> {
    data: &'a Points,
    batches: Option<Batches>,
    options: SteinOptions,
}

impl<'a> ScoreChainRule<'a> {
    fn new(data: &'a Points, options: SteinOptions, stream: &Stream) -> Self {
        let batches = Batches::new(data.len(), options.batch_size, stream.child("batches"));
        Self {
            data,
            batches,
            options,
        }
    }

    fn gradient(
        &mut self,
        network: &Network,
        space: Space,
        score_derivative: impl FnOnce(&Points, Precision) -> Matrix,
    ) -> Gradient {
        let precision = self.options.precision;
        let batch = match &mut self.batches {
            Some(batches) => Cow::Owned(self.data.select(batches.draw())),
            None => Cow::Borrowed(self.data),
        };
        let derivative = score_derivative(&batch, precision);
        let mut gradient = Gradient::of_scores(network, &batch, &derivative, space, precision);
        if let Some(window) = self.options.boundary_window {
            gradient.add_boundary_term(network, &batch, &derivative, window, precision);
        }
        gradient
    }
}

/// The kernelised Stein discrepancy as a loss: equation (5) or (6).
pub struct KsdLoss<'a> {
    chain_rule: ScoreChainRule<'a>,
    kernel: Rbf,
    estimator: KsdEstimator,
}

impl<'a> KsdLoss<'a> {
    /// The loss on `data`. `stream` picks the minibatches, which need two points under (6).
    pub fn new(
        data: &'a Points,
        kernel: Rbf,
        estimator: KsdEstimator,
        options: SteinOptions,
        stream: Stream,
    ) -> Self {
        Self {
            chain_rule: ScoreChainRule::new(data, options, &stream),
            kernel,
            estimator,
        }
    }
}

impl Loss for KsdLoss<'_> {
    fn gradient(&mut self, network: &Network, space: Space) -> Gradient {
        self.chain_rule
            .gradient(network, space, |batch, precision| {
                let drift = stein_drift(&network.evaluated_in(precision), batch);
                self.kernel
                    .score_derivative(batch, &drift, self.estimator, precision)
            })
    }
}

/// Half the squared F1 Stein discrepancy, whose minimiser is the estimator (3).
///
/// It runs on two time scales. In each step a persistent [`Critic`] of 24 neurons a coordinate
/// makes two moves of 0.15, and the model then descends against the best of them.
pub struct F1SdLoss<'a> {
    chain_rule: ScoreChainRule<'a>,
    critic: Critic,
    witness: Option<Witness>,
}

const CRITIC_NEURONS: usize = 24;
const CRITIC_MOVES: [f64; 2] = [0.15; 2];

impl<'a> F1SdLoss<'a> {
    /// The loss on `data`. `stream` starts the critic and picks the minibatches.
    pub fn new(data: &'a Points, options: SteinOptions, stream: Stream) -> Self {
        let critic = Critic::new(
            data.dimension(),
            CRITIC_NEURONS,
            &mut stream.child("critic"),
        );
        Self {
            chain_rule: ScoreChainRule::new(data, options, &stream),
            critic,
            witness: None,
        }
    }

    /// The test function that the latest gradient was taken against.
    pub fn witness(&self) -> Option<&Witness> {
        self.witness.as_ref()
    }
}

impl Loss for F1SdLoss<'_> {
    fn gradient(&mut self, network: &Network, space: Space) -> Gradient {
        self.chain_rule
            .gradient(network, space, |batch, precision| {
                let model = network.evaluated_in(precision);
                let witness = self.critic.ascend(batch, &model, &CRITIC_MOVES, precision);
                self.witness
                    .insert(witness)
                    .score_derivative(batch, precision)
            })
    }
}
