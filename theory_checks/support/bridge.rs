//! From the oracles' plain data to the library's types and back. No oracle imports this.

use std::ops::ControlFlow;

use shallow_ebm::sec3_setting::Quadrature;
use shallow_ebm::sec5_algorithms::algorithm1::Ending;
use shallow_ebm::sec5_algorithms::algorithm1::UpdateRule;
use shallow_ebm::sec5_algorithms::{Loss, train};
use shallow_ebm::{Energy, Matrix, Network, Points, Stream};

use super::{CircleEnergy, Neuron, PlainNetwork, Rule, TestFunction, angle_of, scaled, seed_for};

/// The library's random stream for the unit of work with this label.
pub fn library_stream(label: &str) -> Stream {
    Stream::new(seed_for(label))
}

/// These rows as a matrix.
pub fn matrix_of(rows: &[Vec<f64>]) -> Matrix {
    Matrix::from_rows(rows[0].len(), rows)
}

/// These unit vectors as points.
pub fn points_of(rows: &[Vec<f64>]) -> Points {
    Points::new(matrix_of(rows)).expect("unit vectors")
}

/// The rows of a matrix.
pub fn rows_of(matrix: &Matrix) -> Vec<Vec<f64>> {
    matrix.rows().map(<[f64]>::to_vec).collect()
}

/// Runs Algorithm 1 to its last step.
pub fn trained(
    mut network: Network,
    loss: &mut dyn Loss,
    rule: &mut dyn UpdateRule,
    steps: usize,
) -> Network {
    let ending = train(&mut network, loss, rule, steps, |_, _| {
        ControlFlow::Continue(())
    });
    assert_eq!(ending, Ending::Completed);
    network
}

impl PlainNetwork {
    /// The library's network, which has biases if any here is not zero.
    pub fn to_library(&self) -> Network {
        let weights = self.neurons.iter().map(|n| n.weight).collect();
        let directions: Vec<_> = self.neurons.iter().map(|n| n.direction.clone()).collect();
        let network = Network::new(weights, matrix_of(&directions)).expect("a network");
        let biases: Vec<f64> = self.neurons.iter().map(|n| n.bias).collect();
        if biases.iter().all(|&bias| bias == 0.0) {
            return network;
        }
        network
            .with_biases(&biases)
            .expect("a bias for each neuron")
    }

    /// The parameters of one of the library's networks.
    pub fn from_library(network: &Network) -> Self {
        let parts = network
            .weights()
            .iter()
            .zip(network.directions())
            .zip(network.biases());
        let neurons = parts.map(|((&weight, theta), bias)| Neuron {
            weight,
            direction: theta.to_vec(),
            bias,
        });
        Self {
            neurons: neurons.collect(),
        }
    }
}

impl Rule {
    /// The library's quadrature with these nodes and weights.
    pub fn to_library(&self) -> Quadrature {
        Quadrature::weighted(matrix_of(&self.nodes), &self.weights).expect("a weight for each node")
    }

    /// The mean of a matrix that has a row for each node.
    pub fn mean_of_rows(&self, values: &Matrix) -> Vec<f64> {
        let column = |i| {
            values
                .rows()
                .zip(&self.weights)
                .map(|(row, w)| w * row[i])
                .sum()
        };
        (0..values.width()).map(column).collect()
    }
}

/// An energy or a test function, given by formulas for its value and its gradient in ℝᴰ.
pub struct Formula<Value, Gradient> {
    dimension: usize,
    value: Value,
    gradient: Gradient,
}

impl<Value: Fn(&[f64]) -> f64, Gradient: Fn(&[f64]) -> Vec<f64>> Formula<Value, Gradient> {
    /// The function on ℝᴰ with this value and this gradient.
    pub fn new(dimension: usize, value: Value, gradient: Gradient) -> Self {
        Self {
            dimension,
            value,
            gradient,
        }
    }
}

impl<Value, Gradient> Energy for Formula<Value, Gradient>
where
    Value: Fn(&[f64]) -> f64 + Sync,
    Gradient: Fn(&[f64]) -> Vec<f64> + Sync,
{
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn energies(&self, points: &Matrix) -> Vec<f64> {
        points.rows().map(&self.value).collect()
    }

    fn gradients(&self, points: &Matrix) -> Matrix {
        Matrix::from_rows(self.dimension, points.rows().map(&self.gradient))
    }
}

impl TestFunction {
    /// The same function, for the library.
    pub fn to_library(&self) -> impl Energy {
        Formula::new(
            self.frequency.len(),
            |x| self.value(x),
            |x| self.gradient(x),
        )
    }
}

impl CircleEnergy {
    /// The same energy, for the library.
    pub fn to_library(&self) -> impl Energy {
        Formula::new(
            2,
            |x| self.value(angle_of(x)),
            |x| scaled(-1.0, &self.score(angle_of(x))),
        )
    }
}
