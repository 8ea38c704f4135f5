//! From tables of results to effects, intervals and verdicts. It trains nothing, and knows none of
//! the paper's claims: those are beside the figures.
//!
//! [`runs`] picks rows of a table, and [`statistics`] turns them into an effect with its 95%
//! interval. A [`Rule`] says where that effect should lie, which gives a verdict. A [`Finding`] is a
//! statement with all its cases, and prints itself in [`markdown`]. A sweep of your own has no
//! rules, so [`experiments`] reports its effects alone.

pub(crate) mod experiments;
mod finding;
pub(crate) mod markdown;
mod repeated;
mod rules;
mod runs;
pub(crate) mod slopes;
pub(crate) mod statistics;

pub(crate) use finding::{Case, Finding};
pub(crate) use repeated::{Repeated, exponent};
pub(crate) use rules::{Rule, Whose};
pub(crate) use runs::Runs;
pub(crate) use statistics::{Estimate, Sample};
