//! §4: statistical guarantees.
