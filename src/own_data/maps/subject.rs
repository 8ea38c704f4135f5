//! What every picture of a model starts from: its density, draws from it, and the points to show.

use crate::compute::Matrix;
use crate::own_data::Density;
use crate::plot::{Canvas, Rect, page};
use crate::sec3_setting::Points;

/// The draws from the model. They give the mass within a contour to about 0.4 percentage points.
const DRAWS: usize = 20_000;
/// High dimensions get fewer draws, so that they have no more coordinates than this in all.
const MOST_COORDINATES: usize = 1 << 21;
/// More dots than this only hide the density.
const MOST_DOTS: usize = 15_000;

/// What the user chooses.
#[derive(clap::Args, Clone, Default)]
pub(crate) struct Style {
    /// The picture's title [default: the names of the files]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub title: Option<String>,
    /// On the circle, put 0° at the top and run clockwise, as bearings do
    #[arg(long)]
    pub compass: bool,
    /// On the sphere, show all of it, and not just the region of the points
    #[arg(long)]
    pub world: bool,
    /// On the sphere, draw coastlines [default: unless the points are known not to be places]
    #[arg(long, overrides_with = "no_coastlines")]
    pub coastlines: bool,
    /// Leave the coastlines out
    #[arg(long)]
    pub no_coastlines: bool,
}

pub(crate) struct Subject<'a> {
    pub density: &'a Density<crate::Model>,
    pub style: Style,
    /// Sentences for the end of the footnote.
    remark: String,
    /// The seed of the draws.
    pub seed: u64,
    pub points: Option<&'a Points>,
    /// The points to draw: all of them, or evenly many from every part of the file.
    pub dots: Points,
    /// Draws from the model. There are none if the model is too sharp to sample.
    pub draws: Points,
}

impl<'a> Subject<'a> {
    pub fn new(
        density: &'a Density<crate::Model>,
        points: Option<&'a Points>,
        style: Style,
        remark: String,
        seed: u64,
    ) -> Self {
        let dimension = density.model().dimension();
        let none = || Points::from_unit_rows(Matrix::zeros(0, dimension));
        let thin = |points: &Points| {
            let shown = points.len().min(MOST_DOTS);
            points.select((0..shown).map(|k| k * points.len() / shown))
        };
        let draws = density.sample(DRAWS.min(MOST_COORDINATES / dimension), seed);
        Self {
            density,
            style,
            remark,
            seed,
            points,
            dots: points.map_or_else(none, thin),
            draws: draws.unwrap_or_else(|_| none()),
        }
    }

    /// The log-density against surface measure.
    pub fn log_densities(&self, at: &Points) -> Vec<f64> {
        (self.density.log_densities(at)).expect("the points have the model's dimension")
    }

    /// A sentence on the `marks` that stand for the points, if there are any.
    pub fn explain(&self, marks: &str) -> String {
        match self.points.map_or(0, |points| points.len()) {
            0 => String::new(),
            1 => format!("{marks} show the one point. "),
            all @ ..=MOST_DOTS => format!("{marks} are the {all} points. "),
            all => format!("{marks} are {MOST_DOTS} of the {all} points. "),
        }
    }

    /// The SVG of a page whose footnote starts with `caption`.
    pub fn page(
        &self,
        caption: &str,
        size: (f64, f64),
        draw: impl FnOnce(&mut Canvas, Rect),
    ) -> String {
        let sound = self.density.log_partition().trusted && !self.draws.is_empty();
        let warning = "log Z is uncertain: this picture may miss some of the model’s mass.";
        let title = self.style.title.as_deref().unwrap_or_default();
        let footnote = format!("{caption}{}", self.remark);
        page(title, (!sound).then_some(warning), &footnote, size, draw)
    }
}
