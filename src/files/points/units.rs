//! What a table says about an angle's unit, and about its minutes and seconds.
//!
//! Each is either applied or a reason to stop. Nothing here falls back on plain degrees.

use super::layout::{Column, Layout};
use super::names::{self, DEGREES, DERIVED, HOURS, MINUTES, RADIANS, SECONDS, SEXAGESIMAL};
use super::numbers::{self, Notation, Number};
use super::{angle::Angle, coordinates::AngleUnit, hemispheres};
use crate::files::text::quoted;

type Angles<'a> = Result<Vec<Angle<'a>>, String>;

/// How to read the columns of a `point`: one angle, or a latitude and a longitude. `asked` is the
/// unit that the user gave.
pub(super) fn angles<'a>(point: &[Column<'a>], asked: Option<AngleUnit>) -> Angles<'a> {
    // A title or a comment is never applied, but it may put the signs or the unit in doubt.
    let table = point[0].table;
    let is_named = point[0].name().contains(char::is_alphabetic);
    let is_doubtful = |text: &str| {
        let both = |a, b| !is_named && names::mentions(text, a) && names::mentions(text, b);
        (point.len() == 2 && hemispheres::reverses(text))
            || both(names::ASCENSION, HOURS)
            || both("co", names::LATITUDE)
            || speaks_of("mrad", text, point)
    };
    if let Some(remark) = remark(table, is_doubtful) {
        let remedy = "write degrees, with north and east positive, and delete those words";
        refuse!("{remark} may change what the numbers mean; {remedy}");
    }
    let mut angles = Vec::new();
    for (axis, &column) in point.iter().enumerate() {
        let has_sign = |n: Number| n.value.is_sign_negative() || n.hemisphere.is_some();
        let mut angle = Angle {
            axis: (point.len() == 2).then_some(axis),
            parts: parts(column, point)?,
            is_signed: column.numbers().any(has_sign),
            ..Angle::default()
        };
        read_units(&mut angle, asked)?;
        angles.push(angle);
    }
    hemispheres::settle(table, &mut angles).map(|()| angles)
}

/// Whether a remark names a `unit`, and neither it nor the headings of the `point` name degrees.
pub(super) fn speaks_of(unit: &str, remark: &str, point: &[Column]) -> bool {
    let is_stated = |c: &Column| names::mentions(&c.heading(), DEGREES);
    let names = |list| names::mentions(remark, list);
    names(unit) && !names(DEGREES) && !point.iter().all(is_stated)
}

/// The first title, comment or cell of a column `unit` that passes a test, with its line.
pub(super) fn remark(table: &Layout, test: impl Fn(&str) -> bool) -> Option<String> {
    let texts = table.preamble.iter().map(|row| (row.line, row.text()));
    let texts = texts.filter(|(line, _)| table.units.iter().all(|units| units.0 != *line));
    let (columns, rows) = (table.matching(|c| c.says("unit units")), table.data.iter());
    let cells = rows.flat_map(|row| columns.iter().map(|c| (row.line, row.cell(c.place))));
    let (line, text) = texts.chain(cells).find(|(_, text)| test(text))?;
    Some(format!("{} on line {line}", quoted(text)))
}

/// A column of the `point`, and those of its minutes and seconds if it holds whole degrees.
fn parts<'a>(first: Column<'a>, point: &[Column]) -> Result<Vec<Column<'a>>, String> {
    // The words of a heading other than its unit. `lon`, `lng` and `longitude` are one word.
    let stem = |c: Column, unit| {
        let words = names::stem(&c.heading()).into_iter();
        let usual = |w: String| (0..2).find(|&axis| names::mentions_axis(&w, axis)).ok_or(w);
        Vec::from_iter(words.filter(|word| !names::lists(unit, word)).map(usual))
    };
    let says = |c: Column, list| names::mentions(&c.heading(), list);
    let is_part = |c, unit, of: &[_]| says(c, unit) && !point.contains(&c) && stem(c, unit) == of;
    let has_numbers = |c: Column| c.values().next().is_some();
    let is_sixtieths = |c| has_numbers(c) && c.values().all(|x| (0.0..60.0).contains(&x));
    let (table, own, mut parts) = (first.table, stem(first, "d h hr hour hours"), vec![first]);
    // Beside `lat_max`, `lat_min` is a minimum.
    let is_range = table.columns().any(|c| is_part(c, "max", &own));
    for (step, unit) in [(1, MINUTES), (2, SECONDS)] {
        if is_range || parts.len() < step || !parts[step - 1].is_whole() {
            break;
        }
        let after = |c: &Column| table.column(c.place + step);
        let is_akin = |&c: &Column<'a>| {
            (is_part(c, unit, &own) && c.cells().any(|cell| cell.contains(char::is_numeric)))
                || (step == 2 && c.place == parts[1].place + 1 && c.is("lats lons longs"))
        };
        // Whatever their names, sixtieths after whole degrees of both coordinates look like minutes.
        let is_interleaved = matches!(point, [a, b] if a.place.abs_diff(b.place) > step)
            && point.iter().all(|c| c.is_whole() && is_sixtieths(after(c)));
        // So do sixtieths under a longer name: `lat_dec_min` beside `lat_deg`.
        let known = [DERIVED, names::HEMISPHERE, names::INDEX, RADIANS, DEGREES];
        let is_longer = |&c: &Column<'a>| {
            (step == 1 && says(first, DEGREES) && !own.is_empty() && is_sixtieths(c))
                && (stem(c, "").strip_prefix(&own[..])).is_some_and(|rest| !rest.is_empty())
                && !known.iter().any(|list| says(c, list))
        };
        // A heading that was merged over two cells leaves the second empty.
        let (next, name) = (after(&first), after(&first).name());
        let is_merged = next.place < table.names.len() && name.is_empty() && has_numbers(next);
        let is_next = is_interleaved || is_merged || (is_part(next, unit, &[]) && name.len() > 1);
        if let [column] = Vec::from_iter(table.columns().filter(is_akin))[..] {
            parts.push(column);
        } else if point.len() == 2 && point.iter().all(|c| is_part(after(c), unit, &[])) {
            // `min` after one of them could be the time of day, but not after both.
            parts.push(next);
        } else if let Some(next) = is_next.then_some(next).or(table.columns().find(is_longer)) {
            let remedy =
                "name them as in lat_deg, lat_min, lat_sec, and if not, rename or delete it";
            refuse!("column {next} may be a part of column {first}; if so, {remedy}");
        }
    }
    Ok(parts)
}

/// Reads an angle's heading: its unit, and whether it is a colatitude or in hours. Fails at any
/// word that says it is no plain angle.
fn read_units(angle: &mut Angle, asked: Option<AngleUnit>) -> Result<(), String> {
    let (column, heading) = (angle.parts[0], angle.parts[0].heading());
    let words = names::words(&heading);
    // The minutes of `2 min mean` are no unit.
    let is_free = |index: usize| index == 0 || words[index - 1].parse::<f64>().is_err();
    let find = |list| (0..words.len()).find(|&i| names::lists(list, &words[i]) && is_free(i));
    let says = |list| find(list).is_some();
    let is_ascension = angle.axis == Some(1) && says(names::ASCENSION);
    let is_decimal = column.cells().any(|c| numbers::decimal(c).is_some());
    let has_co = find("co").is_some_and(|i| find(names::LATITUDE) == Some(i + 1));
    angle.is_colatitude = angle.axis == Some(0) && has_co;
    angle.hours = match is_ascension {
        true if says(HOURS) => &[Notation::Decimal, Notation::Sexagesimal],
        true if !says(DEGREES) && !says("d dd dms") => &[Notation::Sexagesimal],
        _ => &[],
    };

    let is_degrees = says(DEGREES) || says("dd dms") || says(HOURS) || angle.parts.len() > 1;
    // Darwin Core's `decimalLatitude` is in degrees by definition.
    let degrees = (is_degrees || says("decimal")).then_some(AngleUnit::Degrees);
    angle.unit = says(RADIANS).then_some(AngleUnit::Radians).or(degrees);

    // The words that rule out a plain angle, each list with when it does.
    let foreign = [
        (names::OTHER_UNITS, true),
        (DERIVED, true),
        (HOURS, !is_ascension),
        // A German Grad is a degree, and an English grad a gon.
        ("grad", says(names::DIRECTION)),
        ("polar pole zenith", angle.axis == Some(0) && !has_co),
        (MINUTES, is_decimal),
        ("sec secs seconds arcsec", is_decimal),
        (SEXAGESIMAL, is_decimal),
        // `rad/s` is a rate.
        (RADIANS, is_degrees || says(SECONDS)),
    ];
    let foreign = foreign.iter().filter(|f| f.1).find_map(|f| find(f.0));
    let (usual, reversed) = (names::USUAL, names::REVERSED);
    let known = [DEGREES, RADIANS, HOURS, MINUTES, SECONDS, SEXAGESIMAL].join(" ");
    let known = format!("d t true {known} {usual} {reversed}");
    let mut units = names::words(column.name()).len()..words.len();
    let word = foreign.or(units.find(|&i| !names::lists(&known, &words[i])));
    if let Some(word) = word.map(|i| &*words[i]).or(names::scale_factor(&heading)) {
        let (word, problem) = (quoted(word), "is not a plain angle in degrees or radians");
        let remedy = "convert and rename it, or pick another with --columns";
        refuse!("{word} says that column {column} {problem}; {remedy}");
    }
    // Under a name that is not known, or none, `05:14:32` may well be a right ascension.
    let is_clock = |n: Number| n.notation == Notation::Sexagesimal && n.hemisphere.is_none();
    let is_nameless = angle.axis == Some(1) && !names::mentions_axis(&heading, 1) && !says(DEGREES);
    let is_unstated = angle.hours.len() == 1 && is_decimal && asked.is_none() && !says(RADIANS);
    let may_be_hours = is_unstated || (is_nameless && column.numbers().any(is_clock));
    if may_be_hours && column.values().all(|x| (0.0..=24.0).contains(&x)) {
        let other = if is_unstated { "ra_rad" } else { "lon" };
        let remedy = format!("name it ra_hours, ra_deg or {other}");
        refuse!("column {column} never exceeds 24, so it may be in hours or degrees; {remedy}");
    }
    Ok(())
}
