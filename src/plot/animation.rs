//! A run of pictures as a GIF.
//!
//! All frames share one palette, and each stores only the pixels that changed, so a still part
//! of the picture neither flickers nor takes room.

use std::collections::HashMap;
use std::mem::replace;

use color_quant::NeuQuant;
use gif::{Encoder, Frame, Repeat};
use rayon::prelude::*;

use super::raster::{failure, rasterise};

/// How long each frame shows, and how long the last one does, in hundredths of a second.
const DELAYS: [u16; 2] = [14, 250];
/// The palette entry that stands for "as in the frame before". White is the next, and then come
/// the colours that are learnt.
const UNCHANGED: u8 = 0;
const WHITE: [u8; 4] = [255; 4];

/// The bytes of a looping GIF of SVGs, which must all have one size.
pub(crate) fn gif(svgs: &[String]) -> std::io::Result<Vec<u8>> {
    let frames = svgs.par_iter().map(|svg| rasterise(svg, 1.0));
    let frames: Vec<_> = frames.collect::<Result<_, _>>()?;
    let last = (frames.len().checked_sub(1)).ok_or_else(|| failure("the film has no frames"))?;
    let side = |pixels: u32| u16::try_from(pixels).map_err(failure);
    let (width, height) = (side(frames[0].width())?, side(frames[0].height())?);
    let pixels = |index: usize| frames[index].data().as_chunks::<4>().0;

    // The background would take most of the colours for itself.
    let mut sample = [0, last / 2, last].map(pixels).concat();
    sample.retain(|&pixel| pixel != WHITE);
    let learnt = NeuQuant::new(10, 254, sample.as_flattened());
    let palette = [vec![255; 6], learnt.color_map_rgb()].concat();
    let mut entries = HashMap::from([(WHITE, 1)]);

    let mut gif = Encoder::new(Vec::new(), width, height, &palette).map_err(failure)?;
    gif.set_repeat(Repeat::Infinite).map_err(failure)?;
    let mut showing = vec![UNCHANGED; pixels(0).len()];
    for index in 0..=last {
        let change = |(pixel, shown): (&[u8; 4], &mut u8)| {
            let nearest = || 2 + learnt.index_of(pixel) as u8;
            let entry = *entries.entry(*pixel).or_insert_with(nearest);
            let same = replace(shown, entry) == entry;
            if same { UNCHANGED } else { entry }
        };
        let changes = Vec::from_iter(pixels(index).iter().zip(&mut showing).map(change));
        let mut frame = Frame::from_indexed_pixels(width, height, changes, Some(UNCHANGED));
        frame.delay = DELAYS[usize::from(index == last)];
        gif.write_frame(&frame).map_err(failure)?;
    }
    gif.into_inner().map_err(failure)
}
