//! log Z and draws for a model of any kind.
//!
//! A network has the methods of `normalise`. Any other model is a mild reweighting of a law that
//! is easy to draw from: its base, or τ. Z is then the mean weight of such draws, and keeping each
//! in proportion to its weight gives draws from the model.

use rayon::prelude::*;

use super::Model;
use crate::compute::{Matrix, Stream};
use crate::normalise::{LogPartition, Normalized};
use crate::sec3_setting::{DiscreteGibbs, Energy, Network, Points};

/// Proposals in a batch, and batches at a time.
const BATCH: usize = 4096;
const BATCHES: usize = 32;
/// Proposals are added until the standard error of log Z is this small, or they are this many.
const TARGET_ERROR: f64 = 1e-3;
const MOST_PROPOSALS: usize = 1 << 21;
/// If one proposal holds more of Z than this, much of the mass may have been missed.
const HEAVIEST_SHARE: f64 = 0.005;

/// A model's Gibbs measure, explored well enough to normalise and to sample.
pub(crate) enum Measure {
    Network(Box<Normalized>),
    Reweighted(Reweighted),
}

impl Measure {
    pub fn new(model: &Model, stream: &Stream) -> Self {
        match model {
            Model::Network(network) => Self::of_network(network, stream),
            _ => Self::Reweighted(Reweighted::new(model.clone(), stream)),
        }
    }

    pub fn of_network(network: &Network, stream: &Stream) -> Self {
        Self::Network(Box::new(Normalized::new(network, stream)))
    }

    pub fn log_partition(&self) -> LogPartition {
        match self {
            Self::Network(measure) => measure.log_partition,
            Self::Reweighted(measure) => measure.log_partition,
        }
    }

    /// `count` unit rows, a block at a time, or `None` if the measure was not resolved well enough to give them.
    pub fn draws(
        &self,
        count: usize,
        stream: Stream,
    ) -> Option<Box<dyn Iterator<Item = Matrix> + '_>> {
        match self {
            Self::Network(measure) => measure.draws(count, stream),
            Self::Reweighted(measure) => Some(Box::new(measure.draws(count, stream)?)),
        }
    }
}

pub(crate) struct Reweighted {
    model: Model,
    log_partition: LogPartition,
    /// The largest log-weight among the proposals behind log Z, if those found the model's mass.
    /// A later proposal that weighs more is kept, and so counts a little less than it should.
    ceiling: Option<f64>,
}

impl Reweighted {
    fn new(model: Model, stream: &Stream) -> Self {
        if matches!(&model, Model::Tilted(tilted) if tilted.tilt().is_none()) {
            return Self {
                model,
                log_partition: LogPartition::new(0.0, 0.0, true),
                ceiling: Some(0.0),
            };
        }
        let mut log_weights = Vec::new();
        loop {
            let first = log_weights.len() / BATCH;
            let batch = |label| propose(&model, &mut stream.child(label)).1;
            let batches = (first..first + BATCHES).into_par_iter().map(batch);
            log_weights.extend(batches.collect::<Vec<_>>().concat());

            let count = log_weights.len() as f64;
            let weights = DiscreteGibbs::from_log_masses(log_weights.clone());
            let variance = weights.effective_points().recip() - count.recip();
            let error = variance.abs().sqrt();
            if error <= TARGET_ERROR || log_weights.len() >= MOST_PROPOSALS {
                let ceiling = log_weights.into_iter().fold(f64::NEG_INFINITY, f64::max);
                let resolved = (ceiling - weights.log_partition()).exp() <= HEAVIEST_SHARE
                    && !hides_a_well(&model, ceiling);
                let value = weights.log_partition() - count.ln();
                return Self {
                    model,
                    log_partition: LogPartition::new(value, error, resolved),
                    ceiling: resolved.then_some(ceiling),
                };
            }
        }
    }

    fn draws(&self, count: usize, stream: Stream) -> Option<impl Iterator<Item = Matrix>> {
        let (ceiling, dimension) = (self.ceiling?, self.model.dimension());
        let kept = move |label| {
            let mut stream = stream.child(label);
            let (points, log_weights) = propose(&self.model, &mut stream);
            let keep = |row: &usize| stream.uniform() < (log_weights[*row] - ceiling).exp();
            points.select((0..BATCH).filter(keep)).into_values()
        };
        let per_batch = BATCH as f64 * (self.log_partition.value - ceiling).exp();
        let (mut missing, mut label) = (count, 0);
        Some(std::iter::from_fn(move || {
            (missing > 0).then_some(())?;
            let batches = ((missing as f64 / per_batch).ceil() as usize).clamp(1, BATCHES);
            let more: Vec<_> = (label..label + batches)
                .into_par_iter()
                .map(&kept)
                .collect();
            let mut values = more.concat();
            values.truncate(missing * dimension);
            (missing, label) = (missing - values.len() / dimension, label + batches);
            Some(Matrix::new(dimension, values))
        }))
    }
}

/// A batch of draws from the model's base measure, and the logarithm of their weights.
fn propose(model: &Model, stream: &mut Stream) -> (Matrix, Vec<f64>) {
    let points = match model {
        Model::Tilted(tilted) => tilted.base().draws(BATCH, stream),
        _ => Points::uniform(BATCH, model.dimension(), stream).into_matrix(),
    };
    let energies = tilt(model).map_or_else(|| vec![0.0; BATCH], |f| f.energies(&points));
    (points, energies.into_iter().map(|f| -f).collect())
}

/// The energy against the model's base measure.
fn tilt(model: &Model) -> Option<&dyn Energy> {
    match model {
        Model::Tilted(tilted) => tilted.tilt().map(|network| network as &dyn Energy),
        _ => Some(model),
    }
}

/// Whether the energy points to a well far deeper than any proposal reached. The higher the
/// dimension, the further even typical draws lie from the bottom.
fn hides_a_well(model: &Model, ceiling: f64) -> bool {
    let depths = tilt(model).and_then(|f| Some(f.energies(&*f.suspected_wells()?)));
    let deepest = ceiling + 5.0 + model.dimension() as f64;
    depths.is_some_and(|energies| energies.iter().any(|f| -f > deepest))
}
