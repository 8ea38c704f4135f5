//! `fit` on smooth laws: few neurons, a small KL, and the right modes.

use shallow_ebm::files::{PointOptions, read_model, read_points};
use shallow_ebm::own_data::fitting::Fit;
use shallow_ebm::own_data::{self, Density, FitSettings};
use shallow_ebm::{Points, Stream};

use super::laws::{Law, circle, peaks, rounded};
use super::truths::mean_and_error;

fn fit(points: &Points, neurons: Option<usize>) -> (Fit, Density) {
    let mut settings = FitSettings::default();
    settings.neurons = neurons;
    let fit = own_data::fit(points, &settings, |_| ()).unwrap();
    let density = Density::new(fit.network.clone(), 0).unwrap();
    (fit, density)
}

/// The mean of `truth` less the model's log-density, over draws of the truth.
fn kl(truth: &[f64], density: &Density, draws: &Points) -> f64 {
    let found = density.log_densities(draws).unwrap();
    let gaps: Vec<f64> = truth.iter().zip(found).map(|(a, b)| a - b).collect();
    mean_and_error(&gaps).0
}

fn kl_from(law: &Law, density: &Density) -> f64 {
    let draws = law.draw(20_000, &mut Stream::new(0).child("unseen"));
    kl(&law.log_densities(&draws), density, &draws)
}

/// The mass that each peak around the circle holds above the highest pass to a higher peak.
fn excess_masses(log_densities: &[f64]) -> Vec<f64> {
    let count = log_densities.len();
    let densities = Vec::from_iter(log_densities.iter().map(|log| log.exp()));
    let of_peak = |top: usize| {
        let walks = [1, count - 1].map(|step| {
            let around = (1..count).map(|k| densities[(top + k * step) % count]);
            Vec::from_iter(around.take_while(|&density| density <= densities[top]))
        });
        let lowest = |walk: &Vec<f64>| walk.iter().copied().fold(densities[top], f64::min);
        let pass = lowest(&walks[0]).max(lowest(&walks[1]));
        let sides = walks
            .iter()
            .flat_map(|walk| walk.iter().take_while(|&&density| density > pass));
        sides.map(|density| density - pass).sum::<f64>() / densities.iter().sum::<f64>()
    };
    // A point that is no peak has a pass at its own height, and so no mass.
    (0..count).map(of_peak).filter(|&mass| mass > 0.0).collect()
}

#[test]
fn the_modes_on_the_circle_are_found_and_no_other_stands_out_from_the_noise() {
    // The share of 2400 points on an arc has a standard error of up to 1/(2√2400), or 1%.
    let distinct = |log_densities: &[f64]| {
        let masses = excess_masses(log_densities).into_iter();
        masses.filter(|&mass| mass > 0.5 / 2400f64.sqrt()).count()
    };
    let mut false_alarms = 0;
    for (seed, law, step, modes) in [
        (1, Law::three_modes(), None, 3),
        (2, Law::three_modes(), Some(1.0), 3),
        (3, Law::two_clusters(), None, 2),
    ] {
        let points = law.draw(2400, &mut Stream::new(seed));
        let points = step.map_or(points.clone(), |step| rounded(&points, step));
        let (fit, density) = fit(&points, None);
        assert_eq!(peaks(&law.log_densities(&circle())), modes);
        let fitted = density.log_densities(&circle()).unwrap();
        assert_eq!(distinct(&fitted), modes, "{:?}", excess_masses(&fitted));
        // Below that, a fit may follow one bump of its sample.
        let found = peaks(&fitted);
        assert!(found == modes || found == modes + 1, "{step:?}: {found}");
        let kl = kl_from(&law, &density);
        assert!(kl < 0.01, "{step:?}: {kl}");
        false_alarms += usize::from(fit.kernels_are_better);
    }
    // On 240 validation points, chance prefers the kernels up to once in twenty.
    assert!(false_alarms <= 1);
    let ripple: Vec<f64> = circle()
        .rows()
        .map(|x| 1e-4 * (20.0 * x[0]).cos())
        .collect();
    assert_eq!((peaks(&ripple), distinct(&ripple)), (14, 0));
    // A false mode with 3% of the mass would be counted.
    let spurious = Law::on_circle(&[(40.0, 60.0, 0.45), (170.0, 60.0, 0.42), (280.0, 60.0, 0.03)]);
    assert_eq!(distinct(&spurious.log_densities(&circle())), 3);
}

#[test]
fn one_cap_is_fitted_by_one_neuron() {
    let law = Law::one_cap();
    let (fit, density) = fit(&law.draw(3000, &mut Stream::new(1)), None);
    let kl = kl_from(&law, &density);
    assert!(kl < 0.005, "{kl}");
    assert_eq!(fit.network.neuron_count(), 1);
    // One cluster cannot stand on a floor, and the kernels can.
    let nlls = [fit.kernel_nll, fit.von_mises_fisher_nll, fit.uniform_nll];
    assert!(nlls.is_sorted() && !fit.kernels_are_better, "{nlls:?}");
}

#[test]
fn the_example_comes_close_to_its_truth() {
    let points = read_points("examples/data/storms.csv", &PointOptions::default());
    let (_, density) = fit(&points.unwrap().points, None);
    let truth = Density::new(read_model("examples/data/storms.json").unwrap(), 0).unwrap();
    let draws = truth.sample(10_000, 1).unwrap();
    let kl = kl(&truth.log_densities(&draws).unwrap(), &density, &draws);
    assert!(kl < 0.05, "{kl}");
}

#[test]
fn two_directions_are_found_among_ten() {
    let law = Law::two_directions();
    let (fit, density) = fit(&law.draw(2000, &mut Stream::new(1)), Some(8));
    let kl = kl_from(&law, &density);
    assert!(
        kl < 0.12 && fit.kernel_nll > fit.validation_nll + 0.2,
        "{kl}, {fit:?}"
    );
}

/// A seed's result moves only when the method does, and then the documented figures may too.
#[test]
fn a_seeded_fit_is_pinned() {
    let (fit, _) = fit(&Law::three_modes().draw(600, &mut Stream::new(7)), None);
    let found = [fit.validation_nll, fit.von_mises_fisher_nll, fit.kernel_nll];
    let close = |(found, pinned): (&f64, f64)| (found - pinned).abs() < 2e-3;
    assert!(
        found.iter().zip([1.3805, 1.8510, 1.4059]).all(close),
        "{found:?}"
    );
}
