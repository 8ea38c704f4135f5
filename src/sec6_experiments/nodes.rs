//! Nodes for log Z in training and validation, where uniform points would miss a model's mass.
//!
//! They first cover the data, at every temperature up to τ's. A solved model may still put its mass
//! where they are sparse, so the engine checks it. If it does, nodes from that model join the pool
//! and the problem is solved again, as in Monte Carlo maximum likelihood (Geyer and Thompson 1992).

use crate::compute::Stream;
use crate::sec3_setting::engine::{Proposal, pooled};
use crate::sec3_setting::{GibbsMeasure, Points, Quadrature, SettingError};

/// Nodes are drawn again when a model leaves less than this share of them effective.
const LEAST_EFFECTIVE: f64 = 0.1;

/// Makes sets of nodes that cover some data, and the models that earlier sets missed.
pub(super) struct TemperedNodes<'a> {
    proposal: Proposal,
    missed: &'a [GibbsMeasure<'a>],
}

impl<'a> TemperedNodes<'a> {
    pub fn new(data: &Points, missed: &'a [GibbsMeasure<'a>], stream: &Stream) -> Self {
        let proposal = Proposal::covering(data, &mut stream.child("proposal"));
        Self { proposal, missed }
    }

    pub fn draw(&self, count: usize, stream: &mut Stream) -> Result<Quadrature, SettingError> {
        let mut covers = vec![self.proposal.cover(count, stream)];
        for model in self.missed {
            covers.push(model.cover(count / self.missed.len(), stream)?);
        }
        Ok(pooled(&covers))
    }
}

/// Whether enough of `nodes` are effective under `model`.
pub(super) fn are_effective(nodes: &Quadrature, model: &GibbsMeasure) -> bool {
    nodes.gibbs(model.energy()).effective_points() >= LEAST_EFFECTIVE * nodes.nodes().len() as f64
}

/// Whether `nodes`, which `model` was not trained on, find all the mass that the engine finds.
pub(super) fn find_the_mass(
    nodes: &Quadrature,
    model: &GibbsMeasure,
) -> Result<bool, SettingError> {
    let (seen, log_z) = (nodes.gibbs(model.energy()), model.log_partition()?);
    let error = log_z.error.hypot(seen.effective_points().sqrt().recip());
    Ok(log_z.value - seen.log_partition() <= (4.0 * error).min(0.25))
}
