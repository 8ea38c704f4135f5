//! # Theorem 1: the error of maximum likelihood
//!
//! **Claim.** If the energies of a class are at most β in size and its Rademacher complexity is at
//! most βC/√n, then with probability 1 − δ the maximum likelihood estimate has
//! KL(ν ‖ ν̂) ≤ 4βC/√n + β√(8 log(1/δ)/n) + inf KL(ν ‖ ν_f).
//!
//! **Rests on.** Lemma 1.
//!
//! **Verdict.** Holds. Step (14) bounds two tails at the price of one, but a single use of
//! McDiarmid's inequality on f − f* gives the printed constants. For one weight on the
//! circle the bound is some 800 times the error, so each step of the proof is checked as well. On two
//! points its second term is attained within 15%, for δ below 10⁻⁶.
//!
//! **Oracle.** Estimators trained by Algorithm 1, judged by integrals over the circle; the moment
//! equation of the exact estimator; the limit laws of de Moivre and Wilks; and in any dimension, sums
//! over finitely many points and the binomial law.
//!
//! **Control.** A loss without log Z, and an untrained network, break the step that uses training. At
//! n = 10⁵ the final bound rejects an untrained estimate too. Smaller constants fail in each step.

use std::f64::consts::{FRAC_2_PI, TAU};
use std::sync::LazyLock;

use shallow_ebm::app_d_duality::EnergyClass::F1Ball;
use shallow_ebm::sec4_guarantees::{Sampling, theorem_1};
use shallow_ebm::sec5_algorithms::{Gradient, GradientDescent, Likelihood, Loss, Space};
use shallow_ebm::{Energy, Network, Points, Precision};

use crate::problems::*;
use crate::support::*;

const SAMPLES: usize = 1000;
const BETA: f64 = RampProblem::BETA;

/// One sample of the ramp problem, and the estimator trained on it.
struct Run {
    weight: f64,
    /// The sample's mean of σ(x₁).
    feature_mean: f64,
    /// sup over the class of (1/n) Σ εᵢ f(xᵢ), for one draw of the signs.
    correlation: f64,
    kl: f64,
}

impl Run {
    fn new(index: usize, samples: usize) -> Self {
        let mut random = Random::new(&format!("likelihood run {index}"));
        let (angles, points) = RampProblem::sample(samples, &mut random);
        let quadrature = Rule::circle(&RampProblem::target().kinks).to_library();
        let weight = RampProblem::fit(
            &mut Likelihood::by_quadrature(&points, &quadrature),
            15.0,
            0.0,
            50,
        );
        let features = || {
            angles
                .iter()
                .map(|angle| relu(angle.cos()) / samples as f64)
        };
        Self {
            weight,
            feature_mean: features().sum(),
            correlation: BETA * features().map(|f| random.sign() * f).sum::<f64>().abs(),
            kl: RampProblem::target().kl(&RampProblem::energy(weight)),
        }
    }

    /// (𝔼_ν − 𝔼_νₙ)σ(x₁).
    fn feature_gap(&self) -> f64 {
        feature_moment(RampProblem::TRUTH, 1) - self.feature_mean
    }

    /// Δ = sup over the class of |(𝔼_ν − 𝔼_νₙ)f|.
    fn deviation(&self) -> f64 {
        BETA * self.feature_gap().abs()
    }
}

static RUNS: LazyLock<Vec<Run>> =
    LazyLock::new(|| (0..400).map(|index| Run::new(index, SAMPLES)).collect());

fn over_runs(measure: impl Fn(&Run) -> f64) -> Estimate {
    Estimate::mean_of(&RUNS.iter().map(measure).collect::<Vec<_>>())
}

/// 𝔼 σ(x₁)ᵖ under the measure of wσ(x₁).
fn feature_moment(w: f64, power: i32) -> f64 {
    RampProblem::energy(w).mean(|angle| relu(angle.cos()).powi(power), &[])
}

#[test]
fn training_finds_the_maximum_likelihood_estimate() {
    let matched = |run: &Run| {
        close(
            "the model's mean of σ",
            feature_moment(run.weight, 1),
            run.feature_mean,
            LINE_SEARCH,
        )
    };
    all(RUNS.iter().map(matched)).holds();
}

#[test]
fn kl_is_at_most_the_sampling_error_of_the_fitted_difference() {
    let step = |run: &Run| {
        let sampling_error = (run.weight - RampProblem::TRUTH) * run.feature_gap();
        at_most("KL against (𝔼_ν − 𝔼_νₙ)(f̂ − f*)", run.kl, sampling_error).and(at_most(
            "(𝔼_ν − 𝔼_νₙ)(f̂ − f*) against 2Δ",
            sampling_error,
            2.0 * run.deviation(),
        ))
    };
    all(RUNS.iter().map(step)).holds();
}

/// The mean energy of the data: equation (1) without its log Z.
struct Unnormalised(Points);

impl Loss for Unnormalised {
    fn gradient(&mut self, network: &Network, space: Space) -> Gradient {
        let shares = vec![1.0 / self.0.len() as f64; self.0.len()];
        Gradient::of_energies(network, &self.0, &shares, space, Precision::Double)
    }
}

#[test]
fn an_estimator_without_log_z_breaks_that_step() {
    let (_, points) = RampProblem::sample(SAMPLES, &mut Random::new("likelihood run 0"));
    let weight = RampProblem::fit(&mut Unnormalised(points), 15.0, 0.0, 50);
    let kl = RampProblem::target().kl(&RampProblem::energy(weight));
    at_most("KL against 2Δ", kl, 2.0 * RUNS[0].deviation()).is_rejected();
}

#[test]
fn the_deviation_has_its_normal_size_and_is_within_twice_the_complexity() {
    let variance =
        feature_moment(RampProblem::TRUTH, 2) - feature_moment(RampProblem::TRUTH, 1).powi(2);
    let normal = BETA * (FRAC_2_PI * variance / SAMPLES as f64).sqrt();
    consistent_with("𝔼Δ", over_runs(Run::deviation), normal).holds();
    mean_at_most(
        "𝔼Δ − 2ℛₙ",
        over_runs(|run| run.deviation() - 2.0 * run.correlation),
        0.0,
    )
    .holds();
    mean_at_most(
        "𝔼Δ − ℛₙ/2",
        over_runs(|run| run.deviation() - run.correlation / 2.0),
        0.0,
    )
    .is_rejected();
}

#[test]
fn the_error_really_falls_as_one_over_n() {
    // 2n·KL tends to the square of a standard normal. Its root is less skewed, and so safer to test.
    let root = over_runs(|run| (2.0 * SAMPLES as f64 * run.kl).sqrt());
    consistent_with("𝔼√(2n·KL)", root, FRAC_2_PI.sqrt()).holds();
}

#[test]
fn the_bound_holds_with_much_to_spare() {
    let sampling = Sampling::new(SAMPLES, RampProblem::DELTA).unwrap();
    let bound = theorem_1(sampling, BETA, 1.0, 0.0).total();
    close("the bound", bound, 1.04886, Tolerance::decimals(5)).holds();
    let errors: Vec<f64> = RUNS.iter().map(|run| run.kl).collect();
    at_most(
        "the 90% quantile of KL",
        quantile(errors, 1.0 - RampProblem::DELTA),
        bound,
    )
    .holds();

    // 4·3·2/10 + 3·√(8·2/100) + 0.5, with no constant equal to 1.
    let by_hand = theorem_1(Sampling::new(100, (-2f64).exp()).unwrap(), 3.0, 2.0, 0.5);
    close("a bound worked by hand", by_hand.total(), 4.1, ROUNDING).holds();
}

#[test]
fn on_a_large_sample_the_bound_tells_a_trained_estimate_from_an_untrained_one() {
    let samples = 100_000;
    let sampling = Sampling::new(samples, RampProblem::DELTA).unwrap();
    let bound = theorem_1(sampling, BETA, 1.0, 0.0).total();
    let errors = (0..10).map(|index| Run::new(index, samples).kl).collect();
    let usual = quantile(errors, 1.0 - RampProblem::DELTA);
    at_most("the 90% quantile of KL", usual, bound).holds();
    let untrained = RampProblem::target().kl(&RampProblem::energy(RampProblem::UNTRAINED));
    at_most("KL before training", untrained, bound).is_rejected();
}

#[test]
fn a_network_trained_in_f1_is_within_twice_the_deviation_of_the_best_in_its_ball() {
    // cos 3φ is not in F1, whose functions are even plus linear, so no network fits this target.
    let value = |t: f64| 2.0 * relu(t.cos()) + (3.0 * t).cos();
    let slope = |t: f64| RampProblem::target().slope(t) - 3.0 * (3.0 * t).sin();
    let target = CircleEnergy::new(value, slope, RampProblem::target().kinks);
    let angles = target.draw(20_000, -1.0, &mut Random::new("outside F1"));

    let (data, grid) = (
        Points::on_circle(angles.iter().copied()),
        Rule::new((0..720).map(|i| (on_circle(TAU * f64::from(i) / 720.0), 1.0))).to_library(),
    );
    let mut loss =
        Likelihood::by_quadrature(&data, &grid).with_batches(2000, library_stream("batches"));
    let mut rule = GradientDescent::new(Space::F1, 1.0);
    (rule.lambda, rule.decay) = (1e-3, 0.01);
    let start = Space::F1.initial_network(16, 2, &mut library_stream("start"));
    let fitted = PlainNetwork::from_library(&trained(start, &mut loss, &mut rule, 1000));

    // On the ball of radius β, Δ is β times the largest deviation of one neuron.
    let beta = fitted.path_norm();
    let signed_masses = target
        .quantiles(20_000)
        .into_iter()
        .map(|t| (t, 1.0))
        .chain(angles.iter().map(|&t| (t, -1.0)));
    let terms: Vec<_> = signed_masses
        .map(|(t, sign)| (t, [t.cos(), t.sin()].map(|x| sign * x / 20_000.0)))
        .collect();
    let deviation = beta * half_plane_supremum(&terms);
    let (_, rival) = minimize(|w| target.kl(&RampProblem::energy(w)), 0.0, beta);

    let kl = target.kl(&CircleEnergy::of_network(&fitted));
    at_most(
        "KL against the best one neuron's, plus 2Δ",
        kl,
        rival + 2.0 * deviation,
    )
    .holds();
    at_most("KL against 2Δ alone", kl, 2.0 * deviation).is_rejected();
    let untrained = target.kl(&CircleEnergy::flat());
    at_most("KL before training", untrained, rival + 2.0 * deviation).is_rejected();
}

#[test]
fn in_any_dimension_the_likeliest_energy_of_a_ball_is_within_the_bound() {
    type Case = (AnyGrids, AnyTestFunction, Between<-1, 2>, Between<1, 7>);
    let with_sign = |(grids, energy, log_beta, log_n): Case, sign: f64| {
        let (energy, mut grids) = (TestFunction::new(energy, grids.0.0), Grids::random(&grids));
        let (beta, n) = (log_beta.0.exp(), 10f64.powf(log_n.0) as usize);
        let target = grids.domain.gibbs(|x| energy.value(x));
        let shares = Random::new("sample of a ball").shares(n, &target.weights);
        let seen = target.nodes.iter().cloned().zip(shares);
        let sample = Rule::new(seen.filter(|(_, share)| *share > 0.0));
        let [least, kl] = [(target.clone(), 1.0), (sample, sign)].map(|(data, sign)| {
            grids.data = data;
            let best = grids.pose(beta).solve_dual(F1Ball).unwrap();
            target.kl(&grids.gibbs(sign * beta, &best.masses))
        });
        let (deviation, solved) = (beta * grids.worst_error(&target), beta * BARRIER.size);
        // At this δ, no seed will ever see the bound fail by bad luck.
        let bound = theorem_1(Sampling::new(n, 1e-9).unwrap(), beta, 1.5, least);
        all([
            at_least("KL against the least in the ball", kl + solved, least),
            at_most(
                "its excess against 2Δ",
                kl - least,
                2.0 * deviation + solved,
            ),
            at_most(
                "2Δ against the bound",
                2.0 * deviation,
                bound.total() - least,
            ),
        ])
    };
    for_all(60, move |case| with_sign(case, 1.0));
    fails_for_some(20, move |case| with_sign(case, -1.0));
}

#[test]
fn symmetrisation_holds_for_any_class_and_needs_a_factor_above_one() {
    type Case = (
        Dimension<2, 16>,
        Several<AnyNetwork, 1, 3>,
        AnyLaw<2, 4>,
        Dimension<1, 3>,
    );
    let with_factor = |(Dimension(d), class, law, Dimension(n)): Case, factor: f64| {
        let (law, n) = (law.in_dimension(d), n as u32);
        let values = |f: &AnyNetwork| {
            f.with_biases(d)
                .to_library()
                .energies(&matrix_of(&law.nodes))
        };
        let class = Vec::from_iter(class.0.iter().map(values));
        let largest = |sample: &[usize], term: &dyn Fn(&[f64], usize) -> f64| {
            let total = |f: &Vec<f64>| sample.iter().map(|&i| term(f, i)).sum::<f64>();
            sup(class.iter().map(total)) / f64::from(n)
        };
        let deviation = law.over_samples(n, |s| largest(s, &|f, i| f[i] - dot(f, &law.weights)));
        // Each point twice over, once with each sign.
        let signed = Rule::new(
            law.weights
                .iter()
                .flat_map(|&mass| [(vec![], mass), (vec![], mass)]),
        );
        let complexity =
            signed.over_samples(n, |s| largest(s, &|f, i| [1.0, -1.0][i % 2] * f[i / 2]));
        at_most(
            "𝔼Δ against ℛₙ times the factor",
            deviation,
            factor * complexity,
        )
    };
    for_all(300, move |case| with_factor(case, 2.0));
    fails_for_some(1000, move |case| with_factor(case, 1.25));
}

#[test]
fn on_two_points_the_second_term_is_all_but_attained() {
    // Two energies of size β have complexity at most β/√n.
    holds_on_any_coin(coin_cross_entropy, |coin, f| {
        theorem_1(coin.sampling(1.0), f.path_norm(), 1.0, 0.0).total()
    });
    let against = |(coin, log_beta, u): (AnyCoin, Between<-3, 3>, Between<0, 1>), share: f64| {
        let (coin, beta) = (Coin::new(coin, rare(u.0)), log_beta.0.exp());
        // The linear energy that is β at x and −β at −x.
        let f =
            PlainNetwork::new([1.0, -1.0].map(|side| (2.0 * side * beta, scaled(side, &coin.x))));
        let term = theorem_1(coin.sampling(1.0), beta, 1.0, 0.0).deviation;
        within_factor(
            "the excess KL",
            coin.excess(&f, coin_cross_entropy),
            share * term,
            1.15,
        )
    };
    for_all(60, move |case| against(case, 1.0));
    fails_for_some(20, move |case| against(case, 0.9));
}
