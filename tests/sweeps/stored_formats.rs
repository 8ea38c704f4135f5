//! Files of every released format version still open. The fixtures are never regenerated.

use std::fs;

use shallow_ebm::Points;
use shallow_ebm::files::{FileError, read_model};
use shallow_ebm::runner::Record;
use shallow_ebm::sec3_setting::Quadrature;
use shallow_ebm::sec6_experiments::Estimator;

use super::support::{Folder, number};

/// A copy of the version 1 fixtures: an experiment file, its two tables and one of its records.
fn version_1() -> Folder {
    Folder::with_fixture("sweep_v1")
}

#[test]
fn a_version_1_record_opens_whole() {
    let folder = version_1();
    let record = Record::read(folder.path("record.json")).unwrap();
    let run = folder.rows("stored_runs.csv").pop().unwrap();
    assert_eq!(
        (
            record.settings.estimator,
            record.settings.n,
            read_model(folder.path("record.json"))
                .unwrap()
                .neuron_count()
        ),
        (Estimator::Ksd, 200, 6)
    );
    assert_eq!(record.outcome.metrics.ksd, Some(number(&run, "ksd")));
    // Its test points are drawn from its seed, so this also pins the random streams.
    assert!((record.recompute_kl().unwrap() / number(&run, "kl") - 1.0).abs() < 1e-9);
    let exact = Quadrature::new(Points::fibonacci(20_000).into_matrix())
        .kl(&record.teacher.unwrap(), &record.model);
    assert!((exact / number(&run, "kl") - 1.0).abs() < 0.03);
}

#[test]
fn a_version_1_experiment_redraws_reports_and_runs() {
    let folder = version_1();
    folder.run("run experiment.toml --plot-only --out .");
    assert!(folder.text("stored.svg").contains("every key"));
    folder.run("report --out .");
    assert!(folder.text("report.md").contains("every key"));
    folder.run("run experiment.toml");
    // The teacher's fingerprint names its random streams, so the same seed still draws the same data.
    let fresh = folder
        .path("results")
        .join(&folder.rows("results/stored_runs.csv")[0]["record"]);
    let teacher = |path| Record::read(path).unwrap().settings.teacher;
    assert_eq!(teacher(fresh), teacher(folder.path("record.json")));
    assert_eq!(
        folder.rows("results/stored.csv").len(),
        folder.rows("stored.csv").len()
    );
}

#[test]
fn a_table_saved_again_by_a_spreadsheet_draws_the_same_picture() {
    let folder = version_1();
    let draw = |table: &str| {
        fs::write(folder.path("stored.csv"), table).unwrap();
        folder.run("run experiment.toml --plot-only --out .");
        folder.text("stored.svg")
    };
    let table = folder.text("stored.csv");
    let (header, rows) = table.split_once('\n').unwrap();
    let saved = format!("My results\n\n{}\n,,,\n{rows} \n", header.to_uppercase());
    assert_eq!(
        draw(&saved.replace(',', ";").replace('\n', "\r\n")),
        draw(&table)
    );

    // A row that has lost a cell is refused, and not read with its columns shifted.
    fs::write(
        folder.path("stored.csv"),
        table.replacen(",kl,50,", ",kl,", 1),
    )
    .unwrap();
    assert!(
        folder
            .expect(1, "run experiment.toml --plot-only --out .")
            .contains("line: 2")
    );
}

#[test]
fn a_record_from_a_later_release_is_refused_by_name() {
    let folder = version_1();
    fs::write(
        folder.path("later.json"),
        folder
            .text("record.json")
            .replacen("\"version\":1", "\"version\":2", 1),
    )
    .unwrap();
    assert!(matches!(
        Record::read(folder.path("later.json")),
        Err(FileError::Newer { found: 2, .. })
    ));
}

#[test]
fn a_whole_output_folder_of_the_release_opens_redraws_and_reports_as_it_did() {
    let folder = Folder::with_fixture("output_v1");
    let runs = folder.rows("own_runs.csv");
    assert_eq!(runs.len(), 24);
    for run in &runs {
        let record = Record::read_any(folder.path(&run["record"])).unwrap();
        assert!((record.recompute_kl().unwrap() / number(run, "kl") - 1.0).abs() < 1e-9);
    }
    folder.run("run own.toml --plot-only --out .");
    folder.run("figure 5 --plot-only --out .");
    assert!(folder.text("figure5.svg").contains("Quick preset"));

    let effects = || {
        Vec::from_iter(
            folder
                .rows("report.csv")
                .iter()
                .map(|row| format!("{:.9}", number(row, "effect"))),
        )
    };
    let stored = effects();
    // That release put no marker in its report.
    folder.run("report --out . --force");
    assert_eq!(effects(), stored);

    // Running again leaves the release's records as they are.
    let record = folder.text(&runs[0]["record"]);
    assert!(!folder.run("run own.toml --out .").contains("damaged"));
    assert_eq!(folder.text(&runs[0]["record"]), record);
}

#[test]
fn version_2_models_of_each_kind_give_the_densities_that_they_gave() {
    let folder = Folder::with_fixture("output_v2");
    for kind in ["network", "kernels", "harmonics"] {
        let scored = folder
            .command(&format!("score {kind}.json track.csv"))
            .output();
        fs::write(folder.path("found.csv"), scored.unwrap().stdout).unwrap();
        let [found, stored] =
            ["found", &format!("{kind}_scores")].map(|table| folder.rows(&format!("{table}.csv")));
        assert_eq!((found.len(), stored.len()), (150, 150));
        for (found, stored) in found.iter().zip(&stored) {
            let gap = number(found, "log_density") - number(stored, "log_density");
            // Four standard errors of the series' log Z.
            assert!(gap.abs() < 0.006, "{kind}: {gap}");
        }
    }
}

#[test]
fn a_record_that_holds_a_version_2_model_opens_whole() {
    let folder = Folder::with_fixture("output_v2");
    let run = folder.rows("wide_runs.csv").pop().unwrap();
    let record = Record::read_any(folder.path(&run["record"])).unwrap();
    assert!(matches!(record.model, shallow_ebm::Model::Harmonics(_)));
    assert!((record.recompute_kl().unwrap() / number(&run, "kl") - 1.0).abs() < 1e-9);
}

#[test]
fn the_tables_of_every_study_redraw() {
    let folder = Folder::with_fixture("output_v2");
    folder.run("study all --plot-only --out .");
    for study in "solved separation rate trade-off stein-dimension neurons".split(' ') {
        assert!(
            folder
                .text(&format!("{study}.svg"))
                .contains("Quick preset")
        );
    }
}

#[test]
fn floats_are_spelt_as_in_the_json_that_names_and_seals_records() {
    let spelt = serde_json::to_string(&[1.0, 1e-5, 1e-6, 1e15, 1e16, 0.1 + 0.2]).unwrap();
    assert_eq!(
        spelt,
        "[1.0,0.00001,1e-6,1000000000000000.0,1e+16,0.30000000000000004]"
    );
}
