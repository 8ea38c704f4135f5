//! The vector kernel, random streams and threads. Nothing here knows of the paper.

mod activation;
#[allow(missing_docs)]
pub mod kernel;
mod lanes;
mod matrix;
mod stream;
#[cfg(test)]
mod tests;
pub mod threads;
mod tile;

pub use kernel::Precision;
pub use matrix::{Matrix, add_scaled, dot, norm, normalize};
pub use stream::Stream;
