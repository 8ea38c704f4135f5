//! Text: wrapping, and numbers as a printer sets them.

use super::Font;

/// Breaks `text` into at most `most_lines` lines no wider than `room`, at spaces where it can.
/// What does not fit gives way to an ellipsis.
pub(crate) fn wrap(text: &str, font: Font, room: f64, most_lines: usize) -> Vec<String> {
    let text = text.replace(char::is_control, " ");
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
fn fitting_prefix(text: &str, font: Font, mut room: f64) -> usize {
    for ((start, _), advance) in text.char_indices().zip(font.advances(text)) {
        room -= advance;
        if room < 0.0 && start > 0 {
            return start;
        }
    }
    text.len()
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
    let raise = |c: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(c.to_digit(10)? as usize);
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
    fn wrapped_lines_fit_and_lose_nothing() {
        let text = "stopped on validation likelihood, antidisestablishmentarianism and all";
        let lines = wrap(text, Font::LABEL, 120.0, 20);
        assert!(
            lines.iter().all(|line| Font::LABEL.width(line) <= 120.0),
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
