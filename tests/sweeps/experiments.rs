//! What an experiment file can ask for.

use std::fs;

use shallow_ebm::figures::{Options, run_experiment};
use shallow_ebm::runner::Record;
use shallow_ebm::sec6_experiments::{Estimator, Experiment, Teacher, Variant};
use shallow_ebm::{Energy, Matrix};

use super::support::{Folder, TINY, number, tiny_with};

#[test]
fn a_file_gives_the_same_result_however_it_is_saved() {
    let folder = Folder::with_experiment(TINY);
    folder.run("run e.toml");
    let tables = folder.tables("results");
    let respelt = tiny_with(
        "teacher.weights = [6, -6]\nksd_estimator = 6.0\nsizes = [4e2, 60.0]\nestimators = [\"MLE\", \"KSD\", \"F1-SD\"]",
    );
    fs::write(
        folder.path("e.toml"),
        format!("\u{feff}{}", respelt.replace('\n', "\r\n")),
    )
    .unwrap();
    assert!(folder.run("run e.toml").contains("trained 0 of"));
    assert_eq!(folder.tables("results"), tables);
}

#[test]
fn every_training_setting_changes_the_result() {
    let settings = [
        ("mle", "chain_samples = 20"),
        ("mle", "batch_size = 50"),
        ("mle", "step_decay = 1"),
        ("mle", "direction_factor = 1"),
        ("mle", "selection = \"teacher-kl\"\nvalidation_samples = 3"),
        ("mle", "solver = \"newton\"\nspaces = [\"f2\"]"),
        ("ksd", "solver = \"newton\"\nspaces = [\"f2\"]"),
        ("mle", "biases = true"),
        ("mle", "solver = \"converged\""),
        ("ksd", "bandwidth = 0.5"),
        ("ksd", "ksd_estimator = 5"),
        ("ksd", "batch_size = \"full\"\nsizes = [600]"),
        ("ksd", "boundary_window = 0.3"),
        (
            "ksd",
            "selection = \"training-loss\"\nvalidation_samples = 3",
        ),
        ("f1sd", "boundary_window = 0.3"),
        (
            "f1sd",
            "selection = \"training-loss\"\nvalidation_samples = 3",
        ),
    ];
    for (estimator, lines) in settings {
        // The first line is the setting. The others hold for both variants.
        let (setting, shared) = lines
            .split_once('\n')
            .unwrap_or((lines, "spaces = [\"f1\"]"));
        let variants =
            format!("[[variant]]\nlabel = \"plain\"\n[[variant]]\nlabel = \"changed\"\n{setting}");
        let folder = Folder::with_experiment(&tiny_with(&format!(
            "estimators = [\"{estimator}\"]\n{shared}\n{variants}"
        )));
        folder.run("run e.toml --shard 1/1");
        folder.run("run e.toml");
        let runs = folder.rows("results/tiny_runs.csv");
        let kls = |label| {
            runs.iter()
                .filter(|run| run["variant"] == label)
                .map(|run| number(run, "kl"))
                .collect::<Vec<_>>()
        };
        assert_eq!(kls("plain").len(), kls("changed").len());
        assert_ne!(kls("plain"), kls("changed"), "{estimator}: {setting}");
    }
}

#[test]
fn a_curve_can_run_along_the_dimension_or_the_width() {
    for axis in ["dimension", "neurons"] {
        let variants = [3, 7]
            .map(|x| format!("[[variant]]\nlabel = \"curve\"\n{axis} = {x}\n"))
            .concat();
        let folder = Folder::with_experiment(&tiny_with(&format!(
            "x_axis = \"{axis}\"\nestimators = [\"mle\"]\nspaces = [\"f1\"]\n{variants}"
        )));
        folder.run("run e.toml");
        let points: Vec<String> = folder
            .rows("results/tiny.csv")
            .iter()
            .map(|row| format!("{} {} {}", row["panel"], row["n"], row[axis]))
            .collect();
        assert_eq!(points, ["a 60 3", "a 60 7", "b 400 3", "b 400 7"]);
    }
}

#[test]
fn newton_reaches_a_solution_far_from_its_start() {
    let folder = Folder::with_experiment(
        "name = 'far'\ndimension = 3\nsizes = [1000]\nestimators = ['mle']\nspaces = ['f2']\n\
         solver = 'newton'\nneurons = 30\nrepetitions = 3\nteacher.weights = [-20]",
    );
    folder.run("run e.toml");
    // The uniform measure, where it starts, scores 2.7.
    for run in folder.rows("results/far_runs.csv") {
        assert!(
            run["diverged"] == "false" && number(&run, "kl") < 0.1,
            "{run:?}"
        );
    }
}

#[test]
fn a_diverged_run_is_marked_and_still_counted() {
    let folder = Folder::with_experiment(&tiny_with("step_sizes = [1e9]\nspaces = [\"f1\"]"));
    assert!(folder.run("run e.toml").contains("12 run(s) diverged"));
    assert!(
        folder
            .rows("results/tiny_runs.csv")
            .iter()
            .all(|run| run["diverged"] == "true" && number(run, "kl") < 5.0)
    );
    assert!(
        folder
            .rows("results/tiny.csv")
            .iter()
            .all(|point| point["repetitions"] == "2")
    );
}

#[test]
fn a_name_stays_text_in_the_table_and_the_picture() {
    let name = "=1+1, <b>&\"v1.2\"";
    let folder = Folder::with_experiment(&tiny_with(&format!(
        "name = '{name}'\nestimators = [\"mle\"]"
    )));
    if cfg!(windows) {
        assert!(folder.expect(1, "run e.toml").contains("Windows allows"));
        return;
    }
    folder.run("run e.toml");
    assert_eq!(
        folder.rows(&format!("results/{name}.csv"))[0]["teacher"],
        format!("'{name}")
    );
    let svg = folder.text(&format!("results/{name}.svg"));
    assert!(
        svg.contains("=1+1, &lt;b&gt;&amp;")
            && !svg.contains("<b>")
            && !svg.contains("'=")
            && !svg.contains("&apos;=")
    );
}

#[test]
fn every_example_is_accepted() {
    let examples = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples"))
        .unwrap()
        .map(|file| file.unwrap().path());
    let examples: Vec<_> = examples
        .filter(|path| path.extension().is_some_and(|ending| ending == "toml"))
        .collect();
    assert!(examples.len() >= 5);
    for example in examples {
        let said = Folder::new().command("run --dry-run").arg(example).output();
        assert!(super::support::printed(0, said.unwrap()).contains(" cells: 0 of "));
    }
}

#[test]
fn a_target_need_not_be_a_network() {
    /// f(x) = κx₁².
    struct Girdle(f64);
    impl Energy for Girdle {
        fn dimension(&self) -> usize {
            3
        }
        fn energies(&self, points: &Matrix) -> Vec<f64> {
            points.rows().map(|x| self.0 * x[0] * x[0]).collect()
        }
        fn gradients(&self, points: &Matrix) -> Matrix {
            Matrix::from_rows(3, points.rows().map(|x| [2.0 * self.0 * x[0], 0.0, 0.0]))
        }
    }
    let folder = Folder::new();
    let run = |kappa| {
        let mut variant = Variant::new(
            "girdle",
            Teacher::from_energy("girdle", Girdle(kappa)),
            vec![2000],
            vec![Estimator::Mle],
        );
        (variant.neurons, variant.repetitions, variant.training.steps) = (30, 1, Some(200));
        run_experiment(
            &Experiment::new("girdle", vec![variant]),
            &Options::new(folder.path("")),
            |_| {},
        )
        .unwrap()
    };
    // The uniform measure scores 0.36.
    assert!(run(4.0).rows[0].mean < 0.03);
    assert!(
        Record::read(folder.path(&folder.rows("girdle_runs.csv")[0]["record"]))
            .unwrap()
            .teacher
            .is_none()
    );
    assert_eq!((run(4.0).trained, run(4.1).trained), (0, 20));
}
