//! Pixels: images to embed in an SVG, and the SVG itself as a PNG.

use base64::prelude::{BASE64_STANDARD, Engine};
use resvg::tiny_skia::{ColorU8, Pixmap, Transform};
use resvg::usvg::Tree;

use super::DrawError;
use super::font::svg_options;

/// Pixels of a PNG to a pixel of its SVG: about 270 dpi across a page of text.
pub(crate) const RESOLUTION: f64 = 1.5;

/// A grid of pixels, such as a heat map.
pub(super) struct Image {
    pub columns: usize,
    /// Red, green, blue and opacity, row by row from the top.
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    pub(super) fn data_url(&self) -> Result<String, DrawError> {
        let rows = self.pixels.len() / self.columns;
        let mut pixmap = blank(self.columns as u32, rows as u32)?;
        for (pixel, &[r, g, b, a]) in pixmap.pixels_mut().iter_mut().zip(&self.pixels) {
            *pixel = ColorU8::from_rgba(r, g, b, a).premultiply();
        }
        let png = pixmap.encode_png().map_err(DrawError::new)?;
        let encoded = BASE64_STANDARD.encode(png);
        Ok(format!("data:image/png;base64,{encoded}"))
    }
}

/// The bytes of a picture's PNG.
pub(crate) fn png(svg: &str) -> Result<Vec<u8>, DrawError> {
    rasterise(svg, RESOLUTION)?
        .encode_png()
        .map_err(DrawError::new)
}

pub(super) fn rasterise(svg: &str, resolution: f64) -> Result<Pixmap, DrawError> {
    let tree = parse(svg)?;
    let scale = resolution as f32;
    let (width, height) = (tree.size().width() * scale, tree.size().height() * scale);
    let mut pixmap = blank(width as u32, height as u32)?;
    let enlarge = Transform::from_scale(scale, scale);
    resvg::render(&tree, enlarge, &mut pixmap.as_mut());
    Ok(pixmap)
}

pub(super) fn parse(svg: &str) -> Result<Tree, DrawError> {
    Tree::from_str(svg, &svg_options()).map_err(DrawError::new)
}

fn blank(columns: u32, rows: u32) -> Result<Pixmap, DrawError> {
    Pixmap::new(columns, rows)
        .ok_or_else(|| DrawError::new(format!("no image has {columns} × {rows} pixels")))
}
