//! Sweeps: from an experiment to its cells, their records, and the two tables of their results.

mod cell;
mod data_table;
mod experiment;
mod experiment_file;
mod keys;
mod panels;
mod record;
mod teacher_table;
mod teachers;

pub(crate) use panels::Sweep;
pub use record::Record;
