//! The search for the neuron that a model fits worst.
//!
//! The moment error e(θ) = 𝔼_data σ(θ·z) − 𝔼_model σ(θ·z) is the slope of the likelihood along a new
//! neuron. It is not concave, so many candidates climb |e|, and the largest found is a lower bound.

use crate::compute::{Matrix, Stream, add_scaled, dot, norm, normalize};

/// How many candidates climb, and for how many passes. The better ones go on to the next stage.
const STAGES: [(usize, usize); 3] = [(48, 3), (24, 4), (12, 6)];
/// The tangent of a candidate's first move. It halves after a failure, and grows after a success.
const FIRST_MOVE: f64 = 0.8;
/// Candidates of one sign with a larger cosine are on the same hill.
const SAME_HILL: f64 = 0.95;

/// A unit neuron, at the best place that it has reached.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub direction: Vec<f64>,
    /// e(θ), with its sign.
    pub error: f64,
    /// The unit tangent along which |e| rises.
    uphill: Vec<f64>,
    stride: f64,
}

impl Candidate {
    fn at(mut direction: Vec<f64>) -> Self {
        normalize(&mut direction);
        let uphill = vec![0.0; direction.len()];
        Self {
            direction,
            error: 0.0,
            uphill,
            stride: FIRST_MOVE,
        }
    }

    fn next(&self) -> Vec<f64> {
        let mut next = self.direction.clone();
        add_scaled(&mut next, self.stride, &self.uphill);
        normalize(&mut next);
        next
    }

    fn consider(&mut self, direction: &[f64], gradient: &[f64]) {
        // e is 1-homogeneous.
        let error = dot(direction, gradient);
        if error.abs() <= self.error.abs() {
            return self.stride /= 2.5;
        }
        self.uphill = gradient
            .iter()
            .map(|slope| slope * error.signum())
            .collect();
        add_scaled(&mut self.uphill, -error.abs(), direction);
        // No further than to the gradient's own direction, by much: that is the top if e is linear.
        self.stride = (1.3 * self.stride)
            .min(2.0 * norm(&self.uphill) / error.abs())
            .min(2.0);
        normalize(&mut self.uphill);
        (self.direction, self.error) = (direction.to_vec(), error);
    }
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
    let mut candidates: Vec<_> = earlier
        .iter()
        .map(|old| Candidate::at(old.direction.clone()))
        .collect();
    while candidates.len() < STAGES[0].0 {
        let mut start: Vec<f64> = (0..width).map(|_| stream.normal()).collect();
        if !neurons.is_empty() && candidates.len() % 2 == 0 {
            let neuron = neurons.row(stream.below(neurons.len()));
            let nearness = 8f64.powf(stream.uniform()) * [1.0, -1.0][stream.below(2)];
            normalize(&mut start);
            add_scaled(&mut start, nearness / norm(neuron), neuron);
        }
        candidates.push(Candidate::at(start));
    }
    for (count, passes) in STAGES {
        candidates.truncate(count);
        for _ in 0..passes {
            let trials = Matrix::from_rows(width, candidates.iter().map(Candidate::next));
            let slopes = gradients(&trials);
            for ((candidate, trial), slope) in
                candidates.iter_mut().zip(trials.rows()).zip(slopes.rows())
            {
                candidate.consider(trial, slope);
            }
        }
        candidates = on_different_hills(candidates);
    }
    candidates
}

fn on_different_hills(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    candidates.sort_by(|a, b| b.error.abs().total_cmp(&a.error.abs()));
    let mut kept: Vec<Candidate> = Vec::new();
    for new in candidates {
        let is_near = |old: &Candidate| {
            old.error * new.error > 0.0 && dot(&old.direction, &new.direction) > SAME_HILL
        };
        if !kept.iter().any(is_near) {
            kept.push(new);
        }
    }
    kept
}
