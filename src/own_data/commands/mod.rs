//! The commands on one's own points, one in each file with its arguments.

mod data;
mod destination;
pub(crate) mod fit;
pub(crate) mod plot;
pub(crate) mod sample;
pub(crate) mod score;
mod stored;
pub(crate) mod test;
