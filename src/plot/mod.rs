//! Drawing, in one style for every picture of the crate.
//!
//! A picture is an SVG, written through plotters and rasterised by resvg with a font that is
//! compiled in, so it comes out the same on a machine with no fonts at all.
//!
//! A picture of curves is plain data. [`Panels`] is a grid, each [`Panel`] has two [`Axis`] and
//! some [`Series`], and each series has a [`Look`].
//!
//! Any other picture is drawn by hand. A [`page()`] sets the title and the footnote, and lends out a
//! [`Canvas`] for the rest: [`Chart`]s, images with their [`ColourScale`], and a [`Legend`].
//! [`png`] rasterises either kind.
//!
//! Lengths are in pixels of the SVG, from its top left corner.

pub(crate) mod animation;
mod axis;
mod canvas;
mod chart;
mod colour_scale;
pub(crate) mod curves;
mod font;
mod legend;
pub(crate) mod names;
mod page;
mod panels;
mod raster;
mod series;
pub(crate) mod sphere;
pub(crate) mod style;
pub(crate) mod text;

pub(crate) use axis::Axis;
pub(crate) use canvas::{Canvas, Point, Rect};
pub(crate) use chart::Chart;
pub(crate) use colour_scale::ColourScale;
pub(crate) use font::{Font, font_warning};
pub(crate) use legend::Legend;
pub(crate) use page::page;
pub(crate) use panels::{Panel, Panels};
pub(crate) use plotters::style::text_anchor::HPos;
pub(crate) use raster::png;
pub(crate) use series::Series;
pub(crate) use style::Look;
