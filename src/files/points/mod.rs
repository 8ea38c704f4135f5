//! Point files: one point a row, read as people save them.
//!
//! Whatever a file says about a coordinate is either understood or a reason to stop. A table goes
//! through these steps:
//!
//! 1. [`rows`] cuts the text into cells, and [`numbers`] reads one cell.
//! 2. [`header`] tells titles and the header from the data, which gives the table's [`layout`].
//! 3. [`picks`] and [`columns`] decide which columns hold coordinates or counts, with the help of
//!    their [`names`].
//! 4. [`units`] and [`hemispheres`] find what else bears on each [`angle`].
//! 5. [`reader`] turns every row into numbers, an error or a note.
//! 6. [`values`] settles the unit, and makes the numbers into points.
//!
//! An [`array`](mod@array) and [`geojson`] give numbers directly, and share only the last step. Other
//! [`formats`] are refused by name.

mod angle;
mod array;
mod columns;
mod coordinates;
mod formats;
mod geojson;
mod header;
mod hemispheres;
mod layout;
mod names;
mod numbers;
mod options;
mod picks;
mod reader;
mod rows;
mod units;
mod values;

use std::io::{self, BufReader, Read, Write};
use std::path::Path;

pub use coordinates::{AngleUnit, Coordinates};
pub(crate) use coordinates::{MAX_DIMENSION, degrees, unit_vector};
pub(super) use numbers::may_be_grouped;
pub use options::PointOptions;
pub use values::PointFile;

use super::{FileError, Result, text::decode, write_atomically};
use crate::compute::Matrix;
use crate::sec3_setting::Points;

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
pub fn read_points(path: impl AsRef<Path>, options: &PointOptions) -> Result<PointFile> {
    let path = path.as_ref();
    let file = std::fs::File::open(path).map_err(|cause| FileError::read(path, cause))?;
    read_points_from(file, path, options)
}

/// [`read_points`] from any source, which messages call `name`.
pub(crate) fn read_points_from(
    mut source: impl Read,
    name: &Path,
    options: &PointOptions,
) -> Result<PointFile> {
    let unreadable = |cause| FileError::read(name, cause);
    let invalid = |problem| FileError::invalid(name, problem);
    let mut bytes = Vec::new();
    let mut top = source.by_ref().take(4096);
    top.read_to_end(&mut bytes).map_err(unreadable)?;
    let values = if bytes.starts_with(b"\x93NUMPY") {
        array::read(BufReader::new(bytes.chain(source)), options)
    } else {
        let is_json = formats::is_json(&bytes).map_err(invalid)?;
        source.read_to_end(&mut bytes).map_err(unreadable)?;
        let read = if is_json { geojson::read } else { reader::read };
        read(&decode(&bytes), options)
    };
    let file = values.and_then(|values| values.into_file(options));
    file.map_err(invalid)
}

/// Writes points as CSV, under a header from which [`read_points`] knows their coordinates and unit.
pub fn write_points(path: impl AsRef<Path>, points: &Points, coordinates: Coordinates) -> Result {
    let path = path.as_ref();
    let rows = coordinates.of(points);
    let rows = rows.map_err(|error| FileError::invalid(path, error))?;
    let mut bytes = Vec::new();
    let written = write_rows(&mut bytes, Some(coordinates.header(&rows)), &rows);
    written.map_err(|error| FileError::write(path, error))?;
    write_atomically(path, &bytes)
}

/// Writes numbers as CSV, under any `header`, with the fewest digits that give each back exactly.
pub(crate) fn write_rows(
    mut sink: impl Write,
    header: Option<String>,
    rows: &Matrix,
) -> io::Result<()> {
    header.map_or(Ok(()), |header| writeln!(sink, "{header}"))?;
    for (value, column) in rows.values().iter().zip((1..=rows.width()).cycle()) {
        let end = if column < rows.width() { ',' } else { '\n' };
        write!(sink, "{value}{end}")?;
    }
    Ok(())
}
