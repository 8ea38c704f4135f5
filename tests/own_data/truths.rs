//! Laws whose densities and moments are known from plain sums over angles.

use std::f64::consts::{PI, TAU};

use shallow_ebm::{Matrix, Network, Points, Stream};

pub fn mean_and_error(values: &[f64]) -> (f64, f64) {
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (mean, (squares / (n * (n - 1.0))).sqrt())
}

pub fn inner(x: &[f64], y: &[f64]) -> f64 {
    (0..x.len()).map(|i| x[i] * y[i]).sum()
}

/// The area of the unit sphere of ℝᴰ, by its recurrence in D.
fn log_area(dimension: usize) -> f64 {
    match dimension {
        1 => 2f64.ln(),
        2 => TAU.ln(),
        _ => (TAU / (dimension - 2) as f64).ln() + log_area(dimension - 2),
    }
}

/// The energy w₁σ(x₁) + w₂σ(x₁ cos α + x₂ sin α), with α in degrees.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub dimension: usize,
    pub weights: [f64; 2],
    pub degrees: f64,
}

impl Pair {
    /// As a network. A third neuron, too light to matter, takes it `out_of_plane`: above 𝕊² that
    /// forces annealing.
    pub fn network(&self, out_of_plane: bool) -> Network {
        let count = 2 + usize::from(out_of_plane);
        let mut directions = Matrix::zeros(count, self.dimension);
        let (sin, cos) = self.degrees.to_radians().sin_cos();
        directions.row_mut(0)[0] = 1.0;
        directions.row_mut(1)[..2].copy_from_slice(&[cos, sin]);
        let mut weights = self.weights.map(|w| w * count as f64).to_vec();
        if out_of_plane {
            weights[1] += 1e-9;
            directions.row_mut(2).fill(1.0);
            weights.push(1e-9);
        }
        Network::new(weights, directions).unwrap()
    }

    /// log Z, and the means of x₁, x₂ and x₁² + x₂², summed over (x₁, x₂) = sin φ (cos ψ, sin ψ).
    pub fn exact(&self) -> (f64, [f64; 3]) {
        let rings: Vec<(f64, f64)> = match self.dimension {
            2 => vec![(1.0, 1.0)],
            dimension => (0..600)
                .map(|node| (PI / 1200.0 * (f64::from(node) + 0.5)).sin_cos())
                .map(|(sin, cos)| (sin, sin * cos.powi(dimension as i32 - 3)))
                .collect(),
        };
        let mut sums = [0.0; 5];
        for node in 0..3600 {
            // Gauss's two nodes in each fifth of a degree, so that kinks fall between pairs.
            let place = 0.5 + (f64::from(node % 2) - 0.5) / 3f64.sqrt();
            let psi = TAU / 1800.0 * (f64::from(node / 2) + place);
            let (sin, cos) = psi.sin_cos();
            let slope = self.weights[0] * cos.max(0.0)
                + self.weights[1] * (psi - self.degrees.to_radians()).cos().max(0.0);
            for (radius, area) in &rings {
                let mass = area * (-slope * radius).exp();
                let terms = [
                    *area,
                    mass,
                    mass * radius * cos,
                    mass * radius * sin,
                    mass * radius * radius,
                ];
                (0..5).for_each(|k| sums[k] += terms[k]);
            }
        }
        (
            (sums[1] / sums[0]).ln(),
            [2, 3, 4].map(|k| sums[k] / sums[1]),
        )
    }
}

/// An equal mixture of von Mises–Fisher laws in random directions, drawn from a table of angles.
pub struct Clusters {
    centres: Points,
    laws: Vec<Law>,
}

struct Law {
    concentration: f64,
    angle_step: f64,
    running_mass: Vec<f64>,
    log_peak: f64,
}

impl Law {
    fn new(dimension: usize, concentration: f64) -> Self {
        const NODES: usize = 20_000;
        let widest = (10.0 * (dimension as f64 / concentration).sqrt()).min(PI);
        let angle_step = widest / NODES as f64;
        let log_mass = |node: usize| {
            let angle = angle_step * (node as f64 + 0.5);
            concentration * (angle.cos() - 1.0) + (dimension - 2) as f64 * angle.sin().ln()
        };
        let top = (0..NODES).map(log_mass).fold(f64::MIN, f64::max);
        let mut total = 0.0;
        let running_mass = (0..NODES)
            .map(|node| {
                total += (log_mass(node) - top).exp();
                total
            })
            .collect();
        let log_peak = -(top + (total * angle_step).ln() + log_area(dimension - 1));
        Self {
            concentration,
            angle_step,
            running_mass,
            log_peak,
        }
    }
}

impl Clusters {
    pub fn new(dimension: usize, concentrations: &[f64], stream: &mut Stream) -> Self {
        let laws = concentrations
            .iter()
            .map(|&kappa| Law::new(dimension, kappa))
            .collect();
        Self {
            centres: Points::uniform(concentrations.len(), dimension, stream),
            laws,
        }
    }

    pub fn draw(&self, count: usize, stream: &mut Stream) -> Points {
        let point = |_| {
            let index = stream.below(self.laws.len());
            let (law, centre) = (&self.laws[index], self.centres.row(index));
            let level = stream.uniform() * law.running_mass.last().unwrap();
            let node = law.running_mass.partition_point(|&mass| mass < level);
            let (sin, cos) = (law.angle_step * (node as f64 + stream.uniform())).sin_cos();
            let noise: Vec<f64> = centre.iter().map(|_| stream.normal()).collect();
            let along = inner(&noise, centre);
            let across = (inner(&noise, &noise) - along * along).sqrt();
            noise
                .iter()
                .zip(centre)
                .map(|(z, c)| cos * c + sin * (z - along * c) / across)
                .collect::<Vec<_>>()
        };
        Points::normalized(Matrix::from_rows(
            self.centres.dimension(),
            (0..count).map(point),
        ))
        .unwrap()
    }

    /// Against surface measure.
    pub fn log_density(&self, x: &[f64]) -> f64 {
        let each = self.laws.iter().zip(self.centres.rows());
        let logs: Vec<f64> = each
            .map(|(law, centre)| law.log_peak + law.concentration * (inner(x, centre) - 1.0))
            .collect();
        let top = logs.iter().copied().fold(f64::MIN, f64::max);
        top + (logs.iter().map(|log| (log - top).exp()).sum::<f64>() / logs.len() as f64).ln()
    }
}

/// The integral over 𝕊² of a density given by its logarithms at evenly spread points.
pub fn integral_on_globe(log_densities: &[f64]) -> f64 {
    2.0 * TAU * log_densities.iter().map(|value| value.exp()).sum::<f64>()
        / log_densities.len() as f64
}
