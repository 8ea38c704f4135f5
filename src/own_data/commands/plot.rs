//! The command `plot`, and the picture of `fit --plot`.

use std::path::{Path, PathBuf};

use super::data::{Data, Reading, blame};
use super::{
    destination::{self, File},
    output::warn_if_untrusted,
};
use crate::files::{ModelFile, OutputKind};
use crate::own_data::maps;
use crate::plot::{font_warning, png, text::decimal};
use crate::terminal::{Computing, Failure, Replacing, say};
use crate::{Model, own_data::Density};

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
    reading: Reading,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    computing: Computing,
}

#[derive(clap::Args, Default)]
pub(super) struct Style {
    /// The picture's title [default: the names of the files]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// On the circle, put 0° at the top and run clockwise, as bearings do
    #[arg(long)]
    compass: bool,
    /// On the sphere, show all of it, and not just the region of the points
    #[arg(long)]
    world: bool,
    /// On the sphere, draw coastlines [default: unless the points are known not to be places]
    #[arg(long, overrides_with = "no_coastlines")]
    coastlines: bool,
    /// Leave the coastlines out
    #[arg(long)]
    no_coastlines: bool,
}

impl Style {
    /// Refuses an option that a model of this dimension would ignore.
    fn suit(&self, dimension: usize) -> Result<(), String> {
        let options = [
            (self.compass, "--compass", 2),
            (self.world, "--world", 3),
            (self.coastlines, "--coastlines", 3),
        ];
        match options
            .iter()
            .find(|option| option.0 && option.2 != dimension)
        {
            Some((_, flag, needed)) => Err(format!(
                "its dimension is {dimension}, but {flag} needs {needed}; leave that option out"
            )),
            None => Ok(()),
        }
    }
}

pub(super) fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let known = [".png", ".svg"].map(|ending| text.to_lowercase().ends_with(ending));
    let problem = "the picture is a PNG or an SVG, so end its name with .png or .svg";
    known.contains(&true).then(|| text.into()).ok_or(problem)
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.computing.start_threads()?;
    let (path, out, seed) = (&arguments.model, &arguments.out, arguments.computing.seed);
    let mut taken = vec![("the model", path.as_path())];
    taken.extend(arguments.data.as_deref().map(|data| ("the data", data)));
    let force = arguments.replacing.force;
    destination::check("--out", out, OutputKind::picture(out), force, &taken)?;

    let (file, model) = ModelFile::read(path)?;
    (arguments.style.suit(model.dimension())).map_err(|problem| blame(path, problem))?;
    let read = |data| Data::read(data, &arguments.reading);
    let data = arguments.data.as_deref().map(read).transpose()?;
    let mut title = format!("The density of {}", file_name(path));
    if let Some(data) = &data {
        data.require_dimension_of(&model, path)?;
        title += &format!(", and the points of {}", file_name(data.name));
    }
    let density = Density::of(model, seed).map_err(|error| blame(path, error))?;
    warn_if_untrusted(
        density.log_partition(),
        "the picture may miss some of the model's mass",
    );
    let picture = Picture {
        title,
        style: &arguments.style,
        file: &file,
        data: data.as_ref(),
        seed,
    };
    destination::write(&[picture.file(&density, out)?], force)
}

/// What a picture shows beside the density.
pub(super) struct Picture<'a> {
    /// The title, unless the user gives one.
    pub title: String,
    pub style: &'a Style,
    pub file: &'a ModelFile,
    pub data: Option<&'a Data<'a>>,
    pub seed: u64,
}

impl Picture<'_> {
    /// The picture in the format that `path` ends in.
    pub fn file<'p>(self, density: &Density<Model>, path: &'p Path) -> Result<File<'p>, Failure> {
        let (style, record) = (self.style, self.file.fit());
        let places = record.and_then(|record| record["places"].as_bool());
        let places = places.or(self.data.map(Data::are_places)).unwrap_or(true);
        let options = maps::Options {
            title: style.title.clone().unwrap_or(self.title),
            remark: record.and_then(validation).unwrap_or_default(),
            seed: self.seed,
            compass: style.compass,
            coastlines: style.coastlines || places && !style.no_coastlines,
            world: style.world,
        };
        let svg = maps::svg(density, self.data.map(Data::points), &options)?;
        if let Some(warning) = font_warning(&svg) {
            say(format!("warning: {warning}"));
        }
        let kind = OutputKind::picture(path);
        let bytes = match kind {
            OutputKind::Svg => svg.into_bytes(),
            _ => png(&svg)?,
        };
        Ok((path, kind, kind.marked(bytes)))
    }
}

/// A sentence on how good the fit was, from the record that `fit` leaves in a model file.
fn validation(record: &serde_json::Value) -> Option<String> {
    Some(format!(
        "Negative log-likelihood of the fit’s {} validation points: {} nats a point, against {} \
         for the uniform law.",
        record["validation_points"].as_u64()?,
        decimal(record["validation_nll"].as_f64()?, 3),
        decimal(record["uniform_nll"].as_f64()?, 3),
    ))
}
