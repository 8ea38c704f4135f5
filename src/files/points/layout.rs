//! The shape of a table, and its columns, as its first rows show them.

use std::fmt;

use super::names;
use super::numbers::{self, Number};
use super::rows::Row;
use crate::files::text::quoted;

#[derive(Default)]
pub(super) struct Layout<'a> {
    pub separator: char,
    /// The header's line, if there is one.
    pub header: Option<usize>,
    pub names: Vec<String>,
    /// The rows of units under the header, each with its line.
    pub units: Vec<(usize, Vec<String>)>,
    /// The rows above the data other than the header: titles, comments and units.
    pub preamble: Vec<Row<'a>>,
    /// The first rows of data: at least one, unless the table is an array.
    pub data: Vec<Row<'a>>,
    /// Every row has at least this many cells…
    pub fewest_cells: usize,
    /// …and nothing in any cell after this many.
    pub most_cells: usize,
    /// Whether the rows end in an empty cell that the header lacks.
    pub is_overlong: bool,
    /// Whether the points are known to be spins.
    pub holds_spins: bool,
}

impl Layout<'_> {
    pub fn column(&self, place: usize) -> Column<'_> {
        Column { table: self, place }
    }

    pub fn columns(&self) -> impl Iterator<Item = Column<'_>> {
        (0..self.most_cells).map(|place| self.column(place))
    }

    pub fn matching(&self, test: impl FnMut(&Column) -> bool) -> Vec<Column<'_>> {
        self.columns().filter(test).collect()
    }
}

/// A column of a table. It displays as a message gives it.
#[derive(Clone, Copy)]
pub(super) struct Column<'a> {
    pub table: &'a Layout<'a>,
    /// From 0.
    pub place: usize,
}

impl PartialEq for Column<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place
    }
}

impl fmt::Display for Column<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(quoted(&self.title()).trim_matches('`'))
    }
}

impl<'a> Column<'a> {
    /// Its name, which is empty without a header.
    pub fn name(self) -> &'a str {
        self.table.names.get(self.place).map_or("", String::as_str)
    }

    /// Its name, or else its number.
    pub fn title(self) -> String {
        match self.name() {
            "" => (self.place + 1).to_string(),
            name => name.replace('\u{a0}', " "),
        }
    }

    /// Its name, and what the rows of units say of it.
    pub fn heading(self) -> String {
        let units = self.table.units.iter().flat_map(|u| u.1.get(self.place));
        units.fold(self.name().into(), |all, unit| all + " " + unit)
    }

    /// Whether a word of its name is in `list`.
    pub fn says(self, list: &str) -> bool {
        names::mentions(self.name(), list)
    }

    /// Whether its name is one of `list`, give or take its usual unit.
    pub fn is(self, list: &str) -> bool {
        names::is(self.name(), list)
    }

    /// Whether it is named after a latitude (axis 0) or a longitude (axis 1).
    pub fn is_of(self, axis: usize) -> bool {
        names::mentions_axis(self.name(), axis)
    }

    /// Its cells in the first rows.
    pub fn cells(self) -> impl Iterator<Item = &'a str> + Clone {
        self.table.data.iter().map(move |row| row.cell(self.place))
    }

    /// The numbers among them.
    pub fn numbers(self) -> impl Iterator<Item = Number> {
        self.cells().filter_map(numbers::parse)
    }

    pub fn values(self) -> impl Iterator<Item = f64> {
        self.numbers().map(|number| number.value)
    }

    pub fn is_whole(self) -> bool {
        self.values().all(|value| value.fract() == 0.0)
    }

    /// Whether it could hold one of the spins.
    pub fn has_spins(self) -> bool {
        self.table.holds_spins && self.values().all(|x| x == 0.0 || x.abs() == 1.0)
    }

    /// Whether it goes up by one from row to row, over at least `fewest` rows.
    pub fn counts_rows(self, fewest: usize) -> bool {
        let rises = self.values().is_sorted_by(|a, b| b - a == 1.0) && self.is_whole();
        rises && self.values().count() >= self.table.data.len().max(fewest)
    }
}

/// Some columns, or the first dozen, for a message.
pub(super) fn list<'a>(columns: impl IntoIterator<Item = Column<'a>>) -> String {
    let mut columns = columns.into_iter();
    let labels = Vec::from_iter(columns.by_ref().take(12).map(|c| c.to_string()));
    labels.join(", ") + columns.next().map_or("", |_| ", …")
}
