//! What every figure and experiment can be told: where to write, and how much to compute.

use std::path::PathBuf;

use super::provenance::shell_word;
use crate::sec6_experiments::{Scale, Shard};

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
    pub(crate) shard: Option<Shard>,
}

impl Options {
    /// Full size, with seed 0.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self {
            out: out.into(),
            seed: 0,
            quick: false,
            repetitions: None,
            shard: None,
        }
    }

    /// The command that computes a figure, or else an experiment, into this folder.
    pub(crate) fn command_for(&self, figure: Option<u8>) -> String {
        let what = figure.map_or("run EXPERIMENT.toml".into(), |number| {
            format!("figure {number}")
        });
        self.command(&what)
    }

    /// The command line for `what`, such as `figure all`, into this folder.
    pub(crate) fn command(&self, what: &str) -> String {
        let quick = if self.quick { " --quick" } else { "" };
        format!(
            "shallow-ebm {what}{quick} --out {}",
            shell_word(&self.out.to_string_lossy())
        )
    }

    pub(crate) fn scale(&self) -> Scale {
        Scale {
            seed: self.seed,
            quick: self.quick,
            repetitions: self.repetitions,
        }
    }
}
