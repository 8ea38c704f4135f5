//! The commands `figure` and `run`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::arguments::{Figures, SweepArguments};
use super::terminal::{progress_bar, say, show_on};
use super::{Failure, results_table};
use crate::figures::Summary;
use crate::figures::planted::Planted;
use crate::figures::sweeps::{self, Picture};
use crate::sec6_experiments::Experiment;

pub(super) fn figure(
    Figures(numbers): &Figures,
    arguments: &SweepArguments,
) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let options = arguments.options();
    let pictures = Picture::of_figures(numbers, &options)?;
    if !pictures.is_empty() {
        make(&pictures, arguments)?;
    }
    Planted::of_figures(numbers, &options)
        .map_or(Ok(()), |planted| make_planted(&planted, arguments))
}

pub(super) fn run(file: &Path, arguments: &SweepArguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let picture = Picture::of_experiment(&Experiment::read(file)?, &arguments.options());
    make(
        &[picture.map_err(|error| format!("{}: {error}", file.display()))?],
        arguments,
    )
}

fn make(pictures: &[Picture], arguments: &SweepArguments) -> Result<(), Failure> {
    let (options, started) = (arguments.options(), Instant::now());
    if arguments.plot_only {
        for picture in pictures {
            announce(&picture.redraw(&options)?);
        }
        return Ok(());
    }
    let bar = progress_bar("training", 1);
    if arguments.dry_run {
        let work = sweeps::survey(pictures, &options, &show_on(&bar))?;
        drop(bar);
        return Ok(writeln!(
            std::io::stdout(),
            "{}",
            results_table::work(&work)
        )?);
    }
    let summary = sweeps::make(pictures, &options, &show_on(&bar))?;
    drop(bar);
    if !summary.rows.is_empty() {
        say(results_table::results(
            &summary.rows,
            pictures[0].sweep.x_axis,
        ));
    }
    conclude(&summary, started);
    Ok(())
}

/// Figures 4 and 5, which are one run and no sweep.
fn make_planted(planted: &Planted, arguments: &SweepArguments) -> Result<(), Failure> {
    if arguments.plot_only {
        announce(&planted.redraw()?);
        return Ok(());
    }
    let (bar, started) = (progress_bar("training", 1), Instant::now());
    if arguments.dry_run {
        let (missing, total) = planted.missing_and_total(&show_on(&bar))?;
        drop(bar);
        let done = total - missing;
        let work = format!("Figures 4 and 5: {done} of {total} runs done, {missing} to do");
        return Ok(writeln!(std::io::stdout(), "{work}")?);
    }
    let summary = planted.make(&show_on(&bar))?;
    drop(bar);
    conclude(&summary, started);
    Ok(())
}

fn conclude(summary: &Summary, started: Instant) {
    say(format!(
        "trained {} of {} runs in {:.1} s",
        summary.trained,
        summary.runs,
        started.elapsed().as_secs_f64()
    ));
    announce(&summary.written);
}

pub(super) fn announce(written: &[PathBuf]) {
    written
        .iter()
        .for_each(|path| say(format!("wrote {}", path.display())));
}
