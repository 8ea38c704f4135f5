//! Real data in place of a teacher.
//!
//! Their law is unknown, so there is no KL. But the *negative log-likelihood* of rows that were held out
//! is the KL plus the law's entropy, which is the same for every model:
//!
//! > NLL = −𝔼 log p(x) = KL(ν ‖ ν_f) + H(ν).
//!
//! So it ranks models as the KL does, and its differences are those of the KL. The rows are split once.
//! Every repetition trains on a subsample of one part, chooses by a second and is tested on the third.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::fingerprint;
use crate::compute::Stream;
use crate::sec3_setting::{Base, Points, SettingError};

/// A part that has no file of its own takes one row in this many.
const HELD_OUT: usize = 10;

/// What some points are for.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Training,
    Validation,
    Test,
}

/// The points of the files of `[data]`.
pub(crate) struct DataFiles {
    pub file: Points,
    pub validation: Option<Points>,
    pub test: Option<Points>,
    /// What their reader passed over.
    pub notes: Vec<String>,
}

/// The rows that no model trains on, as a record knows them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeldOut {
    /// How many choose among models.
    pub validation: usize,
    /// How many test the one that was chosen.
    pub test: usize,
    /// A fingerprint of both.
    pub fingerprint: String,
}

/// Data, split into their three parts.
pub(crate) struct Dataset {
    parts: [Points; 3],
    pub held_out: HeldOut,
    /// What their owner should hear of, the split first.
    pub notes: Vec<String>,
}

impl Dataset {
    /// Takes from `file` the parts that have no file of their own.
    ///
    /// On the sphere, copies of a point stay together, since a spike on a training point would score well
    /// on its copy. On the cube, copies are what a likely row looks like.
    pub(super) fn split(files: &DataFiles, base: Base, seed: u64) -> Result<Self, SettingError> {
        let (all, mut copies) = (&files.file, BTreeMap::<_, Vec<usize>>::new());
        for (row, x) in all.rows().enumerate() {
            let apart = if base.is_sphere() { 0 } else { row };
            copies.entry((place(x), apart)).or_default().push(row);
        }
        let groups = Vec::from_iter(copies.into_values());
        let mut order = Stream::new(seed).child("split").permutation(groups.len());
        let mut take = |key, given: &Option<Points>| {
            let mut rows = Vec::new();
            while given.is_none() && rows.len() < all.len().div_ceil(HELD_OUT).max(2) {
                rows.extend(&groups[order.pop().ok_or_else(|| too_few(key))?]);
            }
            let part = given.clone().unwrap_or_else(|| all.select(rows));
            SettingError::require_dimension(key, part.dimension(), all.dimension())?;
            (part.len() >= 2)
                .then_some(part)
                .ok_or_else(|| too_few(key))
        };
        let test = take("data.test", &files.test)?;
        let validation = take("data.validation", &files.validation)?;
        let training = all.select(order.into_iter().flat_map(|group| groups[group].clone()));

        let from_file =
            |given: &Option<Points>| given.as_ref().map_or("`file`", |_| "their own file");
        let mut notes = vec![format!(
            "{} rows to train on, {} from {} to validate, and {} from {} to test",
            training.len(),
            validation.len(),
            from_file(&files.validation),
            test.len(),
            from_file(&files.test),
        )];
        if files.validation.is_none() || files.test.is_none() {
            let together = ", with copies of a point kept together";
            let together = if base.is_sphere() { together } else { "" };
            notes[0] += &format!("; the split is drawn from seed {seed}{together}");
        }
        let given = [
            ("data.file", Some(all)),
            ("data.validation", files.validation.as_ref()),
            ("data.test", files.test.as_ref()),
        ];
        let given = Vec::from_iter(
            given
                .into_iter()
                .filter_map(|(key, part)| Some((key, part?))),
        );
        for (later, earlier) in (1..given.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
            notes.extend(overlap(given[later], given[earlier], base)?);
        }
        notes.extend_from_slice(&files.notes);
        let held_out = HeldOut {
            validation: validation.len(),
            test: test.len(),
            fingerprint: fingerprint(&(validation.values(), test.values())),
        };
        Ok(Self {
            parts: [training, validation, test],
            held_out,
            notes,
        })
    }

    pub(super) fn part(&self, part: Part) -> &Points {
        &self.parts[part as usize]
    }

    /// `count` different rows of a part, or all if it has no more.
    pub(super) fn subsample(&self, part: Part, count: usize, stream: &mut Stream) -> Points {
        let rows = stream.permutation(self.part(part).len());
        self.part(part).select(rows.into_iter().take(count))
    }
}

/// What copies of a point share, whatever the rounding on the way from their coordinates.
fn place(x: &[f64]) -> Vec<i32> {
    x.iter().map(|x| (x * 1e9).round() as i32).collect()
}

fn too_few(key: &'static str) -> SettingError {
    let problem = "would have under 2 rows: give more different points, in it or in `data.file`";
    SettingError::setting(key, problem)
}

type Keyed<'a> = (&'static str, &'a Points);

/// Refuses a file that only repeats another. On the sphere, where chance makes no copies, it gives a note
/// on any that they share.
fn overlap(
    (key, own): Keyed,
    (other, theirs): Keyed,
    base: Base,
) -> Result<Option<String>, SettingError> {
    let [own, theirs] = [own, theirs].map(|points| {
        let mut places = Vec::from_iter(points.rows().map(place));
        places.sort_unstable();
        places
    });
    let is_shared = |x: &&Vec<i32>| base.is_sphere() && theirs.binary_search(x).is_ok();
    let (shared, count) = (own.iter().filter(is_shared).count(), own.len());
    if own == theirs || shared == count {
        let problem = format!(
            "repeats `{other}`, so it would judge models by what made them: leave it out, and a tenth of `data.file` is held out"
        );
        return Err(SettingError::setting(key, problem));
    }
    Ok((shared > 0).then(|| {
        format!("{shared} of the {count} points of `{key}` are also in `{other}`, which flatters the NLL")
    }))
}
