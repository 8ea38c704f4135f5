//! `base = "cube"`: exact results, the baseline, refusals, and records that `score` and `sample` take.

use std::fs;

use shallow_ebm::runner::Record;

use super::support::{Folder, number};

const RING: &str = r#"name = "ring"
base = "cube"
dimension = 6
sizes = [4000]
estimators = ["mle", "cnce"]
spaces = ["f1", "f2", "pairwise"]
repetitions = 1
teacher.formula = "-0.4*sum(i, 1, D, x[i]*x[i+1]) + 0.3*x1"
"#;

/// Every row of six spins as a table, and the ring's log-probability of each.
fn ring_by_hand() -> (String, Vec<f64>) {
    let rows = (0..64).map(|k| [0, 1, 2, 3, 4, 5].map(|i| 1 - 2 * (k >> i & 1)));
    let bonds = |s: [i32; 6]| f64::from((0..6).map(|i| s[i] * s[(i + 1) % 6]).sum::<i32>());
    let logs = Vec::from_iter(rows.clone().map(|s| 0.4 * bonds(s) - 0.3 * f64::from(s[0])));
    let log_z = logs.iter().map(|log| log.exp()).sum::<f64>().ln();
    let table = rows.map(|s| s.map(|s| s.to_string()).join(",") + "\n");
    (
        table.collect(),
        logs.iter().map(|log| log - log_z).collect(),
    )
}

/// What `score` prints for a model on a file.
pub fn scores(folder: &Folder, model: &str, file: &str) -> Vec<f64> {
    let said = folder.run(&format!("score {model} {file}"));
    said.lines().filter_map(|line| line.parse().ok()).collect()
}

#[test]
fn every_space_learns_a_ring_and_its_kl_is_the_sum_over_the_corners() {
    let (folder, (table, truth)) = (Folder::with_experiment(RING), ring_by_hand());
    let said = folder.run("run e.toml --out .");
    assert!(
        said.contains("mean KL of pairwise") && !said.contains("warning"),
        "{said}"
    );
    fs::write(folder.path("corners.csv"), table).unwrap();
    let kl = |model: &[f64]| {
        truth
            .iter()
            .zip(model)
            .map(|(p, q)| p.exp() * (p - q))
            .sum::<f64>()
    };
    let runs = folder.rows("ring_runs.csv");
    assert_eq!(runs.len(), 6);
    for run in &runs {
        let logs = scores(&folder, &run["record"], "corners.csv");
        assert!((logs.iter().map(|log| log.exp()).sum::<f64>() - 1.0).abs() < 1e-12);
        assert!((kl(&logs) - number(run, "kl")).abs() < 1e-12, "{run:?}");
        assert!((kl(&[-64f64.ln(); 64]) - number(run, "kl_uniform")).abs() < 1e-12);
        // All 63 free parameters would cost 63/2n = 0.008.
        assert!(
            number(run, "kl") < 0.016 && run["fisher"].is_empty(),
            "{run:?}"
        );
        assert_eq!(run["neurons_used"].is_empty(), run["space"] != "f1");
    }
    assert!(
        folder
            .text("ring.svg")
            .contains("Pairwise: the Ising model")
    );
    folder.run("report --out .");
    assert!(
        folder
            .text("report.md")
            .contains("| KL of pairwise | F1 / pairwise | F2 / pairwise |")
    );

    let again = folder.run("run e.toml --out other --threads 1");
    assert!(again.contains("trained 6 of 6"));
    assert_eq!(
        folder.text("ring_runs.csv"),
        folder.text("other/ring_runs.csv")
    );
}

#[test]
fn a_small_sample_of_a_target_without_fields_is_not_left_at_the_uniform_law() {
    let text = RING
        .replace("[4000]", "[100, 300]")
        .replace(" + 0.3*x1", "")
        .replace("\"f1\", ", "");
    let folder = Folder::with_experiment(&text);
    folder.run("run e.toml --out .");
    for run in folder.rows("ring_runs.csv") {
        assert!(
            number(&run, "kl") < 0.5 * number(&run, "kl_uniform"),
            "{run:?}"
        );
    }
}

#[test]
fn descent_and_finite_widths_work_and_the_baseline_is_solved_beside_them() {
    let variants = "neurons = 80\n[[variant]]\nlabel = 'solved'\n\
                    [[variant]]\nlabel = 'descent'\nsteps = 400\nstep_sizes = [0.3, 1]\nlambdas = [0]\nbatch_size = 300\n";
    let folder = Folder::with_experiment(&format!("{RING}{variants}"));
    folder.run("run e.toml --out .");
    let runs = folder.rows("ring_runs.csv");
    assert_eq!(runs.len(), 12);
    for run in runs {
        assert!(
            number(&run, "kl") < 0.25 * number(&run, "kl_uniform"),
            "{run:?}"
        );
        let descends = run["variant"] == "descent" && run["space"] != "pairwise";
        assert_eq!(number(&run, "step_size") > 0.0, descends);
    }
}

#[test]
fn a_network_teacher_sees_the_spins_and_its_record_gives_the_kl_again() {
    let network = "teacher = { weights = [2], directions = [[1, 0, 0, 0, 0, 0]], biases = [0.5] }";
    let text = RING
        .replace("teacher.formula", &format!("{network}\n#"))
        .replace(", \"cnce\"", "");
    let folder = Folder::with_experiment(&text);
    folder.run("run e.toml --out .");
    // f is 3 where s₁ = 1, and 0 elsewhere.
    let p = 1.0 / (1.0 + 3f64.exp());
    let expected = 2f64.ln() + p * p.ln() + (1.0 - p) * (1.0 - p).ln();
    for run in folder.rows("ring_runs.csv") {
        assert!((number(&run, "kl_uniform") - expected).abs() < 1e-12);
        let record = Record::read_any(folder.path(&run["record"])).unwrap();
        assert_eq!(record.recompute_kl(), Some(number(&run, "kl")));
    }
}

#[test]
fn what_the_cube_cannot_do_is_refused_by_name_before_any_work() {
    let cases = [
        ("\"cnce\"]", "\"ksd\"]", "`estimators` holds \"ksd\""),
        ("\"cnce\"]", "\"f1sd\"]", "Stein loss"),
        (
            "dimension = 6",
            "dimension = 21",
            "`dimension` is 21, but must be from 2 to 20",
        ),
        ("dimension = 6", "dimension = 900", "`dimension` is 900"),
        ("base = \"cube\"", "", "`spaces` holds \"pairwise\""),
        ("\"cube\"", "\"torus\"", "one of \"sphere\", \"cube\""),
        ("repetitions = 1", "biases = false", "`biases` is false"),
        ("repetitions = 1", "noise = 0.1", "`noise` has no use"),
        (
            "repetitions = 1",
            "sampler = 'uniform'",
            "`sampler` has no use",
        ),
        (
            "0.3*x1",
            "log(6 + sum(i, 1, D, x[i]))",
            "no finite energy at x1, x2, … = -1.000, -1.000",
        ),
    ];
    for (old, new, cause) in cases {
        let folder = Folder::with_experiment(&RING.replace(old, new));
        let said = folder.expect(1, "run e.toml");
        assert!(
            said.contains(cause) && !folder.path("results").exists(),
            "{said}"
        );
    }
}

#[test]
fn the_stored_kinds_of_model_keep_their_meaning() {
    let folder = Folder::with_fixture("cube_v2");
    let rows = [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [1.0, -1.0, -1.0]];
    fs::write(folder.path("rows.csv"), "a,b,c\n1,1,1\n0,1,1\n1,0,0\n").unwrap();
    let series = |[a, b, c]: [f64; 3]| 0.5 * a - c + 0.25 * a * b - 0.75 * a * c + 2.0 * a * b * c;
    let network =
        |[a, b, c]: [f64; 3]| (3.0 * (a + b - 0.5).max(0.0) - (0.5 * c - b + 1.0).max(0.0)) / 2.0;
    for (file, f) in [
        ("walsh.json", series as fn([f64; 3]) -> f64),
        ("spin-network.json", network),
    ] {
        let corners = (0..8).map(|k| [0, 1, 2].map(|i| f64::from(1 - 2 * (k >> i & 1))));
        let z: f64 = corners.clone().map(|s| (-f(s)).exp()).sum();
        let found = scores(&folder, file, "rows.csv");
        assert_eq!(found.len(), 3);
        for (found, row) in found.iter().zip(rows) {
            assert!((found + f(row) + z.ln()).abs() < 1e-12, "{file}");
        }
        let drawn = folder.run(&format!("sample {file} --count 20000"));
        assert!(drawn.starts_with("x1,x2,x3\n"));
        for s in corners {
            let line = s.map(|s| s.to_string()).join(",");
            let share = drawn.lines().filter(|drawn| *drawn == line).count() as f64 / 20_000.0;
            assert!((share - (-f(s)).exp() / z).abs() < 0.015, "{file}: {line}");
        }
        for command in [
            "test {} rows.csv",
            "plot {} --out map.png",
            "sample {} --count 1 --coordinates lat-lon",
        ] {
            assert!(
                folder
                    .expect(1, &command.replace("{}", file))
                    .contains("the cube")
            );
        }
    }
    let teacher = "name = 'e'\nsizes = [50]\nestimators = ['mle']\nteacher.file = 'walsh.json'\n";
    fs::write(folder.path("e.toml"), teacher).unwrap();
    assert!(
        folder
            .expect(1, "run e.toml")
            .contains("set `base = \"cube\"`")
    );
}

#[test]
fn spins_as_people_save_them_score_alike_or_are_refused_by_cause() {
    let folder = Folder::with_fixture("cube_v2");
    let said = |code, text: &str| {
        fs::write(folder.path("rows.csv"), text).unwrap();
        folder.expect(code, "score walsh.json rows.csv")
    };
    let numbers = |text| {
        Vec::from_iter(
            said(0, text)
                .lines()
                .filter_map(|line| line.parse::<f64>().ok()),
        )
    };
    let clean = numbers("1,-1,1\n-1,-1,-1\n-1,1,1\n1,1,-1\n");
    assert_eq!(clean.len(), 4);
    for same in [
        "1,0,1\n0,0,0\n0,1,1\n1,1,0\n",
        "A survey\n\nx;y;no\r\n1;0;1\r\n0;0;0\r\n\r\n0;1;1\r\n1;1;0",
        "n_1,n_2,n\n1,0,1\n0,0,0\n0,1,1\n1,1,0\n",
        "0,1,2\n1,0,1\n0,0,0\n0,1,1\n1,1,0\n",
        ",0,1,2\n0,1,0,1\n1,0,0,0\n2,0,1,1\n3,1,1,0\n",
        "+1.0 -1.0 +1.0\n-1.0 -1.0 -1.0\n-1.0 +1.0 +1.0\n+1.0 +1.0 -1.0\n",
        "who,X3,X1,X2\nAda,1,1,0\nBo,0,0,0\nCy,1,0,1\nDi,0,1,1\n",
        "id,who,a,b,c\n7,Ada,1,0,1\n9,Bo,0,0,0\n12,Cy,0,1,1\n15,Di,1,1,0\n",
    ] {
        assert_eq!(numbers(same), clean, "{same}");
    }
    for (text, cause) in [
        (
            "a,b,c\n1,0,1\n1,2,0\n",
            "line 3: column b holds `2`, which is no spin",
        ),
        (
            "1,0,1\n1,0.5,0\n",
            "line 2: column 2 holds `0.5`, which is no spin",
        ),
        (
            "a,b,c\n1,0,1\n1,NA,0\n",
            "line 3: column b holds `NA`, which is no spin",
        ),
        ("a,b,c\n1,0,1\n1,,0\n", "line 3: column b holds nothing"),
        (
            "1,-1,1\n1,0,-1\n",
            "line 2: column 2 holds 0, but line 1 has -1",
        ),
        ("a,b,c,d\n1,0,1,yes\n1,1,0,no\n", "column d holds `yes`"),
        ("x1,x2,x3,y\n1,0,1,0\n1,1,0,1\n", "column y may be a spin"),
        ("a,b,c,count\n1,0,1,7\n1,1,0,2\n", "looks like counts"),
        (&("1,".repeat(20) + "1\n"), "from 2 to 20 spins"),
    ] {
        assert!(said(1, text).contains(cause), "{}", said(1, text));
    }
}
