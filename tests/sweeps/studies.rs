//! `study`, and the verdicts that `report` gives on its tables.

use std::fs;

use super::support::{Folder, number};

#[test]
fn a_study_resumes_from_shards_and_is_redrawn_from_its_table() {
    let folder = Folder::new();
    let study = |flags: &str| folder.run(&format!("study stein-dimension --quick {flags}"));
    assert!(study("--out whole --threads 1").contains("trained 6 of 6"));
    study("--out shared --shard 1/2");
    study("--out shared --shard 2/2");
    assert!(study("--out shared").contains("trained 0 of 6"));
    let table = |out: &str| folder.text(&format!("{out}/stein-dimension.csv"));
    assert_eq!(table("whole"), table("shared"));

    fs::remove_dir_all(folder.path("shared/records")).unwrap();
    fs::remove_file(folder.path("shared/stein-dimension.svg")).unwrap();
    study("--out shared --plot-only");
    let picture = |out: &str| folder.text(&format!("{out}/stein-dimension.svg"));
    assert_eq!(picture("whole"), picture("shared"));
}

#[test]
fn an_unknown_study_is_refused_with_the_names() {
    let message = Folder::new().expect(2, "study seperation");
    assert!(
        message.contains("separation") && message.contains("stein-dimension"),
        "{message}"
    );
}

#[test]
fn every_study_writes_its_files_and_gets_its_verdicts() {
    let folder = Folder::new();
    let names = [
        "solved",
        "separation",
        "radius",
        "rate",
        "trade-off",
        "stein-dimension",
        "neurons",
    ];
    for name in names {
        folder.run(&format!("study {name} --quick --repetitions 1 --out out"));
        assert!(folder.path(format!("out/{name}.png")).exists(), "{name}");
    }
    assert!(
        folder
            .text("out/separation.csv")
            .starts_with("dimension,ratio,least_kl,lower_bound\n")
    );
    let rows = folder.rows("out/separation.csv");
    let row = rows
        .iter()
        .find(|row| row["dimension"] == "15" && number(row, "ratio") == 10.0);
    assert!((number(row.unwrap(), "least_kl") - 0.0241).abs() < 1e-4);

    folder.run("report --out out");
    let report = folder.text("out/report.md");
    for name in names {
        assert!(
            report.contains(&format!("### Study: {name} (quick preset)")),
            "{name}"
        );
    }
    assert!(
        !report.contains("Left out") && !report.contains("## Experiment"),
        "{report}"
    );
}

#[test]
fn a_verdict_follows_the_table() {
    let summary = |exponent: f64| {
        let folder = Folder::new();
        let mut table = "dimension,critic,n,repetition,scaled_sd,derived,bound\n".to_owned();
        for dimension in [4.0f64, 8.0, 16.0] {
            for (critic, repetition) in [("f1", 0), ("f1", 1), ("f2", 0), ("f2", 1)] {
                let sd = dimension.powf(exponent + 1e-3 * f64::from(repetition));
                table += &format!(
                    "{dimension},{critic},100,{repetition},{sd},1,{}\n",
                    dimension.powf(1.5)
                );
            }
        }
        fs::write(folder.path("stein-dimension.csv"), table).unwrap();
        let printed = folder.run("report --out .");
        Vec::from_iter(
            printed
                .lines()
                .filter_map(|line| Some(line.strip_prefix("   2 ")?.to_owned())),
        )
    };
    // It must grow, and more slowly than the bound.
    assert_eq!(summary(1.0), ["supported", "supported"]);
    assert_eq!(summary(-0.5), ["not supported", "supported"]);
    assert_eq!(summary(2.0), ["supported", "not supported"]);
    assert_eq!(summary(0.0), ["inconclusive", "supported"]);
}
