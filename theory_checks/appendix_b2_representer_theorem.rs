//! # App. B.2: the representer theorem
//!
//! **Claim.** An optimiser over a ball of F2 can be written as Σᵢ αᵢ k(xᵢ, ·), over the data alone.
//!
//! **Verdict.** An aside that does not apply to the likelihood. The paper does not take this route,
//! and no result depends on it. That theorem needs a loss that sees f only at the data, and log Z
//! sees it everywhere. The optimiser is
//! (𝔼_ν_f k(x, ·) − 𝔼_νₙ k(x, ·))/(2λ), with a term for every point of the domain. The Stein losses
//! see ∇f, whose representers are derivatives of k; they are not checked here.
//!
//! **Oracle.** Line searches over the three coefficients of the data's kernels.
//!
//! **Control.** Least squares, for which the theorem is true: further kernels must gain nothing.

use shallow_ebm::app_b_dynamics::Objective;
use shallow_ebm::sec3_setting::{KernelSum, f2_kernel};

use crate::problems::*;
use crate::support::*;

const RIDGE: f64 = 0.01;

/// The least of loss(f at `places`) + λ‖f‖²_F2 over the span of the kernels at `centres`.
///
/// The kernels are made orthonormal first, so that one coordinate at a time converges quickly.
fn minimum_over_span(
    centres: &[Vec<f64>],
    places: &[Vec<f64>],
    loss: impl Fn(&[f64]) -> f64,
) -> f64 {
    let all_points = [centres, places].concat();
    let mut basis: Vec<Vec<f64>> = Vec::new();
    for (i, z) in centres.iter().enumerate() {
        let kernel = all_points.iter().map(|x| f2_kernel(z, x)).collect();
        let rest: Vec<f64> = basis.iter().fold(kernel, |rest, b| plus(&rest, -b[i], b));
        basis.push(scaled(rest[i].sqrt().recip(), &rest));
    }
    let (mut values, mut c) = (vec![0.0; places.len()], vec![0.0; basis.len()]);
    for j in (0..basis.len()).cycle().take(40 * basis.len()) {
        let along = &basis[j][centres.len()..];
        let cost = |t: f64| loss(&plus(&values, t, along)) + RIDGE * (c[j] + t).powi(2);
        let (step, _) = minimize(cost, -20.0, 20.0);
        (values, c[j]) = (plus(&values, step, along), c[j] + step);
    }
    loss(&values) + RIDGE * dot(&c, &c)
}

/// The optimiser over all of F2, and its objective.
fn optimiser(grids: &Grids) -> (KernelSum, f64) {
    let (data, base) = (matrix_of(&grids.data.nodes), grids.domain.to_library());
    let objective = Objective::new(&data, &base, RIDGE).unwrap();
    let f = objective.mean_field_flow(8.0, 150).unwrap();
    let value = objective.mean_field_value(&f);
    (f, value)
}

#[test]
fn the_kernels_at_the_data_miss_the_likelihoods_optimum() {
    let grids = Grids::three_points();
    let likelihood = |f: &[f64]| {
        let z: f64 = f[3..]
            .iter()
            .zip(&grids.domain.weights)
            .map(|(f, w)| w * (-f).exp())
            .sum();
        dot(&f[..3], &grids.data.weights) + z.ln()
    };
    let places = [&grids.data.nodes[..], &grids.domain.nodes].concat();
    let restricted = minimum_over_span(&grids.data.nodes, &places, likelihood);
    close(
        "minimum over the data's kernels",
        restricted,
        -0.382,
        Tolerance::decimals(3),
    )
    .holds();
    let (_, least) = optimiser(&grids);
    close("minimum over F2", least, -0.4764, Tolerance::decimals(4)).holds();
    at_least("minimum over F2, against that", least, restricted - 0.09).is_rejected();
}

#[test]
fn for_least_squares_the_kernels_at_the_data_are_enough() {
    let data = Grids::three_points().data.nodes;
    let squares = |f: &[f64]| norm(&plus(f, -1.0, &[1.0, -1.0, 0.5])).powi(2) / 30.0;
    let more = [&equispaced(7, 0.0).nodes[..], &data].concat();
    let [narrow, wide] = [&data, &more].map(|centres| minimum_over_span(centres, &data, squares));
    close("with seven more kernels", wide, narrow, LINE_SEARCH).holds();
}

#[test]
fn the_optimiser_is_the_difference_of_two_kernel_means() {
    let grids = Grids::three_points();
    let (f, _) = optimiser(&grids);
    let model = grids.domain.gibbs(|x| f.value(x));
    for_all(30, move |x: Point| {
        let kernel = |y: &[f64]| f2_kernel(&x.in_dimension(2), y);
        let expected = (model.mean(kernel) - grids.data.mean(kernel)) / (2.0 * RIDGE);
        close("f(x)", f.value(&x.in_dimension(2)), expected, LINE_SEARCH)
    });
}
