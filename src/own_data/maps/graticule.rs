//! Parallels and meridians, and their labels.

use super::field::{Field, Place};
use super::projection::{Vector, View};
use crate::files::{degrees, unit_vector};
use crate::plot::style::{GREY, Pen};
use crate::plot::{Canvas, Font, HPos, Point, Rect};

const PEN: Pen = Pen::solid([0xb4, 0xbc, 0xc8], 0.5);
const TICK: Pen = Pen::solid(GREY, 0.9);

/// A view of the sphere, in its frame on a canvas.
pub(super) struct Sheet<'a, 'b> {
    pub canvas: &'a mut Canvas<'b>,
    pub frame: Rect,
    pub view: View,
    /// The centre and the width of each label so far.
    pub labels: Vec<(Point, f64)>,
}

impl Sheet<'_, '_> {
    /// Draws what is in view of a line on the sphere, and returns those places.
    pub fn trace(&mut self, points: &[Vector], pen: Pen) -> Vec<Place> {
        let lines = self.view.lines(points);
        for line in &lines {
            let line = line.iter().map(|&at| self.frame.within(at));
            self.canvas.line(&Vec::from_iter(line), pen);
        }
        lines.concat()
    }

    /// Draws a line every 30° of the world, and its outline.
    pub fn world_graticule(&mut self) {
        let (view, frame) = (self.view, self.frame);
        for lon in multiples(30.0, [-180.0, 180.0]) {
            let pen = if lon.abs() == 180.0 { TICK } else { PEN };
            self.trace(&meridian(lon, [-90.0, 90.0]), pen);
        }
        for lat in multiples(30.0, [-60.0, 60.0]) {
            self.trace(&parallel(lat, [-180.0, 180.0]), PEN);
            let (x, y) = frame.within(view.place(&unit_vector(lat, -180.0)));
            let at = (x - 6.0, y - lat / 7.0);
            (self.canvas).text(&latitude(lat, 30.0), at, Font::SMALL, HPos::Right);
        }
        // Meridians meet at the pole, so their names stand beneath where they cross the equator.
        for lon in multiples(60.0, [-120.0, 120.0]) {
            let (x, y) = frame.within((view.place(&unit_vector(0.0, lon)).0, -1.0));
            self.label(&longitude(lon, 30.0), (x, y + 16.0));
            self.canvas.line(&[(x, y + 4.0), (x, y + 8.0)], TICK);
        }
    }

    /// Draws lines at round degrees within a region, and its outline.
    ///
    /// A parallel is named where it leaves by the left edge, or else within the frame. A meridian is
    /// named at the bottom, or on every edge if the frame holds a pole.
    pub fn regional_graticule(&mut self, density: &Field) {
        let view = self.view;
        let [_, middle] = degrees(&view.point((0.0, 0.0)));
        let rim = (-50..=50).map(|step| f64::from(step) / 50.0);
        let rim = rim.flat_map(|t| [(t, -1.0), (t, 1.0), (-1.0, t), (1.0, t)]);
        let mut seen: Vec<[f64; 2]> = rim.map(|place| degrees(&view.point(place))).collect();
        // Longitudes run on across the date line.
        (seen.iter_mut()).for_each(|at| at[1] = middle + wrapped(at[1] - middle));
        let is_shown = |&lat: &f64| view.covers(view.place(&unit_vector(lat, 0.0)));
        let pole = [-90.0, 90.0].into_iter().find(is_shown);
        seen.extend(pole.iter().flat_map(|&lat| [[lat, -180.0], [lat, 180.0]]));
        // The lines run a step further than the frame, so that they reach its edge.
        let [(lat_step, lats), (lon_step, lons)] = [0, 1].map(|axis| {
            let low = seen.iter().map(|at| at[axis]).fold(f64::MAX, f64::min);
            let high = seen.iter().map(|at| at[axis]).fold(f64::MIN, f64::max);
            let step = step([low, high]);
            (step, [low - step, high + step])
        });
        let lats = lats.map(|lat| lat.clamp(-90.0, 90.0));
        let lons = pole.map_or(lons, |_| [-180.0, 180.0]);

        let on = |along: f64, edge: f64| (along - edge).abs() < 1e-9;
        let at_edge = |&(x, y): &Place| on(y, -1.0) || pole.is_some() && on(x.abs().max(y), 1.0);
        for lon in multiples(lon_step, lons) {
            let line = self.trace(&meridian(lon, lats), PEN).into_iter();
            (line.filter(at_edge)).for_each(|end| self.tick(&longitude(lon, lon_step), end));
        }
        // Around a pole, parallels are named between the two meridians with the least mass to cover.
        let mass_along = |lon: &f64| -> f64 {
            let along = meridian(*lon, lats).map(|x| density.at(view.place(&x)).exp());
            along.iter().filter(|value| !value.is_nan()).sum()
        };
        let between = multiples(lon_step, lons).map(|lon| lon + lon_step / 2.0);
        let quietest = between.min_by(|a, b| mass_along(a).total_cmp(&mass_along(b)));
        let named_along = pole.and(quietest).unwrap_or(middle);
        for lat in multiples(lat_step, lats).filter(|lat| lat.abs() < 90.0) {
            let line = self.trace(&parallel(lat, lons), PEN);
            let name = latitude(lat, lat_step);
            let (x, y) = view.place(&unit_vector(lat, named_along));
            if let Some(end) = line.into_iter().find(|at| on(at.0, -1.0) && pole.is_none()) {
                self.tick(&name, end);
            } else if x.abs() < 0.9 && y.abs() < 0.95 {
                self.label(&name, self.frame.within((x, y)));
            }
        }
        self.canvas.line(&self.frame.outline(), TICK);
    }

    /// Draws a tick at a place on the edge of the frame, and its label outside.
    fn tick(&mut self, name: &str, place: Place) {
        let (right, down) = match place.0.abs() > place.1.abs() {
            true => (place.0.signum(), 0.0),
            false => (0.0, -place.1.signum()),
        };
        let (x, y) = self.frame.within(place);
        (self.canvas).line(&[(x, y), (x + 4.0 * right, y + 4.0 * down)], TICK);
        let clearance = 8.0 + Font::SMALL.width(name) / 2.0;
        self.label(name, (x + clearance * right, y + 14.0 * down));
    }

    /// Draws a label, unless it would touch an earlier one.
    fn label(&mut self, name: &str, at: Point) {
        let width = Font::SMALL.width(name) + 6.0;
        let touches = |&((x, y), other): &(Point, f64)| {
            (at.0 - x).abs() < (width + other) / 2.0 && (at.1 - y).abs() < Font::SMALL.size
        };
        if !self.labels.iter().any(touches) {
            self.labels.push((at, width));
            self.canvas.text(name, at, Font::SMALL, HPos::Center);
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

/// An angle such as 12.5°S, with as many decimals as `step` needs. 0° and 180° get no letter.
fn name(angle: f64, step: f64, [negative, positive]: [&str; 2]) -> String {
    let side = match angle {
        _ if !(step / 2.0..180.0 - step / 2.0).contains(&angle.abs()) => "",
        ..0.0 => negative,
        _ => positive,
    };
    let decimals = -(1.5 * step).log10().floor() as usize;
    format!("{:.decimals$}°{side}", angle.abs())
}
