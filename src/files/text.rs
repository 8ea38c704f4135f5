//! Text and JSON files.

use std::borrow::Cow;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::{FileError, Result};

/// Bytes as UTF-8, or as UTF-16 if a byte-order mark says so. Bytes that are neither become
/// U+FFFD and are no error, since a place name in another encoding does not spoil the numbers beside it.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The text of a file, which must be sound UTF-8 or UTF-16 throughout.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|cause| FileError::read(path, cause))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into()),
        _ => Err(FileError::invalid(path, "it is not UTF-8; save it as that")),
    }
}

/// The `text` of a JSON file whose key `version` is at most `known`.
pub(crate) fn parse_versioned_json(path: &Path, text: &str, known: u64) -> Result<Value> {
    let value: Value = serde_json::from_str(text).map_err(|e| FileError::invalid(path, e))?;
    check_version(path, value["version"].as_f64().unwrap_or(0.0), known).map(|()| value)
}

/// Refuses a file whose format `version` is not among those up to `known`.
pub(crate) fn check_version(path: &Path, version: f64, known: u64) -> Result {
    if version < 1.0 || version.fract() != 0.0 {
        let or_2 = if known > 1 {
            ", or 2 if it has a `kind`"
        } else {
            ""
        };
        return Err(FileError::invalid(
            path,
            format!("no valid `version`: write 1{or_2}"),
        ));
    }
    let (path, found) = (path.into(), version as u64);
    let newer = FileError::Newer { path, found, known };
    (found <= known).then_some(()).ok_or(newer)
}

/// A value as one line of JSON, to be written to `path`.
pub(crate) fn json_line(path: &Path, value: &impl Serialize) -> Result<Vec<u8>> {
    let json = serde_json::to_string(value).map_err(|error| FileError::invalid(path, error))?;
    Ok((json + "\n").into_bytes())
}

/// Words from a file or the user, as a message quotes them: short, and free of control codes.
pub(super) fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    let visible = |c: char| match c {
        '\t' | '\n' => ' ',
        _ if c.is_control() => '\u{fffd}',
        _ => c,
    };
    let start: String = text.chars().take(LONGEST).map(visible).collect();
    let more = text.chars().nth(LONGEST).map_or("", |_| "…");
    format!("`{start}{more}`")
}
