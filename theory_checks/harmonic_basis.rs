//! # The basis of a harmonic series, and variances by degree
//!
//! **Claim.** The harmonics of [`HarmonicSeries`] are orthonormal under τ, and those of degree k obey
//! the addition theorem Σₐ Yₐ(x) Yₐ(y) = Nₖ Pₖ(x·y). A network's variance splits among the degrees as
//! [`variance_by_degree`] says.
//!
//! **Verdict.** Holds.
//!
//! **Oracle.** Gauss–Legendre quadrature, and the Legendre polynomials of degree 4 and below written out.
//!
//! **Control.** The polynomials of the next dimension, a rule that is not τ, and a neuron without its bias.

use shallow_ebm::sec4_guarantees::HarmonicSeries;
use shallow_ebm::sec4_guarantees::harmonics::multiplicity;
use shallow_ebm::sec4_guarantees::spectrum::variance_by_degree;
use shallow_ebm::{Energy, Network, Precision};

use crate::support::*;

fn legendre(dimension: usize, degree: usize, t: f64) -> f64 {
    let d = dimension as f64;
    match degree {
        1 => t,
        2 => (d * t * t - 1.0) / (d - 1.0),
        3 => ((d + 2.0) * t.powi(3) - 3.0 * t) / (d - 1.0),
        _ => ((d + 2.0) * ((d + 4.0) * t.powi(4) - 6.0 * t * t) + 3.0) / (d * d - 1.0),
    }
}

/// Each harmonic of one degree, at each point.
fn harmonics(dimension: usize, degree: usize, points: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let (count, points) = (multiplicity(dimension, degree) as usize, matrix_of(points));
    let harmonic = |index| {
        let mut coefficients = vec![Vec::new(); degree];
        coefficients[degree - 1] = axis(count, index);
        HarmonicSeries::new(dimension, coefficients)
            .unwrap()
            .energies(&points)
    };
    (0..count).map(harmonic).collect()
}

fn random_series(dimension: usize, degrees: &[usize], random: &mut Random) -> HarmonicSeries {
    let mut coefficients = vec![Vec::new(); degrees[degrees.len() - 1]];
    for &k in degrees {
        let count = multiplicity(dimension, k);
        coefficients[k - 1] = (0..count as usize)
            .map(|_| random.normal() / count.sqrt())
            .collect();
    }
    HarmonicSeries::new(dimension, coefficients).unwrap()
}

#[test]
fn the_harmonics_are_orthonormal() {
    let gram_is_identity = |rule: &Rule| {
        let values: Vec<_> = (1..=6).flat_map(|k| harmonics(3, k, &rule.nodes)).collect();
        all(values.iter().enumerate().map(|(i, y)| {
            let weighted: Vec<f64> = y.iter().zip(&rule.weights).map(|(y, w)| y * w).collect();
            let row: Vec<f64> = values.iter().map(|other| dot(&weighted, other)).collect();
            all_close("𝔼 Y Y′", &row, &axis(values.len(), i), QUADRATURE)
        }))
    };
    let uniform = Rule::sphere(&[], 40);
    gram_is_identity(&uniform).holds();
    gram_is_identity(&uniform.gibbs(|x| 0.01 * x[0])).is_rejected();
}

#[test]
fn each_degree_obeys_the_addition_theorem() {
    type Case = (Dimension<2, 9>, Dimension<1, 4>, Several<Point, 2, 2>);
    let against = |(Dimension(d), Dimension(degree), points): Case, extra_dimensions: usize| {
        let points = points.in_dimension(d);
        let values = harmonics(d, degree, &points);
        let mean = values.iter().map(|y| y[0] * y[1]).sum::<f64>() / values.len() as f64;
        let expected = legendre(d + extra_dimensions, degree, dot(&points[0], &points[1]));
        close("mean of Y(x) Y(y)", mean, expected, ROUNDING)
    };
    for_all(60, move |case| against(case, 0));
    fails_for_some(30, move |case| against(case, 1));
}

#[test]
fn the_stored_order_and_signs_are_those_documented() {
    let [x, y, z] = [2.0 / 7.0, 3.0 / 7.0, 6.0 / 7.0];
    let found = harmonics(3, 2, &[vec![x, y, z]]).concat();
    let (mixed, zonal) = (15f64.sqrt(), 5f64.sqrt() * (3.0 * z * z - 1.0) / 2.0);
    let expected = [
        mixed * x * y,
        mixed * x * z,
        mixed * (y * y - x * x) / 2.0,
        mixed * y * z,
        zonal,
    ];
    all_close("degree 2 on 𝕊²", &found, &expected, ROUNDING).holds();
}

#[test]
fn gradients_and_single_precision_agree_with_the_values() {
    let mut random = Random::new("series");
    for (dimension, degrees) in [(2, &[1, 100][..]), (3, &[2, 3, 100]), (7, &[1, 2, 4, 5])] {
        let series = random_series(dimension, degrees, &mut random);
        let points = [
            random.unit_vector(dimension),
            axis(dimension, dimension - 1),
        ];
        let value = |x: &[f64]| series.energies(&matrix_of(&[x.to_vec()]))[0];
        for (x, gradient) in points
            .iter()
            .zip(series.gradients(&matrix_of(&points)).rows())
        {
            // A central difference errs by 10⁻¹⁰·k³.
            let differences = Tolerance::new("finite differences at degree 100", 1e-3);
            all_close("∇f", gradient, &numerical_gradient(value, x), differences).holds();
            let single = series
                .evaluated_in(Precision::Single)
                .energies(&matrix_of(std::slice::from_ref(x)))[0];
            close(
                "f in f32",
                single,
                value(x),
                Tolerance::new("f32 at degree 100", 1e-3),
            )
            .holds();
        }
    }
}

#[test]
fn a_series_survives_its_file_and_a_damaged_one_is_refused() {
    let series = random_series(4, &[1, 2, 4], &mut Random::new("series"));
    let text = serde_json::to_string(&series).unwrap();
    assert_eq!(
        serde_json::from_str::<HarmonicSeries>(&text).unwrap(),
        series
    );
    for (dimension, coefficients, cause) in [
        (3, "[[1,2,3],[1,2,3,4]]", "4 entries where 5"),
        (3, "[[],[]]", "from 1 to 100 degrees"),
        (1, "[[1]]", "at least 2"),
        (usize::MAX, "[[1]]", "1 entries"),
    ] {
        let text = format!(r#"{{"dimension":{dimension},"coefficients":{coefficients}}}"#);
        let error = serde_json::from_str::<HarmonicSeries>(&text)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_variances_by_degree_are_the_squared_projections() {
    // On 𝕊² the height is uniform, so the integrals can start at the kink.
    let projected = |bias: f64| {
        let mean = |k| integrate(|t| (2.0 * t + bias) * legendre(3, k, t), -bias / 2.0, 1.0) / 2.0;
        (1..=4)
            .map(|k| (2 * k + 1) as f64 * mean(k).powi(2))
            .collect::<Vec<_>>()
    };
    let plain = Network::new(vec![1.0], matrix_of(&[vec![0.0, 1.2, 1.6]])).unwrap();
    let biased = plain.clone().with_biases(&[-0.8]).unwrap();
    let kink = Tolerance::new("a kink between nodes", 1e-5);
    all_close(
        "no bias",
        &variance_by_degree(&plain, 4)[1..],
        &projected(0.0),
        QUADRATURE,
    )
    .holds();
    all_close(
        "a bias",
        &variance_by_degree(&biased, 4)[1..],
        &projected(-0.8),
        kink,
    )
    .holds();
    all_close(
        "the bias lost",
        &variance_by_degree(&biased, 4)[1..],
        &projected(0.0),
        kink,
    )
    .is_rejected();
}
