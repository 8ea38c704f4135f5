//! What every check stands on: seeds, generators, comparisons and oracles.
//!
//! A check builds a [`Comparison`] and says what must become of it:
//!
//! ```text
//! close("𝔼[𝒜h]", mean, 0.0, QUADRATURE).holds();
//! close("𝔼[𝒜h] without d·x", flat_mean, 0.0, QUADRATURE).is_rejected();    // the control
//! at_most("KL", kl, bound).holds();
//! consistent_with("mean of (6)", Estimate::mean_of(&draws), ksd).holds();
//!
//! for_all(100, |(dimension, point): (Dimension<2, 8>, Point)| close(…));
//! fails_for_some(100, |(dimension, point): (Dimension<2, 8>, Point)| close(…));   // the control
//! ```
//!
//! The oracles import nothing from the library, so that a slip cannot hide on both sides. Only
//! `bridge`, which converts between the two, and `ramp_problem`, which trains, do.

mod bridge;
mod circle;
mod comparison;
mod generators;
mod numerics;
mod plain;
mod property;
mod quadrature;
mod ramp_problem;
mod random;
mod reference;
mod statistics;
mod stein;
mod tolerances;

pub use bridge::*;
pub use circle::*;
pub use comparison::*;
pub use generators::*;
pub use numerics::*;
pub use plain::*;
pub use property::*;
pub use quadrature::*;
pub use ramp_problem::*;
pub use random::*;
pub use reference::*;
pub use statistics::*;
pub use stein::*;
pub use tolerances::*;
