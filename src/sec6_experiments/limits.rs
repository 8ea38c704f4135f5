//! The range of every setting, and the most work that a run may be.

use super::{Protocol, Settings};
use crate::sec3_setting::KsdEstimator;
use crate::sec3_setting::SettingError;
use crate::sec5_algorithms::{Estimator, Recipe, Selection, Solver, Space};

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
    SettingError::within("steps", recipe.steps, 1..=10_000_000)?;
    check_list("step_sizes", &recipe.step_sizes)?;
    recipe
        .step_sizes
        .iter()
        .try_for_each(|&step| SettingError::within("step_sizes", step, 1e-12..=1e12))?;
    if recipe.solver != Solver::Converged || !recipe.lambdas.is_empty() {
        check_list("lambdas", &recipe.lambdas)?;
    }
    // Without a penalty, the convex problem may have no minimiser.
    let least = if recipe.solver != Solver::Descent {
        1e-12
    } else {
        0.0
    };
    recipe
        .lambdas
        .iter()
        .try_for_each(|&lambda| SettingError::within("lambdas", lambda, least..=1e6))?;
    SettingError::within("step_decay", recipe.step_decay, 0.0..=1e6)?;
    SettingError::within("direction_factor", recipe.direction_factor, 0.0..=1e6)?;
    if recipe.batch_size < 2 {
        return Err(SettingError::setting(
            "batch_size",
            "must be at least 2, or \"full\"",
        ));
    }
    SettingError::within("chain_samples", recipe.chain_samples, 1..=1_000_000)?;
    // Narrower kernels magnify the rounding of `f32` too much.
    SettingError::within("bandwidth", recipe.bandwidth, 0.02..=100.0)?;
    recipe.boundary_window.map_or(Ok(()), |window| {
        SettingError::within("boundary_window", window, 0.001..=1.0)
    })?;
    SettingError::within(
        "validation_samples",
        recipe.validation_samples,
        2..=1_000_000,
    )?;
    SettingError::within("final_samples", recipe.final_samples, 0..=1_000_000)?;
    SettingError::within("test_samples", recipe.test_samples, 2..=1_000_000)
}

/// What depends on several settings at once.
pub(crate) fn check_cell(protocol: &Protocol) -> Checked {
    let Settings {
        dimension,
        neurons,
        n,
        recipe,
        estimator,
        space,
        ..
    } = &protocol.settings;
    let by_ksd = *estimator == Estimator::Ksd
        && recipe.ksd_estimator == KsdEstimator::Biased
        && *space == Space::F2;
    let refusal = match (recipe.solver, *estimator == Estimator::Mle) {
        (Solver::Newton, by_mle) if !(by_ksd || by_mle && *space == Space::F2) => Some((
            "solver",
            "is \"newton\", which needs a smooth convex problem: set `spaces = [\"f2\"]`, with `estimators` \
             \"mle\" or \"ksd\" and `ksd_estimator` \"biased\"".into(),
        )),
        (Solver::Converged, false) if !by_ksd => Some((
            "solver",
            format!("is \"converged\", which cannot solve this {estimator} in {space}: it solves \"mle\" in both spaces, and \"ksd\" \
             with `spaces = [\"f2\"]` and `ksd_estimator` \"biased\""),
        )),
        (Solver::Descent | Solver::Newton, _) if *neurons == 0 => Some((
            "neurons",
            "is \"infinite\", which needs `solver = \"converged\"`".into(),
        )),
        // A Stein loss sees scores, which do not depend on a bias between kinks.
        (_, false) if recipe.biases && estimator.method().is_some() => Some((
            "biases",
            format!("is true, but {estimator} cannot train biases: use \"mle\", or leave `biases` out"),
        )),
        _ => None,
    };
    if let Some((key, problem)) = refusal {
        return Err(SettingError::setting(key, problem));
    }
    if recipe.selection == Selection::TrainingLoss && protocol.method.discrepancy().is_none() {
        let problem =
            format!("is \"training-loss\", but {estimator} has no discrepancy to select by");
        return Err(SettingError::setting("selection", problem));
    }
    let too_much = |what: String| {
        let problem = format!(
            "holds {n}, and with `dimension` {dimension} and `neurons` {neurons} {what}: lower one of these, or `batch_size`, `steps` or `validation_samples`"
        );
        Err(SettingError::setting("sizes", problem))
    };
    if memory(protocol) > MOST_MEMORY {
        let (needed, most) = (memory(protocol) / GIB, MOST_MEMORY / GIB);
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

/// About the most bytes that a run holds.
fn memory(protocol: &Protocol) -> f64 {
    let (settings, recipe) = (&protocol.settings, &protocol.settings.recipe);
    let [d, m, n] = [settings.dimension, settings.neurons, settings.n].map(|count| count as f64);
    // Each validation sample brings five nodes, and a Stein judge works on copies of it.
    let validation = recipe.validation_samples
        * if recipe.selection == Selection::TrainingLoss {
            12
        } else {
            6
        };
    let other_rows = 7 * recipe.batch_size
        + 4 * recipe.chain_samples
        + validation
        + 3 * recipe.final_samples
        + 10 * settings.neurons * usize::from(recipe.final_samples > 0)
        + 6 * recipe.test_samples
        + 20_000;
    let hessians = 5.0 * m * m * f64::from(settings.space == Space::F2);
    let extra = match (recipe.solver, settings.estimator) {
        (Solver::Descent, _) => d * protocol.method_cost().vectors_held,
        (_, Estimator::Mle) => hessians + 4.0 * d * settings.training_nodes() as f64,
        _ => hessians + 2.0 * n * (m + 256.0),
    };
    8.0 * (d * (1.5 * n + 9.0 * m + other_rows as f64) + 3.0 * n + extra)
}
