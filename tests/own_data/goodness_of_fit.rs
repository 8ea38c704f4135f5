//! `test`.

use shallow_ebm::own_data::testing::TestOutcome;
use shallow_ebm::own_data::{self, OwnDataError, TestSettings};
use shallow_ebm::sec3_setting::{KsdEstimator, Rbf, RejectionSampler};
use shallow_ebm::{Network, Points, Stream};

use super::assert_mean;
use super::truths::Pair;

fn neuron(dimension: usize, weight: f64) -> Network {
    Pair {
        dimension,
        weights: [weight, 0.0],
        degrees: 0.0,
    }
    .network(false)
}

/// Tests `model` on `runs` samples of `truth`, drawn by the paper's sampler.
fn outcomes(model: &Network, truth: &Network, n: usize, runs: u64) -> Vec<TestOutcome> {
    let points = RejectionSampler::new(truth)
        .unwrap()
        .sample(n * runs as usize, &mut Stream::new(1))
        .unwrap();
    let run = |seed: u64| {
        let mut settings = TestSettings::default();
        settings.seed = seed;
        let first = seed as usize * n;
        own_data::test(model, &points.select(first..first + n), &settings).unwrap()
    };
    (0..runs).map(run).collect()
}

#[test]
fn under_a_true_model_p_values_are_uniform_and_the_estimate_has_mean_zero() {
    for (dimension, n) in [(2, 200), (3, 5), (15, 200)] {
        let (model, what) = (neuron(dimension, -3.0), format!("D = {dimension}, n = {n}"));
        let outcomes = outcomes(&model, &model, n, 200);
        assert_mean(
            outcomes.iter().map(|outcome| outcome.p_value),
            0.5,
            0.0,
            &what,
        );
        assert_mean(outcomes.iter().map(|outcome| outcome.ksd), 0.0, 0.0, &what);
        // Of 200 runs at 5%, chance rejects none or more than 24 less than once in 10,000.
        let rejected = outcomes
            .iter()
            .filter(|outcome| outcome.p_value <= 0.05)
            .count();
        assert!((1..=24).contains(&rejected), "{what}: {rejected}");
    }
}

#[test]
fn a_true_model_with_a_wall_that_few_points_touch_is_not_rejected_too_often() {
    // A wild bootstrap would reject about 18 of these 30. Chance rejects over 7 once in 10,000.
    let model = neuron(2, 300.0);
    let rejected = outcomes(&model, &model, 200, 30)
        .iter()
        .filter(|outcome| outcome.p_value <= 0.05)
        .count();
    assert!(rejected <= 7, "{rejected}");
}

#[test]
fn a_wrong_model_is_rejected_and_the_p_value_is_never_zero() {
    for (dimension, n, weight) in [(15, 500, 10.0), (3, 20, -6.0)] {
        for outcome in outcomes(&neuron(dimension, 0.0), &neuron(dimension, weight), n, 10) {
            assert_eq!((outcome.n, outcome.p_value), (n, 0.001));
        }
    }
}

#[test]
fn the_statistic_is_equation_6_at_any_bandwidth() {
    let (model, mut settings) = (neuron(4, 2.0), TestSettings::default());
    for (n, bandwidth) in [(5, 1.0), (49, 0.3), (50, 1.0), (129, 2.0), (1000, 0.3)] {
        settings.bandwidth = bandwidth;
        let points = Points::uniform(n, 4, &mut Stream::new(2));
        let expected = Rbf::new(bandwidth)
            .unwrap()
            .ksd(&points, &model, KsdEstimator::Unbiased);
        let found = own_data::test(&model, &points, &settings).unwrap().ksd;
        assert!(
            (found - expected).abs() < 1e-10,
            "n = {n}: {found}, expected {expected}"
        );
    }
}

#[test]
fn blocks_of_a_large_sorted_sample_estimate_the_same_discrepancy() {
    // The spiral runs from pole to pole, so blocks taken in its order would be far from uniform.
    let (model, points) = (neuron(3, 2.0), Points::fibonacci(17_000));
    let expected = Rbf::default().ksd(&Points::fibonacci(4000), &model, KsdEstimator::Biased);
    let found = own_data::test(&model, &points, &TestSettings::default()).unwrap();
    // Dealing the points at random moves the estimate by a few times u(x, x)/n.
    assert!(
        (found.ksd - expected).abs() < 3e-3 && found.p_value == 0.001,
        "{found:?}, expected {expected}"
    );
}

#[test]
fn what_cannot_be_tested_is_refused() {
    let mut settings = TestSettings::default();
    let refusal = |dimension, n, settings| {
        own_data::test(&neuron(dimension, 1.0), &Points::fibonacci(n), &settings).unwrap_err()
    };
    assert_eq!(
        refusal(3, 4, settings),
        OwnDataError::TooFewPoints {
            verb: "test",
            found: 4,
            needed: 5
        }
    );
    assert_eq!(
        refusal(2, 9, settings),
        OwnDataError::DimensionMismatch {
            points: 3,
            model: 2
        }
    );
    settings.bandwidth = f64::NAN;
    assert!(refusal(3, 9, settings).to_string().contains("bandwidth"));
}
