//! Pixels: images to embed in an SVG, and the SVG itself as a PNG.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use resvg::tiny_skia::{ColorU8, Pixmap, Transform};
use resvg::usvg::{Options, Resolvers, Tree};

use super::style::Colour;
use super::text::EmbeddedFont;
use super::{Point, Rect};
use crate::figures::error::FigureError;
use crate::files::write_atomically;

/// Pixels of a PNG to a pixel of its SVG: about 270 dpi across a page of text.
pub(crate) const RESOLUTION: f64 = 1.5;

/// A grid of pixels, such as a heat map.
pub(crate) struct Image {
    columns: u32,
    rows: u32,
    /// Red, green, blue and opacity, row by row.
    pixels: Vec<[u8; 4]>,
}

impl Image {
    /// An image from its pixels (red, green, blue, opacity), row by row from the top.
    pub fn new(columns: usize, pixels: Vec<[u8; 4]>) -> Self {
        let rows = pixels.len().checked_div(columns).unwrap_or(0);
        Self {
            columns: columns as u32,
            rows: rows as u32,
            pixels,
        }
    }

    /// An image that fills `area` at the resolution of the PNG. `colour` is asked for each pixel's
    /// centre, as fractions of the way across and down; `None` is transparent.
    pub fn from_fn(area: Rect, colour: impl Fn(Point) -> Option<Colour>) -> Self {
        let count = |length: f64| (length * RESOLUTION).round().max(1.0) as usize;
        let (columns, rows) = (count(area.width), count(area.height));
        let fraction = |index: usize, count: usize| (index as f64 + 0.5) / count as f64;
        let pixels = (0..columns * rows)
            .map(|i| colour((fraction(i % columns, columns), fraction(i / columns, rows))))
            .map(|colour| colour.map_or([0; 4], |[r, g, b]| [r, g, b, u8::MAX]));
        Self::new(columns, pixels.collect())
    }

    pub(super) fn data_url(&self) -> Result<String, FigureError> {
        let mut pixmap = blank(self.columns, self.rows)?;
        for (pixel, &[r, g, b, a]) in pixmap.pixels_mut().iter_mut().zip(&self.pixels) {
            *pixel = ColorU8::from_rgba(r, g, b, a).premultiply();
        }
        let png = pixmap.encode_png().map_err(FigureError::drawing)?;
        Ok(format!(
            "data:image/png;base64,{}",
            BASE64_STANDARD.encode(png)
        ))
    }
}

/// Writes a picture to `png_path`, and its SVG beside it, each atomically. Returns both paths.
pub(crate) fn save(svg: &str, png_path: &Path) -> Result<Vec<PathBuf>, FigureError> {
    let svg_path = png_path.with_extension("svg");
    write_atomically(png_path, &png(svg)?)?;
    write_atomically(&svg_path, svg.as_bytes())?;
    Ok(vec![png_path.to_owned(), svg_path])
}

/// The bytes of a picture's PNG.
pub(crate) fn png(svg: &str) -> Result<Vec<u8>, FigureError> {
    rasterise(svg, RESOLUTION)?
        .encode_png()
        .map_err(FigureError::drawing)
}

pub(super) fn rasterise(svg: &str, resolution: f64) -> Result<Pixmap, FigureError> {
    let tree = parse(svg)?;
    let scale = resolution as f32;
    let (width, height) = (tree.size().width() * scale, tree.size().height() * scale);
    let mut pixmap = blank(width as u32, height as u32)?;
    resvg::render(
        &tree,
        Transform::from_scale(scale, scale),
        &mut pixmap.as_mut(),
    );
    Ok(pixmap)
}

pub(super) fn parse(svg: &str) -> Result<Tree, FigureError> {
    let resolvers = Resolvers {
        font: &EmbeddedFont,
        ..Resolvers::default()
    };
    Tree::from_str(svg, &Options::default(), &resolvers).map_err(FigureError::drawing)
}

fn blank(columns: u32, rows: u32) -> Result<Pixmap, FigureError> {
    Pixmap::new(columns, rows)
        .ok_or_else(|| FigureError::drawing(format!("no image has {columns} × {rows} pixels")))
}
