//! From points to a network, in three stages.
//!
//! The first stage writes a classical law as caps. The second grows a few caps, one by one, which
//! is enough for a smooth law. The third adds many small caps for finer detail. A later model
//! replaces an earlier one only if the validation points clearly prefer it.

use super::blur::Blurred;
use super::caps::{Cap, network_of};
use super::contrast::Contrast;
use super::objective::{Objective, rough_log_z};
use super::{adam::Adam, growth, start};
use crate::compute::{Matrix, Stream};
use crate::own_data::precision::Distinct;
use crate::sec3_setting::engine::{Mesh, Mixture, Proposal, VonMisesFisher, mean};
use crate::sec3_setting::{Energy, Network, Points, log_surface_area};
use crate::sec5_algorithms::stopping::{Stopping, train_with_stopping};

/// When Adam's network is judged, in 64ths of the run: often at first, when small data overfit.
const CHECKPOINTS: [usize; 12] = [0, 1, 2, 4, 8, 16, 24, 32, 40, 48, 56, 64];
/// The most points that are held out, and the most that measure the training NLL.
const MAX_JUDGED: usize = 20_000;
/// The most points that a classical law is fitted to.
const FOR_SHAPES: usize = 4096;
/// Growth starts from at most this many caps, since it is better at adding than at mending.
const FIRST_CAPS: usize = 8;
/// The share of uniform draws in the noise. They keep the model low where there are no points.
const UNIFORM_NOISE: f64 = 0.1;
/// A grown model whose log Z has a larger error is kept only if it clearly beats the start.
const SOUND_ERROR: f64 = 0.05;

/// One checkpoint of training.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FitProgress {
    /// The steps taken: one for each model that growth found, and then those of Adam. In the rare
    /// case that Adam is unstable, it starts again with shorter steps, and this number falls back.
    pub step: usize,
    /// The steps planned. Training ends sooner if validation keeps getting worse.
    pub steps: usize,
    /// The negative log-likelihood of training points, in nats a point against surface measure.
    pub training_nll: f64,
    /// The same for the validation points.
    pub validation_nll: f64,
}

/// What is told of each checkpoint.
pub(super) type Progress<'a> = &'a mut dyn FnMut(FitProgress);

/// The network that training keeps, and the step that it is from.
type Kept = (Network, usize);

/// How well a model does on the validation points.
#[derive(Clone, Copy)]
pub(super) struct Judged {
    /// In nats a point, against surface measure.
    pub nll: f64,
    points: f64,
    /// The error of the model's log Z, which the NLL shares.
    error: f64,
}

impl Judged {
    pub fn new(log_densities: &[f64], error: f64) -> Self {
        let (nll, points) = (-mean(log_densities), log_densities.len() as f64);
        Self { nll, points, error }
    }

    /// Whether this model is clearly better than the `incumbent`, and not merely luckier.
    ///
    /// It must gain 3 nats over all the points, which chance gives at most once in twenty against a
    /// true incumbent. It must gain a further 0.002 nats a point, since less is not worth a rougher
    /// model. And it must gain twice the error of its log Z.
    pub fn beats(&self, incumbent: &Self) -> bool {
        self.nll + (3.0 / self.points + 0.002 + 2.0 * self.error) < incumbent.nll
    }
}

/// A model that growth starts from or has found.
#[derive(Clone)]
struct Candidate {
    caps: Vec<Cap>,
    judged: Judged,
    at: FitProgress,
}

/// The points, split into those to train on and those to judge by.
pub(super) struct Training {
    pub all: Blurred,
    /// The training points, blurred and in random order, and their rows in `all`.
    pub points: Points,
    pub rows: Vec<usize>,
    pub validation: Points,
    pub stream: Stream,
    /// Up to 16,384 distinct training points, in random order. New caps are placed among them.
    anchors: Matrix,
    /// Clusters fitted to the points. They give one of the starts, and the noise for growth.
    mixture: Mixture,
    /// Where the engine looks first for a model's mass.
    guide: Proposal,
}

impl Training {
    /// Holds out a fifth of a small sample, and a tenth of a large one.
    pub fn new(points: &Points, stream: Stream) -> Self {
        let n = points.len();
        let held = (n / 5).min(200).max(n / 10).min(MAX_JUDGED);
        let all = Blurred::of(points, stream.child("blur"));
        let [held, rows] = all.split(stream.child("split").permutation(n), held);
        let [validation, points] = [&held, &rows].map(|rows| all.points.select(rows.clone()));
        let distinct = Distinct::of(&points).points;
        let order = stream.child("anchors").permutation(distinct.len());
        let anchors = distinct.select(order.into_iter().take(16_384));
        let mut random = stream.child("mixture");
        let mixture = (all.around_sites(&rows, &mut random))
            .unwrap_or_else(|| Mixture::fitted(&anchors.first(FOR_SHAPES), &mut random));
        Self {
            guide: Proposal::near(&anchors, &mut stream.child("guide")),
            all,
            points,
            rows,
            validation,
            stream,
            anchors,
            mixture,
        }
    }

    /// A network of `neurons` neurons, or of as many as suit the data, and the step that gave it.
    pub fn run(&self, neurons: Option<usize>, progress: Progress) -> Kept {
        let mut steps = 0;
        let few = self.few_caps(neurons.unwrap_or(usize::MAX), &mut |at| {
            steps += 1;
            progress(at);
        });

        // By default there are two parameters for each distinct point, as far as time allows.
        let affordable = match self.points.dimension() {
            ..=Mesh::MAX_DIMENSION => 2048,
            dimension => (8192 / dimension).clamp(16, 512),
        };
        let usual = (2 * self.anchors.len() / (self.points.dimension() + 1)).clamp(16, affordable);
        let flat = neurons.map_or(usual, |neurons| neurons - few.caps.len());
        let mut caps = few.caps.clone();
        caps.extend(start::flat(&self.anchors, flat, &self.stream.child("caps")));
        let (network, step) = self.many_caps(&caps, 1.0, steps, progress);

        // This network is the best of several checkpoints, and pays for the luck in that choice.
        let mut judged = self.judge(&network, step).0;
        judged.nll += (CHECKPOINTS.len() as f64).ln() / judged.points;
        if judged.beats(&few.judged) {
            return (network, step);
        }
        // The flat caps add nothing, and stay only if their number was asked for.
        caps.truncate(neurons.unwrap_or(few.caps.len()));
        (network_of(&caps), few.at.step)
    }

    /// The first two stages, with at most `limit` caps. The result is the model that growth ends
    /// with, unless the validation points clearly prefer an earlier one.
    fn few_caps(&self, limit: usize, progress: Progress) -> Candidate {
        let candidate = |caps: Vec<Cap>, step| {
            let (judged, at) = self.judge(&network_of(&caps), step);
            Candidate { caps, judged, at }
        };
        let shapes = start::shapes(&self.points, &self.anchors.first(FOR_SHAPES), &self.mixture);
        let shapes = shapes.into_iter().filter(|caps| caps.len() <= limit);
        let shapes = Vec::from_iter(shapes.map(|caps| candidate(caps, 0)));
        let start = preferred(shapes.iter());
        progress(start.at);
        let most = growth::most_caps(self.points.dimension()).min(limit);
        if most == 0 {
            return start;
        }

        let uniform = VonMisesFisher::uniform(self.points.dimension());
        let clusters = self.mixture.weighted(1.0 - UNIFORM_NOISE);
        let noise = Mixture::new(clusters.chain([(UNIFORM_NOISE, uniform)]));
        let mut shares = Vec::new();
        let draws = |count, stream: &mut Stream| noise.draws(count, stream);
        let contrast = self.against(draws, |x| noise.log_density(x, &mut shares));
        let is_small = |shape: &&Candidate| shape.caps.len() <= most.min(FIRST_CAPS);
        let seed = preferred(shapes.iter().filter(is_small)).caps;
        let (mut grown, stream) = (Vec::new(), self.stream.child("growth"));
        growth::grow(&contrast, &seed, limit, &stream, |caps| {
            // A network needs a neuron. The first shape is the uniform law, written with one.
            let caps = Some(caps).filter(|caps| !caps.is_empty());
            let next = candidate(caps.unwrap_or(shapes[0].caps.clone()), grown.len() + 1);
            progress(next.at);
            grown.push(next);
        });
        grown.retain(|each| each.judged.error <= SOUND_ERROR || each.judged.beats(&start.judged));
        preferred(grown.iter().rev().chain([&start]))
    }

    /// The task of telling training points from `draws` of a noise law, whose log-density is
    /// `log_noise`. There are about eight draws for each point, as far as time allows.
    pub fn against(
        &self,
        draws: impl FnOnce(usize, &mut Stream) -> Matrix,
        log_noise: impl FnMut(&[f64]) -> f64,
    ) -> Contrast {
        let most_draws = ((1 << 21) / self.points.dimension()).min(3 << 15);
        let points = self.points.first(most_draws / 3);
        let count = (8 * points.len()).max(1 << 14).min(most_draws);
        let draws = draws(count, &mut self.stream.child("noise"));
        Contrast::new(&points, &draws, log_noise)
    }

    /// The third stage: the best checkpoint of Adam from `caps`, and its step. `before` steps have
    /// been taken already, and `pace` multiplies Adam's usual rate.
    fn many_caps(&self, caps: &[Cap], pace: f64, before: usize, progress: Progress) -> Kept {
        let mut loss = Objective::new(&self.points, &self.guide, caps, self.stream.child("loss"));
        let mut rule = Adam::new(caps, pace, self.points.len());
        let steps = Adam::steps(self.points.dimension());
        let mut stopping = Stopping::at(CHECKPOINTS.map(|k| k * steps / 64));
        stopping.patience = Some(4);
        let mut training_nlls = Vec::new();
        let judge = |step, network: &Network| {
            let (judged, at) = self.judge(network, before + step);
            progress(at);
            training_nlls.push(at.training_nll);
            judged.nll + 2.0 * judged.error
        };
        let trained = train_with_stopping(network_of(caps), &mut loss, &mut rule, &stopping, judge);
        // A run that ends worse than it began, on its own data, took steps too long for them.
        match training_nlls[training_nlls.len() - 1] <= training_nlls[0] + 1.0 || pace < 1.0 {
            true => (trained.network, before + trained.stopped_at),
            false => self.many_caps(caps, pace / 5.0, before, progress),
        }
    }

    /// How well the network of this `step` does, and the checkpoint that reports it.
    fn judge(&self, network: &Network, step: usize) -> (Judged, FitProgress) {
        let dimension = network.dimension();
        let log_z = rough_log_z(network, &self.guide, self.stream.child(step));
        let constant = log_z.value + log_surface_area(dimension);
        let judge = |points: &Matrix| {
            let log_densities = network.energies(points).into_iter().map(|f| -f - constant);
            Judged::new(&Vec::from_iter(log_densities), log_z.error)
        };
        let judged = judge(&self.validation);
        let at = FitProgress {
            step,
            steps: growth::most_models(dimension) + 1 + Adam::steps(dimension),
            training_nll: judge(&self.points.first(MAX_JUDGED)).nll,
            validation_nll: judged.nll,
        };
        (judged, at)
    }
}

/// Goes through the candidates in order, and changes its choice only for a clearly better one.
fn preferred<'a>(candidates: impl Iterator<Item = &'a Candidate>) -> Candidate {
    let choice = candidates.reduce(|best, next| match next.judged.beats(&best.judged) {
        true => next,
        false => best,
    });
    choice.expect("the uniform start has one cap").clone()
}
