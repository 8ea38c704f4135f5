//! What the studies share: their targets, the solved estimators, and the means to run, draw and judge.
//!
//! A study imports all of this, so that its other imports show the mathematics that it rests on.

pub(super) use std::path::Path;

pub(super) use super::{Drawn, Study};
pub(super) use crate::compute::Stream;
pub(super) use crate::figures::sweeps::with_curves;
pub(super) use crate::files::{FileError, read_table};
pub(super) use crate::plot::names::{PAPER, distinct, groups};
pub(super) use crate::plot::{Axis, Look, Panel, Series};
pub(super) use crate::report::statistics::greatest;
pub(super) use crate::report::{Case, Estimate, Finding, Repeated, Rule, Runs, Sample, exponent};
pub(super) use crate::runner::{
    Computation, FigureError, Found, Options, Picture, Result, Sweep, Tables, Variant,
};
pub(super) use crate::sec3_setting::{Energy, Network, Points, Quadrature};
pub(super) use crate::sec3_setting::{RejectionSampler, SettingError};
pub(super) use crate::sec4_guarantees::{ridge_targets::RidgeTarget, separation::OneNeuron};
pub(super) use crate::sec5_algorithms::Space::{self, F1, F2};
pub(super) use crate::sec5_algorithms::{Estimator::Mle, Metric, Solver};
pub(super) use crate::sec6_experiments::{Teacher, XAxis};

/// The target of one neuron is scaled to lie at this KL from τ in every dimension. At D = 15 that
/// makes it the paper's teacher of weight 10.
pub(super) const NEURON_KL: f64 = 0.282;
/// The same for the wave, the ring and the rough target. At D = 8 it gives the ring of `examples/ridge_target.rs`.
pub(super) const RIDGE_KL: f64 = 0.177;

/// The repetitions of a study that has `full` of them at full size.
pub(super) fn repetitions(options: &Options, full: usize) -> usize {
    let usual = if options.quick { 2 } else { full };
    options.repetitions.unwrap_or(usual)
}

/// The teacher of one neuron, whose direction is the first axis.
pub(super) fn one_neuron(dimension: usize) -> Result<Teacher, SettingError> {
    let name = format!("one neuron in {dimension}");
    let network = OneNeuron::new(dimension, NEURON_KL)?.network();
    Ok(Teacher::from_network(name, network))
}

/// Maximum likelihood in both spaces, solved at infinite width, `count` times at each size.
pub(super) fn solved(label: &str, teacher: Teacher, sizes: &[usize], count: usize) -> Variant {
    let mut variant = Variant::new(label, teacher, sizes.into(), vec![Mle]);
    (variant.neurons, variant.repetitions) = (Variant::INFINITE, count);
    variant.training.solver = Some(Solver::Converged);
    variant
}

/// One sample from the target of one neuron.
#[derive(Clone, Copy, serde::Serialize)]
pub(super) struct Draw {
    seed: u64,
    pub dimension: usize,
    kl_from_uniform: f64,
    pub n: usize,
    pub repetition: usize,
}

impl Draw {
    /// The [`repetitions`] at each dimension and size.
    pub fn all(dimensions: &[usize], sizes: &[usize], full: usize, options: &Options) -> Vec<Self> {
        let mut draws = Vec::new();
        for &dimension in dimensions {
            for &n in sizes {
                draws.extend((0..repetitions(options, full)).map(|repetition| Self {
                    seed: options.seed,
                    dimension,
                    kl_from_uniform: NEURON_KL,
                    n,
                    repetition,
                }));
            }
        }
        draws
    }

    /// The randomness of a study in this dimension.
    pub fn root(&self, study: &str) -> Stream {
        Stream::new(self.seed).child(study).child(self.dimension)
    }

    /// The target, and the sample that it gives under `stream`.
    pub fn data(&self, stream: &Stream) -> Result<(OneNeuron, Points), SettingError> {
        let neuron = OneNeuron::new(self.dimension, self.kl_from_uniform)?;
        let stream = &mut stream.child("data");
        let data = RejectionSampler::new(&neuron.network())?.sample(self.n, stream)?;
        Ok((neuron, data))
    }
}

pub(super) fn look(space: Space) -> Look {
    match space {
        F1 => Look::F1,
        _ => Look::F2,
    }
}

/// The means over the repetitions, in a band of one standard deviation.
pub(super) fn mean_curve(label: impl Into<String>, look: Look, measured: &Repeated) -> Series {
    let band = measured.0.iter().map(|(_, sample)| {
        let (mean, sd) = (sample.mean().effect, sample.sd());
        (mean - sd, mean + sd)
    });
    Series::new(label, look, measured.means()).band(band)
}
