//! `NAME.json`: how a picture came to be. It is the only output that holds a time.

use std::path::PathBuf;
use std::time::Instant;

use super::Options;
use crate::compute::{kernel, threads};
use crate::files::{FileError, read_text, write_json};
use crate::sec6_experiments::NUMERICS;

fn path(name: &str, options: &Options) -> PathBuf {
    options.out.join(format!("{name}.json"))
}

/// Records a command that began at `started`, and trained `trained` of the `runs` that it needed.
pub(crate) fn write(
    name: &str,
    options: &Options,
    started: Instant,
    trained: usize,
    runs: usize,
) -> Result<PathBuf, FileError> {
    let mut words = std::env::args_os().map(PathBuf::from);
    // The program's folder says nothing of the result, and something of its owner.
    let program = words
        .next()
        .and_then(|program| program.file_name().map(PathBuf::from));
    let words: Vec<String> = program
        .into_iter()
        .chain(words)
        .map(|word| word.display().to_string())
        .collect();
    let provenance = serde_json::json!({
        "version": 1,
        "command": words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" "),
        "seed": options.seed,
        "quick": options.quick,
        "crate_version": env!("CARGO_PKG_VERSION"),
        "numerics": NUMERICS,
        "instruction_set": kernel::instruction_set(),
        "threads": threads::available(),
        "seconds": (started.elapsed().as_secs_f64() * 100.0).round() / 100.0,
        "runs": runs,
        "runs_trained": trained,
    });
    let path = path(name, options);
    write_json(&path, &provenance)?;
    Ok(path)
}

/// Whether the tables called `name` are known to come from the quick preset.
pub(crate) fn was_quick(name: &str, options: &Options) -> Option<bool> {
    let provenance: serde_json::Value =
        serde_json::from_str(&read_text(&path(name, options)).ok()?).ok()?;
    provenance["quick"].as_bool()
}

/// A word as it can be pasted into a shell.
pub(crate) fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "-_./=:,+".contains(c);
    match !word.is_empty() && word.chars().all(plain) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
