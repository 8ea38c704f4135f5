//! Numerical machinery, which knows nothing of the paper.
//!
//! | Modules | Hold |
//! |---|---|
//! | `matrix`, `dense`, `newton` | vectors, dense linear algebra, and Newton's method |
//! | [`kernel`] | the one sum behind energies, gradients and discrepancies |
//! | `tile`, `mask`, `factored` | its inner loops |
//! | `packed`, `products` | the inner loops of the solvers for F1, and for F2 at infinite width |
//! | `lanes`, `activation`, [`instructions`] | the vector operations that those loops share |
//! | `arithmetic` | formulas on many points at once, for the engine's laws |
//! | `stream`, [`threads`] | seeded randomness, and jobs in parallel |

mod activation;
pub(crate) mod arithmetic;
pub(crate) mod corners;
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
