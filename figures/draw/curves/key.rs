//! How each curve of a sweep looks, and what the legend says of it.
//!
//! With one variant, colour and marker tell F₁ from F₂. With several, they tell the variants
//! apart, and F₂ is dashed and hollow.

use crate::figures::draw::style::{GREY, INK, Look, Pen};
use crate::figures::names::{PAPER, distinct};
use crate::sec6_experiments::{Curve, ONLY_VARIANT, SummaryRow};

/// The variants and spaces of a whole picture, so that a curve looks the same in every panel.
pub(super) struct Key<'a> {
    variants: Vec<&'a str>,
    spaces: Vec<Curve>,
}

impl<'a> Key<'a> {
    pub fn new(rows: &'a [SummaryRow]) -> Self {
        let mut spaces = vec![Curve::F1, Curve::F2, Curve::Teacher];
        spaces.retain(|&space| rows.iter().any(|row| row.space == space));
        Self {
            variants: distinct(rows.iter().map(|row| row.variant.as_str())),
            spaces,
        }
    }

    pub fn look(&self, variant: &str, space: Curve) -> Look {
        match (self.variants.len(), space) {
            (1, Curve::F1) => Look::series(0),
            (1, Curve::F2) => Look::series(1),
            (1, Curve::Teacher) => Look::line(Pen::reference(INK)),
            _ => {
                let index = self.variants.iter().position(|&known| known == variant);
                in_space(Look::series(index.unwrap_or(0)), space)
            }
        }
    }

    /// The legend's entries: the spaces, and then the variants if there are several.
    pub fn entries(&self) -> Vec<Vec<(Look, String)>> {
        let spaces = self.spaces.iter().copied();
        if let [variant] = self.variants[..] {
            let entry = |space| {
                let label = match variant {
                    PAPER | ONLY_VARIANT => description(space).to_owned(),
                    _ => format!("{} ({variant})", description(space)),
                };
                (self.look(variant, space), label)
            };
            return vec![spaces.map(entry).collect()];
        }
        let neutral = Look {
            pen: Pen::curve(GREY),
            ..Look::series(0)
        };
        let variants = self.variants.iter().enumerate();
        vec![
            spaces
                .map(|space| (in_space(neutral, space), description(space).to_owned()))
                .collect(),
            variants
                .map(|(index, &label)| (Look::series(index), label.to_owned()))
                .collect(),
        ]
    }
}

fn in_space(look: Look, space: Curve) -> Look {
    match space {
        Curve::F1 => look,
        Curve::F2 => Look {
            pen: look.pen.dashed(8.0, 5.5),
            hollow: true,
            ..look
        },
        Curve::Teacher => Look::line(Pen::reference(look.pen.colour)),
    }
}

fn description(space: Curve) -> &'static str {
    match space {
        Curve::F1 => "F₁: both layers trained",
        Curve::F2 => "F₂: random features",
        Curve::Teacher => "the teacher’s own value",
    }
}
