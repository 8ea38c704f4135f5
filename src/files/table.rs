//! Tables of results as CSV, read back by the types of their rows.
//!
//! A spreadsheet may have saved a table since, with `0,5` for `0.5` and `FALSE` for `false`. So each
//! cell is first read as it stands, and is respelt only if its column's type refuses it. That way a
//! label such as `0,5` is never changed.

use std::borrow::Cow;
use std::path::Path;

use csv::StringRecord;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{FileError, points::may_be_grouped, read_text};

/// A row of one of our tables.
pub(crate) trait TableRow: Clone + Serialize + DeserializeOwned + Sync + 'static {
    /// Its fields, as the table's first line. A new one goes last, and needs a default.
    const HEADER: &str;
}

/// What a spreadsheet may put between cells.
const SEPARATORS: [u8; 4] = *b",;\t|";

/// The CSV of some rows.
pub(crate) fn table_bytes<Row: TableRow>(rows: &[Row]) -> Vec<u8> {
    let header = format!("{}\n", Row::HEADER).into_bytes();
    let mut writer = csv::Writer::from_writer(Vec::new());
    let written = rows.iter().try_for_each(|row| writer.serialize(row));
    written.expect("rows are flat, and of one length");
    let bytes = writer.into_inner().expect("memory takes any bytes");
    let bytes = if rows.is_empty() { &header } else { &bytes };
    assert!(bytes.starts_with(&header), "`HEADER` lists the fields");
    bytes.clone()
}

/// Reads a table that this crate wrote, and that a spreadsheet may have saved since. Columns are
/// found by name, and others are ignored.
pub(crate) fn read_table<Row: TableRow>(path: &Path) -> Result<Vec<Row>, FileError> {
    parse(&read_text(path)?).map_err(|problem| {
        let remedy =
            "run the command that made it to write it again, with --force if its header is lost";
        FileError::invalid(path, format!("{problem}: {remedy}"))
    })
}

/// The rows of a text that are not blank, without padding around their cells.
fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let records = reader.into_records().map_while(Result::ok);
    records.filter(|record| extent(record) > 0)
}

/// The number of cells up to the last that holds anything.
fn extent(record: &StringRecord) -> usize {
    record.len() - record.iter().rev().take_while(|c| c.is_empty()).count()
}

fn names(header: &StringRecord) -> Vec<String> {
    Vec::from_iter(header.iter().take(extent(header)).map(str::to_lowercase))
}

/// The first row of a text, in small letters and joined by commas: once for each possible separator.
pub(super) fn headers(text: &str) -> impl Iterator<Item = String> {
    let first = |separator| Some(names(&records(text, separator).next()?).join(","));
    SEPARATORS.into_iter().filter_map(first)
}

/// Users' text as a cell. A spreadsheet would run `=…` as a formula, so that goes behind an
/// apostrophe. Numbers stay as they are.
pub(crate) fn as_text_cell(text: &str) -> Cow<'_, str> {
    let is_number = || text.replace(',', ".").parse().is_ok_and(f64::is_finite);
    match text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number() {
        true => format!("'{text}").into(),
        false => text.into(),
    }
}

fn parse<Row: TableRow>(text: &str) -> Result<Vec<Row>, String> {
    let is_known = |name: &&String| Row::HEADER.split(',').any(|known| known == *name);
    // Titles may stand above the header.
    let below_header = |separator| {
        let mut records = records(text, separator);
        let mut top = records.by_ref().take(20).map(|record| names(&record));
        let header = top.find(|names| names.iter().filter(is_known).count() > 1)?;
        Some((StringRecord::from(header), records))
    };
    let (header, records) = (SEPARATORS.into_iter().find_map(below_header))
        .ok_or_else(|| format!("it lacks the header {}", Row::HEADER))?;

    let (mut rows, mut commas) = (Vec::new(), Vec::new());
    for record in records {
        let row = parse_row(&record, &header, &mut commas).map_err(|problem| {
            // A record's position lies before the line ends that precede it.
            let start = record.position().map_or(0, |at| at.byte() as usize);
            let before = text.len() - text[start..].trim_start_matches(['\r', '\n']).len();
            let line = 1 + text[..before].matches('\n').count();
            format!("a row (line: {line}) {problem}")
        });
        rows.push(row?);
    }
    match commas.first() {
        Some(cell) if commas.iter().all(|cell| may_be_grouped(cell)) => {
            refuse!("`{cell}` has a decimal comma or one between thousands")
        }
        _ if rows.is_empty() => Err("it has no rows".into()),
        _ => Ok(rows),
    }
}

/// Reads one row. Each number that had a decimal comma is added to `commas`, since only the whole
/// table can show that `1,250` does not mean 1250.
fn parse_row<Row: TableRow>(
    record: &StringRecord,
    header: &StringRecord,
    commas: &mut Vec<String>,
) -> Result<Row, String> {
    let (width, headings) = (record.len(), header.len());
    if !(extent(record)..=width).contains(&headings) {
        let cause = "a lost cell or a decimal comma without quotes";
        refuse!("has {width} cells under {headings} headings, from {cause}");
    }
    let mut cells = Vec::from_iter(record.iter().take(headings).map(String::from));
    loop {
        let row = StringRecord::from(&cells[..]).deserialize(Some(header));
        let fault = match row.map_err(csv::Error::into_kind) {
            Ok(row) => return Ok(row),
            Err(csv::ErrorKind::Deserialize { err, .. }) => err,
            Err(other) => refuse!("cannot be read ({other:?})"),
        };
        let (column, cause) = (fault.field().map(|field| field as usize), fault.kind());
        let column = column.ok_or_else(|| format!("is not as it was written ({cause})"))?;
        let (cell, name) = (&record[column], &header[column]);
        let respelt = cell.to_lowercase().replace(',', ".");
        if respelt == cells[column] {
            return Err(format!("has `{cell:.40}` under `{name}` ({cause})"));
        }
        commas.extend(cell.contains(',').then(|| cell.to_owned()));
        cells[column] = respelt;
    }
}
