//! Records: each finished piece of work as one JSON file, with the settings that it came from.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files::{self, FileError, Result};
use crate::sec6_experiments::fingerprint;

const VERSION: u64 = 1;

/// News from running work. It may come from any thread.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Training begins, with this much work to do, in arbitrary units.
    Planned(u64),
    /// This much more of that work is done.
    Advanced(u64),
    /// A run has come this far.
    Working(String),
    /// How the user's data were understood and split.
    Note(String),
    /// Something that the user should know.
    Warning(String),
}

pub(crate) type Reporter<'a> = &'a (dyn Fn(Event) + Sync);

/// A record as it is stored: a result, its settings, and a checksum that shows any damage to either.
#[derive(Serialize, Deserialize)]
pub(super) struct Sealed<S, T> {
    version: u64,
    checksum: String,
    pub settings: S,
    #[serde(flatten)]
    pub content: T,
}

impl<S: DeserializeOwned, T: DeserializeOwned> Sealed<S, T> {
    pub fn read(path: &Path) -> Result<Self> {
        // Straight from text, `flatten` fails on floats if another crate has switched on
        // serde_json's `arbitrary_precision`.
        let value = files::parse_versioned_json(path, &files::read_text(path)?, VERSION)?;
        serde_json::from_value(value).map_err(|error| FileError::invalid(path, error))
    }
}

/// The records of an output folder, each named by its path within it.
#[derive(Clone, Copy)]
pub(crate) struct Store<'a> {
    pub out: &'a Path,
    pub report: Reporter<'a>,
}

impl Store<'_> {
    /// Stores a result with the settings that gave it.
    pub fn save(&self, name: &str, settings: &impl Serialize, content: &impl Serialize) -> Result {
        let (path, checksum) = (self.out.join(name), fingerprint(&(settings, content)));
        files::prepare_folder(path.parent().unwrap_or(self.out))?;
        let sealed = Sealed {
            version: VERSION,
            checksum,
            settings,
            content,
        };
        files::write_atomically(&path, &files::json_line(&path, &sealed)?)
    }

    /// What [`save`](Self::save) stored for these very settings.
    pub fn load<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        settings: &impl Serialize,
    ) -> Result<T> {
        let path = self.out.join(name);
        let sealed: Sealed<serde_json::Value, T> = Sealed::read(&path)?;
        if serde_json::to_value(settings).ok() != Some(sealed.settings)
            || sealed.checksum != fingerprint(&(settings, &sealed.content))
        {
            return Err(FileError::invalid(&path, "its checksum does not match"));
        }
        Ok(sealed.content)
    }

    /// Loads a record, or gives `None` if it must be computed: if it is absent, or damaged. A later
    /// release's record is not damaged and must not be replaced, so that stays an error.
    pub fn find<T>(&self, name: &str, load: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        match self.out.join(name).exists().then(load).transpose() {
            Err(error) if !matches!(error, FileError::Newer { .. }) => {
                self.warn(format!("a damaged record will be recomputed: {error}"));
                Ok(None)
            }
            loaded => loaded,
        }
    }

    pub fn warn(&self, warning: String) {
        (self.report)(Event::Warning(warning));
    }
}
