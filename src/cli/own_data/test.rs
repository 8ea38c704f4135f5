//! The command `test`.

use std::path::PathBuf;

use super::data::{Data, Reading, blame};
use super::output::{print, warn_if_fitted_to};
use crate::cli::{Failure, arguments::Computing, terminal::say};
use crate::own_data::{self, Density, OwnDataError, TestSettings};
use crate::{compute::Matrix, files::ModelFile, model::Model, sec3_setting::Points};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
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
    reading: Reading,
    #[command(flatten)]
    computing: Computing,
}

fn bandwidth(text: &str) -> Result<f64, String> {
    let value = text.parse().map_err(|_| "write a number, such as 0.5")?;
    let kernel = crate::sec3_setting::Rbf::new(value);
    kernel.map(|_| value).map_err(|error| error.to_string())
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let (file, model) = ModelFile::read(&arguments.model)?;
    let data = Data::read(&arguments.data, &arguments.reading)?;
    data.require_dimension_of(&model, &arguments.model)?;
    warn_if_fitted_to(&data, &file, &arguments.model, "the p-value");
    let mut settings = TestSettings::default();
    settings.seed = arguments.computing.seed;
    settings.bandwidth = arguments.bandwidth.unwrap_or(settings.bandwidth);
    let outcome = match arguments.bandwidth {
        Some(_) => by_one_ksd(&model, data.points(), &settings),
        None => combined(model, data.points(), &settings),
    };
    let [ksd, p_value] = outcome.map_err(|error| match error {
        OwnDataError::TooFewPoints { .. } => data.blame(error),
        _ => blame(&arguments.model, error),
    })?;
    let row = vec![data.points().len() as f64, ksd, p_value];
    print(&["n", "ksd", "p_value"], &Matrix::new(3, row))
}

/// The KSD and the p-value.
type Outcome = Result<[f64; 2], OwnDataError>;

fn by_one_ksd(model: &Model, points: &Points, settings: &TestSettings) -> Outcome {
    let outcome = own_data::test_model(model, points, settings)?;
    if !outcome.trusted {
        say(
            "warning: the p-value may be far too small: it comes from sign flips, which a steep \
             model misleads, and could not be confirmed on samples of the model",
        );
    }
    Ok([outcome.ksd, outcome.p_value])
}

fn combined(model: Model, points: &Points, settings: &TestSettings) -> Outcome {
    let ksd = own_data::test_statistic(&model, points, settings)?;
    let density = Density::of(model, settings.seed)?;
    let outcome = match own_data::combined_test(&density, points, settings.seed) {
        Err(OwnDataError::Unresolved) => {
            say(
                "warning: the model is too sharp or too rugged to sample, so the p-value is that \
                 of the KSD at σ = 1 alone, which can miss even gross faults",
            );
            return by_one_ksd(density.model(), points, settings);
        }
        outcome => outcome?,
    };
    if outcome.points_in_ksds < points.len() {
        say(format!(
            "note: the p-value takes its KSDs on {} points chosen at random, and its means on {}",
            outcome.points_in_ksds, outcome.points_in_means
        ));
    }
    let steps = Vec::from_iter(outcome.rounded_to.iter().map(|&s| format!("{}°", s as f32)));
    if !steps.is_empty() {
        say(format!(
            "note: the points lie on a grid of {}, so the model's draws were rounded to it too",
            steps.join(" by ")
        ));
    }
    if outcome.repeats {
        say(
            "warning: the points repeat more often than the model's draws, which can make the \
             p-value too small; delete rows that were entered twice, or give more digits",
        );
    }
    say("the p-value combines these, each taken alone:");
    for component in &outcome.components {
        say(format!("  {component}"));
    }
    if !outcome.trusted {
        say(
            "warning: log Z cannot be trusted, so the model's draws may miss some of its mass, \
             and the p-value be too small",
        );
    }
    Ok([ksd, outcome.p_value])
}
