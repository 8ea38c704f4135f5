//! Text as rows of cells, for point files. The `csv` crate does the cutting.

use std::io::Cursor;

use csv::StringRecord;

use super::names;
use super::numbers::{self, HEMISPHERES};

/// How many rows from the top decide the separator, the header and the columns.
const HEAD: usize = 200;

/// One row of a file.
#[derive(Clone, Debug)]
pub(super) struct Row<'a> {
    /// The line on which it starts, from 1.
    pub line: usize,
    /// Its lines: more than one if a quoted cell holds a line break.
    pub lines: &'a [&'a str],
    record: StringRecord,
}

impl<'a> Row<'a> {
    pub fn text(&self) -> &'a str {
        self.lines[0].trim()
    }

    /// Its cells, without quotes or padding.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.record.iter().map(str::trim)
    }

    pub fn cell(&self, column: usize) -> &str {
        self.record.get(column).map_or("", str::trim)
    }

    pub fn width(&self) -> usize {
        self.record.len()
    }

    /// The number of cells up to the last that holds anything: 0 for a blank row.
    pub fn extent(&self) -> usize {
        self.width() - self.cells().rev().take_while(|c| c.is_empty()).count()
    }

    /// How many cells are numbers.
    pub fn numbers(&self) -> usize {
        self.cells().filter_map(numbers::parse).count()
    }

    pub fn is_comment(&self) -> bool {
        is_comment(self.text())
    }

    /// Whether it is neither blank nor a comment.
    pub fn is_filled(&self) -> bool {
        self.extent() > 0 && !self.is_comment()
    }
}

/// A line behind `#`, or a rule such as `-----+-----`.
fn is_comment(line: &str) -> bool {
    let is_rule = || line.chars().all(|c| "-=+|:,; \t".contains(c)) && line.len() > 2;
    (line.starts_with('#') && !numbers::starts_with_spreadsheet_error(line))
        || (is_rule() && (line.contains("---") || line.contains("===")))
}

/// The lines of a text, which may end in LF, CRLF or CR.
pub(super) fn lines(text: &str) -> Vec<&str> {
    let lines = text.trim_start_matches('\u{feff}').lines();
    Vec::from_iter(lines.flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

/// The rows of some lines. A space as the separator stands for any run of spaces and tabs.
pub(super) fn split<'a>(lines: &'a [&'a str], separator: char) -> impl Iterator<Item = Row<'a>> {
    let mut text = String::new();
    for line in lines {
        tidy(line, separator, &mut text);
    }
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator as u8)
        .has_headers(false)
        .flexible(true)
        .from_reader(Cursor::new(text));
    let (mut done, mut buffer) = (0, StringRecord::new());
    std::iter::from_fn(move || {
        let mut position = reader.position().clone();
        let in_memory = "text in memory can be read, and stays UTF-8 when cut at ASCII";
        let is_read = reader.read_record(&mut buffer).expect(in_memory);
        is_read.then_some(())?;
        let (start, end) = (position.byte(), reader.position().byte());
        let raw = &reader.get_ref().get_ref()[start as usize..end as usize];
        let mut record = buffer.clone();
        let mut count = 1 + record.as_slice().matches('\n').count();
        // A quote that does not close at the end of a cell is mere text, and takes no more lines.
        let is_closed = |cell: &str| raw.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
        let is_stray = |cell: &str| cell.contains('\n') && !is_closed(cell);
        if count > 1 && (is_comment(lines[done].trim()) || record.iter().any(is_stray)) {
            let first = raw.split('\n').next().unwrap_or_default();
            let cells = first.split(separator).map(|cell| cell.trim_matches('"'));
            (record, count) = (cells.collect(), 1);
            position.set_byte(start + first.len() as u64 + 1);
            reader.seek(position).expect(in_memory);
        }
        done += count;
        Some(Row {
            line: done - count + 1,
            lines: &lines[done - count..done],
            record,
        })
    })
}

/// Adds a line to `text` as `csv` needs it: no padding before a quote, no run of separating spaces.
fn tidy(line: &str, separator: char, text: &mut String) {
    let start = text.len();
    if separator == ' ' {
        for word in line.split_ascii_whitespace() {
            match text[start..].rsplit(' ').next().unwrap_or_default() {
                "" => {}
                cell if continues(cell, word) => text.push('\u{a0}'),
                _ => text.push(' '),
            }
            text.push_str(word);
        }
    } else {
        for piece in line.split_inclusive(separator) {
            let bare = piece.trim_start_matches(|c| c == ' ' || (c == '\t' && c != separator));
            let is_padded = bare.len() < piece.len() && bare.starts_with('"');
            let opens = is_padded && text[start..].matches('"').count().is_multiple_of(2);
            text.push_str(if opens { bare } else { piece });
        }
    }
    // `csv` would skip an empty line, and lose count.
    text.push_str(if text.len() == start { " \n" } else { "\n" });
}

/// Whether a space lies within a cell, as those of `12° 30′ N` and `lat (deg)` do.
fn continues(cell: &str, word: &str) -> bool {
    let part = word.trim_end_matches(HEMISPHERES);
    let is_part = part.ends_with(['\'', '′', '’', '"', '″']) && !part.starts_with('"');
    let is_open = cell.contains(['°', 'º']) && !cell.ends_with(HEMISPHERES);
    let is_unit = word.starts_with(['(', '[']) && !numbers::is_data(word);
    (is_open && numbers::is_data(cell) && (is_part || (part.is_empty() && word.len() == 1)))
        || (is_unit && cell.ends_with(char::is_alphabetic) && !numbers::is_data(cell))
}

/// The rows at the top that are not blank, comments included, up to [`HEAD`] that are filled.
pub(super) fn head<'a>(lines: &'a [&'a str], separator: char) -> Vec<Row<'a>> {
    let is_filled = |line: &str| line.contains(char::is_alphanumeric) && !is_comment(line.trim());
    let mut filled = (0..lines.len()).filter(|&index| is_filled(lines[index]));
    // Twice as many lines, so that the last row is not cut short within a quoted cell.
    let end = filled.nth(2 * HEAD).unwrap_or(lines.len());
    let mut count = 0;
    let rows = split(&lines[..end], separator).filter(|row| row.extent() > 0);
    rows.take_while(|row| {
        count += usize::from(row.is_filled());
        count <= HEAD
    })
    .collect()
}

/// The likeliest separator. One that cuts a header into as many cells as the rows below it wins, and
/// otherwise the one that leaves the most cells that are numbers.
pub(super) fn find_separator(lines: &[&str]) -> char {
    let is_divided = |row: &Row| row.width() > 1 && row.numbers() > 0;
    let cut = |separator| {
        let mut rows = head(lines, separator);
        rows.retain(Row::is_filled);
        let first = rows.iter().position(is_divided).unwrap_or_default();
        let is_header = |row: &Row| {
            row.width() == rows[first].width() && !row.record.as_slice().contains(['|', ';', '\t'])
        };
        let is_headed = rows[..first].last().is_some_and(is_header);
        rows.retain(|row| row.record.as_slice().contains(char::is_numeric));
        (separator, is_headed, rows)
    };
    let most = |rows: &[Row], test: &dyn Fn(&Row) -> bool| {
        2 * rows.iter().filter(|row| test(row)).count() >= rows.len().max(1)
    };
    let is_even = |rows: &[Row]| rows.iter().all(|row| row.width() == rows[0].width());
    let count = |rows: &[Row]| rows.iter().map(Row::numbers).sum::<usize>();
    // A tie goes to the later one: `0,6;0,8` shows two numbers between commas too.
    let best = (['|', ',', ';', '\t'].map(cut).into_iter())
        .filter(|(_, _, rows)| most(rows, &is_divided))
        .max_by_key(|(_, is_headed, rows)| (*is_headed, count(rows)));
    let (_, _, spaced) = cut(' ');
    let is_numeric = |row: &Row| row.width() > 1 && row.numbers() == row.width();
    let only_numbers = most(&spaced, &is_numeric);
    match best {
        // The commas of `0,6 0,8` are decimal.
        Some((',', false, _)) if only_numbers => ' ',
        // Columns lined up by eye, with tabs here and spaces there.
        Some(('\t', _, rows)) if only_numbers && is_even(&spaced) && !is_even(&rows) => ' ',
        Some((',', ..)) if is_one_angle(head(lines, ',')) => ';',
        Some((separator, ..)) => separator,
        None if most(&spaced, &is_divided) => ' ',
        // One column, which may have decimal commas.
        None => ';',
    }
}

/// Under a header that names one angle and nothing else, commas are decimal marks and separate nothing.
fn is_one_angle(mut rows: Vec<Row>) -> bool {
    rows.retain(Row::is_filled);
    let (above, data) = rows.split_at(rows.iter().take_while(|row| row.numbers() == 0).count());
    let is_lone = |row: &Row| row.width() == 1 && names::mentions(row.cell(0), names::DIRECTION);
    let decimals = data.iter().flat_map(|row| numbers::parse(row.text()));
    above.last().is_some_and(is_lone) && 2 * decimals.count() >= data.len()
}
