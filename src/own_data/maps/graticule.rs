//! Parallels and meridians, and their labels.

use super::field::{Field, Place};
use super::projection::{Projection, Region, Vector, World, degrees, unit_vector};
use crate::plot::style::{GREY, Pen};
use crate::plot::{Canvas, Font, HPos, Point, Rect};

const PEN: Pen = Pen::solid([0xb4, 0xbc, 0xc8], 0.5);
const TICK: Pen = Pen::solid(GREY, 0.9);

/// Draws what is in view of a line on the sphere, and returns it.
pub(super) fn trace(
    canvas: &mut Canvas,
    (view, frame): (&dyn Projection, Rect),
    points: &[Vector],
    pen: Pen,
) -> Vec<Vec<Place>> {
    let lines = view.lines(points);
    for line in &lines {
        canvas.line(
            &Vec::from_iter(line.iter().map(|&at| frame.within(at))),
            pen,
        );
    }
    lines
}

/// A line every 30° of the world, and its outline.
pub(super) fn of_world(canvas: &mut Canvas, frame: Rect) {
    for lon in (-6..=6).map(|step| 30.0 * f64::from(step)) {
        let pen = if lon.abs() == 180.0 { TICK } else { PEN };
        trace(canvas, (&World, frame), &meridian(lon, [-90.0, 90.0]), pen);
    }
    for lat in [-60.0, -30.0, 0.0, 30.0, 60.0] {
        trace(
            canvas,
            (&World, frame),
            &parallel(lat, [-180.0, 180.0]),
            PEN,
        );
        let (x, y) = frame.within(World.place(&unit_vector(lat, -180.0)));
        let at = (x - 6.0, y - lat / 7.0);
        canvas.text(&latitude(lat, 30.0), at, Font::SMALL, HPos::Right);
    }
    // Meridians meet at the pole, so their names stand beneath where they cross the equator.
    for lon in [-120.0, -60.0, 0.0, 60.0, 120.0] {
        let (x, y) = frame.within((World.place(&unit_vector(0.0, lon)).0, -1.0));
        canvas.text(
            &longitude(lon, 30.0),
            (x, y + 16.0),
            Font::SMALL,
            HPos::Center,
        );
        canvas.line(&[(x, y + 4.0), (x, y + 8.0)], TICK);
    }
}

/// Lines at round degrees within a region, and its outline. A parallel is named where it leaves by
/// the left edge, or else within the frame. A meridian is named at the bottom, or around a pole on
/// every edge.
pub(super) fn of_region(canvas: &mut Canvas, frame: Rect, region: &Region, density: &Field) {
    let [_, middle] = degrees(&region.point((0.0, 0.0)));
    let rim = (-50..=50).map(|step| f64::from(step) / 50.0);
    let rim = rim.flat_map(|t| [(t, -1.0), (t, 1.0), (-1.0, t), (1.0, t)]);
    let mut seen: Vec<[f64; 2]> = rim.map(|place| degrees(&region.point(place))).collect();
    // Longitudes run on across the date line.
    (seen.iter_mut()).for_each(|at| at[1] = middle + wrapped(at[1] - middle));
    let pole = [-90.0, 90.0]
        .into_iter()
        .find(|&lat| region.covers(region.place(&unit_vector(lat, 0.0))));
    seen.extend(pole.iter().flat_map(|&lat| [[lat, -180.0], [lat, 180.0]]));
    let [mut lats, mut lons] = [0, 1].map(|axis| {
        let values = seen.iter().map(|at| at[axis]);
        [
            values.clone().fold(f64::MAX, f64::min),
            values.fold(f64::MIN, f64::max),
        ]
    });
    let (lat_step, lon_step) = (step(lats), step(lons));
    // The lines run a little further, so that they reach the edge.
    lats = [
        (lats[0] - lat_step).max(-90.0),
        (lats[1] + lat_step).min(90.0),
    ];
    lons = pole.map_or([lons[0] - lon_step, lons[1] + lon_step], |_| {
        [-180.0, 180.0]
    });

    let mut labels = Labels {
        frame,
        taken: Vec::new(),
    };
    let on = |along: f64, edge: f64| (along - edge).abs() < 1e-9;
    for lon in multiples(lon_step, lons) {
        let line = trace(canvas, (region, frame), &meridian(lon, lats), PEN).concat();
        let at_edge = |&(x, y): &Place| on(y, -1.0) || pole.is_some() && on(x.abs().max(y), 1.0);
        for end in line.into_iter().filter(at_edge) {
            labels.outside(canvas, &longitude(lon, lon_step), end);
        }
    }
    // Around a pole, parallels are named between the two meridians with the least mass to cover.
    let mass_along = |lon: &f64| -> f64 {
        let along = meridian(*lon, lats).map(|x| density.at(region.place(&x)).exp());
        along.iter().filter(|value| !value.is_nan()).sum()
    };
    let between = multiples(lon_step, lons).map(|lon| lon + lon_step / 2.0);
    let quietest = between.min_by(|a, b| mass_along(a).total_cmp(&mass_along(b)));
    let named_along = pole.and(quietest).unwrap_or(middle);
    for lat in multiples(lat_step, lats).filter(|lat| lat.abs() < 90.0) {
        let line = trace(canvas, (region, frame), &parallel(lat, lons), PEN).concat();
        let name = latitude(lat, lat_step);
        let (x, y) = region.place(&unit_vector(lat, named_along));
        match line.into_iter().find(|at| on(at.0, -1.0) && pole.is_none()) {
            Some(end) => labels.outside(canvas, &name, end),
            None if x.abs() < 0.9 && y.abs() < 0.95 => {
                labels.put(canvas, &name, frame.within((x, y)))
            }
            None => {}
        }
    }
    canvas.line(&frame.outline(), TICK);
}

/// Labels that keep clear of one another.
struct Labels {
    frame: Rect,
    /// The centre and the width of each so far.
    taken: Vec<(Point, f64)>,
}

impl Labels {
    /// A tick at a place on the edge of the frame, and its label.
    fn outside(&mut self, canvas: &mut Canvas, name: &str, place: Place) {
        let (right, down) = match place.0.abs() > place.1.abs() {
            true => (place.0.signum(), 0.0),
            false => (0.0, -place.1.signum()),
        };
        let (x, y) = self.frame.within(place);
        canvas.line(&[(x, y), (x + 4.0 * right, y + 4.0 * down)], TICK);
        let clearance = 8.0 + Font::SMALL.width(name) / 2.0;
        self.put(canvas, name, (x + clearance * right, y + 14.0 * down));
    }

    fn put(&mut self, canvas: &mut Canvas, name: &str, at: Point) {
        let width = Font::SMALL.width(name) + 6.0;
        let touches = |&((x, y), other): &(Point, f64)| {
            (at.0 - x).abs() < (width + other) / 2.0 && (at.1 - y).abs() < Font::SMALL.size
        };
        if !self.taken.iter().any(touches) {
            self.taken.push((at, width));
            canvas.text(name, at, Font::SMALL, HPos::Center);
        }
    }
}

/// The least round number of degrees that crosses a range in eight steps, or else 30.
fn step([low, high]: [f64; 2]) -> f64 {
    let steps = (-8..=1).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
    let mut steps = steps.filter(|&step| step < 30.0);
    steps.find(|step| 8.0 * step >= high - low).unwrap_or(30.0)
}

fn multiples(step: f64, [low, high]: [f64; 2]) -> impl Iterator<Item = f64> {
    ((low / step).ceil() as i64..=(high / step).floor() as i64).map(move |k| k as f64 * step)
}

fn across([low, high]: [f64; 2]) -> [f64; 181] {
    std::array::from_fn(|k| low + (high - low) * k as f64 / 180.0)
}

fn meridian(lon: f64, lats: [f64; 2]) -> [Vector; 181] {
    across(lats).map(|lat| unit_vector(lat, lon))
}

fn parallel(lat: f64, lons: [f64; 2]) -> [Vector; 181] {
    across(lons).map(|lon| unit_vector(lat, lon))
}

/// The same longitude from −180 to 180.
fn wrapped(lon: f64) -> f64 {
    (lon + 180.0).rem_euclid(360.0) - 180.0
}

fn latitude(lat: f64, step: f64) -> String {
    name(lat, step, ["S", "N"])
}

fn longitude(lon: f64, step: f64) -> String {
    name(wrapped(lon), step, ["W", "E"])
}

/// Degrees to the decimals of `step`, with the side that they lie on unless they divide the two.
fn name(angle: f64, step: f64, [negative, positive]: [&str; 2]) -> String {
    let side = match angle {
        _ if !(step / 2.0..180.0 - step / 2.0).contains(&angle.abs()) => "",
        ..0.0 => negative,
        _ => positive,
    };
    let decimals = -(1.5 * step).log10().floor() as usize;
    format!("{:.decimals$}°{side}", angle.abs())
}
