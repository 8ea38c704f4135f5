//! The converged solver, biases, and teachers that need no Rust, from an experiment file.

use std::fs;

use shallow_ebm::files::read_model;
use shallow_ebm::runner::Record;

use super::support::{Folder, Row, number};

const HEAD: &str = "name = 'e'\nrepetitions = 1\n";

fn run(keys: &str) -> (Folder, Vec<Row>) {
    let folder = Folder::with_experiment(&format!("{HEAD}{keys}"));
    folder.run("run e.toml");
    let runs = folder.rows("results/e_runs.csv");
    (folder, runs)
}

fn share_left(run: &Row) -> f64 {
    number(run, "kl") / number(run, "kl_uniform")
}

#[test]
fn solved_f2_learns_a_bingham_law_at_either_width_under_either_loss() {
    let (folder, runs) = run(
        "dimension = 4\nsizes = [1000]\nestimators = ['mle', 'ksd']\nspaces = ['f2']\nsolver = 'converged'\n\
         neurons = [60, 'infinite']\ntest_samples = 200\nteacher.formula = '-4*x1^2 + 3*x2^2'",
    );
    assert_eq!(
        Vec::from_iter(runs.iter().map(|run| &run["neurons"])),
        ["60", "0", "60", "0"]
    );
    for run in &runs {
        assert!(
            share_left(run) < 0.06 && run["warnings"].is_empty(),
            "{run:?}"
        );
        let path = folder.path("results").join(&run["record"]);
        let outcome = Record::read_any(&path).unwrap().outcome;
        let least = outcome
            .curve
            .iter()
            .min_by(|a, b| a.validation.total_cmp(&b.validation))
            .unwrap();
        assert!(least.lambda == outcome.lambda && outcome.residual.is_some());
        assert!(outcome.curve.is_sorted_by(|a, b| a.lambda > b.lambda));
        // The curve holds cross-entropies, which only the likelihood must lower.
        let falls = outcome
            .curve
            .is_sorted_by(|a, b| a.training > b.training - 1e-3);
        assert!(falls || run["estimator"] == "ksd", "{:?}", outcome.curve);
        // The reader of networks names what it cannot read.
        assert_eq!(
            read_model(&path).is_err_and(|error| error.to_string().contains("harmonics")),
            run["neurons"] == "0"
        );
    }
    // A record is a model wherever one is read: to draw from, and as a teacher.
    for run in &runs[..2] {
        assert_eq!(
            folder
                .run(&format!("sample results/{} --count 5", run["record"]))
                .matches(",")
                .count(),
            18
        );
        fs::create_dir_all(folder.path("more")).unwrap();
        let keys = format!(
            "sizes = [50]\nestimators = ['mle']\nsteps = 2\nneurons = 5\nteacher.file = '../results/{}'",
            run["record"]
        );
        fs::write(folder.path("more/e.toml"), format!("{HEAD}{keys}")).unwrap();
        folder.run("run more/e.toml --out more");
        let ratio =
            number(&folder.rows("more/e_runs.csv")[0], "kl_uniform") / number(run, "kl_uniform");
        assert!((ratio - 1.0).abs() < 0.2, "{ratio}");
    }
}

#[test]
fn a_path_goes_on_past_a_choice_at_its_end() {
    let (_, runs) = run(
        "dimension = 4\nsizes = [1000]\nestimators = ['mle']\nsolver = 'converged'\nneurons = 'infinite'\nlambdas = [0.05, 0.02]\nteacher.weights = [6, -6]",
    );
    assert!(
        runs.iter()
            .all(|run| number(run, "lambda") < 0.01 && share_left(run) < 0.1),
        "{runs:?}"
    );
}

#[test]
fn a_path_in_f2_goes_on_past_a_degree_that_the_target_lacks() {
    // Degree 3 alone is worth learning here. On the way to it, degrees 1 and 2 add only noise.
    let (_, runs) = run(
        "dimension = 8\nsizes = [2000]\nestimators = ['mle']\nspaces = ['f2']\nsolver = 'converged'\nbiases = true\n\
         neurons = 'infinite'\nteacher.formula = '14*x1*x2*x3'",
    );
    assert!(share_left(&runs[0]) < 0.5, "{runs:?}");
}

#[test]
fn biases_let_both_solvers_learn_an_odd_target_in_both_spaces() {
    let variants =
        [("descent", true), ("converged", true), ("converged", false)].map(|(solver, biases)| {
            format!(
                "[[variant]]\nlabel = '{solver} {biases}'\nsolver = '{solver}'\nbiases = {biases}\n"
            )
        });
    let (_, runs) = run(&format!(
        "dimension = 3\nsizes = [2000]\nestimators = ['mle']\nneurons = 60\nsteps = 400\nstep_sizes = [0.5, 5]\nlambdas = [1e-5]\n\
         teacher.formula = 'sin(2*sqrt(D)*x1)'\n{}",
        variants.concat()
    ));
    for run in runs {
        let left = share_left(&run);
        assert!(
            if run["variant"].ends_with("true") {
                left < 0.3
            } else {
                left > 0.5
            },
            "{run:?}"
        );
    }
}

#[test]
fn slopes_are_fitted_to_each_repetition() {
    let folder = Folder::with_experiment(
        "name = 'e'\nrepetitions = 2\ndimension = [3, 5]\nsizes = [50, 800]\nestimators = ['mle']\nspaces = ['f1']\nneurons = 10\nsteps = 30\nteacher.weights = [6]",
    );
    folder.run("run e.toml");
    assert!(
        folder.text("results/e_slopes.csv").starts_with(
            "variant,teacher,dimension,neurons,estimator,space,slope,low,high,n\nD = 3,"
        )
    );
    let (runs, slopes) = (
        folder.rows("results/e_runs.csv"),
        folder.rows("results/e_slopes.csv"),
    );
    assert_eq!(slopes.len(), 2);
    for (row, runs) in slopes.iter().zip(runs.chunks(4)) {
        let [a, b] =
            [0, 1].map(|r| (number(&runs[2 + r], "kl") / number(&runs[r], "kl")).ln() / 16f64.ln());
        // Student's quantile for one degree of freedom.
        let half_width = 12.7062 * (a - b).abs() / 2.0;
        for (column, side) in [("low", -1.0), ("slope", 0.0), ("high", 1.0)] {
            assert!(
                (number(row, column) - (a + b) / 2.0 - side * half_width).abs() < 1e-4,
                "{row:?}"
            );
        }
    }
}

#[test]
fn the_final_picks_better_than_a_small_sample_does() {
    let folder = Folder::with_experiment(
        "name = 'e'\nrepetitions = 8\ndimension = 4\nsizes = [500]\nestimators = ['mle']\nspaces = ['f1']\nneurons = 20\nsteps = 60\n\
             step_sizes = [0.5]\nlambdas = [0]\nvalidation_samples = 10\npatience = 0\nteacher.weights = [6, -6]\n\
             [[variant]]\nlabel = 'small'\n[[variant]]\nlabel = 'final'\nfinal_samples = 20000",
    );
    folder.run("run e.toml");
    let runs = folder.rows("results/e_runs.csv");
    let [small, with_final] = [&runs[..8], &runs[8..]]
        .map(|runs| Vec::from_iter(runs.iter().map(|run| number(run, "kl"))));
    assert!(
        small
            .iter()
            .zip(&with_final)
            .all(|(small, with_final)| *with_final < small + 0.003)
    );
    assert!(
        with_final.iter().sum::<f64>() < 0.8 * small.iter().sum::<f64>(),
        "{small:?} {with_final:?}"
    );
}
