//! Whole files: a reader sees the old content or the new, never a part.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::FileError;

/// The text of a file, less any byte-order mark.
pub(crate) fn read_text(path: &Path) -> Result<String, FileError> {
    let text = std::fs::read_to_string(path).map_err(|cause| FileError::Read {
        path: path.into(),
        cause,
    })?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// A JSON file whose key `version` is at most `known`.
pub(crate) fn read_versioned_json<T: DeserializeOwned>(
    path: &Path,
    known: u64,
) -> Result<T, FileError> {
    #[derive(serde::Deserialize)]
    #[serde(expecting = "a JSON object with a `version`")]
    struct Header {
        version: f64,
    }
    let text = read_text(path)?;
    let invalid = |error| FileError::invalid(path, error);
    // The version comes first, since a later format may change everything else.
    let Header { version } = serde_json::from_str(&text).map_err(invalid)?;
    if version < 1.0 || version.fract() != 0.0 {
        return Err(FileError::invalid(
            path,
            format!("`version` is {version}: write {known}"),
        ));
    }
    if version > known as f64 {
        return Err(FileError::Newer {
            path: path.into(),
            found: version as u64,
            known,
        });
    }
    serde_json::from_str(&text).map_err(invalid)
}

/// Creates a folder and proves that it takes files, so that long work never fails at its end.
pub(crate) fn prepare_folder(folder: &Path) -> Result<(), FileError> {
    let probe = std::fs::create_dir_all(folder).and_then(|()| temporary_file(folder));
    probe.map(drop).map_err(|cause| FileError::Write {
        path: folder.into(),
        cause,
    })
}

/// Writes beside `path`, then renames. The folder must exist.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let write = || {
        let mut file = temporary_file(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(|cause| FileError::Write {
        path: path.into(),
        cause,
    })
}

/// Writes a value as one line of JSON.
pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), FileError> {
    let json = serde_json::to_string(value).map_err(|error| FileError::invalid(path, error))?;
    write_atomically(path, (json + "\n").as_bytes())
}

fn temporary_file(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    // Opened as any file is: tempfile's own mode would hide results from the user's group.
    tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))
}
