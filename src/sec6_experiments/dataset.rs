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
use crate::sec3_setting::{Base, Checked, Points, SettingError};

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
    pub(super) fn split(files: &DataFiles, base: Base, seed: u64) -> Checked<Self> {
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
            (part.len() >= 2).then_some(part).ok_or(too_few(key))
        };
        let test = take("data.test", &files.test)?;
        let validation = take("data.validation", &files.validation)?;
        let training = all.select(order.into_iter().flat_map(|group| groups[group].clone()));
        let held_out = HeldOut {
            validation: validation.len(),
            test: test.len(),
            fingerprint: fingerprint(&(validation.values(), test.values())),
        };
        let parts = [training, validation, test];
        Ok(Self {
            notes: files.notes_on(&parts, base, seed)?,
            parts,
            held_out,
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

impl DataFiles {
    /// How they became these `parts`, what they share, and what their reader passed over.
    fn notes_on(&self, parts: &[Points; 3], base: Base, seed: u64) -> Checked<Vec<String>> {
        let [training, validation, test] = parts.each_ref().map(|part| part.len());
        let source = |given: &Option<Points>| given.as_ref().map_or("`file`", |_| "their own file");
        let [first, second] = [&self.validation, &self.test].map(source);
        let mut notes = vec![format!(
            "{training} rows to train on, {validation} from {first} to validate, and {test} from {second} to test"
        )];
        if self.validation.is_none() || self.test.is_none() {
            let together = ", with copies of a point kept together";
            let together = if base.is_sphere() { together } else { "" };
            notes[0] += &format!("; the split is drawn from seed {seed}{together}");
        }
        let mut earlier = vec![("data.file", &self.file)];
        let validation = self.validation.iter().map(|own| ("data.validation", own));
        for own in validation.chain(self.test.iter().map(|own| ("data.test", own))) {
            for &other in &earlier {
                notes.extend(overlap(own, other, base)?);
            }
            earlier.push(own);
        }
        Ok([notes, self.notes.clone()].concat())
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
fn overlap((key, own): Keyed, (other, theirs): Keyed, base: Base) -> Checked<Option<String>> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tenth_of_the_rows_is_held_out_twice_and_a_shared_point_is_reported() {
        let all = Points::fibonacci(95);
        let split = |file: Points, test: Option<Points>, base| {
            let (validation, notes) = (None, Vec::new());
            Dataset::split(
                &DataFiles {
                    file,
                    validation,
                    test,
                    notes,
                },
                base,
                0,
            )
        };
        let sizes = |data: Dataset| {
            let training = data.part(Part::Training).len();
            [training, data.held_out.validation, data.held_out.test]
        };
        for (rows, base, expected) in [
            (Vec::from_iter(0..95), Base::Sphere, [75, 10, 10]),
            (Vec::from_iter(0..7), Base::Sphere, [3, 2, 2]),
            (
                Vec::from_iter((0..40).map(|row| row % 8)),
                Base::Sphere,
                [30, 5, 5],
            ),
            (
                Vec::from_iter((0..40).map(|row| row % 8)),
                Base::Cube,
                [32, 4, 4],
            ),
        ] {
            assert_eq!(
                sizes(split(all.select(rows), None, base).unwrap()),
                expected
            );
        }
        let with_test = |rows: std::ops::Range<usize>| {
            split(all.select(0..50), Some(all.select(rows)), Base::Sphere)
        };
        assert_eq!(with_test(50..52).unwrap().notes.len(), 1);
        assert!(
            with_test(47..55).unwrap().notes[1].starts_with("3 of the 8 points of `data.test`")
        );
        assert!(with_test(50..51).is_err() && with_test(10..20).is_err());
        assert!(split(all.select(0..3), None, Base::Sphere).is_err());
        assert!(
            split(
                all.clone(),
                Some(Points::on_circle([0.0, 1.0])),
                Base::Sphere
            )
            .is_err()
        );
    }
}
