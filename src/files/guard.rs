//! Which files may be replaced: only those that this program wrote.
//!
//! Each output carries a *marker*, a comment at a fixed place near its start. A table's marker is its
//! header. A file without the marker in that very place belongs to the user, even if it quotes one of
//! ours further down.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use super::{FileError, Result, atomic, table};

/// What is about to be written, and so what may already be there.
#[derive(Clone, Copy)]
pub(crate) enum OutputKind<'a> {
    Model,
    Png,
    Svg,
    Gif,
    Report,
    /// A table, whose marker is this header.
    Table(&'a str),
    /// The same from an earlier release, which may lack the last columns.
    OlderTable(&'a str),
    /// `NAME.json`, which the runner knows by its keys.
    Provenance,
}

impl OutputKind<'_> {
    /// The kind of picture that a file's name asks for.
    pub fn picture(path: &Path) -> Self {
        match path.to_string_lossy().to_lowercase().rsplit('.').next() {
            Some("svg") => Self::Svg,
            Some("gif") => Self::Gif,
            _ => Self::Png,
        }
    }

    /// Content of this kind, with its marker.
    pub fn marked(self, bytes: impl Into<Vec<u8>>) -> Vec<u8> {
        let mut bytes = bytes.into();
        if let Some((place, marker)) = self.marker() {
            bytes.splice(place..place, marker.iter().copied());
        }
        bytes
    }

    /// Where the marker stands, and its bytes: a comment, as the format writes one.
    fn marker(self) -> Option<(usize, &'static [u8])> {
        // After the header chunk: a length, a text and its CRC.
        let chunk = b"\0\0\0\x1etEXtComment\0Written by shallow-ebm\x98\x1f\x4e\xa1";
        let line = b"<!-- Written by shallow-ebm. Delete this line to keep your edits. -->\n\n";
        Some(match self {
            // After `{"version":1,`. Every release takes a `comment` in every kind of model.
            Self::Model => (13, br#""comment":"Written by shallow-ebm","#),
            Self::Png => (33, chunk),
            Self::Svg => (5, br#"data-comment="Written by shallow-ebm" "#),
            // After the header, a palette of 256 colours and the block that makes the film loop.
            Self::Gif => (13 + 768 + 19, b"\x21\xfe\x16Written by shallow-ebm\0"),
            Self::Report => (0, line),
            _ => return None,
        })
    }

    /// Whether a file that opens with `top` is ours.
    fn is_marked(self, top: &[u8]) -> bool {
        let text = String::from_utf8_lossy(top);
        let mut headers = table::headers(&text);
        match self {
            Self::Table(header) => headers.any(|found| found == header),
            Self::OlderTable(header) => {
                headers.any(|found| format!("{header},").starts_with(&format!("{found},")))
            }
            // Line ends may have been converted since.
            _ => self.marker().is_some_and(|(place, marker)| {
                (top.get(place..)).is_some_and(|rest| rest.starts_with(marker.trim_ascii_end()))
            }),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Model => "marked as a model that shallow-ebm wrote",
            Self::Png | Self::Svg | Self::Gif => "marked as a picture that shallow-ebm drew",
            Self::Report => "marked as a report that shallow-ebm wrote",
            Self::Table(_) | Self::OlderTable(_) => "the table that shallow-ebm writes there",
            Self::Provenance => "shallow-ebm's record of a command",
        }
    }
}

/// Checks that an output of this `kind` may be written to `path`. A file there must be empty or have
/// the marker, unless `force` is set. A folder or a read-only file is always refused.
pub(crate) fn check_replaceable(path: &Path, kind: OutputKind, force: bool) -> Result {
    let is_free = is_free(path, kind).map_err(|cause| FileError::write(path, cause))?;
    let (path, kind) = (path.into(), kind.name());
    let foreign = FileError::Foreign { path, kind };
    (is_free || force).then_some(()).ok_or(foreign)
}

/// Whether writing to `path` would destroy nothing of the user's.
fn is_free(path: &Path, kind: OutputKind) -> io::Result<bool> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if cfg!(windows) && !is_legal_on_windows(&name) {
        let problem =
            r#"Windows allows none of < > : " | ? * in a name, nor a name such as CON or NUL"#;
        return Err(io::Error::new(ErrorKind::InvalidFilename, problem));
    }
    match atomic::occupant(path)? {
        Some(old) if old.is_file() => {
            // Opened for writing too, which Windows refuses while a spreadsheet has the file.
            let file = File::options().read(true).append(true).open(path)?;
            let mut top = Vec::new();
            file.take(4096).read_to_end(&mut top)?;
            Ok(top.is_empty() || kind.is_marked(&top))
        }
        Some(_) => Ok(false),
        // A link that leads nowhere is written through, if its folder is there.
        None if path.is_symlink() => {
            let behind = Path::new(".").join(atomic::resolve(path));
            behind.with_file_name("").metadata().map(|_| true)
        }
        None => Ok(true),
    }
}

fn is_legal_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    let stem = stem.trim_end().to_lowercase();
    let number = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    let is_port = number.is_some_and(|number| matches!(number.as_bytes(), [b'1'..=b'9']));
    let is_device = is_port || ["con", "prn", "aux", "nul"].contains(&stem.as_str());
    !is_device && !name.contains(|c: char| c < ' ' || r#"<>:"|?*"#.contains(c))
}

#[cfg(test)]
mod tests {
    use super::is_legal_on_windows;

    #[test]
    fn names_that_windows_forbids_are_known() {
        for name in [
            "a:b.csv",
            "what?.csv",
            "<b>.png",
            "NUL.csv",
            "com1.json",
            "aux .svg",
        ] {
            assert!(!is_legal_on_windows(name), "{name}");
        }
        for name in ["nul_runs.csv", "com10.csv", "d = 3, α.png", "console.csv"] {
            assert!(is_legal_on_windows(name), "{name}");
        }
    }
}
