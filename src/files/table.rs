//! Tables of results as CSV, with a header taken from the row type's fields.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{FileError, read_text, write_atomically};

pub(crate) fn write_table<Row: Serialize>(
    path: &Path,
    rows: impl IntoIterator<Item = Row>,
) -> Result<(), FileError> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer
            .serialize(row)
            .map_err(|error| FileError::invalid(path, error))?;
    }
    let bytes = writer
        .into_inner()
        .map_err(|error| FileError::invalid(path, error))?;
    write_atomically(path, &bytes)
}

/// The index of the header's line, and its separator: of the first lines, that with the most names.
fn find_header(text: &str) -> (usize, u8) {
    let is_name = |cell: &str| {
        let name = cell.trim().trim_matches('"');
        name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let lines = text.lines().take(20).enumerate();
    let candidates = lines.flat_map(|(index, line)| {
        [b',', b';', b'\t'].map(|separator| (index, separator, line.split(char::from(separator))))
    });
    let headers = candidates.filter(|(_, _, cells)| cells.clone().all(is_name));
    headers
        .max_by_key(|(_, _, cells)| cells.clone().count())
        .map_or((0, b','), |(index, separator, _)| (index, separator))
}

/// Reads a table that this crate wrote, and that a spreadsheet may have saved since. Columns are
/// found by name, and others are ignored.
pub(crate) fn read_table<Row: DeserializeOwned>(path: &Path) -> Result<Vec<Row>, FileError> {
    let text = read_text(path)?;
    let (titles, separator) = find_header(&text);
    // Titles become empty lines, which keeps the line numbers in messages true.
    let lines = text
        .lines()
        .enumerate()
        .map(|(index, line)| if index < titles { "" } else { line });
    let text = lines.collect::<Vec<_>>().join("\n");
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let header: csv::StringRecord = reader
        .headers()
        .map_err(|error| FileError::invalid(path, error))?
        .iter()
        .map(str::to_lowercase)
        .collect();
    let rows: Result<Vec<Row>, _> = reader
        .records()
        .filter(|record| {
            !record
                .as_ref()
                .is_ok_and(|record| record.as_slice().is_empty())
        })
        .map(|record| {
            let record = record.map_err(|error| error.to_string())?;
            if record.len() != header.len() {
                let line = record.position().map_or(0, csv::Position::line);
                return Err(format!(
                    "a row (line: {line}) has {} cells under {} headings",
                    record.len(),
                    header.len()
                ));
            }
            record
                .deserialize(Some(&header))
                .map_err(|error| error.to_string())
        })
        .collect();
    let remedy = "run the command that made it to write it again";
    match rows {
        Ok(rows) if rows.is_empty() => Err(FileError::invalid(
            path,
            format!("it has no rows: {remedy}"),
        )),
        Ok(rows) => Ok(rows),
        Err(error) => Err(FileError::invalid(
            path,
            format!("{error}; this is not the table that was written: {remedy}"),
        )),
    }
}
