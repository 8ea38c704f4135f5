//! What the constructors refuse, each for one fault at a time.

use super::*;
use crate::Matrix;

const NAN: f64 = f64::NAN;

fn rows(width: usize, values: &[f64]) -> Matrix {
    Matrix::new(width, values.into())
}

#[test]
fn points_must_be_unit_vectors_of_two_coordinates_or_more() {
    let unit = |x: &[f64]| {
        Points::new(rows(x.len(), x))
            .ok()
            .map(|points| points.row(0)[0])
    };
    assert_eq!(
        unit(&[1.0 + 9e-7, 0.0]).map(|x| (x - 1.0).abs() < 1e-15),
        Some(true)
    );
    assert_eq!(
        [unit(&[1.0 + 11e-7, 0.0]), unit(&[1.0]), unit(&[NAN, 0.0])],
        [None; 3]
    );
    assert!(Points::normalized(rows(2, &[0.0, 0.0])).is_err());
}

#[test]
fn a_network_and_a_kernel_sum_need_matching_finite_parts() {
    let cases: [(&[f64], &[f64]); 5] = [
        (&[1.0], &[1.0, 0.0]),
        (&[1.0, 1.0], &[1.0, 0.0]),
        (&[], &[1.0, 0.0]),
        (&[NAN], &[1.0, 0.0]),
        (&[1.0], &[f64::INFINITY, 0.0]),
    ];
    for (place, (weights, directions)) in cases.into_iter().enumerate() {
        assert_eq!(
            Network::new(weights.into(), rows(2, directions)).is_ok(),
            place == 0
        );
        assert_eq!(
            KernelSum::new(weights.into(), rows(2, directions)).is_ok(),
            place == 0
        );
    }
    assert!(
        Network::new(vec![], rows(2, &[])).is_err()
            && Network::new(vec![1.0], rows(1, &[1.0])).is_err()
    );
    let neuron = Network::new(vec![1.0], rows(2, &[1.0, 0.0])).unwrap();
    assert!(
        neuron.clone().with_biases(&[NAN]).is_err()
            && neuron.clone().with_biases(&[0.0; 2]).is_err()
    );
    let twice = neuron
        .with_biases(&[2.0])
        .unwrap()
        .with_biases(&[3.0])
        .unwrap();
    assert_eq!(
        (twice.neurons().values(), f1_norm(&twice)),
        (&[1.0, 0.0, 3.0][..], None)
    );
}

#[test]
fn a_quadrature_needs_one_weight_for_each_node_and_none_negative() {
    let lists: [&[f64]; 4] = [&[0.0], &[0.5, 0.5], &[-0.1], &[NAN]];
    let accepted = lists.map(|weights| Quadrature::weighted(rows(2, &[1.0, 0.0]), weights).is_ok());
    assert_eq!(accepted, [true, false, false, false]);
    assert_eq!(log_sum_exp(&[f64::NEG_INFINITY; 2]), f64::NEG_INFINITY);
}

#[test]
fn an_energy_that_is_not_finite_everywhere_has_no_measure() {
    let broken = crate::tests::Plain(3, |x| (x[0] + 0.9).ln());
    assert!(RejectionSampler::new(&broken).is_err());
    assert!(
        GibbsMeasure::new(&broken, crate::Stream::new(1))
            .log_partition()
            .is_err()
    );
}
