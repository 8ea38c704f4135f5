//! F2 to convergence (§5.2). With the directions fixed, equation (11) is smooth and strongly convex
//! in the weights under maximum likelihood and under the biased KSD (5), so Newton's method solves it.
//!
//! In the coefficients c = w/m, a step is δc = −(H + 2λm·I)⁻¹(∇R + 2λw), with H the Hessian of R.

use std::cell::Cell;
use std::ops::ControlFlow;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Mat, MatMut, Par};

use super::hessians;
use super::{Ending, Gradient, KsdLoss, Likelihood, Loss, Space, SteinOptions, UpdateRule, train};
use crate::compute::{Precision, Stream, add_scaled, dot};
use crate::sec3_setting::{KsdEstimator, Network, Points, Quadrature, Rbf};

/// Newton's method needs about ten.
pub(crate) const NEWTON_STEPS: usize = 60;
/// The Newton decrement, twice the loss still to be gained, at which the problem counts as solved.
const SOLVED: f64 = 2e-6;
/// Below this decrement the Hessian changes too little to be worth computing again.
const NEARLY_SOLVED: f64 = 3e-3;

/// One convex problem, to be solved for one λ after another. Each solve starts from the last.
pub(crate) struct ConvexF2<'a> {
    network: Network,
    loss: Box<dyn Loss + 'a>,
    hessian: Mat<f64>,
    /// Where the Hessian depends on the weights, the nodes that it is estimated on.
    curved: Option<&'a Quadrature>,
}

impl<'a> ConvexF2<'a> {
    /// Maximum likelihood, with log Z over `quadrature`.
    pub fn likelihood(network: Network, data: &'a Points, quadrature: &'a Quadrature) -> Self {
        let loss =
            Box::new(Likelihood::by_quadrature(data, quadrature).with_precision(Precision::Single));
        let hessian = hessians::likelihood(&network, quadrature);
        Self {
            network,
            loss,
            hessian,
            curved: Some(quadrature),
        }
    }

    /// The biased KSD on the full sample, which is quadratic: one step solves it.
    pub fn ksd(network: Network, data: &'a Points, kernel: Rbf) -> Self {
        let unused = Stream::new(0);
        let loss = Box::new(KsdLoss::new(
            data,
            kernel,
            KsdEstimator::Biased,
            SteinOptions::default(),
            unused,
        ));
        let hessian = hessians::ksd(&network, data, kernel);
        Self {
            network,
            loss,
            hessian,
            curved: None,
        }
    }

    /// Solves for a positive λ, and returns the steps that it took. If they do not converge it
    /// returns `None`, and the network stays the last solution found.
    pub fn solve(&mut self, lambda: f64) -> Option<usize> {
        self.solve_from_here(lambda).or_else(|| {
            // A far start can defeat it, so come down from a penalty that makes the problem easy.
            let easier = (1..=12).rev().map(|decades| lambda * 10f64.powi(decades));
            for lambda in easier.filter(|&lambda| lambda < 1.0) {
                self.solve_from_here(lambda)?;
            }
            self.solve_from_here(lambda)
        })
    }

    /// The latest solution, or the start.
    pub fn network(&self) -> &Network {
        &self.network
    }

    fn solve_from_here(&mut self, lambda: f64) -> Option<usize> {
        let solved = Cell::new(false);
        let mut rule = Newton {
            lambda,
            hessian: &mut self.hessian,
            curved: self.curved,
            last: None,
            solved: &solved,
        };
        let mut network = self.network.clone();
        let until_solved = |_, _: &Network| {
            if solved.get() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let Ending::Stopped(steps) = train(
            &mut network,
            &mut *self.loss,
            &mut rule,
            NEWTON_STEPS,
            until_solved,
        ) else {
            if let Some(quadrature) = self.curved {
                self.hessian = hessians::likelihood(&self.network, quadrature);
            }
            return None;
        };
        self.network = network;
        Some(steps)
    }
}

struct Newton<'a> {
    lambda: f64,
    hessian: &'a mut Mat<f64>,
    curved: Option<&'a Quadrature>,
    /// The last move in c, and the slope of the objective along it where it began.
    last: Option<(Vec<f64>, f64)>,
    solved: &'a Cell<bool>,
}

impl UpdateRule for Newton<'_> {
    fn space(&self) -> Space {
        Space::F2
    }

    fn update(&mut self, network: &mut Network, gradient: &Gradient, _step: usize) {
        let m = network.neuron_count() as f64;
        let mut slopes = gradient.weights.clone();
        add_scaled(&mut slopes, 2.0 * self.lambda, network.weights());

        if let Some((last_move, slope)) = &mut self.last {
            if dot(&slopes, last_move) > -0.7 * *slope {
                // Far past the minimum along that line: take half of the move back.
                last_move.iter_mut().for_each(|change| *change /= 2.0);
                *slope /= 2.0;
                return add_scaled(network.parameters_mut().0, -m, last_move);
            }
            if let Some(quadrature) = self.curved.filter(|_| -*slope > NEARLY_SOLVED) {
                *self.hessian = hessians::likelihood(network, quadrature);
            }
        }
        let change = descent_direction(self.hessian, 2.0 * self.lambda * m, &slopes);
        let slope = dot(&slopes, &change);
        add_scaled(network.parameters_mut().0, m, &change);
        self.solved.set(-slope < SOLVED);
        self.last = Some((change, slope));
    }
}

/// −(H + ridge·I)⁻¹ gradient, or NaN if rounding has left the matrix indefinite.
fn descent_direction(hessian: &Mat<f64>, ridge: f64, gradient: &[f64]) -> Vec<f64> {
    let m = gradient.len();
    let mut factor = Mat::from_fn(m, m, |i, j| {
        hessian[(i, j)] + if i == j { ridge } else { 0.0 }
    });
    let mut scratch = MemBuffer::new(llt::factor::cholesky_in_place_scratch::<f64>(
        m,
        Par::Seq,
        Default::default(),
    ));
    let stack = MemStack::new(&mut scratch);
    if llt::factor::cholesky_in_place(
        factor.as_mut(),
        Default::default(),
        Par::Seq,
        stack,
        Default::default(),
    )
    .is_err()
    {
        return vec![f64::NAN; m];
    }
    let mut direction: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
    let mut column = MatMut::from_column_major_slice_mut(&mut direction, m, 1);
    solve_lower_triangular_in_place(factor.as_ref(), column.as_mut(), Par::Seq);
    solve_upper_triangular_in_place(factor.transpose(), column, Par::Seq);
    direction
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Matrix;
    use crate::sec3_setting::RejectionSampler;

    const LAMBDA: f64 = 1e-4;

    fn problem() -> (Network, Points) {
        let teacher = Network::new(vec![-4.0], Matrix::from_rows(4, [[0.5; 4]])).unwrap();
        let data = RejectionSampler::new(&teacher)
            .unwrap()
            .sample(700, &mut Stream::new(1))
            .unwrap();
        (Space::F2.initial_network(20, 4, &mut Stream::new(2)), data)
    }

    /// Whether no move of one weight lowers the objective, judged by its values alone.
    fn is_least(network: &Network, loss: impl Fn(&Network) -> f64) -> bool {
        let objective = |network: &Network| loss(network) + LAMBDA * network.penalty();
        (0..2 * network.neuron_count()).all(|trial| {
            let mut moved = network.clone();
            moved.parameters_mut().0[trial / 2] += if trial % 2 == 0 { 0.05 } else { -0.05 };
            objective(&moved) > objective(network)
        })
    }

    #[test]
    fn newton_minimises_the_likelihood() {
        let (start, data) = problem();
        let quadrature = Quadrature::uniform(5000, 4, &mut Stream::new(3));
        let loss = |network: &Network| quadrature.cross_entropy(&data, network);
        let mut convex = ConvexF2::likelihood(start, &data, &quadrature);
        convex.solve(30.0 * LAMBDA).unwrap();
        assert!(!is_least(convex.network(), loss));
        convex.solve(LAMBDA).unwrap();
        assert!(is_least(convex.network(), loss));
    }

    #[test]
    fn one_newton_step_minimises_the_biased_ksd() {
        let (start, data) = problem();
        let kernel = Rbf::new(0.8).unwrap();
        let loss = |network: &Network| kernel.ksd(&data, network, KsdEstimator::Biased);
        assert!(!is_least(&start, loss));
        let mut convex = ConvexF2::ksd(start, &data, kernel);
        let steps = convex.solve(LAMBDA).unwrap();
        assert!(is_least(convex.network(), loss));
        // The second step only finds that nothing is left to gain.
        assert_eq!(steps, 2);
    }
}
