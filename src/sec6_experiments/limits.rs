//! The range of every setting, and the most work that a run may be.

use super::Protocol;
use super::dataset::Part;
use crate::sec3_setting::{Base, Checked, KsdEstimator, SettingError};
use crate::sec5_algorithms::cnce::LEAST_NOISE;
use crate::sec5_algorithms::{Estimator, Recipe, Selection, Solver, Space, Training, Width};

const GIB: f64 = (1u64 << 30) as f64;
/// What one run may hold. Each thread holds one run.
const MOST_GIB: f64 = 8.0;
/// Multiply-adds in one run: most of a day for a core.
const MOST_WORK: f64 = 2e15;

/// A list of up to 100 different things, and at least one.
pub(crate) fn check_list<T: PartialEq>(key: &'static str, list: &[T]) -> Checked {
    let count = list.len();
    let is_repeat = |&entry: &usize| list[..entry - 1].contains(&list[entry - 1]);
    let problem = if !(1..=100).contains(&count) {
        format!("has {count} entries, but needs from 1 to 100")
    } else if let Some(entry) = (2..=count).find(is_repeat) {
        format!("repeats an earlier value at entry {entry}: give each once")
    } else {
        return Ok(());
    };
    Err(SettingError::setting(key, problem))
}

/// Words for a table or a legend.
pub(crate) fn check_text(key: &'static str, text: &str) -> Checked {
    if text.is_empty() || text.len() > 120 || text.trim() != text || text.contains(char::is_control)
    {
        let problem = format!(
            "is {text:?}, but must be one line of 1 to 120 bytes, with no space at either end"
        );
        return Err(SettingError::setting(key, problem));
    }
    Ok(())
}

pub(crate) fn check_recipe(recipe: &Recipe) -> Checked {
    let is_solved = recipe.solver == Solver::Converged;
    check_list("step_sizes", &recipe.step_sizes)?;
    if !is_solved || !recipe.lambdas.is_empty() {
        check_list("lambdas", &recipe.lambdas)?;
    }
    // Without a penalty, the convex problem may have no minimiser.
    let least_lambda = if is_solved { 1e-12 } else { 0.0 };
    let window = recipe.boundary_window.as_slice();
    for (key, values, range) in [
        ("step_sizes", &recipe.step_sizes[..], 1e-12..=1e12),
        ("lambdas", &recipe.lambdas, least_lambda..=1e6),
        ("step_decay", &[recipe.step_decay], 0.0..=1e6),
        ("direction_factor", &[recipe.direction_factor], 0.0..=1e6),
        // Narrower kernels magnify the rounding of `f32` too much.
        ("bandwidth", &[recipe.bandwidth], 0.02..=100.0),
        ("boundary_window", window, 0.001..=1.0),
        ("noise", recipe.noise.as_slice(), LEAST_NOISE..=10.0),
    ] {
        let check = |&value: &f64| SettingError::within(key, value, range.clone());
        values.iter().try_for_each(check)?;
    }
    if recipe.batch_size < 2 {
        let problem = "must be at least 2, or \"full\"";
        return Err(SettingError::setting("batch_size", problem));
    }
    let count = |key, count, least| SettingError::within(key, count, least..=1_000_000);
    SettingError::within("steps", recipe.steps, 1..=10_000_000)?;
    count("chain_samples", recipe.chain_samples, 1)?;
    count("validation_samples", recipe.validation_samples, 2)?;
    count("final_samples", recipe.final_samples, 0)?;
    count("test_samples", recipe.test_samples, 2)
}

/// What only one of the bases has.
pub(crate) fn check_base(given: &Training, spaces: &[Space], estimator: Estimator) -> Checked {
    let unused = [
        ("noise", given.noise.is_some()),
        ("sampler", given.sampler.is_some()),
        ("chain_samples", given.chain_samples.is_some()),
    ];
    let (key, problem) = match given.base.unwrap_or_default() {
        Base::Sphere if spaces.contains(&Space::Pairwise) => (
            "spaces",
            "holds \"pairwise\", which is a model of spins: set `base = \"cube\"`, or leave it out".into(),
        ),
        Base::Sphere => return Ok(()),
        Base::Cube if !estimator.sees_values() => (
            "estimators",
            format!("holds \"{estimator}\", but the cube has no gradients for a Stein loss, or for any but \"mle\" and \"cnce\": use those"),
        ),
        Base::Cube if given.biases == Some(false) => (
            "biases",
            "is false, but students on the cube always have them: leave it out".into(),
        ),
        Base::Cube => match unused.into_iter().find(|setting| setting.1) {
            Some((key, _)) => (key, "has no use on the cube, where every corner and every flip is summed over: leave it out".into()),
            None => return Ok(()),
        },
    };
    Err(SettingError::setting(key, problem))
}

/// What depends on several settings at once.
pub(crate) fn check_cell(cell: &Protocol) -> Checked {
    let (of, recipe) = (&cell.settings, &cell.settings.recipe);
    let (estimator, space, n) = (of.estimator, of.space, of.n);
    let refuse = |key, problem: &str| Err(SettingError::setting(key, problem));
    let is_convex_ksd = estimator == Estimator::Ksd
        && recipe.ksd_estimator == KsdEstimator::Biased
        && space == Space::F2;
    if recipe.solver == Solver::Converged && !(estimator.sees_values() || is_convex_ksd) {
        let problem = format!(
            "cannot solve this {estimator} in {space}: it solves \"mle\" and \"cnce\" in both spaces, and \"ksd\" \
             with `spaces = [\"f2\"]` and `ksd_estimator` \"biased\""
        );
        return refuse("solver", &problem);
    }
    if recipe.solver == Solver::Descent && of.neurons == Width::Infinite {
        let problem = format!(
            "is \"infinite\", but {estimator} is trained here by descent: give a number, leave it out, or set `solver = \"converged\"`"
        );
        return refuse("neurons", &problem);
    }
    // A Stein loss sees scores, which do not depend on a bias between kinks.
    if recipe.biases && !estimator.sees_values() && estimator.method().is_some() {
        let problem = format!(
            "is true, but {estimator} cannot train biases: use \"mle\" or \"cnce\", or leave `biases` out"
        );
        return refuse("biases", &problem);
    }
    if recipe.selection == Selection::TrainingLoss && cell.method.held_out_loss().is_none() {
        let problem =
            format!("is \"training-loss\", but {estimator} has no discrepancy to select by");
        return refuse("selection", &problem);
    }
    if let Some(data) = cell.target.data() {
        let rows = data.part(Part::Training).len();
        if n > rows {
            let problem = format!(
                "holds {n}, but `data.file` has {rows} rows to train on, after any are held out: use sizes up to {rows}"
            );
            return refuse("sizes", &problem);
        } else if recipe.selection == Selection::TeacherKl {
            let problem = "is \"teacher-kl\", but data have no teacher: leave it out";
            return refuse("selection", problem);
        }
    }
    let (memory, work) = (cell.memory() / GIB, cell.cost());
    let excess = if memory > MOST_GIB {
        format!("needs about {memory:.1} GiB of memory, past the limit of {MOST_GIB} GiB")
    } else if work > MOST_WORK {
        format!("takes about {work:.1e} multiply-adds, past the limit of {MOST_WORK:e}")
    } else {
        return Ok(());
    };
    let (dimension, neurons) = (of.dimension, of.neurons);
    let problem = format!(
        "holds {n}, and with `dimension` {dimension} and `neurons` {neurons} a run {excess}: lower one of these, or `batch_size`, `steps` or `validation_samples`"
    );
    refuse("sizes", &problem)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::Options;
    use crate::sec6_experiments::tests::cell_under;

    #[test]
    fn each_setting_is_accepted_to_the_ends_of_its_range_and_no_further() {
        let accepts = |line: String| {
            let training: Training = toml::from_str(&line).unwrap();
            check_recipe(&training.recipe(&*Estimator::Mle.method().unwrap(), true)).is_ok()
        };
        for (line, least, most) in [
            ("step_sizes = [#]", 1e-12, 1e12),
            ("steps = 9\nlambdas = [#]", 0.0, 1e6),
            ("lambdas = [#]", 1e-12, 1e6),
            ("step_decay = #", 0.0, 1e6),
            ("direction_factor = #", 0.0, 1e6),
            ("bandwidth = #", 0.02, 100.0),
            ("boundary_window = #", 0.001, 1.0),
            ("noise = #", 0.001, 10.0f64),
        ] {
            let values = [0.99 * least - 1e-20, least, most, 1.01 * most];
            let accepted = values.map(|value| accepts(line.replace('#', &format!("{value:e}"))));
            assert_eq!(accepted, [false, true, true, false], "{line}");
        }
        for (key, least, most) in [
            ("steps", 1, 10_000_000),
            ("chain_samples", 1, 1_000_000),
            ("validation_samples", 2, 1_000_000),
            ("test_samples", 2, 1_000_000),
        ] {
            let accepted =
                [least - 1, least, most, most + 1].map(|count| accepts(format!("{key} = {count}")));
            assert_eq!(accepted, [false, true, true, false], "{key}");
        }
        let others = [
            "batch_size = 1",
            "batch_size = 2",
            "final_samples = 0",
            "final_samples = 1000001",
        ];
        assert_eq!(
            others.map(|line| accepts(line.into())),
            [false, true, true, false]
        );
        let lists =
            [0, 1, 100, 101].map(|count| check_list("key", &Vec::from_iter(0..count)).is_ok());
        let texts = [0, 1, 120, 121].map(|count| check_text("key", &"a".repeat(count)).is_ok());
        assert_eq!([lists, texts], [[false, true, true, false]; 2]);
        assert!(
            [" a", "a\u{7}b"]
                .iter()
                .all(|text| check_text("key", text).is_err())
        );
    }

    #[test]
    fn a_solver_takes_only_the_losses_and_widths_that_it_can_solve() {
        for (keys, refused) in [
            (
                "solver = 'converged'; estimators = ['ksd']; spaces = ['f2']",
                "",
            ),
            (
                "solver = 'converged'; estimators = ['ksd']; spaces = ['f1']",
                "`solver`",
            ),
            (
                "solver = 'converged'; estimators = ['ksd']; spaces = ['f2']; ksd_estimator = 6",
                "`solver`",
            ),
            (
                "solver = 'converged'; estimators = ['f2sd']; spaces = ['f2']",
                "`solver`",
            ),
            ("steps = 9; neurons = 'infinite'", "`neurons`"),
            ("steps = 9; neurons = 100000", ""),
            ("steps = 9; neurons = 100001", "`neurons`"),
            ("estimators = ['f1sd']; biases = true", "`biases`"),
            ("steps = 10000000; neurons = 100000", "multiply-adds"),
            ("sizes = [10000000]; dimension = 1000", "GiB"),
            ("sizes = [2]; repetitions = 10000; dimension = 2", ""),
            ("sizes = [1]", "`sizes`"),
            ("sizes = [10000001]", "`sizes`"),
            ("repetitions = 10001", "`repetitions`"),
            ("dimension = 1001", "`dimension`"),
            (
                "teacher.scale = 1.1e9; teacher.weights = [1e-9]",
                "`teacher.scale`",
            ),
            ("teacher.scale = -1e9; teacher.weights = [1e-9]", ""),
        ] {
            let said = cell_under(&Options::new(""), keys)
                .err()
                .unwrap_or_default();
            assert!(
                said.contains(refused) && said.is_empty() == refused.is_empty(),
                "{keys}: {said}"
            );
        }
    }
}
