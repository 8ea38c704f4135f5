//! `shallow-ebm report` on made-up results, whose verdicts are known in advance.

use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;

const RUNS_HEADER: &str = "variant,teacher,dimension,neurons,estimator,space,n,repetition,\
                           step_size,lambda,stopped_at,diverged,kl,ksd,f1sd,record,kl_uniform,warnings";
const SEEDS_HEADER: &str = "repetition,steps,diverged,kl,total_variation,energy_offset,\
                            share_off_teacher,share_positive,slope,power_law_residual,\
                            exponential_residual,record";
/// Student's 97.5% point at nine degrees of freedom, from a printed table.
const T_9: f64 = 2.2622;

/// One made-up repetition.
#[derive(Clone)]
struct Run {
    variant: &'static str,
    teacher: &'static str,
    neurons: usize,
    estimator: &'static str,
    space: &'static str,
    n: usize,
    repetition: usize,
    warnings: &'static str,
    diverged: bool,
    kl: f64,
    ksd: f64,
}

/// +1 and −1 by turns: over ten repetitions the mean is 0, and its standard error ⅓.
fn sign(repetition: usize) -> f64 {
    if repetition.is_multiple_of(2) {
        1.0
    } else {
        -1.0
    }
}

/// A world in which every claim holds. KL falls as n^(−½), and the gap is 1 ± 0.3 for the light
/// teachers and 2 ± 0.3 for the heavy. The data of a repetition move both spaces by far more than
/// that, so only a paired comparison can see the gap.
fn as_the_paper_says(repetitions: usize) -> Vec<Run> {
    let gaps = [
        ("one_2", 1.0),
        ("one_10", 2.0),
        ("two_-2.5", 1.0),
        ("two_-5", 2.0),
        ("four_7.5", 1.0),
    ];
    let mut runs = Vec::new();
    for (teacher, gap) in gaps {
        for (estimator, sizes) in [
            ("mle", &[100, 400, 900][..]),
            ("ksd", &[100, 400]),
            ("f1sd", &[100, 400]),
        ] {
            for (&n, repetition) in sizes
                .iter()
                .flat_map(|n| (0..repetitions).map(move |r| (n, r)))
            {
                let luck = repetition as f64;
                let kl = (-luck).exp() / (n as f64).sqrt();
                let f1 = Run {
                    variant: "paper",
                    teacher,
                    neurons: 500,
                    estimator,
                    space: "f1",
                    n,
                    repetition,
                    warnings: "",
                    diverged: false,
                    kl,
                    ksd: luck - 4.0,
                };
                let (kl, ksd) = (
                    kl * (gap + 0.3 * sign(repetition)).exp(),
                    f1.ksd + 0.1 * sign(repetition),
                );
                runs.extend([
                    f1.clone(),
                    Run {
                        space: "f2",
                        kl,
                        ksd,
                        ..f1
                    },
                ]);
            }
        }
    }
    runs
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Puts each run in the table of its figure.
    fn of_figures(runs: &[Run]) -> Self {
        let folder = Self::new();
        let figure = |run: &Run| match (run.teacher, run.estimator) {
            ("one_2", _) | ("one_10", "mle") => 1,
            ("two_-5", _) | ("two_-2.5", "mle") => 2,
            ("four_7.5", _) => 3,
            ("one_10", _) => 6,
            _ => 7,
        };
        for number in [1, 2, 3, 6, 7] {
            let own: Vec<Run> = runs
                .iter()
                .filter(|run| figure(run) == number)
                .cloned()
                .collect();
            if !own.is_empty() {
                folder.write_runs(&format!("figure{number}"), &own);
            }
        }
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn write_runs(&self, name: &str, runs: &[Run]) {
        let rows = runs.iter().map(|run| {
            let Run {
                variant,
                teacher,
                neurons,
                estimator,
                space,
                n,
                repetition,
                ..
            } = run;
            let Run {
                warnings,
                diverged,
                kl,
                ksd,
                ..
            } = run;
            format!(
                "{variant},{teacher},15,{neurons},{estimator},{space},{n},{repetition},\
                 0.05,0,300,{diverged},{kl},{ksd},,record.json,0.3,{warnings}\n"
            )
        });
        self.write(
            &format!("{name}_runs.csv"),
            &format!("{RUNS_HEADER}\n{}", rows.collect::<String>()),
        );
    }

    /// Ten seeds, each within 1% of these values of the columns from `total_variation` on.
    fn write_seeds(&self, values: [f64; 7]) {
        let rows = (0..10).map(|seed| {
            let values = values.map(|value| (value * (1.0 + 0.01 * sign(seed))).to_string());
            format!("{seed},4000,false,1e-5,{},none\n", values.join(","))
        });
        self.write(
            "figure4_seeds.csv",
            &format!("{SEEDS_HEADER}\n{}", rows.collect::<String>()),
        );
    }

    fn run(&self) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shallow-ebm"));
        command
            .args(["report", "--out", "."])
            .current_dir(self.0.path())
            .output()
            .unwrap()
    }

    fn report(&self) -> Report {
        let output = self.run();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{said}");
        let read = |name| fs::read_to_string(self.0.path().join(name)).unwrap();
        let table = read("report.csv");
        assert_eq!(
            table.lines().next(),
            Some("claim,case,effect,low,high,verdict")
        );
        let rows = table
            .lines()
            .skip(1)
            .map(|line| line.split(',').map(str::to_owned).collect());
        Report {
            rows: rows.collect(),
            markdown: read("report.md"),
            said,
        }
    }
}

struct Report {
    rows: Vec<Vec<String>>,
    markdown: String,
    said: String,
}

impl Report {
    fn verdicts(&self, claim: u8) -> Vec<&str> {
        self.rows
            .iter()
            .filter(|row| row[0] == claim.to_string())
            .map(|row| &*row[5])
            .collect()
    }

    /// The effect and the ends of its interval.
    fn estimate(&self, claim: u8, case: &str) -> [f64; 3] {
        let row = self
            .rows
            .iter()
            .find(|row| row[0] == claim.to_string() && row[1] == case);
        [2, 3, 4].map(|column| row.expect(case)[column].parse().unwrap())
    }

    #[track_caller]
    fn assert_says(&self, words: &str) {
        assert!(
            self.markdown.contains(words),
            "no {words:?} in\n{}",
            self.markdown
        );
    }
}

const YES: &str = "reproduced";
const NO: &str = "not reproduced";
const UNSURE: &str = "inconclusive";
const APART: &str = "not comparable";

#[test]
fn results_as_the_paper_describes_reproduce_every_comparable_claim() {
    let folder = Folder::of_figures(&as_the_paper_says(10));
    folder.write_seeds([0.002, -0.3, 0.5, 0.2, -1.0, 0.1, 0.5]);
    let report = folder.report();
    for (claim, cases) in [(1, 5), (2, 6), (3, 6), (4, 2), (7, 2)] {
        assert_eq!(report.verdicts(claim), vec![YES; cases], "claim {claim}");
    }
    assert_eq!(report.verdicts(5), [vec![YES; 3], vec![APART; 6]].concat());
    assert_eq!(report.verdicts(6), [YES, APART, YES, YES]);

    let half_width = T_9 * 0.3 / 3.0;
    let found = report.estimate(1, "one_10 mle n=900");
    let expected = [2.0, 2.0 - half_width, 2.0 + half_width];
    assert!(
        found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < 1e-4),
        "{found:?}"
    );
    assert!((report.estimate(2, "two_-5 vs two_-2.5 ksd n=400")[0] - 1.0).abs() < 1e-9);
    report.assert_says("| mle | f1 | 100 to 900 | -0.500 [-0.500, -0.500] | -0.25 (Corollary 1) |");
    report.assert_says("0 of 70 cells");
    assert!(!report.markdown.contains("missing"));
}

#[test]
fn contrary_results_reproduce_none() {
    let mut runs = as_the_paper_says(10);
    for run in &mut runs {
        // Inverting the KL turns every gap around.
        run.kl = if run.estimator == "ksd" { 2.0 } else { 1.0 } / run.kl;
        run.ksd += if run.space == "f2" { 9.0 } else { 0.0 };
    }
    let folder = Folder::of_figures(&runs);
    folder.write_seeds([0.05, 0.1, 0.05, 0.0, 1.0, 0.5, 0.1]);
    let report = folder.report();
    for claim in 1..=7 {
        let verdicts = report.verdicts(claim);
        assert!(
            verdicts.contains(&NO) && verdicts.iter().all(|v| [NO, APART].contains(v)),
            "{claim}: {verdicts:?}"
        );
    }
}

#[test]
fn a_better_ksd_and_a_difference_within_the_bands_do_not_count_against_the_paper() {
    let mut runs = as_the_paper_says(10);
    for run in runs.iter_mut().filter(|run| run.estimator == "ksd") {
        run.kl /= 3.0;
        run.ksd += if run.space == "f2" { 0.5 } else { 0.0 };
    }
    let report = Folder::of_figures(&runs).report();
    assert_eq!([report.verdicts(3), report.verdicts(4)].concat(), [YES; 8]);
    assert!(report.estimate(4, "one_2 ksd n=400 test KSD of f2 less f1")[1] > 0.0);
}

#[test]
fn noisy_results_or_a_single_repetition_are_inconclusive() {
    let mut noisy = as_the_paper_says(10);
    for run in noisy
        .iter_mut()
        .filter(|run| run.space == "f2" && run.estimator == "mle")
    {
        run.kl *= (5.0 * sign(run.repetition)).exp();
    }
    let report = Folder::of_figures(&noisy).report();
    assert_eq!(report.verdicts(1), [UNSURE; 5]);
    assert_eq!(report.verdicts(3), [YES, UNSURE].repeat(3));

    let report = Folder::of_figures(&as_the_paper_says(1)).report();
    assert_eq!(
        report.rows[0][2..],
        [report.rows[0][2].as_str(), "", "", UNSURE]
    );
    assert!(
        report
            .rows
            .iter()
            .all(|row| [UNSURE, APART].contains(&&*row[5]))
    );
}

#[test]
fn diverged_runs_count_and_doubtful_cells_are_listed() {
    let mut runs = as_the_paper_says(10);
    for run in runs
        .iter_mut()
        .filter(|run| (run.teacher, run.estimator) == ("four_7.5", "mle"))
    {
        match (run.space, run.n, run.repetition) {
            ("f1", 900, 0) => (run.diverged, run.kl) = (true, run.kl * 10f64.exp()),
            ("f2", 100, _) => run.warnings = "grid-edge",
            ("f2", 400, ..3) => run.warnings = "grid-edge still-improving",
            _ => {}
        }
    }
    let folder = Folder::of_figures(&runs);
    let report = folder.report();
    assert!(report.estimate(1, "four_7.5 mle n=900")[0].abs() < 1e-9);
    report.assert_says("3 of 70 cells");
    report.assert_says("| mle | f1 | 900 | 0.0500 | 1 diverged |");
    report.assert_says("| mle | f2 | 100 | 0.0500 | 10 grid-edge |");
    report.assert_says("| mle | f2 | 400 | 0.0500 | 3 grid-edge, 3 still-improving |");
}

#[test]
fn missing_results_name_the_commands_that_make_them() {
    let empty = Folder::new().run();
    assert_eq!(empty.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&empty.stderr).contains("shallow-ebm figure all --out ."));

    let mut runs = as_the_paper_says(3);
    runs.retain(|run| run.teacher != "one_10" || run.estimator == "mle");
    let report = Folder::of_figures(&runs).report();
    assert_eq!((report.verdicts(1).len(), report.verdicts(2).len()), (5, 4));
    for text in [&report.markdown, &report.said] {
        let mut commands: Vec<_> = text
            .lines()
            .map(str::trim)
            .filter(|l| l.starts_with("shallow-ebm"))
            .collect();
        commands.sort_unstable();
        commands.dedup();
        assert_eq!(
            commands,
            [
                "shallow-ebm figure 4 --repetitions 10 --out .",
                "shallow-ebm figure 6 --out ."
            ]
        );
    }
}

#[test]
fn a_damaged_table_of_the_papers_is_an_error_that_names_it() {
    let folder = Folder::of_figures(&as_the_paper_says(2));
    folder.write("figure3_runs.csv", "variant,teacher\npaper");
    let output = folder.run();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("figure3_runs.csv"));
}

#[test]
fn other_experiments_get_ratios_and_no_verdicts() {
    let mut runs = as_the_paper_says(10);
    runs.retain(|run| (run.teacher, run.estimator) == ("one_2", "ksd"));
    // A wider variant, which halves F2's KL at n = 400 and leaves the rest alone.
    let wider = runs.clone().into_iter().map(|run| {
        let kl = if (run.space, run.n) == ("f2", 400) {
            run.kl / 2.0
        } else {
            run.kl
        };
        Run {
            variant: "wide | <b>",
            neurons: 2000,
            kl,
            ..run
        }
    });
    runs.extend(wider);
    let folder = Folder::new();
    folder.write_runs("width", &runs);
    folder.write("shopping_runs.csv", "milk,eggs\n1,2\n");
    let report = folder.report();

    assert!(report.rows.is_empty() && !report.markdown.contains("Claim"));
    report.assert_says(
        "| ksd | f1 | 15 | 500 | 100 to 400 | -0.500 [-0.500, -0.500] | 5.55e-4 | 0.300 |",
    );
    report.assert_says("## Experiment: shopping\n\nLeft out");
    // F1's geometric mean is e^(−4.5)/20, and the gap's interval is 1 ± 0.226.
    report.assert_says("| 500 | 400 | 10 | 5.55e-4 | 0.00151 | 2.72 [2.17, 3.41] | – | – |");
    report.assert_says(
        r"| wide \| \<b\> | one_2 | ksd | 15 | 2000 | 400 | 10 | 5.55e-4 | 7.55e-4 | 1.36 [1.08, 1.70] | 1.00 [1.00, 1.00] | 0.500 [0.500, 0.500] |",
    );
}
