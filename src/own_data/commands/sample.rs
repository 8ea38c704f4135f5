//! The command `sample`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::{data::blame, stored::Stored};
use crate::files::{self, Coordinates, PointOptions};
use crate::own_data::density::MAX_SAMPLE_VALUES;
use crate::terminal::{Computing, Failure};

const MAX_COUNT: i64 = 10_000_000;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A model, from `fit` or written by hand
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// The number of points, at most 10000000
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_COUNT))]
    count: u32,
    /// How to write the points; angles are in degrees
    #[arg(long, value_name = "KIND", default_value = "cartesian")]
    coordinates: Coordinates,
    #[command(flatten)]
    computing: Computing,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let (model, seed) = (&arguments.model, arguments.computing.seed);
    let (stored, mut written) = (Stored::on_any_base(model)?, PointOptions::default());
    written.coordinates = Some(arguments.coordinates);
    let written = written.on(stored.model.base())?;
    let coordinates = written.coordinates.unwrap_or_default();
    if let Some(needed) = coordinates.dimension() {
        stored.require_dimension(&format!("--coordinates {coordinates}"), needed)?;
    }
    let (dimension, count) = (stored.model.dimension(), arguments.count as usize);
    let most = MAX_SAMPLE_VALUES / dimension;
    if count > most {
        let remedy = "draw several samples, each with its own --seed";
        let problem = format!("--count is at most {most} in dimension {dimension}; {remedy}");
        return Err(blame(model, problem));
    }
    let density = stored.density(seed, "the sample may miss some of the model's mass")?;
    let blocks = density.blocks(count, seed).map_err(|e| blame(model, e))?;
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    for (index, block) in blocks.enumerate() {
        let rows = coordinates.of(&block)?;
        let header = (index == 0).then(|| coordinates.header(&rows));
        files::write_rows(&mut stdout, header, &rows)?;
    }
    Ok(stdout.flush()?)
}
