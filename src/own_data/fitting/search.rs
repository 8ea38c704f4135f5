//! The cap that a model most lacks, by Rao's score test.
//!
//! Fitting every candidate would be slow, so its gain is predicted from the loss's first two
//! derivatives in its height, at height 0. With φ the candidate's shape, r the residual of each row
//! and u its curvature, these are
//!
//! > S = Σ rφ  and  V = Σ uφ²,
//!
//! less the parts that the model's other parameters could account for. The best height then gains
//! about S²/2V nats. S is the moment error that decides optimality in F1. Here it is measured in its
//! own standard errors, so that a narrow cap counts as much as a wide one.

use super::caps::{Cap, Rim};
use super::contrast::{Contrast, Trial, solve};
use super::start;
use crate::compute::kernel::Activation::{Ramp, Step};
use crate::compute::{Matrix, Precision::Double, Stream, add_scaled, dot, norm};
use crate::sec3_setting::Points;
use crate::sec3_setting::climb::{Steps, climb};

/// The caps that are tried at random, and how many of the best of them also climb.
const RANDOM_CAPS: usize = 160;
const CLIMBERS: usize = 16;
/// For each of the model's caps, others are tried on its centre and on its antipode, with these
/// multiples of its depth. They round off a rim, or add a kink to a ridge.
const CONCENTRIC: [f64; 5] = [0.3, 0.55, 0.8, 1.3, 1.8];
const OPPOSITE: [f64; 2] = [0.4, 1.0];
/// Added to V, it keeps a cap that holds few of the sampled rows from seeming certain.
const LEAST_INFORMATION: f64 = 0.1;

/// `trial` with its most promising new cap, at a first guess of the height.
pub(super) fn widened(contrast: &Contrast, trial: &Trial, stream: &mut Stream) -> Option<Trial> {
    let (rows, sample, last) = (&contrast.rows, &contrast.sample, contrast.dimension());
    let (residuals, curvatures) = (contrast.residuals(trial), contrast.curvatures(trial));
    let mut curved = sample.clone();
    curved.scale_rows(curvatures.iter().copied());
    // For each neuron, the gradient of S and half that of V. Since φ is linear in its neuron, their
    // products with the neuron are S and V themselves.
    let slopes = |neurons: &Matrix| {
        let scores = Double.sum(Step, neurons, rows, &residuals);
        (scores, Double.sum(Ramp, neurons, sample, &curved))
    };
    // A quick guess at each cap's gain, in which only the intercept makes room for it, and the
    // direction in which its neuron would raise that most.
    let promises = |caps: &[Cap]| {
        let neurons = contrast.neurons(caps, Rim::SHARP);
        let ((mut uphill, mut spreads), total) = (slopes(&neurons), curvatures.iter().sum::<f64>());
        let means = Double.sum(Step, &neurons, sample, &curved);
        let promise = |(index, neuron): (usize, &[f64])| {
            let (uphill, spread) = (uphill.row_mut(index), spreads.row_mut(index));
            let (score, square) = (dot(neuron, uphill), dot(neuron, spread) + LEAST_INFORMATION);
            add_scaled(spread, -spread[last] / total, means.row(index));
            let variance = dot(neuron, spread).max(0.0) + LEAST_INFORMATION;
            add_scaled(uphill, -score / variance, spread);
            uphill.iter_mut().for_each(|slope| *slope *= score.signum());
            gain(score, variance, square)
        };
        let gains = neurons.rows().enumerate().map(promise).collect();
        (gains, uphill)
    };

    // Random caps lie around points, where mass may be missing, and around draws.
    let among = [contrast.points, rows.len()];
    let pool = (0..2048).map(|k| &rows.row(stream.below(among[k % 2]))[..last]);
    let mut candidates = start::flat(&Matrix::from_rows(last, pool), RANDOM_CAPS, stream);
    // In high dimension they seldom point the right way, so the best climb, as unit vectors (θ, b).
    let gains: Vec<f64> = promises(&candidates).0;
    let mut order = Vec::from_iter(0..RANDOM_CAPS);
    order.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
    let ranked = contrast.neurons(&candidates, Rim::SHARP).select(order);
    let mut best = Points::normalized(ranked.first(CLIMBERS)).ok()?;
    let caps_of = |neurons: &Points| Vec::from_iter(neurons.rows().map(cap_of));
    let (first, count) = (0.15, 10);
    let steps = Steps::Adaptive { first, count };
    let (tops, _) = climb(&mut best, steps, |gain| gain, |at| promises(&caps_of(at)));
    candidates.extend(caps_of(&tops));
    for cap in &trial.caps {
        let antipode: Vec<f64> = cap.centre.iter().map(|x| -x).collect();
        candidates.extend(CONCENTRIC.map(|k| Cap::new(cap.centre.clone(), k * cap.depth, 0.0)));
        candidates.extend(OPPOSITE.map(|k| Cap::new(antipode.clone(), k * cap.depth, 0.0)));
    }

    // Now the exact test. Each candidate is regressed on the model's features, since the parameters
    // behind them would move to make room for it.
    let neurons = contrast.neurons(&candidates, Rim::SHARP);
    let mut features = Matrix::zeros(sample.len(), contrast.size(trial));
    (features.rows_mut().zip(sample.rows())).for_each(|(out, x)| trial.features(x, out));
    features.scale_rows(curvatures);
    let overlaps = Double.sum(Ramp, &neurons, sample, &features);
    let regressions = solve(&contrast.information(trial), &overlaps)?;
    let (gradient, (scores, squares)) = (contrast.gradient(trial), slopes(&neurons));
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
    let Cap { centre, depth, .. } = &candidates[best];
    let with_height = |height: f64| {
        let cap = Cap::new(centre.clone(), *depth, height);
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

/// The cap on which the neuron (θ, b) is active, with height 0.
fn cap_of(neuron: &[f64]) -> Cap {
    let (theta, bias) = neuron.split_at(neuron.len() - 1);
    let length = norm(theta);
    let centre = theta.iter().map(|x| x / length).collect();
    Cap::new(centre, 1.0 + bias[0] / length, 0.0)
}
