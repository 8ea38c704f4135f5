//! # Theorem 3: the error of the KSD estimator
//!
//! **Claim.** If |∇f| ≤ βC₁ on a class and the kernel meets Assumption 2, then with probability
//! 1 − δ the estimator (6) has a KSD of at most O(1/√(δn)) + C₂ inf 𝔼_ν|∇log(dν/dτ) − ∇f|².
//!
//! **Rests on.** Theorem 5, Assumption 2.
//!
//! **Verdict.** False as printed, for a class of unlimited size. It holds for N energies and a
//! target with a Lipschitz log-density, with δ/(2N) for δ. The last term also needs a plus sign,
//! perhaps lost in our copy, which makes no difference on a ball. On the balls of F1 and F2 the
//! proof has a gap, and `stein_bounds_on_balls` gives a bound in another form.
//!
//! **Oracle.** Score-difference integrals on the circle, and the trace term by finite differences.
//! In any dimension, the binomial law on two points, where the corrected bound is attained within a
//! factor 11.
//!
//! **Control.** The three counter-examples; the rate 1/n; and a bound on |ũ| that forgets
//! the curvature term d.

use std::f64::consts::PI;

use shallow_ebm::sec3_setting::Rbf;
use shallow_ebm::sec3_setting::stein::stein_drift;
use shallow_ebm::sec4_guarantees::Sampling;
use shallow_ebm::sec4_guarantees::bounds::{KernelBounds, theorem_3};

use crate::counter_example_unbounded_class::{GRADIENT_BOUND, least_ksd};
use crate::problems::*;
use crate::support::*;

fn on_the_circle(n: usize, delta: f64, gradient_bound: f64, fisher: f64) -> f64 {
    theorem_3(
        Sampling::new(n, delta).unwrap(),
        2,
        gradient_bound,
        KernelBounds::rbf(1.0),
        fisher,
    )
    .total()
}

#[test]
fn as_printed_it_fails_on_a_large_class() {
    let bound = on_the_circle(100_000, 0.1, GRADIENT_BOUND, 0.0);
    at_most("the error of every minimiser", least_ksd(), bound).is_rejected();
}

#[test]
fn corrected_it_holds_on_a_finite_class() {
    let bound = |coin: &Coin, f: &PlainNetwork| {
        theorem_3(
            coin.sampling(4.0),
            coin.dimension,
            f.path_norm(),
            KernelBounds::rbf(1.0),
            0.0,
        )
        .total()
    };
    holds_on_any_coin(coin_ksd, bound);
    // At δ = 0.2 the excess is 0.84G²/√n, and the bound 8.9G²/√n.
    nearly_attained_on_a_coin(coin_ksd, bound, |_| 0.2, |_| 11.0);
}

/// The density is 3/2 where x₁ > 0 and 1/2 elsewhere, so its score is 0 almost everywhere, as is
/// that of the class's one energy, 0. Only the two jumps are left to make the KSD.
#[test]
fn it_fails_for_a_target_whose_density_jumps() {
    let law: Vec<(Vec<f64>, f64)> = circle_nodes(&[PI / 2.0, 1.5 * PI])
        .into_iter()
        .map(|(angle, weight)| {
            (
                on_circle(angle),
                weight * (1.0 + 0.5 * angle.cos().signum()),
            )
        })
        .collect();
    let u = |x: &[f64], y: &[f64]| {
        Rbf::default().stein_kernel(x, &scaled(-1.0, x), y, &scaled(-1.0, y))
    };
    let ksd = law
        .iter()
        .flat_map(|(x, p)| law.iter().map(move |(y, q)| p * q * u(x, y)))
        .sum();
    close(
        "the KSD",
        ksd,
        (1.0 + (-2.0f64).exp()) / (2.0 * PI * PI),
        QUADRATURE,
    )
    .holds();
    at_most("the KSD", ksd, on_the_circle(1_000_000, 0.05, 0.0, 0.0)).is_rejected();
}

/// The target has density ∝ e^(x₁), and the class has the one energy x₁, which must be the estimate.
fn with_sign(sign: f64) -> Comparison {
    let (target, model) = (CircleEnergy::wave(-1.0, 1.0), CircleEnergy::wave(1.0, 1.0));
    let last_term = target.mean(|t| (-target.slope(t) + sign * model.slope(t)).powi(2), &[]);
    let what = format!("KSD against the bound with ∇log(dν/dτ) {sign:+}·∇f");
    at_most(
        &what,
        target.ksd(&model, 1.0),
        on_the_circle(100_000, 0.05, 1.0, last_term),
    )
}

#[test]
fn with_the_printed_sign_it_fails_on_a_class_of_one_energy() {
    with_sign(-1.0).is_rejected();
}

#[test]
fn with_a_plus_sign_it_holds_there() {
    with_sign(1.0).holds();
}

#[test]
fn the_bound_matches_a_case_worked_by_hand() {
    // 2·(7²·3 + 2·4·7)/√(0.25·400) + 3·0.5.
    let kernel = KernelBounds {
        value: 3.0,
        gradient: 4.0,
    };
    let bound = theorem_3(Sampling::new(400, 0.25).unwrap(), 3, 5.0, kernel, 0.5);
    close("the bound", bound.total(), 42.1, ROUNDING).holds();
}

type Pair = (Dimension<2, 16>, AnyNetwork, Point, Point, Between<1, 3>);

/// |ũ| against the bound that holds on a sphere in `counted(D)` coordinates.
fn stein_kernel_against_bound(
    (dimension, f, x, y, bandwidth): Pair,
    counted: fn(usize) -> usize,
) -> Comparison {
    let (f, variance) = (f.in_dimension(dimension.0), bandwidth.0 * bandwidth.0);
    let (x, y) = (x.in_dimension(dimension.0), y.in_dimension(dimension.0));
    let drift = stein_drift(&f.to_library(), &points_of(&[x.clone(), y.clone()]));
    let u = Rbf::new(bandwidth.0)
        .unwrap()
        .stein_kernel(&x, drift.row(0), &y, drift.row(1));
    let bound = KernelBounds::rbf(variance).stein_kernel(counted(dimension.0), f.path_norm());
    at_most(
        "|ũ|",
        (u - trace_by_differences(&x, &y, variance)).abs(),
        bound,
    )
}

#[test]
fn the_stein_kernel_is_bounded_as_the_proof_says() {
    for_all(500, |pair| {
        stein_kernel_against_bound(pair, |dimension| dimension)
    });
    fails_for_some(100, |pair| stein_kernel_against_bound(pair, |_| 1));
}
