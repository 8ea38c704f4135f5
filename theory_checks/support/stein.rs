//! The Stein operator and the Stein kernel, copied symbol by symbol from their definitions.

use super::{PlainNetwork, axis, dot, norm, normalized, plus, relu, scaled, tangent};

/// k(x, y) = exp(−|x − y|²/(2σ²)), with σ² = `variance`.
pub fn rbf(x: &[f64], y: &[f64], variance: f64) -> f64 {
    let squared_distance: f64 = x.iter().zip(y).map(|(x, y)| (x - y) * (x - y)).sum();
    (-squared_distance / (2.0 * variance)).exp()
}

/// The drift s(x) − d·x of a network.
pub fn plain_drift(network: &PlainNetwork, x: &[f64]) -> Vec<f64> {
    plus(&network.score(x), 1.0 - x.len() as f64, x)
}

/// The three terms of ũ(x, y) in equation (4), from the drifts a at x and b at y.
pub fn stein_kernel_terms(x: &[f64], a: &[f64], y: &[f64], b: &[f64], variance: f64) -> [f64; 3] {
    let k = rbf(x, y, variance);
    let gradient_at = |x, y| tangent(x, &scaled(-k / variance, &plus(x, -1.0, y)));
    [
        dot(a, b) * k,
        dot(a, &gradient_at(y, x)),
        dot(b, &gradient_at(x, y)),
    ]
}

/// The fourth term, Tr ∇ₓ∇ᵧk(x, y), by second differences along the sphere. Good to 1e-6 for σ ≥ ½.
pub fn trace_by_differences(x: &[f64], y: &[f64], variance: f64) -> f64 {
    const WIDE_STEP: f64 = 1e-4;
    let mixed = |i| {
        let moved = |x, side: f64| normalized(&plus(x, side * WIDE_STEP, &axis(y.len(), i)));
        let corner = |p: f64, q: f64| p * q * rbf(&moved(x, p), &moved(y, q), variance);
        corner(1.0, 1.0) + corner(1.0, -1.0) + corner(-1.0, 1.0) + corner(-1.0, -1.0)
    };
    (0..x.len()).map(mixed).sum::<f64>() / (4.0 * WIDE_STEP * WIDE_STEP)
}

/// The fourth term on the circle for σ = 1: with ψ the angle between the points, it is
/// −k″(ψ) times cos ψ, the product of the two tangents.
pub fn trace_on_circle(x: &[f64], y: &[f64]) -> f64 {
    let cosine = dot(x, y);
    (cosine - (1.0 - cosine * cosine)) * (cosine - 1.0).exp() * cosine
}

/// The mean of u(i, j) over the pairs of `count` indices: all of them, or the distinct ones.
pub fn pair_mean(count: usize, with_diagonal: bool, u: impl Fn(usize, usize) -> f64) -> f64 {
    let pairs = (0..count).flat_map(|i| (0..count).map(move |j| (i, j)));
    let values: Vec<f64> = pairs
        .filter(|(i, j)| with_diagonal || i != j)
        .map(|(i, j)| u(i, j))
        .collect();
    values.iter().sum::<f64>() / values.len() as f64
}

/// Equation (5) if `with_diagonal`, or else (6): the mean of ũ, which has no trace term.
pub fn plain_ksd_loss(
    sample: &[Vec<f64>],
    network: &PlainNetwork,
    variance: f64,
    with_diagonal: bool,
) -> f64 {
    let drifts: Vec<_> = sample.iter().map(|x| plain_drift(network, x)).collect();
    pair_mean(sample.len(), with_diagonal, |i, j| {
        stein_kernel_terms(&sample[i], &drifts[i], &sample[j], &drifts[j], variance)
            .iter()
            .sum()
    })
}

/// For each coordinate i, the sample mean of coordinate i of 𝒜h, for the neuron h = σ(θᵢ·x).
pub fn critic_gains(sample: &[Vec<f64>], network: &PlainNetwork, critics: &[Vec<f64>]) -> Vec<f64> {
    let gain = |(i, theta): (usize, &Vec<f64>)| {
        let at = |x: &Vec<f64>| {
            let input = dot(theta, x);
            plain_drift(network, x)[i] * relu(input) + f64::from(input > 0.0) * tangent(x, theta)[i]
        };
        sample.iter().map(at).sum::<f64>() / sample.len() as f64
    };
    critics.iter().enumerate().map(gain).collect()
}

/// ½SD², with the supremum of (2) taken over the sizes of these fixed neurons only.
pub fn plain_f1_sd_loss(sample: &[Vec<f64>], network: &PlainNetwork, critics: &[Vec<f64>]) -> f64 {
    norm(&critic_gains(sample, network, critics)).powi(2) / 2.0
}
