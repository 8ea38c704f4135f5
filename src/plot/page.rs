//! What surrounds every picture: a title, perhaps a notice, and a footnote.

use super::{Canvas, Font, Rect, text};

const MARGIN: f64 = 22.0;

/// The SVG of a page, with what `draw` puts in a body of this `size`. The page grows to fit the words
/// around it. A `note` is a notice beneath the title, such as the label of a quick preset.
pub(crate) fn page(
    title: &str,
    note: Option<&str>,
    footnote: &str,
    size: (f64, f64),
    draw: impl FnOnce(&mut Canvas, Rect),
) -> String {
    let (width, height) = size;
    let title = text::wrap(title, Font::TITLE, width, 3);
    let note = text::wrap(note.unwrap_or_default(), Font::NOTICE, width, 3);
    let footnote = text::wrap(footnote, Font::SMALL, width, 12);
    let words = Font::TITLE.height(title.len()) + Font::NOTICE.height(note.len());
    // On a whole pixel of the PNG, so that images in the body are not resampled.
    let top = MARGIN + 12.0 + 2.0 * (words / 2.0).floor();
    let bottom = top + height + Font::SMALL.height(footnote.len());
    Canvas::paint((width + 2.0 * MARGIN, bottom + MARGIN), |canvas| {
        let below_title = canvas.paragraph(&title, (MARGIN, MARGIN - 4.0), Font::TITLE);
        canvas.paragraph(&note, below_title, Font::NOTICE);
        draw(canvas, Rect::new((MARGIN, top), size));
        canvas.paragraph(&footnote, (MARGIN, top + height + 4.0), Font::SMALL);
    })
}
