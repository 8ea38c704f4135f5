//! A density on the circle as a polar plot, over a histogram of the points if there are any.

use std::cmp::min_by_key;
use std::f64::consts::TAU;
use std::iter::zip;

use super::subject::Subject;
use crate::own_data::precision::{Grid, Rounding};
use crate::plot::style::{GREY, GRID, INK, ORANGE, Pen};
use crate::plot::{Axis, Canvas, Font, HPos, Legend, Look, Point, Rect};
use crate::sec3_setting::Points;

const WIDTH: f64 = 640.0;
/// The radius of density 0. Were it the centre, the tails would all crowd into one point.
const INNER: f64 = 100.0;
const OUTER: f64 = 250.0;
const BAR_OPACITY: f64 = 0.45;

pub(super) fn draw(subject: &Subject) -> String {
    let (dots, draws, compass) = (&subject.dots, &subject.draws, subject.style.compass);
    // Some draws and the points are among the curve's angles, so that no sharp peak falls between two.
    let mut angles: Vec<f64> = (0..=1440).map(|k| TAU * f64::from(k) / 1440.0).collect();
    angles.extend(dots.rows().chain(draws.rows().step_by(10)).map(angle));
    angles.sort_by(f64::total_cmp);
    let curve = subject.log_densities(&Points::on_circle(angles.iter().copied()));
    let curve: Vec<f64> = curve.into_iter().map(f64::exp).collect();
    let entropy = -subject.log_densities(draws).iter().sum::<f64>() / draws.len().max(1) as f64;
    let binned = subject.points.map(|points| histogram(points, entropy));
    let (start, bars) = binned.unwrap_or_default();
    let top = curve.iter().chain(&bars).copied().fold(0.0, f64::max);
    let axis = Axis::spanning("", [0.0, 1.04 * top]);

    // The colour that the bars take on white.
    let pale = ORANGE.map(|part| (255.0 - BAR_OPACITY * f64::from(255 - part)) as u8);
    let bars_are = format!("histogram, {}° a bar", 360.0 / bars.len() as f32);
    let mut entries = vec![
        (Look::F1.line_only(), "the model’s density"),
        (Look::BASELINE, "uniform"),
    ];
    if !bars.is_empty() {
        entries.insert(1, (Look::line(Pen::solid(pale, 9.0)), &bars_are));
    }
    let legend = Legend::new(entries, WIDTH);
    let mut caption = "Density per radian, rising outwards from 0 at the inner circle. ".to_owned();
    caption += &subject.explain("The ticks inside it");
    let height = 2.0 * OUTER + 66.0;
    subject.page(&caption, (WIDTH, height + legend.height), |canvas, body| {
        let centre = body.offset(WIDTH / 2.0, OUTER + 26.0);
        let dial = Dial {
            centre,
            axis,
            compass,
        };
        dial.grid(canvas);
        let width = TAU / bars.len() as f64;
        for (index, &height) in bars.iter().enumerate().filter(|(_, height)| **height > 0.0) {
            let [from, to] = [0.04, 0.96].map(|edge| start + width * (index as f64 + edge));
            let mut outline = dial.arc(from, to, dial.radius(height));
            outline.extend(dial.arc(to, from, INNER));
            canvas.polygon(&outline, ORANGE, BAR_OPACITY);
        }
        let tick = Pen::solid(INK, (12.0 / (dots.len() as f64).sqrt()).clamp(0.1, 1.0));
        for at in dots.rows().map(angle) {
            canvas.line(&[dial.at(at, INNER - 12.0), dial.at(at, INNER - 4.0)], tick);
        }
        let uniform = dial.arc(0.0, TAU, dial.radius(1.0 / TAU));
        canvas.line(&uniform, Look::BASELINE.pen);
        let outline = zip(angles, curve).map(|(at, p)| dial.at(at, dial.radius(p)));
        canvas.line(&Vec::from_iter(outline), Look::F1.pen);
        dial.scale(canvas, draws);
        legend.draw(canvas, body.offset(0.0, height));
    })
}

fn angle(x: &[f64]) -> f64 {
    x[1].atan2(x[0]).rem_euclid(TAU)
}

/// The angle at which the first bar starts, and each bar's density per radian.
///
/// A law of this `entropy` is about as spread as the uniform law on an arc of length e^entropy. The
/// bars are so wide that about 2∛n of them span that arc.
fn histogram(points: &Points, entropy: f64) -> (f64, Vec<f64>) {
    let n = points.len() as f64;
    let wanted = entropy.exp().to_degrees() / (2.0 * n.cbrt());
    let mut widths = [30, 15, 10, 5, 2].into_iter();
    let degrees = widths.find(|&width| width as f64 <= 1.3 * wanted);
    let (mut count, mut start) = (360 / degrees.unwrap_or(1), 0.0);
    // If the angles are rounded, every bar must take the same number of values, or they form a comb.
    let grid = Rounding::of(points).and_then(|rounding| rounding.grids().pop());
    if let Some(Grid { origin, step }) = grid {
        let cells = (360.0 / step).round() as usize;
        let fitting = (count..cells).find(|&bars| cells.is_multiple_of(bars));
        count = fitting.unwrap_or(cells);
        start = (origin - ((origin / step).round() + 0.5) * step).to_radians();
    }
    let mut bars = vec![0.0; count];
    for x in points.rows() {
        let index = ((angle(x) - start) / TAU * count as f64 + 1e-9) as usize;
        bars[index % count] += count as f64 / (TAU * n);
    }
    (start, bars)
}

/// Polar axes, with angles anticlockwise from the right, or on a compass clockwise from the top.
struct Dial {
    centre: Point,
    axis: Axis,
    compass: bool,
}

impl Dial {
    fn radius(&self, density: f64) -> f64 {
        INNER + (OUTER - INNER) * self.axis.clipped(density)
    }

    fn at(&self, angle: f64, radius: f64) -> Point {
        let (sin, cos) = angle.sin_cos();
        let direction = if self.compass { (sin, cos) } else { (cos, sin) };
        Rect::around(self.centre, radius).within(direction)
    }

    fn arc(&self, from: f64, to: f64, radius: f64) -> Vec<Point> {
        let steps = (to - from).abs().to_degrees().ceil();
        let angles = (0..=steps as u32).map(|k| from + (to - from) * f64::from(k) / steps);
        angles.map(|angle| self.at(angle, radius)).collect()
    }

    /// The radius and the label of each tick of the density above 0.
    fn rings(&self) -> impl Iterator<Item = (f64, String)> {
        let marks = self.axis.marks().into_iter().skip(1);
        marks.map(|(along, label)| (INNER + (OUTER - INNER) * along, label))
    }

    fn grid(&self, canvas: &mut Canvas) {
        let faint = Pen::solid(GRID, 0.8);
        for (radius, _) in self.rings() {
            canvas.line(&self.arc(0.0, TAU, radius), faint);
        }
        for degrees in (0..360).step_by(30) {
            let angle = f64::from(degrees).to_radians();
            canvas.line(&[self.at(angle, INNER), self.at(angle, OUTER)], faint);
            let compass_point = ["N", "E", "S", "W"][degrees as usize / 90];
            let (label, font) = match self.compass && degrees % 90 == 0 {
                true => (compass_point.into(), Font::HEADING),
                false => (format!("{degrees}°"), Font::LABEL),
            };
            let [(x, _), (_, y)] = [22.0, 15.0].map(|gap| self.at(angle, OUTER + gap));
            canvas.text(&label, (x, y), font, HPos::Center);
        }
        for radius in [INNER, OUTER] {
            canvas.line(&self.arc(0.0, TAU, radius), Pen::solid(GREY, 0.9));
        }
    }

    /// Labels the rings, above or below the centre, whichever has less of the mass to cover.
    fn scale(&self, canvas: &mut Canvas, draws: &Points) {
        let up = if self.compass { 0.0 } else { TAU / 4.0 };
        let near = |&to: &f64| (draws.rows().filter(|x| (angle(x) - to).cos() > 0.85)).count();
        let angle = min_by_key(up, up + TAU / 2.0, near);
        for (radius, label) in self.rings().filter(|(radius, _)| *radius < OUTER - 7.0) {
            let (x, y) = self.at(angle, radius);
            canvas.text(&label, (x + 4.0, y), Font::SMALL, HPos::Left);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uniform_angles_give_level_bars_however_they_are_rounded() {
        for (origin, step) in [(0.0, 22.5), (0.0, 10.0), (5.0, 10.0), (0.0, 1.0f64)] {
            let angles = (0..2880).map(|k| (origin + step * f64::from(k)).to_radians());
            let (_, bars) = histogram(&Points::on_circle(angles), TAU.ln());
            let is_level = bars.iter().all(|bar| (bar * TAU - 1.0).abs() < 1e-9);
            assert!(is_level && bars.len() >= 16, "{step}°: {bars:?}");
        }
    }
}
