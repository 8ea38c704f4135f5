//! Turns each row of data into a point, or into a message that says how to mend it.

use std::f64::consts::TAU;

use super::columns::{self, Columns};
use super::layout::Layout;
use super::numbers::{self, Number};
use super::rows::{self, Row, Rows};
use super::{Coordinates, PointFile, PointOptions, quoted};
use crate::compute::{Matrix, norm};

/// Rounding to two decimals moves the length of a unit vector by 0.003 (one standard deviation, in
/// any dimension). This is five of those.
const ROUNDING: f64 = 0.015;

pub(super) fn is_unit(length: f64) -> bool {
    (length - 1.0).abs() <= ROUNDING
}

pub(super) fn read(text: &str, options: &PointOptions) -> Result<PointFile, String> {
    let separator = rows::find_separator(text);
    let layout = Layout::of(Rows::new(text, separator).head(), &options.columns)?;
    let columns = columns::choose(&layout, options)?;
    let first_line = layout.data[0].line;
    let top_line = layout.header.as_ref().map_or(first_line, |row| row.line);
    let mut reader = Reader {
        layout: &layout,
        columns: &columns,
        normalize: options.normalize,
        values: Vec::new(),
        mark: None,
        mark_is_decimal: false,
    };

    let (mut rows, mut row, mut last) =
        (Rows::new(text, separator), Row::default(), Row::default());
    let mut gaps = Gaps::default();
    while rows.advance(&mut row) {
        // In a table of one column, this is all that tells an empty cell from a blank line.
        let is_empty_cell = row.text == r#""""# && layout.most_cells == 1;
        if row.extent() == 0 && !is_empty_cell {
            if row.line > top_line {
                gaps.open(row.line);
            }
            continue;
        }
        if row.line < first_line && !is_empty_cell {
            continue;
        }
        gaps.close();
        reader.push(&row).map_err(|problem| {
            let is_word = !row.cell(0).is_empty() && !numbers::is_data(row.cell(0));
            let doubtful = row.line == first_line && (is_word || row.numbers() == 0);
            let or_title = if doubtful && layout.header.is_none() {
                " (if the line is a title, start it with #)"
            } else {
                ""
            };
            format!("line {}: {problem}{or_title}", row.line)
        })?;
        std::mem::swap(&mut row, &mut last);
    }
    refuse_summary(&last)?;
    reader.refuse_thousands(separator)?;

    let mut notes = Vec::from_iter(title_note(&layout.titles));
    notes.extend(gaps.note());
    notes.extend(reader.unit_note());
    let values = Matrix::new(columns.places.len(), reader.values);
    let points = columns.coordinates.to_points(values);
    Ok(PointFile {
        points: points.map_err(|error| error.to_string())?,
        coordinates: columns.coordinates,
        columns: columns.places.iter().map(|&c| layout.label(c)).collect(),
        notes,
        first_line,
    })
}

struct Reader<'a> {
    layout: &'a Layout<'a>,
    columns: &'a Columns,
    normalize: bool,
    values: Vec<f64>,
    /// The first decimal mark, with its line and its cell.
    mark: Option<(char, usize, &'a str)>,
    /// Whether some number has shown that the mark does not group thousands.
    mark_is_decimal: bool,
}

impl<'a> Reader<'a> {
    fn push(&mut self, row: &Row<'a>) -> Result<(), String> {
        self.check_shape(row)?;
        let start = self.values.len();
        for (axis, &place) in self.columns.places.iter().enumerate() {
            let cell = row.cell(place);
            let number = numbers::parse(cell).ok_or_else(|| self.not_a_number(cell, place))?;
            self.check_mark(number, cell, row.line)?;
            self.check_range(number, cell, axis)?;
            self.values.push(number.value);
        }
        match self.columns.coordinates {
            Coordinates::Cartesian => self.check_length(start),
            Coordinates::LatLon | Coordinates::Angle => Ok(()),
        }
    }

    /// A cell too many or too few would move the others into the wrong columns.
    fn check_shape(&self, row: &Row) -> Result<(), String> {
        let layout = self.layout;
        let wrong = |found: usize, expected: usize, remedy: &str| {
            let model = match &layout.header {
                Some(header) => format!("the header on line {} has", header.line),
                None => "the other rows have".into(),
            };
            let (text, s) = (quoted(row.text), if found == 1 { "" } else { "s" });
            Err(format!(
                "{text} has {found} cell{s}, but {model} {expected}; {remedy}"
            ))
        };
        if row.cells.len() < layout.fewest_cells {
            let remedy = "complete the row, or delete it";
            return wrong(row.cells.len(), layout.fewest_cells, remedy);
        }
        if row.extent() > layout.most_cells {
            let remedy = "look for a missing name, a decimal comma, or text that needs quotes";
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

    fn not_a_number(&self, cell: &str, place: usize) -> String {
        let (column, text) = (self.layout.label(place), quoted(cell));
        if cell.is_empty() {
            format!("column {column} is empty; fill it in, or delete the row")
        } else if numbers::is_missing(cell) {
            format!("column {column} holds {text}; put a finite number there, or delete the row")
        } else {
            format!(
                "column {column} holds {text}, which is not a decimal number such as -12.5; \
                 correct it, or pick other columns with --columns"
            )
        }
    }

    /// A file that has both `1.234` and `5,6` groups thousands with one of the marks.
    fn check_mark(&mut self, number: Number, cell: &'a str, line: usize) -> Result<(), String> {
        let Some(mark) = number.mark else {
            return Ok(());
        };
        self.mark_is_decimal = self.mark_is_decimal || !numbers::may_be_grouped(cell);
        match *self.mark.get_or_insert((mark, line, cell)) {
            (first, line, other) if first != mark => Err(format!(
                "{} and {} on line {line} differ in their decimal mark; use one mark throughout, \
                 and none between thousands",
                quoted(cell),
                quoted(other)
            )),
            _ => Ok(()),
        }
    }

    fn check_range(&self, number: Number, cell: &str, axis: usize) -> Result<(), String> {
        let (what, limit, letters) = match (self.columns.coordinates, axis) {
            (Coordinates::LatLon, 0) => ("latitude", 90.0, "NS"),
            (Coordinates::LatLon, _) => ("longitude", 360.0, "EW"),
            (Coordinates::Angle, _) => ("angle", f64::MAX, ""),
            (Coordinates::Cartesian, _) if number.degrees || number.hemisphere.is_some() => {
                return Err(format!(
                    "{} is in degrees; add --coordinates lat-lon",
                    quoted(cell)
                ));
            }
            (Coordinates::Cartesian, _) => return Ok(()),
        };
        let remedy = match (axis, &self.layout.header) {
            (0, None) if what == "latitude" => {
                "correct it, or, if the longitude comes first, give the order with --columns 2,1"
            }
            _ => "correct it, or pick other columns with --columns",
        };
        if number
            .hemisphere
            .is_some_and(|letter| !letters.contains(letter))
        {
            return Err(format!("{} is no {what}; {remedy}", quoted(cell)));
        }
        if number.value.abs() > limit {
            let cell = quoted(cell);
            return Err(format!(
                "{what} {cell} is outside -{limit} to {limit} degrees; {remedy}"
            ));
        }
        Ok(())
    }

    fn check_length(&mut self, start: usize) -> Result<(), String> {
        let point = &mut self.values[start..];
        let largest = point.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
        let or_degrees = "for latitude and longitude in degrees, add --coordinates lat-lon";
        if largest == 0.0 {
            let problem = "every coordinate is 0, which is no direction; delete the row";
            return Err(match point.len() {
                2 if start == 0 => format!("{problem}, or, {or_degrees}"),
                _ => problem.into(),
            });
        }
        // Squares of the numbers themselves could overflow or vanish.
        point.iter_mut().for_each(|x| *x /= largest);
        let length = largest * norm(point);
        if self.normalize || is_unit(length) {
            return Ok(());
        }
        let length = if (1e-3..1e6).contains(&length) {
            format!("{length:.3}")
        } else {
            format!("{length:.2e}")
        };
        let remedy = match point.len() {
            2 => format!("{or_degrees}; for directions in the plane, add --normalize"),
            _ => "add --normalize to keep only its direction, or pick the coordinates with \
                  --columns (and --coordinates, if they are degrees)"
                .into(),
        };
        Err(format!("the point has length {length}, not 1; {remedy}"))
    }

    /// Only a vector of free length can reach the thousands, where `12,345` has two readings.
    fn refuse_thousands(&self, separator: char) -> Result<(), String> {
        let free = self.normalize && self.columns.coordinates == Coordinates::Cartesian;
        let usual = if separator == ';' { ',' } else { '.' };
        match self.mark {
            Some((mark, line, cell)) if free && !self.mark_is_decimal && mark != usual => {
                Err(format!(
                    "line {line}: the `{mark}` in {} may be decimal or group thousands; write `{usual}` \
                 before decimals, and nothing between thousands",
                    quoted(cell)
                ))
            }
            _ => Ok(()),
        }
    }

    /// Degrees are taken at their word, but some look like radians or like codes for "unknown".
    fn unit_note(&self) -> Option<String> {
        const TELLING: usize = 20;
        let largest = self
            .values
            .iter()
            .fold(0.0, |most: f64, x| most.max(x.abs()));
        match self.columns.coordinates {
            Coordinates::Cartesian => None,
            _ if largest > 360.0 => Some(format!(
                "angles reach {largest} degrees in size, and were taken modulo 360"
            )),
            _ if largest <= TAU + ROUNDING && self.values.len() >= TELLING => Some(
                "no value exceeds 2π; they were read as degrees, so convert them if they are radians"
                    .into(),
            ),
            _ => None,
        }
    }
}

/// A spreadsheet's last row may be a total that happens to be a valid point.
fn refuse_summary(last: &Row) -> Result<(), String> {
    const WORDS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];
    let is_word =
        |cell: &&&str| WORDS.contains(&cell.trim_end_matches(':').to_lowercase().as_str());
    match last.cells.iter().find(is_word) {
        Some(cell) => Err(format!(
            "line {}: {} marks a summary, not a point; delete the row, or label it otherwise",
            last.line,
            quoted(cell)
        )),
        None => Ok(()),
    }
}

fn title_note(titles: &[Row]) -> Option<String> {
    let first = titles.first()?;
    let (line, text) = (first.line, quoted(first.text));
    Some(match titles.len() - 1 {
        0 => format!("line {line}, {text}, was passed over as text above the data"),
        more => {
            format!("line {line}, {text}, and {more} more were passed over as text above the data")
        }
    })
}

/// Blank rows and comments between points, after which results no longer line up with the file.
#[derive(Default)]
struct Gaps {
    first_line: Option<usize>,
    between: usize,
    since_last_point: usize,
}

impl Gaps {
    fn open(&mut self, line: usize) {
        self.first_line.get_or_insert(line);
        self.since_last_point += 1;
    }

    fn close(&mut self) {
        self.between += std::mem::take(&mut self.since_last_point);
    }

    fn note(&self) -> Option<String> {
        let line = self.first_line?;
        match self.between {
            0 => None,
            1 => Some(format!(
                "line {line} is blank or a comment, and gave no point"
            )),
            count => Some(format!(
                "{count} lines among the points, from line {line} on, are blank or comments, and gave no point"
            )),
        }
    }
}
