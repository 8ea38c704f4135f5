//! The colours, pens and markers that all pictures share.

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

/// How a line is stroked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pen {
    pub colour: Colour,
    /// A pen of no width draws nothing.
    pub width: f64,
    /// The lengths of a dash and of a gap. With no gap the line is solid.
    pub dashes: (f64, f64),
}

impl Pen {
    pub const fn solid(colour: Colour, width: f64) -> Self {
        Self {
            colour,
            width,
            dashes: DASHES[0],
        }
    }

    pub const fn dashed(mut self, dash: f64, gap: f64) -> Self {
        self.dashes = (dash, gap);
        self
    }
}

const DASHES: [(f64, f64); 5] = [(1.0, 0.0), (8.0, 5.5), (0.5, 4.0), (15.0, 5.0), (3.5, 5.0)];

/// A marker is a regular polygon: its sides, its radius, and its first corner in turns from the top.
pub(crate) type Shape = (u32, f64, f64);

/// Circle, square, triangle, diamond, wedge and pentagon, of about equal areas.
const SHAPES: [Shape; 6] = [
    (24, 3.2, 0.0),
    (4, 4.0, 0.125),
    (3, 4.5, 0.0),
    (4, 4.2, 0.0),
    (3, 4.5, 0.5),
    (5, 3.8, 0.0),
];

/// How a series looks. Markers repeat what colour says, so that a picture survives grey print.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Look {
    pub pen: Pen,
    pub marker: Option<Shape>,
    /// The inside of the marker, or none if what lies beneath shows through.
    pub fill: Option<Colour>,
}

impl Look {
    /// F₁, in every picture.
    pub const F1: Self = Self::marked(BLUE, SHAPES[0]);
    /// F₂, in every picture.
    pub const F2: Self = Self::marked(VERMILION, SHAPES[1]);
    /// A baseline, or a guide for the eye.
    pub const BASELINE: Self = Self::line(Pen::solid([0x96, 0x9c, 0xa5], 2.0));
    /// A prediction, a bound or a known value.
    pub const PREDICTION: Self = Self::line(Pen::solid(INK, 1.3).dashed(4.0, 4.5));
    /// A ring around a point of another series, to say that it has a warning.
    pub const FLAG: Self = Self {
        marker: Some((32, 8.0, 0.0)),
        ..Self::line(Pen::solid(INK, 0.0))
    };

    pub const fn line(pen: Pen) -> Self {
        Self {
            pen,
            marker: None,
            fill: None,
        }
    }

    const fn marked(colour: Colour, shape: Shape) -> Self {
        Self {
            pen: Pen::solid(colour, 2.0),
            marker: Some(shape),
            fill: Some(colour),
        }
    }

    /// The `index`-th of several series that have no natural order. Its colour is neither F₁'s nor F₂'s.
    pub fn nth(index: usize) -> Self {
        let colours = [GREEN, PINK, ORANGE, SKY, INK];
        Self::marked(colours[index % 5], SHAPES[(index + 2) % 6])
    }

    /// The `index`-th of `count` series that have an order, such as dimensions: dark to light.
    pub fn family(index: usize, count: usize) -> Self {
        let along = 0.85 * index as f64 / (count.max(2) - 1) as f64;
        let colour = colorous::VIRIDIS.eval_continuous(along).as_array();
        Self::marked(colour, SHAPES[index % 6])
    }

    /// The same colour with other dashes and another marker, for the `index`-th variant of an
    /// experiment. Index 0 is the look itself, and the first 30 all differ. The shapes move in steps
    /// of two, so F₁ and F₂ never share one.
    pub fn variant(mut self, index: usize) -> Self {
        let own = SHAPES.iter().position(|&shape| Some(shape) == self.marker);
        self.marker = own.map(|own| SHAPES[(own + 2 * index) % 6]).or(self.marker);
        if index > 0 {
            self.pen.dashes = DASHES[index % 5];
        }
        if index % 2 == 1 {
            self.fill = Some(WHITE);
        }
        self
    }

    pub fn line_only(self) -> Self {
        Self::line(self.pen)
    }

    pub fn markers_only(mut self) -> Self {
        self.pen.width = 0.0;
        self
    }

    /// Small dots, for many points.
    pub fn scatter(mut self) -> Self {
        self.marker = Some((8, 1.0, 0.0));
        self.markers_only()
    }

    /// The same marker in grey, for what a picture is compared with.
    pub fn greyed(mut self) -> Self {
        self.pen = Pen::solid(Self::BASELINE.pen.colour, 1.3);
        self.fill = Some(self.pen.colour);
        self
    }

    /// A prediction of the series that has this look.
    pub fn predicted(self) -> Self {
        let mut look = Self::PREDICTION;
        look.pen.colour = self.pen.colour;
        look
    }
}
