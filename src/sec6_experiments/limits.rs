//! The range of every setting, and the most work that a run may be.

use super::dataset::Part;
use super::{Protocol, Settings};
use crate::sec3_setting::{Base, KsdEstimator, SettingError};
use crate::sec5_algorithms::cnce::LEAST_NOISE;
use crate::sec5_algorithms::{Estimator, Recipe, Selection, Solver, Space, Training, Width};

type Checked = Result<(), SettingError>;

const GIB: f64 = (1u64 << 30) as f64;
/// Bytes that one run may hold. Each thread holds one run.
const MOST_MEMORY: f64 = 8.0 * GIB;
/// Multiply-adds in one run: most of a day for a core.
const MOST_WORK: f64 = 2e15;

/// A list of up to 100 different things, and at least one.
pub(crate) fn check_list<T: PartialEq>(key: &'static str, list: &[T]) -> Checked {
    if !(1..=100).contains(&list.len()) {
        return Err(SettingError::setting(
            key,
            format!("has {} entries, but needs from 1 to 100", list.len()),
        ));
    }
    match (1..list.len()).find(|&index| list[..index].contains(&list[index])) {
        Some(index) => Err(SettingError::setting(
            key,
            format!(
                "repeats an earlier value at entry {}: give each once",
                index + 1
            ),
        )),
        None => Ok(()),
    }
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
    for (key, values, range) in [
        ("step_sizes", &recipe.step_sizes[..], 1e-12..=1e12),
        ("lambdas", &recipe.lambdas, least_lambda..=1e6),
        ("step_decay", &[recipe.step_decay], 0.0..=1e6),
        ("direction_factor", &[recipe.direction_factor], 0.0..=1e6),
        // Narrower kernels magnify the rounding of `f32` too much.
        ("bandwidth", &[recipe.bandwidth], 0.02..=100.0),
        (
            "boundary_window",
            recipe.boundary_window.as_slice(),
            0.001..=1.0,
        ),
        ("noise", recipe.noise.as_slice(), LEAST_NOISE..=10.0),
    ] {
        let check = |&value: &f64| SettingError::within(key, value, range.clone());
        values.iter().try_for_each(check)?;
    }
    if recipe.batch_size < 2 {
        let problem = "must be at least 2, or \"full\"";
        return Err(SettingError::setting("batch_size", problem));
    }
    let counts = [
        ("steps", recipe.steps, 1..=10_000_000),
        ("chain_samples", recipe.chain_samples, 1..=1_000_000),
        (
            "validation_samples",
            recipe.validation_samples,
            2..=1_000_000,
        ),
        ("final_samples", recipe.final_samples, 0..=1_000_000),
        ("test_samples", recipe.test_samples, 2..=1_000_000),
    ];
    (counts.into_iter()).try_for_each(|(key, count, range)| SettingError::within(key, count, range))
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
pub(crate) fn check_cell(protocol: &Protocol) -> Checked {
    let Settings {
        dimension,
        neurons,
        n,
        ref recipe,
        estimator,
        space,
        ..
    } = protocol.settings;
    let refuse = |key, problem: String| Err(SettingError::setting(key, problem));
    let is_convex_ksd = estimator == Estimator::Ksd
        && recipe.ksd_estimator == KsdEstimator::Biased
        && space == Space::F2;
    if recipe.solver == Solver::Converged && !(estimator.sees_values() || is_convex_ksd) {
        let problem = format!(
            "cannot solve this {estimator} in {space}: it solves \"mle\" and \"cnce\" in both spaces, and \"ksd\" \
             with `spaces = [\"f2\"]` and `ksd_estimator` \"biased\""
        );
        return refuse("solver", problem);
    }
    if recipe.solver == Solver::Descent && neurons == Width::Infinite {
        let problem = format!(
            "is \"infinite\", but {estimator} is trained here by descent: give a number, leave it out, or set `solver = \"converged\"`"
        );
        return refuse("neurons", problem);
    }
    // A Stein loss sees scores, which do not depend on a bias between kinks.
    if recipe.biases && !estimator.sees_values() && estimator.method().is_some() {
        let problem = format!(
            "is true, but {estimator} cannot train biases: use \"mle\" or \"cnce\", or leave `biases` out"
        );
        return refuse("biases", problem);
    }
    if recipe.selection == Selection::TrainingLoss && protocol.method.held_out_loss().is_none() {
        let problem =
            format!("is \"training-loss\", but {estimator} has no discrepancy to select by");
        return refuse("selection", problem);
    }
    if let Some(rows) = protocol
        .target
        .data()
        .map(|data| data.part(Part::Training).len())
    {
        if n > rows {
            let problem = format!(
                "holds {n}, but `data.file` has {rows} rows to train on, after any are held out: use sizes up to {rows}"
            );
            return refuse("sizes", problem);
        } else if recipe.selection == Selection::TeacherKl {
            return refuse(
                "selection",
                "is \"teacher-kl\", but data have no teacher: leave it out".into(),
            );
        }
    }
    let too_much = |what: String| {
        let problem = format!(
            "holds {n}, and with `dimension` {dimension} and `neurons` {neurons} {what}: lower one of these, or `batch_size`, `steps` or `validation_samples`"
        );
        refuse("sizes", problem)
    };
    if protocol.memory() > MOST_MEMORY {
        let (needed, most) = (protocol.memory() / GIB, MOST_MEMORY / GIB);
        return too_much(format!(
            "a run needs about {needed:.1} GiB of memory, past the limit of {most} GiB"
        ));
    }
    if protocol.cost() > MOST_WORK {
        return too_much(format!(
            "a run takes about {:.1e} multiply-adds, past the limit of {MOST_WORK:e}",
            protocol.cost()
        ));
    }
    Ok(())
}
