//! Reading and writing: model files, point files and tables. Every write is atomic.
//!
//! `docs/file-formats.md` introduces the formats. This page has the details of what [`read_points`] understands.
//!
//! # Columns
//!
//! - **Position decides only where there are no names.** Under a header such as `theta,phi` or `date,speed,wind`,
//!   `--coordinates` alone picks neither an order nor one column among several. Add `--columns`.
//! - **A column that numbers the rows is left out**, with a note: one named like `id` or `Unnamed: 0`, or one that goes up by one
//!   over five rows or more, if enough others remain. So are the unnamed row names of pandas and R. Where rows may either start
//!   with row names or end in a needless separator, the command stops.
//! - Under `--normalize` no length exposes a stray column, so one that is unlike the rest stops the command: whole numbers among
//!   fractions, or `score` beside `e0,e1,e2`.
//!
//! Each row is a point. A file whose columns are the unit vectors, such as a `.bvec`, is refused: transpose it.
//!
//! A column looks like counts if it holds whole numbers that are not all 1, or shares that add up to 1 or 100, under one of these names:
//!
//! - `count`, `n`, `freq`, `frequency`, `tally`, `occurrences` or `observations`;
//! - `bird_count`, `n_obs`, `number`, `total` or the like, if the table has no other measurement.
//!
//! # Degrees or radians
//!
//! Angles could be radians if none lies beyond ±4π and no latitude beyond ±π/2, give or take 0.05 for rounding.
//!
//! | The file | Result |
//! |---|---|
//! | says degrees: `lat_deg`, `Angle (°)`, a row or a column of units, `12.5°`, `12.5S`, or GeoJSON | degrees |
//! | says radians: `lat_rad`, `Angle (radians)`, a row or a column of units | radians; if the angles are too large for that, confirm with `--unit radians` |
//! | says neither, and the angles could not be radians | degrees |
//! | says neither, and they could be, or a title or a comment speaks of radians | the command stops: add `--unit degrees` or `--unit radians` |
//! | says both, or contradicts `--unit` | the command stops |
//!
//! # Angles
//!
//! | The file has | Result |
//! |---|---|
//! | `12.5°S`, `12°30′15″S`, `S 12°30.25'`, `-12:30:15`, `-12 30 15` | read; the last two not on the circle, where they may be times |
//! | Minutes and seconds in their own columns: `lat_deg,lat_min,lat_sec`, `LatD,LatM,LatS` | applied |
//! | N and S, or E and W, in a column beside each coordinate, or in one named like `N/S` or `hemisphere`; a catalogue's signs, under `DE-` | applied; on the circle, as in the bearing `S,45,W`, refused |
//! | A colatitude | applied |
//! | A right ascension as `5h14m32s` or `05:14:32`, or under a name or unit that says hours | read as hours |
//! | Nothing above 24 in a decimal right ascension with no unit, or in `05:14:32` under no known name | refused: name it `ra_hours`, `ra_deg`, `ra_rad` or `lon` |
//! | Milliradians, gons, tens or tenths of degrees, or `dd.mm`; a count southward or westward; `lat_error` or `sin_lat`; compass points | refused by name |
//! | A word in a row of units that is not known, or a column of hemispheres that matches no coordinate | refused by name |
//! | A code for a missing value: 999 or −9999 among values within ±360, −99 among angles from 0 to 360, or 360 among angles from −180 to 180 | refused |
//! | Angles that wind on past 360 | taken modulo 360, with a note |
//!
//! Titles and comments are never applied, but one that speaks of south or west as positive stops the command. So does one that
//! names the longitude first, above a table with no header.
//!
//! # Tables
//!
//! Cells may be separated by commas, semicolons, bars, tabs or spaces, and may be quoted. These are all understood:
//!
//! - UTF-8, or UTF-16 with its byte-order mark. Another encoding matters only within a coordinate, where it stops the command;
//! - decimal commas, and any line ends;
//! - titles, `#` comments, blank rows, and rules such as `-----`;
//! - a header behind `#`, and a row of units under the header;
//! - the default output of pandas' `to_csv`, R's `write.csv` and `write.table`, and NumPy's `savetxt`.
//!
//! The first 200 rows decide the separator, the header and the columns. After the header, every line gives a point, a note or an
//! error. These stop the command:
//!
//! - an empty cell, `NaN`, latitude 120, a cell too many or too few, or a lone `Total` or `Mean` among the last rows;
//! - a quoted cell that spans lines which look like rows;
//! - a row such as `#10 well,30.4,-2.4`, which may be a comment or a point. Put a space after the `#` of a comment, and quotes
//!   around a label.
//!
//! # Arrays and GeoJSON
//!
//! A `float32` is read as its shortest decimal, so 0.1 stays 0.1. A file of several arrays is refused.
//!
//! GeoJSON's points may stand alone, in features, in collections or in a sequence. Any other geometry, or a feature without one, stops the
//! command. So does a `crs` on any object, unless it is WGS 84 or a common datum within metres of it, such as NAD83 or ETRS89.

#[macro_use]
mod error;
mod atomic;
mod guard;
mod model;
mod points;
mod table;
mod text;

pub(crate) use atomic::{
    lock_folder, prepare_folder, remove_abandoned, resolve, write_atomically, write_together,
};
pub use error::FileError;
pub(crate) use error::Result;
pub(crate) use guard::{OutputKind, check_replaceable};
pub(crate) use model::ModelFile;
pub use model::{read_any_model, read_model, write_any_model, write_model};
pub use points::{AngleUnit, Coordinates, PointFile, PointOptions, read_points, write_points};
pub(crate) use points::{MAX_DIMENSION, degrees, read_points_from, unit_vector, write_rows};
pub(crate) use table::{TableRow, as_text_cell, read_table, table_bytes};
pub(crate) use text::{check_version, json_line, parse_versioned_json, read_text};
