//! A run of pictures as a GIF.
//!
//! All frames share one palette, and each stores only the pixels that changed, so a still part
//! of the picture neither flickers nor takes room.

use std::collections::HashMap;

use gif::{Encoder, Frame, Repeat};
use rayon::prelude::*;
use resvg::tiny_skia::Pixmap;

use super::raster::rasterise;
use super::style::{Colour, WHITE};
use crate::figures::error::FigureError;

/// Hundredths of a second for which a frame shows.
const DELAY: u16 = 14;
/// The same for the last frame, before the loop starts again.
const PAUSE: u16 = 250;
/// The palette entry that stands for "as in the frame before".
const UNCHANGED: u8 = 0;

/// The bytes of a looping GIF of SVGs, which must all have one size.
pub(crate) fn gif(svgs: &[String]) -> Result<Vec<u8>, FigureError> {
    let frames: Vec<Pixmap> = svgs
        .par_iter()
        .map(|svg| rasterise(svg, 1.0))
        .collect::<Result<_, _>>()?;
    let last = frames
        .last()
        .ok_or_else(|| FigureError::drawing("the film has no frames"))?;
    let side = |pixels: u32| u16::try_from(pixels).map_err(FigureError::drawing);
    let (width, height) = (side(last.width())?, side(last.height())?);

    let palette = palette(&frames);
    let mut encoder = Encoder::new(Vec::new(), width, height, palette.as_flattened())
        .map_err(FigureError::drawing)?;
    encoder
        .set_repeat(Repeat::Infinite)
        .map_err(FigureError::drawing)?;
    let mut entries = HashMap::new();
    let mut showing = vec![UNCHANGED; last.pixels().len()];
    for (index, frame) in frames.iter().enumerate() {
        let changes = frame
            .pixels()
            .iter()
            .zip(&mut showing)
            .map(|(pixel, shown)| {
                let colour = [pixel.red(), pixel.green(), pixel.blue()];
                let entry = *entries
                    .entry(colour)
                    .or_insert_with(|| nearest(&palette, colour));
                if std::mem::replace(shown, entry) == entry {
                    UNCHANGED
                } else {
                    entry
                }
            });
        let frame = Frame {
            width,
            height,
            delay: if index + 1 == frames.len() {
                PAUSE
            } else {
                DELAY
            },
            transparent: Some(UNCHANGED),
            buffer: changes.collect(),
            ..Frame::default()
        };
        encoder.write_frame(&frame).map_err(FigureError::drawing)?;
    }
    encoder.into_inner().map_err(FigureError::drawing)
}

/// [`UNCHANGED`], white, and colours learnt from the first, the middle and the last frame.
fn palette(frames: &[Pixmap]) -> Vec<Colour> {
    let chosen = [0, frames.len() / 2, frames.len() - 1].map(|index| frames[index].data());
    // The background would take most of the colours for itself.
    let pixels = chosen
        .iter()
        .flat_map(|data| data.as_chunks::<4>().0)
        .filter(|pixel| pixel[..3] != WHITE);
    let pixels: Vec<[u8; 4]> = pixels.copied().collect();
    let stride = pixels.len() / usize::from(u16::MAX) + 1;
    let mut sample: Vec<u8> = pixels.into_iter().step_by(stride).flatten().collect();
    let learnt = Frame::from_rgba_speed((sample.len() / 4) as u16, 1, &mut sample, 1).palette;
    let learnt = learnt.unwrap_or_default();
    // They come sorted by their green, so the two that make way are the lightest.
    [&[WHITE; 2], learnt.as_chunks().0]
        .concat()
        .into_iter()
        .take(256)
        .collect()
}

/// The closest entry of the palette, other than [`UNCHANGED`].
fn nearest(palette: &[Colour], colour: Colour) -> u8 {
    let distance = |entry: &usize| -> u32 {
        palette[*entry]
            .iter()
            .zip(colour)
            .map(|(a, b)| u32::from(a.abs_diff(b)).pow(2))
            .sum()
    };
    (1..palette.len()).min_by_key(distance).unwrap_or(1) as u8
}
