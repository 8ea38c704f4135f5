//! How precisely points were written down: their rounding, and the ties among them.

mod grid;
mod neighbours;
mod rounding;

pub(super) use grid::Grid;
pub(super) use neighbours::{Distinct, EFFORT, OFTEN, SAME_POINT, Tie};
pub(super) use rounding::Rounding;
