//! The neurons of an F1 solution, and the two ways in which they improve.
//!
//! Their [sizes](super::sizes) alone are a smooth convex problem. In their directions the objective
//! has a kink wherever a point crosses a neuron's, and L-BFGS does what it can.

use std::f64::consts::PI;

use super::lbfgs::{Descent, Lbfgs};
use super::packed_likelihood::PackedLikelihood;
use super::sizes::{SizeProblem, Sizes};
use crate::compute::dense::Cholesky;
use crate::compute::{Matrix, add_scaled, dot, norm, normalize};
use crate::sec3_setting::Network;
use crate::sec5_algorithms::biases::network_of;

/// Neurons of one sign with a larger cosine are joined.
const SAME_NEURON: f64 = 0.998;

/// f = Σⱼ sⱼ aⱼ σ(θⱼ·z), with signs sⱼ, sizes aⱼ ≥ 0 and unit θⱼ.
pub(super) struct Neurons {
    pub directions: Matrix,
    signs: Vec<f64>,
    sizes: Vec<f64>,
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
                let share = self.sizes[j] / self.sizes[i];
                add_scaled(self.directions.row_mut(i), share, &theta);
                normalize(self.directions.row_mut(i));
                self.sizes[i] += std::mem::take(&mut self.sizes[j]);
            }
        }
        self.drop_unused();
    }

    /// The network, with balanced layers. That of f = 0 has one neuron, of weight 0.
    pub fn network(&self, dimension: usize) -> Network {
        if self.signs.is_empty() {
            let direction = Matrix::zeros(1, self.directions.width());
            return network_of(vec![0.0], &direction, dimension);
        }
        let lengths = (self.sizes.iter()).map(|size| (self.len() as f64 * size).sqrt());
        let mut directions = self.directions.clone();
        directions.scale_rows(lengths.clone());
        let weights = lengths.zip(&self.signs).map(|(w, s)| w * s).collect();
        network_of(weights, &directions, dimension)
    }

    /// Takes up to `most` Newton steps on the sizes, and counts them. The likelihood is left at the result.
    pub fn reweigh(
        &mut self,
        likelihood: &mut PackedLikelihood,
        lambda: f64,
        most: usize,
    ) -> (Sizes, usize) {
        let problem = SizeProblem {
            likelihood,
            directions: &self.directions,
            signs: &self.signs,
            lambda,
            hessian: None,
        };
        let (settled, steps) = problem.settle(self.sizes.clone(), most);
        self.sizes.clone_from(&settled.sizes);
        self.drop_unused();
        (settled, steps)
    }

    /// L-BFGS on vⱼ = √aⱼ·θⱼ, the balanced layers of (10), in which a neuron can vanish smoothly.
    pub fn descend(&mut self, loss: &mut PackedLikelihood, lambda: f64, lbfgs: Lbfgs) -> Descent {
        if self.signs.is_empty() {
            return lbfgs.minimise(&mut [], &[], |_, _| 0.0);
        }
        let (width, mut balanced) = (self.directions.width(), self.directions.clone());
        balanced.scale_rows(self.sizes.iter().map(|size| size.sqrt()));
        let coupling = self.coupling(loss.curvature, lambda);
        // Lengthening v moves f twice as much as turning it does.
        let halve_radial = |rows: &mut Matrix| {
            for (row, theta) in rows.rows_mut().zip(self.directions.rows()) {
                add_scaled(row, -0.5 * dot(row, theta), theta);
            }
        };
        let precondition = |y: &[f64]| {
            let mut y = Matrix::new(width, y.to_vec());
            halve_radial(&mut y);
            // One system for each coordinate.
            let by_coordinate = Matrix::from_fn(width, self.len(), |k, j| y.row(j)[k]);
            let solved = coupling.solve(by_coordinate.values());
            let mut out = Matrix::from_fn(self.len(), width, |j, k| solved[k * self.len() + j]);
            halve_radial(&mut out);
            out.into_values()
        };
        let descent = lbfgs.minimise_with(balanced.values_mut(), &precondition, |v, gradient| {
            if !(..1e12).contains(&dot(v, v)) {
                return f64::INFINITY;
            }
            let signed = v.chunks(width).zip(&self.signs);
            let weights = Vec::from_iter(signed.map(|(v, s)| s * norm(v)));
            let sums = loss.at(&Matrix::new(width, v.to_vec()), &weights);
            let neurons = v.chunks(width).zip(sums.gradients.rows()).zip(&weights);
            for (((v, slope), &w), out) in neurons.zip(gradient.chunks_mut(width)) {
                let radial = if w == 0.0 { 0.0 } else { dot(v, slope) / w };
                out.fill(0.0);
                add_scaled(out, radial + 4.0 * lambda, v);
                add_scaled(out, w, slope);
            }
            sums.value + 2.0 * lambda * dot(v, v)
        });
        self.sizes = balanced.rows().map(|v| dot(v, v)).collect();
        balanced.rows_mut().for_each(normalize);
        self.directions = balanced;
        self.drop_unused();
        descent
    }

    /// A rough Hessian between neurons, the same in each coordinate of the vⱼ.
    ///
    /// Two neurons at an angle φ are active together on a share (π − φ)/2π of the sphere. The ridge
    /// stands for the curvature of the moment error about its peak.
    fn coupling(&self, curvature: f64, lambda: f64) -> Cholesky {
        let coupling = Matrix::from_fn(self.len(), self.len(), |i, j| {
            let cosine = dot(self.directions.row(i), self.directions.row(j));
            let weights = self.signs[i] * self.signs[j] * (self.sizes[i] * self.sizes[j]).sqrt();
            curvature * weights * (1.0 - cosine.clamp(-1.0, 1.0).acos() / PI)
        });
        let ridged = |entry: f64| entry * (1.0 + 1e-3) + 4.0 * lambda;
        Cholesky::new(&coupling, ridged).expect("a kernel matrix plus a ridge")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sec3_setting::{Energy, Points};

    #[test]
    fn only_neurons_of_one_sign_that_have_met_are_joined_and_the_energy_stays() {
        let mut neurons = Neurons {
            directions: Points::on_circle([0.0, 0.0, 0.05, 0.01, 0.2]).into_matrix(),
            signs: vec![1.0, 1.0, 1.0, -1.0, 1.0],
            sizes: vec![0.0, 2.0, 6.0, 0.5, 1.0],
        };
        let points = Points::on_circle([-1.0, 0.3, 1.2]);
        let before = neurons.network(2).energies(&points);
        neurons.merge();
        assert_eq!(
            (&neurons.sizes[..], neurons.norm()),
            (&[8.0, 0.5, 1.0][..], 9.5)
        );
        for (before, after) in before.iter().zip(neurons.network(2).energies(&points)) {
            crate::tests::near(after, *before, 0.003);
        }
        assert_eq!(Neurons::none(2).network(2).energies(&points), [0.0; 3]);
    }
}
