//! # A class of energies on which Theorems 2 to 5 fail
//!
//! **Claim.** The four theorems bound the gradients of a class, but not its size. Their proofs
//! bound the sampling error of one energy, and then apply that to the estimate, which has seen the
//! sample. Here is a class for which it matters.
//!
//! The target is τ on the circle. The class holds 0, and every energy with f(−φ) = f(φ) and |f′| ≤
//! 2 whose slope is that of 2cos φ outside a set of measure 10⁻⁴. A Stein loss sees only the slopes
//! at the sample, and that set can cover any sample. So some member always beats 0, and every
//! minimiser is close to 2cos φ, however large n is.
//!
//! **Verdict.** The counter-example holds. It says nothing against the balls of F1 and F2, the only
//! classes that the paper uses: no such ball holds these energies.
//!
//! **Oracle.** The exact F1-SD of a sample on the circle, and score-difference integrals.
//!
//! **Control.** The energy 2cos φ itself, which hides nothing, loses to 0.

use std::f64::consts::{E, PI};

use shallow_ebm::Points;
use shallow_ebm::sec3_setting::{KsdEstimator, Rbf};

use crate::support::*;

/// βC₁, the bound on the gradients of the class.
pub const GRADIENT_BOUND: f64 = 2.0;

/// The measure of the set on which a member may depart from 2cos φ.
const HIDDEN_MEASURE: f64 = 1e-4;

/// Slopes differ by at most 4 there, and both discrepancies move by at most the mean difference.
pub const LARGEST_SHIFT: f64 = 2.0 * GRADIENT_BOUND * HIDDEN_MEASURE;

/// No member but 0 has a smaller KSD from the target.
pub fn least_ksd() -> f64 {
    (((bessel_i(0, 1.0) + bessel_i(2, 1.0)) / E).sqrt() - LARGEST_SHIFT).powi(2)
}

/// No member but 0 has a smaller F1-SD from the target.
pub fn least_f1_sd() -> f64 {
    17f64.sqrt() / (3.0 * PI) - LARGEST_SHIFT
}

/// The member with a given slope on a short arc about each angle in (0, π), mirrored below 0.
fn member(slopes: &[(f64, f64)], half_width: f64) -> CircleEnergy {
    assert!(2.0 * half_width * slopes.len() as f64 / PI <= HIDDEN_MEASURE);
    let folded = |t: f64| angle_of(&on_circle(t));
    let (for_value, for_slope) = (slopes.to_vec(), slopes.to_vec());
    let value = move |t: f64| {
        let detour = |&(centre, slope): &(f64, f64)| {
            let from = centre - half_width;
            let to = folded(t).abs().clamp(from, centre + half_width);
            slope * (to - from) - 2.0 * (to.cos() - from.cos())
        };
        2.0 * t.cos() + for_value.iter().map(detour).sum::<f64>()
    };
    let slope = move |t: f64| {
        let arc = for_slope
            .iter()
            .find(|(centre, _)| (folded(t).abs() - centre).abs() < half_width);
        arc.map_or(-2.0 * t.sin(), |(_, slope)| slope * folded(t).signum())
    };
    let ends = slopes
        .iter()
        .flat_map(|(centre, _)| [centre - half_width, centre + half_width]);
    CircleEnergy::new(value, slope, ends.flat_map(|end| [end, -end]).collect())
}

fn unbiased_ksd(angles: &[f64], energy: &CircleEnergy) -> f64 {
    let sample = Points::on_circle(angles.iter().copied());
    Rbf::default().ksd(&sample, &energy.to_library(), KsdEstimator::Unbiased)
}

fn exact_f1_sd(angles: &[f64], energy: &CircleEnergy) -> f64 {
    discrete_f1_sd(&equal_masses(angles), energy)
}

type SampleLoss = fn(&[f64], &CircleEnergy) -> f64;

const LOSSES: [(&str, SampleLoss); 2] = [("(6)", unbiased_ksd), ("F1-SD", exact_f1_sd)];

#[test]
fn on_any_sample_some_member_has_a_lower_loss_than_the_truth() {
    for (name, loss) in LOSSES {
        for_all(30, move |sample: Several<Point, 5, 16>| {
            let angles = Vec::from_iter(sample.in_dimension(2).iter().map(|x| angle_of(x)));
            // Flat at every point of the sample but one, and slightly tilted there.
            let tilted = |tilted_point: usize, slope: f64| {
                let at =
                    |(i, angle): (usize, &f64)| (angle.abs(), slope * f64::from(i == tilted_point));
                member(&angles.iter().enumerate().map(at).collect::<Vec<_>>(), 1e-9)
            };
            let rivals = (0..angles.len())
                .flat_map(|i| [-1e-4, 1e-4].map(|slope| loss(&angles, &tilted(i, slope))));
            let gain = loss(&angles, &CircleEnergy::flat()) - rivals.fold(f64::MAX, f64::min);
            at_least(
                &format!("how far {name} falls below the truth's"),
                gain,
                1e-10,
            )
        });
    }
}

#[test]
fn every_member_but_the_truth_is_far_from_the_target() {
    // The widest arcs allowed, with the slope turned as far against 2cos φ as it can be.
    let hiding = member(&[(0.8, 2.0), (1.6, 2.0)], 0.99 * HIDDEN_MEASURE * PI / 4.0);
    let (target, tilt) = (CircleEnergy::flat(), CircleEnergy::wave(2.0, 1.0));
    close(
        "f(π) − f(0) against ∫f′",
        hiding.value(PI) - hiding.value(0.0),
        PI * target.mean(|t| hiding.slope(t) * (PI - t).signum(), &hiding.kinks),
        QUADRATURE,
    )
    .holds();
    close(
        "the F1-SD of 2cos φ",
        target.f1_sd(&tilt),
        least_f1_sd() + LARGEST_SHIFT,
        LINE_SEARCH,
    )
    .holds();
    at_least(
        "the F1-SD of a member",
        target.f1_sd(&hiding),
        least_f1_sd(),
    )
    .holds();
    at_least("the KSD of a member", target.ksd(&hiding, 1.0), least_ksd()).holds();
}

#[test]
fn with_nowhere_to_hide_the_tilt_loses_to_the_truth() {
    let angles = CircleEnergy::flat().draw(1000, 0.0, &mut Random::new("nothing hidden"));
    for (name, loss) in LOSSES {
        let (tilt, truth) = (CircleEnergy::wave(2.0, 1.0), CircleEnergy::flat());
        at_most(
            &format!("{name} of 2cos φ against the truth's"),
            loss(&angles, &tilt),
            loss(&angles, &truth),
        )
        .is_rejected();
    }
}
