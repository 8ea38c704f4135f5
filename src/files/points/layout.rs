//! Tells the titles and the header from the data.
//!
//! The danger is a first row of data with a typing error, which is no more a row of numbers than a
//! header is. So the search starts at a row that is plainly data and climbs, and whatever still
//! looks a little like data stays data, to be refused with its line if it gives no point.

use super::rows::Row;
use super::{names, numbers, quoted};

/// The shape of a table, as its first rows show it.
pub(super) struct Layout<'a> {
    pub header: Option<Row<'a>>,
    /// The first rows of data: at least one.
    pub data: Vec<Row<'a>>,
    /// The rows above the data that are neither the header, blank nor comments.
    pub titles: Vec<Row<'a>>,
    /// Every row has at least this many cells…
    pub fewest_cells: usize,
    /// …and nothing in any cell after this many.
    pub most_cells: usize,
}

impl<'a> Layout<'a> {
    /// Reads the top of a file. The columns that the user `wants` help to find the header.
    pub fn of(head: Vec<Row<'a>>, wants: &[String]) -> Result<Self, String> {
        let (mut rows, comments): (Vec<_>, Vec<_>) =
            head.into_iter().partition(|row| row.extent() > 0);
        let counts = rows.iter().map(Row::numbers).filter(|&count| count > 0);
        let Some(usual) = median(counts) else {
            return Err(no_numbers(&rows));
        };
        let is_name = |cell: &&str| {
            let is_wanted = wants.iter().any(|want| want.eq_ignore_ascii_case(cell));
            names::is_coordinate(cell) || (is_wanted && !numbers::is_data(cell))
        };
        let names_columns = |row: &Row| row.cells.iter().any(is_name);
        let is_data = |row: &Row| row.cells.iter().any(|cell| numbers::is_data(cell));

        let plain = rows.iter().position(|row| row.numbers() >= usual);
        let plain = plain.expect("the median is some row's count");
        let typical = |size: fn(&Row<'a>) -> usize| median(rows[plain..].iter().map(size));
        let extent = typical(Row::extent).unwrap_or_default();
        let cells = typical(|row| row.cells.len()).unwrap_or_default();
        let fits = |row: &Row| (extent..=cells).contains(&row.extent());

        // Known names above numbers settle where the data starts, even beside a column `2020`.
        // One name is not enough for that: `x,0.8` is a row with a value crossed out.
        let heads_numbers = |row: &Row| {
            let below = rows[plain].cells.iter().map(|cell| numbers::parse(cell));
            let pairs = row.cells.iter().zip(below);
            let names = pairs.filter(|(cell, below)| is_name(cell) && below.is_some());
            fits(row) && names.count() > usize::from(is_data(row))
        };
        let named = rows[..plain].iter().rposition(heads_numbers);
        let start = match named {
            Some(index) if is_units(&rows[index + 1]) => index + 2,
            Some(index) => index + 1,
            None => rows[..plain]
                .iter()
                .rposition(|row| !is_data(row))
                .map_or(0, |index| index + 1),
        };
        let data = rows.split_off(start);
        let mut titles = rows;

        let above = |row: &&Row| row.line < data[0].line && !row.text.is_empty();
        let last_line = titles.iter().chain(&comments).filter(above);
        let informal = last_line
            .max_by_key(|row| row.line)
            .map(as_informal_header)
            .filter(|row| {
                fits(row) && row.cells.iter().filter(|c| is_name(c)).count() >= extent.min(2)
            });
        let header = match (named, informal) {
            (Some(index), _) => Some(titles.remove(index)),
            (None, Some(row)) => {
                titles.retain(|title| title.line != row.line);
                Some(row)
            }
            // Known names over the wrong number of cells are a header still, and its rows at fault.
            (None, None) => {
                titles.pop_if(|row| fits(row) || (names_columns(row) && row.extent() > 1))
            }
        };
        match &header {
            Some(row) if !names_columns(row) => refuse_lone_typo(row)?,
            Some(_) => {}
            None => refuse_counting_row(&data)?,
        }
        let width = header.as_ref().map(Row::extent);
        Ok(Self {
            header,
            data,
            titles,
            fewest_cells: width.unwrap_or(extent),
            most_cells: width.unwrap_or(cells),
        })
    }

    /// The name of a column, which is empty without a header.
    pub fn name(&self, column: usize) -> &'a str {
        self.header.as_ref().map_or("", |row| row.cell(column))
    }

    /// The name of a column, or else its number.
    pub fn label(&self, column: usize) -> String {
        match self.name(column) {
            "" => (column + 1).to_string(),
            name => quoted(name).trim_matches('`').to_owned(),
        }
    }
}

/// The upper median.
fn median(values: impl Iterator<Item = usize>) -> Option<usize> {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

fn is_units(row: &Row) -> bool {
    row.numbers() == 0 && row.cells.iter().any(|cell| names::is_degrees(cell))
}

/// A line read as names whatever separates them, as NumPy's `# lon lat` must be.
fn as_informal_header<'a>(row: &Row<'a>) -> Row<'a> {
    let words = row.text.split(['#', '"', ',', ';', '\t', ' ']);
    Row {
        cells: words.filter(|word| !word.is_empty()).collect(),
        ..*row
    }
}

fn no_numbers(rows: &[Row]) -> String {
    let expected = "expected UTF-8 text with a point on each line, as decimal numbers between \
                    commas, semicolons, tabs or spaces";
    match rows.get(1).or(rows.first()) {
        None => format!("it holds no points; {expected}"),
        Some(row) => format!(
            "it holds no points: line {} reads {}; {expected}",
            row.line,
            quoted(row.text)
        ),
    }
}

/// In a single column, no neighbouring number gives away that `l20` or `ca. 35` is data.
fn refuse_lone_typo(header: &Row) -> Result<(), String> {
    let name = header.cell(0);
    if header.extent() == 1 && name.contains(char::is_numeric) && !names::is_direction(name) {
        return Err(format!(
            "line {}: {} may be a header or a mistyped number; correct it, or start the line with #",
            header.line,
            quoted(name)
        ));
    }
    Ok(())
}

/// pandas heads unnamed columns `0,1,2`, which `--normalize` would take for a point.
fn refuse_counting_row(data: &[Row]) -> Result<(), String> {
    let counts = data[0].cells.iter().skip_while(|cell| cell.is_empty());
    let counts_up = counts.enumerate().all(|(k, cell)| *cell == k.to_string());
    let has_fraction = |row: &Row| row.text.contains('.');
    if counts_up && data[0].extent() > 2 && data.get(1).is_some_and(has_fraction) {
        return Err(format!(
            "line {}: {} may number the columns or be a point; delete the line, or write its 0 as 0.0",
            data[0].line,
            quoted(data[0].text)
        ));
    }
    Ok(())
}
