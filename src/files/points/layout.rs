//! Tells the titles, the header and its units from the data.
//!
//! The danger is a first row of data with a typing error, which is no more a row of numbers than a
//! header is. So the search starts at a row that is plainly data and climbs, and whatever still
//! looks a little like data stays data, to be refused with its line if it gives no point.

use super::coordinates::Coordinates;
use super::names::{self, ANGLE, LATITUDE, LONGITUDE};
use super::numbers;
use super::rows::{Row, quoted};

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
    /// Whether the rows end in an empty cell that the header lacks.
    is_overlong: bool,
    /// Whether the points are known to be spins.
    pub holds_spins: bool,
}

impl<'a> Layout<'a> {
    /// Reads the top of a file. The columns that the user `wants` help to find the header.
    pub fn of(
        mut rows: Vec<Row<'a>>,
        wants: &[String],
        kind: Option<Coordinates>,
    ) -> Result<Self, String> {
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
            holds_spins: kind == Some(Coordinates::Spins),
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
            let width = rows[index].width().max(names.len());
            layout.is_overlong = layout.data.iter().all(|row| row.width() > width);
            (layout.fewest_cells, layout.most_cells) = (names.len(), names.len());
            (layout.header, layout.names) = (Some(rows.remove(index).line), names);
        }
        layout.preamble = rows;
        Ok(layout)
    }

    /// A table of which only the width is known.
    pub fn nameless(width: usize) -> Self {
        Self {
            most_cells: width,
            ..Self::default()
        }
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
            let heads =
                |(name, below): &(&String, &str)| is_name(name) && numbers::parse(below).is_some();
            names.iter().zip(rows[plain].cells()).filter(heads).count()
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

        let is_text = |row: &Row| !row.is_comment() && !is_data(row);
        let last = rows[..plain].iter().rposition(is_text);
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
        let first = names.first().copied().unwrap_or_default();
        let are_words = !header.is_comment() && !self.cells(0).any(numbers::is_data);
        let quotes = |row: &Row| row.text().matches('"').count();
        let is_named = |row: &Row| row.text().starts_with('"') && quotes(row) < 2 * row.width();
        let is_from_r = quotes(header) == 2 * header.width() && self.data.iter().all(is_named);
        if names.len() + 1 != self.fewest_cells {
            // With an empty last column, the rows might instead end in a needless separator.
            return header.width() + 1 == self.most_cells
                && [LATITUDE, LONGITUDE, ANGLE]
                    .iter()
                    .any(|list| names::is(first, list))
                && !names.last().is_some_and(|last| names::is_coordinate(last))
                && (are_words || (is_from_r && self.has_quoted_numbering()));
        }
        let is_led = first == "V1" || names::is_coordinate(first);
        let is_indented = |row: &Row| row.lines[0].starts_with("  ");
        let is_displaced = is_indented(header) && !is_indented(&self.data[0]);
        is_from_r || (is_led && are_words) || (self.counts_rows(0, 3) && (is_displaced || is_led))
    }

    /// Whether the rows start with a whole number in quotes, though other numbers have none.
    fn has_quoted_numbering(&self) -> bool {
        let is_quoted = |row: &Row, cell: &str| row.text().contains(&format!("\"{cell}\""));
        let is_numbered =
            |row: &Row| row.text().starts_with('"') && row.cell(0).parse::<u64>().is_ok();
        let has_bare = |row: &Row| {
            row.cells()
                .any(|c| numbers::is_data(c) && !is_quoted(row, c))
        };
        self.data.iter().all(is_numbered) && self.data.iter().any(has_bare)
    }

    /// Stops where it is in doubt whether the rows start with row names, or end in a separator.
    pub fn refuse_row_names(&self, places: &[usize]) -> Result<(), String> {
        let first = Vec::from_iter(self.values(0));
        let rises = first.len() >= 3 && first[0] >= 0.0 && first.is_sorted_by(|a, b| a < b);
        let is_counter = rises && first[0] <= 1.0 && self.counts_rows(0, 3);
        let is_odd = rises && places.len() > 1 && self.is_whole(0) && !self.is_whole(1);
        let is_doubtful =
            self.has_quoted_numbering() || (places.contains(&0) && (is_counter || is_odd));
        if self.is_overlong && is_doubtful && !places.contains(&(self.most_cells - 1)) {
            let remedy = "start the header with a name for those, or else end it with a separator";
            return Err(format!(
                "the rows have one cell more than the header, perhaps row names; {remedy}"
            ));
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

    /// What the rows of units say about a column.
    pub fn units_of(&self, column: usize) -> String {
        let units = self.units.iter().filter_map(|(_, units)| units.get(column));
        units.fold(String::new(), |all, unit| all + " " + unit)
    }

    /// The name of a column with its units.
    pub fn heading(&self, column: usize) -> String {
        self.name(column).to_owned() + &self.units_of(column)
    }

    /// Whether a word of a column's name is in `list`.
    pub fn says(&self, column: usize, list: &str) -> bool {
        names::mentions(self.name(column), list)
    }

    /// Whether a column's name is one of `list`, give or take its usual unit.
    pub fn is(&self, column: usize, list: &str) -> bool {
        names::is(self.name(column), list)
    }

    /// The columns whose names pass a test.
    pub fn matching(&self, test: impl Fn(&str) -> bool) -> Vec<usize> {
        Vec::from_iter((0..self.names.len()).filter(|&c| test(self.name(c))))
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

    /// The labels of some columns, or of the first dozen.
    pub fn list(&self, places: impl IntoIterator<Item = usize>) -> String {
        let mut places = places.into_iter();
        let labels: Vec<_> = places.by_ref().take(12).map(|c| self.label(c)).collect();
        labels.join(", ") + places.next().map_or("", |_| ", …")
    }

    /// The cells of a column in the first rows.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.data.iter().map(move |row| row.cell(column))
    }

    /// The numbers among them.
    pub fn values(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        let numbers = self.cells(column).filter_map(numbers::parse);
        numbers.map(|number| number.value)
    }

    pub fn is_whole(&self, column: usize) -> bool {
        self.values(column).all(|value| value.fract() == 0.0)
    }

    /// Whether a column goes up by one from row to row, over at least `fewest` rows.
    pub fn counts_rows(&self, column: usize, fewest: usize) -> bool {
        let values = Vec::from_iter(self.values(column));
        let rises = values.is_sorted_by(|a, b| b - a == 1.0) && self.is_whole(column);
        rises && values.len() == self.data.len() && values.len() >= fewest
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
    let expected = "expected a point on each line, as numbers between commas, semicolons, bars, \
                    tabs or spaces";
    let Some(row) = rows.get(1).or(rows.first()) else {
        return format!("it holds no points; {expected}");
    };
    let (line, text) = (row.line, quoted(row.text()));
    let mut cells = row.text().split([';', '\t', '|', ',']).map(str::trim);
    match cells.find(|cell| !cell.is_ascii() && numbers::is_data(cell)) {
        _ if row.is_comment() => format!("it holds no points: line {line}, {text}, is a comment"),
        Some(cell) => format!("line {line} holds {}{}", quoted(cell), numbers::fault(cell)),
        None => format!("it holds no points: line {line} reads {text}; {expected}"),
    }
}
