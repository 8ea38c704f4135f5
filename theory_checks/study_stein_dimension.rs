//! # §4.2: the Stein discrepancy of a sample grows with the dimension
//!
//! **Claim.** Ours, on the paper's question after Theorem 2. With V = dD + 𝔼|s|², n·𝔼 SD(νₙ, ν)² is
//! V/(2D) for the F2 critic, and at least V/4 for the F1 critic.
//!
//! **Verdict.** Holds. So the quantity that the proof bounds does depend on the dimension.
//!
//! **Oracle.** Repeated samples from a target of one neuron, whose 𝔼|s|² comes from quadrature.
//!
//! **Control.** The value for D = 3 must be rejected at D = 12, and the F2 critic must stay under
//! the F1 critic's floor.

use shallow_ebm::sec3_setting::{RejectionSampler, Search, f1_sd};
use shallow_ebm::sec4_guarantees::stein_dimension::{SamplingNoise, printed_bound, sampling_noise};
use shallow_ebm::sec5_algorithms::f2_sd::f2_sd;
use shallow_ebm::{Network, Points};

use crate::support::*;

const WEIGHT: f64 = 5.0;
const SAMPLES: usize = 40;

fn derived(dimension: usize) -> SamplingNoise {
    let mass = |t: f64| (-WEIGHT * relu(t)).exp();
    let squared_score = |t: f64| f64::from(t > 0.0) * WEIGHT * WEIGHT * (1.0 - t * t);
    let mean = zonal_mean(dimension, |t| mass(t) * squared_score(t)) / zonal_mean(dimension, mass);
    sampling_noise(dimension, mean)
}

/// n·SD(νₙ, ν)², over fresh samples.
fn scaled_squares(
    dimension: usize,
    draws: usize,
    mut sd: impl FnMut(&Points, &Network) -> f64,
) -> Estimate {
    let target = PlainNetwork::new([(WEIGHT, axis(dimension, 0))]).to_library();
    let (sampler, mut stream) = (
        RejectionSampler::new(&target).unwrap(),
        library_stream("stein dimension"),
    );
    let all = sampler.sample(draws * SAMPLES, &mut stream).unwrap();
    let square = |draw: usize| {
        SAMPLES as f64 * sd(&all.select(draw * SAMPLES..(draw + 1) * SAMPLES), &target).powi(2)
    };
    Estimate::mean_of(&Vec::from_iter((0..draws).map(square)))
}

#[test]
fn for_the_f2_critic_the_mean_square_is_known_exactly() {
    // Fresh neurons for each sample keep the draws independent.
    let mut stream = library_stream("neurons");
    let mut sd =
        |x: &Points, f: &Network| f2_sd(x, f, &Points::uniform(50, x.dimension(), &mut stream));
    let [small, large] = [3, 12].map(|dimension| scaled_squares(dimension, 400, &mut sd));
    consistent_with("D = 3", small, derived(3).f2.powi(2)).holds();
    consistent_with("D = 12", large, derived(12).f2.powi(2)).holds();
    consistent_with("D = 12, against D = 3", large, derived(3).f2.powi(2)).is_rejected();
    at_least("F1's floor", large.mean, derived(12).f1_at_least.powi(2)).is_rejected();
}

#[test]
fn for_the_f1_critic_it_lies_between_the_linear_test_functions_and_the_bound() {
    let search = |x: &Points, f: &Network| {
        f1_sd(x, f, Search::default(), &mut library_stream("critic")).discrepancy()
    };
    for dimension in [3, 12] {
        let measured = scaled_squares(dimension, 30, search).mean;
        at_least("n·SD²", measured, derived(dimension).f1_at_least.powi(2)).holds();
        at_most("n·SD²", measured, printed_bound(dimension, WEIGHT).powi(2)).holds();
    }
}
