//! # Corollary 2: the Stein estimators adapt to low-dimensional structure
//!
//! **Claim.** Under Assumption 3, and with the best radius β, the F1-SD and the KSD of their
//! estimators fall like n^(−1/(k+3)), up to logarithms.
//!
//! **Rests on.** Theorem 2, Theorem 3, Lemma 7, Assumption 3.
//!
//! **Verdict.** The proof has gaps; the rate is not refuted. The printed proofs of Theorems 2 and 3
//! do not cover the F1 ball, where `stein_bounds_on_balls` can replace them.
//! Lemma 7 is for even functions, and the φⱼ of Assumption 3 need
//! not be even. Its formula for the gradient of a homogeneous extension
//! has a slip that does no harm. The choice of β does give the stated exponent, and the prefactor
//! of part (ii). That of part (i) is the (k+3)/(k+1)-th power of what it gives, so is safe when it
//! is at least 1. These checks test the proof's steps, not the statistical rate.
//!
//! **Oracle.** A line search over β in Theorems 2 and 3; finite differences; least squares.
//!
//! **Control.** The exponent with d in place of k, the printed gradient, and an even target.

use shallow_ebm::sec4_guarantees::bounds::{KernelBounds, theorem_2, theorem_3};
use shallow_ebm::sec4_guarantees::rates::{corollary_2_f1sd, corollary_2_ksd};
use shallow_ebm::sec4_guarantees::{RidgeSum, Sampling};

use crate::problems::*;
use crate::support::*;

/// The bounds also have terms of lower order in n, which the corollary drops.
const LOWER_ORDER: Tolerance = Tolerance::new("terms of lower order", 5e-3);

/// The constants of the corollary, with J = 2 and δ = 0.1.
#[derive(Clone, Copy)]
struct Constants {
    n: usize,
    dimension: usize,
    k: usize,
    eta: f64,
    lipschitz: f64,
}

/// D, k, η and L.
type AnyConstants = (
    Dimension<7, 16>,
    Dimension<1, 4>,
    Between<100, 200>,
    Between<200, 400>,
);

impl Constants {
    fn large((dimension, k, eta, lipschitz): AnyConstants) -> Self {
        Self {
            n: 1 << 56,
            dimension: dimension.0,
            k: k.0,
            eta: eta.0,
            lipschitz: lipschitz.0,
        }
    }

    /// For parts (i) and (ii): the least bound over β, and what the corollary says of it.
    fn parts(self) -> [(f64, f64); 2] {
        let sampling = Sampling::new(self.n, 0.1).unwrap();
        let target = RidgeSum::new(2, self.k, self.eta).unwrap();
        // (28), summed over the J terms and without its logarithm.
        let miss = |beta: f64| {
            2.0 * (self.lipschitz + self.eta)
                * (beta / (2.0 * self.eta)).powf(-2.0 / (self.k + 1) as f64)
        };
        let least = |bound: &dyn Fn(f64) -> f64| minimize(|log| bound(log.exp()), 0.0, 40.0).1;
        let f1sd =
            least(&|beta| theorem_2(sampling, self.dimension, beta, 1.0, miss(beta)).total());
        let rbf = KernelBounds::rbf(1.0);
        let ksd = least(&|beta| {
            theorem_3(sampling, self.dimension, beta, rbf, miss(beta).powi(2)).total()
        });
        [
            (
                f1sd,
                corollary_2_f1sd(sampling, target, self.lipschitz, self.dimension),
            ),
            (ksd, corollary_2_ksd(sampling, target, self.lipschitz)),
        ]
    }

    /// The powers of 2 by which both numbers of each part grow on the way to `doubled`.
    fn exponents(self, doubled: Self) -> [(f64, f64); 2] {
        let (before, after) = (self.parts(), doubled.parts());
        [0, 1].map(|i| {
            (
                (after[i].0 / before[i].0).log2(),
                (after[i].1 / before[i].1).log2(),
            )
        })
    }
}

#[test]
fn the_best_radius_gives_the_stated_exponent_in_both_parts() {
    let of_n = |case| {
        let base = Constants::large(case);
        base.exponents(Constants {
            n: 2 * base.n,
            ..base
        })
    };
    for_all(100, move |case| {
        all(of_n(case).map(|(found, stated)| close("exponent of n", found, stated, LOWER_ORDER)))
    });
    for part in 0..2 {
        fails_for_some(1, move |case: AnyConstants| {
            close(
                "with d for k",
                of_n(case)[part].0,
                -1.0 / (case.0.0 + 2) as f64,
                LOWER_ORDER,
            )
        });
    }
}

#[test]
fn the_prefactor_is_exact_in_part_two_and_generous_in_part_one() {
    let against = |(case, growth): (AnyConstants, (Between<1, 2>, Between<2, 3>)),
                   power: fn(f64) -> f64| {
        let base = Constants::large(case);
        let [(f1sd, stated_f1sd), (ksd, stated_ksd)] = base.exponents(Constants {
            eta: growth.0.0 * base.eta,
            lipschitz: growth.1.0 * base.lipschitz,
            ..base
        });
        let stated_f1sd = power(base.k as f64) * stated_f1sd;
        close("(ii)", ksd, stated_ksd, LOWER_ORDER).and(close(
            "(i)",
            f1sd,
            stated_f1sd,
            LOWER_ORDER,
        ))
    };
    for_all(100, move |case| against(case, |k| (k + 1.0) / (k + 3.0)));
    fails_for_some(1, move |case| against(case, |_| 1.0));
}

#[test]
fn the_gradient_of_a_homogeneous_extension_does_not_depend_on_the_radius() {
    type Case = (Dimension<2, 6>, AnyPolynomial, Point);
    let at_half_radius = |(Dimension(k), recipe, x): Case, factor: f64| {
        let (g, x) = (Polynomial::anywhere(&recipe, k), x.in_dimension(k));
        let library = g.expansion();
        assert_eq!(library.homogeneous_value(&vec![0.0; k]), 0.0);
        let measured = numerical_gradient(|y| library.homogeneous_value(y), &scaled(0.5, &x));
        let along = numerical_sphere_gradient(|y| g.value(y), &x);
        all_close(
            "∇ψ(x/2)",
            &measured,
            &plus(&scaled(g.value(&x), &x), factor, &along),
            FINITE_DIFFERENCE,
        )
    };
    for_all(100, move |case: Case| at_half_radius(case, 1.0));
    fails_for_some(50, move |case: Case| at_half_radius(case, 0.5));
}

/// The least Fisher divergence from the target cos(`frequency`·φ) among even-plus-linear energies up
/// to the frequency `top`. The target is symmetric in φ, so cosines are enough.
fn least_fisher_divergence(frequency: f64, top: u32) -> f64 {
    let target = equispaced(512, 0.0).gibbs(|x| (frequency * angle_of(x)).cos());
    let angles: Vec<f64> = target.nodes.iter().map(|x| angle_of(x)).collect();
    let slopes = |k: f64| -> Vec<f64> {
        let nodes = angles.iter().zip(&target.weights);
        nodes
            .map(|(angle, mass)| mass.sqrt() * k * (k * angle).sin())
            .collect()
    };
    let basis: Vec<_> = (1..=top)
        .filter(|k| *k == 1 || k % 2 == 0)
        .map(|k| slopes(k.into()))
        .collect();
    let against = |v: &Vec<f64>| basis.iter().map(|b| dot(b, v)).collect();
    let goal = slopes(frequency);
    dot(&goal, &goal) - inverse_quadratic_form(basis.iter().map(against).collect(), against(&goal))
}

#[test]
fn without_evenness_the_approximation_term_does_not_vanish_at_any_radius() {
    for top in [32, 64] {
        let floor = |frequency| {
            close(
                "least Fisher divergence",
                least_fisher_divergence(frequency, top),
                3.18420,
                Tolerance::decimals(5),
            )
        };
        floor(3.0).holds();
        floor(4.0).is_rejected();
    }
    close(
        "for an even target",
        least_fisher_divergence(4.0, 32),
        0.0,
        QUADRATURE,
    )
    .holds();
    for_all(100, |recipe: AnyNetwork| {
        let model = CircleEnergy::of_network(&recipe.in_dimension(2));
        at_least(
            "a network's Fisher divergence",
            CircleEnergy::wave(1.0, 3.0).score_distance(&model, 2),
            3.184,
        )
    });
}
