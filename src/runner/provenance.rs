//! `NAME.json`: how a picture came to be, and which tables belong to it. It is the only output that
//! holds a time.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::options::{Options, shell_word};
use super::outputs::Output;
use crate::compute::{kernel, threads};
use crate::files::read_text;
use crate::sec6_experiments::NUMERICS;

/// The content of `NAME.json`, which is null if there is none.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Provenance(Value);

fn digest(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

impl Provenance {
    pub fn stored(name: &str, out: &Path) -> Self {
        let text = read_text(&out.join(format!("{name}.json"))).unwrap_or_default();
        let record: Value = serde_json::from_str(&text).unwrap_or_default();
        let is_ours = record["crate_version"].is_string() && record["runs_trained"].is_u64();
        Self(if is_ours { record } else { Value::Null })
    }

    pub fn exists(&self) -> bool {
        !self.0.is_null()
    }

    /// Whether its set is from a release that wrote no marker into pictures.
    pub fn predates_markers(&self) -> bool {
        self.exists() && self.0["marked"] != true
    }

    /// Of a command that began at `started`, and trained `trained` of the `runs` that it needed.
    pub fn new(
        options: &Options,
        is_study: bool,
        started: Instant,
        trained: usize,
        runs: usize,
    ) -> Self {
        let mut words = std::env::args_os().map(PathBuf::from);
        // The program's folder says nothing of the result, and something of its owner.
        let program = words
            .next()
            .and_then(|program| program.file_name().map(PathBuf::from));
        let words = program.into_iter().chain(words);
        let words = Vec::from_iter(words.map(|word| shell_word(&word.to_string_lossy())));
        Self(json!({
            "version": 1,
            "command": words.join(" "),
            "study": is_study,
            "seed": options.seed,
            "quick": options.quick,
            "crate_version": env!("CARGO_PKG_VERSION"),
            "numerics": NUMERICS,
            "instruction_set": kernel::instruction_set(),
            "threads": threads::available(),
            "seconds": (started.elapsed().as_secs_f64() * 100.0).round() / 100.0,
            "runs": runs,
            "runs_trained": trained,
            "tables": {},
        }))
    }

    /// With these tables among its own, this layout, and pictures drawn afresh.
    pub fn with(mut self, tables: &[Output], layout: Value) -> Self {
        self.0["marked"] = true.into();
        if !self.0["tables"].is_object() {
            self.0["tables"] = json!({});
        }
        for table in tables {
            self.0["tables"][&table.name] = digest(&table.bytes).into();
        }
        if !layout.is_null() {
            self.0["layout"] = layout;
        }
        self
    }

    pub fn quick(&self) -> Option<bool> {
        self.0["quick"].as_bool()
    }

    pub fn is_of_study(&self) -> bool {
        self.0["study"] == true
    }

    pub fn layout(&self) -> &Value {
        &self.0["layout"]
    }

    /// Whether it records the command that gave this very table.
    pub fn gave(&self, table: &Output, options: &Options) -> bool {
        let is_same = match self.0["tables"][&table.name].as_str() {
            Some(recorded) => recorded == digest(&table.bytes),
            // Release 0.1.0 recorded no digests.
            None => {
                std::fs::read(options.out.join(&table.name)).is_ok_and(|old| old == table.bytes)
            }
        };
        is_same && self.0["seed"] == options.seed && self.quick() == Some(options.quick)
    }

    /// Whether a table is still as it was written, if it is one of its own and in the folder.
    pub fn is_intact(&self, name: &str, out: &Path) -> Option<bool> {
        let recorded = self.0["tables"].get(name)?;
        // Whatever the file says, only this folder's own files are meant.
        let name = Path::new(name).file_name().filter(|bare| *bare == name)?;
        Some(*recorded == digest(&std::fs::read(out.join(name)).ok()?))
    }

    /// Its tables that are in the folder, and whether each is intact.
    pub fn tables(&self, out: &Path) -> Vec<(&str, bool)> {
        let recorded = self.0["tables"].as_object().into_iter().flatten();
        recorded
            .filter_map(|(name, _)| Some((name.as_str(), self.is_intact(name, out)?)))
            .collect()
    }

    /// A warning for each table that is not the one recorded in `name`.json.
    pub fn mismatches(&self, name: &str, out: &Path) -> Vec<String> {
        let changed = self
            .tables(out)
            .into_iter()
            .filter(|(_, is_intact)| !is_intact);
        let warning = |(table, _)| {
            format!(
                "{} does not match {name}.json: it was edited, saved again or written by another \
                 run, so the files called {name} may not belong together",
                out.join(table).display()
            )
        };
        changed.map(warning).collect()
    }

    pub fn output(&self, name: &str) -> Output {
        Output::new(format!("{name}.json"), format!("{}\n", self.0))
    }
}

/// Whether the tables called `name` are known to come from the quick preset.
pub(crate) fn was_quick(name: &str, options: &Options) -> Option<bool> {
    Provenance::stored(name, &options.out).quick()
}

/// A warning for each table in a folder that is not the one which its `NAME.json` records.
pub(crate) fn mismatches(out: &Path) -> Vec<String> {
    let files = std::fs::read_dir(out).into_iter().flatten().flatten();
    let name = |file: std::fs::DirEntry| {
        Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned())
    };
    let mut names = Vec::from_iter(files.filter_map(name));
    names.retain(|name| out.join(format!("{name}.csv")).exists());
    names.sort();
    let of = |name: &String| Provenance::stored(name, out).mismatches(name, out);
    names.iter().flat_map(of).collect()
}
