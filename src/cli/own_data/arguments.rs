//! The arguments of `fit`, `score`, `sample` and `test`.

use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum, value_parser};

use crate::cli::arguments::Computing;
use crate::files::{Coordinates, PointOptions};
use crate::own_data::MAX_NEURONS;

const MAX_COUNT: i64 = 10_000_000;

#[derive(Args)]
pub(in crate::cli) struct FitArguments {
    /// A table of at least 20 points, or - for standard input
    pub data: PathBuf,
    /// Where to write the model
    #[arg(long, value_name = "MODEL.json")]
    pub model: PathBuf,
    /// The number of neurons, at most 16384 [default: follows the size of the data]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_NEURONS as i64))]
    pub neurons: Option<u32>,
    /// Also draw the fit: a map on the sphere, a polar plot on the circle, else the learning curve
    #[arg(long, value_name = "FILE.png", value_parser = png_path)]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub computing: Computing,
}

#[derive(Args)]
pub(in crate::cli) struct ScoreArguments {
    /// A model, from `fit` or written by hand
    #[arg(value_name = "MODEL.json")]
    pub model: PathBuf,
    /// A table of points, or - for standard input
    pub data: PathBuf,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub computing: Computing,
}

#[derive(Args)]
pub(in crate::cli) struct SampleArguments {
    /// A model, from `fit` or written by hand
    #[arg(value_name = "MODEL.json")]
    pub model: PathBuf,
    /// The number of points, at most 10000000
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_COUNT))]
    pub count: u32,
    /// How to write the points; angles are in degrees
    #[arg(long, value_name = "KIND", default_value_t = Coordinates::Cartesian)]
    #[arg(value_enum)]
    pub coordinates: Coordinates,
    #[command(flatten)]
    pub computing: Computing,
}

#[derive(Args)]
pub(in crate::cli) struct TestArguments {
    /// A model, from `fit` or written by hand
    #[arg(value_name = "MODEL.json")]
    pub model: PathBuf,
    /// A table of at least 5 points that the model was not fitted to, or - for standard input
    pub data: PathBuf,
    /// σ in the kernel exp(−|x − x′|²/(2σ²)), from 0.001 to 1000; a smaller one sees finer detail
    #[arg(long, value_name = "SIGMA", default_value_t = 1.0, value_parser = bandwidth)]
    #[arg(allow_negative_numbers = true)]
    pub bandwidth: f64,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub computing: Computing,
}

/// For every command that reads points.
#[derive(Args)]
pub(in crate::cli) struct Reading {
    /// How the points are written; angles are in degrees [default: as the header says, or cartesian]
    #[arg(long, value_name = "KIND")]
    coordinates: Option<Coordinates>,
    /// The columns to read, by name or by number from 1, such as lat,lon or 3,2
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    columns: Vec<String>,
    /// Take the direction of vectors of any length
    #[arg(long)]
    normalize: bool,
}

impl Reading {
    pub fn options(&self) -> PointOptions {
        PointOptions {
            coordinates: self.coordinates,
            columns: self.columns.clone(),
            normalize: self.normalize,
        }
    }
}

impl ValueEnum for Coordinates {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Cartesian, Self::LatLon, Self::Angle]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_png = text.to_lowercase().ends_with(".png");
    let problem = "the picture is a PNG, so end its name with .png";
    is_png.then(|| text.into()).ok_or(problem)
}

fn bandwidth(text: &str) -> Result<f64, String> {
    let value = text.parse().map_err(|_| "write a number, such as 0.5")?;
    let kernel = crate::sec3_setting::Rbf::new(value);
    kernel.map(|_| value).map_err(|error| error.to_string())
}
