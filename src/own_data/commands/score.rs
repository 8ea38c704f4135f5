//! The command `score`.

use std::io;
use std::path::{Path, PathBuf};

use super::data::{Data, Reading, blame};
use super::output::{fitted_to, report_log_partition, warn_if_serial, warn_if_untrusted};
use crate::files::{ModelFile, as_text_cell};
use crate::own_data::{Density, Estimate, Scores};
use crate::terminal::{Computing, Failure, printable, say};
use crate::{model::Model, sec3_setting::log_surface_area};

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
    reading: Reading,
    #[command(flatten)]
    computing: Computing,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let (path, seed) = (&arguments.model, arguments.computing.seed);
    let model = ModelFile::read(path)?;
    let other = arguments.against.as_ref();
    let other = other.map(|path| ModelFile::read(path).map(|model| (path, model)));
    let other = other.transpose()?;
    let data = Data::read_keeping(&arguments.data, &arguments.reading, &arguments.keep)?;
    data.require_dimension_of(&model.1, path)?;
    if let Some((path, (_, model))) = &other {
        data.require_dimension_of(model, path)?;
    }
    let header = header(arguments, &data)?;

    if other.is_some() {
        say(format!("under {}:", path.display()));
    }
    let (density, scores, seen) = score(path, model, &data, seed)?;
    let mut columns = Vec::new();
    if arguments.tail {
        let tails = density.tail_probabilities(&scores.log_densities, seed);
        columns
            .push(tails.map_err(|error| blame(path, format!("--tail needs draws, but {error}")))?);
    }
    if let Some((other_path, other)) = other {
        say(format!("under {}:", other_path.display()));
        let (_, others, other_seen) = score(other_path, other, &data, seed)?;
        let trusted = scores.log_partition.trusted && others.log_partition.trusted;
        let doubt = (!trusted).then_some("without a trusted log Z");
        let doubt = doubt.or((seen || other_seen).then_some("on fitted points"));
        report_difference(scores.nll_minus(&others)?, [path, other_path], doubt);
        columns.push(others.log_densities);
    }
    warn_if_serial(&data, "the standard error");
    columns.insert(0, scores.log_densities);
    print(&header, data.kept(), &columns).map_err(|error| match error.kind() {
        // A closed pipe must stay recognisable, as it is no failure.
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error).into(),
        _ => error.into(),
    })
}

/// The names of the columns to print. Programs that read by name would confuse two that are alike.
fn header<'a>(arguments: &Arguments, data: &'a Data) -> Result<Vec<&'a str>, Failure> {
    let mut names: Vec<&str> = data.kept().iter().map(|(name, _)| name.as_str()).collect();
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

/// Scores the points under one model, and reports its log Z and NLL. The last value says whether it
/// was fitted to them.
fn score(
    path: &Path,
    (file, model): (ModelFile, Model),
    data: &Data,
    seed: u64,
) -> Result<(Density<Model>, Scores, bool), Failure> {
    let uniform = log_surface_area(model.dimension());
    let density = Density::of(model, seed).map_err(|error| blame(path, error))?;
    let scores = density.scores(data.points())?;
    report_log_partition(scores.log_partition);
    warn_if_untrusted(
        scores.log_partition,
        "every log-density may be off by one constant",
    );
    let nll = scores.nll();
    let error = match nll.standard_error {
        error if error.is_nan() => String::new(),
        error => format!(", with a standard error of {error:.4}"),
    };
    say(format!(
        "NLL {:.4} nats a point (uniform: {uniform:.4}){error}",
        nll.value
    ));
    let fitted = fitted_to(data, &file, density.model(), path);
    if let Some(fitted) = &fitted {
        say(format!(
            "warning: {fitted}, so its NLL is too kind; use points that `fit` never saw"
        ));
    }
    Ok((density, scores, fitted.is_some()))
}

fn report_difference(difference: Estimate, [first, second]: [&Path; 2], doubt: Option<&str>) {
    let Estimate {
        value, low, high, ..
    } = difference;
    let (first, second) = (first.display(), second.display());
    let verdict = if let Some(doubt) = doubt {
        format!("{doubt}, that does not say which is better")
    } else if high < 0.0 {
        format!("{first} is the better model")
    } else if low > 0.0 {
        format!("{second} is the better model")
    } else {
        "these points do not tell which is better".into()
    };
    let interval = match low.is_nan() {
        true => String::new(),
        false => format!(" (paired 95% interval: {low:.4} to {high:.4})"),
    };
    say(format!(
        "NLL of {first} less that of {second}: {value:.4}{interval}; {verdict}"
    ));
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
