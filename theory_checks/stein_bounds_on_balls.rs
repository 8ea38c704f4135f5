//! # The Stein estimators on a ball of F1 or F2
//!
//! **Claim.** Ours, proved in `docs/stein-on-balls.md`. Over energies of F1 norm at most β, the F1-SD
//! and the root of the KSD of their estimators come within O((β√D + D)/√n) of their least values.
//!
//! **Rests on.** Lemma 4, Lemma 6, Assumption 2.
//!
//! **Verdict.** Holds. The tests follow the proof's steps, by their numbers. The terms in δ are
//! attained within a factor 2.5 in any dimension, and the power of D is that of the noise. The constants
//! of the first terms are loose, so a slip in one of them could pass.
//! Off the circle, suprema come from a local search, which gives
//! a lower bound.
//!
//! **Oracle.** The operator written neuron by neuron; every pattern of signs on small classes; and on
//! the circle, exact suprema over the test functions, and the kernel's Fourier series.
//!
//! **Control.** Each step has its own: a missing term, or a class that breaks its hypothesis. The
//! final bounds reject an untrained estimate, and the class of the counter-example.

use std::f64::consts::{E, FRAC_PI_2, SQRT_2, TAU};

use shallow_ebm::Points;
use shallow_ebm::sec3_setting::{KsdEstimator, Rbf, f1_norm, stein_operator};
use shallow_ebm::sec4_guarantees::Sampling;
use shallow_ebm::sec4_guarantees::bounds::Bound;
use shallow_ebm::sec4_guarantees::on_balls::{root_ksd_bound, sd_bound};
use shallow_ebm::sec4_guarantees::rademacher::largest_correlation;

use crate::counter_example_unbounded_class::{least_f1_sd, least_ksd};
use crate::problems::*;
use crate::support::*;
use crate::theorem_04_stein_bound::discrepancy;
use crate::theorem_05_ksd_variance_bound::{ksd, loss_on_many};

/// A value of c that serves on the circle, as a test below confirms.
const HALF_SPACE_CONSTANT: f64 = SQRT_2;

fn mean_of(count: usize, mut draw: impl FnMut() -> f64) -> Estimate {
    Estimate::mean_of(&(0..count).map(|_| draw()).collect::<Vec<_>>())
}

fn signs(count: usize, random: &mut Random) -> Vec<f64> {
    (0..count).map(|_| random.sign()).collect()
}

/// A dimension, the energy's one neuron, the vector a, the directions θᵢ, and a point.
type Case = (
    Dimension<2, 12>,
    (Between<-20, 20>, Point),
    Point,
    Several<Point, 12, 12>,
    Point,
);

/// The energy wσ(ω·x), an extreme test function hᵢ = aᵢσ(θᵢ·x) with |a| = 1, and a point.
struct Instance {
    weight: f64,
    omega: Vec<f64>,
    critic: Vec<(f64, Vec<f64>)>,
    x: Vec<f64>,
}

impl Instance {
    fn new((Dimension(d), (weight, omega), sizes, thetas, x): Case) -> Self {
        Self {
            weight: weight.0,
            omega: omega.in_dimension(d),
            critic: Vec::from_iter(
                sizes
                    .in_dimension(d)
                    .into_iter()
                    .zip(thetas.in_dimension(d)),
            ),
            x: x.in_dimension(d),
        }
    }

    /// Tr 𝒜h at the point, by the library.
    fn trace(&self) -> f64 {
        let f = PlainNetwork::new([(self.weight, self.omega.clone())]).to_library();
        let point = points_of(std::slice::from_ref(&self.x));
        let diagonal = |(i, neuron): (usize, &(f64, Vec<f64>))| {
            let h = PlainNetwork::new([neuron.clone()]).to_library();
            stein_operator(&f, &h, &point).row(0)[i]
        };
        self.critic.iter().enumerate().map(diagonal).sum()
    }
}

#[test]
fn step_2_splits_the_operator_into_four_terms() {
    let split = |case: Case, missing_from_curvature: f64| {
        let it = Instance::new(case);
        let is_on = |theta: &[f64]| f64::from(dot(theta, &it.x) > 0.0);
        let neurons = || it.critic.iter().enumerate();
        let h: Vec<f64> = neurons()
            .map(|(_, (a, theta))| a * relu(dot(theta, &it.x)))
            .collect();
        let partials: f64 = neurons()
            .map(|(i, (a, theta))| a * is_on(theta) * theta[i])
            .sum();
        let radial = dot(&it.x, &h);
        let energy = is_on(&it.omega) * dot(&it.omega, &h) - relu(dot(&it.omega, &it.x)) * radial;
        let curvature = (it.x.len() as f64 - missing_from_curvature) * radial;
        close(
            "Tr 𝒜h",
            it.trace(),
            partials - curvature - it.weight * energy,
            ROUNDING,
        )
    };
    for_all(300, move |case| split(case, 0.0));
    fails_for_some(50, move |case| split(case, 1.0));
}

#[test]
fn step_2_bounds_the_operator_by_beta_plus_d_plus_root_d() {
    let within = |case: Case, share_of_beta: f64| {
        let it = Instance::new(case);
        let ambient = it.x.len() as f64;
        let size = share_of_beta * it.weight.abs() + ambient - 1.0 + ambient.sqrt();
        at_most("|Tr 𝒜h|", it.trace().abs(), size)
    };
    for_all(1000, move |case| within(case, 1.0));
    fails_for_some(1000, move |case| within(case, 0.0));
}

#[test]
fn step_3_finds_each_component_of_a_test_function_in_the_unit_ball() {
    let component = |case: Case, along: fn(&Instance, usize) -> f64| {
        let it = Instance::new(case);
        let count = it.critic.len() as f64;
        let neurons = it.critic.iter().enumerate();
        let sum = neurons.map(|(i, (a, theta))| (count * along(&it, i) * a, theta.clone()));
        let norm = f1_norm(&PlainNetwork::new(sum).to_library()).unwrap();
        at_most("‖ω·h‖_F1", norm, 1.0)
    };
    for_all(300, move |case| component(case, |it, i| it.omega[i]));
    // Each coordinate of (1, …, 1) is as bounded as those of ω, and that is not enough.
    fails_for_some(50, move |case| component(case, |_, _| 1.0));
}

/// ℛ of a finite class of functions on six points, over all 64 patterns of signs.
fn complexity(class: &[Vec<f64>]) -> f64 {
    let best = |pattern: usize| {
        let signs: Vec<f64> = (0..6).map(|j| [1.0, -1.0][pattern >> j & 1]).collect();
        class
            .iter()
            .map(|g| dot(g, &signs) / 6.0)
            .fold(f64::MIN, f64::max)
    };
    (0..64).map(best).sum::<f64>() / 64.0
}

#[test]
fn the_product_rule_holds_for_classes_bounded_by_one() {
    type Class = Several<Several<Between<-2, 2>, 6, 6>, 1, 6>;
    let rule = |(first, second): (Class, Class), size: f64| {
        // Half of the values are at the ends of their range, where the rule is tightest.
        let class = |members: Class, size: f64| -> Vec<Vec<f64>> {
            let value = |v: &Between<-2, 2>| size * v.0.clamp(-1.0, 1.0);
            members
                .0
                .iter()
                .map(|g| g.0.iter().map(value).collect())
                .collect()
        };
        let (a, b) = (class(first, size), class(second, 1.0));
        let times = |a: &Vec<f64>, b: &Vec<f64>| a.iter().zip(b).map(|(a, b)| a * b).collect();
        let products: Vec<_> = a
            .iter()
            .flat_map(|a| b.iter().map(move |b| times(a, b)))
            .collect();
        at_most(
            "ℛ(AB)",
            complexity(&products),
            2.0 * (complexity(&a) + complexity(&b)),
        )
    };
    for_all(1000, move |classes| rule(classes, 1.0));
    fails_for_some(200, move |classes| rule(classes, 4.0));
}

#[test]
fn half_planes_have_the_complexity_that_the_other_tests_assume() {
    let mut random = Random::new("half-planes");
    for n in [10, 100] {
        let estimate = mean_of(150, || {
            let points: Vec<_> = (0..n).map(|_| (random.angle(), random.sign())).collect();
            let sum = |alpha: f64| -> f64 {
                let inside = points
                    .iter()
                    .filter(|(angle, _)| (angle - alpha).cos() > 0.0);
                inside.map(|(_, sign)| sign).sum()
            };
            // The sum changes only as a point enters or leaves.
            let turns = points
                .iter()
                .flat_map(|(t, _)| [t + FRAC_PI_2, t - FRAC_PI_2]);
            let largest = turns
                .map(|alpha| sum(alpha + 1e-9).abs())
                .fold(0.0, f64::max);
            largest / f64::from(2 * n).sqrt()
        });
        let what = format!("ρ/√(D/n) for n = {n}");
        mean_at_most(&what, estimate, HALF_SPACE_CONSTANT).holds();
        mean_at_most(&what, estimate, 0.5).is_rejected();
    }
}

#[test]
fn step_3_bounds_the_radial_part_in_any_dimension() {
    const N: usize = 32;
    let (mut random, mut stream) = (Random::new("radial part"), library_stream("radial part"));
    for dimension in [2, 8, 24] {
        let points = Points::uniform(N, dimension, &mut stream);
        let mut gain = |weights: &[f64]| {
            (N as f64).sqrt() * largest_correlation(&points, weights, &mut stream).unwrap()
        };
        let radial = mean_of(16, || {
            let signs = signs(N, &mut random);
            let weights = |i| {
                points
                    .rows()
                    .zip(&signs)
                    .map(move |(x, sign): (&[f64], _)| sign * x[i])
            };
            let gains: Vec<f64> = (0..dimension)
                .map(|i: usize| gain(&weights(i).collect::<Vec<f64>>()))
                .collect();
            norm(&gains)
        });
        mean_at_most(&format!("√n·ℛ of x·h for D = {dimension}"), radial, 2.0).holds();
        if dimension == 24 {
            let plain = mean_of(100, || 24f64.sqrt() * gain(&signs(N, &mut random)));
            mean_at_most("the same with 1 for each xᵢ", plain, 2.0).is_rejected();
        }
    }
}

/// The largest Σ v·h(x) over a ball of test functions, for vectors v at angles of the circle.
type Supremum = fn(&[(f64, [f64; 2])]) -> f64;

fn over_networks(field: &[(f64, [f64; 2])]) -> f64 {
    let coordinate = |i: usize| {
        let term = |&(t, v): &(f64, [f64; 2])| (t, [v[i] * t.cos(), v[i] * t.sin()]);
        half_plane_supremum(&field.iter().map(term).collect::<Vec<_>>())
    };
    coordinate(0).hypot(coordinate(1))
}

/// The kernel is Σₘ Iₘ(1) cos m(φ − φ′)/e over all integers m, and I₆(1) is 2·10⁻⁵.
fn over_the_kernels_ball(field: &[(f64, [f64; 2])]) -> f64 {
    let power = |m: u32| {
        let mut sums = [0.0; 4];
        for (t, v) in field {
            let (sin, cos) = (f64::from(m) * t).sin_cos();
            let terms = [v[0] * cos, v[0] * sin, v[1] * cos, v[1] * sin];
            sums = std::array::from_fn(|k| sums[k] + terms[k]);
        }
        (if m == 0 { 1.0 } else { 2.0 }) * bessel_i(m, 1.0) / E * dot(&sums, &sums)
    };
    (0..6).map(power).sum::<f64>().sqrt()
}

/// √n times the largest sampling error of ∇f·h, for a huge sample of a uniform law on `atoms` angles:
/// over twelve unit neurons f, and for an f whose slope is ±1 as each atom's error suggests.
fn energy_term(atoms: usize, supremum: Supremum, random: &mut Random) -> [f64; 2] {
    let n = 1_000_000_000;
    let shares = random.shares(n, &vec![1.0; atoms]);
    let error_for = |slope: &dyn Fn(f64, f64) -> f64| {
        let vector = |(j, share): (usize, &f64)| {
            let t = TAU * (j as f64 + 0.5) / atoms as f64;
            let error = (n as f64).sqrt() * (share - 1.0 / atoms as f64);
            (
                t,
                [-t.sin(), t.cos()].map(|along| error * slope(t, error) * along),
            )
        };
        supremum(&shares.iter().enumerate().map(vector).collect::<Vec<_>>())
    };
    let neurons = (0..12).map(|k| CircleEnergy::neuron(1.0, TAU * f64::from(k) / 12.0));
    let on_ball = neurons.map(|f| error_for(&|t, _| f.slope(t)));
    [
        on_ball.fold(0.0, f64::max),
        error_for(&|t, error| (error * t.sin()).signum()),
    ]
}

/// A class that is too large shows in a sampling error that grows as the law gets finer.
#[test]
fn steps_3_and_5_bound_the_energy_term_however_fine_the_law() {
    let rho = HALF_SPACE_CONSTANT * SQRT_2;
    let balls: [(&str, Supremum, f64); 2] = [
        ("F1", over_networks, 2.0 * rho + 10.0),
        (
            "the kernel's space",
            over_the_kernels_ball,
            2.0 * (rho + 1.0),
        ),
    ];
    for (name, supremum, complexity) in balls {
        let mut random = Random::new(name);
        let mut pair = |_| [50, 800].map(|atoms| energy_term(atoms, supremum, &mut random));
        let pairs: Vec<_> = (0..50).map(&mut pair).collect();
        let mean = |of: &dyn Fn(&[[f64; 2]; 2]) -> f64| {
            Estimate::mean_of(&pairs.iter().map(of).collect::<Vec<_>>())
        };
        let what = format!("√n·Δ of the energy term, for test functions in {name}");
        mean_at_most(&what, mean(&|[_, fine]| fine[0]), 2.0 * complexity).holds();
        let growth = |class: usize| mean(&|[coarse, fine]| fine[class] - 1.3 * coarse[class]);
        mean_at_most(
            "its growth beyond 30% on 16 times the atoms",
            growth(0),
            0.0,
        )
        .holds();
        mean_at_most("the same for any slopes up to 1", growth(1), 0.0).is_rejected();
    }
}

#[test]
fn step_6_bounds_the_gap_between_the_two_ksd_estimators() {
    type Case = (Dimension<2, 8>, AnyNetwork, Several<Point, 2, 10>);
    let gap = |(Dimension(dimension), f, sample): Case, share_of_beta: f64| {
        let f = f.in_dimension(dimension);
        let sample = points_of(&sample.in_dimension(dimension));
        let estimate = |kind| Rbf::new(0.5).unwrap().ksd(&sample, &f.to_library(), kind);
        let (n, d) = (sample.len() as f64, dimension as f64 - 1.0);
        let gap = n * estimate(KsdEstimator::Biased) - (n - 1.0) * estimate(KsdEstimator::Unbiased);
        let size = share_of_beta * f.path_norm() + (d * d + 4.0 * d).sqrt();
        at_most("nV − (n − 1)W", gap, size * size + 1e-9).and(at_least("the same", gap, 0.0))
    };
    for_all(300, move |case| gap(case, 1.0));
    fails_for_some(50, move |case| gap(case, 0.0));
}

/// Enough samples for the final bounds to fall below the error of an untrained estimate.
const SAMPLES: usize = 100_000_000;

fn usual(mut error: impl FnMut() -> f64) -> f64 {
    quantile((0..10).map(|_| error()).collect(), 1.0 - RampProblem::DELTA)
}

#[test]
fn the_bound_on_the_f1_sd_admits_the_minimiser_and_nothing_far_from_it() {
    let (beta, sampling) = (
        RampProblem::BETA,
        Sampling::new(SAMPLES, RampProblem::DELTA).unwrap(),
    );
    let bound = sd_bound(sampling, 2, beta, HALF_SPACE_CONSTANT, 0.0).total();
    // The sample is rounded to 1000 quantiles of the target, which moves a loss by about 10⁻³.
    let (angles, mut random) = (
        RampProblem::target().quantiles(1000),
        Random::new("F1-SD on a ball"),
    );
    let error = usual(|| {
        let shares = random.shares(SAMPLES, &[1.0; 1000]);
        let masses: Vec<_> = angles.iter().copied().zip(shares).collect();
        let loss = |w| discrete_f1_sd(&masses, &RampProblem::energy(w));
        discrepancy(minimize(loss, -beta, beta).0)
    });
    at_most("the 90% quantile of F1-SD", error, bound).holds();
    at_most(
        "F1-SD before training",
        discrepancy(RampProblem::UNTRAINED),
        bound,
    )
    .is_rejected();
    at_most("F1-SD on the unlimited class", least_f1_sd(), bound).is_rejected();
}

#[test]
fn the_bound_on_the_ksd_admits_the_minimiser_and_nothing_far_from_it() {
    let (beta, sampling) = (
        RampProblem::BETA,
        Sampling::new(SAMPLES, RampProblem::DELTA).unwrap(),
    );
    let bound = root_ksd_bound(sampling, 2, beta, HALF_SPACE_CONSTANT, 1.0, 0.0)
        .total()
        .powi(2);
    let mut random = Random::new("KSD on a ball");
    let error = usual(|| {
        // The loss is a parabola in w, so three values give its lowest point.
        let [left, middle, right] = [-1.0, 0.0, 1.0].map(loss_on_many(SAMPLES, &mut random));
        ksd(((left - right) / (2.0 * (left + right - 2.0 * middle))).clamp(-beta, beta))
    });
    at_most("the 90% quantile of KSD", error, bound).holds();
    at_most("KSD before training", ksd(RampProblem::UNTRAINED), bound).is_rejected();
    at_most("KSD on the unlimited class", least_ksd(), bound).is_rejected();
}

#[test]
fn on_two_points_in_any_dimension_both_bounds_hold_and_their_terms_in_delta_are_nearly_attained() {
    type OnCoin = fn(&Coin, &PlainNetwork) -> Bound;
    let bounds: [(CoinLoss, OnCoin); 2] = [
        (coin_f1_sd, |coin, f| {
            sd_bound(
                coin.sampling(1.0),
                coin.dimension,
                f.path_norm(),
                HALF_SPACE_CONSTANT,
                0.0,
            )
        }),
        (
            |f, law| coin_ksd(f, law).sqrt(),
            |coin, f| {
                root_ksd_bound(
                    coin.sampling(1.0),
                    coin.dimension,
                    f.path_norm(),
                    HALF_SPACE_CONSTANT,
                    1.0,
                    0.0,
                )
            },
        ),
    ];
    for (loss, bound) in bounds {
        holds_on_any_coin(loss, move |coin, f| bound(coin, f).total());
        // The excess is βz/√n for the normal quantile z ≥ 4.7, and the term at most β(1 + 2.23z)/√n.
        nearly_attained_on_a_coin(loss, move |coin, f| bound(coin, f).deviation, rare, |_| 2.5);
    }
}

/// √(n·𝔼 SD(νₙ, τ)²) over the linear test functions of the F1 ball, for a sample of τ.
///
/// Their gains have mean 0, by Lemma 5, and the same length at every point. So one point gives it.
pub fn linear_noise(dimension: usize, x: Point) -> f64 {
    let x = points_of(&[padded(
        &x.in_dimension(dimension.min(MOST_DIMENSIONS)),
        dimension,
    )]);
    let flat = PlainNetwork::new([(0.0, axis(dimension, 0))]).to_library();
    let gain = |j: usize| {
        let half = Formula::new(
            dimension,
            |y| y[j] / 2.0,
            |_| scaled(0.5, &axis(dimension, j)),
        );
        norm(stein_operator(&flat, &half, &x).row(0))
    };
    norm(&Vec::from_iter((0..dimension).map(gain)))
}

#[test]
fn the_first_terms_grow_with_the_dimension_as_the_noise_of_a_sample_does() {
    let against = |(Dimension(d), x, bandwidth): (Dimension<2, 200>, Point, Between<-1, 2>),
                   power: f64| {
        let (once, c) = (Sampling::new(1, 0.5).unwrap(), HALF_SPACE_CONSTANT);
        // The term of A is 8(c + 2) times the noise in the limit, and √2 times more on the circle.
        let sd = sd_bound(once, d, 0.0, c, 0.0).complexity * (d as f64).powf(power);
        let of_a = within_factor(
            "8(c + 2) times the noise",
            8.0 * (c + 2.0) * linear_noise(d, x),
            sd,
            1.42,
        );
        // For the kernel's ball, n·𝔼 KSD(νₙ, τ) is u(x, x).
        let (y, kernel) = (axis(d, 0), Rbf::new(bandwidth.0.exp()).unwrap());
        let drift = scaled(1.0 - d as f64, &y);
        let noise = kernel.stein_kernel(&y, &drift, &y, &drift).sqrt();
        let root = root_ksd_bound(once, d, 0.0, c, (2.0 * bandwidth.0).exp(), 0.0).complexity;
        of_a.and(close("the term of B", root, 4.0 * noise, QUADRATURE))
    };
    for_all(40, move |case| against(case, 0.0));
    fails_for_some(10, move |case| against(case, -0.25));
}

#[test]
fn the_bounds_match_cases_worked_by_hand() {
    // √n = 20 and √(8 log(1/δ)) = 4.
    let sampling = Sampling::new(400, (-2f64).exp()).unwrap();
    let terms = |bound: Bound| [bound.complexity, bound.deviation, bound.approximation];
    // 4·(5·(2·7·3 + 10) + 9·9)/20 and (5 + 8 + 3)·4/20.
    let sd = terms(sd_bound(sampling, 9, 5.0, 7.0, 0.5));
    all_close("the F1-SD's terms", &sd, &[68.2, 3.2, 0.5], ROUNDING).holds();
    // b = √(81 + 9·7) = 12, so 4·(2·5·(7√10 + 3) + 12)/20 and (5 + 12)·(1 + 4)/20.
    let root = terms(root_ksd_bound(sampling, 10, 5.0, 7.0, 1.0 / 7.0, 0.5));
    all_close(
        "the KSD's terms",
        &root,
        &[14.0 * 10f64.sqrt() + 8.4, 4.25, 0.5],
        ROUNDING,
    )
    .holds();
}

#[test]
fn with_the_best_radius_both_bounds_go_as_a_power_of_d_over_n() {
    // The sizes are large enough for the terms of lower order to vanish.
    let (n, dimension) = (1 << 40, 1 << 26);
    let lower_order = Tolerance::new("terms of lower order", 5e-3);
    for k in [1.0, 2.0, 4.0] {
        let least = |n, dimension| {
            let sampling = Sampling::new(n, 0.1).unwrap();
            let miss = |beta: f64| 1e16 * beta.powf(-2.0 / (k + 1.0));
            let bounds: [&dyn Fn(f64) -> f64; 2] = [
                &|beta| sd_bound(sampling, dimension, beta, 1.0, miss(beta)).total(),
                &|beta| root_ksd_bound(sampling, dimension, beta, 1.0, 1.0, miss(beta)).total(),
            ];
            bounds.map(|bound| minimize(|log| bound(log.exp()), 0.0, 40.0).1.log2())
        };
        let exponents = |doubled: [f64; 2]| plus(&doubled, -1.0, &least(n, dimension));
        let (of_n, of_d) = (
            exponents(least(2 * n, dimension)),
            exponents(least(n, 2 * dimension)),
        );
        all_close("exponent of n", &of_n, &[-1.0 / (k + 3.0); 2], lower_order).holds();
        all_close("exponent of D", &of_d, &[1.0 / (k + 3.0); 2], lower_order).holds();
        all_close("twice that", &of_d, &[2.0 / (k + 3.0); 2], lower_order).is_rejected();
    }
}
