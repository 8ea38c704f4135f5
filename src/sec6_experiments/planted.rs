//! The run behind Figures 4 and 5: an F1 model learns two planted neurons on 𝕊².
//!
//! The paper makes the statistical error negligible here, and so do we: both expectations in the
//! gradient of the likelihood, 𝔼_teacher ∇f − 𝔼_model ∇f, are sums over one Fibonacci spiral.
//! What is left is the dynamics of Algorithm 1, and the seed only picks the starting directions
//! and the test points.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use crate::compute::{Matrix, Precision, Stream, dot, norm};
use crate::files::ModelFile;
use crate::sec3_setting::{Energy, Network, Points, Quadrature};
use crate::sec5_algorithms::stopping::Stopping;
use crate::sec5_algorithms::{Ending, GradientDescent, Likelihood, Space, train};

const TEACHER_WEIGHT: f64 = -2.5;
const TEACHER_DIRECTIONS: [[f64; 3]; 2] = [[-0.4907, 0.7621, 0.4224], [0.4253, -0.3558, -0.8321]];
/// A neuron farther than this from both of the teacher's, in degrees, lies off them.
pub(crate) const OFF_TEACHER_DEGREES: f64 = 10.0;

/// Everything that decides a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlantedRun {
    pub seed: u64,
    pub repetition: usize,
    pub neurons: usize,
    pub steps: usize,
    pub step_size: f64,
    /// The points of the spiral that training sums over.
    pub nodes: usize,
    /// The uniform points, never seen in training, on which all metrics are taken.
    pub test_points: usize,
    /// The most iterations at which the KL is measured. They are evenly spaced on a log scale.
    pub checkpoints: usize,
}

/// How the final model compares with the teacher.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Agreement {
    pub kl: f64,
    /// ½ ∫ |dν* − dν|.
    pub total_variation: f64,
    /// The mean of f − f* under τ.
    pub energy_offset: f64,
    /// The share of Σ|w||θ| on neurons that lie off the teacher's.
    pub share_off_teacher: f64,
    /// The share of Σ|w||θ| on neurons of positive weight.
    pub share_positive: f64,
}

/// The state of training after some iteration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub iteration: usize,
    pub kl: f64,
    /// Kept for the first repetition, which is the one filmed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelFile>,
}

/// A finished run, as it is stored beside its settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlantedOutcome {
    /// Whether training diverged. The model is then that of the last checkpoint before it did.
    pub diverged: bool,
    pub metrics: Agreement,
    pub teacher: ModelFile,
    pub model: ModelFile,
    pub checkpoints: Vec<Checkpoint>,
}

/// The teacher: two neurons of weight −2.5, about 146° apart.
pub(crate) fn teacher() -> Network {
    let directions = Points::normalized(Matrix::from_rows(3, TEACHER_DIRECTIONS));
    let network = directions.and_then(|d| Network::new(vec![TEACHER_WEIGHT; 2], d.into_matrix()));
    network.expect("two directions in ℝ³")
}

impl PlantedRun {
    /// The paper's size, or the quick preset.
    pub fn new(seed: u64, repetition: usize, quick: bool) -> Self {
        let (steps, nodes, checkpoints) = match quick {
            true => (400, 2000, 12),
            false => (4000, 20_000, 64),
        };
        Self {
            seed,
            repetition,
            neurons: 64,
            steps,
            step_size: 1.0,
            nodes,
            test_points: 100_000,
            checkpoints,
        }
    }

    pub fn run(&self) -> PlantedOutcome {
        let root = Stream::new(self.seed).child("planted");
        let (stream, teacher) = (root.child(self.repetition), teacher());
        let spiral = Quadrature::new(Points::fibonacci(self.nodes).into_matrix());
        let mut loss = Likelihood::by_quadrature(spiral.nodes(), &spiral)
            .with_probabilities(spiral.gibbs(&teacher).probabilities())
            .with_precision(Precision::Single);
        let mut rule = GradientDescent::new(Space::F1, self.step_size);
        let directions = Points::uniform(self.neurons, 3, &mut stream.child("start")).into_matrix();
        let mut network = Network::new(vec![0.0; self.neurons], directions).expect("some neurons");

        let test = Quadrature::uniform(self.test_points, 3, &mut stream.child("test"));
        let target = test.gibbs(&teacher);
        let measured = Stopping::log_spaced(self.steps, self.checkpoints).checkpoints;
        let (mut model, mut checkpoints) = (network.clone(), Vec::new());
        let observe = |iteration, network: &Network| {
            if measured.contains(&iteration) {
                model.clone_from(network);
                checkpoints.push(Checkpoint {
                    iteration,
                    kl: target.kl(&test.gibbs(network)),
                    model: (self.repetition == 0).then(|| network.into()),
                });
            }
            ControlFlow::Continue(())
        };
        let ending = train(&mut network, &mut loss, &mut rule, self.steps, observe);
        PlantedOutcome {
            diverged: ending != Ending::Completed,
            metrics: Agreement::of(&model, &teacher, &test),
            teacher: (&teacher).into(),
            model: (&model).into(),
            checkpoints,
        }
    }
}

impl Agreement {
    /// `test` must have nodes of equal weight.
    fn of(model: &Network, teacher: &Network, test: &Quadrature) -> Self {
        let (target, learnt) = (test.gibbs(teacher), test.gibbs(model));
        let masses = std::iter::zip(target.probabilities(), learnt.probabilities());
        let total_energy = |network: &Network| network.energies(test.nodes()).iter().sum::<f64>();
        let mass_where = |counts: &dyn Fn(f64, &[f64]) -> bool| {
            let neurons = model.weights().iter().zip(model.directions());
            let counted = neurons.filter(|&(&w, theta)| counts(w, theta));
            counted.fold(0.0, |mass, (w, theta)| mass + w.abs() * norm(theta))
        };
        let whole = mass_where(&|_, _| true).max(f64::MIN_POSITIVE);
        let near = OFF_TEACHER_DEGREES.to_radians().cos();
        let off_teacher = |_, theta: &[f64]| {
            (teacher.directions()).all(|planted| dot(planted, theta) < near * norm(theta))
        };
        Self {
            kl: target.kl(&learnt),
            total_variation: masses.map(|(p, q)| (p - q).abs()).sum::<f64>() / 2.0,
            energy_offset: (total_energy(model) - total_energy(teacher))
                / test.nodes().len() as f64,
            share_off_teacher: mass_where(&off_teacher) / whole,
            share_positive: mass_where(&|w, _| w > 0.0) / whole,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn metrics_meet_their_closed_forms() {
        // Against f* = 0: f = σ(x₁) − σ(−x₁) = x₁, with x₁ uniform on [−1, 1].
        let test = Quadrature::new(Points::fibonacci(20_000).into_matrix());
        let on_axis = |weights| {
            Network::new(
                weights,
                Matrix::from_rows(3, [[1.0, 0.0, 0.0], [-3.0, 0.0, 0.0]]),
            )
        };
        let flat = Network::new(vec![0.0], Matrix::from_rows(3, [[1.0, 0.0, 0.0]])).unwrap();
        let linear = Agreement::of(&on_axis(vec![2.0, -2.0 / 3.0]).unwrap(), &flat, &test);
        let z = 1f64.sinh();
        // The density e⁻ˣ/Z crosses 1 at x = −log Z.
        let total_variation = ((1f64.exp() - z) / z - (1.0 - z.ln())) / 2.0;
        let pairs = [
            (linear.kl, z.ln()),
            (linear.total_variation, total_variation),
            (linear.energy_offset, 0.0),
            (linear.share_off_teacher, 0.5),
            (linear.share_positive, 0.5),
            // f = |x₁| has mean ½.
            (
                Agreement::of(&on_axis(vec![2.0, 2.0 / 3.0]).unwrap(), &flat, &test).energy_offset,
                0.5,
            ),
        ];
        assert!(
            pairs
                .iter()
                .all(|(found, exact)| (found - exact).abs() < 1e-4),
            "{pairs:?}"
        );
    }

    #[test]
    fn the_shares_weigh_each_neuron_by_its_size() {
        let test = Quadrature::new(Points::fibonacci(10).into_matrix());
        let turned = |degrees: f64, length: f64| {
            [
                length * degrees.to_radians().cos(),
                length * degrees.to_radians().sin(),
                0.0,
            ]
        };
        let network =
            |weights, rows: &[[f64; 3]]| Network::new(weights, Matrix::from_rows(3, rows)).unwrap();
        let teacher = network(vec![1.0; 2], &[turned(0.0, 1.0), turned(90.0, 1.0)]);
        let model = network(
            vec![0.5, -1.0, 3.0],
            &[turned(9.0, 2.0), turned(79.0, 6.0), turned(90.0, 1.0)],
        );
        let found = Agreement::of(&model, &teacher, &test);
        crate::tests::near(found.share_off_teacher, 0.6, 1e-12);
        crate::tests::near(found.share_positive, 0.4, 1e-12);
    }
}
