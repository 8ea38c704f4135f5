//! A pair of axes around a frame. plotters draws the grid, the ticks and the names.

use plotters::prelude::{BindKeyPoints, ChartBuilder};

use super::canvas::{INFALLIBLE, length, lettering, stroke, units};
use super::style::{GREY, GRID, Pen};
use super::{Axis, Canvas, Font, Point, Rect};

/// To plotters, every axis is the whole numbers from 0 to this. [`Axis`] does the real scaling.
const STEPS: i32 = 10_000;

/// The frame of a plot, which turns data into positions.
pub(crate) struct Chart {
    pub frame: Rect,
    pub x: Axis,
    pub y: Axis,
}

impl Chart {
    /// The room that the ticks and the name of a horizontal axis take.
    pub const BOTTOM_MARGIN: f64 = 41.0;

    /// The room that the ticks and the name of a vertical axis take.
    pub fn left_margin(y: &Axis) -> f64 {
        widest_label(y) + 29.0
    }

    /// Draws the grid within the frame, and the ticks and the names of the axes outside it.
    pub fn axes(&self, canvas: &mut Canvas) {
        let (left, bottom) = (Self::left_margin(&self.y), Self::BOTTOM_MARGIN);
        let whole = self.frame.inset(-left, 0.0, 0.0, -bottom);
        let area = (canvas.area.clone()).shrink(units(whole.corner), units(whole.size));
        let (width, height) = self.frame.size;
        let x = thinned(&self.x, (widest_label(&self.x) + 5.0) / width);
        let y = thinned(&self.y, Font::SMALL.size / height);
        // A colour bar has no vertical scale, and no grid.
        let grid = |width| stroke(Pen::solid(GRID, if y.is_empty() { 0.0 } else { width }));
        let step = |mark: &(f64, String)| (mark.0 * f64::from(STEPS)).round() as i32;
        let [x_range, y_range] = [&x, &y].map(|marks| {
            let major = marks.iter().filter(|mark| !mark.1.is_empty()).map(step);
            let range = (0..STEPS).with_key_points(major.collect());
            range.with_light_points(marks.iter().map(step))
        });
        let label = |marks: &[(f64, String)], at: &i32| {
            let here = marks.iter().filter(|mark| step(mark) == *at);
            here.map(|mark| mark.1.as_str()).collect::<String>()
        };
        ChartBuilder::on(&area)
            .x_label_area_size(length(bottom))
            .y_label_area_size(length(left))
            .build_cartesian_2d(x_range, y_range)
            .expect(INFALLIBLE)
            .configure_mesh()
            .set_all_tick_mark_size(length(4.0))
            .axis_style(stroke(Pen::solid(GREY, 0.9)))
            .bold_line_style(grid(0.9))
            .light_line_style(grid(0.3))
            .label_style(lettering(Font::SMALL))
            .x_label_formatter(&|at| label(&x, at))
            .y_label_formatter(&|at| label(&y, at))
            .axis_desc_style(lettering(Font::LABEL))
            .x_desc(&self.x.name)
            .y_desc(&self.y.name)
            .draw()
            .expect(INFALLIBLE);
    }

    /// Where a data point lies, if both axes reach it.
    pub fn place(&self, (x, y): (f64, f64)) -> Option<Point> {
        Some(self.frame.at((self.x.fraction(x)?, self.y.fraction(y)?)))
    }
}

fn widest_label(axis: &Axis) -> f64 {
    let marks = axis.marks().into_iter();
    marks.fold(0.0, |widest, mark| Font::SMALL.width(&mark.1).max(widest))
}

/// The marks of an axis, with labels at least `room` apart, since plotters lets them overlap.
fn thinned(axis: &Axis, room: f64) -> Vec<(f64, String)> {
    let (mut marks, mut last) = (axis.marks(), f64::NEG_INFINITY);
    for (along, label) in marks.iter_mut().filter(|mark| !mark.1.is_empty()) {
        match *along - last < room {
            true => label.clear(),
            false => last = *along,
        }
    }
    marks
}
