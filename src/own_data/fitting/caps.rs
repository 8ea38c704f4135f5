//! A neuron with a bias, seen as a bump on a spherical cap: h·σ((c·x − 1)/g + 1).
//!
//! It is zero outside the cap with unit centre c and depth g = 1 − cos(radius), and reaches its
//! height h at the centre. In the usual parameters, θ = c, b = g − 1 and w/m = h/g. A cap of one
//! degree then has a w in the thousands and a b within 10⁻⁴ of −1, which no one step size suits.
//! In (c, log g, h), caps of every size look alike.

use crate::compute::{Matrix, add_scaled, dot, norm, normalize};
use crate::sec3_setting::Network;

/// The depth of a cap of radius 10⁻⁵, which is 64 m on the Earth.
pub(super) const LEAST_DEPTH: f64 = 5e-11;
/// The depth of a cap that covers the sphere, on which the neuron is linear.
pub(super) const FULL_DEPTH: f64 = 2.0;

#[derive(Clone, Debug)]
pub(super) struct Cap {
    pub centre: Vec<f64>,
    pub depth: f64,
    /// The energy at the centre, so a cap that adds density has a negative height.
    pub height: f64,
    /// Its share of the optimiser's step.
    pub pace: f64,
}

impl Cap {
    pub fn new(centre: Vec<f64>, depth: f64, height: f64) -> Self {
        Self {
            centre,
            depth: depth.clamp(LEAST_DEPTH, FULL_DEPTH),
            height,
            pace: 1.0,
        }
    }

    pub fn energy(&self, x: &[f64]) -> f64 {
        self.height * (1.0 - self.drop(x)).max(0.0)
    }

    /// 1 − c·x in units of the depth: 0 at the centre, and 1 on the rim.
    pub fn drop(&self, x: &[f64]) -> f64 {
        (1.0 - dot(&self.centre, x)) / self.depth
    }

    /// The distance from the centre to the rim, in a straight line.
    pub fn radius(&self) -> f64 {
        (2.0 * self.depth).sqrt()
    }

    /// The number of [`features`](Self::features).
    pub fn parameters(dimension: usize) -> usize {
        dimension + 2
    }

    /// A basis for small changes of the cap, as functions of a point x inside it.
    ///
    /// There a neuron is linear in (x, 1), so any nearby cap is a combination of
    ///
    /// > 1,  (c·x − 1)/g,  and the part of x across c, in units of the radius.
    ///
    /// The cap itself is h times the sum of the first two. `lifted` is (x, 1), or a weighted sum of
    /// such rows, which gives the same sum of their features.
    pub fn features(&self, lifted: &[f64]) -> impl Iterator<Item = f64> {
        let (along, one) = (dot(&self.centre, lifted), lifted[self.centre.len()]);
        let scale = self.radius().recip();
        let across = self.centre.iter().zip(lifted);
        let across = across.map(move |(c, x)| scale * (x - along * c));
        [one, (along - one) / self.depth].into_iter().chain(across)
    }

    /// Adds these multiples of the features to the cap's energy.
    ///
    /// The features describe only nearby caps, so the centre moves by at most a radius, and the depth
    /// changes at most threefold. A cap that outgrows the sphere is a full cap plus a constant. It
    /// becomes that full cap, and the constant is returned.
    pub fn change_by(&mut self, change: &[f64], rim: Rim) -> f64 {
        let (slope, radius) = ((self.height + change[1]) / self.depth, self.radius());
        let across = norm(&change[2..]) / radius;
        let turn = (across / slope.abs()).min(radius);
        if across > 0.0 {
            let factor = slope.signum() * turn / (across * radius);
            add_scaled(&mut self.centre, factor, &change[2..]);
            normalize(&mut self.centre);
        }
        let steeper = slope * turn * turn / (1.0 + turn.hypot(1.0));
        self.height += change[0] + steeper;
        let depth = self.height / (slope + steeper);
        if depth > 0.0 {
            let within = depth.clamp(self.depth / 3.0, self.depth * 3.0);
            self.depth = within.max(LEAST_DEPTH);
        }
        let deepest = FULL_DEPTH / rim.0[0].0;
        let shed = self.height * (1.0 - deepest / self.depth).max(0.0);
        (self.height, self.depth) = (self.height - shed, self.depth.min(deepest));
        shed
    }
}

/// The shape of a cap's edge. One neuron ends in a kink, which several concentric ones round off.
///
/// Each pair is one neuron: its depth as a multiple of the cap's, and its share of the cap's slope.
/// The multiples rise, and their mean under those shares is 1.
#[derive(Clone, Copy)]
pub(super) struct Rim(pub &'static [(f64, f64)]);

impl Rim {
    /// One neuron, and so a kink. Where two such caps overlap, they make a small peak of their own.
    pub const SHARP: Self = Self(&[(1.0, 1.0)]);
    /// A rounded rim, like that of a cluster over a uniform background.
    pub const ROUND: Self = Self(&[
        (0.25, 0.1),
        (0.55, 0.18),
        (0.85, 0.22),
        (1.15, 0.22),
        (1.45, 0.18),
        (1.75, 0.1),
    ]);

    /// Halfway between the two.
    pub const BLUNT: Self = Self(&[(0.55, 0.2), (0.85, 0.3), (1.15, 0.3), (1.45, 0.2)]);

    /// At a point with this [`drop`](Cap::drop), only the deeper neurons are active. So a cap's
    /// [`features`](Cap::features) are scaled there: the first by one factor, and the rest by another.
    pub fn factors(self, drop: f64) -> (f64, f64) {
        let active = self.0.iter().rev().take_while(|(depth, _)| drop < *depth);
        active.fold((0.0, 0.0), |(first, others), (depth, share)| {
            (first + depth * share, others + share)
        })
    }

    /// The sharp caps that add up to `caps` with this rim, but for a constant.
    pub fn sharp_caps(self, caps: &[Cap]) -> Vec<Cap> {
        let mut parts: Vec<Cap> = Vec::new();
        for cap in caps {
            let part = |depth, slope: f64| Cap::new(cap.centre.clone(), depth, slope * depth);
            // The neurons that cover the whole sphere are linear, and add up to one.
            let mut linear = 0.0;
            for (multiple, share) in self.0 {
                let (depth, slope) = (multiple * cap.depth, share * cap.height / cap.depth);
                if depth < FULL_DEPTH {
                    parts.push(part(depth, slope));
                } else {
                    linear += slope;
                }
            }
            if linear != 0.0 {
                parts.push(part(FULL_DEPTH, linear));
            }
        }
        parts
    }
}

/// The plain network whose neurons are these caps.
pub(super) fn network_of(caps: &[Cap]) -> Network {
    let directions = Matrix::from_rows(caps[0].centre.len(), caps.iter().map(|cap| &cap.centre));
    let weight = |cap: &Cap| caps.len() as f64 * cap.height / cap.depth;
    let biases: Vec<f64> = caps.iter().map(|cap| cap.depth - 1.0).collect();
    Network::new(caps.iter().map(weight).collect(), directions)
        .and_then(|network| network.with_biases(&biases))
        .expect("caps are finite")
}
