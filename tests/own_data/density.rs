//! `score` and `sample`.

use shallow_ebm::own_data::{self, Density, OwnDataError};
use shallow_ebm::sec3_setting::Quadrature;
use shallow_ebm::{Matrix, Network, Points, Stream};

use super::assert_mean;
use super::truths::{Pair, integral_on_globe};

/// The oracle's sums are this good at the kinks of a neuron of weight 300.
const ORACLE_ERROR: f64 = 5e-4;
/// What `score` promises.
const PROMISED: f64 = 0.01;

/// One well; one wall; two wells far apart; a narrow wedge; a well against a wall.
const SHAPES: [([f64; 2], f64); 5] = [
    ([-300.0, 0.0], 90.0),
    ([300.0, 0.0], 90.0),
    ([-300.0, -299.0], 150.0),
    ([300.0, 300.0], 150.0),
    ([-300.0, 300.0], 30.0),
];

fn assert_matches_oracle(pair: Pair, out_of_plane: bool, tolerance: f64) {
    let (log_z, moments) = pair.exact();
    let density = Density::new(pair.network(out_of_plane), 1).unwrap();
    let found = density.log_partition();
    assert!(
        found.trusted && (found.value - log_z).abs() < tolerance,
        "{pair:?}: {found:?}, expected {log_z}"
    );

    let (points, what) = (density.sample(4000, 2).unwrap(), format!("{pair:?}"));
    let rows = || points.rows();
    assert_mean(rows().map(|x| x[0]), moments[0], ORACLE_ERROR, &what);
    assert_mean(rows().map(|x| x[1]), moments[1], ORACLE_ERROR, &what);
    assert_mean(
        rows().map(|x| x[0] * x[0] + x[1] * x[1]),
        moments[2],
        ORACLE_ERROR,
        &what,
    );
    if pair.dimension > 2 {
        let each_other = (1.0 - moments[2]) / (pair.dimension - 2) as f64;
        assert_mean(rows().map(|x| x[2]), 0.0, 0.0, &what);
        assert_mean(rows().map(|x| x[2] * x[2]), each_other, ORACLE_ERROR, &what);
    }
    // Neighbouring draws are unrelated.
    let products = rows()
        .zip(rows().skip(1))
        .map(|(x, y)| (x[0] - moments[0]) * (y[0] - moments[0]));
    assert_mean(products, 0.0, 1e-6, &what);
}

#[test]
fn cells_normalise_and_sample_energies_of_300() {
    for dimension in [2, 3, 4, 30] {
        for (weights, degrees) in SHAPES {
            assert_matches_oracle(
                Pair {
                    dimension,
                    weights,
                    degrees,
                },
                false,
                ORACLE_ERROR,
            );
        }
    }
}

#[test]
fn annealing_normalises_and_samples_energies_of_300() {
    for (dimension, (weights, degrees)) in [30, 30, 30, 5, 10].into_iter().zip(SHAPES) {
        assert_matches_oracle(
            Pair {
                dimension,
                weights,
                degrees,
            },
            true,
            PROMISED,
        );
    }
}

#[test]
fn log_z_matches_values_from_moment_series() {
    for (dimension, weights, degrees, log_z) in [
        (2, [-50.0, 0.0], 90.0, 47.1275755018718),
        (3, [10.0, 0.0], 90.0, -0.5978411280304797),
        (10, [10.0, 0.0], 90.0, -0.4954194972564895),
        (2, [7.5, -7.5], 30.0, 1.5189585560269767),
        (3, [-5.0, -5.0], 150.0, 3.3913365788814533),
    ] {
        let network = Pair {
            dimension,
            weights,
            degrees,
        }
        .network(false);
        let found = Density::new(network, 0).unwrap().log_partition();
        assert!(
            (found.value - log_z).abs() < 1e-4 && found.error < 1e-3,
            "{found:?}, expected {log_z}"
        );
    }
}

#[test]
fn densities_are_against_surface_measure() {
    let flat = Pair {
        dimension: 3,
        weights: [0.0; 2],
        degrees: 90.0,
    };
    let scores = own_data::score(&flat.network(false), &Points::fibonacci(3), 0).unwrap();
    let uniform = -(4.0 * std::f64::consts::PI).ln();
    assert!(
        scores
            .log_densities
            .iter()
            .all(|value| (value - uniform).abs() < 1e-9)
    );

    let bumpy = Pair {
        weights: [-20.0, 7.0],
        ..flat
    };
    let scores = own_data::score(&bumpy.network(true), &Points::fibonacci(100_000), 0).unwrap();
    assert!((integral_on_globe(&scores.log_densities) - 1.0).abs() < 1e-4);
}

/// Forty wells, each a few thousandths of a radian wide, share half of the mass. All else is flat.
#[test]
fn wells_that_no_uniform_point_meets_are_found() {
    const WELLS: usize = 40;
    const SLOPE: f64 = 1e6;
    // Under τ, 𝔼 exp(κ(t − 1)) tends to 1/(2κ) on 𝕊² and to 3/(2κ²) on 𝕊⁴.
    for (dimension, share) in [(3, 0.5 / SLOPE), (5, 1.5 / (SLOPE * SLOPE))] {
        let mut stream = Stream::new(3);
        let height = -(WELLS as f64 * share).ln();
        let centres = Points::uniform(WELLS, dimension, &mut stream).into_matrix();
        let network = Network::new(vec![-SLOPE * WELLS as f64; WELLS], centres.clone()).unwrap();
        let network = network.with_biases(&[height / SLOPE - 1.0; WELLS]).unwrap();

        let blind = Quadrature::uniform(2000, dimension, &mut stream).log_partition(&network);
        assert!(
            (blind - 2f64.ln()).abs() > 0.5,
            "the control found the wells"
        );
        let density = Density::new(network, 4).unwrap();
        let found = density.log_partition();
        assert!(
            found.trusted && (found.value - 2f64.ln()).abs() < PROMISED,
            "D = {dimension}: {found:?}"
        );
        let in_a_well = |x: &[f64]| {
            centres
                .rows()
                .any(|centre| super::truths::inner(x, centre) > 1.0 - height / SLOPE)
        };
        let points = density.sample(4000, 5).unwrap();
        assert_mean(
            points.rows().map(|x| f64::from(in_a_well(x))),
            0.5,
            1e-3,
            "the share in wells",
        );
    }
}

#[test]
fn a_ridge_too_thin_for_a_mesh_is_tempered() {
    let walls = Matrix::from_rows(3, [[0.6, 0.0, 0.8], [-0.6, 0.0, -0.8]]);
    let found = Density::new(Network::new(vec![1e10; 2], walls).unwrap(), 0)
        .unwrap()
        .log_partition();
    // On 𝕊² a height t is uniform, so f = k|t| has Z = 1/k.
    assert!(
        found.trusted && (found.value + 5e9f64.ln()).abs() < PROMISED,
        "{found:?}"
    );
}

#[test]
fn a_thin_ring_is_normalised_and_sampled() {
    let ring = shallow_ebm::files::read_model("tests/fixtures/thin-ring.json").unwrap();
    let density = Density::new(ring, 0).unwrap();
    // By SciPy's integral over x1.
    let found = density.log_partition();
    assert!(
        found.trusted && (found.value - 4.4217).abs() < PROMISED,
        "{found:?}"
    );
    let points = density.sample(10_000, 1).unwrap();
    let on_it = points
        .rows()
        .map(|x| f64::from((x[0] - 0.95).abs() < 0.005));
    assert_mean(on_it, 0.987, 1e-3, "the share on the ring");
}

#[test]
fn a_fit_to_stretched_points_is_normalised_and_sampled() {
    // (1, y) normalised, for independent normal yₖ whose deviations go from 0.007 to 0.07.
    const DIMENSION: usize = 24;
    let deviations =
        Vec::from_iter((0..DIMENSION - 1).map(|k| 0.007 * 10f64.powf(k as f64 / 22.0)));
    let mut stream = Stream::new(1);
    let mut draw = |count| {
        let row = |_| {
            [
                vec![1.0],
                deviations.iter().map(|sd| sd * stream.normal()).collect(),
            ]
            .concat()
        };
        Points::normalized(Matrix::from_rows(DIMENSION, (0..count).map(row))).unwrap()
    };
    let true_log_density = |x: &[f64]| {
        let normal = |(y, sd): (&f64, &f64)| {
            -0.5 * (y / x[0] / sd).powi(2) - (sd * std::f64::consts::TAU.sqrt()).ln()
        };
        x[1..].iter().zip(&deviations).map(normal).sum::<f64>() - DIMENSION as f64 * x[0].ln()
    };
    let fit = own_data::fit(&draw(800), &own_data::FitSettings::default(), |_| ()).unwrap();
    let [density, other] = [1, 2].map(|seed| Density::new(fit.network.clone(), seed).unwrap());
    assert!((density.log_partition().value - other.log_partition().value).abs() < 0.05);

    let fresh = draw(40_000);
    let log_ratios = fresh.rows().zip(density.log_densities(&fresh).unwrap());
    let log_ratios = Vec::from_iter(log_ratios.map(|(x, p)| p - true_log_density(x)));
    let kl = -log_ratios.iter().sum::<f64>() / 4e4;
    assert!((0.0..2.0).contains(&kl), "{kl}");
    // The mean of p/q over draws from q is 1 for any density p. Wrong draws or a wrong log Z would change it.
    let draws = density.sample(4000, 3).unwrap();
    let inverse = draws.rows().zip(density.log_densities(&draws).unwrap());
    assert_mean(
        inverse.map(|(x, p)| (true_log_density(x) - p).exp()),
        1.0,
        PROMISED,
        "the true law's mass",
    );
}

#[test]
fn neurons_without_a_direction_or_never_on_only_shift_the_energy() {
    let directions = Matrix::from_rows(4, [[0.0; 4], [1.0, 0.0, 0.0, 0.0]]);
    let network = Network::new(vec![6.0, -50.0], directions)
        .unwrap()
        .with_biases(&[1.0, -2.0])
        .unwrap();
    assert!((Density::new(network, 0).unwrap().log_partition().value + 3.0).abs() < 1e-9);
}

#[test]
fn what_cannot_be_scored_or_sampled_is_refused() {
    let network = |dimension, weight| {
        Pair {
            dimension,
            weights: [weight, 0.0],
            degrees: 0.0,
        }
        .network(false)
    };
    let mismatch = own_data::score(&network(4, 1.0), &Points::fibonacci(1), 0);
    assert_eq!(
        mismatch,
        Err(OwnDataError::DimensionMismatch {
            points: 3,
            model: 4
        })
    );
    let refusal = |network, count| own_data::sample(&network, count, 0).unwrap_err();
    assert!(matches!(
        refusal(network(3, 1e300), 1),
        OwnDataError::EnergyTooLarge(_)
    ));
    for (dimension, count, cause) in [
        (1025, 1, "`dimension` has the value 1025"),
        (3, usize::MAX, "`count`"),
    ] {
        let message = refusal(network(dimension, 1.0), count).to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(own_data::sample(&network(3, 1.0), 0, 0).unwrap().is_empty());
}
