//! The targets and the spectra that the studies rest on, against their definitions.

use super::harmonics::{legendre, multiplicity};
use super::ridge_targets::RidgeTarget;
use super::separation::OneNeuron;
use super::spectrum::{f2_eigenvalues, variance_by_degree};
use super::*;
use crate::sec3_setting::Quadrature;
use crate::tests::{Pins, Plain, assert_pinned, average, near};
use crate::{Energy, Matrix, Network, Points, Precision, Stream};

#[test]
fn each_ridge_target_has_its_formula_its_gradient_and_its_kl() {
    let stream = &mut Stream::new(1);
    let (points, nodes) = (
        Points::uniform(20, 9, stream),
        Quadrature::uniform(40_000, 9, stream),
    );
    type Profile = fn(&[f64]) -> f64;
    let cases: [(_, Profile, _); 3] = [
        (RidgeTarget::wave(9, 0.3), |x| (6.0 * x[0]).sin(), Some(0.3)),
        (
            RidgeTarget::ring(9, 0.2),
            |x| (3.0 * x[0].hypot(x[1]) - 0.6 * 8f64.sqrt()).abs(),
            Some(0.2),
        ),
        (
            RidgeTarget::chain(9, 2, 0.7),
            |x| (3.0 * (x[0] - x[1])).cos() + (3.0 * (x[1] - x[2])).cos(),
            None,
        ),
    ];
    for (target, profile, kl) in cases {
        let target = target.unwrap();
        let strength = kl.map_or(0.7, |_| {
            target.energies(&points)[0] / profile(points.row(0))
        });
        let plain = Plain(9, |x| strength * profile(x));
        let all =
            |f: &dyn Energy| [f.energies(&points), f.gradients(&points).into_values()].concat();
        all(&target)
            .into_iter()
            .zip(all(&plain))
            .for_each(|(found, exact)| near(found, exact, 1e-5));
        kl.into_iter()
            .for_each(|kl| near(nodes.kl(&target, &Plain(9, |_| 0.0)), kl, 0.01));
    }
    let waves = [
        (2, 0.3),
        (3, 0.001),
        (1000, 0.6),
        (1001, 0.3),
        (9, 0.0009),
        (9, 0.61),
    ];
    assert_eq!(
        waves.map(|(d, kl)| RidgeTarget::wave(d, kl).is_ok()),
        [false, true, true, false, false, false]
    );
    let chains = [(0, 1.0), (1, 1.0), (8, 1.0), (9, 1.0), (2, f64::NAN)];
    assert_eq!(
        chains.map(|(j, a)| RidgeTarget::chain(9, j, a).is_ok()),
        [false, true, true, false, false]
    );
}

#[test]
fn the_eigenvalues_of_f2_add_up_to_the_arc_cosine_kernel() {
    for (dimension, biases, t) in [
        (3, false, 0.3),
        (3, true, -0.5),
        (6, false, -0.7),
        (6, true, 0.4f64),
    ] {
        let size = dimension as f64;
        let (square, inner) = if biases {
            (size + 1.0, size * t + 1.0)
        } else {
            (1.0, t)
        };
        let (angle, pi) = ((inner / square).acos(), std::f64::consts::PI);
        let kernel = square * (angle.sin() + (pi - angle) * angle.cos()) / (2.0 * pi);
        let terms = f2_eigenvalues(dimension, biases, 60)
            .into_iter()
            .zip(legendre(dimension, t));
        let sum = terms
            .enumerate()
            .map(|(k, (kappa, p))| kappa * multiplicity(dimension, k) * p);
        near(sum.sum(), kernel, 1e-4);
    }
}

#[test]
fn the_variances_of_the_degrees_add_up_to_the_networks() {
    let plain = Network::new(
        vec![3.0, -2.0],
        Matrix::new(3, vec![2.0, 0.0, 0.0, 0.3, 0.4, 0.0]),
    )
    .unwrap();
    for network in [plain.clone().with_biases(&[-0.7, 0.2]).unwrap(), plain] {
        let values = network.energies(&Points::fibonacci(20_000));
        let mean = average(values.iter().copied());
        let variance = average(values.iter().map(|f| (f - mean).powi(2)));
        near(
            variance_by_degree(&network, 60).iter().sum(),
            variance,
            1e-4,
        );
    }
}

#[test]
fn a_series_needs_whole_finite_degrees_and_is_filtered_degree_by_degree() {
    let degree = |k: usize| [vec![Vec::new(); k - 1], vec![vec![1.0; 2]]].concat();
    let lists = [
        degree(1),
        degree(100),
        degree(101),
        vec![],
        vec![vec![]],
        vec![vec![1.0; 3]],
        vec![vec![1.0, f64::NAN]],
    ];
    assert_eq!(
        lists.map(|list| HarmonicSeries::new(2, list).is_ok()),
        [true, true, false, false, false, false, false]
    );
    assert!(HarmonicSeries::new(1, vec![vec![1.0]]).is_err());
    let series = HarmonicSeries::new(2, vec![vec![1.0, 2.0], vec![], vec![3.0, 4.0]]).unwrap();
    assert_eq!(
        series.filtered(|k| k as f64).spectrum(),
        [0.0, 5.0, 0.0, 225.0]
    );
    let points = Points::on_circle([0.5]);
    near(
        series.evaluated_in(Precision::Single).energies(&points)[0],
        series.energies(&points)[0],
        1e-5,
    );
}

#[test]
fn the_brackets_of_the_least_kl_are_pinned() {
    let mut pins = Pins::new();
    for (dimension, ratio) in [
        (3, 8.0),
        (40, 30.0),
        (1000, 100.0),
        (2, 100.0),
        (12, 3000.0),
    ] {
        let target = OneNeuron::new(dimension, 0.3).unwrap();
        let found = target.least_kl_in_f2(&[ratio]).unwrap()[0];
        pins.push((
            format!("D = {dimension}"),
            vec![target.weight(), found.least_kl, found.lower_bound],
        ));
    }
    assert_pinned("brackets", &pins, 1e-4);
}

#[test]
fn one_neuron_is_refused_outside_its_ranges() {
    let accepted = [1, 2, 1001].map(|dimension| OneNeuron::new(dimension, 0.3).is_ok());
    let target = OneNeuron::new(3, 0.3).unwrap();
    let ratios = [0.9e-6, 1e-6, 1.1e6].map(|ratio| target.least_kl_in_f2(&[ratio]).is_ok());
    assert_eq!([accepted, ratios], [[false, true, false]; 2]);
}
