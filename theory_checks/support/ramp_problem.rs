//! The smallest problem on which an estimator can be trained and its error known exactly.
//!
//! The target is the energy 2σ(x₁) on the circle, and the class is {wσ(x₁) : |w| ≤ 4}, a segment
//! of the F1 ball of radius β = 4. Its energies and their gradients are at most β in size.

use shallow_ebm::sec5_algorithms::algorithm1::UpdateRule;
use shallow_ebm::sec5_algorithms::{Gradient, GradientDescent, Loss, Space};
use shallow_ebm::{Network, Points};

use super::{CircleEnergy, PlainNetwork, Random, axis, trained};

/// The energies wσ(x₁), with one of them for the target.
pub struct RampProblem;

impl RampProblem {
    /// The largest |w| in the class.
    pub const BETA: f64 = 4.0;
    /// The target's w.
    pub const TRUTH: f64 = 2.0;
    /// The w that training starts from, which a bound must reject if it is to say anything.
    pub const UNTRAINED: f64 = 0.0;
    /// The probability with which the theorems may fail.
    pub const DELTA: f64 = 0.1;

    /// wσ(x₁), for the oracles.
    pub fn energy(w: f64) -> CircleEnergy {
        CircleEnergy::neuron(w, 0.0)
    }

    /// wσ(x₁), for the library.
    pub fn network(w: f64) -> Network {
        PlainNetwork::new([(w, axis(2, 0))]).to_library()
    }

    /// The target.
    pub fn target() -> CircleEnergy {
        Self::energy(Self::TRUTH)
    }

    /// Independent draws from the target, as angles and as points.
    pub fn sample(count: usize, random: &mut Random) -> (Vec<f64>, Points) {
        let angles = Self::target().draw(count, 0.0, random);
        let points = Points::on_circle(angles.iter().copied());
        (angles, points)
    }

    /// The w that Algorithm 1 reaches, when each step is projected back on the class.
    pub fn fit(loss: &mut dyn Loss, step_size: f64, decay: f64, steps: usize) -> f64 {
        let mut descent = GradientDescent::new(Space::F2, step_size);
        descent.decay = decay;
        trained(
            Self::network(Self::UNTRAINED),
            loss,
            &mut Projected(descent),
            steps,
        )
        .weights()[0]
    }
}

struct Projected(GradientDescent);

impl UpdateRule for Projected {
    fn space(&self) -> Space {
        self.0.space()
    }

    fn update(&mut self, network: &mut Network, gradient: &Gradient, step: usize) {
        self.0.update(network, gradient, step);
        let weight = &mut network.parameters_mut().0[0];
        *weight = weight.clamp(-RampProblem::BETA, RampProblem::BETA);
    }
}
