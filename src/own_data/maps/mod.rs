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
use crate::own_data::{Density, OwnDataError};
use crate::sec3_setting::Points;

/// The SVG of a density, with `points` of the same dimension if there are any.
pub(crate) fn svg(
    density: &Density<Model>,
    points: Option<&Points>,
    options: &Options,
) -> Result<String, OwnDataError> {
    let subject = Subject::new(density, points, options);
    match density.model().dimension() {
        2 => Ok(circle::draw(&subject)),
        3 => Ok(map::draw(&subject)),
        // Above D = 3 the picture is made of draws.
        _ if subject.draws.is_empty() => Err(OwnDataError::Unresolved),
        _ => Ok(plane::draw(&subject)),
    }
}
