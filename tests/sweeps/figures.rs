//! The paper's sweeps, end to end at the quick preset.

use std::fs;

use shallow_ebm::runner::Record;

use super::support::{Folder, Row, number, printed};

/// A line for each curve: what it shows, and at which sizes.
fn layout(rows: &[Row]) -> String {
    let curve = |row: &Row| {
        let columns = [
            "panel",
            "variant",
            "teacher",
            "dimension",
            "neurons",
            "estimator",
            "space",
            "metric",
        ];
        columns.map(|column| row[column].as_str()).join(" ")
    };
    let line = |points: &[Row]| {
        let sizes: Vec<&str> = points.iter().map(|row| row["n"].as_str()).collect();
        format!("{}: {}\n", curve(&points[0]), sizes.join(" "))
    };
    rows.chunk_by(|a, b| curve(a) == curve(b))
        .map(line)
        .collect()
}

#[test]
fn every_figure_is_made_and_can_be_checked_from_its_files() {
    let folder = Folder::new();
    let options = "--quick --repetitions 2";
    let figure3 = || {
        printed(
            0,
            folder
                .command_of(env!("CARGO_BIN_EXE_figure3"), options)
                .output()
                .unwrap(),
        )
    };
    assert!(figure3().contains("trained 198 of 198 runs"));
    assert!(figure3().contains("trained 0 of 198 runs"));
    // Five teachers, and Figure 3's is done.
    assert!(
        folder
            .run(&format!("figure all {options}"))
            .contains("trained 792 of 990 runs")
    );

    let mut layouts = String::new();
    for figure in [1, 2, 3, 6, 7] {
        let table = format!("results/quick/figure{figure}.csv");
        let rows = folder.rows(&table);
        layouts += &format!("Figure {figure}\n{}", layout(&rows));
        assert!(
            rows.iter()
                .all(|row| number(row, "mean").is_finite() && row["repetitions"] == "2")
        );

        // The picture follows from that table alone.
        let elsewhere = Folder::new();
        fs::copy(
            folder.path(table),
            elsewhere.path(format!("figure{figure}.csv")),
        )
        .unwrap();
        elsewhere.run(&format!("figure {figure} --plot-only --out ."));
        let svg = folder.text(&format!("results/quick/figure{figure}.svg"));
        assert!(
            svg.contains("Quick preset") && svg == elsewhere.text(&format!("figure{figure}.svg"))
        );
    }
    let header = |name: &str| {
        folder
            .text(&format!("results/quick/{name}"))
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    insta::assert_snapshot!(
        "tables",
        format!(
            "{}\n{}\n{layouts}",
            header("figure3.csv"),
            header("figure3_runs.csv")
        )
    );
    for figure in 1..=7 {
        assert!(
            fs::read(folder.path(format!("results/quick/figure{figure}.png")))
                .unwrap()
                .starts_with(b"\x89PNG")
        );
    }

    let runs = folder.rows("results/quick/figure3_runs.csv");
    for run in &runs {
        let record = Record::read(folder.path("results/quick").join(&run["record"])).unwrap();
        assert_eq!(record.recompute_kl(), Some(number(run, "kl")));
    }
    for point in folder
        .rows("results/quick/figure3.csv")
        .iter()
        .filter(|point| point["space"] != "teacher")
    {
        let same_cell = |run: &&Row| {
            ["estimator", "space", "n"]
                .iter()
                .all(|&column| run[column] == point[column])
        };
        let values: Vec<f64> = runs
            .iter()
            .filter(same_cell)
            .map(|run| number(run, &point["metric"]))
            .collect();
        assert!((number(point, "mean") - (values[0] + values[1]) / 2.0).abs() < 1e-12);
        assert!((number(point, "sd") - (values[0] - values[1]).abs() / 2f64.sqrt()).abs() < 1e-12);
        // The uniform measure scores 0.085 or 0.10, and so does a model that has learnt nothing.
        if point["metric"] == "kl" && number(point, "n") >= 3000.0 {
            assert!(number(point, "mean") < 0.06, "{point:?}");
        }
    }
}

#[test]
fn a_dry_run_lists_the_papers_sizes_and_writes_nothing() {
    let folder = Folder::new();
    // The forecast that ends it depends on the machine.
    let said = folder.run("figure 3 --dry-run");
    insta::assert_snapshot!(said.split_once("estimated time").unwrap().0);
    assert!(!folder.path("results").exists());
}
