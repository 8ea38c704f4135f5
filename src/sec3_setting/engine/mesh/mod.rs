//! Adaptive quadrature and exact sampling, where a network lives on the circle or on 𝕊².
//!
//! Starting from the faces of a cube, the patch with the largest error bound is split, again and
//! again. The patches end up small where the measure is sharp and heavy. Gauss's rule on each then
//! gives log Z, and their upper bounds form an envelope for rejection sampling.

mod patch;
mod span;

use std::collections::BinaryHeap;
use std::collections::VecDeque;

use patch::{Integrand, Patch};
use span::{MAX_COORDINATES, Span};

use super::log_partition::LogPartition;
use super::weights::{pick, running_totals, systematic_picks};
use crate::compute::{Matrix, Stream, norm};
use crate::sec3_setting::{DiscreteGibbs, Energy, Network, Quadrature};

/// Gauss–Legendre rules on [−1, 1], as nodes with weights that add up to 1.
const GAUSS_2: [(f64, f64); 2] = [
    (-0.577_350_269_189_625_7, 0.5),
    (0.577_350_269_189_625_7, 0.5),
];
const GAUSS_3: [(f64, f64); 3] = [
    (-0.774_596_669_241_483_4, 5.0 / 18.0),
    (0.0, 8.0 / 18.0),
    (0.774_596_669_241_483_4, 5.0 / 18.0),
];

/// If Z is less than this share of the envelope, the patches have not resolved the measure: mass
/// could lie between the nodes, and rejection would be slow.
const LEAST_ACCEPTANCE: f64 = 0.05;
/// Splitting stops when the patches list this many neurons in all, at four bytes each.
const MAX_CROSSINGS: usize = 1 << 26;
/// Patches that hold less than this share of the envelope are left out of the quadrature.
const WEIGHTLESS: f64 = 1e-18;
const BATCH: usize = 4096;

/// A partition of the sphere that follows one network's Gibbs measure.
pub(crate) struct Mesh {
    span: Span,
    integrand: Integrand,
    /// Each patch with its share of the envelope, neighbours together.
    patches: Vec<(Patch, f64)>,
    running_shares: Vec<f64>,
    /// The logarithm of the envelope's mass, which is certainly at least log Z.
    log_envelope: f64,
}

impl Mesh {
    /// Up to this dimension, every network has a mesh.
    pub(crate) const MAX_DIMENSION: usize = MAX_COORDINATES;

    /// The coarsest of ever finer meshes whose log Z is well within `error`, or else the finest.
    pub(super) fn resolving(network: &Network, error: f64) -> Option<(Self, LogPartition)> {
        // Each with its splits, and the error that is not worth the cost of the next.
        let meshes = [(4_000, 0.1 * error), (32_000, 2.0 * error), (256_000, 0.0)];
        let mut finest = None;
        for (splits, enough) in meshes {
            let mesh = Self::new(network, splits)?;
            let log_z = mesh.log_partition();
            finest = Some((mesh, log_z));
            if log_z.trusted && log_z.error <= enough {
                break;
            }
        }
        finest
    }

    /// The mesh after `splits` splits, or an eighth as many on the circle. `None` if the
    /// network lives on no sphere that small.
    pub(crate) fn new(network: &Network, splits: usize) -> Option<Self> {
        let span = Span::of(network)?;
        let integrand = Integrand::new(&span);
        let mut heap: BinaryHeap<_> = integrand.faces().map(Box::new).collect();
        let mut crossings: usize = heap.iter().map(|face| face.crossing.len()).sum();
        let is_circle = integrand.coordinates == 2;
        for _ in 0..if is_circle { splits / 8 } else { splits } {
            if crossings > MAX_CROSSINGS || !heap.peek()?.log_error_bound.is_finite() {
                break;
            }
            let worst = heap.pop()?;
            crossings -= worst.crossing.len();
            for part in integrand.split(&worst) {
                crossings += part.crossing.len();
                heap.push(Box::new(part));
            }
        }
        let mut parts = heap.into_vec();
        parts.sort_by_cached_key(|part| part.patch.address);
        let envelope =
            DiscreteGibbs::from_log_masses(parts.iter().map(|p| p.log_ceiling).collect());
        let shares = envelope.probabilities();
        Some(Self {
            span,
            integrand,
            running_shares: running_totals(shares.iter().copied()),
            patches: parts.iter().map(|part| part.patch).zip(shares).collect(),
            log_envelope: envelope.log_partition(),
        })
    }

    /// log Z by the three-point rule. Its error is how far the two-point rule disagrees: in
    /// total, plus patch by patch as if those errors were independent.
    pub(crate) fn log_partition(&self) -> LogPartition {
        let (fine, coarse) = (self.masses(&GAUSS_3), self.masses(&GAUSS_2));
        let acceptance: f64 = fine.iter().sum();
        let gap = |(fine, coarse)| (fine - coarse) / acceptance;
        let gaps: Vec<f64> = fine.iter().zip(coarse).map(gap).collect();
        let error = gaps.iter().sum::<f64>().abs() + norm(&gaps);
        let value = self.log_envelope + acceptance.ln();
        LogPartition::new(value, error, acceptance >= LEAST_ACCEPTANCE)
    }

    /// The mass of each patch by the product `rule`, as a share of the envelope.
    fn masses(&self, rule: &[(f64, f64)]) -> Vec<f64> {
        let across = if self.integrand.coordinates == 2 {
            &[(0.0, 1.0)]
        } else {
            rule
        };
        let places: Vec<_> = rule
            .iter()
            .flat_map(|&(u, a)| across.iter().map(move |&(v, b)| ([u, v], a * b)))
            .collect();
        let patches: Vec<_> = self
            .patches
            .iter()
            .filter(|(_, share)| *share > WEIGHTLESS)
            .collect();
        let mut masses = Vec::with_capacity(patches.len());
        for patches in patches.chunks(BATCH) {
            let nodes = patches
                .iter()
                .flat_map(|(patch, _)| places.iter().map(move |(place, _)| (patch, *place)));
            let (nodes, log_measures) = self.nodes(nodes);
            let energies = self.span.network.energies(&nodes);
            let weights = places.iter().map(|(_, weight)| weight).cycle();
            let terms: Vec<f64> = (log_measures.iter().zip(energies).zip(weights))
                .map(|((measure, f), weight)| weight * (measure - f - self.log_envelope).exp())
                .collect();
            masses.extend(terms.chunks(places.len()).map(|t| t.iter().sum::<f64>()));
        }
        masses
    }

    fn nodes<'a>(&self, places: impl Iterator<Item = (&'a Patch, [f64; 2])>) -> (Matrix, Vec<f64>) {
        let (mut nodes, mut log_measures) = (Vec::new(), Vec::new());
        for (patch, place) in places {
            let (x, log_measure) = self.integrand.node(patch, place);
            nodes.extend_from_slice(&x[..self.integrand.coordinates]);
            log_measures.push(log_measure);
        }
        (Matrix::new(self.integrand.coordinates, nodes), log_measures)
    }

    /// A uniform point in each picked patch, and log dτ/dq there, for q the normalised envelope.
    fn propose(&self, picks: &[usize], stream: &mut Stream) -> (Matrix, Vec<f64>) {
        let mut place = || [(); 2].map(|()| 2.0 * stream.uniform() - 1.0);
        let places = picks.iter().map(|&pick| (&self.patches[pick].0, place()));
        let (points, mut log_ratios) = self.nodes(places);
        for (ratio, &pick) in log_ratios.iter_mut().zip(picks) {
            *ratio -= self.patches[pick].1.ln();
        }
        (points, log_ratios)
    }

    /// `count` fresh nodes spread evenly over the envelope, with weights that make them stand for
    /// τ. They serve any energy near the one that the mesh was built for.
    pub(crate) fn quadrature(&self, count: usize, stream: &mut Stream) -> Quadrature {
        let picks = systematic_picks(&self.running_shares, count, stream);
        let (nodes, log_ratios) = self.propose(&picks, stream);
        Quadrature::from_log_ratios(self.span.lift(nodes, stream), log_ratios)
    }

    /// `count` exact, independent draws, a block at a time. Call it only if
    /// [`log_partition`](Self::log_partition) is trusted, which bounds the number of rejections.
    pub(crate) fn draws(&self, count: usize, mut stream: Stream) -> impl Iterator<Item = Matrix> {
        let width = self.integrand.coordinates;
        // Lifting draws from the stream too, and comes after the last point of the small sphere.
        let ahead = if self.span.hidden_dimensions() > 0 {
            count
        } else {
            BATCH
        };
        let mut accepted = VecDeque::with_capacity((ahead + BATCH) * width);
        (0..count).step_by(BATCH).map(move |done| {
            while accepted.len() < ahead.min(count - done) * width {
                let picks: Vec<usize> = (0..BATCH)
                    .map(|_| pick(&self.running_shares, stream.uniform()))
                    .collect();
                let (points, log_ratios) = self.propose(&picks, &mut stream);
                let energies = self.span.network.energies(&points);
                for ((x, log_ratio), f) in points.rows().zip(log_ratios).zip(energies) {
                    if stream.uniform() < (log_ratio - f - self.log_envelope).exp() {
                        accepted.extend(x);
                    }
                }
            }
            let block = accepted.drain(..BATCH.min(count - done) * width).collect();
            self.span.lift(Matrix::new(width, block), &mut stream)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sec5_algorithms::Space;

    #[test]
    fn the_envelope_is_never_below_the_density() {
        let mut stream = Stream::new(1);
        for (dimension, neurons) in [(2, 40), (3, 40), (9, 1), (30, 2)] {
            for splits in [0, 30, 1000] {
                let mut network = Space::F1.initial_network(neurons, dimension, &mut stream);
                network
                    .parameters_mut()
                    .0
                    .iter_mut()
                    .for_each(|w| *w *= 300.0);
                let biases: Vec<f64> = (0..neurons).map(|_| 0.3 * stream.normal()).collect();
                let mesh = Mesh::new(&network.with_biases(&biases).unwrap(), splits).unwrap();
                let held = (0..mesh.patches.len()).filter(|&patch| mesh.patches[patch].1 > 0.0);
                let picks: Vec<usize> = held.cycle().take(20_000).collect();
                let (points, log_ratios) = mesh.propose(&picks, &mut stream);
                for (log_ratio, f) in log_ratios.iter().zip(mesh.span.network.energies(&points)) {
                    assert!(
                        log_ratio - f <= mesh.log_envelope + 1e-9,
                        "D = {dimension}, {splits} splits"
                    );
                }
            }
        }
    }
}
