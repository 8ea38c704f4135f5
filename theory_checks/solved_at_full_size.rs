//! # The solver keeps its accuracy at the sizes of §6
//!
//! **Claim.** In 15 dimensions, where the moment error has many hills, the F1 solver leaves none much
//! above 2λ. Its nodes for log Z add under a third to the sample's own variance.
//!
//! **Verdict.** Holds, though a longer search finds errors about 12% above 2λ, where the solver's own
//! finds none above 5%.
//!
//! **Oracle.** A longer search, written out point by point; and moments under τ, in closed form.
//!
//! **Control.** A solver held to three neurons, and a quarter of the nodes.

use shallow_ebm::sec3_setting::{Quadrature, RejectionSampler};
use shallow_ebm::sec5_algorithms::penalised::{F1Likelihood, Penalised, node_count, nodes_for};
use shallow_ebm::sec5_algorithms::space::Width;
use shallow_ebm::{Energy, Points};

use crate::problems::*;
use crate::support::*;

const DIMENSION: usize = 15;

/// The largest |𝔼_data σ(θ·x) − 𝔼_model σ(θ·x)| that 64 climbs of 30 moves find.
fn largest_moment_error(
    data: &Points,
    nodes: &Quadrature,
    model: &dyn Energy,
    random: &mut Random,
) -> f64 {
    let rule = Rule::new(
        rows_of(nodes.nodes())
            .into_iter()
            .zip(model.energies(nodes.nodes()))
            .map(|(x, f)| (x, (-f).exp())),
    );
    let of_model = rule
        .nodes
        .iter()
        .map(|x| &x[..])
        .zip(scaled(-1.0, &rule.weights));
    let terms = data
        .rows()
        .map(|x| (x, 1.0 / data.len() as f64))
        .chain(of_model);
    let terms =
        Vec::from_iter(terms.map(|(x, mass)| (<[f64; DIMENSION]>::try_from(x).unwrap(), mass)));
    // The error is 1-homogeneous, so its gradient gives its value too.
    let gradient = |theta: &[f64]| {
        let (theta, mut sum) = (
            <[f64; DIMENSION]>::try_from(theta).unwrap(),
            [0.0; DIMENSION],
        );
        for (x, mass) in &terms {
            let mass = mass * f64::from(dot(&theta, x) > 0.0);
            sum = std::array::from_fn(|i| sum[i] + mass * x[i]);
        }
        sum
    };
    let climb = |start: usize| {
        let (sign, mut theta, mut best) =
            ([1.0, -1.0][start % 2], random.unit_vector(DIMENSION), 0f64);
        for step in 0..30 {
            let slope = gradient(&theta);
            best = best.max(dot(&slope, &theta).abs());
            let uphill = normalized(&tangent(&theta, &slope));
            theta = normalized(&plus(&theta, sign * 0.9f64.powi(step), &uphill));
        }
        best
    };
    sup((0..64).map(climb))
}

/// That error over 2λ, for a teacher of Figure 3 and a λ at the level of the sample's noise.
fn left_by_the_solver(draw: usize, width: Width) -> f64 {
    let label = format!("full size {draw}");
    let (mut random, stream) = (Random::new(&label), library_stream(&label));
    let weights = [7.5, 7.5, -7.5, -7.5];
    let teacher =
        PlainNetwork::new(weights.map(|w| (w, random.unit_vector(DIMENSION)))).to_library();
    let data = RejectionSampler::new(&teacher)
        .unwrap()
        .sample(1000, &mut stream.child("data"))
        .unwrap();
    let nodes = nodes_for(&data, 4000, &stream);
    let mut problem =
        F1Likelihood::new(&data, &nodes, false, stream.child("search")).with_width(width);
    let lambda = *problem.lambdas().start();
    largest_moment_error(&data, &nodes, &problem.solve(lambda).model, &mut random) / (2.0 * lambda)
}

#[test]
fn a_longer_search_finds_moment_errors_within_a_fifth_of_twice_lambda() {
    // No theory bounds a local search, so this limit is measured. One draw gives 1.12 ± 0.03, and a
    // solver with a twelfth of the climbers 1.32 ± 0.09. A median of seven keeps both far from it.
    let within = |ratio| {
        close(
            "the largest error over 2λ",
            ratio,
            1.0,
            Tolerance::new("hills that the solver misses", 0.2),
        )
    };
    let ratios = (0..7).map(|draw| left_by_the_solver(draw, Width::Infinite));
    within(quantile(ratios.collect(), 0.5)).holds();
    within(left_by_the_solver(0, Width::Finite(3))).is_rejected();
}

#[test]
fn the_nodes_add_under_a_third_to_the_variance_of_a_sample() {
    // In degree 4 the corners of a simplex are correlated, by P₄(−1/D).
    let crowding = 1.0 + DIMENSION as f64 * plain_legendre(DIMENSION, 4, -1.0 / DIMENSION as f64);
    let added = |n: usize, share: usize| {
        let (mut random, stream) = (
            Random::new("poles"),
            library_stream(&format!("nodes for {n}")),
        );
        let data = Points::uniform(n, DIMENSION, &mut stream.child("data"));
        let nodes = nodes_for(&data, node_count(n) / share, &stream);
        let count = plain_multiplicity(DIMENSION, 4);
        let squared_error = |_| {
            let pole = random.unit_vector(DIMENSION);
            let terms = nodes.nodes().rows().zip(nodes.log_weights());
            let mean: f64 = terms
                .map(|(x, w)| w.exp() * plain_legendre(DIMENSION, 4, dot(x, &pole)))
                .sum();
            n as f64 * count * mean * mean
        };
        Estimate::mean_of(&Vec::from_iter((0..300).map(squared_error)))
    };
    // There are four nodes for each point, and at least 20,000.
    for (n, nodes) in [(1000, 20_000.0), (30_000, 120_000.0)] {
        let most = crowding * n as f64 / nodes;
        let what = format!("the nodes' variance over that of {n} points");
        mean_at_most(&what, added(n, 1), most).holds();
        mean_at_most(
            &format!("{what}, with a quarter of them"),
            added(n, 4),
            most,
        )
        .is_rejected();
    }
}
