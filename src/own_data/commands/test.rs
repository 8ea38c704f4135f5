//! The command `test`.

use std::{io, path::PathBuf};

use super::data::{Data, blame};
use super::stored::Stored;
use crate::compute::Matrix;
use crate::files::{PointOptions, write_rows};
use crate::own_data::testing::{CombinedOutcome, ksd, test_by};
use crate::own_data::{Density, OwnDataError};
use crate::terminal::{Computing, Failure, say};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A model, from `fit` or written by hand
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// A table of at least 5 points that the model was not fitted to, or - for standard input
    data: PathBuf,
    /// Test by one KSD alone, with this σ in the kernel exp(−|x − x′|²/(2σ²)), from 0.001 to 1000
    /// [default: combine several, and print the KSD at σ = 1]
    #[arg(long, value_name = "SIGMA", value_parser = bandwidth)]
    #[arg(allow_negative_numbers = true)]
    bandwidth: Option<f64>,
    #[command(flatten)]
    reading: PointOptions,
    #[command(flatten)]
    computing: Computing,
}

fn bandwidth(text: &str) -> Result<f64, String> {
    let value = text.parse().map_err(|_| "write a number, such as 0.5")?;
    let kernel = crate::sec3_setting::Rbf::new(value);
    kernel.map(|_| value).map_err(|error| error.to_string())
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let (seed, bandwidth) = (arguments.computing.seed, arguments.bandwidth);
    let stored = Stored::read(&arguments.model)?;
    let data = Data::read(&arguments.data, &arguments.reading)?;
    stored.require_same_sphere(&data)?;
    if let Some(fitted) = stored.fitted_to(&data) {
        let remedy = "so no p-value would be valid; use points that `fit` never saw";
        return Err(data.blame(format!("{fitted}, {remedy}")));
    }
    let refusal = |error| match error {
        OwnDataError::TooFewPoints { .. } | OwnDataError::Clumped { .. } => data.blame(error),
        _ => blame(&arguments.model, error),
    };
    let points = &data.file.points;
    let density = Density::of(stored.model, seed).map_err(refusal)?;
    let outcome = test_by(bandwidth, &density, points, seed).map_err(refusal)?;
    report(&outcome, points.len(), bandwidth.is_none());
    data.warn_if_serial("the p-value");
    let ksd = ksd(density.model(), points, bandwidth.unwrap_or(1.0), seed);
    let row = Matrix::new(3, vec![points.len() as f64, ksd, outcome.p_value]);
    let header = Some("n,ksd,p_value".into());
    Ok(write_rows(io::stdout(), header, &row)?)
}

fn report(outcome: &CombinedOutcome, n: usize, is_combined: bool) {
    let (paired, used) = (outcome.points_in_ksds, outcome.points_in_means);
    if paired < n {
        let means = format!(", and its means on {used}");
        let means = if is_combined { &means } else { "" };
        say!("note: the p-value takes its KSDs on {paired} points chosen at random{means}");
    }
    let steps = Vec::from_iter(outcome.rounded_to.iter().map(|&s| format!("{}°", s as f32)));
    if !steps.is_empty() {
        let grid = steps.join(" by ");
        let effect = "so all of them and the model's draws were rounded to it";
        say!("note: some or all of the points lie on a grid of {grid}, {effect}");
    }
    if is_combined {
        say("the p-value combines these, each taken alone:");
        for component in &outcome.components {
            say!("  {component}");
        }
    }
}
