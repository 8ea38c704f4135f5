//! # Why F1 adapts
//!
//! **Claim.** Ours. On a teacher of one neuron, the F1 estimator puts its weight along that neuron.
//! So it has more of the target's degree 4 than F2, which must learn all its harmonics.
//!
//! **Verdict.** Holds, at D = 10 and n = 2000, where degree 4 has 660 harmonics.
//!
//! **Oracle.** The target's variance in degree 4, by quadrature.
//!
//! **Control.** Another direction must fail the same test of the weight.

use shallow_ebm::Model::{Harmonics, Network};
use shallow_ebm::sec4_guarantees::spectrum::variance_by_degree;
use shallow_ebm::sec5_algorithms::Space;

use crate::problems::*;
use crate::support::*;

const DIMENSION: usize = 10;
const WEIGHT: f64 = 8.0;

#[test]
fn f1_finds_the_neuron_and_with_it_the_degrees_that_f2_lacks() {
    let teacher = PlainNetwork::new([(WEIGHT, axis(DIMENSION, 0))]).to_library();
    let [Network(f1), Harmonics(f2)] =
        [Space::F1, Space::F2].map(|space| solved_on(&teacher, 2000, space, false, "neurons"))
    else {
        panic!("F1 gives a network, and F2 at infinite width a series");
    };

    let share_along = |coordinate: usize| {
        let neurons = || f1.weights().iter().zip(f1.directions());
        let size = |(w, theta): (&f64, &[f64])| w.abs() * norm(theta);
        let along = neurons().filter(|(_, theta)| theta[coordinate].abs() > 0.9 * norm(theta));
        along.map(size).sum::<f64>() / neurons().map(size).sum::<f64>()
    };
    at_least("weight along the teacher", share_along(0), 0.5).holds();
    at_least("weight along another axis", share_along(1), 0.5).is_rejected();

    let projection = zonal_mean(DIMENSION, |t| {
        WEIGHT * relu(t) * plain_legendre(DIMENSION, 4, t)
    });
    let target = plain_multiplicity(DIMENSION, 4) * projection * projection;
    let in_f1 = variance_by_degree(&f1, 4)[4] / target;
    let in_f2 = f2.spectrum().get(4).copied().unwrap_or(0.0) / target;
    at_least("F1's share of degree 4, against F2's", in_f1, in_f2).holds();
}
