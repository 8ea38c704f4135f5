//! The paper's figures, and pictures of your own experiments.
//!
//! Data flows one way: settings → samples → trained model → record on disk → CSV → picture. A
//! picture is drawn from its CSV alone, so every plotted point can be looked up.
//!
//! ```
//! use shallow_ebm::figures::{Options, run_experiment};
//! use shallow_ebm::sec6_experiments::{Estimator, Experiment, Teacher, Variant};
//!
//! let teacher = Teacher::with_random_directions("opposed pair", vec![6.0, -6.0], 4);
//! let mut variant = Variant::new("small", teacher, vec![100, 1000], vec![Estimator::Mle]);
//! (variant.neurons, variant.repetitions, variant.training.steps) = (20, 2, Some(50));
//!
//! let folder = tempfile::tempdir()?;
//! let experiment = Experiment::new("pair", vec![variant]);
//! let summary = run_experiment(&experiment, &Options::new(folder.path()), |_event| {})?;
//! assert_eq!(summary.rows.len(), 4); // two spaces at two sizes
//! assert!(folder.path().join("pair.png").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod declaration;
pub(crate) mod draw;
mod error;
mod figure1;
mod figure2;
mod figure3;
mod figure4;
mod figure5;
mod figure6;
mod figure7;
pub(crate) mod fitted;
mod names;
mod options;
pub(crate) mod planted;
pub(crate) mod provenance;
pub(crate) mod report;
mod statistics;
pub(crate) mod sweeps;

pub use error::FigureError;
pub use options::Options;
pub use sweeps::{Summary, run_experiment};
