//! # The KL that F2 is predicted to reach
//!
//! **Claim.** Ours. To second order, maximum likelihood in F2 is a ridge regression on the harmonics.
//! [`F2Prediction`] computes its error, and the solved estimator has about that error.
//!
//! **Verdict.** Holds, while little is learnt above degree 6. The library takes those degrees as one,
//! and so is 13% low for a neuron of weight −4 at D = 3 and n = 10⁵.
//!
//! **Oracle.** That regression written out on Gauss–Legendre rules, with every degree up to 40 solved
//! for together and a line search for λ; and the solver itself, on repeated samples.
//!
//! **Control.** A regression that ignores how a strong teacher correlates its degrees, one that ignores
//! the angles between neurons, and the prediction for three times the data.

use std::f64::consts::{FRAC_PI_2, PI};

use shallow_ebm::sec3_setting::{Quadrature, RejectionSampler};
use shallow_ebm::sec4_guarantees::predictions::F2Prediction;
use shallow_ebm::sec5_algorithms::penalised::{InfiniteF2, Penalised, nodes_for};

use crate::problems::*;
use crate::support::*;

/// The library takes the degrees above 6 as one, and may integrate on random nodes.
const PREDICTED: Tolerance = Tolerance::new("high degrees taken as one", 0.05);

/// One degree of the harmonics that a neuron has.
struct Harmonic {
    degree: usize,
    /// Nₖ.
    count: f64,
    /// λₖ = 𝔼 σ(t) Pₖ(t).
    coefficient: f64,
}

fn harmonics(dimension: usize) -> Vec<Harmonic> {
    let of_degree = |degree| Harmonic {
        degree,
        count: plain_multiplicity(dimension, degree),
        coefficient: zonal_mean(dimension, |t| {
            relu(t) * plain_legendre(dimension, degree, t)
        }),
    };
    [1].into_iter()
        .chain((2..=40).step_by(2))
        .map(of_degree)
        .collect()
}

/// The least over λ of ½bᵀHb + Σₖ Nₖ 𝔼_τ sₖ²/(2n), with b = (H + Λ)⁻¹Λf. Here f has the length of each
/// degree of the teacher, and `densities` is the law of its density under τ.
fn least_risk(dimension: usize, f: &[f64], h: &[Vec<f64>], densities: &Rule, n: usize) -> f64 {
    let harmonics = harmonics(dimension);
    let risk = |log_lambda: f64| {
        let penalty =
            |k: &Harmonic| 2.0 * log_lambda.exp() / (dimension as f64 * k.coefficient.powi(2));
        let penalties = Vec::from_iter(harmonics.iter().map(penalty));
        let (mut system, mut side) = (h.to_vec(), f.to_vec());
        for (k, penalty) in penalties.iter().enumerate() {
            system[k][k] += penalty;
            side[k] *= penalty;
        }
        let missed = solve_linear(system, side);
        let bias: f64 = h
            .iter()
            .zip(&missed)
            .map(|(row, b)| b * dot(row, &missed))
            .sum();
        let learnt = |(k, penalty): (&Harmonic, &f64)| {
            k.count * densities.mean(|p| (p[0] / (p[0] + penalty)).powi(2))
        };
        (bias + harmonics.iter().zip(&penalties).map(learnt).sum::<f64>() / n as f64) / 2.0
    };
    // The risk may have a dip for each degree, so a scan comes before the search.
    let scan = (-60..10).map(|step| f64::from(step) / 2.0);
    let start = scan
        .map(|at| (at, risk(at)))
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap()
        .0;
    minimize(risk, start - 0.5, start + 0.5).1
}

fn compared(teacher: &PlainNetwork, n: usize, expected: f64) -> Comparison {
    let predicted = F2Prediction::new(&teacher.to_library()).unwrap().kl(n);
    close(
        "the prediction over the regression's risk",
        predicted / expected,
        1.0,
        PREDICTED,
    )
}

#[test]
fn for_one_neuron_of_any_strength_it_is_the_risk_of_the_regression() {
    type Case = (Dimension<8, 15>, Between<-5, 10>, Point, Between<2, 5>);
    let against = |(Dimension(d), w, theta, log_n): Case, is_correlated: bool| {
        let angles = piecewise(&gauss_legendre(48), &[0.0, FRAC_PI_2, PI]);
        let tau = Rule::new(
            angles
                .iter()
                .map(|&(a, mass)| (vec![a.cos()], mass * a.sin().powi(d as i32 - 2))),
        );
        let nu = tau.gibbs(|t| w.0 * relu(t[0]));
        let ratios = nu.weights.iter().zip(&tau.weights);
        let densities = Rule::new(ratios.map(|(p, &mass)| (vec![p / mass], mass)));

        let (harmonics, law) = (harmonics(d), if is_correlated { &nu } else { &tau });
        let centred = |k: &Harmonic| {
            let unit = |t: &[f64]| k.count.sqrt() * plain_legendre(d, k.degree, t[0]);
            let (mean, nodes) = (law.mean(unit), law.nodes.iter().zip(&law.weights));
            Vec::from_iter(nodes.map(|(t, mass)| mass.sqrt() * (unit(t) - mean)))
        };
        let values = Vec::from_iter(harmonics.iter().map(centred));
        let h = Vec::from_iter(
            values
                .iter()
                .map(|a| Vec::from_iter(values.iter().map(|b| dot(a, b)))),
        );
        let f = Vec::from_iter(
            harmonics
                .iter()
                .map(|k| w.0 * k.coefficient * k.count.sqrt()),
        );
        let (teacher, n) = (
            PlainNetwork::new([(w.0, theta.in_dimension(d))]),
            10f64.powf(log_n.0) as usize,
        );
        compared(&teacher, n, least_risk(d, &f, &h, &densities, n))
    };
    for_all(20, move |case| against(case, true));
    fails_for_some(20, move |case| against(case, false));
}

#[test]
fn for_any_weak_network_it_is_that_risk_with_each_degree_shrunk_alone() {
    let against = |(Dimension(d), f, log_n): (Dimension<3, 8>, AnyNetwork, Between<7, 9>),
                   sees_angles: bool| {
        // So weak that its density is 1 within 1%.
        let mut teacher = f.in_dimension(d);
        let scale = 0.01 / teacher.path_norm().max(1e-9);
        teacher.neurons.iter_mut().for_each(|n| n.weight *= scale);
        let (neurons, harmonics) = (&teacher.neurons, harmonics(d));
        let length = |k: &Harmonic| {
            let overlap = |i: usize, j: usize| {
                let cosine = dot(&neurons[i].direction, &neurons[j].direction);
                let is_counted = f64::from(sees_angles || i == j);
                is_counted
                    * neurons[i].weight
                    * neurons[j].weight
                    * plain_legendre(d, k.degree, cosine)
            };
            k.coefficient * (k.count * pair_mean(neurons.len(), true, overlap).max(0.0)).sqrt()
        };
        let f = Vec::from_iter(harmonics.iter().map(length));
        let identity = Vec::from_iter((0..f.len()).map(|k| axis(f.len(), k)));
        let (flat, n) = (Rule::new([(vec![1.0], 1.0)]), 10f64.powf(log_n.0) as usize);
        compared(&teacher, n, least_risk(d, &f, &identity, &flat, n))
    };
    for_all(20, move |case| against(case, true));
    fails_for_some(40, move |case| against(case, false));
}

#[test]
fn the_solved_estimator_has_about_that_kl() {
    const SAMPLES: usize = 1000;
    let teacher = PlainNetwork::new([(5.0, axis(5, 0))]).to_library();
    let (sampler, stream) = (
        RejectionSampler::new(&teacher).unwrap(),
        library_stream("prediction"),
    );
    let test = Quadrature::uniform(10_000, 5, &mut stream.child("test"));
    let lambdas = [3e-3, 1.5e-3, 7e-4, 3e-4, 1.5e-4, 7e-5];
    let errors = |draw: usize| {
        let data = sampler.sample(SAMPLES, &mut stream.child(draw)).unwrap();
        let nodes = nodes_for(&data, 10_000, &stream.child(draw));
        let mut problem = InfiniteF2::likelihood(&data, &nodes, false);
        lambdas.map(|lambda| test.kl(&teacher, &problem.solve(lambda).model))
    };
    let draws = Vec::from_iter((0..40).map(errors));
    let total = |i: usize| draws.iter().map(|kls| kls[i]).sum::<f64>();
    let best = (0..lambdas.len())
        .min_by(|&i, &j| total(i).total_cmp(&total(j)))
        .unwrap();
    let prediction = F2Prediction::new(&teacher).unwrap();
    // The 10,000 nodes add up to a tenth to the variance, and the prediction knows nothing of them.
    let agrees = |n: usize| {
        all([1.0, -1.0].map(|side| {
            let error = |kls: &[f64; 6]| side * (kls[best] / prediction.kl(n) - 1.0);
            let errors = Estimate::mean_of(&Vec::from_iter(draws.iter().map(error)));
            mean_at_most(
                &format!("the error of the prediction for n = {n}"),
                errors,
                0.1,
            )
        }))
    };
    agrees(SAMPLES).holds();
    agrees(3 * SAMPLES).is_rejected();
}
