//! What a sweep's curves run along.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An alias, so that serde does not take a parameter's name for a borrow of its input.
type Name = &'static str;

/// What a sweep's curves run along.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
#[non_exhaustive]
pub enum XAxis {
    /// The number of training samples.
    N,
    /// The dimension D.
    Dimension,
    /// The width m.
    Neurons,
    /// The [factor](super::Teacher::with_scale) on the teacher's energy.
    Scale,
    /// The [parameter](super::Teacher::with_parameter) of this name in the teacher's formula.
    Parameter(Name),
}

impl XAxis {
    /// The axes that every table has a column for, in the order of the report's.
    pub(crate) const COUNTS: [Self; 3] = [Self::Dimension, Self::Neurons, Self::N];

    /// Its spelling in files, its letter, and its title in pictures.
    fn words(self) -> [Name; 3] {
        match self {
            Self::N => ["n", "n", "training samples n"],
            Self::Dimension => ["dimension", "D", "dimension D"],
            Self::Neurons => ["neurons", "m", "neurons m"],
            Self::Scale => ["scale", "scale", "scale of the teacher’s energy"],
            Self::Parameter(name) => [name; 3],
        }
    }

    pub(crate) fn symbol(self) -> Name {
        self.words()[1]
    }

    pub(crate) fn title(self) -> Name {
        self.words()[2]
    }

    /// A position in words, as in "D = 15".
    pub(crate) fn equation(self, x: f64) -> String {
        format!("{} = {}", self.symbol(), x.to_string().replace("inf", "∞"))
    }

    /// Whether the teacher changes along it, so that only the column `x` gives a row's position.
    pub(crate) fn is_of_teacher(self) -> bool {
        !Self::COUNTS.contains(&self)
    }

    /// Every axis on which the rows of a sweep along this one have a position.
    pub(crate) fn with_counts(self) -> Vec<Self> {
        let own = self.is_of_teacher().then_some(self);
        Self::COUNTS.into_iter().chain(own).collect()
    }
}

impl fmt::Display for XAxis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.words()[0])
    }
}

into_text!(XAxis);

impl From<String> for XAxis {
    /// A parameter's name is kept for the rest of the process, so that an axis can be copied.
    fn from(name: String) -> Self {
        let mut known = Self::Scale.with_counts().into_iter();
        let known = known.find(|axis| axis.words()[0].eq_ignore_ascii_case(&name));
        known.unwrap_or_else(|| Self::Parameter(name.leak()))
    }
}
