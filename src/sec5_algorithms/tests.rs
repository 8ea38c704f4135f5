//! The rules around Algorithm 1, against their statements. The theory checks hold its gradients.

use std::f64::consts::TAU;

use super::biases::{WithBiases, lifted_neurons};
use super::stopping::{Stopping, train_with_stopping};
use super::*;
use crate::tests::{Pins, Zonal, assert_pinned, average, near};
use crate::{Energy, Matrix, Network, Points, Precision, Stream};

/// A loss whose slope is this in every parameter.
struct Steady(f64);

impl Loss for Steady {
    fn gradient(&mut self, _: &Network, _: Space) -> Gradient {
        Gradient::new(vec![self.0], Some(Matrix::new(2, vec![self.0; 2])))
    }
}

fn neuron() -> Network {
    Network::new(vec![0.0], Matrix::new(2, vec![2.0, 0.0])).unwrap()
}

#[test]
fn a_run_keeps_its_best_checkpoint_and_gives_up_on_rises_hurdles_and_overflow() {
    let losses = [5.0, 6.0, 7.0, 3.0, 4.0, 3.5, 3.6, 3.7, 2.0, 2.5];
    let run = |last, patience, hurdles: &[(usize, f64)], slope| {
        let mut stopping = Stopping::at([last, 3].into_iter().chain(0..9));
        (stopping.patience, stopping.hurdles) = (patience, hurdles.into());
        let (rule, judge) = (
            &mut GradientDescent::new(Space::F2, 1.0),
            |step: usize, _: &Network| losses[step.min(9)],
        );
        let trained = train_with_stopping(neuron(), &mut Steady(slope), rule, &stopping, judge);
        assert_eq!(
            trained.network.weights(),
            [-slope * trained.stopped_at as f64]
        );
        assert_eq!(trained.validation, losses[trained.stopped_at]);
        trained
    };
    for (trained, stopped_at, ending) in [
        (run(20, None, &[(4, 3.0)], 1.0), 8, Ending::Completed),
        (run(20, Some(2), &[], 1.0), 0, Ending::Stopped(2)),
        (run(21, Some(2), &[], 1.0), 3, Ending::Stopped(7)),
        (run(20, Some(3), &[(4, 2.9)], 1.0), 3, Ending::Stopped(4)),
        (run(20, None, &[], 3e14), 3, Ending::Diverged(4)),
    ] {
        assert_eq!((trained.stopped_at, trained.ending), (stopped_at, ending));
    }
    assert_eq!(run(20, None, &[], 1.0).progress(8), [5.0, 3.0, 2.0]);
    assert_eq!(
        Stopping::log_spaced(1000, 3).checkpoints,
        [0, 1, 10, 100, 1000]
    );
}

#[test]
fn a_recipe_has_about_thirty_checkpoints_and_a_patience_of_zero_means_never() {
    let mut recipe = Recipe::likelihood();
    assert!((28..=32).contains(&recipe.stopping().checkpoints.len()));
    for (patience, stopping) in [(0, None), (1, Some(1)), (6, Some(6))] {
        recipe.patience = patience;
        assert_eq!(recipe.stopping().patience, stopping);
    }
}

#[test]
fn a_step_decays_and_moves_the_directions_by_their_factor() {
    let (mut network, mut rule) = (neuron(), GradientDescent::new(Space::F1, 0.75));
    (rule.decay, rule.direction_factor, rule.lambda) = (0.5, 3.0, 0.25);
    rule.update(&mut network, &Steady(1.0).gradient(&neuron(), Space::F1), 4);
    assert_eq!(
        (network.weights(), network.neurons().values()),
        (&[-0.25][..], &[0.5, -0.75][..])
    );
}

#[test]
fn descent_with_biases_is_plain_descent_on_the_lifted_points() {
    let stream = &mut Stream::new(1);
    let (mut biased, points) = (
        Space::F1.start(5, 4, true, stream),
        Points::uniform(9, 4, stream),
    );
    let lifted = Matrix::from_fn(9, 5, |row, i| {
        points.row(row).get(i).map_or(1.0, |x| 2.0 * x)
    });
    let mut plain = Network::new(biased.weights().into(), lifted_neurons(&biased)).unwrap();
    let gradient = |f: &Network, at: &Matrix| {
        Gradient::of_energies(f, at, &[0.3; 9], Space::F1, Precision::Double)
    };
    let (of_biased, of_plain) = (gradient(&biased, &points), gradient(&plain, &lifted));
    let mut rule = GradientDescent::new(Space::F1, 0.5);
    rule.lambda = 0.1;
    WithBiases(rule).update(&mut biased, &of_biased, 0);
    rule.direction_factor = 0.2;
    rule.update(&mut plain, &of_plain, 0);
    for (found, exact) in biased
        .energies(&points)
        .into_iter()
        .zip(plain.energies(&lifted))
    {
        near(found, exact, 1e-12);
    }
    for space in [Space::F1, Space::F2] {
        near(space.norm(&biased), space.norm(&plain), 1e-12);
    }
}

#[test]
fn a_start_has_the_variances_of_its_space_and_a_norm_is_that_of_its_formula() {
    let square = |values: &[f64]| average(values.iter().map(|value| value * value));
    for (space, biases, weight, neuron) in [
        (Space::F1, false, 0.1, 0.1),
        (Space::F1, true, 0.1, 0.1 / 4.0),
        (Space::F2, false, 0.0, 1.0),
        (Space::F2, true, 0.0, 1.0),
    ] {
        let start = space.start(4000, 3, biases, &mut Stream::new(1));
        near(square(start.weights()), weight, 0.1 * weight);
        near(
            square(lifted_neurons(&start).values()),
            neuron,
            0.06 * neuron,
        );
    }
    let network = Network::new(vec![7.0, -1.0], Matrix::new(2, vec![3.0, 4.0, 0.0, 2.0])).unwrap();
    assert_eq!(
        [Space::F1, Space::F2].map(|space| space.norm(&network)),
        [18.5, 50f64.sqrt()]
    );
}

#[test]
fn the_spread_holds_a_tenth_of_the_sample_unless_the_modes_are_smaller() {
    let spread = |dimension, angle: fn(f64) -> f64| {
        let circle = Points::on_circle((0..400).map(f64::from).map(angle));
        let entry = |row, i| circle.row(row).get(i).copied().unwrap_or(0.0);
        cnce::spread(&Points::new(Matrix::from_fn(400, dimension, entry)).unwrap())
    };
    near(
        spread(2, |k| TAU * k / 400.0),
        2.0 * (TAU / 40.0).sin() / 2f64.sqrt(),
        1e-12,
    );
    // In twenty short arcs, a hundredth of the sample lies within two spacings of a typical point.
    let arcs = |k: f64| TAU * (k % 20.0) / 20.0 + 1e-3 * (k / 20.0).floor();
    near(
        spread(3, arcs),
        1.3 * 10f64.sqrt() * 2e-3 / 3f64.sqrt(),
        1e-8,
    );
    assert_eq!(spread(3, |_| 1.0), 1e-3);
}

#[test]
fn the_logistic_loss_is_right_far_into_both_tails() {
    for t in [-39.0, -3.0, 0.0, 0.2, 700.0f64] {
        let (loss, chance) = cnce::logistic(t);
        near(loss / t.exp().ln_1p(), 1.0, 1e-12);
        near(chance * (1.0 + (-t).exp()), 1.0, 1e-12);
    }
}

#[test]
fn a_name_is_a_built_in_methods_or_one_that_files_can_hold() {
    let reads = |name: &str| {
        name.parse::<Estimator>()
            .is_ok_and(|read| read.to_string() == name)
    };
    assert!(
        ["mle", "f2sd", "a-b_9", &"x".repeat(24)]
            .into_iter()
            .all(reads)
    );
    assert!(
        !["", "kl", "9a", "aB", "a b", &"x".repeat(25)]
            .into_iter()
            .any(reads)
    );
    for metric in Estimator::built_in().map(Estimator::own_metric) {
        assert_eq!(Metric::try_from(metric.to_string()), Ok(metric));
    }
}

#[test]
fn the_defaults_and_the_first_gradients_of_each_method_are_pinned() {
    let (stream, mut pins) = (&mut Stream::new(1), Pins::new());
    let data = Zonal::blob(4, 8.0).draws(60, stream);
    let network = Space::F1.initial_network(3, 4, stream);
    for estimator in Estimator::built_in() {
        let method = estimator.method().unwrap();
        let mut recipe = method.defaults();
        let mut found = [&recipe.step_sizes[..], &recipe.lambdas].concat();
        found.extend([recipe.step_decay, recipe.direction_factor]);
        found.extend([recipe.batch_size, recipe.test_samples].map(|count| count as f64));
        found.extend(
            method
                .held_out_loss()
                .map(|loss| loss(&data, &network, &recipe, Stream::new(2))),
        );
        (recipe.batch_size, recipe.boundary_window, recipe.sampler) =
            (40, Some(0.2), Some(Sampler::Tempered));
        for space in [Space::F1, Space::F2] {
            let mut loss = method.loss(&data, &recipe, Stream::new(3));
            for gradient in [(); 2].map(|()| loss.gradient(&network, space)) {
                found.push(crate::compute::norm(&gradient.weights));
                found.extend(
                    gradient
                        .neurons
                        .map(|slopes| crate::compute::norm(slopes.values())),
                );
            }
        }
        pins.push((estimator.to_string(), found));
    }
    assert_pinned("methods", &pins, 1e-4);
}
