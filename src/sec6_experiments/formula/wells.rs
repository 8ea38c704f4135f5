//! Where a formula may hide a narrow well.
//!
//! A well amid flat ground cannot be found by descending on the energy. But the formula shows where
//! to look. `exp` and `relu` make a well where their argument is extreme, and `abs` and a square
//! make one where it is zero. So each part in brackets is climbed up, down, and towards zero.

use super::steps::{Formula, Step};
use crate::compute::{Matrix, Stream, dot};
use crate::sec3_setting::Points;
use crate::sec3_setting::engine::{descend, lowest_of_batches};

/// The random starts of each climb.
const FIRST_STARTS: usize = 12;
/// The most starts that are added if the first ones end at different points.
const MOST_STARTS: usize = 256;
/// Batches of uniform points whose lowest are suspected too: 200,000 points in all.
const BATCHES: usize = 100;

/// Points that may lie in a well of `whole`.
pub(super) fn suspects(whole: &Formula) -> Points {
    let (mut suspects, stream) = (Vec::new(), &mut Stream::new(0).child("parts"));
    for part in whole.parts.values() {
        let mut size = part.clone();
        size.push(Step::OfOne(f64::abs));
        let more = (4096 / (whole.parts.len() * part.coordinates().len())).min(MOST_STARTS);
        for (energy, sign) in [(part, 1.0), (part, -1.0), (&size, 1.0)] {
            let mut climb =
                |count| descend(energy, sign, Points::uniform(count, part.dimension, stream));
            let ends = climb(FIRST_STARTS);
            if ends.rows().all(|x| dot(x, ends.row(0)) > 1.0 - 1e-9) {
                suspects.extend(ends.row(0));
            } else {
                suspects.extend(ends.values().iter().chain(climb(more).values()));
            }
        }
    }
    // A product of such functions has a well where none of them is extreme.
    suspects.extend(lowest_of_batches(whole, BATCHES, stream).0.values());
    Points::from_unit_rows(Matrix::new(whole.dimension, suspects))
}
