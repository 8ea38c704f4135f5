//! Tables of results as CSV, with a header taken from the row type's fields.

use std::borrow::Cow;
use std::path::Path;

use csv::StringRecord;
use serde::de::{self, DeserializeOwned, Deserializer, Visitor};

use super::{FileError, numbers, read_text, rows};

/// Reads a table that this crate wrote, and that a spreadsheet may have saved since. Columns are
/// found by name, and others are ignored.
pub(crate) fn read_table<Row: DeserializeOwned>(path: &Path) -> Result<Vec<Row>, FileError> {
    parse_table(path, &read_text(path)?)
}

/// The same, for the `text` of that table.
pub(crate) fn parse_table<Row: DeserializeOwned>(
    path: &Path,
    text: &str,
) -> Result<Vec<Row>, FileError> {
    parse(text).map_err(|problem| {
        let remedy =
            "run the command that made it to write it again, with --force if its header is lost";
        FileError::invalid(path, format!("{problem}: {remedy}"))
    })
}

/// The names of a table's columns in lower case, and the rows under them.
fn cut<'a>(lines: &'a [&'a str]) -> (StringRecord, Vec<rows::Row<'a>>) {
    // A table that has lost its rows has no numbers to find the separator by.
    let separator = if lines.len() > 1 {
        rows::find_separator(lines)
    } else {
        ','
    };
    let all = rows::split(lines, separator);
    let mut all: Vec<_> = all.filter(|row| row.extent() > 0).collect();
    // Titles may stand above the header, which is the widest row without a number.
    let top = all.iter().take(20).enumerate().rev();
    let header = top.max_by_key(|(_, row)| (row.numbers() == 0, row.extent()));
    let Some((index, header)) = header else {
        return Default::default();
    };
    let names = header.cells().take(header.extent()).map(str::to_lowercase);
    (names.collect(), all.split_off(index + 1))
}

/// The columns of a table of `Row`, which is a struct: serde hands its fields to a deserializer.
pub(crate) fn columns_of<Row: DeserializeOwned>() -> &'static [&'static str] {
    struct Probe<'a>(&'a mut &'static [&'static str]);

    impl<'de> Deserializer<'de> for Probe<'_> {
        type Error = de::value::Error;

        fn deserialize_struct<V: Visitor<'de>>(
            self,
            _: &str,
            fields: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            *self.0 = fields;
            self.deserialize_any(visitor)
        }

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
            Err(de::Error::custom("there is no row to read"))
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
            unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }

    let mut columns: &[&str] = &[];
    let _always_an_error = Row::deserialize(Probe(&mut columns));
    columns
}

/// Whether a text opens with a header of these `columns`, less any that a later release added.
pub(super) fn is_headed_by(text: &str, columns: &[&str]) -> bool {
    /// The columns that some table of release 0.1.0 lacks.
    const ADDED: [&str; 2] = ["kl_uniform", "warnings"];
    let (header, _) = cut(&rows::lines(text));
    let is_there = |name: &&str| header.iter().any(|found| found == *name) || ADDED.contains(name);
    header.iter().all(|name| columns.contains(&name)) && columns.iter().all(is_there)
}

/// Users' text as a cell. A spreadsheet would run `=…` as a formula, so that goes behind an
/// apostrophe. Numbers stay as they are.
pub(crate) fn as_text_cell(text: &str) -> Cow<'_, str> {
    match text.starts_with(['=', '+', '-', '@', '\t', '\r']) && numbers::decimal(text).is_none() {
        true => format!("'{text}").into(),
        false => text.into(),
    }
}

fn parse<Row: DeserializeOwned>(text: &str) -> Result<Vec<Row>, String> {
    let lines = rows::lines(text);
    let (header, rows) = cut(&lines);
    let is_marked = |cell: &str, mark| cell.contains(mark) && numbers::decimal(cell).is_some();
    // Beside decimal points, a comma may be grouping thousands.
    let has_points = rows
        .iter()
        .any(|row| row.cells().any(|c| is_marked(c, '.')));
    let one = |row: &rows::Row| {
        let place = format!("a row (line: {})", row.line);
        if !(row.extent()..=row.width()).contains(&header.len()) {
            let (cells, headings) = (row.width(), header.len());
            return Err(format!(
                "{place} has {cells} cells under {headings} headings, from a lost cell or a \
                 decimal comma without quotes"
            ));
        }
        let cells = row.cells().map(|cell| match is_marked(cell, ',') {
            true if !has_points => cell.replace(',', "."),
            _ if matches!(cell, "TRUE" | "True" | "FALSE" | "False") => cell.to_lowercase(),
            _ => cell.replace('\u{a0}', " "),
        });
        let record: StringRecord = cells.take(header.len()).collect();
        record.deserialize(Some(&header)).map_err(|error| {
            let csv::ErrorKind::Deserialize { err, .. } = error.kind() else {
                return error.to_string();
            };
            let Some(column) = err.field().map(|field| field as usize) else {
                return format!("{place} is not as it was written ({})", err.kind());
            };
            let (cell, name) = (row.cell(column), rows::quoted(&header[column]));
            let cause = match is_marked(cell, ',') {
                true => "a decimal comma or one between thousands".into(),
                false => err.kind().to_string(),
            };
            format!("{place} has {} under {name} ({cause})", rows::quoted(cell))
        })
    };
    match rows.is_empty() {
        true => Err("it has no rows".into()),
        false => rows.iter().map(one).collect(),
    }
}
