//! Text: the embedded font, the width of a line, wrapping, and numbers as a printer sets them.

use resvg::usvg::{self, FontData, FontKey, FontResolver};

use super::Canvas;
use super::style::{Align, Font};

/// No line holds more characters than this, which bounds the work on a very long text.
const LONGEST_LINE: usize = 400;

/// DejaVu Sans, regular and bold, whatever family is asked for.
pub(super) struct EmbeddedFont;

const REGULAR: FontKey = FontKey(0);
const BOLD: FontKey = FontKey(1);

impl FontResolver for EmbeddedFont {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        Some(if font.weight() > 500 { BOLD } else { REGULAR })
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        let face = if key == BOLD {
            dejavu::sans::bold()
        } else {
            dejavu::sans::regular()
        };
        Some(FontData::new(face, 0))
    }
}

/// Replaces the characters that XML forbids, and line breaks, by spaces.
pub(super) fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'),
        " ",
    )
}

/// The width of one line, as the rasteriser will set it.
pub(crate) fn width(text: &str, font: Font) -> f64 {
    let line = Canvas::paint(1.0, 1.0, |canvas| {
        canvas.text(text, (0.0, 0.0), font, Align::Left)
    });
    let tree = line.and_then(|svg| super::raster::parse(&svg));
    tree.ok()
        .and_then(|tree| text_width(tree.root()))
        .unwrap_or(0.0)
}

fn text_width(group: &usvg::Group) -> Option<f64> {
    group.children().iter().find_map(|node| match node {
        usvg::Node::Text(text) => Some(f64::from(text.abs_bounding_box().width())),
        usvg::Node::Group(group) => text_width(group),
        _ => None,
    })
}

/// Breaks `text` into at most `most_lines` lines no wider than `room`, at spaces where it can.
/// What does not fit gives way to an ellipsis.
pub(crate) fn wrap(text: &str, font: Font, room: f64, most_lines: usize) -> Vec<String> {
    let text = printable(text);
    let mut rest = text.trim();
    let mut lines = Vec::new();
    while !rest.is_empty() && lines.len() < most_lines {
        let mut end = fitting_prefix(rest, font, room);
        let mut ellipsis = "";
        if end < rest.len() && lines.len() + 1 == most_lines {
            end = fitting_prefix(rest, font, room - font.size);
            ellipsis = "…";
        } else if end < rest.len() && !rest[end..].starts_with(' ') {
            end = rest[..end].rfind(' ').unwrap_or(end);
        }
        lines.push(format!("{}{ellipsis}", rest[..end].trim_end()));
        rest = rest[end..].trim_start();
    }
    lines
}

/// The length in bytes of the longest start of `text` that fits, and of one character at least.
fn fitting_prefix(text: &str, font: Font, room: f64) -> usize {
    let ends = text.char_indices().map(|(start, c)| start + c.len_utf8());
    let ends: Vec<usize> = ends.take(LONGEST_LINE).collect();
    let fits = |&end: &usize| width(&text[..end], font) <= room;
    match ends.last() {
        None => 0,
        Some(all) if fits(all) => *all,
        Some(_) => ends[ends.partition_point(fits).saturating_sub(1)],
    }
}

/// `value` to so many decimals, with a true minus sign.
pub(crate) fn decimal(value: f64, decimals: usize) -> String {
    format!("{value:.decimals$}").replace('-', "−")
}

/// `value` as in 2.5×10⁻⁴, to at most `decimals` places of the mantissa.
pub(crate) fn scientific(value: f64, decimals: usize) -> String {
    let plain = format!("{value:.decimals$e}");
    let Some((mantissa, exponent)) = plain.split_once('e').filter(|_| value != 0.0) else {
        return decimal(value.abs(), 0);
    };
    let raise = |c: char| {
        c.to_digit(10)
            .and_then(|d| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(d as usize))
    };
    let exponent: String = exponent.chars().map(|c| raise(c).unwrap_or('⁻')).collect();
    let mantissa = match decimals {
        0 => mantissa,
        _ => mantissa.trim_end_matches('0').trim_end_matches('.'),
    };
    match mantissa {
        "1" => format!("10{exponent}"),
        "-1" => format!("−10{exponent}"),
        _ => format!("{}×10{exponent}", mantissa.replace('-', "−")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn width_is_that_of_the_font() {
        // Every digit of DejaVu Sans advances by 1303 of the 2048 units in an em.
        let expected = 10.0 * Font::LABEL.size * 1303.0 / 2048.0;
        assert!((width("0123456789", Font::LABEL) - expected).abs() < 0.1);
    }

    #[test]
    fn wrapped_lines_fit_and_lose_nothing() {
        let text = "stopped on validation likelihood, antidisestablishmentarianism and all";
        let lines = wrap(text, Font::LABEL, 120.0, 20);
        assert!(
            lines.iter().all(|line| width(line, Font::LABEL) <= 120.0),
            "{lines:?}"
        );
        assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));

        let cut = wrap(text, Font::LABEL, 120.0, 2);
        assert!(cut.len() == 2 && cut[1].ends_with('…'), "{cut:?}");
    }

    #[test]
    fn powers_of_ten_are_set_as_in_print() {
        let set = [1e-3, 2.5e-10, -1e20, 0.0].map(|value| scientific(value, 2));
        assert_eq!(set, ["10⁻³", "2.5×10⁻¹⁰", "−10²⁰", "0"]);
    }
}
