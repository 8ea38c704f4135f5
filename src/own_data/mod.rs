//! Fitting your own points.
