//! What an experiment must settle about its teachers: that they can be sampled, and their names.

use super::cell::Cell;
use crate::plot::names::groups;
use crate::sec3_setting::{Checked, SettingError};
use crate::sec5_algorithms::Estimator::{F1Sd, F2Sd, Ksd};
use crate::sec6_experiments::Protocol;

/// The random numbers that one sample may cost: some ten minutes' worth.
const MOST_DRAWS: f64 = 1e11;

/// Checks that a cell's teacher can be sampled in good time, and suits its loss.
pub(super) fn check_teacher(cell: &Protocol) -> Checked {
    let (of, recipe) = (&cell.settings, &cell.settings.recipe);
    let (n, loss) = (of.n, of.estimator);
    let points = n + recipe.validation_samples + recipe.test_samples;
    let draws = points as f64 * cell.target.draw_cost()?;
    let problem = if draws > MOST_DRAWS {
        format!(
            "would cost {draws:.1e} random numbers to draw {n} points from, past the limit of {MOST_DRAWS:e}: \
             use smaller `sizes`, or smaller `weights` or a milder formula"
        )
    } else if [Ksd, F1Sd, F2Sd].contains(&loss)
        && let Some(jump) = cell.target.jump()?
    {
        format!(
            "{jump}, and {loss} is a Stein loss, which needs a continuous energy: \
             set `estimators = [\"mle\"]`, or smooth the jump"
        )
    } else {
        return Ok(());
    };
    Err(SettingError::setting("teacher", problem))
}

/// Renames the different teachers that have one name in one dimension. Each gets the label of the
/// first variant that has it, since the report takes teachers of one name for the same.
pub(super) fn tell_apart<'a>(cells: impl Iterator<Item = &'a mut Cell>) {
    let name = |cell: &&mut Cell| (cell.teacher.clone(), cell.protocol.settings.dimension);
    for namesakes in groups(cells, name) {
        let (teachers, mut taken) = (groups(namesakes, |cell| cell.family.clone()), Vec::new());
        if teachers.len() == 1 {
            continue;
        }
        for (number, mut same) in (1..).zip(teachers) {
            let suffix = match &same[0].label {
                label if taken.contains(label) => format!(" ({label}, {number})"),
                label => format!(" ({label})"),
            };
            taken.push(same[0].label.clone());
            same.iter_mut().for_each(|cell| cell.teacher += &suffix);
        }
    }
}
