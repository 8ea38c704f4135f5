//! Adaptive quadrature and exact sampling, where a network lives on the circle or on 𝕊².
//!
//! Starting from the faces of a cube, the cell whose mass is most in doubt is split, again and
//! again. The cells end up small where the measure is sharp and heavy. Gauss's rule on each then
//! gives log Z, and their upper bounds form an envelope for rejection sampling.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::cell::{Cell, Integrand, Patch};
use super::span::{MAX_COORDINATES, Span};
use super::weights::{pick, running_totals, systematic_picks};
use super::{DiscreteGibbs, Energy, LogPartition, Network, Quadrature};
use crate::compute::{Matrix, Stream};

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

/// If Z is less than this share of the envelope, the cells have not resolved the measure: mass
/// could lie between the nodes, and rejection would be slow.
const LEAST_ACCEPTANCE: f64 = 0.05;
/// Splitting stops when the cells list this many neurons in all, at four bytes each.
const MAX_CROSSINGS: usize = 1 << 26;
/// Cells that hold less than this share of the envelope are left out of the quadrature.
const WEIGHTLESS: f64 = 1e-18;
const BATCH: usize = 4096;

/// A partition of the sphere that follows one network's Gibbs measure.
pub(crate) struct Cells {
    span: Span,
    integrand: Integrand,
    /// Each patch with its share of the envelope, neighbours together.
    patches: Vec<(Patch, f64)>,
    running_shares: Vec<f64>,
    /// The logarithm of the envelope's mass, which is certainly at least log Z.
    log_envelope: f64,
}

/// Orders cells by how much splitting them could reveal.
struct ByDoubt(Box<Cell>, f64);

impl ByDoubt {
    fn new(cell: Cell) -> Self {
        let doubt = if cell.patch.can_split() {
            cell.log_doubt
        } else {
            f64::NEG_INFINITY
        };
        Self(Box::new(cell), doubt)
    }
}

impl Ord for ByDoubt {
    fn cmp(&self, other: &Self) -> Ordering {
        self.1.total_cmp(&other.1)
    }
}

impl PartialOrd for ByDoubt {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ByDoubt {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for ByDoubt {}

impl Cells {
    /// Up to this dimension, every network has cells.
    pub(crate) const MAX_DIMENSION: usize = MAX_COORDINATES;

    /// The partition after `splits` splits, or an eighth as many on the circle. `None` if the
    /// network lives on no sphere that small.
    pub(crate) fn new(network: &Network, splits: usize) -> Option<Self> {
        let span = Span::of(network)?;
        let integrand = Integrand::new(&span);
        let mut heap: BinaryHeap<ByDoubt> = integrand.faces().map(ByDoubt::new).collect();
        let mut crossings: usize = heap.iter().map(|face| face.0.crossing.len()).sum();
        for _ in 0..if integrand.coordinates == 2 {
            splits / 8
        } else {
            splits
        } {
            if crossings > MAX_CROSSINGS || !heap.peek()?.1.is_finite() {
                break;
            }
            let ByDoubt(cell, _) = heap.pop()?;
            crossings -= cell.crossing.len();
            for part in integrand.split(&cell) {
                crossings += part.crossing.len();
                heap.push(ByDoubt::new(part));
            }
        }
        let mut cells = heap.into_vec();
        cells.sort_by_cached_key(|cell| cell.0.patch.address);
        let envelope =
            DiscreteGibbs::from_log_masses(cells.iter().map(|cell| cell.0.log_ceiling).collect());
        let shares = envelope.probabilities();
        Some(Self {
            span,
            integrand,
            running_shares: running_totals(shares.iter().copied()),
            patches: cells.iter().map(|cell| cell.0.patch).zip(shares).collect(),
            log_envelope: envelope.log_partition(),
        })
    }

    /// log Z by the three-point rule. Its error is how far the two-point rule disagrees: in
    /// total, plus cell by cell as if those errors were independent.
    pub(crate) fn log_partition(&self) -> LogPartition {
        let (fine, coarse) = (self.masses(&GAUSS_3), self.masses(&GAUSS_2));
        let acceptance: f64 = fine.iter().sum();
        let gaps = || {
            fine.iter()
                .zip(&coarse)
                .map(|(fine, coarse)| (fine - coarse) / acceptance)
        };
        let error = gaps().sum::<f64>().abs() + gaps().map(|gap| gap * gap).sum::<f64>().sqrt();
        LogPartition::new(
            self.log_envelope + acceptance.ln(),
            error,
            acceptance >= LEAST_ACCEPTANCE,
        )
    }

    /// The mass of each cell by the product `rule`, as a share of the envelope.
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
            for (log_measures, energies) in log_measures
                .chunks(places.len())
                .zip(energies.chunks(places.len()))
            {
                let terms = log_measures.iter().zip(energies).zip(&places);
                masses.push(
                    terms
                        .map(|((measure, f), (_, weight))| {
                            weight * (measure - f - self.log_envelope).exp()
                        })
                        .sum(),
                );
            }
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

    /// A uniform point in each picked cell, and log dτ/dq there, for q the normalised envelope.
    fn propose(&self, picks: &[usize], stream: &mut Stream) -> (Matrix, Vec<f64>) {
        let places = picks.iter().map(|&cell| {
            (
                &self.patches[cell].0,
                [(); 2].map(|()| 2.0 * stream.uniform() - 1.0),
            )
        });
        let (points, mut log_ratios) = self.nodes(places);
        log_ratios
            .iter_mut()
            .zip(picks)
            .for_each(|(ratio, &cell)| *ratio -= self.patches[cell].1.ln());
        (points, log_ratios)
    }

    /// `count` fresh nodes spread evenly over the envelope, with weights that make them stand for
    /// τ. They serve any energy near the one that the cells were built for.
    pub(crate) fn quadrature(&self, count: usize, stream: &mut Stream) -> Quadrature {
        let (nodes, log_ratios) = self.propose(
            &systematic_picks(&self.running_shares, count, stream),
            stream,
        );
        Quadrature::from_log_ratios(self.span.lift(nodes, stream), log_ratios)
    }

    /// `count` exact, independent draws. Call it only if [`log_partition`](Self::log_partition) is
    /// trusted, which bounds the number of rejections.
    pub(crate) fn sample(&self, count: usize, stream: &mut Stream) -> Matrix {
        let width = self.integrand.coordinates;
        let mut accepted = Vec::with_capacity(count * width);
        while accepted.len() < count * width {
            let picks: Vec<usize> = (0..BATCH)
                .map(|_| pick(&self.running_shares, stream.uniform()))
                .collect();
            let (points, log_ratios) = self.propose(&picks, stream);
            for ((x, log_ratio), f) in points
                .rows()
                .zip(log_ratios)
                .zip(self.span.network.energies(&points))
            {
                if stream.uniform() < (log_ratio - f - self.log_envelope).exp() {
                    accepted.extend_from_slice(x);
                }
            }
        }
        accepted.truncate(count * width);
        self.span.lift(Matrix::new(width, accepted), stream)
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
                let cells = Cells::new(&network.with_biases(&biases).unwrap(), splits).unwrap();
                let held = (0..cells.patches.len()).filter(|&cell| cells.patches[cell].1 > 0.0);
                let picks: Vec<usize> = held.cycle().take(20_000).collect();
                let (points, log_ratios) = cells.propose(&picks, &mut stream);
                for (log_ratio, f) in log_ratios.iter().zip(cells.span.network.energies(&points)) {
                    assert!(
                        log_ratio - f <= cells.log_envelope + 1e-9,
                        "D = {dimension}, {splits} splits"
                    );
                }
            }
        }
    }
}
