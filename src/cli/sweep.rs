//! The commands `figure`, `study` and `run`.

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use indicatif::ProgressBar;

use super::arguments::SweepArguments;
use super::results_table;
use crate::figures::{paper, studies, sweeps};
use crate::runner::{self, Experiment, Picture, Work};
use crate::sec6_experiments::XAxis;
use crate::terminal::{Result, announce, duration, say, show_on, sweep_bar};

pub(super) fn figure(numbers: &[u8], arguments: &SweepArguments) -> Result {
    let options = arguments.start()?;
    let planted = paper::planted(numbers, &options);
    if !arguments.plot_only && !arguments.dry_run {
        runner::check(&planted, &options)?;
    }
    let sweeps = paper::sweeps(numbers, &options)?;
    make(&sweeps, Some(XAxis::N), arguments)?;
    make(&planted, None, arguments)
}

pub(super) fn study(name: &str, arguments: &SweepArguments) -> Result {
    make(&studies::named(name, &arguments.start()?)?, None, arguments)
}

pub(super) fn run(file: &Path, arguments: &SweepArguments) -> Result {
    let (options, experiment) = (arguments.start()?, Experiment::read(file)?);
    let bar = sweep_bar("checking the teachers");
    let picture = sweeps::of_experiment(&experiment, &options);
    drop(bar);
    let picture = picture.map_err(|error| format!("{}: {error}", file.display()))?;
    make(&[picture], Some(experiment.x_axis), arguments)
}

/// Makes pictures. Of sweeps, which have an `x_axis`, it prints the far end of each curve.
fn make(pictures: &[Picture], x_axis: Option<XAxis>, arguments: &SweepArguments) -> Result {
    let options = &arguments.options();
    if arguments.plot_only || pictures.is_empty() {
        for picture in pictures {
            let written = runner::redraw(picture, options, &show_on(&ProgressBar::hidden()))?;
            written.iter().for_each(announce);
        }
        return Ok(());
    }
    let (bar, started) = (sweep_bar("training"), Instant::now());
    if arguments.dry_run {
        let work = Work::survey(pictures, options, &show_on(&bar))?;
        let (table, threads) = (results_table::work(&work), rayon::current_num_threads());
        let (seconds, bytes) = work.forecast(threads);
        drop(bar);
        let (time, megabytes) = (duration(seconds), (bytes / 1e7).ceil() * 10.0);
        let time = format!("estimated time: about {time} on {threads} thread(s)");
        let forecast = format!("{time}; memory: about {megabytes} MB");
        return Ok(writeln!(std::io::stdout(), "{table}\n{forecast}")?);
    }
    let made = runner::make(pictures, options, &show_on(&bar))?;
    drop(bar);
    let (trained, runs, time) = (made.trained, made.runs, started.elapsed().as_secs_f64());
    say!("trained {trained} of {runs} runs in {time:.1} s");
    made.written.iter().for_each(announce);
    if let Some(axis) = x_axis.filter(|_| options.shard.is_none()) {
        let table = results_table::results(&made.rows, axis);
        table.iter().for_each(say);
    }
    Ok(())
}
