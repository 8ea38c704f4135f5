//! What the user says about a point file.

use super::coordinates::{AngleUnit, Coordinates};
use crate::sec3_setting::Base;

/// What a point file cannot always say for itself. The default leaves everything to its header.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[non_exhaustive]
pub struct PointOptions {
    /// How the points are written [default: as the header says, or cartesian]
    #[arg(long, value_name = "KIND")]
    pub coordinates: Option<Coordinates>,
    /// The columns to read, by name or by number from 1, such as lat,lon or 3,2
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// Take the direction of vectors of any length
    #[arg(long)]
    pub normalize: bool,
    /// Columns to hand back as text in `PointFile::kept`, by name or by number from 1
    #[arg(skip)]
    pub keep: Vec<String>,
    /// The unit of the angles; needed if they could be radians, and the file does not say
    #[arg(long, value_name = "UNIT")]
    pub unit: Option<AngleUnit>,
    /// A column that says how often each row was observed; at most 10000000 in all
    #[arg(long, value_name = "COLUMN")]
    pub counts: Option<String>,
}

impl PointOptions {
    /// The same for points on a `base`. The cube's are spins.
    pub(crate) fn on(mut self, base: Base) -> Result<Self, String> {
        let is_other = self.coordinates.unwrap_or_default() != Coordinates::Cartesian;
        let flag = match self.unit {
            _ if base.is_sphere() => return Ok(self),
            _ if is_other => "--coordinates",
            _ if self.normalize => "--normalize",
            Some(_) => "--unit",
            None => {
                self.coordinates = Some(Coordinates::Spins);
                return Ok(self);
            }
        };
        refuse!("{flag} is for the sphere, and the cube's rows are spins; leave it out")
    }

    /// The columns that the user has named as coordinates or as counts.
    pub(super) fn picks(&self) -> impl Iterator<Item = &String> {
        self.columns.iter().chain(&self.counts)
    }
}
