//! Each part of the solvers by itself. A poor Hessian or search only slows a solver, or stops it a
//! little short, so its solutions hide such faults.

use std::ops::RangeInclusive;

use super::lbfgs::Lbfgs;
use super::neurons::Neurons;
use super::packed_likelihood::PackedLikelihood;
use super::problem::{f2_end_of_pause, f2_lambdas, nodes_suffice};
use super::search::{Candidate, search};
use super::sizes::SizeProblem;
use super::*;
use crate::compute::newton::{Problem, Quadratic};
use crate::compute::{dot, norm};
use crate::sec3_setting::{Cube, GibbsMeasure, Quadrature, Rbf};
use crate::sec5_algorithms::cnce::Contrast;
use crate::sec5_algorithms::{Space, Width};
use crate::tests::{Pins, Plain, Zonal, assert_pinned, average, near, slope};
use crate::{Energy, Matrix, Network, Points, Stream};

#[test]
fn the_packed_losses_have_the_values_slopes_and_hessians_of_the_plain_ones() {
    let stream = &mut Stream::new(1);
    let data = Zonal::blob(4, 2.0).draws(150, stream);
    let shares = Vec::from_iter((0..300).map(|_| stream.uniform() / 150.0));
    let nodes =
        Quadrature::weighted(Points::uniform(300, 4, stream).into_matrix(), &shares).unwrap();
    let (contrast, weights) = (Contrast::new(&data, 0.4, 2, stream), [1.5, -2.0, 0.7]);
    for (biases, is_contrast) in [(false, false), (true, false), (false, true), (true, true)] {
        let neurons = Points::uniform(3, 4 + usize::from(biases), stream);
        let ramp = |u: &[f64], x: &[f64]| match biases {
            true => (2.0 * dot(&u[..4], x) + u[4]).max(0.0),
            false => dot(u, x).max(0.0),
        };
        let plain = |weights: &[f64]| {
            let f = Plain(4, |x| {
                neurons
                    .rows()
                    .zip(weights)
                    .map(|(u, w)| w * ramp(u, x))
                    .sum()
            });
            if is_contrast {
                contrast.loss(&f)
            } else {
                nodes.cross_entropy(&data, &f)
            }
        };
        let mut packed = match is_contrast {
            true => PackedLikelihood::conditional(&contrast, biases),
            false => PackedLikelihood::new(&data, &nodes, biases),
        };
        let sums = packed.at(&neurons, &weights);
        near(sums.value, plain(&weights), 1e-5);
        let (hessian, again) = (
            packed.hessian(&neurons, 50_000),
            packed.moment_gradients(&neurons),
        );
        for (j, u) in neurons.rows().enumerate() {
            near(
                dot(u, sums.gradients.row(j)),
                slope(plain, &weights, j),
                1e-5,
            );
            near(dot(u, again.row(j)), slope(plain, &weights, j), 1e-5);
            for k in 0..3 {
                let exact = slope(|w| slope(plain, w, j), &weights, k);
                near(
                    hessian.row(j)[k],
                    exact,
                    0.01 * hessian.row(j)[j].max(hessian.row(k)[k]),
                );
            }
        }
        let trials = Points::uniform(20_000, neurons.width(), stream);
        let square = average(trials.rows().map(|u| ramp(u, data.row(0)).powi(2)));
        near(packed.curvature / square, 1.0, 0.06);
        let error = (square / 150.0).sqrt() * if is_contrast { 2.0 } else { 1.0 };
        near(packed.standard_error() / error, 1.0, 0.03);
        let resolved = [0.0, -300.0].map(|weight| {
            packed.at(&neurons, &[weight, 0.0, 0.0]);
            packed.is_resolved()
        });
        assert_eq!(resolved, [true, is_contrast]);
    }
}

#[test]
fn nodes_suffice_if_they_are_worth_the_sample_or_a_quarter_of_themselves() {
    let cases = [(100.0, 100), (99.0, 100), (250.0, 9000), (249.0, 9000)];
    assert_eq!(
        cases.map(|(worth, n)| nodes_suffice(worth, 1000, n)),
        [true, false, true, false]
    );
}

#[test]
fn even_nodes_integrate_quadratics_and_each_is_uniform() {
    for (dimension, slack) in [(2, 1e-12), (3, 2e-3), (4, 1e-12), (15, 1e-12)] {
        let nodes = |count, seed| {
            uniform_nodes(count, dimension, &Stream::new(seed))
                .nodes()
                .clone()
        };
        let (points, size) = (nodes(500, 0), dimension as f64);
        assert!((500..=500 + dimension).contains(&points.len()));
        points.rows().for_each(|x| near(norm(x), 1.0, 1e-12));
        let quadratic = |x: &[f64]| (x[0] - 2.0 * x[dimension - 1]).powi(2) + x[1];
        near(average(points.rows().map(quadratic)), 5.0 / size, slack);
        // Over many seeds, even the fewest nodes have τ's fourth moment.
        let fourth = |seed| average(nodes(1, seed).rows().map(|x| x[0].powi(4)));
        near(
            average((0..2000).map(fourth)) * size * (size + 2.0) / 3.0,
            1.0,
            0.12,
        );
    }
}

#[test]
fn the_nodes_add_at_most_a_quarter_to_the_samples_own_error() {
    // Each is the squared error of 𝔼x, which n draws know with the variance (1 − |𝔼x|²)/n.
    for (kappa, n, is_tempered) in [(1.5, 8000, false), (40.0, 2500, true)] {
        let law = Zonal::blob(15, kappa);
        let (data, height) = (law.draws(300, &mut Stream::new(1)), law.mean(|t| t));
        let errors = (0..3).map(|seed| {
            let nodes = nodes_for(&data, node_count(n), &Stream::new(seed));
            assert_eq!(
                nodes.log_weights()[0] != nodes.log_weights()[1],
                is_tempered
            );
            let mut found = nodes
                .nodes()
                .weighted_sum(&nodes.gibbs(&law.energy()).probabilities());
            found[0] -= height;
            dot(&found, &found)
        });
        let share = average(errors) * n as f64 / (1.0 - height * height);
        assert!(
            share < 0.25 * if is_tempered { 2.0 } else { 1.0 },
            "κ = {kappa}: {share}"
        );
    }
    assert_eq!(
        [100, 5000, 30_000].map(node_count),
        [20_000, 20_000, 120_000]
    );
}

#[test]
fn the_search_climbs_every_hill_and_finds_a_narrow_one_by_a_neuron_or_an_earlier_candidate() {
    // A broad slope with the tops ±1, and a hill of height 3 about the second axis.
    let error = Plain(40, |u| u[0] + 10.0 * (u[1] - 0.7 * norm(u)).max(0.0));
    let axis = |length: f64| Matrix::from_fn(1, 40, |_, i| length * f64::from(i == 1));
    let errors = |earlier: &[Candidate], neurons: Matrix| {
        let found = search(earlier, &neurons, &mut Stream::new(1), |trials| {
            error.gradients(trials)
        });
        for candidate in &found {
            near(candidate.error, error.1(&candidate.direction), 1e-4);
        }
        Vec::from_iter(found.iter().map(|candidate| candidate.error))
    };
    let blind = errors(&[], Matrix::zeros(0, 40));
    assert_eq!(blind.len(), 2);
    near(blind[0] * blind[1], -1.0, 0.01);
    let earlier = Candidate {
        direction: axis(1.0).into_values(),
        error: 0.0,
    };
    for found in [
        errors(&[], axis(0.01)),
        errors(&[], axis(-50.0)),
        errors(&[earlier], Matrix::zeros(0, 40)),
    ] {
        near(found[0], 101f64.sqrt() - 7.0, 0.02);
    }
}

/// The likelihood of 3σ(x₁) − 2σ(x₂) itself on 𝕊², and three neurons turned by `angle` from its own.
fn planted(
    angle: f64,
) -> (
    PackedLikelihood<'static>,
    Neurons,
    impl Fn(&dyn Energy) -> f64,
) {
    let (points, teacher) = (
        Points::fibonacci(3000),
        Plain(3, |x| 3.0 * x[0].max(0.0) - 2.0 * x[1].max(0.0)),
    );
    let nodes = Quadrature::new(points.clone().into_matrix());
    let (mut loss, mut neurons) = (
        PackedLikelihood::new(&points, &nodes, false),
        Neurons::none(3),
    );
    loss.set_probabilities(nodes.gibbs(&teacher).probabilities());
    let (sin, cos) = angle.sin_cos();
    neurons.push(&[cos, 0.0, sin], 1.0);
    neurons.push(&[0.0, cos, -sin], -1.0);
    neurons.push(&[1.0, 0.0, 0.0], -1.0);
    (loss, neurons, move |f: &dyn Energy| nodes.kl(&teacher, f))
}

#[test]
fn sizes_settle_where_each_neuron_just_pays_for_itself_and_a_needless_one_goes() {
    let (mut loss, mut neurons, kl) = planted(0.0);
    // As in the solver, the Hessian is estimated again after every six steps.
    let [_, _, (settled, _)] = [(); 3].map(|()| neurons.reweigh(&mut loss, 2e-3, 6));
    assert_eq!(neurons.len(), 2);
    let of_sizes = |a: &[f64]| kl(&Plain(3, |x| a[0] * x[0].max(0.0) - a[1] * x[1].max(0.0)));
    let faults = [0, 1].map(|j| (slope(of_sizes, &settled.sizes, j) / 4e-3 + 1.0).abs());
    near(settled.residual, faults[0].max(faults[1]), 1e-3);
    assert!(settled.residual <= 0.015);
}

#[test]
fn a_step_of_the_sizes_minimises_the_damped_quadratic_and_keeps_them_positive() {
    let (mut loss, neurons, _) = planted(0.0);
    let (directions, signs, ridge) = (&neurons.directions, &[1.0; 3], 9.0 * 0.01 * loss.curvature);
    fn problem<'a>(
        likelihood: &'a mut PackedLikelihood<'static>,
        directions: &'a Matrix,
        signs: &'a [f64],
    ) -> SizeProblem<'a, 'static> {
        SizeProblem {
            likelihood,
            directions,
            signs,
            lambda: 0.1,
            hessian: None,
        }
    }
    let from = problem(&mut loss, directions, signs)
        .settle(vec![0.5; 3], 0)
        .0;
    let hessian = Matrix::new(
        3,
        vec![0.02, 0.01, 0.0, 0.01, 0.03, -0.01, 0.0, -0.01, 0.02],
    );
    let model = Quadratic {
        gradient: vec![-0.1, -0.03, 2.0],
        hessian,
        damping: 3.0,
    };
    let (step, _) = problem(&mut loss, directions, signs)
        .step(&from, &model)
        .unwrap();
    let slope =
        |j: usize| model.gradient[j] + 4.0 * dot(model.hessian.row(j), &step) + ridge * step[j];
    (0..2).for_each(|j| near(slope(j), 0.0, 1e-12));
    assert!(step[2] == -0.5 && slope(2) > 0.0, "{step:?}");
}

#[test]
fn a_descent_turns_the_neurons_onto_the_teachers_in_a_few_steps() {
    let (mut loss, mut neurons, kl) = planted(0.3);
    neurons.reweigh(&mut loss, 1e-4, 50);
    let before = kl(&neurons.network(3));
    neurons.descend(
        &mut loss,
        1e-4,
        Lbfgs {
            iterations: 10,
            window: 4,
            tolerance: 1e-9,
        },
    );
    let after = kl(&neurons.network(3));
    assert!(after < before / 100.0, "from {before} to {after}");
}

#[test]
fn a_residual_in_f1_is_the_share_by_which_the_largest_moment_error_passes_its_price() {
    let (points, law) = (
        Points::on_circle((0..720).map(|k| f64::from(k).to_radians() / 2.0)),
        Plain(2, |x| -3.0 * x[0].abs() + x[1]),
    );
    let nodes = Quadrature::new(points.clone().into_matrix());
    let shares = nodes.gibbs(&law).probabilities();
    for (width, lambda) in [
        (Width::Finite(1), 0.002),
        (Width::Infinite, 0.002),
        (Width::Infinite, 9.0),
    ] {
        let problem = F1Likelihood::new(&points, &nodes, false, Stream::new(1));
        let solution = problem
            .with_probabilities(shares.clone())
            .with_width(width)
            .solve(lambda);
        let masses = nodes.gibbs(&solution.model).probabilities();
        let error = |u| {
            (0..720)
                .map(|i| (shares[i] - masses[i]) * dot(u, points.row(i)).max(0.0))
                .sum::<f64>()
                .abs()
        };
        let excess = points.rows().map(error).fold(0.0, f64::max) / (2.0 * lambda) - 1.0;
        near(solution.residual, excess.max(0.0), 0.02);
        assert_eq!(
            (solution.converged, solution.norm == 0.0),
            (width == Width::Infinite, lambda > 1.0)
        );
    }
}

#[test]
fn a_path_in_f2_covers_degree_one_and_pauses_for_the_next_two_degrees_that_can_be_learnt() {
    for (biases, square) in [(false, 1.0), (true, 9.0)] {
        let (least, largest) = f2_lambdas(8, biases, 1000).into_inner();
        let eigenvalue = square / 32.0;
        near(eigenvalue / (eigenvalue + 2.0 * largest), 0.02, 5e-4);
        near(least, square / 1000.0, 1e-15);
    }
    // On 𝕊², degree k has 2k + 1 harmonics. Degree 3 is missing here.
    let end = |most, best| {
        f2_end_of_pause(
            [9.0, 2.0, 0.2, 0.0, 0.02, 0.002].into_iter(),
            |k| (2 * k + 1) as f64,
            most,
            best,
        )
    };
    assert_eq!(
        [
            end(99, 7.0),
            end(99, 0.5),
            end(8, 0.5),
            end(4, 0.5),
            end(99, 0.05)
        ],
        [0.1, 0.01, 0.1, 0.5, 0.001]
    );
}

/// A problem whose λ is 10^(−k/5) at the place k. Its training loss is −k.
#[derive(Clone, Copy)]
struct Scripted {
    noise_at: f64,
    pause_until: f64,
    /// The norm grows up to this place.
    settles_at: f64,
}

fn lambda(place: f64) -> f64 {
    10f64.powf(-place / 5.0)
}

impl Penalised for Scripted {
    fn solve(&mut self, lambda: f64) -> Solution {
        let place = -5.0 * lambda.log10();
        Solution {
            model: Network::new(vec![place], Matrix::new(2, vec![1.0, 0.0]))
                .unwrap()
                .into(),
            lambda,
            loss: -place,
            norm: 1e-3 * place.min(self.settles_at),
            iterations: 1,
            residual: 0.0,
            converged: true,
        }
    }

    fn lambdas(&self) -> RangeInclusive<f64> {
        lambda(self.noise_at)..=1.0
    }

    fn end_of_pause(&self, best: f64) -> f64 {
        best.min(lambda(self.pause_until))
    }
}

const PLAIN: Scripted = Scripted {
    noise_at: 1.5,
    pause_until: 0.0,
    settles_at: 99.0,
};

fn path(mut problem: Scripted, places: &[f64], validation: impl Fn(f64) -> f64) -> Path {
    let given = Vec::from_iter(places.iter().copied().map(lambda));
    follow_path(&mut problem, &given, &|model| {
        validation(model.energies(&Points::on_circle([0.0]))[0])
    })
}

fn summary(path: &Path) -> (usize, usize, bool) {
    (path.points.len(), path.chosen, path.at_end)
}

#[test]
fn a_path_ends_after_a_clear_rise_below_the_noise_or_when_the_penalty_no_longer_matters() {
    let rising = |rate: f64| move |k: f64| (4.0 - k).max(rate * (k - 4.0));
    let ending = |problem, rate| summary(&path(problem, &[], rising(rate)));
    assert_eq!(
        [ending(PLAIN, 0.06), ending(PLAIN, 0.04)],
        [(6, 4, false), (8, 4, false)]
    );
    assert_eq!(
        ending(
            Scripted {
                noise_at: 7.5,
                ..PLAIN
            },
            1.0
        ),
        (9, 4, false)
    );
    assert_eq!(
        ending(
            Scripted {
                pause_until: 9.5,
                ..PLAIN
            },
            1.0
        ),
        (11, 4, false)
    );
    assert_eq!(
        ending(
            Scripted {
                settles_at: 5.0,
                ..PLAIN
            },
            -1.0
        ),
        (7, 6, false)
    );
    assert_eq!(ending(PLAIN, -1.0), (61, 60, true));
    let failing = path(PLAIN, &[], |k| if k < 2.5 { -k } else { f64::NAN });
    assert_eq!(summary(&failing), (4, 2, false));
}

/// Solves every point to its end, whatever validation shows on the way.
struct Thorough<'a>(F1Likelihood<'a>);

impl Penalised for Thorough<'_> {
    fn solve(&mut self, lambda: f64) -> Solution {
        self.0.solve(lambda)
    }

    fn lambdas(&self) -> RangeInclusive<f64> {
        self.0.lambdas()
    }
}

/// [`PLAIN`], but the point at the place 3 first shows these `rounds`, as places. Its training loss is −3.
struct InRounds<'a>(&'a [f64]);

impl Penalised for InRounds<'_> {
    fn solve(&mut self, lambda: f64) -> Solution {
        Scripted { ..PLAIN }.solve(lambda)
    }

    fn solve_unless(&mut self, at: f64, is_lost: &dyn Fn(&Solution) -> bool) -> Solution {
        let end = self.solve(at);
        let rounds = self.0.iter().filter(|_| (end.loss + 3.0).abs() < 0.1);
        let mut so_far = rounds.map(|&place| Solution {
            model: Scripted { ..PLAIN }.solve(lambda(place)).model,
            converged: false,
            ..end.clone()
        });
        so_far.find(is_lost).unwrap_or(end)
    }

    fn lambdas(&self) -> RangeInclusive<f64> {
        PLAIN.lambdas()
    }
}

#[test]
fn a_point_is_given_up_only_after_three_steep_rises_in_a_row() {
    // The best so far has the loss 1, at the place 2. A round at the place 4 + r has risen by r.
    let validate = |model: &dyn Energy| (model.energies(&Points::on_circle([0.0]))[0] - 3.0).abs();
    let chosen = |rises: &[f64]| {
        let rounds = Vec::from_iter(rises.iter().map(|rise| 4.0 + rise));
        follow_path(&mut InRounds(&rounds), &[], &validate).chosen
    };
    assert_eq!(chosen(&[0.21, 0.22, 0.23]), 2);
    assert_eq!(chosen(&[0.5, 0.6]), 3);
    assert_eq!(chosen(&[0.17, 0.18, 0.19, 0.195]), 3);
    assert_eq!(chosen(&[0.5, 0.6, 0.55, 0.6, 0.7]), 3);
}

#[test]
fn giving_up_on_overfitted_points_saves_steps_and_leaves_the_choice_as_it_was() {
    let mut steps = [0, 0];
    for seed in 0..4 {
        // On the wave, the first round at the best λ often overfits, and the second finds the target.
        let wave = crate::sec4_guarantees::ridge_targets::RidgeTarget::wave(16, 0.177).unwrap();
        let (stream, law) = (
            &mut Stream::new(seed),
            GibbsMeasure::new(wave, Stream::new(0)),
        );
        let n = [1000, 100][seed as usize / 3];
        let [data, held_out] = [n, 5000].map(|n| law.sample(n, stream).unwrap());
        let [nodes, others] = [(); 2].map(|()| Quadrature::uniform(8000, 16, stream));
        let problem = || F1Likelihood::new(&data, &nodes, true, stream.child("search"));
        let validate = |model: &dyn Energy| others.cross_entropy(&held_out, model);
        let quick = follow_path(&mut problem(), &[], &validate);
        let thorough = follow_path(&mut Thorough(problem()), &[], &validate);
        let [found, best] = [&quick, &thorough].map(|path| path.choice().validation);
        assert_eq!(found, best, "seed {seed}");
        for (steps, path) in steps.iter_mut().zip([quick, thorough]) {
            let each = path.points.iter().map(|point| point.solution.iterations);
            *steps += each.sum::<usize>();
        }
    }
    assert!(steps[0] < steps[1], "{steps:?}");
}

#[test]
fn a_path_leads_down_to_the_penalties_that_it_is_given_and_can_be_held_to_them() {
    let ending = |places: &[f64]| {
        let mut path = path(PLAIN, places, |k| (k - 4.2).abs());
        let free = summary(&path);
        path.choose_among(&Vec::from_iter(places.iter().copied().map(lambda)));
        (free, (path.chosen, path.at_end))
    };
    assert_eq!(ending(&[6.5, 2.5]), ((5, 3, false), (3, false)));
    assert_eq!(ending(&[1.5]), ((7, 5, false), (2, false)));
    assert_eq!(ending(&[0.5, 1.5]), ((7, 5, false), (2, true)));
    assert_eq!(ending(&[7.5, 9.5]), ((10, 4, false), (8, true)));
    // Beyond the top of the range, the path goes on from the top.
    assert_eq!(ending(&[-3.0]), ((6, 4, false), (0, false)));
}

#[test]
fn the_steps_of_each_solver_are_pinned() {
    let (stream, mut pins) = (&mut Stream::new(1), Pins::new());
    let data = Zonal::new(4, |t| 3.0 * t * t - t).draws(300, stream);
    let (nodes, kernel) = (uniform_nodes(1500, 4, stream), Rbf::new(0.8).unwrap());
    let contrast = Contrast::new(&data, 0.3, 2, stream);
    for biases in [false, true] {
        let start = || Space::F2.start(12, 4, biases, &mut Stream::new(2));
        let mut problems: Vec<(_, Box<dyn Penalised>)> = vec![
            (
                "F1",
                Box::new(F1Likelihood::new(&data, &nodes, biases, Stream::new(3))),
            ),
            (
                "narrow F1",
                Box::new(
                    F1Likelihood::new(&data, &nodes, biases, Stream::new(3))
                        .with_width(Width::Finite(1)),
                ),
            ),
            (
                "narrow F1 by contrast",
                Box::new(
                    F1Likelihood::conditional(&contrast, biases, Stream::new(3))
                        .with_width(Width::Finite(1)),
                ),
            ),
            (
                "F2",
                Box::new(InfiniteF2::likelihood(&data, &nodes, biases)),
            ),
            (
                "F2 by contrast",
                Box::new(InfiniteF2::conditional(&data, &contrast, biases)),
            ),
            (
                "finite F2",
                Box::new(FiniteF2::likelihood(start(), &data, &nodes)),
            ),
            (
                "finite F2 by contrast",
                Box::new(FiniteF2::conditional(start(), &contrast)),
            ),
        ];
        if !biases {
            problems.push(("F2 by the KSD", Box::new(InfiniteF2::ksd(&data, kernel))));
            problems.push((
                "finite F2 by the KSD",
                Box::new(FiniteF2::ksd(start(), &data, kernel)),
            ));
        }
        for (name, mut problem) in problems {
            let (least, largest) = problem.lambdas().into_inner();
            let mut found = vec![
                least,
                largest,
                problem.end_of_pause(largest / 1e3),
                problem.end_of_pause(largest / 1e5),
            ];
            // A long descent among F1's kinks magnifies rounding, so its problems stay small.
            let lambdas = match name {
                "F1" => [largest / 2.0, 2.0 * largest],
                "narrow F1" | "narrow F1 by contrast" => [largest / 2.0, largest / 9.0],
                "F2 by contrast" => [1e-2, 1e-3],
                _ => [1e-2, 1e-4],
            };
            for lambda in lambdas {
                let solution = problem.solve(lambda);
                found.extend([
                    solution.loss,
                    solution.norm,
                    solution.iterations as f64,
                    1.0 + solution.residual,
                    f64::from(solution.converged),
                ]);
            }
            pins.push((format!("{name}, biases {biases}"), found));
        }
    }
    let (mut loss, mut neurons, kl) = planted(0.3);
    neurons.reweigh(&mut loss, 1e-2, 2);
    let reweighed = kl(&neurons.network(3));
    neurons.descend(
        &mut loss,
        1e-2,
        Lbfgs {
            iterations: 1,
            window: 4,
            tolerance: 1e-9,
        },
    );
    pins.push((
        "one step of each kind".into(),
        vec![reweighed, kl(&neurons.network(3))],
    ));
    loss.at(&neurons.directions, &[1.0, -1.0]);
    let found = search(&[], &neurons.directions, stream, |trials| {
        loss.moment_gradients(trials)
    });
    pins.push((
        "search".into(),
        found
            .iter()
            .map(|found| found.error)
            .chain(found[0].direction.clone())
            .collect(),
    ));
    let mut again = F1Likelihood::new(&data, &nodes, true, Stream::new(3));
    let norms = [0.06, 1.0, 0.06].map(|lambda| again.solve(lambda).norm);
    let curvatures = Vec::from_iter((1..=60).map(|i| f64::from(i * i)));
    let long = Lbfgs {
        iterations: 36,
        window: 40,
        tolerance: 0.0,
    };
    let descent = long.minimise(&mut [1.0; 60], &[1e-3; 60], |x, gradient| {
        (0..60).for_each(|i| gradient[i] = curvatures[i] * x[i]);
        dot(x, gradient) / 2.0
    });
    pins.push((
        "a restart, and a long memory".into(),
        [&norms[..], &[descent.value]].concat(),
    ));
    assert_pinned("solver_steps", &pins, 1e-3);
}

fn spins(dimension: usize, count: usize) -> (Cube, Points) {
    let law = GibbsMeasure::on_cube(Plain(dimension, |x| {
        -3.0 * x[0] * x[1] - 9.0 * x[1] * x[2] * x[3]
    }));
    (
        Cube::new(dimension).unwrap(),
        law.sample(count, &mut Stream::new(1)).unwrap(),
    )
}

#[test]
fn the_packed_losses_on_a_cube_are_the_plain_ones_whichever_way_they_are_summed() {
    for (dimension, count) in [(4, 30), (9, 5), (9, 60)] {
        let ((cube, data), weights) = (spins(dimension, count), [1.5, -2.0]);
        let neurons = Points::uniform(2, dimension + 1, &mut Stream::new(2));
        let flips = Contrast::flips(&data);
        let ramp = |u: &[f64], x: &[f64]| {
            (x.iter().zip(u).map(|(x, u)| x.signum() * u).sum::<f64>() + u[dimension]).max(0.0)
        };
        for (is_contrast, mut packed) in [
            (false, PackedLikelihood::new(&data, cube.quadrature(), true)),
            (true, PackedLikelihood::conditional(&flips, true)),
        ] {
            let plain = |weights: &[f64]| {
                let f = Plain(dimension, |x| {
                    neurons
                        .rows()
                        .zip(weights)
                        .map(|(u, w)| w * ramp(u, x))
                        .sum()
                });
                if is_contrast {
                    flips.loss(&f)
                } else {
                    cube.quadrature().cross_entropy(&data, &f)
                }
            };
            let sums = packed.at(&neurons, &weights);
            near(sums.value, plain(&weights), 1e-4);
            for (j, u) in neurons.rows().enumerate() {
                near(
                    dot(u, sums.gradients.row(j)),
                    slope(plain, &weights, j),
                    1e-4,
                );
            }
            packed.at(&neurons, &[-300.0, 0.0]);
            assert!(packed.is_on_cube && packed.is_resolved());
        }
    }
}

#[test]
fn the_steps_of_the_solvers_on_a_cube_are_pinned() {
    let ((cube, data), mut pins) = (spins(6, 90), Pins::new());
    let flips = Contrast::flips(&data);
    for (space, flips) in [Space::F2, Space::Pairwise]
        .into_iter()
        .flat_map(|space| [(space, None), (space, Some(&flips))])
    {
        let mut problem = WalshRidge::new(cube, space, &data, flips);
        let (least, largest) = problem.lambdas().into_inner();
        let mut found = vec![
            least,
            largest,
            problem.least_lambda(),
            problem.end_of_pause(largest),
            problem.end_of_pause(0.05),
        ];
        for solution in [0.1, 1e-3].map(|lambda| problem.solve(lambda)) {
            found.extend([
                solution.loss,
                solution.norm,
                solution.iterations as f64,
                solution.residual,
                f64::from(solution.converged),
            ]);
        }
        pins.push((format!("{space}, flips {}", flips.is_some()), found));
    }
    let least = |count| {
        F1Likelihood::new(&spins(6, count).1, cube.quadrature(), true, Stream::new(3))
            .least_lambda()
    };
    pins.push(("f1".into(), vec![least(90), least(9000)]));
    assert_pinned("cube_steps", &pins, 1e-3);
}
