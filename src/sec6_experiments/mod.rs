//! §6 and Appendix C: the teacher–student experiments.
//!
//! To measure an estimator's error one must know the truth. So the data come from a [`Teacher`],
//! a network of a few neurons,
//!
//! > f*(x) = (1/J) Σⱼ w*ⱼ σ(θ*ⱼ·x),
//!
//! drawn exactly by rejection, or by the [engine](crate::sec3_setting::engine) if it is cold.
//! A *student* of m = 500 neurons is trained on n of them, in
//! F1 and in F2. The teacher lies in F1 and not in F2, so §4 expects F1 to need fewer samples.
//!
//! # The protocol
//!
//! A *cell* is one teacher, estimator, space and sample size: its [`settings`].
//!
//! 1. **Tuning** trains every step size and λ of a 3 × 3 grid, on one draw of data.
//! 2. Each **repetition** trains the best of them afresh, on data of its own, and keeps its best
//!    checkpoint. Only validation samples choose anything.
//! 3. The kept model is **tested** on points that neither has seen, which gives its [`Outcome`].
//!
//! Repetition r has the same data in both spaces and under every estimator, so their differences
//! are paired.
//!
//! That is the paper's protocol, and its figures keep it. But it measures Algorithm 1 as much as the
//! estimator. So by default an experiment solves the penalised problem where it can, along a path of λ
//! that validation chooses from. Where it cannot, tuning widens the grid and training goes on while it
//! gains. Either way, a run that may show something other than its estimator's error carries
//! [a warning](warnings).
//!
//! # The test metrics
//!
//! > KL(ν* ‖ ν_f) = 𝔼_ν* [f − f*] + log Z_f − log Z*
//!
//! is the error that the theory bounds. A model trained by a Stein discrepancy is also tested by
//! that discrepancy on fresh samples, beside the teacher's own value on them: see [`metrics`].
//!
//! ```
//! use shallow_ebm::figures::run_experiment;
//! use shallow_ebm::runner::{Experiment, Options, Variant};
//! use shallow_ebm::sec5_algorithms::Estimator;
//! use shallow_ebm::sec6_experiments::Teacher;
//!
//! let teacher = Teacher::with_random_directions("opposed pair", vec![6.0, -6.0], 4);
//! let mut variant = Variant::new("small", teacher, vec![1000], vec![Estimator::Mle]);
//! (variant.neurons, variant.repetitions, variant.training.steps) = (20, 2, Some(50));
//!
//! let folder = tempfile::tempdir()?;
//! let experiment = Experiment::new("pair", vec![variant]);
//! let summary = run_experiment(&experiment, &Options::new(folder.path()), |_event| {})?;
//! let [f1, f2] = &summary.rows[..] else { panic!("one point for each space") };
//! assert!(f1.mean < f2.mean && folder.path().join("pair.png").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod axis;
pub(crate) mod cost;
pub(crate) mod dataset;
mod experiment;
mod fingerprint;
mod formula;
mod jumps;
mod kl;
pub(crate) mod limits;
pub mod metrics;
mod nodes;
mod paper_directions;
pub(crate) mod planted;
pub mod protocol;
pub mod settings;
pub mod tables;
mod target;
pub(crate) mod teacher;
#[cfg(test)]
mod tests;
pub mod trade_off;
pub mod trainer;
mod tuning;
mod validation;
pub mod warnings;

pub use crate::sec5_algorithms::Estimator;
pub(crate) use axis::XAxis;
pub use dataset::HeldOut;
pub use experiment::{Experiment, Variant};
pub(crate) use fingerprint::{NUMERICS, fingerprint, numerics_of};
pub(crate) use protocol::Outcome;
pub(crate) use settings::{PAPER_NEURONS, Protocol, Settings, paper_sizes};
pub(crate) use tables::{Curve, ONLY_VARIANT, RunRow, SummaryRow, as_text};
pub use teacher::Teacher;
pub(crate) use tuning::Tuning;
pub(crate) use warnings::Warning;
