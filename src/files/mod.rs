//! Reading and writing: model files, point files and tables. Every write is atomic.

mod atomic;
mod error;
mod guard;
mod model;
mod points;
mod table;
mod text;

pub(crate) use atomic::{
    lock_folder, prepare_folder, remove_abandoned, resolve, write_atomically, write_together,
};
pub use error::FileError;
pub(crate) use guard::{OutputKind, check_replaceable};
pub(crate) use model::ModelFile;
pub use model::{read_any_model, read_model, write_any_model, write_model};
pub use points::{AngleUnit, Coordinates, PointFile, PointOptions, read_points, write_points};
pub(crate) use points::{MAX_DIMENSION, degrees, read_points_from, unit_vector, write_rows};
pub(crate) use table::{TableRow, as_text_cell, read_table, table_bytes};
pub(crate) use text::{check_version, json_line, parse_versioned_json, read_text};
