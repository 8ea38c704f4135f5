//! Nodes for log Z that add little to the sample's own error.
//!
//! M independent nodes act as if n were 1/(1/n + c/M), with c = 𝔼_τ p² for the model's density p.
//! Two things lower that error. Nodes come as the corners of randomly turned regular
//! simplices, which integrate every polynomial of degree 2 exactly; on the circle and on 𝕊² they are
//! even lattices. And for sharp data they come from the engine's proposal around the data instead.

use std::f64::consts::TAU;

use crate::compute::{Matrix, Stream, dot, normalize, take_out};
use crate::sec3_setting::engine::Proposal;
use crate::sec3_setting::{Points, Quadrature};

/// The c above which nodes that follow the data gain more than the simplices do.
pub(crate) const SHARP: f64 = 3.0;

/// How many of [`nodes_for`]'s nodes to train on, for n data.
pub fn node_count(n: usize) -> usize {
    (4 * n).max(20_000)
}

/// About `count` nodes that stand for τ, placed to integrate the models that fit `data`.
///
/// Sums over them are unbiased whatever the data. Validate on others, from another `stream`.
pub fn nodes_for(data: &Points, count: usize, stream: &Stream) -> Quadrature {
    let proposal = Proposal::covering(data, &mut stream.child("proposal"));
    if concentration(&proposal, data) > SHARP {
        return proposal.cover(count, &mut stream.child("nodes")).nodes;
    }
    uniform_nodes(count, data.dimension(), stream)
}

/// c for some data, by a proposal that covers them: the mean of a density over its own draws.
pub(crate) fn concentration(proposal: &Proposal, data: &Points) -> f64 {
    let densities = proposal.log_densities(data).into_iter().map(f64::exp);
    densities.sum::<f64>() / data.len() as f64
}

/// About `count` nodes that cover the whole sphere evenly.
pub(crate) fn uniform_nodes(count: usize, dimension: usize, stream: &Stream) -> Quadrature {
    Quadrature::new(even_nodes(count, dimension, &mut stream.child("nodes")))
}

/// At least `count` points, each uniform by itself, and together more even than independent ones.
fn even_nodes(count: usize, dimension: usize, stream: &mut Stream) -> Matrix {
    match dimension {
        2 => {
            let offset = stream.uniform();
            Points::on_circle((0..count).map(|i| TAU * (i as f64 + offset) / count as f64))
                .into_matrix()
        }
        3 => {
            let (turn, spiral) = (frame(3, stream), Points::fibonacci(count));
            let turned = |x: &[f64]| [0, 1, 2].map(|k| dot(turn.row(k), x));
            Matrix::from_rows(3, spiral.rows().map(turned))
        }
        _ => {
            let (size, simplices) = (dimension as f64, count.div_ceil(dimension + 1));
            let stretch = (1.0 + 1.0 / size).sqrt();
            let mut values = Vec::with_capacity(simplices * (dimension + 1) * dimension);
            for _ in 0..simplices {
                let frame = frame(dimension, stream);
                let sum = frame.sum_of_rows(1.0);
                // One corner lies opposite the sum of the axes, and one near each axis.
                values.extend(sum.iter().map(|s| -s / size.sqrt()));
                let pull = (size.sqrt().recip() - stretch) / size;
                for axis in frame.rows() {
                    values.extend(axis.iter().zip(&sum).map(|(e, s)| stretch * e + pull * s));
                }
            }
            Matrix::new(dimension, values)
        }
    }
}

/// A uniformly random orthonormal basis, by Gram and Schmidt.
fn frame(dimension: usize, stream: &mut Stream) -> Matrix {
    let mut values = Vec::from_iter((0..dimension * dimension).map(|_| stream.normal()));
    for i in 0..dimension {
        let (row, later) = values[i * dimension..].split_at_mut(dimension);
        normalize(row);
        (later.chunks_exact_mut(dimension)).for_each(|other| take_out(other, row));
    }
    Matrix::new(dimension, values)
}
