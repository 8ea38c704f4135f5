//! The crate's side of `benches/baseline/compare.py`.
//!
//! It prints one line of JSON: for each estimator the settings, the data, and the input and the
//! result of one step. Then it answers each line `ESTIMATOR STEPS` with the seconds that they took.

use serde_json::{Value, json};
use shallow_ebm::sec3_setting::{Chain, Quadrature};
use shallow_ebm::sec5_algorithms::algorithm1::UpdateRule;
use shallow_ebm::sec5_algorithms::{Gradient, Space};
use shallow_ebm::sec6_experiments::Estimator;
use shallow_ebm::{Matrix, Network, Points, Precision, Stream};

use crate::workload::{CHAIN_SAMPLES, ESTIMATORS, Training, loss_stream, teacher};

/// The number of the step that is compared. Past 0, the decay of the step size counts.
const STEP: usize = 100;
/// As in `F1SdLoss`. Were it to differ, so would the gradients.
const CRITIC_NEURONS: usize = 24;

pub fn serve() {
    let trainings = ESTIMATORS.map(|estimator| Training::new(estimator, Space::F1));
    println!("{}", Value::from_iter(trainings.iter().map(describe)));
    for request in std::io::stdin().lines().map_while(Result::ok) {
        let (name, steps) = request.split_once(' ').expect("ESTIMATOR STEPS");
        let training = trainings.iter().find(|t| t.estimator.to_string() == name);
        let steps = steps.parse().expect("a number of steps");
        let time = training.expect("an estimator").time(steps);
        println!("{}", time.as_secs_f64());
    }
}

fn describe(training: &Training) -> Value {
    // With one batch for all the data, both sides see the same points.
    let one_batch = Training {
        data: training.data.select(0..training.batch),
        ..*training
    };
    let start = far_from_uniform(training);
    let gradient = one_batch.loss().gradient(&start, Space::F1);
    let (mut moved, mut rule) = (start.clone(), training.rule);
    rule.update(&mut moved, &gradient, STEP);
    let slopes = gradient.neurons.as_ref().expect("directions move in F1");
    json!({
        "estimator": training.estimator,
        "data": rows(&training.data),
        "batch": training.batch,
        "rule": {
            "step_size": rule.step_size,
            "decay": rule.decay,
            "direction_factor": rule.direction_factor,
            "penalty": rule.lambda,
        },
        "initial": network(&training.start()),
        "step": STEP,
        "before": network(&start),
        "gradient": parameters(&gradient.weights, slopes),
        "after": network(&moved),
        "draws": draws(training.estimator, &start),
    })
}

/// A network with the teacher inside. A fresh one is so flat that its score would hardly count.
fn far_from_uniform(training: &Training) -> Network {
    let mut network = training.start();
    let teacher = teacher(network.dimension());
    let scale = (network.neuron_count() as f64 / teacher.neuron_count() as f64 / 2.0).sqrt();
    let (weights, neurons) = network.parameters_mut();
    let planted = (weights.iter_mut().zip(teacher.weights()))
        .chain(neurons.iter_mut().zip(teacher.neurons().values()));
    planted.for_each(|(parameter, value)| *parameter = scale * value);
    network
}

/// The random part of the loss's first step, drawn again from the same stream.
fn draws(estimator: Estimator, network: &Network) -> Value {
    let (dimension, stream) = (network.dimension(), loss_stream());
    match estimator {
        Estimator::Mle => {
            let visits = Chain::new(dimension, stream.child("chain"))
                .advance(&network.evaluated_in(Precision::Single), CHAIN_SAMPLES);
            json!({
                "samples": CHAIN_SAMPLES,
                "points": rows(&visits.points),
                "shares": visits.shares,
                "model_mean": model_mean(network),
            })
        }
        Estimator::Ksd => json!({}),
        _ => {
            let count = dimension * CRITIC_NEURONS;
            let critic = Points::uniform(count, dimension, &mut stream.child("critic"));
            json!({ "critic": rows(&critic) })
        }
    }
}

/// 𝔼 σ(θⱼ·x) under the model, by quadrature: what the baseline's own chain must average to.
fn model_mean(network: &Network) -> Vec<f64> {
    let rule = Quadrature::uniform(200_000, network.dimension(), &mut Stream::new(2));
    let shares = rule.gibbs(network).probabilities();
    Gradient::of_energies(network, rule.nodes(), &shares, Space::F2, Precision::Single).weights
}

fn network(network: &Network) -> Value {
    parameters(network.weights(), network.neurons())
}

fn parameters(weights: &[f64], directions: &Matrix) -> Value {
    json!({ "weights": weights, "directions": rows(directions) })
}

fn rows(matrix: &Matrix) -> Vec<&[f64]> {
    matrix.rows().collect()
}
