//! One angle of a row as one number, once it is known which cells bear on it.

use super::numbers::{self, Notation, Number};
use super::rows::Row;
use super::{coordinates::AngleUnit, layout::Column, names};
use crate::files::text::quoted;

/// How to get an angle, a latitude or a longitude from a row.
#[derive(Default)]
pub(super) struct Angle<'a> {
    /// 0 for a latitude, 1 for a longitude, and none for an angle on the circle.
    pub axis: Option<usize>,
    /// The columns of its degrees, and of any minutes and seconds.
    pub parts: Vec<Column<'a>>,
    /// The column that is known to give its hemispheres.
    pub letters: Option<Column<'a>>,
    /// Failing that, the columns that might.
    pub watched: Vec<Column<'a>>,
    /// Whether its own column shows a sign.
    pub is_signed: bool,
    pub is_colatitude: bool,
    /// The unit that its heading states. Hours count as degrees, which they become here.
    pub unit: Option<AngleUnit>,
    /// A right ascension may be in hours: always, or only where written as `5:14:32`.
    pub hours: &'static [Notation],
}

impl Angle<'_> {
    /// The angle with its sign, from the numbers in its `parts`.
    pub fn value(&self, row: &Row, parts: &[Number]) -> Result<f64, String> {
        let text =
            || quoted(&Vec::from_iter(self.parts.iter().map(|c| row.cell(c.place))).join(" "));
        let kinds = [("latitude", "NS"), ("longitude", "EW"), ("angle", "")];
        let ((what, letters), notation) = (kinds[self.axis.unwrap_or(2)], parts[0].notation);
        // On the circle, `12:30` is more likely a time of day.
        let is_foreign = (notation == Notation::Hours && self.axis != Some(1))
            || (notation == Notation::Sexagesimal && self.axis.is_none());
        let mut sides = parts.iter().filter_map(|part| part.hemisphere);
        if is_foreign || sides.any(|side| !letters.contains(side)) {
            let text = text();
            refuse!("{text} is no {what}; correct it, or pick other columns with --columns");
        }
        let values: Vec<f64> = parts.iter().map(|part| part.value).collect();
        let problem = " are not whole degrees with minutes and seconds from 0 to 60; correct them";
        let mut value = numbers::sexagesimal(&values).ok_or_else(|| text() + problem)?;
        for column in self.letters.iter().chain(&self.watched) {
            let (letter, belongs) = (row.cell(column.place), self.letters.is_some());
            match self.axis.and_then(|axis| sign(letter, axis)) {
                Some(1.0) if value >= 0.0 || !belongs => {}
                Some(-1.0) if value <= 0.0 => {}
                Some(-1.0) if belongs && !self.is_signed => value = -value,
                None if !belongs || self.is_signed || value == 0.0 => {}
                _ => refuse!(
                    "{} in column {column} leaves the sign of the {what} {} in doubt; give either signs, or \
                     N, S, E and W in columns named `hemisphere`; if that column is something else, delete it",
                    quoted(letter),
                    text()
                ),
            }
        }
        let is_hours = notation == Notation::Hours || self.hours.contains(&notation);
        Ok(if is_hours { 15.0 * value } else { value })
    }
}

/// Whether a cell says north or east (1), south or west (−1), or may say either (0).
pub(super) fn sign(cell: &str, axis: usize) -> Option<f64> {
    const NORTH: &str = "+ n nh north northern nord norte ne nw";
    const SOUTH: &str = "- − s sh south southern sud süd sur sul se sw";
    const EAST: &str = "+ e east eastern est este ost ne se";
    const WEST: &str = "- − w west western ouest oeste nw sw";
    let cell = cell.to_lowercase();
    let word = cell.trim_end_matches("hemisphere");
    let word = word.trim_matches(['°', '.', ' ']);
    let lists = [[NORTH, SOUTH, "?"], [EAST, WEST, "o"]][axis];
    let index = lists.iter().position(|list| names::lists(list, word));
    index.map(|index| [1.0, -1.0, 0.0][index])
}
