//! Lines, shapes, text and images, written as SVG through plotters.

use std::f64::consts::TAU;

use plotters::coord::Shift;
use plotters::element::{Circle, DashedPathElement, PathElement, Polygon};
use plotters::prelude::{DrawingArea, DrawingAreaErrorKind, IntoDrawingArea, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontDesc, FontStyle, FontTransform, RGBColor};

use super::Image;
use super::style::{Align, Colour, Font, Look, Pen, Shape, WHITE};
use super::text::printable;
use crate::figures::error::FigureError;

/// plotters rounds coordinates to integers, so it is given this many to a pixel.
const UNITS_PER_PIXEL: f64 = 10.0;
/// plotters divides a font's size by this on its way into the SVG.
const PLOTTERS_FONT_FACTOR: f64 = 1.24;
/// Verdana has nearly the widths of DejaVu Sans, for viewers of the SVG that lack it.
const FONT_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

/// Pixels to the right of, and below, the top left corner.
pub(crate) type Point = (f64, f64);

/// An upright rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rect {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn new(left: f64, top: f64, width: f64, height: f64) -> Self {
        Self {
            left,
            top,
            width,
            height,
        }
    }

    /// The square that just holds a circle.
    pub fn around((x, y): Point, radius: f64) -> Self {
        Self::new(x - radius, y - radius, 2.0 * radius, 2.0 * radius)
    }

    pub fn right(self) -> f64 {
        self.left + self.width
    }

    pub fn bottom(self) -> f64 {
        self.top + self.height
    }

    pub fn centre(self) -> Point {
        (self.left + self.width / 2.0, self.top + self.height / 2.0)
    }

    /// What remains after margins are taken from the four sides.
    pub fn inset(self, left: f64, top: f64, right: f64, bottom: f64) -> Self {
        let (width, height) = (self.width - left - right, self.height - top - bottom);
        Self::new(self.left + left, self.top + top, width, height)
    }

    /// The `index`-th cell, row by row, of an even grid.
    pub fn cell(self, index: usize, columns: usize, rows: usize) -> Self {
        let (width, height) = (self.width / columns as f64, self.height / rows as f64);
        let (column, row) = ((index % columns) as f64, (index / columns) as f64);
        Self::new(
            self.left + column * width,
            self.top + row * height,
            width,
            height,
        )
    }

    /// A closed path around the rectangle.
    pub fn outline(self) -> [Point; 5] {
        let (left, top, right, bottom) = (self.left, self.top, self.right(), self.bottom());
        [
            (left, top),
            (right, top),
            (right, bottom),
            (left, bottom),
            (left, top),
        ]
    }
}

/// A picture in the making. It keeps its first failure for [`Canvas::paint`] to report.
pub(crate) struct Canvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    /// plotters embeds images only with a large optional dependency, so they are kept apart.
    images: String,
    failure: Option<FigureError>,
}

impl Canvas<'_> {
    /// The SVG of whatever `draw` puts on a white canvas.
    pub fn paint(
        width: f64,
        height: f64,
        draw: impl FnOnce(&mut Canvas),
    ) -> Result<String, FigureError> {
        let (width, height) = (width.ceil(), height.ceil());
        let (across, down) = units((width, height));
        let mut shapes = String::new();
        let images = {
            let backend = SVGBackend::with_string(&mut shapes, (across as u32, down as u32));
            let area = backend.into_drawing_area();
            let mut canvas = Canvas {
                area,
                images: String::new(),
                failure: None,
            };
            draw(&mut canvas);
            canvas.keep(canvas.area.present());
            canvas.failure.map_or(Ok(canvas.images), Err)?
        };
        // The opening tag is replaced by one that scales plotters' units back to pixels.
        let (_, shapes) = shapes.split_once('\n').unwrap_or_default();
        Ok(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {across} {down}\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n\
             <rect width=\"{across}\" height=\"{down}\" fill=\"#FFFFFF\"/>\n{images}{shapes}"
        ))
    }

    /// A line through `points`.
    pub fn line(&mut self, points: &[Point], pen: Pen) {
        let points: Vec<_> = points.iter().copied().map(units).collect();
        let style = rgb(pen.colour).stroke_width(length(pen.width));
        self.keep(match pen.dashes {
            None => self.area.draw(&PathElement::new(points, style)),
            Some((dash, gap)) => self.area.draw(&DashedPathElement::new(
                points,
                length(dash),
                length(gap),
                style,
            )),
        });
    }

    /// A filled polygon.
    pub fn polygon(&mut self, corners: &[Point], colour: Colour, opacity: f64) {
        let corners: Vec<_> = corners.iter().copied().map(units).collect();
        self.keep(
            self.area
                .draw(&Polygon::new(corners, rgb(colour).mix(opacity))),
        );
    }

    /// A filled circle.
    pub fn disc(&mut self, centre: Point, radius: f64, colour: Colour) {
        let style = rgb(colour).filled();
        self.keep(
            self.area
                .draw(&Circle::new(units(centre), length(radius), style)),
        );
    }

    /// The marker of a series, if it has one.
    pub fn marker(&mut self, at: Point, look: Look) {
        let Some(shape) = look.marker else { return };
        // Sides, radius for about equal areas, and the first corner in turns from the top.
        let (sides, radius, start) = match shape {
            Shape::Circle => (24, 3.2, 0.0),
            Shape::Square => (4, 4.0, 0.125),
            Shape::Triangle => (3, 4.5, 0.0),
            Shape::Diamond => (4, 4.2, 0.0),
            Shape::Wedge => (3, 4.5, 0.5),
            Shape::Pentagon => (5, 3.8, 0.0),
        };
        let outline: Vec<Point> = (0..=sides)
            .map(|corner| TAU * (start + f64::from(corner) / f64::from(sides)))
            .map(|angle| (at.0 + radius * angle.sin(), at.1 - radius * angle.cos()))
            .collect();
        self.polygon(
            &outline,
            if look.hollow { WHITE } else { look.pen.colour },
            1.0,
        );
        self.line(&outline, Pen::solid(look.pen.colour, 1.4));
    }

    /// One line of text, with its middle at the height of `at`. Any text stays text.
    pub fn text(&mut self, text: &str, at: Point, font: Font, align: Align) {
        let (anchor, turn) = match align {
            Align::Left => (HPos::Left, FontTransform::None),
            Align::Centre => (HPos::Center, FontTransform::None),
            Align::Right => (HPos::Right, FontTransform::None),
            Align::Upwards => (HPos::Center, FontTransform::Rotate270),
        };
        let weight = if font.bold {
            FontStyle::Bold
        } else {
            FontStyle::Normal
        };
        let size = font.size * UNITS_PER_PIXEL * PLOTTERS_FONT_FACTOR;
        let style = FontDesc::new(FONT_FAMILY.into(), size, weight)
            .transform(turn)
            .color(&rgb(font.colour))
            .pos(Pos::new(anchor, VPos::Center));
        self.keep(self.area.draw_text(&printable(text), &style, units(at)));
    }

    /// Lines of text, flush left, hanging from `corner`. Returns the height at which they end.
    pub fn paragraph(&mut self, lines: &[String], corner: Point, font: Font) -> f64 {
        for (index, line) in lines.iter().enumerate() {
            let middle = corner.1 + (index as f64 + 0.5) * font.leading();
            self.text(line, (corner.0, middle), font, Align::Left);
        }
        corner.1 + lines.len() as f64 * font.leading()
    }

    /// An image stretched over `area`. Images lie beneath all shapes and text, whenever drawn.
    pub fn image(&mut self, image: &Image, area: Rect) {
        let ((x, y), (width, height)) = (
            units((area.left, area.top)),
            units((area.width, area.height)),
        );
        match image.data_url() {
            Ok(url) => self.images.push_str(&format!(
                "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" \
                 preserveAspectRatio=\"none\" href=\"{url}\"/>\n"
            )),
            Err(failure) => self.failure = self.failure.take().or(Some(failure)),
        }
    }

    fn keep(&mut self, outcome: Result<(), DrawingAreaErrorKind<std::io::Error>>) {
        self.failure = self
            .failure
            .take()
            .or(outcome.err().map(FigureError::drawing));
    }
}

fn units((x, y): Point) -> (i32, i32) {
    // Far beyond any page, yet near enough that dashing a line to there ends soon.
    let scaled = |pixels: f64| (pixels.clamp(-1e5, 1e5) * UNITS_PER_PIXEL).round() as i32;
    (scaled(x), scaled(y))
}

fn length(pixels: f64) -> u32 {
    (pixels * UNITS_PER_PIXEL).round() as u32
}

fn rgb([red, green, blue]: Colour) -> RGBColor {
    RGBColor(red, green, blue)
}
