//! The sharing out of work, on tasks that only pretend to train.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::store::Store;
use super::task::{Job, Task};
use super::*;
use crate::files::FileError;
use crate::sec5_algorithms::Estimator;
use crate::sec6_experiments::Teacher;
use crate::sec6_experiments::cost::MULTIPLY_ADDS_A_SECOND;
use crate::tests::near;

#[derive(Clone)]
struct Pretended {
    key: &'static str,
    seconds: f64,
    trials: usize,
    repetitions: usize,
}

impl Task for Pretended {
    fn key(&self) -> String {
        self.key.into()
    }
    fn describe(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }
    fn runs(&self) -> usize {
        self.trials + self.repetitions
    }
    fn cost(&self) -> f64 {
        self.seconds * MULTIPLY_ADDS_A_SECOND
    }
    fn forecast(&self) -> (f64, f64) {
        (self.cost(), 1e9 * self.seconds)
    }
    fn missing(&self, _: Store) -> Result<Vec<Job>, FileError> {
        let tuning = (self.trials > 0).then_some(Job::Tuning {
            trials: self.trials,
        });
        Ok(tuning
            .into_iter()
            .chain((0..self.repetitions).map(Job::Run))
            .collect())
    }
    fn run(&self, job: Job, store: Store, advance: &dyn Fn()) -> Result<(), FigureError> {
        let (stage, runs) = match job {
            Job::Tuning { trials } => ("tuning", trials),
            Job::Run(_) => ("run", 1),
        };
        (store.report)(Event::Working(stage.into()));
        (0..runs).for_each(|_| advance());
        Ok(())
    }
}

fn picture(tasks: &[(&'static str, f64, usize, usize)]) -> [Picture; 1] {
    let task = |&(key, seconds, trials, repetitions)| Pretended {
        key,
        seconds,
        trials,
        repetitions,
    };
    [Picture::new("p", "study p", |_| Ok(Vec::new()))
        .computing(&Vec::from_iter(tasks.iter().map(task)))]
}

#[test]
fn each_task_goes_once_to_the_lightest_share_the_costliest_first() {
    let pictures = picture(&[
        ("a", 1.0, 0, 2),
        ("b", 1.0, 3, 4),
        ("c", 2.0, 0, 1),
        ("d", 3.0, 0, 1),
        ("c", 2.0, 0, 3),
    ]);
    let share = |shard: Option<(usize, usize)>| {
        let mut options = Options::new("");
        options.shard = shard.map(|(index, count)| Shard { index, count });
        let work = Work::survey(&pictures, &options, &|_| {}).unwrap();
        String::from_iter(
            work.tasks()
                .map(|(task, runs)| format!("{}{runs}", task.key())),
        )
    };
    assert_eq!(share(None), "b7c3d1a2");
    assert_eq!(
        [(1, 2), (2, 2), (4, 9), (5, 9)].map(Some).map(share),
        ["b7a2", "c3d1", "a2", ""]
    );
}

#[test]
fn a_forecast_shares_the_work_among_threads_but_a_cells_trials_follow_one_another() {
    let pictures = picture(&[("a", 2.0, 3, 8), ("b", 1.0, 0, 2), ("done", 9.0, 0, 0)]);
    let work = Work::survey(&pictures, &Options::new(""), &|_| {}).unwrap();
    let slowness = if crate::compute::kernel::instruction_set() == "scalar" {
        5.0
    } else {
        1.0
    };
    for (threads, seconds, gigabytes) in [(1, 24.0, 2.0), (2, 12.0, 4.0), (64, 8.0, 20.0)] {
        let (time, bytes) = work.forecast(threads);
        near(time, slowness * seconds, 1e-9);
        near(bytes, 1e9 * gigabytes + 2.5e7, 1.0);
    }
    let trains = |key| work.trains_for(&picture(&[(key, 1.0, 0, 1)])[0]);
    assert_eq!(["b", "done", "other"].map(trains), [true, false, false]);
}

#[test]
fn progress_adds_up_to_what_was_planned_and_tuning_comes_first() {
    let (folder, events) = (tempfile::tempdir().unwrap(), Mutex::new(Vec::new()));
    let report = |event| events.lock().unwrap().push(event);
    let options = Options::new(folder.path());
    let progress = || {
        let mut totals = [0, 0];
        for event in events.lock().unwrap().drain(..) {
            match event {
                Event::Planned(units) => totals[0] += units,
                Event::Advanced(units) => totals[1] += units,
                _ => {}
            }
        }
        totals
    };
    make(
        &picture(&[("a", 2.0, 0, 8), ("b", 1.0, 3, 1)]),
        &options,
        &report,
    )
    .unwrap();
    assert_eq!(events.lock().unwrap()[1], Event::Working("tuning".into()));
    assert_eq!(
        progress(),
        [20 * MULTIPLY_ADDS_A_SECOND as u64 / 1_000_000; 2]
    );

    // This grid is widened, by trials that were not planned.
    let teacher = Teacher::with_random_directions("one", vec![-5.0], 3);
    let mut variant = Variant::new("v", teacher, vec![50], vec![Estimator::Mle]);
    (variant.neurons, variant.repetitions) = (3, 1);
    (variant.training.steps, variant.training.validation_samples) = (Some(3), Some(50));
    let sweep = Experiment::new("e", vec![variant]).sweep(&options).unwrap();
    make(
        &[Picture::new("e", "run e", |_| Ok(Vec::new())).training(sweep)],
        &options,
        &report,
    )
    .unwrap();
    let [planned, done] = progress();
    assert!(planned == done && done > 0, "{done} of {planned}");
}

#[test]
fn an_account_gives_its_time_in_seconds_and_a_command_can_be_pasted_into_a_shell() {
    let mut options = Options::new("my results");
    let before = Instant::now();
    let account = provenance::account(&options, before - Duration::from_millis(7250), 2, 3);
    let seconds = account["seconds"].as_f64().unwrap();
    assert!(
        (7.25..7.26 + before.elapsed().as_secs_f64()).contains(&seconds),
        "{account}"
    );
    assert!(account["version"] == 1 && account["runs"] == 3 && account["runs_trained"] == 2);
    assert!(
        !account["command"]
            .as_str()
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .contains('/')
    );
    options.quick = true;
    assert_eq!(
        options.command("figure 3"),
        "shallow-ebm figure 3 --quick --out 'my results'"
    );
    assert_eq!(
        ["a/b.c", "", "it's"].map(options::shell_word),
        ["a/b.c", "''", r"'it'\''s'"]
    );
}

/// The sweep of an experiment with these keys, which are joined by "; ".
fn sweep(keys: &str) -> Result<sweep::Sweep, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let name = if keys.starts_with("name") {
        ""
    } else {
        "name = 'e'"
    };
    std::fs::write(&file, format!("{name}; {keys}").replace("; ", "\n")).unwrap();
    let experiment = Experiment::read(&file).map_err(|error| error.to_string())?;
    experiment
        .sweep(&Options::new(""))
        .map_err(|error| error.to_string())
}

#[test]
fn an_experiment_is_accepted_up_to_its_limits_on_panels_variants_and_cells() {
    let sized = |widths: usize, sizes: usize, more: &str| {
        let [widths, sizes] = [widths, sizes].map(|count| Vec::from_iter(2..count + 2));
        let keys = "estimators = ['mle']; teacher.weights = [1]";
        sweep(&format!(
            "{keys}; neurons = {widths:?}; sizes = {sizes:?}; {more}"
        ))
        .map(drop)
    };
    let variants = "dimension = [2, 3]; [[variant]]; label = 'a'";
    for (within, beyond, said) in [
        (
            sized(2, 24, "dimension = 2; x_axis = 'neurons'"),
            sized(2, 25, "dimension = 2; x_axis = 'neurons'"),
            "25 panels",
        ),
        (
            sized(100, 1, variants),
            sized(
                100,
                1,
                &format!("{variants}; [[variant]]; label = 'b'; dimension = 4; neurons = 9"),
            ),
            "200 variants",
        ),
        (
            sized(25, 100, "dimension = 2"),
            sized(26, 97, "dimension = 2"),
            "5000 cells",
        ),
    ] {
        assert_eq!(within, Ok(()));
        assert!(
            beyond.is_err_and(|refusal| refusal.contains(said)),
            "{said}"
        );
    }
}

#[test]
fn a_list_of_parameters_is_refused_unless_some_formula_reads_it() {
    let keys = "dimension = 2; sizes = [9, 10]; estimators = ['mle']; teacher.formula = 'tan(x1)'";
    let with = |more: &str| sweep(&format!("{keys}; teacher.parameters.a = {more}")).map(drop);
    let refusal = with("[1, 2]").unwrap_err();
    assert!(
        refusal.contains("`teacher.parameters.a` is a list that changes no teacher"),
        "{refusal}"
    );
    let variants = "[[variant]]; label = 'p'; [[variant]]; label = 'q'; teacher.formula = 'a*x1'";
    assert_eq!(
        [with("1"), with(&format!("[1, 2]; {variants}"))],
        [Ok(()), Ok(())]
    );
}

#[test]
fn a_teacher_is_checked_before_any_work() {
    let jump = "teacher.formula = 'atan2(x2, x1)'; dimension = 2; sizes = [9]";
    assert!(sweep(&format!("{jump}; estimators = ['mle']")).is_ok());
    assert!(
        sweep(&format!("{jump}; estimators = ['f2sd']")).is_err_and(|said| said.contains("jumps"))
    );
}

#[test]
fn teachers_are_named_by_their_scale_and_namesakes_by_their_labels() {
    let names = |keys: &str| {
        let sweep = sweep(&format!(
            "sizes = [9]; estimators = ['mle']; spaces = ['f1']; {keys}"
        ))
        .unwrap();
        Vec::from_iter(sweep.cells().iter().map(|cell| cell.teacher.clone()))
    };
    assert_eq!(
        names("teacher.paper = 'one_2'; teacher.scale = [1, 2]; x_axis = 'n'"),
        ["one_2", "2 × one_2"]
    );
    assert_eq!(
        names("teacher.paper = 'one_2'; teacher.scale = [1, 2]"),
        ["one_2"; 2]
    );
    assert_eq!(
        names("teacher.weights = [1]; dimension = 2; teacher.scale = 2"),
        ["e"]
    );
    let variant =
        |label, weight| format!("[[variant]]; label = '{label}'; teacher.weights = [{weight}]");
    let variants = [
        variant("a", 1),
        variant("b", 2),
        variant("a", 3) + "; sizes = [10]",
        variant("c", 1),
    ];
    assert_eq!(
        names(&format!("dimension = 2; {}", variants.join("; "))),
        ["e (a)", "e (b)", "e (a, 3)", "e (a)"]
    );
}

#[test]
fn only_a_set_from_before_the_markers_vouches_for_an_unmarked_image() {
    let (folder, pictures) = (tempfile::tempdir().unwrap(), picture(&[]));
    let (options, record) = (Options::new(folder.path()), folder.path().join("p.json"));
    make(&pictures, &options, &|_| {}).unwrap();
    std::fs::write(folder.path().join("p.svg"), "<svg/>").unwrap();
    assert!(matches!(
        check(&pictures, &options),
        Err(FileError::Foreign { .. })
    ));
    let text = std::fs::read_to_string(&record).unwrap();
    std::fs::write(&record, text.replace("\"marked\":true,", "")).unwrap();
    assert!(check(&pictures, &options).is_ok());
}

#[test]
fn a_sample_may_cost_up_to_a_hundred_billion_random_numbers() {
    // Rejection accepts about one point in 430, and each takes 30 random numbers.
    let keys =
        "teacher.formula = '-6.8*x1'; dimension = 30; estimators = ['mle']; neurons = 1; steps = 1";
    assert!(sweep(&format!("{keys}; sizes = [6000000]")).is_ok());
    assert!(
        sweep(&format!("{keys}; sizes = [10000000]"))
            .is_err_and(|said| said.contains("random numbers"))
    );
}

#[test]
fn a_name_may_be_neither_a_path_nor_that_of_other_results() {
    let is_free = |name: &str| {
        sweep(&format!("name = '{name}'; teacher.weights = [1]; dimension = 2; sizes = [9]; estimators = ['mle']")).is_ok()
    };
    assert!(
        ["figure0", "figure8", "figure10", "runs", "a.b", "ab:c"]
            .into_iter()
            .all(is_free)
    );
    let taken = [
        "figure1",
        "Figure7",
        "figure4_seeds",
        "report",
        "a_runs",
        "a/b",
        "a\\b",
        ".a",
        "c:a",
    ];
    assert!(!taken.into_iter().any(is_free));
}

#[test]
fn the_quick_preset_keeps_three_sizes_and_at_most_three_repetitions() {
    let (mut options, teacher) = (
        Options::new(""),
        Teacher::with_random_directions("one", vec![1.0], 2),
    );
    options.quick = true;
    let mut variant = Variant::new(
        "v",
        teacher,
        vec![60, 10, 20, 30, 40, 50],
        vec![Estimator::Mle],
    );
    for (repetitions, kept) in [(10, 3), (2, 2)] {
        variant.repetitions = repetitions;
        let cells = variant.cells(&options, false).unwrap();
        let found = Vec::from_iter(
            cells
                .iter()
                .map(|cell| (cell.protocol.settings.n, cell.repetitions)),
        );
        assert_eq!(found, [(10, kept), (30, kept), (60, kept)].repeat(2));
    }
}

#[test]
fn a_drawing_sees_the_tables_just_made_and_no_older_one_beside_them() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("old.csv"), "").unwrap();
    let picture = Picture::new("p", "study p", |tables| {
        let seen = ["p.csv", "old.csv"].map(|table| tables.has(table));
        Ok(vec![Output::new("seen.txt", format!("{seen:?}"))])
    });
    let picture = picture.table("p.csv", |found| Ok(found.points.clone()));
    make(&[picture], &Options::new(folder.path()), &|_| {}).unwrap();
    assert_eq!(
        std::fs::read_to_string(folder.path().join("seen.txt")).unwrap(),
        "[true, false]"
    );
}
