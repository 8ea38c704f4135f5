//! The paper's figures.

pub(crate) mod draw;
mod error;
mod names;

pub use error::FigureError;
