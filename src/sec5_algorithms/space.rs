//! F1 or F2: which parameters move, and where they start.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::compute::{Matrix, Stream};
use crate::sec3_setting::Network;

/// The two regimes of §3.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Space {
    /// Feature learning (§5.1): weights and directions both move.
    F1,
    /// The kernel regime (§5.2): only the weights move, over random directions.
    F2,
}

impl Space {
    /// Where the experiments start. In F1 every parameter is normal with variance 0.1. In F2 the
    /// weights are 0 and the directions standard normal: uniform in angle, and about √D long.
    ///
    /// # Panics
    /// If there is no neuron, or `dimension` is below 2.
    pub fn initial_network(self, neurons: usize, dimension: usize, stream: &mut Stream) -> Network {
        let mut normals =
            |count, sd: f64| (0..count).map(|_| sd * stream.normal()).collect::<Vec<_>>();
        let (directions, weights) = match self {
            Self::F1 => (
                normals(neurons * dimension, 0.1f64.sqrt()),
                normals(neurons, 0.1f64.sqrt()),
            ),
            Self::F2 => (normals(neurons * dimension, 1.0), vec![0.0; neurons]),
        };
        Network::new(weights, Matrix::new(dimension, directions)).expect("a neuron, on a sphere")
    }
}

impl fmt::Display for Space {
    /// The spelling in files: `f1` or `f2`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::F1 => "f1",
            Self::F2 => "f2",
        })
    }
}
