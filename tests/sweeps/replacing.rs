//! Only our own files are replaced, and the files of one result belong together.

use std::fs;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use super::support::{Folder, tiny_with};

const SMALL: &str = "estimators = ['mle']\nstep_sizes = [1.0]\nlambdas = [0.0]";

fn small(changes: &str) -> Folder {
    Folder::with_experiment(&tiny_with(&format!("{SMALL}\n{changes}")))
}

fn provenance(folder: &Folder) -> serde_json::Value {
    serde_json::from_str(&folder.text("tiny.json")).unwrap()
}

#[test]
fn a_file_that_is_not_ours_is_refused_before_any_work() {
    let model = r#"{"version": 1, "dimension": 2, "weights": [1], "directions": [[1, 0]]}"#;
    let with_notes = "panel,variant,teacher,dimension,neurons,estimator,space,metric,n,mean,sd,repetitions,x,notes\n";
    for (command, name, text) in [
        ("run e.toml", "tiny.csv", "lat,lon\n1,2\n"),
        ("run e.toml", "tiny.csv", "n,mean\n1,2\n"),
        ("run e.toml", "tiny.csv", with_notes),
        ("run e.toml --shard 1/2", "tiny_runs.csv", "who,km\nme,5\n"),
        ("run e.toml", "tiny.json", model),
        ("run e.toml", "tiny.svg", "<svg/>"),
        ("figure all --quick", "figure4.gif", "GIF89a"),
        ("figure all --quick", "figure4_seeds.csv", "a,b\n1,2\n"),
    ] {
        let folder = small("");
        fs::write(folder.path(name), text).unwrap();
        let said = folder.expect(1, &format!("{command} --out ."));
        assert!(said.contains(name) && said.contains("--force"), "{said}");
        assert_eq!(folder.text(name), text);
        assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2, "{name}");
    }
}

#[test]
fn force_replaces_it_and_our_own_files_need_none() {
    let folder = small("");
    fs::write(folder.path("tiny.csv"), "lat,lon\n1,2\n").unwrap();
    folder.run("run e.toml --out . --force");
    let table = folder.text("tiny.csv");
    assert!(table.starts_with("panel,"));

    fs::write(
        folder.path("tiny.csv"),
        table.replace(',', ";").replace('.', ","),
    )
    .unwrap();
    fs::write(folder.path("tiny_runs.csv"), "").unwrap();
    fs::remove_file(folder.path("tiny.json")).unwrap();
    folder.run("run e.toml --out .");
    assert_eq!(folder.text("tiny.csv"), table);

    fs::write(folder.path("report.md"), "# My report\n").unwrap();
    assert!(folder.expect(1, "report --out .").contains("--force"));
    assert!(folder.text("report.md") == "# My report\n" && !folder.path("report.csv").exists());
    folder.run("report --out . --force");
    folder.run("report --out .");
}

#[test]
fn our_results_vouch_for_no_file_that_takes_the_place_of_one() {
    let folder = small("");
    folder.run("run e.toml --out .");
    folder.run("report --out .");
    let quoting = |name| format!("<!-- mine -->\n{}", folder.text(name)).into_bytes();
    let unmarked = fs::read(Folder::with_fixture("output_v1").path("own.png")).unwrap();
    for (command, name, theirs) in [
        ("run e.toml", "tiny.png", unmarked.clone()),
        ("run e.toml --plot-only", "tiny.png", unmarked),
        ("run e.toml", "tiny.svg", quoting("tiny.svg")),
        ("run e.toml", "tiny.csv", quoting("tiny.csv")),
        (
            "run e.toml",
            "tiny_runs.csv",
            "variant,teacher\na,b\n".into(),
        ),
        ("report", "report.md", quoting("report.md")),
        (
            "report",
            "report.md",
            "# Your experiments\n\nMy notes".into(),
        ),
    ] {
        fs::write(folder.path(name), &theirs).unwrap();
        let said = folder.expect(1, &format!("{command} --out ."));
        assert!(said.contains(name) && said.contains("--force"), "{said}");
        assert!(fs::read(folder.path(name)).unwrap() == theirs);
        folder.run(&format!("{command} --out . --force"));
        folder.run(&format!("{command} --out ."));
    }
}

#[test]
fn booleans_may_be_spelt_as_a_spreadsheet_does() {
    let folder = small("");
    folder.run("run e.toml --out .");
    let before = folder.run("report --out .");
    let shouted = folder.text("tiny_runs.csv").replace("false", "FALSE");
    fs::write(folder.path("tiny_runs.csv"), shouted).unwrap();
    let after = folder.run("report --out .");
    assert!(before.lines().all(|line| after.contains(line)), "{after}");
}

#[test]
fn an_older_set_is_known_by_its_record_and_by_nothing_else() {
    let folder = Folder::with_fixture("output_v1");
    folder.run("run own.toml --out .");
    // Its pictures are marked now, and the record no longer vouches for them.
    fs::write(folder.path("own.svg"), "<svg/>").unwrap();
    assert!(folder.expect(1, "run own.toml --out .").contains("own.svg"));
    assert!(folder.expect(1, "report --out .").contains("--force"));

    let refused = |name: &str, change: &dyn Fn(&Folder)| {
        let folder = Folder::with_fixture("output_v1");
        change(&folder);
        assert!(folder.expect(1, "run own.toml --out .").contains(name));
    };
    refused("own.csv", &|old| {
        fs::remove_file(old.path("own.json")).unwrap()
    });
    refused("own_runs.csv", &|old| {
        let noted = old.text("own_runs.csv").replacen('\n', ",notes\n", 1);
        fs::write(old.path("own_runs.csv"), noted).unwrap();
    });
    #[cfg(unix)]
    refused("own.png", &|old| {
        fs::remove_file(old.path("own.png")).unwrap();
        std::os::unix::fs::symlink("figure5.png", old.path("own.png")).unwrap();
    });
}

#[cfg(unix)]
#[test]
fn a_locked_folder_is_waited_for_and_the_user_is_told() {
    use std::io::{BufRead, BufReader};
    let folder = small("");
    let lock = fs::File::open(folder.path("")).unwrap();
    lock.lock().unwrap();
    let mut run = (folder
        .command("run e.toml --out .")
        .stderr(Stdio::piped())
        .spawn())
    .unwrap();
    let mut said = BufReader::new(run.stderr.take().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().contains("waiting for another command")));
    assert!(!folder.path("tiny.csv").exists());
    lock.unlock().unwrap();
    assert!(run.wait().unwrap().success() && folder.path("tiny.csv").exists());
}

#[test]
fn a_rerun_that_trains_nothing_keeps_the_record_of_the_run_that_did() {
    let folder = small("");
    folder.run("run e.toml --out .");
    let first = folder.text("tiny.json");
    assert!(
        folder
            .run("run e.toml --out . --threads 1")
            .contains("trained 0 of")
    );
    assert_eq!(folder.text("tiny.json"), first);

    // Back at seed 0 nothing is trained either, but the record is of other results.
    folder.run("run e.toml --out . --seed 1");
    assert!(folder.run("run e.toml --out .").contains("trained 0 of"));
    assert_eq!(provenance(&folder)["seed"], 0);
}

#[test]
fn rival_runs_leave_one_set_or_the_other() {
    let folder = small("");
    let set = || ["tiny.csv", "tiny_runs.csv", "tiny.svg"].map(|name| folder.text(name));
    let command = |seed: usize| format!("run e.toml --out . --seed {seed}");
    let sets = [0, 1].map(|seed| (folder.run(&command(seed)), set()).1);
    for _ in 0..4 {
        let start = |seed| {
            folder
                .command(&command(seed))
                .stderr(Stdio::null())
                .spawn()
                .unwrap()
        };
        assert_eq!(
            [0, 1]
                .map(start)
                .map(|mut run| run.wait().unwrap().success()),
            [true; 2]
        );
        let seed = provenance(&folder)["seed"].as_u64().unwrap();
        assert!(set() == sets[seed as usize]);
    }
}

#[test]
fn a_table_from_another_run_is_detected() {
    let folder = small("");
    folder.run("run e.toml --out . --seed 1");
    let other = folder.text("tiny_runs.csv");
    folder.run("run e.toml --out .");
    let warns = || {
        ["run e.toml --out . --plot-only", "report --out ."].map(|command| {
            folder
                .run(command)
                .contains("tiny_runs.csv does not match tiny.json")
        })
    };
    assert_eq!(warns(), [false; 2]);
    fs::write(folder.path("tiny_runs.csv"), other).unwrap();
    assert_eq!(warns(), [true; 2]);
}

#[test]
fn plot_only_draws_the_stored_results_whatever_the_experiment_file_says() {
    let variants = "sizes = [60]\nx_axis = 'neurons'\n[[variant]]\nlabel = 'a'\nneurons = 4\n[[variant]]\nlabel = 'a'\nneurons = 8";
    let folder = small(variants);
    folder.run("run e.toml --out .");
    let picture = folder.text("tiny.svg");
    fs::write(folder.path("e.toml"), tiny_with("")).unwrap();
    folder.run("run e.toml --out . --plot-only --quick");
    assert!(folder.text("tiny.svg") == picture);

    // Without its record, as a spreadsheet's decimal commas may leave it.
    fs::write(folder.path("e.toml"), tiny_with(SMALL)).unwrap();
    fs::remove_file(folder.path("tiny.json")).unwrap();
    let table = folder.text("tiny.csv");
    fs::write(
        folder.path("tiny.csv"),
        table.replace(',', ";").replace('.', ","),
    )
    .unwrap();
    folder.run("run e.toml --out . --plot-only");
    assert!(folder.text("tiny.svg") == picture);
    fs::write(folder.path("tiny.csv"), table.replace('.', ",")).unwrap();
    assert!(
        folder
            .expect(1, "run e.toml --out . --plot-only")
            .contains("decimal comma")
    );
}

#[test]
fn abandoned_temporary_files_go_and_others_stay() {
    let folder = small("");
    fs::create_dir_all(folder.path("records/cell")).unwrap();
    let names = [
        ".shallow-ebm-dead00.tmp",
        "records/cell/.shallow-ebm-dead01.tmp",
        ".shallow-ebm-alive0.tmp",
        ".tmpAbC123",
    ];
    for name in names {
        let hours = if name.contains("alive") { 0 } else { 2 };
        let file = fs::File::create(folder.path(name)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_hours(hours))
            .unwrap();
    }
    folder.run("run e.toml --out .");
    assert_eq!(
        names.map(|name| folder.path(name).exists()),
        [false, false, true, true]
    );
}

#[test]
fn a_study_and_an_experiment_of_its_name_do_not_replace_each_other() {
    let folder = small("name = 'solved'");
    folder.run("run e.toml --out .");
    let (table, record) = (folder.text("solved.csv"), folder.text("solved.json"));
    let said = folder.expect(1, "study solved --quick --out .");
    assert!(said.contains("an experiment of its name"), "{said}");
    assert_eq!(folder.text("solved.csv"), table);

    let of_study = record.replace(r#""study":false"#, r#""study":true"#);
    fs::write(folder.path("solved.json"), of_study).unwrap();
    assert!(folder.expect(1, "run e.toml --out .").contains("the study"));
    folder.run("run e.toml --out . --force");
    folder.run("run e.toml --out .");
}

#[test]
fn force_does_not_replace_the_teacher() {
    let model = r#"{"version": 1, "dimension": 4, "weights": [1], "directions": [[1, 0, 0, 0]]}"#;
    let folder = small("[[variant]]\nlabel = 'a'\nteacher.file = './tiny.json'");
    fs::write(folder.path("tiny.json"), model).unwrap();
    let said = folder.expect(1, "run e.toml --out . --force");
    assert!(said.contains("would replace"), "{said}");
    assert_eq!(folder.text("tiny.json"), model);
    folder.run("run e.toml --out elsewhere");
}
