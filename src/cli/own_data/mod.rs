//! The commands `fit`, `score`, `sample` and `test`.

mod arguments;
mod destination;

use std::io::{self, BufWriter};
use std::path::Path;

use serde_json::json;
use sha2::{Digest, Sha256};

use arguments::Reading;
pub(super) use arguments::{FitArguments, SampleArguments, ScoreArguments, TestArguments};

use super::Failure;
use super::terminal::{progress_bar, say};
use crate::compute::Matrix;
use crate::figures::fitted;
use crate::files::{self, ModelFile, PointFile};
use crate::own_data::{self, Density, Fit, FitSettings, LogPartition, OwnDataError, TestSettings};
use crate::sec3_setting::{Network, Points, log_surface_area};

pub(super) fn fit(arguments: &FitArguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let source = match arguments.data.to_str() {
        Some("-") => Path::new("/dev/stdin"),
        _ => &arguments.data,
    };
    let model = destination::check("--model", &arguments.model, &[("the data", source)])?;
    let taken = [("the data", source), ("the model", &model)];
    let plot = arguments.plot.as_ref();
    let plot = plot.map(|path| destination::check("--plot", path, &taken).map(|to| (path, to)));
    let plot = plot.transpose()?;
    let data = Data::read(&arguments.data, &arguments.reading)?;

    let settings = FitSettings {
        seed: arguments.computing.seed,
        neurons: arguments.neurons.map(|count| count as usize),
    };
    let bar = progress_bar("fitting", 1);
    let fit = own_data::fit(data.points(), &settings, |at| {
        bar.set_length(at.steps as u64);
        bar.set_position(at.step as u64);
        bar.set_message(format!(" validation NLL {:.3}", at.validation_nll));
    });
    drop(bar);
    let fit = fit.map_err(|error| data.blame(error))?;
    report_fit(&fit);

    let mut file = ModelFile::from(&fit.network);
    file.fit = Some(json!({
        "release": env!("CARGO_PKG_VERSION"),
        "seed": settings.seed,
        "points_sha256": data.digest(),
        "training_points": fit.training_points,
        "validation_points": fit.validation_points,
        "stopped_at": fit.stopped_at,
        "validation_nll": fit.validation_nll,
        "uniform_nll": fit.uniform_nll,
        "log_z": fit.log_partition.value,
        "log_z_error": fit.log_partition.error,
    }));
    file.write(&model)?;
    say(format!("wrote {}", arguments.model.display()));
    if let Some((path, target)) = plot {
        let name = data.name.file_name().unwrap_or_default().to_string_lossy();
        files::write_atomically(&target, &fitted::png(&fit, data.points(), &name)?)?;
        say(format!("wrote {}", path.display()));
    }
    Ok(())
}

pub(super) fn score(arguments: &ScoreArguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let network = files::read_model(&arguments.model)?;
    let data = Data::read(&arguments.data, &arguments.reading)?;
    data.require_dimension_of(&network, &arguments.model)?;
    let scores = own_data::score(&network, data.points(), arguments.computing.seed)
        .map_err(|error| blame(&arguments.model, error))?;
    report_log_partition(scores.log_partition);
    warn_if_untrusted(
        scores.log_partition,
        "every log-density may be off by one constant",
    );
    let mean = scores.log_densities.iter().sum::<f64>() / scores.log_densities.len() as f64;
    say(format!(
        "NLL {:.4} nats a point (uniform: {:.4})",
        -mean,
        log_surface_area(network.dimension())
    ));
    print(&["log_density"], &Matrix::new(1, scores.log_densities))
}

pub(super) fn sample(arguments: &SampleArguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let (model, coordinates) = (&arguments.model, arguments.coordinates);
    let network = files::read_model(model)?;
    let (dimension, count) = (network.dimension(), arguments.count as usize);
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
    let density = Density::new(network, seed).map_err(|error| blame(model, error))?;
    warn_if_untrusted(
        density.log_partition(),
        "the sample may miss some of the model's mass",
    );
    let points = density
        .sample(count, seed)
        .map_err(|error| blame(model, error))?;
    print(&coordinates.header(dimension), &coordinates.of(&points)?)
}

pub(super) fn test(arguments: &TestArguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let (file, network) = ModelFile::read(&arguments.model)?;
    let data = Data::read(&arguments.data, &arguments.reading)?;
    data.require_dimension_of(&network, &arguments.model)?;
    if file
        .fit
        .is_some_and(|fit| fit["points_sha256"] == data.digest())
    {
        say(
            "warning: the model was fitted to these very points, so the p-value is too kind; test on points that `fit` never saw",
        );
    }
    let settings = TestSettings {
        seed: arguments.computing.seed,
        bandwidth: arguments.bandwidth,
    };
    let outcome =
        own_data::test(&network, data.points(), &settings).map_err(|error| match error {
            OwnDataError::TooFewPoints { .. } => data.blame(error),
            _ => blame(&arguments.model, error),
        })?;
    let row = vec![outcome.n as f64, outcome.ksd, outcome.p_value];
    print(&["n", "ksd", "p_value"], &Matrix::new(3, row))
}

/// The points of `DATA`, and what to call it.
struct Data<'a> {
    name: &'a Path,
    file: PointFile,
}

impl<'a> Data<'a> {
    /// Reads the points, and says how they were understood.
    fn read(path: &'a Path, reading: &Reading) -> Result<Self, Failure> {
        let options = reading.options();
        let (name, file) = if path == "-" {
            let name = Path::new("standard input");
            (name, files::read_points_from(io::stdin(), name, &options)?)
        } else {
            (path, files::read_points(path, &options)?)
        };
        let columns = match &file.columns[..] {
            [only] => format!("column {only}"),
            [first, second, _, _, _, .., last] => format!("columns {first}, {second}, …, {last}"),
            all => format!("columns {}", all.join(", ")),
        };
        let count = file.points.len();
        say(format!(
            "read {count} point{} of dimension {} from {} ({}: {columns})",
            if count == 1 { "" } else { "s" },
            file.points.dimension(),
            name.display(),
            file.coordinates
        ));
        for note in &file.notes {
            say(format!("note: {note}"));
        }
        Ok(Self { name, file })
    }

    fn points(&self) -> &Points {
        &self.file.points
    }

    fn blame(&self, problem: impl ToString) -> Failure {
        blame(self.name, problem)
    }

    fn require_dimension_of(&self, network: &Network, model: &Path) -> Result<(), Failure> {
        let (found, needed) = (self.points().dimension(), network.dimension());
        if found == needed {
            return Ok(());
        }
        Err(self.blame(format!(
            "line {}: the points have dimension {found}, but the model {} has dimension {needed}; \
             check --coordinates and --columns, or use another model",
            self.file.first_line,
            model.display()
        )))
    }

    /// A fingerprint of the points, by which `test` knows the ones that a model was fitted to.
    fn digest(&self) -> String {
        let mut hasher = Sha256::new();
        for value in self.points().values() {
            hasher.update(value.to_le_bytes());
        }
        format!("{:x}", hasher.finalize())
    }
}

fn blame(file: &Path, problem: impl ToString) -> Failure {
    format!("{}: {}", file.display(), problem.to_string()).into()
}

fn print(header: &[impl AsRef<str>], rows: &Matrix) -> Result<(), Failure> {
    let stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    Ok(files::write_numbers(stdout, header, rows)?)
}

fn report_fit(fit: &Fit) {
    say(format!(
        "fitted {} neurons to {} points, with {} more for validation; kept step {}",
        fit.network.width(),
        fit.training_points,
        fit.validation_points,
        fit.stopped_at
    ));
    say(format!(
        "validation NLL {:.4} nats a point (uniform: {:.4})",
        fit.validation_nll, fit.uniform_nll
    ));
    report_log_partition(fit.log_partition);
    for warning in &fit.warnings {
        say(format!("warning: {warning}"));
    }
}

fn report_log_partition(log_z: LogPartition) {
    say(format!("log Z = {:.4} ± {:.1e}", log_z.value, log_z.error));
}

fn warn_if_untrusted(log_z: LogPartition, consequence: &str) {
    if !log_z.trusted {
        say(format!(
            "warning: log Z cannot be trusted, so {consequence}"
        ));
    }
}
