//! From the numbers of a file, in any format, to its points.

use std::f64::consts::PI;
use std::iter::repeat_n;

use super::coordinates::{AngleUnit, Coordinates, is_unit_length};
use super::names;
use super::options::PointOptions;
use super::rows::quoted;
use crate::compute::{Matrix, norm};
use crate::sec3_setting::Points;

/// The most points that counts may stand for, and the most coordinates that those may have in all.
const MOST_COUNTED: [usize; 2] = [10_000_000, 100_000_000];

/// The points of a file, and how it was understood.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointFile {
    /// One point for each row of data, in the file's order, or as many as the row's count.
    pub points: Points,
    /// How they were written.
    pub coordinates: Coordinates,
    /// The columns that they came from: names if there is a header, and otherwise numbers from 1.
    pub columns: Vec<String>,
    /// What the file's owner should hear of: lines that were passed over, and angles past a turn.
    pub notes: Vec<String>,
    /// The heading of each column of [`PointOptions::keep`], and its cell for each point.
    pub kept: Vec<(String, Vec<String>)>,
    /// The line of the first point, from 1.
    pub(crate) first_line: usize,
}

impl PointFile {
    /// Its columns, for a message.
    pub(crate) fn listed_columns(&self) -> String {
        match &self.columns[..] {
            [only] => format!("column {only}"),
            [first, second, _, _, _, .., last] => format!("columns {first}, {second}, …, {last}"),
            all => format!("columns {}", all.join(", ")),
        }
    }

    /// Whether the points are latitudes and longitudes on the Earth, and not in the sky.
    pub(crate) fn are_places(&self) -> bool {
        let celestial = |name: &String| names::mentions(name, "ra ascension glon");
        self.coordinates == Coordinates::LatLon && !self.columns.iter().any(celestial)
    }
}

/// The coordinates as they were read, in the file's own unit.
#[derive(Default)]
pub(super) struct Values {
    pub coordinates: Coordinates,
    pub columns: Vec<String>,
    /// Point after point, one for each column.
    pub numbers: Vec<f64>,
    /// How often each point was observed, under `--counts`.
    pub counts: Option<Vec<f64>>,
    /// Where each point stands in the file, from 1…
    pub places: Vec<usize>,
    /// …and what is counted there: lines, rows or features.
    pub place: &'static str,
    /// Whether only their position gave the order of the columns.
    pub is_positional: bool,
    pub is_colatitude: bool,
    /// The unit that the file states, and where it does.
    pub unit: Option<(AngleUnit, String)>,
    /// A remark in the file that speaks of radians.
    pub doubt: Option<String>,
    pub notes: Vec<String>,
    pub kept: Vec<(String, Vec<String>)>,
}

impl Values {
    /// Records that a `source` in the file states the unit. A file has only one.
    pub fn state(&mut self, unit: AngleUnit, source: impl Fn() -> String) -> Result<(), String> {
        match self.unit.get_or_insert_with(|| (unit, source())) {
            (other, first) if *other != unit => Err(format!(
                "{} says {unit}, but {first} says {other}; write all the angles in one unit",
                source()
            )),
            _ => Ok(()),
        }
    }

    /// Checks the numbers, and makes them into points.
    pub fn into_file(mut self, options: &PointOptions) -> Result<PointFile, String> {
        if let Some(counts) = self.counts.take() {
            self.repeat(&counts)?;
        }
        if self.places.is_empty() {
            return Err("it holds no points".into());
        }
        let mut rows = Matrix::new(self.columns.len(), std::mem::take(&mut self.numbers));
        let (is_cartesian, are_spins) = (
            self.coordinates.dimension().is_none(),
            self.coordinates == Coordinates::Spins,
        );
        if are_spins {
            self.settle_spins(&mut rows)?;
        }
        let is_unchecked = options.normalize && options.coordinates.is_none();
        if is_cartesian && is_unchecked && options.unit.is_some() {
            return Err("--unit is for angles, and --normalize for vectors; leave one out".into());
        }
        if is_cartesian && is_transposed(&rows) {
            let remedy = "transpose it, so that each row is a point";
            return Err(format!("its columns are the unit vectors; {remedy}"));
        }
        let is_radians = !is_cartesian && self.unit(&rows, options.unit)? == AngleUnit::Radians;
        if let Some((row, code)) = self.missing_value_code(&rows, is_radians) {
            let problem = "lies far from the other values, like a code for a missing one";
            let code = quoted(&code.to_string());
            return Err(self.at(row, format!("{code} {problem}; delete such rows")));
        }
        let count = rows.len();
        for (row, point) in rows.rows_mut().enumerate() {
            let checked = match is_cartesian {
                _ if point.iter().any(|x| !x.is_finite()) => {
                    Err("a coordinate is NaN or infinite; delete the row".into())
                }
                true => check_length(point, options.normalize || are_spins, row == 0, count),
                false => self.convert_to_degrees(point, is_radians),
            };
            checked.map_err(|problem| self.at(row, problem))?;
        }
        let largest = rows.values().iter().fold(0.0, |most, x| x.abs().max(most));
        if largest > 360.0 && !is_radians {
            let note = format!("angles reach {largest} degrees in size, and were taken modulo 360");
            self.notes.push(note);
        }
        Ok(PointFile {
            points: (self.coordinates.to_points(rows)).map_err(|error| error.to_string())?,
            coordinates: self.coordinates,
            columns: self.columns,
            notes: self.notes,
            kept: self.kept,
            first_line: self.places[0],
        })
    }

    pub fn at(&self, row: usize, problem: String) -> String {
        format!("{} {}: {problem}", self.place, self.places[row])
    }

    /// Writes each row out as often as it was observed, once the total is known to be in bounds.
    fn repeat(&mut self, counts: &[f64]) -> Result<(), String> {
        fn each<T: Clone>(items: &[T], width: usize, counts: &[f64]) -> Vec<T> {
            let copies = |(row, &count)| repeat_n(row, count as usize).flatten();
            let rows = items.chunks(width).zip(counts);
            rows.flat_map(copies).cloned().collect()
        }
        if let Some(row) = counts.iter().position(|&n| n < 0.0 || n.fract() != 0.0) {
            let problem = "is no count; --counts takes whole numbers from 0, and not weights";
            let count = quoted(&counts[row].to_string());
            return Err(self.at(row, format!("{count} {problem}")));
        }
        let (total, width) = (counts.iter().sum::<f64>(), self.columns.len());
        let most = MOST_COUNTED[0].min(MOST_COUNTED[1] / width);
        if total > most as f64 {
            return Err(format!(
                "the counts add up to more than the limit of {most} points; keep fewer, at random"
            ));
        }
        self.numbers = each(&self.numbers, width, counts);
        self.places = each(&self.places, 1, counts);
        (self.kept.iter_mut()).for_each(|(_, cells)| *cells = each(cells, 1, counts));
        Ok(())
    }

    /// The unit of the angles: as asked for, as stated, or degrees if they cannot be radians.
    fn unit(&self, rows: &Matrix, asked: Option<AngleUnit>) -> Result<AngleUnit, String> {
        let are_small = self.coordinates.could_be_radians(rows, self.is_colatitude);
        let question = "add --unit degrees or --unit radians";
        Err(match (asked, &self.unit, &self.doubt) {
            (Some(asked), Some((unit, source)), _) if asked != *unit => {
                format!("{source} says that the angles are in {unit}; leave out --unit {asked}")
            }
            // The `rad` of a name may mean something else.
            (None, Some((AngleUnit::Radians, source)), _) if !are_small => format!(
                "{source} says radians, but the angles are large for that; correct it, or add --unit radians"
            ),
            (Some(unit), ..) | (_, &Some((unit @ AngleUnit::Radians, _)), _) => return Ok(unit),
            (.., Some(remark)) => format!("{remark} speaks of radians; {question}"),
            (_, None, _) if are_small => {
                format!("the angles could be degrees or radians; {question}")
            }
            _ => return Ok(AngleUnit::Degrees),
        })
    }

    /// The first row that seems to hold a code for a missing value, and that code. There are three
    /// signs of one:
    ///
    /// - 999, −9999 or the like, where the other values stay within ±360. Angles that truly wind on
    ///   past a turn would take many different values out there.
    /// - −1, −99 or the like, where the others run from 0 to 360.
    /// - 360, where the others run from −180 to 180.
    fn missing_value_code(&self, rows: &Matrix, is_radians: bool) -> Option<(usize, f64)> {
        let (half, far) = match is_radians {
            true => (PI, 13.0),
            false => (180.0, 360.0),
        };
        let is_angle = self.coordinates == Coordinates::Angle;
        let values = || rows.values().iter().copied();
        let beyond: Vec<f64> = values().filter(|x| x.abs() > far).collect();
        let mut distinct = beyond.clone();
        distinct.sort_by(f64::total_cmp);
        distinct.dedup();
        let is_code = |x: &f64| {
            let digits = x.abs().trunc().to_string();
            let repeats = distinct.len() == 1 && beyond.len() > 1 && x % 360.0 != 0.0;
            let is_marked = digits.starts_with("99")
                || (is_radians && *x == 360.0)
                || x.abs() > 8000.0
                || digits.bytes().all(|b| b == digits.as_bytes()[0]);
            digits.bytes().all(|b| b == b'9') || (is_angle && (repeats || is_marked))
        };
        let are_few = distinct.len() <= 3 || distinct.iter().all(is_code);
        let code = distinct.iter().copied().filter(|_| are_few).find(is_code);

        let negatives = || values().filter(|&x| is_angle && x < -0.5);
        let is_usual = |x: f64| [-1.0, -9.0, -9.9, -99.0, -99.9, -99.99].contains(&x);
        // Among many angles up to 180, a −99 with nothing near it is no tail either.
        let is_apart = |&x: &f64| values().any(|y| y > half) || (x <= -99.0 && rows.len() >= 20);
        let negative = negatives().next().filter(|_| negatives().all(is_usual));
        let is_signed = negatives().any(|x| x >= -180.0 && !is_usual(x))
            && values().all(|x| x.abs() <= 180.0 || x.abs() == 360.0);
        let turn = values().find(|x| is_signed && x.abs() == 360.0);
        let code = code.or(negative.filter(is_apart)).or(turn)?;
        Some((values().position(|x| x == code)? / rows.width(), code))
    }

    /// Makes a point's angles into degrees within their ranges, and a colatitude into a latitude.
    fn convert_to_degrees(&self, point: &mut [f64], is_radians: bool) -> Result<(), String> {
        let first = match point.len() {
            1 => ("angle", f64::MIN, f64::MAX),
            _ if self.is_colatitude => ("colatitude", 0.0, 180.0),
            _ => ("latitude", -90.0, 90.0),
        };
        for (x, (what, least, most)) in point.iter_mut().zip([first, ("longitude", -360.0, 360.0)])
        {
            let degrees = if is_radians { x.to_degrees() } else { *x };
            let inside = degrees.clamp(least, most);
            // Rounding takes the pole to 1.5708, or to 1.6.
            let end = inside.to_radians();
            let is_rounded = || (*x - end).abs() < 1e-3 || *x == (10.0 * end).round() / 10.0;
            if inside != degrees && !(is_radians && is_rounded()) {
                let other = match self.is_positional && what == "latitude" {
                    true => ", if the longitude comes first, give the order with --columns 2,1",
                    false => " pick other columns with --columns",
                };
                let value = quoted(&x.to_string()) + if is_radians { " radians" } else { "" };
                return Err(format!(
                    "{what} {value} is outside {least} to {most} degrees; correct it, or{other}"
                ));
            }
            *x = inside;
        }
        if self.is_colatitude {
            point[0] = 90.0 - point[0];
        }
        Ok(())
    }
}

/// Whether the columns are unit vectors, and the rows are not. Columns of zeros may pad them, as in
/// a `.bvec` file. A tall table with unit columns is ordinary: eigenvectors make one.
fn is_transposed(rows: &Matrix) -> bool {
    let length = |c| norm(&Vec::from_iter(rows.rows().map(|row| row[c])));
    let lengths = || (0..rows.width()).map(length).filter(|&x| x != 0.0);
    (2..=rows.width()).contains(&rows.len())
        && lengths().all(is_unit_length)
        && lengths().count() >= rows.len()
        && !rows.rows().map(norm).all(is_unit_length)
}

/// Refuses a vector of length 0, or of a length other than 1 unless that `is_free`. The remedy depends
/// on whether it is the file's first point, and on how many `rows` there are.
fn check_length(
    point: &mut [f64],
    is_free: bool,
    is_first: bool,
    rows: usize,
) -> Result<(), String> {
    let largest = point.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
    let or_angles = "for latitude and longitude, add --coordinates lat-lon";
    if largest == 0.0 {
        let problem = "every coordinate is 0, which is no direction; delete the row";
        return Err(match point.len() {
            2 if is_first => format!("{problem}, or, {or_angles}"),
            _ => problem.into(),
        });
    }
    // Squares of the numbers themselves could overflow or vanish.
    point.iter_mut().for_each(|x| *x /= largest);
    let length = match largest * norm(point) {
        length if is_free || is_unit_length(length) => return Ok(()),
        length @ 1e-3..1e6 => format!("{length:.3}"),
        length => format!("{length:.2e}"),
    };
    let remedy = match point.len() {
        2 => &format!("{or_angles}; for directions in the plane, add --normalize"),
        width if width > rows.max(4) => {
            "if each column is a point, transpose the file; if each row is, add --normalize to \
             keep only its direction, or pick its coordinates with --columns"
        }
        _ => {
            "add --normalize to keep only its direction, or pick the coordinates with --columns \
             (and --coordinates, if they are angles)"
        }
    };
    Err(format!("the point has length {length}, not 1; {remedy}"))
}
