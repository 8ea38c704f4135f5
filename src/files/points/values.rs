//! From the numbers of a file, in any format, to its points.

use std::f64::consts::PI;
use std::iter::repeat_n;

use super::coordinates::AngleUnit::{self, Degrees, Radians};
use super::coordinates::{Coordinates, is_unit_length};
use super::{names, numbers::no_spin, options::PointOptions};
use crate::compute::{Matrix, norm};
use crate::files::text::quoted;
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
    /// How often each point was observed, under `--counts`, and otherwise empty.
    pub counts: Vec<f64>,
    /// Where each point stands in the file, from 1…
    pub places: Vec<usize>,
    /// …and what is counted there: lines, rows or features.
    pub place: &'static str,
    pub is_colatitude: bool,
    /// Where the file first states degrees, and where radians.
    pub stated: [Option<String>; 2],
    /// A remark in the file that speaks of radians.
    pub doubt: Option<String>,
    pub notes: Vec<String>,
    pub kept: Vec<(String, Vec<String>)>,
}

impl Values {
    /// No points yet, in these `columns`.
    pub fn new(coordinates: Coordinates, columns: &[impl ToString], place: &'static str) -> Self {
        Self {
            coordinates,
            columns: columns.iter().map(ToString::to_string).collect(),
            place,
            ..Self::default()
        }
    }

    /// Records that a `source` in the file states the unit.
    pub fn state(&mut self, unit: AngleUnit, source: impl Fn() -> String) {
        self.stated[unit as usize].get_or_insert_with(source);
    }

    /// Checks the numbers, and makes them into points.
    pub fn into_file(mut self, options: &PointOptions) -> Result<PointFile, String> {
        if options.counts.is_some() {
            self.repeat()?;
        }
        let first_line = *self.places.first().ok_or("it holds no points")?;
        let is_cartesian = self.coordinates.dimension().is_none();
        let is_free = options.normalize || self.coordinates == Coordinates::Spins;
        if self.coordinates == Coordinates::Spins {
            self.settle_spins()?;
        }
        let mut rows = Matrix::new(self.columns.len(), std::mem::take(&mut self.numbers));
        let is_unchecked = options.normalize && options.coordinates.is_none();
        if is_cartesian && is_unchecked && options.unit.is_some() {
            refuse!("--unit is for angles, and --normalize for vectors; leave one out");
        } else if is_cartesian && is_transposed(&rows) {
            refuse!("its columns are the unit vectors; transpose it, so that each row is a point");
        }
        let is_radians = !is_cartesian && self.unit(&rows, options.unit)? == Radians;
        if let Some((row, code)) = self.missing_value_code(&rows, is_radians) {
            let problem = "lies far from the other values, like a code for a missing one";
            let (at, code) = (self.at(row), quoted(&code.to_string()));
            refuse!("{at}: {code} {problem}; delete such rows");
        }
        for (row, point) in rows.rows_mut().enumerate() {
            let checked = match is_cartesian {
                _ if point.iter().any(|x| !x.is_finite()) => {
                    Err("a coordinate is NaN or infinite; delete the row".into())
                }
                true => check_length(point, is_free, self.places.len()),
                false => self.convert_to_degrees(point, is_radians),
            };
            checked.map_err(|problem| format!("{}: {problem}", self.at(row)))?;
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
            first_line,
        })
    }

    /// Where a point stands in the file.
    fn at(&self, row: usize) -> String {
        format!("{} {}", self.place, self.places[row])
    }

    /// Writes each row out as often as it was observed, once the total is known to be in bounds.
    fn repeat(&mut self) -> Result<(), String> {
        fn each<T: Clone>(items: &[T], width: usize, counts: &[f64]) -> Vec<T> {
            let copies = |(row, &count)| repeat_n(row, count as usize).flatten();
            let rows = items.chunks(width).zip(counts);
            rows.flat_map(copies).cloned().collect()
        }
        let (counts, width) = (&self.counts, self.columns.len());
        let most = MOST_COUNTED[0].min(MOST_COUNTED[1] / width);
        if let Some(row) = counts.iter().position(|&n| n < 0.0 || n.fract() != 0.0) {
            let (at, n) = (self.at(row), quoted(&counts[row].to_string()));
            refuse!("{at}: {n} is no count; --counts takes whole numbers from 0, and not weights");
        } else if counts.iter().sum::<f64>() > most as f64 {
            refuse!("the counts pass the limit of {most} points in all; keep fewer, at random");
        }
        self.numbers = each(&self.numbers, width, counts);
        self.places = each(&self.places, 1, counts);
        (self.kept.iter_mut()).for_each(|(_, cells)| *cells = each(cells, 1, counts));
        Ok(())
    }

    /// Makes each 0 into −1. A file that has both has three values, and 0 may then mean a missing one.
    fn settle_spins(&mut self) -> Result<(), String> {
        let (width, mut down) = (self.columns.len(), None);
        for (place, &x) in self.numbers.iter().enumerate().filter(|x| *x.1 != 1.0) {
            let (row, column) = (place / width, &self.columns[place % width]);
            let (first, first_row) = *down.get_or_insert((x, row));
            if x != 0.0 && x != -1.0 {
                refuse!("{}: {}", self.at(row), no_spin(column, &x.to_string()));
            } else if x != first {
                let [at, other] = [row, first_row].map(|row| self.at(row));
                let remedy = "write every down spin in one way";
                refuse!("{at}: column {column} holds {x}, but {other} has {first}; {remedy}");
            }
        }
        (self.numbers.iter_mut().filter(|x| **x == 0.0)).for_each(|x| *x = -1.0);
        Ok(())
    }

    /// The unit of the angles: as asked for, as stated, or degrees if they cannot be radians.
    fn unit(&self, rows: &Matrix, asked: Option<AngleUnit>) -> Result<AngleUnit, String> {
        let are_small = self.coordinates.could_be_radians(rows, self.is_colatitude);
        let question = "add --unit degrees or --unit radians";
        let stated = match &self.stated {
            [Some(a), Some(b)] => {
                refuse!("{a} says degrees, but {b} says radians; write all the angles in one unit")
            }
            [Some(source), _] => Some((Degrees, source)),
            [_, source] => source.as_ref().map(|source| (Radians, source)),
        };
        match (asked, stated, &self.doubt) {
            (Some(asked), Some((unit, source)), _) if asked != unit => {
                refuse!("{source} says that the angles are in {unit}; leave out --unit {asked}")
            }
            // The `rad` of a name may mean something else.
            (None, Some((Radians, source)), _) if !are_small => refuse!(
                "{source} says radians, but the angles are large for that; correct it, or add --unit radians"
            ),
            (Some(unit), ..) | (_, Some((unit @ Radians, _)), _) => Ok(unit),
            (.., Some(remark)) => refuse!("{remark} speaks of radians; {question}"),
            (_, None, _) if are_small => {
                refuse!("the angles could be degrees or radians; {question}")
            }
            _ => Ok(Degrees),
        }
    }

    /// The first row that seems to hold a code for a missing value, and that code. There are three
    /// signs of one:
    ///
    /// - 999, −9999 or the like, where the other values stay within ±360. Angles that truly wind on
    ///   past a turn would take many different values out there.
    /// - −1, −99 or the like, where the others run from 0 to 360.
    /// - 360, where the others run from −180 to 180.
    fn missing_value_code(&self, rows: &Matrix, is_radians: bool) -> Option<(usize, f64)> {
        let [half, far] = [[180.0, 360.0], [PI, 13.0]][usize::from(is_radians)];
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
        let ranges = [first, ("longitude", -360.0, 360.0)];
        for (x, (what, least, most)) in point.iter_mut().zip(ranges) {
            let degrees = if is_radians { x.to_degrees() } else { *x };
            let inside = degrees.clamp(least, most);
            // Rounding takes the pole to 1.5708, or to 1.6.
            let end = inside.to_radians();
            let is_rounded = || (*x - end).abs() < 1e-3 || *x == (10.0 * end).round() / 10.0;
            if inside != degrees && !(is_radians && is_rounded()) {
                let value = quoted(&x.to_string()) + if is_radians { " radians" } else { "" };
                let or = match what == "latitude" && self.columns[0] == "1" {
                    true => "or, if the longitude comes first, give the order with --columns 2,1",
                    false => "or pick other columns with --columns",
                };
                refuse!("{what} {value} is outside {least} to {most} degrees; correct it, {or}");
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
/// on how many `rows` there are.
fn check_length(point: &mut [f64], is_free: bool, rows: usize) -> Result<(), String> {
    let largest = point.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
    let angles = "for latitude and longitude, add --coordinates lat-lon";
    let zero = "every coordinate is 0, which is no direction; delete the row";
    // Squares of the numbers themselves could overflow or vanish.
    point.iter_mut().for_each(|x| *x /= largest);
    let problem = match largest * norm(point) {
        _ if largest == 0.0 && point.len() == 2 => refuse!("{zero}, or, {angles}"),
        _ if largest == 0.0 => refuse!("{zero}"),
        length if is_free || is_unit_length(length) => return Ok(()),
        length @ 1e-3..1e6 => format!("the point has length {length:.3}, not 1"),
        length => format!("the point has length {length:.2e}, not 1"),
    };
    let remedy =
        "add --normalize to keep only its direction, or pick the coordinates with --columns";
    let transpose = "if each column is a point, transpose the file; if each row is";
    match point.len() {
        2 => refuse!("{problem}; {angles}; for directions in the plane, add --normalize"),
        width if width > rows.max(4) => refuse!("{problem}; {transpose}, {remedy}"),
        _ => refuse!("{problem}; {remedy} (and --coordinates, if they are angles)"),
    }
}
