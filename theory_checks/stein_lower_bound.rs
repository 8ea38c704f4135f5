//! # §4.2: every estimator's Stein discrepancy grows with the dimension
//!
//! **Claim.** Ours, on the paper's question after Theorem 2. On the targets e^(−xᵀAx), no estimator has
//! a mean square SD below the bound of `sec4_guarantees::stein_minimax`, which tends to dD/(4n).
//!
//! **Verdict.** Holds. Each step does, and simple estimators come within a factor 1.5 of the bound, both
//! for ten samples and for a billion.
//!
//! **Oracle.** Plain sums for the matrix G, and finite differences for its divergence. The argument
//! holds for any base measure, so the simulation takes a rule that agrees with τ up to degree 5.
//!
//! **Control.** Each step with a term left out or a larger constant, and the bound times 1.5.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

use shallow_ebm::sec3_setting::stein_drift;
use shallow_ebm::sec4_guarantees::harmonics::{multiplicity, relu_coefficients};
use shallow_ebm::sec4_guarantees::stein_minimax::least_mean_square;
use shallow_ebm::sec5_algorithms::f2_sd::f2_sd;

use crate::support::*;

/// abᵀ, row after row.
fn outer(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().flat_map(|&a| scaled(a, b)).collect()
}

/// X = xxᵀ − I/D.
fn centred(x: &[f64]) -> Vec<f64> {
    let identity = Vec::from_iter((0..x.len()).flat_map(|i| axis(x.len(), i)));
    plus(&outer(x, x), -1.0 / x.len() as f64, &identity)
}

/// u = ŝxᵀ − D·X.
fn u(score: &[f64], x: &[f64]) -> Vec<f64> {
    plus(&outer(score, x), -(x.len() as f64), &centred(x))
}

/// An orthonormal basis of the symmetric matrices of trace 0.
fn basis(dimension: usize) -> Vec<Vec<f64>> {
    let unit = |i, j| outer(&axis(dimension, i), &axis(dimension, j));
    let mut basis = Vec::new();
    for i in 1..dimension {
        basis.extend((0..i).map(|j| scaled(FRAC_1_SQRT_2, &plus(&unit(i, j), 1.0, &unit(j, i)))));
        let last = scaled(-(i as f64), &unit(i, i));
        basis.push(normalized(
            &(0..i).fold(last, |sum, j| plus(&sum, 1.0, &unit(j, j))),
        ));
    }
    basis
}

type Case = (Dimension<2, 8>, AnyNetwork, Several<Point, 2, 8>);

/// An estimate, and some points of equal mass.
fn posed((dimension, network, points): &Case) -> (PlainNetwork, Rule) {
    let points = points.0.iter().map(|x| (x.in_dimension(dimension.0), 1.0));
    (network.in_dimension(dimension.0), Rule::new(points))
}

#[test]
fn step_1_linear_test_functions_find_g() {
    let found = |f1_factor: f64, f2_factor: f64, case: Case| {
        let ((estimate, law), dimension) = (posed(&case), case.0.0);
        let g = law.vector_mean(|x| u(&estimate.score(x), x));
        // Each coordinate takes the better of the two neurons that make up its linear function. The
        // offset keeps the points off their kinks.
        let tilt = Vec::from_iter((0..dimension).map(|i| 1e-9 * (i as f64 + 0.7).sqrt()));
        let critics = |sign: f64, rows: &[Vec<f64>]| {
            Vec::from_iter(
                rows.iter()
                    .map(|row| scaled(sign, &normalized(&plus(row, 1.0, &tilt)))),
            )
        };
        let rows = Vec::from_iter(g.chunks(dimension).map(<[f64]>::to_vec));
        let [along, against] =
            [1.0, -1.0].map(|sign| critic_gains(&law.nodes, &estimate, &critics(sign, &rows)));
        let best = Vec::from_iter(along.iter().zip(against).map(|(a, b)| a.abs().max(b.abs())));
        // The axes and their opposites have the second moments of τ, which is all that the step uses.
        let axes = Vec::from_iter((0..dimension).map(|i| axis(dimension, i)));
        let neurons = points_of(&[critics(1.0, &axes), critics(-1.0, &axes)].concat());
        let f2 = f2_sd(&points_of(&law.nodes), &estimate.to_library(), &neurons);
        let size = norm(&g) - FINITE_DIFFERENCE.size;
        at_most("|G|/2", f1_factor * size, norm(&best)).and(at_most(
            "|G|/(2√D)",
            f2_factor * size / (dimension as f64).sqrt(),
            f2,
        ))
    };
    for_all(200, move |case| found(0.5, 0.5, case));
    fails_for_some(200, move |case| found(1.0, 0.5, case));
    fails_for_some(200, move |case| found(0.5, 0.7, case));
}

#[test]
fn step_2_the_divergence_of_g_is_d_whatever_the_estimate() {
    let divergence = |with_c: f64, (case, a, along): (Case, Between<-3, 3>, Point)| {
        let ((estimate, base), dimension) = (posed(&case), case.0.0);
        let drift = |x: &[f64]| stein_drift(&estimate.to_library(), &points_of(&[x.to_vec()]));
        let of_library = |x: &[f64]| u(&plus(drift(x).values(), dimension as f64 - 1.0, x), x);
        let a = scaled(a.0, &centred(&along.in_dimension(dimension)));
        let law = |a: &[f64]| base.gibbs(|x| dot(a, &centred(x)));
        let slope = |e: &Vec<f64>| {
            derivative(
                |t| law(&plus(&a, t, e)).mean(|x| dot(e, &of_library(x))),
                0.0,
            )
        };
        let (g, c) = (
            law(&a).vector_mean(of_library),
            law(&a).vector_mean(centred),
        );
        let expected = dimension as f64 - 1.0 + with_c * dot(&g, &c);
        close(
            "div G",
            basis(dimension).iter().map(slope).sum(),
            expected,
            FINITE_DIFFERENCE,
        )
    };
    for_all(50, move |case| divergence(1.0, case));
    fails_for_some(50, move |case| divergence(0.0, case));
}

#[test]
fn step_3_each_coordinate_of_the_prior_has_the_information_pi_squared_over_r_squared() {
    let information = |expected: f64, r: Between<1, 9>| {
        let density = |a: f64| (FRAC_PI_2 * a / r.0).cos().powi(2) / r.0;
        let measured = integrate(|a| derivative(density, a).powi(2) / density(a), -r.0, r.0);
        close(
            "r²·𝔼(w′/w)²",
            measured * r.0 * r.0,
            expected,
            FINITE_DIFFERENCE,
        )
    };
    for_all(20, move |r| information(PI * PI, r));
    fails_for_some(20, move |r| information(PI * PI / 4.0, r));
}

#[test]
fn the_targets_lie_in_the_ball_of_radius_four_root_d_times_their_size() {
    let inside = |factor: f64, dimension: Dimension<2, 1000>| {
        // xᵀAx for A = e₁e₁ᵀ − I/D is (d/D)·P₂, and every A of the same size has the same norm.
        let (size, lambda) = (
            dimension.0 as f64,
            relu_coefficients(dimension.0).nth(2).unwrap(),
        );
        let norm = (1.0 - 1.0 / size).sqrt() / (lambda * multiplicity(dimension.0, 2).sqrt());
        at_most("the F2 norm over |A|", norm, factor * size.sqrt())
    };
    for_all(100, move |dimension| inside(4.0, dimension));
    fails_for_some(100, move |dimension| inside(3.5, dimension));
}

/// The axes, their opposites and the corners of the cube, which integrate every polynomial of degree 5.
fn cubature(dimension: usize) -> Rule {
    let size = dimension as f64;
    let axes =
        (0..dimension).flat_map(|i| [1.0, -1.0].map(|sign| scaled(sign, &axis(dimension, i))));
    let corner = |bits: usize| Vec::from_iter((0..dimension).map(|i| (bits >> i & 1) as f64 - 0.5));
    let corners = (0..1 << dimension).map(|bits| (normalized(&corner(bits)), size / size.exp2()));
    Rule::new(axes.map(|x| (x, 1.0 / size)).chain(corners))
}

/// |G|²/4 over the prior and the sample, for the method of moments with its estimate times `gain`.
fn risk(dimension: usize, n: usize, reach: f64, gain: f64) -> Estimate {
    let (base, basis, size) = (cubature(dimension), basis(dimension), dimension as f64);
    let (mut random, r) = (Random::new("minimax"), reach / (basis.len() as f64).sqrt());
    let draw = |_| {
        let a = basis.iter().fold(vec![0.0; dimension * dimension], |a, e| {
            loop {
                let coordinate = random.between(-1.0, 1.0);
                if random.between(0.0, 1.0) < (FRAC_PI_2 * coordinate).cos().powi(2) {
                    break plus(&a, r * coordinate, e);
                }
            }
        });
        let law = base.gibbs(|x| dot(&a, &centred(x)));
        let sample = Rule::new(
            law.nodes
                .iter()
                .cloned()
                .zip(random.shares(n, &law.weights)),
        );
        let fitted = scaled(
            -gain * size * (size + 2.0) / 2.0,
            &sample.vector_mean(centred),
        );
        let downhill =
            |x: &[f64]| Vec::from_iter(fitted.chunks(dimension).map(|row| -2.0 * dot(row, x)));
        norm(&law.vector_mean(|x| u(&tangent(x, &downhill(x)), x))).powi(2) / 4.0
    };
    Estimate::mean_of(&Vec::from_iter((0..3000).map(draw)))
}

#[test]
fn simple_estimators_come_near_the_bound_and_do_not_pass_it() {
    for dimension in [2, 3, 5] {
        // With ten samples the prior is all that is known, and with a billion it hardly matters.
        for (n, gain) in [(10, 0.0), (1_000_000_000, 1.0)] {
            let mut risk = risk(dimension, n, 0.01, gain);
            let bound = least_mean_square(dimension, n, 0.01);
            (risk.mean, risk.standard_error) = (-risk.mean / bound, risk.standard_error / bound);
            mean_at_most("−risk/bound", risk, -1.0).holds();
            mean_at_most("−risk/bound", risk, -1.5).is_rejected();
        }
    }
}
