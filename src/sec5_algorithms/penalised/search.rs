//! The search for the neuron that a model fits worst.
//!
//! The moment error e(θ) is the slope of the loss along a new neuron. Under the likelihood,
//!
//! > e(θ) = 𝔼_data σ(θ·z) − 𝔼_model σ(θ·z).
//!
//! It has many hills, so many candidates climb |e|. The largest value found is only a lower bound.

use crate::compute::{Matrix, Stream, add_scaled, dot, norm, normalize};
use crate::sec3_setting::Points;
use crate::sec3_setting::climb::{Steps, climb};

/// How many candidates climb, their first move, and their tries. The better go on to the next stage.
const STAGES: [(usize, f64, usize); 3] = [(48, 0.8, 2), (24, 0.5, 3), (12, 0.2, 5)];
/// Candidates of one sign with a larger cosine are on the same hill.
const SAME_HILL: f64 = 0.95;

/// A unit neuron, at the best place that it has reached.
pub(super) struct Candidate {
    pub direction: Vec<f64>,
    /// e(θ), with its sign.
    pub error: f64,
}

/// Candidates on different hills, by falling |e|. `gradients` gives ∇e at each row.
///
/// They start from the `earlier` ones, from near the model's `neurons` or their opposites, and at random.
pub(super) fn search(
    earlier: &[Candidate],
    neurons: &Matrix,
    stream: &mut Stream,
    gradients: impl Fn(&Matrix) -> Matrix,
) -> Vec<Candidate> {
    let width = neurons.width();
    let mut starts = Vec::from_iter(earlier.iter().map(|old| old.direction.clone()));
    while starts.len() < STAGES[0].0 {
        let mut start: Vec<f64> = (0..width).map(|_| stream.normal()).collect();
        if !neurons.is_empty() && starts.len() % 2 == 0 {
            let neuron = neurons.row(stream.below(neurons.len()));
            let nearness = 8f64.powf(stream.uniform()) * [1.0, -1.0][stream.below(2)];
            normalize(&mut start);
            add_scaled(&mut start, nearness / norm(neuron), neuron);
        }
        normalize(&mut start);
        starts.push(start);
    }
    let mut kept = Vec::<Candidate>::new();
    for (climbers, first, count) in STAGES {
        let mut points =
            Points::from_unit_rows(Matrix::from_rows(width, starts.iter().take(climbers)));
        let steps = Steps::Adaptive { first, count };
        let (tops, errors) = climb(&mut points, steps, f64::abs, |trials| {
            // e is 1-homogeneous, so its gradient gives its value too.
            let mut slopes = gradients(trials);
            let errors = Vec::from_iter(trials.rows().zip(slopes.rows()).map(|(u, g)| dot(u, g)));
            slopes.scale_rows(errors.iter().map(|error| error.signum()));
            (errors, slopes)
        });
        let mut found = Vec::from_iter(tops.rows().zip(errors));
        found.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        kept.clear();
        for (top, error) in found {
            let is_near =
                |old: &Candidate| old.error * error > 0.0 && dot(&old.direction, top) > SAME_HILL;
            if !kept.iter().any(is_near) {
                let direction = top.to_vec();
                kept.push(Candidate { direction, error });
            }
        }
        starts = kept.iter().map(|best| best.direction.clone()).collect();
    }
    kept
}
