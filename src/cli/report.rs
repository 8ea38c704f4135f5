//! The command `report`.

use std::path::PathBuf;

use clap::Args;

use super::arguments::output_folder;
use crate::runner::{Options, provenance};
use crate::terminal::{Failure, Replacing, announce, say};

#[derive(Args)]
pub(super) struct Arguments {
    /// The folder that holds the results, and gets the report [default: results, or results/quick]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Judge the results of the quick preset
    #[arg(long)]
    quick: bool,
    #[command(flatten)]
    replacing: Replacing,
}

pub(super) fn report(arguments: &Arguments) -> Result<(), Failure> {
    let mut options = Options::new(output_folder(arguments.out.as_deref(), arguments.quick));
    options.quick = arguments.quick;
    options.force = arguments.replacing.force;
    for warning in provenance::mismatches(&options.out) {
        say!("warning: {warning}");
    }
    let report = crate::figures::report::make(&options)?;
    report.summary.iter().for_each(say);
    if !report.commands.is_empty() {
        say("Some results are missing. To make them, run:");
        report.commands.iter().for_each(|line| say!("  {line}"));
    }
    report.written.iter().for_each(announce);
    Ok(())
}
