//! Why F1's KL exceeds D/(2n), the cost of one neuron's parameters.
//!
//! The penalty must be large enough to keep out neurons that fit noise, and so it also shrinks the
//! true one. Two measurements isolate that. *Shrinkage alone* is the KL of the solution at the same λ
//! when the target itself stands for the sample. The *refit* multiplies the estimate by the one
//! factor that makes the training data likeliest. `docs/studies.md` has the results.
//!
//!     cargo run --example shrinkage

use rayon::prelude::*;
use shallow_ebm::sec3_setting::{Quadrature, RejectionSampler, SettingError};
use shallow_ebm::sec4_guarantees::predictions::f1_kl;
use shallow_ebm::sec5_algorithms::penalised::{
    F1Likelihood, Penalised, follow_path, node_count, nodes_for,
};
use shallow_ebm::{Matrix, Network, Points, Stream};

const DIMENSION: usize = 15;
const SAMPLES: usize = 30_000;
const REPETITIONS: usize = 5;
/// Validation samples, their nodes, and test nodes.
const HELD_OUT: usize = 100_000;

/// The KL of the estimate, of shrinkage alone and of the refit, and the refit's factor.
fn measure(weight: f64, stream: &Stream) -> Result<[f64; 4], SettingError> {
    let axis = Matrix::new(
        DIMENSION,
        (0..DIMENSION).map(|i| f64::from(i == 0)).collect(),
    );
    let teacher = Network::new(vec![weight], axis)?;
    let sampler = RejectionSampler::new(&teacher)?;
    let data = sampler.sample(SAMPLES, &mut stream.child("data"))?;
    let validation = sampler.sample(HELD_OUT, &mut stream.child("validation"))?;
    let nodes = nodes_for(&data, node_count(SAMPLES), &stream.child("nodes"));
    let other_nodes = nodes_for(&data, HELD_OUT, &stream.child("other nodes"));
    let test = Quadrature::uniform(HELD_OUT, DIMENSION, &mut stream.child("test"));

    let mut problem = F1Likelihood::new(&data, &nodes, false, stream.child("search"));
    let path = follow_path(&mut problem, &[], &|model| {
        other_nodes.cross_entropy(&validation, model)
    });
    let chosen = &path.choice().solution;

    let shrunk = F1Likelihood::new(
        &Points::new(nodes.nodes().clone())?,
        &nodes,
        false,
        stream.child("population"),
    )
    .with_probabilities(nodes.gibbs(&teacher).probabilities())
    .solve(chosen.lambda);

    let scaled = |factor: f64| {
        let mut network = chosen
            .model
            .as_network()
            .expect("F1 gives networks")
            .clone();
        (network.parameters_mut().0.iter_mut()).for_each(|w| *w *= factor);
        network
    };
    // The loss is convex in the factor and nearly a parabola, so a few of Newton's steps settle it.
    let (mut factor, step) = (1.0, 1e-3);
    for _ in 0..4 {
        let [left, middle, right] =
            [-step, 0.0, step].map(|change| nodes.cross_entropy(&data, &scaled(factor + change)));
        factor -= step * (right - left) / (2.0 * (left - 2.0 * middle + right));
    }
    Ok([
        test.kl(&teacher, &chosen.model),
        test.kl(&teacher, &shrunk.model),
        test.kl(&teacher, &scaled(factor)),
        factor,
    ])
}

fn main() -> Result<(), SettingError> {
    println!("D/(2n) = {:.5}", f1_kl(1, DIMENSION, SAMPLES));
    for weight in [2_usize, 10] {
        let stream = Stream::new(0).child("shrinkage").child(weight);
        let runs = (0..REPETITIONS).into_par_iter();
        let runs = runs.map(|repetition| measure(weight as f64, &stream.child(repetition)));
        let runs: Vec<[f64; 4]> = runs.collect::<Result<_, _>>()?;
        println!("weight {weight}, mean ± standard deviation");
        for (column, name) in ["KL", "shrinkage alone", "KL of the refit", "its factor"]
            .iter()
            .enumerate()
        {
            let values = || runs.iter().map(|run| run[column]);
            let mean = values().sum::<f64>() / REPETITIONS as f64;
            let squares: f64 = values().map(|value| (value - mean).powi(2)).sum();
            let sd = (squares / (REPETITIONS - 1) as f64).sqrt();
            println!("  {name:<16} {mean:.5} ± {sd:.5}");
        }
    }
    Ok(())
}
