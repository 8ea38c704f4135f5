//! The likelihood of equation (1), with the model's side taken wherever the model has its mass.
//!
//! Against a fixed set of nodes, training can raise the likelihood without end by digging a well
//! between them. So the nodes here are new at every step, and are drawn from a mesh or particles
//! that are rebuilt from the neurons as they move.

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
    pub fn new(
        data: &'a Matrix,
        guide: &'a Proposal,
        precision: Precision,
        stream: Stream,
    ) -> Self {
        let batches = Batches::new(data.len(), Some(BATCH), stream.child("batches"));
        Self {
            data,
            batches,
            guide,
            mesh: None,
            particles: Particles::new(guide.clone(), PARTICLES, stream.child("swarm")),
            precision,
            steps: 0,
            stream,
        }
    }

    /// Some data points.
    fn batch(&mut self) -> Matrix {
        let rows: Vec<usize> = match &mut self.batches {
            Some(batches) => batches.draw().collect(),
            None => (0..self.data.len()).collect(),
        };
        self.data.select(rows)
    }

    fn quadrature(&mut self, network: &Network) -> Quadrature {
        let (step, stream) = (self.steps, self.stream.child(self.steps));
        self.steps += 1;
        // A mesh on the span of the directions would not outlast a step, which moves the span.
        if network.dimension() <= Mesh::MAX_DIMENSION && step.is_multiple_of(MESH_LASTS) {
            self.mesh = mesh(network);
        }
        if let Some(mesh) = &self.mesh {
            return mesh.quadrature(NODES, &mut self.stream);
        }
        let energy = network.evaluated_in(self.precision);
        if step.is_multiple_of(PARTICLES_LAST) {
            let measure = GibbsMeasure::new(&energy, stream).guided(self.guide);
            // An energy that is not finite ends the training anyway.
            measure
                .proposal()
                .into_iter()
                .for_each(|q| self.particles.guide(q));
        }
        let (points, energies) = self.particles.follow(&energy);
        Quadrature::from_log_ratios(points.clone(), energies)
    }
}

impl Loss for Objective<'_> {
    fn gradient(&mut self, network: &Network, space: Space) -> Gradient {
        let (batch, quadrature) = (self.batch(), self.quadrature(network));
        Likelihood::by_quadrature(&batch, &quadrature)
            .with_precision(self.precision)
            .gradient(network, space)
    }
}

/// A mesh fine enough to follow the caps.
fn mesh(network: &Network) -> Option<Mesh> {
    Mesh::new(network, 1000 + 3 * network.neuron_count())
}

/// log Z to a few hundredths of a nat, from nodes that training has not seen.
pub(super) fn rough_log_partition(
    network: &Network,
    guide: &Proposal,
    stream: Stream,
) -> LogPartition {
    if let Some(mesh) = mesh(network) {
        return mesh.log_partition();
    }
    let measure = GibbsMeasure::of_network(network.clone(), stream).guided(guide);
    // A model whose mass was not found must lose to any other.
    let found = measure.draw_cost().and_then(|_| measure.log_partition());
    found.unwrap_or(LogPartition::new(f64::INFINITY, 0.0, false))
}
