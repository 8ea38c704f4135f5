//! A network for any points, with nothing to tune, and how it compares with classical estimates.

use std::fmt;

use super::kernels::{Stack, most_points};
use super::start;
use super::training::{FitProgress, Training};
use super::validation::Judged;
use crate::compute::Stream;
use crate::model::KernelEstimate;
use crate::own_data::precision::SAME_POINT;
use crate::own_data::{Density, LogPartition, OwnDataError};
use crate::sec3_setting::engine::mean;
use crate::sec3_setting::{Energy, Network, Points, log_surface_area};

/// The fewest points that [`fit`] takes.
pub const MIN_FIT_POINTS: usize = 20;
/// The most neurons that [`fit`] takes.
pub const MAX_NEURONS: usize = 16_384;

/// The settings of [`fit`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FitSettings {
    /// The seed of the validation split and of training. The default is 0.
    pub seed: u64,
    /// The number of neurons, up to [`MAX_NEURONS`]. By default it follows the size of the data.
    pub neurons: Option<usize>,
}

/// A reason to doubt a fit. It displays as a sentence for the user.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum FitWarning {
    /// The error of log Z, which every likelihood shares, is above 0.01.
    UntrustedLogPartition,
    /// The validation points are no likelier under the model than under the uniform law.
    NoBetterThanUniform,
    /// This share of the rows lies at places that come up again and again, with no other nearby.
    ManyDuplicates(f64),
}

impl fmt::Display for FitWarning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UntrustedLogPartition => f.write_str(
                "the standard error of log Z is above 0.01, and every log-density shares it",
            ),
            Self::NoBetterThanUniform => {
                f.write_str("the model is no better than the uniform law on the validation points")
            }
            Self::ManyDuplicates(share) => write!(
                f,
                "{:.1}% of the rows lie at places that come up again and again, so the model may have a spike on each, which shows where it is; delete any that stand for a missing value",
                100.0 * share
            ),
        }
    }
}

/// A fitted model. Its likelihoods are in nats a point against surface measure: lower is better.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The model: a plain network with biases.
    pub network: Network,
    /// The negative log-likelihood of the validation points. They chose the checkpoint, so it is
    /// a little better than new points would give.
    pub validation_nll: f64,
    /// The negative log-likelihood of any points under the uniform law.
    pub uniform_nll: f64,
    /// That of the validation points under one von Mises–Fisher law, fitted to the training points.
    pub von_mises_fisher_nll: f64,
    /// The same under a [`kernel_estimate`](super::kernel_estimate).
    pub kernel_nll: f64,
    /// Whether that clearly beats the network, so that
    /// [`fit_with_auto_base`](super::fit_with_auto_base) would give a better model.
    pub kernels_are_better: bool,
    /// The number of points that training saw.
    pub training_points: usize,
    /// The number of points held out.
    pub validation_points: usize,
    /// The step of the checkpoint that was kept.
    pub stopped_at: usize,
    /// Every checkpoint, in order.
    pub curve: Vec<FitProgress>,
    /// log Z, as [`Density`] finds it under the same seed.
    pub log_partition: LogPartition,
    /// What the user should be told.
    pub warnings: Vec<FitWarning>,
}

/// Fits a density to `points`, and calls `progress` at each checkpoint.
///
/// In the rare case that training is unstable, it goes back to an earlier step and takes shorter ones.
pub fn fit(
    points: &Points,
    settings: &FitSettings,
    mut progress: impl FnMut(FitProgress),
) -> Result<Fit, OwnDataError> {
    Fitted::new(points, settings, &mut progress).map(|fitted| fitted.fit)
}

/// A fit, and the kernel estimate that it was compared with.
pub(super) struct Fitted {
    pub fit: Fit,
    pub training: Training,
    pub network_judged: Judged,
    pub stack: Stack,
    pub kernels: KernelEstimate,
    pub kernels_judged: Judged,
}

impl Fitted {
    pub fn new(
        points: &Points,
        settings: &FitSettings,
        progress: &mut dyn FnMut(FitProgress),
    ) -> Result<Self, OwnDataError> {
        require_fittable(points)?;
        let neurons = settings.neurons.unwrap_or(1);
        OwnDataError::require_within("the number of neurons", neurons, 1, MAX_NEURONS)?;

        let training = Training::new(points, Stream::new(settings.seed).child("fit"));
        let kept = training.run(settings.neurons, progress);
        let density = Density::new(kept.network.clone(), settings.seed)?.drawable()?;
        let (log_partition, held) = (density.log_partition(), &training.validation);
        let network_judged = Judged::new(&density.log_densities(held)?, log_partition.error);

        let uniform_nll = log_surface_area(points.dimension());
        let law = start::von_mises_fisher(&training.points);
        let under_law: Vec<f64> = held.rows().map(|x| law.log_density(x)).collect();
        let some = training.rows.iter().take(most_points(points.dimension()));
        let some = training.all.centres(some.copied());
        let stack = Stack::fitted(&some, &mut training.stream.child("kernels"));
        let kernels = stack.on(some);
        let under_kernels = kernels.energies(held).into_iter().map(|f| -f - uniform_nll);
        let kernels_judged = Judged::new(&under_kernels.collect::<Vec<_>>(), 0.0);

        let fit = Fit {
            network: kept.network,
            validation_nll: network_judged.nll,
            uniform_nll,
            von_mises_fisher_nll: uniform_nll - mean(&under_law),
            kernel_nll: kernels_judged.nll,
            kernels_are_better: kernels_judged.beats(&network_judged),
            training_points: training.points.len(),
            validation_points: held.len(),
            stopped_at: kept.step,
            curve: kept.curve,
            log_partition,
            warnings: warnings(&training, network_judged.nll, log_partition),
        };
        Ok(Self {
            fit,
            training,
            network_judged,
            stack,
            kernels,
            kernels_judged,
        })
    }
}

/// The reasons to doubt a model with this validation NLL and log Z.
pub(super) fn warnings(training: &Training, nll: f64, log_z: LogPartition) -> Vec<FitWarning> {
    let uniform_nll = log_surface_area(training.points.dimension());
    let at_sites = training.all.share_at_sites();
    let warnings = [
        (!log_z.trusted).then_some(FitWarning::UntrustedLogPartition),
        (nll > uniform_nll - 1e-3).then_some(FitWarning::NoBetterThanUniform),
        (at_sites > 0.0).then_some(FitWarning::ManyDuplicates(at_sites)),
    ];
    warnings.into_iter().flatten().collect()
}

pub(super) fn require_fittable(points: &Points) -> Result<(), OwnDataError> {
    OwnDataError::require_points("fit", points, MIN_FIT_POINTS)?;
    OwnDataError::require_dimension(points.dimension())?;
    let is_first = |x: &[f64]| {
        x.iter()
            .zip(points.row(0))
            .all(|(a, b)| (a - b).abs() < SAME_POINT)
    };
    if points.rows().all(is_first) {
        return Err(OwnDataError::OneDistinctPoint(points.len()));
    }
    Ok(())
}
