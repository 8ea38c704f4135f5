//! The command `sample`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::data::blame;
use super::output::warn_if_untrusted;
use crate::files::{self, Coordinates};
use crate::own_data::{self, Density};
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
    #[arg(long, value_name = "KIND", default_value_t = Coordinates::Cartesian)]
    #[arg(value_enum)]
    coordinates: Coordinates,
    #[command(flatten)]
    computing: Computing,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let (model, coordinates) = (&arguments.model, arguments.coordinates);
    let stored = files::read_any_model(model)?;
    let (dimension, count) = (stored.dimension(), arguments.count as usize);
    if let Some(needed) = coordinates.dimension().filter(|&d| d != dimension) {
        let problem = format!(
            "its dimension is {dimension}, but --coordinates {coordinates} needs {needed}; leave that option out"
        );
        return Err(blame(model, problem));
    }
    let most = own_data::MAX_SAMPLE_VALUES / dimension;
    if count > most {
        let problem = format!(
            "--count is at most {most} in dimension {dimension}; draw several samples, each with its own --seed"
        );
        return Err(blame(model, problem));
    }
    let seed = arguments.computing.seed;
    let density = Density::of(stored, seed).map_err(|error| blame(model, error))?;
    warn_if_untrusted(
        density.log_partition(),
        "the sample may miss some of the model's mass",
    );
    let blocks = density.sample_in_blocks(count, seed);
    let blocks = blocks.map_err(|error| blame(model, error))?;
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    for (index, block) in blocks.enumerate() {
        let rows = coordinates.of(&block)?;
        if index == 0 {
            writeln!(stdout, "{}", coordinates.header(&rows).join(","))?;
        }
        files::write_rows(&mut stdout, &rows)?;
    }
    Ok(stdout.flush()?)
}
