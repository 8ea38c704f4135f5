//! `[data]`: the NLL is that of `score`, test rows choose nothing, and the split hides no copies.

use std::fs;

use shallow_ebm::runner::Record;

use super::spins::scores;
use super::support::{Folder, number};

const HEAD: &str = "name = 'own'\nsizes = [60, 300]\nestimators = ['mle']\nrepetitions = 2\n";
const APART: &str = "[data]\nfile = 'a.csv'\nvalidation = 'b.csv'\ntest = 'c.csv'\n";
const CAP: &str = r#"{"version": 1, "dimension": 3, "weights": [-4], "directions": [[1, 0, 0]], "biases": [0.2]}"#;

/// A folder with four samples of one model, `a.csv` to `d.csv`, and this experiment.
fn folder(base: &str, rest: &str) -> Folder {
    let folder = Folder::with_fixture("cube_v2");
    fs::write(folder.path("cap.json"), CAP).unwrap();
    let model = if base == "cube" {
        "walsh.json"
    } else {
        "cap.json --coordinates lat-lon"
    };
    for (seed, name) in ["a", "b", "c", "d"].iter().enumerate() {
        let drawn = folder
            .command(&format!("sample {model} --count 400 --seed {seed}"))
            .output();
        fs::write(folder.path(format!("{name}.csv")), drawn.unwrap().stdout).unwrap();
    }
    fs::write(
        folder.path("e.toml"),
        format!("{HEAD}base = '{base}'\n{rest}"),
    )
    .unwrap();
    folder
}

fn nll(folder: &Folder, model: &str, file: &str) -> f64 {
    -scores(folder, model, file).iter().sum::<f64>() / 400.0
}

#[test]
fn the_nll_is_what_score_gives_and_nears_the_truths() {
    for (base, truth, tolerance) in [("cube", "walsh.json", 1e-12), ("sphere", "cap.json", 0.005)] {
        let folder = folder(base, APART);
        let said = folder.run("run e.toml --out .");
        assert!(
            said.contains("a: 400 rows to train on, 400 from their own file"),
            "{said}"
        );
        assert!(
            said.contains("mean NLL of F2") && !said.contains("warning"),
            "{said}"
        );
        let (runs, least) = (folder.rows("own_runs.csv"), nll(&folder, truth, "c.csv"));
        assert_eq!(runs.len(), 8);
        for run in runs.iter().filter(|run| run["n"] == "300") {
            let found = number(run, "nll");
            assert!(
                (found - nll(&folder, &run["record"], "c.csv")).abs() < tolerance,
                "{run:?}"
            );
            assert!((found - least).abs() < 0.06, "{found} against {least}");
            assert!(run["kl"].is_empty() && run["kl_uniform"].is_empty());
        }
        // Each repetition has rows of its own.
        assert_ne!(runs[0]["nll"], runs[1]["nll"]);
        let points = folder.rows("own.csv");
        assert!(points.iter().all(|point| point["metric"] == "nll"));
        let mean = (number(&runs[0], "nll") + number(&runs[1], "nll")) / 2.0;
        assert!((number(&points[0], "mean") - mean).abs() < 1e-12);
        assert!(folder.text("own.svg").contains("Data: a"));

        folder.run("report --out .");
        let gap = number(&points[2], "mean") - number(&points[0], "mean");
        let report = folder.text("report.md");
        let row = Vec::from_iter(
            report
                .lines()
                .find(|line| line.contains("| 60 |"))
                .unwrap()
                .split(" | "),
        );
        assert_eq!(row[7], format!("{mean:.4}"));
        let shown: f64 = row[9].split(' ').next().unwrap().parse().unwrap();
        assert!(
            (shown / gap - 1.0).abs() < 0.01 && report.contains("| F2 − F1 |"),
            "{report}"
        );
    }
}

#[test]
fn test_rows_choose_nothing_and_no_changed_file_reuses_a_record() {
    let folder = folder("cube", APART);
    let models = |trained: usize| {
        let said = folder.run("run e.toml --out .");
        assert!(said.contains(&format!("trained {trained} of 8")), "{said}");
        let runs = folder.rows("own_runs.csv").into_iter();
        Vec::from_iter(runs.map(|run| Record::read_any(folder.path(&run["record"])).unwrap().model))
    };
    let first = models(8);
    assert_eq!(models(0), first);
    let add_row = |file: &str| {
        fs::write(folder.path(file), folder.text(file) + &"1,1,1\n".repeat(30)).unwrap()
    };
    add_row("c.csv");
    assert_eq!(models(8), first);
    // The control: the same change to the validation rows does choose other models.
    add_row("b.csv");
    assert_ne!(models(8), first);
    add_row("a.csv");
    models(8);
}

#[test]
fn the_split_is_seeded_and_stated_and_keeps_copies_together_on_the_sphere_only() {
    for (base, rows) in [
        (
            "sphere",
            "560 rows to train on, 70 from `file` to validate, and 70",
        ),
        ("cube", "560 rows"),
    ] {
        let folder = folder(base, "[data]\nfile = 'copies.csv'\n");
        let hundred = Vec::from_iter(
            folder
                .text("a.csv")
                .lines()
                .take(101)
                .map(|line| format!("{line}\n")),
        );
        let copies = |times| hundred[0].clone() + &hundred[1..].concat().repeat(times);
        fs::write(folder.path("copies.csv"), copies(7)).unwrap();
        let said = folder.run("run e.toml --dry-run --seed 5");
        assert!(said.contains(rows) && said.contains("seed 5"), "{said}");
        // With 95 points seven times over, a tenth of the rows is no whole number of points.
        let fewer = hundred[0].clone() + &hundred[1..96].concat().repeat(7);
        fs::write(folder.path("copies.csv"), fewer).unwrap();
        let held = if base == "sphere" {
            "70 from `file` to test"
        } else {
            "67 from `file` to test"
        };
        assert!(folder.run("run e.toml --dry-run").contains(held));
    }
    let folder = folder("cube", "spaces = ['pairwise']\n[data]\nfile = 'a.csv'\n");
    let held_out = |seed: u64| {
        folder.run(&format!("run e.toml --out . --seed {seed}"));
        let record = folder.path(&folder.rows("own_runs.csv")[0]["record"]);
        Record::read_any(record).unwrap().settings.held_out.unwrap()
    };
    assert!(held_out(1) == held_out(1) && held_out(1) != held_out(2));
}

#[test]
fn every_estimator_runs_on_data() {
    let quick = "[[variant]]\nlabel = 'all'\nestimators = ['mle', 'cnce', 'ksd', 'f1sd', 'f2sd']\nsizes = [300]\n\
                 repetitions = 1\nneurons = 20\nsteps = 100\nstep_sizes = [0.05, 0.5]\nlambdas = [0]\n";
    let folder = folder("sphere", &format!("{APART}{quick}"));
    folder.run("run e.toml --out .");
    let runs = folder.rows("own_runs.csv");
    assert_eq!(runs.len(), 10);
    for run in runs {
        // The uniform law has 2.53.
        assert!(number(&run, "nll") < 2.3, "{run:?}");
        assert_eq!(run["ksd"].is_empty(), run["estimator"] != "ksd");
    }
    assert!(
        folder
            .rows("own.csv")
            .iter()
            .all(|point| point["space"] != "teacher")
    );
}

#[test]
fn the_readers_keys_are_those_of_the_flags() {
    let folder = folder(
        "sphere",
        "[data]\nfile = 'r.csv'\ncolumns = [3, 'east']\ncoordinates = 'Lat-Lon'\nunit = 'radians'\ncounts = 'k'\n",
    );
    let rows = (0..200).map(|i| format!("2,{},{}\n", f64::from(i) / 40.0, f64::from(i) / 200.0));
    fs::write(
        folder.path("r.csv"),
        "k,east,up\n".to_owned() + &String::from_iter(rows),
    )
    .unwrap();
    assert!(
        folder
            .run("run e.toml --dry-run")
            .contains("320 rows to train on")
    );
    fs::write(
        folder.path("e.toml"),
        folder.text("e.toml").replace("unit = 'radians'", ""),
    )
    .unwrap();
    assert!(
        folder
            .expect(1, "run e.toml")
            .contains("add `data.unit` degrees")
    );
}

#[test]
fn bad_data_are_refused_by_name_before_any_work() {
    let one = |rest: &str| format!("[data]\nfile = 'a.csv'\n{rest}");
    let cases = [
        (
            "cube",
            one("validation = 'a.csv'"),
            "`data.validation` repeats `data.file`",
        ),
        (
            "sphere",
            one("[[variant]]\nlabel = 'x'\nsizes = [321]"),
            "`sizes` holds 321, but `data.file` has 320 rows",
        ),
        (
            "sphere",
            one("test = 'a.csv'"),
            "`data.test` repeats `data.file`",
        ),
        (
            "cube",
            one("test = 'b.csv'\nvalidation = 'b.csv'"),
            "`data.test` repeats `data.validation`",
        ),
        (
            "sphere",
            one("test = 'nowhere.csv'"),
            "`data.test`: cannot read",
        ),
        ("sphere", one("tests = 'b.csv'"), "unknown key `data.tests`"),
        (
            "sphere",
            one("[teacher]\nweights = [1]"),
            "`data` takes the place of `teacher`",
        ),
        (
            "sphere",
            "selection = 'teacher-kl'\n".to_owned() + &one(""),
            "data have no teacher",
        ),
        (
            "sphere",
            "dimension = 4\n".to_owned() + &one(""),
            "the data have 3",
        ),
        (
            "sphere",
            "[data]\ntest = 'b.csv'".into(),
            "missing key `data.file`",
        ),
        (
            "cube",
            one("normalize = true"),
            "`data.normalize` is for the sphere",
        ),
        (
            "cube",
            one("test = 'narrow.csv'"),
            "`data.test` has points of 2 coordinates",
        ),
        (
            "cube",
            "[data]\nfile = 'narrow.csv'".into(),
            "would have under 2 rows",
        ),
        (
            "cube",
            "[data]\nfile = 'narrow.csv'\ntest = 'turned.csv'".into(),
            "in another order",
        ),
    ];
    let folders = [folder("sphere", ""), folder("cube", "")];
    for (base, rest, cause) in cases {
        let folder = &folders[usize::from(base == "cube")];
        fs::write(folder.path("narrow.csv"), "p,q\n1,0\n0,1\n1,1\n").unwrap();
        fs::write(folder.path("turned.csv"), "q,p\n1,0\n0,1\n").unwrap();
        fs::write(
            folder.path("e.toml"),
            format!("{HEAD}base = '{base}'\n{rest}"),
        )
        .unwrap();
        let said = folder.expect(1, "run e.toml");
        assert!(
            said.contains(cause) && !folder.path("results").exists(),
            "{cause}: {said}"
        );
    }
}

#[test]
fn not_even_force_replaces_the_data() {
    let folder = folder("cube", "[data]\nfile = 'own.csv'\n");
    fs::rename(folder.path("a.csv"), folder.path("own.csv")).unwrap();
    let before = folder.text("own.csv");
    assert!(
        folder
            .expect(1, "run e.toml --out . --force")
            .contains("the results would replace")
    );
    assert_eq!(folder.text("own.csv"), before);
}
