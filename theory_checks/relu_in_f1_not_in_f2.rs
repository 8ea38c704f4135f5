//! # §3.2: a single ReLU is in F1 but not in F2
//!
//! **Claim.** σ(θ·x) has F1 norm 1 and no finite F2 norm. The paper cites this from Bach (2017).
//!
//! **Verdict.** Holds. Each harmonic that the neuron contains adds exactly 1 to its squared F2
//! norm, and it contains infinitely many.
//!
//! **Oracle.** The neuron's harmonics by quadrature, counted by binomial coefficients; and,
//! with no harmonics at all, the least norm that interpolates it at ever more points.
//!
//! **Control.** The kernel k(x₀, ·), which is in F2: the same interpolation must stay bounded.

use shallow_ebm::sec3_setting::{f1_norm, f2_kernel};

use crate::problems::*;
use crate::support::*;

#[test]
fn a_neuron_has_f1_norm_one() {
    for_all(100, |(dimension, theta): (Dimension<2, 16>, Point)| {
        // Its value at θ is 1, which no measure of less variation reaches.
        let neuron = PlainNetwork::new([(1.0, theta.in_dimension(dimension.0))]);
        close(
            "‖σ(θ·x)‖_F1",
            f1_norm(&neuron.to_library()).unwrap(),
            1.0,
            ROUNDING,
        )
    });
}

#[test]
fn the_squared_f2_norm_of_a_neuron_counts_its_harmonics() {
    for_all(
        40,
        |(Dimension(d), half, theta): (Dimension<2, 10>, Dimension<1, 5>, Point)| {
            let top = 2 * half.0;
            let term = |k| {
                let projection = zonal_mean(d, |t| relu(t) * plain_legendre(d, k, t));
                (
                    projection * plain_multiplicity(d, k),
                    k,
                    theta.in_dimension(d),
                )
            };
            let truncated = Polynomial((0..=top).map(term).collect()).even_plus_linear();
            // The even harmonics up to `top` are the homogeneous polynomials of that degree.
            let even: f64 = (1..d).map(|j| (top + j) as f64 / j as f64).product();
            let square = truncated.expansion().f2_norm().powi(2);
            close(
                "‖truncated neuron‖²_F2",
                square,
                even + d as f64,
                LINE_SEARCH,
            )
        },
    );
}

/// yᵀK⁻¹y: the least ‖g‖²_F2 among the g that agree with f at equally spaced points of the circle.
fn interpolation_cost(f: impl Fn(&[f64]) -> f64, count: usize) -> f64 {
    let nodes = equispaced(count, 0.0).nodes;
    let row = |x| nodes.iter().map(|y| f2_kernel(x, y)).collect();
    let gram = nodes.iter().map(|x| row(x)).collect();
    inverse_quadratic_form(gram, nodes.iter().map(|x| f(x)).collect())
}

#[test]
fn interpolating_a_neuron_costs_ever_more_in_f2() {
    for count in [9, 17, 33, 65, 129] {
        let floor = count as f64 / 2.0;
        at_least("neuron", interpolation_cost(|x| relu(x[0]), count), floor).holds();
        let kernel = interpolation_cost(|x| f2_kernel(&on_circle(1.0), x), count);
        at_least("kernel", kernel, floor).is_rejected();
        at_most(
            "kernel, against its own squared norm",
            kernel,
            0.25 + LINE_SEARCH.size,
        )
        .holds();
    }
}
