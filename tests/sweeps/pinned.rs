//! Seeded results, pinned. Stored runs are reused while the version of the numerics is the same, so
//! a change that fails here must raise `NUMERICS`, and pin its results under the new number.

use std::fs;

use super::support::{Folder, Row, number, printed};

/// Kinds of CPU differ in the rounding of `f32` sums, which these few steps magnify a little.
const SLACK: f64 = 0.01;

/// The instructions that the pins were made with. Under others, the solver for F1 finds other neurons. Its
/// results then agree only to its tolerance, and validation may choose the next λ of the path.
const PINNED_WITH: &str = "AVX-512";
const SEARCH_SLACK: f64 = 0.05;
const PATH_STEP: f64 = 0.59;

/// The table that `command` writes, beside the one pinned for the numerics that wrote it.
fn found_and_pinned(command: &str, name: &str, table: &str) -> Vec<(Row, Row)> {
    let folder = Folder::with_fixture("pinned");
    folder.run(&format!("{command} --out found"));
    let provenance: serde_json::Value =
        serde_json::from_str(&folder.text(&format!("found/{name}.json"))).unwrap();
    let pinned = format!("{table}_{}.csv", provenance["numerics"].as_str().unwrap());
    assert!(
        fs::exists(folder.path(&pinned)).unwrap(),
        "pin these numerics in {pinned}"
    );
    let mut found = folder.rows(&format!("found/{table}.csv"));
    let (pinned, set) = (folder.rows(&pinned), provenance["instruction_set"].as_str());
    for row in &mut found {
        row.insert("instruction_set".into(), set.unwrap().into());
    }
    assert_eq!(found.len(), pinned.len());
    found.into_iter().zip(pinned).collect()
}

fn assert_same(rows: Vec<(Row, Row)>) {
    for (found, pinned) in rows {
        // A solver stops on a tolerance, so rounding may change its count of steps by one or two.
        let is_solved = pinned.get("step_size").is_some_and(|step| step == "0.0");
        let is = |column, value| found.get(column).map(String::as_str) == Some(value);
        let searched_anew =
            is("space", "f1") && is("step_size", "0.0") && !is("instruction_set", PINNED_WITH);
        for (column, value) in pinned
            .iter()
            .filter(|cell| !is_solved || cell.0 != "stopped_at")
        {
            let slack = match &**column {
                "lambda" if searched_anew => PATH_STEP,
                "kl" | "norm" | "fisher" if searched_anew => SEARCH_SLACK,
                _ => SLACK,
            };
            let close = |value: f64| (number(&found, column) - value).abs() <= slack * value.abs();
            assert!(
                found[column] == *value || value.parse().is_ok_and(close),
                "`{column}` moved to {} in {pinned:?}: if that is meant, raise NUMERICS",
                found[column]
            );
        }
    }
}

#[test]
fn every_estimator_in_every_space() {
    assert_same(found_and_pinned("run pinned.toml", "pinned", "pinned_runs"));
}

#[test]
fn the_converged_solver_biases_and_the_f2_sd() {
    assert_same(found_and_pinned(
        "run solvers.toml",
        "solvers",
        "solvers_runs",
    ));
}

#[test]
fn the_default_protocol_and_noise_contrast() {
    assert_same(found_and_pinned(
        "run defaults.toml",
        "defaults",
        "defaults_runs",
    ));
}

#[test]
fn a_study() {
    assert_same(found_and_pinned(
        "study neurons --quick",
        "neurons",
        "neurons_runs",
    ));
}

#[test]
fn figure_5() {
    assert_same(found_and_pinned("figure 5 --quick", "figure5", "figure5"));
}

#[test]
fn every_instruction_set_gives_those_results() {
    let folder = Folder::with_fixture("pinned");
    let run = |set: &str| {
        let mut command = folder.command(&format!("run pinned.toml --out {set}"));
        command.env("SHALLOW_EBM_VECTORS", set).output().unwrap()
    };
    let refusal = printed(1, run("mmx"));
    let sets = Vec::from_iter(refusal.trim().split("one of ").nth(1).unwrap().split(", "));
    assert_eq!(sets.last(), Some(&"scalar"));
    for set in &sets {
        printed(0, run(set));
        assert!(folder.text(&format!("{set}/pinned.json")).contains(set));
        let [found, widest] =
            [set, sets[0]].map(|set| folder.rows(&format!("{set}/pinned_runs.csv")));
        assert_same(found.into_iter().zip(widest).collect());
    }
}
