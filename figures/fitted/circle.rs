//! A density on the circle as a polar plot, over a histogram of the points.

use std::f64::consts::TAU;

use super::Subject;
use crate::figures::FigureError;
use crate::figures::draw::style::{Align, BLUE, Font, GREY, GRID, INK, Look, ORANGE, Pen};
use crate::figures::draw::{Axis, Canvas, Legend, Page, Point};
use crate::sec3_setting::Points;

const WIDTH: f64 = 640.0;
/// The radius of density 0. Were it the centre, the tails would all crowd into one point.
const INNER: f64 = 100.0;
const OUTER: f64 = 250.0;
const BAR_OPACITY: f64 = 0.45;

pub(super) fn draw(subject: &Subject) -> Result<String, FigureError> {
    let dots = subject.dots();
    // The points' own angles are among the curve's, so that no sharp peak falls between two.
    let mut angles: Vec<f64> = (0..=1440).map(|k| TAU * f64::from(k) / 1440.0).collect();
    angles.extend(dots.rows().map(angle));
    angles.sort_by(f64::total_cmp);
    let curve = subject.log_densities(&Points::on_circle(angles.iter().copied()));
    let curve: Vec<f64> = curve.into_iter().map(f64::exp).collect();
    let bars = histogram(subject.points, subject.fit.validation_nll);
    let top = curve.iter().chain(&bars).copied().fold(0.0, f64::max);
    let axis = Axis::spanning([0.0, 1.04 * top]);

    let (model, uniform) = (Pen::curve(BLUE), Pen::reference(GREY));
    // The colour that the bars take on white.
    let pale = ORANGE.map(|part| (255.0 - BAR_OPACITY * f64::from(255 - part)) as u8);
    let entries = [
        (model, "fitted density".to_owned()),
        (
            Pen::solid(pale, 9.0),
            format!("histogram, {}° a bar", 360 / bars.len()),
        ),
        (uniform, "uniform".to_owned()),
    ];
    let legend = Legend::new(
        &[entries.map(|(pen, label)| (Look::line(pen), label)).into()],
        WIDTH,
    );
    let page = Page {
        title: &format!("Density fitted to {}", subject.name),
        note: subject.doubt(),
        footnote: &format!(
            "Density per radian, rising outwards from 0 at the inner circle. Ticks inside it are {}. {}",
            subject.dots_are(),
            subject.verdict()
        ),
        width: WIDTH,
        height: 2.0 * OUTER + 66.0 + legend.height(),
    };
    page.draw(|canvas, body| {
        let dial = Dial {
            centre: (body.centre().0, body.top + OUTER + 26.0),
            axis,
        };
        dial.grid(canvas);
        let width = TAU / bars.len() as f64;
        for (index, &height) in bars.iter().enumerate().filter(|(_, height)| **height > 0.0) {
            let (from, to) = (width * (index as f64 + 0.04), width * (index as f64 + 0.96));
            let mut outline = dial.arc(from, to, dial.radius(height));
            outline.extend(dial.arc(to, from, INNER));
            canvas.polygon(&outline, ORANGE, BAR_OPACITY);
        }
        let tick = Pen::solid(INK, (12.0 / (dots.len() as f64).sqrt()).clamp(0.1, 1.0));
        for at in dots.rows().map(angle) {
            canvas.line(&[dial.at(at, INNER - 12.0), dial.at(at, INNER - 4.0)], tick);
        }
        canvas.line(&dial.arc(0.0, TAU, dial.radius(1.0 / TAU)), uniform);
        let outline = angles
            .iter()
            .zip(&curve)
            .map(|(&at, &p)| dial.at(at, dial.radius(p)));
        canvas.line(&outline.collect::<Vec<_>>(), model);
        dial.scale(canvas, quietest(&bars));
        legend.draw(canvas, (body.left, body.bottom() - legend.height()));
    })
}

fn angle(x: &[f64]) -> f64 {
    x[1].atan2(x[0]).rem_euclid(TAU)
}

/// Densities per radian in bars of whole degrees: about 2∛n across the arc that holds the mass,
/// whose length is the exponential of the entropy.
fn histogram(points: &Points, entropy: f64) -> Vec<f64> {
    let n = points.len() as f64;
    let wanted = entropy.exp().to_degrees() / (2.0 * n.cbrt());
    let degrees = [30, 15, 10, 5, 2]
        .into_iter()
        .find(|&d| d as f64 <= 1.3 * wanted);
    let count = 360 / degrees.unwrap_or(1);
    let mut bars = vec![0.0; count];
    for x in points.rows() {
        // Whole degrees are common, and rounding must not scatter them over two bars.
        let index = (angle(x) / TAU * count as f64 + 1e-9) as usize;
        bars[index % count] += count as f64 / (TAU * n);
    }
    bars
}

/// Up or down, whichever has less data for the scale's labels to cover.
fn quietest(bars: &[f64]) -> f64 {
    let near = |twelfth: usize| -> f64 {
        bars[(twelfth - 1) * bars.len() / 12..(twelfth + 1) * bars.len() / 12]
            .iter()
            .sum()
    };
    TAU * if near(3) <= near(9) { 0.25 } else { 0.75 }
}

/// Polar axes, with angles anticlockwise from the right.
struct Dial {
    centre: Point,
    axis: Axis,
}

impl Dial {
    fn radius(&self, density: f64) -> f64 {
        INNER + (OUTER - INNER) * self.axis.clipped(density)
    }

    fn at(&self, angle: f64, radius: f64) -> Point {
        (
            self.centre.0 + radius * angle.cos(),
            self.centre.1 - radius * angle.sin(),
        )
    }

    fn arc(&self, from: f64, to: f64, radius: f64) -> Vec<Point> {
        let steps = (to - from).abs().to_degrees().ceil();
        let angles = (0..=steps as u32).map(|k| from + (to - from) * f64::from(k) / steps);
        angles.map(|angle| self.at(angle, radius)).collect()
    }

    fn rings(&self) -> impl Iterator<Item = (f64, &str)> {
        let ticks = self.axis.ticks().iter().filter(|tick| tick.fraction > 0.0);
        ticks.filter_map(|tick| {
            Some((
                INNER + (OUTER - INNER) * tick.fraction,
                tick.label.as_deref()?,
            ))
        })
    }

    fn grid(&self, canvas: &mut Canvas) {
        let faint = Pen::solid(GRID, 0.8);
        for (radius, _) in self.rings() {
            canvas.line(&self.arc(0.0, TAU, radius), faint);
        }
        for degrees in (0..360).step_by(30) {
            let angle = f64::from(degrees).to_radians();
            canvas.line(&[self.at(angle, INNER), self.at(angle, OUTER)], faint);
            let at = self.at(angle, OUTER + 14.0 + 8.0 * angle.cos().abs());
            canvas.text(&format!("{degrees}°"), at, Font::LABEL, Align::Centre);
        }
        for radius in [INNER, OUTER] {
            canvas.line(&self.arc(0.0, TAU, radius), Pen::solid(GREY, 0.9));
        }
    }

    fn scale(&self, canvas: &mut Canvas, angle: f64) {
        for (radius, label) in self.rings().filter(|(radius, _)| *radius < OUTER - 7.0) {
            let (x, y) = self.at(angle, radius);
            canvas.text(label, (x + 4.0, y), Font::SMALL, Align::Left);
        }
    }
}
