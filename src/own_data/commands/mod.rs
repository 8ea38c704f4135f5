//! The commands on one's own points, one in each file with its arguments.

mod data;
mod destination;
pub(crate) mod fit;
mod output;
pub(crate) mod plot;
pub(crate) mod sample;
pub(crate) mod score;
pub(crate) mod test;
