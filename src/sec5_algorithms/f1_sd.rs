//! Training by the F1 Stein discrepancy (§5.1 ii): the estimator (3), whose test functions are
//! themselves networks.
//!
//! > R(f) = ½ SD² = ½ Σᵢ sup_{|θ|=1} Sᵢ(θ)²,
//!
//! where Sᵢ(θ) is the data's mean of the Stein operator on the neuron σ(θ·x), in coordinate i. So
//! training is a game: a [`Critic`] looks for the neurons that expose the model most, and the model
//! descends against them.

use super::scores::{ScoreDerivative, SteinLoss, SteinOptions, step_cost};
use super::{Cost, Discrepancy, Loss, Method, Recipe, Space};
use crate::compute::{Matrix, Precision, Stream};
use crate::sec3_setting::{Critic, Points, Search, Witness, f1_sd};

/// Half the squared F1 Stein discrepancy, whose minimiser is the estimator (3).
///
/// It runs on two time scales. In each step a persistent [`Critic`] of 24 neurons a coordinate
/// makes two moves of 0.15, and the model then descends against the best of them.
pub type F1SdLoss<'a> = SteinLoss<'a, Adversary>;

/// The test functions of an [`F1SdLoss`]: its critic, and the best that the critic last found.
pub struct Adversary(Critic, Option<Witness>);

const CRITIC_NEURONS: usize = 24;
const CRITIC_MOVES: [f64; 2] = [0.15; 2];

impl<'a> F1SdLoss<'a> {
    /// The loss on `data`. `stream` starts the critic and picks the minibatches.
    pub fn new(data: &'a Points, options: SteinOptions, stream: Stream) -> Self {
        let mut start = stream.child("critic");
        let critic = Critic::new(data.dimension(), CRITIC_NEURONS, &mut start);
        Self::against(Adversary(critic, None), data, options, stream)
    }

    /// The test function that the latest gradient was taken against.
    pub fn witness(&self) -> Option<&Witness> {
        self.tests.1.as_ref()
    }
}

impl ScoreDerivative for Adversary {
    fn derivative(&mut self, batch: &Points, drift: &Matrix, precision: Precision) -> Matrix {
        let Self(critic, witness) = self;
        let best = critic.ascend_against(batch, drift, &CRITIC_MOVES, precision);
        witness.insert(best).score_derivative(batch, precision)
    }
}

pub(super) struct F1Stein;

impl Method for F1Stein {
    fn name(&self) -> &str {
        "f1sd"
    }

    fn loss<'a>(&self, data: &'a Points, recipe: &Recipe, stream: Stream) -> Box<dyn Loss + 'a> {
        Box::new(F1SdLoss::new(data, SteinOptions::of(recipe), stream))
    }

    fn defaults(&self) -> Recipe {
        Recipe::stein([0.1, 0.5, 2.5], [2.5e-8, 2.5e-6, 2.5e-4])
    }

    fn discrepancy(&self) -> Option<Discrepancy> {
        Some(|sample, model, _, mut stream| {
            f1_sd(sample, model, Search::default(), &mut stream).discrepancy()
        })
    }

    fn own_keys(&self) -> &[&str] {
        &["boundary_window", "test_samples"]
    }

    fn cost(&self, recipe: &Recipe, _: Space, neurons: usize, dimension: usize) -> Cost {
        Cost {
            per_point: 6000.0 * dimension as f64,
            vectors_held: 72.0 * dimension as f64,
            ..step_cost(recipe, neurons, 200 * dimension)
        }
    }
}
