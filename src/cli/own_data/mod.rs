//! The commands on one's own points, one in each file with its arguments.

mod data;
mod destination;
pub(super) mod fit;
mod output;
pub(super) mod plot;
pub(super) mod sample;
pub(super) mod score;
pub(super) mod test;
