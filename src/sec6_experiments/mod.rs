//! §6 and Appendix C: teachers, tuning, test metrics, and the sweeps over them.
//!
//! A [`Teacher`] is a known energy. A *cell* is one teacher, estimator, space and sample size. It
//! first tunes its grid of step sizes and penalties on data of its own, and then trains its
//! repetitions, each on fresh data from a fresh start. Only validation samples choose anything.
//! Each finished run is a [`Record`] on disk, so a sweep resumes where it stopped.
//!
//! The paper's figures and your own [`Experiment`]s are lists of cells for the same engine. To run
//! one, see [`figures::run_experiment`](crate::figures::run_experiment).

mod cell;
mod engine;
mod error;
mod experiment;
mod experiment_file;
mod limits;
mod metrics;
mod names;
mod paper_directions;
pub(crate) mod planted;
mod recipe;
mod record;
mod sweep;
mod tables;
mod teacher;
mod trainer;
mod tuning;

pub(crate) use cell::Cell;
pub use cell::Settings;
pub use engine::Event;
pub(crate) use engine::{Shard, Work};
pub use error::ExperimentError;
pub use experiment::{Experiment, Variant};
pub(crate) use experiment_file::ONLY_VARIANT;
pub use metrics::Metrics;
pub use names::{Curve, Estimator, Metric, Selection, Solver, XAxis};
pub(crate) use recipe::PAPER_NEURONS;
pub use recipe::{Recipe, Training};
pub use record::{Outcome, Record};
pub(crate) use sweep::{Panel, Scale, Sweep};
pub use tables::{RunRow, SummaryRow};
pub use teacher::Teacher;

/// A fingerprint of the numerical code, from `build.rs`. A stored run is reused only under the same one.
pub(crate) const NUMERICS: &str = env!("SHALLOW_EBM_NUMERICS");

/// Sixteen hexadecimal digits that identify a value by its JSON.
pub(crate) fn fingerprint(value: &impl serde::Serialize) -> String {
    use sha2::Digest;
    let json = serde_json::to_vec(value).expect("settings and results are plain data");
    sha2::Sha256::digest(json)[..8]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
