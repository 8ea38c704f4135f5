//! Gauss–Legendre rules, split at every kink so that they are exact to rounding for ReLU networks.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use super::{dot, on_circle};

/// The nodes and weights of the Gauss–Legendre rule on [−1, 1], by Newton's method on Pₙ.
pub fn gauss_legendre(order: usize) -> Vec<(f64, f64)> {
    let n = order as f64;
    let value_and_slope = |x: f64| {
        let (mut previous, mut value) = (1.0, x);
        for k in (2..=order).map(|k| k as f64) {
            (previous, value) = (
                value,
                ((2.0 * k - 1.0) * x * value - (k - 1.0) * previous) / k,
            );
        }
        (value, n * (x * value - previous) / (x * x - 1.0))
    };
    let node = |i: usize| {
        let mut x = -(PI * (i as f64 + 0.75) / (n + 0.5)).cos();
        for _ in 0..6 {
            let (value, slope) = value_and_slope(x);
            x -= value / slope;
        }
        (x, 2.0 / ((1.0 - x * x) * value_and_slope(x).1.powi(2)))
    };
    (0..order).map(node).collect()
}

static FORTY_EIGHT_NODES: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| gauss_legendre(48));

/// A rule for [−1, 1] laid over each piece between sorted break points.
pub fn piecewise(rule: &[(f64, f64)], breaks: &[f64]) -> Vec<(f64, f64)> {
    let pieces = breaks.windows(2).filter(|piece| piece[1] > piece[0]);
    let lay = |piece: &[f64]| {
        let (middle, half) = ((piece[0] + piece[1]) / 2.0, (piece[1] - piece[0]) / 2.0);
        rule.iter().map(move |(x, w)| (middle + half * x, half * w))
    };
    pieces.flat_map(lay).collect()
}

/// ∫ f over an interval on which it is smooth.
pub fn integrate(f: impl Fn(f64) -> f64, low: f64, high: f64) -> f64 {
    let rule = piecewise(&FORTY_EIGHT_NODES, &[low, high]);
    rule.iter().map(|&(t, weight)| weight * f(t)).sum()
}

/// 0, the kinks reduced to [0, 2π), and 2π, in order.
pub fn breaks_of_a_turn(kinks: &[f64]) -> Vec<f64> {
    let mut breaks: Vec<f64> = kinks.iter().map(|kink| kink.rem_euclid(TAU)).collect();
    breaks.extend([0.0, TAU]);
    breaks.sort_by(f64::total_cmp);
    breaks
}

/// Angles and masses that stand for τ on the circle, for integrands smooth except at `kinks`.
pub fn circle_nodes(kinks: &[f64]) -> Vec<(f64, f64)> {
    let rule = piecewise(&FORTY_EIGHT_NODES, &breaks_of_a_turn(kinks));
    rule.into_iter()
        .map(|(angle, w)| (angle, w / TAU))
        .collect()
}

/// The mean of f(φ) over the circle, for an f that is smooth except at the angles `kinks`.
pub fn circle_mean(f: impl Fn(f64) -> f64, kinks: &[f64]) -> f64 {
    circle_nodes(kinks)
        .iter()
        .map(|&(t, mass)| mass * f(t))
        .sum()
}

/// The mean of f(x₁) over the unit sphere of ℝᴰ, for an f that is smooth except at 0.
pub fn zonal_mean(dimension: usize, f: impl Fn(f64) -> f64) -> f64 {
    let area = |angle: f64| angle.sin().powi(dimension as i32 - 2);
    let rule = piecewise(&FORTY_EIGHT_NODES, &[0.0, PI / 2.0, PI]);
    let total: f64 = rule.iter().map(|&(a, w)| w * area(a)).sum();
    rule.iter()
        .map(|&(a, w)| w * area(a) * f(a.cos()))
        .sum::<f64>()
        / total
}

/// A probability measure on finitely many points, which stands for one with a density.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The points.
    pub nodes: Vec<Vec<f64>>,
    /// Their masses, which sum to 1.
    pub weights: Vec<f64>,
}

impl Rule {
    /// From points and their masses, in any unit.
    pub fn new(weighted: impl IntoIterator<Item = (Vec<f64>, f64)>) -> Self {
        let (nodes, masses): (Vec<_>, Vec<f64>) = weighted.into_iter().unzip();
        let total: f64 = masses.iter().sum();
        let weights = masses.iter().map(|mass| mass / total).collect();
        Self { nodes, weights }
    }

    /// τ on the circle, for integrands that are smooth except at the angles `kinks`.
    pub fn circle(kinks: &[f64]) -> Self {
        let angles = circle_nodes(kinks);
        Self::new(angles.into_iter().map(|(angle, w)| (on_circle(angle), w)))
    }

    /// τ on 𝕊², for integrands that are smooth except on the equator x₃ = 0 and on the meridians
    /// at the longitudes `kinks`, with `order` nodes on each piece in each direction.
    pub fn sphere(kinks: &[f64], order: usize) -> Self {
        // With one coordinate left over, the two opposite z are all that there is.
        Self::through_plane(3, kinks, order)
    }

    /// τ on the unit sphere of ℝᴰ, for integrands that see the first two coordinates, have their
    /// kinks at fixed angles in that plane, and are at most linear in the other coordinates.
    ///
    /// A point is (cos ψ·y, sin ψ·z) with y on the circle. Two opposite z integrate a linear term.
    pub fn through_plane(dimension: usize, kinks: &[f64], order: usize) -> Self {
        if dimension == 2 {
            return Self::circle(kinks);
        }
        let rule = gauss_legendre(order);
        let angles = piecewise(&rule, &breaks_of_a_turn(kinks));
        let tilts = piecewise(&rule, &[-PI / 2.0, 0.0, PI / 2.0]);
        Self::new(tilts.iter().flat_map(|&(tilt, weight)| {
            let (away, radius) = tilt.sin_cos();
            let area = radius * away.abs().powi(dimension as i32 - 3);
            angles.iter().map(move |&(angle, w)| {
                let mut x = vec![away / (dimension as f64 - 2.0).sqrt(); dimension];
                (x[0], x[1]) = (radius * angle.cos(), radius * angle.sin());
                (x, weight * area * w)
            })
        }))
    }

    /// The mean of f.
    pub fn mean(&self, f: impl Fn(&[f64]) -> f64) -> f64 {
        let values: Vec<f64> = self.nodes.iter().map(|x| f(x)).collect();
        dot(&self.weights, &values)
    }

    /// The mean of a vector-valued f.
    pub fn vector_mean(&self, f: impl Fn(&[f64]) -> Vec<f64>) -> Vec<f64> {
        let mut sum = Vec::new();
        for (x, weight) in self.nodes.iter().zip(&self.weights) {
            let value = f(x);
            sum.resize(value.len(), 0.0);
            sum.iter_mut()
                .zip(value)
                .for_each(|(s, v)| *s += weight * v);
        }
        sum
    }

    /// log Z = log 𝔼 e^(−f), with this rule for τ.
    pub fn log_partition(&self, energy: impl Fn(&[f64]) -> f64) -> f64 {
        self.mean(|x| (-energy(x)).exp()).ln()
    }

    /// The Gibbs measure of an energy, with this rule for τ.
    pub fn gibbs(&self, energy: impl Fn(&[f64]) -> f64) -> Self {
        let weighted = self.nodes.iter().zip(&self.weights);
        Self::new(weighted.map(|(x, weight)| (x.clone(), weight * (-energy(x)).exp())))
    }

    /// The mean of a function of `count` independent draws, given by their indices: a sum over every
    /// sample that there could be.
    pub fn over_samples(&self, count: u32, f: impl Fn(&[usize]) -> f64) -> f64 {
        let atoms = self.nodes.len();
        let term = |code: usize| {
            let sample = Vec::from_iter((0..count).map(|i| code / atoms.pow(i) % atoms));
            f(&sample) * sample.iter().map(|&i| self.weights[i]).product::<f64>()
        };
        (0..atoms.pow(count)).map(term).sum()
    }

    /// The mean of a function of two independent draws, given by their indices.
    pub fn over_pairs(&self, f: impl Fn(usize, usize) -> f64) -> f64 {
        self.over_samples(2, |pair| f(pair[0], pair[1]))
    }

    /// KL(self ‖ other) from its definition, for two measures on the same nodes.
    pub fn kl(&self, other: &Self) -> f64 {
        let pairs = self.weights.iter().zip(&other.weights);
        pairs.map(|(p, q)| p * (p / q).ln()).sum()
    }
}

#[test]
fn the_rules_reproduce_the_one_neuron_reference_values() {
    use super::{QUADRATURE, all, close, reference_table, relu};
    all(reference_table("one_neuron").iter().map(|row| {
        let (dimension, w) = (row["D"] as usize, row["w"]);
        let kinks = [PI / 2.0, -PI / 2.0, PI];
        let log_z = match dimension {
            2 => Rule::circle(&kinks).log_partition(|x| w * relu(x[0])),
            3 => Rule::sphere(&kinks, 32).log_partition(|x| w * relu(x[0])),
            _ => zonal_mean(dimension, |t| (-w * relu(t)).exp()).ln(),
        };
        close("log Z", log_z, row["log_z"], QUADRATURE)
    }))
    .holds();
}
