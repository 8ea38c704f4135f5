//! Models that are no plain network: their log Z, their draws and their gradients.

use serde_json::{Value, json};
use shallow_ebm::files::read_any_model;
use shallow_ebm::own_data::Density;
use shallow_ebm::{Energy, Matrix, Model, Points, Stream};

use super::truths::{inner, integral_on_globe};
use super::{STANDARD_ERRORS, assert_mean};

fn read(file: &Value) -> Model {
    let path = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&path, file.to_string()).unwrap();
    read_any_model(&path).unwrap()
}

fn tilted_kernels() -> Value {
    serde_json::from_str(include_str!("../fixtures/model_v2_tilted_kernels.json")).unwrap()
}

fn examples() -> Vec<Model> {
    let mut untilted = tilted_kernels();
    untilted["tilt"] = Value::Null;
    let harmonics = serde_json::from_str(include_str!("../fixtures/model_v2_harmonics.json"));
    [tilted_kernels(), untilted, harmonics.unwrap()]
        .iter()
        .map(read)
        .collect()
}

#[test]
fn densities_integrate_to_one_and_draws_follow_them() {
    let grid = Points::fibonacci(100_000);
    for model in examples() {
        let density = Density::of(model, 1).unwrap();
        let (log_z, on_grid) = (
            density.log_partition(),
            density.log_densities(&grid).unwrap(),
        );
        let integral = integral_on_globe(&on_grid);
        assert!(
            log_z.trusted && (integral - 1.0).abs() < 1e-4 + STANDARD_ERRORS * log_z.error,
            "{integral}, {log_z:?}"
        );
        let draws = density.sample(20_000, 2).unwrap();
        for (axis, power) in [(0, 1), (1, 1), (2, 1), (0, 50)] {
            let moment = |x: &[f64]| x[axis].powi(power);
            let weighted = grid.rows().zip(&on_grid).map(|(x, p)| moment(x) * p.exp());
            let expected = weighted.sum::<f64>() / on_grid.iter().map(|p| p.exp()).sum::<f64>();
            assert_mean(draws.rows().map(moment), expected, 1e-4, "a moment");
        }
    }
}

#[test]
fn scores_are_the_slopes_of_the_log_density() {
    const STEP: f64 = 1e-5;
    let points = Points::uniform(200, 3, &mut Stream::new(1));
    let mut tangents = Points::uniform(200, 3, &mut Stream::new(2)).into_matrix();
    points.project_on_tangents(&mut tangents);
    let moved = |step: f64| {
        let values = points.values().iter().zip(tangents.values());
        let rows = Matrix::new(3, values.map(|(x, v)| x + step * v).collect());
        Points::normalized(rows).unwrap()
    };
    for model in examples() {
        let (behind, ahead) = (model.energies(&moved(-STEP)), model.energies(&moved(STEP)));
        for (index, score) in model.scores(&points).rows().enumerate() {
            let slope = (behind[index] - ahead[index]) / (2.0 * STEP);
            let found = inner(score, tangents.row(index));
            assert!((found - slope).abs() < 1e-3, "{found} ≠ {slope}");
        }
    }
}

#[test]
fn truncated_sums_match_the_sum_over_every_kernel() {
    const COUNT: usize = 1500;
    let mut stream = Stream::new(1);
    let centres = Points::uniform(COUNT, 3, &mut stream);
    // Wide and narrow kernels side by side, which is the hard case for pruning.
    let layers = [2.0, 4.0].map(|least: f64| {
        let concentration = |_| 10f64.powf(least + 3.0 * stream.uniform());
        (0..COUNT).map(concentration).collect::<Vec<_>>()
    });
    let model = read(&json!({
        "version": 2, "kind": "tilted-kernels", "dimension": 3, "uniform": 0,
        "centres": centres.rows().collect::<Vec<_>>(),
        "layers": layers.each_ref().map(|kappas| json!({"weight": 0.5, "concentrations": kappas})),
    }));
    for points in [centres.select(0..100), Points::fibonacci(100)] {
        for (x, energy) in points.rows().zip(model.energies(&points)) {
            let kernels = layers.iter().flat_map(|layer| centres.rows().zip(layer));
            let terms = kernels.map(|(c, kappa)| kappa * (kappa * (inner(x, c) - 1.0)).exp());
            let expected = -(terms.sum::<f64>() / COUNT as f64).ln();
            assert!((energy - expected).abs() < 1e-6, "{energy} ≠ {expected}");
        }
    }
}

#[test]
fn a_tilt_whose_mass_the_base_never_reaches_is_tempered() {
    // A well 30 nats deep and 0.001 radians wide, far from both centres.
    let mut file = tilted_kernels();
    file["tilt"]["weights"] = json!([-6e7]);
    file["tilt"]["directions"] = json!([[0, 0, -1]]);
    file["tilt"]["biases"] = json!([5e-7 - 1.0]);
    let density = Density::of(read(&file), 0).unwrap();
    // The base is flat there, and under τ, 𝔼 exp(κ(t − 1)) is 1/(2κ).
    let pole = Points::new(Matrix::from_rows(3, [[0.0, 0.0, -1.0]])).unwrap();
    let in_well = (-density.model().energies(&pole)[0]).exp() / 1.2e8;
    let found = density.log_partition();
    assert!(
        found.trusted && (found.value - in_well.ln_1p()).abs() < 0.01,
        "{found:?}"
    );
    assert!(
        density
            .sample(100, 0)
            .unwrap()
            .rows()
            .all(|x| x[2] < -0.999)
    );
}
