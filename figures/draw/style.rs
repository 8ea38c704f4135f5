//! The colours, type sizes, pens and markers that all pictures share.

/// Red, green and blue.
pub(crate) type Colour = [u8; 3];

pub(crate) const INK: Colour = [0x20, 0x24, 0x2a];
pub(crate) const GREY: Colour = [0x5c, 0x63, 0x6d];
pub(crate) const GRID: Colour = [0xe2, 0xe5, 0xe9];
pub(crate) const WHITE: Colour = [0xff, 0xff, 0xff];

// From the palette of Okabe and Ito, whose colours stay distinct to colour-blind readers.
pub(crate) const BLUE: Colour = [0x00, 0x72, 0xb2];
pub(crate) const VERMILION: Colour = [0xd5, 0x5e, 0x00];
pub(crate) const GREEN: Colour = [0x00, 0x9e, 0x73];
pub(crate) const PINK: Colour = [0xcc, 0x79, 0xa7];
pub(crate) const ORANGE: Colour = [0xe6, 0x9f, 0x00];
pub(crate) const SKY: Colour = [0x56, 0xb4, 0xe9];

/// Which point of a line of text lies at the position given.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Align {
    Left,
    Centre,
    Right,
    /// The centre, with the text running from bottom to top.
    Upwards,
}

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

    const fn new(size: f64, bold: bool, colour: Colour) -> Self {
        Self { size, bold, colour }
    }

    /// The distance from one line of text to the next.
    pub fn leading(self) -> f64 {
        1.45 * self.size
    }
}

/// How a line is stroked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pen {
    pub colour: Colour,
    pub width: f64,
    /// The lengths of a dash and of a gap.
    pub dashes: Option<(f64, f64)>,
}

impl Pen {
    /// The pen for data.
    pub const fn curve(colour: Colour) -> Self {
        Self::solid(colour, 2.0)
    }

    /// The pen for a reference value or a fit.
    pub const fn reference(colour: Colour) -> Self {
        Self::solid(colour, 1.3).dashed(4.0, 4.5)
    }

    pub const fn solid(colour: Colour, width: f64) -> Self {
        Self {
            colour,
            width,
            dashes: None,
        }
    }

    pub const fn dashed(self, dash: f64, gap: f64) -> Self {
        Self {
            dashes: Some((dash, gap)),
            ..self
        }
    }
}

/// The outline of a marker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Circle,
    Square,
    Triangle,
    Diamond,
    Wedge,
    Pentagon,
}

/// How a series looks. Markers repeat what colour says, so that a picture survives grey print.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Look {
    pub pen: Pen,
    pub marker: Option<Shape>,
    /// Whether the marker is white inside.
    pub hollow: bool,
}

impl Look {
    pub const fn line(pen: Pen) -> Self {
        Self {
            pen,
            marker: None,
            hollow: false,
        }
    }

    /// The look of the `index`-th series. Seven colours and six shapes give 42 before one recurs.
    pub const fn series(index: usize) -> Self {
        use Shape::{Circle, Diamond, Pentagon, Square, Triangle, Wedge};
        let colours = [BLUE, VERMILION, GREEN, PINK, ORANGE, SKY, INK];
        let shapes = [Circle, Square, Triangle, Diamond, Wedge, Pentagon];
        Self {
            pen: Pen::curve(colours[index % colours.len()]),
            marker: Some(shapes[index % shapes.len()]),
            hollow: false,
        }
    }
}
