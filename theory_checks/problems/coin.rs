//! A problem on which Theorems 1 to 5 are nearly tight, and their probabilities exact.
//!
//! The target is a coin: it gives a point x a little more often than −x. The class is an energy and
//! its mirror image, so it does not hold the target, and an estimator follows the majority of its
//! sample. The coin leans so little that the majority is wrong with probability δ exactly. A bound
//! that holds with probability 1 − δ must then allow for the error of that wrong choice.

use shallow_ebm::sec3_setting::{Quadrature, Rbf, stein_drift};
use shallow_ebm::sec4_guarantees::Sampling;
use statrs::distribution::{Binomial, Discrete};

use crate::support::*;

/// A dimension, the point x, and log₁₀ n.
pub type AnyCoin = (Dimension<2, 16>, Point, Between<3, 5>);

/// The loss of an energy on a law with two opposite points.
pub type CoinLoss = fn(&PlainNetwork, &Rule) -> f64;

/// The target, and how it is sampled.
pub struct Coin {
    /// D.
    pub dimension: usize,
    /// n, which is odd.
    pub samples: usize,
    /// The likelier point.
    pub x: Vec<f64>,
    delta: f64,
    /// The chance of x, less that of −x.
    lean: f64,
}

impl Coin {
    /// The coin whose sample misleads with probability `delta`.
    pub fn new((Dimension(dimension), x, log_n): AnyCoin, delta: f64) -> Self {
        let samples = 10f64.powf(log_n.0) as usize | 1;
        let chance_of_a_minority = |lean: f64| {
            let (n, odds) = (samples as f64, (1.0 - lean) / (1.0 + lean));
            let binomial = Binomial::new((1.0 + lean) / 2.0, samples as u64).unwrap();
            let (mut term, mut sum) = (binomial.pmf(samples as u64 / 2), 0.0);
            for heads in (0..=samples / 2).rev().map(|heads| heads as f64) {
                (sum, term) = (sum + term, term * odds * heads / (n - heads + 1.0));
                if term <= 1e-16 * sum {
                    break;
                }
            }
            sum
        };
        Self {
            dimension,
            samples,
            x: x.in_dimension(dimension),
            delta,
            lean: root(|lean| chance_of_a_minority(lean) / delta - 1.0, 0.0, 0.5),
        }
    }

    /// n, and δ divided by `shares`, as a union bound needs it.
    pub fn sampling(&self, shares: f64) -> Sampling {
        Sampling::new(self.samples, self.delta / shares).unwrap()
    }

    fn leaning(&self, lean: f64) -> Rule {
        Rule::new([1.0, -1.0].map(|side| (scaled(side, &self.x), 1.0 + side * lean)))
    }

    /// ν.
    pub fn law(&self) -> Rule {
        self.leaning(self.lean)
    }

    /// A neuron that is barely on at x, so that its slope there is 99.5% of its weight.
    pub fn steep_neuron(&self, weight: f64) -> PlainNetwork {
        let across = normalized(&super::padded(&[-self.x[1], self.x[0]], self.dimension));
        PlainNetwork::new([(weight, normalized(&plus(&across, 0.1, &self.x)))])
    }

    /// How far the minimiser over f and its mirror image falls short of the better of them, when the
    /// sample has one −x more than it has x.
    pub fn excess(&self, f: &PlainNetwork, loss: CoinLoss) -> f64 {
        let (class, sample) = (
            [f.clone(), f.mirrored()],
            self.leaning(-1.0 / self.samples as f64),
        );
        let chosen = usize::from(loss(&class[1], &sample) < loss(&class[0], &sample));
        let errors = class.map(|f| loss(&f, &self.law()));
        errors[chosen] - errors[0].min(errors[1])
    }
}

/// Equation (1) by the library, with τ uniform on the two points. It is the KL up to a constant.
pub fn coin_cross_entropy(f: &PlainNetwork, law: &Rule) -> f64 {
    let (tau, f) = (Quadrature::new(matrix_of(&law.nodes)), f.to_library());
    law.mean(|x| tau.cross_entropy(&matrix_of(&[x.to_vec()]), &f))
}

/// The F1-SD exactly, with the library's drift a.
///
/// A neuron is on at one of the two points. There it gains θ·(aᵢx + Pₓeᵢ) in coordinate i, and the
/// best θ gains the length of that vector.
pub fn coin_f1_sd(f: &PlainNetwork, law: &Rule) -> f64 {
    let drift = stein_drift(&f.to_library(), &points_of(&law.nodes));
    let gain = |j: usize, i: usize| {
        law.weights[j] * (drift.row(j)[i].powi(2) + 1.0 - law.nodes[j][i].powi(2)).sqrt()
    };
    norm(&Vec::from_iter(
        (0..drift.width()).map(|i| gain(0, i).max(gain(1, i))),
    ))
}

/// The mean of the library's u, equation (5). Between mirror images (6) has the same difference as (5),
/// so both estimators choose alike.
pub fn coin_ksd(f: &PlainNetwork, law: &Rule) -> f64 {
    let (x, drift) = (
        &law.nodes,
        stein_drift(&f.to_library(), &points_of(&law.nodes)),
    );
    law.over_pairs(|i, j| Rbf::default().stein_kernel(&x[i], drift.row(i), &x[j], drift.row(j)))
}

/// Asserts that a bound on an excess holds for any network, and any δ from 0.1 to 10⁻²⁰.
#[track_caller]
pub fn holds_on_any_coin(loss: CoinLoss, bound: impl Fn(&Coin, &PlainNetwork) -> f64 + 'static) {
    for_all(
        100,
        move |(coin, f, rarity): (AnyCoin, AnyNetwork, Between<1, 20>)| {
            let coin = Coin::new(coin, 10f64.powf(-rarity.0));
            let f = f.in_dimension(coin.dimension);
            at_most(
                "the estimator's excess",
                coin.excess(&f, loss),
                bound(&coin, &f),
            )
        },
    );
}

/// Asserts that a steep neuron comes within `factor(D)` of a term of a bound, whatever D, n and the
/// slope, with δ = `delta(u)` for u from 0 to 1. The control is the same term over √n.
#[track_caller]
pub fn nearly_attained_on_a_coin(
    loss: CoinLoss,
    term: impl Fn(&Coin, &PlainNetwork) -> f64 + Copy + 'static,
    delta: fn(f64) -> f64,
    factor: fn(f64) -> f64,
) {
    let against = move |(coin, log_weight, u): (AnyCoin, Between<4, 6>, Between<0, 1>),
                        power: f64| {
        let coin = Coin::new(coin, delta(u.0));
        let f = coin.steep_neuron(10f64.powf(log_weight.0));
        let term = term(&coin, &f) * (coin.samples as f64).powf(power);
        within_factor(
            "the estimator's excess",
            coin.excess(&f, loss),
            term,
            factor(coin.dimension as f64),
        )
    };
    for_all(60, move |case| against(case, 0.0));
    fails_for_some(10, move |case| against(case, -0.5));
}

/// A δ from 10⁻⁶ to 10⁻²⁰. There a normal tail begins within 10% of Hoeffding's √(2 log(1/δ)).
pub fn rare(u: f64) -> f64 {
    10f64.powf(-6.0 - 14.0 * u)
}
