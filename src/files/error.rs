//! What can go wrong with a file.

use std::path::{Path, PathBuf};

/// Returns a message as the error: the cause, and then the way out.
macro_rules! refuse {
    ($($message:tt)*) => { return Err(format!($($message)*).into()) };
}

/// A result whose error, unless another is named, is about a file.
pub(crate) type Result<T = (), E = FileError> = std::result::Result<T, E>;

/// A file that cannot be read, written or understood.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The system refused to read it.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: std::io::Error,
    },
    /// The system refused to write it.
    #[error("cannot write to {}: {cause}; choose a place that you can write to", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: std::io::Error,
    },
    /// Its content is not what the format asks for.
    #[error("{}: {problem}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        problem: String,
    },
    /// It is in the way of an output, and this program did not write it.
    #[error(
        "{} is in the way, and is not {kind}; move it or write elsewhere, or replace it with --force",
        path.display()
    )]
    #[non_exhaustive]
    Foreign {
        /// The file.
        path: PathBuf,
        /// What could have been replaced, such as "the table that shallow-ebm writes there".
        kind: &'static str,
    },
    /// A later release wrote it.
    #[error(
        "{} has format version {found}, and this release reads up to version {known}: upgrade shallow-ebm",
        path.display()
    )]
    Newer {
        /// The file.
        path: PathBuf,
        /// Its format version.
        found: u64,
        /// The latest version that this release knows.
        known: u64,
    },
}

impl FileError {
    pub(crate) fn read(path: &Path, cause: std::io::Error) -> Self {
        let path = path.into();
        Self::Read { path, cause }
    }

    pub(crate) fn write(path: &Path, cause: std::io::Error) -> Self {
        let path = path.into();
        Self::Write { path, cause }
    }

    pub(crate) fn invalid(path: &Path, problem: impl ToString) -> Self {
        let (path, problem) = (path.into(), problem.to_string());
        Self::Invalid { path, problem }
    }
}
