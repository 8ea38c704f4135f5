//! # §1: Ising models, on the cube
//!
//! **Claim.** On {−1, 1}ᴰ the library's Z and draws are exact. F2's kernel has the Walsh functions as its
//! eigenfunctions, with one eigenvalue for each degree. A solved model matches the data's moments but for
//! its penalty. Theorem 1 holds there too.
//!
//! **Verdict.** Holds.
//!
//! **Oracle.** The transfer matrices of an Ising ring, the kernel by an integral over a circle, and
//! plain sums over every corner.
//!
//! **Control.** An open chain, the next degree's eigenvalue, twice the penalty, the other loss, and an
//! untrained model.

use std::f64::consts::TAU;

use shallow_ebm::sec3_setting::{Cube, GibbsMeasure, OnSpins, WalshSeries};
use shallow_ebm::sec4_guarantees::{Sampling, theorem_1};
use shallow_ebm::sec5_algorithms::Space;
use shallow_ebm::sec5_algorithms::cnce::Contrast;
use shallow_ebm::sec5_algorithms::penalised::{F1Likelihood, Penalised, Solution, WalshRidge};
use shallow_ebm::{Energy, Points};

use crate::support::*;

/// The coupling Jᵢ to the next spin and the field hᵢ, at each site of a ring.
type Ring<const MOST: usize> = Several<(Between<-1, 1>, Between<-1, 1>), 3, MOST>;

/// f = −Σᵢ (Jᵢ sᵢ sᵢ₊₁ + hᵢ sᵢ), in the documented order of its coefficients.
fn ising<const MOST: usize>(ring: &Ring<MOST>) -> WalshSeries {
    let sites = ring.0.len();
    let coupling = |i: usize, j: usize| match (i, j - i) {
        (_, 1) => -ring.0[i].0.0,
        (0, _) if j == sites - 1 => -ring.0[j].0.0,
        _ => 0.0,
    };
    let pairs = (0..sites).flat_map(|j| (0..j).map(move |i| coupling(i, j)));
    let fields = ring.0.iter().map(|site| -site.1.0);
    WalshSeries::new(sites, &[fields.collect(), pairs.collect()]).unwrap()
}

/// Σₛ g(s₁, s₂) e^(−f(s))/2ᴰ, as the trace of a product of 2 × 2 matrices. `closure` scales the last bond.
fn by_transfer<const MOST: usize>(ring: &Ring<MOST>, closure: f64, g: fn(f64, f64) -> f64) -> f64 {
    let mut product = [[1.0, 0.0], [0.0, 1.0]];
    for (site, (coupling, field)) in ring.0.iter().enumerate() {
        let bond = coupling.0
            * if site + 1 == ring.0.len() {
                closure
            } else {
                1.0
            };
        let entry = |s: f64, next: f64| {
            (bond * s * next + field.0 * s).exp() / 2.0 * if site == 0 { g(s, next) } else { 1.0 }
        };
        product = product.map(|row: [f64; 2]| {
            [1.0, -1.0].map(|next| row[0] * entry(1.0, next) + row[1] * entry(-1.0, next))
        });
    }
    product[0][0] + product[1][1]
}

/// Every row of spins. They also stand for the sets: a set holds the spins that are −1.
fn corners(dimension: usize) -> Vec<Vec<f64>> {
    (0..dimension).fold(vec![vec![]], |shorter, _| {
        let longer = |row: &Vec<f64>| [1.0, -1.0].map(|s| [&row[..], &[s]].concat());
        shorter.iter().flat_map(longer).collect()
    })
}

fn size(set: &[f64]) -> usize {
    set.iter().filter(|&&s| s < 0.0).count()
}

/// χ_S(s).
fn walsh(set: &[f64], spins: &[f64]) -> f64 {
    (set.iter().zip(spins))
        .filter(|(member, _)| **member < 0.0)
        .map(|(_, s)| s.signum())
        .product()
}

/// 𝔼 σ(θ·z) σ(θ·z′) for z = (s, 1), by Hamming distance. Only θ's part in their plane counts: its angle is
/// uniform, and its mean square is 2.
fn kernel_by_distance(dimension: usize) -> Vec<f64> {
    let (width, steps) = (dimension as f64 + 1.0, 20_000);
    let at = |distance: usize| {
        let angle = (1.0 - 2.0 * distance as f64 / width).acos();
        let angles = (0..steps).map(|k| TAU * (k as f64 + 0.5) / steps as f64);
        2.0 * width
            * angles
                .map(|t| relu(t.cos()) * relu((t - angle).cos()))
                .sum::<f64>()
            / steps as f64
    };
    (0..=dimension).map(at).collect()
}

/// 𝔼_τ k(s, s′) χ_S(s′), over s′.
fn smoothed(kernel: &[f64], set: &[f64], spins: &[f64]) -> f64 {
    let distance = |other: &[f64]| other.iter().zip(spins).filter(|(a, b)| a != b).count();
    let all = corners(spins.len());
    all.iter()
        .map(|other| kernel[distance(other)] * walsh(set, other))
        .sum::<f64>()
        / all.len() as f64
}

/// A model's energy at each of the [`corners`], and the probability of each.
fn law(model: &dyn Energy) -> (Vec<f64>, Vec<f64>) {
    let units = Vec::from_iter(corners(model.dimension()).iter().map(|s| normalized(s)));
    let energies = model.energies(&matrix_of(&units));
    let masses = Vec::from_iter(energies.iter().map(|f| (-f).exp()));
    (
        energies,
        scaled(masses.iter().sum::<f64>().recip(), &masses),
    )
}

/// Draws from a ring, and the share of them at each of the [`corners`].
fn sample<const MOST: usize>(ring: &Ring<MOST>, count: usize) -> (Points, Vec<f64>) {
    let measure = GibbsMeasure::on_cube(ising(ring));
    let data = measure.sample(count, &mut library_stream("spins")).unwrap();
    let mut shares = vec![0.0; 1 << ring.0.len()];
    for x in data.rows() {
        shares[x
            .iter()
            .fold(0, |place, &x| 2 * place + usize::from(x < 0.0))] += 1.0 / count as f64;
    }
    (data, shares)
}

/// Σₛ v(s) χ_S(s), for each set.
fn moments(values: &[f64]) -> Vec<f64> {
    let all = corners(values.len().ilog2() as usize);
    let of = |set: &Vec<f64>| all.iter().zip(values).map(|(s, v)| v * walsh(set, s)).sum();
    all.iter().map(of).collect()
}

/// κ for each set: that of F2, or of the Ising model, whose other sets have 0. So has the empty set.
fn eigenvalues(space: Space, dimension: usize) -> Vec<f64> {
    let (kernel, ones) = (kernel_by_distance(dimension), vec![1.0; dimension]);
    let of = |set: &Vec<f64>| match (space, size(set)) {
        (_, 0) => 0.0,
        (Space::Pairwise, size) => f64::from(size <= 2),
        _ => smoothed(&kernel, set, &ones),
    };
    corners(dimension).iter().map(of).collect()
}

#[test]
fn z_of_an_ising_ring_is_the_trace_of_its_transfer_matrices() {
    let against = |closure| {
        move |ring: Ring<14>| {
            let log_z = GibbsMeasure::on_cube(ising(&ring)).log_partition().unwrap();
            let expected = by_transfer(&ring, closure, |_, _| 1.0).ln();
            close("log Z", log_z.value, expected, ROUNDING)
        }
    };
    for_all(60, against(1.0));
    fails_for_some(60, against(0.0));
}

#[test]
fn draws_have_the_correlation_that_the_transfer_matrices_give() {
    let against = |closure| {
        move |ring: Ring<6>| {
            let products = Vec::from_iter(
                sample(&ring, 20_000)
                    .0
                    .rows()
                    .map(|x| (x[0] * x[1]).signum()),
            );
            let expected =
                by_transfer(&ring, closure, |a, b| a * b) / by_transfer(&ring, closure, |_, _| 1.0);
            consistent_with("𝔼 s₁s₂", Estimate::mean_of(&products), expected)
        }
    };
    for_all(5, against(1.0));
    fails_for_some(40, against(0.0));
}

#[test]
fn a_network_on_spins_sees_the_signs() {
    for_all(30, |(dimension, network): (Dimension<2, 8>, AnyNetwork)| {
        let plain = network.with_biases(dimension.0);
        let expected = Vec::from_iter(corners(dimension.0).iter().map(|s| plain.value(s)));
        all_close(
            "f",
            &law(&OnSpins(plain.to_library())).0,
            &expected,
            ROUNDING,
        )
    });
}

#[test]
fn each_walsh_function_is_an_eigenfunction_of_the_kernel() {
    let against = |shift: usize| {
        move |(dimension, set, point): (Dimension<2, 10>, Point, Point)| {
            let [set, spins] = [set, point]
                .map(|x| Vec::from_iter(x.in_dimension(dimension.0).iter().map(|x| x.signum())));
            let kappa = Cube::new(dimension.0).unwrap().f2_eigenvalues();
            let found = kappa[(size(&set) + shift) % kappa.len()] * walsh(&set, &spins);
            let expected = smoothed(&kernel_by_distance(dimension.0), &set, &spins);
            close(
                "κ χ(s)",
                found,
                expected,
                Tolerance::new("20,000 steps over two kinks", 2e-7),
            )
        }
    };
    for_all(60, against(0));
    fails_for_some(60, against(1));
}

const SAMPLES: usize = 20_000;

fn ridge(space: Space, data: &Points, by_flips: bool, lambda: f64) -> Solution {
    let (cube, flips) = (Cube::new(data.dimension()).unwrap(), Contrast::flips(data));
    WalshRidge::new(cube, space, data, by_flips.then_some(&flips)).solve(lambda)
}

/// The loss's slope in the energy of each corner: the data's share less the model's. Under the
/// pseudo-likelihood, each point moves to a neighbour with the model's probability for that flip.
fn slopes(shares: &[f64], model: &[f64], by_flips: bool) -> Vec<f64> {
    let net_flow = |here: usize| {
        let neighbours = (0..shares.len().ilog2()).map(|bit| here ^ (1 << bit));
        let flow = |there: usize| {
            (shares[here] * model[there] - shares[there] * model[here])
                / (model[here] + model[there])
        };
        neighbours.map(flow).sum()
    };
    match by_flips {
        true => (0..shares.len()).map(net_flow).collect(),
        false => plus(shares, -1.0, model),
    }
}

#[test]
fn a_ridge_solution_matches_the_moments_but_for_its_penalty() {
    let against = |factor: f64, other_loss: bool| {
        move |(ring, log_lambda, is_f2, by_flips): (Ring<7>, Between<-4, -1>, bool, bool)| {
            let (lambda, space) = (
                10f64.powf(log_lambda.0),
                [Space::Pairwise, Space::F2][usize::from(is_f2)],
            );
            let (data, shares) = sample(&ring, SAMPLES);
            let solution = ridge(space, &data, by_flips, factor * lambda);
            let (energies, model) = law(&solution.model);
            let errors = moments(&slopes(&shares, &model, by_flips != other_loss));
            let coefficients = scaled((energies.len() as f64).recip(), &moments(&energies));
            let terms = errors
                .iter()
                .zip(&coefficients)
                .zip(eigenvalues(space, ring.0.len()));
            // The most that any model could gain, by strong convexity. The oracle's κ is good to about 10⁻⁸.
            let gain = |((error, c), kappa): ((&f64, &f64), f64)| match kappa > 0.0 {
                true => (kappa * error + 2.0 * lambda * c).powi(2) / (4.0 * lambda * kappa),
                false => 0.0,
            };
            let gap: f64 = terms.map(gain).sum();
            at_most("the gap", gap, 0.5 / SAMPLES as f64).and(close(
                "the residual",
                solution.residual,
                gap,
                FINITE_DIFFERENCE,
            ))
        }
    };
    for_all(24, against(1.0, false));
    fails_for_some(24, against(2.0, false));
    fails_for_some(24, against(1.0, true));
}

#[test]
fn in_f1_each_neuron_in_use_has_a_moment_error_of_twice_lambda() {
    // From 8 spins on, the solver sums over the corners in another way.
    let against = |factor: f64| {
        move |(mut ring, trial, is_large, by_flips): (Ring<6>, Point, bool, bool)| {
            let sites = if is_large { 10 } else { ring.0.len() };
            ring.0 = ring.0.iter().copied().cycle().take(sites).collect();
            let ((data, shares), lambda, search) =
                (sample(&ring, 1000), 0.04, library_stream("search"));
            let (nodes, flips) = (
                Cube::new(sites).unwrap().quadrature(),
                Contrast::flips(&data),
            );
            let mut problem = match by_flips {
                true => F1Likelihood::conditional(&flips, true, search),
                false => F1Likelihood::new(&data, nodes, true, search),
            };
            let solution = problem.solve(factor * lambda);
            let (gaps, every) = (
                slopes(&shares, &law(&solution.model).1, by_flips),
                corners(sites),
            );
            let error = |u: &[f64]| {
                let ramps = every.iter().map(|s| relu(dot(&u[..sites], s) + u[sites]));
                dot(&Vec::from_iter(ramps), &gaps) / (norm(u) * 2.0 * lambda)
            };
            // The network acts on s/√D.
            let network = PlainNetwork::from_library(solution.model.as_network().unwrap());
            let used = network
                .neurons
                .iter()
                .filter(|neuron| neuron.weight != 0.0)
                .map(|neuron| {
                    let u = [
                        scaled((sites as f64).sqrt().recip(), &neuron.direction),
                        vec![neuron.bias],
                    ]
                    .concat();
                    close(
                        "e/2λ",
                        error(&u),
                        -neuron.weight.signum(),
                        Tolerance::new("the solver's", 0.05),
                    )
                });
            let other = error(&trial.in_dimension(sites + 1)).abs();
            all(used.chain([at_most("|e|/2λ of another", other, 1.05)]))
        }
    };
    for_all(16, against(1.0));
    fails_for_some(16, against(1.2));
}

#[test]
fn theorem_1_holds_on_the_balls_of_f2() {
    // A ridge solution is the estimate on the ball of its own norm R, where |f| ≤ β = R/√2 and C = 1.
    // The largest deviation Δ is R times one number, so the bound holds for all R at once.
    let against = |is_trained: bool| {
        move |(ring, log_lambda): (Ring<6>, Between<-5, -1>)| {
            let (dimension, (data, shares)) = (ring.0.len(), sample(&ring, SAMPLES));
            let solution = ridge(Space::F2, &data, false, 10f64.powf(log_lambda.0));
            let (kappa, (energies, truth)) =
                (eigenvalues(Space::F2, dimension), law(&ising(&ring)));
            let kl = |model: &[f64]| {
                truth
                    .iter()
                    .zip(model)
                    .map(|(p, q)| p * (p / q).ln())
                    .sum::<f64>()
            };
            let norm_of = |energies: &[f64]| {
                let terms = moments(energies).into_iter().zip(&kappa).skip(1);
                let square: f64 = terms
                    .map(|(sum, kappa)| (sum / energies.len() as f64).powi(2) / kappa)
                    .sum();
                ((dimension + 1) as f64 * square).sqrt()
            };
            let (radius, fitted) = (solution.norm, law(&solution.model));
            // The target, scaled into the ball, bounds the approximation error.
            let masses = Vec::from_iter(
                scaled(-(radius / norm_of(&energies)).min(1.0), &energies)
                    .into_iter()
                    .map(f64::exp),
            );
            let approximation = kl(&scaled(masses.iter().sum::<f64>().recip(), &masses));
            let errors = moments(&plus(&shares, -1.0, &truth));
            let square: f64 = errors
                .iter()
                .zip(&kappa)
                .map(|(error, kappa)| kappa * error * error)
                .sum();
            let deviation = radius * (square / (dimension + 1) as f64).sqrt();
            let uniform = vec![(truth.len() as f64).recip(); truth.len()];
            let error = kl(if is_trained { &fitted.1 } else { &uniform });
            let bound = theorem_1(
                Sampling::new(SAMPLES, 1e-4).unwrap(),
                radius / 2f64.sqrt(),
                1.0,
                approximation,
            );
            let step = at_most(
                "KL against the approximation plus 2Δ",
                error,
                approximation + 2.0 * deviation + solution.residual,
            );
            let norm = close(
                "R",
                radius,
                norm_of(&fitted.0),
                Tolerance::new("the oracle's κ", 1e-4),
            );
            let whole = at_most("KL against Theorem 1", error, bound.total());
            if is_trained {
                all([whole, step, norm])
            } else {
                whole
            }
        }
    };
    for_all(20, against(true));
    fails_for_some(60, against(false));
}
