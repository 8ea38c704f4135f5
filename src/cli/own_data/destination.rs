//! Where `fit` may write. All of it is settled before the fit, so that no work is lost after it.

use std::path::{Path, PathBuf};

use crate::cli::Failure;
use crate::files::prepare_folder;

/// The file that `path` leads to, once it is known to be writable and none of the `taken` ones.
pub(super) fn check(flag: &str, path: &Path, taken: &[(&str, &Path)]) -> Result<PathBuf, Failure> {
    let refuse = |problem: &str| Err(format!("{flag} {}: {problem}", path.display()).into());
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let Some(name) = path.file_name().filter(|_| !names_folder && path != "-") else {
        return refuse("that is not the name of a file; give one");
    };
    let Ok(folder) = Path::new(".").join(path).with_file_name("").canonicalize() else {
        return refuse("its folder cannot be found; create it, or choose another place");
    };
    // Through a link, to the file behind it.
    let target = path.canonicalize().unwrap_or_else(|_| folder.join(name));
    let is_target = |other: &Path| other.canonicalize().as_deref().unwrap_or(other) == target;
    if let Some((what, _)) = taken.iter().find(|(_, other)| is_target(other)) {
        return refuse(&format!("that would overwrite {what}; choose another name"));
    }
    match target.metadata() {
        Ok(old) if !old.is_file() => refuse("that is a folder or a device; give a file's name"),
        Ok(old) if old.permissions().readonly() => refuse("it is read-only; choose another name"),
        Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => {
            refuse(&format!("{cause}; choose another place"))
        }
        _ => {
            prepare_folder(target.parent().unwrap_or(&folder))?;
            Ok(target)
        }
    }
}
