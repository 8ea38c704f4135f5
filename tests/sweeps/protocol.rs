//! A sweep does what §6 says: each test here fails under one way of getting the protocol wrong.

use shallow_ebm::files::read_model;

use super::support::{Folder, Row, number, tiny_with};

fn run(changes: &str) -> (Folder, Vec<Row>) {
    let folder = Folder::with_experiment(&tiny_with(changes));
    folder.run("run e.toml");
    let runs = folder.rows("results/tiny_runs.csv");
    (folder, runs)
}

fn mean(runs: &[Row], (column, value): (&str, &str), of: &str) -> f64 {
    let own: Vec<_> = runs.iter().filter(|run| run[column] == value).collect();
    own.iter().map(|run| number(run, of)).sum::<f64>() / own.len() as f64
}

#[test]
fn validation_stops_a_model_before_it_learns_its_sample_by_heart() {
    // The teacher is uniform, so all that can be learnt from 40 points is noise. Were they also the
    // validation sample, the last and most overfitted checkpoint would look best.
    let (_, runs) = run(
        "teacher.weights = [0]\ndimension = 10\nestimators = ['mle']\nspaces = ['f1']\nsizes = [40]\n\
         validation_samples = 40\nneurons = 50\nsteps = 200\nrepetitions = 5\nstep_sizes = [0.5]\nlambdas = [0]",
    );
    assert!(mean(&runs, ("space", "f1"), "kl") < 0.2, "{runs:?}");
    assert!(mean(&runs, ("space", "f1"), "stopped_at") < 50.0);
}

#[test]
fn the_penalty_holds_every_estimator_back_in_both_spaces() {
    let (folder, runs) = run(
        "sizes = [2000]\nrepetitions = 1\nsteps = 100\nstep_sizes = [0.1]\ndirection_factor = 5\n\
         [[variant]]\nlabel = 'free'\nlambdas = [0]\n[[variant]]\nlabel = 'held'\nlambdas = [0.5]",
    );
    let size = |run: &Row| {
        let network = read_model(folder.path("results").join(&run["record"])).unwrap();
        network.weights().iter().map(|w| w * w).sum::<f64>()
    };
    let (free, held): (Vec<_>, Vec<_>) = runs.iter().partition(|run| run["variant"] == "free");
    assert_eq!((free.len(), held.len()), (6, 6));
    for (free, held) in free.into_iter().zip(held) {
        assert!(size(held) < size(free) / 2.0, "{free:?} {held:?}");
        assert!(number(held, "kl") > number(free, "kl"));
    }
}

#[test]
fn the_test_ksd_of_the_teacher_is_zero_in_the_mean() {
    // Training uses the biased equation (5) here. On 20 test points, its bias would be about 1.
    let (folder, _) = run(
        "estimators = ['ksd']\nspaces = ['f2']\nsizes = [20]\nsteps = 2\nksd_estimator = 5\ntest_samples = 20\nrepetitions = 30",
    );
    let teacher = folder.rows("results/tiny.csv").pop().unwrap();
    assert_eq!(teacher["space"], "teacher");
    let error = number(&teacher, "sd") / 30f64.sqrt();
    assert!(
        number(&teacher, "mean").abs() < 4.0 * error && error < 0.1,
        "{teacher:?}"
    );
}

#[test]
fn f1_learns_one_neuron_better_than_f2() {
    let (_, runs) = run(
        "teacher.weights = [10]\ndimension = 10\nestimators = ['mle']\nsizes = [3000]\nneurons = 60\nsteps = 300\n\
         step_sizes = [0.5, 5]\nlambdas = [0]\nvalidation_samples = 1000",
    );
    let [f1, f2] = ["f1", "f2"].map(|space| mean(&runs, ("space", space), "kl"));
    assert!(f1 < f2 / 2.0, "{f1} against {f2}");
}
