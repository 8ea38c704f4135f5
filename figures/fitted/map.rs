//! A density on 𝕊² as a world map, with a close-up if the points would be a speck on it.

use std::f64::consts::TAU;

use super::Subject;
use super::projection::{CloseUp, Projection, Vector, World};
use crate::compute::{Matrix, dot, norm, normalize};
use crate::figures::FigureError;
use crate::figures::draw::style::{Align, Colour, Font, GREY, INK, Pen, WHITE};
use crate::figures::draw::{Axis, Canvas, ColourScale, Image, Page, Point, RESOLUTION, Rect, text};
use crate::files::Coordinates;
use crate::sec3_setting::Points;

const WIDTH: f64 = 920.0;
const GRATICULE: Pen = Pen::solid([0xb4, 0xbc, 0xc8], 0.45);
/// Points that nearly all lie within this chord of their mean, about 17°, get a close-up.
const SPECK: f64 = 0.3;
/// Bands of colour read as contours, where a smooth gradient shows no shape.
const BANDS: f64 = 32.0;

pub(super) fn draw(subject: &Subject) -> Result<String, FigureError> {
    let dots = subject.dots();
    let close_up = close_up(&dots);
    let (world_width, height) = match close_up {
        None => (840.0, 420.0),
        Some(_) => (456.0, 380.0),
    };
    let world_area = Rect::new(
        44.0,
        (height - world_width / 2.0) / 2.0,
        world_width,
        world_width / 2.0,
    );
    let world = Panel::new(subject, &World, world_area);
    let near = close_up.as_ref().map(|(view, _)| {
        Panel::new(
            subject,
            view,
            Rect::new(WIDTH - height, 0.0, height, height),
        )
    });
    let range = colour_range(
        subject.log_densities(&dots),
        near.as_ref().unwrap_or(&world),
    );
    let scale = ColourScale::density(Axis::log([range.0.exp(), range.1.exp()]));
    let band = (range.1 - range.0) / BANDS;
    let colour = |log_density: f64| scale.colour(((log_density / band).round() * band).exp());

    let dark_below = range.0 + 0.3 * (range.1 - range.0);
    // By the pixel and not by the point, whose own peak may be too narrow to show.
    let on_dark = |panel: &Panel, view: &dyn Projection, points: &Points| -> Vec<bool> {
        points
            .rows()
            .map(|x| panel.around(view.place(x)) < dark_below)
            .collect()
    };

    let footnote = format!(
        "Equal-area projection (Hammer), with a line every 30°. {}Dots are {}. Densities \
         beyond an end of the bar take its colour. {}",
        close_up.as_ref().map_or("", |(_, caption)| caption),
        subject.dots_are(),
        subject.verdict()
    );
    let page = Page {
        title: &format!("Density fitted to {}", subject.name),
        note: subject.doubt(),
        footnote: &footnote,
        width: WIDTH,
        height: height + 46.0 + ColourScale::BAR_HEIGHT,
    };
    page.draw(|canvas, body| {
        let area = world.paint(canvas, body, colour);
        graticule(canvas, area);
        match (&near, &close_up) {
            (Some(near), Some((view, _))) => {
                let rim = circle(1.0).map(|place| World.place(&view.point(place)));
                let rim: Vec<Point> = rim.map(|place| within(area, place)).collect();
                for piece in rim.chunk_by(|a, b| (a.0 - b.0).abs() < 20.0) {
                    canvas.line(piece, Pen::solid(WHITE, 1.0));
                }
                let near_area = near.paint(canvas, body, colour);
                rings(canvas, near_area, view);
                scatter(canvas, near_area, view, &dots, &on_dark(near, view, &dots));
                let outside = |&k: &usize| !is_in_view(view.place(dots.row(k)));
                let strays = dots.select((0..dots.len()).filter(outside));
                scatter(
                    canvas,
                    area,
                    &World,
                    &strays,
                    &on_dark(&world, &World, &strays),
                );
            }
            _ => scatter(canvas, area, &World, &dots, &on_dark(&world, &World, &dots)),
        }
        let bar = Rect::new(
            body.centre().0 - 230.0,
            body.top + height + 38.0,
            460.0,
            0.0,
        );
        scale.bar(canvas, bar, "density per steradian (uniform: 0.080)");
    })
}

/// The log-density at each pixel of a view.
struct Panel {
    /// Its place within the body of the page.
    area: Rect,
    columns: usize,
    /// Row by row from the top. There is none outside the sphere's outline.
    pixels: Vec<Option<f64>>,
}

impl Panel {
    fn new(subject: &Subject, view: &dyn Projection, area: Rect) -> Self {
        let [columns, rows] = [area.width, area.height].map(|side| (side * RESOLUTION) as usize);
        let middle = |index: usize, count: usize| (2 * index + 1) as f64 / count as f64 - 1.0;
        let places =
            (0..columns * rows).map(|k| (middle(k % columns, columns), -middle(k / columns, rows)));
        let visible = places.clone().filter(|&place| is_in_view(place));
        let points = Matrix::from_rows(3, visible.map(|place| view.point(place)));
        let mut values = subject.log_densities(&points).into_iter();
        let pixels = places.map(|place| is_in_view(place).then(|| values.next()).flatten());
        Self {
            area,
            columns,
            pixels: pixels.collect(),
        }
    }

    /// The highest log-density that shows just beside a dot at this place.
    fn around(&self, (across, up): (f64, f64)) -> f64 {
        let (columns, rows) = (
            self.columns as f64,
            (self.pixels.len() / self.columns) as f64,
        );
        let (column, row) = ((across + 1.0) / 2.0 * columns, (1.0 - up) / 2.0 * rows);
        let pixel = |(right, down): (f64, f64)| {
            let column = (column + right).clamp(0.0, columns - 1.0) as usize;
            self.pixels[(row + down).clamp(0.0, rows - 1.0) as usize * self.columns + column]
        };
        let beside = [(-3.0, 0.0), (3.0, 0.0), (0.0, -3.0), (0.0, 3.0)];
        beside
            .into_iter()
            .filter_map(pixel)
            .fold(f64::NEG_INFINITY, f64::max)
    }

    /// Draws the colours and the outline, and returns where they lie on the page.
    fn paint(&self, canvas: &mut Canvas, body: Rect, colour: impl Fn(f64) -> Colour) -> Rect {
        let area = Rect {
            left: body.left + self.area.left,
            top: body.top + self.area.top,
            ..self.area
        };
        let pixel = |value: &Option<f64>| {
            value
                .map(&colour)
                .map_or([0; 4], |[r, g, b]| [r, g, b, 255])
        };
        canvas.image(
            &Image::new(self.columns, self.pixels.iter().map(pixel).collect()),
            area,
        );
        trace(canvas, area, circle(1.0), Pen::solid(GREY, 1.2));
        area
    }
}

/// The log-densities at the two ends of the colour bar. The points set them, not the map: a density
/// can fall by hundreds of nats where there are none, and its highest peaks lie under their dots.
fn colour_range(mut at_points: Vec<f64>, panel: &Panel) -> (f64, f64) {
    at_points.sort_by(f64::total_cmp);
    let quantile = |share: f64| at_points[(share * (at_points.len() - 1) as f64) as usize];
    let least = panel
        .pixels
        .iter()
        .flatten()
        .copied()
        .fold(f64::INFINITY, f64::min);
    let (low, high) = (least.max(quantile(0.02) - 2.0), quantile(0.85));
    // A nearly flat density would otherwise have its ripples painted as peaks.
    let shortfall = (2.0 - (high - low)).max(0.0);
    (low - shortfall / 2.0, high + shortfall / 2.0)
}

/// A view that holds the points with room to spare, and a sentence on it, if they need one.
fn close_up(points: &Points) -> Option<(CloseUp, String)> {
    // The median, which a stray row cannot pull away from the others.
    let mut centre: Vector = std::array::from_fn(|axis| {
        let mut values: Vec<f64> = points.rows().map(|x| x[axis]).collect();
        *values
            .select_nth_unstable_by(points.len() / 2, f64::total_cmp)
            .1
    });
    normalize(&mut centre);
    let chord_to = |x: &[f64]| (2.0 - 2.0 * dot(x, &centre)).max(0.0).sqrt();
    let mut chords: Vec<f64> = points.rows().map(chord_to).collect();
    chords.sort_by(f64::total_cmp);
    let reach = chords[chords.len() * 98 / 100];
    if reach > SPECK || norm(&centre) == 0.0 {
        return None;
    }
    let middle = Points::from_unit_rows(Matrix::from_rows(3, [centre]));
    let middle = Coordinates::LatLon.of(&middle).ok()?;
    let caption = format!(
        "The close-up is centred on latitude {}°, longitude {}°, with north up. ",
        text::decimal(middle.row(0)[0], 2),
        text::decimal(middle.row(0)[1], 2)
    );
    Some((CloseUp::new(centre, 1.4 * reach.max(1e-6)), caption))
}

fn graticule(canvas: &mut Canvas, area: Rect) {
    let place = |lat: i32, lon: i32| {
        World::place_angles(f64::from(lat).to_radians(), f64::from(lon).to_radians())
    };
    let name = |degrees: i32, [negative, positive]: [&str; 2]| match degrees {
        0 => "0°".to_owned(),
        ..0 => format!("{}°{negative}", -degrees),
        _ => format!("{degrees}°{positive}"),
    };
    for lon in (-150..=150).step_by(30) {
        trace(
            canvas,
            area,
            (-90..=90).map(|lat| place(lat, lon)),
            GRATICULE,
        );
    }
    for lat in (-60..=60).step_by(30) {
        trace(
            canvas,
            area,
            (-180..=180).map(|lon| place(lat, lon)),
            GRATICULE,
        );
        let (x, y) = within(area, place(lat, -180));
        let at = (x - 6.0, y - f64::from(lat) / 7.0);
        canvas.text(&name(lat, ["S", "N"]), at, Font::SMALL, Align::Right);
    }
    // Meridians meet at the pole, so their names stand beneath where they cross the equator.
    for lon in (-120..=120).step_by(60) {
        let at = (within(area, place(0, lon)).0, area.bottom() + 16.0);
        canvas.text(&name(lon, ["W", "E"]), at, Font::SMALL, Align::Centre);
        canvas.line(
            &[(at.0, at.1 - 12.0), (at.0, at.1 - 8.0)],
            Pen::solid(GREY, 0.9),
        );
    }
}

/// Circles at round angular distances from the centre of a close-up.
fn rings(canvas: &mut Canvas, area: Rect, view: &CloseUp) {
    let radius = 2.0 * (view.chord / 2.0).asin().to_degrees();
    let font = Font {
        colour: WHITE,
        ..Font::SMALL
    };
    for tick in Axis::spanning([0.0, radius]).ticks() {
        let Some(label) = tick
            .label
            .as_ref()
            .filter(|_| (0.1..0.9).contains(&tick.fraction))
        else {
            continue;
        };
        let ring = 2.0 * (tick.fraction * radius / 2.0).to_radians().sin() / view.chord;
        trace(canvas, area, circle(ring), GRATICULE);
        if tick.fraction > 0.55 {
            let (x, y) = within(area, (0.0, ring));
            canvas.text(&format!("{label}°"), (x, y - 7.0), font, Align::Centre);
        }
    }
}

/// Dots that shrink as they multiply: white on the dark colours, and black on the others.
fn scatter(canvas: &mut Canvas, area: Rect, view: &dyn Projection, points: &Points, dark: &[bool]) {
    let radius = (42.0 / (points.len() as f64).sqrt()).clamp(0.4, 1.8);
    let places = points.rows().map(|x| view.place(x));
    for (place, &dark) in places.zip(dark).filter(|(place, _)| is_in_view(*place)) {
        canvas.disc(within(area, place), radius, if dark { WHITE } else { INK });
    }
}

fn is_in_view((across, up): (f64, f64)) -> bool {
    across * across + up * up <= 1.0 + 1e-9
}

/// Where a place in the unit disc lies on the page, when the disc is stretched over `area`.
fn within(area: Rect, (across, up): (f64, f64)) -> Point {
    let (x, y) = area.centre();
    (x + across * area.width / 2.0, y - up * area.height / 2.0)
}

fn circle(radius: f64) -> impl Iterator<Item = (f64, f64)> {
    let angles = (0..=360).map(|step| TAU * f64::from(step) / 360.0);
    angles.map(move |angle| (radius * angle.cos(), radius * angle.sin()))
}

fn trace(canvas: &mut Canvas, area: Rect, places: impl Iterator<Item = (f64, f64)>, pen: Pen) {
    canvas.line(
        &places.map(|place| within(area, place)).collect::<Vec<_>>(),
        pen,
    );
}
