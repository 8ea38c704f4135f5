//! Tells the titles, the header and its units from the data.
//!
//! The danger is a first row of data with a typing error, which is no more a row of numbers than a
//! header is. So the search starts at a row that is plainly data and climbs, and whatever still
//! looks a little like data stays data, to be refused with its line if it gives no point.

use super::layout::{Column, Layout};
use super::names::{self, ANGLE, LATITUDE, LONGITUDE};
use super::rows::{self, Row};
use super::{coordinates::Coordinates, numbers, options::PointOptions};
use crate::compute::quantile;
use crate::files::text::quoted;

/// A row's index, and the names that it gives the columns.
type Header = (usize, Vec<String>);

impl<'a> Layout<'a> {
    /// Reads the top of a file. The columns that the user names help to find the header.
    pub fn of(lines: &'a [&'a str], options: &PointOptions) -> Result<Self, String> {
        let separator = rows::find_separator(lines);
        let mut rows = rows::head(lines, separator);
        let numbers = |row: &Row| if row.is_comment() { 0 } else { row.numbers() };
        let usual = median(rows.iter().map(numbers).filter(|&count| count > 0));
        let Some(plain) = rows.iter().position(|row| numbers(row) >= usual.max(1)) else {
            return Err(no_numbers(&rows));
        };
        let mut data = rows[plain..].to_vec();
        data.retain(|row| !row.is_comment());
        let mut layout = Self {
            fewest_cells: median(data.iter().map(Row::extent)),
            most_cells: median(data.iter().map(Row::width)),
            holds_spins: options.coordinates == Some(Coordinates::Spins),
            separator,
            data,
            ..Self::default()
        };
        let (header, start) = layout.find_header(&rows, plain, options)?;
        layout.data = rows.split_off(start);
        layout.data.retain(|row| !row.is_comment());
        if let Some((index, names)) = header {
            let units = rows[index + 1..].iter().filter(|row| is_units(row));
            let aligned = |row: &Row| Some((row.line, layout.aligned(row)?));
            layout.units = units.filter_map(aligned).collect();
            let width = rows[index].width().max(names.len());
            layout.is_overlong = layout.data.iter().all(|row| row.width() > width);
            (layout.fewest_cells, layout.most_cells) = (names.len(), names.len());
            (layout.header, layout.names) = (Some(rows.remove(index).line), names);
        }
        layout.preamble = rows;
        Ok(layout)
    }

    /// The header, and the index at which the data starts.
    fn find_header(
        &self,
        rows: &[Row],
        plain: usize,
        options: &PointOptions,
    ) -> Result<(Option<Header>, usize), String> {
        let is_data = |row: &Row| !row.is_comment() && row.cells().any(numbers::is_data);
        let first = rows.iter().position(is_data).unwrap_or(plain);
        let is_wanted = |cell: &str| options.picks().any(|want| want.eq_ignore_ascii_case(cell));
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
            let heads =
                |(name, below): &(&String, &str)| is_name(name) && numbers::parse(below).is_some();
            names.iter().zip(rows[plain].cells()).filter(heads).count()
        };
        let aligned = |index: usize| Some((index, self.aligned(&rows[index])?));

        // Known names above numbers settle where the data starts, even beside a column `2020`.
        // One name is not enough for that: `x,0.8` is a row with a value crossed out.
        let settles = |(index, names): &Header| {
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

        let is_text = |row: &Row| !row.is_comment() && !is_data(row);
        let last = rows[..plain].iter().rposition(is_text);
        let start = (last.map_or(0, |index| index + 1)..plain).find(|&index| is_data(&rows[index]));
        let start = start.unwrap_or(plain);
        // A comment may have as many words as there are columns by chance, so it must show more.
        let heads = |(index, names): &Header| match &rows[*index] {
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
            let remedy = "correct it, or start the line with #";
            refuse!("line {line}: {name} may be a header or a mistyped number; {remedy}");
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
        let mut words = Vec::from_iter(text.split(['"', ',', ';', '\t', ' ']));
        words.retain(|word| !word.is_empty());
        let known = words.iter().filter(|word| names::is_coordinate(word));
        let is_informal = row.is_comment() || known.count() >= 2 || is_units(row);
        let fits = |cells: &[&str]| (self.fewest_cells..=self.most_cells).contains(&cells.len());
        if !fits(&cells) && is_informal && fits(&words) {
            cells = words;
        } else if self.has_row_names(row, &cells) {
            cells.insert(0, "");
        }
        fits(&cells).then(|| cells.into_iter().map(String::from).collect())
    }

    /// Whether the first column holds row names, to which R and pandas give no heading.
    ///
    /// A header with one name too few may instead have lost its last, so there must be a sign of row
    /// names. They may be quoted as R quotes them, or count up under an indented header, or be counts
    /// or words where the header would put a coordinate.
    fn has_row_names(&self, header: &Row, names: &[&str]) -> bool {
        let (first, first_column) = (*names.first().unwrap_or(&""), self.column(0));
        let are_words = !header.is_comment() && !first_column.cells().any(numbers::is_data);
        let quotes = |row: &Row| row.text().matches('"').count();
        let is_named = |row: &Row| row.text().starts_with('"') && quotes(row) < 2 * row.width();
        let is_from_r = quotes(header) == 2 * header.width() && self.data.iter().all(is_named);
        if names.len() + 1 != self.fewest_cells {
            // With an empty last column, the rows might instead end in a needless separator.
            let is_led = [LATITUDE, LONGITUDE, ANGLE].map(|list| names::is(first, list));
            return (header.width() + 1 == self.most_cells && is_led.contains(&true))
                && !names.last().is_some_and(|last| names::is_coordinate(last))
                && (are_words || (is_from_r && self.has_quoted_numbering()));
        }
        let is_led = first == "V1" || names::is_coordinate(first);
        let is_indented = |row: &Row| row.lines[0].starts_with("  ");
        let is_displaced = is_indented(header) && !is_indented(&self.data[0]);
        is_from_r
            || (is_led && are_words)
            || (first_column.counts_rows(3) && (is_displaced || is_led))
    }

    /// Whether the rows start with a whole number in quotes, though other numbers have none.
    fn has_quoted_numbering(&self) -> bool {
        let is_bare = |row: &Row, c: &str| !row.text().contains(&format!("\"{c}\""));
        let is_numbered =
            |row: &Row| row.text().starts_with('"') && row.cell(0).parse::<u64>().is_ok();
        let has_bare = |row: &Row| row.cells().any(|c| numbers::is_data(c) && is_bare(row, c));
        self.data.iter().all(is_numbered) && self.data.iter().any(has_bare)
    }

    /// Stops where it is in doubt whether the rows start with row names, or end in a separator.
    pub fn refuse_row_names(&self, point: &[Column]) -> Result<(), String> {
        let (first, values) = (self.column(0), Vec::from_iter(self.column(0).values()));
        let rises = values.len() >= 3 && values[0] >= 0.0 && values.is_sorted_by(|a, b| a < b);
        let is_counter = rises && values[0] <= 1.0 && first.counts_rows(3);
        let is_odd = rises && point.len() > 1 && first.is_whole() && !self.column(1).is_whole();
        let is_read = point.contains(&first) && (is_counter || is_odd);
        let is_open = self.is_overlong && !point.contains(&self.column(self.most_cells - 1));
        if is_open && (is_read || self.has_quoted_numbering()) {
            let remedy = "start the header with a name for those, or else end it with a separator";
            refuse!("the rows have one cell more than the header, perhaps row names; {remedy}");
        }
        Ok(())
    }

    /// The names of `row`, if it is the header `0,1,2` that pandas gives unnamed columns. That has an
    /// empty cell first if the index is saved too. Fails if the row could as well be a point.
    fn numbering(&self, row: &Row) -> Result<Option<Vec<String>>, String> {
        let names = self.aligned(row).unwrap_or_default();
        let is_index = |name: &&String| name.is_empty() || name.starts_with("Unnamed");
        let count = names.len() - names.iter().take_while(is_index).count();
        let below = &self.data[self.data.partition_point(|other| other.line <= row.line)..];
        let counts_up = (0..count).all(|k| names[names.len() - count + k] == k.to_string());
        if count == 0 || !counts_up || below.is_empty() {
            return Ok(None);
        }
        let is_float = |cell: &str| cell.contains(['.', 'e']);
        let floats = below.iter().flat_map(Row::cells).all(is_float);
        if (count < names.len() && !below[0].cell(0).is_empty())
            || (count > 2 && (self.holds_spins || floats && below.len() >= 5))
        {
            return Ok(Some(names));
        }
        if (count > 2 && below[0].text().contains('.')) || (floats && below.len() >= 10) {
            let (line, text) = (row.line, quoted(row.text()));
            let remedy = "delete the line, or write its 0 as 0.0";
            refuse!("line {line}: {text} may number the columns or be a point; {remedy}");
        }
        Ok(None)
    }
}

/// The upper median, or 0 of nothing.
fn median(counts: impl Iterator<Item = usize>) -> usize {
    quantile(&Vec::from_iter(counts.map(|n| n as f64)), 0.5).unwrap_or(0.0) as usize
}

fn is_units(row: &Row) -> bool {
    row.numbers() == 0 && row.cells().any(names::is_unit) && !row.cells().any(names::is_coordinate)
}

fn no_numbers(rows: &[Row]) -> String {
    let expected = "expected a point on each line, as numbers between commas, semicolons, bars, \
                    tabs or spaces";
    let Some(row) = rows.get(1).or(rows.first()) else {
        return format!("it holds no points; {expected}");
    };
    let (line, text) = (row.line, quoted(row.text()));
    let mut cells = row.text().split([';', '\t', '|', ',']).map(str::trim);
    match cells.find(|cell| !cell.is_ascii() && numbers::is_data(cell)) {
        _ if row.is_comment() => format!("it holds no points: line {line}, {text}, is a comment"),
        Some(cell) => format!("line {line} holds {}", numbers::fault(cell)),
        None => format!("it holds no points: line {line} reads {text}; {expected}"),
    }
}
