//! How an energy, or a kernel, divides among the degrees of harmonics.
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

use std::f64::consts::TAU;

use super::harmonics::{height_rule, legendre, multiplicity, relu_coefficients};
use crate::compute::{Matrix, Stream, add_scaled, dot, norm, normalize};
use crate::sec3_setting::{Energy, Network, Points, f2_kernel};

/// Heights for a function of x₁. A kink leaves an error of about 10⁻⁶.
const HEIGHTS: usize = 1024;
/// The great circles on which an energy is sampled, and the points on each.
const CIRCLES: usize = 4000;
const POINTS_ON_A_CIRCLE: usize = 64;

/// ‖f₀‖² = 0, ‖f₁‖², …, ‖f_degree‖² in L²(τ), for a network less its mean.
///
/// It is exact without biases, and by quadrature in one variable with them. Time is quadratic in m.
pub fn variance_by_degree(network: &Network, degree: usize) -> Vec<f64> {
    let (dimension, m) = (network.dimension(), network.neuron_count() as f64);
    let rule = network
        .has_biases()
        .then(|| height_rule(dimension, HEIGHTS + dimension));
    // Each neuron is Σₖ cₖ Nₖ Pₖ(e·x) about its own pole e.
    let zonal = |(w, theta, b): (f64, &[f64], f64)| {
        let length = norm(theta);
        let coefficients: Vec<f64> = match &rule {
            Some(rule) => project(rule, dimension, degree, |t| {
                w / m * (length * t + b).max(0.0)
            }),
            None => relu_coefficients(dimension)
                .take(degree + 1)
                .map(|lambda| w / m * length * lambda)
                .collect(),
        };
        let mut pole = theta.to_vec();
        normalize(&mut pole);
        (pole, coefficients)
    };
    let neurons: Vec<_> = network.terms().map(zonal).collect();
    let mut sums = vec![0.0; degree + 1];
    for (pole, row) in &neurons {
        for (other_pole, other_row) in &neurons {
            let overlaps = legendre(dimension, dot(pole, other_pole).clamp(-1.0, 1.0));
            for (k, overlap) in overlaps.enumerate().take(degree + 1).skip(1) {
                sums[k] += row[k] * other_row[k] * overlap;
            }
        }
    }
    times_multiplicities(sums, dimension)
}

/// [`variance_by_degree`] for any energy, by Monte Carlo.
///
/// 𝔼 f(x)f(y) at x·y = t is Σₖ ‖fₖ‖² Pₖ(t), and random great circles give it at every t. The degrees
/// that hold most of the variance come out to a few percent. The noise in degree k grows like √Nₖ, so
/// in high dimension distrust small values above degree 4.
pub fn estimate_variance_by_degree(
    energy: &dyn Energy,
    degree: usize,
    stream: &mut Stream,
) -> Vec<f64> {
    let (dimension, count) = (energy.dimension(), POINTS_ON_A_CIRCLE.max(4 * degree));
    let circle = Points::on_circle((0..count).map(|i| TAU * i as f64 / count as f64));
    let mut power = vec![0.0; count / 2];
    for _ in 0..CIRCLES {
        let mut plane = Points::uniform(2, dimension, stream)
            .into_matrix()
            .into_values();
        let (u, v) = plane.split_at_mut(dimension);
        add_scaled(v, -dot(u, v), u);
        normalize(v);
        let point = |c: &[f64]| {
            u.iter()
                .zip(&*v)
                .map(|(u, v)| c[0] * u + c[1] * v)
                .collect::<Vec<_>>()
        };
        let values = energy.energies(&Matrix::from_rows(dimension, circle.rows().map(point)));
        for (frequency, power) in power.iter_mut().enumerate().skip(1) {
            let mut wave = [0.0; 2];
            for (i, &f) in values.iter().enumerate() {
                add_scaled(
                    &mut wave,
                    f / count as f64,
                    circle.row(i * frequency % count),
                );
            }
            *power += 2.0 * dot(&wave, &wave) / CIRCLES as f64;
        }
    }
    let covariance = |t| {
        power
            .iter()
            .zip(legendre(2, t))
            .map(|(power, wave)| power * wave)
            .sum()
    };
    let mut sums = zonal_eigenvalues(dimension, degree, covariance);
    sums[0] = 0.0;
    times_multiplicities(sums, dimension)
}

/// Only rounding or noise can make a sum negative.
fn times_multiplicities(sums: Vec<f64>, dimension: usize) -> Vec<f64> {
    let variance = |(k, sum): (usize, f64)| {
        if sum <= 0.0 {
            0.0
        } else {
            sum * multiplicity(dimension, k)
        }
    };
    sums.into_iter().enumerate().map(variance).collect()
}

/// The eigenvalues κ₀, …, κ_degree of the kernel 𝔼 σ(θ·z) σ(θ·z′) over standard normal θ.
///
/// For z = x they are D·λₖ². With `biases`, z = (√D·x, 1), and the odd degrees come in.
pub(crate) fn f2_eigenvalues(dimension: usize, biases: bool, degree: usize) -> Vec<f64> {
    let size = dimension as f64;
    if !biases {
        return relu_coefficients(dimension)
            .take(degree + 1)
            .map(|lambda| size * lambda * lambda)
            .collect();
    }
    // Two points at x·x′ = t span three of the lifted coordinates, and `f2_kernel` has unit θ in those.
    let root = size.sqrt();
    let kernel = |t: f64| {
        3.0 * f2_kernel(
            &[root, 0.0, 1.0],
            &[root * t, root * (1.0 - t * t).sqrt(), 1.0],
        )
    };
    zonal_eigenvalues(dimension, degree, kernel)
        .iter()
        .map(|kappa| kappa.max(0.0))
        .collect()
}

/// 𝔼_τ g(x₁) Pₖ(x₁) for k up to `degree`: by Funk and Hecke, the eigenvalues of the kernel g(x·x′).
pub(crate) fn zonal_eigenvalues(
    dimension: usize,
    degree: usize,
    g: impl Fn(f64) -> f64,
) -> Vec<f64> {
    project(
        &height_rule(dimension, HEIGHTS + dimension),
        dimension,
        degree,
        g,
    )
}

fn project(
    rule: &[(f64, f64)],
    dimension: usize,
    degree: usize,
    g: impl Fn(f64) -> f64,
) -> Vec<f64> {
    let mut sums = vec![0.0; degree + 1];
    for &(t, mass) in rule {
        let weighted = mass * g(t);
        sums.iter_mut()
            .zip(legendre(dimension, t))
            .for_each(|(sum, p)| *sum += weighted * p);
    }
    sums
}
