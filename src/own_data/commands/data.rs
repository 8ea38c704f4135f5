//! Reading `DATA`, for every command that takes points.

use std::{io, path::Path};

use clap::{Args, ValueEnum, builder::PossibleValue};

use crate::files::{self, AngleUnit, Coordinates, PointFile, PointOptions};
use crate::sec3_setting::{Energy, Points};
use crate::terminal::{Failure, say};

/// For every command that reads points.
#[derive(Args)]
pub(crate) struct Reading {
    /// How the points are written [default: as the header says, or cartesian]
    #[arg(long, value_name = "KIND")]
    coordinates: Option<Coordinates>,
    /// The columns to read, by name or by number from 1, such as lat,lon or 3,2
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    columns: Vec<String>,
    /// Take the direction of vectors of any length
    #[arg(long)]
    normalize: bool,
    /// The unit of the angles; needed if they could be radians, and the file does not say
    #[arg(long, value_name = "UNIT")]
    unit: Option<AngleUnit>,
    /// A column that says how often each row was observed; at most 10000000 in all
    #[arg(long, value_name = "COLUMN")]
    counts: Option<String>,
}

impl Reading {
    pub fn options(&self) -> PointOptions {
        PointOptions {
            coordinates: self.coordinates,
            columns: self.columns.clone(),
            normalize: self.normalize,
            keep: Vec::new(),
            unit: self.unit,
            counts: self.counts.clone(),
        }
    }
}

impl ValueEnum for Coordinates {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Cartesian, Self::LatLon, Self::Angle]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

impl ValueEnum for AngleUnit {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Degrees, Self::Radians]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

/// The points of `DATA`, and what to call it.
pub(super) struct Data<'a> {
    pub name: &'a Path,
    file: PointFile,
}

impl<'a> Data<'a> {
    /// Reads the points, and says how they were understood.
    pub fn read(path: &'a Path, reading: &Reading) -> Result<Self, Failure> {
        Self::read_keeping(path, reading, &[])
    }

    /// The same, and also takes the text of the columns to `keep`.
    pub fn read_keeping(
        path: &'a Path,
        reading: &Reading,
        keep: &[String],
    ) -> Result<Self, Failure> {
        let options = PointOptions {
            keep: keep.into(),
            ..reading.options()
        };
        let (name, file) = if path == "-" {
            let name = Path::new("standard input");
            (name, files::read_points_from(io::stdin(), name, &options)?)
        } else {
            (path, files::read_points(path, &options)?)
        };
        let columns = match &file.columns[..] {
            [only] => format!("column {only}"),
            [first, second, _, _, _, .., last] => format!("columns {first}, {second}, …, {last}"),
            all => format!("columns {}", all.join(", ")),
        };
        let count = file.points.len();
        say(format!(
            "read {count} point{} of dimension {} from {} ({}: {columns})",
            if count == 1 { "" } else { "s" },
            file.points.dimension(),
            name.display(),
            file.coordinates
        ));
        for note in &file.notes {
            say(format!("note: {note}"));
        }
        Ok(Self { name, file })
    }

    pub fn points(&self) -> &Points {
        &self.file.points
    }

    /// Whether the points were written as places on the Earth.
    pub fn are_places(&self) -> bool {
        self.file.are_places()
    }

    pub fn kept(&self) -> &[(String, Vec<String>)] {
        &self.file.kept
    }

    pub fn blame(&self, problem: impl ToString) -> Failure {
        blame(self.name, problem)
    }

    pub fn require_dimension_of(&self, energy: &dyn Energy, model: &Path) -> Result<(), Failure> {
        let (found, needed) = (self.points().dimension(), energy.dimension());
        if found == needed {
            return Ok(());
        }
        let remedy = match self.points().len() == needed {
            true => "transpose the file if each column is a point",
            false => "check --coordinates and --columns",
        };
        Err(self.blame(format!(
            "line {}: the points have dimension {found}, but the model {} has dimension {needed}; \
             {remedy}, or use another model",
            self.file.first_line,
            model.display()
        )))
    }
}

pub(super) fn blame(file: &Path, problem: impl ToString) -> Failure {
    format!("{}: {}", file.display(), problem.to_string()).into()
}
