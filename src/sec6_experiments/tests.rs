//! Whole cells, pinned, and the small cells on which each file tests its own rules.

use std::cell::{Cell, RefCell};

use super::settings::Draw;
use super::target::Target;
use super::trainer::Samples;
use super::*;
use crate::runner::Options;
use crate::sec3_setting::{Base, SettingError};
use crate::tests::{Pins, Plain, Zonal, assert_pinned};
use crate::{Energy, Stream};

/// The first cell of a small experiment, with these keys in place of its own. They are joined by "; ".
pub(super) fn cell_under(options: &Options, keys: &str) -> Result<Protocol, String> {
    let usual =
        "name = 'e'; dimension = 3; sizes = [200]; estimators = ['mle']; teacher.weights = [-3]";
    let is_kept = |line: &&str| {
        !keys
            .split("; ")
            .any(|own| own.split('=').next() == line.split('=').next())
    };
    let usual = &usual[..usual
        .find("; teacher")
        .filter(|_| keys.contains("data."))
        .unwrap_or(usual.len())];
    let lines = Vec::from_iter(usual.split("; ").filter(is_kept).chain(keys.split("; ")));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, lines.join("\n")).unwrap();
    let experiment = Experiment::read(&file).map_err(|error| error.to_string())?;
    let cells = experiment.variants[0].cells(options, false);
    Ok(cells.map_err(|error| error.to_string())?.remove(0).protocol)
}

pub(super) fn cell(keys: &str) -> Protocol {
    cell_under(&Options::new(""), keys).unwrap()
}

pub(super) fn samples(cell: &Protocol) -> Samples<'_> {
    Samples::draw(cell, Draw::Repetition(0), &[], &|_| {}).unwrap()
}

pub(super) fn target(
    dimension: usize,
    f: impl Fn(&[f64]) -> f64 + Send + Sync + 'static,
) -> Target {
    Target::of_energy(Plain(dimension, f), None, Base::Sphere).unwrap()
}

pub(super) fn formula(text: &str, dimension: usize) -> formula::Formula {
    formula::Formula::parse(text, dimension, &Default::default())
        .unwrap()
        .0
}

#[test]
fn the_suspects_of_formulas_and_the_names_of_records_are_pinned() {
    let mut pins = Pins::new();
    for text in ["exp(x1 - 0.3*x2)", "abs(x1*x2 - 0.1) + relu(x3 + x4*x1)"] {
        let count = formula(text, 4).suspected_wells().unwrap().len();
        let teacher = Teacher::from_formula("t", text, 4).with_scale(2.0);
        let name = &teacher
            .target(Base::Sphere, Estimator::Mle, 0)
            .unwrap()
            .fingerprint;
        pins.push((format!("{text} is {name}"), vec![count as f64]));
    }
    let by_values = target(3, |x| f64::from(x[0] > 0.5) + f64::from(x[1] > 0.0)).fingerprint;
    pins.push((format!("an energy is {by_values}"), vec![1.0]));
    assert_pinned("names", &pins, 0.0);
}

/// Each way to train, on a mild teacher and on a cold one.
fn kinds_of_cell() -> impl Iterator<Item = String> {
    let kinds = [
        "spaces = ['f1']",
        "spaces = ['f2']",
        "spaces = ['f2']; neurons = 70",
        "steps = 700; spaces = ['f2']",
        "protocol = 'paper'; validation_samples = 2500",
        "estimators = ['cnce']",
        "estimators = ['cnce']; spaces = ['f2']; neurons = 70",
        "estimators = ['cnce']; solver = 'descent'",
        "estimators = ['ksd']; validation_samples = 300",
        "estimators = ['ksd']; spaces = ['f2']; solver = 'converged'; validation_samples = 300",
        "estimators = ['ksd']; spaces = ['f2']; solver = 'newton'; validation_samples = 300",
        "estimators = ['f1sd']; protocol = 'paper'",
        "estimators = ['f2sd']; validation_samples = 300",
        "steps = 700; validation_samples = 1000; final_samples = 7",
        "solver = 'converged'; validation_samples = 12000",
    ];
    let on = move |weight| kinds.map(|kind| format!("{kind}; teacher.weights = [{weight}]"));
    [-3, -60].into_iter().flat_map(on)
}

/// The forecasts were fitted to timed runs, and every shard of a sweep must work out the same costs.
#[test]
fn costs_and_forecasts_are_pinned() {
    let costs = |keys: String| {
        let cell = cell(&format!("{keys}; dimension = 7; sizes = [1300]"));
        let (work, bytes) = cell.forecast(3);
        (keys, vec![cell.cost(), cell.memory(), work, bytes])
    };
    assert_pinned("costs", &kinds_of_cell().map(costs).collect(), 1e-6);
}

#[test]
fn the_samples_of_each_kind_of_cell_are_pinned() {
    let mut pins = Pins::new();
    for keys in kinds_of_cell() {
        let (cell, model) = (cell(&keys), Plain(3, |x| x[0] - 2.0 * x[1] * x[2]));
        let Samples {
            validation, recipe, ..
        } = samples(&cell);
        let nodes = validation.nodes().map_or(0, |nodes| nodes.nodes().len());
        let mut found = vec![
            nodes as f64,
            cell.settings.training_nodes() as f64,
            validation.losses(&model, None).1,
        ];
        found.extend(
            validation
                .final_among(&[&model as &dyn Energy])
                .map(|best| best.1),
        );
        found.extend(recipe.noise.into_iter().chain(recipe.boundary_window));
        pins.push((keys, found));
    }
    assert_pinned("samples", &pins, 1e-4);
}

/// Tunes a cell and trains its first repetition. Also counts how often that drew its data.
fn run(cell: &Protocol) -> (Outcome, usize) {
    let (tuning, draws) = (RefCell::new(Tuning::default()), Cell::new(0));
    let save = |tuned: &Tuning| {
        tuning.replace(tuned.clone());
        Ok::<_, SettingError>(())
    };
    if cell.trials() > 0 {
        cell.tune(Tuning::default(), &save, &|_| {}).unwrap();
    }
    let note = |stage: String| draws.set(draws.get() + usize::from(stage == "drawing the data"));
    let (outcome, _) = cell.repeat(0, &tuning.borrow(), &note).unwrap();
    (outcome, draws.get())
}

#[test]
fn a_solution_that_digs_between_the_nodes_is_solved_twice_more_and_then_flagged() {
    let redraws = |keys: &str| {
        let (outcome, draws) = run(&cell(&format!(
            "{keys}; spaces = ['f2']; neurons = 30; validation_samples = 50; teacher.weights = [-60]"
        )));
        (draws, outcome.warnings.contains(&Warning::NotMixed))
    };
    assert_eq!(redraws("lambdas = [1e-4]"), (1, false));
    let (draws, is_flagged) = redraws("lambdas = [1e-12]; sizes = [2]");
    assert!(
        draws > 1 && draws <= 3 && (draws == 3 || !is_flagged),
        "{draws} {is_flagged}"
    );
}

#[test]
fn the_outcomes_and_warnings_of_short_runs_are_pinned() {
    let mut cases = Vec::new();
    for steps in ["steps = 2", "steps = 40", "chain_samples = 20"] {
        for sizes in ["1e-6", "0.003", "0.3", "0.003, 0.03", "1e9"] {
            cases.push(format!(
                "{steps}; step_sizes = [{sizes}]; lambdas = [0]; spaces = ['f2']"
            ));
        }
    }
    cases.extend([
        "steps = 10; step_sizes = [0.01]; neurons = 1",
        "steps = 10; step_sizes = [0.05]; lambdas = [0.3, 3]; biases = true",
        "steps = 10; step_sizes = [0.05]; lambdas = [0]; selection = 'teacher-kl'",
        "steps = 4; step_sizes = [0.05]; lambdas = [0]; teacher.weights = [-60]",
        "steps = 4; step_sizes = [0.05]; lambdas = [0]; teacher.weights = [-60]; sampler = 'uniform'",
        "steps = 10; spaces = ['f2']; estimators = ['ksd']; test_samples = 100",
        "steps = 10; spaces = ['f2']; estimators = ['cnce']; final_samples = 50",
        "steps = 2; step_sizes = [0.5]; lambdas = [0]; estimators = ['f1sd']; test_samples = 100",
        "spaces = ['f2']; lambdas = [0.1, 0.3]",
    ].map(String::from));
    let outcome = |keys: String| {
        let neurons = if keys.contains("neurons") {
            ""
        } else {
            "neurons = 8"
        };
        let run = run(&cell(&format!(
            "{keys}; {neurons}; validation_samples = 300"
        )))
        .0;
        let (metrics, first) = (&run.metrics, run.curve[1]);
        let mut found = vec![
            run.step_size,
            run.lambda,
            run.stopped_at as f64,
            run.curve.len() as f64,
            first.training,
            metrics.kl,
        ];
        found.extend(
            [
                run.norm,
                metrics.kl_error,
                metrics.fisher,
                metrics.teacher_reference,
            ]
            .into_iter()
            .flatten(),
        );
        found.extend(
            run.diverged_at
                .into_iter()
                .chain(run.neurons_used)
                .map(|count| count as f64),
        );
        (format!("{keys} gives {:?}", run.warnings), found)
    };
    assert_pinned("outcomes", &cases.into_iter().map(outcome).collect(), 1e-3);
}

#[test]
fn cells_on_the_cube_and_on_data_are_pinned() {
    let (folder, mut pins) = (tempfile::tempdir().unwrap(), Pins::new());
    let file = folder.path().join("rows.csv");
    let draws = Zonal::blob(3, 6.0).draws(900, &mut Stream::new(1));
    let row = |x: &[f64]| format!("{:.7},{:.7},{:.7}\n", x[0], x[1], x[2]);
    std::fs::write(&file, String::from_iter(draws.rows().map(row))).unwrap();
    let descent = "steps = 10; step_sizes = [0.05]; lambdas = [0]; neurons = 8";
    for source in ["base = 'cube'; dimension = 5", "data.file = 'FILE'"] {
        for kind in [
            "spaces = ['f2']; lambdas = [0.1, 0.3]; neurons = 8",
            "spaces = ['f2']; lambdas = [0.1, 0.3]; estimators = ['cnce']",
            "spaces = ['pairwise']; lambdas = [0.1, 0.3]",
            descent,
            &format!("{descent}; estimators = ['cnce']"),
        ] {
            let keys = format!("{source}; {kind}");
            let Ok(cell) = cell_under(
                &Options::new(""),
                &keys.replace("FILE", file.to_str().unwrap()),
            ) else {
                assert!(
                    source.contains("data") && kind.contains("pairwise"),
                    "{keys}"
                );
                continue;
            };
            let (run, (work, bytes)) = (run(&cell).0, cell.forecast(3));
            let mut found = vec![
                cell.cost(),
                work,
                bytes,
                cell.settings.training_nodes() as f64,
                run.lambda,
                run.curve[1].validation,
            ];
            found.extend(
                [
                    Some(run.metrics.nll.unwrap_or(run.metrics.kl)),
                    run.metrics.kl_uniform,
                    run.norm,
                ]
                .into_iter()
                .flatten(),
            );
            pins.push((format!("{keys} gives {:?}", run.warnings), found));
        }
    }
    assert_pinned("cube_and_data", &pins, 1e-3);
}
