//! Cuts text into rows of cells, and finds the separator that does so.
//!
//! A CSV library will not do here. It knows no runs of spaces, it takes a row that starts with
//! `#N/A` for a comment, and after one stray quote it swallows the rows that follow.

use super::numbers;

/// How many rows from the top decide the separator, the header and the columns.
const HEAD: usize = 200;

/// What stands between two cells. A space stands for any run of spaces and tabs.
pub(super) type Separator = char;

/// One row of the file.
#[derive(Clone, Debug, Default)]
pub(super) struct Row<'a> {
    /// The line on which it starts, from 1.
    pub line: usize,
    /// That line, trimmed.
    pub text: &'a str,
    /// Its cells, without quotes or padding. A comment has none.
    pub cells: Vec<&'a str>,
}

impl<'a> Row<'a> {
    /// The number of cells up to the last that holds anything: 0 for a blank row or a comment.
    pub fn extent(&self) -> usize {
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        last.map_or(0, |index| index + 1)
    }

    pub fn cell(&self, column: usize) -> &'a str {
        self.cells.get(column).copied().unwrap_or_default()
    }

    /// How many cells are numbers.
    pub fn numbers(&self) -> usize {
        let is_number = |cell: &&&str| numbers::parse(cell).is_some();
        self.cells.iter().filter(is_number).count()
    }
}

/// The rows of a text, whose lines may end in LF, CRLF or CR.
pub(super) struct Rows<'a> {
    rest: &'a str,
    line: usize,
    separator: Separator,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, separator: Separator) -> Self {
        Self {
            rest: text,
            line: 1,
            separator,
        }
    }

    /// Puts the next row in `row`, so that a million rows share one allocation. False at the end.
    pub fn advance(&mut self, row: &mut Row<'a>) -> bool {
        if self.rest.is_empty() {
            return false;
        }
        let end = self.find(|byte| matches!(byte, b'\n' | b'\r'));
        (row.line, row.text) = (self.line, self.rest[..end].trim());
        row.cells.clear();
        if is_comment(row.text) {
            self.rest = &self.rest[end..];
        } else {
            self.take_cells(&mut row.cells);
        }
        let line_end = if self.rest.starts_with("\r\n") { 2 } else { 1 };
        self.rest = self.rest.get(line_end..).unwrap_or_default();
        self.line += 1;
        true
    }

    /// The first rows, blank ones and comments included, up to [`HEAD`] that hold something.
    pub fn head(mut self) -> Vec<Row<'a>> {
        let (mut rows, mut row, mut filled) = (Vec::new(), Row::default(), 0);
        while filled < HEAD && self.advance(&mut row) {
            filled += usize::from(row.extent() > 0);
            rows.push(row.clone());
        }
        rows
    }

    fn find(&self, stop: impl Fn(u8) -> bool) -> usize {
        self.rest.bytes().position(stop).unwrap_or(self.rest.len())
    }

    fn is_padding(&self, c: char) -> bool {
        c == ' ' || (c == '\t' && self.separator != '\t')
    }

    fn ends_cell(&self, c: char) -> bool {
        matches!(c, '\n' | '\r') || c == self.separator || (c == '\t' && self.separator == ' ')
    }

    fn take_cells(&mut self, cells: &mut Vec<&'a str>) {
        let at_line_end = |rest: &str| rest.is_empty() || rest.starts_with(['\n', '\r']);
        loop {
            self.rest = self.rest.trim_start_matches(|c| self.is_padding(c));
            if self.separator == ' ' && at_line_end(self.rest) {
                return;
            }
            let cell = self.take_quoted().unwrap_or_else(|| {
                let cell;
                (cell, self.rest) = self.rest.split_at(self.find(|b| self.ends_cell(b.into())));
                cell
            });
            cells.push(cell.trim());
            if at_line_end(self.rest) {
                return;
            }
            self.rest = &self.rest[1..];
        }
    }

    /// A cell in quotes. A quote that does not close at the end of a cell is mere text.
    fn take_quoted(&mut self) -> Option<&'a str> {
        let inside = self.rest.strip_prefix('"')?;
        let mut end = inside.find('"')?;
        while inside[end + 1..].starts_with('"') {
            end += 2 + inside[end + 2..].find('"')?;
        }
        let after = inside[end + 1..].trim_start_matches(|c| c == ' ' && self.separator != ' ');
        if !after.chars().next().is_none_or(|c| self.ends_cell(c)) {
            return None;
        }
        let cell = &inside[..end];
        self.line += cell.matches('\n').count();
        self.rest = after;
        Some(cell)
    }
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#') && !numbers::starts_with_spreadsheet_error(line)
}

/// The separator that lays bare the most numbers at the top of the text.
pub(super) fn find_separator(text: &str) -> Separator {
    let split = |separator| {
        let mut head = Rows::new(text, separator).head();
        head.retain(|row| row.extent() > 0 && row.text.contains(|c: char| c.is_ascii_digit()));
        head
    };
    let most = |rows: &[Row], test: &dyn Fn(&Row) -> bool| {
        2 * rows.iter().filter(|row| test(row)).count() >= rows.len().max(1)
    };
    let is_divided = |row: &Row| row.cells.len() > 1 && row.numbers() > 0;
    let spaced = split(' ');

    // A tie goes to the later one: `0,6;0,8` shows two numbers between commas too.
    let candidates = [',', ';', '\t'].map(|separator| (separator, split(separator)));
    let best = candidates
        .iter()
        .filter(|(_, rows)| most(rows, &is_divided))
        .max_by_key(|(_, rows)| rows.iter().map(Row::numbers).sum::<usize>());
    let only_numbers = most(&spaced, &|row| {
        is_divided(row) && row.numbers() == row.extent()
    });
    let is_even = |rows: &[Row]| {
        rows.iter()
            .all(|row| row.cells.len() == rows[0].cells.len())
    };
    match best {
        // The commas of `0,6 0,8` are decimal, and so are those under a header of one column.
        Some((',', _)) if only_numbers => ' ',
        Some((',', _)) if most(&spaced, &|row| row.numbers() == 1) && has_lone_name(text) => ';',
        // Columns lined up by eye, with tabs here and spaces there.
        Some(('\t', rows)) if only_numbers && is_even(&spaced) && !is_even(rows) => ' ',
        Some((separator, _)) => *separator,
        None if most(&spaced, &is_divided) => ' ',
        // One column, which may have decimal commas.
        None => ';',
    }
}

/// Whether the last row above the numbers names an angle and nothing else.
fn has_lone_name(text: &str) -> bool {
    let head = Rows::new(text, ',').head();
    let above = head.iter().take_while(|row| row.numbers() == 0);
    let last = above.filter(|row| row.extent() > 0).last();
    last.is_some_and(|row| row.cells.len() == 1 && super::names::is_direction(row.cell(0)))
}
