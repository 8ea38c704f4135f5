//! From tables of results to effects, intervals and verdicts.

pub(crate) mod cells;
pub(crate) mod experiments;
pub(crate) mod finding;
pub(crate) mod markdown;
pub(crate) mod repeated;
pub(crate) mod rules;
pub(crate) mod slopes;
pub(crate) mod statistics;
