//! However the work is cut up, interrupted or repeated, the tables are the same bytes.

use std::fs;
use std::process::{Child, Stdio};

use super::support::{Folder, TINY, tiny_with};

fn start(folder: &Folder, arguments: &str) -> Child {
    folder
        .command(arguments)
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

#[test]
fn the_thread_count_changes_nothing_and_the_seed_does() {
    let folder = Folder::with_experiment(TINY);
    folder.run("run e.toml --threads 1 --out one");
    folder.run("run e.toml --threads 3 --out three");
    folder.run("run e.toml --seed 1 --out other");
    assert_eq!(folder.tables("one"), folder.tables("three"));
    assert_ne!(folder.tables("one")[0], folder.tables("other")[0]);
}

#[test]
fn three_shards_with_one_killed_and_rerun_equal_one_process() {
    let folder = Folder::with_experiment(TINY);
    folder.run("run e.toml --out whole");

    let mut victim = start(&folder, "run e.toml --shard 2/3 --threads 1");
    let has_saved = || {
        let cells = fs::read_dir(folder.path("results/records"))
            .into_iter()
            .flatten();
        cells
            .flatten()
            .any(|cell| cell.path().join("tuning.json").exists())
    };
    while !has_saved() && victim.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    let others = ["1/3", "3/3"].map(|shard| start(&folder, &format!("run e.toml --shard {shard}")));
    victim.kill().unwrap();
    victim.wait().unwrap();
    folder.run("run e.toml --shard 2/3");
    assert!(others.map(|mut shard| shard.wait().unwrap().success()) == [true; 2]);

    assert!(
        !folder.path("results/tiny.csv").exists(),
        "a shard draws nothing"
    );
    assert!(
        folder
            .run("run e.toml --dry-run")
            .contains("132 of 132 runs done")
    );
    assert!(folder.run("run e.toml").contains("trained 0 of 132 runs"));
    assert_eq!(folder.tables("results"), folder.tables("whole"));
}

#[test]
fn two_processes_on_the_same_work_damage_nothing() {
    let folder = Folder::with_experiment(TINY);
    folder.run("run e.toml --out alone");
    let rivals = [(); 2].map(|()| start(&folder, "run e.toml"));
    assert!(rivals.map(|mut rival| rival.wait().unwrap().success()) == [true; 2]);
    assert_eq!(folder.tables("results"), folder.tables("alone"));
    let said = folder.run("run e.toml");
    assert!(
        said.contains("trained 0 of") && !said.contains("damaged"),
        "{said}"
    );
}

#[test]
fn a_damaged_record_is_reported_and_recomputed() {
    let folder = Folder::with_experiment(TINY);
    folder.run("run e.toml");
    let tables = folder.tables("results");
    let records: Vec<String> = folder
        .rows("results/tiny_runs.csv")
        .iter()
        .map(|run| format!("results/{}", run["record"]))
        .collect();
    let damage = [
        (0, folder.text(&records[0])[..500].to_owned()),
        (
            2,
            folder
                .text(&records[2])
                .replacen("\"kl\":0.", "\"kl\":1.", 1),
        ),
        (4, folder.text(&records[5])),
        (6, folder.text(&records[8])),
    ];
    for (index, text) in &damage {
        fs::write(folder.path(&records[*index]), text).unwrap();
    }
    let said = folder.run("run e.toml");
    assert!(
        said.contains("trained 4 of")
            && said.matches("damaged").count() == 4
            && said.replace('\\', "/").contains(&records[2]),
        "{said}"
    );
    assert_eq!(folder.tables("results"), tables);
}

#[test]
fn only_what_has_changed_is_trained_and_other_records_are_left_alone() {
    let folder = Folder::with_experiment(TINY);
    folder.run("run e.toml");
    let rerun = |changes: &str| {
        fs::write(folder.path("e.toml"), tiny_with(changes)).unwrap();
        folder.run("run e.toml")
    };
    assert!(rerun("repetitions = 3").contains("trained 12 of"));
    // The bandwidth matters to the four KSD cells only.
    assert!(rerun("bandwidth = 0.5").contains("trained 44 of"));
    assert!(rerun("name = \"renamed\"").contains("trained 0 of"));
}

#[test]
fn a_damaged_tuning_is_repaired_even_when_no_repetition_needs_it() {
    let folder = Folder::with_experiment(TINY);
    folder.run("run e.toml");
    let record = &folder.rows("results/tiny_runs.csv")[0]["record"];
    let tuning = format!("results/{}", record.replace("0.json", "tuning.json"));
    let whole = folder.text(&tuning);
    fs::write(folder.path(&tuning), &whole[..90]).unwrap();
    let said = folder.run("run e.toml");
    assert!(
        said.contains("damaged") && said.contains("trained 9 of"),
        "{said}"
    );
    assert_eq!(folder.text(&tuning), whole);
}
