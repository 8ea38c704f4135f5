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

use crate::compute::{Matrix, dot, normalize};
use crate::sec3_setting::{Energy, Points};
pub(super) use parser::is_free_name;
pub(super) use steps::Formula;
use steps::{BLOCK, Step};

const LONGEST: usize = 100_000;
/// The step of the central differences. They err by about its square, and by 10⁻¹⁶ over it.
const STEP: f64 = 1e-5;

impl Formula {
    /// Reads a formula, and gives it with its *spelling*: one text for all the ways to write it
    /// with other spaces, capitals, sums or parameters. The error says what is wrong, and where.
    pub fn parse(
        text: &str,
        dimension: usize,
        parameters: &BTreeMap<String, f64>,
    ) -> Result<(Self, String), String> {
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
        self.steps
            .extend([Step::Number(scale), Step::Operator('*')]);
        self
    }
}

impl Energy for Formula {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        let (blocks, stack) = (points.values().chunks(BLOCK * self.dimension), &mut vec![]);
        let values = blocks.flat_map(|block| self.values(block, stack));
        values.take(points.len()).collect()
    }

    /// By central differences of f(x/|x|). They never leave the sphere, where `acos(x1)` would
    /// fail, and they need no rule for the kinks of `abs` and `max`.
    fn gradients(&self, points: &Matrix) -> Matrix {
        let mut gradients = Matrix::zeros(points.len(), self.dimension);
        let mut unused = vec![1.0; self.dimension];
        for coordinate in self.coordinates() {
            let [ahead, behind] = [STEP, -STEP].map(|step| {
                let mut moved = points.clone();
                moved.rows_mut().for_each(|x| x[coordinate] += step);
                moved.rows_mut().for_each(normalize);
                self.energies(&moved)
            });
            for ((gradient, ahead), behind) in gradients.rows_mut().zip(ahead).zip(behind) {
                gradient[coordinate] = (ahead - behind) / (2.0 * STEP);
            }
            unused[coordinate] = 0.0;
        }
        // Along the unused coordinates f changes only through |x|, so the gradient there is a
        // multiple of x: the one that makes the whole a tangent vector.
        for (gradient, x) in gradients.rows_mut().zip(points.rows()) {
            let rest = x.iter().zip(&unused).map(|(x, unused)| unused * x * x);
            let factor = -dot(gradient, x) / rest.sum::<f64>().max(STEP * STEP);
            for ((slope, x), unused) in gradient.iter_mut().zip(x).zip(&unused) {
                *slope += factor * unused * x;
            }
        }
        gradients
    }

    fn suspected_wells(&self) -> Option<Points> {
        Some(wells::suspects(self))
    }
}
