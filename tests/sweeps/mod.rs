//! `figure` and `run`, used as a user would: through the built programs, in empty folders.

mod axes;
mod bad_input;
mod cold;
mod data;
mod defaults;
mod experiments;
mod figures;
mod figures_3d;
mod gallery;
mod own_method;
mod pinned;
mod protocol;
mod replacing;
mod resuming;
mod solving;
mod spins;
mod stored_formats;
mod studies;
mod support;
mod tables;
mod warnings;
