//! Weighted nodes that serve several measures at once.

use crate::compute::Matrix;
use crate::sec3_setting::gibbs::{Quadrature, log_sum_exp};

type LogDensities<'a> = dyn Fn(&Matrix) -> Vec<f64> + 'a;

/// Nodes that stand for τ, and the log-density of the measure on whose mass they were placed.
pub(crate) struct Cover<'a> {
    pub nodes: Quadrature,
    pub(super) log_densities: Box<LogDensities<'a>>,
}

/// One rule from several, by the balance heuristic of Veach and Guibas (1995).
///
/// If the measures have the densities pⱼ, a node x of rule i keeps the share pᵢ(x)/Σⱼ pⱼ(x) of its
/// weight. The shares add up to 1 everywhere, so sums stay unbiased. And where a rule's nodes are
/// sparse, and so heavy, their share is small.
pub(crate) fn pooled(covers: &[Cover]) -> Quadrature {
    let (mut values, mut log_weights) = (Vec::new(), Vec::new());
    for (own, Cover { nodes: rule, .. }) in covers.iter().enumerate() {
        let densities = covers.iter().map(|each| (each.log_densities)(rule.nodes()));
        let densities = Vec::from_iter(densities);
        log_weights.extend(rule.log_weights().iter().enumerate().map(|(node, weight)| {
            let here = Vec::from_iter(densities.iter().map(|each| each[node]));
            weight + here[own] - log_sum_exp(&here)
        }));
        values.extend(rule.nodes().values());
    }
    let nodes = Matrix::new(covers[0].nodes.nodes().width(), values);
    Quadrature::from_log_weights(nodes, log_weights)
}
