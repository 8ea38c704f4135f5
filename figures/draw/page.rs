//! What surrounds every picture: a title, perhaps a notice, and a footnote.

use super::style::Font;
use super::{Canvas, Rect, text};
use crate::figures::error::FigureError;

const MARGIN: f64 = 22.0;
const GAP: f64 = 12.0;

/// A picture's words and the size of its body. The page grows to fit the words.
pub(crate) struct Page<'a> {
    pub title: &'a str,
    /// A notice beneath the title, such as the label of a quick preset.
    pub note: Option<&'a str>,
    pub footnote: &'a str,
    /// The width of the body.
    pub width: f64,
    /// The height of the body.
    pub height: f64,
}

impl Page<'_> {
    /// The SVG of the page, with what `body` draws in the rectangle that it is given.
    pub fn draw(&self, body: impl FnOnce(&mut Canvas, Rect)) -> Result<String, FigureError> {
        let title = text::wrap(self.title, Font::TITLE, self.width, 3);
        let note = text::wrap(self.note.unwrap_or_default(), Font::NOTICE, self.width, 3);
        let footnote = text::wrap(self.footnote, Font::SMALL, self.width, 12);
        let height = |lines: &[String], font: Font| lines.len() as f64 * font.leading();
        // On a whole pixel of the PNG, so that images in the body are not resampled.
        let top = MARGIN + height(&title, Font::TITLE) + height(&note, Font::NOTICE);
        let area = Rect::new(
            MARGIN,
            2.0 * ((top + GAP) / 2.0).floor(),
            self.width,
            self.height,
        );
        let bottom = area.bottom() + height(&footnote, Font::SMALL) + MARGIN;
        Canvas::paint(area.right() + MARGIN, bottom, |canvas| {
            let below_title = canvas.paragraph(&title, (MARGIN, MARGIN - 4.0), Font::TITLE);
            canvas.paragraph(&note, (MARGIN, below_title), Font::NOTICE);
            body(canvas, area);
            canvas.paragraph(&footnote, (MARGIN, area.bottom() + 4.0), Font::SMALL);
        })
    }
}
