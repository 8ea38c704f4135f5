//! The picture of a sweep: panels of mean ± sd curves, drawn from the rows of its summary CSV.

mod key;
mod panel;
#[cfg(test)]
mod tests;

use self::key::Key;
use self::panel::Panel;
use super::{Legend, Page};
use crate::figures::error::FigureError;
use crate::figures::names::{self, distinct};
use crate::sec6_experiments::{Curve, Estimator, SummaryRow, XAxis};

const PANEL_WIDTH: f64 = 392.0;
const PANEL_HEIGHT: f64 = 330.0;
/// A lone column of panels is widened to this, to leave room for the title and the footnote.
const LEAST_WIDTH: f64 = 600.0;

/// What a picture needs to know beyond its rows.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub title: String,
    /// A notice beneath the title, such as the label of a quick preset.
    pub note: Option<String>,
    pub columns: usize,
    pub x_axis: XAxis,
    /// Whether validation likelihood stopped every run, which the table does not say.
    pub stopped_on_likelihood: bool,
}

/// The SVG of a sweep. Panels fill the grid in order of first appearance.
pub(crate) fn render(rows: &[SummaryRow], layout: &Layout) -> Result<String, FigureError> {
    if rows.is_empty() {
        return Err(FigureError::drawing("its table has no rows"));
    }
    let names = distinct(rows.iter().map(|row| row.panel.as_str()));
    let panels: Vec<Panel> = names
        .iter()
        .map(|name| Panel::new(name, rows, layout.x_axis))
        .collect();
    let columns = layout.columns.clamp(1, panels.len());
    let grid_rows = panels.len().div_ceil(columns);
    let cells = cells(
        &panels.iter().map(Panel::estimator).collect::<Vec<_>>(),
        columns,
    );
    let width = (columns as f64 * PANEL_WIDTH).max(LEAST_WIDTH);

    // The legend takes a free cell if it fits one, and otherwise a strip above the panels.
    let key = Key::new(rows);
    let in_cell = Legend::column(key.entries().concat(), PANEL_WIDTH - 70.0);
    let free_cell = (0..columns * grid_rows)
        .find(|cell| !cells.contains(cell) && in_cell.height() < PANEL_HEIGHT - 30.0);
    let legend = if free_cell.is_some() {
        in_cell
    } else {
        Legend::new(&key.entries(), width)
    };
    let strip = if free_cell.is_some() {
        0.0
    } else {
        legend.height() + 8.0
    };

    let page = Page {
        title: &layout.title,
        note: layout.note.as_deref(),
        footnote: &footnote(rows, layout),
        width,
        height: strip + grid_rows as f64 * PANEL_HEIGHT,
    };
    page.draw(|canvas, body| {
        let grid = body.inset(0.0, strip, 0.0, 0.0);
        let frames = panel::Margins::shared_by(&panels, width / columns as f64);
        for (panel, &cell) in panels.iter().zip(&cells) {
            panel.draw(canvas, grid.cell(cell, columns, grid_rows), frames, &key);
        }
        let corner = match free_cell.map(|cell| grid.cell(cell, columns, grid_rows)) {
            Some(cell) => (
                cell.left + 60.0,
                cell.centre().1 - legend.height() / 2.0 - 10.0,
            ),
            None => (body.left, body.top),
        };
        legend.draw(canvas, corner);
    })
}

/// The cell of each panel. In order, each goes under its estimator in the top row, unless that
/// would need an extra row.
fn cells(estimators: &[Estimator], columns: usize) -> Vec<usize> {
    let room = estimators.len().next_multiple_of(columns);
    let mut free = 0..room;
    let aligned = estimators
        .iter()
        .map(|&own| free.find(|cell| estimators[cell % columns] == own));
    aligned
        .collect::<Option<_>>()
        .unwrap_or_else(|| (0..estimators.len()).collect())
}

fn footnote(rows: &[SummaryRow], layout: &Layout) -> String {
    let Layout {
        x_axis,
        stopped_on_likelihood,
        ..
    } = *layout;
    let trained: Vec<&SummaryRow> = rows
        .iter()
        .filter(|row| row.space != Curve::Teacher)
        .collect();
    let mut sentences = Vec::new();
    if x_axis != XAxis::Neurons {
        let neurons = names::range(trained.iter().map(|row| row.neurons));
        sentences.push(format!("Models have m = {neurons} neurons."));
    }
    sentences.push(
        match names::range(trained.iter().map(|row| row.repetitions)).as_str() {
            "1" => "Each point is 1 repetition, so there are no bands.".to_owned(),
            count => format!(
                "Points are means over {count} repetitions; bands span ± one standard deviation, \
             clipped to the axes."
            ),
        },
    );
    if stopped_on_likelihood && rows.iter().any(|row| row.estimator != Estimator::Mle) {
        let caveat = "All runs were stopped on validation likelihood, which helps the KL of those trained on a Stein loss.";
        sentences.push(caveat.to_owned());
    }
    let hidden = rows
        .iter()
        .filter(|row| !panel::has_a_place(row, x_axis))
        .count();
    if hidden > 0 {
        sentences.push(format!(
            "Not drawn: {hidden} of {} points (not finite, or not positive on a log axis).",
            rows.len()
        ));
    }
    sentences.join(" ")
}
