//! The paper's figures, and pictures of your own experiments: what to compute, and how to draw it.
//!
//! Data flows one way: settings → samples → trained model → record on disk → CSV → picture. A
//! picture is drawn from its CSV alone, so every plotted point can be looked up.
//! [§6](crate::sec6_experiments) has an example of [`run_experiment`].
//!
//! In the source, each figure has a file, each study a folder under `studies`, and the rules for
//! the paper's claims are under `report`.

mod figure1;
mod figure2;
mod figure3;
mod figure4;
mod figure5;
mod figure6;
mod figure7;
pub(crate) mod paper;
mod planted;
pub(crate) mod report;
pub(crate) mod studies;
pub(crate) mod sweeps;

pub use crate::runner::{FigureError, Options, Summary};
pub use sweeps::run_experiment;
