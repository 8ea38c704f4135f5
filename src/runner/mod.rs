//! From what is asked for to files on disk: one path for sweeps, Figures 4 and 5, and studies.
//!
//! A run depends on its settings alone, and is saved as a *record* the moment it ends. So the work
//! can be interrupted, shared out among machines or even done twice, and the results are the same
//! bytes. Tables are made from the records, and pictures from the tables.
//!
//! A sweep of your own is an [`Experiment`], which
//! [`run_experiment`](crate::figures::run_experiment) runs. A [`Record`] opens one of its runs.

mod error;
mod making;
mod options;
mod outputs;
mod picture;
pub(crate) mod provenance;
mod store;
mod sweep;
mod task;
#[cfg(test)]
mod tests;
mod work;

pub use crate::sec6_experiments::{Experiment, Variant};
pub use error::FigureError;
pub(crate) use error::Result;
pub use making::Summary;
pub(crate) use making::{check, make, redraw};
pub use options::Options;
pub(crate) use options::Shard;
pub(crate) use outputs::{Output, write_outputs};
pub(crate) use picture::{Found, Picture, Tables};
pub use store::Event;
pub use sweep::Record;
pub(crate) use sweep::Sweep;
pub(crate) use task::Computation;
pub(crate) use work::Work;
