//! The command `plot`, and the picture of `fit --plot`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::destination::{self, File};
use super::{data::Data, stored::Stored};
use crate::files::{OutputKind, PointOptions};
use crate::own_data::Density;
use crate::own_data::maps::{self, Style, Subject};
use crate::plot::{font_warning, png, text::decimal};
use crate::terminal::{Computing, Failure, Replacing, say};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A model, from `fit` or written by hand
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// A table of points to draw over it, or - for standard input
    data: Option<PathBuf>,
    /// Where to write the picture
    #[arg(long, value_name = "FILE.png|svg", value_parser = picture_path)]
    out: PathBuf,
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    reading: PointOptions,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    computing: Computing,
}

pub(super) fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let known = [".png", ".svg"].map(|ending| text.to_lowercase().ends_with(ending));
    let problem = "the picture is a PNG or an SVG, so end its name with .png or .svg";
    known.contains(&true).then(|| text.into()).ok_or(problem)
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let (path, out, seed) = (&arguments.model, &arguments.out, arguments.computing.seed);
    let mut taken = vec![("the model", path.as_path())];
    taken.extend(arguments.data.as_deref().map(|data| ("the data", data)));
    let force = arguments.replacing.force;
    destination::check("--out", out, OutputKind::picture(out), force, &taken)?;

    let (stored, mut style) = (Stored::read(path)?, arguments.style.clone());
    let flags = [
        (style.compass, "--compass", 2),
        (style.world, "--world", 3),
        (style.coastlines, "--coastlines", 3),
    ];
    for (_, flag, needed) in flags.into_iter().filter(|flag| flag.0) {
        stored.require_dimension(flag, needed)?;
    }
    let read = |data| Data::read(data, &arguments.reading);
    let data = arguments.data.as_deref().map(read).transpose()?;
    let mut title = format!("The density of {}", file_name(path));
    if let Some(data) = &data {
        stored.require_same_sphere(data)?;
        title += &format!(", and the points of {}", file_name(data.name));
    }
    style.title.get_or_insert(title);
    let density = stored.density(seed, "the picture may miss some of the model's mass")?;
    let file = picture(&density, &stored.record, data.as_ref(), style, seed, out)?;
    destination::write(&[file], force)
}

/// The picture of a density, in the format that `path` ends in. `record` is the account of its fit.
pub(super) fn picture<'a>(
    density: &Density<crate::Model>,
    record: &Value,
    data: Option<&Data>,
    mut style: Style,
    seed: u64,
    path: &'a Path,
) -> Result<File<'a>, Failure> {
    let file = data.map(|data| &data.file);
    let remark = validation(record).unwrap_or_default();
    let are_places = (record["places"].as_bool()).or(file.map(|file| file.are_places()));
    style.coastlines |= are_places.unwrap_or(true) && !style.no_coastlines;
    let points = file.map(|file| &file.points);
    let svg = maps::svg(&Subject::new(density, points, style, remark, seed))?;
    if let Some(warning) = font_warning(&svg) {
        say!("warning: {warning}");
    }
    let kind = OutputKind::picture(path);
    let bytes = match kind {
        OutputKind::Svg => svg.into_bytes(),
        _ => png(&svg)?,
    };
    Ok((path, kind, kind.marked(bytes)))
}

/// A sentence on how good the fit was, from the record that `fit` leaves in a model file.
fn validation(record: &Value) -> Option<String> {
    Some(format!(
        "Negative log-likelihood of the fit’s {} validation points: {} nats a point, against {} \
         for the uniform law.",
        record["validation_points"].as_u64()?,
        decimal(record["validation_nll"].as_f64()?, 3),
        decimal(record["uniform_nll"].as_f64()?, 3),
    ))
}
