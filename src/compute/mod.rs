//! The vector kernel, random streams and threads. Nothing here knows of the paper.

mod activation;
pub(crate) mod combination;
pub(crate) mod dense;
mod factored;
pub mod instructions;
#[allow(missing_docs)]
pub mod kernel;
mod lanes;
pub(crate) mod mask;
mod matrix;
pub(crate) mod newton;
pub(crate) mod packed;
pub(crate) mod products;
mod statistics;
mod stream;
#[cfg(test)]
mod tests;
pub mod threads;
mod tile;

pub use kernel::Precision;
pub(crate) use lanes::Real;
pub use matrix::{Matrix, add_scaled, dot, norm, normalize};
pub(crate) use matrix::{distance, take_out};
pub(crate) use statistics::{quantile, student_quantile};
pub use stream::Stream;
