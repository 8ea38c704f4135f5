//! The likelihood of equation (1), with the model's side taken wherever the model has its mass.
//!
//! Against a fixed set of nodes, training can raise the likelihood without end by digging a well
//! between them. So the nodes here are new at every step, and are drawn from cells or particles
//! that are rebuilt from the neurons as they move.

use crate::compute::{Matrix, Precision, Stream, normalize};
use crate::sec3_setting::{Annealer, Cells, LogPartition, Mixture, Network, Quadrature, Swarm};
use crate::sec5_algorithms::{Batches, Gradient, Likelihood, Loss, Space};

/// Data points in a step.
const BATCH: usize = 1024;
/// Nodes in a step, from cells and from a swarm.
const NODES: usize = 1024;
const PARTICLES: usize = 512;
/// The blur of a data point on 𝕊², in each direction, is half of this times its spacing.
const BLUR: f64 = 0.75;
/// Steps before cells and swarms are built anew.
const CELLS_LAST: usize = 30;
const SWARMS_LAST: usize = 100;
/// The most wells that a proposal covers, beyond the mixture fitted to the data.
const WELLS: usize = 32;

/// A source of nodes for the model's side of the gradient.
enum Nodes {
    Cells(Cells),
    Swarm(Annealer, Swarm),
}

impl Nodes {
    fn new(network: &Network, guess: &Mixture, stream: &Stream) -> Self {
        // Cells on the span of the directions would not outlast a step, which moves the span.
        let cells = (network.dimension() <= Cells::MAX_DIMENSION)
            .then(|| cells(network))
            .flatten();
        cells.map(Self::Cells).unwrap_or_else(|| {
            let annealer = Annealer::guided(network, guess, WELLS, &mut stream.child("wells"));
            let swarm = annealer.swarm(PARTICLES, stream.child("swarm"));
            Self::Swarm(annealer, swarm)
        })
    }

    fn lifetime(&self) -> usize {
        match self {
            Self::Cells(_) => CELLS_LAST,
            Self::Swarm(..) => SWARMS_LAST,
        }
    }
}

/// The loss of `fit`.
pub(super) struct Objective<'a> {
    data: &'a Matrix,
    /// For each data point, the distance to its neighbours.
    spacings: &'a [f64],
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
        spacings: &'a [f64],
        guess: &'a Mixture,
        precision: Precision,
        stream: Stream,
    ) -> Self {
        let batches = Batches::new(data.len(), Some(BATCH), stream.child("batches"));
        Self {
            data,
            spacings,
            batches,
            guess,
            nodes: None,
            precision,
            steps: 0,
            stream,
        }
    }

    /// Some data points, each blurred by a fraction of the distance to its neighbours. Detail finer
    /// than that is chance, or rounding, and repeated points would otherwise grow spikes.
    fn batch(&mut self) -> Matrix {
        let rows: Vec<usize> = match &mut self.batches {
            Some(batches) => batches.draw().collect(),
            None => (0..self.data.len()).collect(),
        };
        let mut batch = self.data.select(rows.iter().copied());
        // In high dimension neighbours are as far apart as a cluster is wide, so the blur fades.
        let blur = BLUR / (batch.width() - 1).max(2) as f64;
        for (x, row) in batch.rows_mut().zip(rows) {
            x.iter_mut()
                .for_each(|x| *x += blur * self.spacings[row] * self.stream.normal());
            normalize(x);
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
            Nodes::Cells(cells) => cells.quadrature(NODES, &mut self.stream),
            Nodes::Swarm(annealer, swarm) => {
                swarm.follow(&network.evaluated_in(self.precision), annealer.proposal());
                swarm.quadrature()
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

/// Enough cells to follow the caps.
fn cells(network: &Network) -> Option<Cells> {
    Cells::new(network, 1000 + 3 * network.width())
}

/// log Z to a few hundredths of a nat, from nodes that training has not seen.
pub(super) fn rough_log_partition(
    network: &Network,
    guess: &Mixture,
    stream: &Stream,
) -> LogPartition {
    match cells(network) {
        Some(cells) => cells.log_partition(),
        None => Annealer::guided(network, guess, WELLS, &mut stream.child("wells"))
            .rough_log_partition(stream),
    }
}
