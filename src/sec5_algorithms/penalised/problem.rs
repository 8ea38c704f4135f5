//! What the penalised problems have in common.

use std::ops::RangeInclusive;

use crate::model::Model;

/// A loss and a penalty, to be solved for one λ after another.
pub trait Penalised {
    /// The minimiser for a positive `lambda`, starting from the last. Falling λ are quickest.
    fn solve(&mut self, lambda: f64) -> Solution;

    /// [`solve`](Self::solve), but a slow solver may show its progress to `is_lost`, and give up if told so.
    fn solve_unless(&mut self, lambda: f64, _is_lost: &dyn Fn(&Solution) -> bool) -> Solution {
        self.solve(lambda)
    }

    /// The range of λ that a path must cover.
    ///
    /// At the top of it the penalty forbids almost everything, and the solution is the uniform law.
    /// At the bottom the penalty is as small as the sample's noise. Only below that can a rise in the
    /// validation loss be put down to overfitting.
    fn lambdas(&self) -> RangeInclusive<f64>;

    /// How far a path must go on after its best point, which is at the λ `best`.
    ///
    /// The validation loss may rise for a while and then fall to a new low. A problem that knows where
    /// that could happen returns the λ at which it would show. By default there is no such place.
    fn end_of_pause(&self, best: f64) -> f64 {
        best
    }

    /// The λ below which a path has nothing to gain, if there is one.
    ///
    /// On a small cube a model can match the sample's own frequencies. If neither the training nor the
    /// validation sample has some corner, ever smaller λ only empty it further, and validation never turns.
    fn least_lambda(&self) -> f64 {
        0.0
    }
}

/// The minimiser for one λ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// The energy.
    pub model: Model,
    /// The penalty's factor.
    pub lambda: f64,
    /// The training loss R, without the penalty.
    pub loss: f64,
    /// The norm of §3.2, in the problem's own space.
    pub norm: f64,
    /// The steps of the optimiser.
    pub iterations: usize,
    /// How far the model may be from optimal in the whole space, as each problem defines it.
    pub residual: f64,
    /// Whether the optimiser finished, the residual is within its tolerance, and the nodes resolve the model.
    pub converged: bool,
}

/// Whether the nodes measure a model's log Z well enough.
///
/// A sharp model puts its mass on only `effective` of them. If that is fewer than the n data, their
/// error outweighs the sample's, and the optimiser may be digging wells between them. Nodes that are
/// still evenly used pass however few they are, since they may be an exact rule.
pub(super) fn nodes_suffice(effective: f64, nodes: usize, n: usize) -> bool {
    effective >= (n as f64).min(nodes as f64 / 4.0)
}

/// The λ that a path in F2 must cover, on the scale of standard normal directions.
///
/// Degree 1 has the eigenvalue |z|²/(4D), and keeps 2% of its size at the top of the range. At the
/// bottom, the penalty is that of a prior with weights of order 1.
pub(super) fn f2_lambdas(dimension: usize, biases: bool, n: usize) -> RangeInclusive<f64> {
    let length_squared = if biases { dimension as f64 + 1.0 } else { 1.0 };
    let largest = 25.0 * length_squared / (4.0 * dimension as f64);
    largest.min(length_squared / n as f64)..=largest
}

/// F2 learns one degree after another as λ falls, and a degree that the target lacks only adds
/// noise. So validation may rise and then fall again. This is the λ that half learns the next two
/// degrees after those of `best`, if they have at most `most` harmonics each.
///
/// `strengths` are the eigenvalues times the curvatures: degree k is half learnt where 2λ is the k-th.
pub(super) fn f2_end_of_pause(
    strengths: impl Iterator<Item = f64>,
    harmonics: impl Fn(usize) -> f64,
    most: usize,
    best: f64,
) -> f64 {
    let halfway = strengths.map(|strength| strength / 2.0).enumerate().skip(1);
    let next = halfway.filter(|&(_, lambda)| lambda > 0.0 && lambda < best);
    let learnable = next.take(2).filter(|&(k, _)| harmonics(k) <= most as f64);
    learnable.fold(best, |least, (_, lambda)| least.min(lambda))
}

/// With fewer samples than this for each harmonic, a degree costs over ⅛ nat in noise.
pub(super) const SAMPLES_PER_HARMONIC: usize = 4;
