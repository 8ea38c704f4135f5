//! Peak resident memory. Linux keeps one peak for a process, so each case runs in its own.

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use shallow_ebm::sec3_setting::{KsdEstimator, Rbf};
use shallow_ebm::sec5_algorithms::Space;
use shallow_ebm::sec6_experiments::Estimator;

use crate::workload::{NEURONS, Training, sample, student};

/// What is computed, on how many points, with how many neurons.
const CASES: [(Work, usize, usize); 9] = [
    (Work::Step, 100, NEURONS),
    (Work::Step, 10_000, NEURONS),
    (Work::Step, 100_000, NEURONS),
    (Work::Step, 1_000_000, NEURONS),
    (Work::Step, 100, 10_000),
    (Work::Step, 100, 100_000),
    (Work::Step, 100, 1_000_000),
    (Work::Ksd, 10_000, NEURONS),
    (Work::Ksd, 100_000, NEURONS),
];

#[derive(Clone, Copy)]
enum Work {
    /// Maximum likelihood in F1, on the full batch.
    Step,
    /// The test metric, over all pairs.
    Ksd,
}

pub fn print_table() {
    println!("work      points  neurons  peak MB  seconds");
    let program = std::env::current_exe().expect("this program has a path");
    for case in 0..CASES.len() {
        let child = Command::new(&program)
            .args(["--memory-of", &case.to_string()])
            .status();
        assert!(child.expect("this program can start").success());
    }
}

pub fn print_row(case: &str) {
    let (work, points, neurons) = CASES[case.parse::<usize>().expect("the number of a case")];
    let data = sample(points, 15);
    let (name, time) = match work {
        Work::Step => {
            let training = Training::on(data, Estimator::Mle, Space::F1);
            let full_batch = Training {
                batch: points,
                neurons,
                ..training
            };
            ("step", full_batch.time(1))
        }
        Work::Ksd => {
            let (model, start) = (student(Space::F1, neurons, 15), Instant::now());
            black_box(Rbf::default().ksd(&data, &model, KsdEstimator::Unbiased));
            ("ksd", start.elapsed())
        }
    };
    let (peak, seconds) = (peak_megabytes(), time.as_secs_f64());
    println!("{name:4} {points:11} {neurons:8} {peak:8.1} {seconds:8.4}");
}

fn peak_megabytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("--memory needs Linux");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kibibytes = peak.and_then(|peak| peak.trim_end_matches("kB").trim().parse::<f64>().ok());
    kibibytes.expect("Linux reports VmHWM in kB") * 1024.0 / 1e6
}
