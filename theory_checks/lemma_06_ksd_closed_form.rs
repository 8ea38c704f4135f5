//! # Lemma 6: three forms of the kernelised Stein discrepancy
//!
//! **Claim.** These agree: the squared supremum of 𝔼 Tr 𝒜h over the unit ball of the RKHS; the
//! score-difference form 𝔼 Δs(x)·Δs(x′) k(x, x′); and 𝔼 u(x, x′), equation (4).
//!
//! **Rests on.** Lemma 5.
//!
//! **Verdict.** Holds once corrected: like Lemma 5, on which it rests, it needs Lipschitz
//! log-densities. Every derivative of k is Riemannian, in the trace term too.
//!
//! **Oracle.** The supremum is taken exactly, in the monomial features of the RBF kernel. The
//! score-difference form is summed neuron by neuron. The library's u meets finite differences of
//! k, a closed form in Bessel functions, and reference values up to D = 15.
//!
//! **Control.** ũ, which has no trace term, is rejected, as is a flipped sign in any term of u.

use std::f64::consts::{E, TAU};

use shallow_ebm::sec3_setting::stein::stein_drift;
use shallow_ebm::sec3_setting::{KsdEstimator, Rbf, RejectionSampler, stein_operator};
use shallow_ebm::{Energy, Points};

use crate::lemma_05_stein_identity::{staircase, ternary_grid};
use crate::problems::in_plane;
use crate::support::*;

/// 𝔼 u(x, x′) under a law, with the library's u.
pub fn u_form(law: &Rule, model: &dyn Energy, variance: f64) -> f64 {
    let kernel = Rbf::new(variance.sqrt()).unwrap();
    let drift = stein_drift(model, &points_of(&law.nodes));
    let u = |i: usize, j: usize| {
        kernel.stein_kernel(&law.nodes[i], drift.row(i), &law.nodes[j], drift.row(j))
    };
    symmetric_mean(law, u)
}

/// The mean of a symmetric function of two independent nodes.
fn symmetric_mean(law: &Rule, f: impl Fn(usize, usize) -> f64) -> f64 {
    let w = &law.weights;
    let row =
        |i: usize| w[i] * (w[i] * f(i, i) + 2.0 * (0..i).map(|j| w[j] * f(i, j)).sum::<f64>());
    (0..w.len()).map(row).sum()
}

/// 𝔼 Δs(x)·Δs(x′) k(x, x′), for a `law` that stands for the target.
pub fn score_difference_form(
    law: &Rule,
    target: &PlainNetwork,
    model: &PlainNetwork,
    variance: f64,
) -> f64 {
    let gaps: Vec<_> = law
        .nodes
        .iter()
        .map(|x| plus(&model.score(x), -1.0, &target.score(x)))
        .collect();
    symmetric_mean(law, |i, j| {
        dot(&gaps[i], &gaps[j]) * rbf(&law.nodes[i], &law.nodes[j], variance)
    })
}

/// The squared supremum itself, with the library's operator.
///
/// On the sphere k(x, y) = Σ φ_α(x) φ_α(y), with φ_α = e^(−γ/2) √(γ^|α|/α!) x^α and γ = 1/σ². The
/// unit ball is {Σ c_α φ_α : |c| ≤ 1}, so by Cauchy–Schwarz the supremum is (Σ |𝔼 𝒜φ_α|²)^½.
fn supremum_form(law: &Rule, model: &dyn Energy, variance: f64, degree: i32) -> f64 {
    let (points, dimension) = (points_of(&law.nodes), model.dimension());
    let extend = |shorter: Vec<Vec<i32>>, _| {
        let longer = |a: Vec<i32>| {
            (0..=degree - a.iter().sum::<i32>()).map(move |p| [&a[..], &[p]].concat())
        };
        shorter.into_iter().flat_map(longer).collect()
    };
    let exponents: Vec<Vec<i32>> = (0..dimension).fold(vec![Vec::new()], extend);
    let contribution = |alpha: &Vec<i32>| {
        let lowered = |x: &[f64], i: usize| -> f64 {
            (0..dimension)
                .map(|j| x[j].powi((alpha[j] - i32::from(i == j)).max(0)))
                .product()
        };
        let gradient = |x: &[f64]| {
            (0..dimension)
                .map(|i| f64::from(alpha[i]) * lowered(x, i))
                .collect()
        };
        let monomial = Formula::new(dimension, |x| lowered(x, dimension), gradient);
        let factors = alpha
            .iter()
            .flat_map(|&p| (1..=p).map(|k| 1.0 / (variance * f64::from(k))));
        let mean = law.mean_of_rows(&stein_operator(model, &monomial, &points));
        (-1.0 / variance).exp() * factors.product::<f64>() * dot(&mean, &mean)
    };
    exponents.iter().map(contribution).sum()
}

/// The target's measure, on a rule that is split at the kinks of both networks.
fn law_of(target: &PlainNetwork, model: &PlainNetwork, rule: impl Fn(&[f64]) -> Rule) -> Rule {
    rule(&[target.kinks(), model.kinks()].concat()).gibbs(|x| target.value(x))
}

#[test]
fn the_three_forms_agree_on_the_circle() {
    for_all(
        15,
        |(target, model, variance): (AnyNetwork, AnyNetwork, Between<1, 3>)| {
            let (target, model) = (target.with_biases(2), model.with_biases(2));
            let (law, energy) = (law_of(&target, &model, Rule::circle), model.to_library());
            let expected = score_difference_form(&law, &target, &model, variance.0);
            close(
                "the u form",
                u_form(&law, &energy, variance.0),
                expected,
                QUADRATURE,
            )
            .and(close(
                "the squared supremum",
                supremum_form(&law, &energy, variance.0, 16),
                expected,
                QUADRATURE,
            ))
        },
    );
}

#[test]
fn the_three_forms_agree_on_the_two_sphere() {
    let mut random = Random::new("three forms");
    // One neuron of each network is at the pole and one on the equator, where the rule is split.
    let mut network = || {
        let equatorial = [on_circle(random.angle()), vec![0.0]].concat();
        PlainNetwork::new([equatorial, axis(3, 2)].map(|theta| (random.between(-4.0, 4.0), theta)))
    };
    let (target, model) = (network(), network());
    let law = law_of(&target, &model, |kinks| Rule::sphere(kinks, 14));
    let expected = score_difference_form(&law, &target, &model, 2.0);
    let tolerance = Tolerance::new("a rule of order 14, and features up to degree 10", 1e-8);
    close(
        "the u form",
        u_form(&law, &model.to_library(), 2.0),
        expected,
        tolerance,
    )
    .holds();
    let supremum = supremum_form(&law, &model.to_library(), 2.0, 10);
    close("the squared supremum", supremum, expected, tolerance).holds();
}

#[test]
fn a_measure_has_no_discrepancy_from_itself() {
    for_all(30, |(f, bandwidth): (AnyNetwork, Between<0, 2>)| {
        let f = f.with_biases(2);
        let law = law_of(&f, &f, |kinks| {
            Rule::circle(&[kinks, &[TAU / 2.0]].concat())
        });
        let ksd = u_form(&law, &f.to_library(), (0.5 + bandwidth.0).powi(2));
        close("KSD(ν, ν)", ksd, 0.0, QUADRATURE)
    });
}

#[test]
fn in_every_dimension_u_averages_to_what_the_score_difference_gives() {
    // The proof's step, which it takes once in x and once in y: 𝔼ₓ u(x, y) = 𝔼ₓ Δs(x)·(a(y)k + ∇ᵧk).
    type Case = (
        Dimension<2, 16>,
        AnyNetwork,
        AnyNetwork,
        Point,
        Between<1, 3>,
    );
    let against = |(Dimension(d), target, model, y, variance): Case, sign: f64| {
        let [target, model] = [target, model].map(|f| f.in_dimension(2).padded(d));
        let law = law_of(&target, &model, |kinks| Rule::through_plane(d, kinks, 24));
        let (y, kernel) = (in_plane(y, d), Rbf::new(variance.0.sqrt()).unwrap());
        let (at_y, drift) = (
            plain_drift(&model, &y),
            stein_drift(&model.to_library(), &points_of(&law.nodes)),
        );
        let u = |(x, a): (&Vec<f64>, &[f64])| kernel.stein_kernel(x, a, &y, &at_y);
        let values = Vec::from_iter(law.nodes.iter().zip(drift.rows()).map(u));
        let expected = law.mean(|x| {
            let gap = plus(&model.score(x), -1.0, &target.score(x));
            let [plain, crossed, _] = stein_kernel_terms(x, &gap, &y, &at_y, variance.0);
            plain + sign * crossed
        });
        close(
            "𝔼ₓ u(x, y)",
            dot(&values, &law.weights),
            expected,
            QUADRATURE,
        )
    };
    for_all(30, move |case| against(case, 1.0));
    fails_for_some(10, move |case| against(case, -1.0));
}

#[test]
fn no_test_function_in_the_unit_ball_beats_the_closed_form() {
    type Section = (Point, Between<-1, 1>, Between<-1, 1>);
    for_all(
        40,
        |(target, model, sections): (AnyNetwork, AnyNetwork, Several<Section, 1, 4>)| {
            let (target, model) = (target.in_dimension(2), model.in_dimension(2));
            let (law, energy) = (law_of(&target, &model, Rule::circle), model.to_library());
            // h = Σ c·k(z, ·), with a vector c for each centre z.
            let sections: Vec<_> = sections
                .0
                .iter()
                .map(|(z, a, b)| (z.in_dimension(2), [a.0, b.0]))
                .collect();
            let (mut trace, mut squared_norm) = (0.0, 0.0);
            for (z, c) in &sections {
                let section = Formula::new(2, |x| rbf(x, z, 1.0), |x| scaled(rbf(x, z, 1.0), z));
                trace += dot(
                    c,
                    &law.mean_of_rows(&stein_operator(&energy, &section, &points_of(&law.nodes))),
                );
                squared_norm += sections
                    .iter()
                    .map(|(y, b)| dot(c, b) * rbf(z, y, 1.0))
                    .sum::<f64>();
            }
            let ksd = u_form(&law, &energy, 1.0);
            at_most(
                "(𝔼 Tr 𝒜h)² against ‖h‖²·KSD",
                trace * trace,
                squared_norm * ksd,
            )
        },
    );
}

type Sampled = (
    Dimension<2, 16>,
    AnyNetwork,
    Several<Point, 2, 6>,
    Between<0, 2>,
);

/// The library's estimate against the mean of the four terms of u, each with the sign given.
fn against_the_definition(
    (dimension, f, sample, bandwidth): Sampled,
    estimator: KsdEstimator,
    signs: [f64; 4],
) -> Comparison {
    let (f, bandwidth) = (f.with_biases(dimension.0), 0.5 + bandwidth.0);
    let x: Vec<_> = sample
        .0
        .iter()
        .map(|point| point.in_dimension(dimension.0))
        .collect();
    let a: Vec<_> = x.iter().map(|x| plain_drift(&f, x)).collect();
    let variance = bandwidth * bandwidth;
    let expected = pair_mean(x.len(), estimator == KsdEstimator::Biased, |i, j| {
        dot(
            &signs[..3],
            &stein_kernel_terms(&x[i], &a[i], &x[j], &a[j], variance),
        ) + signs[3] * trace_by_differences(&x[i], &x[j], variance)
    });
    let ksd = Rbf::new(bandwidth)
        .unwrap()
        .ksd(&points_of(&x), &f.to_library(), estimator);
    let what = format!("{estimator:?} estimate, with the terms of u signed {signs:?}");
    close(
        &what,
        ksd,
        expected,
        Tolerance::new("second differences", 1e-5),
    )
}

#[test]
fn the_estimators_are_means_of_u_as_equation_4_defines_it() {
    for estimator in [KsdEstimator::Biased, KsdEstimator::Unbiased] {
        for_all(100, move |case| {
            against_the_definition(case, estimator, [1.0; 4])
        });
    }
    for flipped in 0..4 {
        let signs = std::array::from_fn(|term| if term == flipped { -1.0 } else { 1.0 });
        fails_for_some(20, move |case| {
            against_the_definition(case, KsdEstimator::Unbiased, signs)
        });
    }
}

#[test]
fn the_uniform_law_against_a_tilt_gives_bessel_functions() {
    // Equal arcs integrate a smooth periodic function exactly, so (5) is the population value.
    let points = Points::on_circle((0..64).map(|i| TAU * f64::from(i) / 64.0));
    let ksd = Rbf::default().ksd(
        &points,
        &CircleEnergy::wave(2.0, 1.0).to_library(),
        KsdEstimator::Biased,
    );
    let exact = (bessel_i(0, 1.0) + bessel_i(2, 1.0)) / E;
    close("KSD(τ, ν) for the energy 2cos φ", ksd, exact, QUADRATURE).holds();
    let trace = pair_mean(64, true, |i, j| {
        trace_on_circle(points.row(i), points.row(j))
    });
    close("the same with ũ for u", ksd - trace, exact, QUADRATURE).is_rejected();
}

#[test]
fn von_mises_fisher_laws_give_the_reference_values() {
    let tilt = |dimension: usize, kappa: f64, degrees: f64| {
        let mu = on_circle(degrees.to_radians());
        // κ(μ·x) = κσ(μ·x) − κσ(−μ·x), and the network divides by 2.
        PlainNetwork::new([(-2.0 * kappa, mu.clone()), (2.0 * kappa, scaled(-1.0, &mu))])
            .padded(dimension)
    };
    for (index, row) in reference_table("ksd_von_mises_fisher").iter().enumerate() {
        let dimension = row["D"] as usize;
        let target = tilt(dimension, row["kappa1"], 0.0);
        let model = tilt(dimension, row["kappa2"], row["angle_degrees"]).to_library();
        let what = format!(
            "KSD for D = {dimension}, κ = {} and {}",
            row["kappa1"], row["kappa2"]
        );
        if dimension == 2 {
            let law = law_of(&target, &target, Rule::circle);
            close(&what, u_form(&law, &model, 1.0), row["ksd"], QUADRATURE).holds();
            continue;
        }
        let (target, mut stream) = (
            target.to_library(),
            library_stream(&format!("tilt {index}")),
        );
        let sample = RejectionSampler::new(&target)
            .unwrap()
            .sample(50 * 80, &mut stream)
            .unwrap();
        let part = |k: usize| {
            Rbf::default().ksd(
                &sample.select(80 * k..80 * (k + 1)),
                &model,
                KsdEstimator::Unbiased,
            )
        };
        consistent_with(
            &what,
            Estimate::mean_of(&(0..50).map(part).collect::<Vec<_>>()),
            row["ksd"],
        )
        .holds();
    }
}

#[test]
fn as_printed_it_fails_for_a_staircase_energy() {
    // Against itself a measure has Δs = 0, so the second form vanishes. The third does not.
    let energy = staircase();
    let [coarse, fine] = [5, 6].map(|digits| {
        let law = ternary_grid(digits).gibbs(|x| energy.value(angle_of(x)));
        u_form(&law, &energy.to_library(), 1.0)
    });
    let tolerance = Tolerance::new("a grid of 3⁵ arcs", 1e-5);
    close("𝔼 u on two grids", fine, coarse, tolerance).holds();
    close(
        "𝔼 u against the score-difference form",
        fine,
        0.0,
        tolerance,
    )
    .is_rejected();
}
