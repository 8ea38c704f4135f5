//! Sections, tables, numbers and users' text in Markdown.

use std::fmt;

use super::statistics::Estimate;
use crate::files::FileError;
use crate::runner::{Options, provenance};

/// What a table shows for a missing value.
pub(crate) const NONE: &str = "–";

/// A part of the report, with the lines that sum it up on the terminal.
pub(crate) struct Section {
    pub markdown: String,
    pub summary: Vec<String>,
}

impl Section {
    /// The section on the results called `name`. `body` is given their title, and makes the rest.
    ///
    /// If it fails, the section says why. The folder is the user's, and a stray file must not cost
    /// them the rest of the report.
    pub fn on(
        heading: &str,
        name: &str,
        options: &Options,
        body: impl FnOnce(&str) -> Result<Self, FileError>,
    ) -> Self {
        let quick = provenance::was_quick(name, options) == Some(true);
        let title = format!("{name}{}", if quick { " (quick preset)" } else { "" });
        let mut section = body(&title).unwrap_or_else(|problem| Self {
            markdown: format!("Left out: {}.", escape(&problem.to_string())),
            summary: vec![format!("{title} is left out: {problem}")],
        });
        section.markdown = format!("{heading}: {}\n\n{}", escape(&title), section.markdown);
        section
    }
}

/// A table after a blank line, or nothing if it has no rows. In the header and in each row, the
/// cells are joined by ` | `.
pub(crate) fn table(header: &str, rows: impl IntoIterator<Item = String>) -> String {
    let rows = String::from_iter(rows.into_iter().map(|row| format!("\n| {row} |")));
    let rule = "| --- ".repeat(header.split('|').count());
    match rows.is_empty() {
        true => rows,
        false => format!("\n\n| {header} |\n{rule}|{rows}"),
    }
}

/// Users' text, made safe: nothing in it can start markup or end a table's cell.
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
    let before = " ".chars().chain(text.chars());
    before.zip(text.chars()).map(escaped).collect()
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
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.interval {
            Some(_) => write!(f, "{} {}", number(self.effect), interval(*self)),
            None => f.write_str(&number(self.effect)),
        }
    }
}
