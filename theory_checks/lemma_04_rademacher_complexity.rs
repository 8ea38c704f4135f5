//! # Lemma 4: the F1 ball cannot fit noise, in any dimension
//!
//! **Claim.** On points no longer than R, the unit ball of F1 has Rademacher complexity at most
//! R/√n. The paper cites this result.
//!
//! **Verdict.** Cited; holds with the constant 3/2. The printed constant 1 is attained at n = 1 and
//! is exceeded in no case tried, but contraction gives it only for neurons of one sign. Off the
//! circle the test is one-sided: a search that misses the supremum would hide an excess.
//!
//! **Oracle.** On the circle, every pattern of signs with the exact supremum for each. In higher
//! dimensions the library's search, which is a lower bound and is first held against that oracle
//! and against a closed form for orthogonal points.
//!
//! **Control.** Two points 60° apart reject the constant 0.9, and orthogonal points the rate 1/n.

use std::f64::consts::{FRAC_PI_3, SQRT_2};

use shallow_ebm::Points;
use shallow_ebm::sec4_guarantees::rademacher::largest_correlation;
use shallow_ebm::sec4_guarantees::{lemma_4, rademacher_draw};

use crate::support::*;

type Angles = Several<Between<0, 7>, 1, 9>;

fn angles_of(angles: Angles) -> Vec<f64> {
    angles.0.iter().map(|angle| angle.0).collect()
}

/// The signs that the bits of `pattern` spell, as terms εᵢxᵢ/n for the sweep.
fn signed_terms(angles: &[f64], pattern: usize) -> Vec<(f64, [f64; 2])> {
    let term = |(i, &angle): (usize, &f64)| {
        let size = [1.0, -1.0][pattern >> i & 1] / angles.len() as f64;
        (angle, [size * angle.cos(), size * angle.sin()])
    };
    angles.iter().enumerate().map(term).collect()
}

/// The mean over all 2ⁿ patterns of signs.
fn over_signs(angles: &[f64], measure: impl Fn(&[(f64, [f64; 2])]) -> f64) -> f64 {
    let patterns = 1usize << angles.len();
    (0..patterns)
        .map(|p| measure(&signed_terms(angles, p)))
        .sum::<f64>()
        / patterns as f64
}

fn exact_complexity(angles: &[f64]) -> f64 {
    over_signs(angles, half_plane_supremum)
}

#[test]
fn no_set_on_the_circle_exceeds_the_printed_bound() {
    close("ℛ₁", exact_complexity(&[1.0]), lemma_4(1, 1.0), ROUNDING).holds();
    for_all(300, |(first, others): (Between<0, 7>, Angles)| {
        let angles = [vec![first.0], angles_of(others)].concat();
        at_most(
            "ℛₙ for n ≥ 2",
            exact_complexity(&angles),
            lemma_4(angles.len(), 1.0),
        )
    });
}

#[test]
fn two_points_come_within_a_tenth_of_it() {
    let complexity = exact_complexity(&[0.0, FRAC_PI_3]);
    close(
        "√2·ℛ₂",
        SQRT_2 * complexity,
        27f64.sqrt() / 32f64.sqrt(),
        ROUNDING,
    )
    .holds();
    at_most("ℛ₂ against 0.9/√2", complexity, 0.9 * lemma_4(2, 1.0)).is_rejected();
}

#[test]
fn contraction_gives_one_for_positive_neurons_and_three_halves_for_both_signs() {
    for_all(200, |angles: Angles| {
        let angles = angles_of(angles);
        let length_of_sum = |terms: &[(f64, [f64; 2])]| {
            norm(
                &terms
                    .iter()
                    .fold(vec![0.0; 2], |sum, (_, v)| plus(&sum, 1.0, v)),
            )
        };
        let linear = over_signs(&angles, length_of_sum);
        let positive = over_signs(&angles, |terms| half_plane_extremes(terms).1);
        at_most("linear functions", linear, lemma_4(angles.len(), 1.0))
            .and(at_most("positive neurons", positive, linear))
            .and(at_most(
                "both signs",
                exact_complexity(&angles),
                1.5 * linear,
            ))
    });
}

#[test]
fn the_search_finds_the_exact_supremum_from_below() {
    for_all(
        200,
        |(angles, Dimension(pattern)): (Angles, Dimension<0, 511>)| {
            let angles = angles_of(angles);
            let signs: Vec<f64> = (0..angles.len())
                .map(|i| [1.0, -1.0][pattern >> i & 1])
                .collect();
            let exact = half_plane_supremum(&signed_terms(&angles, pattern));
            let points = Points::on_circle(angles);
            let found =
                largest_correlation(&points, &signs, &mut library_stream("starts")).unwrap();
            at_most("search against supremum", found, exact).and(close(
                "search",
                found,
                exact,
                Tolerance::new("its last move", 2e-3),
            ))
        },
    );
}

#[test]
fn the_mean_of_the_library_s_draws_is_the_complexity() {
    let angles = [0.0, 0.4, 1.1, 2.0, 4.5];
    let (points, mut stream) = (Points::on_circle(angles), library_stream("draws"));
    let draws: Vec<f64> = (0..500)
        .map(|_| rademacher_draw(&points, &mut stream).unwrap())
        .collect();
    let estimate = Estimate::mean_of(&draws);
    consistent_with("ℛ₅", estimate, exact_complexity(&angles)).holds();
    let positive = over_signs(&angles, |terms| half_plane_extremes(terms).1);
    consistent_with("ℛ₅ against positive neurons only", estimate, positive).is_rejected();
}

#[test]
fn orthogonal_points_come_within_root_two_of_it_in_every_dimension() {
    type Case = (Dimension<5, 16>, Dimension<1, 5>, Point, Between<-3, 3>);
    let against = |(Dimension(d), Dimension(n), mirror, log_radius): Case, power: u32| {
        let (mirror, radius) = (mirror.in_dimension(d), log_radius.0.exp());
        let rows = Vec::from_iter((0..n).map(|i| scaled(radius, &reflected(&axis(d, i), &mirror))));
        let coin = Rule::new([(vec![1.0], 1.0), (vec![-1.0], 1.0)]);
        // The best neuron points along the sum of the points that have the commoner sign.
        let exact = coin.over_samples(n as u32, |sides| {
            let minuses: usize = sides.iter().sum();
            (minuses.max(n - minuses) as f64).sqrt() * radius / n as f64
        });
        let found = coin.over_samples(n as u32, |sides| {
            let signs = Vec::from_iter(sides.iter().map(|&side| coin.nodes[side][0]));
            largest_correlation(&matrix_of(&rows), &signs, &mut library_stream("starts")).unwrap()
        });
        let last_move = Tolerance::new("its last move", 2e-3);
        within_factor("ℛₙ", exact, lemma_4(n.pow(power), radius), SQRT_2).and(close(
            "the search over ℛₙ",
            found / exact,
            1.0,
            last_move,
        ))
    };
    for_all(25, move |case| against(case, 1));
    fails_for_some(25, move |case| against(case, 2));
}

#[test]
fn the_bound_scales_with_the_radius_and_not_with_the_dimension() {
    for (dimension, radius) in [(3, 1.0), (15, 7.0), (60, 0.2)] {
        let mut stream = library_stream(&format!("complexity in {dimension}"));
        let mut points = Points::uniform(64, dimension, &mut stream).into_matrix();
        points.values_mut().iter_mut().for_each(|x| *x *= radius);
        let draws: Vec<f64> = (0..60)
            .map(|_| rademacher_draw(&points, &mut stream).unwrap())
            .collect();
        let (what, estimate) = (
            format!("ℛ₆₄ for D = {dimension}, R = {radius}"),
            Estimate::mean_of(&draws),
        );
        mean_at_most(&what, estimate, lemma_4(64, radius)).holds();
        mean_at_most(&what, estimate, 0.4 * lemma_4(64, radius)).is_rejected();
    }
}
