//! A density in colour, with its highest-density regions and the points.
//!
//! The smallest region that holds a share p of the mass is {x : density ≥ c}, where a share p of
//! the draws have a density above c.

use super::field::{Field, Place};
use super::subject::Subject;
use crate::compute::quantile;
use crate::plot::style::{INK, Pen};
use crate::plot::{Axis, Canvas, ColourScale, Legend, Look, Rect};

/// The share of the mass within each contour, and its pen.
const CONTOURS: [(f64, Pen); 2] = [
    (0.5, Pen::solid([0x0b, 0x3c, 0x8c], 1.3)),
    (0.9, Pen::solid([0x1f, 0x8f, 0xd6], 1.0)),
];
/// Log-densities that differ by less than this are equal but for rounding.
const TIE: f64 = 1e-6;
/// The room for the ticks of the frame and the colour bar, beneath the frame.
const BAR_DROP: f64 = 52.0;

/// Where a draw or a point lies, perhaps outside the frame, and the log-density there.
pub(super) type Located = (Place, f64);

pub(super) struct HeatMap {
    /// The log-density at each pixel.
    pub field: Field,
    scale: ColourScale,
    /// Each contour's level, pen and label.
    contours: Vec<(f64, Pen, String)>,
    dots: Vec<Place>,
    /// What the reader must know of the contours, as sentences.
    pub caveats: String,
}

impl HeatMap {
    /// `name` says what the colours measure.
    pub fn new(name: &str, mut field: Field, draws: &[Located], dots: &[Located]) -> Self {
        let at_draws: Vec<f64> = draws.iter().map(|draw| draw.1).collect();
        let (mut contours, mut flat, mut too_fine) = (Vec::<(f64, _, _)>::new(), false, false);
        for (wanted, pen) in CONTOURS {
            let Some(level) = quantile(&at_draws, 1.0 - wanted).map(|level| level + TIE) else {
                continue;
            };
            let percent = |among: &[Located]| {
                let inside = among.iter().filter(|located| located.1 > level).count();
                (100.0 * inside as f64 / among.len() as f64).round()
            };
            flat |= percent(draws) != 100.0 * wanted;
            // The draws that belong within the contour, but lie in a pixel that is outside it.
            let missed = |&&(place, own): &&Located| own > level && field.at(place) < level;
            too_fine |= draws.iter().filter(missed).count() > draws.len() / 20;
            let mut label = format!("{}% of the mass", percent(draws));
            if !dots.is_empty() {
                label += &format!(" ({}% of the dots)", percent(dots));
            }
            if percent(draws) > 0.0 && contours.iter().all(|(other, ..)| other - level > TIE) {
                contours.push((level, pen, label));
            }
        }
        // If peaks fall between pixels, each draw raises its pixel, or much of the mass would not show.
        for &(place, own) in draws.iter().filter(|draw| too_fine && draw.1.is_finite()) {
            if let Some(cell) = field.cell(place).filter(|&cell| field.values[cell] < own) {
                field.values[cell] = own;
            }
        }
        let mut caveats = String::new();
        if !contours.is_empty() {
            caveats += "Each contour bounds the smallest region with that mass. ";
        }
        if flat {
            caveats +=
                "Part of the density is flat, so no one region is the smallest with 50% or 90%. ";
        }
        if too_fine {
            caveats += "Peaks narrower than a pixel are widened to one, so the contours enclose too much. ";
        }
        let shown = (draws.iter().chain(dots)).filter(|at| !field.at(at.0).is_nan());
        let (low, high) = colour_range(&Vec::from_iter(shown.map(|at| at.1)), &field.values);
        Self {
            scale: ColourScale::heat(Axis::log(name).including([low.exp(), high.exp()])),
            field,
            contours,
            dots: dots.iter().map(|dot| dot.0).collect(),
            caveats,
        }
    }

    /// The page of a heat map of this size, with a `margin` on each side. `lines` draws in its
    /// frame, over the colours and beneath the dots and the contours.
    pub fn page(
        &self,
        subject: &Subject,
        caption: &str,
        size: (f64, f64),
        margin: f64,
        lines: impl FnOnce(&mut Canvas, Rect),
    ) -> String {
        let (width, contours) = (size.0 + 2.0 * margin, self.contours.iter());
        let legend = Legend::new(contours.map(|c| (Look::line(c.1), &*c.2)), width);
        let height = size.1 + legend.height + 36.0 + BAR_DROP + ColourScale::BAR_HEIGHT;
        subject.page(caption, (width, height), |canvas, body| {
            let top = (legend.height / 2.0).ceil() * 2.0 + 26.0;
            let frame = Rect::new(body.offset(margin, top), size);
            lines(canvas, frame);
            legend.draw(canvas, body.corner);
            self.draw(canvas, frame);
        })
    }

    fn draw(&self, canvas: &mut Canvas, frame: Rect) {
        let pixels = self.field.values.iter().map(|value| {
            let [red, green, blue] = self.scale.colour(value.exp());
            [red, green, blue, if value.is_nan() { 0 } else { u8::MAX }]
        });
        canvas.image(self.field.columns, pixels.collect(), frame);
        // Dots shrink as they multiply.
        let radius = (36.0 / (self.dots.len() as f64).sqrt()).clamp(0.4, 1.8);
        let shown = (self.dots.iter()).filter(|&&dot| self.field.cell(dot).is_some());
        shown.for_each(|&dot| canvas.disc(frame.within(dot), radius, INK));
        for &(level, pen, _) in self.contours.iter().rev() {
            for line in self.field.contour(level) {
                let line = line.into_iter().map(|at| frame.within(at));
                canvas.line(&Vec::from_iter(line), pen);
            }
        }
        let (x, y) = frame.at((0.5, 0.0));
        self.scale.bar(canvas, (x, y + BAR_DROP), 420.0);
    }
}

/// The log-densities at the two ends of the colour bar. Draws and points set them if they can: a
/// density may fall by hundreds of nats where there are none, or peak within one pixel.
fn colour_range(typical: &[f64], pixels: &[f64]) -> (f64, f64) {
    let least = pixels.iter().copied().fold(f64::INFINITY, f64::min);
    let most = pixels.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let high = quantile(typical, 0.95).map_or(most, |high| high.min(most));
    let low = quantile(typical, 0.02).map_or(least, |low| least.max(low - 1.5));
    let low = low.max(high - 14.0);
    // A nearly flat density would otherwise have its ripples painted as peaks.
    let shortfall = (2.0 - (high - low)).max(0.0);
    (low - shortfall / 2.0, high + shortfall / 2.0)
}
