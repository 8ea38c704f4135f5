//! `fit` and `test` on points that are rounded, heaped or repeated.

use shallow_ebm::files::Coordinates;
use shallow_ebm::own_data::{
    self, Density, FitSettings, OwnDataError, TestSettings, combined_test,
};
use shallow_ebm::sec3_setting::RejectionSampler;
use shallow_ebm::{Matrix, Model, Network, Points, Stream};

use super::laws::{circle, peaks};
use super::truths::mean_and_error;
use super::written::WAYS;

/// The von Mises–Fisher law about the first axis.
fn law(dimension: usize, concentration: f64) -> Network {
    let mut directions = Matrix::zeros(2, dimension);
    (directions.row_mut(0)[0], directions.row_mut(1)[0]) = (1.0, -1.0);
    Network::new(vec![-2.0 * concentration, 2.0 * concentration], directions).unwrap()
}

fn draw(law: &Network, n: usize, seed: u64) -> Points {
    let sampler = RejectionSampler::new(law).unwrap();
    sampler.sample(n, &mut Stream::new(seed)).unwrap()
}

/// The plain network, and the kernel estimate.
fn fits(points: &Points) -> [Density<Model>; 2] {
    let network = own_data::fit(points, &FitSettings::default(), |_| ())
        .unwrap()
        .network;
    let kernels = own_data::kernel_estimate(points, 0).unwrap();
    [network.into(), kernels.into()].map(|model| Density::of(model, 0).unwrap())
}

fn nll(density: &Density<Model>, points: &Points) -> f64 {
    -mean_and_error(&density.log_densities(points).unwrap()).0
}

fn jittered(points: &Points, deviation: f64) -> Points {
    let (mut rows, mut stream) = (points.clone().into_matrix(), Stream::new(9));
    rows.values_mut()
        .iter_mut()
        .for_each(|x| *x += deviation * stream.normal());
    Points::normalized(rows).unwrap()
}

#[test]
fn copies_of_a_few_places_stay_at_those_places() {
    let cities = [
        [51.5074, -0.1278],
        [40.7128, -74.006],
        [35.6762, 139.6503],
        [-33.8688, 151.2093],
        [-23.5505, -46.6333],
    ];
    let cities = Coordinates::LatLon
        .to_points(Matrix::from_rows(2, cities))
        .unwrap();
    let scattered = Points::uniform(3, 6, &mut Stream::new(1));
    for (places, counts) in [
        (&cities, &[393, 30, 25, 27, 25][..]),
        (&cities, &[480, 40, 8, 8, 8][..]),
        (&scattered, &[50, 30, 20]),
    ] {
        let rows = counts
            .iter()
            .enumerate()
            .flat_map(|(place, &count)| vec![place; count]);
        let points = places.select(rows);
        for density in fits(&points) {
            let draws = density.sample(2000, 1).unwrap();
            for (place, &count) in places.rows().zip(counts) {
                // Within about 600 m on the Earth.
                let near = |x: &&[f64]| x.iter().zip(place).all(|(x, y)| (x - y).abs() < 1e-4);
                let share = draws.rows().filter(near).count() as f64 / 2000.0;
                let expected = count as f64 / points.len() as f64;
                assert!(
                    (0.4..1.6).contains(&(share / expected)),
                    "{share}, not {expected}"
                );
            }
        }
    }
}

#[test]
fn rounding_heaps_and_copies_leave_one_peak() {
    let truth = law(2, 2.0);
    let (exact, unseen) = (draw(&truth, 600, 1), draw(&truth, 5000, 2));
    let best = nll(&Density::of(truth.into(), 0).unwrap(), &unseen);
    let ways = [1, 4, 5].map(|k| (WAYS[k].0, WAYS[k].apply(&exact)));
    // Steps of 7°, which do not divide a turn.
    let step = 0.122_173;
    let unknown = exact
        .rows()
        .map(|x| (x[1].atan2(x[0]) / step).round() * step);
    let others = [
        ("an unknown grid", Points::on_circle(unknown)),
        ("every row twice", exact.select((0..600).chain(0..600))),
    ];
    for (name, points) in ways.into_iter().chain(others) {
        let [network, kernels] = fits(&points);
        assert_eq!(
            peaks(&network.log_densities(&circle()).unwrap()),
            1,
            "{name}"
        );
        let losses = [network, kernels].map(|density| nll(&density, &unseen) - best);
        assert!(losses.iter().all(|&loss| loss < 0.04), "{name}: {losses:?}");
    }
}

#[test]
fn no_way_of_rounding_rejects_a_true_model_or_hides_a_wrong_one() {
    let mut p_values = Vec::new();
    for (seed, way) in (0..).zip(&WAYS) {
        let model = law(way.dimension(), 6.0);
        let density = Density::new(model.clone(), 0).unwrap();
        let [own, wider] =
            [6.0, 4.0].map(|k| way.apply(&draw(&law(way.dimension(), k), 600, seed)));
        let mut narrow = TestSettings::default();
        (narrow.seed, narrow.bandwidth) = (seed, 0.01);
        let combined = |points| combined_test(&density, points, seed).unwrap().p_value;
        let alone = own_data::test(&model, &own, &narrow).unwrap().p_value;
        p_values.extend([combined(&own), alone].map(|p| (p, way.0)));
        assert!(combined(&wider) < 0.01, "{}", way.0);
    }
    // Chance rejects more than 7 of 28 at 5% less than once in 10,000. Ties give the least p-value.
    p_values.retain(|&(p, _)| p <= 0.05);
    assert!(
        p_values.len() <= 7 && p_values.iter().all(|&(p, _)| p > 0.001),
        "{p_values:?}"
    );
}

#[test]
fn copies_and_near_copies_get_no_p_value() {
    for dimension in [2, 3, 8] {
        let model = law(dimension, 2.0);
        let (exact, density) = (draw(&model, 300, 1), Density::new(model, 0).unwrap());
        assert!(combined_test(&density, &exact, 0).is_ok());
        // The number of distinct draws among 300 rows, and how far a copy strays.
        for (distinct, stray) in [
            (280, 0.0),
            (150, 0.0),
            (3, 0.0),
            (100, 1e-6),
            (150, 1e-4),
            (10, 1e-6),
        ] {
            let points = jittered(&exact.select((0..300).map(|k| k % distinct)), stray);
            let outcome = combined_test(&density, &points, 0);
            assert!(
                matches!(outcome, Err(OwnDataError::Clumped { among: 300, .. })),
                "D = {dimension}, {distinct} draws, {stray}: {outcome:?}"
            );
        }
    }
}

#[test]
fn points_that_are_merely_too_tight_are_rejected_and_not_taken_for_copies() {
    let density = Density::new(law(3, 0.0), 0).unwrap();
    let centres = Points::fibonacci(3);
    let clusters =
        |count: usize, width| jittered(&centres.select((0..300).map(|k| k % count)), width);
    let equator = draw(&law(2, 0.0), 300, 1);
    let equator = Points::new(Matrix::from_rows(
        3,
        equator.rows().map(|x| [x[0], x[1], 0.0]),
    ));
    for points in [
        clusters(1, 1e-6),
        clusters(3, 1e-3),
        WAYS[8].apply(&clusters(1, 0.1)),
        equator.unwrap(),
    ] {
        assert!(combined_test(&density, &points, 0).unwrap().p_value < 0.01);
    }
}
