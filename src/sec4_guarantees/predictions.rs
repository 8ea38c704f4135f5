//! The KL that maximum likelihood should reach on n samples. Nothing here is fitted to results.
//!
//! These are estimates to second order, and not bounds. An efficient estimator pays a KL of about 1/(2n)
//! for each parameter that it learns. F1 can find a teacher's J neurons, so at best it pays for JD
//! parameters. F2 favours no direction, so to learn any part of degree k it must learn all Nₖ
//! [harmonics](super::harmonics) of that degree.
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
use super::projection::Projection;
use super::spectrum::{f2_eigenvalues, variance_by_degree};
use crate::compute::dense::Cholesky;
use crate::compute::{Matrix, Stream, dot, norm};
use crate::sec3_setting::{Network, Quadrature};

/// The teacher is split into *parts*: one for each of these degrees, and one for all the rest.
const LOW_DEGREES: [usize; 4] = [1, 2, 4, 6];
const LOW: usize = LOW_DEGREES.len();
/// Beyond this degree a teacher made of neurons has under 10⁻³ of its variance.
const TOP_DEGREE: usize = 60;
/// Uniform nodes for several neurons. They measure the Fisher information to about 1% in degree 1. In
/// degree 6 the error is of order 10% at D = 15, and grows with D.
const NODES: usize = 50_000;
/// Nodes on each side of the kink for one neuron, which needs a rule in one dimension only.
const HEIGHTS: usize = 200;
/// The quantiles that stand for the teacher's density.
const QUANTILES: usize = 200;

/// JD/(2n): the KL of an efficient estimator that knows the teacher to have J = `neurons` neurons.
pub fn f1_kl(neurons: usize, dimension: usize, samples: usize) -> f64 {
    (neurons * dimension) as f64 / (2 * samples) as f64
}

/// The KL to expect of maximum likelihood in F2 at infinite width, with the best penalty λ.
///
/// To second order that estimator is a ridge regression, whose error is a bias plus a variance:
///
/// > ½ bᵀHb + Σₖ Nₖ 𝔼_τ sₖ²/(2n).
///
/// - The *bias* b = (H + Λ)⁻¹Λf is the part of the teacher f that the penalty Λ holds back. H is the
///   Fisher information at the teacher. A strong teacher moves its mass to where its degrees are
///   correlated, so that low ones can stand in for high ones, and H accounts for that. The bias is sought
///   among combinations of the teacher's own parts fₖ, which for one neuron is exact until degrees
///   above 6 are learnt.
/// - In the *variance*, each harmonic counts as far as it is learnt. With κₖ the kernel's eigenvalue,
///   that share is sₖ = pκₖ/(pκₖ + 2λ) where the teacher has the density p.
#[derive(Clone, Debug)]
pub struct F2Prediction {
    dimension: usize,
    variances: Vec<f64>,
    eigenvalues: Vec<f64>,
    /// The covariance of the teacher's parts, under the teacher.
    information: Matrix,
    /// The mass under the teacher and under τ of each quantile of the density.
    quantiles: Vec<(f64, f64)>,
}

impl F2Prediction {
    /// The prediction for students without biases, or `None` if the teacher has some.
    pub fn new(teacher: &Network) -> Option<Self> {
        if teacher.biases().any(|b| b != 0.0) {
            return None;
        }
        let (dimension, m) = (teacher.dimension(), teacher.neuron_count() as f64);
        let nodes = nodes_for(teacher);
        let masses = nodes.gibbs(teacher).probabilities();
        let lambdas: Vec<f64> = relu_coefficients(dimension).take(TOP_DEGREE).collect();
        let factors = LOW_DEGREES.map(|k| lambdas[k] * multiplicity(dimension, k));
        let mut parts = Matrix::zeros(masses.len(), LOW + 1);
        for (x, parts) in nodes.nodes().rows().zip(parts.rows_mut()) {
            for (w, theta, _) in teacher.terms().filter(|(_, theta, _)| norm(theta) > 0.0) {
                let (size, t) = (w / m * norm(theta), dot(theta, x) / norm(theta));
                let mut harmonics = legendre(dimension, t).enumerate();
                parts[LOW] += size * t.max(0.0);
                for (i, degree) in LOW_DEGREES.into_iter().enumerate() {
                    let (_, harmonic) = harmonics.find(|(k, _)| *k == degree)?;
                    parts[i] += size * factors[i] * harmonic;
                    parts[LOW] -= size * factors[i] * harmonic;
                }
            }
        }
        let information = parts.covariance(&masses);
        let uniform = nodes.log_weights().iter().map(|weight| weight.exp());
        let mut pairs = Vec::from_iter(masses.into_iter().zip(uniform).filter(|pair| pair.1 > 0.0));
        pairs.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        let total = |chunk: &[_]| (chunk.iter()).fold((0.0, 0.0), |(p, t), (q, u)| (p + q, t + u));
        let quantiles = pairs.chunks(pairs.len().div_ceil(QUANTILES)).map(total);
        Some(Self {
            dimension,
            variances: variance_by_degree(teacher, TOP_DEGREE),
            eigenvalues: f2_eigenvalues(dimension, false, TOP_DEGREE),
            information,
            quantiles: quantiles.collect(),
        })
    }

    /// The KL at n = `samples`.
    pub fn kl(&self, samples: usize) -> f64 {
        let lambdas = (0..=140).map(|step| 10f64.powf(2.0 - f64::from(step) / 10.0));
        let risk =
            |lambda| self.bias(lambda) + self.degrees_of_freedom(lambda) / (2 * samples) as f64;
        lambdas.map(risk).fold(f64::INFINITY, f64::min)
    }

    /// Σₖ Nₖ 𝔼_τ sₖ².
    fn degrees_of_freedom(&self, lambda: f64) -> f64 {
        let of_degree = |k: usize| {
            let kappa = self.eigenvalues[k];
            let square = |&(mass, tau): &(f64, f64)| {
                tau * (mass / tau * kappa / (mass / tau * kappa + 2.0 * lambda)).powi(2)
            };
            multiplicity(self.dimension, k) * self.quantiles.iter().map(square).sum::<f64>()
        };
        (1..=TOP_DEGREE).map(of_degree).sum()
    }

    /// ½ bᵀHb, where b holds the share of each part that is missed.
    fn bias(&self, lambda: f64) -> f64 {
        // The high degrees are shrunk one by one, and the last part misses their root mean square.
        let (first, h) = (LOW_DEGREES[LOW - 1] + 1, &self.information);
        let squared_miss = |kappa: &f64| (2.0 * lambda / (kappa + 2.0 * lambda)).powi(2);
        let misses = Vec::from_iter(self.eigenvalues[first..].iter().map(squared_miss));
        let high = &self.variances[first..];
        let rest = (dot(high, &misses) / high.iter().sum::<f64>().max(f64::MIN_POSITIVE)).sqrt();
        // The low parts then solve (H + Λ)b = Λ·1. The floor on Λ settles those that the teacher lacks.
        let penalty = |k: usize| 2.0 * lambda * self.variances[k] / self.eigenvalues[k];
        let penalties = LOW_DEGREES.map(|k| penalty(k).max(1e-30));
        let entry = |i: usize, j: usize| h.row(i)[j] + f64::from(i == j) * penalties[i];
        let side = Vec::from_iter((0..LOW).map(|i| penalties[i] - h.row(i)[LOW] * rest));
        let system = Cholesky::new(&Matrix::from_fn(LOW, LOW, entry), |x| x * (1.0 + 1e-12));
        let mut missed = system.map_or(vec![1.0; LOW], |system| system.solve(&side));
        missed.push(rest);
        dot(&h.dots(&missed), &missed) / 2.0
    }
}

/// A rule for τ. One neuron sees only the height along its direction, so its nodes lie on that line.
fn nodes_for(teacher: &Network) -> Quadrature {
    let (dimension, neurons) = (teacher.dimension(), teacher.neurons());
    if neurons.len() > 1 || norm(neurons.row(0)) == 0.0 {
        return Quadrature::uniform(NODES, dimension, &mut Stream::new(0).child("prediction"));
    }
    let (rule, theta) = (Projection::new(dimension, 1, HEIGHTS), neurons.row(0));
    let coordinate = |i: usize, j: usize| rule.heights[i] * theta[j] / norm(theta);
    let line = Matrix::from_fn(2 * HEIGHTS, dimension, coordinate);
    Quadrature::from_log_weights(line, rule.log_masses)
}
