//! Where a command may write. It is settled before the work, so that none is done in vain.

use std::path::{Path, PathBuf};

use crate::files::{
    OutputKind, check_replaceable, prepare_folder, remove_abandoned, resolve, write_together,
};
use crate::terminal::{Failure, announce};

/// An output: its place, its kind and its content.
pub(super) type File<'a> = (&'a Path, OutputKind<'a>, Vec<u8>);

/// Checks that an output may go to `path`, and returns the file that it leads to.
///
/// Its folder must be writable, and it must be none of the `taken` files. Unless `force` is set, a
/// file that is already there must be one that this program wrote.
pub(super) fn check(
    flag: &str,
    path: &Path,
    kind: OutputKind,
    force: bool,
    taken: &[(&str, &Path)],
) -> Result<PathBuf, Failure> {
    let refuse = |problem: &str| Err(format!("{flag} {}: {problem}", path.display()).into());
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let behind = Path::new(".").join(resolve(path));
    let Some(name) = behind.file_name().filter(|_| !names_folder && path != "-") else {
        return refuse("that is not the name of a file; give one");
    };
    let Ok(folder) = behind.with_file_name("").canonicalize() else {
        return refuse("its folder cannot be found; create it, or choose another place");
    };
    let target = path.canonicalize().unwrap_or_else(|_| folder.join(name));
    let is_target = |other: &Path| other.canonicalize().as_deref().unwrap_or(other) == target;
    if let Some((what, _)) = taken.iter().find(|(_, other)| is_target(other)) {
        return refuse(&format!("that would overwrite {what}; choose another name"));
    }
    if target.metadata().is_ok_and(|old| !old.is_file()) {
        return refuse("that is a folder or a device; give a file's name");
    }
    check_replaceable(path, kind, force)?;
    prepare_folder(&folder)?;
    remove_abandoned(&folder);
    Ok(target)
}

/// Writes files as one set. Their places are checked again, since the work may have been long.
pub(super) fn write(set: &[File], force: bool) -> Result<(), Failure> {
    for (path, kind, _) in set {
        check_replaceable(path, *kind, force)?;
    }
    let files = set.iter().map(|(path, _, bytes)| (path, bytes));
    write_together(&Vec::from_iter(files))?;
    set.iter().map(|file| file.0).for_each(announce);
    Ok(())
}
