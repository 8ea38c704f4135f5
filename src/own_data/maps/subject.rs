//! What every picture of a model starts from: its density, draws from it, and the points to show.

use crate::compute::Matrix;
use crate::model::Model;
use crate::own_data::Density;
use crate::plot::{Canvas, Page, Rect};
use crate::sec3_setting::Points;

/// These place the share of the mass within a contour to about 0.4%.
const DRAWS: usize = 20_000;
/// High dimensions get fewer draws, so that they have no more coordinates than this in all.
const MOST_COORDINATES: usize = 1 << 21;
/// More dots than this only hide the density.
const MOST_DOTS: usize = 15_000;

/// What the user chooses.
#[derive(Default)]
pub(crate) struct Options {
    pub title: String,
    /// Sentences for the end of the footnote.
    pub remark: String,
    /// The seed of the draws.
    pub seed: u64,
    /// On the circle: whether 0° is at the top, with angles running clockwise.
    pub compass: bool,
    /// On 𝕊²: whether it is the Earth.
    pub coastlines: bool,
    /// On 𝕊²: whether to show all of it, even if a region holds the points.
    pub world: bool,
}

pub(super) struct Subject<'a> {
    pub density: &'a Density<Model>,
    pub options: &'a Options,
    pub points: Option<&'a Points>,
    /// The points to draw: all of them, or evenly many from every part of the file.
    pub dots: Points,
    /// There are none if the model is too sharp to sample.
    pub draws: Points,
}

impl<'a> Subject<'a> {
    pub fn new(
        density: &'a Density<Model>,
        points: Option<&'a Points>,
        options: &'a Options,
    ) -> Self {
        let dimension = density.model().dimension();
        let none = || Points::from_unit_rows(Matrix::zeros(0, dimension));
        let thin = |points: &Points| {
            let shown = points.len().min(MOST_DOTS);
            points.select((0..shown).map(|k| k * points.len() / shown))
        };
        let draws = density.sample(DRAWS.min(MOST_COORDINATES / dimension), options.seed);
        Self {
            density,
            options,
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
        let page = Page {
            title: &self.options.title,
            note: (!sound).then_some(warning),
            footnote: &format!("{caption}{}", self.options.remark),
            size,
        };
        page.draw(draw)
    }
}

/// The value that has this `share` of some values below it, unless there are none.
pub(super) fn quantile(values: &[f64], share: f64) -> Option<f64> {
    let index = (share * values.len().checked_sub(1)? as f64).round() as usize;
    Some(
        *values
            .to_vec()
            .select_nth_unstable_by(index, f64::total_cmp)
            .1,
    )
}
