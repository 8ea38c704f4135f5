//! Lines, shapes, text and images, written as SVG through plotters.

use std::f64::consts::TAU;

use plotters::coord::Shift;
use plotters::element::{Circle, DashedPathElement, PathElement, Polygon};
use plotters::prelude::{DrawingArea, IntoDrawingArea, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontDesc, FontStyle, RGBColor, ShapeStyle, TextStyle};

use super::Font;
use super::raster::data_url;
use super::style::{Colour, Look, Pen};

/// plotters rounds coordinates to integers, so it is given this many to a pixel.
const UNITS_PER_PIXEL: f64 = 10.0;
/// plotters divides a font's size by this on its way into the SVG.
const PLOTTERS_FONT_FACTOR: f64 = 1.24;
/// Verdana has nearly the widths of DejaVu Sans, for viewers of the SVG that lack it.
const FONT_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
pub(super) const INFALLIBLE: &str = "writing an SVG to a string cannot fail";

/// Pixels to the right of, and below, the top left corner.
pub(crate) type Point = (f64, f64);

/// An upright rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rect {
    pub corner: Point,
    pub size: (f64, f64),
}

impl Rect {
    /// The rectangle with this top left corner, and this width and height.
    pub fn new(corner: Point, size: (f64, f64)) -> Self {
        Self { corner, size }
    }

    /// The square that just holds a circle.
    pub fn around((x, y): Point, radius: f64) -> Self {
        Self::new((x - radius, y - radius), (2.0 * radius, 2.0 * radius))
    }

    /// The point at this offset, in pixels, from the top left corner.
    pub fn offset(self, right: f64, down: f64) -> Point {
        (self.corner.0 + right, self.corner.1 + down)
    }

    /// A point in coordinates that run from (0, 0) at the bottom left to (1, 1) at the top right.
    pub fn at(self, (across, up): (f64, f64)) -> Point {
        self.offset(across * self.size.0, (1.0 - up) * self.size.1)
    }

    /// A point in coordinates that run from (−1, −1) at the bottom left to (1, 1) at the top right.
    pub fn within(self, (across, up): (f64, f64)) -> Point {
        self.at((0.5 + across / 2.0, 0.5 + up / 2.0))
    }

    /// What remains after margins are taken from the four sides.
    pub fn inset(self, left: f64, top: f64, right: f64, bottom: f64) -> Self {
        let size = (self.size.0 - left - right, self.size.1 - top - bottom);
        Self::new(self.offset(left, top), size)
    }

    /// A closed path around the rectangle.
    pub fn outline(self) -> [Point; 5] {
        [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0), (0.0, 0.0)].map(|at| self.at(at))
    }
}

/// A picture in the making.
pub(crate) struct Canvas<'a> {
    pub(super) area: DrawingArea<SVGBackend<'a>, Shift>,
    /// plotters embeds images only with a large optional dependency, so we write their tags.
    images: String,
}

impl Canvas<'_> {
    /// The SVG of whatever `draw` puts on a white canvas of this width and height.
    pub fn paint(size: (f64, f64), draw: impl FnOnce(&mut Canvas)) -> String {
        let (width, height) = (size.0.ceil(), size.1.ceil());
        let (across, down) = units((width, height));
        let mut shapes = String::new();
        let backend = SVGBackend::with_string(&mut shapes, (across as u32, down as u32));
        let (area, images) = (backend.into_drawing_area(), String::new());
        let mut canvas = Canvas { area, images };
        draw(&mut canvas);
        // This opening tag replaces plotters' own, and scales its units back to pixels.
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {across} {down}\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n\
             <rect width=\"{across}\" height=\"{down}\" fill=\"#FFFFFF\"/>\n{}",
            canvas.images
        );
        // plotters closes the SVG when its drawing area is dropped.
        drop(canvas);
        let (_, shapes) = shapes.split_once('\n').unwrap_or_default();
        // plotters escapes markup, but not the characters that XML forbids.
        let forbidden = |c: char| c.is_control() && c != '\n' || "\u{fffe}\u{ffff}".contains(c);
        svg + &shapes.replace(forbidden, " ")
    }

    /// A line through `points`.
    pub fn line(&mut self, points: &[Point], pen: Pen) {
        let path = Vec::from_iter(points.iter().copied().map(units));
        let (area, style) = (&self.area, stroke(pen));
        let drawn = match units(pen.dashes) {
            _ if pen.width == 0.0 || path.len() < 2 => return,
            (_, 0) => area.draw(&PathElement::new(path, style)),
            (on, off) => area.draw(&DashedPathElement::new(path, on, off, style)),
        };
        drawn.expect(INFALLIBLE);
    }

    /// A filled polygon.
    pub fn polygon(&mut self, corners: &[Point], colour: Colour, opacity: f64) {
        let corners: Vec<_> = corners.iter().copied().map(units).collect();
        let polygon = Polygon::new(corners, rgb(colour).mix(opacity));
        self.area.draw(&polygon).expect(INFALLIBLE);
    }

    /// A filled circle.
    pub fn disc(&mut self, centre: Point, radius: f64, colour: Colour) {
        let disc = Circle::new(units(centre), length(radius), rgb(colour).filled());
        self.area.draw(&disc).expect(INFALLIBLE);
    }

    /// The marker of a series, if it has one. We draw it as a polygon, since plotters has only three shapes.
    pub fn marker(&mut self, at: Point, look: Look) {
        let Some((sides, radius, start)) = look.marker else {
            return;
        };
        let angles = (0..=sides).map(|corner| TAU * (start + f64::from(corner) / f64::from(sides)));
        let corner = |angle: f64| (at.0 + radius * angle.sin(), at.1 - radius * angle.cos());
        let outline = Vec::from_iter(angles.map(corner));
        if let Some(fill) = look.fill {
            self.polygon(&outline, fill, 1.0);
        }
        self.line(&outline, Pen::solid(look.pen.colour, 1.4));
    }

    /// One line of text, with its middle at the height of `at`. Any text stays text.
    pub fn text(&mut self, text: &str, at: Point, font: Font, anchor: HPos) {
        let style = lettering(font).pos(Pos::new(anchor, VPos::Center));
        (self.area.draw_text(text, &style, units(at))).expect(INFALLIBLE);
    }

    /// Lines of text, flush left, hanging from `corner`. Returns the corner of what comes next.
    pub fn paragraph(&mut self, lines: &[String], (left, top): Point, font: Font) -> Point {
        for (index, line) in lines.iter().enumerate() {
            let middle = top + font.height(2 * index + 1) / 2.0;
            self.text(line, (left, middle), font, HPos::Left);
        }
        (left, top + font.height(lines.len()))
    }

    /// Pixels (red, green, blue, opacity; row by row from the top), stretched over `area`.
    /// Images lie beneath all shapes and text, whenever drawn.
    pub fn image(&mut self, columns: usize, pixels: Vec<[u8; 4]>, area: Rect) {
        let ((x, y), (width, height)) = (units(area.corner), units(area.size));
        if let Some(url) = data_url(columns, &pixels) {
            self.images += &format!(
                "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" \
                 preserveAspectRatio=\"none\" href=\"{url}\"/>\n"
            );
        }
    }
}

pub(super) fn units((x, y): Point) -> (i32, i32) {
    (length(x), length(y))
}

pub(super) fn length(pixels: f64) -> i32 {
    // Far beyond any page, yet near enough that dashing a line to there ends soon.
    (pixels.clamp(-1e5, 1e5) * UNITS_PER_PIXEL).round() as i32
}

pub(super) fn stroke(pen: Pen) -> ShapeStyle {
    rgb(pen.colour).stroke_width(length(pen.width) as u32)
}

pub(super) fn lettering(font: Font) -> TextStyle<'static> {
    let weight = [FontStyle::Normal, FontStyle::Bold][usize::from(font.bold)];
    let size = font.size * UNITS_PER_PIXEL * PLOTTERS_FONT_FACTOR;
    FontDesc::new(FONT_FAMILY.into(), size, weight).color(&rgb(font.colour))
}

fn rgb([red, green, blue]: Colour) -> RGBColor {
    RGBColor(red, green, blue)
}
