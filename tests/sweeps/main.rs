//! `figure` and `run`, used as a user would: through the built programs, in empty folders.

mod bad_input;
mod experiments;
mod figures;
mod resuming;
mod stored_formats;
mod support;
