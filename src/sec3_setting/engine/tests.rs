//! Each part of the engine by itself, on laws whose moments are integrals over one angle.
//!
//! The weights correct a poor proposal or a slow chain, so the engine's answers hide most faults in
//! its parts, until a measure comes that needs them.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use super::annealing::Annealer;
use super::axes::fitted_law;
use super::importance::{Source, Weighed};
use super::law::Law;
use super::proposal::{Densities, Moves};
use super::search::{Search, Starts};
use super::swarm::Swarm;
use super::*;
use crate::compute::instructions::chosen;
use crate::compute::{distance, dot};
use crate::sec3_setting::climb::{Steps, climb};
use crate::tests::{Pins, Plain, Zonal, assert_pinned, average, near};
use crate::{Energy, Matrix, Network, Points, Stream};

fn heights(points: &Matrix) -> impl Iterator<Item = f64> {
    points.rows().map(|x| x[0])
}

fn proposal_for(law: &Zonal) -> Proposal {
    fitted_law(&law.draws(2000, &mut Stream::new(9)))
}

/// Two caps, of which that about x₁ = 1 is `2·tilt` nats lower.
fn pair(dimension: usize, depth: f64, tilt: f64) -> Zonal {
    Zonal::new(dimension, move |t| -depth * t * t - tilt * t)
}

fn ring(dimension: usize) -> Zonal {
    Zonal::new(dimension, |t| 2000.0 * (t - 0.4) * (t - 0.4))
}

#[test]
fn picks_come_in_proportion_to_their_weights() {
    let (running, stream) = (running_totals([1.0, 0.0, 3.0, 4.0]), &mut Stream::new(1));
    let picks = [0.0, 0.12, 0.125, 0.49, 0.5, 1.0].map(|fraction| pick(&running, fraction));
    assert_eq!(picks, [0, 0, 2, 2, 3, 3]);
    let mut even = |count| weights::systematic_picks(&running, count, stream);
    assert_eq!(even(8), [0, 2, 2, 2, 3, 3, 3, 3]);
    near(average((0..4000).map(|_| even(1)[0] as f64)), 2.25, 0.07);
    let values = Vec::from_iter((0..100).map(|k| f64::from(37 * k % 100)));
    assert_eq!(
        (weights::quantile(&values, 0.9), mean(&values)),
        (89.0, 49.5)
    );
}

#[test]
fn log_z_is_trusted_only_if_it_is_resolved_finite_and_good_to_a_hundredth() {
    let cases = [
        (-1e3, 0.01, true),
        (1.0, 0.011, true),
        (1.0, 0.0, false),
        (1.0, f64::NAN, true),
        (f64::NAN, 0.0, true),
        (-1e15, 0.0, true),
    ];
    let trusted = cases.map(|(value, error, found)| LogPartition::new(value, error, found).trusted);
    assert_eq!(trusted, [true, false, false, false, false, false]);
}

/// The point of 𝕊² at this latitude about the first axis.
fn at_latitude(s: f64) -> [f64; 3] {
    [s.tanh(), 0.6 / s.cosh(), 0.8 / s.cosh()]
}

fn law_of_latitude(mean: f64, deviation: f64) -> Law {
    let points = Matrix::from_rows(3, [mean - deviation, mean + deviation].map(at_latitude));
    Law::along(&points, vec![vec![1.0, 0.0, 0.0]])
}

/// Half of the draws come from τ, so the mean of dτ/dq is 1 only if the law's draws follow its density.
#[test]
fn draws_follow_the_density_even_of_a_law_fitted_to_one_point() {
    let stream = &mut Stream::new(1);
    let one = Points::uniform(1, 4, stream).into_matrix();
    let axes = Vec::from_iter((0..3).map(|k| Vec::from_iter((0..4).map(|i| f64::from(i == k)))));
    let few = Points::uniform(6, 4, stream).into_matrix();
    for law in [
        Law::along(&one, vec![one.row(0).to_vec()]),
        Law::along(&one, axes.clone()),
        Law::along(&few, axes),
    ] {
        let q = Proposal::of_law(law);
        let halves = [&q, &Proposal::uniform(4)].map(|each| each.draws(20_000, stream).0);
        let logs = halves.iter().flat_map(|points| q.log_densities(points));
        near(average(logs.map(|log| 2.0 / (1.0 + log.exp()))), 1.0, 0.015);
    }
}

/// The log-densities of `law` at the latitude s, with its wide tails and without them.
fn both_densities(law: &Law, s: f64) -> (f64, f64) {
    let point = Matrix::from_rows(3, [at_latitude(s)]);
    let q = Proposal::of_law(law.clone());
    let (whole, excess) = chosen().dispatch(Densities(&q, &point, &mut [0], None));
    (whole[0], whole[0] - excess[0])
}

#[test]
fn a_law_is_normal_in_its_latitude_but_for_one_draw_in_ten() {
    for (deviation, loosened) in [(0.1, 0.4), (0.3, 0.6), (1.0, 1.5)] {
        let law = law_of_latitude(1.2, deviation);
        for s in [0.7f64, 1.3, 2.0] {
            // On 𝕊², tanh s is uniform on [−1, 1].
            let normal = |deviation: f64| {
                let z = (s - 1.2) / deviation;
                2.0 * s.cosh().powi(2) * (-z * z / 2.0).exp() / (deviation * TAU.sqrt())
            };
            let (whole, narrow) = both_densities(&law, s);
            let mixed = 0.9 * normal(deviation) + 0.1 * normal(2.5 * deviation);
            near(whole, mixed.ln(), 1e-9);
            near(narrow, normal(deviation).ln(), 1e-9);
            let mut wider = law.clone();
            wider.loosen();
            near(both_densities(&wider, s).1, normal(loosened).ln(), 1e-9);
        }
    }
    // A step of 0.6 keeps 0.8 of each coordinate.
    let q = Proposal::of_law(law_of_latitude(1.2, 0.3));
    let mut points = Matrix::from_rows(3, vec![at_latitude(2.2); 4000]);
    let (steps, stream) = (Some(&[0.6; 4000][..]), &mut Stream::new(1));
    chosen().dispatch(Moves(&q, &mut points, &[0; 4000], steps, stream));
    let nudged = Vec::from_iter(heights(&points).map(f64::atanh));
    near(mean(&nudged), 2.0, 0.012);
    let variance = average(nudged.iter().map(|s| (s - 2.0).powi(2)));
    near(variance.sqrt(), 0.6 * 0.3, 0.008);
}

#[test]
fn the_thinnest_ring_and_the_smallest_blob_have_their_densities_on_any_instructions() {
    // An axis and an equator along no coordinate, so that every product rounds.
    let (axis, aside) = (
        [2.0, 3.0, 6.0].map(|a| a / 7.0),
        [3.0, -6.0, 2.0].map(|a| a / 7.0),
    );
    let at = |s: f64| [0, 1, 2].map(|i| s.tanh() * axis[i] + aside[i] / s.cosh());
    let latitude = |x: &[f64]| {
        let height = dot(x, &axis);
        (height / distance(x, &axis.map(|a| height * a))).asinh()
    };
    for (centre, deviation) in [(0.25, 2e-12), (-23.0, 0.1)] {
        let cloud = Matrix::from_rows(3, [centre - deviation, centre + deviation].map(at));
        let q = Proposal::of_law(Law::along(&cloud, vec![axis.to_vec()]));
        let [ours, plain] = [chosen(), pulp::Arch::Scalar].map(|set| {
            let (mut points, stream) = (Matrix::zeros(4001, 3), &mut Stream::new(1));
            let labels = &mut [0; 4001];
            set.dispatch(Moves(&q, &mut points, labels, None, stream));
            let (logs, _) = set.dispatch(Densities(&q, &points, labels, None));
            let z = Vec::from_iter(points.rows().map(|x| (latitude(x) - centre) / deviation));
            near(average(z.iter().map(|z| z * z)), 0.9 + 0.1 * 6.25, 0.25);
            for (z, log) in z.iter().zip(logs) {
                let mixed = 0.9 * (-z * z / 2.0).exp() + 0.04 * (-z * z / 12.5).exp();
                let stretch = 2.0 * (centre + deviation * z).cosh().powi(2) / deviation;
                near(log, (stretch * mixed / TAU.sqrt()).ln(), 0.01);
            }
            points
        });
        near(distance(ours.values(), plain.values()), 0.0, 1e-11);
    }
}

#[test]
fn a_law_takes_the_shape_of_its_cloud_with_no_more_axes_than_it_needs() {
    // One axis costs D + 1½ numbers. The wide tails cost about 0.03 nats.
    for (law, axes) in [
        (Zonal::blob(10, 0.0), 0.0),
        (Zonal::blob(10, 2.0), 1.0),
        (Zonal::blob(10, 1e4), 1.0),
        (ring(10), 1.0),
    ] {
        let q = proposal_for(&law);
        near(law.kl_to(|points| q.log_densities(points)), 0.04, 0.06);
        assert_eq!(q.components[0].law.parameters(), 1.0 + 11.5 * axes);
    }
    // A normal law on the tangent plane at the pole of 𝕊⁴, whose area is 8π²/3.
    let (widths, stream) = ([0.01, 0.03, 0.03, 0.1], &mut Stream::new(1));
    let (points, densities): (Vec<_>, Vec<_>) = (0..3000)
        .map(|_| {
            let z = widths.map(|_| stream.normal());
            let y = [0, 1, 2, 3].map(|i| widths[i] * z[i]);
            let top = (1.0 - y.iter().map(|y| y * y).sum::<f64>()).sqrt();
            let normal = |i: usize| -z[i] * z[i] / 2.0 - (widths[i] * TAU.sqrt()).ln();
            let area = (top * 8.0 * PI * PI / 3.0).ln();
            (
                [top, y[0], y[1], y[2], y[3]],
                area + (0..4).map(normal).sum::<f64>(),
            )
        })
        .unzip();
    let points = Matrix::from_rows(5, points);
    let fitted = fitted_law(&points).log_densities(&points);
    near(mean(&densities) - mean(&fitted), 0.15, 0.15);
}

#[test]
fn the_peak_of_a_von_mises_fisher_law_is_good_to_seven_places_where_the_expansion_begins() {
    for dimension in [2, 20, 40, 60, 80] {
        for size in [39.9f64, 40.1] {
            let kappa = (size * size - (dimension as f64 / 2.0 - 1.0).powi(2)).sqrt();
            let exact = Zonal::blob(dimension, kappa).log_density(1.0);
            near(VonMisesFisher::log_peak(dimension, kappa), exact, 1e-7);
        }
    }
}

#[test]
fn a_fitted_concentration_is_near_the_true_one_and_is_zero_if_chance_explains_the_mean() {
    for (dimension, kappa) in [(3, 10.0), (10, 2.0), (30, 500.0)] {
        // n independent points have a sum of mean square n + n(n − 1)·|𝔼x|².
        let length = Zonal::blob(dimension, kappa).mean(|t| t);
        let mut sum = vec![0.0; dimension];
        sum[1] = (5.0 + 20.0 * length * length).sqrt();
        let fitted = VonMisesFisher::fitted(&sum, 5.0);
        near(fitted.concentration() / kappa, 1.0, 0.05);
    }
    assert_eq!(
        VonMisesFisher::fitted(&[1.0, 2.0], 6.0).concentration(),
        0.0
    );
    let none = VonMisesFisher::new(&[0.0; 3], 5.0);
    assert_eq!(
        (none.log_density(&[0.0, 0.6, 0.8]), none.mean()),
        (0.0, &[1.0, 0.0, 0.0][..])
    );
}

#[test]
fn a_mixture_and_a_proposal_find_the_clusters_of_their_points() {
    let stream = &mut Stream::new(1);
    for (law, clusters) in [(Zonal::blob(5, 30.0), 1), (pair(5, 40.0, 0.5), 2)] {
        let points = law.draws(1500, stream);
        let mixture = Mixture::fitted(&points, stream);
        let density = |x| mixture.log_density(x, &mut Vec::new());
        let kl = average(points.rows().map(|x| law.log_density(x[0]) - density(x)));
        near(kl, 0.0, 0.02);
        near(mixture.weighted(3.0).map(|part| part.0).sum(), 3.0, 1e-12);
        let height = average(heights(&points));
        near(
            average(heights(&mixture.draws(20_000, stream))),
            height,
            0.025,
        );

        let q = Proposal::around(&points, stream);
        assert_eq!([mixture.laws().count(), q.components.len()], [clusters; 2]);
        near(law.kl_to(|points| q.log_densities(points)), 0.06, 0.06);
        near(average(heights(&q.draws(20_000, stream).0)), height, 0.04);
    }
}

#[test]
fn a_covering_proposal_is_near_every_temperature_and_its_nodes_stand_for_the_sphere() {
    let stream = &mut Stream::new(1);
    let data = Zonal::blob(6, 3000.0).draws(500, stream);
    let (plain, ladder) = (
        Proposal::near(&data, stream),
        Proposal::covering(&data, stream),
    );
    let kl = |q: &Proposal, kappa| Zonal::blob(6, kappa).kl_to(|points| q.log_densities(points));
    assert!(kl(&plain, 3000.0) < 0.2 && kl(&plain, 30.0) > 5.0 && kl(&ladder, 3000.0) < 1.0);
    near(kl(&plain, 0.0), 20f64.ln(), 0.02);
    let tau = Proposal::uniform(6);
    let pool = pooled(&[tau.cover(3000, stream), ladder.cover(30_000, stream)]);
    for kappa in [0.0, 3.0, 30.0, 300.0, 3000.0] {
        assert!(kl(&ladder, kappa) < 3.5, "κ = {kappa}");
        let law = Zonal::blob(6, kappa);
        near(pool.log_partition(&law.energy()), law.log_z, 0.1);
    }
}

#[test]
fn steps_and_jumps_settle_on_their_targets() {
    let (law, stream) = (Zonal::blob(3, -3.0), &mut Stream::new(1));
    let (f, narrow) = (law.energy(), law_of_latitude(0.3, 0.5));
    let q = Proposal::of_law(narrow.clone());
    for beta in [0.0, 0.5] {
        let narrow = narrow.clone();
        let log_q = move |t: f64| both_densities(&narrow, t.atanh());
        let target = Zonal::new(3, move |t| beta * 3.0 * t - (1.0 - beta) * log_q(t).0);
        let mut swarm = Swarm::drawn(&f, &q, 3000, stream);
        (0..100).for_each(|_| drop(swarm.step((&f, &q), beta, |_, _| 0.6, stream)));
        near(average(heights(&swarm.points)), target.mean(|t| t), 0.04);
        near(
            average(heights(&swarm.points).map(|t| t * t)),
            target.mean(|t| t * t),
            0.02,
        );
    }
    let q = Proposal::mixed([(3.0, q), (1.0, Proposal::uniform(3))]);
    let mut swarm = Swarm::drawn(&f, &q, 3000, stream);
    // A point's component has the same law, whether it drew the point or is given it afterwards.
    let relabelled = Swarm::at(&f, &q, swarm.points.clone(), stream);
    for own in [&swarm, &relabelled] {
        let of_tau = heights(&own.points)
            .zip(&own.states)
            .filter(|x| x.1.label == 1);
        near(average(of_tau.map(|x| x.0)), 0.0, 0.09);
        near(
            average(own.states.iter().map(|state| state.label as f64)),
            0.25,
            0.035,
        );
    }
    (0..80).for_each(|_| swarm.jump(&f, &q, stream));
    near(average(heights(&swarm.points)), law.mean(|t| t), 0.025);
    assert_eq!(swarm.gains(), cloud::gains(&q, &swarm));
}

#[test]
fn walkers_leave_the_bottom_and_tune_their_steps_to_three_acceptances_in_ten() {
    let (law, stream) = (Zonal::blob(10, 200.0), &mut Stream::new(1));
    let bottom = Matrix::from_fn(1000, 10, |_, i| f64::from(i == 0));
    let (f, mut q) = (law.energy(), Proposal::uniform(10));
    let mut swarm = Swarm::settled(&f, bottom, stream);
    near(
        200.0 * average(heights(&swarm.points)),
        200.0 * law.mean(|t| t),
        0.75,
    );
    (0..30).for_each(|_| swarm.step_and_tune(&f, &mut q, stream));
    let accepted = swarm.step((&f, &q), 1.0, |_, _| q.components[0].step, stream);
    near(average(accepted.into_iter().map(f64::from)), 0.3, 0.06);
}

#[test]
fn annealed_weights_have_the_mean_z_and_more_moves_make_them_more_even() {
    let (law, stream) = (pair(6, 8.0, 1.0), &mut Stream::new(1));
    let q = Proposal::mixed([
        (1.0, proposal_for(&Zonal::blob(6, 4.0))),
        (1.0, Proposal::uniform(6)),
    ]);
    let squares = [0, 8, 72].map(|moves| {
        let (ends, logs) = Annealer::new(q.clone(), moves).runs(&law.energy(), 32_000, stream);
        let weights = Vec::from_iter(logs.iter().map(|log| (log - law.log_z).exp()));
        let square = average(weights.iter().map(|w| w * w));
        let slack = 4.0 * (square / 32_000.0).sqrt();
        near(mean(&weights), 1.0, slack);
        let weighted = heights(&ends.points).zip(weights).map(|(t, w)| t * w);
        near(average(weighted), law.mean(|t| t), slack);
        square
    });
    assert!(
        squares[0] > 1.5 * squares[1] && squares[1] > 1.2 * squares[2],
        "{squares:?}"
    );
}

#[test]
fn an_annealer_takes_moves_only_if_it_needs_them_and_has_the_time() {
    let law = Zonal::blob(6, 100.0);
    let seeded = |q: Proposal, failures, most_moves, seed| {
        let stream = &mut Stream::new(seed);
        let typical = vec![law.draws(64, stream).into_matrix()];
        let affords = |_: &Proposal, moves| moves <= most_moves;
        Annealer::tuned(&law.energy(), (q, typical), failures, affords, stream)
    };
    let tuned = |q, failures, most_moves| seeded(q, failures, most_moves, 1);
    let close = tuned(proposal_for(&law), 0, 72);
    near(close.needed, law.log_z + 0.25, 0.25);
    let tau = || Proposal::uniform(6);
    let others = [tuned(proposal_for(&law), 2, 72), tuned(tau(), 0, 0)];
    assert_eq!((close.moves, others.map(|each| each.moves)), (0, [24, 0]));
    // From τ the pilots are noisy, so one seed would show little.
    let mut moves = Vec::from_iter((0..21).map(|seed| seeded(tau(), 0, 72, seed).moves));
    moves.sort_unstable();
    assert_eq!(moves[10..], [72; 11]);
    // A component on the wrong side keeps only a fifth of its weight, and half of an even tenth.
    let astray = Proposal::mixed([
        (1.0, proposal_for(&law)),
        (3.0, proposal_for(&Zonal::blob(6, -1e3))),
    ]);
    near(
        tuned(astray, 0, 0).proposal.components[1].weight,
        0.2 * 0.75 + 0.05,
        0.01,
    );
}

/// The network `weight`·σ(x₁ + `bias`).
fn ramp(dimension: usize, weight: f64, bias: f64) -> Network {
    let direction = Matrix::from_fn(1, dimension, |_, i| f64::from(i == 0));
    let network = Network::new(vec![weight], direction).unwrap();
    network.with_biases(&[bias]).unwrap()
}

fn tilting_tau(f: &Network) -> Tilted {
    let dimension = f.dimension();
    Tilted {
        base: Box::new(move |count, stream| {
            Points::uniform(count, dimension, stream).into_matrix()
        }),
        tilt: Some(f.clone()),
    }
}

#[test]
fn weighing_reports_its_true_error_and_clips_a_thousandth_of_the_mass() {
    let weigh = |f: &Network, needed, can_retry, seed| {
        let mut weighed = Weighed::new(Source::Base(Arc::new(tilting_tau(f))), 2000.0);
        let surprise = weighed.weigh(f, needed, (Effort::ROUGH, can_retry), &Stream::new(seed));
        (weighed, surprise.unwrap())
    };
    let (f, law) = (ramp(3, -3.0, 0.0), Zonal::new(3, |t| -3.0 * t.max(0.0)));
    let (weighed, surprise) = weigh(&f, 0.0, true, 0);
    assert!(weighed.log_partition.error <= 0.02 && surprise.is_none());
    let misses = (0..60).map(|seed| weigh(&f, 0.0, false, seed).0.log_partition);
    let squares = misses.map(|log_z| ((log_z.value - law.log_z) / log_z.error).powi(2));
    near(average(squares).sqrt(), 1.0, 0.3);
    // A draw costs W/Z proposals, for the Z that was estimated.
    let ceiling =
        weighed.draw_cost().unwrap() / 2000.0 * (weighed.log_partition.value - law.log_z).exp();
    near(
        law.mean(|t| (1.0 - ceiling / law.log_density(t).exp()).max(0.0)),
        1e-3,
        5e-4,
    );
    let draws = weighed.draws(&f, 5000, Stream::new(1)).unwrap();
    let draws = Matrix::new(3, draws.flat_map(Matrix::into_values).collect());
    assert_eq!(draws.len(), 5000);
    near(average(heights(&draws)), law.mean(|t| t), 0.03);

    // No weight passes e³, so a mode that needs over a nat more has not been reached.
    let has_draws = [3.9, 4.1].map(|needed| weigh(&f, needed, false, 0).0.draw_cost().is_some());
    assert_eq!(has_draws, [true, false]);
    // A cap 12 nats deep on a thousandth of the sphere is a surprise, unless it is expected.
    let cap = ramp(3, -6000.0, -0.998);
    assert!(weigh(&cap, 0.0, true, 0).1.unwrap()[0] > 0.998);
    assert!(
        weigh(&cap, 0.0, false, 0)
            .1
            .or(weigh(&cap, 9.0, true, 0).1)
            .is_none()
    );
}

#[test]
fn the_search_finds_each_bottom_once_and_measures_how_sharp_the_law_is() {
    for (law, wells) in [(Zonal::blob(4, 3.0), 1), (pair(4, 2.5, 0.5), 2)] {
        let search = Search::of(&law.energy()).unwrap();
        near(search.floor, -3.02, 1e-6);
        near(search.acceptance.ln(), law.log_z - 3.02, 0.04);
        near(
            search.concentration / law.mean(|t| law.log_density(t).exp()),
            1.0,
            0.05,
        );
        assert_eq!(search.starts.bottoms.len(), wells);
    }
}

#[test]
fn a_network_suspects_the_bottom_and_the_kink_of_each_neuron_the_steepest_first() {
    let directions = [[0.0, 0.5, 0.0], [1.0, 2.0, -2.0], [0.0, 0.0, 2.0], [1.0; 3]];
    let network = Network::new(vec![-5.0, 1.0, -1.0, 0.0], Matrix::from_rows(3, directions));
    let network = network
        .unwrap()
        .with_biases(&[0.2, -1.5, 2.5, 0.0])
        .unwrap();
    let suspects = network.suspected_wells().unwrap();
    assert_eq!(suspects.len(), 5);
    for (row, neuron, exact) in [
        (0, 1, -3.0),
        (1, 1, 1.5),
        (2, 0, 0.5),
        (3, 0, -0.2),
        (4, 2, 2.0),
    ] {
        near(suspects.dots(&directions[neuron])[row], exact, 1e-12);
    }
}

#[test]
fn fixed_moves_pass_the_top_and_adaptive_ones_stop_on_it() {
    let ascend = |steps: Steps| {
        let mut points = Points::on_circle([1.0]);
        let survey = |at: &Points| (Vec::from_iter(heights(at)), Matrix::new(2, vec![7.0, 0.0]));
        let (best, values) = climb(&mut points, steps, |value| value, survey);
        near(values[0], best.row(0)[0], 0.0);
        [best, points].map(|x| x.row(0)[1].asin())
    };
    let [best, last] = ascend(Steps::Fixed(&[0.9f64.tan(), 0.5f64.tan()]));
    near(best, 0.1, 1e-12);
    near(last, -0.4, 1e-12);
    let (first, count) = (0.01, 40);
    let [best, last] = ascend(Steps::Adaptive { first, count });
    assert!(best.abs() < 1e-4 && best == last, "{best}");
}

#[test]
fn scouts_leave_a_patch_of_a_valley_and_stay_in_a_whole_mode() {
    let (law, stream) = (ring(3), &mut Stream::new(1));
    let whole = law.draws(3000, stream).into_matrix();
    let patch = whole.select((0..3000).filter(|&row| whole.row(row)[1] > 0.9));
    let ends = valleys::scouts(&law.energy(), &patch);
    assert_eq!(ends.len(), 4);
    assert!(
        ends.rows()
            .all(|x| (x[0] - 0.4).abs() < 1e-3 && x[1] < 0.85)
    );
    assert!(valleys::scouts(&law.energy(), &whole).is_empty());

    let crosses = |bump: f64| {
        let ridge = Plain(2, |x| 7.0 + 2.0 * bump * x[0] * x[1]);
        valleys::runs_downhill(&ridge, &[1.0, 0.0], &[0.0, 1.0])
    };
    assert_eq!([-9.0, 2.99, 3.01].map(crosses), [true, true, false]);
    let wall = Plain(2, |x| 9.0 * f64::from(x[1] > 0.9999));
    assert!(!valleys::runs_downhill(&wall, &[1.0, 0.0], &[0.0, 1.0]));
}

#[test]
fn a_cloud_spreads_from_one_walker_until_it_fills_its_mode() {
    let stream = &mut Stream::new(1);
    let thin = Zonal::new(6, |t| 1e5 * (t - 0.4) * (t - 0.4));
    for (law, dimension) in [(Zonal::blob(20, 500.0), 20), (thin, 6)] {
        let (f, walker) = (law.energy(), law.draws(1, stream));
        let axes = f.suspected_wells().unwrap();
        let (rough, q) = cloud::swollen(&f, walker.row(0), &axes, stream);
        near(mean(&rough.gains()), law.log_z, 0.5);
        let (fine, q) = cloud::fitted(&f, (rough, q), stream);
        near(law.kl_to(|points| q.log_densities(points)), 0.25, 0.25);
        let sideways = fine.points.sum_of_rows(1.0 / fine.points.len() as f64);
        assert!(
            (1..dimension).all(|i| sideways[i].abs() < 0.12),
            "{sideways:?}"
        );
    }
}

#[test]
fn each_mode_that_matters_gets_a_law_and_one_that_is_left_out_is_a_stray() {
    let poles = Matrix::from_fn(2, 8, |row, i| [1.0, -1.0][row] * f64::from(i == 0));
    let starts = Starts {
        bottoms: poles.clone(),
        axes: poles,
    };
    let found = |law: &Zonal, modes| {
        let (tau, effort) = (
            Proposal::uniform(8),
            Effort {
                modes,
                ..Effort::FAIR
            },
        );
        let (q, groups) =
            modes::find_modes(&law.energy(), &tau, &starts, effort, &mut Stream::new(1));
        (
            law.kl_to(|points| q.log_densities(points)),
            Vec::from_iter(groups.iter().map(Matrix::len)),
        )
    };
    for (tilt, groups) in [(0.5, 2), (30.0, 1)] {
        let (kl, sizes) = found(&pair(8, 200.0, tilt), 64);
        near(kl, 0.15, 0.15);
        assert_eq!(sizes, vec![64; groups]);
    }
    let (kl, sizes) = found(&pair(8, 200.0, 0.5), 1);
    assert!(kl > 3.0 && sizes == [64, 1], "{kl} {sizes:?}");
}

#[test]
fn particles_shift_between_modes_in_one_step_and_find_those_of_a_new_guide() {
    let mut particles = Particles::new(Proposal::uniform(10), 3000, Stream::new(1));
    let mut follow = |law: &Zonal, guide: Option<Proposal>, rounds| {
        guide.into_iter().for_each(|guide| particles.guide(guide));
        (1..rounds).for_each(|_| drop(particles.follow(&law.energy())));
        let (points, energies) = particles.follow(&law.energy());
        assert_eq!(energies, law.energy().energies(points));
        near(average(heights(points)), law.mean(|t| t), 0.1);
    };
    follow(&pair(10, 25.0, 0.0), None, 30);
    follow(&pair(10, 25.0, 0.7), None, 1);
    let turned = pair(10, 25.0, -1.0);
    let guide = Proposal::near(&turned.draws(500, &mut Stream::new(2)), &mut Stream::new(3));
    follow(&turned, Some(guide), 1);
}

/// A number that depends on every point, and is far from 0.
fn digest(points: &Matrix) -> f64 {
    average(
        points
            .rows()
            .map(|x| (x[0] - 0.3 * x[1]).powi(2) + (x[x.len() - 1] * 1e3).sin().powi(2)),
    )
}

/// What a measure gives: log Z and its error, the cost of a draw, some draws and some nodes.
fn results(measure: &GibbsMeasure) -> Vec<f64> {
    let (log_z, stream) = (measure.log_partition().unwrap(), &mut Stream::new(2));
    let cost = measure.draw_cost().unwrap_or(0.0);
    let draws = measure
        .sample(20, stream)
        .map_or(0.0, |draws| digest(&draws));
    let nodes = measure.nodes(300, stream).unwrap();
    let counts = [nodes.nodes().len() as f64, f64::from(log_z.trusted)];
    [
        &[log_z.value, log_z.error, cost, draws, digest(nodes.nodes())],
        &counts[..],
    ]
    .concat()
}

/// The energies are polynomials, which every platform rounds alike, and none is so hard that the
/// chains magnify rounding.
#[test]
fn tempering_is_pinned() {
    type Case = (&'static str, usize, fn(&[f64]) -> f64);
    let cases: [Case; 9] = [
        ("mild", 5, |x| -x[0] - 2.0 * x[1] * x[1]),
        ("warm", 6, |x| -6.0 * x[0] - 2.0 * x[1] * x[1]),
        ("ellipsoid", 12, |x| {
            -300.0 * x[0] + 900.0 * x[1] * x[1] - 100.0 * x[2] * x[2]
        }),
        ("pair", 8, |x| -60.0 * x[0] * x[0] - x[0]),
        ("ring", 6, |x| 2000.0 * (x[0] - 0.4).powi(2) - 2.0 * x[1]),
        ("two rings", 6, |x| {
            900.0 * (x[0] - 0.4).powi(2) + 3000.0 * (x[1] + 0.2).powi(2) - x[2]
        }),
        ("banana", 5, |x| {
            -100.0 * x[0] + 500.0 * (x[1] - 4.0 * x[2] * x[2]).powi(2)
        }),
        ("walls", 10, |x| {
            -80.0 * x[0] + 900.0 * x[1].max(0.0) + 400.0 * (x[2] + x[3]).max(0.0)
        }),
        ("six wells", 3, |x| {
            -90.0 * x[0].powi(4) - 87.0 * x[1].powi(4) - 80.0 * x[2].powi(4) - x[0] - x[1]
        }),
    ];
    let mut pins = Pins::new();
    for (name, dimension, f) in cases {
        let f = Plain(dimension, f);
        let measure = GibbsMeasure::new(&f, Stream::new(1)).with_effort(Effort::ROUGH);
        pins.push((name.into(), results(&measure)));
        let search = Search::of(&f).unwrap();
        let few = Starts::new(&f, 2, &Matrix::zeros(0, dimension), &mut Stream::new(1)).unwrap();
        let counts = [&search.starts, &few].map(|starts| starts.bottoms.len() as f64);
        pins.push((
            format!("search of {name}"),
            [&[search.floor, search.acceptance], &counts[..]].concat(),
        ));
        if name == "pair" {
            let (stream, cap) = (&mut Stream::new(3), Zonal::blob(8, 120.0));
            let guide = Proposal::covering(&cap.draws(200, stream), stream);
            let guided = GibbsMeasure::new(&f, Stream::new(1)).guided(&guide);
            pins.push(("guided pair".into(), results(&guided)));
            let mut particles = Particles::new(guided.proposal().unwrap(), 50, Stream::new(4));
            pins.push((
                "particles".into(),
                [(); 3].map(|()| digest(particles.follow(&f).0)).into(),
            ));
        }
    }
    assert_pinned("tempering", &pins, 1e-4);
}

#[test]
fn the_mesh_and_tilted_laws_are_pinned() {
    let mut pins = Pins::new();
    for (dimension, neurons, size) in [(2, 5, 300.0), (3, 5, 100.0), (9, 1, 100.0), (20, 2, 200.0)]
    {
        let stream = &mut Stream::new(1);
        let weights = (0..neurons).map(|j| size * [-1.0, 0.7][j % 2]).collect();
        let network = Network::new(
            weights,
            Matrix::new(
                dimension,
                (0..dimension * neurons)
                    .map(|_| stream.normal() / 2.0)
                    .collect(),
            ),
        );
        let biases = Vec::from_iter((0..neurons).map(|_| 0.2 * stream.normal()));
        let network = network.unwrap().with_biases(&biases).unwrap();
        let measure = GibbsMeasure::of_network(network, Stream::new(1));
        pins.push((format!("mesh in D = {dimension}"), results(&measure)));
    }
    for weight in [-3.0, -60.0] {
        let f = ramp(6, weight, 0.1);
        let measure = GibbsMeasure::of_tilted(&f, tilting_tau(&f), Stream::new(1));
        pins.push((
            format!("tilt of {weight}"),
            results(&measure.with_effort(Effort::FAIR)),
        ));
    }
    assert_pinned("mesh", &pins, 1e-4);
}

#[test]
fn fitted_proposals_are_pinned() {
    let mut pins = Pins::new();
    let laws = [
        ("blob", Zonal::blob(4, 5.0)),
        ("pair", pair(5, 12.0, 0.5)),
        ("ring", ring(3)),
    ];
    for (name, law) in laws {
        for count in [13, 60, 400] {
            let stream = &mut Stream::new(1);
            let points = law.draws(count, stream);
            let (mixture, q) = (
                Mixture::fitted(&points, stream),
                Proposal::covering(&points, stream),
            );
            let draws = [mixture.draws(20, stream), q.draws(20, stream).0];
            let found = [
                digest(&draws[0]),
                digest(&draws[1]),
                q.cost(),
                mean(&q.log_densities(&points)),
            ];
            pins.push((format!("{count} points of a {name}"), found.into()));
        }
    }
    assert_pinned("proposals", &pins, 1e-4);
}

#[test]
fn the_steps_of_descents_and_of_scouts_are_pinned() {
    let stream = &mut Stream::new(1);
    let valley = Plain(4, |x| 1e4 * (x[0] - 0.4).powi(2) - x[1]);
    let ends = descend(&valley, 1.0, Points::uniform(5, 4, stream));
    let mut found = vec![mean(&valley.energies(&ends))];
    let whole = ring(3).draws(3000, stream).into_matrix();
    let patch = whole.select((0..3000).filter(|&row| whole.row(row)[1] > 0.91));
    found.extend(
        valleys::scouts(&ring(3).energy(), &patch)
            .rows()
            .map(|x| x[2]),
    );
    assert_pinned("descents", &vec![("valley and ring".into(), found)], 1e-4);
}

#[test]
fn a_search_among_too_many_suspects_keeps_the_lowest() {
    let f = Plain(3, |x| {
        -3.0 * x[0].powi(4) - 5.0 * x[1].powi(4) - 4.0 * x[2].powi(4)
    });
    let starts = Starts::new(&f, 2, &Matrix::zeros(0, 3), &mut Stream::new(1)).unwrap();
    assert_eq!(
        (f.energies(&starts.bottoms), starts.axes.len()),
        (vec![-5.0, -4.0], 3)
    );
}

#[test]
fn a_valley_that_is_no_ring_about_a_suspect_gives_no_draws() {
    let valley = Plain(3, |x| {
        1e9 * (x[0] + x[1] + x[2] + x[0] * x[1] - 0.3).powi(2)
    });
    let measure = GibbsMeasure::new(&valley, Stream::new(1)).with_effort(Effort {
        seconds: 0.05,
        ..Effort::ROUGH
    });
    assert!(!measure.log_partition().unwrap().trusted);
    assert!(measure.sample(1, &mut Stream::new(2)).is_err());
}

#[test]
fn a_well_that_the_search_missed_is_found_by_the_runs() {
    // A flat floor on a four-thousandth of the sphere holds over 99% of the mass.
    let law = Zonal::new(3, |t| -2.0 * t - 16.0 * f64::from(t < -0.9995));
    let tau = Proposal::uniform(3);
    let measure = GibbsMeasure::new(law.energy(), Stream::new(1)).guided(&tau);
    let found = measure.log_partition().unwrap();
    near(found.value, law.log_z, 0.02 + 4.0 * found.error);
    assert!(found.error < 0.1, "{found:?}");
}

#[test]
fn copies_of_one_point_do_not_pass_for_a_cluster() {
    let (law, stream) = (Zonal::blob(5, 30.0), &mut Stream::new(1));
    let points = law.draws(500, stream).select((0..500).chain([0; 300]));
    let q = Proposal::around(&points, stream);
    near(law.kl_to(|points| q.log_densities(points)), 0.06, 0.06);
}

#[test]
fn a_run_takes_no_more_moves_than_leave_time_for_two_thousand() {
    // A move takes over a microsecond, so 10 ms afford none, and a batch is as long as can be.
    let batch = |seconds| {
        let f = Plain(6, |x| -6.0 * x[0] - 2.0 * x[1] * x[1]);
        let measure = GibbsMeasure::new(f, Stream::new(1)).with_effort(Effort {
            seconds,
            ..Effort::ROUGH
        });
        measure.nodes(1, &mut Stream::new(2)).unwrap().nodes().len()
    };
    assert!(batch(0.01) == 4096 && batch(0.5) < 1000);
}
