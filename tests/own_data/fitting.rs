//! `fit`.

use shallow_ebm::own_data::fitting::{Fit, FitWarning};
use shallow_ebm::own_data::{self, Density, FitSettings, OwnDataError};
use shallow_ebm::{Matrix, Points, Stream};

use super::STANDARD_ERRORS;
use super::truths::{Clusters, Pair, integral_on_globe, mean_and_error};

fn fit(points: &Points) -> Fit {
    own_data::fit(points, &FitSettings::default(), |_| ()).unwrap()
}

fn with_neurons(neurons: usize) -> FitSettings {
    let mut settings = FitSettings::default();
    settings.neurons = Some(neurons);
    settings
}

fn log_densities(fit: &Fit, points: &Points) -> Vec<f64> {
    own_data::score(&fit.network, points, 0)
        .unwrap()
        .log_densities
}

/// Fits `count` points, and asserts that new ones are at most `allowed` nats less likely than
/// under the truth, and no likelier.
fn assert_close_to_truth(dimension: usize, concentrations: &[f64], count: usize, allowed: f64) {
    let mut stream = Stream::new(1);
    let truth = Clusters::new(dimension, concentrations, &mut stream);
    let fit = fit(&truth.draw(count, &mut stream));
    let unseen = truth.draw(4000, &mut stream);
    let gaps: Vec<f64> = unseen
        .rows()
        .zip(log_densities(&fit, &unseen))
        .map(|(x, found)| truth.log_density(x) - found)
        .collect();
    let (gap, error) = mean_and_error(&gaps);
    assert!(
        (-STANDARD_ERRORS * error..allowed).contains(&gap),
        "D = {dimension}, κ = {concentrations:?}: {gap} ± {error}"
    );
    assert_eq!(fit.warnings, []);
}

#[test]
fn von_mises_fisher_data_are_fitted_on_the_circle_and_the_globe() {
    assert_close_to_truth(2, &[1.0], 2000, 0.05);
    // A cluster a few hundred metres wide.
    assert_close_to_truth(3, &[1e8], 600, 0.05);
}

#[test]
fn clusters_are_fitted_in_higher_dimension() {
    assert_close_to_truth(8, &[300.0, 40.0], 1000, 0.16);
}

#[test]
fn training_learns_what_no_start_can_and_the_density_integrates_to_one() {
    // A lune with steep sides is no mixture of round clusters, and no ellipse.
    let truth = Pair {
        dimension: 3,
        weights: [60.0, 60.0],
        degrees: 110.0,
    };
    let truth = Density::new(truth.network(false), 0).unwrap();
    let (seen, unseen) = (
        truth.sample(1500, 1).unwrap(),
        truth.sample(4000, 2).unwrap(),
    );
    let mut reported = Vec::new();
    let fit = own_data::fit(&seen, &with_neurons(100), |checkpoint| {
        reported.push(checkpoint)
    })
    .unwrap();

    assert_eq!(
        (
            fit.network.neuron_count(),
            fit.training_points,
            fit.validation_points
        ),
        (100, 1300, 200)
    );
    assert!(reported.iter().any(|at| at.step == fit.stopped_at));
    assert!(
        fit.validation_nll < reported[0].validation_nll - 0.05,
        "{reported:?}"
    );
    let mean = |values: Vec<f64>| mean_and_error(&values).0;
    let gap = mean(truth.log_densities(&unseen).unwrap()) - mean(log_densities(&fit, &unseen));
    assert!((0.0..0.15).contains(&gap), "{gap}");
    let integral = integral_on_globe(&log_densities(&fit, &Points::fibonacci(300_000)));
    assert!((integral - 1.0).abs() < 1e-3, "{integral}");
}

#[test]
fn rounded_angles_give_a_smooth_density_and_no_comb() {
    let mut stream = Stream::new(2);
    let tens = |tens: f64| (10.0 * tens).to_radians();
    let fit = fit(&Points::on_circle(
        (0..3000).map(|_| tens((4.0 * stream.normal()).round())),
    ));
    let on_and_between = log_densities(&fit, &Points::on_circle([0.0, 0.5, 1.0].map(tens)));
    assert!(
        (on_and_between[0] + on_and_between[2]) / 2.0 - on_and_between[1] < 0.2,
        "{on_and_between:?}"
    );
    assert_eq!(fit.warnings, []);
}

#[test]
fn degenerate_data_give_a_proper_density() {
    let rows = |count, row: &dyn Fn(usize) -> [f64; 3]| {
        Points::normalized(Matrix::from_rows(3, (0..count).map(row))).unwrap()
    };
    for (name, points) in [
        (
            "both poles",
            rows(20, &|i| [0.0, 0.0, if i % 2 == 0 { 1.0 } else { -1.0 }]),
        ),
        (
            "all but one alike",
            rows(20, &|i| [f64::from(i == 7), 1.0, 0.0]),
        ),
        (
            "the equator",
            rows(100, &|i| [(i as f64).cos(), (i as f64).sin(), 0.0]),
        ),
        (
            "within a metre",
            rows(30, &|i| {
                [1.0, 1e-7 * (i as f64).sin(), 1e-7 * (i as f64).cos()]
            }),
        ),
    ] {
        let fit = fit(&points);
        assert!(fit.log_partition.trusted, "{name}: {:?}", fit.log_partition);
        assert!(
            fit.validation_nll <= fit.uniform_nll + 1e-6,
            "{name}: {}",
            fit.validation_nll
        );
        assert_eq!(own_data::sample(&fit.network, 5, 0).unwrap().len(), 5);
    }
}

#[test]
fn uniform_data_are_called_uniform() {
    let fit = fit(&Points::uniform(200, 3, &mut Stream::new(3)));
    assert_eq!(fit.warnings, [FitWarning::NoBetterThanUniform]);
}

#[test]
fn every_verb_gives_the_same_bits_at_any_thread_count() {
    let mut stream = Stream::new(4);
    let points = Clusters::new(4, &[30.0, 30.0, 30.0], &mut stream).draw(400, &mut stream);
    let with_threads = |count| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .build()
            .unwrap();
        pool.install(|| {
            let mut curve = Vec::new();
            let fit = own_data::fit(&points, &with_neurons(12), |at| curve.push(at)).unwrap();
            let outcome = own_data::test(&fit.network, &points, &Default::default()).unwrap();
            (
                own_data::sample(&fit.network, 2500, 1).unwrap(),
                outcome,
                fit.log_partition,
                curve,
                fit.network,
            )
        })
    };
    assert!(with_threads(1) == with_threads(3));
}

#[test]
fn what_cannot_be_fitted_is_refused() {
    let refusal = |points: Points, neurons| {
        own_data::fit(&points, &with_neurons(neurons), |_| ()).unwrap_err()
    };
    assert_eq!(
        refusal(Points::fibonacci(19), 8),
        OwnDataError::TooFewPoints {
            verb: "fit",
            found: 19,
            needed: 20
        }
    );
    let whole_turns =
        Points::on_circle((0..25).map(|turns| f64::from(turns) * std::f64::consts::TAU));
    assert_eq!(refusal(whole_turns, 8), OwnDataError::OneDistinctPoint(25));
    for neurons in [0, 16_385] {
        let message = refusal(Points::fibonacci(20), neurons).to_string();
        assert!(
            message.contains(&format!("{neurons}, but must be from 1 to 16384")),
            "{message}"
        );
    }
    let message = refusal(Points::uniform(20, 1025, &mut Stream::new(0)), 8).to_string();
    assert!(
        message.contains("1025, but must be from 2 to 1024"),
        "{message}"
    );
}
