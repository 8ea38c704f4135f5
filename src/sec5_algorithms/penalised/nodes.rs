//! Nodes for log Z that add little to the sample's own error.
//!
//! M independent nodes act as if n were 1/(1/n + c/M), with c = 𝔼_τ p² for the model's density p.
//! Two things lower that error. Nodes come as the corners of randomly turned regular
//! simplices, which integrate every polynomial of degree 2 exactly; on the circle and on 𝕊² they are
//! even lattices. And for sharp data many more are drawn, and thinned where a pilot model is low.

use std::f64::consts::TAU;

use super::f1::F1Likelihood;
use super::problem::{Estimate, Penalised};
use crate::compute::{Matrix, Precision, Stream, add_scaled, dot, normalize};
use crate::sec3_setting::{Points, Quadrature};

/// The c above which thinning gains more than the simplices that it breaks up.
const SHARP: f64 = 2.5;
/// The share of thinned nodes that is spread evenly, in case the pilot has missed something.
const DEFENSIVE: f64 = 0.15;
/// The most nodes drawn for each that is kept, and in all: a few seconds' work.
const MOST_REPEATS: usize = 400;
const MOST_PROPOSALS: usize = 20_000_000;

const PILOT_POINTS: usize = 1000;
const PILOT_NODES: usize = 6000;
const PILOT_NEURONS: usize = 12;
const PILOT_ROUNDS: usize = 6;
/// The gain in held-out log-likelihood for which a pilot is sharpened once more.
const PILOT_GAIN: f64 = 0.1;

/// How many of [`nodes_for`]'s nodes to train on, for n data.
pub fn node_count(n: usize) -> usize {
    (4 * n).max(20_000)
}

/// About `count` nodes that stand for τ, placed to integrate the models that fit `data`.
///
/// Sums over them are unbiased whatever the data. Validate on others, from another `stream`.
pub fn nodes_for(data: &Points, count: usize, stream: &Stream) -> Quadrature {
    let pilot = Pilot::fit(data, &stream.child("pilot"));
    draw(
        pilot.as_ref(),
        count,
        data.dimension(),
        &mut stream.child("nodes"),
    )
}

/// A rough model of sharp data.
struct Pilot {
    model: Estimate,
    log_partition: f64,
    /// 𝔼_τ p².
    concentration: f64,
}

impl Pilot {
    /// `None` if the data are not sharp. Each round fits on the nodes of the last, with a smaller λ.
    fn fit(data: &Points, stream: &Stream) -> Option<Self> {
        let (size, dimension) = ((data.len() / 2).min(PILOT_POINTS), data.dimension());
        if size == 0 {
            return None;
        }
        let spaced = |first| {
            data.select(
                (first..2 * size)
                    .step_by(2)
                    .map(|i| i * data.len() / (2 * size)),
            )
        };
        let (training, held_out) = (spaced(0), spaced(1));
        // Just above the moment errors that noise alone would leave.
        let mut lambda = 0.3 * ((dimension + 1) as f64 / size as f64).sqrt();
        let (mut best, mut least_loss) = (None, 0.0);
        for round in 0..PILOT_ROUNDS {
            let mut stream = stream.child(round);
            let nodes = draw(best.as_ref(), PILOT_NODES, dimension, &mut stream);
            let problem = F1Likelihood::new(&training, &nodes, true, stream.child("search"));
            let model = problem.with_most_neurons(PILOT_NEURONS).solve(lambda).model;
            let fresh = draw(best.as_ref(), PILOT_NODES, dimension, &mut stream);
            let (loss, gibbs) = (fresh.cross_entropy(&held_out, &model), fresh.gibbs(&model));
            if loss > least_loss - PILOT_GAIN {
                break;
            }
            let masses = gibbs.probabilities().into_iter().zip(fresh.log_weights());
            let concentration = masses.map(|(p, log_weight)| p * p / log_weight.exp()).sum();
            let log_partition = gibbs.log_partition();
            best = Some(Self {
                model,
                log_partition,
                concentration,
            });
            // The penalty has flattened it, so the bar is lower than for thinning.
            if concentration < SHARP.sqrt() {
                break;
            }
            (least_loss, lambda) = (loss, lambda / 4.0);
        }
        best
    }
}

/// Even nodes, or with a sharp pilot `repeats` times as many, each kept with a known probability.
fn draw(pilot: Option<&Pilot>, count: usize, dimension: usize, stream: &mut Stream) -> Quadrature {
    let Some(pilot) = pilot.filter(|pilot| pilot.concentration > SHARP) else {
        return Quadrature::new(even_nodes(count, dimension, stream));
    };
    let most = (MOST_PROPOSALS / count.max(1)).clamp(2, MOST_REPEATS);
    let repeats = ((2.0 * pilot.concentration) as usize).min(most);
    let energy = pilot.model.in_precision(Precision::Single);
    let (mut kept, mut chances, mut proposed) = (Vec::new(), Vec::new(), 0);
    for _ in 0..repeats {
        let proposals = even_nodes(count, dimension, stream);
        proposed += proposals.len();
        // Systematic sampling: a node is kept whenever the running sum of chances passes a whole number.
        let mut running = stream.uniform();
        for (x, f) in proposals.rows().zip(energy.energies(&proposals)) {
            let density = (-f - pilot.log_partition).exp();
            let chance = ((DEFENSIVE + density) / repeats as f64).min(1.0);
            running += chance;
            if running >= 1.0 {
                running -= 1.0;
                kept.extend_from_slice(x);
                chances.push(chance);
            }
        }
    }
    let share_kept = chances.len() as f64 / proposed as f64;
    let log_ratios = chances.iter().map(|chance| (share_kept / chance).ln());
    Quadrature::from_log_ratios(Matrix::new(dimension, kept), log_ratios.collect())
}

/// At least `count` points, each uniform by itself, and together more even than independent ones.
fn even_nodes(count: usize, dimension: usize, stream: &mut Stream) -> Matrix {
    match dimension {
        2 => {
            let offset = stream.uniform();
            Points::on_circle((0..count).map(|i| TAU * (i as f64 + offset) / count as f64))
                .into_matrix()
        }
        3 => {
            let (turn, spiral) = (frame(3, stream), Points::fibonacci(count));
            Matrix::from_rows(
                3,
                spiral
                    .rows()
                    .map(|x| [0, 1, 2].map(|k| dot(turn.row(k), x))),
            )
        }
        _ => {
            let (size, simplices) = (dimension as f64, count.div_ceil(dimension + 1));
            let stretch = (1.0 + 1.0 / size).sqrt();
            let mut values = Vec::with_capacity(simplices * (dimension + 1) * dimension);
            for _ in 0..simplices {
                let (frame, mut sum) = (frame(dimension, stream), vec![0.0; dimension]);
                frame
                    .rows()
                    .for_each(|axis| add_scaled(&mut sum, 1.0, axis));
                // One corner lies opposite the sum of the axes, and one near each axis.
                values.extend(sum.iter().map(|s| -s / size.sqrt()));
                let pull = (size.sqrt().recip() - stretch) / size;
                for axis in frame.rows() {
                    values.extend(axis.iter().zip(&sum).map(|(e, s)| stretch * e + pull * s));
                }
            }
            Matrix::new(dimension, values)
        }
    }
}

/// A uniformly random orthonormal basis, by Gram and Schmidt.
fn frame(dimension: usize, stream: &mut Stream) -> Matrix {
    let mut values: Vec<f64> = (0..dimension * dimension)
        .map(|_| stream.normal())
        .collect();
    for i in 0..dimension {
        let (row, later) = values[i * dimension..].split_at_mut(dimension);
        normalize(row);
        for other in later.chunks_exact_mut(dimension) {
            add_scaled(other, -dot(row, other), row);
        }
    }
    Matrix::new(dimension, values)
}
