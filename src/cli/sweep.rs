//! The commands `figure`, `study` and `run`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::arguments::{Figures, SweepArguments};
use super::terminal::{progress_bar, say, show_on};
use super::{Failure, results_table};
use crate::figures::{Declaration, paper, studies, sweeps};
use crate::runner::{self, Experiment, Picture};
use crate::sec6_experiments::XAxis;

pub(super) fn figure(
    Figures(numbers): &Figures,
    arguments: &SweepArguments,
) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let options = arguments.options();
    let planted = paper::planted(numbers, &options);
    if !arguments.plot_only && !arguments.dry_run {
        runner::check(&as_pictures(&planted), &options)?;
    }
    make(
        &paper::sweeps(numbers, &options)?,
        Some(XAxis::N),
        arguments,
    )?;
    make(&planted, None, arguments)
}

pub(super) fn study(name: &str, arguments: &SweepArguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let studies = studies::named(name, &arguments.options())?;
    make(&studies, None, arguments)
}

pub(super) fn run(file: &Path, arguments: &SweepArguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let experiment = Experiment::read(file)?;
    let picture = sweeps::of_experiment(&experiment, &arguments.options());
    let picture = picture.map_err(|error| format!("{}: {error}", file.display()))?;
    make(&[picture], Some(experiment.x_axis), arguments)
}

fn as_pictures(pictures: &[Declaration]) -> Vec<&dyn Picture> {
    pictures.iter().map(|picture| picture as _).collect()
}

/// Makes pictures. Of sweeps, which have an `x_axis`, it prints the far end of each curve.
fn make(
    pictures: &[Declaration],
    x_axis: Option<XAxis>,
    arguments: &SweepArguments,
) -> Result<(), Failure> {
    let pictures = &as_pictures(pictures);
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
        let table = results_table::work(&runner::Work::survey(pictures, &options, &show_on(&bar))?);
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
    if let Some(x_axis) = x_axis.filter(|_| options.shard.is_none()) {
        results_table::results(&summary.rows, x_axis)
            .iter()
            .for_each(say);
    }
    Ok(())
}

pub(super) fn announce(written: &[PathBuf]) {
    written
        .iter()
        .for_each(|path| say(format!("wrote {}", path.display())));
}
