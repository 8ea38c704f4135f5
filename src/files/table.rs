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

/// Reads a table that this crate wrote. Columns are found by name, and others are ignored.
pub(crate) fn read_table<Row: DeserializeOwned>(path: &Path) -> Result<Vec<Row>, FileError> {
    let text = read_text(path)?;
    let mut reader = csv::ReaderBuilder::new()
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let rows: Result<Vec<Row>, _> = reader.deserialize().collect();
    let remedy = "run the command that made it to write it again";
    match rows {
        Ok(rows) if rows.is_empty() => Err(FileError::invalid(
            path,
            format!("it has no rows: {remedy}"),
        )),
        Ok(rows) => Ok(rows),
        Err(error) => Err(FileError::invalid(
            path,
            format!("{error}; this is not the comma-separated table that was written: {remedy}"),
        )),
    }
}
