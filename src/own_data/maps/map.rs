//! A density on 𝕊² as a map: of the region that holds the points or the mass, or of the world.

use super::coastlines::coastlines;
use super::field::Field;
use super::heat_map::{HeatMap, Located};
use super::projection::View;
use super::subject::Subject;
use super::{graticule::Sheet, region};
use crate::compute::{Matrix, quantile};
use crate::plot::style::Pen;
use crate::sec3_setting::Points;

/// The most that a frame may measure, and the room on each side of it for labels.
const LARGEST: (f64, f64) = (880.0, 520.0);
const SIDES: f64 = 72.0;
const COAST: Pen = Pen::solid([0x6e, 0x74, 0x7c], 0.8);
/// In a frame of less than this half-width, about 130 km, so coarse a coast would mislead.
const COAST_FROM: f64 = 0.02;

pub(super) fn draw(subject: &Subject) -> String {
    let (dots, draws, options) = (&subject.dots, &subject.draws, &subject.style);
    let at_draws = subject.log_densities(draws);
    let region = frame(subject, &at_draws).filter(|_| !options.world);
    let (view, aspect, projection) = match region {
        Some(view) => (view, view.half.0 / view.half.1, "Lambert’s azimuthal"),
        None => (View::WORLD, 2.0, "Hammer’s"),
    };
    let height = LARGEST.1.min(LARGEST.0 / aspect).round();
    let size = ((aspect * height).round(), height);
    let locate = |points: &Points, values: Vec<f64>| -> Vec<Located> {
        points.rows().map(|x| view.place(x)).zip(values).collect()
    };
    let dots = locate(dots, subject.log_densities(dots));
    let draws = locate(draws, at_draws);
    let name = "density per steradian (uniform: 0.080)";
    let heat = HeatMap::new(name, field(subject, view, size), &draws, &dots);

    let mut caption = format!("{projection} equal-area projection. {}", heat.caveats);
    caption += &subject.explain("Dots");
    let outside = dots.iter().filter(|dot| !view.covers(dot.0)).count();
    if outside > 0 {
        caption += &format!("The frame leaves out {outside} of them. ");
    }
    let coarse = view.half.0 < COAST_FROM;
    caption += match (options.coastlines, coarse) {
        (true, false) => "Coastlines: Natural Earth. ",
        (true, true) => "The coastlines are too coarse for this scale, and left out. ",
        (false, _) => "",
    };
    heat.page(subject, &caption, size, SIDES, |canvas, frame| {
        let mut sheet = Sheet {
            canvas,
            frame,
            view,
            labels: Vec::new(),
        };
        match view.is_world {
            true => sheet.world_graticule(),
            false => sheet.regional_graticule(&heat.field),
        }
        if options.coastlines && !coarse {
            for coast in coastlines() {
                sheet.trace(&coast, COAST);
            }
        }
    })
}

/// The region to show: that of the points, or if there are few, that of the model's mass. Draws
/// beyond the 90% contour do not count, since many models spread a little mass everywhere.
fn frame(subject: &Subject, at_draws: &[f64]) -> Option<View> {
    let level = quantile(at_draws, 0.1).unwrap_or_default();
    let mass = (subject.draws).select((0..at_draws.len()).filter(|&k| at_draws[k] >= level));
    let of_mass = region::around(&mass, &subject.dots);
    // A few points say little of the region's size.
    if subject.dots.len() >= 10 {
        // A model of the whole world must not widen the frame of regional points.
        let others = of_mass.map_or(&subject.dots, |_| &mass);
        return region::around(&subject.dots, others);
    }
    let shows_dots = |region: &View| subject.dots.rows().all(|x| region.covers(region.place(x)));
    of_mass.filter(shows_dots)
}

/// The log-density at each pixel of a frame of this size.
fn field(subject: &Subject, view: View, (width, height): (f64, f64)) -> Field {
    let columns = width as usize;
    let places = Field::places(columns, height as usize);
    let covered = places.clone().filter(|&place| view.covers(place));
    let points = Matrix::from_rows(3, covered.map(|place| view.point(place)));
    let mut known = (subject.log_densities(&Points::from_unit_rows(points))).into_iter();
    let values = places.map(|place| view.covers(place).then(|| known.next()).flatten());
    let values = values.map(|value| value.unwrap_or(f64::NAN)).collect();
    Field { columns, values }
}
