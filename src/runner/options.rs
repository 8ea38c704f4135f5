//! What every figure and experiment can be told: where to write, and how much to compute.

use std::path::PathBuf;

/// The `index`-th of `count` shares of the tasks, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

/// The options of `figure` and `run`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The folder for records, tables and pictures. It is created if need be.
    pub out: PathBuf,
    /// The root of all randomness.
    pub seed: u64,
    /// Runs a small preset through the same code, and says so on the picture.
    pub quick: bool,
    /// Overrides the number of repetitions.
    pub repetitions: Option<usize>,
    /// Replaces files in the way that this crate did not write.
    pub force: bool,
    pub(crate) shard: Option<Shard>,
    /// Only redraws. Nothing is trained then, so the slow checks of the teachers are skipped.
    pub(crate) plot_only: bool,
}

impl Options {
    /// Full size, with seed 0.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self {
            out: out.into(),
            seed: 0,
            quick: false,
            repetitions: None,
            force: false,
            shard: None,
            plot_only: false,
        }
    }

    /// The command line for `what`, such as `figure all`, into this folder.
    pub(crate) fn command(&self, what: &str) -> String {
        let quick = if self.quick { " --quick" } else { "" };
        let out = shell_word(&self.out.to_string_lossy());
        format!("shallow-ebm {what}{quick} --out {out}")
    }
}

/// A word as it can be pasted into a shell.
pub(crate) fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "-_./=:,+".contains(c);
    match !word.is_empty() && word.chars().all(plain) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
