//! Drawing, in one style for every picture of the crate.
//!
//! A picture is an SVG, written through plotters and rasterised by resvg with a font that is
//! compiled in, so it comes out the same on a machine with no fonts at all. A [`Page`] sets the
//! title and the footnote and lends out a [`Canvas`]; on it go [`Chart`]s with their [`Axis`],
//! [`Image`]s with their [`ColourScale`], and a [`Legend`]. Then [`save`] writes PNG and SVG.
//!
//! Lengths are in pixels of the SVG, from its top left corner.

pub(crate) mod animation;
mod axis;
mod canvas;
mod chart;
mod colour_scale;
pub(crate) mod curves;
mod legend;
mod page;
mod raster;
pub(crate) mod sphere;
pub(crate) mod style;
pub(crate) mod text;

pub(crate) use axis::Axis;
pub(crate) use canvas::{Canvas, Point, Rect};
pub(crate) use chart::Chart;
pub(crate) use colour_scale::ColourScale;
pub(crate) use legend::Legend;
pub(crate) use page::Page;
pub(crate) use raster::{Image, RESOLUTION, png, save};
