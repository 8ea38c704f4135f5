//! What an experiment must settle about its teachers together: their names, and that they can be sampled.

use std::collections::BTreeMap;

use super::cell::Cell;
use super::limits::check_sampling;
use crate::sec6_experiments::ExperimentError;

/// The summed cost of a proposal from each teacher that a dry run tries: about a second's work.
const DRY_RUN_COST: f64 = 20_000.0;

/// Checks that every cell's teacher can be sampled in good time. That means searching for its
/// lowest energy, so a dry run leaves out the large teachers that would keep it waiting.
pub(super) fn check_teachers(cells: &[Cell], dry_run: bool) -> Result<(), ExperimentError> {
    let (mut spent, mut tried) = (0.0, BTreeMap::new());
    for Cell { protocol, .. } in cells {
        let try_it = tried
            .entry(&protocol.target.fingerprint)
            .or_insert_with(|| {
                spent += 100.0 + protocol.target.proposal_cost();
                !dry_run || spent <= DRY_RUN_COST
            });
        if *try_it {
            check_sampling(protocol)?;
        }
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
