//! The KL that maximum likelihood should reach on n samples. Nothing here is fitted to results.
//!
//! These are estimates to second order, and not bounds. F1 can find a teacher's J neurons, so at
//! best it pays for JD parameters. F2 must learn all Nₖ harmonics of a degree to learn any.
//!
//! ```
//! use shallow_ebm::sec4_guarantees::predictions::{F2Prediction, f1_kl};
//! use shallow_ebm::{Network, Points, Stream};
//!
//! let direction = Points::uniform(1, 15, &mut Stream::new(1));
//! let teacher = Network::new(vec![2.0], direction.into_matrix())?;
//! let f2 = F2Prediction::new(&teacher).expect("no biases");
//! assert!(f2.kl(30_000) > 8.0 * f1_kl(1, 15, 30_000));
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```

use super::harmonics::{legendre, multiplicity, relu_coefficients};
use super::spectrum::{f2_eigenvalues, variance_by_degree};
use crate::compute::{Stream, dot, norm};
use crate::sec3_setting::{Network, Quadrature};

/// The degrees whose correlations under the teacher are measured. The rest is one more part.
const LOW_DEGREES: [usize; 4] = [1, 2, 4, 6];
const PARTS: usize = LOW_DEGREES.len() + 1;
/// Beyond this degree a teacher made of neurons has under 10⁻³ of its variance.
const TOP_DEGREE: usize = 60;
/// Uniform nodes that measure the Fisher information, to about 1%, and quantiles that stand for the density.
const NODES: usize = 50_000;
const QUANTILES: usize = 200;

/// JD/(2n): the KL of an efficient estimator that knows the teacher to have J = `neurons` neurons.
pub fn f1_kl(neurons: usize, dimension: usize, samples: usize) -> f64 {
    (neurons * dimension) as f64 / (2 * samples) as f64
}

/// ½ Σₖ aₖ² Nₖ/(n aₖ² + Nₖ), for a target with the variance aₖ² in degree k, from k = 0.
///
/// It is the error of the best shrinkage of each degree, where the target is close to uniform.
pub fn f2_kl(variances: &[f64], dimension: usize, samples: usize) -> f64 {
    let error = |(k, a): (usize, &f64)| a / (samples as f64 * a / multiplicity(dimension, k) + 1.0);
    variances.iter().enumerate().skip(1).map(error).sum::<f64>() / 2.0
}

/// [`f2_kl`] with the Fisher information at the teacher, in place of that at the uniform law.
///
/// A strong teacher moves its mass to where its degrees are correlated, so low ones stand in for
/// high ones. With H that information and Λ the penalty, ridge regression has the bias
/// b = (H + Λ)⁻¹Λf. This is the least over λ of ½ bᵀHb + Σₖ Nₖ 𝔼_τ sₖ²/(2n), where
/// sₖ = pκₖ/(pκₖ + 2λ) is the shrinkage at the density p. The bias is sought among the teacher's
/// own parts fₖ, which is exact for one neuron.
#[derive(Clone, Debug)]
pub struct F2Prediction {
    dimension: usize,
    variances: Vec<f64>,
    eigenvalues: Vec<f64>,
    /// The covariance of the teacher's parts, under the teacher.
    information: [[f64; PARTS]; PARTS],
    densities: Vec<f64>,
}

impl F2Prediction {
    /// The prediction for students without biases, or `None` if the teacher has some.
    pub fn new(teacher: &Network) -> Option<Self> {
        if teacher.biases().any(|b| b != 0.0) {
            return None;
        }
        let (dimension, m) = (teacher.dimension(), teacher.neuron_count() as f64);
        let nodes = Quadrature::uniform(NODES, dimension, &mut Stream::new(0).child("prediction"));
        let mut masses = nodes.gibbs(teacher).probabilities();
        let lambdas: Vec<f64> = relu_coefficients(dimension).take(TOP_DEGREE).collect();
        let factors = LOW_DEGREES.map(|k| lambdas[k] * multiplicity(dimension, k));
        let (mut means, mut information) = ([0.0; PARTS], [[0.0; PARTS]; PARTS]);
        for (x, p) in nodes.nodes().rows().zip(&masses) {
            let mut parts = [0.0; PARTS];
            for (w, theta, _) in teacher.terms().filter(|(_, theta, _)| norm(theta) > 0.0) {
                let (size, t) = (w / m * norm(theta), dot(theta, x) / norm(theta));
                let harmonics = legendre(dimension, t)
                    .enumerate()
                    .filter(|(k, _)| LOW_DEGREES.contains(k));
                let mut rest = t.max(0.0);
                for ((part, factor), (_, harmonic)) in parts.iter_mut().zip(factors).zip(harmonics)
                {
                    *part += size * factor * harmonic;
                    rest -= factor * harmonic;
                }
                parts[PARTS - 1] += size * rest;
            }
            for (i, row) in information.iter_mut().enumerate() {
                means[i] += p * parts[i];
                row.iter_mut()
                    .zip(parts)
                    .for_each(|(sum, part)| *sum += p * parts[i] * part);
            }
        }
        for (row, mean) in information.iter_mut().zip(means) {
            row.iter_mut()
                .zip(means)
                .for_each(|(sum, other)| *sum -= mean * other);
        }
        masses.sort_by(f64::total_cmp);
        let densities = masses
            .chunks(NODES / QUANTILES)
            .map(|chunk| chunk.iter().sum::<f64>() * QUANTILES as f64);
        Some(Self {
            dimension,
            variances: variance_by_degree(teacher, TOP_DEGREE),
            eigenvalues: f2_eigenvalues(dimension, false, TOP_DEGREE),
            information,
            densities: densities.collect(),
        })
    }

    /// The KL at n = `samples`.
    pub fn kl(&self, samples: usize) -> f64 {
        let lambdas = (0..=140).map(|step| 10f64.powf(2.0 - f64::from(step) / 10.0));
        let risk =
            |lambda| self.bias(lambda) + self.degrees_of_freedom(lambda) / (2 * samples) as f64;
        lambdas.map(risk).fold(f64::INFINITY, f64::min)
    }

    fn degrees_of_freedom(&self, lambda: f64) -> f64 {
        let of_degree = |(k, kappa): (usize, &f64)| {
            let squares = self
                .densities
                .iter()
                .map(|p| (p * kappa / (p * kappa + 2.0 * lambda)).powi(2));
            multiplicity(self.dimension, k) * squares.sum::<f64>() / QUANTILES as f64
        };
        self.eigenvalues
            .iter()
            .enumerate()
            .skip(1)
            .map(of_degree)
            .sum()
    }

    fn bias(&self, lambda: f64) -> f64 {
        // The share of each part that is missed. The high degrees are shrunk one by one.
        let mut missed = [1.0; PARTS];
        let high = self
            .variances
            .iter()
            .zip(&self.eigenvalues)
            .skip(LOW_DEGREES[PARTS - 2] + 1);
        let left: f64 = high
            .clone()
            .map(|(a, kappa)| a * (2.0 * lambda / (kappa + 2.0 * lambda)).powi(2))
            .sum();
        missed[PARTS - 1] =
            (left / high.map(|(a, _)| a).sum::<f64>().max(f64::MIN_POSITIVE)).sqrt();
        // Gauss and Seidel's sweeps, on four unknowns.
        for _ in 0..500 {
            for (i, k) in LOW_DEGREES.into_iter().enumerate() {
                let (row, penalty) = (
                    &self.information[i],
                    2.0 * lambda * self.variances[k] / self.eigenvalues[k],
                );
                if penalty > 0.0 {
                    missed[i] -=
                        (dot(row, &missed) - penalty * (1.0 - missed[i])) / (row[i] + penalty);
                }
            }
        }
        dot(&self.information.map(|row| dot(&row, &missed)), &missed) / 2.0
    }
}
