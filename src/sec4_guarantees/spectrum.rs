//! How a network, or a kernel, divides among the degrees of [harmonics](super::harmonics).
//!
//! Harmonics of different degrees are orthogonal, so a function's variance is the sum of the variances
//! of its degrees. F2 learns the low degrees first, so this split says how hard a target is for it.
//!
//! ```
//! use shallow_ebm::{Matrix, Network, sec4_guarantees::spectrum::variance_by_degree};
//!
//! // σ(t) = t/2 + |t|/2: the odd part is linear, with variance 1/(4D).
//! let neuron = Network::new(vec![1.0], Matrix::from_rows(3, [[1.0, 0.0, 0.0]]))?;
//! let variances = variance_by_degree(&neuron, 3);
//! assert!((variances[1] - 1.0 / 12.0).abs() < 1e-12 && variances[3] == 0.0);
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```

use super::expansion::Expansion;
use super::harmonics::{height_rule, multiplicity, project, relu_coefficients};
use crate::compute::{Matrix, norm, normalize};
use crate::sec3_setting::{Network, Points, Rbf, f2_kernel};

/// Nodes of the rule for a function of x₁. A kink leaves an error of about 10⁻⁶.
const HEIGHTS: usize = 1024;

/// The variance of a network under τ in each degree: 0, ‖f₁‖², …, ‖f_degree‖².
///
/// It is exact without biases, and by quadrature in one variable with them. Time is quadratic in m.
pub fn variance_by_degree(network: &Network, degree: usize) -> Vec<f64> {
    let (dimension, m) = (network.dimension(), network.neuron_count() as f64);
    let rule = height_rule(dimension, HEIGHTS + dimension);
    // Each neuron is Σₖ cₖ Nₖ Pₖ(e·x) about its own pole e. These are its cₖ.
    let coefficients = |(w, theta, b): (f64, &[f64], f64)| {
        let length = norm(theta);
        if network.has_biases() {
            let neuron = |t: f64| w / m * (length * t + b).max(0.0);
            return project(&rule, dimension, degree, neuron);
        }
        let lambdas = relu_coefficients(dimension).take(degree + 1);
        lambdas.map(|lambda| w / m * length * lambda).collect()
    };
    let rows = Vec::from_iter(network.terms().map(coefficients));
    let mut poles = Matrix::from_rows(dimension, network.directions());
    poles.rows_mut().for_each(normalize);
    let scales =
        Vec::from_iter((0..=degree).map(|k| f64::from(k > 0) * multiplicity(dimension, k)));
    let poles = Points::from_unit_rows(poles);
    Expansion::new(&poles, degree, |j, k| rows[j][k] * scales[k]).spectrum()
}

/// The eigenvalues κ₀, …, κ_degree of F2's kernel 𝔼 σ(θ·z) σ(θ·z′), for a standard normal θ.
///
/// Without biases z = x, and κₖ = D·λₖ². With them z = (√D·x, 1), and the odd degrees come in.
pub(crate) fn f2_eigenvalues(dimension: usize, biases: bool, degree: usize) -> Vec<f64> {
    let (size, root) = (dimension as f64, (dimension as f64).sqrt());
    if !biases {
        let lambdas = relu_coefficients(dimension).take(degree + 1);
        return lambdas.map(|lambda| size * lambda * lambda).collect();
    }
    // Two lifted points need only three coordinates. `f2_kernel` takes a unit θ there, and a normal θ
    // has three times its mean square.
    let lifted = |t: f64| [root * t, root * (1.0 - t * t).sqrt(), 1.0];
    let kernel = |t| 3.0 * f2_kernel(&lifted(1.0), &lifted(t));
    let eigenvalues = zonal_eigenvalues(dimension, degree, kernel);
    eigenvalues.iter().map(|kappa| kappa.max(0.0)).collect()
}

/// The curvature of the KSD at τ in the first `count` degrees: a unit harmonic times c has a KSD of
/// c²/2 times that of its degree. Degree 0 repeats degree 1.
pub(crate) fn ksd_curvatures(dimension: usize, kernel: Rbf, count: usize) -> Vec<f64> {
    // The gradient of a harmonic has the square norm k(k + D − 2), in the degrees k − 1 and k + 1.
    let smoothing = zonal_eigenvalues(dimension, count, |t| kernel.at_inner_product(t));
    let curvature = |k: usize| {
        let (lower, upper) = ((k + dimension - 2) as f64, k as f64);
        let mixed = lower * smoothing[k - 1] + upper * smoothing[k + 1];
        2.0 * lower * upper * mixed.max(0.0) / (lower + upper)
    };
    (0..count).map(|k| curvature(k.max(1))).collect()
}

/// The eigenvalues of the kernel g(x·x′), up to degree `top`. By Funk and Hecke they are 𝔼_τ g(x₁) Pₖ(x₁).
fn zonal_eigenvalues(dimension: usize, top: usize, g: impl Fn(f64) -> f64) -> Vec<f64> {
    let rule = height_rule(dimension, HEIGHTS + dimension);
    project(&rule, dimension, top, g)
}
