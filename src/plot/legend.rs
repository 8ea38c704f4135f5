//! The key to a picture's lines and markers.
//!
//! plotters' own legend is a single column that covers part of one chart, with no wrapping.

use super::{Canvas, Font, Look, Point, text};

const SAMPLE_WIDTH: f64 = 34.0;
const INDENT: f64 = SAMPLE_WIDTH + 9.0;
const GAP: f64 = 26.0;

/// A short piece of each line, beside its label. Entries fill one row, and then the next.
pub(crate) struct Legend {
    /// Each entry's look, the lines of its label, and its offset from the top left corner.
    entries: Vec<(Look, Vec<String>, Point)>,
    pub height: f64,
}

impl Legend {
    pub fn new<'a>(labels: impl IntoIterator<Item = (Look, &'a str)>, width: f64) -> Self {
        let (mut entries, mut left, mut top, mut height) = (Vec::new(), 0.0, 0.0, 0.0);
        let labels = Vec::from_iter(labels);
        let room = |label| INDENT + Font::LABEL.width(label);
        let rooms = labels.iter().map(|entry| room(entry.1));
        // Entries that need several rows line up in columns.
        let one_row = rooms.clone().map(|room| room + GAP).sum::<f64>() <= width + GAP;
        let column = rooms.filter(|_| !one_row).fold(0.0, f64::max);
        for (look, label) in labels {
            let room = room(label).max(column);
            if left + room > width {
                (left, top) = (0.0, height);
            }
            let lines = text::wrap(label, Font::LABEL, width - INDENT, 8);
            height = f64::max(height, top + Font::LABEL.height(lines.len()) + 5.0);
            entries.push((look, lines, (left, top)));
            left += room + GAP;
        }
        Self { entries, height }
    }

    /// Draws the legend with its top left at `corner`.
    pub fn draw(&self, canvas: &mut Canvas, corner: Point) {
        for (look, lines, offset) in &self.entries {
            let (left, top) = (corner.0 + offset.0, corner.1 + offset.1);
            let middle = top + Font::LABEL.height(1) / 2.0 - 1.0;
            canvas.line(&[(left, middle), (left + SAMPLE_WIDTH, middle)], look.pen);
            canvas.marker((left + SAMPLE_WIDTH / 2.0, middle), *look);
            canvas.paragraph(lines, (left + INDENT, top), Font::LABEL);
        }
    }
}
