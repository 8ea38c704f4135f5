//! The penalised estimators, on the weights of Figure 3's teacher at n = 30,000.

use std::cell::LazyCell;
use std::time::Instant;

use criterion::{Criterion, SamplingMode};
use serde_json::json;
use shallow_ebm::sec3_setting::Quadrature;
use shallow_ebm::sec5_algorithms::penalised::{
    F1Likelihood, InfiniteF2, Penalised, Solution, node_count, nodes_for,
};
use shallow_ebm::{Points, Stream};

use crate::workload::sample;

/// About what validation chooses in each space.
const F1_LAMBDA: f64 = 9e-4;
const F2_LAMBDA: f64 = 2.5e-5;

struct Problem {
    data: Points,
    nodes: Quadrature,
}

impl Problem {
    fn new() -> Self {
        let data = sample(30_000, 15);
        let nodes = nodes_for(&data, node_count(data.len()), &Stream::new(4));
        Self { data, nodes }
    }

    /// From f = 0, with the packing and every search.
    fn f1(&self) -> Solution {
        F1Likelihood::new(&self.data, &self.nodes, false, Stream::new(5)).solve(F1_LAMBDA)
    }
}

pub fn solves(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("solver");
    group.sampling_mode(SamplingMode::Flat);
    let problem = LazyCell::new(Problem::new);
    group.bench_function("f1", |bencher| {
        let problem = &*problem;
        bencher.iter(|| problem.f1());
    });
    group.bench_function("f2", |bencher| {
        let Problem { data, nodes } = &*problem;
        bencher.iter(|| InfiniteF2::likelihood(data, nodes, false).solve(F2_LAMBDA));
    });
}

/// For `benches/baseline/solver.py`: prints the F1 problem and its solution as a line of JSON, and
/// then the seconds of one more solve for each line that it reads.
pub fn serve() {
    let problem = Problem::new();
    let solution = problem.f1();
    assert!(solution.converged);
    let Some(network) = solution.model.as_network() else {
        unreachable!("F1 is solved by a network");
    };
    let case = json!({
        "data": problem.data.rows().collect::<Vec<_>>(),
        "nodes": problem.nodes.nodes().rows().collect::<Vec<_>>(),
        "log_weights": problem.nodes.log_weights(),
        "lambda": F1_LAMBDA,
        "weights": network.weights(),
        "directions": network.directions().collect::<Vec<_>>(),
        "objective": solution.loss + 2.0 * F1_LAMBDA * solution.norm,
    });
    println!("{case}");
    for _ in std::io::stdin().lines().map_while(Result::ok) {
        let start = Instant::now();
        std::hint::black_box(problem.f1());
        println!("{}", start.elapsed().as_secs_f64());
    }
}
