//! What an experiment spends its time on: steps, test metrics and samples, at the sizes of §6.

use std::cell::LazyCell;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};
use shallow_ebm::sec3_setting::{
    Chain, GibbsMeasure, KsdEstimator, Quadrature, Rbf, RejectionSampler, Search, f1_sd,
};
use shallow_ebm::sec5_algorithms::Space;
use shallow_ebm::{Points, Precision, Stream};

use crate::sampler::cold_network;
use crate::workload::{CHAIN_SAMPLES, ESTIMATORS, NEURONS, Training, sample, student, teacher};

/// A group whose samples are equally long, which suits operations of milliseconds.
fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group
}

fn step(group: &mut BenchmarkGroup<WallTime>, name: String, training: impl FnOnce() -> Training) {
    // A benchmark that is filtered out draws no data.
    let training = LazyCell::new(training);
    group.bench_function(name, |bencher| {
        LazyCell::force(&training);
        bencher.iter_custom(|steps| training.time(steps as usize));
    });
}

pub fn steps(criterion: &mut Criterion) {
    let mut group = group(criterion, "step");
    for estimator in ESTIMATORS {
        for space in [Space::F1, Space::F2] {
            let name = format!("{estimator}/{space}");
            step(&mut group, name, || Training::new(estimator, space));
        }
    }
}

/// An F1 step, then one with ten times the points in its batch, then ten times the neurons.
pub fn scaling(criterion: &mut Criterion) {
    let mut group = group(criterion, "scaling");
    for estimator in ESTIMATORS {
        for (name, points, neurons) in [("base", 1, 1), ("points", 10, 1), ("neurons", 1, 10)] {
            step(&mut group, format!("{estimator}/{name}"), || {
                let mut training = Training::new(estimator, Space::F1);
                training.data = sample(30_000, training.data.dimension());
                training.batch *= points;
                training.neurons *= neurons;
                training
            });
        }
    }
}

pub fn metrics(criterion: &mut Criterion) {
    let mut group = group(criterion, "metric");
    let mut stream = Stream::new(2);

    let model = student(Space::F1, NEURONS, 15);
    let nodes = Quadrature::uniform(100_000, 15, &mut stream);
    let target = nodes.gibbs(&teacher(15));
    group.bench_function("kl", |bencher| {
        bencher.iter(|| target.kl(&nodes.gibbs(&model)));
    });

    let test = sample(5000, 15);
    group.bench_function("ksd", |bencher| {
        bencher.iter(|| Rbf::default().ksd(&test, &model, KsdEstimator::Unbiased));
    });

    let (test, model) = (sample(2000, 10), student(Space::F1, NEURONS, 10));
    group.bench_function("f1sd", |bencher| {
        bencher.iter(|| f1_sd(&test, &model, Search::default(), &mut stream));
    });
}

/// Throughput is in samples.
pub fn sampling(criterion: &mut Criterion) {
    const COUNT: usize = 10_000;
    let mut group = group(criterion, "sampling");
    let mut stream = Stream::new(3);

    group.throughput(Throughput::Elements(COUNT as u64));
    group.bench_function("uniform", |bencher| {
        bencher.iter(|| Points::uniform(COUNT, 15, &mut stream));
    });

    let teacher = teacher(15);
    let sampler = RejectionSampler::new(&teacher).expect("the teacher is mild");
    group.bench_function("rejection", |bencher| {
        bencher.iter(|| sampler.sample(COUNT, &mut stream));
    });

    // The same teacher, colder. The engine's draws are independent, so each counts as one.
    let cold = cold_network();
    let engine = || GibbsMeasure::new(&cold, Stream::new(4));
    group.bench_function("tempered, with its search", |bencher| {
        bencher.iter(|| engine().sample(COUNT, &mut stream));
    });
    let measure = engine();
    group.bench_function("tempered", |bencher| {
        bencher.iter(|| measure.sample(COUNT, &mut stream));
    });
    // The baseline: the paper's chain, of whose samples only the distinct ones count.
    let mut chain = Chain::new(15, stream.child("cold"));
    let distinct = (0..100).map(|_| chain.advance(&cold, 10 * COUNT).points.len() - 1);
    group.throughput(Throughput::Elements(
        distinct.sum::<usize>().div_ceil(100) as u64
    ));
    group.bench_function("metropolis, as cold", |bencher| {
        bencher.iter(|| chain.advance(&cold, 10 * COUNT));
    });

    let model = student(Space::F1, NEURONS, 15);
    let energy = model.evaluated_in(Precision::Single);
    let mut chain = Chain::new(15, stream);
    group.throughput(Throughput::Elements(CHAIN_SAMPLES as u64));
    group.bench_function("metropolis", |bencher| {
        bencher.iter(|| chain.advance(&energy, CHAIN_SAMPLES));
    });
}
