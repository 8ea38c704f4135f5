//! A density in colour, with its highest-density regions and the points.
//!
//! The smallest region that holds a share p of the mass is {x : density ≥ c}, where a share p of
//! the draws have a density above c.

use super::field::{Field, Place};
use super::subject::quantile;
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
    /// Of log-densities.
    pub field: Field,
    scale: ColourScale,
    contours: Vec<Contour>,
    dots: Vec<Place>,
    /// What the reader must know of the contours, as sentences.
    pub caveats: String,
}

struct Contour {
    level: f64,
    pen: Pen,
    label: String,
}

impl HeatMap {
    /// `name` says what the colours measure.
    pub fn new(name: &str, mut field: Field, draws: &[Located], dots: &[Located]) -> Self {
        let at_draws: Vec<f64> = draws.iter().map(|draw| draw.1).collect();
        let (mut contours, mut flat, mut too_fine) = (Vec::<Contour>::new(), false, false);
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
            if percent(draws) > 0.0 && contours.iter().all(|other| other.level - level > TIE) {
                contours.push(Contour { level, pen, label });
            }
        }
        // Much of the mass would otherwise not show at all.
        for &(place, own) in draws.iter().filter(|draw| too_fine && draw.1.is_finite()) {
            if let Some(cell) = field.cell(place).filter(|&cell| field.values[cell] < own) {
                field.values[cell] = own;
            }
        }
        let caveats = [
            (
                !contours.is_empty(),
                "Each contour bounds the smallest region with that mass. ",
            ),
            (
                flat,
                "Part of the density is flat, so no one region is the smallest with 50% or 90%. ",
            ),
            (
                too_fine,
                "Peaks narrower than a pixel are widened to one, so the contours enclose too much. ",
            ),
        ];
        let shown = draws
            .iter()
            .chain(dots)
            .filter(|at| !field.at(at.0).is_nan());
        let (low, high) = colour_range(&Vec::from_iter(shown.map(|at| at.1)), &field.values);
        Self {
            scale: ColourScale::heat(Axis::log(name).including([low.exp(), high.exp()])),
            field,
            contours,
            dots: dots.iter().map(|dot| dot.0).collect(),
            caveats: caveats.iter().filter(|c| c.0).map(|c| c.1).collect(),
        }
    }

    fn legend(&self, width: f64) -> Legend {
        let entries = self.contours.iter();
        Legend::new(
            entries.map(|c| (Look::line(c.pen), c.label.as_str())),
            width,
        )
    }

    /// The frame of this size within the `body` of a page, between the legend and the colour bar.
    pub fn frame(&self, body: Rect, size: (f64, f64)) -> Rect {
        let top = (self.legend(body.size.0).height / 2.0).ceil() * 2.0 + 26.0;
        Rect::new(
            body.offset(((body.size.0 - size.0) / 2.0).round(), top),
            size,
        )
    }

    /// The size of the body of a page of this `width` that holds a frame of this `height`.
    pub fn body(&self, width: f64, height: f64) -> (f64, f64) {
        let around = self.legend(width).height + 36.0 + BAR_DROP + ColourScale::BAR_HEIGHT;
        (width, height + around)
    }

    /// Draws the colours beneath, and the contours and the dots over, whatever `frame` holds.
    pub fn draw(&self, canvas: &mut Canvas, body: Rect, frame: Rect) {
        self.legend(body.size.0).draw(canvas, body.corner);
        let pixels = self.field.values.iter().map(|value| {
            let [red, green, blue] = self.scale.colour(value.exp());
            [red, green, blue, if value.is_nan() { 0 } else { u8::MAX }]
        });
        canvas.image(self.field.columns, pixels.collect(), frame);
        // Dots shrink as they multiply.
        let radius = (36.0 / (self.dots.len() as f64).sqrt()).clamp(0.4, 1.8);
        for &dot in self
            .dots
            .iter()
            .filter(|&&dot| self.field.cell(dot).is_some())
        {
            canvas.disc(frame.within(dot), radius, INK);
        }
        for contour in self.contours.iter().rev() {
            for line in self.field.contour(contour.level) {
                canvas.line(
                    &Vec::from_iter(line.iter().map(|&at| frame.within(at))),
                    contour.pen,
                );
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
