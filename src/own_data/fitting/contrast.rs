//! Noise-contrastive estimation (Gutmann and Hyvärinen 2010) of a few caps, by Fisher scoring.
//!
//! Beside the n points stand M draws from a known law q. If the points have the density
//! e^(−f − c), the log-odds that a row is a point and not a draw is
//!
//! η(x) = −f(x) − c − log(M q(x)/n),
//!
//! and a logistic regression fits f, with log Z as its intercept c. As M grows, this becomes the
//! likelihood of equation (1). Unlike that likelihood on fixed nodes, it gains little from a well
//! dug between them.

use faer::linalg::solvers::Solve;
use faer::{Mat, MatRef, Side};
use rayon::prelude::*;

use super::caps::{Cap, Rim};
use crate::compute::kernel::{self, Activation};
use crate::compute::{Matrix, Precision, add_scaled, dot};
use crate::sec3_setting::log_sum_exp;

/// Curvatures are summed over about this many rows.
const CURVATURE_ROWS: usize = 8192;
/// Rows that one thread takes at a time.
const CHUNK: usize = 2048;
const MOST_STEPS: usize = 30;
/// Scoring ends when a step gains fewer nats than this, or less than this share of what all did.
const SETTLED: (f64, f64) = (0.1, 0.005);
/// The first and the least damping, as shares of each parameter's own curvature.
const DAMPING: (f64, f64) = (1e-3, 1e-8);

/// Points and draws, to be told apart.
pub(super) struct Contrast {
    /// The points and then the draws, each followed by a 1.
    pub rows: Matrix,
    pub points: usize,
    /// −log(M q(x)/n) at each row.
    offsets: Vec<f64>,
    /// Every so many of the rows.
    pub sample: Matrix,
    stride: usize,
}

/// A model under trial.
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
    /// Writes the features of cap number `index` at the row `x`, times `scale`, unless all are zero.
    pub fn features(&self, index: usize, x: &[f64], scale: f64, out: &mut [f64]) -> bool {
        let cap = &self.caps[index];
        let (first, others) = self.rim.factors(cap.drop(x));
        if others > 0.0 {
            let slots = out.iter_mut().zip(cap.features(x));
            slots.for_each(|(slot, feature)| *slot = scale * others * feature);
            out[0] = scale * first;
        }
        others > 0.0
    }
}

impl Contrast {
    /// `log_noise` gives log q against the model's base measure.
    pub fn new(points: &Matrix, draws: &Matrix, log_noise: impl Fn(&Matrix) -> Vec<f64>) -> Self {
        let rows = Matrix::new(points.width(), [points.values(), draws.values()].concat());
        let log_ratio = (draws.len() as f64 / points.len() as f64).ln();
        let offsets = log_noise(&rows).iter().map(|q| -q - log_ratio).collect();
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

    /// These caps, with the intercept that normalises them on the draws.
    pub fn start(&self, caps: Vec<Cap>, rim: Rim) -> Trial {
        let each = self.energies(&caps, rim).into_iter().zip(&self.offsets);
        let log_weights: Vec<f64> = each.skip(self.points).map(|(f, o)| o - f).collect();
        self.trial(
            caps,
            rim,
            log_sum_exp(&log_weights) - (self.points as f64).ln(),
        )
    }

    fn energies(&self, caps: &[Cap], rim: Rim) -> Vec<f64> {
        if caps.is_empty() {
            return vec![0.0; self.rows.len()];
        }
        let heights = caps
            .iter()
            .flat_map(|cap| rim.0.iter().map(|part| cap.height * part.1));
        let (neurons, heights) = (self.neurons(caps, rim), Matrix::new(1, heights.collect()));
        sum(Activation::Ramp, &self.rows, &neurons, &heights).into_values()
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

    /// The second derivative at each row of `sample`, for all the rows that it stands for.
    pub fn curvatures(&self, trial: &Trial) -> Vec<f64> {
        let sampled = trial.probabilities.iter().step_by(self.stride);
        sampled
            .map(|p| self.stride as f64 * p * (1.0 - p))
            .collect()
    }

    /// The loss's gradient in each cap's [`features`](Cap::features), and last in the intercept.
    pub fn gradient(&self, trial: &Trial) -> Vec<f64> {
        let block = Cap::parameters(self.dimension());
        let mut gradient = vec![0.0; trial.caps.len() * block];
        let neurons = self.neurons(&trial.caps, trial.rim);
        let inside = sum(
            Activation::Step,
            &neurons,
            &self.rows,
            &self.residuals(trial),
        );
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

    /// The Fisher information in the same parameters.
    pub fn information(&self, trial: &Trial) -> Information {
        let block = Cap::parameters(self.dimension());
        let size = trial.caps.len() * block + 1;
        let part = |(rows, curvatures): (&[f64], &[f64])| {
            let (mut lower, mut active) = (Matrix::zeros(size, size), Vec::new());
            let mut features = vec![0.0; size];
            for (x, curvature) in rows.chunks(self.rows.width()).zip(curvatures) {
                active.clear();
                for index in 0..trial.caps.len() {
                    let places = index * block..(index + 1) * block;
                    if trial.features(index, x, 1.0, &mut features[places.clone()]) {
                        active.push(places);
                    }
                }
                features[size - 1] = 1.0;
                active.push(size - 1..size);
                for (count, places) in active.iter().enumerate() {
                    for i in places.clone() {
                        let (row, factor) = (lower.row_mut(i), curvature * features[i]);
                        for other in &active[..=count] {
                            add_scaled(&mut row[other.clone()], factor, &features[other.clone()]);
                        }
                    }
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
        Information(lower)
    }

    /// The caps and the intercept of `trial`, after `scale` times `step` in their parameters.
    /// `edit` may then add a cap or remove one.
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
        let each = caps.iter_mut().zip(changes);
        let shed: f64 = each
            .map(|(cap, change)| cap.change_by(change, trial.rim))
            .sum();
        edit(&mut caps);
        self.trial(
            caps,
            trial.rim,
            trial.intercept + step[step.len() - 1] + shed,
        )
    }

    /// Damped Fisher scoring (Levenberg–Marquardt) of every parameter at once.
    pub fn improved(&self, mut trial: Trial) -> Trial {
        let (first_loss, mut damping) = (trial.loss, DAMPING.0);
        for _ in 0..MOST_STEPS {
            let gradient = self.gradient(&trial);
            let gradient = Matrix::new(gradient.len(), gradient);
            let information = self.information(&trial);
            let mut tries = (0..6).map(|failures| damping * 8f64.powi(failures));
            let better = tries.find_map(|damping| {
                let step = information.solve(&gradient, damping)?;
                let next = self.moved(&trial, step.values(), -1.0, |_| ());
                (next.loss < trial.loss).then_some((next, damping))
            });
            let Some((next, used)) = better else { break };
            let gain = trial.loss - next.loss;
            (trial, damping) = (next, used / 4.0);
            if gain < SETTLED.0.max(SETTLED.1 * (first_loss - trial.loss)) {
                break;
            }
        }
        trial
    }
}

/// The heights have a prior ∝ (4 + h²)^(−½), which prefers no scale but keeps a cap with no point
/// inside it, or none outside, finite. This is the precision of the normal prior that pulls as hard.
fn prior_precision(cap: &Cap) -> f64 {
    (4.0 + cap.height.powi(2)).recip()
}

/// Σ_b g(a·b) v_b for each row of `a`.
pub(super) fn sum(g: Activation, a: &Matrix, b: &Matrix, v: &Matrix) -> Matrix {
    let (b, v) = (Precision::Double.operand(b), Precision::Double.operand(v));
    kernel::sum(g, a, &b, &v)
}

/// A symmetric, positive definite matrix, of which only the lower triangle is read.
pub(super) struct Information(pub Matrix);

impl Information {
    /// The inverse times each row of `sides`, after the diagonal has grown by the share `damping`.
    pub fn solve(&self, sides: &Matrix, damping: f64) -> Option<Matrix> {
        let size = self.0.len();
        let grown = |i, j| {
            if i == j {
                1.0 + damping.max(DAMPING.1)
            } else {
                1.0
            }
        };
        let damped = Mat::from_fn(size, size, |i, j| self.0.row(i)[j] * grown(i, j));
        let sides = MatRef::from_column_major_slice(sides.values(), size, sides.len());
        let solved = damped.llt(Side::Lower).map(|factors| factors.solve(sides));
        crate::compute::dense::reset_vector_registers();
        let solved = solved.ok()?;
        let values: Vec<f64> = solved.col_iter().flat_map(|c| c.iter().copied()).collect();
        dot(&values, &values)
            .is_finite()
            .then(|| Matrix::new(size, values))
    }
}
