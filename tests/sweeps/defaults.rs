//! With nothing set, a run measures its estimator.

use std::sync::Mutex;

use serde_json::{Value, json};
use shallow_ebm::figures::run_experiment;
use shallow_ebm::runner::{Event, Experiment, Options, Record, Variant};
use shallow_ebm::sec5_algorithms::{Estimator, Space};
use shallow_ebm::sec6_experiments::Teacher;

use super::support::{Folder, Row, number};

fn run(keys: &str) -> (Folder, Vec<Row>) {
    let keys = keys.replace("; ", "\n");
    let folder = Folder::with_experiment(&format!("name = 'e'\nrepetitions = 1\n{keys}"));
    folder.run("run e.toml");
    let runs = folder.rows("results/e_runs.csv");
    (folder, runs)
}

fn record(folder: &Folder, run: &Row) -> Value {
    serde_json::from_str(&folder.text(&format!("results/{}", run["record"]))).unwrap()
}

#[test]
fn the_keys_that_are_set_choose_the_solver_and_the_width() {
    let cases = [
        ("", "converged", 0),
        ("neurons = 7", "converged", 7),
        ("lambdas = [0.1]", "converged", 0),
        ("lambdas = [0, 0.1]; neurons = 3", "descent", 3),
        ("solver = 'newton'; spaces = ['f1']", "converged", 500),
        ("protocol = 'paper'; solver = 'converged'", "converged", 500),
        ("protocol = 'paper'; steps = 2", "descent", 500),
        ("steps = 2", "descent", 500),
        ("patience = 1; neurons = 3", "descent", 3),
    ];
    for (keys, solver, neurons) in cases {
        let keys = if keys.contains("spaces") {
            keys.into()
        } else {
            format!("spaces = ['f1']; {keys}")
        };
        let (folder, runs) = run(&format!(
            "dimension = 3; sizes = [40]; estimators = ['mle', 'cnce']; teacher.weights = [5]; {keys}"
        ));
        for run in runs {
            let settings = &record(&folder, &run)["settings"];
            assert_eq!(
                (&settings["recipe"]["solver"], &settings["neurons"]),
                (&json!(solver), &json!(neurons)),
                "{keys}"
            );
        }
    }
}

#[test]
fn a_ring_of_spins_is_learnt_better_in_f2() {
    let (_, runs) = run(
        "dimension = 16; sizes = [4000]; estimators = ['mle']; teacher.formula = '-0.3*D*sum(i, 1, D, x[i]*x[i+1])'",
    );
    let [f1, f2] = [0, 1].map(|row| number(&runs[row], "kl"));
    // A thousand steps of descent leave F2 at 0.5.
    assert!(f2 < 0.035 && f2 < f1 && f1 < 0.06, "{runs:?}");
    assert!(
        runs.iter().all(|run| run["warnings"].is_empty()),
        "{runs:?}"
    );
}

#[test]
fn a_stein_run_is_chosen_by_its_own_loss() {
    let (folder, runs) = run(
        "dimension = 3; sizes = [1000]; estimators = ['ksd']; spaces = ['f1']; neurons = 50; \
         teacher.weights = [-40, -36]; teacher.directions = [[1, 0, 0], [-1, 0, 0]]; \
         [[variant]]; label = 'default'; [[variant]]; label = 'paper'; protocol = 'paper'",
    );
    let [default, paper] = [0, 1].map(|row| number(&runs[row], "ksd"));
    assert!(default < 0.1 && paper > 5.0 * default, "{runs:?}");
    let recipe = &record(&folder, &runs[0])["settings"]["recipe"];
    assert_eq!(recipe["selection"], "training-loss");
    assert!(
        recipe["automatic"]
            .as_array()
            .unwrap()
            .contains(&json!("boundary_window"))
    );
}

#[test]
fn descent_finds_its_way_to_the_solved_error_without_a_warning() {
    // Solved, F1 takes about 40 neurons here, so that limit would stop it on some processors.
    let (_, runs) = run(
        "dimension = 4; sizes = [1000]; estimators = ['mle']; neurons = 40; teacher.formula = '-4*x1^2 + 3*x2^2'; \
         [[variant]]; label = 'solved'; repetitions = 4; spaces = ['f1']; neurons = 'infinite'; \
         [[variant]]; label = 'solved'; repetitions = 4; spaces = ['f2']; [[variant]]; label = 'descent'; solver = 'descent'; repetitions = 4; \
         [[variant]]; label = 'paper'; protocol = 'paper'; repetitions = 4",
    );
    let kl = |cell: usize| {
        runs[4 * cell..][..4]
            .iter()
            .map(|run| number(run, "kl"))
            .sum::<f64>()
    };
    assert!(kl(2) < 1.5 * kl(0) && kl(3) < 1.5 * kl(1), "{runs:?}");
    assert!(
        runs[..16].iter().all(|run| run["warnings"].is_empty()),
        "{runs:?}"
    );
    // The paper's grid is too narrow for F2.
    assert!(
        kl(5) > 1.5 * kl(1) && number(&runs[12], "step_size") > 0.5,
        "{runs:?}"
    );
}

#[test]
fn a_starved_run_is_flagged_even_if_its_curve_is_flat() {
    for keys in [
        "estimators = ['mle']; steps = 300; step_decay = 100",
        "estimators = ['mle']; step_sizes = [0.5]; chain_samples = 5",
        "estimators = ['ksd']; steps = 20; test_samples = 200; validation_samples = 1000",
    ] {
        for protocol in ["paper", "estimator"] {
            let (_, runs) = run(&format!(
                "dimension = 15; sizes = [3000]; neurons = 50; spaces = ['f1']; teacher.weights = [10]; protocol = '{protocol}'; {keys}"
            ));
            // With enough steps, these reach 0.01 and 0.03.
            assert!(
                number(&runs[0], "kl") > 0.04 && runs[0]["warnings"].contains("still-improving"),
                "{runs:?}"
            );
        }
    }
}

#[test]
fn noise_contrast_learns_in_both_spaces_by_both_solvers_and_needs_biases_for_an_odd_target() {
    let (_, runs) = run(
        "dimension = 3; sizes = [2000]; estimators = ['cnce']; biases = true; teacher.formula = 'sin(2*sqrt(D)*x1)'; \
         [[variant]]; label = 'infinite'; [[variant]]; label = 'finite'; neurons = 60; \
         [[variant]]; label = 'descent'; neurons = 60; steps = 400; batch_size = 300; lambdas = [1e-5]; \
         [[variant]]; label = 'none'; biases = false",
    );
    assert_eq!(runs.len(), 8);
    for run in runs {
        let left = number(&run, "kl") / number(&run, "kl_uniform");
        assert!(
            if run["variant"] == "none" {
                left > 0.5
            } else {
                left < 0.3
            },
            "{run:?}"
        );
    }
}

#[test]
fn noise_contrast_learns_the_four_neurons_and_its_step_can_be_set() {
    let (_, runs) = run(
        "sizes = [10000]; estimators = ['cnce']; spaces = ['f1']; teacher.paper = 'four_7.5'; \
         [[variant]]; label = 'default'; [[variant]]; label = 'set'; sizes = [100]; noise = 0.1; \
         [[variant]]; label = 'unset'; sizes = [100]",
    );
    assert!(
        number(&runs[0], "kl") < 0.01 && runs[0]["warnings"].is_empty(),
        "{runs:?}"
    );
    assert_ne!(runs[1]["lambda"], runs[2]["lambda"]);
}

#[test]
fn the_runs_table_gives_the_norm_the_neurons_and_the_fisher_divergence() {
    let (folder, runs) = run(
        "dimension = 3; sizes = [20000]; estimators = ['mle']; teacher.formula = '-3*x1'; [[variant]]; label = 'solved'; \
         [[variant]]; label = 'untrained'; spaces = ['f2']; neurons = 9; steps = 1; step_sizes = [1e-9]",
    );
    // In F1, x₁ = σ(x₁) − σ(−x₁). In F2 it is the mean of 6θ₁σ(θ·x), and θ₁ has mean square ⅓.
    for (run, norm) in runs.iter().zip([6.0, 3.0 * 6.0 / 3f64.sqrt()]) {
        assert!((number(run, "norm") / norm - 1.0).abs() < 0.15, "{run:?}");
        assert!(number(run, "fisher") < 0.1, "{run:?}");
    }
    let model = Record::read(folder.path("results").join(&runs[0]["record"]))
        .unwrap()
        .model;
    assert_eq!(
        [&runs[0]["neurons_used"], &runs[1]["neurons_used"]],
        [&model.neuron_count().to_string(), ""]
    );
    // The uniform law has no score, which leaves κ² 𝔼 (1 − x₁²) = 2κ (coth κ − 1/κ).
    let exact = 6.0 * (3f64.tanh().recip() - 1.0 / 3.0);
    assert!(
        (number(&runs[2], "fisher") / exact - 1.0).abs() < 0.05,
        "{runs:?}"
    );
}

#[test]
fn a_dry_run_forecasts_more_time_and_memory_for_more_work_and_none_for_what_is_done() {
    let forecast = |folder: &Folder| {
        let said = folder.run("run e.toml --dry-run --threads 1");
        let after = |words| {
            said.split(words)
                .nth(1)
                .unwrap()
                .split(' ')
                .take(2)
                .collect::<Vec<_>>()
        };
        let (time, memory) = (after("time: about "), after("memory: about "));
        let unit = [("s", 1.0), ("min", 60.0), ("h", 3600.0)]
            .iter()
            .find(|unit| unit.0 == time[1]);
        [
            time[0].parse::<f64>().unwrap() * unit.unwrap().1,
            memory[0].parse().unwrap(),
        ]
    };
    let keys =
        |n| format!("dimension = 15; sizes = [{n}]; estimators = ['mle']; teacher.weights = [5]");
    let [small, large] = [100_000, 1_000_000].map(|n| {
        forecast(&Folder::with_experiment(
            &format!("name = 'e'; {}", keys(n)).replace("; ", "\n"),
        ))
    });
    assert!(
        (0..2).all(|i| (4.0..12.0).contains(&(large[i] / small[i]))),
        "{small:?} {large:?}"
    );
    assert_eq!(forecast(&run(&keys(50)).0)[0], 0.0);
}

#[test]
fn a_run_reports_how_far_it_has_come() {
    let teacher = Teacher::with_random_directions("one", vec![5.0], 3);
    let mut variant = Variant::new("v", teacher, vec![50], vec![Estimator::Mle, Estimator::Ksd]);
    (variant.neurons, variant.repetitions, variant.spaces) = (3, 1, vec![Space::F1]);
    (
        variant.training.validation_samples,
        variant.training.test_samples,
    ) = (Some(50), Some(50));
    let (folder, stages) = (Folder::new(), Mutex::new(Vec::new()));
    let listen = |event| {
        if let Event::Working(stage) = event {
            stages.lock().unwrap().push(stage);
        }
    };
    run_experiment(
        &Experiment::new("e", vec![variant]),
        &Options::new(folder.path("out")),
        listen,
    )
    .unwrap();
    let stages = stages.into_inner().unwrap();
    for stage in [
        "mle in f1, n = 50, repetition 0: solved for 2 values of λ",
        "ksd in f1, n = 50, tuning: step 2 of 1000",
    ] {
        assert!(stages.iter().any(|said| said == stage), "{stages:?}");
    }
}

#[test]
fn descent_in_f1_that_cannot_fit_its_data_has_not_converged() {
    let (_, runs) = run(
        "dimension = 4; sizes = [2000]; estimators = ['mle']; spaces = ['f1']; solver = 'descent'; neurons = [1, 30]; \
         teacher.formula = '-4*x1^2 + 3*x2^2'",
    );
    assert_eq!(
        [&runs[0]["warnings"], &runs[1]["warnings"]],
        ["not-converged", ""]
    );
}

#[test]
fn a_solved_run_keeps_to_the_penalties_that_it_is_given() {
    let (folder, runs) = run(
        "dimension = 4; sizes = [500]; estimators = ['cnce']; teacher.weights = [6, -6]; \
         [[variant]]; label = 'one'; lambdas = [0.1]; [[variant]]; label = 'two'; lambdas = [0.2, 0.1]; \
         [[variant]]; label = 'free'; lambdas = [0.1]; solver = 'converged'",
    );
    for run in &runs {
        assert_eq!(
            number(run, "lambda") == 0.1,
            run["variant"] != "free",
            "{run:?}"
        );
        assert_eq!(
            run["warnings"] == "grid-edge",
            run["variant"] == "two",
            "{run:?}"
        );
    }
    assert!((0.1..0.5).contains(&record(&folder, &runs[0])["noise"].as_f64().unwrap()));
}
