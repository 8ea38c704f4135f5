//! A path of solutions from large λ to small, and the choice among them by validation.
//!
//! A large λ gives the uniform law, and a small one fits the sample's noise. The path steps down from
//! the first towards the second. Each solution starts from the last, so the whole path costs little
//! more than its end. It stops once the validation loss has clearly turned upwards.
//!
//! The points far past that turn fit the most noise, and in high dimension F1 needs hundreds of neurons
//! for them. So a solver gives up on a point once its rounds have raised the validation loss steeply,
//! three times in a row. That point stays on the path as not converged, and is never the choice. One
//! round would not do: the first new neurons often fit noise, and the later ones find the target.

use std::cell::Cell;

use super::problem::{Penalised, Solution};
use crate::compute::Precision;
use crate::sec3_setting::Energy;

/// Between neighbours on a path: five to a decade, in both spaces.
pub(super) const RATIO: f64 = 1.584_893_192_461_113_6;
/// The most points that a path adds by itself: twelve decades.
const MOST_POINTS: usize = 60;
/// Since the best point, the training loss has fallen and the validation loss has risen. The rise is
/// clear once it is this share of the fall.
const CLEAR_RISE: f64 = 0.05;
/// A solver gives up after this many rounds in a row that end ever higher, and with a rise of this share.
const LOST_ROUNDS: usize = 3;
const STEEP_RISE: f64 = 0.2;
/// Otherwise a path ends this many points after its best.
const PATIENCE: usize = 3;
/// Once the norm grows by less than this share in a step, λ no longer matters.
const SETTLED: f64 = 1e-3;

/// A solution, with its loss on the validation data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PathPoint {
    /// The minimiser.
    pub solution: Solution,
    /// The validation loss. It is ∞ where it was NaN.
    pub validation: f64,
}

/// Every solution found, and the best of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Path {
    /// By falling λ.
    pub points: Vec<PathPoint>,
    /// The place of the least validation loss.
    pub chosen: usize,
    /// Whether the choice is at an end of the path, beyond which a better one may lie.
    pub at_end: bool,
}

impl Path {
    /// The point of least validation loss.
    pub fn choice(&self) -> &PathPoint {
        &self.points[self.chosen]
    }

    /// Limits the choice to these λ of the path. It is then at an end if the free choice lay beyond several.
    pub(crate) fn choose_among(&mut self, lambdas: &[f64]) {
        let free = self.choice().solution.lambda;
        let points = self.points.iter().enumerate();
        let given = points.filter(|(_, point)| lambdas.contains(&point.solution.lambda));
        if let Some((place, _)) = given.min_by(|a, b| a.1.validation.total_cmp(&b.1.validation)) {
            let is_beyond = lambdas.iter().all(|&given| given > free)
                || lambdas.iter().all(|&given| given < free);
            (self.chosen, self.at_end) = (place, is_beyond && lambdas.len() > 1);
        }
    }

    fn push(&mut self, solution: Solution, judge: impl Fn(&Solution) -> f64) {
        let validation = judge(&solution);
        self.points.push(PathPoint {
            solution,
            validation,
        });
        let losses = self.points.iter().map(|point| point.validation).enumerate();
        let least = losses.min_by(|a, b| a.1.total_cmp(&b.1));
        self.chosen = least.map_or(0, |(place, _)| place);
    }

    fn last(&self) -> &PathPoint {
        &self.points[self.points.len() - 1]
    }

    /// Whether the validation loss is above the best by this `share` of the fall in the training loss.
    fn has_risen(&self, solution: &Solution, validation: f64, share: f64) -> bool {
        let best = self.choice();
        validation - best.validation > share * (best.solution.loss - solution.loss).max(0.0)
    }

    fn is_past_its_best(&self) -> bool {
        self.has_risen(&self.last().solution, self.last().validation, CLEAR_RISE)
            || self.points.len() > self.chosen + PATIENCE
    }

    fn has_settled(&self) -> bool {
        let [.., before, last] = &self.points[..] else {
            return false;
        };
        (last.solution.norm - before.solution.norm).abs() < SETTLED * last.solution.norm
    }
}

/// Solves along a path of λ, and chooses the solution of least `validate`, which sees it in `f32`.
///
/// With no `lambdas` the path starts where the solution is the uniform law, and goes down until
/// validation is clearly rising. Given some, it comes down to them, solves for all, and goes on only while the best
/// is the last. `validate` may also be shown solutions that are not yet finished.
///
/// # Panics
/// If a λ is not positive and finite.
pub fn follow_path(
    problem: &mut dyn Penalised,
    lambdas: &[f64],
    validate: &dyn Fn(&dyn Energy) -> f64,
) -> Path {
    follow(problem, lambdas, &|_, model| validate(model))
}

/// [`follow_path`], where `validate` is told λ too. Its last call for a λ is on the path's point.
pub(crate) fn follow(
    problem: &mut dyn Penalised,
    lambdas: &[f64],
    validate: &dyn Fn(f64, &dyn Energy) -> f64,
) -> Path {
    let is_proper = |&lambda: &f64| lambda > 0.0 && lambda.is_finite();
    let are_proper = lambdas.iter().all(is_proper);
    assert!(are_proper, "λ must be positive and finite");
    let (noise_level, largest) = problem.lambdas().into_inner();
    let judge = |solution: &Solution| {
        let model = solution.model.in_precision(Precision::Single);
        validate(solution.lambda, &*model).min(f64::INFINITY)
    };
    // A cold start at a small λ is slow and may not converge, so the path leads down to those given.
    let first = lambdas.iter().copied().reduce(f64::max).unwrap_or(largest);
    let lead = std::iter::successors(Some(largest), |lambda| Some(lambda / RATIO));
    let lead = lead.take(MOST_POINTS).take_while(|&lambda| lambda > first);
    let mut given = Vec::from_iter(lead.chain([first]).chain(lambdas.iter().copied()));
    given.sort_by(|a, b| b.total_cmp(a));
    given.dedup();
    let mut path = Path {
        points: Vec::new(),
        chosen: 0,
        at_end: true,
    };
    for lambda in given {
        path.push(problem.solve(lambda), judge);
    }
    let (rises, latest) = (Cell::new(0), Cell::new(f64::MIN));
    for _ in 0..MOST_POINTS {
        let lowest = path.last().solution.lambda;
        // Above `largest` every solution is the same, and a tie is no reason to stop.
        let is_last = path.chosen + 1 == path.points.len() || lowest >= largest;
        let floor = noise_level.min(problem.end_of_pause(path.choice().solution.lambda));
        let unfinished = lambdas.is_empty() && (lowest > floor || !path.is_past_its_best());
        if !(is_last || unfinished) || path.has_settled() || lowest <= problem.least_lambda() {
            break;
        }
        let is_lost = |so_far: &Solution| {
            let loss = judge(so_far);
            let is_worse = loss > latest.replace(loss) && path.has_risen(so_far, loss, STEEP_RISE);
            rises.set(if is_worse { rises.get() + 1 } else { 0 });
            rises.get() >= LOST_ROUNDS
        };
        let solution = problem.solve_unless(lowest.min(largest) / RATIO, &is_lost);
        path.push(solution, judge);
    }
    let may_gain = !path.has_settled() && path.last().solution.lambda > problem.least_lambda();
    path.at_end = path.chosen + 1 == path.points.len() && may_gain;
    path
}
