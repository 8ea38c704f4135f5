//! Turns each row of a table into numbers, or into a message that says how to mend it.

use super::angle::Angle;
use super::columns::Columns;
use super::layout::Layout;
use super::values::Values;
use super::{Coordinates, PointOptions, names};
use crate::files::numbers::{self, Notation, Number};
use crate::files::rows::{self, Row, quoted};

pub(super) fn read(text: &str, options: &PointOptions) -> Result<Values, String> {
    let lines = rows::lines(text);
    let separator = find_separator(&lines);
    let layout = Layout::of(rows::head(&lines, separator), &options.columns)?;
    let first_line = layout.data[0].line;
    let top_line = layout.header.unwrap_or(first_line);
    let at_top = |problem| format!("line {top_line}: {problem}");
    let columns = layout.choose(options).map_err(at_top)?;
    let kept = layout.asked_for(&options.keep, "--keep").map_err(at_top)?;
    let mut reader = Reader {
        angles: angles(&layout, &columns, options).map_err(at_top)?,
        values: Values::new(columns.coordinates, "line"),
        layout: &layout,
        columns: &columns,
        separator,
        mark: None,
        mark_is_decimal: false,
    };
    reader.values.kept = kept
        .iter()
        .map(|&c| (layout.title(c), Vec::new()))
        .collect();

    let (mut gaps, mut last) = (Vec::new(), None);
    let mut summaries = Vec::new();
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
            reader
                .push(&row)
                .map_err(|problem| at_row(problem + or_title))?;
            for (&column, (_, cells)) in kept.iter().zip(&mut reader.values.kept) {
                cells.push(row.cell(column).replace('\u{a0}', " "));
            }
            summaries.extend(summary_label(&row).map(|label| (row.line, label)));
            last = Some(row);
        } else if !row.is_filled() && row.line > top_line {
            gaps.push((row.line, row.is_comment()));
        }
    }
    let last = last.expect("the layout has a row of data");
    refuse_summary(&summaries, last.line)?;
    reader.refuse_thousands(options.normalize)?;

    // Blank lines at the end move no point from its place.
    gaps.retain(|&(line, is_comment)| line < last.line || is_comment);
    let counters = columns
        .counters
        .iter()
        .filter(|&&c| layout.header.is_none() || !layout.name(c).is_empty());
    let counters = counters.map(|&c| {
        format!(
            "column {} numbers the rows, and is no coordinate",
            layout.label(c)
        )
    });
    let mut values = reader.values;
    values.notes = title_note(&layout)
        .into_iter()
        .chain(gap_note(&gaps))
        .chain(counters)
        .collect();
    let counts = |&&c: &&usize| {
        layout.header.is_none() && columns.places.len() == 2 && layout.counts_rows(c, 5)
    };
    values
        .notes
        .extend(columns.places.iter().find(counts).map(|c| {
            format!(
                "column {} goes up by one from row to row, and was read as a coordinate",
                c + 1
            )
        }));
    let used = |angle: &Angle| {
        let letters = angle
            .letters
            .iter()
            .filter(|(_, belongs)| *belongs)
            .map(|(column, _)| column);
        Vec::from_iter(angle.parts.iter().chain(letters).map(|&c| layout.label(c))).join(" + ")
    };
    values.columns = match columns.coordinates {
        Coordinates::Cartesian => columns.places.iter().map(|&c| layout.label(c)).collect(),
        _ => reader.angles.iter().map(used).collect(),
    };
    values.is_positional = layout.header.is_none();
    Ok(values)
}

/// Under a header that names one angle and nothing else, commas are decimal.
fn find_separator(lines: &[&str]) -> char {
    let separator = rows::find_separator(lines);
    let mut head = rows::head(lines, ',');
    head.retain(Row::is_filled);
    let (above, data) = head.split_at(head.iter().take_while(|row| row.numbers() == 0).count());
    let is_lone = |row: &Row| row.width() == 1 && names::mentions(row.cell(0), names::DIRECTION);
    let decimals = data
        .iter()
        .filter(|row| numbers::parse(row.text()).is_some());
    match separator == ','
        && above.last().is_some_and(is_lone)
        && 2 * decimals.count() >= data.len()
    {
        true => ';',
        false => separator,
    }
}

/// How to read the columns if they are angles. If they are not, no heading may say that they are.
fn angles(
    layout: &Layout,
    columns: &Columns,
    options: &PointOptions,
) -> Result<Vec<Angle>, String> {
    if columns.coordinates != Coordinates::Cartesian {
        return layout.angles(&columns.places);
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
    angles: Vec<Angle>,
    separator: char,
    values: Values,
    /// The first decimal mark, with its line and its cell.
    mark: Option<(char, usize, String)>,
    /// Whether some number has shown that the mark does not group thousands.
    mark_is_decimal: bool,
}

impl Reader<'_> {
    fn push(&mut self, row: &Row) -> Result<(), String> {
        self.check_shape(row)?;
        for (axis, &place) in self.columns.places.iter().enumerate() {
            let number = self.number(row, place)?;
            let value = if axis < self.angles.len() {
                let mut parts = vec![number];
                for index in 1..self.angles[axis].parts.len() {
                    parts.push(self.number(row, self.angles[axis].parts[index])?);
                }
                self.angles[axis].degrees(self.layout, row, &parts)?
            } else if number.notation == Notation::Decimal && number.hemisphere.is_none() {
                number.value
            } else {
                let cell = quoted(row.cell(place));
                return Err(format!("{cell} is in degrees; add --coordinates lat-lon"));
            };
            self.values.numbers.push(value);
        }
        self.values.places.push(row.line);
        Ok(())
    }

    /// A pair of stray quotes takes the rows between them for one cell, and a row whose label
    /// starts with `#` looks like a comment.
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

    /// A cell too many or too few would move the others into the wrong columns.
    fn check_shape(&self, row: &Row) -> Result<(), String> {
        let layout = self.layout;
        let wrong = |found: usize, expected: usize, remedy: &str| {
            let model = layout.header.map_or("the other rows have".into(), |line| {
                format!("the header on line {line} has")
            });
            let (text, s) = (quoted(row.text()), if found == 1 { "" } else { "s" });
            Err(format!(
                "{text} has {found} cell{s}, but {model} {expected}; {remedy}"
            ))
        };
        if row.width() < layout.fewest_cells {
            return wrong(
                row.width(),
                layout.fewest_cells,
                "complete the row, or delete it",
            );
        }
        if row.extent() > layout.most_cells {
            let remedy = match self.separator {
                ' ' => "look for a missing name, as over row names, or a space within a cell",
                _ => "look for a missing name, a decimal comma, or text that needs quotes",
            };
            return wrong(row.extent(), layout.most_cells, remedy);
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
            let (column, text) = (self.layout.label(place), quoted(cell));
            let problem = match cell {
                "" => {
                    return Err(format!(
                        "column {column} is empty; fill it in, or delete the row"
                    ));
                }
                _ if numbers::is_missing(cell) => "; put a finite number there, or delete the row",
                _ if cell.contains('\u{fffd}') => {
                    ", which is not UTF-8; save the file in that encoding"
                }
                _ if cell.chars().all(|c| numbers::HEMISPHERES.contains(&c)) => {
                    ", a point of the compass; write it in degrees"
                }
                _ => {
                    ", which is not a number such as -12.5 or 12°30′S; correct it, or pick other columns with --columns"
                }
            };
            return Err(format!("column {column} holds {text}{problem}"));
        };
        // A file that has both `1.234` and `5,6` groups thousands with one of the marks.
        if let Some(mark) = cell.chars().find(|&c| c == '.' || c == ',') {
            self.mark_is_decimal = self.mark_is_decimal || !numbers::may_be_grouped(cell);
            let (first, line, other) = self
                .mark
                .get_or_insert_with(|| (mark, row.line, cell.into()));
            if *first != mark {
                return Err(format!(
                    "{} and {} on line {line} differ in their decimal mark; use one mark throughout, \
                     and none between thousands",
                    quoted(cell),
                    quoted(other)
                ));
            }
        }
        Ok(number)
    }

    /// Only a vector of free length can reach the thousands, where `12,345` has two readings.
    fn refuse_thousands(&self, normalize: bool) -> Result<(), String> {
        let is_free = normalize && self.angles.is_empty();
        let usual = if self.separator == ';' { ',' } else { '.' };
        match &self.mark {
            Some((mark, line, cell)) if is_free && !self.mark_is_decimal && *mark != usual => {
                Err(format!(
                    "line {line}: the `{mark}` in {} may be decimal or group thousands; write `{usual}` \
                 before decimals, and nothing between thousands",
                    quoted(cell)
                ))
            }
            _ => Ok(()),
        }
    }
}

fn summary_label(row: &Row) -> Option<String> {
    const WORDS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];
    let is_word = |cell: &&str| {
        WORDS
            .iter()
            .any(|word| word.eq_ignore_ascii_case(cell.trim_end_matches(':')))
    };
    row.cells().find(is_word).map(quoted)
}

/// A spreadsheet's last rows may be totals that happen to be valid points. A label that recurs, as
/// in a table of total eclipses, is data.
fn refuse_summary(labelled: &[(usize, String)], last: usize) -> Result<(), String> {
    let mut near_the_end = labelled.iter().filter(|(line, _)| line + 5 > last);
    let is_alone = |(_, label): &&(usize, String)| {
        labelled.iter().filter(|other| other.1 == *label).count() == 1
    };
    near_the_end.find(is_alone).map_or(Ok(()), |(line, label)| {
        Err(format!("line {line}: {label} marks a summary, not a point; delete the row, or label it otherwise"))
    })
}

fn title_note(layout: &Layout) -> Option<String> {
    let mut titles = layout.preamble.iter().filter(|row| !row.is_comment());
    let first = titles.next()?;
    let (line, text) = (first.line, quoted(first.text()));
    let more = match titles.count() {
        0 => "was".into(),
        count => format!("and {count} more were"),
    };
    Some(format!(
        "line {line}, {text}, {more} passed over as text above the data"
    ))
}

/// After blank rows and comments among the points, results no longer line up with the file.
fn gap_note(gaps: &[(usize, bool)]) -> Option<String> {
    let (line, _) = gaps.first()?;
    Some(match gaps.len() {
        1 => format!("line {line} is blank or a comment, and gave no point"),
        count => format!(
            "{count} lines among the points, from line {line} on, are blank or comments, and gave no point"
        ),
    })
}
