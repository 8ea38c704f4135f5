//! # §5.3: at low temperature uniform proposals fail, and tempering does not
//!
//! **Claim.** The samples that maximum likelihood needs are hard to get when the energy has deep,
//! separate wells. Tempering is a remedy.
//!
//! **Verdict.** Holds, once the wells have been found. The engine's draws, log Z and KL are right on
//! cold networks up to D = 200, and on caps and rings that no uniform point falls in.
//!
//! **Oracle.** Exact rejection from a von Mises–Fisher mixture, for networks without biases. An
//! integral over one angle, for a cap or a ring on a slope.
//!
//! **Control.** The paper's uniform proposals, which agree with each other and are rejected.

use shallow_ebm::sec3_setting::{Chain, GibbsMeasure, Quadrature};
use shallow_ebm::{Matrix, Network};

use crate::problems::{Truth, Well, by_subsets};
use crate::support::*;

const DRAWS: usize = 4000;
/// Standard errors. Chance passes them once in 10⁷ comparisons.
const ALLOWED: f64 = 5.4;

/// Draws, log Z with its error, and nodes.
type Reading = (Matrix, (f64, f64), Quadrature);

fn by_engine(f: &Network) -> Reading {
    let measure = GibbsMeasure::new(f, library_stream("measure"));
    let (log_z, mut stream) = (measure.log_partition().unwrap(), library_stream("draws"));
    assert!(log_z.trusted, "{log_z:?}");
    let draws = measure.sample(DRAWS, &mut stream).unwrap().into_matrix();
    (
        draws,
        (log_z.value, log_z.error),
        measure.nodes(20_000, &mut stream).unwrap(),
    )
}

fn by_uniform_points(f: &Network) -> Reading {
    let nodes = Quadrature::uniform(20_000, f.dimension(), &mut library_stream("nodes"));
    let (gibbs, mut chain) = (
        nodes.gibbs(f),
        Chain::new(f.dimension(), library_stream("chain")),
    );
    let states = (0..DRAWS).map(|_| chain.advance(f, 1).points.row(0).to_vec());
    let log_z = (
        gibbs.log_partition(),
        gibbs.effective_points().sqrt().recip(),
    );
    (Matrix::from_rows(f.dimension(), states), log_z, nodes)
}

fn agrees(read: fn(&Network) -> Reading, f: &PlainNetwork, truth: &Truth) -> Comparison {
    let (draws, log_z, nodes) = read(&f.to_library());
    let within_error = |what: &str, found: (f64, f64), truth: (f64, f64)| {
        let what = format!(
            "{what}, {:.4} for {:.4}, in standard errors",
            found.0, truth.0
        );
        at_most(
            &what,
            (found.0 - truth.0).abs() / found.1.hypot(truth.1),
            ALLOWED,
        )
    };
    let energies = Vec::from_iter(draws.rows().map(|x| f.value(x)));
    let energy = Estimate::mean_of(&energies);
    let (mass, count) = (truth.cap_mass.0, DRAWS as f64);
    let inside = draws
        .rows()
        .filter(|x| dot(x, &truth.cap.0) > truth.cap.1)
        .count() as f64
        / count;
    let centred = Vec::from_iter(energies.iter().map(|f| f - energy.mean));
    let neighbours = dot(&centred[1..], &centred[..DRAWS - 1]) / dot(&centred, &centred);

    // KL(ν ‖ τ) = −𝔼 f − log Z, by the nodes.
    let gibbs = nodes.gibbs(&f.to_library());
    let on_nodes = Vec::from_iter(nodes.nodes().rows().map(|x| f.value(x)));
    let kl = -dot(&gibbs.probabilities(), &on_nodes) - gibbs.log_partition();
    let kl_error = (1.0 + energy.standard_error * count.sqrt()) / gibbs.effective_points().sqrt();
    let (true_energy, true_log_z) = (truth.mean_energy, truth.log_partition);
    all([
        within_error("log Z", log_z, true_log_z),
        within_error(
            "the mean energy",
            (energy.mean, energy.standard_error),
            true_energy,
        ),
        within_error(
            "a cap's mass",
            (inside, ((mass * (1.0 - mass) + 1e-3) / count).sqrt()),
            truth.cap_mass,
        ),
        within_error(
            "the correlation of neighbours",
            (neighbours, count.sqrt().recip()),
            (0.0, 0.0),
        ),
        within_error(
            "the KL from τ",
            (kl, kl_error),
            (-true_energy.0 - true_log_z.0, true_energy.1),
        ),
    ])
}

/// D, the depth of the wells, and how many pairs of wells and how many walls there are.
type ColdCase = (
    Dimension<3, 60>,
    Between<15, 120>,
    Dimension<1, 2>,
    Dimension<0, 2>,
);

/// Pairs of nearly opposite wells of nearly one depth, so that several modes matter. The walls are
/// low, so that the oracle accepts often.
fn cold_network(
    dimension: usize,
    depth: f64,
    [pairs, walls]: [usize; 2],
    random: &mut Random,
) -> PlainNetwork {
    let mut neurons = Vec::new();
    for _ in 0..pairs {
        let direction = random.unit_vector(dimension);
        let opposite = normalized(&plus(
            &scaled(-1.0, &direction),
            0.3,
            &random.unit_vector(dimension),
        ));
        neurons.extend([
            (-depth, direction),
            (-depth + random.between(0.0, 2.0), opposite),
        ]);
    }
    neurons.extend((0..walls).map(|_| (random.between(2.0, 5.0), random.unit_vector(dimension))));
    let count = neurons.len() as f64;
    PlainNetwork::new(
        neurons
            .into_iter()
            .map(|(weight, direction)| (weight * count, direction)),
    )
}

fn on_a_cold_network(read: fn(&Network) -> Reading) -> impl Fn(ColdCase) -> Comparison {
    move |(dimension, depth, pairs, walls)| {
        let random = &mut Random::new(&format!("{depth:?}"));
        let f = cold_network(dimension.0, depth.0, [pairs.0, walls.0], random);
        agrees(read, &f, &by_subsets(&f, 2 * DRAWS, random))
    }
}

#[test]
fn the_engine_is_right_on_cold_networks() {
    for_all(8, on_a_cold_network(by_engine));
}

#[test]
fn it_is_right_in_200_dimensions() {
    let random = &mut Random::new("D = 200");
    let f = cold_network(200, 130.0, [1, 1], random);
    let truth = by_subsets(&f, 2 * DRAWS, random);
    at_least(
        "the KL from τ",
        -truth.mean_energy.0 - truth.log_partition.0,
        25.0,
    )
    .holds();
    agrees(by_engine, &f, &truth).holds();
    agrees(by_uniform_points, &f, &truth).is_rejected();
}

/// D, the logarithm to base 10 of the width, the middle of a ring in tenths, and the log-odds of the well.
type WellCase = (
    Dimension<3, 40>,
    Between<-4, -1>,
    Between<0, 9>,
    Between<-2, 4>,
);

fn on_a_well(read: fn(&Network) -> Reading, is_ring: bool) -> impl Fn(WellCase) -> Comparison {
    move |(dimension, width, middle, odds)| {
        let (width, middle) = (10f64.powf(width.0), middle.0 / 10.0);
        let kinks = match is_ring {
            true => [middle - width / 2.0, middle, middle + width / 2.0],
            false => [1.0 - width, 1.0, 1.0],
        };
        let share = (1.0 + (-odds.0).exp()).recip();
        let well = Well::holding(
            share,
            kinks,
            dimension.0,
            &mut Random::new(&format!("{kinks:?}")),
        );
        agrees(read, &well.network(), &well.truth())
    }
}

#[test]
fn it_finds_narrow_caps() {
    for_all(8, on_a_well(by_engine, false));
}

#[test]
fn it_finds_thin_rings() {
    for_all(8, on_a_well(by_engine, true));
}

#[test]
fn uniform_proposals_miss_a_cap_and_a_ring() {
    let case = (Dimension(20), Between(-2.0), Between(9.0), Between(0.0));
    for is_ring in [false, true] {
        on_a_well(by_uniform_points, is_ring)(case).is_rejected();
    }
}
