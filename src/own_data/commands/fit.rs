//! The command `fit`.

use std::path::{Path, PathBuf};

use super::data::{Data, counted};
use super::plot::{file_name, picture, picture_path};
use super::{destination, stored::report_log_partition};
use crate::files::{ModelFile, OutputKind, PointOptions};
use crate::own_data::fitting::{self, Fit, FitProgress, FitSettings, MAX_NEURONS};
use crate::own_data::{Density, maps::Style, testing::fitted_points::digest};
use crate::terminal::{Computing, Failure, Replacing, progress_bar, say};
use crate::{Model, Network};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A table of at least 20 points, or - for standard input
    data: PathBuf,
    /// Where to write the model
    #[arg(long, value_name = "MODEL.json")]
    model: PathBuf,
    /// The number of neurons, at most 16384 [default: as many as the data call for]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_NEURONS as i64))]
    neurons: Option<u32>,
    /// The base measure, which the network tilts; auto may choose a kernel estimate, and the model then holds the points
    #[arg(long, value_enum, default_value_t = Base::Uniform)]
    base: Base,
    /// Also draw the model and the points, as `plot` would
    #[arg(long, value_name = "FILE.png|svg", value_parser = picture_path)]
    plot: Option<PathBuf>,
    #[command(flatten)]
    reading: PointOptions,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    computing: Computing,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Base {
    Uniform,
    Auto,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let source = match arguments.data.to_str() {
        Some("-") => Path::new("/dev/stdin"),
        _ => &arguments.data,
    };
    let (path, force) = (arguments.model.as_path(), arguments.replacing.force);
    let mut taken = vec![("the data", source)];
    let model = destination::check("--model", path, OutputKind::Model, force, &taken)?;
    taken.push(("the model", &model));
    if let Some(path) = &arguments.plot {
        destination::check("--plot", path, OutputKind::picture(path), force, &taken)?;
    }
    let data = Data::read(&arguments.data, &arguments.reading)?;

    let settings = FitSettings {
        seed: arguments.computing.seed,
        neurons: arguments.neurons.map(|count| count as usize),
    };
    let bar = progress_bar("fitting");
    let progress = |at: FitProgress| {
        bar.set_length(at.steps as u64);
        bar.set_position(at.step as u64);
        bar.set_message(format!(" validation NLL {:.3}", at.validation_nll));
    };
    let fit = match arguments.base {
        Base::Uniform => fitting::fit(&data.file.points, &settings, progress),
        Base::Auto => fitting::fit_with_auto_base(&data.file.points, &settings, progress),
    };
    drop(bar);
    let fit = fit.map_err(|error| data.blame(error))?;
    report_fit(&fit, arguments.base);

    let record = serde_json::json!({
        "release": env!("CARGO_PKG_VERSION"),
        "seed": settings.seed,
        "points_sha256": digest(&data.file.points),
        "places": data.file.are_places(),
        "training_points": fit.training_points,
        "validation_points": fit.validation_points,
        "stopped_at": fit.stopped_at,
        "validation_nll": fit.validation_nll,
        "uniform_nll": fit.uniform_nll,
        "von_mises_fisher_nll": fit.von_mises_fisher_nll,
        "kernel_nll": fit.kernel_nll,
        "log_z": fit.log_partition.value,
        "log_z_error": fit.log_partition.error,
    });
    let mut file = ModelFile::from(&fit.model);
    *file.fit_mut() = Some(record.clone());
    let mut set = vec![(path, OutputKind::Model, file.to_json(path)?)];
    let picture = arguments.plot.as_deref().map(|path| {
        let title = Some(format!("Density fitted to {}", file_name(data.name)));
        let style = Style {
            title,
            ..Style::default()
        };
        let density = Density::of(fit.model, settings.seed)?;
        picture(&density, &record, Some(&data), style, settings.seed, path)
    });
    // A picture that could not be drawn costs no fit.
    let drawn = picture.map_or(Ok(()), |picture| picture.map(|file| set.push(file)));
    destination::write(&set, force).and(drawn)
}

fn report_fit(fit: &Fit, base: Base) {
    let (training, validation) = (fit.training_points, fit.validation_points);
    let split = format!("{training} points, with {validation} more for validation");
    let (law, kernels) = (fit.von_mises_fisher_nll, fit.kernel_nll);
    let mut rivals = format!("von Mises–Fisher law {law:.4}, kernel estimate {kernels:.4}");
    let neurons = |network: &Network| counted(network.neuron_count(), "neuron");
    let note = if let Model::Tilted(tilted) = &fit.model {
        let size = tilted.tilt().map(neurons);
        let tilt = size.map(|size| format!("a network of {size} tilts it"));
        let tilt = tilt.as_deref().unwrap_or("no network improved on it");
        let is_part = training > fitting::most_points(fit.model.dimension());
        let part = if is_part { "a subsample of " } else { "" };
        say!("fitted a kernel estimate to {part}{split}; {tilt}");
        rivals += &format!(", plain network {:.4}", fit.network_nll);
        let held = tilted.base().centres().len();
        &format!("the model holds {held} of your points, so whoever has the file has them")
    } else {
        let (size, step) = (neurons(&fit.network), fit.stopped_at);
        say!("fitted {size} to {split}; kept step {step}");
        let no_better = "a kernel base was not clearly better, so the model is a plain network";
        let better =
            "the kernel estimate is clearly better on these points; --base auto builds on it";
        match base {
            Base::Auto => no_better,
            Base::Uniform if fit.kernels_are_better => better,
            Base::Uniform => "",
        }
    };
    let (nll, uniform) = (fit.validation_nll, fit.uniform_nll);
    say!("validation NLL {nll:.4} nats a point (uniform: {uniform:.4})");
    say!("on the same points: {rivals}");
    report_log_partition(fit.log_partition);
    if !note.is_empty() {
        say!("note: {note}");
    }
    (fit.warnings.iter()).for_each(|warning| say!("warning: {warning}"));
}
