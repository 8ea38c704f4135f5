//! # §7: F1 and F2 are separated in KL
//!
//! **Claim.** Ours, on the paper's open question. From a target of one neuron, the least KL to the
//! F2 ball lies in the bracket that `sec4_guarantees::separation` computes. No radius polynomial in
//! D takes it to 0, though the F1 ball of radius w holds the target.
//!
//! **Verdict.** Holds, for approximation without biases. The steps of the proof hold up to D = 10⁶.
//!
//! **Oracle.** On 𝕊², the likelihood problem (37) over 300 neurons, which assumes no symmetry and
//! knows no harmonics. For the proof, its law q built by Gram–Schmidt on a Gauss–Legendre rule.
//!
//! **Control.** A ball 10% larger must miss the bracket. For a polynomial energy, which F2 holds,
//! the same q must gain nothing.

use shallow_ebm::Points;
use shallow_ebm::app_d_duality::EnergyClass;
use shallow_ebm::sec4_guarantees::separation::{Bracket, OneNeuron};

use crate::problems::*;
use crate::support::*;

const KL_FROM_UNIFORM: f64 = 0.282;

/// 300 neurons stand for all of them. The error falls as they grow in number.
const FINITE_WIDTH: Tolerance = Tolerance::new("finitely many neurons and nodes", 0.02);

fn brackets(dimension: usize, ratios: &[f64]) -> Vec<Bracket> {
    let target = OneNeuron::new(dimension, KL_FROM_UNIFORM).unwrap();
    target.least_kl_in_f2(ratios).unwrap()
}

#[test]
fn the_weight_gives_the_kl_that_was_asked_for() {
    for dimension in [2, 3, 15, 50] {
        let w = OneNeuron::new(dimension, KL_FROM_UNIFORM).unwrap().weight();
        let mass = |t: f64| (-w * relu(t)).exp();
        let z = zonal_mean(dimension, mass);
        let kl = zonal_mean(dimension, |t| mass(t) / z * (mass(t) / z).ln());
        close("KL(ν ‖ τ)", kl, KL_FROM_UNIFORM, QUADRATURE).holds();
    }
}

#[test]
fn a_target_or_a_radius_out_of_range_is_refused() {
    for (dimension, kl) in [(1, 0.1), (1001, 0.1), (3, 0.0), (3, 0.7), (3, f64::NAN)] {
        assert!(OneNeuron::new(dimension, kl).is_err(), "{dimension}, {kl}");
    }
    let target = OneNeuron::new(3, 0.6).unwrap();
    for ratio in [0.0, 1e7, f64::NAN] {
        assert!(target.least_kl_in_f2(&[1.0, ratio]).is_err(), "{ratio}");
    }
}

#[test]
fn the_reduction_to_one_dimension_agrees_with_the_unreduced_problem() {
    let w = OneNeuron::new(3, KL_FROM_UNIFORM).unwrap().weight();
    let spiral = |count| {
        let nodes = rows_of(&Points::fibonacci(count));
        Rule::new(nodes.into_iter().map(|x| (x, 1.0)))
    };
    // The neuron lies along no axis of the spirals.
    let (domain, theta) = (spiral(1500), normalized(&[1.0, 2.0, 2.0]));
    let grids = Grids {
        data: domain.gibbs(|x| w * relu(dot(&theta, x))),
        neurons: spiral(300),
        domain,
    };
    let unreduced = |ratio: f64| {
        let solution = grids.pose(ratio * w).solve_dual(EnergyClass::F2Ball);
        grids
            .data
            .kl(&grids.gibbs(ratio * w, &solution.unwrap().masses))
    };
    let agrees = |kl: f64, found: &Bracket| {
        let upper = close("over the least KL", kl / found.least_kl, 1.0, FINITE_WIDTH);
        upper.and(close(
            "over the bound",
            kl / found.lower_bound,
            1.0,
            FINITE_WIDTH,
        ))
    };
    let found = brackets(3, &[1.0, 3.0]);
    for bracket in &found {
        agrees(unreduced(bracket.ratio), bracket).holds();
    }
    agrees(unreduced(1.1), &found[0]).is_rejected();
}

#[test]
fn the_bracket_is_within_two_percent_from_the_least_dimension_to_the_greatest() {
    // At D = 500 and R/w = 4600 the best law has a spike of density e⁶⁰⁰.
    for dimension in [6, 500] {
        for found in brackets(dimension, &[1.0, 100.0, 4600.0, 10_000.0]) {
            at_most("the bound", found.lower_bound, found.least_kl).holds();
            if found.least_kl > 1e-4 {
                at_least("the bound", found.lower_bound, 0.98 * found.least_kl).holds();
            }
        }
    }
}

#[test]
fn the_bound_covers_the_degrees_left_out() {
    // On 𝕊² the neuron's harmonics up to degree K cost R/w ≈ K/√2 and leave a KL of order K⁻³. At
    // R/w = 10⁴ the least KL is thus below 10⁻¹⁰, which the degrees that the solver holds cannot reach.
    let found = brackets(3, &[10_000.0])[0];
    at_most("the bound", found.lower_bound, 1e-10).holds();
    at_most("the KL of the degrees held", found.least_kl, 1e-10).is_rejected();
}

/// KL(ν ‖ τ) − KL(q ‖ τ) for the q of the proof, and the s(a − s)·𝔼u² that it is said to exceed.
/// The energy is a·φ(z), with z = √D·θ·x.
fn gain_of_the_proof(dimension: usize, degree: i32, a: f64, phi: fn(f64) -> f64) -> (f64, f64) {
    let size = dimension as f64;
    let reach = size.sqrt().min(12.0);
    let nodes = piecewise(&gauss_legendre(48), &[-reach, -1.0, 0.0, 1.0, reach]);
    let area = |z: f64| (1.0 - z * z / size).powf((size - 3.0) / 2.0);
    let tau = Rule::new(nodes.iter().map(|&(z, w)| (vec![z], w * area(z))));
    let nu = tau.gibbs(|z| a * phi(z[0]));
    let near_the_kink = |f: &dyn Fn(f64) -> f64| -> Vec<f64> {
        let value = |&(z, _): &(f64, f64)| if z.abs() <= 1.0 { f(z) } else { 0.0 };
        nodes.iter().map(value).collect()
    };
    let inner =
        |u: &[f64], v: &[f64]| -> f64 { (0..u.len()).map(|i| nu.weights[i] * u[i] * v[i]).sum() };
    let residual = |f: Vec<f64>, basis: &[Vec<f64>]| {
        let remove = |f: Vec<f64>, b: &Vec<f64>| plus(&f, -inner(&f, b) / inner(b, b), b);
        basis.iter().fold(f, remove)
    };
    let mut basis = Vec::new();
    for k in 0..=degree {
        basis.push(residual(near_the_kink(&|z| z.powi(k)), &basis));
    }
    let u = residual(near_the_kink(&phi), &basis);
    let s = (a / 2.0).min(1.0 / sup(u.iter().map(|u| u.abs())));
    let tilted = nu.weights.iter().zip(&u).map(|(p, u)| p * (1.0 + s * u));
    let q = Rule {
        nodes: nu.nodes.clone(),
        weights: tilted.collect(),
    };
    let moments = |law: &Rule| law.vector_mean(|z| (0..=degree).map(|k| z[0].powi(k)).collect());
    all_close("moments of q", &moments(&q), &moments(&nu), QUADRATURE).holds();
    let square = inner(&u, &u);
    (nu.kl(&tau) - q.kl(&tau), s * (a - s) * square)
}

#[test]
fn the_law_of_the_proof_gains_an_amount_that_does_not_vanish_with_the_dimension() {
    for degree in [2, 4, 6] {
        let (_, floor) = gain_of_the_proof(5, degree, 2.6, relu);
        for dimension in [5, 51, 1001, 1_000_001] {
            let (gain, promised) = gain_of_the_proof(dimension, degree, 2.6, relu);
            at_least("the gain", gain, promised).holds();
            at_least("ε, against half that of D = 5", promised, floor / 2.0).holds();
        }
        let (gain, _) = gain_of_the_proof(51, degree, 2.6, |z| z * z);
        at_least("the gain for a polynomial", gain, floor / 2.0).is_rejected();
    }
}
