//! Turns each row of a table into numbers, or into a message that says how to mend it.

use super::coordinates::AngleUnit::{Degrees, Radians};
use super::layout::{Column, Layout};
use super::names::{self, DEGREES, RADIANS};
use super::numbers::{self, Notation, Number};
use super::rows::{self, Row};
use super::{angle::Angle, columns::Columns, options::PointOptions, units, values::Values};
use crate::files::text::quoted;

pub(super) fn read(text: &str, options: &PointOptions) -> Result<Values, String> {
    let lines = rows::lines(text);
    let table = Layout::of(&lines, options)?;
    let first_line = table.data[0].line;
    let top_line = table.header.unwrap_or(first_line);
    let mut reader = Reader::new(&table, options).map_err(|e| format!("line {top_line}: {e}"))?;

    let (mut gaps, mut summaries) = (Vec::new(), Vec::new());
    for row in rows::split(&lines, table.separator) {
        let at_row = |problem| format!("line {}: {problem}", row.line);
        let is_below = table.header.is_none_or(|line| row.line > line);
        refuse_hidden_rows(&row, is_below, &reader.columns.point).map_err(at_row)?;
        // In a table of one column, this is all that tells an empty cell from a blank line.
        let is_empty_cell = row.text() == r#""""# && table.most_cells == 1 && is_below;
        if is_empty_cell || (row.is_filled() && row.line >= first_line) {
            let is_word = !row.cell(0).is_empty() && !numbers::is_data(row.cell(0));
            let or_title = match row.line == top_line && (is_word || row.numbers() == 0) {
                true => " (if the line is a title, start it with #)",
                false => "",
            };
            let pushed = check_shape(&row, &table).and_then(|()| reader.push(&row));
            pushed.map_err(|problem| at_row(problem + or_title))?;
            let label = row.cells().find(|cell| names::is_summary(cell));
            summaries.extend(label.map(|label| (row.line, quoted(label))));
        } else if !row.is_filled() && row.line > top_line {
            gaps.push((row.line, row.is_comment()));
        }
    }
    // `12,345` can be read in two ways. No coordinate reaches the thousands but under --normalize.
    let usual = if table.separator == ';' { ',' } else { '.' };
    let is_open = options.normalize && reader.angles.is_empty() && !reader.mark_is_decimal;
    if let Some((mark, line, cell)) = reader.mark.filter(|mark| is_open && mark.0 != usual) {
        let remedy = format!("write `{usual}` before decimals, and nothing between thousands");
        refuse!("line {line}: the `{mark}` in {cell} may be decimal or group thousands; {remedy}");
    }
    // A row of totals or means near the end may happen to be a valid point. A label that recurs, as
    // in a table of total eclipses, is data.
    let last = reader.values.places.last().copied().unwrap_or_default();
    for (line, label) in summaries.iter().filter(|(line, _)| line + 5 > last) {
        if summaries.iter().filter(|other| other.1 == *label).count() == 1 {
            let remedy = "delete the row, or label it otherwise";
            refuse!("line {line}: {label} marks a summary, not a point; {remedy}");
        }
    }
    // Blank lines at the end move no point from its place.
    gaps.retain(|&(line, is_comment)| line < last || is_comment);
    reader.values.notes = notes(&table, &reader.columns, &gaps);
    Ok(reader.values)
}

#[derive(Default)]
struct Reader<'a> {
    columns: Columns<'a>,
    /// Empty for Cartesian coordinates.
    angles: Vec<Angle<'a>>,
    /// The columns to keep as text.
    kept: Vec<Column<'a>>,
    /// The columns that may give each row's unit of angle.
    units: Vec<Column<'a>>,
    values: Values,
    /// The first decimal mark, with its line and its cell.
    mark: Option<(char, usize, String)>,
    /// Whether some number has shown that the mark does not group thousands.
    mark_is_decimal: bool,
}

impl<'a> Reader<'a> {
    fn new(table: &'a Layout, options: &PointOptions) -> Result<Self, String> {
        let (mut it, columns) = (Self::default(), Columns::of(table, options)?);
        let point = &columns.point;
        let is_free = options.coordinates.is_none() && options.normalize;
        let is_angular = |c: &&Column| {
            names::is_unit(&c.heading()) || names::is(&c.heading(), "theta azimuth az zenith")
        };
        if columns.kind.dimension().is_some() {
            it.angles = units::angles(point, options.unit)?;
        } else if is_free && let Some(column) = point.iter().find(is_angular) {
            let remedy = "say how the points are written with --coordinates and --columns";
            refuse!("column {column} is an angle; {remedy}");
        }
        it.kept = table.asked_for(&options.keep, "--keep")?;
        it.values = Values::new(columns.kind, point, "line");
        it.values.doubt = units::remark(table, |text| units::speaks_of(RADIANS, text, point));
        it.values.kept = it.kept.iter().map(|c| (c.title(), Vec::new())).collect();
        for (axis, angle) in it.angles.iter().enumerate() {
            let used = angle.parts.iter().chain(&angle.letters);
            it.values.columns[axis] = Vec::from_iter(used.map(Column::to_string)).join(" + ");
            it.values.is_colatitude |= angle.is_colatitude;
            match angle.unit {
                Some(unit) => it.values.state(unit, || format!("column {}", point[axis])),
                None => it.units = table.matching(|c| c.says("unit units")),
            }
        }
        Ok(Self { columns, ..it })
    }

    fn push(&mut self, row: &Row) -> Result<(), String> {
        let cell = |column: &Column| row.cell(column.place);
        let source = |column| format!("{} on line {}", quoted(cell(column)), row.line);
        let is_number = |column: &&Column| numbers::parse(cell(column)).is_some();
        if let Some(column) = self.columns.labels.iter().find(is_number) {
            let remedy = "say which columns are coordinates with --columns";
            refuse!("column {column} holds a number here but none in the first rows; {remedy}");
        }
        let mut parse = |column: &Column| {
            let (text, number) = (cell(column), number(*column, row)?);
            // A file that has both `1.234` and `5,6` groups thousands with one of the marks.
            if let Some(mark) = text.chars().find(|&c| c == '.' || c == ',') {
                self.mark_is_decimal = self.mark_is_decimal || !numbers::may_be_grouped(text);
                let seen = || (mark, row.line, quoted(text));
                let (first, line, other) = self.mark.get_or_insert_with(seen);
                if *first != mark {
                    let both = format!("{} and {other} on line {line}", quoted(text));
                    let remedy = "use one mark throughout, and none between thousands";
                    refuse!("{both} differ in their decimal mark; {remedy}");
                }
            }
            Ok::<_, String>(number)
        };
        for (axis, column) in self.columns.point.iter().enumerate() {
            let first = parse(column)?;
            let is_marked = first.notation != Notation::Decimal || first.hemisphere.is_some();
            self.values.numbers.push(match self.angles.get(axis) {
                Some(angle) => {
                    let rest = angle.parts[1..].iter().map(&mut parse);
                    let parts: Result<Vec<_>, _> = [Ok(first)].into_iter().chain(rest).collect();
                    angle.value(row, &parts?)?
                }
                None if !is_marked => first.value,
                None => Err(quoted(cell(column)) + " is in degrees; add --coordinates lat-lon")?,
            });
            if is_marked {
                self.values.state(Degrees, || source(column));
            }
        }
        for column in &self.units {
            for (list, unit) in [(DEGREES, Degrees), (RADIANS, Radians)] {
                if names::lists(list, &cell(column).to_lowercase()) {
                    self.values.state(unit, || source(column));
                }
            }
        }
        if let Some(column) = &self.columns.counts {
            // `1,000` is 1 only if the coordinate beside it has decimal commas too.
            let (text, beside) = (cell(column), cell(&self.columns.point[0]));
            let is_decimal = |mark| text.contains(mark) && beside.contains(mark);
            let is_clear = !numbers::may_be_grouped(text) || is_decimal('.') || is_decimal(',');
            let remedy = "write a count in digits alone, such as 0 or 1200";
            match numbers::decimal(text) {
                Some(count) if is_clear => self.values.counts.push(count),
                _ => refuse!("column {column} holds {}; {remedy}", quoted(text)),
            }
        }
        let matters = |c: &&Column| numbers::decimal(cell(c)).is_some_and(|n| n != 1.0);
        if let Some(column) = self.columns.tallies.iter().find(matters) {
            let remedy = "or leave it out by naming the coordinates in --columns";
            refuse!("column {column} looks like counts; apply it with --counts, {remedy}");
        }
        for (column, (_, cells)) in self.kept.iter().zip(&mut self.values.kept) {
            cells.push(cell(column).replace('\u{a0}', " "));
        }
        self.values.places.push(row.line);
        Ok(())
    }
}

fn number(column: Column, row: &Row) -> Result<Number, String> {
    let cell = row.cell(column.place);
    if column.table.holds_spins && numbers::decimal(cell).is_none() {
        return Err(numbers::no_spin(column, cell));
    }
    numbers::parse(cell).ok_or_else(|| match cell {
        "" => format!("column {column} is empty; fill it in, or delete the row"),
        _ => format!("column {column} holds {}", numbers::fault(cell)),
    })
}

/// Stops where points would go missing unseen: rows between two stray quotes are read as one
/// cell, and a row that `is_below` the header, and whose label starts with `#`, looks like a comment.
fn refuse_hidden_rows(row: &Row, is_below: bool, point: &[Column]) -> Result<(), String> {
    let table = point[0].table;
    let is_full = |row: &Row| row.width() >= table.fewest_cells && row.numbers() >= point.len();
    if row.lines.len() > 1 {
        let bare = row.lines.join("\n").replace('"', "");
        let (lines, end) = (rows::lines(&bare), row.line + row.lines.len() - 1);
        let count = rows::split(&lines, table.separator).filter(is_full).count();
        if count > usize::from(row.line >= table.data[0].line) {
            refuse!(
                "a quote opens here and closes on line {end}, which would make {count} rows \
                 into one cell; delete the stray quotes, or put the cell on one line"
            );
        }
    }
    let is_label = row.text().starts_with('#') && !row.text().starts_with("# ");
    let is_free = point.iter().all(|c| c.place > 0);
    if is_label && is_free && is_below && row.is_comment() && is_full(row) {
        let text = quoted(row.text());
        let remedy = "put a space after the # of a comment, or quotes around a label";
        refuse!("{text} may be a comment or a point whose label starts with #; {remedy}");
    }
    Ok(())
}

/// Stops at a cell too many or too few, which would move the others into the wrong columns.
fn check_shape(row: &Row, table: &Layout) -> Result<(), String> {
    let is_short = row.width() < table.fewest_cells;
    let remedy = match table.separator {
        _ if is_short => "complete the row, or delete it",
        _ if row.extent() <= table.most_cells => return Ok(()),
        ' ' => "look for a missing name, as over row names, or a space within a cell",
        _ => "look for a missing name, a decimal comma, or text that needs quotes",
    };
    let (found, expected) = match is_short {
        true => (row.width(), table.fewest_cells),
        false => (row.extent(), table.most_cells),
    };
    let header = |line| format!("the header on line {line} has");
    let model = table.header.map_or("the other rows have".into(), header);
    let (text, s) = (quoted(row.text()), if found == 1 { "" } else { "s" });
    refuse!("{text} has {found} cell{s}, but {model} {expected}; {remedy}")
}

/// Notes on what was passed over. `gaps` are blank lines and comments among the points, after which
/// results no longer line up with the file.
fn notes(table: &Layout, columns: &Columns, gaps: &[(usize, bool)]) -> Vec<String> {
    let mut titles = table.preamble.iter().filter(|row| !row.is_comment());
    let mut notes = Vec::from_iter(titles.next().map(|row| {
        let first = format!("line {}, {},", row.line, quoted(row.text()));
        match titles.count() {
            0 => format!("{first} was passed over as text above the data"),
            count => format!("{first} and {count} more were passed over as text above the data"),
        }
    }));
    notes.extend(gaps.first().map(|(line, _)| match gaps.len() {
        1 => format!("line {line} is blank or a comment, and gave no point"),
        count => format!(
            "{count} lines among the points, from line {line} on, are blank or comments, and gave no point"
        ),
    }));
    let is_bare = table.header.is_none();
    for c in (columns.counters.iter()).filter(|c| is_bare || !c.name().is_empty()) {
        notes.push(format!("column {c} numbers the rows, and is no coordinate"));
    }
    let rises = |c: &&Column| is_bare && columns.point.len() == 2 && c.counts_rows(5);
    let note =
        |c| format!("column {c} goes up by one from row to row, and was read as a coordinate");
    notes.extend(columns.point.iter().find(rises).map(note));
    notes
}
