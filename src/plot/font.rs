//! The embedded font: its sizes, the widths of its characters, and the characters that it lacks.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use resvg::usvg::{FontResolver, Options, fontdb};
use ttf_parser::Face;

use super::style::{Colour, GREY, INK, VERMILION};

/// A size, weight and colour of type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Font {
    pub size: f64,
    pub bold: bool,
    pub colour: Colour,
}

impl Font {
    pub const TITLE: Self = Self::new(18.0, true, INK);
    pub const HEADING: Self = Self::new(13.5, true, INK);
    pub const LABEL: Self = Self::new(13.0, false, INK);
    /// For ticks, subheadings and footnotes.
    pub const SMALL: Self = Self::new(12.0, false, GREY);
    /// For what a reader must not miss, such as the label of a quick preset.
    pub const NOTICE: Self = Self::new(13.0, true, VERMILION);

    pub const fn new(size: f64, bold: bool, colour: Colour) -> Self {
        Self { size, bold, colour }
    }

    /// The height of this many lines of text.
    pub fn height(self, lines: usize) -> f64 {
        1.45 * self.size * lines as f64
    }

    /// The width of one line, kerning aside. plotters would guess it from the number of bytes.
    pub fn width(self, text: &str) -> f64 {
        self.advances(text).sum()
    }

    /// The width of each character.
    pub(super) fn advances(self, text: &str) -> impl Iterator<Item = f64> {
        let face = face(self.bold);
        let scale = self.size / f64::from(face.units_per_em());
        let advance = |c| face.glyph_hor_advance(face.glyph_index(c).unwrap_or_default());
        let advances = text.chars().filter_map(advance);
        advances.map(move |units| scale * f64::from(units))
    }
}

/// The characters of a text or an SVG that a PNG would show as empty boxes.
fn missing_characters(text: &str) -> BTreeSet<char> {
    let faces = [false, true].map(face);
    let unusual = text.chars().filter(|c| !c.is_ascii());
    let lacks = |c: &char| faces.iter().any(|face| face.glyph_index(*c).is_none());
    unusual.filter(lacks).collect()
}

/// What to tell the user, if a picture has characters that the font lacks.
pub(crate) fn font_warning(svg: &str) -> Option<String> {
    let missing: String = missing_characters(svg).into_iter().take(20).collect();
    let remedy = "A PNG shows a box for each; an SVG is set in its viewer's fonts";
    (!missing.is_empty()).then(|| format!("the picture's font lacks “{missing}”. {remedy}"))
}

fn bytes(bold: bool) -> &'static [u8] {
    [dejavu::sans::regular(), dejavu::sans::bold()][usize::from(bold)]
}

fn face(bold: bool) -> &'static Face<'static> {
    static FACES: LazyLock<[Face; 2]> = LazyLock::new(|| {
        [false, true].map(|bold| Face::parse(bytes(bold), 0).expect("the embedded font is a font"))
    });
    &FACES[usize::from(bold)]
}

/// Gives resvg DejaVu Sans, regular or bold, whatever family is asked for.
pub(super) fn svg_options() -> Options<'static> {
    let mut fonts = fontdb::Database::new();
    let ids = [false, true]
        .map(|bold| fonts.load_font_source(fontdb::Source::Binary(Arc::new(bytes(bold))))[0]);
    Options {
        fontdb: Arc::new(fonts),
        font_resolver: FontResolver {
            select_font: Box::new(move |font, _| Some(ids[usize::from(font.weight() > 500)])),
            select_fallback: Box::new(|_, _, _| None),
        },
        ..Options::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn width_is_that_of_the_font() {
        // Every digit of DejaVu Sans advances by 1303 of the 2048 units in an em.
        let expected = 10.0 * Font::LABEL.size * 1303.0 / 2048.0;
        assert!((Font::LABEL.width("0123456789") - expected).abs() < 0.1);
    }

    #[test]
    fn only_characters_that_the_font_lacks_get_a_warning() {
        assert_eq!(font_warning("F₁, λ = 10⁻³, ∞, Ελλάδα, Москва\n"), None);
        let warning = font_warning("東京 and 京都").unwrap();
        assert!(warning.contains("“京東都”"), "{warning}");
    }
}
