//! The paper's figures.

pub(crate) mod draw;
mod error;
mod figure4;
mod figure5;
mod names;
mod planted;
mod report;
mod statistics;

pub use error::FigureError;
