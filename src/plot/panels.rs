//! A grid of charts, declared as data. Every picture of curves is one of these.

use super::names::distinct;
use super::{Axis, Canvas, Chart, Font, Legend, Look, Rect, Series, page, text};

/// The width and the height of a panel.
const CELL: (f64, f64) = (392.0, 330.0);
/// The same when there is one column, which is wider so that the title and the footnote fit.
const LONE_CELL: (f64, f64) = (660.0, 390.0);

/// A page of panels.
#[derive(Clone, Debug, Default)]
pub(crate) struct Panels {
    pub title: String,
    /// A notice beneath the title, such as the label of a quick preset.
    pub note: Option<&'static str>,
    pub footnote: String,
    pub columns: usize,
    /// The panels, row by row. A panel without series leaves its cell of the grid free.
    pub panels: Vec<Panel>,
    /// Whether each panel has a legend beneath it. Otherwise they share one, which takes the first
    /// free cell if it fits, or else a strip above them.
    pub legend_per_panel: bool,
}

/// One chart. Its axes grow to hold its series, and earlier series are drawn over later ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Panel {
    pub heading: String,
    pub subheading: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

impl Panel {
    pub fn new(heading: impl Into<String>, x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self {
            heading: heading.into(),
            subheading: String::new(),
            x,
            y,
            series,
        }
    }

    fn axes(&self) -> (Axis, Axis) {
        let declared = (self.x.clone(), self.y.clone());
        (self.series.iter()).fold(declared, |axes, series| series.widen(axes))
    }

    /// The lines of the heading and of the subheading.
    fn headings(&self, room: f64) -> [Vec<String>; 2] {
        let heading = text::wrap(&self.heading, Font::HEADING, room, 2);
        [heading, text::wrap(&self.subheading, Font::SMALL, room, 2)]
    }

    /// Draws the axes around `frame`, and the series in it.
    pub fn draw(&self, canvas: &mut Canvas, frame: Rect) {
        let (x, y) = self.axes();
        let chart = Chart { frame, x, y };
        chart.axes(canvas);
        for layer in [Series::draw_band, Series::draw] {
            (self.series.iter().rev()).for_each(|series| layer(series, canvas, &chart));
        }
    }
}

impl Panels {
    pub fn svg(&self) -> String {
        let panels = &self.panels;
        let columns = self.columns.clamp(1, panels.len().max(1));
        let rows = panels.len().div_ceil(columns);
        let (width, height) = if columns == 1 { LONE_CELL } else { CELL };

        // All panels leave the same margins, so that their frames line up.
        let most = |length: &dyn Fn(&Panel) -> f64| panels.iter().map(length).fold(0.0, f64::max);
        let left = most(&|panel| Chart::left_margin(&panel.axes().1));
        let room = width - left - 10.0;
        let top = most(&|panel| {
            let [heading, subheading] = panel.headings(room);
            Font::HEADING.height(heading.len()) + Font::SMALL.height(subheading.len()) + 8.0
        });
        let apart = self.legend_per_panel;
        let own_legend = |panel: &Panel| legend(panel.series.iter().filter(|_| apart), room);
        let beneath = most(&|panel| own_legend(panel).height);

        let series = panels.iter().flat_map(|panel| &panel.series);
        let shared = |width| legend(series.clone().filter(|_| !apart), width);
        let (in_cell, in_strip) = (shared(room), shared(columns as f64 * width));
        let is_free = |&index: &usize| panels.get(index).is_none_or(|p| p.series.is_empty());
        let free = (0..columns * rows).find(is_free);
        let free = free.filter(|_| in_cell.height < height - 30.0);
        let strip = free.map_or(in_strip.height + 8.0, |_| 0.0);

        let pitch = height + beneath;
        let size = (columns as f64 * width, strip + rows as f64 * pitch);
        let (title, footnote) = (&self.title, &self.footnote);
        page(title, self.note, footnote, size, |canvas, body| {
            let cell = |index: usize| {
                let (column, row) = ((index % columns) as f64, (index / columns) as f64);
                let corner = body.offset(column * width, strip + row * pitch);
                Rect::new(corner, (width, height))
            };
            for (index, panel) in panels.iter().enumerate().filter(|(at, _)| !is_free(at)) {
                let (cell, [heading, subheading]) = (cell(index), panel.headings(room));
                let below = canvas.paragraph(&heading, cell.offset(left, 0.0), Font::HEADING);
                canvas.paragraph(&subheading, below, Font::SMALL);
                panel.draw(canvas, cell.inset(left, top, 18.0, 58.0));
                own_legend(panel).draw(canvas, cell.offset(left, height - 10.0));
            }
            let centred = (height - in_cell.height) / 2.0 - 10.0;
            match free {
                Some(index) => in_cell.draw(canvas, cell(index).offset(left, centred)),
                None => in_strip.draw(canvas, body.corner),
            }
        })
    }
}

/// An entry for each different look and label, with the flags last.
fn legend<'a>(series: impl Iterator<Item = &'a Series>, width: f64) -> Legend {
    let labelled = series.filter(|series| !series.label.is_empty());
    let mut entries = distinct(labelled.map(|series| (series.look, series.label.as_str())));
    entries.sort_by_key(|entry| entry.0 == Look::FLAG);
    Legend::new(entries, width)
}
