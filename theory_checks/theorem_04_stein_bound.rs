//! # Theorem 4: the error of a Stein discrepancy estimator
//!
//! **Claim.** If the gradients of a class are bounded and the test functions have small Rademacher
//! complexity, the estimator (3) comes within O(1/√n) of the least discrepancy in the class.
//!
//! **Verdict.** False as printed, for a class of unlimited size. It holds for a class within the
//! convex hull of N energies that meet the gradient bound, with δ/N for δ and the deviation term
//! doubled: the sampling error is convex in the energy, and summands in [−C₄, C₄] have range 2C₄.
//!
//! **Oracle.** Estimators trained by Algorithm 1 on the circle, where the supremum over the test
//! functions of F1 is exact; and the binomial law, on two points in any dimension. There the
//! corrected deviation term is attained within 2.6√D.
//!
//! **Control.** An untrained estimate breaks the step that uses training, and at n = 4·10⁵ the final
//! bound. The sampling error does not fall as 1/n, and coin tosses reject the printed tail bound.

use std::sync::LazyLock;

use shallow_ebm::sec4_guarantees::Sampling;
use shallow_ebm::sec4_guarantees::bounds::{Bound, CriticBounds, theorem_4};
use shallow_ebm::sec5_algorithms::f1_sd::F1SdLoss;
use shallow_ebm::sec5_algorithms::scores::SteinOptions;
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::counter_example_unbounded_class::{GRADIENT_BOUND, LARGEST_SHIFT, least_f1_sd};
use crate::problems::*;
use crate::support::*;

/// The size of each sample.
const SAMPLES: usize = 1000;

/// The neurons of F1 on the circle. The tests of Lemma 4 and Theorem 2 bear out these constants.
const NEURONS: CriticBounds = CriticBounds {
    value_complexity: 1.0,
    gradient_complexity: 2.0,
    size: 1.0,
};

/// One sample of the ramp problem, and the estimator (3) trained on it.
struct Run {
    masses: Vec<(f64, f64)>,
    weight: f64,
}

/// The target, as equal masses. They are fine enough to add about 10⁻³ to a discrepancy.
static TARGET: LazyLock<Vec<(f64, f64)>> =
    LazyLock::new(|| equal_masses(&RampProblem::target().quantiles(4000)));
const TARGET_GRID: f64 = 1e-3;

/// F1-SD(ν, ν_w), which grows in proportion to the distance from the truth.
pub fn discrepancy(w: f64) -> f64 {
    static SLOPE: LazyLock<f64> = LazyLock::new(|| {
        RampProblem::target().f1_sd(&RampProblem::energy(RampProblem::TRUTH + 1.0))
    });
    *SLOPE * (w - RampProblem::TRUTH).abs()
}

impl Run {
    fn new(index: usize) -> Self {
        let label = format!("F1-SD run {index}");
        let (angles, points) = RampProblem::sample(SAMPLES, &mut Random::new(&label));
        let mut loss = F1SdLoss::new(&points, SteinOptions::default(), library_stream(&label));
        let weight = RampProblem::fit(&mut loss, 100.0, 0.2, 60);
        Self {
            masses: equal_masses(&angles),
            weight,
        }
    }

    /// The loss of equation (3), exactly.
    fn loss(&self, w: f64) -> f64 {
        discrete_f1_sd(&self.masses, &RampProblem::energy(w))
    }

    /// Δ(w), the left side of (21): the discrepancy of the signed measure νₙ − ν.
    fn deviation(&self, w: f64) -> f64 {
        let negated = TARGET.iter().map(|&(angle, mass)| (angle, -mass));
        discrete_f1_sd(
            &negated
                .chain(self.masses.iter().copied())
                .collect::<Vec<_>>(),
            &RampProblem::energy(w),
        )
    }
}

/// Twenty independent runs.
static RUNS: LazyLock<Vec<Run>> = LazyLock::new(|| (0..20).map(Run::new).collect());

#[test]
fn as_printed_it_fails_on_a_large_class() {
    let bound = theorem_4(
        Sampling::new(100_000, 0.1).unwrap(),
        2,
        GRADIENT_BOUND,
        NEURONS,
        0.0,
    );
    at_most("the error of every minimiser", least_f1_sd(), bound.total()).is_rejected();

    // Over Σ‖hᵢ‖ ≤ 1, as Theorem 4 prints it, the supremum is that of the best coordinate.
    let gains = CircleEnergy::flat().f1_witness(&CircleEnergy::wave(2.0, 1.0));
    let least = gains[0].1.abs().max(gains[1].1.abs()) - LARGEST_SHIFT;
    close(
        "the same on the printed ball",
        least,
        0.424,
        Tolerance::decimals(3),
    )
    .holds();
    at_most("the same on the printed ball", least, bound.total()).is_rejected();
}

/// Enough samples for the final bounds to fall below the error of an untrained estimate.
const MANY_SAMPLES: usize = 400_000;

/// The F1-SD that training on so many stays under nine times in ten.
static USUAL_ERROR: LazyLock<f64> = LazyLock::new(|| {
    let error = |index| {
        let label = format!("large F1-SD run {index}");
        let (_, points) = RampProblem::sample(MANY_SAMPLES, &mut Random::new(&label));
        let mut options = SteinOptions::default();
        options.batch_size = Some(2000);
        let mut loss = F1SdLoss::new(&points, options, library_stream(&label));
        discrepancy(RampProblem::fit(&mut loss, 100.0, 0.2, 60))
    };
    quantile((0..10).map(error).collect(), 1.0 - RampProblem::DELTA)
});

/// Asserts that a printed bound, corrected for a segment (N = 2), admits the trained estimates and
/// rejects an untrained one.
pub fn check_corrected(printed: impl Fn(Sampling) -> Bound) {
    let bound = printed(Sampling::new(MANY_SAMPLES, RampProblem::DELTA / 2.0).unwrap());
    let bound = bound.total() + bound.deviation;
    at_most("the 90% quantile of F1-SD", *USUAL_ERROR, bound).holds();
    let untrained = discrepancy(RampProblem::UNTRAINED);
    at_most("F1-SD before training", untrained, bound).is_rejected();
}

#[test]
fn corrected_it_holds_on_a_segment_of_energies() {
    check_corrected(|sampling| theorem_4(sampling, 2, RampProblem::BETA, NEURONS, 0.0));
}

/// Asserts that a printed bound, given D and the bound on the gradients and then corrected for two
/// energies, holds on any coin, and that its second term has the right powers of G, n and log(1/δ).
#[track_caller]
pub fn check_corrected_on_coins(printed: fn(Sampling, usize, f64) -> Bound) {
    let bound = move |coin: &Coin, f: &PlainNetwork| {
        printed(coin.sampling(2.0), coin.dimension, f.path_norm())
    };
    holds_on_any_coin(coin_f1_sd, move |coin, f| {
        bound(coin, f).total() + bound(coin, f).deviation
    });
    // The excess is Gz/√n, for the normal quantile z ≥ 4.7, and the term 2G√(2D log(2D/δ)/n).
    let doubled = move |coin: &Coin, f: &PlainNetwork| 2.0 * bound(coin, f).deviation;
    nearly_attained_on_a_coin(coin_f1_sd, doubled, rare, |d| 2.6 * d.sqrt());
}

#[test]
fn corrected_it_holds_on_two_points_in_any_dimension() {
    check_corrected_on_coins(|sampling, d, slope| theorem_4(sampling, d, slope, NEURONS, 0.0));
}

#[test]
fn the_bound_matches_a_case_worked_by_hand() {
    // √(D/n) = 0.1, G + d = 8 and log(D/δ) = 8.
    let sampling = Sampling::new(400, 4.0 * (-8f64).exp()).unwrap();
    let critics = CriticBounds {
        value_complexity: 2.0,
        gradient_complexity: 3.0,
        size: 7.0,
    };
    let bound = theorem_4(sampling, 4, 5.0, critics, 0.5);
    all_close(
        "its terms",
        &[bound.complexity, bound.deviation, bound.approximation],
        &[7.6, 25.2, 0.5],
        ROUNDING,
    )
    .holds();
}

#[test]
fn training_comes_close_to_the_least_loss() {
    let shortfall = |run: &Run| {
        let least = (0..=20)
            .map(|i| run.loss(1.0 + 0.1 * f64::from(i)))
            .fold(f64::MAX, f64::min);
        // The critic follows the slope between jumps, and each point is a jump of up to 1/n.
        at_most(
            "the trained loss against the least on a grid, plus 10/n",
            run.loss(run.weight),
            least + 10.0 / SAMPLES as f64,
        )
    };
    all(RUNS.iter().take(5).map(shortfall)).holds();
}

#[test]
fn the_error_is_at_most_the_deviations_at_the_estimate_and_at_the_truth() {
    let step = |run: &Run, w: f64| {
        let deviations = run.deviation(w) + run.deviation(RampProblem::TRUTH);
        at_most(
            &format!("F1-SD at w = {w:.3} against Δ(w) + Δ(w*)"),
            discrepancy(w),
            deviations,
        )
    };
    all(RUNS.iter().map(|run| step(run, run.weight))).holds();
    step(&RUNS[0], -RampProblem::BETA).is_rejected();
}

#[test]
fn the_deviation_bounds_the_error_of_the_loss_and_peaks_at_an_end_of_the_segment() {
    for_all(20, |(run, w): (Dimension<0, 19>, Between<-4, 4>)| {
        let (run, w) = (&RUNS[run.0], w.0);
        let (deviation, ends) = (run.deviation(w), [-4.0, 4.0].map(|end| run.deviation(end)));
        at_most(
            "|loss − F1-SD| against Δ(w)",
            (run.loss(w) - discrepancy(w)).abs(),
            deviation + TARGET_GRID,
        )
        .and(at_most(
            "Δ(w) against its chord",
            deviation,
            ends[0] + (ends[1] - ends[0]) * (w + 4.0) / 8.0,
        ))
    });
}

#[test]
fn for_one_energy_the_deviation_falls_as_one_over_root_n() {
    let mut random = Random::new("one energy");
    let mut scaled_deviation = |n: usize| {
        let angles: Vec<f64> = (0..n).map(|_| random.angle()).collect();
        (n as f64).sqrt() * discrete_f1_sd(&equal_masses(&angles), &CircleEnergy::flat())
    };
    let pairs: Vec<_> = (0..150)
        .map(|_| (scaled_deviation(100), scaled_deviation(900)))
        .collect();
    let growth = |factor: f64| {
        Estimate::mean_of(
            &pairs
                .iter()
                .map(|(few, many)| many - factor * few)
                .collect::<Vec<_>>(),
        )
    };
    mean_at_most(
        "√n·Δ at n = 900, less 1.2 times that at 100",
        growth(1.2),
        0.0,
    )
    .holds();
    mean_at_most("the same for n·Δ, over 30", growth(1.2 / 3.0), 0.0).is_rejected();
}

#[test]
fn the_tail_bound_needs_the_whole_range_of_the_summands() {
    // The mean of 100 signs reaches ε = 0.2 when 60 are positive. Here C₄ = 1, and nε² = 4.
    let tail = Binomial::new(0.5, 100).unwrap().sf(59);
    at_most(
        "the tail against exp(−2nε²/C₄²), as printed",
        tail,
        (-8f64).exp(),
    )
    .is_rejected();
    at_most("the tail against exp(−2nε²/(2C₄)²)", tail, (-2f64).exp()).holds();
}
