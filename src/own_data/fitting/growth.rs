//! A network of the right size: caps are added while they pay for their parameters, and removed
//! once the others can do their work.
//!
//! What growth minimises is the *cost*: the noise-contrastive loss plus a price for each cap, as in
//! an information criterion. The cost uses every training point, so it tells apart models ten times
//! closer than the validation points could.

use std::f64::consts::TAU;

use super::caps::{Cap, Rim};
use super::contrast::{Contrast, Trial, solve};
use super::search;
use crate::compute::{Matrix, Stream, dot};

/// Growth stops at these sizes, since a step of Fisher scoring takes time in the square of the number
/// of parameters.
const MOST_CAPS: usize = 24;
const MOST_PARAMETERS: usize = 320;
/// Data that want this many caps are too rough for their rims to matter.
const ROUGH: usize = 20;
/// The removal of a cap is not even tried if it is expected to lose this many times the cap's price.
const TOO_DEAR: f64 = 2.0;
/// Growth ends when this many caps in a row have not paid.
const PATIENCE: usize = 2;
/// Where sharp rims cross they can make a false peak, so each sharp cap after the first costs this
/// many nats more.
const KINK_PRICE: f64 = 2.0;
/// On the circle, where peaks can be counted, each costs this many.
const PEAK_PRICE: f64 = 5.0;
/// A model that gains fewer nats than this is taken for the last one, converged a little further.
const LEAST_GAIN: f64 = 1.0;

/// The most caps that growth can afford in this dimension. One alone would add nothing to the start.
pub(super) fn most_caps(dimension: usize) -> usize {
    match MOST_PARAMETERS / Cap::parameters(dimension) {
        1 => 0,
        affordable => affordable.min(MOST_CAPS),
    }
}

/// The most models that [`grow`] finds in this dimension, over its five runs.
pub(super) fn most_models(dimension: usize) -> usize {
    5 * (2 * most_caps(dimension) + 1)
}

/// Grows `start` to at most `neurons` neurons, and passes each model that is the best so far to
/// `found`, as sharp caps.
///
/// On the circle and on 𝕊² it grows several times, with sharp and with round rims. That chooses the
/// smoothness, and each run is another chance to avoid a poor local optimum.
pub(super) fn grow(
    contrast: &Contrast,
    start: &[Cap],
    neurons: usize,
    stream: &Stream,
    mut found: impl FnMut(Vec<Cap>),
) {
    let (dimension, mut least) = (contrast.dimension(), f64::INFINITY);
    let mut run = |label: &str, start: &[Cap], rim: Rim| {
        let most = most_caps(dimension).min(neurons / rim.0.len());
        let start = if start.len() <= most { start } else { &[] };
        let start = contrast.start(start.to_vec(), rim);
        grown(contrast, start, most, &stream.child(label), &mut |trial| {
            let kinks = trial.caps.len().saturating_sub(1) * usize::from(rim.0.len() == 1);
            let roughness = KINK_PRICE * kinks as f64;
            if cost(contrast, trial) + roughness < least - LEAST_GAIN {
                least = cost(contrast, trial) + roughness;
                found(rim.sharp_caps(&trial.caps));
            }
        })
    };
    let sharp = run("sharp", start, Rim::SHARP);
    if dimension > 3 || !(1..ROUGH).contains(&sharp.caps.len()) {
        return;
    }
    let mut round = run("round", start, Rim::ROUND);
    if dimension == 2 {
        let afresh = run("afresh", &[], Rim::ROUND);
        if cost(contrast, &afresh) < cost(contrast, &round) {
            round = afresh;
        }
        run("blunt", &round.caps, Rim::BLUNT);
    }
    run("sharpened", &round.caps, Rim::SHARP);
}

/// The peaks of the density that `caps` give the circle, however slight.
fn peaks(caps: &[Cap]) -> usize {
    let ends = caps.iter().flat_map(|cap| {
        let centre = cap.centre[1].atan2(cap.centre[0]);
        let radius = (1.0 - cap.depth).acos();
        [centre - radius, centre + radius].map(|angle| angle.rem_euclid(TAU))
    });
    let mut ends: Vec<f64> = ends.collect();
    ends.sort_by(f64::total_cmp);
    ends.extend(ends.first().map(|first| first + TAU));
    // From one rim to the next the energy is a sinusoid, which a few places describe.
    let places = ends.windows(2).flat_map(|arc| {
        [0.0, 1e-4, 0.25, 0.5, 0.75, 1.0 - 1e-4].map(|share| arc[0] + share * (arc[1] - arc[0]))
    });
    let energy = |angle: f64| {
        let x = [angle.cos(), angle.sin()];
        caps.iter().map(|cap| cap.energy(&x)).sum::<f64>()
    };
    let energies: Vec<f64> = places.map(energy).collect();
    let steps = energies.iter().zip(energies.iter().cycle().skip(1));
    let steps = steps.filter(|(a, b)| (*a - *b).abs() > 1e-10 * (1.0 + a.abs()));
    let falls: Vec<bool> = steps.map(|(a, b)| b < a).collect();
    let turns = falls.iter().zip(falls.iter().cycle().skip(1));
    turns.filter(|(before, after)| **before && !**after).count()
}

/// The best model on the way from `start` to at most `most` caps.
fn grown(
    contrast: &Contrast,
    start: Trial,
    most: usize,
    stream: &Stream,
    found: &mut dyn FnMut(&Trial),
) -> Trial {
    let mut best = pruned(contrast, contrast.improved(start));
    found(&best);
    let (mut current, mut failures) = (best.clone(), 0);
    for attempt in 0..2 * most {
        if current.caps.len() >= most || failures == PATIENCE {
            break;
        }
        let Some(wider) = search::widened(contrast, &current, &mut stream.child(attempt)) else {
            break;
        };
        current = contrast.improved(wider);
        let lean = pruned(contrast, current.clone());
        if cost(contrast, &lean) < cost(contrast, &best) - LEAST_GAIN {
            found(&lean);
            (current, best, failures) = (lean.clone(), lean, 0);
        } else {
            failures += 1;
        }
    }
    best
}

/// The loss, and the prices of the caps and of their peaks.
fn cost(contrast: &Contrast, trial: &Trial) -> f64 {
    let prices = trial.caps.iter().map(|cap| price(contrast, cap));
    let peaks = match contrast.dimension() {
        2 => peaks(&trial.rim.sharp_caps(&trial.caps)),
        _ => 0,
    };
    trial.loss + prices.sum::<f64>() + PEAK_PRICE * peaks as f64
}

/// The nats that a cap must gain to stay: D + 3, plus the logarithm of the number of places in which
/// a cap of its size could be tried. That is about what the luckiest needless cap gains by chance.
fn price(contrast: &Contrast, cap: &Cap) -> f64 {
    let inside = contrast.sample.rows().filter(|x| cap.drop(x) < 1.0).count();
    let places = contrast.sample.len() as f64 / (1 + inside) as f64;
    (contrast.dimension() + 3) as f64 + places.ln()
}

/// `trial` without the caps that do not pay.
fn pruned(contrast: &Contrast, mut trial: Trial) -> Trial {
    while let Some(leaner) = without_weakest(contrast, &trial) {
        let leaner = contrast.improved(leaner);
        if cost(contrast, &leaner) >= cost(contrast, &trial) {
            break;
        }
        trial = leaner;
    }
    trial
}

/// `trial` without the cap that it would miss least, unless it plainly needs them all.
///
/// By Wald's test, setting a cap's parameters p to zero raises the loss by about ½ pᵀC⁻¹p, where C is
/// their covariance: that cap's block of the inverse of the Fisher information.
fn without_weakest(contrast: &Contrast, trial: &Trial) -> Option<Trial> {
    let (block, size) = (Cap::parameters(contrast.dimension()), contrast.size(trial));
    let identity = Matrix::from_fn(size, size, |i, j| f64::from(i == j));
    let covariance = solve(&contrast.information(trial), &identity)?;
    let test = |(index, cap): (usize, &Cap)| {
        let first = index * block;
        let own = Matrix::from_fn(block, block, |i, j| covariance.row(first + i)[first + j]);
        let parameters = Matrix::from_fn(1, block, |_, j| if j < 2 { cap.height } else { 0.0 });
        let pull = solve(&own, &parameters)?;
        let loss = 0.5 * dot(parameters.values(), pull.values());
        Some((loss / price(contrast, cap), index, pull))
    };
    let tests = trial.caps.iter().enumerate().filter_map(test);
    let (dearness, index, pull) = tests.min_by(|a, b| a.0.total_cmp(&b.0))?;
    if dearness > TOO_DEAR {
        return None;
    }
    // The other caps may move to take over its work, as their covariance with it predicts.
    let follow = |row: &[f64]| dot(&row[index * block..], pull.values());
    let step: Vec<f64> = covariance.rows().map(follow).collect();
    let without = |scale| contrast.moved(trial, &step, scale, |caps| drop(caps.remove(index)));
    let tries = [-1.0, 0.0].map(without);
    tries.into_iter().min_by(|a, b| a.loss.total_cmp(&b.loss))
}
