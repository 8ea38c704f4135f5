//! Whole files: a reader sees the old content or the new, never a mixture.
//!
//! New content goes to a temporary file beside its target, which is then renamed.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

use super::{FileError, Result};

const TEMPORARY_PREFIX: &str = ".shallow-ebm-";
const TEMPORARY_SUFFIX: &str = ".tmp";

/// Creates a folder and proves that it takes files, so that long work never fails at its end.
pub(crate) fn prepare_folder(folder: &Path) -> Result {
    let probe = fs::create_dir_all(folder).and_then(|()| temporary_file(folder));
    probe.map(drop).map_err(|e| FileError::write(folder, e))
}

/// Removes the temporary files that killed processes left in a folder. No write takes an hour.
pub(crate) fn remove_abandoned(folder: &Path) {
    let entries = fs::read_dir(Path::new(".").join(folder));
    for entry in entries.into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        let is_ours = name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX);
        if is_ours && age() > Some(Duration::from_hours(1)) {
            let _left_for_next_time = fs::remove_file(entry.path());
        }
    }
}

/// Locks a folder until the returned file is dropped. If another process has the lock, it calls
/// `on_wait` and waits. Windows and some network file systems have no such lock, and give `None`.
pub(crate) fn lock_folder(folder: &Path, on_wait: impl FnOnce()) -> Option<File> {
    let file = File::open(Path::new(".").join(folder)).ok()?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        on_wait();
    }
    file.lock().ok().map(|()| file)
}

/// Replaces a file, or the one behind a link, and keeps its permissions. The folder must exist.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result {
    write_together(&[(path, bytes)])
}

/// Replaces files that belong together. Nothing changes until all the new content is on disk.
pub(crate) fn write_together(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result {
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let (path, bytes) = (path.as_ref(), bytes.as_ref());
        let file = stage(path, bytes).map_err(|cause| FileError::write(path, cause))?;
        staged.push((path, bytes, file));
    }
    for (path, bytes, file) in staged {
        let written = match file {
            Some(file) => file.persist(resolve(path)).map(drop).map_err(Into::into),
            None => fs::write(path, bytes),
        };
        written.map_err(|cause| FileError::write(path, cause))?;
    }
    Ok(())
}

/// The file that `path` leads to through any links, whether or not it exists yet.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.with_file_name("").join(fs::read_link(link).ok()?));
    // A circle of links ends here, and is refused when the result is opened.
    let chain = std::iter::successors(Some(path.to_owned()), follow).take(64);
    chain.last().unwrap_or_default()
}

/// What is at `path`, if anything. A folder or a read-only file is an error.
pub(super) fn occupant(path: &Path) -> io::Result<Option<fs::Metadata>> {
    let denied = ErrorKind::PermissionDenied;
    match path.metadata() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Ok(old) if old.is_dir() => Err(ErrorKind::IsADirectory.into()),
        Ok(old) if old.permissions().readonly() => Err(io::Error::new(denied, "it is read-only")),
        old => old.map(Some),
    }
}

/// Writes the new content of `path` to a temporary file. A device or a pipe must be written to
/// directly, since a rename would destroy it, so for those there is none.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<Option<NamedTempFile>> {
    let old = occupant(path)?;
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Ok(None);
    }
    let mut file = temporary_file(&resolve(path).with_file_name(""))?;
    old.inspect(|old| copy_access(old, file.as_file()));
    file.write_all(bytes)?;
    sync(file.as_file())?;
    Ok(Some(file))
}

/// Gives a new file the group, owner and permissions of an old one, as far as the system lets it.
fn copy_access(old: &fs::Metadata, file: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, None, Some(old.gid()));
        let _ = fchown(file, Some(old.uid()), None);
    }
    let _ = file.set_permissions(old.permissions());
}

/// Waits until a file is on disk. Some file systems cannot promise that, and say so by all sorts of
/// errors. So only the errors that mean lost data are passed on.
fn sync(file: &File) -> io::Result<()> {
    use ErrorKind::{FileTooLarge, QuotaExceeded, StaleNetworkFileHandle, StorageFull};
    const EIO: i32 = 5;
    file.sync_data().or_else(|error| match error.kind() {
        StorageFull | QuotaExceeded | FileTooLarge | StaleNetworkFileHandle => Err(error),
        _ if cfg!(unix) && error.raw_os_error() == Some(EIO) => Err(error),
        _ => Ok(()),
    })
}

fn temporary_file(folder: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX);
    // Opened as any file is: tempfile's own mode would hide results from the user's group.
    builder.make_in(Path::new(".").join(folder), |path| File::create_new(path))
}
