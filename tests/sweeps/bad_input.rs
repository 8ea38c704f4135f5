//! Mistakes are refused before any work, with a message that names them.

use std::fs;

use super::support::{Folder, tiny_with};

#[test]
fn the_help_is_as_documented() {
    let folder = Folder::new();
    let help = ["--help", "figure --help", "run --help"].map(|arguments| folder.run(arguments));
    insta::assert_snapshot!(help.join("\n"));
}

#[test]
fn a_bad_flag_is_a_usage_error() {
    let folder = Folder::new();
    let mistakes = [
        "figure 8",
        "figure 3 --quik",
        "figure 3 --threads 0",
        "figure 3 --repetitions 0",
        "figure 3 --shard 0/3",
        "figure 3 --shard 4/3",
        "figure 3 --plot-only --dry-run",
    ];
    let first_line = |arguments| {
        format!(
            "{arguments}\n  {}",
            folder.expect(2, arguments).lines().next().unwrap()
        )
    };
    insta::assert_snapshot!(mistakes.map(first_line).join("\n"));
    assert!(!folder.path("results").exists());
}

#[test]
fn an_unusable_folder_is_named_before_any_training() {
    let folder = Folder::new();
    fs::write(folder.path("file"), "kept").unwrap();
    assert!(
        folder
            .expect(1, "figure 3 --out file/results")
            .starts_with("error: cannot write to file/results")
    );
    assert!(
        folder
            .expect(1, "figure 3 --plot-only")
            .contains("`shallow-ebm figure 3 --out results` makes it")
    );
    assert!(
        folder
            .expect(1, "run absent.toml")
            .starts_with("error: cannot read absent.toml")
    );
    assert_eq!(folder.text("file"), "kept");
}

#[test]
fn a_bad_experiment_is_refused_by_key() {
    let mistakes = [
        ("stepsizes = [1]", "stepsizes"),
        ("teacher.weight = 1", "weight"),
        ("[[variant]]\nlabel = \"a\"\nnuerons = 3", "nuerons"),
        ("[[variant]]\nneurons = 3", "label"),
        (
            "[[variant]]\nlabel = \"a\"\n[[variant]]\nlabel = \"a\"\nneurons = 3",
            "x_axis",
        ),
        (
            "teacher.directions = [[1, 0, 0, 0], [0, 1, 0]]",
            "directions",
        ),
        ("teacher.directions = [[1, 0, 0, 0]]", "directions"),
        (
            "teacher.directions = [[1, 0, 0, 0], [0, nan, 0, 0]]",
            "directions",
        ),
        ("teacher.weights = []", "weights"),
        ("teacher.weights = [nan]", "weights"),
        ("teacher.weights = [-1e300]", "weights"),
        ("dimension = 1000\nvalidation_samples = 1000000", "memory"),
        ("name = \"figure4_seeds\"", "name"),
        ("teacher.paper = \"one_2\"", "paper"),
        ("step_sizes = [-0.5]", "step_sizes"),
        ("lambdas = [nan]", "lambdas"),
        ("bandwidth = 0", "bandwidth"),
        ("batch_size = 1", "batch_size"),
        ("repetitions = 0", "repetitions"),
        ("repetitions = -1", "repetitions"),
        ("sizes = []", "sizes"),
        ("sizes = [100, 100]", "sizes"),
        ("sizes = [10000001]", "sizes"),
        ("estimators = [\"score\"]", "estimators"),
        (
            "estimators = [\"MLE\", \"Score-Matching\"]",
            "Score-Matching",
        ),
        ("sizes = 100", "sizes"),
        ("steps = 2.5", "steps"),
        ("halving = \"yes\"", "halving"),
        ("solver = \"L_BFGS\"", "L_BFGS"),
        ("spaces = [1]", "spaces"),
        ("neurons = 0", "neurons"),
        ("neurons = [5, 5]", "neurons"),
        ("neurons = \"infinite\"", "converged"),
        ("solver = \"converged\"", "ksd in f1"),
        ("biases = true", "biases"),
        ("teacher.formula = \"x1\"", "weights"),
        (
            "[[variant]]\nlabel = \"a\"\nteacher.formula = \"x1 + x5\"",
            "character 6",
        ),
        (
            "[[variant]]\nlabel = \"a\"\nteacher.formula = \"log(x1)\"",
            "finite",
        ),
        (
            "[[variant]]\nlabel = \"a\"\nteacher.formula = \"1e15 + x1\"",
            "rounding",
        ),
        ("dimension = 1", "dimension"),
        ("dimension = 1001", "dimension"),
        ("neurons = 100001", "neurons"),
        ("dimension = 1000\nsizes = [10000000]", "sizes"),
        ("sizes = [10000000]\nbatch_size = \"full\"", "batch_size"),
        ("solver = \"newton\"", "solver"),
        ("name = \"../elsewhere\"", "name"),
        ("name = \"figure3\"", "name"),
        ("version = 2", "version"),
        ("steps = [1,", "line"),
        ("variant = [1]", "variant"),
        ("\"a\\u001b[2J\" = 1", r"a\u{1b}[2J"),
    ];
    let mut messages = String::new();
    for (change, key) in mistakes {
        let folder = Folder::with_experiment(&tiny_with(change));
        let said = folder.expect(1, "run e.toml");
        assert!(
            said.contains(key) && !folder.path("results").exists(),
            "{change}: {said}"
        );
        messages += &format!("{}\n  {said}", change.replace('\n', "; "));
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn each_stated_limit_is_accepted() {
    for change in ["dimension = 1000", "neurons = 100000", "sizes = [10000000]"] {
        let said = Folder::with_experiment(&tiny_with(change)).run("run e.toml --dry-run");
        assert!(said.contains(" cells: 0 of "), "{said}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn input_past_a_limit_is_refused_within_a_cap_on_memory() {
    let list = |values: std::ops::Range<usize>| format!("{:?}", Vec::from_iter(values));
    let many = |key| {
        let (dimensions, widths, values) = (list(2..102), list(1..3), list(2..500_002));
        format!("dimension = {dimensions}\nneurons = {widths}\n{key} = {values}")
    };
    for (change, cause) in [
        (many("sizes"), "`sizes` has 500000 entries"),
        (many("step_sizes"), "`step_sizes` has 500000 entries"),
        (
            many("teacher.weights"),
            "`teacher.weights` has 500000 entries",
        ),
        ("dimension = 1e12".into(), "`dimension`"),
        ("neurons = 1e12".into(), "`neurons`"),
        ("sizes = [1e12]".into(), "`sizes`"),
        ("repetitions = 1e12".into(), "`repetitions`"),
        ("test_samples = 1e12".into(), "`test_samples`"),
    ] {
        let folder = Folder::with_experiment(&tiny_with(&change));
        let capped = r#"ulimit -d 400000 && exec "$0" run e.toml --threads 1"#;
        let mut shell = folder.command_of("sh", "-c");
        let output = shell
            .args([capped, env!("CARGO_BIN_EXE_shallow-ebm")])
            .output();
        let said = super::support::printed(1, output.unwrap());
        assert!(said.contains(cause), "{said}");
    }
}

#[cfg(unix)]
#[test]
fn a_job_array_with_a_stride_trains_every_share_and_one_with_gaps_is_refused() {
    let task = |code, id, count| {
        let mut script = Folder::new().command_of("bash", "examples/slurm/sweep.sbatch figure all");
        let array = [
            ("ID", id),
            ("MIN", "1"),
            ("MAX", "7"),
            ("STEP", "2"),
            ("COUNT", count),
        ];
        script.envs(array.map(|(name, value)| (format!("SLURM_ARRAY_TASK_{name}"), value)));
        script
            .env("SHALLOW_EBM", "echo")
            .current_dir(env!("CARGO_MANIFEST_DIR"));
        super::support::printed(code, script.output().unwrap())
    };
    for (id, share) in [("3", "2/4"), ("5", "3/4"), ("7", "4/4")] {
        assert!(task(0, id, "4").ends_with(&format!("--shard {share}\n")));
    }
    assert!(task(2, "7", "3").contains("--array=1-N"));
}
