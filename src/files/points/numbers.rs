//! One cell as a number: `-12.5`, `-12,5`, `−1.25e1`, `12.5° S` or `12°30′15″S`.

use crate::files::text::quoted;

/// How a number is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Notation {
    /// With no unit.
    Decimal,
    /// With a degree sign, and perhaps minutes and seconds.
    Degrees,
    /// As `5h14m32s`. The value is in hours.
    Hours,
    /// As `12:30:15` or `12 30 15`, which may be degrees or hours.
    Sexagesimal,
}

/// A finite number, and how it was written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    pub value: f64,
    pub notation: Notation,
    /// The N, S, E or W beside it. S and W have made `value` negative.
    pub hemisphere: Option<char>,
}

pub(super) const HEMISPHERES: [char; 4] = ['N', 'S', 'E', 'W'];

pub(super) fn parse(cell: &str) -> Option<Number> {
    // `S1` is a label, and `S1.5` or `S1°` a latitude.
    let prefixed = (cell.strip_prefix(HEMISPHERES)).filter(|rest| rest.contains(['.', ',', '°']));
    let (text, hemisphere) = match (cell.strip_suffix(HEMISPHERES), prefixed) {
        (Some(rest), _) => (rest.trim_end(), cell.chars().next_back()),
        (None, Some(rest)) => (rest.trim_start(), cell.chars().next()),
        (None, None) => (cell, None),
    };
    // In `-12 S` the sign and the letter may or may not mean the same thing.
    (hemisphere.is_none() || text.starts_with(|c: char| c.is_ascii_digit())).then_some(())?;
    let (value, notation) = match decimal(text) {
        Some(value) => (value, Notation::Decimal),
        None => with_marks(text, hemisphere.is_some())?,
    };
    let is_negative = matches!(hemisphere, Some('S' | 'W'));
    Some(Number {
        value: if is_negative { -value } else { value },
        notation,
        hemisphere,
    })
}

/// A number with a decimal point or a decimal comma.
pub(super) fn decimal(text: &str) -> Option<f64> {
    let is_digit = |c: char| c.is_ascii_digit();
    let between_digits = |(a, b): (&str, &str)| a.ends_with(is_digit) && b.starts_with(is_digit);
    let is_sound = || text.split_once(',').is_none_or(between_digits);
    let respelt = || is_sound().then(|| text.replace(',', ".").replace('−', "-").parse().ok())?;
    let value: f64 = text.parse().ok().or_else(respelt)?;
    value.is_finite().then_some(value)
}

/// Up to three numbers, each a sixtieth of the one before, with the marks that follow them.
fn with_marks(text: &str, has_hemisphere: bool) -> Option<(f64, Notation)> {
    const MARKS: [&[&str]; 3] = [
        &["°", "º", "˚", "d", "deg", "h", ":", ""],
        &["'", "′", "’", "m", ":", ""],
        &["\"", "″", "”", "''", "′′", "s", ""],
    ];
    let mut rest = text.strip_prefix(['+', '-', '−']).unwrap_or(text);
    let (mut parts, mut marks) = (Vec::new(), Vec::new());
    while !rest.is_empty() {
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
        parts.push(decimal(&rest[..rest.len() - after.len()])?);
        rest = after.trim_start_matches(|c: char| !c.is_ascii_digit());
        let mark = after[..after.len() - rest.len()].trim();
        let is_dash = mark == "-" && has_hemisphere;
        (MARKS.get(marks.len())?.contains(&mark) || is_dash).then_some(())?;
        marks.push(mark);
    }
    let notation = match (*marks.first()?, parts.len()) {
        // `10 20` is two numbers, and `10:` is none.
        ("", 2) if !has_hemisphere => return None,
        ("" | ":" | "-", 1) => return None,
        ("" | ":" | "-", _) => Notation::Sexagesimal,
        ("h", _) => Notation::Hours,
        _ => Notation::Degrees,
    };
    let (size, is_negative) = (sexagesimal(&parts)?, text.starts_with(['-', '−']));
    Some((if is_negative { -size } else { size }, notation))
}

/// Degrees, minutes and seconds as one number, with the sign of the degrees, even if that is −0.
/// Only the last part may have a fraction, and rounding may have made it 60.
pub(super) fn sexagesimal(parts: &[f64]) -> Option<f64> {
    let are_whole = parts.iter().rev().skip(1).all(|part| part.fract() == 0.0);
    let are_sixtieths = parts.iter().skip(1).all(|part| (0.0..=60.0).contains(part));
    let size = parts.iter().rfold(0.0, |rest, x| x.abs() + rest / 60.0);
    (are_whole && are_sixtieths).then(|| size.copysign(parts[0]))
}

/// Whether a cell belongs among data rather than names: a number, a mistyped one or a missing one.
pub(super) fn is_data(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['+', '-', '−', '–', '.', '(', '[', '~', '\'', '"']);
    digits.starts_with(char::is_numeric) || is_missing(cell) || parse(cell).is_some()
}

/// A cell, why it is no number, and the remedy, as the end of a sentence.
pub(super) fn fault(cell: &str) -> String {
    let problem = match cell {
        _ if is_missing(cell) => "; put a finite number there, or delete the row",
        _ if cell.contains('\u{fffd}') => ", which is not UTF-8; save the file in that encoding",
        _ if cell.contains(['Â', 'â']) => {
            ", garbled by a wrong encoding; export it again as UTF-8"
        }
        _ if is_compass(cell) => ", a point of the compass; write it in degrees",
        _ => {
            ", which is not a number such as -12.5 or 12°30′S; correct it, or pick other columns with --columns"
        }
    };
    quoted(cell) + problem
}

pub(super) fn no_spin(column: impl std::fmt::Display, cell: &str) -> String {
    let text = quoted(cell);
    let found = if cell.is_empty() { "nothing" } else { &text };
    let remedy = "write -1 and 1, or 0 and 1, or pick the spins with --columns";
    format!("column {column} holds {found}, which is no spin; {remedy}")
}

/// Whether a cell is a point of the compass, such as `NNE`.
pub(super) fn is_compass(cell: &str) -> bool {
    (1..=3).contains(&cell.len()) && cell.chars().all(|c| HEMISPHERES.contains(&c))
}

/// Whether a cell is one of the usual stand-ins for a value that is not there.
pub(super) fn is_missing(cell: &str) -> bool {
    let word = cell.trim_start_matches(['+', '-']);
    let mut words = " . ? na n/a <na> nan null none missing inf infinity".split(' ');
    let is_word = words.any(|known| word.eq_ignore_ascii_case(known));
    (is_word && !cell.is_empty()) || starts_with_spreadsheet_error(cell)
}

/// Whether text opens with `#N/A`, `#DIV/0!` or their like, in any language.
pub(super) fn starts_with_spreadsheet_error(text: &str) -> bool {
    let word = text.split([',', ';', '|', '\t', ' ']).next();
    let code = word.and_then(|word| word.strip_prefix('#')).unwrap_or("");
    let is_shouted = code.starts_with(char::is_uppercase) && !code.contains(char::is_lowercase);
    matches!(code, "N/A" | "NV" | "N/D" | "N/B") || (is_shouted && code.ends_with(['!', '?']))
}

/// Whether the comma or point in a cell could be grouping thousands, as in `12,345`.
pub(crate) fn may_be_grouped(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['+', '-', '−']);
    let (whole, rest) = digits.split_once([',', '.']).unwrap_or_default();
    whole.len() <= 3 && !whole.starts_with('0') && rest.len() == 3
}
