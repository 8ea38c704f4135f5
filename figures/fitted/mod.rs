//! The picture of `fit --plot`: the density with the points where the sphere can be drawn, and the
//! learning curve where it cannot.

mod circle;
mod learning;
mod map;
mod projection;

use super::FigureError;
use super::draw::{self, text};
use crate::compute::Matrix;
use crate::own_data::Fit;
use crate::sec3_setting::{Energy, Points, log_surface_area};

/// More dots than this only hide the density.
const MOST_DOTS: usize = 15_000;

/// The PNG of a fit to `points`, which came from the file `name`.
pub(crate) fn png(fit: &Fit, points: &Points, name: &str) -> Result<Vec<u8>, FigureError> {
    let subject = Subject { fit, points, name };
    draw::png(&match points.dimension() {
        2 => circle::draw(&subject)?,
        3 => map::draw(&subject)?,
        _ => learning::draw(&subject)?,
    })
}

struct Subject<'a> {
    fit: &'a Fit,
    points: &'a Points,
    name: &'a str,
}

impl Subject<'_> {
    /// The log-density against surface measure at each of some unit vectors.
    fn log_densities(&self, at: &Matrix) -> Vec<f64> {
        let constant = self.fit.log_partition.value + log_surface_area(at.width());
        let energies = self.fit.network.energies(at);
        energies.into_iter().map(|f| -f - constant).collect()
    }

    /// The points to draw: all of them, or evenly many from every part of the file.
    fn dots(&self) -> Points {
        let (all, shown) = (self.points.len(), self.points.len().min(MOST_DOTS));
        self.points.select((0..shown).map(|k| k * all / shown))
    }

    /// What the dots stand for, as the end of a sentence.
    fn dots_are(&self) -> String {
        match self.points.len() {
            all @ ..=MOST_DOTS => format!("the {all} points"),
            all => format!("{MOST_DOTS} of the {all} points"),
        }
    }

    /// The notice of a picture whose scale may be off.
    fn doubt(&self) -> Option<&'static str> {
        let doubt = "log Z is uncertain: every density here may be off by one factor.";
        (!self.fit.log_partition.trusted).then_some(doubt)
    }

    /// A sentence on how good the fit is.
    fn verdict(&self) -> String {
        format!(
            "Negative log-likelihood of the {} validation points: {} nats a point, against {} for \
             the uniform law.",
            self.fit.validation_points,
            text::decimal(self.fit.validation_nll, 3),
            text::decimal(self.fit.uniform_nll, 3),
        )
    }
}
