//! What the user says about a point file.

use super::Coordinates;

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
    /// Columns to hand back as text in `PointFile::kept`, each by its name or by its number from 1.
    pub keep: Vec<String>,
}
