//! A run that cannot be trusted says so, and a sound one says nothing.

use shallow_ebm::runner::Record;

use super::support::{Folder, Row, number, tiny_with};

/// What an experiment printed, and its runs.
fn run(folder: &Folder, file: &str, name: &str) -> (String, Vec<Row>) {
    let said = folder.run(&format!("run {file} --out results"));
    (said, folder.rows(&format!("results/{name}_runs.csv")))
}

fn changed(changes: &str) -> (Folder, String, Vec<Row>) {
    let shared =
        "estimators = ['mle']\nsizes = [2000]\nrepetitions = 1\nvalidation_samples = 4000\n";
    let keys = |line: &&str| !changes.contains(&format!("{} =", line.split(" =").next().unwrap()));
    let shared = String::from_iter(shared.lines().filter(keys).map(|line| format!("{line}\n")));
    let folder = Folder::with_experiment(&tiny_with(&(shared + changes)));
    let (said, runs) = run(&folder, "e.toml", "tiny");
    (folder, said, runs)
}

fn has(run: &Row, warning: &str) -> bool {
    run["warnings"].split(' ').any(|word| word == warning)
}

#[test]
fn a_sound_run_gets_no_warning_and_keeps_its_curve() {
    let (folder, said, runs) = changed("spaces = ['f1']\nsteps = 1000\nrepetitions = 3");
    assert!(
        runs.iter().all(|run| run["warnings"].is_empty()),
        "{runs:?}"
    );
    assert!(!said.contains("warning"), "{said}");
    let curve = Record::read(folder.path("results").join(&runs[0]["record"]))
        .unwrap()
        .outcome
        .curve;
    let kept = curve
        .iter()
        .find(|point| point.step.to_string() == runs[0]["stopped_at"])
        .unwrap();
    assert!(
        curve
            .iter()
            .all(|point| point.validation >= kept.validation)
    );
    // A cross-entropy against τ is the KL less that of the uniform law.
    let expected = number(&runs[0], "kl") - number(&runs[0], "kl_uniform");
    for (loss, start) in [
        (kept.training, curve[0].training),
        (kept.validation, curve[0].validation),
    ] {
        assert!(
            (loss - expected).abs() < 0.06 && start.abs() < 0.06,
            "{curve:?}"
        );
    }
    assert_ne!(kept.training, kept.validation);
}

#[test]
fn steps_that_are_too_small_are_named_once_and_marked_in_the_picture() {
    let (folder, said, runs) =
        changed("spaces = ['f2']\nstep_sizes = [0.05, 0.5]\nsteps = 15\nrepetitions = 2");
    assert!(
        runs.iter()
            .all(|run| run["warnings"] == "grid-edge still-improving"),
        "{runs:?}"
    );
    for warning in ["grid-edge", "still-improving"] {
        assert_eq!(said.matches(warning).count(), 1, "{said}");
        assert!(folder.text("results/tiny.svg").contains(warning));
    }
    assert!(said.contains("`step_sizes`"));
    folder.run("report");
    assert!(folder.text("results/report.md").contains("2 grid-edge"));
}

#[test]
fn a_solver_that_is_short_of_neurons_has_not_converged() {
    let (_, _, runs) = changed("spaces = ['f1']\nsolver = 'converged'\nneurons = 1");
    assert!(has(&runs[0], "not-converged"));
}

#[test]
fn a_run_that_blows_up_is_untrained() {
    let (said, runs) = run(&Folder::with_fixture("experiments"), "blow-up.toml", "e");
    assert!(
        runs.iter()
            .all(|run| has(run, "untrained") && run["kl"] == run["kl_uniform"]),
        "{runs:?}"
    );
    assert!(said.contains("smaller `step_sizes`"));
}

#[test]
fn only_an_odd_part_that_is_not_linear_is_misspecified() {
    let cases = [
        ("max(0, 8*x1 - 4)", "false", true),
        ("max(0, 8*x1 - 4)", "true", false),
        ("x1*x2*x3*8", "false", true),
        ("9*x1 + 3*abs(x2) - cos(5*x3)", "false", false),
    ];
    for (formula, biases, expected) in cases {
        let (_, said, runs) = changed(&format!(
            "sizes = [50]\nsteps = 2\n[[variant]]\nlabel = 'v'\nbiases = {biases}\nteacher.formula = '{formula}'"
        ));
        assert!(
            runs.iter().all(|run| has(run, "misspecified") == expected),
            "{formula}"
        );
        assert_eq!(said.contains("`biases = true`"), expected);
    }
    let folder = Folder::with_fixture("experiments");
    folder.run("run biased-teacher.toml --quick --repetitions 1 --out results");
    for run in folder.rows("results/bias_runs.csv") {
        assert_eq!(has(&run, "misspecified"), run["variant"] == "b=-0.5");
    }
}

#[test]
fn the_kl_of_a_sharp_teacher_is_right() {
    // On 𝕊², x₃ is uniform, so a well of this width and depth has a closed form.
    let exact = |width: f64, depth: f64| {
        let z = 1.0 + width / 2.0 * (depth.exp_m1() / depth - 1.0);
        width / 2.0 * ((depth - 1.0) * depth.exp() + 1.0) / depth / z - z.ln()
    };
    for (width, depth) in [(6e-5, 9.0), (4e-3, 8.0)] {
        let (folder, _, runs) = changed(&format!(
            "dimension = 3\nspaces = ['f2']\nsizes = [10]\nvalidation_samples = 10\nsteps = 1\nstep_sizes = [1e-9]\nlambdas = [0]\n\
             teacher.weights = [{}]\nteacher.directions = [[0, 0, 1]]\nteacher.biases = [{}]",
            -depth / width,
            width - 1.0
        ));
        let error = (number(&runs[0], "kl") / exact(width, depth) - 1.0).abs();
        assert!(error < 0.05 && !has(&runs[0], "kl-unreliable"), "{runs:?}");
        let record = Record::read(folder.path("results").join(&runs[0]["record"])).unwrap();
        assert_eq!(record.recompute_kl(), Some(number(&runs[0], "kl")));
    }
}

#[test]
fn a_teacher_lost_in_rounding_is_refused() {
    let said = Folder::with_fixture("experiments").expect(1, "run bias1e15.toml");
    assert!(
        said.contains("rounding") && said.contains("`biases`"),
        "{said}"
    );
}

#[test]
fn two_teachers_of_one_name_get_two_names_and_an_unpaired_ratio() {
    let folder = Folder::with_fixture("experiments");
    let (_, runs) = run(&folder, "two-teachers.toml", "e");
    assert_eq!(
        [&runs[0]["teacher"], &runs[2]["teacher"]],
        ["e (a)", "e (b)"]
    );
    let said = folder.run("report");
    let report = folder.text("results/report.md");
    assert!(
        report.contains("], unpaired") && report.contains("KL of the uniform law"),
        "{report}"
    );
    assert!(!said.contains("missing") && !report.contains("missing") && said.contains("uniform"));
}

#[test]
fn steps_too_small_to_leave_the_start_are_still_improving() {
    let (_, _, runs) = changed("step_sizes = [1e-6, 1e-5, 1e-4]");
    assert!(
        runs.iter().all(|run| has(run, "still-improving")),
        "{runs:?}"
    );
}

#[test]
fn variants_that_are_the_same_runs_are_named() {
    let variants = |steps| {
        format!("sizes = [50]\n[[variant]]\nlabel = 'a'\n[[variant]]\nlabel = 'b'\nsteps = {steps}")
    };
    let warns = |steps| {
        changed(&variants(steps))
            .1
            .contains(r#""a" and "b" are the very same"#)
    };
    assert_eq!([30, 31].map(warns), [true, false]);
}

#[test]
fn the_quick_preset_keeps_widths_that_are_compared_and_the_report_names_it() {
    let folder = Folder::with_experiment(&tiny_with(
        "estimators = ['mle']\nspaces = ['f2']\nsteps = 2\nneurons = [110, 120]",
    ));
    folder.run("run e.toml --quick --out results");
    for run in folder.rows("results/tiny_runs.csv") {
        assert_eq!(run["variant"], format!("m = {}", run["neurons"]));
    }
    assert!(folder.run("report").contains("tiny (quick preset):"));
    assert!(
        folder
            .text("results/report.md")
            .contains("tiny (quick preset)")
    );
}

#[test]
fn infinite_width_is_the_far_end_of_a_curve() {
    let (_, said, _) =
        changed("sizes = [50]\nspaces = ['f2']\nsolver = 'converged'\nneurons = [7, 'infinite']");
    assert!(
        said.contains("  ∞  50  ") && !said.contains("  7  50  "),
        "{said}"
    );
}
