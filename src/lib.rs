//! An executable companion to *On Energy-Based Models with Overparametrized Shallow Neural
//! Networks* (Domingo-Enrich, Bietti, Vanden-Eijnden and Bruna, ICML 2021, arXiv:2104.07531).
//!
//! An energy f on the sphere defines the density e^(−f)/Z. The paper takes f to be a wide ReLU
//! network, and shows that training both layers (the space F1) adapts to low-dimensional structure
//! where training the last layer alone (F2) does not. The modules follow its sections:
//!
//! | Module | Holds |
//! |---|---|
//! | [`sec3_setting`] | Points, networks, Gibbs measures and their samplers, the Stein operator, the KSD and the F1-SD |
//! | [`sec4_guarantees`] | The bounds as functions, Rademacher complexity, spherical harmonics, the separation of F1 from F2 |
//! | [`sec5_algorithms`] | Algorithm 1 and its losses, and the penalised estimators solved |
//! | [`sec6_experiments`] | Teachers, tuning, test metrics and warnings |
//! | [`app_b_dynamics`] | The gradient flows behind Algorithm 1 |
//! | [`app_d_duality`] | Maximum likelihood as maximum entropy |
//! | [`runner`] | Experiments, their files and their records |
//! | [`figures`] | From an experiment to its tables and its picture |
//! | [`own_data`] | Fit, score, sample and test on your own points |
//! | [`model`] | A model of any kind: a network, or one that tilts a kernel estimate |
//! | [`files`] | Model files and point files |
//!
//! Points lie on 𝕊ᵈ ⊂ ℝᴰ. `dimension` always means D = d + 1, as does the "d" in the paper's figures.
//!
//! # Where to start
//!
//! `docs/tour.md` teaches the paper in eleven steps, and `paper_map.md` leads from each of its statements
//! to the code. Here, read [`sec3_setting`] and then [`sec5_algorithms`]. Each opens with an example
//! that runs: the second draws data from one neuron, and fits them by Algorithm 1.

#[macro_use]
mod spelled;

pub mod app_b_dynamics;
pub mod app_d_duality;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod compute;
#[path = "../figures/mod.rs"]
pub mod figures;
#[macro_use]
pub mod files;
pub mod model;
pub mod own_data;
mod plot;
mod report;
pub mod runner;
pub mod sec3_setting;
pub mod sec4_guarantees;
pub mod sec5_algorithms;
pub mod sec6_experiments;
mod terminal;
#[cfg(test)]
mod tests;

/// The Rust of the tour runs with the other examples.
#[cfg(doctest)]
#[doc = include_str!("../docs/tour.md")]
struct Tour;

#[doc(inline)]
pub use compute::{Matrix, Precision, Stream};
pub use model::Model;
pub use sec3_setting::{Energy, Network, Points};
