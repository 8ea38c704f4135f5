//! Which files may be replaced: only those that this program wrote, as the same kind of output.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use serde_json::Value;

use super::{FileError, atomic, table};

/// What is about to be written, and so what may already be there.
#[derive(Clone, Copy)]
pub(crate) enum OutputKind<'a> {
    /// A model that was fitted or saved, and not one written by hand.
    Model,
    /// Any PNG, GIF or SVG picture.
    Picture,
    /// A table with these columns, or with those that an earlier release gave it.
    Table(&'a str),
    /// The record of a command that `NAME.json` holds.
    Provenance,
    /// A page that opens with this text.
    Page(&'a str),
    /// The picture of a table. It is ours if such a table is there, whatever it holds.
    Drawing { has_table: bool },
}

/// Refuses a `path` that cannot be replaced, or that holds anything but a `kind` of ours. `force`
/// waives the second. Returns whether a file of ours is there.
pub(crate) fn check_replaceable(
    path: &Path,
    kind: OutputKind,
    force: bool,
) -> Result<bool, FileError> {
    let unwritable = |cause| FileError::write(path, cause);
    if cfg!(windows)
        && !path
            .file_name()
            .is_none_or(|name| is_legal_on_windows(&name.to_string_lossy()))
    {
        let problem =
            r#"Windows allows none of < > : " | ? * in a name, nor a name such as CON or NUL"#;
        return Err(unwritable(std::io::Error::new(
            ErrorKind::InvalidFilename,
            problem,
        )));
    }
    let old = match path.metadata() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            // A link that leads nowhere is written through, if its folder is there.
            let folder = Path::new(".")
                .join(atomic::resolve(path))
                .with_file_name("");
            return match path.is_symlink() {
                true => folder.metadata().map(|_| false).map_err(unwritable),
                false => Ok(false),
            };
        }
        old => old.map_err(unwritable)?,
    };
    if old.is_dir() {
        return Err(unwritable(ErrorKind::IsADirectory.into()));
    }
    if old.permissions().readonly() {
        return Err(unwritable(atomic::read_only()));
    }
    // Opened for writing too, which Windows refuses while a spreadsheet has the file.
    let open = || File::options().read(true).append(true).open(path);
    // A link may lead to any file, for which a table here cannot vouch.
    let kind = match kind {
        OutputKind::Drawing { has_table: true } if path.is_symlink() => OutputKind::Picture,
        kind => kind,
    };
    let is_ours = old.is_file() && kind.describes(open().map_err(unwritable)?);
    if is_ours || force || (old.is_file() && old.len() == 0) {
        return Ok(is_ours);
    }
    let (path, kind) = (path.into(), kind.name());
    Err(FileError::Foreign { path, kind })
}

impl OutputKind<'_> {
    fn name(self) -> &'static str {
        match self {
            Self::Model => "a model that shallow-ebm wrote",
            Self::Picture => "a picture",
            Self::Table(_) => "the table that shallow-ebm writes there",
            Self::Provenance => "shallow-ebm's record of a command",
            Self::Page(_) => "the page that shallow-ebm writes there",
            Self::Drawing { .. } => "a picture beside a table of shallow-ebm's",
        }
    }

    fn describes(self, mut file: File) -> bool {
        let mut bytes = Vec::new();
        let _unreadable_is_not_ours = file.by_ref().take(1 << 16).read_to_end(&mut bytes);
        let top = String::from_utf8_lossy(&bytes);
        let top = top.trim_start_matches('\u{feff}');
        let json = || {
            let all = std::io::BufReader::new(top_and_rest(&bytes, file));
            serde_json::from_reader(all).unwrap_or(Value::Null)
        };
        match self {
            // `write_model` leaves no `fit`, but nobody types a model without a single space.
            Self::Model => {
                let (model, is_compact) = (
                    json(),
                    top.starts_with(r#"{"version":"#) && !top.contains(' '),
                );
                model["dimension"].is_u64() && (model["fit"]["release"].is_string() || is_compact)
            }
            Self::Picture => {
                bytes.starts_with(b"\x89PNG")
                    || top.starts_with("GIF8")
                    || (top.trim_start().starts_with('<') && top.contains("<svg"))
            }
            Self::Table(header) => table::headers(top).any(|found| {
                found == header || header.strip_suffix(",kl_uniform,warnings") == Some(&found)
            }),
            Self::Provenance => {
                let record = json();
                record["crate_version"].is_string() && record["runs_trained"].is_u64()
            }
            Self::Page(opening) => top.starts_with(opening),
            Self::Drawing { has_table } => has_table,
        }
    }
}

fn top_and_rest(top: &[u8], rest: File) -> impl Read {
    top.strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(top)
        .chain(rest)
}

fn is_legal_on_windows(name: &str) -> bool {
    let stem = name
        .split('.')
        .next()
        .unwrap_or_default()
        .trim_end()
        .to_lowercase();
    let is_port = matches!(
        stem.as_bytes(),
        [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    );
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
