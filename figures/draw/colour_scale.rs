//! Values as colours, and the bar that explains them.

use colorous::Gradient;

use super::style::{Align, Colour, Font, GREY, Pen};
use super::{Axis, Canvas, Image, Rect, text};

/// A gradient laid along an axis.
pub(crate) struct ColourScale {
    axis: Axis,
    gradient: Gradient,
}

impl ColourScale {
    /// The height of a bar with its ticks and its name.
    pub const BAR_HEIGHT: f64 = 52.0;

    /// The colours of densities, dark where there is little mass. Lightness rises evenly.
    pub fn density(axis: Axis) -> Self {
        Self {
            axis,
            gradient: colorous::VIRIDIS,
        }
    }

    /// The colours of energies, dark in the wells.
    pub fn energy(axis: Axis) -> Self {
        Self {
            axis,
            gradient: colorous::MAGMA,
        }
    }

    /// The colour of a value. Those beyond the axis take the colour of its nearer end.
    pub fn colour(&self, value: f64) -> Colour {
        self.along(self.axis.clipped(value))
    }

    /// Draws a level bar across the top of `area`, with its ticks and its name beneath.
    pub fn bar(&self, canvas: &mut Canvas, area: Rect, name: &str) {
        let bar = Rect {
            height: 10.0,
            ..area
        };
        canvas.image(
            &Image::from_fn(bar, |(across, _)| Some(self.along(across))),
            bar,
        );
        let rule = Pen::solid(GREY, 0.7);
        canvas.line(&bar.outline(), rule);
        let mut free_from = f64::NEG_INFINITY;
        for tick in self.axis.ticks() {
            let Some(label) = &tick.label else { continue };
            let x = bar.left + tick.fraction * bar.width;
            canvas.line(&[(x, bar.bottom()), (x, bar.bottom() + 4.0)], rule);
            let half_width = text::width(label, Font::SMALL) / 2.0;
            if x - half_width >= free_from {
                canvas.text(label, (x, bar.bottom() + 14.0), Font::SMALL, Align::Centre);
                free_from = x + half_width + 5.0;
            }
        }
        canvas.text(
            name,
            (bar.centre().0, bar.bottom() + 33.0),
            Font::LABEL,
            Align::Centre,
        );
    }

    fn along(&self, fraction: f64) -> Colour {
        self.gradient.eval_continuous(fraction).as_array()
    }
}
