//! Pixels: images to embed in an SVG, and the SVG itself as a PNG.

use std::fmt::Display;
use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use resvg::tiny_skia::{ColorU8, Pixmap, Transform};
use resvg::usvg::Tree;

use super::font::svg_options;

/// A PNG has this many pixels for each pixel of its SVG, which is about 270 dpi on a printed page.
pub(crate) const RESOLUTION: f64 = 1.5;

/// An image as text that an SVG can hold, or `None` if it is empty. Each pixel is red, green, blue
/// and opacity, and they run row by row from the top.
pub(super) fn data_url(columns: usize, pixels: &[[u8; 4]]) -> Option<String> {
    let mut pixmap = Pixmap::new(columns as u32, pixels.len().checked_div(columns)? as u32)?;
    for (pixel, &[r, g, b, a]) in pixmap.pixels_mut().iter_mut().zip(pixels) {
        *pixel = ColorU8::from_rgba(r, g, b, a).premultiply();
    }
    let png = pixmap.encode_png().expect("memory takes any bytes");
    let encoded = BASE64_STANDARD.encode(png);
    Some(format!("data:image/png;base64,{encoded}"))
}

/// The bytes of a picture's PNG.
pub(crate) fn png(svg: &str) -> io::Result<Vec<u8>> {
    rasterise(svg, RESOLUTION)?.encode_png().map_err(failure)
}

pub(super) fn rasterise(svg: &str, resolution: f64) -> io::Result<Pixmap> {
    let tree = Tree::from_str(svg, &svg_options()).map_err(failure)?;
    let (size, scale) = (tree.size(), resolution as f32);
    let [columns, rows] = [size.width(), size.height()].map(|side| (side * scale) as u32);
    let mut pixmap = Pixmap::new(columns, rows)
        .ok_or_else(|| failure(format!("no image has {columns} × {rows} pixels")))?;
    let enlarge = Transform::from_scale(scale, scale);
    resvg::render(&tree, enlarge, &mut pixmap.as_mut());
    Ok(pixmap)
}

/// The error of an encoder, in its own words.
pub(super) fn failure(cause: impl Display) -> io::Error {
    io::Error::other(format!("cannot draw the picture: {cause}"))
}
