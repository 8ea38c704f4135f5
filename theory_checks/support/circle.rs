//! Gibbs measures on the circle, where every divergence of the paper is an integral over angles.
//!
//! The Stein discrepancies are taken in their score-difference form, which has neither the Stein
//! operator nor its curvature term. The library computes the other form.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use super::{
    PlainNetwork, Random, angle_of, circle_mean, circle_nodes, dot, integrate, maximize, norm,
    on_circle, relu,
};

type OfAngle = Arc<dyn Fn(f64) -> f64 + Send + Sync>;

/// An energy f(φ) with its derivative, and the Gibbs measure that it defines.
#[derive(Clone)]
pub struct CircleEnergy {
    value: OfAngle,
    slope: OfAngle,
    /// The angles at which f′ may jump.
    pub kinks: Vec<f64>,
}

impl CircleEnergy {
    /// From f, f′ and the kinks.
    pub fn new(
        value: impl Fn(f64) -> f64 + Send + Sync + 'static,
        slope: impl Fn(f64) -> f64 + Send + Sync + 'static,
        kinks: Vec<f64>,
    ) -> Self {
        Self {
            value: Arc::new(value),
            slope: Arc::new(slope),
            kinks,
        }
    }

    /// f = 0, whose measure is τ.
    pub fn flat() -> Self {
        Self::wave(0.0, 0.0)
    }

    /// f = a·cos kφ.
    pub fn wave(a: f64, k: f64) -> Self {
        let quarters = vec![FRAC_PI_2, PI, -FRAC_PI_2];
        Self::new(
            move |t| a * (k * t).cos(),
            move |t| -a * k * (k * t).sin(),
            quarters,
        )
    }

    /// f = w·σ(cos(φ − α)): one neuron, at the angle α.
    pub fn neuron(w: f64, alpha: f64) -> Self {
        Self::new(
            move |t| w * relu((t - alpha).cos()),
            move |t| -w * f64::from((t - alpha).cos() > 0.0) * (t - alpha).sin(),
            vec![alpha - FRAC_PI_2, alpha + FRAC_PI_2],
        )
    }

    /// A network on ℝ², along the circle.
    pub fn of_network(network: &PlainNetwork) -> Self {
        let (for_value, for_slope) = (network.clone(), network.clone());
        Self::new(
            move |t| for_value.value(&on_circle(t)),
            move |t| dot(&for_slope.gradient(&on_circle(t)), &[-t.sin(), t.cos()]),
            network.kinks(),
        )
    }

    /// f(φ).
    pub fn value(&self, angle: f64) -> f64 {
        (self.value)(angle)
    }

    /// f′(φ).
    pub fn slope(&self, angle: f64) -> f64 {
        (self.slope)(angle)
    }

    /// The score −f′(φ)·(−sin φ, cos φ).
    pub fn score(&self, angle: f64) -> Vec<f64> {
        vec![
            self.slope(angle) * angle.sin(),
            -self.slope(angle) * angle.cos(),
        ]
    }

    /// log Z.
    pub fn log_partition(&self) -> f64 {
        circle_mean(|t| (-self.value(t)).exp(), &self.kinks).ln()
    }

    /// Angles and masses that stand for the measure, for integrands with these further kinks.
    pub fn law(&self, kinks: &[f64]) -> Vec<(f64, f64)> {
        let log_z = self.log_partition();
        let nodes = circle_nodes(&[&self.kinks, kinks].concat());
        nodes
            .into_iter()
            .map(|(t, w)| (t, w * (-self.value(t) - log_z).exp()))
            .collect()
    }

    /// The mean of h under the measure.
    pub fn mean(&self, h: impl Fn(f64) -> f64, kinks: &[f64]) -> f64 {
        self.law(kinks).iter().map(|&(t, mass)| mass * h(t)).sum()
    }

    /// `count` independent angles, by rejection from under a lower bound `floor` on the energy.
    pub fn draw(&self, count: usize, floor: f64, random: &mut Random) -> Vec<f64> {
        let proposals = std::iter::repeat_with(|| (random.angle(), random.between(0.0, 1.0)));
        let kept = proposals.filter(|&(t, height)| height < (floor - self.value(t)).exp());
        kept.map(|(t, _)| t).take(count).collect()
    }

    /// The angles that cut the measure into `count` equal masses, at the middle of each: a sample
    /// without noise, on which means are good to about 1/`count`.
    pub fn quantiles(&self, count: usize) -> Vec<f64> {
        let (cells, log_z) = (16 * count, self.log_partition());
        let width = TAU / cells as f64;
        let (mut angles, mut below) = (Vec::with_capacity(count), 0.0);
        for start in (0..cells).map(|cell| cell as f64 * width) {
            let mass =
                (-self.value(start + width / 2.0) - log_z).exp() * count as f64 / cells as f64;
            while angles.len() as f64 + 0.5 < below + mass {
                angles.push(start + width * (angles.len() as f64 + 0.5 - below) / mass);
            }
            below += mass;
        }
        angles
    }

    /// KL(self ‖ model).
    pub fn kl(&self, model: &Self) -> f64 {
        let excess = self.mean(|t| model.value(t) - self.value(t), &model.kinks);
        excess + model.log_partition() - self.log_partition()
    }

    /// 𝔼|s_model − s|ᵖ. With p = 2 it is the Fisher divergence.
    pub fn score_distance(&self, model: &Self, power: i32) -> f64 {
        self.mean(
            |t| (model.slope(t) - self.slope(t)).abs().powi(power),
            &model.kinks,
        )
    }

    /// KSD(self, model) = 𝔼 Δs(x)·Δs(x′) k(x, x′), for the RBF kernel with σ² = `variance`.
    pub fn ksd(&self, model: &Self, variance: f64) -> f64 {
        let weigh =
            |&(t, mass): &(f64, f64)| ([t.cos(), t.sin()], mass * (self.slope(t) - model.slope(t)));
        let field: Vec<_> = self.law(&model.kinks).iter().map(weigh).collect();
        let mut ksd = 0.0;
        for (x, a) in &field {
            for (y, b) in &field {
                // The tangents at x and y meet at the same angle as x and y.
                let cosine = dot(x, y);
                ksd += a * b * cosine * ((cosine - 1.0) / variance).exp();
            }
        }
        ksd
    }

    /// For each coordinate i, the angle α and the value of the largest |𝔼 Δsᵢ(x) σ(cos(φ − α))|.
    pub fn f1_witness(&self, model: &Self) -> [(f64, f64); 2] {
        let log_z = self.log_partition();
        let kinks = [self.kinks.as_slice(), &model.kinks].concat();
        [0, 1].map(|i| {
            let gain = |alpha: f64| {
                let start = alpha - FRAC_PI_2;
                let inside = kinks.iter().map(|kink| (kink - start).rem_euclid(TAU));
                let mut breaks: Vec<f64> = inside.filter(|&t| t < PI).chain([0.0, PI]).collect();
                breaks.sort_by(f64::total_cmp);
                let integrand = |t: f64| {
                    let along = if i == 0 { -t.sin() } else { t.cos() };
                    let density = (-self.value(t) - log_z).exp() / TAU;
                    (self.slope(t) - model.slope(t)) * along * (t - alpha).cos() * density
                };
                let piece = |ends: &[f64]| integrate(integrand, start + ends[0], start + ends[1]);
                breaks.windows(2).map(piece).sum::<f64>()
            };
            let (alpha, _) = maximize_on_circle(|alpha| gain(alpha).abs());
            (alpha, gain(alpha))
        })
    }

    /// F1-SD(self, model).
    pub fn f1_sd(&self, model: &Self) -> f64 {
        norm(&self.f1_witness(model).map(|(_, gain)| gain))
    }
}

/// The highest point of a slowly varying periodic function: a scan, then a search at each peak.
pub fn maximize_on_circle(f: impl Fn(f64) -> f64) -> (f64, f64) {
    const SCAN: usize = 36;
    let gap = TAU / SCAN as f64;
    let heights: Vec<f64> = (0..SCAN).map(|i| f(i as f64 * gap)).collect();
    let highest = heights.iter().copied().fold(f64::MIN, f64::max);
    let is_peak = |&i: &usize| {
        let neighbours = heights[(i + 1) % SCAN].max(heights[(i + SCAN - 1) % SCAN]);
        heights[i] >= neighbours && heights[i] >= highest - 0.05 * highest.abs()
    };
    let climb = |i: usize| maximize(&f, (i as f64 - 1.0) * gap, (i as f64 + 1.0) * gap);
    let summits = (0..SCAN).filter(is_peak).map(climb);
    summits
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .expect("a highest point")
}

/// The least and the greatest of Σⱼ 1[θ·xⱼ > 0] θ·vⱼ over unit θ, for pairs (angle of xⱼ, vⱼ).
///
/// This is exact. As θ turns, the points of its half-plane change only at 2n angles, and in between
/// the sum is a sinusoid. Where it jumps, both one-sided limits count.
pub fn half_plane_extremes(terms: &[(f64, [f64; 2])]) -> (f64, f64) {
    let mut sum = [0.0; 2];
    let mut events = Vec::with_capacity(2 * terms.len());
    for &(angle, v) in terms {
        let [enters, leaves] = [angle - FRAC_PI_2, angle + FRAC_PI_2].map(|t| t.rem_euclid(TAU));
        if leaves < enters {
            sum = [sum[0] + v[0], sum[1] + v[1]];
        }
        events.extend([(enters, v), (leaves, [-v[0], -v[1]])]);
    }
    events.sort_by(|a, b| a.0.total_cmp(&b.0));
    events.push((TAU, [0.0; 2]));

    let (mut least, mut greatest, mut from) = (f64::MAX, f64::MIN, 0.0);
    for (to, change) in events {
        // Points that switch together must not be seen half switched.
        if to > from + 1e-12 {
            let crest = angle_of(&sum);
            let turning = [crest.rem_euclid(TAU), crest + PI];
            for t in turning
                .into_iter()
                .filter(|t| (from..to).contains(t))
                .chain([from, to])
            {
                let value = sum[0] * t.cos() + sum[1] * t.sin();
                (least, greatest) = (least.min(value), greatest.max(value));
            }
        }
        (sum, from) = ([sum[0] + change[0], sum[1] + change[1]], to);
    }
    (least, greatest)
}

/// The largest absolute value in [`half_plane_extremes`].
pub fn half_plane_supremum(terms: &[(f64, [f64; 2])]) -> f64 {
    let (least, greatest) = half_plane_extremes(terms);
    greatest.max(-least)
}

/// The exact F1-SD of equation (2) from masses at finitely many angles, of either sign, to a model.
///
/// Coordinate i of the Stein operator, applied to σ(θ·x), is linear in θ on the half-plane:
/// 1[θ·x > 0] θ·((s − x)ᵢ x + tᵢ t), with t the unit tangent at x.
pub fn discrete_f1_sd(masses: &[(f64, f64)], model: &CircleEnergy) -> f64 {
    let supremum = |i: usize| {
        let term = |&(angle, mass): &(f64, f64)| {
            let (x, t) = ([angle.cos(), angle.sin()], [-angle.sin(), angle.cos()]);
            let drift = -model.slope(angle) * t[i] - x[i];
            (angle, [0, 1].map(|k| mass * (drift * x[k] + t[i] * t[k])))
        };
        half_plane_supremum(&masses.iter().map(term).collect::<Vec<_>>())
    };
    supremum(0).hypot(supremum(1))
}

/// The empirical measure of a sample of angles.
pub fn equal_masses(angles: &[f64]) -> Vec<(f64, f64)> {
    angles
        .iter()
        .map(|&angle| (angle, 1.0 / angles.len() as f64))
        .collect()
}

#[test]
fn the_sweep_finds_what_a_fine_scan_finds() {
    let mut random = Random::new("sweep");
    let terms: Vec<_> = (0..7)
        .map(|_| (random.angle(), [random.normal(), random.normal()]))
        .collect();
    let sum_at = |t: f64| {
        let active = terms.iter().filter(|(angle, _)| (t - angle).cos() > 0.0);
        active
            .map(|(_, v)| dot(v, &on_circle(t)))
            .sum::<f64>()
            .abs()
    };
    let scanned = (0..100_000)
        .map(|i| sum_at(f64::from(i) * TAU / 1e5))
        .fold(0.0, f64::max);
    let grid = super::Tolerance::new("a grid of 10⁵ angles", 1e-3);
    super::close("supremum", half_plane_supremum(&terms), scanned, grid).holds();
}
