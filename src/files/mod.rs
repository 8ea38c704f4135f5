//! Reading and writing: model files, point files and tables. Every write is atomic.

mod atomic;
mod error;
mod model;
mod points;
mod table;

pub(crate) use atomic::{
    prepare_folder, read_text, read_versioned_json, write_atomically, write_json,
};
pub use error::FileError;
pub(crate) use model::ModelFile;
pub use model::{read_model, write_model};
pub use points::{Coordinates, PointFile, PointOptions, read_points, write_points};
pub(crate) use points::{read_points_from, write_numbers};
pub(crate) use table::{read_table, write_table};
