//! The likelihood of equation (1), with the model's side taken wherever the model has its mass.
//!
//! Against a fixed set of nodes, training can raise the likelihood without end by digging a well
//! between them. So the nodes here are new at every step, and are drawn from a mesh or particles
//! that are rebuilt from the neurons as they move.

use super::neighbours::Blur;
use crate::compute::{Matrix, Precision, Stream};
use crate::normalise::{Annealer, LogPartition, Mesh, Mixture, Particles};
use crate::sec3_setting::{Network, Quadrature};
use crate::sec5_algorithms::{Batches, Gradient, Likelihood, Loss, Space};

/// Data points in a step.
const BATCH: usize = 1024;
/// Nodes in a step, from a mesh and from particles.
const NODES: usize = 1024;
const PARTICLES: usize = 512;
/// Steps before a mesh and particles are built anew.
const MESH_LASTS: usize = 30;
const PARTICLES_LAST: usize = 100;
/// The most wells that a proposal covers, beyond the mixture fitted to the data.
const WELLS: usize = 32;

/// A source of nodes for the model's side of the gradient.
enum Nodes {
    Mesh(Mesh),
    Particles(Annealer, Particles),
}

impl Nodes {
    fn new(network: &Network, guess: &Mixture, stream: &Stream) -> Self {
        // A mesh on the span of the directions would not outlast a step, which moves the span.
        let mesh = (network.dimension() <= Mesh::MAX_DIMENSION)
            .then(|| mesh(network))
            .flatten();
        mesh.map(Self::Mesh).unwrap_or_else(|| {
            let annealer = Annealer::guided(network, guess, WELLS, &mut stream.child("wells"));
            let particles = annealer.particles(PARTICLES, stream.child("swarm"));
            Self::Particles(annealer, particles)
        })
    }

    fn lifetime(&self) -> usize {
        match self {
            Self::Mesh(_) => MESH_LASTS,
            Self::Particles(..) => PARTICLES_LAST,
        }
    }
}

/// The loss that Adam descends.
pub(super) struct Objective<'a> {
    data: &'a Matrix,
    blur: &'a Blur,
    batches: Option<Batches>,
    /// A mixture fitted to the data, and so near the model too.
    guess: &'a Mixture,
    nodes: Option<Nodes>,
    precision: Precision,
    steps: usize,
    stream: Stream,
}

impl<'a> Objective<'a> {
    pub fn new(
        data: &'a Matrix,
        blur: &'a Blur,
        guess: &'a Mixture,
        precision: Precision,
        stream: Stream,
    ) -> Self {
        let batches = Batches::new(data.len(), Some(BATCH), stream.child("batches"));
        Self {
            data,
            blur,
            batches,
            guess,
            nodes: None,
            precision,
            steps: 0,
            stream,
        }
    }

    /// Some data points, each blurred anew.
    fn batch(&mut self) -> Matrix {
        let rows: Vec<usize> = match &mut self.batches {
            Some(batches) => batches.draw().collect(),
            None => (0..self.data.len()).collect(),
        };
        let mut batch = self.data.select(rows.iter().copied());
        for (x, row) in batch.rows_mut().zip(rows) {
            self.blur.apply(row, x, &mut self.stream);
        }
        batch
    }

    fn quadrature(&mut self, network: &Network) -> Quadrature {
        self.nodes
            .take_if(|nodes| self.steps.is_multiple_of(nodes.lifetime()));
        let nodes = self
            .nodes
            .get_or_insert_with(|| Nodes::new(network, self.guess, &self.stream.child(self.steps)));
        self.steps += 1;
        match nodes {
            Nodes::Mesh(mesh) => mesh.quadrature(NODES, &mut self.stream),
            Nodes::Particles(annealer, particles) => {
                particles.follow(&network.evaluated_in(self.precision), annealer.proposal());
                particles.quadrature()
            }
        }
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
    guess: &Mixture,
    stream: &Stream,
) -> LogPartition {
    match mesh(network) {
        Some(mesh) => mesh.log_partition(),
        None => Annealer::guided(network, guess, WELLS, &mut stream.child("wells"))
            .rough_log_partition(stream),
    }
}
