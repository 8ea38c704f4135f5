//! # §6: both samplers draw from the Gibbs measure
//!
//! **Claim.** Rejection from uniform proposals gives exact draws, and Metropolis–Hastings with
//! uniform proposals has the Gibbs measure for its stationary law.
//!
//! **Verdict.** Holds.
//!
//! **Oracle.** For one neuron in any dimension, the distribution function of θ·x is an integral over
//! one angle. On the circle, so is every Fourier moment of any network.
//!
//! **Control.** The law of a weight half as large again is rejected.

use std::f64::consts::{FRAC_PI_2, PI};

use shallow_ebm::Energy;
use shallow_ebm::sec3_setting::{Chain, RejectionSampler};

use crate::support::*;

/// Independent weighted samples, whose means are compared with the truth.
type Batches = Vec<Rule>;

const BATCHES: usize = 100;
const BATCH_SIZE: usize = 100;

fn by_rejection(energy: &dyn Energy, label: &str) -> Batches {
    let sampler = RejectionSampler::new(energy).unwrap();
    let sample = sampler
        .sample(BATCHES * BATCH_SIZE, &mut library_stream(label))
        .unwrap();
    assert_eq!(sample.len(), BATCHES * BATCH_SIZE);
    let batch = |rows: &[Vec<f64>]| Rule::new(rows.iter().map(|x| (x.clone(), 1.0)));
    rows_of(&sample).chunks(BATCH_SIZE).map(batch).collect()
}

/// One chain for each batch. It is advanced a little at a time, as in training, so a chain that
/// lost its state between calls would stay close to τ.
fn by_chain(energy: &dyn Energy, label: &str) -> Batches {
    let batch = |index| {
        let mut chain = Chain::new(energy.dimension(), library_stream(label).child(index));
        chain.advance(energy, 200);
        let visits: Vec<_> = (0..BATCH_SIZE).map(|_| chain.advance(energy, 4)).collect();
        let shares: f64 = visits.iter().flat_map(|visit| &visit.shares).sum();
        assert!(
            (shares - BATCH_SIZE as f64).abs() < 1e-9,
            "each call's shares sum to 1"
        );
        Rule::new(
            visits
                .into_iter()
                .flat_map(|visit| rows_of(&visit.points).into_iter().zip(visit.shares)),
        )
    };
    (0..BATCHES).map(batch).collect()
}

fn mean_over(batches: &Batches, h: impl Fn(&[f64]) -> f64) -> Estimate {
    Estimate::mean_of(
        &batches
            .iter()
            .map(|batch| batch.mean(&h))
            .collect::<Vec<_>>(),
    )
}

/// The chance that x is within `angle` of θ, under the energy wσ(θ·x).
fn cap_probability(dimension: usize, w: f64, angle: f64) -> f64 {
    let density = |a: f64| (-w * relu(a.cos())).exp() * a.sin().powi(dimension as i32 - 2);
    let mass = |to: f64| {
        integrate(density, 0.0, to.min(FRAC_PI_2))
            + integrate(density, FRAC_PI_2, to.max(FRAC_PI_2))
    };
    mass(angle) / mass(PI)
}

fn one_neuron_law(sampler: fn(&dyn Energy, &str) -> Batches) {
    for (dimension, w) in [(2, 2.0), (3, -5.0), (10, -5.0), (15, 10.0)] {
        let label = format!("D = {dimension}, w = {w}");
        let theta = Random::new(&label).unit_vector(dimension);
        let batches = sampler(
            &PlainNetwork::new([(w, theta.clone())]).to_library(),
            &label,
        );
        let caps = [0.1, 0.5, 0.9].map(|share| {
            let angle = root(
                |angle| cap_probability(dimension, w, angle) - share,
                0.0,
                PI,
            );
            (
                angle,
                mean_over(&batches, |x| f64::from(dot(x, &theta) > angle.cos())),
            )
        });
        let against = |weight: f64| {
            let what = format!("the mass of a cap for {label}, against that of w = {weight}");
            all(caps.map(|(angle, mass)| {
                consistent_with(&what, mass, cap_probability(dimension, weight, angle))
            }))
        };
        against(w).holds();
        against(1.5 * w).is_rejected();
    }
}

fn law_with_several_modes(sampler: fn(&dyn Energy, &str) -> Batches) {
    let neuron = |weight, angle, bias| Neuron {
        weight,
        direction: on_circle(angle),
        bias,
    };
    let f = PlainNetwork {
        neurons: vec![
            neuron(-30.0, 0.3, -0.8),
            neuron(-9.0, 2.5, -0.4),
            neuron(6.0, 4.5, 0.2),
        ],
    };
    let batches = sampler(&f.to_library(), "several modes");
    all(
        [(1.0, 0.0), (1.0, 1.5), (2.0, 0.0), (3.0, 1.0), (5.0, 2.0)].map(
            |(k, phase): (f64, f64)| {
                let wave = |angle: f64| (k * angle + phase).cos();
                let exact = CircleEnergy::of_network(&f).mean(wave, &[]);
                consistent_with(
                    &format!("𝔼cos({k}φ + {phase})"),
                    mean_over(&batches, |x| wave(angle_of(x))),
                    exact,
                )
            },
        ),
    )
    .holds();
}

#[test]
fn rejection_draws_from_the_exact_law() {
    one_neuron_law(by_rejection);
    law_with_several_modes(by_rejection);
}

#[test]
fn for_any_network_in_a_plane_rejection_gives_each_neuron_its_mean() {
    const DRAWS: usize = 20_000;
    // By Hoeffding's inequality, a mean of values in [0, 1] strays this far once in 10⁹ cases.
    let hoeffding = Tolerance::new(
        "Hoeffding's bound",
        (2e9f64.ln() / (2 * DRAWS) as f64).sqrt(),
    );
    let against = move |(Dimension(d), f, theta): (Dimension<2, 16>, AnyNetwork, Point),
                        factor: f64| {
        let (f, h) = (
            f.in_dimension(2).padded(d),
            PlainNetwork::new([(1.0, theta.in_dimension(2))]).padded(d),
        );
        let law = Rule::through_plane(d, &[f.kinks(), h.kinks()].concat(), 16)
            .gibbs(|x| factor * f.value(x));
        let (energy, mut stream) = (f.to_library(), library_stream("any network"));
        let sample = RejectionSampler::new(&energy)
            .unwrap()
            .sample(DRAWS, &mut stream)
            .unwrap();
        let mean = sample.rows().map(|x| h.value(x)).sum::<f64>() / DRAWS as f64;
        close("𝔼σ(θ·x)", mean, law.mean(|x| h.value(x)), hoeffding)
    };
    for_all(15, move |case| against(case, 1.0));
    fails_for_some(100, move |case| against(case, 2.0));
}

#[test]
fn metropolis_hastings_settles_on_the_exact_law() {
    one_neuron_law(by_chain);
    law_with_several_modes(by_chain);
}

#[test]
fn the_envelope_of_rejection_sits_just_under_the_lowest_energy() {
    // Few uniform points come near the bottom of this well, so only the descent can find it.
    let row = reference_table("one_neuron")
        .into_iter()
        .find(|row| row["D"] == 15.0 && row["w"] == -5.0)
        .unwrap();
    let f = PlainNetwork::new([(row["w"], normalized(&[1.0; 15]))]).to_library();
    let ideal = (row["w"] + row["log_z"]).exp();
    let share = RejectionSampler::new(&f).unwrap().acceptance() / ideal;
    close(
        "the acceptance rate over e^(min f)·Z",
        share,
        1.0,
        Tolerance::new("a pilot run and a 2% margin", 0.08),
    )
    .holds();
}
