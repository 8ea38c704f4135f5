//! Noise-contrastive estimation (Gutmann and Hyvärinen 2010) of a few caps, by Fisher scoring.
//!
//! A model is good if it can tell the data from noise. So the n points are mixed with M draws from a
//! known law q. If the points have the density e^(−f − c), the log-odds that a row is a point are
//!
//! > η(x) = −f(x) − c − log(M q(x)/n).
//!
//! A logistic regression on these odds fits f, and finds log Z as its intercept c. As M grows, its
//! loss becomes the likelihood of equation (1). But unlike that likelihood on fixed nodes, it gains
//! little from a narrow well between the draws.
//!
//! *Fisher scoring* is Newton's method with the expected curvature, the Fisher information, in place
//! of the Hessian. That matrix is never indefinite, although the loss is not convex in a cap's shape.

use rayon::prelude::*;

use super::caps::{Cap, Rim};
use crate::compute::kernel::Activation::{Ramp, Step};
use crate::compute::newton::{Problem, minimise};
use crate::compute::{Matrix, Precision::Double, add_scaled, dense::Cholesky};
use crate::sec3_setting::log_sum_exp;

/// Curvatures are summed over about this many rows.
const CURVATURE_ROWS: usize = 8192;
/// Rows that one thread takes at a time.
const CHUNK: usize = 2048;

/// Points and draws, to be told apart.
pub(super) struct Contrast {
    /// The points and then the draws, each followed by a 1.
    pub rows: Matrix,
    pub points: usize,
    /// −log(M q(x)/n) at each row.
    offsets: Vec<f64>,
    /// Every `stride`-th row. Curvatures are summed over these alone, to save time.
    pub sample: Matrix,
    stride: usize,
}

/// Some caps, and how well they tell the points from the draws.
#[derive(Clone)]
pub(super) struct Trial {
    pub caps: Vec<Cap>,
    pub rim: Rim,
    intercept: f64,
    /// The regression's negative log-likelihood, in nats over all rows, with the heights' prior.
    pub loss: f64,
    /// The probability that it gives each row of being a point.
    probabilities: Vec<f64>,
}

impl Trial {
    /// Writes the derivative of the energy at the row `x` in each parameter: those of each cap, which
    /// are its [`features`](Cap::features), and last the intercept.
    pub fn features(&self, x: &[f64], out: &mut [f64]) {
        out.fill(0.0);
        let block = Cap::parameters(x.len() - 1);
        for (cap, out) in self.caps.iter().zip(out.chunks_mut(block)) {
            let (first, others) = self.rim.factors(cap.drop(x));
            if others > 0.0 {
                (out.iter_mut().zip(cap.features(x))).for_each(|(slot, f)| *slot = others * f);
                out[0] = first;
            }
        }
        out[out.len() - 1] = 1.0;
    }
}

impl Contrast {
    /// `log_noise` gives log q against the model's base measure.
    pub fn new(points: &Matrix, draws: &Matrix, mut log_noise: impl FnMut(&[f64]) -> f64) -> Self {
        let rows = Matrix::new(points.width(), [points.values(), draws.values()].concat());
        let log_ratio = (draws.len() as f64 / points.len() as f64).ln();
        let offsets = rows.rows().map(|x| -log_noise(x) - log_ratio).collect();
        let (rows, stride) = (rows.with_column(1.0), rows.len().div_ceil(CURVATURE_ROWS));
        Self {
            sample: rows.select((0..rows.len()).step_by(stride)),
            rows,
            points: points.len(),
            offsets,
            stride,
        }
    }

    pub fn dimension(&self) -> usize {
        self.rows.width() - 1
    }

    /// The number of parameters of a trial: those of its caps, and the intercept.
    pub fn size(&self, trial: &Trial) -> usize {
        trial.caps.len() * Cap::parameters(self.dimension()) + 1
    }

    /// These caps, with the intercept that normalises them on the draws.
    pub fn start(&self, caps: Vec<Cap>, rim: Rim) -> Trial {
        let each = self.energies(&caps, rim).into_iter().zip(&self.offsets);
        let log_weights: Vec<f64> = each.skip(self.points).map(|(f, o)| o - f).collect();
        let intercept = log_sum_exp(&log_weights) - (self.points as f64).ln();
        self.trial(caps, rim, intercept)
    }

    fn energies(&self, caps: &[Cap], rim: Rim) -> Vec<f64> {
        if caps.is_empty() {
            return vec![0.0; self.rows.len()];
        }
        let heights = (caps.iter()).flat_map(|cap| rim.0.iter().map(|part| cap.height * part.1));
        let (neurons, heights) = (self.neurons(caps, rim), Matrix::new(1, heights.collect()));
        let energies = Double.sum(Ramp, &self.rows, &neurons, &heights);
        energies.into_values()
    }

    /// The neurons (θ, b) of each cap, with the slope that it has at height 1.
    pub fn neurons(&self, caps: &[Cap], rim: Rim) -> Matrix {
        let mut values = Vec::new();
        for cap in caps {
            for (multiple, _) in rim.0 {
                values.extend(cap.centre.iter().map(|c| c / cap.depth));
                values.push(multiple - cap.depth.recip());
            }
        }
        Matrix::new(self.rows.width(), values)
    }

    fn trial(&self, caps: Vec<Cap>, rim: Rim, intercept: f64) -> Trial {
        let mut probabilities = self.energies(&caps, rim);
        let chunk_loss = |(chunk, values): (usize, &mut [f64])| {
            let mut loss = 0.0;
            for (row, value) in (chunk * CHUNK..).zip(values) {
                let log_odds = self.offsets[row] - *value - intercept;
                let small = (-log_odds.abs()).exp();
                *value = if log_odds > 0.0 { 1.0 } else { small } / (1.0 + small);
                let wrong = (log_odds > 0.0) != (row < self.points);
                loss += (1.0 + small).ln() + if wrong { log_odds.abs() } else { 0.0 };
            }
            loss
        };
        let chunks = probabilities.par_chunks_mut(CHUNK).enumerate();
        let losses: Vec<f64> = chunks.map(chunk_loss).collect();
        let prior = caps.iter().map(|cap| -0.5 * prior_precision(cap).ln());
        Trial {
            loss: losses.into_iter().chain(prior).sum(),
            caps,
            rim,
            intercept,
            probabilities,
        }
    }

    /// Each row times the loss's derivative in the energy there.
    pub fn residuals(&self, trial: &Trial) -> Matrix {
        let mut rows = self.rows.clone();
        let each = trial.probabilities.iter().enumerate();
        rows.scale_rows(each.map(|(row, p)| f64::from(row < self.points) - p));
        rows
    }

    /// The loss's second derivative in the energy at each row of `sample`, times the number of rows
    /// that it stands for.
    pub fn curvatures(&self, trial: &Trial) -> Vec<f64> {
        let sampled = trial.probabilities.iter().step_by(self.stride);
        Vec::from_iter(sampled.map(|p| self.stride as f64 * p * (1.0 - p)))
    }

    /// The loss's gradient in each cap's [`features`](Cap::features), and last in the intercept.
    pub fn gradient(&self, trial: &Trial) -> Vec<f64> {
        let block = Cap::parameters(self.dimension());
        let mut gradient = vec![0.0; trial.caps.len() * block];
        let neurons = self.neurons(&trial.caps, trial.rim);
        let residuals = self.residuals(trial);
        let inside = Double.sum(Step, &neurons, &self.rows, &residuals);
        let mut inside = inside.rows();
        for (cap, slopes) in trial.caps.iter().zip(gradient.chunks_mut(block)) {
            slopes[0] = cap.height * prior_precision(cap);
            for ((multiple, share), total) in trial.rim.0.iter().zip(&mut inside) {
                let mut features: Vec<f64> = cap.features(total).collect();
                features[0] *= multiple;
                add_scaled(slopes, *share, &features);
            }
        }
        gradient.push(self.points as f64 - trial.probabilities.iter().sum::<f64>());
        gradient
    }

    /// The Fisher information in the same parameters: Σ u φφᵀ, with u the curvature at a row and φ
    /// its features. Only the lower triangle is filled.
    pub fn information(&self, trial: &Trial) -> Matrix {
        let (block, size) = (Cap::parameters(self.dimension()), self.size(trial));
        let part = |(rows, curvatures): (&[f64], &[f64])| {
            let (mut lower, mut features) = (Matrix::zeros(size, size), vec![0.0; size]);
            for (x, curvature) in rows.chunks(self.rows.width()).zip(curvatures) {
                trial.features(x, &mut features);
                // Most rows lie outside most caps, where their features are zero.
                for i in (0..size).filter(|&i| features[i] != 0.0) {
                    add_scaled(lower.row_mut(i), curvature * features[i], &features[..=i]);
                }
            }
            lower
        };
        let curvatures = self.curvatures(trial);
        let rows = self.sample.values().par_chunks(CHUNK * self.rows.width());
        let parts: Vec<Matrix> = rows.zip(curvatures.par_chunks(CHUNK)).map(part).collect();
        let mut lower = Matrix::zeros(size, size);
        for part in &parts {
            add_scaled(lower.values_mut(), 1.0, part.values());
        }
        for (i, row) in lower.rows_mut().enumerate() {
            row[i] += trial.caps.get(i / block).map_or(1e-6, prior_precision);
        }
        lower
    }

    /// `trial` with `scale` times `step` added to its parameters. `edit` may then add a cap or
    /// remove one.
    pub fn moved(
        &self,
        trial: &Trial,
        step: &[f64],
        scale: f64,
        edit: impl FnOnce(&mut Vec<Cap>),
    ) -> Trial {
        let step: Vec<f64> = step.iter().map(|value| scale * value).collect();
        let mut caps = trial.caps.clone();
        let changes = step.chunks(Cap::parameters(self.dimension()));
        let change = |(cap, by): (&mut Cap, _)| cap.change_by(by, trial.rim);
        let shed: f64 = caps.iter_mut().zip(changes).map(change).sum();
        edit(&mut caps);
        let intercept = trial.intercept + step[step.len() - 1] + shed;
        self.trial(caps, trial.rim, intercept)
    }

    /// `trial` after up to 30 steps of Fisher scoring, in all its parameters at once.
    pub fn improved(&self, mut trial: Trial) -> Trial {
        minimise(&mut Scoring(self, vec![]), &mut trial, 30);
        trial
    }
}

/// Fisher scoring of a contrast, and the loss before each step so far.
struct Scoring<'a>(&'a Contrast, Vec<f64>);

impl Problem for Scoring<'_> {
    type Point = Trial;
    const DAMPING: f64 = 1e-3;
    const HALVINGS: i32 = 0;
    /// Any gain will do. A cap limits its own move, so a good step may gain far less than it promised.
    const ENOUGH: f64 = 0.0;

    fn value(&self, at: &Trial) -> f64 {
        at.loss
    }

    fn derivatives(&mut self, at: &Trial) -> (Vec<f64>, Matrix) {
        self.1.push(at.loss);
        (self.0.gradient(at), self.0.information(at))
    }

    fn moved(&mut self, from: &Trial, length: f64, step: &[f64]) -> Trial {
        self.0.moved(from, step, length, |_| ())
    }

    /// It ends once a step gains under 0.1 nats, or under 0.5% of what all the steps have gained.
    fn is_solved(&self, at: &Trial, _: f64) -> bool {
        let losses = self.1.first().zip(self.1.last());
        losses.is_some_and(|(first, last)| last - at.loss < (0.005 * (first - at.loss)).max(0.1))
    }
}

/// A cap with no point inside it would grow infinitely tall, so each height h has a prior
/// ∝ (4 + h²)^(−½), which prefers no scale. This is the precision of the normal prior that pulls as
/// hard at h.
fn prior_precision(cap: &Cap) -> f64 {
    (4.0 + cap.height.powi(2)).recip()
}

/// The inverse of an `information` matrix times each row of `sides`, unless it is singular.
pub(super) fn solve(information: &Matrix, sides: &Matrix) -> Option<Matrix> {
    // A cap's features are not independent, so the diagonal must grow a little.
    let solved = Cholesky::new(information, |entry| entry * (1.0 + 1e-8))?.solve(sides.values());
    (solved.iter().all(|x| x.is_finite())).then(|| Matrix::new(sides.width(), solved))
}
