//! Adaptive quadrature and exact sampling, where a network lives on the circle or on 𝕊².
//!
//! The sphere is cut into patches, and on each the density has a certain upper and lower bound. The
//! patch whose bounds are furthest apart in mass is split, again and again. So the patches end up small
//! where the measure is sharp and heavy. Gauss's rule on each patch then gives log Z. The upper bounds
//! together form an *envelope* above the density, from which rejection gives exact draws.
//!
//! Tempering would serve these networks too, but far less well. On the fit of `examples/data/storms.csv`,
//! the mesh gives log Z to 2·10⁻⁵ in 0.03 s, and 100,000 draws in 0.02 s. Tempering gives it to 2·10⁻³ in
//! 0.7 s, and the draws in 2.3 s. And only the mesh is certain to miss no well.

mod patch;
mod span;

use std::collections::BTreeMap;
use std::iter::repeat;

use patch::{BoundedPatch, Integrand, Patch};
use span::{MAX_COORDINATES, Span};

use super::log_partition::LogPartition;
use super::weights::{pick, running_totals, systematic_picks};
use crate::compute::{Matrix, Stream, add_scaled, dot, norm};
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
    integrand: Integrand,
    /// Each patch with its share of the envelope, neighbours together.
    patches: Vec<(Patch, f64)>,
    running_shares: Vec<f64>,
    /// The logarithm of the envelope's mass, which is certainly at least log Z.
    pub(super) log_envelope: f64,
}

impl Mesh {
    /// Up to this dimension, every network has a mesh.
    pub(crate) const MAX_DIMENSION: usize = MAX_COORDINATES;

    /// Tries ever finer meshes until log Z is good to about `error`. Returns the last, with its log Z.
    pub(super) fn resolving(network: &Network, error: f64) -> Option<(Self, LogPartition)> {
        // Each mesh's splits, and the error at which the next, eight times as costly, is not worth it.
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
        let integrand = Integrand::new(Span::of(network)?);
        let entry = |part: BoundedPatch| (part.urgency(), Box::new(part));
        let mut queue = BTreeMap::from_iter(integrand.faces().map(entry));
        let mut crossings: usize = queue.values().map(|face| face.crossing.len()).sum();
        let is_circle = integrand.coordinates == 2;
        for _ in 0..if is_circle { splits / 8 } else { splits } {
            let worst = queue.last_entry()?;
            if crossings > MAX_CROSSINGS || !worst.get().log_error_bound.is_finite() {
                break;
            }
            let worst = worst.remove();
            crossings -= worst.crossing.len();
            for part in integrand.split(&worst) {
                crossings += part.crossing.len();
                queue.extend([entry(part)]);
            }
        }
        let mut parts = Vec::from_iter(queue.into_values());
        parts.sort_by_cached_key(|part| part.patch.address);
        let envelope =
            DiscreteGibbs::from_log_masses(parts.iter().map(|p| p.log_ceiling).collect());
        let shares = envelope.probabilities();
        Some(Self {
            integrand,
            running_shares: running_totals(shares.iter().copied()),
            patches: parts.iter().map(|part| part.patch).zip(shares).collect(),
            log_envelope: envelope.log_partition(),
        })
    }

    /// log Z by Gauss's three-point rule. Its error is how far the two-point rule disagrees. That is
    /// counted in total, and again patch by patch, since the disagreements may cancel by luck.
    pub(crate) fn log_partition(&self) -> LogPartition {
        let (fine, coarse) = (self.masses(&GAUSS_3), self.masses(&GAUSS_2));
        let acceptance: f64 = fine.iter().sum();
        let gap = |(fine, coarse)| (fine - coarse) / acceptance;
        let gaps: Vec<f64> = fine.iter().zip(coarse).map(gap).collect();
        let error = gaps.iter().sum::<f64>().abs() + norm(&gaps);
        let value = self.log_envelope + acceptance.ln();
        LogPartition::new(value, error, acceptance >= LEAST_ACCEPTANCE)
    }

    /// The mass of each patch by the `rule` in each direction, as a share of the envelope.
    fn masses(&self, rule: &[(f64, f64)]) -> Vec<f64> {
        let is_circle = self.integrand.coordinates == 2;
        let across = if is_circle { &[(0.0, 1.0)] } else { rule };
        let row = |&(u, a): &(f64, f64)| across.iter().map(move |&(v, b)| ([u, v], a * b));
        let (places, weights): (Vec<_>, Vec<_>) = rule.iter().flat_map(row).unzip();
        let held = Vec::from_iter(self.patches.iter().filter(|(_, share)| *share > WEIGHTLESS));
        let mut masses = Vec::with_capacity(held.len());
        for patches in held.chunks(BATCH) {
            let within = |(patch, _): &&(Patch, f64)| repeat(*patch).zip(places.iter().copied());
            let (nodes, log_measures) = self.nodes(patches.iter().flat_map(within));
            let terms = log_measures.iter().zip(self.energies(&nodes));
            let terms = Vec::from_iter(terms.map(|(m, f)| (m - f - self.log_envelope).exp()));
            masses.extend(terms.chunks(places.len()).map(|own| dot(&weights, own)));
        }
        masses
    }

    /// f at points of the small sphere.
    fn energies(&self, points: &Matrix) -> Vec<f64> {
        self.integrand.span.network.energies(points)
    }

    /// [`Integrand::node`] for each of these places.
    fn nodes(&self, places: impl Iterator<Item = (Patch, [f64; 2])>) -> (Matrix, Vec<f64>) {
        let width = self.integrand.coordinates;
        let nodes = places.map(|(patch, place)| self.integrand.node(&patch, place));
        let (points, log_measures): (Vec<_>, Vec<_>) = nodes.unzip();
        let rows = points.iter().map(|x| &x[..width]);
        (Matrix::from_rows(width, rows), log_measures)
    }

    /// A uniform point in each picked patch, and log dτ/dq there, for q the normalised envelope.
    fn propose(&self, picks: &[usize], stream: &mut Stream) -> (Matrix, Vec<f64>) {
        let mut place = || [(); 2].map(|()| 2.0 * stream.uniform() - 1.0);
        let places = picks.iter().map(|&pick| (self.patches[pick].0, place()));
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
        Quadrature::from_log_ratios(self.integrand.span.lift(nodes, stream), log_ratios)
    }

    /// `count` independent draws from the envelope, with their log-weights. None passes `log_envelope`.
    pub(super) fn proposals(&self, count: usize, stream: &mut Stream) -> (Matrix, Vec<f64>) {
        let picks = (0..count).map(|_| pick(&self.running_shares, stream.uniform()));
        let (points, mut log_weights) = self.propose(&Vec::from_iter(picks), stream);
        add_scaled(&mut log_weights, -1.0, &self.energies(&points));
        (self.integrand.span.lift(points, stream), log_weights)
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
                for (log_ratio, f) in log_ratios.iter().zip(mesh.energies(&points)) {
                    assert!(
                        log_ratio - f <= mesh.log_envelope + 1e-9,
                        "D = {dimension}, {splits} splits"
                    );
                }
            }
        }
    }

    #[test]
    fn the_bounds_of_each_patch_hold_its_mass_and_close_in_on_it() {
        let mut stream = Stream::new(1);
        for (dimension, neurons) in [(2, 6), (3, 6), (5, 1), (4, 2)] {
            let mut network = Space::F1.initial_network(neurons, dimension, &mut stream);
            let (weights, directions) = network.parameters_mut();
            weights.iter_mut().for_each(|w| *w *= 30.0);
            // A neuron without a direction adds a constant.
            directions[..dimension * usize::from(neurons > 2)].fill(0.0);
            let biases = Vec::from_iter((0..neurons).map(|j| 0.2 - 0.1 * j as f64));
            let mesh = Mesh::new(&network.with_biases(&biases).unwrap(), 0).unwrap();
            let (mut parts, mut gaps) = (Vec::from_iter(mesh.integrand.faces()), Vec::new());
            for _ in 0..5 {
                for part in &parts {
                    let places = (0..25).map(|k| [k / 5, k % 5].map(|i| f64::from(i) / 2.0 - 1.0));
                    let (nodes, log_measures) = mesh.nodes(repeat(part.patch).zip(places));
                    let least = 1.0 - (part.log_error_bound - part.log_ceiling).exp();
                    for (log_measure, f) in log_measures.iter().zip(mesh.energies(&nodes)) {
                        let share = (log_measure - f - part.log_ceiling).exp();
                        assert!(
                            (least - 1e-9..=1.0 + 1e-9).contains(&share),
                            "D = {dimension}"
                        );
                    }
                }
                gaps.push(
                    parts
                        .iter()
                        .map(|part| part.log_error_bound.exp())
                        .sum::<f64>(),
                );
                parts = parts
                    .iter()
                    .flat_map(|part| mesh.integrand.split(part))
                    .collect();
            }
            // The bounds are of first order in a patch's side.
            assert!(
                (1.7..2.6).contains(&(gaps[3] / gaps[4])),
                "D = {dimension}: {gaps:?}"
            );
        }
    }
}
