//! An executable companion to *On Energy-Based Models with Overparametrized Shallow Neural Networks*.

pub mod app_b_dynamics;
pub mod app_d_duality;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod compute;
#[path = "../figures/mod.rs"]
pub mod figures;
pub mod files;
pub mod own_data;
pub mod sec3_setting;
pub mod sec4_guarantees;
pub mod sec5_algorithms;
pub mod sec6_experiments;

#[doc(inline)]
pub use compute::{Matrix, Precision, Stream};
pub use sec3_setting::{Energy, Network, Points};
