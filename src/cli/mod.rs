//! The command line. Data goes to stdout or to files, and everything else to stderr.
//!
//! The exit code is 0 for success, 2 for a usage error and 1 for any other failure.

mod arguments;
mod report;
mod results_table;
mod sweep;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::own_data::commands;
use crate::terminal::{printable, say};
use arguments::{SweepArguments, figures, study_names};

/// Reproduces "On Energy-Based Models with Overparametrized Shallow Neural Networks" (ICML 2021),
/// and applies its methods to your own teachers and points.
#[derive(Parser)]
#[command(name = "shallow-ebm", bin_name = "shallow-ebm", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compute what is missing of a figure, then write it as CSV, PNG and SVG
    Figure {
        /// 1 to 7, or `all`
        #[arg(value_name = "N", value_parser = figures)]
        figures: Box<[u8]>,
        #[command(flatten)]
        arguments: SweepArguments,
    },
    /// Put the theory to the experiment, and write the study as CSV, PNG and SVG
    Study {
        /// The study, or `all`
        #[arg(value_name = "NAME", value_parser = study_names(), ignore_case = true)]
        name: String,
        #[command(flatten)]
        arguments: SweepArguments,
    },
    /// Judge the paper's experimental claims from the figures' results
    Report(report::Arguments),
    /// Run a sweep of your own, with the same outputs as a figure
    Run {
        /// The experiment file
        #[arg(value_name = "EXPERIMENT.toml")]
        file: PathBuf,
        #[command(flatten)]
        arguments: SweepArguments,
    },
    /// Fit a density to your own points, with a ReLU network trained by noise contrast and by likelihood
    Fit(commands::fit::Arguments),
    /// Print each point's log-density as CSV, in nats against surface measure
    Score(commands::score::Arguments),
    /// Print draws from a model as CSV
    Sample(commands::sample::Arguments),
    /// Test whether points come from a model, by kernel Stein discrepancies and their NLL; prints n,ksd,p_value
    Test(commands::test::Arguments),
    /// Draw a model as PNG or SVG, with points if given: a polar plot, a map or a plane
    Plot(commands::plot::Arguments),
}

/// Runs the process's arguments, as if `prefix` came before them.
pub fn main(prefix: &[&str]) -> ExitCode {
    let words = ["shallow-ebm"].iter().chain(prefix).map(OsString::from);
    let words = Vec::from_iter(words.chain(std::env::args_os().skip(1)));
    let cli = Cli::try_parse_from(&words).unwrap_or_else(|error| {
        // clap quotes a word as it is, so the message comes from words that are safe to show.
        let shown = words.iter().map(|word| printable(&word.to_string_lossy()));
        Cli::try_parse_from(shown).err().unwrap_or(error).exit()
    });
    let outcome = match cli.command {
        Command::Figure { figures, arguments } => sweep::figure(&figures, &arguments),
        Command::Study { name, arguments } => sweep::study(&name, &arguments),
        Command::Report(arguments) => report::report(&arguments),
        Command::Run { file, arguments } => sweep::run(&file, &arguments),
        Command::Fit(arguments) => commands::fit::run(&arguments),
        Command::Score(arguments) => commands::score::run(&arguments),
        Command::Sample(arguments) => commands::sample::run(&arguments),
        Command::Plot(arguments) => commands::plot::run(&arguments),
        Command::Test(arguments) => commands::test::run(&arguments),
    };
    // Whoever closed the pipe has read enough.
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match outcome {
        Err(failure) if !failure.downcast_ref().is_some_and(is_closed_pipe) => {
            say!("error: {failure}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
