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

pub(super) use subject::{Style, Subject};

use super::OwnDataError;

/// The SVG of a density, with its points if there are any.
pub(super) fn svg(subject: &Subject) -> Result<String, OwnDataError> {
    match subject.density.model().dimension() {
        2 => Ok(circle::draw(subject)),
        3 => Ok(map::draw(subject)),
        // Above D = 3 the picture is made of draws.
        _ if subject.draws.is_empty() => Err(OwnDataError::Unresolved),
        _ => Ok(plane::draw(subject)),
    }
}
