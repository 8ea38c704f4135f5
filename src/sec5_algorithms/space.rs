//! F1 or F2: which parameters move, how many there are, and where they start.

use serde::{Deserialize, Serialize};

use crate::compute::{Matrix, Stream};
use crate::sec3_setting::Network;

spelled! {
    /// The two regimes of §3.2, and a baseline for them.
    Space {
        /// Feature learning (§5.1): weights and directions both move.
        F1 = "f1",
        /// The kernel regime (§5.2): only the weights move, over random directions.
        F2 = "f2",
        /// On the cube, the Ising model with fields. It has no neurons, and is always solved.
        Pairwise = "pairwise",
    }
}

impl Space {
    /// Where the experiments start. In F1 every parameter is normal with variance 0.1. In F2 the
    /// weights are 0 and the directions standard normal: uniform in angle, and about √D long.
    ///
    /// # Panics
    /// If there is no neuron, or `dimension` is below 2.
    pub fn initial_network(self, neurons: usize, dimension: usize, stream: &mut Stream) -> Network {
        let mut normals = |count, sd: f64| Vec::from_iter((0..count).map(|_| sd * stream.normal()));
        let (entries, small) = (neurons * dimension, 0.1f64.sqrt());
        let (directions, weights) = match self {
            Self::F1 => (normals(entries, small), normals(neurons, small)),
            _ => (normals(entries, 1.0), vec![0.0; neurons]),
        };
        Network::new(weights, Matrix::new(dimension, directions)).expect("a neuron, on a sphere")
    }
}

/// How many neurons a student has. Files hold it as a number, with 0 for infinite width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "usize", into = "usize")]
pub enum Width {
    /// m neurons. The solver for F1 may use fewer.
    Finite(usize),
    /// The space itself: F2's kernel, or as many neurons as F1 needs.
    Infinite,
}

impl From<usize> for Width {
    fn from(neurons: usize) -> Self {
        match neurons {
            0 => Self::Infinite,
            m => Self::Finite(m),
        }
    }
}

impl From<Width> for usize {
    fn from(width: Width) -> Self {
        match width {
            Width::Finite(m) => m,
            Width::Infinite => 0,
        }
    }
}

impl std::fmt::Display for Width {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Finite(m) => m.fmt(f),
            Self::Infinite => f.pad("∞"),
        }
    }
}
