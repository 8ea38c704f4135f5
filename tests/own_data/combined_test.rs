//! The combined test. `examples/test_power.rs` measures the same things at length.

use shallow_ebm::own_data::testing::Statistic;
use shallow_ebm::own_data::{CombinedTest, Density, OwnDataError, combined_test};
use shallow_ebm::sec3_setting::RejectionSampler;
use shallow_ebm::{Matrix, Network, Points, Stream, files};

use super::spots::Spot;

fn spot(degrees: f64, mirrored: bool) -> Density {
    Density::new(Spot(degrees).network(mirrored), 0).unwrap()
}

/// How many of `runs` samples are rejected at 5%.
fn rejections<M>(
    test: &CombinedTest<M>,
    runs: usize,
    mut draw: impl FnMut(&mut Stream) -> Points,
) -> usize {
    let mut stream = Stream::new(1);
    let p_values = (0..runs).map(|_| test.run(&draw(&mut stream)).unwrap().p_value);
    p_values.filter(|&p| p <= 0.05).count()
}

/// 400 runs that share the model's draws reject 20 ± 5.5. This allows 3.5 times the ±.
#[track_caller]
fn assert_level<M>(density: &Density<M>, n: usize, draw: impl Fn(&mut Stream) -> Points) {
    let rejected = rejections(&CombinedTest::new(density, n, 0).unwrap(), 400, draw);
    assert!((1..=39).contains(&rejected), "{rejected} of 400");
}

#[test]
fn the_level_holds_on_a_narrow_spot_and_a_steep_wall() {
    assert_level(&spot(0.03, false), 40, |stream| Spot(0.03).draw(40, stream));

    let wall = Network::new(vec![300.0], Matrix::from_rows(2, [[1.0, 0.0]])).unwrap();
    let sampler = RejectionSampler::new(&wall).unwrap();
    let density = Density::new(wall.clone(), 0).unwrap();
    for n in [5, 60] {
        assert_level(&density, n, |stream| sampler.sample(n, stream).unwrap());
    }
}

#[test]
fn a_kernel_model_keeps_its_level_and_rejects_uniform_points() {
    let model = files::read_any_model("tests/fixtures/model_v2_tilted_kernels.json").unwrap();
    let density = Density::of(model, 0).unwrap();
    assert_level(&density, 20, |stream| {
        density.sample(20, stream.below(1 << 31) as u64).unwrap()
    });
    let uniform = Points::uniform(20, 3, &mut Stream::new(1));
    assert!(combined_test(&density, &uniform, 0).unwrap().p_value < 0.01);
}

#[test]
fn points_too_spread_too_tight_or_shifted_are_rejected_at_any_scale() {
    for degrees in [10.0, 0.03] {
        let density = spot(degrees, false);
        let test = CombinedTest::new(&density, 200, 0).unwrap();
        for factor in [2.0, 0.5] {
            let draw = |stream: &mut Stream| Spot(factor * degrees).draw(200, stream);
            assert_eq!(rejections(&test, 10, draw), 10, "{factor} × {degrees}°");
        }
        let shifted = |stream: &mut Stream| Spot(degrees).shifted(0.5, 200, stream);
        assert_eq!(rejections(&test, 10, shifted), 10, "{degrees}°");
    }
}

#[test]
fn each_statistic_finds_a_fault_that_the_others_miss() {
    let (narrow, mut stream) = (Spot(0.03), Stream::new(1));
    let witnesses = |mirrored, points: Points| {
        let outcome = combined_test(&spot(0.03, mirrored), &points, 0).unwrap();
        assert!(outcome.p_value < 0.01, "{outcome:?}");
        let sure = outcome
            .components
            .into_iter()
            .filter(|c| c.p_value <= 0.002);
        sure.map(|component| component.statistic)
            .collect::<Vec<_>>()
    };
    let stretched = witnesses(false, narrow.stretched(3.0, 200, &mut stream));
    assert!(!stretched.is_empty());
    assert!(stretched.iter().all(|s| matches!(s, Statistic::Ksd { .. })));

    let lopsided = witnesses(true, narrow.split(0.8, 200, &mut stream));
    assert_eq!(lopsided, [Statistic::MeanPosition]);

    // One stray point, at the antipode, where the score is zero.
    let mut values = narrow.draw(200, &mut stream).into_matrix().into_values();
    values[..3].copy_from_slice(&[-1.0, 0.0, 0.0]);
    let stray = Points::new(Matrix::new(3, values)).unwrap();
    let outcome = combined_test(&spot(0.03, false), &stray, 0).unwrap();
    assert!(outcome.p_value < 0.05, "{outcome:?}");
    let energy = outcome.components[0];
    assert_eq!(energy.statistic, Statistic::MeanEnergy);
    // The entropy of a narrow spot is that of a normal law in the plane: 1 + log 2πσ².
    let entropy = 1.0 + (std::f64::consts::TAU * 0.03f64.to_radians().powi(2)).ln();
    assert!((energy.expected - entropy).abs() < 0.03 && energy.value > 1000.0);
}

#[test]
fn rounding_alone_rejects_no_model() {
    use files::Coordinates::{Angle, LatLon};
    for (coordinates, step) in [(Angle, 1.0), (Angle, 22.5), (LatLon, 10.0)] {
        let dimension = coordinates.dimension().unwrap();
        let axis = Matrix::from_rows(dimension, [&[1.0, 0.0, 0.0][..dimension]]);
        let cap = |weight| Network::new(vec![weight], axis.clone()).unwrap();
        let rounded = |weight, seed| {
            let (model, mut stream) = (cap(weight), Stream::new(seed));
            let sampler = RejectionSampler::new(&model).unwrap();
            let exact = sampler.sample(400, &mut stream).unwrap();
            let degrees = coordinates.of(&exact).unwrap().into_values();
            let degrees = degrees.iter().map(|x| (x / step).round() * step);
            (coordinates.to_points(Matrix::new(dimension - 1, degrees.collect()))).unwrap()
        };
        let density = Density::new(cap(-6.0), 0).unwrap();
        let test = |weight, seed| combined_test(&density, &rounded(weight, seed), seed).unwrap();
        // At 5%, chance rejects more than 4 of 10 less than once in 10,000.
        let rejected = (0..10).filter(|&seed| test(-6.0, seed).p_value <= 0.05);
        assert!(rejected.count() <= 4, "{step}°");
        let wider = test(-3.0, 0);
        assert!(wider.p_value < 0.01, "{step}°");
        assert_eq!(wider.rounded_to, vec![step; dimension - 1]);

        // The control: against draws that are not rounded, the ties are refused.
        let unaware = CombinedTest::new(&density, 400, 0).unwrap();
        let outcome = unaware.run(&rounded(-6.0, 0));
        assert!(
            matches!(outcome, Err(OwnDataError::Clumped { .. })),
            "{step}°"
        );
    }
}

#[test]
fn rows_entered_twice_are_refused_on_a_fine_grid_too() {
    let density = spot(10.0, false);
    let draws = density.sample(100, 1).unwrap();
    let coordinates = files::Coordinates::LatLon;
    let degrees = coordinates.of(&draws).unwrap().into_values();
    let degrees = degrees.iter().map(|x| (x * 1e4).round() / 1e4);
    let points = (coordinates.to_points(Matrix::new(2, degrees.collect()))).unwrap();
    let twice = points.select((0..100).map(|k| k % 80));
    let refusal = combined_test(&density, &twice, 0).unwrap_err();
    assert_eq!(
        refusal,
        OwnDataError::Clumped {
            clumped: 40,
            among: 100
        }
    );
    assert!(combined_test(&density, &points, 0).is_ok());
}

#[test]
fn what_cannot_be_tested_is_refused() {
    let density = spot(10.0, false);
    let refusal = |points| combined_test(&density, &points, 0).unwrap_err();
    assert!(matches!(
        refusal(Points::fibonacci(4)),
        OwnDataError::TooFewPoints { found: 4, .. }
    ));
    assert!(matches!(
        refusal(Points::on_circle([0.0; 9])),
        OwnDataError::DimensionMismatch { points: 2, .. }
    ));
    let other_size = CombinedTest::new(&density, 5, 0)
        .unwrap()
        .run(&Points::fibonacci(6));
    assert!(other_size.is_err());
}
