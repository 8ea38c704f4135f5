//! One patch of the circle or of 𝕊², with bounds on the mass that a Gibbs measure gives it.
//!
//! The sphere is projected from its centre onto the faces of a cube, and a patch is a square on a face.
//!
//! Over a small patch, most neurons are either off throughout, or on and therefore linear. Each of the
//! few whose kink crosses the patch lies between two parallel linear functions. So the energy is one
//! linear function, give or take a known slack. The extremes of a linear function over a cap have a
//! closed form, which makes the bounds certain: no well is too narrow for them to see.

use super::span::Span;
use crate::compute::{dot, norm};

/// A vector of the small sphere's space. On the circle its last entry is 0.
type Vector = [f64; 3];

/// One neuron slope·σ(axis·x − threshold), as its unit axis, its threshold and its slope.
type Ramp = (Vector, f64, f64);

/// The function linear·x + offset.
type Affine = (Vector, f64);

/// e^(−f) dτ, on the faces of the cube.
pub(super) struct Integrand {
    pub span: Span,
    ramps: Vec<Ramp>,
    /// The energy of the neurons that have no direction.
    constant: f64,
    /// k, the coordinates of the small sphere: 2 or 3.
    pub coordinates: usize,
    log_constant: f64,
}

/// A square on a face of the cube, or a segment on a side of the square.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    face: usize,
    centre: [f64; 2],
    half_side: f64,
    /// Sorting by this keeps neighbours together: the face, then two bits for each split.
    pub address: u64,
}

/// A patch, and what is known of the energy on it.
pub(super) struct BoundedPatch {
    pub patch: Patch,
    /// The sum of the neurons that are on throughout.
    on: Affine,
    /// The neurons whose kink may cross the patch.
    pub crossing: Vec<u32>,
    /// The logarithm of an upper bound on the patch's share of Z.
    pub log_ceiling: f64,
    /// The logarithm of the upper bound less the lower one, or −∞ if the patch is too small to split.
    pub log_error_bound: f64,
}

impl BoundedPatch {
    /// A key that sorts patches by their error bounds, that is, by how much a split could reveal.
    pub fn urgency(&self) -> (i64, u64) {
        // With its other bits flipped if it is negative, a float sorts as an integer does.
        let bits = self.log_error_bound.to_bits() as i64;
        (bits ^ (bits >> 63 & i64::MAX), self.patch.address)
    }
}

/// The addresses have room for this many splits, which leave a side of 4·10⁻⁹.
const MAX_SPLITS: i32 = 29;

impl Integrand {
    pub fn new(span: Span) -> Self {
        let network = &span.network;
        let (mut ramps, mut constant) = (Vec::new(), 0.0);
        for (weight, direction, bias) in network.terms() {
            let (weight, length) = (weight / network.neuron_count() as f64, norm(direction));
            if length == 0.0 {
                constant += weight * bias.max(0.0);
            } else if weight != 0.0 {
                let axis = std::array::from_fn(|i| direction.get(i).map_or(0.0, |x| x / length));
                ramps.push((axis, -bias / length, weight * length));
            }
        }
        Self {
            ramps,
            constant,
            coordinates: network.dimension(),
            log_constant: span.log_constant(),
            span,
        }
    }

    /// The faces of the cube, which cover the sphere.
    pub fn faces(&self) -> impl Iterator<Item = BoundedPatch> {
        let all = Vec::from_iter(0..self.ramps.len() as u32);
        (0..2 * self.coordinates).map(move |face| {
            let patch = Patch {
                face,
                centre: [0.0; 2],
                half_side: 1.0,
                address: (face as u64) << (2 * MAX_SPLITS),
            };
            self.bound(patch, ([0.0; 3], self.constant), &all)
        })
    }

    /// The halves of a segment, or the quarters of a square.
    pub fn split(&self, parent: &BoundedPatch) -> impl Iterator<Item = BoundedPatch> {
        (0..1u64 << (self.coordinates - 1)).map(move |corner| {
            let mut patch = parent.patch;
            patch.half_side /= 2.0;
            for side in 0..self.coordinates - 1 {
                patch.centre[side] += [-1.0, 1.0][corner as usize >> side & 1] * patch.half_side;
            }
            patch.address += corner * (patch.half_side * f64::from(1 << MAX_SPLITS)).powi(2) as u64;
            self.bound(patch, parent.on, &parent.crossing)
        })
    }

    /// The point of the sphere at `place` ∈ [−1, 1]ᵏ⁻¹ in the patch, and its distance from the
    /// centre when it was on the cube.
    fn project(&self, patch: &Patch, place: [f64; 2]) -> (Vector, f64) {
        let mut x = [0.0; 3];
        let normal = patch.face / 2;
        x[normal] = [1.0, -1.0][patch.face % 2];
        for side in 0..self.coordinates - 1 {
            x[(normal + 1 + side) % self.coordinates] =
                patch.centre[side] + place[side] * patch.half_side;
        }
        let distance = norm(&x);
        (x.map(|x| x / distance), distance)
    }

    /// The point at `place` in the patch, and the logarithm of the patch's τ-measure if τ were
    /// everywhere as dense as there.
    pub fn node(&self, patch: &Patch, place: [f64; 2]) -> (Vector, f64) {
        let (x, distance) = self.project(patch, place);
        let last_coordinate = x[self.coordinates - 1].abs();
        (x, self.log_measure(patch, distance, last_coordinate))
    }

    fn log_measure(&self, patch: &Patch, distance: f64, last_coordinate: f64) -> f64 {
        let area = (2.0 * patch.half_side / distance).powi(self.coordinates as i32 - 1) / distance;
        let hidden = match self.span.hidden_dimensions() {
            0 => 0.0,
            power => power as f64 * last_coordinate.ln(),
        };
        self.log_constant + area.ln() + hidden
    }

    /// Bounds the integrand on `patch`. The neurons that are on throughout its parent add up to
    /// `on`, and the `undecided` ones are those whose kink may cross the parent.
    fn bound(&self, patch: Patch, on: Affine, undecided: &[u32]) -> BoundedPatch {
        let (mut linear, mut offset) = on;
        let sides = &patch.centre[..self.coordinates - 1];
        let distance = |shift: f64| {
            let squares = sides.iter().map(|u| (u.abs() + shift).max(0.0).powi(2));
            (1.0 + squares.sum::<f64>()).sqrt()
        };
        let (nearest, farthest) = (distance(-patch.half_side), distance(patch.half_side));
        let radius = patch.half_side * (sides.len() as f64).sqrt() / nearest;
        let range = range_over_cap(self.project(&patch, [0.0; 2]).0, radius);

        let mut crossing = Vec::new();
        let (mut chords, mut least, mut most) = ([0.0; 3], 0.0, 0.0);
        for &index in undecided {
            let (axis, threshold, slope) = &self.ramps[index as usize];
            let [low, high] = range(axis, 1.0).map(|t| t - threshold);
            if low >= 0.0 {
                linear = std::array::from_fn(|i| linear[i] + slope * axis[i]);
                offset -= slope * threshold;
            } else if high > 0.0 {
                // On [low, high], σ(t) lies between λt and its chord λ(t − low).
                let tilt = slope * high / (high - low);
                chords = std::array::from_fn(|i| chords[i] + tilt * axis[i]);
                least += (-tilt * low).min(0.0) - tilt * threshold;
                most += (-tilt * low).max(0.0) - tilt * threshold;
                crossing.push(index);
            }
        }
        let total: Vector = std::array::from_fn(|i| linear[i] + chords[i]);
        let [low, high] = range(&total, norm(&total));
        let last_axis = std::array::from_fn(|i| f64::from(i + 1 == self.coordinates));
        let [south, north] = range(&last_axis, 1.0);
        let log_ceiling =
            self.log_measure(&patch, nearest, north.max(-south)) - (offset + least + low);
        let log_floor =
            self.log_measure(&patch, farthest, south.max(-north).max(0.0)) - (offset + most + high);
        let log_error_bound = match patch.half_side > 0.5f64.powi(MAX_SPLITS) {
            true => log_ceiling + (-(log_floor - log_ceiling).min(0.0).exp_m1()).ln(),
            false => f64::NEG_INFINITY,
        };
        BoundedPatch {
            patch,
            on: (linear, offset),
            crossing,
            log_ceiling,
            log_error_bound,
        }
    }
}

/// A function that gives the least and the greatest v·x, for a vector v and its length, over the
/// points x within the angle `radius` of `centre`.
fn range_over_cap(centre: Vector, radius: f64) -> impl Fn(&Vector, f64) -> [f64; 2] {
    let (sin, cos) = radius.sin_cos();
    move |v, length| {
        let along = dot(v, &centre);
        let across = (length * length - along * along).max(0.0).sqrt();
        let greatest = |along: f64| match along >= length * cos {
            true => length,
            false => along * cos + across * sin,
        };
        [-greatest(-along), greatest(along)]
    }
}
