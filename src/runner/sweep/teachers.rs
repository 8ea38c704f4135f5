//! What an experiment must settle about its teachers together: their names, and that they can be sampled.

use std::collections::BTreeMap;

use super::cell::{Cell, in_variant};
use crate::sec3_setting::SettingError;
use crate::sec5_algorithms::Estimator;
use crate::sec6_experiments::Protocol;

/// Random numbers drawn for one sample: some ten minutes.
const MOST_DRAWS: f64 = 1e11;

/// Checks that every cell's teacher can be sampled in good time, and suits its loss.
pub(super) fn check_teachers(cells: &[Cell]) -> Result<(), SettingError> {
    let check =
        |cell: &Cell| check_teacher(&cell.protocol).map_err(|error| in_variant(error, &cell.label));
    cells.iter().try_for_each(check)
}

fn check_teacher(
    Protocol {
        settings, target, ..
    }: &Protocol,
) -> Result<(), SettingError> {
    let (n, recipe, estimator) = (settings.n, &settings.recipe, settings.estimator);
    let draws =
        (n + recipe.validation_samples + recipe.test_samples) as f64 * target.draw_cost()?;
    if draws > MOST_DRAWS {
        let problem = format!(
            "would cost {draws:.1e} random numbers to draw {n} points from, past the limit of {MOST_DRAWS:e}: \
             use smaller `sizes`, or smaller `weights` or a milder formula"
        );
        return Err(SettingError::setting("teacher", problem));
    }
    if matches!(
        estimator,
        Estimator::Ksd | Estimator::F1Sd | Estimator::F2Sd
    ) && let Some(jump) = target.jump()?
    {
        let problem = format!(
            "{jump}, and {estimator} is a Stein loss, which needs a continuous energy: \
             set `estimators = [\"mle\"]`, or smooth the jump"
        );
        return Err(SettingError::setting("teacher", problem));
    }
    Ok(())
}

/// Tells apart the different teachers that were given one name in one dimension, by adding the
/// label of the first variant that has each.
pub(super) struct TeacherNames(BTreeMap<(String, usize), Vec<(String, String)>>);

impl TeacherNames {
    pub fn new(cells: &[Cell]) -> Self {
        let mut namesakes = BTreeMap::<_, Vec<(String, String)>>::new();
        for cell in cells {
            let (known, own) = (
                namesakes.entry(key(cell)).or_default(),
                &cell.protocol.settings.teacher,
            );
            if known.iter().all(|(fingerprint, _)| fingerprint != own) {
                let mut name = format!("{} ({})", cell.teacher, cell.label);
                if known.iter().any(|(_, taken)| *taken == name) {
                    name = format!("{} ({}, {})", cell.teacher, cell.label, known.len() + 1);
                }
                known.push((own.clone(), name));
            }
        }
        namesakes.retain(|_, known| known.len() > 1);
        Self(namesakes)
    }

    pub fn of(&self, cell: &Cell) -> String {
        let mut known = self.0.get(&key(cell)).into_iter().flatten();
        let own = known.find(|(fingerprint, _)| *fingerprint == cell.protocol.settings.teacher);
        own.map_or(&cell.teacher, |(_, name)| name).clone()
    }
}

fn key(cell: &Cell) -> (String, usize) {
    (cell.teacher.clone(), cell.protocol.settings.dimension)
}
