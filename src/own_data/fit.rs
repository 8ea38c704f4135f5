//! Maximum likelihood in F1 on any points, with nothing to tune.

use std::fmt;

use super::neighbours::SAME_POINT;
use super::training::{Training, mean};
use super::{Density, LogPartition, OwnDataError};
use crate::compute::Stream;
use crate::sec3_setting::{Network, Points, log_surface_area};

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

/// One checkpoint of training.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FitProgress {
    /// The steps taken.
    pub step: usize,
    /// The steps planned. Training ends sooner if validation keeps getting worse.
    pub steps: usize,
    /// The negative log-likelihood of training points, in nats a point against surface measure.
    pub training_nll: f64,
    /// The same for the validation points.
    pub validation_nll: f64,
}

/// A reason to doubt a fit. It displays as a sentence for the user.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum FitWarning {
    /// log Z cannot be trusted, and so neither can the likelihoods.
    UntrustedLogPartition,
    /// The validation points are no likelier under the model than under the uniform law.
    NoBetterThanUniform,
    /// This share of the rows repeats another row.
    ManyDuplicates(f64),
}

impl fmt::Display for FitWarning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UntrustedLogPartition => f.write_str("log Z is uncertain, so every log-density may be off by one constant; fewer neurons may help"),
            Self::NoBetterThanUniform => f.write_str("the model is no better than the uniform law on the validation points"),
            Self::ManyDuplicates(share) => write!(f, "{:.0}% of the rows repeat another row; if they are copies and not observations, the validation NLL is too good", 100.0 * share),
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
/// In the rare case that training is unstable, it starts again from step 0 with shorter steps.
pub fn fit(
    points: &Points,
    settings: &FitSettings,
    mut progress: impl FnMut(FitProgress),
) -> Result<Fit, OwnDataError> {
    OwnDataError::require_points("fit", points, MIN_FIT_POINTS)?;
    OwnDataError::require_dimension(points.dimension())?;
    OwnDataError::require_within(
        "the number of neurons",
        settings.neurons.unwrap_or(1),
        1,
        MAX_NEURONS,
    )?;
    let is_first = |x: &[f64]| {
        x.iter()
            .zip(points.row(0))
            .all(|(a, b)| (a - b).abs() < SAME_POINT)
    };
    if points.rows().all(is_first) {
        return Err(OwnDataError::OneDistinctPoint(points.len()));
    }

    let training = Training::new(points, Stream::new(settings.seed).child("fit"));
    let kept = training.run(settings.neurons, &mut progress);
    let density = Density::new(kept.network.clone(), settings.seed)?;
    let log_partition = density.log_partition();
    let validation_nll = -mean(&density.log_densities(&training.validation)?);
    let uniform_nll = log_surface_area(points.dimension());
    let warnings = [
        (!log_partition.trusted).then_some(FitWarning::UntrustedLogPartition),
        (validation_nll > uniform_nll - 1e-3).then_some(FitWarning::NoBetterThanUniform),
        (training.repeated > 0.2).then_some(FitWarning::ManyDuplicates(training.repeated)),
    ];
    Ok(Fit {
        network: kept.network,
        validation_nll,
        uniform_nll,
        training_points: training.points.len(),
        validation_points: training.validation.len(),
        stopped_at: kept.step,
        curve: kept.curve,
        log_partition,
        warnings: warnings.into_iter().flatten().collect(),
    })
}
