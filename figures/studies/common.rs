//! What the studies share: their targets, the solved estimators, and the curves that show them.

use crate::plot::{Look, Series};
use crate::report::Repeated;
use crate::runner::sweep::Sweep;
use crate::runner::{Experiment, Options, Variant};
use crate::sec3_setting::SettingError;
use crate::sec4_guarantees::separation::OneNeuron;
use crate::sec5_algorithms::{Estimator, Solver, Space};
use crate::sec6_experiments::{Teacher, XAxis};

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
    let mut variant = Variant::new(label, teacher, sizes.into(), vec![Estimator::Mle]);
    (variant.neurons, variant.repetitions) = (Variant::INFINITE, count);
    variant.training.solver = Some(Solver::Converged);
    variant
}

/// One sweep of variants that need not share a teacher, a dimension or their sizes.
pub(super) fn together(
    name: &str,
    variants: Vec<Variant>,
    options: &Options,
) -> Result<Sweep, SettingError> {
    let (name, x_axis, mut panels) = (name.to_owned(), XAxis::N, Vec::new());
    for variant in variants {
        panels.extend(Experiment::new(&name, vec![variant]).sweep(options)?.panels);
    }
    Ok(Sweep {
        name,
        x_axis,
        panels,
    })
}

pub(super) fn look(space: Space) -> Look {
    match space {
        Space::F1 => Look::F1,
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
