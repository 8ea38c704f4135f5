//! Curves along a teacher's scale, or along a parameter of its formula.

use std::fs;

use shallow_ebm::figures::{Options, run_experiment};
use shallow_ebm::runner::{Experiment, Record, Variant};
use shallow_ebm::sec6_experiments::{Estimator, Teacher, axis::XAxis};
use shallow_ebm::{Matrix, Network};

use super::support::{Folder, Row, number};

/// An experiment of one short descent a run, with these keys. It has one size unless they say otherwise.
fn small(keys: &str) -> Folder {
    let sizes = if keys.contains("sizes = [50") {
        ""
    } else {
        "sizes = [200]"
    };
    Folder::with_experiment(&format!(
        "name = 'e'\ndimension = 3\nestimators = ['mle']\nrepetitions = 2\nneurons = 8\nsteps = 20\n\
         step_sizes = [1.0]\nlambdas = [0.0]\nvalidation_samples = 100\n{sizes}\n{keys}"
    ))
}

fn run(keys: &str) -> Folder {
    let folder = small(keys);
    folder.run("run e.toml --out .");
    folder
}

/// These columns of each row of F1.
fn columns(folder: &Folder, table: &str, names: &[&str]) -> Vec<String> {
    let line = |row: &Row| Vec::from_iter(names.iter().map(|name| &*row[*name])).join(" | ");
    let rows = folder.rows(table);
    Vec::from_iter(rows.iter().filter(|row| row["space"] == "f1").map(line))
}

/// KL(ν ‖ τ) on 𝕊² for the density e^(κx₁)/Z.
fn kl_of_linear(kappa: f64) -> f64 {
    kappa / kappa.tanh() - 1.0 - (kappa.sinh() / kappa).ln()
}

#[test]
fn a_scale_multiplies_any_teacher() {
    let network = "weights = [2, -2]\ndirections = [[1, 0, 0], [-1, 0, 0]]";
    for teacher in [network, "formula = 'x1'"] {
        let folder = run(&format!("[teacher]\n{teacher}\nscale = [1, 2, 4]"));
        let runs = folder.rows("e_runs.csv");
        assert_eq!(runs.len(), 12);
        for run in &runs {
            let exact = kl_of_linear(number(run, "x"));
            assert!(
                (number(run, "kl_uniform") / exact - 1.0).abs() < 0.05,
                "{run:?}"
            );
            let record = Record::read(folder.path(&run["record"])).unwrap();
            let again = record.recompute_kl().unwrap_or(number(run, "kl"));
            assert!((again / number(run, "kl") - 1.0).abs() < 1e-9);
        }
        assert!(folder.text("e.svg").contains("scale of the teacher"));
    }

    let directions = Matrix::from_rows(3, [[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]]);
    let energy = Teacher::from_energy("own", Network::new(vec![2.0, -2.0], directions).unwrap());
    let formula = Teacher::from_formula("formula", "a*x1", 3).with_parameter("a", 1.0);
    let teachers = [(&energy, -1.0), (&energy, 3.0), (&formula, 2.0)];
    let variants = teachers.map(|(teacher, scale)| {
        let teacher = teacher.clone().with_scale(scale);
        let mut variant = Variant::new("v", teacher, vec![50], vec![Estimator::Mle]);
        (variant.neurons, variant.repetitions, variant.training.steps) = (4, 1, Some(2));
        variant
    });
    let (mut experiment, folder) = (Experiment::new("e", variants.into()), Folder::new());
    experiment.x_axis = XAxis::Scale;
    run_experiment(&experiment, &Options::new(folder.path("")), |_| {}).unwrap();
    for run in folder.rows("e_runs.csv") {
        let exact = kl_of_linear(number(&run, "x"));
        assert!((number(&run, "kl_uniform") / exact - 1.0).abs() < 0.05);
    }
}

#[test]
fn a_value_has_the_records_of_the_teacher_that_it_gives_and_no_others() {
    let folder = run("[teacher]\nformula = 'a*sum(i, 1, D, x[i]*x[i+1])'\nparameters.a = [2, 3]");
    let trained = |teacher: &str| {
        fs::write(folder.path("e.toml"), small(teacher).text("e.toml")).unwrap();
        !folder.run("run e.toml --out .").contains("trained 0 of")
    };
    let written_out = "teacher.formula = '3*(x1*x2 + x2*x3 + x3*x1)'";
    assert!(!trained(written_out));
    assert!(!trained(&format!("{written_out}\nteacher.scale = 1")));
    assert!(trained(&format!("{written_out}\nteacher.scale = 1.5")));
    assert!(trained("teacher.weights = [2, -4]"));
    assert!(!trained("teacher.weights = [1, -2]\nteacher.scale = 2"));
}

#[test]
fn slopes_and_ratios_run_along_a_parameter() {
    let folder = run(
        "x_axis = 'J'\n[teacher]\nformula = 'J*x1 + b*x2'\nparameters = { J = [0.5, 2], b = 1 }\n\
         [[variant]]\nlabel = 'first'\n[[variant]]\nlabel = 'slower'\nstep_decay = 1\n\
         [[variant]]\nlabel = 'other'\nteacher.parameters.b = 2",
    );
    assert_eq!(
        columns(&folder, "e_slopes.csv", &["variant", "teacher", "n"]),
        [
            "first | e (first) | 200",
            "slower | e (first) | 200",
            "other | e (other) | 200"
        ]
    );
    let kls = Vec::from_iter(
        folder
            .rows("e_runs.csv")
            .iter()
            .map(|run| number(run, "kl").ln()),
    );
    // The runs of the first variant: F1 and then F2 at J = 0.5, and the same at J = 2.
    let expected = (kls[4] + kls[5] - kls[0] - kls[1]) / 2.0 / 4f64.ln();
    assert!((number(&folder.rows("e_slopes.csv")[0], "slope") - expected).abs() < 1e-9);

    assert!(folder.run("report --out .").contains("at J = 2"));
    let report = folder.text("report.md");
    assert!(report.contains("log KL against log J") && report.contains("| n | J |"));
    let ratios = |variant: &str| {
        let rows = report
            .lines()
            .filter(|line| line.starts_with(&format!("| {variant} |")));
        rows.map(|row| row.matches("unpaired").count())
            .sum::<usize>()
    };
    assert_eq!((ratios("slower"), ratios("other")), (0, 4));

    // Without the record of the command, the tables still give the picture and the report.
    let picture = folder.text("e.svg");
    fs::remove_file(folder.path("e.json")).unwrap();
    folder.run("run e.toml --out . --plot-only");
    assert!(folder.text("e.svg") == picture);
    assert!(folder.run("report --out .").contains("at x = 2"));
}

#[test]
fn a_list_is_the_axis_or_makes_a_curve_for_each_entry() {
    let points = |keys: &str| columns(&run(keys), "e.csv", &["panel", "variant", "n", "x"]);
    let listed = "sizes = [50, 90]\nteacher.weights = [2]\nteacher.scale = [1, 3]";
    assert_eq!(
        points(listed),
        [
            "a | scale = 1 | 50 | 50.0",
            "a | scale = 1 | 90 | 90.0",
            "a | scale = 3 | 50 | 50.0",
            "a | scale = 3 | 90 | 90.0"
        ]
    );
    assert_eq!(
        points(&format!("x_axis = 'scale'\n{listed}")),
        [
            "a | default | 50 | 1.0",
            "a | default | 50 | 3.0",
            "b | default | 90 | 1.0",
            "b | default | 90 | 3.0"
        ]
    );
    // A teacher of another kind keeps the scale, and a variant may have its own.
    let overridden = "teacher.weights = [2]\nteacher.scale = [1, 3]\n[[variant]]\nlabel = 'p'\n\
                      teacher.formula = 'x1'\n[[variant]]\nlabel = 'q'\nteacher.scale = 2";
    assert_eq!(
        points(overridden),
        [
            "a | p | 200 | 1.0",
            "a | p | 200 | 3.0",
            "a | q | 200 | 2.0"
        ]
    );
    let only_in_variants =
        "[[variant]]\nlabel = 'p'\nteacher = { formula = 'a*x1', parameters.a = [1, 2] }";
    assert_eq!(
        points(only_in_variants),
        ["a | p | 200 | 1.0", "a | p | 200 | 2.0"]
    );
}

#[test]
fn zero_and_negative_values_are_drawn_and_give_no_slope() {
    let folder = run("teacher.weights = [2]\nteacher.scale = [-2, 0, 2]");
    assert_eq!(columns(&folder, "e.csv", &["x"]), ["-2.0", "0.0", "2.0"]);
    assert_eq!(columns(&folder, "e_slopes.csv", &["slope"]), [""]);
    assert!(!folder.text("e.svg").contains("Not drawn"));
    folder.run("report --out .");
    assert!(!folder.text("report.md").contains("NaN"));
}

#[test]
fn a_mistake_is_refused_before_any_work() {
    let formula = |keys| format!("[teacher]\nformula = 'a*x1'\n{keys}");
    for (keys, cause) in [
        (formula(""), "character 1, at \"a*x1\": a is not known"),
        (
            formula("parameters.a = 'one'"),
            "`teacher.parameters.a` is \"one\", where a number, or a list",
        ),
        (formula("parameters.a = []"), "has 0 entries"),
        (formula("parameters.a = nan"), "finite"),
        (
            formula("parameters = { a = [1, 2], b = [1, 2] }"),
            "both `a` and `b`",
        ),
        (
            formula("parameters = { a = 1, b = [1, 2] }"),
            "changes no teacher",
        ),
        (formula("parameters = { a = 1, x2 = 1 }"), "called \"x2\""),
        (
            formula("parameters = { a = 1, n = [1, 2] }"),
            "called \"n\"",
        ),
        (formula("parameters.a = 1\nscale = [2, 2.0]"), "repeats"),
        (formula("parameters.a = 1\nscale = inf"), "`teacher.scale`"),
        (
            format!("x_axis = 'A'\n{}", formula("parameters.a = 1")),
            "`x_axis` is \"A\"",
        ),
        (
            "teacher = { weights = [1], parameters.a = 1 }".into(),
            "needs `teacher.formula`",
        ),
    ] {
        let folder = small(&keys);
        let said = folder.expect(1, "run e.toml");
        assert!(
            said.contains(cause) && !folder.path("results").exists(),
            "{keys}: {said}"
        );
    }
}
