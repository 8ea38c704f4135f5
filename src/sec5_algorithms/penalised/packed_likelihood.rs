//! A loss of one layer of neurons, on points that are packed once for a thousand passes.
//!
//! The loss is the cross-entropy (1), or that of [noise contrast](crate::sec5_algorithms::cnce).
//! Both see f = Σⱼ wⱼ σ(uⱼ·z) only through its values at fixed points. With c(z) the loss's slope in
//! the value at z, the slope along a new neuron u is its *moment error*:
//!
//! > e(u) = Σ c(z) σ(u·z).
//!
//! Under the likelihood that is the neuron's mean over the data, less its mean under the model.

use std::iter::zip;

use super::ksd_hessian::per_neuron;
use super::problem::nodes_suffice;
use crate::compute::dense::product;
use crate::compute::packed::{Packed, Sums};
use crate::compute::{Matrix, add_scaled, corners};
use crate::sec3_setting::cube::corner_of;
use crate::sec3_setting::{Points, Quadrature};
use crate::sec5_algorithms::cnce::{Contrast, logistic};

/// It remembers the model that it was last evaluated [`at`](Self::at).
pub(super) struct PackedLikelihood<'a> {
    pub n: usize,
    pub dimension: usize,
    pub biases: bool,
    /// Whether the points lie on a cube. Any nodes are then all its corners.
    pub is_on_cube: bool,
    /// 𝔼_τ σ(u·z)² for a unit neuron: the scale of the loss's curvature in uⱼ.
    pub curvature: f64,
    /// The data, with their copies if there are any, and c there.
    points: Packed,
    slopes: Vec<f32>,
    rest: Rest<'a>,
    /// The corner of each point, if they lie on a cube and a sum over all its corners is quicker.
    corners: Option<Vec<usize>>,
}

enum Rest<'a> {
    Nodes(Nodes),
    /// The copies, and the energy at every point.
    Copies(&'a Contrast, Vec<f64>),
}

/// The model's side of the likelihood.
struct Nodes {
    points: Packed,
    count: usize,
    log_weights: Vec<f32>,
    log_masses: Vec<f32>,
    log_partition: f64,
    /// The probability of each node, once it has been asked for.
    masses: std::cell::OnceCell<Vec<f32>>,
}

impl Nodes {
    /// Takes the energy of each node, where all have one weight.
    fn weigh(&mut self, energies: &[f32]) {
        let lowest = energies.iter().copied().fold(f32::MAX, f32::min);
        let mut masses = Vec::from_iter(energies.iter().map(|f| (lowest - f).max(-60.0).exp()));
        let total: f64 = masses.iter().map(|&mass| f64::from(mass)).sum();
        masses.iter_mut().for_each(|mass| *mass /= total as f32);
        self.log_partition = (total / masses.len() as f64).ln() - f64::from(lowest);
        self.masses = masses.into();
    }

    fn masses(&self) -> &[f32] {
        // The floor keeps products from being subnormal, and slow.
        let mass = |&log: &f32| f32::exp(((f64::from(log) - self.log_partition) as f32).max(-60.0));
        let masses = || self.log_masses.iter().map(mass).collect();
        self.masses.get_or_init(masses)
    }
}

fn pack(points: &Matrix, biases: bool) -> Packed {
    let stretch = (if biases { points.width() as f64 } else { 1.0 }).sqrt();
    Packed::new(points, stretch, biases.then_some(1.0))
}

impl<'a> PackedLikelihood<'a> {
    pub fn new(data: &Points, nodes: &Quadrature, biases: bool) -> Self {
        assert!(!data.is_empty() && !nodes.nodes().is_empty(), "no points");
        assert_eq!(nodes.nodes().width(), data.width(), "the dimensions differ");
        let points = pack(nodes.nodes(), biases);
        let log_weights = points.column(nodes.log_weights().iter().copied(), f32::NEG_INFINITY);
        let rest = Rest::Nodes(Nodes {
            points,
            count: nodes.nodes().len(),
            log_masses: log_weights.clone(),
            log_weights,
            log_partition: 0.0,
            masses: Default::default(),
        });
        Self::on(data, data.len(), biases, nodes.is_exact, rest)
    }

    pub fn conditional(contrast: &'a Contrast, biases: bool) -> Self {
        let points = &contrast.points;
        let rest = Rest::Copies(contrast, vec![0.0; points.len()]);
        Self::on(points, contrast.n, biases, contrast.are_flips, rest)
    }

    fn on(points: &Matrix, n: usize, biases: bool, is_on_cube: bool, rest: Rest<'a>) -> Self {
        let dimension = points.width();
        let has_nodes = matches!(rest, Rest::Nodes(_));
        let is_dense = is_on_cube && (has_nodes || 4 * points.len() > 1 << dimension);
        let is_quicker = is_dense && biases && dimension >= corners::LOW;
        let corners = is_quicker.then(|| points.rows().map(corner_of).collect());
        let points = pack(points, biases);
        Self {
            n,
            dimension,
            biases,
            is_on_cube,
            curvature: if biases { 0.5 } else { 0.5 / dimension as f64 },
            slopes: points.column(vec![(n as f64).recip(); n], 0.0),
            points,
            rest,
            corners,
        }
    }

    pub fn set_probabilities(&mut self, probabilities: Vec<f64>) {
        assert!(matches!(self.rest, Rest::Nodes(_)), "not a likelihood");
        assert_eq!(probabilities.len(), self.n, "one for each point");
        self.slopes = self.points.column(probabilities, 0.0);
    }

    /// R, and ∇e at each neuron.
    pub fn at(&mut self, neurons: &Matrix, weights: &[f64]) -> Sums {
        let on_cube = self.corners.as_ref().map(|own| {
            let table = corners::energies(neurons, weights);
            let energies = Vec::from_iter(own.iter().map(|&k| f64::from(table[k])));
            (energies, table)
        });
        let value = match (&mut self.rest, on_cube) {
            (Rest::Nodes(nodes), Some((energies, table))) => {
                nodes.weigh(&table);
                let terms = energies.iter().zip(&self.slopes);
                terms.map(|(f, &share)| f * f64::from(share)).sum::<f64>() + nodes.log_partition
            }
            (Rest::Nodes(nodes), None) => {
                let mut sums = self.points.weighted(neurons, weights, &self.slopes);
                let (log_weights, log_masses) = (&nodes.log_weights, &mut nodes.log_masses);
                let model = (nodes.points).gibbs(neurons, weights, log_weights, log_masses);
                (nodes.log_partition, nodes.masses) = (model.value, Default::default());
                sums.value += model.value;
                add_scaled(sums.gradients.values_mut(), -1.0, model.gradients.values());
                return sums;
            }
            (Rest::Copies(contrast, energies), on_cube) => {
                *energies =
                    on_cube.map_or_else(|| self.points.energies(neurons, weights), |own| own.0);
                let (value, slopes) = contrast.at(energies);
                self.slopes = self.points.column(slopes, 0.0);
                value
            }
        };
        let gradients = self.moment_gradients(neurons);
        Sums { value, gradients }
    }

    /// ∇e at each row of `trials`.
    pub fn moment_gradients(&self, trials: &Matrix) -> Matrix {
        if let Some(own) = &self.corners {
            let mut c = vec![0.0; 1 << self.dimension];
            zip(own, &self.slopes).for_each(|(&k, &slope)| c[k] += f64::from(slope));
            if let Rest::Nodes(nodes) = &self.rest {
                zip(&mut c, nodes.masses()).for_each(|(c, &mass)| *c -= f64::from(mass));
            }
            return corners::gradients(trials, &c);
        }
        let unused = vec![0.0; trials.len()];
        let sum = |points: &Packed, slopes| points.weighted(trials, &unused, slopes).gradients;
        let mut gradients = sum(&self.points, &self.slopes);
        if let Rest::Nodes(nodes) = &self.rest {
            let model = sum(&nodes.points, nodes.masses());
            add_scaled(gradients.values_mut(), -1.0, model.values());
        }
        gradients
    }

    /// About the standard error of a moment error. Noise contrast sees less of the data than the
    /// likelihood does, so its error is about twice as large.
    pub fn standard_error(&self) -> f64 {
        let factor = 1.0 + f64::from(matches!(self.rest, Rest::Copies(..)));
        factor * (self.curvature / self.n as f64).sqrt()
    }

    /// Whether the nodes, if there are any, stand for the model well enough.
    pub fn is_resolved(&self) -> bool {
        let Rest::Nodes(nodes) = &self.rest else {
            return true;
        };
        let squares = nodes.masses().iter().map(|&p| f64::from(p).powi(2));
        self.is_on_cube || nodes_suffice(squares.sum::<f64>().recip(), nodes.count, self.n)
    }

    /// The Hessian of R in the weights of `neurons`, estimated from about `count` draws.
    ///
    /// Under the likelihood it is the covariance of the neurons under the model. Under noise contrast
    /// it is the mean of p(1 − p) d dᵀ, with d the neurons' differences across a pair and p the
    /// model's answer for it.
    pub fn hessian(&self, neurons: &Matrix, count: usize) -> Matrix {
        let ramps = |points: &Packed, rows: &[usize]| {
            per_neuron(neurons, &points.select(rows), |t| t.max(0.0))
        };
        match &self.rest {
            Rest::Nodes(nodes) => {
                let masses = nodes.masses()[..nodes.count].iter().map(|&p| f64::from(p));
                let drawn = systematic(masses, count);
                let shares = vec![(drawn.len() as f64).recip(); drawn.len()];
                ramps(&nodes.points, &drawn).covariance(&shares)
            }
            Rest::Copies(contrast, energies) => {
                let pairs = Vec::from_iter(contrast.pairs());
                let chances = (pairs.iter()).map(|&(x, y)| logistic(energies[x] - energies[y]).1);
                let doubts = Vec::from_iter(chances.map(|p| p * (1.0 - p) + f64::EPSILON));
                let total: f64 = doubts.iter().sum();
                let drawn = systematic(doubts.iter().map(|doubt| doubt / total), count);
                let (xs, ys): (Vec<_>, Vec<_>) = drawn.iter().map(|&pair| pairs[pair]).unzip();
                let [mut d, at_copies] = [xs, ys].map(|rows| ramps(&self.points, &rows));
                add_scaled(d.values_mut(), -1.0, at_copies.values());
                let share = contrast.pair_weight() * total / drawn.len() as f64;
                d.scale(share.sqrt());
                product(d.view().transpose(), d.view())
            }
        }
    }
}

/// About `count` places, each as often as its probability asks, at even steps of the running total.
fn systematic(probabilities: impl Iterator<Item = f64>, count: usize) -> Vec<usize> {
    let (mut places, mut running) = (Vec::new(), 0.5);
    for (place, probability) in probabilities.enumerate() {
        running += probability * count as f64;
        while running > places.len() as f64 + 1.0 {
            places.push(place);
        }
    }
    places
}
