//! An energy written as a formula, such as `sin(2*sqrt(D)*x1)` or `a*sum(i, 1, D, x[i]*x[i+1])`.
//!
//! The text is read once, into a list of steps for a stack machine. Parameters become numbers and
//! sums are written out, so the steps know only numbers, coordinates and functions.

mod parser;
mod steps;
#[cfg(test)]
mod tests;
mod wells;

use std::collections::BTreeMap;

use crate::compute::Matrix;
use crate::sec3_setting::{Energy, Points};
pub(super) use parser::is_free_name;
use steps::{Expression, Step};

const LONGEST: usize = 100_000;

/// A formula that has been read.
pub(super) struct Formula {
    whole: Expression,
    /// Whatever stands in brackets and depends on the point. The search for wells starts from these.
    parts: Vec<Expression>,
    /// The formula in one spelling, whatever spaces, capitals and sums it was written with.
    pub spelling: String,
}

impl Formula {
    /// The error says what is wrong, and where.
    pub fn parse(
        text: &str,
        dimension: usize,
        parameters: &BTreeMap<String, f64>,
    ) -> Result<Self, String> {
        if text.len() > LONGEST {
            return Err(format!("is longer than the limit of {LONGEST} characters"));
        }
        parser::parse(text, dimension, parameters).map_err(|(rest, fault)| {
            let place = text.chars().count() - rest.chars().count() + 1;
            match format!("{rest:.20}").trim_end() {
                "" => format!("{text:?} has a fault at its end: {fault}"),
                near => format!("has a fault at character {place}, at {near:?}: {fault}"),
            }
        })
    }

    /// The formula times a number.
    pub fn scaled(mut self, scale: f64) -> Self {
        (self.whole.steps).extend([Step::Number(scale), Step::Operator('*')]);
        self
    }
}

impl Energy for Formula {
    fn dimension(&self) -> usize {
        self.whole.dimension
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        self.whole.energies(points)
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        self.whole.gradients(points)
    }

    fn suspected_wells(&self) -> Option<Points> {
        Some(wells::suspects(&self.whole, &self.parts))
    }
}
