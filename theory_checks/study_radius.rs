//! # §7: as D grows, no polynomial number of samples takes the KL of F2's estimator to 0
//!
//! **Claim.** Ours, on the paper's open question. In a small ball F2 cannot approximate one neuron, and
//! in a large one its estimator memorises the sample. The proof is in `sec4_guarantees::memorising`.
//!
//! **Verdict.** Holds, as far as a computation can tell: each inequality of the proof does. Its limit
//! D → ∞ is followed to D = 1000. `study_separation` tries its ε.
//!
//! **Oracle.** Plain sums for the witness h. Quadrature in one variable for caps, moments and harmonics.
//! Plain sums over finitely many neurons for the MMD.
//!
//! **Control.** Each inequality with a smaller constant or a lower power of D.

use std::f64::consts::PI;

use shallow_ebm::app_d_duality::EnergyClass::{self, F1Ball, F2Ball};
use shallow_ebm::sec3_setting::{RejectionSampler, f2_kernel};
use shallow_ebm::sec4_guarantees::harmonics::{multiplicity, relu_coefficients};
use shallow_ebm::sec4_guarantees::memorising::{Witness, smoothing_bound};
use shallow_ebm::sec4_guarantees::separation::OneNeuron;

use crate::problems::*;
use crate::support::*;

type Power = Dimension<1, 5>;
type Sample = (Dimension<2, 16>, Several<Point, 1, 6>, Power);

/// The points, p, and the library's witness.
fn witness((dimension, points, power): &Sample) -> (Vec<Vec<f64>>, i32, Witness) {
    let points = Vec::from_iter(points.0.iter().map(|x| x.in_dimension(dimension.0)));
    let witness = Witness::new(&points_of(&points), power.0 as u8);
    (points, power.0 as i32, witness)
}

fn h(points: &[Vec<f64>], p: i32, x: &[f64]) -> f64 {
    points.iter().map(|y| dot(x, y).powi(2 * p)).sum()
}

/// The mass under τ of the points within this angle of a pole.
fn cap(dimension: usize, angle: f64) -> f64 {
    let area = |a: f64| a.sin().powi(dimension as i32 - 2);
    integrate(area, 0.0, angle) / (2.0 * integrate(area, 0.0, PI / 2.0))
}

/// For each even k ≤ 2p: k, bₖ, Nₖ and λₖ.
fn degrees(dimension: usize, p: i32) -> Vec<(usize, f64, f64, f64)> {
    let of_degree = |k: usize| {
        let part = |g: &dyn Fn(f64) -> f64| {
            zonal_mean(dimension, |t| g(t) * plain_legendre(dimension, k, t))
        };
        let count = plain_multiplicity(dimension, k);
        (k, count * part(&|t| t.powi(2 * p)), count, part(&relu))
    };
    (0..=2 * p as usize).step_by(2).map(of_degree).collect()
}

/// The limit of 1/(D·Nₖλₖ²) at k = 2p, from the ReLU's Hermite coefficient: 2π·k!/((k − 3)!!)².
fn limit(p: i32) -> f64 {
    let odd: f64 = (1..p).map(|j| f64::from(2 * j - 1)).product();
    2.0 * PI * (1..=2 * p).map(f64::from).product::<f64>() / (odd * odd)
}

#[test]
fn the_density_of_the_target_is_at_most_two() {
    let peak = |most: f64, (dimension, kl): (Dimension<2, 60>, Between<1, 60>)| {
        let w = OneNeuron::new(dimension.0, kl.0 / 100.0).unwrap().weight();
        at_most(
            "1/Z",
            zonal_mean(dimension.0, |t| (-w * relu(t)).exp()).recip(),
            most,
        )
    };
    for_all(30, move |case| peak(2.0, case));
    fails_for_some(60, move |case| peak(1.7, case));
}

#[test]
fn step_1_the_estimate_does_at_least_as_well_as_any_other_law() {
    type Case = (AnyGrids, Between<0, 4>, AnyMasses, Between<0, 1>);
    let against_a_rival = |class: EnergyClass, (grids, log_radius, other, share): Case| {
        let (grids, radius) = (Grids::random(&grids), log_radius.0.exp());
        let estimate = |class| grids.pose(radius).solve_dual(class).unwrap().masses;
        let rival = plus(&estimate(F2Ball), share.0.powi(4), &masses(&other));
        let value = |mu: &[f64]| grids.primal(F2Ball, radius, &grids.gibbs(radius, mu));
        at_most(
            "KL/R + MMD",
            value(&estimate(class)),
            value(&rival) + BARRIER.size,
        )
    };
    for_all(30, move |case| against_a_rival(F2Ball, case));
    fails_for_some(30, move |case| against_a_rival(F1Ball, case));
}

#[test]
fn step_1_smoothing_over_caps_costs_no_more_than_the_bound() {
    let cost = |lost: usize, (dimension, log_radius): (Dimension<4, 40>, Between<0, 16>)| {
        let (dimension, radius) = (dimension.0, log_radius.0.exp());
        let kl = -cap(dimension, 2.0 * (0.5 / radius).asin()).ln();
        let both = kl + (dimension as f64).sqrt().recip();
        at_most(
            "KL + R·MMD",
            both,
            smoothing_bound(dimension - lost, radius),
        )
    };
    for_all(200, move |case| cost(0, case));
    fails_for_some(200, move |case| cost(2, case));
}

#[test]
fn step_1_moving_a_point_moves_its_neurons_by_no_more_than_the_step_over_root_d() {
    let moved = |share: f64, (dimension, x, y): (Dimension<2, 16>, Point, Point)| {
        let (x, y) = (x.in_dimension(dimension.0), y.in_dimension(dimension.0));
        let square = f2_kernel(&x, &x) + f2_kernel(&y, &y) - 2.0 * f2_kernel(&x, &y);
        at_most(
            "MMD²",
            square,
            share * (2.0 - 2.0 * dot(&x, &y)) / dimension.0 as f64,
        )
    };
    for_all(200, move |case| moved(1.0, case));
    fails_for_some(200, move |case| moved(0.3, case));
}

#[test]
fn step_2_the_witness_is_at_least_one_on_the_sample_and_nowhere_above_its_ceiling() {
    let between = |ceiling: fn(&Witness) -> f64,
                   (sample, x, near): (Sample, Point, Between<0, 1>)| {
        let (points, p, witness) = witness(&sample);
        let x = normalized(&plus(&points[0], near.0 / 2.0, &x.in_dimension(sample.0.0)));
        at_least("h(x₁)", h(&points, p, &points[0]), 1.0).and(at_most(
            "h",
            h(&points, p, &x),
            ceiling(&witness),
        ))
    };
    for_all(300, move |case| between(|witness| witness.ceiling, case));
    fails_for_some(300, move |case| {
        between(|witness| witness.ceiling.sqrt(), case)
    });
}

#[test]
fn step_2_no_law_of_density_two_gives_the_witness_a_larger_mean() {
    let mean = |share: f64, sample: Sample| {
        let (points, p, witness) = witness(&sample);
        let most = 2.0 * points.len() as f64 * zonal_mean(sample.0.0, |t| t.powi(2 * p));
        at_most(
            "2·𝔼_τ h over its bound",
            most / witness.mean,
            share + QUADRATURE.size,
        )
    };
    for_all(100, move |case| mean(1.0, case));
    fails_for_some(100, move |case| mean(0.9, case));
}

#[test]
fn step_2_two_draws_are_seldom_far_from_orthogonal() {
    let tail = |rate: f64, (dimension, s): (Dimension<2, 60>, Between<0, 1>)| {
        let exponent = -rate * dimension.0 as f64 * s.0 * s.0;
        at_most(
            "τ(t > s) over its bound",
            cap(dimension.0, s.0.acos()) / exponent.exp(),
            1.0,
        )
    };
    for_all(200, move |case| tail(0.5, case));
    fails_for_some(200, move |case| tail(1.0, case));
}

#[test]
fn step_2_the_norm_of_the_witness_is_its_sum_over_degrees() {
    const CANCELLING: Tolerance = Tolerance::new("quadrature of high harmonics", 1e-7);
    let agrees = |with_cross_terms: bool, sample: Sample| {
        let (points, p, witness) = witness(&sample);
        let (dimension, degrees) = (sample.0.0, degrees(sample.0.0, p));
        let pair = |i: usize, j: usize| -> f64 {
            let t = dot(&points[i], &points[j]);
            let term = |&(k, b, count, lambda): &(usize, f64, f64, f64)| {
                b * b * plain_legendre(dimension, k, t) / (count * lambda * lambda)
            };
            f64::from(with_cross_terms || i == j) * degrees.iter().map(term).sum::<f64>()
        };
        let square = pair_mean(points.len(), true, pair) * points.len().pow(2) as f64;
        all(degrees.iter().map(|degree| at_least("bₖ", degree.1, 0.0)))
            .and(close(
                "Σ bₖ",
                degrees.iter().map(|degree| degree.1).sum(),
                1.0,
                CANCELLING,
            ))
            .and(close("‖h‖²", witness.norm.powi(2), square, CANCELLING))
    };
    for_all(40, move |case| agrees(true, case));
    fails_for_some(40, move |case| agrees(false, case));
}

#[test]
fn step_2_each_point_adds_a_multiple_of_d_to_the_squared_norm() {
    let square = |exponent: f64, (dimension, power): (Dimension<2, 1000>, Power)| {
        let alone = Witness::new(&points_of(&[axis(dimension.0, 0)]), power.0 as u8);
        let bound = limit(power.0 as i32) * (dimension.0 as f64).powf(exponent);
        at_most("‖h‖² for one point", alone.norm.powi(2), bound)
    };
    for_all(30, move |case| square(1.0, case));
    fails_for_some(30, move |case| square(0.95, case));
}

#[test]
fn step_2_the_cross_terms_have_a_small_mean() {
    let mean = |extra: i32, (dimension, power, w): (Dimension<2, 30>, Power, Between<0, 30>)| {
        let (dimension, p) = (dimension.0, power.0 as i32);
        let mass = |t: f64| (-w.0 * relu(t)).exp();
        let (mut cross, mut dearest) = (0.0, 0f64);
        for (k, b, count, lambda) in degrees(dimension, p) {
            let moment = zonal_mean(dimension, |t| mass(t) * plain_legendre(dimension, k, t));
            cross += (b * moment / zonal_mean(dimension, mass) / lambda).powi(2) / count;
            dearest = dearest.max((count * lambda * lambda).recip());
        }
        let bound = 2.0 * dearest * zonal_mean(dimension, |t| t.powi(4 * p + extra));
        at_most(
            "the mean of a cross term over its bound",
            cross / bound,
            1.0,
        )
    };
    for_all(40, move |case| mean(0, case));
    fails_for_some(40, move |case| mean(4, case));
}

/// The bound holds for any ν of density at most 2, so take τ itself, and q = (1 − share)·τ + share·νₙ.
#[test]
fn step_2_a_law_near_the_target_is_far_from_the_sample() {
    let far = |discount: f64, (sample, share): (Sample, Between<0, 1>)| {
        let (points, _, witness) = witness(&sample);
        // The kernel's mean under τ is the square of a neuron's.
        let pair = |i: usize, j: usize| f2_kernel(&points[i], &points[j]);
        let square = pair_mean(points.len(), true, pair) - zonal_mean(sample.0.0, relu).powi(2);
        let mmd = (1.0 - share.0) * square.sqrt();
        at_most("the least MMD", witness.least_mmd(discount * share.0), mmd)
    };
    for_all(200, move |case| far(1.0, case));
    fails_for_some(400, move |case| far(0.0, case));
}

#[test]
fn step_2_in_high_dimension_a_sample_of_the_neuron_meets_every_limit() {
    let (n, p) = (300, 5);
    let limits = |dimension: usize| {
        let target = OneNeuron::new(dimension, 0.282).unwrap().network();
        let sampler = RejectionSampler::new(&target).unwrap();
        let sample = sampler.sample(n, &mut library_stream("memorised")).unwrap();
        let witness = Witness::new(&sample, p);
        let ideal = 0.5 / (limit(p.into()) * (n * dimension) as f64).sqrt();
        at_least(
            "the least MMD over its limit",
            witness.least_mmd(0.5) / ideal,
            0.99,
        )
    };
    limits(1000).holds();
    limits(10).is_rejected();
}

#[test]
fn step_3_total_variation_bounds_the_kl_and_the_change_in_a_mean() {
    type Case = Several<(Between<0, 1>, Between<0, 1>, Between<0, 1>), 2, 4>;
    let bounds = |pinsker: f64, oscillation: f64, atoms: Case| {
        let law = |mass: fn(&(Between<0, 1>, Between<0, 1>, Between<0, 1>)) -> f64| {
            Rule::new(
                atoms
                    .0
                    .iter()
                    .map(|atom| (vec![atom.2.0], 0.01 + mass(atom))),
            )
        };
        let (nu, q) = (law(|atom| atom.0.0), law(|atom| atom.1.0));
        let total_variation: f64 = plus(&q.weights, -1.0, &nu.weights)
            .into_iter()
            .map(relu)
            .sum();
        let (rise, top) = (q.mean(|h| h[0]) - nu.mean(|h| h[0]), sup(nu.nodes.concat()));
        at_most("Pinsker", pinsker * total_variation.powi(2), nu.kl(&q)).and(at_most(
            "the rise",
            rise,
            oscillation * total_variation * top,
        ))
    };
    for_all(300, move |case| bounds(2.0, 1.0, case));
    fails_for_some(300, move |case| bounds(2.2, 1.0, case));
    fails_for_some(300, move |case| bounds(2.0, 0.5, case));
}

/// This turns the bound of `separation` into ε − √2·R/√(D·N_{K+2}).
#[test]
fn step_3_no_degree_beyond_k_is_cheaper_than_its_harmonics_are_many() {
    type Case = (Dimension<2, 1000>, Dimension<1, 4>, Dimension<0, 3>);
    let small = |power: i32, (dimension, half, beyond): Case| {
        let (dimension, next) = (dimension.0, 2 * half.0 + 2);
        let lambda = relu_coefficients(dimension).nth(next + beyond.0).unwrap();
        let scale = 2.0 * (dimension as f64).powi(power) * multiplicity(dimension, next);
        at_most("2D·N_{K+2}·λₖ²", scale * lambda * lambda, 1.0)
    };
    for_all(200, move |case| small(1, case));
    fails_for_some(200, move |case| small(2, case));
}
