//! The likelihood of equation (1), with the model's side taken wherever the model has its mass.
//!
//! Against a fixed set of nodes, training can raise the likelihood without end by digging a well
//! between them. So the nodes here are new at every step, and are drawn from cells or particles
//! that are rebuilt from the neurons as they move.

use crate::compute::{Matrix, Precision, Stream, add_scaled, normalize};
use crate::sec3_setting::{Annealer, Cells, LogPartition, Mixture, Network, Quadrature, Swarm};
use crate::sec5_algorithms::{Batches, Gradient, Likelihood, Loss, Space};

const PARTICLES: usize = 512;

/// A source of nodes for the model's side of the gradient.
enum Nodes {
    Cells(Cells),
    Swarm(Annealer, Swarm),
}

/// The loss of `fit`.
pub(super) struct Objective<'a> {
    data: &'a Matrix,
    /// How far each data point is blurred, in each direction.
    blurs: Vec<f64>,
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
        spacings: &[f64],
        guess: &'a Mixture,
        precision: Precision,
        stream: Stream,
    ) -> Self {
        let blur = 0.5 / (data.width() - 1) as f64;
        Self {
            data,
            blurs: spacings.iter().map(|spacing| blur * spacing).collect(),
            batches: Batches::new(data.len(), Some(1024), stream.child("batches")),
            guess,
            nodes: None,
            precision,
            steps: 0,
            stream,
        }
    }

    fn batch(&mut self) -> Matrix {
        let rows: Vec<usize> = match &mut self.batches {
            Some(batches) => batches.draw().collect(),
            None => (0..self.data.len()).collect(),
        };
        let mut batch = self.data.select(rows.iter().copied());
        let mut noise = vec![0.0; batch.width()];
        for (x, row) in batch.rows_mut().zip(rows) {
            noise.fill_with(|| self.stream.normal());
            add_scaled(x, self.blurs[row], &noise);
            normalize(x);
        }
        batch
    }

    fn quadrature(&mut self, network: &Network) -> Quadrature {
        let lifetime = if matches!(self.nodes, Some(Nodes::Cells(_))) {
            40
        } else {
            100
        };
        self.nodes.take_if(|_| self.steps.is_multiple_of(lifetime));
        let nodes = self.nodes.get_or_insert_with(|| {
            match (network.dimension() <= 3)
                .then(|| Cells::new(network, splits(network)))
                .flatten()
            {
                Some(cells) => Nodes::Cells(cells),
                None => {
                    let annealer = Annealer::guided(network, self.guess, &mut self.stream);
                    let swarm = annealer.swarm(PARTICLES, self.stream.child(self.steps));
                    Nodes::Swarm(annealer, swarm)
                }
            }
        });
        self.steps += 1;
        match nodes {
            Nodes::Cells(cells) => cells.quadrature(1024, &mut self.stream),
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

/// Enough splits to follow the caps.
fn splits(network: &Network) -> usize {
    1000 + 3 * network.width()
}

/// log Z to a few hundredths of a nat, from nodes that training has not seen.
pub(super) fn rough_log_partition(
    network: &Network,
    guess: &Mixture,
    stream: &Stream,
) -> LogPartition {
    match Cells::new(network, splits(network)) {
        Some(cells) => cells.log_partition(),
        None => {
            Annealer::guided(network, guess, &mut stream.child("wells")).rough_log_partition(stream)
        }
    }
}
