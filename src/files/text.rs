//! Text and JSON files.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{FileError, write_atomically};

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
    parse_versioned_json(path, &read_text(path)?, known)
}

/// The same, for the `text` of that file.
pub(super) fn parse_versioned_json<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    known: u64,
) -> Result<T, FileError> {
    #[derive(serde::Deserialize)]
    #[serde(expecting = "a JSON object with a `version`")]
    struct Header {
        version: f64,
    }
    let invalid = |error| FileError::invalid(path, error);
    // The version comes first, since a later format may change everything else.
    let Header { version } = serde_json::from_str(text).map_err(invalid)?;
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
    serde_json::from_str(text).map_err(invalid)
}

/// A value as one line of JSON, to be written to `path`.
pub(crate) fn json_line(path: &Path, value: &impl Serialize) -> Result<Vec<u8>, FileError> {
    let json = serde_json::to_string(value).map_err(|error| FileError::invalid(path, error))?;
    Ok((json + "\n").into_bytes())
}

/// Writes a value as one line of JSON.
pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), FileError> {
    write_atomically(path, &json_line(path, value)?)
}
