//! The Hessian of the biased KSD (5) in the coefficients of fixed neurons.
//!
//! The KSD is quadratic in the model's scores, and these are linear in the coefficients. So
//!
//! > Hⱼₖ = (2/n²) Σ k(x, x′) gⱼ(x)·gₖ(x′),  gⱼ(x) = Sⱼ(x)θⱼ − Rⱼ(x)x.
//!
//! Here gⱼ is the tangent gradient of neuron j, with S its step and R its ramp. Multiplying out
//! leaves only products of n × m matrices, so the cost does not grow with D.

use crate::compute::dense::product;
use crate::compute::{Matrix, add_scaled, dot};
use crate::sec3_setting::{Points, Rbf};

/// The rows of the n × n kernel matrix that are held at once.
const BLOCK: usize = 256;

/// g(uⱼ·z), with a row for each point and a column for each neuron.
pub(super) fn per_neuron(neurons: &Matrix, points: &Matrix, g: impl Fn(f64) -> f64) -> Matrix {
    let mut values = product(points.view(), neurons.view().transpose());
    values.values_mut().iter_mut().for_each(|t| *t = g(*t));
    values
}

pub(super) fn ksd_hessian(neurons: &Matrix, data: &Points, kernel: Rbf) -> Matrix {
    let (n, m) = (data.len(), neurons.len());
    let steps = per_neuron(neurons, data, |t| f64::from(t > 0.0));
    let ramps = per_neuron(neurons, data, |t| t.max(0.0));
    let [mut both_steps, mut mixed, mut both_ramps] = [(); 3].map(|()| Matrix::zeros(m, m));
    let add = |sum: &mut Matrix, left: &Matrix, right: &Matrix| {
        let term = product(left.view().transpose(), right.view());
        add_scaled(sum.values_mut(), 1.0, term.values());
    };
    for start in (0..n).step_by(BLOCK) {
        let rows = start..n.min(start + BLOCK);
        let block = data.select(rows.clone());
        let gram = per_neuron(data, &block, |t| kernel.at_inner_product(t));
        let weighted = per_neuron(data, &block, |t| t * kernel.at_inner_product(t));
        let mut smoothed = product(gram.view(), steps.view());
        add(&mut both_steps, &steps.select(rows.clone()), &smoothed);
        let (inner, block_ramps) = (per_neuron(neurons, &block, |t| t), ramps.select(rows));
        let entries = smoothed.values_mut().iter_mut().zip(inner.values());
        entries.for_each(|(s, t)| *s *= t);
        add(&mut mixed, &smoothed, &block_ramps);
        let smoothed_ramps = product(weighted.view(), ramps.view());
        add(&mut both_ramps, &block_ramps, &smoothed_ramps);
    }
    Matrix::from_fn(m, m, |j, k| {
        let along = dot(neurons.row(j), neurons.row(k)) * both_steps.row(j)[k];
        let sum = along - mixed.row(j)[k] - mixed.row(k)[j] + both_ramps.row(j)[k];
        2.0 * sum / (n as f64).powi(2)
    })
}
