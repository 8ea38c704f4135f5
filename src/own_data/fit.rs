//! Maximum likelihood in F1 on any points, with nothing to tune.

use std::fmt;

use super::adam::Adam;
use super::caps::{Cap, network_of};
use super::neighbours::Distinct;
use super::objective::{Objective, rough_log_partition};
use super::{Density, LogPartition, OwnDataError, start};
use crate::compute::{Precision, Stream};
use crate::sec3_setting::{Energy, Mixture, Network, Points, log_surface_area};
use crate::sec5_algorithms::{Stopping, train_with_stopping};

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
pub fn fit(
    points: &Points,
    settings: &FitSettings,
    mut progress: impl FnMut(FitProgress),
) -> Result<Fit, OwnDataError> {
    let (n, dimension) = (points.len(), points.dimension());
    OwnDataError::require_points("fit", points, MIN_FIT_POINTS)?;
    OwnDataError::require_dimension(dimension)?;
    OwnDataError::require_within(
        "the number of neurons",
        settings.neurons.unwrap_or(1),
        1,
        MAX_NEURONS,
    )?;
    if points.rows().all(|x| {
        x.iter()
            .zip(points.row(0))
            .all(|(a, b)| (a - b).abs() < 1e-9)
    }) {
        return Err(OwnDataError::OneDistinctPoint(n));
    }
    let stream = Stream::new(settings.seed).child("fit");
    let mut order: Vec<usize> = (0..n).collect();
    stream.child("split").shuffle_front(&mut order, n);
    let held = (n / 10).max((n / 5).min(200)).min(20_000);
    let (validation, training) = (
        points.select(order[..held].iter().copied()),
        points.select(order[held..].iter().copied()),
    );

    let distinct = Distinct::of(&training);
    let mut order: Vec<usize> = (0..distinct.points.len()).collect();
    stream.child("anchors").shuffle_front(&mut order, 16_384);
    let some = |count: usize| distinct.points.select(order.iter().copied().take(count));
    let guess = Mixture::fitted(&some(4096), &mut stream.child("mixture"));
    let neurons = settings
        .neurons
        .unwrap_or((distinct.points.len() / (dimension + 1)).clamp(
            16,
            if dimension <= 3 {
                2048
            } else {
                (16_384 / dimension).min(512)
            },
        ));

    let uniform_nll = log_surface_area(dimension);
    let nlls = |network: &Network, points: &Points, log_z: f64| -> Vec<f64> {
        network
            .energies(points)
            .iter()
            .map(|f| f + log_z + uniform_nll)
            .collect()
    };
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;

    let line = start::linear(&training);
    let mut starts = vec![
        vec![Cap {
            height: 0.0,
            ..line.clone()
        }],
        vec![line],
    ];
    starts.extend(
        Some(start::clusters(&guess))
            .filter(|caps| guess.laws().count() > 1 && (1..=neurons).contains(&caps.len())),
    );
    let judged = starts.into_iter().map(|caps| {
        let network = network_of(&caps);
        let log_z = rough_log_partition(&network, &guess, &stream.child("start"));
        (
            mean(&nlls(&network, &validation, log_z.value)) + 2.0 * log_z.error,
            caps,
        )
    });
    let mut caps = judged
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .expect("there is a start")
        .1;
    caps.extend(start::flat(
        &some(16_384),
        neurons - caps.len(),
        &stream.child("caps"),
    ));

    let steps = 1500;
    let precision = if caps
        .iter()
        .all(|cap| cap.depth > 1e-5 && cap.height.abs() < 1e4 * cap.depth)
    {
        Precision::Single
    } else {
        Precision::Double
    };
    let mut loss = Objective::new(
        &training,
        &distinct.spacings(),
        &guess,
        precision,
        stream.child("loss"),
    );
    let first = network_of(&caps);
    let mut rule = Adam::new(caps, steps, training.len());
    let mut stopping =
        Stopping::at([0, 1, 2, 4, 8, 12, 16, 20, 24, 28, 32].map(|k| k * steps / 32));
    stopping.patience = None;
    let seen = training.select(0..training.len().min(20_000));
    let mut curve = Vec::new();
    let trained = train_with_stopping(first, &mut loss, &mut rule, &stopping, |step, network| {
        let log_z = rough_log_partition(network, &guess, &stream.child(step));
        let checkpoint = FitProgress {
            step,
            steps,
            training_nll: mean(&nlls(network, &seen, log_z.value)),
            validation_nll: mean(&nlls(network, &validation, log_z.value)),
        };
        progress(checkpoint);
        curve.push(checkpoint);
        checkpoint.validation_nll + 2.0 * log_z.error
    });

    let density = Density::new(trained.network, settings.seed)?;
    let log_partition = density.log_partition();
    let validation_nll = -mean(&density.log_densities(&validation)?);
    let repeated = 1.0 - distinct.points.len() as f64 / training.len() as f64;
    let warnings = [
        (!log_partition.trusted).then_some(FitWarning::UntrustedLogPartition),
        (validation_nll > uniform_nll - 1e-3).then_some(FitWarning::NoBetterThanUniform),
        (repeated > 0.2).then_some(FitWarning::ManyDuplicates(repeated)),
    ];
    Ok(Fit {
        network: density.network().clone(),
        validation_nll,
        uniform_nll,
        training_points: training.len(),
        validation_points: held,
        stopped_at: trained.stopped_at,
        curve,
        log_partition,
        warnings: warnings.into_iter().flatten().collect(),
    })
}
