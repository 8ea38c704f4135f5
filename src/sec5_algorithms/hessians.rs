//! The Hessians of the two convex losses of F2, in the coefficients cⱼ = wⱼ/m.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};

use crate::compute::{Matrix, Precision, dot};
use crate::sec3_setting::{Network, Points, Quadrature, Rbf};

/// Points whose features are held at once.
const BLOCK: usize = 1024;
/// Nodes for each neuron that estimate a covariance. Its error only slows Newton's method: the
/// gradient, which decides the solution, uses every node.
const NODES_PER_NEURON: usize = 60;

/// The covariance of the features σ(θⱼ·x) under the model, on an evenly spaced part of its nodes.
pub(super) fn likelihood(network: &Network, quadrature: &Quadrature) -> Mat<f64> {
    let m = network.neuron_count();
    let count = quadrature
        .nodes()
        .len()
        .min((NODES_PER_NEURON * m).max(10 * BLOCK));
    let spaced = (0..count).map(|i| i * quadrature.nodes().len() / count);
    let log_weights = spaced
        .clone()
        .map(|i| quadrature.log_weights()[i])
        .collect();
    let nodes = Quadrature::from_log_ratios(quadrature.nodes().select(spaced), log_weights);
    let probabilities = nodes
        .gibbs(&network.evaluated_in(Precision::Single))
        .probabilities();
    let (mut moments, mut mean) = (Mat::zeros(m, m), vec![0.0; m]);
    for start in (0..count).step_by(BLOCK) {
        let block = nodes.nodes().select(start..count.min(start + BLOCK));
        let mut features = per_neuron(network, &block, |t| t.max(0.0));
        for (row, &p) in features.rows().zip(&probabilities[start..]) {
            crate::compute::add_scaled(&mut mean, p, row);
        }
        features.scale_rows(probabilities[start..].iter().map(|p| p.sqrt()));
        add_products(&mut moments, &features, &features);
    }
    Mat::from_fn(m, m, |j, k| moments[(j, k)] - mean[j] * mean[k])
}

/// (2/n²) Σ k(x, x′) gⱼ(x)·gₖ(x′), where gⱼ(x) = Sⱼ(x)θⱼ − Rⱼ(x)x is the tangent gradient of a
/// feature, with S its step and R its ramp.
///
/// Multiplying out leaves products of n × m matrices, so the cost does not grow with D.
pub(super) fn ksd(network: &Network, data: &Points, kernel: Rbf) -> Mat<f64> {
    let (n, m) = (data.len(), network.neuron_count());
    let steps = per_neuron(network, data, |t| f64::from(t > 0.0));
    let ramps = per_neuron(network, data, |t| t.max(0.0));
    let [mut both_steps, mut mixed, mut both_ramps] = [(); 3].map(|()| Mat::zeros(m, m));
    for start in (0..n).step_by(BLOCK / 4) {
        let rows = start..n.min(start + BLOCK / 4);
        let block = data.select(rows.clone());
        let mut gram = product(&block, view(data).transpose());
        let mut weighted = gram.clone();
        for (k, t) in gram.values_mut().iter_mut().zip(weighted.values_mut()) {
            *k = kernel.at_inner_product(*t);
            *t *= *k;
        }
        let mut smoothed = product(&gram, view(&steps));
        add_products(&mut both_steps, &steps.select(rows.clone()), &smoothed);
        let inner = per_neuron(network, &block, |t| t);
        smoothed
            .values_mut()
            .iter_mut()
            .zip(inner.values())
            .for_each(|(s, t)| *s *= t);
        let block_ramps = ramps.select(rows);
        add_products(&mut mixed, &smoothed, &block_ramps);
        add_products(
            &mut both_ramps,
            &block_ramps,
            &product(&weighted, view(&ramps)),
        );
    }
    let theta = network.neurons();
    Mat::from_fn(m, m, |j, k| {
        let sum =
            dot(theta.row(j), theta.row(k)) * both_steps[(j, k)] - mixed[(j, k)] - mixed[(k, j)]
                + both_ramps[(j, k)];
        2.0 * sum / (n as f64).powi(2)
    })
}

/// g(θⱼ·x), with a row for each point and a column for each neuron.
fn per_neuron(network: &Network, points: &Matrix, g: impl Fn(f64) -> f64) -> Matrix {
    let mut values = product(
        &network.lift(points, 1.0),
        view(network.neurons()).transpose(),
    );
    values.values_mut().iter_mut().for_each(|t| *t = g(*t));
    values
}

fn view(matrix: &Matrix) -> MatRef<'_, f64> {
    MatRef::from_row_major_slice(matrix.values(), matrix.len(), matrix.width())
}

fn product(left: &Matrix, right: MatRef<f64>) -> Matrix {
    let mut out = Matrix::zeros(left.len(), right.ncols());
    let target =
        faer::MatMut::from_row_major_slice_mut(out.values_mut(), left.len(), right.ncols());
    matmul(target, Accum::Replace, view(left), right, 1.0, Par::Seq);
    crate::compute::dense::reset_vector_registers();
    out
}

/// sum ← sum + leftᵀ·right.
fn add_products(sum: &mut Mat<f64>, left: &Matrix, right: &Matrix) {
    matmul(
        sum,
        Accum::Add,
        view(left).transpose(),
        view(right),
        1.0,
        Par::Seq,
    );
}
