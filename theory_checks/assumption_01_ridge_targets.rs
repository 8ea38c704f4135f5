//! # Assumption 1: targets that vary in a few directions at a time
//!
//! **Claim.** A hypothesis of Corollary 1: the target's energy is Σⱼ φⱼ(Uⱼx), where each Uⱼ has k
//! orthonormal rows, and each φⱼ is at most η in size and η/R-Lipschitz on the ball of radius R.
//!
//! **Verdict.** A hypothesis, and one that can be met: a single neuron meets it with k = 1. It does
//! the job that the proof gives it, since a network of k inputs lifts to d inputs at no cost in norm.
//!
//! **Oracle.** Networks evaluated neuron by neuron in k coordinates, against the library's in d.
//!
//! **Control.** With rows of length 2 the norm grows.

use shallow_ebm::sec3_setting::Lifted;
use shallow_ebm::{Energy, Matrix};

use crate::support::*;

/// k orthonormal rows: the first k axes, reflected in each of these mirrors. Three reach any three rows.
fn orthonormal_rows(k: usize, mirrors: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let start = |i| axis(mirrors[0].len(), i);
    (0..k)
        .map(|i| {
            mirrors
                .iter()
                .fold(start(i), |v, normal| reflected(&v, normal))
        })
        .collect()
}

type Case = (
    Dimension<1, 3>,
    Dimension<4, 12>,
    AnyNetwork,
    Between<1, 9>,
    Several<Point, 1, 3>,
);

/// Lifts a network ψ on ℝᵏ × {R} to ℝᵈ × {R} through a U whose rows have this length.
fn lifting(row_length: f64, (k, d, psi, radius, mirrors): Case) -> Comparison {
    let (k, d, domain) = (k.0, d.0, Lifted::new(radius.0).unwrap());
    let psi = psi.in_dimension(k + 1);
    let rows = orthonormal_rows(k, &mirrors.in_dimension(d));
    let u: Vec<_> = rows.iter().map(|row| scaled(row_length, row)).collect();
    let lifted = PlainNetwork::new(psi.neurons.iter().map(|n| {
        let spread = u
            .iter()
            .zip(&n.direction)
            .fold(vec![0.0; d], |sum, (row, &c)| plus(&sum, c, row));
        (n.weight, [spread, vec![n.direction[k]]].concat())
    }));

    let points = domain.uniform(5, d, &mut library_stream("ball"));
    let projected = |x: &[f64]| {
        u.iter()
            .map(|row| dot(row, &x[..d]))
            .chain([radius.0])
            .collect::<Vec<_>>()
    };
    let expected: Vec<f64> = points.rows().map(|x| psi.value(&projected(x))).collect();
    all_close(
        "ψ(Ux, R)",
        &lifted.to_library().energies(&points),
        &expected,
        ROUNDING,
    )
    .and(close(
        "the norm once lifted",
        lifted.path_norm(),
        psi.path_norm(),
        ROUNDING,
    ))
}

#[test]
fn a_network_of_k_inputs_lifts_to_d_inputs_with_the_same_norm() {
    for_all(200, |case| lifting(1.0, case));
    fails_for_some(20, |case| lifting(2.0, case));
}

#[test]
fn one_neuron_meets_the_assumption_with_eta_equal_to_its_weight_times_r() {
    for_all(
        200,
        |(d, w, theta, radius): (Dimension<2, 12>, Between<-9, 9>, Point, Between<1, 9>)| {
            let (domain, eta) = (Lifted::new(radius.0).unwrap(), w.0.abs() * radius.0);
            let theta = theta.in_dimension(d.0);
            let neuron = PlainNetwork::new([(w.0, theta.clone())]).to_library();
            let energy = domain.absorb_biases(&neuron).unwrap();
            let points = domain.uniform(2, d.0, &mut library_stream("pair"));
            let f = energy.energies(&points);
            let apart = norm(&plus(points.row(0), -1.0, points.row(1)));
            let summit = domain
                .lift(&Matrix::from_rows(d.0, [scaled(radius.0, &theta)]))
                .unwrap();
            close(
                "the largest |φ|",
                energy.energies(&summit)[0].abs(),
                eta,
                ROUNDING,
            )
            .and(at_most("|φ| against η", f[0].abs(), eta))
            .and(at_most(
                "|φ(x) − φ(y)| against η|x − y|/R",
                (f[0] - f[1]).abs(),
                eta * apart / radius.0,
            ))
        },
    );
}

#[test]
fn the_base_measure_is_uniform_on_the_ball() {
    // In the ball of ℝ³, an eighth of the volume lies within half the radius.
    let points = Lifted::new(6.0)
        .unwrap()
        .uniform(5000, 3, &mut library_stream("volume"));
    let inner: Vec<f64> = points
        .rows()
        .map(|x| f64::from(norm(&x[..3]) < 3.0))
        .collect();
    consistent_with("the share within R/2", Estimate::mean_of(&inner), 0.125).holds();
}
