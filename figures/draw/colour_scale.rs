//! Values as colours, and the bar that explains them.

use colorous::Gradient;

use super::style::{Align, Colour, Font, GREY, Pen};
use super::{Axis, Canvas, Image, Rect};

/// A gradient laid along an axis.
pub(crate) struct ColourScale {
    axis: Axis,
    gradient: Gradient,
    /// Where on the gradient the scale starts.
    start: f64,
}

impl ColourScale {
    /// The height of a bar with its ticks and its name.
    pub const BAR_HEIGHT: f64 = 52.0;

    /// The colours of densities, dark where there is little mass. Lightness rises evenly.
    pub fn density(axis: Axis) -> Self {
        Self {
            axis,
            gradient: colorous::VIRIDIS,
            start: 0.0,
        }
    }

    /// The colours of energies, dark in the wells, though never so dark as to hide a black line.
    pub fn energy(axis: Axis) -> Self {
        Self {
            axis,
            gradient: colorous::MAGMA,
            start: 0.2,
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
        for tick in self.axis.ticks().iter().filter(|tick| tick.label.is_some()) {
            let x = bar.left + tick.fraction * bar.width;
            canvas.line(&[(x, bar.bottom()), (x, bar.bottom() + 4.0)], rule);
        }
        for (along, label) in self.axis.labels_that_fit(bar.width) {
            let at = (bar.left + along, bar.bottom() + 14.0);
            canvas.text(label, at, Font::SMALL, Align::Centre);
        }
        canvas.text(
            name,
            (bar.centre().0, bar.bottom() + 33.0),
            Font::LABEL,
            Align::Centre,
        );
    }

    fn along(&self, fraction: f64) -> Colour {
        self.gradient
            .eval_continuous(self.start + (1.0 - self.start) * fraction)
            .as_array()
    }
}
