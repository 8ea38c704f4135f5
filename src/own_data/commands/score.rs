//! The command `score`.

use std::io;
use std::path::{Path, PathBuf};

use super::data::{Data, blame};
use super::stored::{Stored, report_log_partition};
use crate::files::{PointOptions, as_text_cell};
use crate::own_data::{Density, Estimate, Scores};
use crate::terminal::{Computing, Failure, printable, say};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A model, from `fit` or written by hand
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// A table of points, or - for standard input
    data: PathBuf,
    /// Columns of DATA to copy before the scores, by name or by number from 1, such as id,date
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    keep: Vec<String>,
    /// Add tail_probability: the chance that a draw from the model has a density no higher
    #[arg(long)]
    tail: bool,
    /// Compare with another model on the same points, and add other_log_density
    #[arg(long, value_name = "OTHER.json")]
    against: Option<PathBuf>,
    #[command(flatten)]
    reading: PointOptions,
    #[command(flatten)]
    computing: Computing,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let (path, seed) = (&arguments.model, arguments.computing.seed);
    let (model, against) = (Stored::on_any_base(path)?, arguments.against.as_deref());
    let other = against.map(Stored::on_any_base).transpose()?;
    let (base, name) = (model.model.base(), path.display());
    if let Some(other) = other.as_ref().filter(|other| other.model.base() != base) {
        let problem =
            format!("it is no model on the {base}, as {name} is; compare two on one base");
        return Err(blame(other.path, problem));
    }
    let mut reading = arguments.reading.clone().on(base)?;
    reading.keep.clone_from(&arguments.keep);
    let data = Data::read(&arguments.data, &reading)?;
    (other.iter().chain([&model]).rev()).try_for_each(|model| model.require_same_sphere(&data))?;
    let header = header(arguments, &data)?;

    let (density, scores, seen) = score(&model, &data, seed, other.is_some())?;
    let mut columns = vec![scores.log_densities.clone()];
    if arguments.tail {
        let tails = density.tail_probabilities(&scores.log_densities, seed);
        columns.push(tails.map_err(|e| blame(path, format!("--tail needs draws, but {e}")))?);
    }
    if let Some(other) = &other {
        let (_, others, other_seen) = score(other, &data, seed, true)?;
        let trusted = scores.log_partition.trusted && others.log_partition.trusted;
        let doubt = (!trusted).then_some("without a trusted log Z");
        let doubt = doubt.or((seen || other_seen).then_some("on fitted points"));
        report_difference(scores.nll_minus(&others)?, [path, other.path], doubt);
        columns.push(others.log_densities);
    }
    data.warn_if_serial("the standard error");
    print(&header, &data.file.kept, &columns).map_err(|error| match error.kind() {
        // A closed pipe must stay recognisable, as it is no failure.
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error).into(),
        _ => error.into(),
    })
}

/// The names of the columns to print. Programs that read by name would confuse two that are alike.
fn header<'a>(arguments: &Arguments, data: &'a Data) -> Result<Vec<&'a str>, Failure> {
    let mut names: Vec<&str> = data.file.kept.iter().map(|kept| &*kept.0).collect();
    names.push("log_density");
    names.extend(arguments.tail.then_some("tail_probability"));
    names.extend(arguments.against.as_ref().map(|_| "other_log_density"));
    match (1..names.len()).find(|&k| names[..k].contains(&names[k])) {
        Some(k) => Err(data.blame(format!(
            "the output would have two columns `{}`; leave it out of --keep, or rename it",
            names[k].escape_debug()
        ))),
        None => Ok(names),
    }
}

/// A model, its scores, and whether it was fitted to those very points.
type Scored = (Density<crate::Model>, Scores, bool);

/// Scores the points under one model, and reports its log Z and NLL, under its name if there are `two`.
fn score(stored: &Stored, data: &Data, seed: u64, two: bool) -> Result<Scored, Failure> {
    if two {
        say!("under {}:", stored.path.display());
    }
    let density = stored.density(seed, "every log-density may be off by one constant")?;
    let scores = density.scores(&data.file.points)?;
    report_log_partition(scores.log_partition);
    let uniform = stored.model.base().log_size(stored.model.dimension());
    let Estimate { value, .. } = scores.nll();
    let error = match scores.nll().standard_error {
        error if error.is_nan() => String::new(),
        error => format!(", with a standard error of {error:.4}"),
    };
    say!("NLL {value:.4} nats a point (uniform: {uniform:.4}){error}");
    let fitted = stored.fitted_to(data);
    if let Some(fitted) = &fitted {
        say!("warning: {fitted}, so its NLL is too kind; use points that `fit` never saw");
    }
    Ok((density, scores, fitted.is_some()))
}

fn report_difference(difference: Estimate, [first, second]: [&Path; 2], doubt: Option<&str>) {
    let (value, low, high) = (difference.value, difference.low, difference.high);
    let (first, second) = (first.display(), second.display());
    let verdict = match doubt {
        Some(doubt) => format!("{doubt}, that does not say which is better"),
        None if high < 0.0 => format!("{first} is the better model"),
        None if low > 0.0 => format!("{second} is the better model"),
        None => "these points do not tell which is better".into(),
    };
    let interval = match low.is_nan() {
        true => String::new(),
        false => format!(" (paired 95% interval: {low:.4} to {high:.4})"),
    };
    say!("NLL of {first} less that of {second}: {value:.4}{interval}; {verdict}");
}

fn print(header: &[&str], kept: &[(String, Vec<String>)], columns: &[Vec<f64>]) -> csv::Result<()> {
    let mut table = csv::Writer::from_writer(io::stdout().lock());
    table.write_record(header.iter().map(|name| cell(name)))?;
    for row in 0..columns[0].len() {
        for (_, cells) in kept {
            table.write_field(cell(&cells[row]))?;
        }
        table.write_record(columns.iter().map(|column| column[row].to_string()))?;
    }
    Ok(table.flush()?)
}

/// Users' text as a cell that neither a spreadsheet nor a terminal obeys. Lines and tabs stay.
fn cell(text: &str) -> String {
    let line = |line: &str| Vec::from_iter(line.split('\t').map(printable)).join("\t");
    let text = as_text_cell(text).replace("\r\n", "\n");
    Vec::from_iter(text.split('\n').map(line)).join("\n")
}
