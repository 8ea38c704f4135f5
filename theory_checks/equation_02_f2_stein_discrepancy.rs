//! # Equation (2) with test functions in F2: the F2-SD of Theorem 2
//!
//! **Claim.** The supremum over the ball Σᵢ‖hᵢ‖² ≤ 1 of F2 is (Σᵢ ∫ Sᵢ(θ)² dτ)^½, and is at most
//! the F1-SD.
//!
//! **Verdict.** Holds. Its gradient is checked in `section_5_losses`.
//!
//! **Oracle.** Quadrature on the circle, of Sᵢ in its other form, 𝔼 (s_model − s_target)ᵢ σ(θ·x),
//! which has no Stein operator in it. For the order, the exact F1 supremum on the circle.
//!
//! **Control.** The F1-SD is rejected in its place, and so is the reverse order.

use std::f64::consts::{FRAC_PI_2, TAU};

use shallow_ebm::Points;
use shallow_ebm::sec5_algorithms::f2_sd::f2_sd;

use crate::support::*;

const NOISELESS: Tolerance = Tolerance::new("2000 quantiles and 60 neurons", 3e-3);

fn evenly_spaced(count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |k| TAU * (f64::from(k) + 0.3) / f64::from(count))
}

fn library(angles: Vec<f64>, model: &CircleEnergy) -> f64 {
    let neurons = Points::on_circle(evenly_spaced(60));
    f2_sd(&Points::on_circle(angles), &model.to_library(), &neurons)
}

fn by_quadrature(target: &CircleEnergy, model: &PlainNetwork) -> f64 {
    let (kinks, model) = (model.kinks(), CircleEnergy::of_network(model));
    let squared_gain = |alpha: f64| {
        let law = target.law(&[&kinks[..], &[alpha - FRAC_PI_2, alpha + FRAC_PI_2]].concat());
        let gain = law.iter().fold(vec![0.0; 2], |sum, &(t, mass)| {
            let difference = plus(&model.score(t), -1.0, &target.score(t));
            plus(&sum, mass * relu((t - alpha).cos()), &difference)
        });
        dot(&gain, &gain)
    };
    (evenly_spaced(47).map(squared_gain).sum::<f64>() / 47.0).sqrt()
}

#[test]
fn on_a_large_sample_it_is_the_population_value() {
    let against = |value: fn(&CircleEnergy, &PlainNetwork) -> f64| {
        move |(target, model): (AnyNetwork, AnyNetwork)| {
            let (target, model) = (
                CircleEnergy::of_network(&target.in_dimension(2)),
                model.in_dimension(2),
            );
            let found = library(target.quantiles(2000), &CircleEnergy::of_network(&model));
            close("F2-SD", found, value(&target, &model), NOISELESS)
        }
    };
    for_all(8, against(by_quadrature));
    fails_for_some(
        8,
        against(|target, model| target.f1_sd(&CircleEnergy::of_network(model))),
    );
}

#[test]
fn it_is_at_most_the_f1_sd() {
    let both = |(f, sample): (AnyNetwork, Several<Point, 1, 20>)| {
        let f = f.with_biases(2);
        let sample = f.off_kinks(sample.in_dimension(2));
        let angles: Vec<f64> = sample.iter().map(|x| angle_of(x)).collect();
        let model = CircleEnergy::of_network(&f);
        let f1 = discrete_f1_sd(&equal_masses(&angles), &model);
        (library(angles, &model), f1)
    };
    for_all(100, move |case| {
        let (f2, f1) = both(case);
        at_most("F2-SD against F1-SD", f2, f1)
    });
    fails_for_some(100, move |case| {
        let (f2, f1) = both(case);
        at_most("F1-SD against F2-SD", f1, f2)
    });
}
