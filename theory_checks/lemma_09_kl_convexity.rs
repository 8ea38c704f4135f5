//! # Lemma 9: the KL divergence is convex and lower semicontinuous
//!
//! **Claim.** ν ↦ KL(ν‖τ) is convex, and lower semicontinuous under weak convergence. The paper cites
//! Posner (1975).
//!
//! **Verdict.** Cited; illustrated only.
//!
//! **Oracle.** Mixtures formed by hand, and a sequence whose divergence is known in closed form.
//!
//! **Control.** Concavity, and continuity.

use std::f64::consts::LN_2;

use shallow_ebm::app_d_duality::EnergyClass::Unconstrained;

use crate::problems::*;
use crate::support::*;

/// The library's KL(ν‖τ): the objective of (31) at β = 1, with a neuron that constrains nothing.
fn divergence(domain: &Rule, masses: &[f64]) -> f64 {
    let neurons = Rule::new([(vec![0.0; domain.nodes[0].len()], 1.0)]);
    let grids = Grids {
        domain: domain.clone(),
        neurons,
        data: domain.clone(),
    };
    grids.pose(1.0).primal_value(Unconstrained, masses)
}

type Case = (AnyGrids, AnyNetwork, AnyNetwork, Between<0, 1>);

/// The divergence of a mixture, and the mixture of the divergences.
fn mixed((grids, first, second, share): Case) -> (f64, f64) {
    let (dimension, domain) = (grids.0.0, Grids::random(&grids).domain);
    let [p, q] = [first, second].map(|recipe| {
        let f = recipe.in_dimension(dimension);
        domain.gibbs(|x| f.value(x))
    });
    let mixture = plus(&scaled(share.0, &p.weights), 1.0 - share.0, &q.weights);
    (
        divergence(&domain, &mixture),
        share.0 * p.kl(&domain) + (1.0 - share.0) * q.kl(&domain),
    )
}

#[test]
fn a_mixture_is_no_further_from_uniform_than_its_parts() {
    for_all(200, |case| {
        let (of_mixture, of_parts) = mixed(case);
        at_most("KL of the mixture", of_mixture, of_parts)
    });
    fails_for_some(20, |case| {
        let (of_mixture, of_parts) = mixed(case);
        at_least("concavity", of_mixture, of_parts)
    });
}

#[test]
fn the_divergence_can_drop_in_a_weak_limit() {
    // The densities 1 + cos jφ tend weakly to τ, and each has the divergence 1 − log 2.
    let domain = equispaced(4096, 0.0);
    let at_the_limit = divergence(&domain, &domain.weights);
    for frequency in [1.0, 11.0, 101.0] {
        let nu = Rule::new(
            domain
                .nodes
                .iter()
                .map(|x| (x.clone(), 1.0 + (frequency * angle_of(x)).cos())),
        );
        let smooth = |x: &[f64]| x[0].exp();
        let pull = bessel_i(frequency as u32, 1.0);
        close(
            "a smooth mean, less its limit",
            nu.mean(smooth) - domain.mean(smooth),
            pull,
            QUADRATURE,
        )
        .holds();
        let along = divergence(&domain, &nu.weights);
        close("KL", along, 1.0 - LN_2, Tolerance::new("4096 nodes", 1e-9)).holds();
        at_most("KL of the limit", at_the_limit, along).holds();
        close("continuity", at_the_limit, along, QUADRATURE).is_rejected();
    }
}
