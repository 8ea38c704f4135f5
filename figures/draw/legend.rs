//! The key to a picture's lines and markers.

use super::style::{Font, Look};
use super::{Canvas, Point, text};

const SAMPLE_WIDTH: f64 = 34.0;
const INDENT: f64 = SAMPLE_WIDTH + 9.0;
const GAP: f64 = 26.0;

/// Samples of lines with their labels, set like words in a paragraph.
pub(crate) struct Legend {
    /// Each entry's look, the lines of its label, and its offset from the top left corner.
    entries: Vec<(Look, Vec<String>, Point)>,
    height: f64,
}

impl Legend {
    /// Sets `groups` of entries within `width`. Each group starts a new row.
    pub fn new(groups: &[Vec<(Look, String)>], width: f64) -> Self {
        let mut legend = Self {
            entries: Vec::new(),
            height: 0.0,
        };
        for group in groups {
            let (mut left, mut top) = (0.0, legend.height);
            for (look, label) in group {
                let lines = text::wrap(label, Font::LABEL, width - INDENT, 8);
                let widths = lines.iter().map(|line| text::width(line, Font::LABEL));
                let room = INDENT + widths.fold(0.0, f64::max);
                if left + room > width {
                    (left, top) = (0.0, legend.height);
                }
                let height = lines.len().max(1) as f64 * Font::LABEL.leading() + 5.0;
                legend.height = legend.height.max(top + height);
                legend.entries.push((*look, lines, (left, top)));
                left += room + GAP;
            }
        }
        legend
    }

    /// Sets one entry to a row.
    pub fn column(entries: impl IntoIterator<Item = (Look, String)>, width: f64) -> Self {
        Self::new(
            &entries
                .into_iter()
                .map(|entry| vec![entry])
                .collect::<Vec<_>>(),
            width,
        )
    }

    pub fn height(&self) -> f64 {
        self.height
    }

    /// Draws the legend with its top left at `corner`.
    pub fn draw(&self, canvas: &mut Canvas, corner: Point) {
        for (look, lines, offset) in &self.entries {
            let (left, top) = (corner.0 + offset.0, corner.1 + offset.1);
            let middle = top + Font::LABEL.leading() / 2.0 - 1.0;
            canvas.line(&[(left, middle), (left + SAMPLE_WIDTH, middle)], look.pen);
            canvas.marker((left + SAMPLE_WIDTH / 2.0, middle), *look);
            canvas.paragraph(lines, (left + INDENT, top), Font::LABEL);
        }
    }
}
