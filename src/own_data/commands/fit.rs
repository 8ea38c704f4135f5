//! The command `fit`.

use std::path::{Path, PathBuf};

use super::data::{Data, Reading};
use super::plot::{Picture, Style, file_name, picture_path};
use super::{destination, output::report_log_partition};
use crate::files::{ModelFile, OutputKind};
use crate::model::Model;
use crate::own_data::{self, AutoFit, Density, FitProgress, FitSettings, MAX_NEURONS};
use crate::terminal::{Computing, Failure, Replacing, progress_bar, say};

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
    reading: Reading,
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
    let force = arguments.replacing.force;
    let model = destination::check(
        "--model",
        &arguments.model,
        OutputKind::Model,
        force,
        &[("the data", source)],
    )?;
    let taken = [("the data", source), ("the model", &model)];
    if let Some(path) = &arguments.plot {
        destination::check("--plot", path, OutputKind::picture(path), force, &taken)?;
    }
    let data = Data::read(&arguments.data, &arguments.reading)?;

    let settings = FitSettings {
        seed: arguments.computing.seed,
        neurons: arguments.neurons.map(|count| count as usize),
    };
    let bar = progress_bar("fitting", 1);
    let progress = |at: FitProgress| {
        bar.set_length(at.steps as u64);
        bar.set_position(at.step as u64);
        bar.set_message(format!(" validation NLL {:.3}", at.validation_nll));
    };
    let fit = match arguments.base {
        Base::Uniform => own_data::fit(data.points(), &settings, progress).map(AutoFit::plain),
        Base::Auto => own_data::fit_with_auto_base(data.points(), &settings, progress),
    };
    drop(bar);
    let fit = fit.map_err(|error| data.blame(error))?;
    report_fit(&fit, arguments.base);

    let file = ModelFile::from(&fit.model).with_fit(serde_json::json!({
        "release": env!("CARGO_PKG_VERSION"),
        "seed": settings.seed,
        "points_sha256": own_data::testing::digest(data.points()),
        "places": data.are_places(),
        "training_points": fit.plain.training_points,
        "validation_points": fit.plain.validation_points,
        "stopped_at": fit.plain.stopped_at,
        "validation_nll": fit.validation_nll,
        "uniform_nll": fit.plain.uniform_nll,
        "von_mises_fisher_nll": fit.plain.von_mises_fisher_nll,
        "kernel_nll": fit.plain.kernel_nll,
        "log_z": fit.log_partition.value,
        "log_z_error": fit.log_partition.error,
    }));
    let picture = arguments.plot.as_deref().map(|path| {
        let picture = Picture {
            title: format!("Density fitted to {}", file_name(data.name)),
            style: &Style::default(),
            file: &file,
            data: Some(&data),
            seed: settings.seed,
        };
        let density = Density::of(fit.model, settings.seed)?;
        picture.file(&density, path)
    });
    let path = arguments.model.as_path();
    let mut set = vec![(path, OutputKind::Model, file.to_json(path)?)];
    // A picture that could not be drawn costs no fit.
    let drawn = picture.map_or(Ok(()), |picture| picture.map(|file| set.push(file)));
    destination::write(&set, force).and(drawn)
}

fn report_fit(fit: &AutoFit, base: Base) {
    let plain = &fit.plain;
    let split = format!(
        "{} points, with {} more for validation",
        plain.training_points, plain.validation_points
    );
    let mut rivals = format!(
        "von Mises–Fisher law {:.4}, kernel estimate {:.4}",
        plain.von_mises_fisher_nll, plain.kernel_nll
    );
    let note = if let Model::Tilted(tilted) = &fit.model {
        let tilt = tilted
            .tilt()
            .map_or("no network improved on it".into(), |tilt| {
                format!("a network of {} tilts it", neurons(tilt.neuron_count()))
            });
        let most = own_data::fitting::most_points(tilted.base().centres().dimension());
        let part = match plain.training_points > most {
            true => "a subsample of ",
            false => "",
        };
        say(format!("fitted a kernel estimate to {part}{split}; {tilt}"));
        rivals += &format!(", plain network {:.4}", plain.validation_nll);
        Some(format!(
            "the model holds {} of your points, so whoever has the file has them",
            tilted.base().centres().len()
        ))
    } else {
        let (size, step) = (neurons(plain.network.neuron_count()), plain.stopped_at);
        say(format!("fitted {size} to {split}; kept step {step}"));
        match base {
            Base::Auto => Some("a kernel base was not clearly better, so the model is a plain network".into()),
            Base::Uniform => plain.kernels_are_better.then(|| {
                "the kernel estimate is clearly better on these points; --base auto builds on it".into()
            }),
        }
    };
    say(format!(
        "validation NLL {:.4} nats a point (uniform: {:.4})",
        fit.validation_nll, plain.uniform_nll
    ));
    say(format!("on the same points: {rivals}"));
    report_log_partition(fit.log_partition);
    if let Some(note) = note {
        say(format!("note: {note}"));
    }
    for warning in &fit.warnings {
        say(format!("warning: {warning}"));
    }
}

fn neurons(count: usize) -> String {
    format!("{count} neuron{}", if count == 1 { "" } else { "s" })
}
