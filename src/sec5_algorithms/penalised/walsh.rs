//! On the [cube](crate::sec3_setting::cube): F2 at infinite width, and the Ising model beside it.
//!
//! F2's kernel is diagonal in the Walsh functions, so equation (11) is a ridge penalty on their coefficients:
//!
//! > minimise R(f) + λ Σ_S c_S²/κ_|S|.
//!
//! Every degree is kept. One transform gives f at all corners, and a second turns the loss's slopes there
//! into its gradient. The pairwise Ising model is the same problem with κ₁ = κ₂ = 1 and no other degree.
//!
//! The penalty alone makes the objective strongly convex. So with g its gradient, no model is better by
//! more than Σ_S κ_|S| g_S²/4λ, and that bound says when to stop.

use std::ops::RangeInclusive;

use statrs::function::factorial::binomial;

use super::lbfgs::Lbfgs;
use super::problem::{Penalised, SAMPLES_PER_HARMONIC, Solution, f2_end_of_pause, f2_lambdas};
use crate::compute::dot;
use crate::model::Model;
use crate::sec3_setting::cube::{corner_of, degree, walsh_hadamard};
use crate::sec3_setting::{Cube, Points, WalshSeries};
use crate::sec5_algorithms::Space;
use crate::sec5_algorithms::cnce::Contrast;

/// A solution is within this many nats of the least objective, over n. One parameter's noise costs ½.
const TOLERANCE: f64 = 0.5;
/// It is also within this share of its penalty, so its norm is right to 1%. Under a large λ all models are
/// within the first tolerance, and a path would take one that has not moved for its end.
const OF_THE_PENALTY: f64 = 1e-4;
/// Rounds of L-BFGS for one λ. Each asks for ten times smaller gains than the last.
const MOST_ROUNDS: i32 = 6;

/// The estimator in F2 or among Ising models, on the cube. Its model is a [`WalshSeries`].
///
/// A [`Solution`]'s residual is a proved bound on how far its objective lies above the least. Up to 1/2n
/// counts as converged.
pub struct WalshRidge<'a> {
    dimension: usize,
    n: usize,
    /// The corner of each data point, or of each point of the contrast.
    corners: Vec<usize>,
    contrast: Option<&'a Contrast>,
    /// κₖ, up to the top degree.
    eigenvalues: Vec<f64>,
    /// The norm's square, over the penalty.
    norm_factor: f64,
    /// The sets that have a coefficient.
    sets: Vec<usize>,
    coefficients: Vec<f64>,
}

impl<'a> WalshRidge<'a> {
    /// Maximum likelihood on `data`, or the pseudo-likelihood if their [flips](Contrast::flips) are given.
    ///
    /// # Panics
    /// If the `space` is F1, or the data have not the cube's dimension.
    pub fn new(cube: Cube, space: Space, data: &Points, flips: Option<&'a Contrast>) -> Self {
        let dimension = cube.dimension();
        assert_eq!(data.dimension(), dimension, "the dimensions differ");
        let (eigenvalues, norm_factor) = match space {
            Space::F1 => panic!("F1 is no ridge penalty"),
            Space::F2 => (cube.f2_eigenvalues(), dimension as f64 + 1.0),
            Space::Pairwise => (vec![1.0; 3], 1.0),
        };
        let is_kept = |&set: &usize| degree(set) < eigenvalues.len();
        let sets = Vec::from_iter((1..1 << dimension).filter(is_kept));
        let points = flips.map_or(&**data, Contrast::points);
        Self {
            dimension,
            n: data.len(),
            corners: points.rows().map(corner_of).collect(),
            contrast: flips,
            eigenvalues,
            norm_factor,
            coefficients: vec![0.0; sets.len()],
            sets,
        }
    }

    /// The curvature of R in degree k, at f = 0. A flip changes a Walsh function if it is among its k spins.
    fn curvature(&self, k: usize) -> f64 {
        self.contrast.map_or(1.0, |_| k as f64)
    }

    fn series(&self, coefficients: &[f64]) -> WalshSeries {
        let mut by_set = vec![0.0; 1 << self.dimension];
        (self.sets.iter().zip(coefficients)).for_each(|(&set, &c)| by_set[set] = c);
        WalshSeries { by_set }
    }

    /// R, and its slope in the coefficient of every set.
    fn loss(&self, coefficients: &[f64]) -> (f64, Vec<f64>) {
        // It holds f at each corner, and later R's slope in that.
        let mut table = self.series(coefficients).by_set;
        walsh_hadamard(&mut table);
        let energies = Vec::from_iter(self.corners.iter().map(|&corner| table[corner]));
        let (loss, slopes) = if let Some(contrast) = self.contrast {
            table.fill(0.0);
            contrast.at(&energies)
        } else {
            let lowest = table.iter().copied().fold(f64::MAX, f64::min);
            table.iter_mut().for_each(|f| *f = (lowest - *f).exp());
            let total: f64 = table.iter().sum();
            let shares = vec![(self.n as f64).recip(); self.n];
            table.iter_mut().for_each(|mass| *mass /= -total);
            let log_z = (total / table.len() as f64).ln() - lowest;
            (dot(&shares, &energies) + log_z, shares)
        };
        (self.corners.iter().zip(slopes)).for_each(|(&corner, slope)| table[corner] += slope);
        walsh_hadamard(&mut table);
        (loss, table)
    }
}

impl Penalised for WalshRidge<'_> {
    fn solve(&mut self, lambda: f64) -> Solution {
        let degrees = self.sets.iter().map(|&set| degree(set));
        let ridges = Vec::from_iter(degrees.clone().map(|k| 2.0 * lambda / self.eigenvalues[k]));
        let scale = |(k, ridge): (usize, &f64)| (self.curvature(k) + ridge).recip();
        let scales = Vec::from_iter(degrees.zip(&ridges).map(scale));
        // R and the penalty, with the gradient of their sum written to `gradient`.
        let parts = |c: &[f64], gradient: &mut [f64]| {
            let ((loss, slopes), mut penalty) = (self.loss(c), 0.0);
            for (j, &set) in self.sets.iter().enumerate() {
                gradient[j] = slopes[set] + ridges[j] * c[j];
                penalty += ridges[j] * c[j] * c[j] / 2.0;
            }
            [loss, penalty]
        };
        let (mut c, tolerance) = (self.coefficients.clone(), TOLERANCE / self.n as f64);
        let (mut gradient, mut iterations, mut round) = (c.clone(), 0, 0);
        loop {
            let [loss, penalty] = parts(&c, &mut gradient);
            let slopes = gradient.iter().zip(&ridges);
            let residual = slopes.map(|(g, ridge)| g * g / (2.0 * ridge)).sum();
            let goal = tolerance.min(OF_THE_PENALTY * (penalty + residual));
            if residual <= goal || round == MOST_ROUNDS {
                let model = Model::Walsh(self.series(&c));
                self.coefficients = c;
                return Solution {
                    model,
                    lambda,
                    loss,
                    norm: (self.norm_factor * penalty / lambda).sqrt(),
                    iterations,
                    residual,
                    converged: residual <= tolerance,
                };
            }
            round += 1;
            let lbfgs = Lbfgs::until(goal * 0.1f64.powi(round), 5);
            let objective = |c: &[f64], gradient: &mut [f64]| parts(c, gradient).iter().sum();
            iterations += lbfgs.minimise(&mut c, &scales, objective).iterations;
        }
    }

    fn lambdas(&self) -> RangeInclusive<f64> {
        // At the top, degree 1 keeps 2% of its size.
        *f2_lambdas(self.dimension, true, self.n).start()..=25.0 * self.eigenvalues[1]
    }

    fn least_lambda(&self) -> f64 {
        // The penalty then moves any moment by a small part of one sample.
        0.01 * self.eigenvalues.iter().copied().fold(f64::MAX, f64::min) / self.n as f64
    }

    fn end_of_pause(&self, best: f64) -> f64 {
        let strengths =
            (self.eigenvalues.iter().enumerate()).map(|(k, kappa)| self.curvature(k) * kappa);
        let harmonics = |k| binomial(self.dimension as u64, k as u64);
        f2_end_of_pause(strengths, harmonics, self.n / SAMPLES_PER_HARMONIC, best)
    }
}
