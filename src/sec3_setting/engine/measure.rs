//! [`GibbsMeasure`], the way into the engine. It chooses the cheapest method that is sound for an energy.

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
use crate::sec3_setting::{
    Checked, Cube, DiscreteGibbs, Energy, Network, Points, Quadrature, SettingError,
};

/// An energy is *mild* if rejection accepts this share of uniform proposals, which then give its draws.
/// A region that 100,000 uniform points all miss cannot hold much over 1% of such a measure.
const MILD: f64 = 1e-3;
/// Rejection gives way to the other methods once a draw takes this many random numbers, as it can above D = 20.
const SLOW_DRAW: f64 = 20_000.0;
/// If rejection accepts this share, uniform points also give log Z sooner than any proposal could be learnt.
const NEARLY_UNIFORM: f64 = 0.05;
/// Annealing may take only so many moves a run that there is time for this many runs.
const LEAST_RUNS: f64 = 2000.0;
/// With a guide, a shorter search for wells will do. It descends from this many suspects,
const FEW_SUSPECTS: usize = 48;
/// and it starts from this many draws of the guide.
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
    search: OnceLock<Checked<Search>>,
    method: OnceLock<Checked<Weighed>>,
}

/// What is known of an energy beyond its values.
enum Form {
    Opaque,
    Network(Arc<Network>),
    Tilted(Arc<Tilted>),
    /// It lives on the cube.
    Corners,
}

impl<'a> GibbsMeasure<'a> {
    /// The measure of any energy. `stream` decides log Z, within its error.
    pub fn new(energy: impl Energy + Send + 'a, stream: Stream) -> Self {
        Self::of_form(Arc::new(energy), Form::Opaque, stream)
    }

    /// The measure of a network. Its log Z is all but exact if D ≤ 3, or if its directions span at most
    /// a plane.
    pub fn of_network(network: Network, stream: Stream) -> Self {
        let network = Arc::new(network);
        Self::of_form(network.clone(), Form::Network(network), stream)
    }

    /// The measure of an energy on the [cube](crate::sec3_setting::cube), where everything is exact.
    pub fn on_cube(energy: impl Energy + Send + 'a) -> Self {
        Self::of_form(Arc::new(energy), Form::Corners, Stream::new(0))
    }

    /// The measure of an `energy` that is known to be a tilted law.
    pub(crate) fn of_tilted(energy: impl Energy + Send + 'a, form: Tilted, stream: Stream) -> Self {
        Self::of_form(Arc::new(energy), Form::Tilted(Arc::new(form)), stream)
    }

    fn of_form(energy: Arc<dyn Energy + Send + 'a>, form: Form, stream: Stream) -> Self {
        Self {
            energy,
            form,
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

    /// A quick, rough measure for a model in training. `guide` must cover the bulk of its mass.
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
    pub fn log_partition(&self) -> Checked<LogPartition> {
        Ok(self.method()?.log_partition)
    }

    /// `count` independent draws. Those of a mild energy come from the paper's [`RejectionSampler`], unless that is slow.
    pub fn sample(&self, count: usize, stream: &mut Stream) -> Checked<Points> {
        if let Some(mild) = self.for_rejection()? {
            return RejectionSampler::after(self.energy(), mild)?.sample(count, stream);
        }
        let blocks = self.blocks(count, stream.fork())?;
        let values = blocks.flat_map(Matrix::into_values).collect();
        let rows = Matrix::new(self.energy.dimension(), values);
        Ok(Points::from_unit_rows(rows))
    }

    /// About `count` nodes that stand for τ, placed where this measure has its mass. They serve
    /// energies near its own. There are fewer if they would take more than some seconds.
    pub fn nodes(&self, count: usize, stream: &mut Stream) -> Checked<Quadrature> {
        Ok(self.method()?.nodes(self.energy(), count, stream))
    }

    /// The same nodes with this measure's density, so that they can be [pooled](super::pooled) with others.
    pub(crate) fn cover(&self, count: usize, stream: &mut Stream) -> Checked<Cover<'_>> {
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

    /// `count` independent draws, a block at a time. Even for a mild energy, they come from the
    /// proposals that gave log Z.
    pub(crate) fn blocks(
        &self,
        count: usize,
        stream: Stream,
    ) -> Checked<impl Iterator<Item = Matrix>> {
        let blocks = self.method()?.draws(self.energy(), count, stream);
        blocks.ok_or(SettingError::Unresolved)
    }

    /// The probability of every corner, if it lives on the cube.
    pub(crate) fn on_corners(&self) -> Checked<Option<&DiscreteGibbs>> {
        let method = matches!(self.form, Form::Corners).then(|| self.method());
        match method.transpose()?.map(|weighed| &weighed.source) {
            Some(Source::Corners(_, measure, _)) => Ok(Some(measure)),
            _ => Ok(None),
        }
    }

    /// If it is tempered: the ceiling, the moves and the proposal, for a benchmark to copy.
    #[doc(hidden)]
    pub fn tuning(&self) -> Option<String> {
        let weighed = self.method().ok()?;
        let Source::Annealer(run) = &weighed.source else {
            return None;
        };
        Some(format!("{:?}", (weighed.ceiling?, run)))
    }

    /// What the search found, if it shows that uniform proposals on the sphere suffice.
    pub(crate) fn mild(&self) -> Checked<Option<&Search>> {
        if let Form::Corners = self.form {
            return Ok(None);
        }
        Ok(Some(self.search()?).filter(|search| search.acceptance >= MILD))
    }

    /// The same, if rejection is also the way to draw: if it is quick, or there is no other.
    pub(crate) fn for_rejection(&self) -> Checked<Option<&Search>> {
        let least = self.energy.dimension() as f64 / SLOW_DRAW;
        Ok((self.mild()?).filter(|mild| mild.acceptance >= least || self.draw_cost().is_err()))
    }

    /// About how many nanoseconds a draw of [`blocks`](Self::blocks) takes. Fails if there can be no draws.
    pub(crate) fn draw_cost(&self) -> Checked<f64> {
        self.method()?.draw_cost().ok_or(SettingError::Unresolved)
    }

    /// The guide, with a law on each mode that it misses.
    pub(crate) fn proposal(&self) -> Checked<Proposal> {
        Ok(self.modes(&[])?.0)
    }

    fn search(&self) -> Checked<&Search> {
        let search = self.search.get_or_init(|| Search::of(self.energy()));
        search.as_ref().map_err(Clone::clone)
    }

    fn method(&self) -> Checked<&Weighed> {
        let method = self.method.get_or_init(|| self.choose());
        method.as_ref().map_err(Clone::clone)
    }

    /// Tries the method that the energy's form allows, and anneals if there is none or it fails.
    fn choose(&self) -> Checked<Weighed> {
        let special = match &self.form {
            Form::Opaque => None,
            Form::Corners => {
                let cube = Cube::new(self.energy.dimension())?;
                return Weighed::of_corners(cube.quadrature(), self.energy());
            }
            Form::Network(network) => {
                let cost = 4.0 * cost_of(network) + 5.0 * network.dimension() as f64;
                Mesh::resolving(network, self.effort.error).map(|mesh| Weighed::of_mesh(mesh, cost))
            }
            Form::Tilted(tilted) => Some(self.by_base(tilted)?),
        };
        match special {
            Some(special) if special.log_partition.trusted => Ok(special),
            _ => {
                let annealed = self.by_annealing()?;
                let has_failed = annealed.draw_cost().is_none();
                Ok(special.filter(|_| has_failed).unwrap_or(annealed))
            }
        }
    }

    /// Reweights draws of a tilted law's base. They must reach the typical points of the tilt's wells.
    fn by_base(&self, tilted: &Arc<Tilted>) -> Checked<Weighed> {
        let (mut needed, mut cost) = (0.0, 50.0 * self.energy.dimension() as f64);
        if let Some(tilt) = &tilted.tilt {
            let stream = &mut self.stream.child("wells");
            let starts = Starts::new(tilt, 512, &Matrix::zeros(0, tilt.dimension()), stream)?;
            let walkers = Swarm::settled(self.energy(), starts.bottoms, stream);
            needed = -lowest(&tilt.energies(&walkers.points));
            cost += cost_of(tilt);
        }
        let mut weighed = Weighed::new(Source::Base(tilted.clone()), cost);
        let stream = &self.stream.child("weights");
        weighed.weigh(self.energy(), needed, (self.effort, false), stream)?;
        Ok(weighed)
    }

    /// Anneals from a proposal with a law on every mode, and starts again if a run finds a new one.
    fn by_annealing(&self) -> Checked<Weighed> {
        let (f, effort, mut surprises) = (self.energy(), self.effort, Vec::new());
        let move_cost = |q: &Proposal| self.cost() + q.cost() + 20.0 * f.dimension() as f64;
        let affords =
            |q: &Proposal, moves| LEAST_RUNS * moves as f64 * move_cost(q) <= 1e9 * effort.seconds;
        let is_flat = self.guide.is_none() && self.search()?.acceptance >= NEARLY_UNIFORM;
        loop {
            let annealer = if is_flat && surprises.is_empty() {
                Annealer::new(Proposal::uniform(f.dimension()), 0)
            } else {
                // One surprise is a mode that was missed. More mean tails that take more moves.
                let failures = surprises.len().saturating_sub(1);
                let stream = &mut self.stream.child("moves");
                Annealer::tuned(f, self.modes(&surprises)?, failures, affords, stream)
            };
            let cost = (annealer.moves + 1) as f64 * move_cost(&annealer.proposal);
            let (needed, can_retry) = (annealer.needed, surprises.len() < effort.retries);
            let mut weighed = Weighed::new(Source::Annealer(annealer), cost);
            let stream = &self.stream.child("weights");
            match weighed.weigh(f, needed, (effort, can_retry), stream)? {
                Some(point) => surprises.push(point),
                None => return Ok(weighed),
            }
        }
    }

    /// [`find_modes`], starting from the `surprises` as well as from the bottoms of the wells.
    fn modes(&self, surprises: &[Vec<f64>]) -> Checked<(Proposal, Vec<Matrix>)> {
        let (f, stream) = (self.energy(), &mut self.stream.child("modes"));
        let mut starts = match self.guide.map(|guide| guide.draws(FEW_STARTS, stream).0) {
            Some(draws) => Starts::new(f, FEW_SUSPECTS, &draws, stream)?,
            None => self.search()?.starts.clone(),
        };
        let bottoms = [&surprises.concat(), starts.bottoms.values()].concat();
        starts.bottoms = Matrix::new(f.dimension(), bottoms);
        let tau = Proposal::uniform(f.dimension());
        let guide = self.guide.unwrap_or(&tau);
        Ok(find_modes(f, guide, &starts, self.effort, stream))
    }

    /// About how many nanoseconds the energy of a point takes.
    fn cost(&self) -> f64 {
        match &self.form {
            Form::Network(network) => cost_of(network),
            Form::Opaque | Form::Corners => 1000.0,
            Form::Tilted(_) => 20_000.0,
        }
    }
}

fn cost_of(network: &Network) -> f64 {
    100.0 + ((network.dimension() + 4) * network.neuron_count()) as f64 / 10.0
}
