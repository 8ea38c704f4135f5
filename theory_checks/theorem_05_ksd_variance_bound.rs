//! # Theorem 5: the error of the KSD estimator, from its variance
//!
//! **Claim.** With probability 1 − δ the estimator (6) has a KSD of at most 2 sup √ζ₁/√(δn), plus
//! √(𝔼k²) times the least Fisher divergence in the class. Here ζ₁ = Varₓ 𝔼ₓ′ ũ(x, x′).
//!
//! **Rests on.** Lemma 6.
//!
//! **Verdict.** False as printed, for a class of unlimited size. It holds for N energies and a
//! target with a Lipschitz log-density, with δ/N for δ and the true variance of (6), which is about
//! 4ζ₁/n and not ζ₁/n. The last term has a stray β, and the wrong sign that the checks of Theorem 3
//! show.
//!
//! **Oracle.** Double integrals of ũ over the circle, simulated samples, and estimators trained by
//! Algorithm 1. In any dimension, sums over every sample of a small law, and the binomial law on two
//! points, where the corrected bound is attained within a factor 4.
//!
//! **Control.** The variance ζ₁/n is rejected, and so are the rate 1/n and an untrained estimate.

use shallow_ebm::Points;
use shallow_ebm::sec3_setting::stein::stein_drift;
use shallow_ebm::sec3_setting::{KsdEstimator, Rbf};
use shallow_ebm::sec4_guarantees::Sampling;
use shallow_ebm::sec4_guarantees::bounds::{KernelBounds, theorem_5, u_statistic_variance};
use shallow_ebm::sec5_algorithms::ksd::KsdLoss;
use shallow_ebm::sec5_algorithms::scores::SteinOptions;

use crate::counter_example_unbounded_class::{GRADIENT_BOUND, least_ksd};
use crate::lemma_06_ksd_closed_form::{score_difference_form, u_form};
use crate::problems::*;
use crate::support::*;

/// The size of each sample that is trained on.
const SAMPLES: usize = 400;

fn loss(sample: &Points, w: f64) -> f64 {
    Rbf::default().ksd(sample, &RampProblem::network(w), KsdEstimator::Unbiased)
}

pub fn ksd(w: f64) -> f64 {
    RampProblem::target().ksd(&RampProblem::energy(w), 1.0)
}

/// The loss (6), as a function of w, on a sample too large to list.
///
/// The sample is drawn from the nodes of the target's quadrature, under which ũ has the same
/// moments as under the target. So it is known by the share of its points at each node.
pub fn loss_on_many(count: usize, random: &mut Random) -> impl Fn(f64) -> f64 + use<> {
    let (angles, masses): (Vec<f64>, Vec<f64>) = RampProblem::target().law(&[]).into_iter().unzip();
    let (nodes, shares) = (Points::on_circle(angles), random.shares(count, &masses));
    move |w| {
        let (drift, n) = (stein_drift(&RampProblem::network(w), &nodes), count as f64);
        let u = |i, j| {
            Rbf::default().stein_kernel(nodes.row(i), drift.row(i), nodes.row(j), drift.row(j))
        };
        let with_others = |i: usize| {
            let with_all: f64 = shares.iter().enumerate().map(|(j, q)| q * u(i, j)).sum();
            shares[i] * (n * with_all - u(i, i)) / (n - 1.0)
        };
        (0..shares.len()).map(with_others).sum()
    }
}

/// The mean of ũ, then ζ₁ and ζ₂, for data from `law` and a model with this drift.
fn moments(law: &Rule, drift: impl Fn(&[f64]) -> Vec<f64>) -> [f64; 3] {
    let (x, a) = (
        &law.nodes,
        Vec::from_iter(law.nodes.iter().map(|x| drift(x))),
    );
    let u = |i: usize, j: usize| -> f64 {
        stein_kernel_terms(&x[i], &a[i], &x[j], &a[j], 1.0)
            .iter()
            .sum()
    };
    let given = Vec::from_iter((0..x.len()).map(|i| law.over_samples(1, |j| u(i, j[0]))));
    let mean = dot(&given, &law.weights);
    [
        mean,
        law.over_samples(1, |i| (given[i[0]] - mean).powi(2)),
        law.over_pairs(|i, j| (u(i, j) - mean).powi(2)),
    ]
}

#[test]
fn as_printed_it_fails_on_a_large_class() {
    // No standard deviation exceeds the largest |ũ|, so the printed bound is smaller still.
    let spread = KernelBounds::rbf(1.0).stein_kernel(2, GRADIENT_BOUND);
    let bound = theorem_5(Sampling::new(100_000, 0.1).unwrap(), spread, 1.0, 0.0);
    at_most("the error of every minimiser", least_ksd(), bound.total()).is_rejected();
}

#[test]
fn corrected_it_holds_on_a_finite_class() {
    let bound = |coin: &Coin, f: &PlainNetwork| {
        let spread = |f: &PlainNetwork| {
            let [_, zeta_1, zeta_2] = moments(&coin.law(), |x| plain_drift(f, x));
            (coin.samples as f64 * u_statistic_variance(coin.samples, zeta_1, zeta_2)).sqrt()
        };
        theorem_5(
            coin.sampling(2.0),
            spread(f).max(spread(&f.mirrored())),
            1.0,
            0.0,
        )
        .total()
    };
    holds_on_any_coin(coin_ksd, bound);
    // At δ = 0.2 the excess is 0.84G²/√n. The spread is G²/2, so the bound is 3.2G²/√n.
    nearly_attained_on_a_coin(coin_ksd, bound, |_| 0.2, |_| 4.0);
}

#[test]
fn the_bound_and_the_variance_match_cases_worked_by_hand() {
    // 2·3/√(0.25·400) + 5·0.5, and (4·3·2 + 2·7)/(5·4).
    let bound = theorem_5(Sampling::new(400, 0.25).unwrap(), 3.0, 5.0, 0.5);
    close("the bound", bound.total(), 3.1, ROUNDING).holds();
    close(
        "the variance",
        u_statistic_variance(5, 2.0, 7.0),
        1.9,
        ROUNDING,
    )
    .holds();
}

#[test]
fn the_variance_of_6_is_hoeffding_s_and_not_zeta_over_n() {
    let model = CircleEnergy::wave(2.0, 1.0);
    let [mean, zeta_1, zeta_2] = moments(&Rule::circle(&model.kinks), |x| {
        plus(&model.score(angle_of(x)), -1.0, x)
    });
    let (energy, mut stream) = (model.to_library(), library_stream("variance"));
    for n in [3, 10] {
        let squared_error = |_| {
            let x = Points::uniform(n, 2, &mut stream);
            let trace = pair_mean(n, false, |i, j| trace_on_circle(x.row(i), x.row(j)));
            (Rbf::default().ksd(&x, &energy, KsdEstimator::Unbiased) - trace - mean).powi(2)
        };
        let variance = Estimate::mean_of(&(0..20_000).map(squared_error).collect::<Vec<_>>());
        let what = format!("the variance of (6) for n = {n}");
        consistent_with(&what, variance, u_statistic_variance(n, zeta_1, zeta_2)).holds();
        consistent_with(
            &format!("{what}, against ζ₁/n"),
            variance,
            zeta_1 / n as f64,
        )
        .is_rejected();
    }
}

#[test]
fn over_every_sample_of_any_law_the_variance_of_6_is_exactly_that() {
    type Case = (Dimension<2, 16>, AnyNetwork, AnyLaw<2, 3>, Dimension<2, 4>);
    let against = |(Dimension(d), f, law, Dimension(n)): Case,
                   formula: fn(usize, f64, f64) -> f64| {
        let (f, law) = (f.with_biases(d), law.in_dimension(d));
        let [mean, zeta_1, zeta_2] = moments(&law, |x| plain_drift(&f, x));
        let variance = law.over_samples(n as u32, |sample| {
            let x = Vec::from_iter(sample.iter().map(|&i| law.nodes[i].clone()));
            let trace = pair_mean(n, false, |i, j| trace_by_differences(&x[i], &x[j], 1.0));
            let estimate =
                Rbf::default().ksd(&points_of(&x), &f.to_library(), KsdEstimator::Unbiased);
            (estimate - trace - mean).powi(2)
        });
        let differences = Tolerance::new("second differences", 1e-5);
        close(
            "the variance of (6)",
            variance,
            formula(n, zeta_1, zeta_2),
            differences,
        )
    };
    for_all(30, move |case| against(case, u_statistic_variance));
    fails_for_some(10, move |case| {
        against(case, |n, zeta_1, _| zeta_1 / n as f64)
    });
}

#[test]
fn the_last_term_holds_for_any_law_and_is_attained_on_one_point() {
    type Case = (Dimension<2, 16>, AnyNetwork, AnyNetwork, AnyLaw<1, 6>);
    let against = |(Dimension(d), target, model, law): Case, share: f64| {
        let (target, model, law) = (
            target.with_biases(d),
            model.with_biases(d),
            law.in_dimension(d),
        );
        let fisher = law.mean(|x| norm(&plus(&model.score(x), -1.0, &target.score(x))).powi(2));
        let kernel_size = law
            .mean(|x| law.mean(|y| Rbf::default().kernel(x, y).powi(2)))
            .sqrt();
        let bound = theorem_5(Sampling::new(1, 0.5).unwrap(), 0.0, kernel_size, fisher).total();
        at_most(
            "KSD against √(𝔼k²)·Fisher",
            score_difference_form(&law, &target, &model, 1.0),
            share * bound,
        )
    };
    for_all(300, move |case| against(case, 1.0));
    fails_for_some(300, move |case| against(case, 0.99));
}

#[test]
fn the_ksd_is_at_most_the_fisher_divergence_times_the_size_of_the_kernel() {
    for_all(20, |(target, model): (AnyNetwork, AnyNetwork)| {
        let (target, model) = (target.in_dimension(2), model.in_dimension(2));
        let law =
            Rule::circle(&[target.kinks(), model.kinks()].concat()).gibbs(|x| target.value(x));
        let fisher = law.mean(|x| norm(&plus(&model.score(x), -1.0, &target.score(x))).powi(2));
        let kernel_size = law.mean(|x| law.mean(|y| rbf(x, y, 0.5))).sqrt();
        let bound = theorem_5(Sampling::new(1, 0.5).unwrap(), 0.0, kernel_size, fisher);
        at_most(
            "KSD against √(𝔼k²)·Fisher",
            u_form(&law, &model.to_library(), 1.0),
            bound.total(),
        )
    });
}

#[test]
fn a_trained_estimate_minimises_6_and_errs_by_no_more_than_the_loss_misleads() {
    let mut random = Random::new("KSD runs");
    let step = |sample: &Points, w: f64| {
        let misled = |w: f64| ksd(w) - loss(sample, w);
        let what = format!("KSD at w = {w:.3} against the loss's error there, less that at w*");
        at_most(&what, ksd(w), misled(w) - misled(RampProblem::TRUTH))
    };
    let samples: Vec<Points> = (0..10)
        .map(|_| RampProblem::sample(SAMPLES, &mut random).1)
        .collect();
    let run = |sample: &Points| {
        let (options, stream) = (
            SteinOptions::default(),
            library_stream("unused: full batch"),
        );
        let mut objective = KsdLoss::new(
            sample,
            Rbf::default(),
            KsdEstimator::Unbiased,
            options,
            stream,
        );
        let weight = RampProblem::fit(&mut objective, 20.0, 0.0, 60);
        // The loss is a parabola in w, so three values give its lowest point.
        let [left, middle, right] = [-1.0, 0.0, 1.0].map(|w| loss(sample, w));
        let vertex = (left - right) / (2.0 * (left + right - 2.0 * middle));
        let converged = Tolerance::new("60 steps of descent", 1e-4);
        close("the trained w", weight, vertex.clamp(-4.0, 4.0), converged).and(step(sample, weight))
    };
    all(samples.iter().map(run)).holds();
    step(&samples[0], -RampProblem::BETA).is_rejected();
}
