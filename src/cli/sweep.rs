//! The commands `figure`, `study` and `run`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::arguments::{Figures, SweepArguments};
use super::terminal::{progress_bar, say, show_on};
use super::{Failure, results_table};
use crate::figures::sweeps::SweepPicture;
use crate::figures::{paper, studies};
use crate::runner::{self, Experiment, Picture, Tables};

pub(super) fn figure(
    Figures(numbers): &Figures,
    arguments: &SweepArguments,
) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let options = arguments.options();
    let planted = paper::planted(numbers, &options);
    let planted = Vec::from_iter(planted.iter().map(Box::as_ref));
    if !arguments.plot_only && !arguments.dry_run {
        runner::check(&planted, &options)?;
    }
    make_sweeps(&paper::sweeps(numbers, &options)?, arguments)?;
    make(&planted, arguments)
}

pub(super) fn study(name: &str, arguments: &SweepArguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let studies = studies::named(name, &arguments.options())?;
    make(&Vec::from_iter(studies.iter().map(Box::as_ref)), arguments)
}

pub(super) fn run(file: &Path, arguments: &SweepArguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let picture = SweepPicture::of_experiment(&Experiment::read(file)?, &arguments.options());
    make_sweeps(
        &[picture.map_err(|error| format!("{}: {error}", file.display()))?],
        arguments,
    )
}

/// Makes sweeps, and prints the far end of each curve.
fn make_sweeps(sweeps: &[SweepPicture], arguments: &SweepArguments) -> Result<(), Failure> {
    let options = arguments.options();
    make(
        &Vec::from_iter(sweeps.iter().map(|sweep| sweep as _)),
        arguments,
    )?;
    let made = !arguments.plot_only && !arguments.dry_run && options.shard.is_none();
    if let Some(first) = sweeps.first().filter(|_| made) {
        let mut rows = Vec::new();
        for sweep in sweeps {
            rows.extend(sweep.rows(&Tables::of(sweep, &options))?);
        }
        say(results_table::results(&rows, first.sweep.x_axis));
    }
    Ok(())
}

fn make(pictures: &[&dyn Picture], arguments: &SweepArguments) -> Result<(), Failure> {
    let (options, started) = (arguments.options(), Instant::now());
    if arguments.plot_only || pictures.is_empty() {
        for &picture in pictures {
            announce(&runner::redraw(
                picture,
                &options,
                &show_on(&indicatif::ProgressBar::hidden()),
            )?);
        }
        return Ok(());
    }
    let bar = progress_bar("training", 1);
    if arguments.dry_run {
        let table = results_table::work(&runner::survey(pictures, &options, &show_on(&bar))?);
        drop(bar);
        return Ok(writeln!(std::io::stdout(), "{table}")?);
    }
    let summary = runner::make(pictures, &options, &show_on(&bar))?;
    drop(bar);
    let (trained, runs, seconds) = (
        summary.trained,
        summary.runs,
        started.elapsed().as_secs_f64(),
    );
    say(format!(
        "trained {trained} of {runs} runs in {seconds:.1} s"
    ));
    announce(&summary.written);
    Ok(())
}

pub(super) fn announce(written: &[PathBuf]) {
    written
        .iter()
        .for_each(|path| say(format!("wrote {}", path.display())));
}
