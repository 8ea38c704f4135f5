//! Theorem 1 at work: its two errors along the path of the F1 estimator, with biases.
//!
//! A larger ball of energies comes closer to the target, but gives the sample's noise more to fit.
//! This module measures both effects.
//!
//! If the minimiser of the penalised loss (9) has norm β, it is also the maximum likelihood
//! estimator ν̂ over the ball of radius β. So as λ falls, the solver visits one ball after another,
//! and on each
//!
//! > KL(ν ‖ ν̂) = A(β) + E(β), where A(β) = min KL(ν ‖ ν_f) over ‖f‖_F1 ≤ β.
//!
//! The *approximation error* A needs no sample. It comes from the same solver, given ν itself in
//! place of data. It is convex, and its slope is −2λ. The *estimation error* E is the rest, and
//! Theorem 1 says that, with probability 1 − δ,
//!
//! > E(β) ≤ 4β·ℛₙ + βρ·√(8 log(1/δ)/n).
//!
//! Here ℛₙ is the Rademacher complexity of the unit ball. A neuron sees (√D·x, 1), so it is at most
//! ρ = √(D + 1) in size. The theorem is about one β, chosen beforehand.
//!
//! The solver's search is local, so A is found from above, and E and ℛₙ from below.
//!
//! ```
//! use shallow_ebm::sec3_setting::Quadrature;
//! use shallow_ebm::sec4_guarantees::ridge_targets::RidgeTarget;
//! use shallow_ebm::sec6_experiments::trade_off::{Balls, approximation_error};
//! use shallow_ebm::{Points, Stream};
//!
//! let target = RidgeTarget::wave(3, 0.2)?;
//! let test = Quadrature::new(Points::fibonacci(2000).into_matrix());
//! let path = Balls::new(&target, &test, 4.0).without_a_sample(&test, Stream::new(1));
//! assert!(approximation_error(&path, 4.0) < approximation_error(&path, 1.0));
//! # Ok::<(), shallow_ebm::sec3_setting::SettingError>(())
//! ```

use serde::{Deserialize, Serialize};

use crate::compute::{Precision, Stream};
use crate::sec3_setting::{DiscreteGibbs, Energy, Points, Quadrature, SettingError};
use crate::sec4_guarantees::{Sampling, rademacher_draw, theorem_1};
use crate::sec5_algorithms::penalised::{F1Likelihood, Penalised};

/// Each λ is this many times the next. All paths use the same values, so that they can be compared.
const RATIO: f64 = 1.2;
/// A sample's path ends when λ is this many times smaller than the noise in a neuron's moment. By
/// then the estimator overfits badly.
const OVERFITTING: f64 = 50.0;
/// Below this λ, a moment error is lost in the rounding of `f32`.
const LEAST_LAMBDA: f64 = 1e-6;
/// A path ends once its KL is this small. A(β) is then all but 0, and each further ball is slow to find.
const NEGLIGIBLE_KL: f64 = 1e-3;
/// ℛₙ is a mean over this many draws of the random signs. One draw varies by about a fifth.
const SIGN_DRAWS: usize = 10;

/// The best energy of one ball.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ball {
    /// The λ of (9) that leads to it.
    pub lambda: f64,
    /// β, its norm in the problem's space.
    pub beta: f64,
    /// Its KL from the target, on the test nodes.
    pub kl: f64,
    /// Whether the solver reached its tolerance.
    pub converged: bool,
}

/// The balls of F1 up to some radius, and a target to measure them against.
pub struct Balls<'a> {
    target: &'a dyn Energy,
    test: &'a Quadrature,
    law: DiscreteGibbs,
    radius: f64,
}

impl<'a> Balls<'a> {
    /// A path ends with its first ball beyond `radius`, or with a KL below 0.001. Every KL is taken
    /// on the `test` nodes.
    pub fn new(target: &'a dyn Energy, test: &'a Quadrature, radius: f64) -> Self {
        let law = test.gibbs(target);
        Self {
            target,
            test,
            law,
            radius,
        }
    }

    /// The path of the approximation error A. In place of a sample it fits the target itself: the
    /// `nodes` serve as data, each weighted by its probability under the target.
    ///
    /// # Panics
    /// If the nodes are not points of the target's sphere.
    pub fn without_a_sample(&self, nodes: &Quadrature, stream: Stream) -> Vec<Ball> {
        let points = Points::new(nodes.nodes().clone()).expect("the nodes lie on the sphere");
        let probabilities = nodes.gibbs(self.target).probabilities();
        let problem = F1Likelihood::new(&points, nodes, true, stream);
        self.follow(problem.with_probabilities(probabilities), LEAST_LAMBDA)
    }

    /// The path of the estimator on `data`, with log Z over `nodes`.
    pub fn with_a_sample(&self, data: &Points, nodes: &Quadrature, stream: Stream) -> Vec<Ball> {
        let problem = F1Likelihood::new(data, nodes, true, stream);
        // About the standard error of a neuron's moment.
        let noise = (0.5 / data.len() as f64).sqrt();
        self.follow(problem, noise / OVERFITTING)
    }

    /// Solves the problem for one λ after another, from the uniform law at β = 0 down to `least_lambda`.
    fn follow(&self, mut problem: F1Likelihood<'_>, least_lambda: f64) -> Vec<Ball> {
        let largest = *problem.lambdas().end();
        let grid = (0..).map(|step| RATIO.powi(-step));
        let grid = grid.skip_while(|&lambda| lambda >= largest);
        let grid = grid.take_while(|&lambda| lambda >= least_lambda);
        let mut path = Vec::new();
        for lambda in [largest].into_iter().chain(grid) {
            let ball = self.at(&mut problem, lambda);
            path.push(ball);
            if ball.beta > self.radius || ball.kl < NEGLIGIBLE_KL {
                break;
            }
        }
        path
    }

    /// The ball that one λ leads to, in the space of any `problem`.
    pub fn at(&self, problem: &mut dyn Penalised, lambda: f64) -> Ball {
        let solution = problem.solve(lambda);
        let model = (self.test).gibbs(&*solution.model.in_precision(Precision::Single));
        Ball {
            lambda,
            beta: solution.norm,
            kl: self.law.kl(&model),
            converged: solution.converged,
        }
    }
}

/// A(β), the least KL in the ball of radius β, read off a `path` from [`Balls::without_a_sample`].
///
/// At each ball of the path, both A and its slope −2λ are known. Between two balls, this takes the
/// cubic that has those values and slopes.
///
/// Beyond the path's end it is `None`, unless the path ended with a KL below 0.001. It then follows
/// the last tangent down to 0, which is too low by less than 0.001.
pub fn approximation_error(path: &[Ball], beta: f64) -> Option<f64> {
    let last = path.last()?;
    if beta >= last.beta && last.kl < NEGLIGIBLE_KL {
        return Some((last.kl - 2.0 * last.lambda * (beta - last.beta)).max(0.0));
    }
    let holds = |pair: &&[Ball; 2]| (pair[0].beta..pair[1].beta).contains(&beta);
    let &[small, large] = path.array_windows().find(holds)?;
    let width = large.beta - small.beta;
    let (t, chord) = ((beta - small.beta) / width, large.kl - small.kl);
    let bend = |ball: Ball| -2.0 * ball.lambda * width - chord;
    Some(small.kl + t * chord + t * (1.0 - t) * ((1.0 - t) * bend(small) - t * bend(large)))
}

/// The Rademacher complexity ℛₙ of the unit ball with biases: how well its energies can match random
/// signs at these points.
///
/// # Errors
/// If there is no point.
pub fn rademacher_complexity(data: &Points, stream: &mut Stream) -> Result<f64, SettingError> {
    let mut seen = data.clone().into_matrix();
    seen.scale((data.dimension() as f64).sqrt());
    let seen = seen.with_column(1.0);
    let draws = (0..SIGN_DRAWS).map(|_| rademacher_draw(&seen, stream));
    Ok(draws.sum::<Result<f64, _>>()? / SIGN_DRAWS as f64)
}

/// Theorem 1's bound on E(β), for a measured ℛₙ.
pub fn estimation_bound(sampling: Sampling, dimension: usize, beta: f64, rademacher: f64) -> f64 {
    let size = beta * (dimension as f64 + 1.0).sqrt();
    4.0 * beta * rademacher + theorem_1(sampling, size, 0.0, 0.0).deviation
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{Zonal, near};

    #[test]
    fn the_approximation_error_is_exact_for_a_cubic_and_follows_its_last_tangent() {
        let exact = |beta: f64| (4.1 - beta).powi(3) / 2.0;
        let ball = |beta: f64| Ball {
            lambda: 0.75 * (4.1 - beta).powi(2),
            beta,
            kl: exact(beta),
            converged: true,
        };
        let path = [0.0, 0.5, 2.5, 4.0].map(ball);
        for (beta, error) in [0.0, 0.2, 1.0, 3.7]
            .map(|beta| (beta, exact(beta)))
            .into_iter()
            .chain([(4.02, 2e-4), (9.0, 0.0)])
        {
            near(approximation_error(&path, beta).unwrap(), error, 1e-12);
        }
        assert_eq!(approximation_error(&path[..3], 3.0), None);
    }

    #[test]
    fn the_bound_on_the_estimation_error_is_that_of_theorem_1_for_lifted_points() {
        let (stream, sampling) = (
            &mut Stream::new(1),
            Sampling::new(200, (-4f64).exp()).unwrap(),
        );
        near(
            estimation_bound(sampling, 8, 5.0, 0.1),
            4.0 * 5.0 * 0.1 + 5.0 * 3.0 * 0.4,
            1e-12,
        );
        // One sign is matched by the neuron that points along its point.
        near(
            rademacher_complexity(&Points::uniform(1, 8, stream), stream).unwrap(),
            3.0,
            1e-3,
        );
    }

    #[test]
    fn a_path_of_balls_goes_from_the_uniform_law_to_a_penalty_of_one_at_most() {
        let (law, stream) = (Zonal::blob(30, 200.0), &mut Stream::new(1));
        let (f, nodes) = (law.energy(), Quadrature::uniform(2000, 30, stream));
        let path = Balls::new(&f, &nodes, 1e-3).with_a_sample(
            &law.draws(50, stream),
            &nodes,
            Stream::new(2),
        );
        assert_eq!((path.len(), path[0].beta, path[1].lambda), (2, 0.0, 1.0));
    }
}
