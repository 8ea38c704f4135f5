//! How fast the crate is, on one thread. `docs/performance.md` holds the current figures.
//!
//! ```text
//! cargo bench --profile dev --bench speed              # everything, in about a minute
//! cargo bench --profile dev --bench speed -- kernel    # the benchmarks whose names match
//! cargo bench --profile dev --bench speed -- --memory  # peak memory (Linux only)
//! ```
//!
//! `--profile dev` measures the very build that `cargo run` makes, which is optimised.

mod kernel;
mod memory;
mod operations;
mod reference;
mod sampler;
mod solver;
mod workload;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build_global()
        .expect("no thread has started yet");
    match arguments[..] {
        ["--memory", ..] => memory::print_table(),
        ["--memory-of", case, ..] => memory::print_row(case),
        ["--reference", ..] => reference::serve(),
        ["--sampler", ..] => sampler::serve(),
        ["--solver", ..] => solver::serve(),
        _ => measure_times(),
    }
}

fn measure_times() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(800))
        .sample_size(10)
        .nresamples(2000)
        .configure_from_args();
    kernel::peak(&mut criterion);
    kernel::uses(&mut criterion);
    operations::steps(&mut criterion);
    operations::metrics(&mut criterion);
    operations::sampling(&mut criterion);
    operations::scaling(&mut criterion);
    solver::solves(&mut criterion);
    criterion.final_summary();
}
