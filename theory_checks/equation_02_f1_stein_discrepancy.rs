//! # Equation (2) with test functions in F1: the F1-SD
//!
//! **Claim.** The supremum over the ball Σᵢ‖hᵢ‖² ≤ 1 of F1 is reached at one neuron for each
//! coordinate, so the library's search over neurons finds it from below.
//!
//! **Verdict.** Holds. The search comes within 0.005 of it on a large sample of the circle.
//!
//! **Oracle.** The exact supremum on the circle, the operator applied neuron by neuron, and the
//! value √17/(3π) between τ and the energy 2cos φ.
//!
//! **Control.** Without the tangent projection of the neuron's gradient, τ is far from itself.

use std::f64::consts::PI;

use shallow_ebm::sec3_setting::stein::{Critic, Witness};
use shallow_ebm::sec3_setting::{Search, f1_sd};
use shallow_ebm::{Points, Precision};

use crate::support::*;

fn search(sample: &Points, model: &dyn shallow_ebm::Energy) -> Witness {
    f1_sd(
        sample,
        model,
        Search::default(),
        &mut library_stream("search"),
    )
}

/// The library's F1-SD from a noiseless sample of `target`, good to [`NOISELESS_SEARCH`].
pub fn searched_f1_sd(target: &CircleEnergy, model: &CircleEnergy) -> f64 {
    search(
        &Points::on_circle(target.quantiles(2000)),
        &model.to_library(),
    )
    .discrepancy()
}

/// Each of 2000 points moves the supremum by about 1/2000, more where the energy is steep.
pub const NOISELESS_SEARCH: Tolerance = Tolerance::new("2000 points and a local search", 5e-3);

#[test]
fn the_witness_attains_the_value_that_is_reported() {
    for_all(
        50,
        |(dimension, f, sample): (Dimension<2, 10>, AnyNetwork, Several<Point, 1, 30>)| {
            let f = f.with_biases(dimension.0);
            let sample = f.off_kinks(sample.in_dimension(dimension.0));
            let witness = search(&points_of(&sample), &f.to_library());
            let critics = rows_of(&witness.directions);
            let gains = critic_gains(&sample, &f, &critics);
            all_close("Sᵢ(θᵢ)", &witness.values, &gains, ROUNDING)
                .and(close("SD", witness.discrepancy(), norm(&gains), ROUNDING))
                .and(all(critics
                    .iter()
                    .map(|theta| close("|θᵢ|", norm(theta), 1.0, ROUNDING))))
        },
    );
}

#[test]
fn no_network_in_the_ball_beats_the_best_neurons() {
    for_all(
        100,
        |(f, h, sample): (AnyNetwork, (AnyNetwork, AnyNetwork), Several<Point, 1, 20>)| {
            let (f, h) = (f.with_biases(2), [h.0, h.1].map(|h| h.in_dimension(2)));
            let sample = f.off_kinks(sample.in_dimension(2));
            let angles: Vec<f64> = sample.iter().map(|x| angle_of(x)).collect();
            let exact = discrete_f1_sd(&equal_masses(&angles), &CircleEnergy::of_network(&f));

            let term =
                |x: &[f64], i: usize| plain_drift(&f, x)[i] * h[i].value(x) - h[i].score(x)[i];
            let trace =
                sample.iter().map(|x| term(x, 0) + term(x, 1)).sum::<f64>() / sample.len() as f64;
            let found = search(&points_of(&sample), &f.to_library()).discrepancy();
            at_most(
                "𝔼 Tr 𝒜h against ‖h‖·SD",
                trace,
                exact * h[0].path_norm().hypot(h[1].path_norm()),
            )
            .and(at_most("the search against the supremum", found, exact))
        },
    );
}

#[test]
fn on_a_large_sample_the_search_finds_the_population_value() {
    let tilted = searched_f1_sd(&CircleEnergy::flat(), &CircleEnergy::wave(2.0, 1.0));
    close(
        "F1-SD(τ, 2cos φ)",
        tilted,
        17f64.sqrt() / (3.0 * PI),
        NOISELESS_SEARCH,
    )
    .holds();
    for_all(8, |(target, model): (AnyNetwork, AnyNetwork)| {
        let [target, model] = [target, model].map(|f| CircleEnergy::of_network(&f.in_dimension(2)));
        close(
            "F1-SD",
            searched_f1_sd(&target, &model),
            target.f1_sd(&model),
            NOISELESS_SEARCH,
        )
    });
}

#[test]
fn in_ten_dimensions_a_longer_search_finds_little_more() {
    let mut random = Random::new("ten dimensions");
    let f = PlainNetwork::new([-5.0, 5.0].map(|w| (w, random.unit_vector(10))));
    let (sample, energy) = (
        points_of(&f.smooth_points(1000, &mut random)),
        f.to_library(),
    );
    let with_moves = |moves: &[f64]| {
        let mut critic = Critic::new(10, 100, &mut library_stream("other starts"));
        critic
            .ascend_against(
                &sample,
                &shallow_ebm::sec3_setting::stein::stein_drift(&energy, &sample),
                moves,
                Precision::Double,
            )
            .discrepancy()
    };
    let long = with_moves(
        &(1..=100)
            .map(|step| 1.0 / f64::from(step))
            .collect::<Vec<_>>(),
    );
    let found = search(&sample, &energy).discrepancy();
    at_least("the default search over a long one", found / long, 0.985).holds();
    at_least(
        "two moves over a long search",
        with_moves(&[1.0, 0.02]) / long,
        0.985,
    )
    .is_rejected();
}

#[test]
fn the_uniform_law_is_at_no_distance_from_itself_only_with_the_projection() {
    let flat = CircleEnergy::flat();
    close(
        "F1-SD(τ, τ)",
        searched_f1_sd(&flat, &flat),
        0.0,
        NOISELESS_SEARCH,
    )
    .holds();
    let unprojected = [0, 1].map(|i| {
        let term = |t: f64| {
            (
                t,
                [0, 1].map(|k| (f64::from(i == k) - on_circle(t)[i] * on_circle(t)[k]) / 2000.0),
            )
        };
        half_plane_supremum(
            &flat
                .quantiles(2000)
                .into_iter()
                .map(term)
                .collect::<Vec<_>>(),
        )
    });
    close(
        "the same with θ for Pₓθ",
        norm(&unprojected),
        0.0,
        NOISELESS_SEARCH,
    )
    .is_rejected();
}
