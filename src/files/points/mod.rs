//! Point files: one point a row, read as people save them.
//!
//! Reading has three steps. [`rows`] cuts the text into cells, [`layout`] tells titles and the
//! header from the data, and [`columns`] decides which cells are coordinates. After that every row
//! must give a point: a row that does not is an error, and a line that is passed over is noted.

mod columns;
mod coordinates;
mod layout;
mod names;
mod numbers;
mod reader;
mod rows;

use std::io::{self, Read, Write};
use std::path::Path;

pub use coordinates::Coordinates;

use super::{FileError, write_atomically};
use crate::compute::Matrix;
use crate::sec3_setting::Points;

/// What a point file cannot always say for itself. The default leaves everything to its header.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PointOptions {
    /// How the points are written. With neither this nor a header that tells, they are Cartesian.
    pub coordinates: Option<Coordinates>,
    /// The columns to read, each by its name or by its number from 1.
    pub columns: Vec<String>,
    /// Takes the direction of a Cartesian row of any length. Otherwise the length must be within
    /// 0.015 of 1, which admits unit vectors rounded to two decimals.
    pub normalize: bool,
}

/// The points of a file, and how it was understood.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointFile {
    /// One point for each row of data, in the file's order.
    pub points: Points,
    /// How they were written.
    pub coordinates: Coordinates,
    /// The columns that they came from: names if there is a header, and otherwise numbers from 1.
    pub columns: Vec<String>,
    /// What the file's owner should hear of: lines that were passed over, and doubtful units.
    pub notes: Vec<String>,
    /// The line of the first point, from 1.
    pub(crate) first_line: usize,
}

/// Reads a table of points, separated by commas, semicolons, tabs or spaces.
///
/// A header is optional. Names such as `lat` and `lon`, `x`, `y` and `z`, `x1` to `xD`, or `angle`
/// pick the columns among any others. A row that gives no point is an error that names its line.
///
/// ```
/// use shallow_ebm::files::{Coordinates, PointOptions, read_points};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("places.csv");
/// std::fs::write(&path, "Place;Longitude;Latitude\nQuito;-78,5;-0,2\nPole;0;90\n")?;
/// let file = read_points(&path, &PointOptions::default())?;
/// assert_eq!(file.coordinates, Coordinates::LatLon);
/// assert_eq!(file.points.row(1)[2], 1.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_points(path: impl AsRef<Path>, options: &PointOptions) -> Result<PointFile, FileError> {
    let path = path.as_ref();
    let file = std::fs::File::open(path).map_err(|cause| FileError::Read {
        path: path.into(),
        cause,
    })?;
    read_points_from(file, path, options)
}

/// [`read_points`] from any source, which messages call `name`.
pub(crate) fn read_points_from(
    mut source: impl Read,
    name: &Path,
    options: &PointOptions,
) -> Result<PointFile, FileError> {
    let mut bytes = Vec::new();
    source
        .read_to_end(&mut bytes)
        .map_err(|cause| FileError::Read {
            path: name.into(),
            cause,
        })?;
    // Lossy, because the encoding of a place name has no bearing on the numbers beside it.
    let text = String::from_utf8_lossy(&bytes);
    reader::read(text.trim_start_matches('\u{feff}'), options)
        .map_err(|problem| FileError::invalid(name, problem))
}

/// Writes points as CSV, under a header from which [`read_points`] knows their coordinates.
pub fn write_points(
    path: impl AsRef<Path>,
    points: &Points,
    coordinates: Coordinates,
) -> Result<(), FileError> {
    let path = path.as_ref();
    let invalid = |problem: &dyn ToString| FileError::invalid(path, problem.to_string());
    let rows = coordinates.of(points).map_err(|error| invalid(&error))?;
    let mut bytes = Vec::new();
    write_numbers(&mut bytes, &coordinates.header(points.dimension()), &rows)
        .map_err(|error| invalid(&error))?;
    write_atomically(path, &bytes)
}

/// Writes CSV with the fewest digits that give each number back exactly.
pub(crate) fn write_numbers(
    mut sink: impl Write,
    header: &[impl AsRef<str>],
    rows: &Matrix,
) -> io::Result<()> {
    let names: Vec<&str> = header.iter().map(AsRef::as_ref).collect();
    writeln!(sink, "{}", names.join(","))?;
    for row in rows.rows() {
        for (index, value) in row.iter().enumerate() {
            let end = if index + 1 == row.len() { '\n' } else { ',' };
            write!(sink, "{value}{end}")?;
        }
    }
    sink.flush()
}

/// Words from the file or the user, as a message quotes them: short, and free of control codes.
fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    let visible = |c: char| if c.is_control() { '\u{fffd}' } else { c };
    let start: String = text.chars().take(LONGEST).map(visible).collect();
    let more = text.chars().nth(LONGEST).map_or("", |_| "…");
    format!("`{start}{more}`")
}
