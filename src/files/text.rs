//! Text and JSON files.

use std::borrow::Cow;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::FileError;

/// Bytes as UTF-8, or as UTF-16 if a byte-order mark says so. Bytes that are neither become
/// U+FFFD and are no error, since a place name in another encoding does not spoil the numbers beside it.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The text of a file, which must be sound UTF-8 or UTF-16 throughout.
pub(crate) fn read_text(path: &Path) -> Result<String, FileError> {
    let bytes = std::fs::read(path).map_err(|cause| FileError::read(path, cause))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into()),
        _ => Err(FileError::invalid(path, "it is not UTF-8; save it as that")),
    }
}

/// The `text` of a JSON file whose key `version` is at most `known`.
pub(crate) fn parse_versioned_json<T: DeserializeOwned>(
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
    check_version(path, version, known)?;
    serde_json::from_str(text).map_err(invalid)
}

/// Refuses a file whose format `version` is not among those up to `known`.
pub(crate) fn check_version(path: &Path, version: f64, known: u64) -> Result<(), FileError> {
    if version < 1.0 || version.fract() != 0.0 {
        let problem = format!("`version` is {version}: write {known}");
        return Err(FileError::invalid(path, problem));
    }
    let (path, found) = (path.into(), version as u64);
    let newer = FileError::Newer { path, found, known };
    (found <= known).then_some(()).ok_or(newer)
}

/// A value as one line of JSON, to be written to `path`.
pub(crate) fn json_line(path: &Path, value: &impl Serialize) -> Result<Vec<u8>, FileError> {
    let json = serde_json::to_string(value).map_err(|error| FileError::invalid(path, error))?;
    Ok((json + "\n").into_bytes())
}
