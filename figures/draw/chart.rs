//! A pair of axes with a grid, and the curves and bands drawn against them.

use super::style::{Align, Colour, Font, GREY, GRID, Look, Pen};
use super::{Axis, Canvas, Point, Rect, text};

const TICK_LENGTH: f64 = 4.0;
const BAND_OPACITY: f64 = 0.16;

/// The frame of a plot, which turns data into positions.
pub(crate) struct Chart {
    pub frame: Rect,
    pub x: Axis,
    pub y: Axis,
}

impl Chart {
    /// A chart that fits in `cell` with its ticks and the names of its axes.
    pub fn within(cell: Rect, x: Axis, y: Axis) -> Self {
        let frame = cell.inset(Self::left_margin(&y), 0.0, 16.0, 46.0);
        Self { frame, x, y }
    }

    /// The room that the ticks and the name of a vertical axis take.
    pub fn left_margin(y: &Axis) -> f64 {
        let labels = y.ticks().iter().filter_map(|tick| tick.label.as_deref());
        labels
            .map(|label| text::width(label, Font::SMALL))
            .fold(0.0, f64::max)
            + 32.0
    }

    /// Draws the grid, the ticks and the names of the axes.
    pub fn axes(&self, canvas: &mut Canvas, x_name: &str, y_name: &str) {
        let (frame, rule) = (self.frame, Pen::solid(GREY, 0.9));
        for tick in self.x.ticks() {
            let (x, y) = self.at((tick.fraction, 0.0));
            let length = TICK_LENGTH * if tick.label.is_some() { 1.0 } else { 0.55 };
            canvas.line(&[(x, y), (x, y + length)], rule);
            if tick.label.is_some() {
                canvas.line(&[(x, y), (x, frame.top)], Pen::solid(GRID, 0.8));
            }
        }
        for (along, label) in self.x.labels_that_fit(frame.width) {
            let at = (frame.left + along, frame.bottom() + 15.0);
            canvas.text(label, at, Font::SMALL, Align::Centre);
        }
        for tick in self.y.ticks() {
            let (x, y) = self.at((0.0, tick.fraction));
            let length = TICK_LENGTH * if tick.label.is_some() { 1.0 } else { 0.55 };
            canvas.line(&[(x, y), (x - length, y)], rule);
            let Some(label) = &tick.label else { continue };
            canvas.line(&[(x, y), (frame.right(), y)], Pen::solid(GRID, 0.8));
            canvas.text(label, (x - 7.0, y + 1.0), Font::SMALL, Align::Right);
        }
        canvas.line(
            &[(0.0, 1.0), (0.0, 0.0), (1.0, 0.0)].map(|corner| self.at(corner)),
            rule,
        );
        let (across, down) = frame.centre();
        canvas.text(
            x_name,
            (across, frame.bottom() + 35.0),
            Font::LABEL,
            Align::Centre,
        );
        let left = frame.left - Self::left_margin(&self.y) + 10.0;
        canvas.text(y_name, (left, down), Font::LABEL, Align::Upwards);
    }

    /// Where a data point lies, if both axes reach it.
    pub fn place(&self, (x, y): (f64, f64)) -> Option<Point> {
        let inside = |fraction: &f64| (-1e-9..=1.0 + 1e-9).contains(fraction);
        Some(self.at((
            self.x.fraction(x).filter(inside)?,
            self.y.fraction(y).filter(inside)?,
        )))
    }

    /// A curve through data points, broken wherever one has no place on the axes.
    pub fn curve(&self, canvas: &mut Canvas, points: &[(f64, f64)], look: Look) {
        let places: Vec<Option<Point>> = points.iter().map(|&point| self.place(point)).collect();
        for piece in places
            .split(Option::is_none)
            .filter(|piece| piece.len() > 1)
        {
            canvas.line(
                &piece.iter().flatten().copied().collect::<Vec<_>>(),
                look.pen,
            );
        }
        for place in places.into_iter().flatten() {
            canvas.marker(place, look);
        }
    }

    /// A band through (x, mean, half-width), clipped to the frame. A lone point gets a bar.
    pub fn band(&self, canvas: &mut Canvas, points: &[(f64, f64, f64)], colour: Colour) {
        let unplaced = |&(x, mean, spread): &(f64, f64, f64)| {
            self.place((x, mean)).is_none() || spread.is_nan()
        };
        for piece in points.split(unplaced).filter(|piece| !piece.is_empty()) {
            let edge = |sign: f64| {
                piece.iter().map(move |&(x, mean, spread)| {
                    self.at((self.x.clipped(x), self.y.clipped(mean + sign * spread)))
                })
            };
            let mut outline: Vec<Point> = edge(1.0).chain(edge(-1.0).rev()).collect();
            if let [(x, top), (_, bottom)] = outline[..] {
                outline = Rect::new(x - 6.0, top, 12.0, bottom - top)
                    .outline()
                    .to_vec();
            }
            canvas.polygon(&outline, colour, BAND_OPACITY);
        }
    }

    /// The position so far across and so far up the frame.
    fn at(&self, (across, up): (f64, f64)) -> Point {
        (
            self.frame.left + across * self.frame.width,
            self.frame.bottom() - up * self.frame.height,
        )
    }
}
