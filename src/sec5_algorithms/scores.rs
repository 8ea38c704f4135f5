//! What the Stein losses share (§5.1 ii and iii).
//!
//! They see the network only through its scores at the data. A ReLU's score jumps at its kink, so
//! the usual gradient in θ, though exact between jumps, is a biased estimate of the population
//! gradient. [`SteinOptions::boundary_window`] adds the missing term.

use std::borrow::Cow;

use super::batches::Batches;
use super::{Cost, Gradient, Loss, Recipe, Space};
use crate::compute::mask::Mask;
use crate::compute::{Matrix, Precision, Stream};
use crate::sec3_setting::stein::drift_of_gradients;
use crate::sec3_setting::{Network, Points, stein_drift};

/// The most pairs of a point and a neuron whose steps are kept as bits: for a batch, above which
/// threads gain more, and for all the data, in 8 MB.
const MOST_BATCH_PAIRS: usize = 1 << 22;
const MOST_DATA_PAIRS: usize = 1 << 26;

/// The settings of a Stein loss. The default is the full batch and the usual gradient, in `f64`.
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

impl SteinOptions {
    /// As an experiment trains.
    pub(super) fn of(recipe: &Recipe) -> Self {
        Self {
            batch_size: Some(recipe.batch_size),
            boundary_window: recipe.boundary_window,
            precision: Precision::Single,
        }
    }
}

/// What sets one Stein loss apart from another.
pub(super) trait ScoreDerivative {
    /// The loss's derivative in the score at each point of the `batch`, given the Stein drift there.
    fn derivative(&mut self, batch: &Points, drift: &Matrix, precision: Precision) -> Matrix;
}

/// A Stein loss, whose test functions are `T`. It takes their derivative in the scores to a gradient
/// in the parameters.
///
/// It is made as a [`KsdLoss`](super::KsdLoss), an [`F1SdLoss`](super::F1SdLoss) or an
/// [`F2SdLoss`](super::f2_sd::F2SdLoss).
pub struct SteinLoss<'a, T> {
    pub(super) tests: T,
    data: &'a Points,
    batches: Option<Batches>,
    options: SteinOptions,
    /// In F2, the mask of all the data, and the directions that it holds for.
    fixed: Option<(Matrix, Mask)>,
}

/// A step, if the derivative in the scores takes `derivative` inner products a point.
pub(super) fn step_cost(recipe: &Recipe, neurons: usize, derivative: usize) -> Cost {
    let has_window = recipe.boundary_window.is_some() || recipe.adapts("boundary_window");
    let passes = if has_window { 8 } else { 4 };
    Cost::of_step(recipe.batch_size as f64 * (passes * neurons + derivative) as f64)
}

impl<'a, T> SteinLoss<'a, T> {
    pub(super) fn against(tests: T, data: &'a Points, options: SteinOptions, seed: Stream) -> Self {
        Self {
            tests,
            data,
            batches: Batches::new(data.len(), options.batch_size, seed.child("batches")),
            options,
            fixed: None,
        }
    }

    /// The mask of all the data, which is made anew only once the directions have moved.
    fn whole_mask(&mut self, network: &Network) -> &Mask {
        let (neurons, precision) = (network.neurons(), self.options.precision);
        self.fixed.take_if(|(directions, _)| directions != neurons);
        let compute = || (neurons.clone(), network.mask(self.data, precision));
        &self.fixed.get_or_insert_with(compute).1
    }
}

impl<T: ScoreDerivative> Loss for SteinLoss<'_, T> {
    fn gradient(&mut self, network: &Network, space: Space) -> Gradient {
        let (m, precision) = (network.neuron_count(), self.options.precision);
        let chosen = (self.batches.as_mut()).map(|batches| Vec::from_iter(batches.draw()));
        let batch = match &chosen {
            Some(chosen) => Cow::Owned(self.data.select(chosen.iter().copied())),
            None => Cow::Borrowed(self.data),
        };
        // One mask serves the way to the scores and the way back.
        let mask = (batch.len() * m <= MOST_BATCH_PAIRS).then(|| {
            if space == Space::F1 || self.data.len() * m > MOST_DATA_PAIRS {
                return network.mask(&batch, precision);
            }
            let rows = chosen.unwrap_or_else(|| (0..batch.len()).collect());
            self.whole_mask(network).select(&rows)
        });
        let drift = match &mask {
            Some(mask) => drift_of_gradients(network.gradients_under(mask, precision), &batch),
            None => stein_drift(&network.evaluated_in(precision), &batch),
        };
        let derivative = self.tests.derivative(&batch, &drift, precision);
        let mut gradient = match mask {
            Some(mask) => {
                let lifted = network.lift(&derivative, 0.0);
                let sums = mask.transposed().times(&precision.operand(&lifted));
                Gradient::from_score_sums(network, sums, space)
            }
            None => Gradient::of_scores(network, &batch, &derivative, space, precision),
        };
        if let Some(window) = self.options.boundary_window {
            gradient.add_boundary_term(network, &batch, &derivative, window, precision);
        }
        gradient
    }
}
