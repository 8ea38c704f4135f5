//! Tables, numbers and users' text in Markdown.

use crate::report::statistics::Estimate;

/// What stands in a table for a value that there is none of.
pub(crate) const NONE: &str = "–";

pub(crate) fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: String| format!("| {cells} |");
    let head = [header.join(" | "), vec!["---"; header.len()].join(" | ")];
    let lines = head
        .into_iter()
        .chain(rows.into_iter().map(|row| row.join(" | ")));
    lines.map(line).collect::<Vec<_>>().join("\n")
}

/// Text that stays text, and stays in its cell.
pub(crate) fn escape(text: &str) -> String {
    let escaped = |(before, c): (char, char)| match c {
        // Inside a word, as in `one_2`, it cannot start an emphasis.
        '_' if before.is_alphanumeric() => c.to_string(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '#' => {
            format!("\\{c}")
        }
        c if c.is_control() => " ".to_owned(),
        c => c.to_string(),
    };
    " ".chars()
        .chain(text.chars())
        .zip(text.chars())
        .map(escaped)
        .collect()
}

/// A number to three significant digits.
pub(crate) fn number(value: f64) -> String {
    match value.abs() {
        size if !size.is_finite() => NONE.to_owned(),
        0.0 => "0".to_owned(),
        size @ 1e-3..1e4 => format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.2e}"),
    }
}

pub(crate) fn interval(estimate: Estimate) -> String {
    let both_ends = |(low, high)| format!("[{}, {}]", number(low), number(high));
    estimate.interval.map_or(NONE.to_owned(), both_ends)
}

/// An effect, followed by its interval if it has one.
pub(crate) fn with_interval(estimate: Estimate) -> String {
    match estimate.interval {
        Some(_) => format!("{} {}", number(estimate.effect), interval(estimate)),
        None => number(estimate.effect),
    }
}
