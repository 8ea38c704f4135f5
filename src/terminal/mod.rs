//! What every command shares: its common options, and its messages and progress on stderr.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use clap::{Args, value_parser};
use indicatif::{ProgressBar, ProgressState, ProgressStyle};

use crate::compute::{instructions, kernel};
use crate::runner::Event;

/// Why a command failed.
pub(crate) type Failure = Box<dyn std::error::Error>;

/// What a command gives.
pub(crate) type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// For every command that computes.
#[derive(Args)]
pub(crate) struct Computing {
    /// The root of all randomness
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Threads to use; the results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Computing {
    /// Call once, before any work.
    pub fn start_threads(&self) -> Result {
        instructions::requested()?;
        if kernel::instruction_set() == "scalar" {
            say("note: without AVX2 or NEON, the work is several times slower");
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        Ok(pool.build_global()?)
    }
}

/// For every command that writes files.
#[derive(Args)]
pub(crate) struct Replacing {
    /// Replace files that shallow-ebm did not write
    #[arg(long)]
    pub force: bool,
}

/// Prints one line, whatever users' text is in it. Unlike `eprintln!`, it survives a closed stderr.
pub(crate) fn say(line: impl Display) {
    let _nowhere_to_report_it = writeln!(std::io::stderr(), "{}", printable(&line.to_string()));
}

/// Formats a line, and [says](say()) it.
macro_rules! say_formatted {
    ($($line:tt)*) => { $crate::terminal::say(format!($($line)*)) };
}
pub(crate) use say_formatted as say;

/// Says that a file was written.
pub(crate) fn announce(path: impl AsRef<Path>) {
    say!("wrote {}", path.as_ref().display());
}

/// Text with its control characters spelt out, since a terminal would obey them.
pub(crate) fn printable(text: &str) -> String {
    let mut printable = String::new();
    text.chars().for_each(|c| match c.is_control() {
        true => printable.extend(c.escape_default()),
        false => printable.push(c),
    });
    printable
}

/// A bar with the time left. It shows only on a terminal, and clears itself when dropped.
pub(crate) fn progress_bar(task: &'static str) -> ProgressBar {
    // From the mean pace so far: indicatif's own estimate jumps with every run that ends.
    let left = |state: &ProgressState, text: &mut dyn std::fmt::Write| {
        let done = f64::from(state.fraction());
        let seconds = (state.elapsed().as_secs_f64() * (1.0 - done) / done) as u64;
        let _ = match done > 0.0 {
            true => write!(text, "about {}:{:02} left", seconds / 60, seconds % 60),
            false => write!(text, "starting"),
        };
    };
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}%  {left} {msg}");
    let bar = ProgressBar::new(1)
        .with_style(style.expect("a valid template").with_key("left", left))
        .with_prefix(task);
    bar.enable_steady_tick(Duration::from_millis(500));
    bar
}

/// A bar for work that may take hours. Off a terminal, as in a cluster's log, it prints a line now
/// and then instead: after 5 seconds, and later once a minute.
pub(crate) fn sweep_bar(task: &'static str) -> ProgressBar {
    let bar = progress_bar(task);
    let (watched, mut waits) = (bar.downgrade(), (1..).map(|line| (5 * line).min(60)));
    let report = move |wait| {
        std::thread::sleep(Duration::from_secs(wait));
        let bar = watched.upgrade().filter(ProgressBar::is_hidden)?;
        let done = 100 * bar.position() / bar.length()?;
        let time = duration(bar.elapsed().as_secs_f64());
        say(format!("{task}: {done}% after {time}  {}", bar.message()).trim_end());
        Some(())
    };
    std::thread::spawn(move || waits.try_for_each(report));
    bar
}

/// A time in the unit that suits it.
pub(crate) fn duration(seconds: f64) -> String {
    match seconds {
        ..120.0 => format!("{:.0} s", seconds.ceil()),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

/// Shows a sweep's events on a bar.
pub(crate) fn show_on(bar: &ProgressBar) -> impl Fn(Event) + Sync {
    move |event| match event {
        Event::Planned(work) => {
            bar.reset();
            bar.set_length(work.max(1));
        }
        Event::Advanced(work) => bar.inc(work),
        Event::Working(stage) => bar.set_message(stage),
        Event::Note(note) => bar.suspend(|| say!("note: {note}")),
        Event::Warning(warning) => bar.suspend(|| say!("warning: {warning}")),
    }
}
