//! The arguments that several commands share.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Args, value_parser};

use crate::figures::Options;
use crate::figures::studies::{ALL, STUDIES};
use crate::runner::Shard;
use crate::terminal::{Computing, Failure, Replacing};

/// For `figure`, `study` and `run`.
#[derive(Args)]
pub(super) struct SweepArguments {
    /// The folder for records, tables and pictures [default: results, or results/quick]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run a small preset through the same code
    #[arg(long)]
    quick: bool,
    /// Repetitions of each cell [default: 10, or the study's or experiment's; at most 3 if quick]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=10_000))]
    repetitions: Option<u16>,
    /// List the work and what is already done, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Redraw from the CSV, and compute nothing
    #[arg(long, conflicts_with_all = ["dry_run", "shard"])]
    pub plot_only: bool,
    /// Compute the I-th of N shares of the cells, I from 1, and draw nothing
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    pub computing: Computing,
}

impl SweepArguments {
    /// Starts the threads, and gives the options. Call it once, before any work.
    pub fn start(&self) -> Result<Options, Failure> {
        self.computing.start_threads().map(|()| self.options())
    }

    pub fn options(&self) -> Options {
        Options {
            out: output_folder(self.out.as_deref(), self.quick),
            seed: self.computing.seed,
            quick: self.quick,
            repetitions: self.repetitions.map(usize::from),
            force: self.replacing.force,
            shard: self.shard,
            plot_only: self.plot_only,
        }
    }
}

/// The folder asked for, or else the default one.
pub(super) fn output_folder(out: Option<&Path>, quick: bool) -> PathBuf {
    let default = if quick { "results/quick" } else { "results" };
    out.unwrap_or(Path::new(default)).into()
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let (index, count) = text.split_once('/').unwrap_or_default();
    match (index.parse(), count.parse()) {
        (Ok(index), Ok(count)) if (1..=count).contains(&index) => Ok(Shard { index, count }),
        _ => Err("write I/N with I from 1 to N, such as 2/3"),
    }
}

/// The words that `study` takes, each with its line of help.
pub(super) fn study_names() -> PossibleValuesParser {
    let studies = STUDIES.iter().map(|study| (study.name, study.subject));
    let words = studies.chain([(ALL, "Every one of these")]);
    PossibleValuesParser::new(words.map(|(word, help)| PossibleValue::new(word).help(help)))
}

/// The numbers of the figures asked for.
pub(super) fn figures(text: &str) -> Result<Box<[u8]>, &'static str> {
    match text.parse() {
        Ok(number @ 1..=7) => Ok([number].into()),
        _ if text.eq_ignore_ascii_case("all") => Ok((1..=7).collect()),
        _ => Err("the paper has figures 1 to 7; `all` makes every one"),
    }
}
