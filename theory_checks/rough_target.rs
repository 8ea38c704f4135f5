//! # A target of Assumption 1 with kinks at every scale
//!
//! **Claim.** Ours, for the study of Corollary 1. The rough target is Lipschitz, and the total variation
//! of its slope, which its F1 norm must pay for, grows without end as finer scales are resolved.
//!
//! **Verdict.** Holds, down to the scale of 2⁻¹⁴ of its period.
//!
//! **Oracle.** Its formula, saw by saw, and differences of its values.
//!
//! **Control.** Saws of another height. The wave, whose slope has a bounded variation.

use std::f64::consts::PI;

use shallow_ebm::Energy;
use shallow_ebm::sec4_guarantees::ridge_targets::RidgeTarget;

use crate::problems::*;
use crate::support::*;

/// The energy and its slope at z₁ = z.
fn at(target: &RidgeTarget, z: f64) -> (f64, f64) {
    let root = (target.dimension() as f64).sqrt();
    let x = padded(
        &[z / root, (1.0 - (z / root).powi(2)).sqrt()],
        target.dimension(),
    );
    let x = matrix_of(&[x]);
    (
        target.energies(&x)[0],
        target.gradients(&x).values()[0] / root,
    )
}

#[test]
fn it_is_its_sum_of_saws_and_is_lipschitz() {
    let agrees = |height: f64, (dimension, z): (Dimension<9, 40>, Between<-3, 3>)| {
        let saws = |z: f64| {
            (0..24).fold((0.0, 0.0), |(value, slope), j| {
                let u = 2f64.powi(j) * (z / PI + 0.25);
                let offset = u - u.round();
                let steepness = (2.0 * height).powi(j) * offset.signum() / PI;
                (value + height.powi(j) * offset.abs(), slope + steepness)
            })
        };
        // The offset keeps a shrunk case off the kinks.
        let (target, z) = (
            RidgeTarget::rough(dimension.0, 0.177).unwrap(),
            0.99 * z.0 + 0.0123,
        );
        let (a, (value, slope)) = (at(&target, 1.0).0 / saws(1.0).0, at(&target, z));
        close("f", value, a * saws(z).0, QUADRATURE)
            .and(close("f′", slope, a * saws(z).1, QUADRATURE))
            .and(at_most("|f′|", slope.abs(), 10.0 * a / PI))
    };
    for_all(20, move |case| agrees(0.45, case));
    fails_for_some(20, move |case| agrees(0.5, case));
}

#[test]
fn each_finer_scale_adds_to_the_variation_of_its_slope() {
    let variation = |target: &RidgeTarget, scales: u32| -> f64 {
        let (count, step) = (1 << scales, PI / f64::from(1 << scales));
        let values =
            Vec::from_iter((0..count + 2).map(|i| at(target, f64::from(i) * step - PI / 2.0).0));
        values
            .windows(3)
            .map(|f| (f[0] - 2.0 * f[1] + f[2]).abs() / step)
            .sum()
    };
    let grows = |target: RidgeTarget| {
        let growth = (variation(&target, 14) / variation(&target, 8)).powf(1.0 / 6.0);
        at_least("the growth for each halving", growth, 1.7)
    };
    grows(RidgeTarget::rough(16, 0.177).unwrap()).holds();
    grows(RidgeTarget::wave(16, 0.177).unwrap()).is_rejected();
}

#[test]
fn it_is_as_far_from_uniform_as_was_asked() {
    const KINKS: Tolerance = Tolerance::new("kinks between nodes", 5e-4);
    for dimension in [8, 32] {
        let (target, size) = (
            RidgeTarget::rough(dimension, 0.177).unwrap(),
            dimension as f64,
        );
        let heights = (-9999..10_000).map(|i| f64::from(i) / 1e4);
        let tau = Rule::new(heights.map(|t| (vec![t], (1.0 - t * t).powf((size - 3.0) / 2.0))));
        let kl = tau.gibbs(|t| at(&target, t[0] * size.sqrt()).0).kl(&tau);
        close("KL(ν ‖ τ)", kl, 0.177, KINKS).holds();
    }
}
