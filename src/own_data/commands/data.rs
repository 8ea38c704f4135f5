//! Reading `DATA`, for every command that takes points.

use std::{io, path::Path};

use crate::files::{self, PointFile, PointOptions};
use crate::own_data::testing::independence::serial_correlation;
use crate::terminal::{Failure, say};

/// The points of `DATA`, and what to call it.
pub(super) struct Data<'a> {
    pub name: &'a Path,
    pub file: PointFile,
}

impl<'a> Data<'a> {
    /// Reads the points, and says how they were understood.
    pub fn read(path: &'a Path, options: &PointOptions) -> Result<Self, Failure> {
        let (name, file) = if path == "-" {
            let name = Path::new("standard input");
            (name, files::read_points_from(io::stdin(), name, options)?)
        } else {
            (path, files::read_points(path, options)?)
        };
        let columns = file.listed_columns();
        let (points, dimension) = (counted(file.points.len(), "point"), file.points.dimension());
        let (source, kind) = (name.display(), file.coordinates);
        say!("read {points} of dimension {dimension} from {source} ({kind}: {columns})");
        (file.notes.iter()).for_each(|note| say!("note: {note}"));
        Ok(Self { name, file })
    }

    pub fn blame(&self, problem: impl ToString) -> Failure {
        blame(self.name, problem)
    }

    /// Warns that rows along a track make some `figure` too small. Independent rows that were grouped
    /// afterwards look the same and do no harm, so only the user can tell.
    pub fn warn_if_serial(&self, figure: &str) {
        if let Some(correlation) = serial_correlation(&self.file.points) {
            say!(
                "warning: successive rows are too close to be independent: each lies next to the last, \
                 with a correlation of {correlation:.2}. Unless the file was sorted or grouped, {figure} \
                 is too small; keep rows that are far apart in time"
            );
        }
    }
}

/// A failure that names the file at fault.
pub(super) fn blame(file: &Path, problem: impl ToString) -> Failure {
    format!("{}: {}", file.display(), problem.to_string()).into()
}

/// "1 point", or "2 points".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
