//! The likelihood of equation (1), as Adam descends it.
//!
//! Its gradient needs a mean over the model, which is taken on weighted nodes. If the nodes were
//! fixed, training could raise the likelihood without end by digging a well between them. So they
//! are new at every step, and come from a mesh or from particles that follow the moving neurons.

use super::caps::Cap;
use crate::compute::{Matrix, Precision, Stream};
use crate::sec3_setting::engine::{Mesh, Particles, Proposal};
use crate::sec3_setting::{GibbsMeasure, LogPartition, Network, Quadrature};
use crate::sec5_algorithms::{Batches, Gradient, Likelihood, Loss, Space};

/// Data points in a step.
const BATCH: usize = 1024;
/// Nodes in a step, from a mesh and from particles.
const NODES: usize = 1024;
const PARTICLES: usize = 512;
/// Steps before a mesh is built anew, and before particles get a new proposal.
const MESH_LASTS: usize = 30;
const PARTICLES_LAST: usize = 100;

/// The loss that Adam descends.
pub(super) struct Objective<'a> {
    data: &'a Matrix,
    batches: Option<Batches>,
    /// A proposal that covers the data, and so most of the model too.
    guide: &'a Proposal,
    mesh: Option<Mesh>,
    particles: Particles,
    precision: Precision,
    steps: usize,
    stream: Stream,
}

impl<'a> Objective<'a> {
    /// The loss on `data`, for a network that starts as these `caps`.
    pub fn new(data: &'a Matrix, guide: &'a Proposal, caps: &[Cap], stream: Stream) -> Self {
        // In `f32`, c·x is good to 10⁻⁷, which is enough unless a cap is shallow or steep.
        let is_mild = |cap: &Cap| cap.depth > 1e-5 * cap.height.abs().max(1.0);
        Self {
            data,
            batches: Batches::new(data.len(), Some(BATCH), stream.child("batches")),
            guide,
            mesh: None,
            particles: Particles::new(guide.clone(), PARTICLES, stream.child("swarm")),
            precision: match caps.iter().all(is_mild) {
                true => Precision::Single,
                false => Precision::Double,
            },
            steps: 0,
            stream,
        }
    }

    /// This step's nodes.
    fn quadrature(&mut self, network: &Network) -> Quadrature {
        let (step, stream) = (self.steps, self.stream.child(self.steps));
        self.steps += 1;
        // In higher dimensions a mesh lies in the span of the directions, which every step moves.
        if network.dimension() <= Mesh::MAX_DIMENSION && step.is_multiple_of(MESH_LASTS) {
            self.mesh = mesh(network);
        }
        if let Some(mesh) = &self.mesh {
            return mesh.quadrature(NODES, &mut self.stream);
        }
        let energy = network.evaluated_in(self.precision);
        // Only an energy that is not finite has no proposal, and that ends the training anyway.
        let measure = || GibbsMeasure::new(&energy, stream).guided(self.guide);
        if step.is_multiple_of(PARTICLES_LAST)
            && let Ok(proposal) = measure().proposal()
        {
            self.particles.guide(proposal);
        }
        let (points, energies) = self.particles.follow(&energy);
        Quadrature::from_log_ratios(points.clone(), energies)
    }
}

impl Loss for Objective<'_> {
    fn gradient(&mut self, network: &Network, space: Space) -> Gradient {
        let batch = (self.batches.as_mut()).map(|batches| self.data.select(batches.draw()));
        let data = batch.as_ref().unwrap_or(self.data);
        let nodes = self.quadrature(network);
        let mut loss = Likelihood::by_quadrature(data, &nodes).with_precision(self.precision);
        loss.gradient(network, space)
    }
}

/// A mesh fine enough to follow the caps.
fn mesh(network: &Network) -> Option<Mesh> {
    Mesh::new(network, 1000 + 3 * network.neuron_count())
}

/// log Z to a few hundredths of a nat, from nodes that training has not seen.
pub(super) fn rough_log_z(network: &Network, guide: &Proposal, stream: Stream) -> LogPartition {
    if let Some(mesh) = mesh(network) {
        return mesh.log_partition();
    }
    let measure = GibbsMeasure::of_network(network.clone(), stream).guided(guide);
    // A model whose mass was not found must lose to any other.
    let found = measure.draw_cost().and_then(|_| measure.log_partition());
    found.unwrap_or(LogPartition::new(f64::INFINITY, 0.0, false))
}
