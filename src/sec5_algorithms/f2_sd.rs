//! Training by the F2 Stein discrepancy, which Theorem 2 covers and §6 does not try.
//!
//! It is the supremum (2) over test functions with Σᵢ ‖hᵢ‖²_F2 ≤ 1. Such a function is a mean of
//! neurons, hᵢ = ∫ gᵢ(θ) σ(θ·x) dτ(θ), and Cauchy–Schwarz gives the best g at once:
//!
//! > SD² = Σᵢ ∫ Sᵢ(θ)² dτ(θ), Sᵢ(θ) = 𝔼 (aᵢ − xᵢ) σ(θ·x) + θᵢ 1[θ·x > 0],
//!
//! with a the Stein drift. The [F1-SD](super::f1_sd) has the largest Sᵢ(θ)² in place of this mean,
//! so F2-SD ≤ F1-SD. In return nothing is searched for: random neurons estimate the integral, and
//! its gradient, without bias. The loss is R(f) = ½ SD².
//!
//! ```
//! use shallow_ebm::sec5_algorithms::f2_sd::f2_sd;
//! use shallow_ebm::{Matrix, Network, Points, Stream};
//!
//! let (sample, neurons) = (Points::uniform(2000, 3, &mut Stream::new(1)), Points::fibonacci(500));
//! let model = |weight| Network::new(vec![weight], Matrix::from_rows(3, [[1.0, 0.0, 0.0]]));
//! assert!(f2_sd(&sample, &model(4.0)?, &neurons) > 5.0 * f2_sd(&sample, &model(0.0)?, &neurons));
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```

use super::scores::{ScoreDerivative, SteinLoss, SteinOptions, step_cost};
use super::{Cost, Discrepancy, Loss, Method, Recipe, Space};
use crate::compute::kernel::{self, Activation};
use crate::compute::{Matrix, Precision, Stream, add_scaled, norm};
use crate::sec3_setting::{Energy, Points, stein_drift};

/// The neurons drawn afresh for each step of training, and those of the test metric.
const TRAINING_NEURONS: usize = 192;
const TEST_NEURONS: usize = 4000;

/// The F2 Stein discrepancy between a sample and a model. The mean over `neurons` stands for the
/// integral over τ, so they should be uniform.
pub fn f2_sd(sample: &Points, model: &dyn Energy, neurons: &Points) -> f64 {
    let drift = stein_drift(model, sample);
    norm(gains(sample, drift, neurons, Precision::Double).values()) / (neurons.len() as f64).sqrt()
}

/// The vector S(θ), in a row for each neuron.
fn gains(sample: &Points, mut drift: Matrix, neurons: &Points, precision: Precision) -> Matrix {
    add_scaled(drift.values_mut(), -1.0, sample.values());
    let points = precision.operand(sample);
    let sum = |g, v: &Matrix| kernel::sum(g, neurons, &points, &precision.operand(v));
    let mut gains = sum(Activation::Ramp, &drift);
    let active = sum(Activation::Step, &Matrix::new(1, vec![1.0; sample.len()]));
    for ((gain, theta), &count) in gains.rows_mut().zip(neurons.rows()).zip(active.values()) {
        add_scaled(gain, count, theta);
    }
    gains.scale((sample.len() as f64).recip());
    gains
}

/// Half the squared F2 Stein discrepancy.
pub type F2SdLoss<'a> = SteinLoss<'a, FreshNeurons>;

/// The test functions of an [`F2SdLoss`]: the stream of its neurons, and the latest that it drew.
pub struct FreshNeurons(Stream, Option<Points>);

impl<'a> F2SdLoss<'a> {
    /// The loss on `data`. `stream` picks the minibatches and the neurons.
    pub fn new(data: &'a Points, options: SteinOptions, stream: Stream) -> Self {
        let neurons = FreshNeurons(stream.child("neurons"), None);
        Self::against(neurons, data, options, stream)
    }

    /// The neurons that the latest gradient was taken against.
    pub fn neurons(&self) -> Option<&Points> {
        self.tests.1.as_ref()
    }
}

impl ScoreDerivative for FreshNeurons {
    fn derivative(&mut self, batch: &Points, drift: &Matrix, precision: Precision) -> Matrix {
        let fresh = Points::uniform(TRAINING_NEURONS, batch.dimension(), &mut self.0);
        let neurons = &*self.1.insert(fresh);
        // In the score at x, the derivative is Pₓ ∫ σ(θ·x) S(θ) dτ(θ)/n.
        let mut gains = gains(batch, drift.clone(), neurons, precision);
        gains.scale(((neurons.len() * batch.len()) as f64).recip());
        let mut derivative = precision.sum(Activation::Ramp, batch, neurons, &gains);
        batch.project_on_tangents(&mut derivative);
        derivative
    }
}

pub(super) struct F2Stein;

impl Method for F2Stein {
    fn name(&self) -> &str {
        "f2sd"
    }

    fn loss<'a>(&self, data: &'a Points, recipe: &Recipe, stream: Stream) -> Box<dyn Loss + 'a> {
        Box::new(F2SdLoss::new(data, SteinOptions::of(recipe), stream))
    }

    /// The F1-SD's grid, for a loss that is several times smaller: larger steps, and smaller λ.
    fn defaults(&self) -> Recipe {
        Recipe::stein([0.5, 2.5, 12.5], [5e-9, 5e-7, 5e-5])
    }

    fn discrepancy(&self) -> Option<Discrepancy> {
        Some(|sample, model, _, mut stream| {
            let neurons = Points::uniform(TEST_NEURONS, sample.dimension(), &mut stream);
            f2_sd(sample, model, &neurons)
        })
    }

    fn own_keys(&self) -> &[&str] {
        &["boundary_window", "test_samples"]
    }

    fn cost(&self, recipe: &Recipe, _: Space, neurons: usize, _: usize) -> Cost {
        Cost {
            per_point: 6.0 * TEST_NEURONS as f64,
            vectors_held: 3.0 * TEST_NEURONS as f64,
            ..step_cost(recipe, neurons, 5 * TRAINING_NEURONS)
        }
    }
}
