//! Point files: one point a row, read as people save them.
//!
//! Everything that a file says about a coordinate is either understood or a reason to stop.
//! [`formats`] tells a table from an [`array`](mod@array) and from [`geojson`]. In a table,
//! [`layout`] tells titles and the header from the data, [`picks`] and [`columns`] decide which
//! cells are coordinates or [`counts`], and [`units`] and [`hemispheres`] what else bears on an
//! [`angle`]. In [`reader`] every row then gives numbers, an error or a note. For all formats,
//! [`values`] settles the unit and makes the numbers into points.

mod angle;
mod array;
mod columns;
mod coordinates;
mod counts;
mod formats;
mod geojson;
mod hemispheres;
mod layout;
mod names;
mod options;
mod picks;
mod reader;
mod units;
mod values;

use std::io::{self, BufReader, Read, Write};
use std::path::Path;

pub(crate) use coordinates::MAX_DIMENSION;
pub use coordinates::{AngleUnit, Coordinates};
pub use options::PointOptions;

use self::formats::Format;
use super::{FileError, text::decode, write_atomically};
use crate::compute::Matrix;
use crate::sec3_setting::Points;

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
    /// Whether the points are latitudes and longitudes on the Earth, and not in the sky.
    pub(crate) fn are_places(&self) -> bool {
        let celestial = |name: &String| names::mentions(name, "ra ascension glon");
        self.coordinates == Coordinates::LatLon && !self.columns.iter().any(celestial)
    }
}

/// Reads points from a table, a NumPy `.npy` array or GeoJSON. A table's cells are separated by
/// commas, semicolons, bars, tabs or spaces.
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
    let file = std::fs::File::open(path).map_err(|cause| FileError::read(path, cause))?;
    read_points_from(file, path, options)
}

/// [`read_points`] from any source, which messages call `name`.
pub(crate) fn read_points_from(
    mut source: impl Read,
    name: &Path,
    options: &PointOptions,
) -> Result<PointFile, FileError> {
    let unreadable = |cause| FileError::read(name, cause);
    let invalid = |problem| FileError::invalid(name, problem);
    let mut bytes = Vec::new();
    let mut top = source.by_ref().take(4096);
    top.read_to_end(&mut bytes).map_err(unreadable)?;
    let format = formats::of(&bytes).map_err(invalid)?;
    if !matches!(format, Format::Array) {
        source.read_to_end(&mut bytes).map_err(unreadable)?;
    }
    let values = match format {
        Format::Array => array::read(BufReader::new(bytes.chain(source)), options),
        Format::GeoJson => geojson::read(&decode(&bytes), options),
        Format::Table => reader::read(&decode(&bytes), options),
    };
    let mut values = values.map_err(invalid)?;
    Ok(PointFile {
        points: values.take_points(options).map_err(invalid)?,
        coordinates: values.coordinates,
        columns: values.columns,
        notes: values.notes,
        kept: values.kept,
        first_line: values.places[0],
    })
}

/// Writes points as CSV, under a header from which [`read_points`] knows their coordinates and unit.
pub fn write_points(
    path: impl AsRef<Path>,
    points: &Points,
    coordinates: Coordinates,
) -> Result<(), FileError> {
    let path = path.as_ref();
    let rows = coordinates.of(points);
    let rows = rows.map_err(|error| FileError::invalid(path, error))?;
    let mut bytes = Vec::new();
    write_numbers(&mut bytes, &coordinates.header(&rows), &rows)
        .map_err(|error| FileError::write(path, error))?;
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
    write_rows(&mut sink, rows)?;
    sink.flush()
}

/// The same, without a header.
pub(crate) fn write_rows(mut sink: impl Write, rows: &Matrix) -> io::Result<()> {
    for row in rows.rows() {
        for (index, value) in row.iter().enumerate() {
            let end = if index + 1 == row.len() { '\n' } else { ',' };
            write!(sink, "{value}{end}")?;
        }
    }
    Ok(())
}
