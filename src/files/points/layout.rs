//! Tells the titles, the header and its units from the data.
//!
//! The danger is a first row of data with a typing error, which is no more a row of numbers than a
//! header is. So the search starts at a row that is plainly data and climbs, and whatever still
//! looks a little like data stays data, to be refused with its line if it gives no point.

use super::names;
use crate::files::numbers;
use crate::files::rows::{Row, quoted};

/// The shape of a table, as its first rows show it.
#[derive(Default)]
pub(super) struct Layout<'a> {
    /// The header's line, if there is one.
    pub header: Option<usize>,
    names: Vec<String>,
    /// The rows of units under the header, each with its line.
    pub units: Vec<(usize, Vec<String>)>,
    /// The rows above the data other than the header: titles, comments and units.
    pub preamble: Vec<Row<'a>>,
    /// The first rows of data: at least one.
    pub data: Vec<Row<'a>>,
    /// Every row has at least this many cells…
    pub fewest_cells: usize,
    /// …and nothing in any cell after this many.
    pub most_cells: usize,
}

impl<'a> Layout<'a> {
    /// Reads the top of a file. The columns that the user `wants` help to find the header.
    pub fn of(mut rows: Vec<Row<'a>>, wants: &[String]) -> Result<Self, String> {
        let numbers = |row: &Row| if row.is_comment() { 0 } else { row.numbers() };
        let usual = median(rows.iter().map(numbers).filter(|&count| count > 0));
        let Some(plain) = rows.iter().position(|row| numbers(row) >= usual.max(1)) else {
            return Err(no_numbers(&rows));
        };
        let data: Vec<_> = rows[plain..]
            .iter()
            .filter(|row| !row.is_comment())
            .cloned()
            .collect();
        let mut layout = Self {
            fewest_cells: median(data.iter().map(Row::extent)),
            most_cells: median(data.iter().map(Row::width)),
            data,
            ..Self::default()
        };
        let (header, start) = layout.find_header(&rows, plain, wants)?;
        layout.data = rows.split_off(start);
        layout.data.retain(|row| !row.is_comment());
        if let Some((index, names)) = header {
            let units = rows[index + 1..].iter().filter(|row| is_units(row));
            let aligned = |row: &Row| Some((row.line, layout.aligned(row)?));
            layout.units = units.filter_map(aligned).collect();
            (layout.fewest_cells, layout.most_cells) = (names.len(), names.len());
            (layout.header, layout.names) = (Some(rows.remove(index).line), names);
        }
        layout.preamble = rows;
        Ok(layout)
    }

    /// The header's index among `rows` with its names, and the index at which the data starts.
    fn find_header(&self, rows: &[Row], plain: usize, wants: &[String]) -> Result<Found, String> {
        let is_data = |row: &Row| !row.is_comment() && row.cells().any(numbers::is_data);
        let first = rows.iter().position(is_data).unwrap_or(plain);
        let is_wanted = |cell: &str| wants.iter().any(|want| want.eq_ignore_ascii_case(cell));
        let is_name =
            |cell: &str| !numbers::is_data(cell) && (names::is_coordinate(cell) || is_wanted(cell));
        // Under a row of names, `0` or `0,1` is a point like any other.
        let mut above = rows[..first].iter().filter_map(|row| self.aligned(row));
        if !above.any(|names| names.iter().any(|name| is_name(name)))
            && let Some(names) = self.numbering(&rows[first])?
        {
            return Ok((Some((first, names)), first + 1));
        }
        let known = |names: &[String]| {
            let below = rows[plain].cells().map(numbers::parse);
            names
                .iter()
                .zip(below)
                .filter(|(name, below)| below.is_some() && is_name(name))
                .count()
        };
        let aligned = |index: usize| Some((index, self.aligned(&rows[index])?));

        // Known names above numbers settle where the data starts, even beside a column `2020`.
        // One name is not enough for that: `x,0.8` is a row with a value crossed out.
        let settles = |(index, names): &(usize, Vec<String>)| {
            let is_title = names.len() == 1 && !names::is(&names[0], names::ANGLE);
            let row = &rows[*index];
            !row.is_comment() && !is_title && known(names) > usize::from(is_data(row))
        };
        if let Some(header) = (0..plain).rev().filter_map(aligned).find(settles) {
            let is_above =
                |row: &&Row| row.is_comment() || (is_units(row) && self.aligned(row).is_some());
            let start = header.0 + 1 + rows[header.0 + 1..].iter().take_while(is_above).count();
            return Ok((Some(header), start));
        }

        let last = rows[..plain]
            .iter()
            .rposition(|row| !row.is_comment() && !is_data(row));
        let start = (last.map_or(0, |index| index + 1)..plain).find(|&index| is_data(&rows[index]));
        let start = start.unwrap_or(plain);
        // A comment may have as many words as there are columns by chance, so it must show more.
        let heads = |(index, names): &(usize, Vec<String>)| match &rows[*index] {
            row if is_units(row) => false,
            row if !row.is_comment() => Some(*index) == last || is_units(&rows[index + 1]),
            row => {
                let is_word = |name: &String| name.len() > 2 && !name.contains('_');
                let words = row.text().trim_start_matches(['#', ' ']);
                let is_sentence = words.contains(' ') && !words.contains("  ");
                let is_prose = names.len() == 1 || (is_sentence && names.iter().any(is_word));
                let needed = if matches!(names.len(), 2 | 3) { 2 } else { 1 };
                let is_known = known(names) >= needed || names.iter().any(|name| is_wanted(name));
                names.iter().all(|name| !numbers::is_data(name)) && (is_known || !is_prose)
            }
        };
        let header = (0..start).rev().filter_map(aligned).find(heads);
        // Known names over the wrong number of cells are a header still, and its rows at fault.
        let misfit = |index: usize| {
            let row = &rows[index];
            let names = row.cells().take(row.extent()).map(String::from);
            let is_known = |cell: &str| is_name(cell) && names::stem(cell).len() == 1;
            (row.extent() > 1 && row.cells().any(is_known)).then(|| (index, names.collect()))
        };
        let header = header.or_else(|| aligned(last?).or_else(|| misfit(last?)));
        // In a single column, no neighbouring number gives away that `l20` or `ca. 35` is data.
        if let Some((index, [name])) = header.as_ref().map(|(index, names)| (*index, &names[..]))
            && name.contains(char::is_numeric)
            && !is_name(name)
        {
            let (line, name) = (rows[index].line, quoted(name));
            return Err(format!(
                "line {line}: {name} may be a header or a mistyped number; correct it, or start the line with #"
            ));
        }
        Ok((header, start))
    }

    /// The cells of a row of words, one for each column, if it has as many.
    fn aligned(&self, row: &Row) -> Option<Vec<String>> {
        let text = row.text().trim_start_matches(['#', '%']);
        let mut cells: Vec<&str> = row.cells().take(row.extent()).collect();
        cells[0] = cells[0].trim_start_matches(['#', '%']).trim_start();
        if cells[0].is_empty() && text.starts_with(' ') {
            cells.remove(0);
        }
        // NumPy writes `# lon lat` whatever separates the numbers.
        let words = text
            .split(['"', ',', ';', '\t', ' '])
            .filter(|word| !word.is_empty());
        let words: Vec<&str> = words.collect();
        let known = words
            .iter()
            .filter(|word| names::is_coordinate(word))
            .count();
        let is_informal = row.is_comment() || known >= 2 || is_units(row);
        let fits = |cells: &[&str]| (self.fewest_cells..=self.most_cells).contains(&cells.len());
        if !fits(&cells) && is_informal && fits(&words) {
            cells = words;
        } else if cells.len() + 1 == self.fewest_cells && self.has_row_names(row, cells.first()?) {
            cells.insert(0, "");
        }
        fits(&cells).then(|| cells.into_iter().map(String::from).collect())
    }

    /// R and pandas give the column of row names no heading. A header may also have lost its last
    /// name, so the row names must show: quoted as R has them, counting under an indent, or as
    /// counts or words under the name of a coordinate.
    fn has_row_names(&self, header: &Row, first: &str) -> bool {
        let quotes = |row: &Row| row.text().matches('"').count();
        let is_named = |row: &Row| row.text().starts_with('"') && quotes(row) < 2 * row.width();
        let is_displaced =
            header.lines[0].starts_with("  ") && !self.data[0].lines[0].starts_with("  ");
        let is_coordinate = first == "V1" || names::is_coordinate(first);
        (quotes(header) == 2 * header.width() && self.data.iter().all(is_named))
            || (self.counts_rows(0, 3) && (is_displaced || is_coordinate))
            || (is_coordinate && !header.is_comment() && !self.cells(0).any(numbers::is_data))
    }

    /// pandas heads unnamed columns `0,1,2`, after an empty cell unless it leaves out its index.
    fn numbering(&self, row: &Row) -> Result<Option<Vec<String>>, String> {
        let names = self.aligned(row).unwrap_or_default();
        let is_index = |name: &&String| name.is_empty() || name.starts_with("Unnamed");
        let count = names.len() - names.iter().take_while(is_index).count();
        let below: Vec<_> = self
            .data
            .iter()
            .filter(|other| other.line > row.line)
            .collect();
        let counts_up = (0..count).all(|k| names[names.len() - count + k] == k.to_string());
        if count == 0 || !counts_up || below.is_empty() {
            return Ok(None);
        }
        let floats = below
            .iter()
            .all(|row| row.cells().all(|cell| cell.contains(['.', 'e'])));
        if (count < names.len() && !below[0].cell(0).is_empty())
            || (count > 2 && floats && below.len() >= 5)
        {
            return Ok(Some(names));
        }
        if (count > 2 && below[0].text().contains('.')) || (floats && below.len() >= 10) {
            let (line, text) = (row.line, quoted(row.text()));
            return Err(format!(
                "line {line}: {text} may number the columns or be a point; delete the line, or write its 0 as 0.0"
            ));
        }
        Ok(None)
    }

    pub fn columns(&self) -> std::ops::Range<usize> {
        0..self.most_cells
    }

    /// The name of a column, which is empty without a header.
    pub fn name(&self, column: usize) -> &str {
        self.names.get(column).map_or("", String::as_str)
    }

    /// The name of a column, or else its number.
    pub fn title(&self, column: usize) -> String {
        match self.name(column) {
            "" => (column + 1).to_string(),
            name => name.replace('\u{a0}', " "),
        }
    }

    /// Its title as a message gives it.
    pub fn label(&self, column: usize) -> String {
        quoted(&self.title(column)).trim_matches('`').to_owned()
    }

    /// The cells of a column in the first rows.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.data.iter().map(move |row| row.cell(column))
    }

    /// The numbers among them.
    pub fn values(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        self.cells(column)
            .filter_map(numbers::parse)
            .map(|number| number.value)
    }

    pub fn is_whole(&self, column: usize) -> bool {
        self.values(column).all(|value| value.fract() == 0.0)
    }

    /// Whether a column goes up by one from row to row, over at least `fewest` rows.
    pub fn counts_rows(&self, column: usize, fewest: usize) -> bool {
        let values = self.values(column);
        let steps = values
            .clone()
            .zip(values.skip(1))
            .filter(|(a, b)| b - a == 1.0);
        self.data.len() >= fewest && steps.count() + 1 == self.data.len() && self.is_whole(column)
    }
}

type Found = (Option<(usize, Vec<String>)>, usize);

/// The upper median, or 0 of nothing.
fn median(values: impl Iterator<Item = usize>) -> usize {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or_default()
}

fn is_units(row: &Row) -> bool {
    row.numbers() == 0 && row.cells().any(names::is_unit) && !row.cells().any(names::is_coordinate)
}

fn no_numbers(rows: &[Row]) -> String {
    let expected = "expected UTF-8 text with a point on each line, as numbers between commas, \
                    semicolons, bars, tabs or spaces";
    let Some(row) = rows.get(1).or(rows.first()) else {
        return format!("it holds no points; {expected}");
    };
    let (line, text) = (row.line, quoted(row.text()));
    if row.text().contains('\u{fffd}') {
        return format!("line {line}: {text} is not UTF-8; save the file in that encoding");
    }
    let cause = if row.is_comment() {
        ", which is a comment"
    } else {
        ""
    };
    format!("it holds no points: line {line} reads {text}{cause}; {expected}")
}
