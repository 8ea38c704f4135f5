//! What the user says about a point file.

use super::coordinates::{AngleUnit, Coordinates};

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
    /// The unit of the angles. It is needed if they could be radians, and the file does not say.
    pub unit: Option<AngleUnit>,
    /// A column of whole counts, by its name or by its number from 1. The file is read as if each
    /// row stood in it that often.
    pub counts: Option<String>,
}

impl PointOptions {
    /// The columns that the user has named as coordinates or as counts.
    pub(super) fn picks(&self) -> impl Iterator<Item = &String> {
        self.columns.iter().chain(&self.counts)
    }
}
