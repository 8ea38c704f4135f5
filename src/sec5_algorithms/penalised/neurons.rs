//! The neurons of an F1 solution, and the two ways in which they improve.
//!
//! In the weights alone the objective is smooth and convex, so Newton's method settles them, and
//! drops neurons exactly. In the directions it has a kink at every point, and L-BFGS does what it can.

use std::f64::consts::PI;

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};

use super::lbfgs::{Descent, Lbfgs};
use super::packed_likelihood::PackedLikelihood;
use super::problem::network_of;
use crate::compute::kernel::{self, Activation};
use crate::compute::{Matrix, Precision, add_scaled, dot, norm, normalize};
use crate::sec3_setting::Network;

/// Neurons of one sign with a larger cosine are joined.
const SAME_NEURON: f64 = 0.998;
/// The residual at which the weights are settled: well within the solver's tolerance.
const SETTLED: f64 = 0.015;
/// Draws that estimate the Hessian in the weights: this many, and more for each neuron. Their
/// error only slows Newton's method.
const DRAWS: (usize, usize) = (1000, 12);
/// Sweeps of coordinate descent on Newton's quadratic model.
const SWEEPS: usize = 100;

/// f = Σⱼ sⱼ aⱼ σ(θⱼ·z), with signs sⱼ, sizes aⱼ ≥ 0 and unit θⱼ.
pub(super) struct Neurons {
    directions: Matrix,
    signs: Vec<f64>,
    sizes: Vec<f64>,
}

/// The state after [`Neurons::reweigh`].
pub(super) struct Weighed {
    pub loss: f64,
    /// The largest share by which a neuron's moment error differs from 2λ.
    pub residual: f64,
    pub steps: usize,
}

impl Neurons {
    pub fn none(width: usize) -> Self {
        Self {
            directions: Matrix::zeros(0, width),
            signs: Vec::new(),
            sizes: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.signs.len()
    }

    pub fn directions(&self) -> &Matrix {
        &self.directions
    }

    /// Σⱼ aⱼ.
    pub fn norm(&self) -> f64 {
        self.sizes.iter().sum::<f64>().abs()
    }

    /// Adds a neuron of size 0.
    pub fn push(&mut self, direction: &[f64], sign: f64) {
        self.directions =
            Matrix::from_rows(direction.len(), self.directions.rows().chain([direction]));
        self.signs.push(sign);
        self.sizes.push(0.0);
    }

    fn drop_unused(&mut self) {
        let kept: Vec<usize> = (0..self.len()).filter(|&j| self.sizes[j] > 0.0).collect();
        self.signs = kept.iter().map(|&j| self.signs[j]).collect();
        self.sizes.retain(|&size| size > 0.0);
        self.directions = self.directions.select(kept);
    }

    /// Joins neurons that have met. The next descent makes up for the small change in f.
    pub fn merge(&mut self) {
        for j in 0..self.len() {
            let theta = self.directions.row(j).to_vec();
            let is_twin = |&i: &usize| {
                self.sizes[i] > 0.0
                    && self.signs[i] == self.signs[j]
                    && dot(&theta, self.directions.row(i)) > SAME_NEURON
            };
            if let Some(i) = (0..j).find(is_twin) {
                add_scaled(
                    self.directions.row_mut(i),
                    self.sizes[j] / self.sizes[i],
                    &theta,
                );
                normalize(self.directions.row_mut(i));
                self.sizes[i] += std::mem::take(&mut self.sizes[j]);
            }
        }
        self.drop_unused();
    }

    /// The network, with balanced layers. That of f = 0 has one neuron, of weight 0.
    pub fn network(&self, dimension: usize) -> Network {
        if self.signs.is_empty() {
            return network_of(
                vec![0.0],
                &Matrix::zeros(1, self.directions.width()),
                dimension,
            );
        }
        let lengths = self
            .sizes
            .iter()
            .map(|size| (self.len() as f64 * size).sqrt());
        let mut directions = self.directions.clone();
        directions.scale_rows(lengths.clone());
        network_of(
            lengths.zip(&self.signs).map(|(w, s)| w * s).collect(),
            &directions,
            dimension,
        )
    }

    /// Up to `most_steps` Newton steps on the sizes. The likelihood is left at the result.
    pub fn reweigh(
        &mut self,
        likelihood: &mut PackedLikelihood,
        lambda: f64,
        most_steps: usize,
    ) -> Weighed {
        let objective = |loss: f64, sizes: &[f64]| loss + 2.0 * lambda * sizes.iter().sum::<f64>();
        let (mut loss, mut slopes) = self.slopes(likelihood, &self.sizes, lambda);
        let (mut hessian, mut damping, mut steps, mut is_current) = (None, 0.1, 0, true);
        let residual = loop {
            let violations = slopes
                .iter()
                .zip(&self.sizes)
                .map(|(&slope, &size)| if size > 0.0 { slope.abs() } else { -slope });
            let residual = violations.fold(0.0, f64::max) / (2.0 * lambda);
            if residual <= SETTLED || steps >= most_steps && is_current || steps >= most_steps + 6 {
                break residual;
            }
            steps += 1;
            let hessian = hessian.get_or_insert_with(|| self.covariance(likelihood));
            let sizes =
                least_of_quadratic(hessian, damping, likelihood.curvature, &slopes, &self.sizes);
            let (new_loss, new_slopes) = self.slopes(likelihood, &sizes, lambda);
            // The objective is convex, so a slope that is still falling shows a gain that rounding may hide.
            let slope_at_end = dot(&new_slopes, &sizes) - dot(&new_slopes, &self.sizes);
            is_current =
                objective(new_loss, &sizes) < objective(loss, &self.sizes) || slope_at_end <= 0.0;
            if is_current {
                (self.sizes, loss, slopes) = (sizes, new_loss, new_slopes);
            } else {
                damping = 4.0 * damping + 1.0;
            }
        };
        if !is_current {
            self.slopes(likelihood, &self.sizes, lambda);
        }
        self.drop_unused();
        Weighed {
            loss,
            residual,
            steps,
        }
    }

    /// The loss at these sizes, and the slope of the objective in each.
    fn slopes(
        &self,
        likelihood: &mut PackedLikelihood,
        sizes: &[f64],
        lambda: f64,
    ) -> (f64, Vec<f64>) {
        let weights: Vec<f64> = sizes.iter().zip(&self.signs).map(|(a, s)| a * s).collect();
        let loss = likelihood.at(&self.directions, &weights);
        let errors = self
            .directions
            .rows()
            .zip(loss.gradients.rows())
            .map(|(theta, g)| dot(theta, g));
        (
            loss.value,
            errors
                .zip(&self.signs)
                .map(|(e, s)| s * e + 2.0 * lambda)
                .collect(),
        )
    }

    /// The Hessian in the sizes: the covariance of the signed features under the latest model.
    fn covariance(&self, likelihood: &PackedLikelihood) -> Matrix {
        let (m, draws) = (self.len(), likelihood.draws(DRAWS.0 + DRAWS.1 * self.len()));
        let (mut features, mut mean) = (Matrix::zeros(draws.len(), m), vec![0.0; m]);
        let share = (draws.len() as f64).recip();
        for (row, z) in features.rows_mut().zip(draws.rows()) {
            for ((feature, theta), sign) in
                row.iter_mut().zip(self.directions.rows()).zip(&self.signs)
            {
                *feature = sign * dot(theta, z).max(0.0);
            }
            add_scaled(&mut mean, share, row);
        }
        features
            .rows_mut()
            .for_each(|row| add_scaled(row, -1.0, &mean));
        let (b, v) = (
            Precision::Double.operand(&draws),
            Precision::Double.operand(&features),
        );
        let mut covariance = kernel::sum(Activation::Ramp, &self.directions, &b, &v);
        covariance.scale_rows(self.signs.iter().map(|sign| sign * share));
        covariance
    }

    /// L-BFGS on vⱼ = √aⱼ·θⱼ, the balanced layers of (10), in which a neuron can vanish smoothly.
    pub fn descend(
        &mut self,
        likelihood: &mut PackedLikelihood,
        lambda: f64,
        lbfgs: Lbfgs,
    ) -> Descent {
        let (width, mut balanced) = (self.directions.width(), self.directions.clone());
        balanced.scale_rows(self.sizes.iter().map(|size| size.sqrt()));
        let inverse = self.inverse_coupling(likelihood.curvature, lambda);
        // Lengthening v moves f twice as much as turning it does.
        let halve_radial = |rows: &mut Matrix| {
            for (row, theta) in rows.rows_mut().zip(self.directions.rows()) {
                add_scaled(row, -0.5 * dot(row, theta), theta);
            }
        };
        let precondition = |y: &[f64]| {
            let (mut y, mut out) = (
                Matrix::new(width, y.to_vec()),
                Matrix::zeros(self.len(), width),
            );
            halve_radial(&mut y);
            for (i, out) in out.rows_mut().enumerate() {
                y.rows()
                    .zip(inverse.col_as_slice(i))
                    .for_each(|(y, &entry)| add_scaled(out, entry, y));
            }
            halve_radial(&mut out);
            out.into_values()
        };
        let descent = lbfgs.minimise_with(balanced.values_mut(), &precondition, |v, gradient| {
            if !(..1e12).contains(&dot(v, v)) {
                return f64::INFINITY;
            }
            let weights: Vec<f64> = v
                .chunks(width)
                .zip(&self.signs)
                .map(|(v, s)| s * norm(v))
                .collect();
            let loss = likelihood.at(&Matrix::new(width, v.to_vec()), &weights);
            let neurons = v.chunks(width).zip(loss.gradients.rows()).zip(&weights);
            for (((v, slope), &w), out) in neurons.zip(gradient.chunks_mut(width)) {
                let radial = if w == 0.0 { 0.0 } else { dot(v, slope) / w };
                out.fill(0.0);
                add_scaled(out, radial + 4.0 * lambda, v);
                add_scaled(out, w, slope);
            }
            loss.value + 2.0 * lambda * dot(v, v)
        });
        self.sizes = balanced.rows().map(|v| dot(v, v)).collect();
        balanced.rows_mut().for_each(normalize);
        self.directions = balanced;
        self.drop_unused();
        descent
    }

    /// The inverse of a rough Hessian between neurons, the same in each coordinate of the vⱼ.
    ///
    /// Two neurons at an angle φ are active together on a share (π − φ)/2π of the sphere. The
    /// diagonal stands for the curvature of the moment error about its peak.
    fn inverse_coupling(&self, curvature: f64, lambda: f64) -> Mat<f64> {
        let coupling = Mat::from_fn(self.len(), self.len(), |i, j| {
            let cosine = dot(self.directions.row(i), self.directions.row(j));
            let weights = self.signs[i] * self.signs[j] * (self.sizes[i] * self.sizes[j]).sqrt();
            match i == j {
                true => curvature * weights * (1.0 + 1e-3) + 4.0 * lambda,
                false => curvature * weights * (1.0 - cosine.clamp(-1.0, 1.0).acos() / PI),
            }
        });
        let inverse = coupling
            .llt(Side::Lower)
            .expect("a kernel matrix plus a ridge")
            .inverse();
        crate::compute::dense::reset_vector_registers();
        inverse
    }
}

/// The sizes ≥ 0 that minimise Newton's quadratic model about `start`, by coordinate descent.
///
/// `damping` lengthens the Hessian, and adds a ridge for the directions that the draws missed.
fn least_of_quadratic(
    hessian: &Matrix,
    damping: f64,
    curvature: f64,
    slopes: &[f64],
    start: &[f64],
) -> Vec<f64> {
    let (mut sizes, mut slopes) = (start.to_vec(), slopes.to_vec());
    let (stretch, ridge) = (1.0 + damping, damping * damping * 0.01 * curvature);
    for _ in 0..SWEEPS {
        for (j, row) in hessian.rows().enumerate() {
            let change = (-slopes[j] / (stretch * row[j] + ridge)).max(-sizes[j]);
            sizes[j] += change;
            add_scaled(&mut slopes, stretch * change, row);
            slopes[j] += ridge * change;
        }
    }
    sizes
}
