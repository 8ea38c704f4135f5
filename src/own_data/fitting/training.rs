//! From points to a network: a classical start, then a few caps grown one by one, and then, where
//! the validation points ask for finer detail, many.

use super::adam::{Adam, Tuning};
use super::blur::Blurred;
use super::caps::{Cap, network_of};
use super::contrast::Contrast;
use super::objective::{Objective, rough_log_partition};
use super::validation::Judged;
use super::{growth, start};
use crate::compute::{Matrix, Precision, Stream};
use crate::own_data::precision::Distinct;
use crate::sec3_setting::engine::{Mesh, Mixture, Proposal, VonMisesFisher, mean};
use crate::sec3_setting::{Energy, Network, Points, log_surface_area};
use crate::sec5_algorithms::stopping::Stopping;
use crate::sec5_algorithms::stopping::train_with_stopping;

/// The steps of Adam, up to dimension 32. Above, each costs more and fewer are taken.
const STEPS: usize = 1600;
const LEAST_STEPS: usize = 128;
/// The checkpoints, in 64ths of the run: close together at first, when small data overfit.
const CHECKPOINTS: [usize; 12] = [0, 1, 2, 4, 8, 16, 24, 32, 40, 48, 56, 64];
const PATIENCE: usize = 4;
/// On the circle and on 𝕊², caps are local and a mesh gives an accurate gradient. Above, caps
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
/// Growth starts from at most this many caps, since it mends a poor start less well than it adds.
const FIRST_CAPS: usize = 8;
/// The share of uniform draws in the noise, which keeps watch where the data have no points.
const UNIFORM_NOISE: f64 = 0.1;
/// With a larger error in its log Z, a grown model must prove itself against the start.
const SOUND_ERROR: f64 = 0.05;

/// One checkpoint of training.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FitProgress {
    /// The steps taken: one for each model that growth found, and then those of Adam.
    pub step: usize,
    /// The steps planned. Training ends sooner if validation keeps getting worse.
    pub steps: usize,
    /// The negative log-likelihood of training points, in nats a point against surface measure.
    pub training_nll: f64,
    /// The same for the validation points.
    pub validation_nll: f64,
}

/// Points, split and surveyed.
pub(super) struct Training {
    /// Blurred, and in random order.
    pub points: Points,
    pub validation: Points,
    /// All the points, and the rows of those that are trained on.
    pub all: Blurred,
    pub rows: Vec<usize>,
    pub stream: Stream,
    /// Distinct training points, in random order.
    anchors: Matrix,
    /// A mixture fitted to the data: one of the starts, and the noise.
    mixture: Mixture,
    /// Where the engine looks first for a model's mass.
    guide: Proposal,
}

/// What is kept of a run.
pub(super) struct Kept {
    pub network: Network,
    pub step: usize,
    pub curve: Vec<FitProgress>,
}

/// Caps, as they stood at some step.
#[derive(Clone)]
struct Candidate {
    caps: Vec<Cap>,
    step: usize,
    judged: Judged,
    training_nll: f64,
}

/// The checkpoints so far, and who hears of each.
struct Curve<'a> {
    checkpoints: Vec<FitProgress>,
    steps: usize,
    progress: &'a mut dyn FnMut(FitProgress),
}

impl Curve<'_> {
    fn add(&mut self, step: usize, judged: &Judged, training_nll: f64) {
        let checkpoint = FitProgress {
            step,
            steps: self.steps,
            training_nll,
            validation_nll: judged.nll,
        };
        (self.progress)(checkpoint);
        self.checkpoints.push(checkpoint);
    }
}

impl Training {
    /// Holds out a fifth of a small sample, and a tenth of a large one.
    pub fn new(points: &Points, stream: Stream) -> Self {
        let n = points.len();
        let held = (n / 5).min(200).max(n / 10).min(MAX_JUDGED);
        let all = Blurred::of(points, stream.child("blur"));
        let [held, rows] = all.split(shuffled(n, stream.child("split")), held);
        let [validation, points] = [&held, &rows].map(|rows| all.points.select(rows.clone()));
        let distinct = Distinct::of(&points);
        let count = distinct.points.len();
        let order = shuffled(count, stream.child("anchors"));
        let anchors = distinct.points.select(order.into_iter().take(FOR_CAPS));
        let mut random = stream.child("mixture");
        let mixture = (all.around_sites(&rows, &mut random))
            .unwrap_or_else(|| Mixture::fitted(&first(&anchors, FOR_SHAPES), &mut random));
        Self {
            guide: Proposal::near(&anchors, &mut stream.child("guide")),
            all,
            rows,
            points,
            validation,
            stream,
            anchors,
            mixture,
        }
    }

    /// Trains `neurons` neurons, or as many as suit the data.
    pub fn run(&self, neurons: Option<usize>, progress: &mut dyn FnMut(FitProgress)) -> Kept {
        let limit = neurons.unwrap_or(usize::MAX);
        let most = growth::most_caps(self.points.dimension()).min(limit);
        let mut curve = Curve {
            checkpoints: Vec::new(),
            steps: growth::most_models(most) + 1 + self.adam_steps(),
            progress,
        };
        let few = self.few_caps(limit, most, &mut curve);

        let mut caps = few.caps.clone();
        let flat = neurons.map_or_else(|| self.default_flat_caps(), |neurons| neurons - caps.len());
        caps.extend(start::flat(&self.anchors, flat, &self.stream.child("caps")));
        let (mut network, mut step) = self.many_caps(&caps, &mut curve);
        // It is the luckiest of the checkpoints, and pays for that choice.
        let mut judged = self.judge(&network, step).0;
        judged.nll += (CHECKPOINTS.len() as f64).ln() / judged.points as f64;
        if !judged.beats(&few.judged) {
            // The flat caps add nothing, and stay only if their number was asked for.
            caps.truncate(neurons.unwrap_or(few.caps.len()));
            (network, step) = (network_of(&caps), few.step);
        }
        Kept {
            network,
            step,
            curve: curve.checkpoints,
        }
    }

    /// The model that growth to at most `most` caps ends with, unless validation clearly prefers
    /// an earlier one, or a start of at most `limit` caps.
    fn few_caps(&self, limit: usize, most: usize, curve: &mut Curve) -> Candidate {
        let some = first(&self.anchors, FOR_SHAPES);
        let shapes = start::shapes(&self.points, &some, &self.mixture).into_iter();
        let shapes = shapes.filter(|caps| caps.len() <= limit);
        let shapes: Vec<_> = shapes.map(|caps| self.candidate(caps, 0)).collect();
        let start = preferred(shapes.iter()).clone();
        curve.add(0, &start.judged, start.training_nll);
        if most == 0 {
            return start;
        }

        let small = shapes
            .iter()
            .filter(|shape| shape.caps.len() <= most.min(FIRST_CAPS));
        let mut grown = Vec::new();
        let (contrast, stream) = (self.against_mixture(), self.stream.child("growth"));
        growth::grow(&contrast, &preferred(small).caps, limit, &stream, |caps| {
            // A network has a neuron even if it is uniform, as the first shape is.
            let caps = if caps.is_empty() {
                &shapes[0].caps
            } else {
                caps
            };
            let next = self.candidate(caps.to_vec(), grown.len() + 1);
            curve.add(next.step, &next.judged, next.training_nll);
            grown.push(next);
        });
        grown.retain(|each| each.judged.error <= SOUND_ERROR || each.judged.beats(&start.judged));
        preferred(grown.iter().rev().chain([&start])).clone()
    }

    fn against_mixture(&self) -> Contrast {
        let uniform = VonMisesFisher::uniform(self.points.dimension());
        let laws = self.mixture.weighted(1.0 - UNIFORM_NOISE);
        let noise = Mixture::new(laws.chain([(UNIFORM_NOISE, uniform)]));
        let log_noise = |rows: &Matrix| {
            let mut shares = Vec::new();
            let each = rows.rows().map(|x| noise.log_density(x, &mut shares));
            each.collect()
        };
        self.against(|count, stream| noise.draws(count, stream), log_noise)
    }

    /// Training points, beside `draws` of a law with this log-density.
    pub fn against(
        &self,
        draws: impl FnOnce(usize, &mut Stream) -> Matrix,
        log_noise: impl Fn(&Matrix) -> Vec<f64>,
    ) -> Contrast {
        let (count, noise) = growth::sizes(self.points.len(), self.points.dimension());
        let (points, mut stream) = (first(&self.points, count), self.stream.child("noise"));
        Contrast::new(&points, &draws(noise, &mut stream), log_noise)
    }

    fn is_low_dimensional(&self) -> bool {
        self.points.dimension() <= Mesh::MAX_DIMENSION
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

    fn adam_steps(&self) -> usize {
        (STEPS * 32 / self.points.dimension()).clamp(LEAST_STEPS, STEPS)
    }

    /// The best checkpoint of Adam from `caps`, and its step.
    fn many_caps(&self, caps: &[Cap], curve: &mut Curve) -> (Network, usize) {
        let tuning = if self.is_low_dimensional() {
            LOW_DIMENSION
        } else {
            HIGH_DIMENSION
        };
        let before = curve.checkpoints.len();
        let kept = self.descend(caps, tuning, curve);
        // A run that ends worse than it began on its own data took steps too long for them.
        let run = &curve.checkpoints[before..];
        if run[run.len() - 1].training_nll <= run[0].training_nll + 1.0 {
            return kept;
        }
        curve.checkpoints.truncate(before);
        let rate = tuning.rate / 5.0;
        self.descend(caps, Tuning { rate, ..tuning }, curve)
    }

    fn descend(&self, caps: &[Cap], tuning: Tuning, curve: &mut Curve) -> (Network, usize) {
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
            &self.guide,
            precision,
            self.stream.child("loss"),
        );
        let (before, steps) = (curve.checkpoints.len(), self.adam_steps());
        let mut rule = Adam::new(caps, tuning, steps, self.points.len());
        let mut stopping = Stopping::at(CHECKPOINTS.map(|k| k * steps / 64));
        stopping.patience = Some(PATIENCE);
        let judge = |step, network: &Network| {
            let (judged, training_nll) = self.judge(network, before + step);
            curve.add(before + step, &judged, training_nll);
            judged.nll + 2.0 * judged.error
        };
        let trained = train_with_stopping(network_of(caps), &mut loss, &mut rule, &stopping, judge);
        (trained.network, before + trained.stopped_at)
    }

    fn candidate(&self, caps: Vec<Cap>, step: usize) -> Candidate {
        let (judged, training_nll) = self.judge(&network_of(&caps), step);
        Candidate {
            caps,
            step,
            judged,
            training_nll,
        }
    }

    /// The network of this `step` on the validation points, and its mean NLL on training points.
    fn judge(&self, network: &Network, step: usize) -> (Judged, f64) {
        let log_z = rough_log_partition(network, &self.guide, self.stream.child(step));
        let constant = log_z.value + log_surface_area(network.dimension());
        let log_densities = |points: &Matrix| -> Vec<f64> {
            let energies = network.energies(points);
            energies.into_iter().map(|f| -f - constant).collect()
        };
        (
            Judged::new(&log_densities(&self.validation), log_z.error),
            -mean(&log_densities(&first(&self.points, MAX_JUDGED))),
        )
    }
}

/// The first candidate, or a later one that beats the choice so far.
fn preferred<'a>(candidates: impl Iterator<Item = &'a Candidate>) -> &'a Candidate {
    let better = |best: &'a Candidate, next: &'a Candidate| {
        if next.judged.beats(&best.judged) {
            next
        } else {
            best
        }
    };
    candidates
        .reduce(better)
        .expect("the uniform start has one cap")
}

pub(super) fn shuffled(count: usize, mut stream: Stream) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    stream.shuffle_front(&mut order, count);
    order
}

pub(super) fn first(points: &Matrix, count: usize) -> Matrix {
    points.select(0..count.min(points.len()))
}
