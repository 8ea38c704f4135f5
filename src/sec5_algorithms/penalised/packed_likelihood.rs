//! The cross-entropy (1) of a few neurons, on data and nodes that are packed once.

use crate::compute::packed::{Packed, Sums};
use crate::compute::{Matrix, add_scaled};
use crate::sec3_setting::{Points, Quadrature};

/// R(f) for f = Σⱼ wⱼ σ(uⱼ·z), with z = x, or z = (√D·x, 1) if there are biases.
pub(super) struct PackedLikelihood {
    pub n: usize,
    pub nodes_count: usize,
    data: Packed,
    shares: Vec<f32>,
    nodes: Packed,
    log_weights: Vec<f32>,
    /// Those of the latest model, and its log Z.
    log_masses: Vec<f32>,
    log_partition: f64,
    /// 𝔼_τ σ(θ·z)² for a unit neuron: the scale of the loss's curvature in uⱼ.
    pub curvature: f64,
}

impl PackedLikelihood {
    pub fn new(data: &Points, nodes: &Quadrature, biases: bool) -> Self {
        let (n, dimension) = (data.len(), data.dimension() as f64);
        let pack = |points: &Matrix| match biases {
            true => Packed::new(points, dimension.sqrt(), Some(1.0)),
            false => Packed::new(points, 1.0, None),
        };
        let (data, packed_nodes) = (pack(data), pack(nodes.nodes()));
        let log_weights =
            packed_nodes.column(nodes.log_weights().iter().copied(), f32::NEG_INFINITY);
        Self {
            n,
            nodes_count: nodes.nodes().len(),
            shares: data.column(vec![(n as f64).recip(); n], 0.0),
            data,
            nodes: packed_nodes,
            log_masses: log_weights.clone(),
            log_weights,
            log_partition: 0.0,
            curvature: if biases { 0.5 } else { 0.5 / dimension },
        }
    }

    pub fn set_probabilities(&mut self, probabilities: Vec<f64>) {
        assert_eq!(
            probabilities.len(),
            self.n,
            "one probability for each point"
        );
        self.shares = self.data.column(probabilities, 0.0);
    }

    /// R, and the gradient of the moment error at each neuron.
    pub fn at(&mut self, neurons: &Matrix, weights: &[f64]) -> Sums {
        let mut sums = self.data.weighted(neurons, weights, &self.shares);
        let model = self
            .nodes
            .gibbs(neurons, weights, &self.log_weights, &mut self.log_masses);
        self.log_partition = model.value;
        sums.value += model.value;
        add_scaled(sums.gradients.values_mut(), -1.0, model.gradients.values());
        sums
    }

    /// The probability of each node under the latest model.
    pub fn masses(&self) -> Vec<f32> {
        // The floor keeps products from being subnormal, and slow.
        let mass = |&log: &f32| {
            ((f64::from(log) - self.log_partition) as f32)
                .max(-60.0)
                .exp()
        };
        self.log_masses.iter().map(mass).collect()
    }

    /// About `count` of the z, drawn from the latest model by systematic sampling.
    pub fn draws(&self, count: usize) -> Matrix {
        let (mut indices, mut running) = (Vec::new(), 0.5);
        for (index, &mass) in self.masses()[..self.nodes_count].iter().enumerate() {
            running += f64::from(mass) * count as f64;
            while running > indices.len() as f64 + 1.0 {
                indices.push(index);
            }
        }
        self.nodes.select(&indices)
    }

    /// ∇e at each row of `trials`, for the model with these `masses`.
    pub fn moment_gradients(&self, trials: &Matrix, masses: &[f32]) -> Matrix {
        let unused = vec![0.0; trials.len()];
        let mut gradients = self.data.weighted(trials, &unused, &self.shares).gradients;
        let model = self.nodes.weighted(trials, &unused, masses).gradients;
        add_scaled(gradients.values_mut(), -1.0, model.values());
        gradients
    }
}
