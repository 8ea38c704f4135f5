//! Networks as plain data, evaluated one neuron at a time.

use super::{Random, angle_of, dot, norm, normalized, plus, relu, scaled, tangent};

/// One term w·σ(θ·x + b).
#[derive(Clone, Debug)]
pub struct Neuron {
    /// w.
    pub weight: f64,
    /// θ, of any length.
    pub direction: Vec<f64>,
    /// b.
    pub bias: f64,
}

impl Neuron {
    /// θ·x + b.
    pub fn input(&self, x: &[f64]) -> f64 {
        dot(&self.direction, x) + self.bias
    }
}

/// f(x) = (1/m) Σⱼ wⱼ σ(θⱼ·x + bⱼ).
#[derive(Clone, Debug)]
pub struct PlainNetwork {
    /// The m terms.
    pub neurons: Vec<Neuron>,
}

impl PlainNetwork {
    /// A network without biases, from pairs (wⱼ, θⱼ).
    pub fn new(neurons: impl IntoIterator<Item = (f64, Vec<f64>)>) -> Self {
        let neuron = |(weight, direction)| Neuron {
            weight,
            direction,
            bias: 0.0,
        };
        Self {
            neurons: neurons.into_iter().map(neuron).collect(),
        }
    }

    /// f(x).
    pub fn value(&self, x: &[f64]) -> f64 {
        let sum: f64 = self
            .neurons
            .iter()
            .map(|n| n.weight * relu(n.input(x)))
            .sum();
        sum / self.neurons.len() as f64
    }

    /// The gradient of f in ℝᴰ, away from the kinks.
    pub fn gradient(&self, x: &[f64]) -> Vec<f64> {
        let active = self.neurons.iter().filter(|n| n.input(x) > 0.0);
        let share = 1.0 / self.neurons.len() as f64;
        active.fold(vec![0.0; x.len()], |sum, n| {
            plus(&sum, share * n.weight, &n.direction)
        })
    }

    /// The score on the sphere: minus the Riemannian gradient of f.
    pub fn score(&self, x: &[f64]) -> Vec<f64> {
        scaled(-1.0, &tangent(x, &self.gradient(x)))
    }

    /// (1 − α)·self + α·other, as one wider network.
    pub fn mixed_with(&self, other: &Self, alpha: f64) -> Self {
        let width = (self.neurons.len() + other.neurons.len()) as f64;
        let parts = [(self, 1.0 - alpha), (other, alpha)].into_iter();
        let neurons = parts.flat_map(|(part, share)| {
            let factor = share * width / part.neurons.len() as f64;
            part.neurons.iter().map(move |n| Neuron {
                weight: factor * n.weight,
                ..n.clone()
            })
        });
        Self {
            neurons: neurons.collect(),
        }
    }

    /// (1/m) Σⱼ |wⱼ||θⱼ|, which bounds the F1 norm and the length of the gradient.
    pub fn path_norm(&self) -> f64 {
        let sizes = self
            .neurons
            .iter()
            .map(|n| n.weight.abs() * norm(&n.direction));
        sizes.sum::<f64>() / self.neurons.len() as f64
    }

    /// The same network in ℝᴰ, blind to the coordinates that are added.
    pub fn padded(mut self, dimension: usize) -> Self {
        self.neurons
            .iter_mut()
            .for_each(|n| n.direction.resize(dimension, 0.0));
        self
    }

    /// The points, with any that lies within 10⁻³ of a kink moved off it, since a finite difference
    /// would straddle it.
    pub fn off_kinks(&self, points: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
        let mut random = Random::from_seed(0);
        let moved = |mut x: Vec<f64>| {
            while self.neurons.iter().any(|n| n.input(&x).abs() <= 1e-3) {
                x = normalized(&plus(&x, 0.01, &random.unit_vector(x.len())));
            }
            x
        };
        points.into_iter().map(moved).collect()
    }

    /// Uniform points, [off the kinks](Self::off_kinks).
    pub fn smooth_points(&self, count: usize, random: &mut Random) -> Vec<Vec<f64>> {
        let dimension = self.neurons[0].direction.len();
        self.off_kinks((0..count).map(|_| random.unit_vector(dimension)).collect())
    }

    /// x ↦ f(−x).
    pub fn mirrored(&self) -> Self {
        let mut mirrored = self.clone();
        for neuron in &mut mirrored.neurons {
            neuron.direction = scaled(-1.0, &neuron.direction);
        }
        mirrored
    }

    /// The angles at which a neuron switches on or off along the circle of the first two axes.
    pub fn kinks(&self) -> Vec<f64> {
        let of_neuron = |n: &Neuron| {
            let half_width = (-n.bias / norm(&n.direction[..2])).acos();
            [-half_width, half_width].map(|offset| angle_of(&n.direction) + offset)
        };
        // A neuron that is always on, or always off, has no kink: its arc cosine is NaN.
        self.neurons
            .iter()
            .flat_map(of_neuron)
            .filter(|kink| kink.is_finite())
            .collect()
    }
}
