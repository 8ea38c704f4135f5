//! Values as colours, and the bar that explains them.

use std::array::from_fn;

use colorous::{MAGMA, VIRIDIS, YELLOW_ORANGE_BROWN};

use super::style::{Colour, GREY, Pen};
use super::{Axis, Canvas, Chart, Point, Rect};

/// A gradient laid along an axis.
pub(crate) struct ColourScale {
    axis: Axis,
    colours: [Colour; 256],
}

impl ColourScale {
    /// The height of a bar with its ticks and its name.
    pub const BAR_HEIGHT: f64 = 10.0 + Chart::BOTTOM_MARGIN;

    /// The colours of densities, dark where there is little mass. Lightness rises evenly.
    pub fn density(axis: Axis) -> Self {
        let colours = from_fn(|step| VIRIDIS.eval_rational(step, 256).as_array());
        Self { axis, colours }
    }

    /// The colours of energies, dark in the wells, though never so dark as to hide a black line.
    pub fn energy(axis: Axis) -> Self {
        let colours = from_fn(|step| MAGMA.eval_rational(64 + step, 320).as_array());
        Self { axis, colours }
    }

    /// The colours of densities on a map: pale where there is little mass, and nowhere so dark as
    /// to hide a dot or a coast.
    pub fn heat(axis: Axis) -> Self {
        let colours = from_fn(|step| YELLOW_ORANGE_BROWN.eval_rational(step, 380).as_array());
        Self { axis, colours }
    }

    /// The colour of a value. Those beyond the axis take the colour of its nearer end.
    pub fn colour(&self, value: f64) -> Colour {
        self.colours[(255.0 * self.axis.clipped(value)).round() as usize]
    }

    /// Draws a horizontal bar whose top edge is centred on `middle`, with its ticks and its name beneath.
    pub fn bar(&self, canvas: &mut Canvas, middle: Point, width: f64) {
        let frame = Rect::new((middle.0 - width / 2.0, middle.1), (width, 10.0));
        let pixels = self.colours.map(|[r, g, b]| [r, g, b, u8::MAX]);
        canvas.image(pixels.len(), pixels.into(), frame);
        let (x, y) = (self.axis.clone(), Axis::default().ticks([]));
        Chart { frame, x, y }.axes(canvas);
        canvas.line(&frame.outline(), Pen::solid(GREY, 0.7));
    }
}
