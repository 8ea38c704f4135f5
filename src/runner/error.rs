//! What can go wrong in making a figure or the report.

use std::path::PathBuf;

use crate::files::FileError;
use crate::sec3_setting::SettingError;

/// A result whose error, unless another is named, is that of making a figure.
pub(crate) type Result<T = (), E = FigureError> = std::result::Result<T, E>;

/// Why a figure or the report could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FigureError {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// An experiment was refused, or could not be run.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// Results that are drawn or judged have not been computed yet.
    #[error("{} is missing; `{command}` makes it", path.display())]
    #[non_exhaustive]
    Missing {
        /// The file that was looked for.
        path: PathBuf,
        /// The command that writes it.
        command: String,
    },
    /// The report was asked of a folder that holds nothing to judge.
    #[error("there are no results in {}; `{command}` makes them", folder.display())]
    #[non_exhaustive]
    NoResults {
        /// The folder.
        folder: PathBuf,
        /// The command that fills it.
        command: String,
    },
    /// A table of results can be read, but does not hold what it should.
    #[error("{}: {problem}; `{command}` writes it afresh", path.display())]
    #[non_exhaustive]
    Unusable {
        /// The table.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
        /// The command that writes it.
        command: String,
    },
    /// The picture could not be drawn or encoded.
    #[error(transparent)]
    Drawing(std::io::Error),
}
