//! One angle of a row as one number, once it is known which cells bear on it.

use super::coordinates::AngleUnit;
use super::layout::Layout;
use super::names;
use super::numbers::{self, Notation, Number};
use super::rows::{Row, quoted};

/// How to get an angle, a latitude or a longitude from a row.
#[derive(Default)]
pub(super) struct Angle {
    /// 0 for a latitude, 1 for a longitude, and none for an angle on the circle.
    pub axis: Option<usize>,
    /// The columns of its degrees, and of any minutes and seconds.
    pub parts: Vec<usize>,
    /// Columns of hemispheres, and whether each is known to belong to it.
    pub letters: Vec<(usize, bool)>,
    /// Whether its own column shows a sign.
    pub is_signed: bool,
    pub is_colatitude: bool,
    /// The unit that its heading states. Hours count as degrees, which they become here.
    pub unit: Option<AngleUnit>,
    /// A right ascension may be in hours: always, or only where written as `5:14:32`.
    pub hours: &'static [Notation],
}

impl Angle {
    /// The angle with its sign, from the numbers in its `parts`.
    pub fn value(&self, layout: &Layout, row: &Row, parts: &[Number]) -> Result<f64, String> {
        let (first, cell) = (parts[0], || quoted(row.cell(self.parts[0])));
        let (what, letters) = self.axis.map_or(("angle", ""), |axis| {
            [("latitude", "NS"), ("longitude", "EW")][axis]
        });
        let is_foreign = match first.notation {
            Notation::Hours => self.axis != Some(1),
            // On the circle, `12:30` is more likely a time of day.
            Notation::Sexagesimal => self.axis.is_none(),
            Notation::Decimal | Notation::Degrees => false,
        };
        let mut sides = parts.iter().filter_map(|part| part.hemisphere);
        if is_foreign || sides.any(|side| !letters.contains(side)) {
            let remedy = "correct it, or pick other columns with --columns";
            return Err(format!("{} is no {what}; {remedy}", cell()));
        }
        let values: Vec<f64> = parts.iter().map(|part| part.value).collect();
        let Some(mut value) = numbers::sexagesimal(&values) else {
            let cells: Vec<&str> = self.parts.iter().map(|&column| row.cell(column)).collect();
            return Err(format!(
                "{} are not whole degrees with minutes and seconds from 0 to 60; correct them",
                quoted(&cells.join(" "))
            ));
        };
        for &(column, belongs) in &self.letters {
            let letter = row.cell(column);
            match self.axis.and_then(|axis| sign(letter, axis)) {
                Some(1.0) if value >= 0.0 || !belongs => {}
                Some(-1.0) if value <= 0.0 => {}
                Some(-1.0) if belongs && !self.is_signed => value = -value,
                None if !belongs || self.is_signed || value == 0.0 => {}
                _ => Err(format!(
                    "{} in column {} leaves the sign of the {what} {} in doubt; give either signs, or \
                     N, S, E and W in columns named `hemisphere`; if that column is something else, delete it",
                    quoted(letter),
                    layout.label(column),
                    cell()
                ))?,
            }
        }
        let is_hours = first.notation == Notation::Hours || self.hours.contains(&first.notation);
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
