//! `NAME.json`: how a picture came to be, and which tables belong to it.
//!
//! It is the only output that holds a time, so every other file can be compared byte for byte. It
//! also holds the SHA-256 of each table, by which a table that was changed since is noticed.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::options::{Options, shell_word};
use super::outputs::Output;
use crate::compute::{kernel, threads};
use crate::files::{FileError, read_text};
use crate::sec6_experiments::{NUMERICS, XAxis};

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// A `NAME.json`.
#[derive(Clone)]
pub(super) struct Provenance {
    pub path: PathBuf,
    /// Null if there is no such file, or if it is not ours.
    pub json: Value,
}

fn digest(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The account of a command that began at `started`, and trained `trained` of the `runs` it needed.
pub(super) fn account(options: &Options, started: Instant, trained: usize, runs: usize) -> Value {
    let mut words = Vec::from_iter(std::env::args_os());
    // The program's folder says nothing of the result, and something of its owner.
    if let Some(program) = words.first_mut() {
        *program = Path::new(program).file_name().unwrap_or_default().into();
    }
    let words = words.iter().map(|word| shell_word(&word.to_string_lossy()));
    json!({
        "version": 1,
        "command": Vec::from_iter(words).join(" "),
        "seed": options.seed,
        "quick": options.quick,
        "crate_version": RELEASE,
        "numerics": NUMERICS,
        "instruction_set": kernel::instruction_set(),
        "threads": threads::available(),
        "seconds": (started.elapsed().as_secs_f64() * 100.0).round() / 100.0,
        "runs": runs,
        "runs_trained": trained,
        "tables": {},
    })
}

impl Provenance {
    pub fn stored(name: &str, out: &Path) -> Self {
        let path = out.join(format!("{name}.json"));
        let text = read_text(&path).unwrap_or_default();
        let json: Value = serde_json::from_str(&text).unwrap_or_default();
        let is_ours = json["crate_version"].is_string() && json["runs_trained"].is_u64();
        let json = if is_ours { json } else { Value::Null };
        Self { path, json }
    }

    pub fn exists(&self) -> bool {
        !self.json.is_null()
    }

    /// Whether another release wrote it, whose tables may have fewer columns.
    pub fn is_of_another_release(&self) -> bool {
        self.exists() && self.json["crate_version"] != RELEASE
    }

    /// Counts these tables among its own.
    pub fn record(&mut self, tables: &[Output]) {
        for table in tables {
            self.json["tables"][&table.name] = digest(&table.bytes).into();
        }
    }

    /// Whether it records a table of this name with exactly these bytes.
    pub fn gave(&self, table: &str, bytes: &[u8]) -> bool {
        self.json["tables"][table] == digest(bytes)
    }

    /// Its tables that are in the folder and are `intact`, or else those that were changed since.
    pub fn tables(&self, intact: bool) -> Vec<PathBuf> {
        let found = |name: &String| {
            // Whatever the file says, only this folder's own files are meant.
            let path = self.path.with_file_name(Path::new(name).file_name()?);
            (self.gave(name, &std::fs::read(&path).ok()?) == intact).then_some(path)
        };
        let names = self.json["tables"].as_object().map(|tables| tables.keys());
        names.into_iter().flatten().filter_map(found).collect()
    }

    /// A warning for each of its tables that was changed.
    pub fn mismatches(&self) -> Vec<String> {
        let name = self.path.file_stem().unwrap_or_default().display();
        let cause = "it was edited, saved again or written by another run";
        let effect = format!("so the files called {name} may not belong together");
        let problem = format!("does not match {name}.json: {cause}, {effect}");
        let warning = |table: &PathBuf| format!("{} {problem}", table.display());
        self.tables(false).iter().map(warning).collect()
    }
}

/// Whether the tables called `name` come from the quick preset, if that is known.
pub(crate) fn was_quick(name: &str, options: &Options) -> Option<bool> {
    Provenance::stored(name, &options.out).json["quick"].as_bool()
}

/// The axis of the sweep called `name`, if that is known.
pub(crate) fn x_axis(name: &str, options: &Options) -> Option<XAxis> {
    let stored = Provenance::stored(name, &options.out).json;
    Some(stored["layout"]["x_axis"].as_str()?.to_owned().into())
}

/// Every NAME for which a folder holds NAME followed by `suffix`, in alphabetical order.
pub(crate) fn names(out: &Path, suffix: &str) -> Result<Vec<String>, FileError> {
    let files = std::fs::read_dir(out).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let files = match files {
        Err(cause) if out.exists() => return Err(FileError::read(out, cause)),
        files => files.into_iter().flatten().map(|file| file.file_name()),
    };
    let name = |file: OsString| Some(file.to_str()?.strip_suffix(suffix)?.to_owned());
    Ok(Vec::from_iter(BTreeSet::from_iter(files.filter_map(name))))
}

/// A warning for each table in a folder that is not the one which its `NAME.json` records.
pub(crate) fn mismatches(out: &Path) -> Vec<String> {
    let of = |name: String| Provenance::stored(&name, out).mismatches();
    Vec::from_iter(names(out, ".csv").into_iter().flatten().flat_map(of))
}
