//! What the penalised problems have in common.

use std::ops::RangeInclusive;

use crate::compute::{Matrix, Precision};
use crate::sec3_setting::{Energy, Network};
use crate::sec4_guarantees::HarmonicSeries;
use crate::sec4_guarantees::harmonics::multiplicity;

/// A loss and a penalty, to be solved for one λ after another.
pub trait Penalised {
    /// The minimiser for a positive `lambda`, starting from the last. Falling λ are quickest.
    fn solve(&mut self, lambda: f64) -> Solution;

    /// The λ that a path must cover. At the end the solution is the uniform law, or nearly. Above
    /// the start the penalty outweighs the sample's noise, so a rise in validation may be a pause.
    fn lambdas(&self) -> RangeInclusive<f64>;

    /// The λ down to which a rise in validation may be a pause, when the best so far is at `best`.
    fn end_of_pause(&self, best: f64) -> f64 {
        best
    }
}

/// The minimiser for one λ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// The energy.
    pub model: Estimate,
    /// The penalty's factor.
    pub lambda: f64,
    /// The training loss R, without the penalty.
    pub loss: f64,
    /// The norm of §3.2, in the problem's own space.
    pub norm: f64,
    /// The steps of the optimiser.
    pub iterations: usize,
    /// How far the model may be from optimal in the whole space, as each problem defines it.
    pub residual: f64,
    /// Whether the optimiser finished, the residual is within its tolerance, and the nodes resolve the model.
    pub converged: bool,
}

/// The energy that a problem finds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Estimate {
    /// In F1, and in F2 at finite width.
    Network(Network),
    /// In F2 at infinite width.
    Series(HarmonicSeries),
}

impl Estimate {
    /// This energy, computed in `precision`. By itself it uses `f64`.
    pub fn in_precision(&self, precision: Precision) -> Box<dyn Energy + '_> {
        match self {
            Self::Network(network) => Box::new(network.evaluated_in(precision)),
            Self::Series(series) => Box::new(series.evaluated_in(precision)),
        }
    }

    fn energy(&self) -> &dyn Energy {
        match self {
            Self::Network(network) => network,
            Self::Series(series) => series,
        }
    }
}

impl Energy for Estimate {
    fn dimension(&self) -> usize {
        self.energy().dimension()
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        self.energy().energies(points)
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        self.energy().gradients(points)
    }

    fn suspected_wells(&self) -> Option<crate::sec3_setting::Points> {
        self.energy().suspected_wells()
    }
}

/// Whether `nodes` nodes, of which a model leaves `effective`, stand for it as well as n data do.
///
/// Otherwise their error outweighs the sample's, and the optimiser may be digging wells between
/// them. A rule that is still evenly used passes at any size, as it may be an exact one.
pub(super) fn nodes_suffice(effective: f64, nodes: usize, n: usize) -> bool {
    effective >= (n as f64).min(nodes as f64 / 4.0)
}

/// The network Σⱼ (wⱼ/m) σ(uⱼ·z), for z = x, or z = (√D·x, 1) if the rows uⱼ are longer than D.
pub(super) fn network_of(weights: Vec<f64>, neurons: &Matrix, dimension: usize) -> Network {
    let network = if neurons.width() == dimension {
        Network::new(weights, neurons.clone())
    } else {
        let mut directions = Matrix::from_rows(dimension, neurons.rows().map(|u| &u[..dimension]));
        directions.scale_rows(std::iter::repeat((dimension as f64).sqrt()));
        let biases: Vec<f64> = neurons.rows().map(|u| u[dimension]).collect();
        Network::new(weights, directions).and_then(|network| network.with_biases(&biases))
    };
    network.expect("finite neurons, on a sphere")
}

/// The λ that a path in F2 must cover, on the scale of standard normal directions.
///
/// Degree 1 has the eigenvalue |z|²/(4D), and keeps 2% of its size at the end of the range. At the
/// start, the penalty is that of a prior with weights of order 1.
pub(super) fn f2_lambdas(dimension: usize, biases: bool, n: usize) -> RangeInclusive<f64> {
    let length_squared = if biases { dimension as f64 + 1.0 } else { 1.0 };
    let largest = 25.0 * length_squared / (4.0 * dimension as f64);
    largest.min(length_squared / n as f64)..=largest
}

/// F2 learns one degree after another as λ falls, and a degree that the target lacks only adds
/// noise. So validation may rise and then fall again. This is the λ that half learns the next two
/// degrees after those of `best`, if they have at most `most` harmonics each.
///
/// `strengths` are the eigenvalues times the curvatures: degree k is half learnt where 2λ is the k-th.
pub(super) fn f2_end_of_pause(
    strengths: impl Iterator<Item = f64>,
    dimension: usize,
    most: usize,
    best: f64,
) -> f64 {
    let halfway = strengths.map(|strength| strength / 2.0).enumerate().skip(1);
    let next = halfway.filter(|&(_, lambda)| lambda > 0.0 && lambda < best);
    next.take(2)
        .filter(|&(k, _)| multiplicity(dimension, k) <= most as f64)
        .fold(best, |least, (_, lambda)| least.min(lambda))
}

/// With fewer samples than this for each harmonic, a degree costs over ⅛ nat in noise.
pub(super) const SAMPLES_PER_HARMONIC: usize = 4;
