//! Turns each row of a table into numbers, or into a message that says how to mend it.

use super::angle::Angle;
use super::columns::Columns;
use super::coordinates::AngleUnit;
use super::layout::Layout;
use super::names::{self, DEGREES, RADIANS};
use super::numbers::{self, Notation, Number};
use super::options::PointOptions;
use super::rows::{self, Row, quoted};
use super::spins::no_spin;
use super::values::Values;

pub(super) fn read(text: &str, options: &PointOptions) -> Result<Values, String> {
    let lines = rows::lines(text);
    let separator = find_separator(&lines);
    let wants = Vec::from_iter(options.picks().cloned());
    let layout = Layout::of(rows::head(&lines, separator), &wants, options.coordinates)?;
    let first_line = layout.data[0].line;
    let top_line = layout.header.unwrap_or(first_line);
    let at_top = |problem| format!("line {top_line}: {problem}");
    let columns = layout.choose(options).map_err(at_top)?;
    let angles = angles(&layout, &columns, options).map_err(at_top)?;
    let mut reader = Reader::new(&layout, &columns, &angles, separator, options).map_err(at_top)?;

    let (mut gaps, mut summaries) = (Vec::new(), Vec::new());
    for row in rows::split(&lines, separator) {
        let at_row = |problem| format!("line {}: {problem}", row.line);
        reader.refuse_hidden_rows(&row).map_err(at_row)?;
        // In a table of one column, this is all that tells an empty cell from a blank line.
        let is_empty_cell = row.text() == r#""""#
            && layout.most_cells == 1
            && layout.header.is_none_or(|line| row.line > line);
        if is_empty_cell || (row.is_filled() && row.line >= first_line) {
            let is_word = !row.cell(0).is_empty() && !numbers::is_data(row.cell(0));
            let or_title = match row.line == top_line && (is_word || row.numbers() == 0) {
                true => " (if the line is a title, start it with #)",
                false => "",
            };
            (reader.push(&row)).map_err(|problem| at_row(problem + or_title))?;
            let label = row.cells().find(|cell| names::is_summary(cell));
            summaries.extend(label.map(|label| (row.line, quoted(label))));
        } else if !row.is_filled() && row.line > top_line {
            gaps.push((row.line, row.is_comment()));
        }
    }
    reader.refuse_thousands(options.normalize)?;
    let mut values = reader.values;
    let last = values.places.last().copied().unwrap_or_default();
    refuse_summary(&summaries, last)?;
    // Blank lines at the end move no point from its place.
    gaps.retain(|&(line, is_comment)| line < last || is_comment);
    values.notes = notes(&layout, &columns, &gaps);
    Ok(values)
}

/// The separator of the cells. Under a header that names one angle and nothing else, commas are
/// decimal marks and separate nothing.
fn find_separator(lines: &[&str]) -> char {
    let separator = rows::find_separator(lines);
    let mut head = rows::head(lines, ',');
    head.retain(Row::is_filled);
    let (above, data) = head.split_at(head.iter().take_while(|row| row.numbers() == 0).count());
    let is_lone = |row: &Row| row.width() == 1 && names::mentions(row.cell(0), names::DIRECTION);
    let is_decimal = |row: &&Row| numbers::parse(row.text()).is_some();
    let are_decimal = 2 * data.iter().filter(is_decimal).count() >= data.len();
    match separator {
        ',' if above.last().is_some_and(is_lone) && are_decimal => ';',
        _ => separator,
    }
}

/// How to read the columns if they are angles. If they are not, no heading may say that they are.
fn angles(
    layout: &Layout,
    columns: &Columns,
    options: &PointOptions,
) -> Result<Vec<Angle>, String> {
    if columns.coordinates.dimension().is_some() {
        return layout.angles(&columns.places, options.unit);
    }
    let is_angular = |&&column: &&usize| {
        let heading = layout.heading(column);
        names::is_unit(&heading) || names::is(&heading, "theta azimuth az zenith")
    };
    match columns.places.iter().find(is_angular) {
        Some(&column) if options.coordinates.is_none() && options.normalize => Err(format!(
            "column {} is an angle; say how the points are written with --coordinates and --columns",
            layout.label(column)
        )),
        _ => Ok(Vec::new()),
    }
}

struct Reader<'a> {
    layout: &'a Layout<'a>,
    columns: &'a Columns,
    /// Empty for Cartesian coordinates.
    angles: &'a [Angle],
    /// The columns to keep as text.
    kept: Vec<usize>,
    /// The columns that may give each row's unit of angle.
    units: Vec<usize>,
    separator: char,
    values: Values,
    /// The first decimal mark, with its line and its cell.
    mark: Option<(char, usize, String)>,
    /// Whether some number has shown that the mark does not group thousands.
    mark_is_decimal: bool,
}

impl<'a> Reader<'a> {
    fn new(
        layout: &'a Layout,
        columns: &'a Columns,
        angles: &'a [Angle],
        separator: char,
        options: &PointOptions,
    ) -> Result<Self, String> {
        let kept = layout.asked_for(&options.keep, "--keep")?;
        let mut values = Values {
            coordinates: columns.coordinates,
            columns: columns.places.iter().map(|&c| layout.label(c)).collect(),
            counts: columns.counts.map(|_| Vec::new()),
            place: "line",
            is_positional: layout.header.is_none(),
            is_colatitude: angles.iter().any(|angle| angle.is_colatitude),
            doubt: layout.remark(|text| layout.speaks_of(RADIANS, text, &columns.places)),
            kept: Vec::from_iter(kept.iter().map(|&c| (layout.title(c), Vec::new()))),
            ..Values::default()
        };
        for (axis, angle) in angles.iter().enumerate() {
            let letters = angle.letters.iter().filter(|l| l.1).map(|l| &l.0);
            let used = angle.parts.iter().chain(letters).map(|&c| layout.label(c));
            values.columns[axis] = Vec::from_iter(used).join(" + ");
            if let Some(unit) = angle.unit {
                values.state(unit, || format!("column {}", layout.label(angle.parts[0])))?;
            }
        }
        let is_open = angles.iter().any(|angle| angle.unit.is_none());
        Ok(Self {
            units: layout.matching(|name| is_open && names::mentions(name, "unit units")),
            layout,
            columns,
            angles,
            kept,
            separator,
            values,
            mark: None,
            mark_is_decimal: false,
        })
    }

    fn push(&mut self, row: &Row) -> Result<(), String> {
        self.check_shape(row)?;
        let source = |column| format!("{} on line {}", quoted(row.cell(column)), row.line);
        for (axis, &place) in self.columns.places.iter().enumerate() {
            if self.layout.holds_spins && numbers::decimal(row.cell(place)).is_none() {
                return Err(no_spin(&self.layout.label(place), row.cell(place)));
            }
            let number = self.number(row, place)?;
            let is_marked = number.notation != Notation::Decimal || number.hemisphere.is_some();
            let value = match self.angles.get(axis) {
                Some(angle) => {
                    let rest = angle.parts[1..].iter().map(|&c| self.number(row, c));
                    let parts: Result<Vec<_>, _> = [Ok(number)].into_iter().chain(rest).collect();
                    angle.value(self.layout, row, &parts?)?
                }
                None if is_marked => {
                    Err(quoted(row.cell(place)) + " is in degrees; add --coordinates lat-lon")?
                }
                None => number.value,
            };
            if is_marked {
                self.values.state(AngleUnit::Degrees, || source(place))?;
            }
            self.values.numbers.push(value);
        }
        for &column in &self.units {
            let says = |list| names::lists(list, &row.cell(column).to_lowercase());
            if says(DEGREES) {
                self.values.state(AngleUnit::Degrees, || source(column))?;
            } else if says(RADIANS) {
                self.values.state(AngleUnit::Radians, || source(column))?;
            }
        }
        if let Some((column, counts)) = self.columns.counts.zip(self.values.counts.as_mut()) {
            counts.push(self.layout.count(row, column, self.columns.places[0])?);
        }
        self.layout.refuse_tallies(row, &self.columns.tallies)?;
        for (&column, (_, cells)) in self.kept.iter().zip(&mut self.values.kept) {
            cells.push(row.cell(column).replace('\u{a0}', " "));
        }
        self.values.places.push(row.line);
        Ok(())
    }

    /// Stops where points would go missing unseen: rows between two stray quotes are read as one
    /// cell, and a row whose label starts with `#` looks like a comment.
    fn refuse_hidden_rows(&self, row: &Row) -> Result<(), String> {
        let (layout, places) = (self.layout, &self.columns.places);
        let is_full =
            |row: &Row| row.width() >= layout.fewest_cells && row.numbers() >= places.len();
        if row.lines.len() > 1 {
            let bare: Vec<String> = row.lines.iter().map(|line| line.replace('"', "")).collect();
            let bare: Vec<&str> = bare.iter().map(String::as_str).collect();
            let count = rows::split(&bare, self.separator).filter(is_full).count();
            if count > usize::from(row.line >= layout.data[0].line) {
                let end = row.line + row.lines.len() - 1;
                return Err(format!(
                    "a quote opens here and closes on line {end}, which would make {count} rows \
                     into one cell; delete the stray quotes, or put the cell on one line"
                ));
            }
        }
        let is_label =
            row.text().starts_with('#') && !row.text().starts_with("# ") && !places.contains(&0);
        let is_below = layout.header.is_none_or(|line| row.line > line);
        if is_label && is_below && row.is_comment() && is_full(row) {
            return Err(format!(
                "{} may be a comment or a point whose label starts with #; put a space after the # \
                 of a comment, or quotes around a label",
                quoted(row.text())
            ));
        }
        Ok(())
    }

    /// Stops at a cell too many or too few, which would move the others into the wrong columns.
    fn check_shape(&self, row: &Row) -> Result<(), String> {
        let layout = self.layout;
        let is_short = row.width() < layout.fewest_cells;
        if is_short || row.extent() > layout.most_cells {
            let (found, expected) = match is_short {
                true => (row.width(), layout.fewest_cells),
                false => (row.extent(), layout.most_cells),
            };
            let remedy = match self.separator {
                _ if is_short => "complete the row, or delete it",
                ' ' => "look for a missing name, as over row names, or a space within a cell",
                _ => "look for a missing name, a decimal comma, or text that needs quotes",
            };
            let model = match layout.header {
                Some(line) => format!("the header on line {line} has"),
                None => "the other rows have".into(),
            };
            let (text, s) = (quoted(row.text()), if found == 1 { "" } else { "s" });
            return Err(format!(
                "{text} has {found} cell{s}, but {model} {expected}; {remedy}"
            ));
        }
        let is_number = |&&column: &&usize| numbers::parse(row.cell(column)).is_some();
        match self.columns.labels.iter().find(is_number) {
            Some(&column) => Err(format!(
                "column {} holds a number here but none in the first rows; say which columns are \
                 coordinates with --columns",
                layout.label(column)
            )),
            None => Ok(()),
        }
    }

    fn number(&mut self, row: &Row, place: usize) -> Result<Number, String> {
        let cell = row.cell(place);
        let Some(number) = numbers::parse(cell) else {
            let (column, text, fault) =
                (self.layout.label(place), quoted(cell), numbers::fault(cell));
            return Err(match cell {
                "" => format!("column {column} is empty; fill it in, or delete the row"),
                _ => format!("column {column} holds {text}{fault}"),
            });
        };
        // A file that has both `1.234` and `5,6` groups thousands with one of the marks.
        if let Some(mark) = cell.chars().find(|&c| c == '.' || c == ',') {
            self.mark_is_decimal = self.mark_is_decimal || !numbers::may_be_grouped(cell);
            let seen = || (mark, row.line, quoted(cell));
            let (first, line, other) = self.mark.get_or_insert_with(seen);
            if *first != mark {
                return Err(format!(
                    "{} and {other} on line {line} differ in their decimal mark; use one mark throughout, \
                     and none between thousands",
                    quoted(cell)
                ));
            }
        }
        Ok(number)
    }

    /// Stops if a number such as `12,345` could be read in two ways. That matters only under
    /// `--normalize`, since no other coordinate reaches the thousands.
    fn refuse_thousands(&self, normalize: bool) -> Result<(), String> {
        let is_free = normalize && self.angles.is_empty();
        let usual = if self.separator == ';' { ',' } else { '.' };
        let is_unusual = |mark: &&(char, _, _)| is_free && !self.mark_is_decimal && mark.0 != usual;
        match self.mark.as_ref().filter(is_unusual) {
            Some((mark, line, cell)) => Err(format!(
                "line {line}: the `{mark}` in {cell} may be decimal or group thousands; write `{usual}` \
                 before decimals, and nothing between thousands"
            )),
            None => Ok(()),
        }
    }
}

/// Stops at a row near the end that is labelled as a total or a mean, which may happen to be a valid
/// point. A label that recurs, as in a table of total eclipses, is data.
fn refuse_summary(labelled: &[(usize, String)], last: usize) -> Result<(), String> {
    let is_alone = |label| labelled.iter().filter(|other| other.1 == label).count() == 1;
    let mut near_the_end = labelled.iter().filter(|(line, _)| line + 5 > last);
    match near_the_end.find(|(_, label)| is_alone(label.as_str())) {
        Some((line, label)) => Err(format!(
            "line {line}: {label} marks a summary, not a point; delete the row, or label it otherwise"
        )),
        None => Ok(()),
    }
}

/// Notes on what was passed over. `gaps` are blank lines and comments among the points, after which
/// results no longer line up with the file.
fn notes(layout: &Layout, columns: &Columns, gaps: &[(usize, bool)]) -> Vec<String> {
    let mut notes = Vec::new();
    let mut titles = layout.preamble.iter().filter(|row| !row.is_comment());
    if let Some((line, text)) = titles.next().map(|row| (row.line, quoted(row.text()))) {
        let were = match titles.count() {
            0 => "was".into(),
            count => format!("and {count} more were"),
        };
        notes.push(format!(
            "line {line}, {text}, {were} passed over as text above the data"
        ));
    }
    notes.extend(gaps.first().map(|(line, _)| match gaps.len() {
        1 => format!("line {line} is blank or a comment, and gave no point"),
        count => format!(
            "{count} lines among the points, from line {line} on, are blank or comments, and gave no point"
        ),
    }));
    let is_bare = layout.header.is_none();
    for &c in (columns.counters.iter()).filter(|&&c| is_bare || !layout.name(c).is_empty()) {
        let c = layout.label(c);
        notes.push(format!("column {c} numbers the rows, and is no coordinate"));
    }
    let rises = |&&c: &&usize| is_bare && columns.places.len() == 2 && layout.counts_rows(c, 5);
    if let Some(c) = columns.places.iter().find(rises).map(|c| c + 1) {
        notes.push(format!(
            "column {c} goes up by one from row to row, and was read as a coordinate"
        ));
    }
    notes
}
