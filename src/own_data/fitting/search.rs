//! The cap that a model most lacks, by Rao's score test.
//!
//! A new cap φ of height 0 has the score S = Σ rφ, with r the residuals, and the information
//! V = Σ uφ², with u the curvatures, less what the model's other parameters account for. Fitting
//! its height gains about S²/2V nats. This is the moment error that decides optimality in F1, but
//! in units of its standard error, so that a narrow cap counts as much as a wide one.

use super::caps::{Cap, Rim};
use super::contrast::{Contrast, Trial, sum};
use super::start;
use crate::compute::kernel::Activation;
use crate::compute::{Matrix, Stream, add_scaled, dot, normalize};

/// Random caps are placed among this many rows.
const POOL: usize = 2048;
const RANDOM_CAPS: usize = 160;
/// The best of them climb for some moves.
const CLIMBERS: usize = 16;
const MOVES: i32 = 10;
/// The depths, against its own, of the caps tried around the centre of each of the model's, and
/// around its antipode. They round off a rim, or add a kink to a ridge.
const CONCENTRIC: [f64; 5] = [0.3, 0.55, 0.8, 1.3, 1.8];
const OPPOSITE: [f64; 2] = [0.4, 1.0];
/// Added to V, it keeps a cap that holds few of the sampled rows from seeming certain.
const LEAST_INFORMATION: f64 = 0.1;

/// `trial` with its most promising new cap, at a first guess of the height.
pub(super) fn widened(contrast: &Contrast, trial: &Trial, stream: &mut Stream) -> Option<Trial> {
    let survey = Survey::new(contrast, trial);
    let mut candidates = survey.climbed(random_caps(contrast, stream));
    for cap in &trial.caps {
        let antipode: Vec<f64> = cap.centre.iter().map(|x| -x).collect();
        candidates.extend(CONCENTRIC.map(|k| Cap::new(cap.centre.clone(), k * cap.depth, 0.0)));
        candidates.extend(OPPOSITE.map(|k| Cap::new(antipode.clone(), k * cap.depth, 0.0)));
    }

    // Each candidate is regressed on the model's features, which would move to make room for it.
    let neurons = contrast.neurons(&candidates, Rim::SHARP);
    let features = weighted_features(contrast, trial);
    let overlaps = sum(Activation::Ramp, &neurons, &contrast.sample, &features);
    let regressions = contrast.information(trial).solve(&overlaps, 0.0)?;
    let gradient = contrast.gradient(trial);
    let (scores, squares) = (survey.scores(&neurons), survey.squares(&neurons));
    let test = |index: usize| {
        let (neuron, regression) = (neurons.row(index), regressions.row(index));
        let score = dot(neuron, scores.row(index)) - dot(regression, &gradient);
        let square = dot(neuron, squares.row(index)) + LEAST_INFORMATION;
        let variance = (square - dot(regression, overlaps.row(index))).max(LEAST_INFORMATION);
        (index, -score / variance, gain(score, variance, square))
    };
    let tests = (0..candidates.len()).map(test);
    let (best, height, _) = tests.max_by(|a, b| a.2.total_cmp(&b.2))?;

    // Newton's step overshoots where the model is far off.
    let with_height = |height: f64| {
        let cap = Cap {
            height,
            ..candidates[best].clone()
        };
        contrast.moved(trial, regressions.row(best), -height, |caps| caps.push(cap))
    };
    let tries = [1.0, 0.4, 0.1].map(|share| with_height(share * height));
    tries.into_iter().min_by(|a, b| a.loss.total_cmp(&b.loss))
}

/// S²/2V, mended as in Bernstein's inequality: a count many times what was expected is less
/// surprising than its square says. Without this, the search prefers a peak to the hill under it.
fn gain(score: f64, variance: f64, square: f64) -> f64 {
    // The excess is in units of the height. A cap's mean height is about 0.6 of that, and
    // Bernstein's constant is a third.
    let excess = score / (variance * square).sqrt();
    score * score / (2.0 * variance) / (1.0 + 0.2 * excess).max(0.5)
}

/// Caps of every size around points, where mass may be missing, and around draws.
fn random_caps(contrast: &Contrast, stream: &mut Stream) -> Vec<Cap> {
    let (dimension, rows) = (contrast.dimension(), &contrast.rows);
    let pool = (0..POOL).map(|index| {
        let among = [contrast.points, rows.len()][index % 2];
        &rows.row(stream.below(among))[..dimension]
    });
    start::flat(&Matrix::from_rows(dimension, pool), RANDOM_CAPS, stream)
}

/// u times the features of the caps and of the intercept, at each sampled row.
fn weighted_features(contrast: &Contrast, trial: &Trial) -> Matrix {
    let block = Cap::parameters(contrast.dimension());
    let mut features = Matrix::zeros(contrast.sample.len(), trial.caps.len() * block + 1);
    let rows = contrast.sample.rows().zip(contrast.curvatures(trial));
    for (out, (x, curvature)) in features.rows_mut().zip(rows) {
        for (index, out) in out.chunks_exact_mut(block).enumerate() {
            trial.features(index, x, curvature, out);
        }
        out[out.len() - 1] = curvature;
    }
    features
}

/// What a model leaves unexplained.
struct Survey<'a> {
    contrast: &'a Contrast,
    /// r·(x, 1) at every row, and u·(x, 1) at the sampled ones.
    residuals: Matrix,
    curvatures: Matrix,
}

impl<'a> Survey<'a> {
    fn new(contrast: &'a Contrast, trial: &Trial) -> Self {
        let mut curvatures = contrast.sample.clone();
        curvatures.scale_rows(contrast.curvatures(trial));
        Self {
            contrast,
            residuals: contrast.residuals(trial),
            curvatures,
        }
    }

    /// The gradient of S in each neuron. Its product with the neuron is S.
    fn scores(&self, neurons: &Matrix) -> Matrix {
        let rows = &self.contrast.rows;
        sum(Activation::Step, neurons, rows, &self.residuals)
    }

    /// Half the gradient of Σ uφ² in each neuron. Its product with the neuron is that sum.
    fn squares(&self, neurons: &Matrix) -> Matrix {
        let rows = &self.contrast.sample;
        sum(Activation::Ramp, neurons, rows, &self.curvatures)
    }

    /// The gain of each cap, with only the intercept accounted for, and the direction in which a change
    /// of its neuron raises that most.
    fn promises(&self, caps: &[Cap]) -> Vec<(f64, Vec<f64>)> {
        let (neurons, last) = (
            self.contrast.neurons(caps, Rim::SHARP),
            self.contrast.dimension(),
        );
        let (scores, squares) = (self.scores(&neurons), self.squares(&neurons));
        let sample = &self.contrast.sample;
        let means = sum(Activation::Step, &neurons, sample, &self.curvatures);
        let total: f64 = self.curvatures.rows().map(|row| row[last]).sum();
        let promise = |index: usize| {
            let (neuron, mut spread) = (neurons.row(index), squares.row(index).to_vec());
            let mean = spread[last] / total;
            add_scaled(&mut spread, -mean, means.row(index));
            let score = dot(neuron, scores.row(index));
            let variance = dot(neuron, &spread).max(0.0) + LEAST_INFORMATION;
            let ratio = score / variance;
            let mut uphill: Vec<f64> = scores.row(index).iter().map(|s| ratio * s).collect();
            add_scaled(&mut uphill, -ratio * ratio, &spread);
            (
                gain(
                    score,
                    variance,
                    dot(neuron, squares.row(index)) + LEAST_INFORMATION,
                ),
                uphill,
            )
        };
        (0..caps.len()).map(promise).collect()
    }

    /// The most promising of `caps`, each at the best place that it reaches in ever shorter moves.
    fn climbed(&self, caps: Vec<Cap>) -> Vec<Cap> {
        let promises = self.promises(&caps).into_iter().map(|(value, _)| value);
        let mut best: Vec<(f64, Cap)> = promises.zip(caps).collect();
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        best.truncate(CLIMBERS);
        let mut caps: Vec<Cap> = best.iter().map(|(_, cap)| cap.clone()).collect();
        for length in (0..MOVES).map(|k| 0.4 * 0.8f64.powi(k)) {
            let promises = self.promises(&caps);
            for ((cap, best), (value, mut uphill)) in caps.iter_mut().zip(&mut best).zip(promises) {
                if value > best.0 {
                    *best = (value, cap.clone());
                }
                let wider = uphill.pop().unwrap_or(0.0).signum();
                let along = dot(&uphill, &cap.centre);
                add_scaled(&mut uphill, -along, &cap.centre);
                normalize(&mut uphill);
                let mut centre = cap.centre.clone();
                add_scaled(&mut centre, length * cap.radius(), &uphill);
                normalize(&mut centre);
                *cap = Cap::new(centre, cap.depth * (wider * length).exp(), 0.0);
            }
        }
        best.into_iter().map(|(_, cap)| cap).collect()
    }
}
