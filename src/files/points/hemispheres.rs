//! Which side of the equator or the meridian an angle lies on, where no minus sign says so.

use super::angle::{Angle, sign};
use super::layout::{Column, Layout};
use super::{names, numbers::Notation};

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

/// Gives the angles their columns of hemispheres, and stops at whatever leaves a sign in doubt.
pub(super) fn settle<'a>(table: &'a Layout, angles: &mut [Angle<'a>]) -> Result<(), String> {
    if let [angle] = angles {
        return refuse_on_circle(table, angle);
    }
    // A column of N and S belongs to the latitude if its name says so. It also does if it stands next
    // to the latitude, with a column of E and W on the same side of the longitude. Any other such
    // column is only watched: the reading stops at the first row where it would change a sign.
    let after = |angle: &Angle| angle.parts.iter().fold(0, |end, c| end.max(c.place + 1));
    let before = |angle: &Angle| angle.parts[0].place.wrapping_sub(1);
    let is_side = |c: Column, axis| {
        share(c, axis) > 0.5 && !c.cells().any(|cell| names::lists("NE NW SE SW", cell))
    };
    let beside = [after, before].map(|side| [0, 1].map(|axis| table.column(side(&angles[axis]))));
    let beside = beside.iter().find(|c| is_side(c[0], 0) && is_side(c[1], 1));
    let mut doubtful = None;
    for (axis, angle) in angles.iter_mut().enumerate() {
        let mut lettered = table.matching(|&c| share(c, axis) > 0.5 && !c.is_of(1 - axis));
        let is_named = |c: &&Column| is_hemisphere(**c) || c.is_of(axis);
        let named = Vec::from_iter(lettered.iter().filter(is_named));
        match (beside, &named[..]) {
            (Some(columns), _) => angle.letters = Some(columns[axis]),
            (None, &[&column]) => angle.letters = Some(column),
            _ => {
                lettered.retain(|&c| !angle.is_signed && share(c, axis) == 1.0);
                // Without names, even N and E may say that the longitude comes first.
                let is_nameless = !angle.parts[0].is_of(axis);
                doubtful = doubtful.or(lettered.first().copied().filter(|_| is_nameless));
                angle.watched = lettered;
            }
        }
    }
    if let Some(column) = doubtful.or_else(|| table.columns().find(|&c| is_unread(c, angles))) {
        refuse!(
            "column {column} may give hemispheres, but cannot be matched to a coordinate; put N or S after the \
             latitude and E or W after the longitude, and name those lat and lon; if it is something else, delete it"
        );
    }
    let remedy = "make north and east positive, and name it lat or lon";
    match angles.iter().find(|a| is_reversed(a)).map(|a| a.parts[0]) {
        Some(column) => refuse!("column {column} may count southward or westward; {remedy}"),
        None => Ok(()),
    }
}

/// Whether a heading such as `Longitude (°W)` counts the other way round. That does not matter if
/// each row gives its own hemisphere.
fn is_reversed(angle: &Angle) -> bool {
    let (mut numbers, heading) = (angle.parts[0].numbers(), angle.parts[0].heading());
    let is_lettered = numbers.all(|n| n.hemisphere.is_some() || n.notation == Notation::Hours);
    let is_clock = names::mentions(&heading, "m") && names::mentions(&heading, "s");
    let usual = ["(N/S)", "(E/W)", "+N", "+E"];
    let has_usual_signs = angle.is_signed && usual.iter().any(|sign| heading.contains(sign));
    let is_settled = is_lettered || angle.letters.is_some() || is_clock || has_usual_signs;
    !is_settled && names::mentions(&heading, names::REVERSED)
}

fn names_axis(c: Column) -> bool {
    c.is_of(0) || c.is_of(1)
}

/// Whether a column is named as one of hemispheres or signs. Catalogues of stars write `DE-`.
fn is_hemisphere(c: Column) -> bool {
    let is_side = names_axis(c) && (c.says("dir direction ref") || c.name().ends_with('-'));
    is_side || c.says(names::HEMISPHERE) || (c.says("n e") && c.says("s w"))
}

/// The share of a column's filled cells that give a side of this axis.
fn share(c: Column, axis: usize) -> f64 {
    let cells = c.cells().filter(|cell| !cell.is_empty());
    // A column of dashes is only empty, unless it is named as this coordinate's sign.
    if cells.clone().all(|cell| cell == "-" || cell == "?") {
        let is_filled = cells.count() > 0 || c.name().ends_with('-');
        return f64::from(is_filled && is_hemisphere(c) && c.is_of(axis));
    }
    cells.clone().flat_map(|cell| sign(cell, axis)).count() as f64 / cells.count() as f64
}

/// Whether a column is named as one of hemispheres but holds a code that is not understood, such
/// as 0 and 1. That does not matter if the coordinate has signs of its own.
fn is_unread(c: Column, angles: &[Angle]) -> bool {
    const SIDES: &str = "south west southern western";
    // The signs of one coordinate settle nothing about a column that is plainly the other's.
    let is_side = |word: &String| word == "is" || names::lists(SIDES, word);
    let is_plain = c.says("hem hemi hemisphere") || names::words(c.name()).iter().all(is_side);
    let is_needless = match (is_plain || names_axis(c)) && !c.cells().all(str::is_empty) {
        true => angles[usize::from(c.is_of(1) || c.says("west western"))].is_signed,
        false => angles.iter().any(|angle| angle.is_signed),
    };
    let is_code = c.values().all(|x| x.abs() <= 1.0) && share(c, 0).max(share(c, 1)) <= 0.5;
    let is_used = angles.iter().any(|angle| angle.parts.contains(&c));
    (is_hemisphere(c) || c.says(SIDES)) && is_code && !is_needless && !is_used
}

/// For a lone angle, stops at a column of hemispheres that could change it: it may be a longitude,
/// or a surveyor's bearing such as S 45 W. If the table also holds places, such columns are theirs.
fn refuse_on_circle(table: &Layout, angle: &Angle) -> Result<(), String> {
    let own = angle.parts[0];
    let is_bearing = !table.columns().any(names_axis) && own.values().all(|x| x <= 90.0);
    let axes = || (0..2).filter(|&axis| !angle.is_signed && (is_bearing || own.is_of(axis)));
    let is_back = |cell: &str| axes().any(|axis| sign(cell, axis) == Some(-1.0));
    let remedy = "write the angle from 0 to 360, and delete that column";
    let turns = |&c: &Column| is_hemisphere(c) && c.cells().any(is_back);
    match table.columns().find(turns) {
        Some(column) => refuse!("column {column} may turn the angle in column {own}; {remedy}"),
        None => Ok(()),
    }
}
