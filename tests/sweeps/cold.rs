//! Teachers whose mass uniform points cannot find: each is right, or is refused before any work.

use std::f64::consts::PI;
use std::fs;

use shallow_ebm::figures::run_experiment;
use shallow_ebm::runner::{Experiment, Options, Variant};
use shallow_ebm::sec6_experiments::{Estimator, Teacher};
use shallow_ebm::{Energy, Matrix, Points};

use super::support::{Folder, Row, number, tiny_with};

/// One step that is too short to learn anything, so that the test KL is that of the uniform law.
const UNTRAINED: &str = "name = \"e\"\nsizes = [50]\nestimators = [\"mle\"]\nspaces = [\"f1\"]\n\
    repetitions = 1\nneurons = 20\nsteps = 1\nstep_sizes = [1e-9]\nlambdas = [0]\nvalidation_samples = 200\n";

fn runs_of(experiment: &str) -> Vec<Row> {
    let folder = Folder::with_experiment(experiment);
    folder.run("run e.toml --out .");
    folder.rows("e_runs.csv")
}

fn assert_kl_from_uniform(dimension: usize, formula: &str, truth: f64) {
    let teacher = format!("dimension = {dimension}\nteacher.formula = \"{formula}\"");
    let run = runs_of(&format!("{UNTRAINED}{teacher}")).remove(0);
    for column in ["kl_uniform", "kl"] {
        let found = number(&run, column);
        assert!(
            (found / truth - 1.0).abs() < 0.05,
            "{formula}: {column} is {found}, not {truth}"
        );
    }
}

/// KL(ν ‖ τ) for an energy of one height t, by the midpoint rule in the angle.
fn zonal_kl(dimension: usize, f: impl Fn(f64) -> f64) -> f64 {
    let (mut area, mut mass, mut energy) = (0.0, 0.0, 0.0);
    for angle in (0..400_000).map(|node| PI * (f64::from(node) + 0.5) / 4e5) {
        let (ring, f) = (angle.sin().powi(dimension as i32 - 2), f(angle.cos()));
        area += ring;
        mass += ring * (-f).exp();
        energy += ring * (-f).exp() * f;
    }
    -energy / mass - (mass / area).ln()
}

#[test]
fn a_hidden_well_beside_a_slope_is_found() {
    // The true values are SciPy's integrals over x1 and x2.
    assert_kl_from_uniform(20, "-4*x2 - 46*exp(20*(x1 - 1))", 18.15);
    assert_kl_from_uniform(20, "2*x2 - 200*relu(x1 - 0.8)", 23.10);
    assert_kl_from_uniform(30, "-log(exp(200*(x1-1) + 43.41) + exp(2*x2))", 14.03);
}

#[test]
fn every_one_of_eight_equal_wells_is_found() {
    // By Laplace's method. With one well missing it would be 24.32.
    let teacher = "dimension = 5\nteacher.formula = \"-4e6*relu(x1*x2*x3*x4 - 0.06249)\"";
    let run = runs_of(&format!("{UNTRAINED}{teacher}")).remove(0);
    assert!(
        (number(&run, "kl_uniform") - 24.186).abs() < 0.04,
        "{run:?}"
    );
}

#[test]
fn wells_caps_and_rings_are_found_in_any_direction_however_they_are_written() {
    type Case = (usize, &'static str, fn(f64) -> f64);
    let cases: [Case; 7] = [
        (200, "-140*T", |t| -140.0 * t),
        (8, "-2000*max(0, T - 0.985)", |t| {
            -2000.0 * (t - 0.985).max(0.0)
        }),
        (12, "-20*exp(-((T - 0.9)/0.003)^2)", |t| {
            -20.0 * (-((t - 0.9) / 0.003).powi(2)).exp()
        }),
        (40, "-22*relu(1 - 500*abs(T + 0.7))", |t| {
            -22.0 * (1.0 - 500.0 * (t + 0.7).abs()).max(0.0)
        }),
        (6, "-14/(1 + 1e7*(T - 0.3)^2)", |t| {
            -14.0 / (1.0 + 1e7 * (t - 0.3).powi(2))
        }),
        (15, "-45*T^60", |t| -45.0 * t.powi(60)),
        (3, "min(0, 2e6*(1 - T) - 16)", |t| {
            (2e6 * (1.0 - t) - 16.0).min(0.0)
        }),
    ];
    for (dimension, formula, f) in cases {
        let formula = formula.replace('T', "(0.48*x1 - 0.6*x2 + 0.64*x3)");
        let truth = zonal_kl(dimension, f);
        assert!(truth > 3.0, "{formula} is mild: {truth}");
        assert_kl_from_uniform(dimension, &formula, truth);
    }
}

#[test]
fn a_rust_teacher_names_the_well_that_no_search_could_find() {
    struct Needle(Option<Points>);
    fn depth(t: f64) -> f64 {
        -5000.0 * (t - 0.99).max(0.0)
    }
    impl Energy for Needle {
        fn dimension(&self) -> usize {
            12
        }
        fn energies(&self, points: &Matrix) -> Vec<f64> {
            points.rows().map(|x| depth(x[0])).collect()
        }
        fn gradients(&self, points: &Matrix) -> Matrix {
            let mut gradients = Matrix::zeros(points.len(), 12);
            for (gradient, x) in gradients.rows_mut().zip(points.rows()) {
                gradient[0] = if x[0] > 0.99 { -5000.0 } else { 0.0 };
            }
            gradients
        }
        fn suspected_wells(&self) -> Option<Points> {
            self.0.clone()
        }
    }
    let kl_from_uniform = |wells| {
        let folder = Folder::new();
        let teacher = Teacher::from_energy("needle", Needle(wells));
        let mut variant = Variant::new("needle", teacher, vec![50], vec![Estimator::Mle]);
        (variant.neurons, variant.repetitions, variant.training.steps) = (10, 1, Some(1));
        let experiment = Experiment::new("e", vec![variant]);
        run_experiment(&experiment, &Options::new(folder.path("")), |_| {}).unwrap();
        number(&folder.rows("e_runs.csv")[0], "kl_uniform")
    };
    let on_its_slope = Vec::from_iter((0..12).map(|i| if i == 0 { 1.0 } else { 0.03 }));
    let named = kl_from_uniform(Points::normalized(Matrix::new(12, on_its_slope)).ok());
    assert!((named / zonal_kl(12, depth) - 1.0).abs() < 0.01, "{named}");
    assert!(kl_from_uniform(None) < 1e-9);
}

#[test]
fn a_teacher_that_cannot_be_right_is_refused_with_its_variant_and_the_cause() {
    let cases = [
        ("max(log(x1), -3)", "mle", "no finite energy"),
        ("min(3, sqrt(x1))", "mle", "no finite energy"),
        ("relu(log(x1))", "mle", "no finite energy"),
        // Undefined only on a cap that no uniform point falls in.
        ("sqrt(0.99999 - x1)", "mle", "must be finite"),
        // This one has no finite Z.
        ("log(abs(x1))", "mle", "too sharp or too rugged"),
        ("0.5*atan2(x2, x1)", "ksd", "jumps by 3.142"),
        (
            "3*x2 + 0.05*abs(x1 - 0.3)/(x1 - 0.3)",
            "f1sd",
            "jumps by 0.100",
        ),
        ("atan(1/x3)", "f2sd", "jumps by 3.142"),
    ];
    for (formula, estimator, cause) in cases {
        let folder = Folder::with_experiment(&format!(
            "name = \"e\"\ndimension = 6\nsizes = [100]\nestimators = [\"{estimator}\"]\n[[variant]]\nlabel = \"sound\"\n\
             teacher.weights = [2]\n[[variant]]\nlabel = \"odd\"\nteacher.formula = \"{formula}\""
        ));
        for flag in ["", "--dry-run"] {
            let message = folder.expect(1, &format!("run e.toml {flag}"));
            let says = |words| message.contains(words);
            assert!(
                says("`teacher`") && says("variant \"odd\"") && says(cause),
                "{message}"
            );
            assert!(!fs::exists(folder.path("results")).unwrap());
        }
    }
}

#[test]
fn a_kink_or_a_steep_rise_is_no_jump_and_the_likelihood_allows_one() {
    let cases = [
        ("abs(x1) + sqrt(abs(x2))", "ksd"),
        ("tanh(1e5*x1) + acos(x2)", "ksd"),
        ("0.5*atan2(x2, x1)", "mle"),
    ];
    for (formula, estimator) in cases {
        let keys = format!("estimators = [\"{estimator}\"]\nteacher.formula = \"{formula}\"");
        Folder::with_experiment(&format!(
            "name = \"e\"\ndimension = 3\nsizes = [100]\n{keys}"
        ))
        .run("run e.toml --dry-run");
    }
}

#[test]
fn descent_mixes_by_default_and_is_flagged_with_the_uniform_sampler() {
    let file = include_str!("../fixtures/experiments/cold-mle.toml").replace("cold-mle", "e");
    for run in runs_of(&file) {
        assert!(
            number(&run, "kl") <= 0.08 && !run["warnings"].contains("not-mixed"),
            "{run:?}"
        );
    }
    for run in runs_of(&format!("sampler = \"uniform\"\n{file}")) {
        assert!(
            number(&run, "kl") > 0.08 && run["warnings"].contains("not-mixed"),
            "{run:?}"
        );
    }
}

#[test]
fn the_solved_estimator_learns_a_cold_pair() {
    let zeros = ", 0".repeat(13);
    let run = runs_of(&format!(
        "name = \"e\"\ndimension = 15\nsizes = [10000]\nestimators = [\"mle\"]\nspaces = [\"f1\"]\nrepetitions = 1\n\
         solver = \"converged\"\nneurons = \"infinite\"\n\
         teacher.weights = [-200, -198]\nteacher.directions = [[1, 0{zeros}], [-0.8, 0.6{zeros}]]"
    ))
    .remove(0);
    assert!((number(&run, "kl_uniform") - 13.9).abs() < 0.1, "{run:?}");
    assert!(number(&run, "kl") <= 0.008, "{run:?}");
}

#[test]
fn on_a_mild_teacher_both_samplers_are_sound_and_the_default_is_the_papers() {
    let kls = |key: &str| {
        let runs = runs_of(&tiny_with(&format!(
            "name = \"e\"\nestimators = [\"mle\"]\nsizes = [400]\nsteps = 200\n{key}"
        )));
        assert!(
            runs.iter()
                .all(|run| !run["warnings"].contains("not-mixed"))
        );
        Vec::from_iter(runs.iter().map(|run| number(run, "kl")))
    };
    let [unset, uniform, tempered] =
        ["", "sampler = \"uniform\"", "sampler = \"tempered\""].map(kls);
    assert_eq!(unset, uniform);
    assert_ne!(unset, tempered);
    let ratio = tempered.iter().sum::<f64>() / uniform.iter().sum::<f64>();
    assert!((0.7..1.4).contains(&ratio), "{ratio}");
}
