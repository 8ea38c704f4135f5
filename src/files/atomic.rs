//! Whole files and whole sets of files: a reader sees the old content or the new, never a mixture.
//!
//! New content goes to a temporary file beside its target, which is then renamed. The writer holds
//! a lock on it, so one that can be locked was abandoned by a process that died.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

use super::FileError;

const TEMPORARY_PREFIX: &str = ".shallow-ebm-";
const TEMPORARY_SUFFIX: &str = ".tmp";

/// Creates a folder and proves that it takes files, so that long work never fails at its end.
pub(crate) fn prepare_folder(folder: &Path) -> Result<(), FileError> {
    let probe = fs::create_dir_all(folder).and_then(|()| temporary_file(folder));
    probe
        .map(drop)
        .map_err(|cause| FileError::write(folder, cause))
}

/// Removes the temporary files that dead processes left in a folder.
pub(crate) fn remove_abandoned(folder: &Path) {
    // Release 0.1.0 named them as other programs do, so those are ours only among records.
    let holds_records = folder
        .parent()
        .is_some_and(|parent| parent.ends_with("records"));
    for entry in fs::read_dir(Path::new(".").join(folder))
        .into_iter()
        .flatten()
        .flatten()
    {
        let name = entry.file_name().to_string_lossy().into_owned();
        let takes_lock = name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX);
        let is_ours = takes_lock || (holds_records && name.starts_with(".tmp") && name.len() == 10);
        if is_ours && entry.file_type().is_ok_and(|kind| kind.is_file()) {
            let _left_for_next_time = remove_if_abandoned(&entry.path(), takes_lock);
        }
    }
}

fn remove_if_abandoned(path: &Path, takes_lock: bool) -> io::Result<()> {
    let file = File::options().write(true).open(path)?;
    let age = file.metadata()?.modified()?.elapsed().unwrap_or_default();
    match file.try_lock() {
        Ok(()) if takes_lock => fs::remove_file(path),
        Err(TryLockError::WouldBlock) => Ok(()),
        // Without a lock, age must tell.
        _ if age > Duration::from_hours(1) => fs::remove_file(path),
        _ => Ok(()),
    }
}

/// Makes other writers of result sets wait until the result is dropped. It is `None` where a
/// folder cannot be locked (on Windows and some network file systems), or stays locked for 30 s.
pub(crate) fn lock_folder(folder: &Path) -> Option<File> {
    let file = File::open(Path::new(".").join(folder)).ok()?;
    for _ in 0..3000 {
        match file.try_lock() {
            Ok(()) => return Some(file),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            Err(TryLockError::Error(_)) => break,
        }
    }
    None
}

/// Replaces a file, or the one behind a link, and keeps its permissions. The folder must exist.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    write_together(&[(path, bytes)])
}

/// Replaces files that belong together. Nothing changes until all the new content is on disk. Then
/// the old files go, from the last to the second, and the new ones come, from the first to the last.
/// So wherever the process is killed, what is left is the start of one set or of the other.
pub(crate) fn write_together(
    files: &[(impl AsRef<Path>, impl AsRef<[u8]>)],
) -> Result<(), FileError> {
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let (path, bytes) = (path.as_ref(), bytes.as_ref());
        staged.push(Staged::new(path, bytes).map_err(|cause| FileError::write(path, cause))?);
    }
    for file in staged
        .iter()
        .skip(1)
        .rev()
        .filter(|file| file.temporary.is_some())
    {
        // If it cannot go now, its replacement will fail and say why.
        let _ = fs::remove_file(&file.target);
    }
    for (file, (path, _)) in staged.into_iter().zip(files) {
        file.commit()
            .map_err(|cause| FileError::write(path.as_ref(), cause))?;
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

/// New content that is ready to take its place.
struct Staged<'a> {
    target: PathBuf,
    bytes: &'a [u8],
    /// None for a device or a pipe, which a rename would destroy.
    temporary: Option<NamedTempFile>,
}

impl<'a> Staged<'a> {
    fn new(path: &Path, bytes: &'a [u8]) -> io::Result<Self> {
        let old = match path.metadata() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            old => Some(old?),
        };
        let (target, temporary) = match old {
            Some(old) if old.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            Some(old) if !old.is_file() => (path.to_owned(), None),
            Some(old) if old.permissions().readonly() => return Err(read_only()),
            old => {
                let target = resolve(path);
                let mut file = temporary_file(&target.with_file_name(""))?;
                old.inspect(|old| copy_access(old, file.as_file()));
                file.write_all(bytes)?;
                sync(file.as_file())?;
                (target, Some(file))
            }
        };
        Ok(Self {
            target,
            bytes,
            temporary,
        })
    }

    fn commit(self) -> io::Result<()> {
        let Some(mut file) = self.temporary else {
            return fs::write(&self.target, self.bytes);
        };
        let mut attempts = 0;
        loop {
            let Err(failure) = file.persist(&self.target) else {
                return Ok(());
            };
            attempts += 1;
            file = match failure.error.kind() {
                // Another machine, blind to our lock, took the file for abandoned.
                ErrorKind::NotFound if attempts < 3 => {
                    match Self::new(&self.target, self.bytes)?.temporary {
                        Some(file) => file,
                        None => return Err(failure.error),
                    }
                }
                // Windows refuses while a viewer or a virus scanner has the target open.
                _ if cfg!(windows) && attempts < 20 => {
                    std::thread::sleep(Duration::from_millis(100));
                    failure.file
                }
                _ => return Err(set_aside(failure, &self.target)),
            };
        }
    }
}

pub(super) fn read_only() -> io::Error {
    io::Error::new(ErrorKind::PermissionDenied, "it is read-only")
}

/// Keeps finished work that could not take its place, as `NAME.new`.
fn set_aside(failure: tempfile::PersistError, target: &Path) -> io::Error {
    let (cause, aside) = (failure.error, target.with_added_extension("new"));
    match failure.file.persist_noclobber(&aside) {
        Ok(_) => {
            let aside = aside.display();
            let text = format!(
                "{cause} (is it open in another program?), so the new content is in {aside}"
            );
            io::Error::new(cause.kind(), text)
        }
        Err(_) => cause,
    }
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

/// File systems that lack `fsync` say so in many ways, so only errors that mean lost data count.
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
    let file = builder.make_in(Path::new(".").join(folder), |path| File::create_new(path))?;
    let _where_there_are_locks = file.as_file().try_lock();
    Ok(file)
}
