//! # §3: partition functions, KL and cross-entropy
//!
//! **Claim.** An energy f defines the measure e^(−f)τ/Z, and its cross-entropy with a sample is the
//! mean of f plus log Z, equation (1). Cross-entropies differ as the KLs do, equation (12).
//!
//! **Verdict.** Holds.
//!
//! **Oracle.** Reference values from series in 25 digits, for one and two neurons up to D = 15; a
//! closed form on 𝕊²; and the definitions, summed node by node.
//!
//! **Control.** e^(+f) in Z is rejected, and so is KL with its arguments exchanged.

use std::collections::BTreeMap;

use shallow_ebm::sec3_setting::{Quadrature, log_surface_area};
use shallow_ebm::{Network, Points};

use crate::support::*;

type Row = BTreeMap<String, f64>;

/// The plain sum of neurons with these weights, at these angles in degrees.
fn energy(row: &Row, neurons: &[(f64, f64)]) -> Network {
    let neuron =
        |&(w, degrees): &(f64, f64)| (w * neurons.len() as f64, on_circle(degrees.to_radians()));
    PlainNetwork::new(neurons.iter().map(neuron))
        .padded(row["D"] as usize)
        .to_library()
}

/// A rule that is exact for neurons at the angle 0 and at the row's angle.
fn quadrature(row: &Row) -> Quadrature {
    let second = CircleEnergy::neuron(1.0, row.get("angle_degrees").unwrap_or(&0.0).to_radians());
    let kinks = [CircleEnergy::flat().kinks, second.kinks].concat();
    Rule::through_plane(row["D"] as usize, &kinks, 28).to_library()
}

#[test]
fn log_z_and_kl_of_one_neuron_match_the_reference() {
    all(reference_table("one_neuron").iter().map(|row| {
        let (rule, f) = (quadrature(row), energy(row, &[(row["w"], 0.0)]));
        let along: Vec<f64> = rule.nodes().rows().map(|x| x[0]).collect();
        close("log Z", rule.log_partition(&f), row["log_z"], QUADRATURE)
            .and(close(
                "KL(ν ‖ τ)",
                rule.kl(&f, &energy(row, &[(0.0, 0.0)])),
                row["kl_to_uniform"],
                QUADRATURE,
            ))
            .and(close(
                "𝔼x₁",
                dot(&rule.gibbs(&f).probabilities(), &along),
                row["mean_t"],
                QUADRATURE,
            ))
    }))
    .holds();

    let row = &reference_table("one_neuron")[0];
    let flipped = quadrature(row).log_partition(&energy(row, &[(-row["w"], 0.0)]));
    close("log 𝔼e^(+f)", flipped, row["log_z"], QUADRATURE).is_rejected();
}

#[test]
fn log_z_and_kl_of_two_neurons_match_the_reference() {
    all(reference_table("two_neuron").iter().map(|row| {
        let (rule, f) = (
            quadrature(row),
            energy(row, &[(row["w1"], 0.0), (row["w2"], row["angle_degrees"])]),
        );
        close("log Z", rule.log_partition(&f), row["log_z"], QUADRATURE).and(close(
            "KL(ν ‖ τ)",
            rule.kl(&f, &energy(row, &[(0.0, 0.0)])),
            row["kl_to_uniform"],
            QUADRATURE,
        ))
    }))
    .holds();
}

#[test]
fn kl_between_two_neurons_matches_the_reference_in_one_order_only() {
    let compare = |what, exchanged: bool| {
        all(reference_table("one_neuron_pair_kl").iter().map(|row| {
            let f = [(row["w1"], 0.0), (row["w2"], row["angle_degrees"])]
                .map(|neuron| energy(row, &[neuron]));
            let kl = quadrature(row).kl(&f[usize::from(exchanged)], &f[usize::from(!exchanged)]);
            close(what, kl, row["kl"], QUADRATURE)
        }))
    };
    compare("KL(ν₁ ‖ ν₂)", false).holds();
    compare("KL(ν₂ ‖ ν₁)", true).is_rejected();
}

#[test]
fn log_z_survives_an_energy_whose_exponential_overflows() {
    // On 𝕊², x₃ is uniform on [−1, 1], so −wσ(x₃) has Z = ½ + (eʷ − 1)/(2w).
    let f = PlainNetwork::new([(-1000.0, axis(3, 2))]).to_library();
    let log_z = Quadrature::new(Points::fibonacci(100_000).into_matrix()).log_partition(&f);
    close(
        "log Z − w",
        log_z - 1000.0,
        -(2000f64.ln()),
        Tolerance::new("10⁵ Fibonacci points", 1e-5),
    )
    .holds();
}

#[test]
fn fibonacci_points_are_even_in_every_direction() {
    let row = &reference_table("one_neuron")
        .into_iter()
        .find(|row| row["D"] == 3.0 && row["w"] == -5.0)
        .unwrap();
    let (rule, log_z) = (
        Quadrature::new(Points::fibonacci(5000).into_matrix()),
        row["log_z"],
    );
    let tolerance = Tolerance::new("5000 Fibonacci points", 1e-4);
    all(rule
        .nodes()
        .rows()
        .map(|x| close("|x|", norm(x), 1.0, ROUNDING)))
    .holds();
    for_all(100, move |theta: Point| {
        let f = PlainNetwork::new([(-5.0, theta.in_dimension(3))]).to_library();
        close("log Z", rule.log_partition(&f), log_z, tolerance)
    });
}

#[test]
fn the_area_of_each_sphere_is_an_integral_over_the_one_before() {
    // 𝕊⁰ is two points, and 𝕊ᵈ is swept out by copies of 𝕊ᵈ⁻¹ of radius sin α.
    let mut area = 2.0;
    all((2..=16).map(|dimension| {
        area *= integrate(
            |angle| angle.sin().powi(dimension - 2),
            0.0,
            std::f64::consts::PI,
        );
        close(
            "log |𝕊ᵈ|",
            log_surface_area(dimension as usize),
            area.ln(),
            QUADRATURE,
        )
    }))
    .holds();
}

#[test]
fn uniform_points_give_z_without_bias() {
    let row = reference_table("one_neuron")
        .into_iter()
        .find(|row| row["D"] == 15.0 && row["w"] == -5.0)
        .unwrap();
    let (f, mut stream) = (
        energy(&row, &[(row["w"], 0.0)]),
        library_stream("uniform nodes"),
    );
    let draws: Vec<f64> = (0..100)
        .map(|_| {
            Quadrature::uniform(500, 15, &mut stream)
                .log_partition(&f)
                .exp()
        })
        .collect();
    consistent_with(
        "Z for D = 15",
        Estimate::mean_of(&draws),
        row["log_z"].exp(),
    )
    .holds();
}

#[test]
fn cross_entropy_and_kl_are_what_their_definitions_say() {
    for_all(
        200,
        |(dimension, f, g, base): (Dimension<2, 16>, AnyNetwork, AnyNetwork, AnyLaw<3, 40>)| {
            let (f, g) = (f.with_biases(dimension.0), g.with_biases(dimension.0));
            let base = base.in_dimension(dimension.0);
            let (target, model) = (base.gibbs(|x| g.value(x)), base.gibbs(|x| f.value(x)));
            let log_density = |i: usize| (model.weights[i] / base.weights[i]).ln();
            let (rule, f) = (base.to_library(), f.to_library());
            let cross_entropy =
                |i: usize| rule.cross_entropy(&matrix_of(&base.nodes[i..i + 3]), &f);
            let kl = rule.kl(&g.to_library(), &f);
            // Against τ itself the cross-entropy is 0, so (12) reads KL(ν ‖ ν_f) − KL(ν ‖ τ) = H(ν, ν_f).
            let population = -(0..base.nodes.len())
                .map(|i| target.weights[i] * log_density(i))
                .sum::<f64>();
            close(
                "H(νₙ, ν_f)",
                cross_entropy(0),
                -(0..3).map(log_density).sum::<f64>() / 3.0,
                ROUNDING,
            )
            .and(close("KL", kl, target.kl(&model), ROUNDING))
            .and(close(
                "equation (12)",
                kl - target.kl(&base),
                population,
                ROUNDING,
            ))
        },
    );
}
