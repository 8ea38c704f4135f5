//! The one way in: an energy's measure, by the cheapest method that is sound for it.

use std::sync::{Arc, OnceLock};

use super::annealing::Annealer;
use super::importance::{Effort, Source, Tilted, Weighed};
use super::log_partition::LogPartition;
use super::mesh::Mesh;
use super::modes::find_modes;
use super::nodes::Cover;
use super::proposal::Proposal;
use super::rejection::RejectionSampler;
use super::search::{Search, Starts, lowest};
use super::swarm::Swarm;
use crate::compute::{Matrix, Stream};
use crate::sec3_setting::error::SettingError;
use crate::sec3_setting::gibbs::{Energy, Quadrature};
use crate::sec3_setting::networks::Network;
use crate::sec3_setting::sphere::Points;

/// Uniform proposals give the draws of an energy that accepts this share of them. No region that
/// 100,000 of them all miss can then hold much over 1% of the mass.
const MILD: f64 = 1e-3;
/// From this share on they also give log Z, sooner than a better proposal could be learnt.
const NEARLY_UNIFORM: f64 = 0.05;
/// The runs that annealing must have time for.
const LEAST_RUNS: f64 = 2000.0;
/// Where training knows the bulk of a measure, the suspects that are followed down, and the starts within the bulk.
const FEW_SUSPECTS: usize = 48;
const FEW_STARTS: usize = 16;

/// The Gibbs measure of an energy: its draws, its log Z, and nodes for sums over it.
///
/// Each is worked out when first asked for, and the work is kept.
pub struct GibbsMeasure<'a> {
    energy: Arc<dyn Energy + Send + 'a>,
    form: Form,
    effort: Effort,
    /// A proposal for the bulk of the measure, if one is known.
    guide: Option<&'a Proposal>,
    stream: Stream,
    search: OnceLock<Result<Search, SettingError>>,
    method: OnceLock<Result<Method, SettingError>>,
}

/// What is known of an energy beyond its values.
enum Form {
    Opaque,
    Network(Arc<Network>),
    Tilted(Arc<Tilted>),
}

enum Method {
    Mesh(Box<Mesh>, LogPartition),
    Weighed(Weighed),
}

impl<'a> GibbsMeasure<'a> {
    /// The measure of any energy. `stream` decides log Z, within its error.
    pub fn new(energy: impl Energy + Send + 'a, stream: Stream) -> Self {
        Self::shared(Arc::new(energy), stream)
    }

    /// The measure of a network, whose log Z is all but exact if its directions span at most a plane, or D ≤ 3.
    pub fn of_network(network: Network, stream: Stream) -> Self {
        let network = Arc::new(network);
        Self {
            form: Form::Network(network.clone()),
            ..Self::shared(network, stream)
        }
    }

    pub(crate) fn of_tilted(energy: impl Energy + Send + 'a, form: Tilted, stream: Stream) -> Self {
        Self {
            form: Form::Tilted(Arc::new(form)),
            ..Self::new(energy, stream)
        }
    }

    pub(crate) fn shared(energy: Arc<dyn Energy + Send + 'a>, stream: Stream) -> Self {
        Self {
            energy,
            form: Form::Opaque,
            effort: Effort::FULL,
            guide: None,
            stream,
            search: OnceLock::new(),
            method: OnceLock::new(),
        }
    }

    pub(crate) fn with_effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// A rough measure of a model in training, whose bulk `guide` covers.
    pub(crate) fn guided(self, guide: &'a Proposal) -> Self {
        Self {
            guide: Some(guide),
            ..self.with_effort(Effort::ROUGH)
        }
    }

    /// f.
    pub fn energy(&self) -> &dyn Energy {
        &*self.energy
    }

    /// log Z with its error, and whether to trust it. Fails if the energy is not finite somewhere.
    pub fn log_partition(&self) -> Result<LogPartition, SettingError> {
        Ok(match self.method()? {
            Method::Mesh(_, log_partition) => *log_partition,
            Method::Weighed(weighed) => weighed.log_partition,
        })
    }

    /// `count` independent draws. Those of a mild energy come from the paper's [`RejectionSampler`].
    pub fn sample(&self, count: usize, stream: &mut Stream) -> Result<Points, SettingError> {
        if let Some(mild) = self.mild()? {
            return RejectionSampler::after(self.energy(), mild)?.sample(count, stream);
        }
        let blocks = self.blocks(count, stream.fork())?;
        let values = blocks.flat_map(Matrix::into_values).collect();
        Ok(Points::from_unit_rows(Matrix::new(
            self.energy.dimension(),
            values,
        )))
    }

    /// About `count` nodes that stand for τ, placed where this measure has its mass. They serve
    /// energies near its own. There are fewer if they would take more than some seconds.
    pub fn nodes(&self, count: usize, stream: &mut Stream) -> Result<Quadrature, SettingError> {
        Ok(match self.method()? {
            Method::Mesh(mesh, _) => mesh.quadrature(count, stream),
            Method::Weighed(weighed) => {
                weighed.nodes(self.energy(), count, Effort::FAIR.seconds, &stream.fork())
            }
        })
    }

    /// Such nodes, to be pooled with others.
    pub(crate) fn cover(
        &self,
        count: usize,
        stream: &mut Stream,
    ) -> Result<Cover<'_>, SettingError> {
        let log_z = self.log_partition()?.value;
        let log_densities = move |points: &Matrix| {
            let energies = self.energy.energies(points).into_iter();
            energies.map(|f| -f - log_z).collect()
        };
        Ok(Cover {
            nodes: self.nodes(count, stream)?,
            log_densities: Box::new(log_densities),
        })
    }

    /// `count` independent draws by the method of log Z, a block at a time.
    pub(crate) fn blocks(
        &self,
        count: usize,
        stream: Stream,
    ) -> Result<Box<dyn Iterator<Item = Matrix> + '_>, SettingError> {
        let blocks: Option<Box<dyn Iterator<Item = Matrix>>> = match self.method()? {
            Method::Mesh(mesh, log_z) => {
                (log_z.trusted).then(|| Box::new(mesh.draws(count, stream)) as _)
            }
            Method::Weighed(weighed) => {
                (weighed.draws(self.energy(), count, stream)).map(|draws| Box::new(draws) as _)
            }
        };
        blocks.ok_or(SettingError::Unresolved)
    }

    /// What the search found, if it shows that uniform proposals suffice.
    pub(crate) fn mild(&self) -> Result<Option<&Search>, SettingError> {
        Ok(Some(self.search()?).filter(|search| search.acceptance >= MILD))
    }

    /// About how many nanoseconds one of [`blocks`](Self::blocks)' draws takes, unless there can be none.
    pub(crate) fn draw_cost(&self) -> Result<f64, SettingError> {
        let cost = match self.method()? {
            Method::Mesh(_, log_z) => log_z.trusted.then(|| 4.0 * self.cost()),
            Method::Weighed(weighed) => weighed.draw_cost(),
        };
        cost.ok_or(SettingError::Unresolved)
    }

    /// The guide, with a law on each mode that it misses.
    pub(crate) fn proposal(&self) -> Result<Proposal, SettingError> {
        Ok(self.modes(&[])?.0)
    }

    fn search(&self) -> Result<&Search, SettingError> {
        let search = self.search.get_or_init(|| Search::of(self.energy()));
        search.as_ref().map_err(Clone::clone)
    }

    fn method(&self) -> Result<&Method, SettingError> {
        let method = self.method.get_or_init(|| self.choose());
        method.as_ref().map_err(Clone::clone)
    }

    /// The method that the energy's form allows, if that resolves the measure, and otherwise annealing.
    fn choose(&self) -> Result<Method, SettingError> {
        let special = match &self.form {
            Form::Opaque => None,
            Form::Network(network) => Mesh::resolving(network, self.effort.error)
                .map(|(mesh, log_z)| (log_z, Method::Mesh(Box::new(mesh), log_z))),
            Form::Tilted(tilted) => {
                let weighed = self.by_base(tilted)?;
                Some((weighed.log_partition, Method::Weighed(weighed)))
            }
        };
        if let Some((LogPartition { trusted: true, .. }, method)) = special {
            return Ok(method);
        }
        let annealed = self.by_annealing()?;
        Ok(match special {
            Some((_, method)) if annealed.draw_cost().is_none() => method,
            _ => Method::Weighed(annealed),
        })
    }

    fn by_base(&self, tilted: &Arc<Tilted>) -> Result<Weighed, SettingError> {
        let (mut needed, mut cost) = (0.0, 50.0 * self.energy.dimension() as f64);
        if let Some(tilt) = &tilted.tilt {
            let stream = &mut self.stream.child("wells");
            let starts = Starts::new(tilt, 512, &Matrix::zeros(0, tilt.dimension()), stream)?;
            let walkers = Swarm::settled(self.energy(), starts.bottoms, stream);
            (needed, cost) = (
                -lowest(&tilt.energies(&walkers.points)),
                cost + cost_of(tilt),
            );
        }
        self.weigh((Source::Base(tilted.clone()), cost), needed, false)
    }

    fn by_annealing(&self) -> Result<Weighed, SettingError> {
        let dimension = self.energy.dimension();
        let move_cost = |q: &Proposal| self.cost() + q.cost() + 20.0 * dimension as f64;
        let affords = |q: &Proposal, moves| {
            LEAST_RUNS * moves as f64 * move_cost(q) <= 1e9 * self.effort.seconds
        };
        let mut surprises = Vec::new();
        loop {
            let annealer = if self.guide.is_none()
                && self.search()?.acceptance >= NEARLY_UNIFORM
                && surprises.is_empty()
            {
                Annealer::uniform(dimension)
            } else {
                // One surprise is a mode that was missed. More mean tails that take more moves.
                let failures = surprises.len().saturating_sub(1);
                let stream = &mut self.stream.child("moves");
                Annealer::new(
                    self.energy(),
                    self.modes(&surprises)?,
                    failures,
                    affords,
                    stream,
                )
            };
            let cost = annealer.evaluations() as f64 * move_cost(&annealer.proposal);
            let (needed, can_retry) = (annealer.needed, surprises.len() < self.effort.retries);
            let mut weighed = self.weigh((Source::Annealer(annealer), cost), needed, can_retry)?;
            match weighed.surprise.take() {
                Some(point) => surprises.push(point),
                None => return Ok(weighed),
            }
        }
    }

    /// A proposal for the guide or else τ, and for the modes that it misses, with their witnesses.
    fn modes(&self, surprises: &[Vec<f64>]) -> Result<(Proposal, Vec<Matrix>), SettingError> {
        let (f, stream) = (self.energy(), &mut self.stream.child("modes"));
        let (guide, mut starts) = match self.guide {
            Some(guide) => {
                let known = guide.draws(FEW_STARTS, stream).0;
                (guide, Starts::new(f, FEW_SUSPECTS, &known, stream)?)
            }
            None => (
                &Proposal::uniform(f.dimension()),
                self.search()?.starts.clone(),
            ),
        };
        let bottoms = surprises
            .iter()
            .map(Vec::as_slice)
            .chain(starts.bottoms.rows());
        starts.bottoms = Matrix::from_rows(f.dimension(), bottoms);
        Ok(find_modes(f, guide, &starts, self.effort, stream))
    }

    fn weigh(
        &self,
        source: (Source, f64),
        needed: f64,
        can_retry: bool,
    ) -> Result<Weighed, SettingError> {
        let stream = self.stream.child("weights");
        let weighed = Weighed::new(
            self.energy(),
            source,
            needed,
            (self.effort, can_retry),
            &stream,
        );
        SettingError::require_finite("the energy", &[weighed.log_partition.value])?;
        Ok(weighed)
    }

    /// About how many nanoseconds the energy of a point takes.
    fn cost(&self) -> f64 {
        match &self.form {
            Form::Network(network) => cost_of(network),
            Form::Opaque => 1000.0,
            Form::Tilted(_) => 20_000.0,
        }
    }
}

fn cost_of(network: &Network) -> f64 {
    100.0 + ((network.dimension() + 4) * network.neuron_count()) as f64 / 10.0
}
