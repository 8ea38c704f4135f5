//! §5: algorithms.
