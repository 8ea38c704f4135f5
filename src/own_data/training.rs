//! From points to a network: split them, choose a start, train, and keep what validation likes.

use super::adam::{Adam, Tuning};
use super::caps::{Cap, network_of};
use super::neighbours::Distinct;
use super::objective::{Objective, rough_log_partition};
use super::{FitProgress, start};
use crate::compute::{Matrix, Precision, Stream};
use crate::sec3_setting::{Cells, Energy, Mixture, Network, Points, log_surface_area};
use crate::sec5_algorithms::{Stopping, train_with_stopping};

/// The steps of a run, up to dimension 32. Above, each costs more and fewer are taken.
const STEPS: usize = 1600;
const LEAST_STEPS: usize = 128;
/// The checkpoints, in 64ths of the run: close together at first, when small data overfit.
const CHECKPOINTS: [usize; 12] = [0, 1, 2, 4, 8, 16, 24, 32, 40, 48, 56, 64];
const PATIENCE: usize = 4;
/// On the circle and on 𝕊², caps are local and cells give an accurate gradient. Above, caps
/// overlap and particles lag behind the model, so training is more careful.
const LOW_DIMENSION: Tuning = Tuning {
    rate: 0.08,
    prior: 0.5,
};
const HIGH_DIMENSION: Tuning = Tuning {
    rate: 0.015,
    prior: 3.0,
};
/// The most points that are held out, and that measure the training NLL.
const MAX_JUDGED: usize = 20_000;
/// The most points that the coarse shapes are fitted to, and that the flat caps are placed among.
const FOR_SHAPES: usize = 4096;
const FOR_CAPS: usize = 16_384;

/// Points, split and surveyed.
pub(super) struct Training {
    pub points: Points,
    pub validation: Points,
    /// The share of the training points that repeat another.
    pub repeated: f64,
    /// Distinct training points, in random order.
    anchors: Matrix,
    spacings: Vec<f64>,
    /// A mixture fitted to the data: one of the starts, and a guide for annealing.
    mixture: Mixture,
    stream: Stream,
}

/// What is kept of a run.
pub(super) struct Kept {
    pub network: Network,
    pub step: usize,
    pub curve: Vec<FitProgress>,
}

/// A network's negative log-likelihood on some points.
struct Judged {
    each: Vec<f64>,
    /// How far log Z may be off. It counts against the network.
    doubt: f64,
}

impl Judged {
    /// Whether this is better than a `simpler` model by more than a standard error. With few
    /// validation points, the best of many candidates is otherwise often just the luckiest.
    fn beats(&self, simpler: &Self) -> bool {
        let gains: Vec<f64> = simpler
            .each
            .iter()
            .zip(&self.each)
            .map(|(old, new)| old - new)
            .collect();
        let gain = mean(&gains);
        let variance =
            gains.iter().map(|each| (each - gain).powi(2)).sum::<f64>() / (gains.len() - 1) as f64;
        gain > (variance / gains.len() as f64).sqrt() + self.doubt
    }
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

impl Training {
    /// Holds out a fifth of a small sample, and a tenth of a large one.
    pub fn new(points: &Points, stream: Stream) -> Self {
        let n = points.len();
        let held = (n / 5).min(200).max(n / 10).min(MAX_JUDGED);
        let order = shuffled(n, stream.child("split"));
        let [validation, points] =
            [&order[..held], &order[held..]].map(|rows| points.select(rows.iter().copied()));
        let distinct = Distinct::of(&points);
        let count = distinct.points.len();
        let anchors = distinct.points.select(
            shuffled(count, stream.child("anchors"))
                .into_iter()
                .take(FOR_CAPS),
        );
        let mixture = Mixture::fitted(&first(&anchors, FOR_SHAPES), &mut stream.child("mixture"));
        let repeated = 1.0 - count as f64 / points.len() as f64;
        Self {
            points,
            validation,
            repeated,
            anchors,
            spacings: distinct.spacings(),
            mixture,
            stream,
        }
    }

    /// Trains `neurons` neurons, or as many as suit the data.
    pub fn run(&self, neurons: Option<usize>, progress: &mut dyn FnMut(FitProgress)) -> Kept {
        let (mut caps, start) = self.coarse_shape(neurons.unwrap_or(usize::MAX));
        let flat = neurons.map_or_else(|| self.default_flat_caps(), |neurons| neurons - caps.len());
        caps.extend(start::flat(&self.anchors, flat, &self.stream.child("caps")));

        let tuning = if self.is_low_dimensional() {
            LOW_DIMENSION
        } else {
            HIGH_DIMENSION
        };
        let mut kept = self.descend(&caps, tuning, progress);
        // A run that ends worse than it began on its own data took steps too long for them.
        let last = kept.curve[kept.curve.len() - 1];
        if last.training_nll > kept.curve[0].training_nll + 1.0 {
            kept = self.descend(
                &caps,
                Tuning {
                    rate: tuning.rate / 5.0,
                    ..tuning
                },
                progress,
            );
        }
        if !self.judge(&kept.network, kept.step).0.beats(&start) {
            // The flat caps add nothing, and stay only if their number was asked for.
            caps.truncate(neurons.unwrap_or(caps.len() - flat));
            (kept.network, kept.step) = (network_of(&caps), 0);
        }
        kept
    }

    fn is_low_dimensional(&self) -> bool {
        self.points.dimension() <= Cells::MAX_DIMENSION
    }

    /// The best start that has at most `neurons` caps.
    fn coarse_shape(&self, neurons: usize) -> (Vec<Cap>, Judged) {
        let shapes = start::shapes(
            &self.points,
            &first(&self.anchors, FOR_SHAPES),
            &self.mixture,
        );
        let judged = shapes
            .into_iter()
            .filter(|caps| caps.len() <= neurons)
            .map(|caps| {
                let (judged, _) = self.judge(&network_of(&caps), 0);
                (caps, judged)
            });
        let best = judged.reduce(|best, next| if next.1.beats(&best.1) { next } else { best });
        best.expect("the uniform start has one cap")
    }

    /// Two parameters for each distinct point, as far as time allows.
    fn default_flat_caps(&self) -> usize {
        let dimension = self.points.dimension();
        let affordable = if self.is_low_dimensional() {
            2048
        } else {
            (8192 / dimension).clamp(16, 512)
        };
        (2 * self.anchors.len() / (dimension + 1)).clamp(16, affordable)
    }

    fn descend(&self, caps: &[Cap], tuning: Tuning, progress: &mut dyn FnMut(FitProgress)) -> Kept {
        // In `f32`, c·x is good to 10⁻⁷: enough unless a cap is shallow or steep.
        let mild = caps
            .iter()
            .all(|cap| cap.depth > 1e-5 * cap.height.abs().max(1.0));
        let precision = if mild {
            Precision::Single
        } else {
            Precision::Double
        };
        let mut loss = Objective::new(
            &self.points,
            &self.spacings,
            &self.mixture,
            precision,
            self.stream.child("loss"),
        );
        let steps = (STEPS * 32 / self.points.dimension()).clamp(LEAST_STEPS, STEPS);
        let mut rule = Adam::new(caps, tuning, steps, self.points.len());
        let mut stopping = Stopping::at(CHECKPOINTS.map(|k| k * steps / 64));
        stopping.patience = Some(PATIENCE);
        let mut curve = Vec::new();
        let trained = train_with_stopping(
            network_of(caps),
            &mut loss,
            &mut rule,
            &stopping,
            |step, network| {
                let (judged, training_nll) = self.judge(network, step);
                let checkpoint = FitProgress {
                    step,
                    steps,
                    training_nll,
                    validation_nll: mean(&judged.each),
                };
                progress(checkpoint);
                curve.push(checkpoint);
                checkpoint.validation_nll + judged.doubt
            },
        );
        Kept {
            network: trained.network,
            step: trained.stopped_at,
            curve,
        }
    }

    /// The network of this `step` on the validation points, and its mean NLL on training points.
    fn judge(&self, network: &Network, step: usize) -> (Judged, f64) {
        let log_z = rough_log_partition(network, &self.mixture, &self.stream.child(step));
        let constant = log_z.value + log_surface_area(network.dimension());
        let each = network
            .energies(&self.validation)
            .iter()
            .map(|f| f + constant)
            .collect();
        let training_nll = mean(&network.energies(&first(&self.points, MAX_JUDGED))) + constant;
        (
            Judged {
                each,
                doubt: 2.0 * log_z.error,
            },
            training_nll,
        )
    }
}

fn shuffled(count: usize, mut stream: Stream) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    stream.shuffle_front(&mut order, count);
    order
}

fn first(points: &Matrix, count: usize) -> Matrix {
    points.select(0..count.min(points.len()))
}
