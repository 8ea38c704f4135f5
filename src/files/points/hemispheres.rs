//! Which side of the equator or the meridian an angle lies on, where no minus sign says so.

use super::angle::{Angle, sign};
use super::layout::Layout;
use super::names;
use super::numbers::{self, Notation};

/// Whether a title or a comment says that angles count southward or westward.
pub(super) fn reverses(remark: &str) -> bool {
    let is_reversed = |clause: &str, [letter, back, forth]: [&str; 3]| {
        let (words, says) = (names::words(clause), |list| names::mentions(clause, list));
        // "A survey at 33°S" gives a place, and `deg/s` a rate.
        let is_unit = |pair: &[String]| {
            let is_letter = pair[1].eq_ignore_ascii_case(letter) && !clause.contains("/s");
            let is_side = is_letter || names::lists(back, &pair[1]);
            names::lists(names::DEGREES, &pair[0]) && is_side && !remark.contains(char::is_numeric)
        };
        // "West Nile virus positive pools" is not about coordinates.
        let is_about = words.len() <= 3
            || says("degrees values coordinates")
            || (0..2).any(|axis| names::mentions_axis(clause, axis));
        let is_positive =
            (says(back) && says("positive")) || clause.contains(&format!("+{letter}"));
        ((is_positive && is_about) || words.windows(2).any(is_unit)) && !says(forth)
    };
    let south = ["S", "south southward", "north negative minus"];
    let west = ["W", "west westward", "east negative minus"];
    (remark.split([',', ';'])).any(|clause| is_reversed(clause, south) || is_reversed(clause, west))
}

impl Layout<'_> {
    /// Stops at a heading such as `Longitude (°W)`, which counts the other way round, unless each row
    /// gives its own hemisphere.
    pub fn check_direction(&self, angle: &Angle) -> Result<(), String> {
        let place = angle.parts[0];
        let mut numbers = self.cells(place).filter_map(numbers::parse);
        let is_lettered = numbers.all(|n| n.hemisphere.is_some() || n.notation == Notation::Hours)
            || angle.letters.iter().any(|&(_, belongs)| belongs);
        let heading = self.heading(place);
        let is_clock = names::mentions(&heading, "m") && names::mentions(&heading, "s");
        let usual = ["(N/S)", "(E/W)", "+N", "+E"];
        let has_usual_signs = angle.is_signed && usual.iter().any(|sign| heading.contains(sign));
        let is_settled = is_lettered || is_clock || has_usual_signs;
        if angle.axis.is_some() && !is_settled && names::mentions(&heading, names::REVERSED) {
            return Err(format!(
                "column {} may count southward or westward; make north and east positive, and name it lat or lon",
                self.label(place)
            ));
        }
        Ok(())
    }

    fn is_of(&self, column: usize, axis: usize) -> bool {
        names::mentions_axis(self.name(column), axis)
    }

    fn names_axis(&self, column: usize) -> bool {
        self.is_of(column, 0) || self.is_of(column, 1)
    }

    /// Whether a column is named as one of hemispheres or signs. Catalogues of stars write `DE-`.
    fn is_hemisphere(&self, column: usize) -> bool {
        let says = |list| self.says(column, list);
        says(names::HEMISPHERE)
            || says("ns ew")
            || (says("n e") && says("s w"))
            || (self.names_axis(column)
                && (says("dir direction ref") || self.name(column).ends_with('-')))
    }

    /// The share of a column's filled cells that give a side of this axis.
    fn share(&self, column: usize, axis: usize) -> f64 {
        let cells = self.cells(column).filter(|cell| !cell.is_empty());
        // A column of dashes is only empty, unless it is named as this coordinate's sign.
        if cells.clone().all(|cell| cell == "-" || cell == "?") {
            let is_sign = self.is_hemisphere(column)
                && self.is_of(column, axis)
                && (cells.count() > 0 || self.name(column).ends_with('-'));
            return f64::from(u8::from(is_sign));
        }
        let signs = cells.clone().filter_map(|cell| sign(cell, axis));
        signs.count() as f64 / cells.count() as f64
    }

    /// Gives each angle its columns of hemispheres.
    ///
    /// A column of N and S belongs to the latitude if its name says so. It also does if it stands next
    /// to the latitude, with a column of E and W on the same side of the longitude. Any other such
    /// column is only watched: the reading stops at the first row where it would change a sign.
    pub fn find_hemispheres(&self, angles: &mut [Angle]) -> Result<(), String> {
        let share = |column, axis| self.share(column, axis);
        let after = [0, 1].map(|axis| angles[axis].parts.iter().max().map_or(0, |c| c + 1));
        let before = [0, 1].map(|axis| angles[axis].parts[0].wrapping_sub(1));
        let is_compass = |&c: &usize| self.cells(c).any(|cell| names::lists("NE NW SE SW", cell));
        let beside = [after, before]
            .into_iter()
            .find(|c| share(c[0], 0) > 0.5 && share(c[1], 1) > 0.5 && !c.iter().any(is_compass));
        let mut doubtful = None;
        for (axis, angle) in angles.iter_mut().enumerate() {
            let is_lettered = |&c: &usize| share(c, axis) > 0.5 && !self.is_of(c, 1 - axis);
            let lettered = || self.columns().filter(is_lettered);
            let named = lettered().filter(|&c| self.is_hemisphere(c) || self.is_of(c, axis));
            let watched = lettered().filter(|&c| !angle.is_signed && share(c, axis) == 1.0);
            angle.letters = match (beside, &Vec::from_iter(named)[..]) {
                (Some(columns), _) => vec![(columns[axis], true)],
                (None, &[column]) => vec![(column, true)],
                _ => watched.map(|c| (c, false)).collect(),
            };
            // Without names, even N and E may say that the longitude comes first.
            let is_nameless = !self.is_of(angle.parts[0], axis);
            doubtful = doubtful.or(angle
                .letters
                .iter()
                .find(|l| !l.1 && is_nameless)
                .map(|l| l.0));
        }
        match doubtful.or_else(|| self.columns().find(|&c| self.is_unread(c, angles))) {
            Some(column) => Err(format!(
                "column {} may give hemispheres, but cannot be matched to a coordinate; put N or S \
                 after the latitude and E or W after the longitude, and name those lat and lon; \
                 if it is something else, delete it",
                self.label(column)
            )),
            None => Ok(()),
        }
    }

    /// Whether a column is named as one of hemispheres but holds a code that is not understood, such
    /// as 0 and 1. That does not matter if the coordinate has signs of its own.
    fn is_unread(&self, column: usize, angles: &[Angle]) -> bool {
        const SIDES: &str = "south west southern western";
        let says = |list| self.says(column, list);
        // The signs of one coordinate settle nothing about a column that is plainly the other's.
        let words = names::words(self.name(column));
        let is_plain = (says("hem hemi hemisphere") || self.names_axis(column))
            || words.iter().all(|w| w == "is" || names::lists(SIDES, w));
        let is_needless = match is_plain && self.cells(column).any(|cell| !cell.is_empty()) {
            true => angles[usize::from(self.is_of(column, 1) || says("west western"))].is_signed,
            false => angles.iter().any(|angle| angle.is_signed),
        };
        (self.is_hemisphere(column) || says(SIDES))
            && self.values(column).all(|x| x.abs() <= 1.0)
            && self.share(column, 0).max(self.share(column, 1)) <= 0.5
            && !is_needless
            && !angles.iter().any(|angle| angle.parts.contains(&column))
    }

    /// For a lone angle, stops at a column of hemispheres that could change it: it may be a longitude,
    /// or a surveyor's bearing such as S 45 W. If the table also holds places, such columns are theirs.
    pub fn refuse_hemispheres(&self, angle: &Angle) -> Result<(), String> {
        let place = angle.parts[0];
        let is_bearing =
            !self.columns().any(|c| self.names_axis(c)) && self.values(place).all(|x| x <= 90.0);
        let axes =
            || (0..2).filter(|&axis| !angle.is_signed && (is_bearing || self.is_of(place, axis)));
        let is_back = |cell| axes().any(|axis| sign(cell, axis) == Some(-1.0));
        let turns = |&c: &usize| self.is_hemisphere(c) && self.cells(c).any(is_back);
        self.columns().find(turns).map_or(Ok(()), |column| {
            Err(format!(
                "column {} may turn the angle in column {}; write the angle from 0 to 360, and \
                 delete that column",
                self.label(column),
                self.label(place)
            ))
        })
    }
}
