//! The picture of a model: a polar plot on the circle, a map on 𝕊², and above that the plane in
//! which its energy varies most.
//!
//! Everything is drawn from log-densities, scores and draws, so any kind of model will do.

mod circle;
mod coastlines;
mod field;
mod graticule;
mod heat_map;
mod map;
mod plane;
mod projection;
mod region;
mod subject;

pub(crate) use subject::Options;

use self::subject::Subject;
use crate::model::Model;
use crate::own_data::Density;
use crate::plot::DrawError;
use crate::sec3_setting::Points;

/// The SVG of a density, with `points` of the same dimension if there are any.
pub(crate) fn svg(
    density: &Density<Model>,
    points: Option<&Points>,
    options: &Options,
) -> Result<String, DrawError> {
    let subject = Subject::new(density, points, options);
    match density.model().dimension() {
        2 => circle::draw(&subject),
        3 => map::draw(&subject),
        _ => plane::draw(&subject),
    }
}
