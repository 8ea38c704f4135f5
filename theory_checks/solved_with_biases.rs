//! # Biases let a student learn an odd target
//!
//! **Claim.** Without biases every student is an even function plus a linear one, so it cannot
//! approach a cubic harmonic however wide it is. With biases both spaces do, as Corollary 1 needs.
//!
//! **Verdict.** Holds.
//!
//! **Oracle.** The KL from the target, by Gauss–Legendre quadrature on 𝕊².
//!
//! **Control.** The same path, data and validation, without biases.

use shallow_ebm::Energy;
use shallow_ebm::sec3_setting::RejectionSampler;
use shallow_ebm::sec4_guarantees::Expansion;
use shallow_ebm::sec5_algorithms::penalised::{
    F1Likelihood, InfiniteF2, Penalised, follow_path, nodes_for,
};

use crate::support::*;

#[test]
fn only_students_with_biases_learn_a_cubic_harmonic() {
    let cubic = |t: f64| 5.0 * t.powi(3) - 3.0 * t;
    let target = Expansion::zonal(3, 3, cubic);
    let sampler = RejectionSampler::new(&target).unwrap();
    let [data, held_out] =
        ["data", "validation"].map(|name| sampler.sample(2000, &mut library_stream(name)).unwrap());
    let [nodes, other_nodes] =
        ["nodes", "others"].map(|name| nodes_for(&data, 6000, &library_stream(name)));

    let uniform = Rule::sphere(&[], 40);
    let truth = uniform.gibbs(|x| cubic(x[2]));
    let learns = |problem: &mut dyn Penalised| {
        let path = follow_path(problem, &[], &|model| {
            other_nodes.cross_entropy(&held_out, model)
        });
        assert!(path.choice().solution.converged && !path.at_end);
        let model = &path.choice().solution.model;
        let law = uniform.gibbs(|x| model.energies(&matrix_of(&[x.to_vec()]))[0]);
        at_most(
            "KL over that of the uniform law",
            truth.kl(&law) / truth.kl(&uniform),
            0.15,
        )
    };
    let f1 = |biases| F1Likelihood::new(&data, &nodes, biases, library_stream("search"));
    learns(&mut f1(true)).holds();
    learns(&mut f1(false)).is_rejected();
    learns(&mut InfiniteF2::likelihood(&data, &nodes, true)).holds();
    learns(&mut InfiniteF2::likelihood(&data, &nodes, false)).is_rejected();
}
